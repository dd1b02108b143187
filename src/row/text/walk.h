/* Stepping over characters, eight bytes at a time. A step may read past the row, which spares a
 * branch that rows of mixed lengths would defeat. */
#ifndef CLN_ROW_TEXT_WALK_H
#define CLN_ROW_TEXT_WALK_H

#include "row/number/digits.h"
#include "row/text/flat.h"

/* For each of the eight bytes from `at`, how many characters have started by it. A byte past the
 * text is a character. */
ROW_FN uint64_t running_chars(const flat_text *text, int64_t at) {
  const uint64_t word = word_at(text, at);
  return ((~word >> 7 | word >> 6) & BYTE_ONES) * BYTE_ONES;
}

/* The bytes before the character that has `rank` others before it. */
ROW_FN int bytes_before_char(uint64_t running, int64_t rank) {
  return count_ones(((uint64_t)(0x80 + rank) * BYTE_ONES - running) & 0x80 * BYTE_ONES);
}

/* The position `count` characters after `at`, or `end`. */
ROW_FN int64_t skip_chars(const flat_text *text, int64_t at, int64_t end, int64_t count) {
  do {
    const uint64_t running = running_chars(text, at);
    if (count < (int64_t)(running >> 56))
      return min_i64(at + bytes_before_char(running, count), end);
    count -= (int64_t)(running >> 56), at += 8;
  } while (count < end - at);
  return end;
}

/* The position `count` characters before `at`, or `begin`. */
ROW_FN int64_t unskip_chars(const flat_text *text, int64_t begin, int64_t at, int64_t count) {
  if (!count) return at;
  do {
    const int size = (int)min_i64(at, 8);
    if (!size) break;
    const uint64_t running = running_chars(text, at -= size);
    count -= (int64_t)(running >> (8 * size - 8) & 0xFF);
    if (count <= 0) return max_i64(at + bytes_before_char(running, -count), begin);
  } while (count < at - begin);
  return begin;
}

#endif
