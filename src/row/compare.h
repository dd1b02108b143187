/* Order and equality of two values with the same flat or string layout. Neither is null. */
#ifndef CLN_ROW_COMPARE_H
#define CLN_ROW_COMPARE_H

#include "row/view.h"

#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

/* A place up to which the first `common` bytes are equal, found without masks. */
ROW_FN int64_t skip_equal_words(byte_span a, byte_span b, int64_t common) {
  int64_t at = 0;
#ifdef __CUDA_ARCH__
  if (common <= 16 || !span_has_room(a) || !span_has_room(b)) return 0;
#endif
  word_cursor x = words_from(a.data), y = words_from(b.data);
  ROW_ROLLED
  while (at + 8 < common && next_word(&x) == next_word(&y)) at += 8;
  return at;
}

/* By unsigned bytes, which for UTF-8 is by code point. */
ROW_FN int bytes_compare(byte_span a, byte_span b) {
  const int64_t common = min_i64(a.size, b.size);
  for (int64_t at = skip_equal_words(a, b, common); at < common; at += 8) {
    const uint64_t x = span_word(a, at), y = span_word(b, at);
    if (x == y) continue;
    const int shift = trailing_zeros(x ^ y) & ~7;
    return THREE_WAY((uint8_t)(x >> shift), (uint8_t)(y >> shift));
  }
  return THREE_WAY(a.size, b.size);
}

ROW_FN bool bytes_equal(byte_span a, byte_span b) {
  if (a.size != b.size) return false;
#ifndef __CUDA_ARCH__
  if (a.size >= 8) {
    for (int64_t at = 0; at < a.size - 8; at += 8)
      if (load_host_word(a.data + at) != load_host_word(b.data + at)) return false;
    return load_host_word(a.data + a.size - 8) == load_host_word(b.data + a.size - 8);
  }
#endif
  if (!span_has_room(a) || !span_has_room(b)) return bytes_compare(a, b) == 0;
  word_cursor x = words_from(a.data), y = words_from(b.data);
  /* Callers have matched hashes, so stopping early would gain nothing and hold back the loads. */
  uint64_t difference = 0;
  int64_t left = a.size;
  for (; left > 8; left -= 8) difference |= next_word(&x) ^ next_word(&y);
  return !(difference | (next_bytes(&x, left) ^ next_bytes(&y, left)));
}

ROW_FN int values_compare(const column_view *a, int64_t a_row, const column_view *b,
                          int64_t b_row) {
  if (a->physical == PHYSICAL_BYTES)
    return bytes_compare(view_bytes(a, a_row), view_bytes(b, b_row));
  if (a->physical == PHYSICAL_I128) {
    const int128 x = view_wide(a, a_row), y = view_wide(b, b_row);
    return THREE_WAY(x, y);
  }
  const uint64_t x = ordinal_of(view_word(a, a_row), a->physical);
  const uint64_t y = ordinal_of(view_word(b, b_row), a->physical);
  return THREE_WAY(x, y);
}

#endif
