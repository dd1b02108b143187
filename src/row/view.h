/* How row code sees one node of a column, and how it reads and writes a value. */
#ifndef CLN_ROW_VIEW_H
#define CLN_ROW_VIEW_H

#include "row/bits.h"

/* The layouts that logical types map to. Kernels know only these. */
typedef enum physical_type {
  PHYSICAL_NULL,
  PHYSICAL_BIT,
  PHYSICAL_I8,
  PHYSICAL_I16,
  PHYSICAL_I32,
  PHYSICAL_I64,
  PHYSICAL_U8,
  PHYSICAL_U16,
  PHYSICAL_U32,
  PHYSICAL_U64,
  PHYSICAL_F32,
  PHYSICAL_F64,
  PHYSICAL_I128,
  PHYSICAL_BYTES,
  PHYSICAL_LIST,
  PHYSICAL_FIXED_LIST,
  PHYSICAL_STRUCT
} physical_type;

/* clang-format off */
#define INTEGER_PHYSICALS(X) \
  X(PHYSICAL_I8, int8_t) \
  X(PHYSICAL_I16, int16_t) \
  X(PHYSICAL_I32, int32_t) \
  X(PHYSICAL_I64, int64_t) \
  X(PHYSICAL_U8, uint8_t) \
  X(PHYSICAL_U16, uint16_t) \
  X(PHYSICAL_U32, uint32_t) \
  X(PHYSICAL_U64, uint64_t)
/* clang-format on */

ROW_FN bool is_signed(int physical) { return physical >= PHYSICAL_I8 && physical <= PHYSICAL_I64; }
ROW_FN bool is_integer(int physical) { return physical >= PHYSICAL_I8 && physical <= PHYSICAL_U64; }
ROW_FN bool is_float(int physical) { return physical == PHYSICAL_F32 || physical == PHYSICAL_F64; }
/* Whether load_word can read it. */
ROW_FN bool fits_word(int physical) { return physical >= PHYSICAL_BIT && physical <= PHYSICAL_F64; }

/* Bytes in a value; 0 for bits and for layouts without fixed-width values. */
ROW_FN int physical_width(int physical) {
  if (is_integer(physical)) return 1 << ((physical - PHYSICAL_I8) & 3);
  if (is_float(physical)) return physical == PHYSICAL_F32 ? 4 : 8;
  return physical == PHYSICAL_I128 ? 16 : 0;
}

/* Row i is element `offset + i` of every buffer. A dictionary is seen as its indices. Values and
 * offsets are aligned to their width, or to 8 bytes if they are wider. */
typedef struct column_view {
  const void *values;
  const void *offsets;
  const uint8_t *validity; /* NULL if no row is null, and for PHYSICAL_NULL. */
  int64_t offset;
  int64_t span_end; /* Where the last row's bytes or elements end. */
  int32_t list_size;
  uint8_t physical;
  uint8_t offset_width;
} column_view;

ROW_FN bool view_valid(const column_view *view, int64_t row) {
  return view->validity ? bit_at(view->validity, view->offset + row)
                        : view->physical != PHYSICAL_NULL;
}

/* Offsets and row numbers are int32 or int64. */
ROW_FN int64_t load_index(const void *indices, int width, int64_t at) {
  return width == 4 ? ((const int32_t *)indices)[at] : ((const int64_t *)indices)[at];
}

/* Stores the low `width` bytes of `word`. */
ROW_FN void store_integer(void *values, int width, int64_t at, uint64_t word) {
  if (width == 4)
    ((uint32_t *)values)[at] = (uint32_t)word;
  else if (width == 8)
    ((uint64_t *)values)[at] = word;
  else if (width == 2)
    ((uint16_t *)values)[at] = (uint16_t)word;
  else
    ((uint8_t *)values)[at] = (uint8_t)word;
}

/* Where a row's bytes or elements start. It ends where the next row starts. */
ROW_FN int64_t view_start(const column_view *view, int64_t row) {
  if (view->physical == PHYSICAL_FIXED_LIST) return (view->offset + row) * view->list_size;
  return load_index(view->offsets, view->offset_width, view->offset + row);
}

/* A value widened to 64 bits: integers by their sign, and floats as the bits of a double. */
ROW_FN uint64_t load_word(const void *values, int physical, int64_t at) {
  switch (physical) {
#define LOAD_CASE(name, type) \
  case name: return (uint64_t)((const type *)values)[at];
    INTEGER_PHYSICALS(LOAD_CASE)
#undef LOAD_CASE
  case PHYSICAL_F32: return bits_of_double(((const float *)values)[at]);
  case PHYSICAL_F64: return bits_of_double(((const double *)values)[at]);
  case PHYSICAL_BIT: return bit_at((const uint8_t *)values, at);
  default: return 0;
  }
}

ROW_FN uint64_t view_word(const column_view *view, int64_t row) {
  return load_word(view->values, view->physical, view->offset + row);
}

/* The reverse of load_word, for any layout but bits. */
ROW_FN void store_word(void *values, int physical, int64_t at, uint64_t word) {
  if (physical == PHYSICAL_F32)
    ((float *)values)[at] = (float)double_of_bits(word);
  else
    store_integer(values, physical_width(physical), at, word);
}

