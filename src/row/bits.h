/* Arrow bitmaps. Imported ones are neither aligned nor padded, so no read passes the last byte. */
#ifndef CLN_ROW_BITS_H
#define CLN_ROW_BITS_H

#include "row/base.h"

ROW_FN int64_t bitmap_bytes(int64_t bits) { return (bits + 7) >> 3; }

ROW_FN bool bit_at(const uint8_t *bits, int64_t index) {
  return (bits[index >> 3] >> (index & 7)) & 1;
}

/* `count` bytes (0 to 8) at any address as a little-endian word. `limit` is the end of the memory
 * that may be read, which lets all but the last few reads of a buffer be whole words. */
ROW_FN uint64_t load_bytes(const uint8_t *at, int count, const uint8_t *limit) {
  uint64_t word = 0;
#ifdef __CUDA_ARCH__
  /* Device allocations start on a word, so reading back to one stays inside them. */
  const int skew = (int)((uintptr_t)at & 3);
  if (limit - at >= 12) {
    const uint32_t *aligned = (const uint32_t *)(at - skew);
    const uint32_t middle = aligned[1];
    word = __funnelshift_r(aligned[0], middle, skew * 8) |
           (uint64_t)__funnelshift_r(middle, aligned[2], skew * 8) << 32;
    return word & low_bits(count * 8);
  }
#pragma unroll 1
#else
  if (limit - at >= 8) {
    memcpy(&word, at, 8);
    return word & low_bits(count * 8);
  }
#endif
  for (int i = 0; i < count; i++) word |= (uint64_t)at[i] << (8 * i);
  return word;
}

/* Bits `first` to `first + 63`, with those at or past `end` read as 0. A NULL bitmap is all ones.
 */
ROW_FN uint64_t load_bits(const uint8_t *bits, int64_t first, int64_t end) {
#ifndef __CUDA_ARCH__
  if (bits && end - first > 64) {
    uint64_t low;
    memcpy(&low, bits + (first >> 3), sizeof low);
    return low >> (first & 7) | (uint64_t)bits[(first >> 3) + 8] << 1 << (63 - (first & 7));
  }
#endif
  if (first >= end) return 0;
  const int count = (int)min_i64(64, end - first);
  if (!bits) return low_bits(count);
  const uint8_t *at = bits + (first >> 3);
  const int shift = (int)(first & 7);
  const int bytes = (shift + count + 7) >> 3;
  uint64_t word = load_bytes(at, bytes < 8 ? bytes : 8, bits + bitmap_bytes(end)) >> shift;
  if (bytes > 8) word |= (uint64_t)at[8] << (64 - shift);
  return word & low_bits(count);
}

/* Rows chosen by a boolean column: those set in both bitmaps. Either may be NULL, for all ones. */
typedef struct row_mask {
  const uint8_t *bits;
  const uint8_t *validity;
  int64_t offset;
  int64_t rows;
} row_mask;

/* Rows 64 * index to 64 * index + 63. */
ROW_FN uint64_t mask_word(const row_mask *mask, int64_t index) {
  const int64_t first = mask->offset + index * 64, end = mask->offset + mask->rows;
  const uint64_t word = load_bits(mask->bits, first, end);
  return mask->validity ? word & load_bits(mask->validity, first, end) : word;
}

#endif