/* Any integer, boolean or decimal. */
ROW_FN int128 view_wide(const column_view *view, int64_t row) {
  if (view->physical == PHYSICAL_I128) {
    const uint64_t *halves = (const uint64_t *)view->values + 2 * (view->offset + row);
    return (int128)((uint128)halves[1] << 64 | halves[0]);
  }
  const uint64_t word = view_word(view, row);
  return is_signed(view->physical) ? (int128)(int64_t)word : (int128)word;
}

/* Stores a wide integer in any integer layout, or a word of load_word in a float one. */
ROW_FN void store_wide(void *values, int physical, int64_t at, int128 value) {
  if (physical != PHYSICAL_I128) {
    store_word(values, physical, at, (uint64_t)value);
    return;
  }
  ((uint64_t *)values)[2 * at] = (uint64_t)value;
  ((uint64_t *)values)[2 * at + 1] = (uint64_t)((uint128)value >> 64);
}

ROW_FN bool wide_fits(int128 value, int physical) {
  if (physical == PHYSICAL_I128) return true;
  const int bits = physical == PHYSICAL_BIT ? 1 : 8 * physical_width(physical);
  if (!is_signed(physical)) return (value >> bits) == 0;
  return (value >> (bits - 1)) == 0 || (value >> (bits - 1)) == -1;
}

ROW_FN bool word_is_nan(uint64_t word) { return (word & ~SIGN_BIT) > 0x7FF0000000000000ULL; }

ROW_FN bool view_missing(const column_view *view, int64_t row, bool nan_is_null) {
  return !view_valid(view, row) ||
         (nan_is_null && is_float(view->physical) && word_is_nan(view_word(view, row)));
}

/* A word of load_word as an unsigned number with the same order, in which equal keys are equal:
 * -0.0 becomes 0.0, and every NaN becomes one value above infinity. */
ROW_FN uint64_t ordinal_of(uint64_t word, int physical) {
  if (!is_float(physical)) return is_signed(physical) ? word ^ SIGN_BIT : word;
  if (word_is_nan(word)) return 0xFFF8000000000000ULL;
  return word > SIGN_BIT ? ~word : word | SIGN_BIT;
}

ROW_FN uint64_t word_of_ordinal(uint64_t ordinal, int physical) {
  if (!is_float(physical)) return is_signed(physical) ? ordinal ^ SIGN_BIT : ordinal;
  return ordinal & SIGN_BIT ? ordinal ^ SIGN_BIT : ~ordinal;
}

/* One row of a string or binary column. */
typedef struct byte_span {
  const uint8_t *data;
  int64_t size;
  const uint8_t *limit; /* The end of the column's bytes, for load_bytes. */
} byte_span;

ROW_FN byte_span view_bytes(const column_view *view, int64_t row) {
  const int64_t start = load_index(view->offsets, view->offset_width, view->offset + row);
  byte_span span;
  span.data = (const uint8_t *)view->values + start;
  span.size = load_index(view->offsets, view->offset_width, view->offset + row + 1) - start;
  span.limit = (const uint8_t *)view->values + view->span_end;
  return span;
}

/* Up to eight bytes from position `at`, padded with zeros. */
ROW_FN uint64_t span_word(byte_span span, int64_t at) {
  return load_bytes(span.data + at, (int)min_i64(8, span.size - at), span.limit);
}

/* Eight bytes at any address, which only the CPU can load at once. */
ROW_FN uint64_t load_host_word(const uint8_t *at) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  return word;
}

/* Whether a word_cursor may read the span. Only the last rows of a column lack the room. */
ROW_FN bool span_has_room(byte_span span) { return span.limit - span.data - span.size >= 16; }

/* Reads words from any address with one load each. It reads up to 16 bytes ahead. */
typedef struct word_cursor {
  const uint8_t *next;
  uint64_t carried; /* The GPU loads aligned words, and joins neighbours. */
  int skew;
} word_cursor;

ROW_FN word_cursor words_from(const uint8_t *bytes) {
  word_cursor cursor = {bytes, 0, 0};
#ifdef __CUDA_ARCH__
  cursor.skew = (int)((uintptr_t)bytes & 7);
  cursor.next += 8 - cursor.skew;
  cursor.carried = ((const uint64_t *)cursor.next)[-1];
#endif
  return cursor;
}

ROW_FN uint64_t next_word(word_cursor *cursor) {
  uint64_t word;
#ifdef __CUDA_ARCH__
  const uint64_t low = cursor->carried, high = cursor->carried = *(const uint64_t *)cursor->next;
  const bool upper = cursor->skew & 4;
  const uint32_t first = upper ? low >> 32 : low, second = upper ? high : low >> 32,
                 third = upper ? high >> 32 : high;
  word = __funnelshift_r(first, second, 8 * cursor->skew) |
         (uint64_t)__funnelshift_r(second, third, 8 * cursor->skew) << 32;
#else
  word = load_host_word(cursor->next);
#endif
  cursor->next += 8;
  return word;
}

/* The next `count` bytes, from 0 to 8, padded with zeros. */
ROW_FN uint64_t next_bytes(word_cursor *cursor, int64_t count) {
  const int half = 4 * (int)count; /* Two shifts, since one cannot be by 64. */
  return next_word(cursor) & ~(~0ULL << half << half);
}

/* The last row, from `low` to `high`, whose offset is at most `position`. */
ROW_FN int64_t row_of_position(const void *offsets, int width, int64_t low, int64_t high,
                               int64_t position) {
  while (low < high) {
    const int64_t middle = (low + high + 1) >> 1;
    if (load_index(offsets, width, middle) <= position)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

#endif
