/* UTF-8, and the properties of characters. A byte that is not part of a well-formed sequence reads
 * as a character of its own that has no property and equals only itself. */
#ifndef CLN_ROW_TEXT_UNICODE_H
#define CLN_ROW_TEXT_UNICODE_H

#include "row/base.h"

enum {
  CHAR_ALPHA = 1 << 0,
  CHAR_DECIMAL = 1 << 1,
  CHAR_DIGIT = 1 << 2,
  CHAR_NUMERIC = 1 << 3,
  CHAR_SPACE = 1 << 4,
  CHAR_LOWER = 1 << 5,
  CHAR_UPPER = 1 << 6,
  CHAR_TITLE = 1 << 7,
  CHAR_CASED = 1 << 8, /* And not ignorable. */
  CHAR_CASE_IGNORABLE = 1 << 9
};

enum { ASCII_CODES = 0x80, UNICODE_CODES = 0x110000, LONGEST_CHAR = 4 };

/* With room for later versions of Unicode. cmake/unicode_tables.py writes the contents. */
enum { UNICODE_RECORDS = 3584, UNICODE_PAGES = 320, UNICODE_PAGE_SIZE = 128 };

typedef struct char_record {
  uint64_t cases[2]; /* Lower, upper: UTF-8 with its size in the top byte, or 0 for no change. */
  int32_t to_folded;
  uint32_t flags;
} char_record;

typedef struct unicode_tables {
  char_record records[UNICODE_RECORDS];
  uint16_t page_of[UNICODE_CODES / UNICODE_PAGE_SIZE];
  uint16_t pages[UNICODE_PAGES][UNICODE_PAGE_SIZE];
} unicode_tables;

ROW_FN const char_record *record_of(const unicode_tables *tables, uint32_t code) {
  if (code >= UNICODE_CODES) code = 0;
  return &tables->records[tables->pages[tables->page_of[code / UNICODE_PAGE_SIZE]]
                                       [code % UNICODE_PAGE_SIZE]];
}

/* One code for all the cases of a letter. */
ROW_FN uint32_t fold_case(const unicode_tables *tables, uint32_t code) {
  if (code < ASCII_CODES) return code - 'A' < 26 ? code | 0x20 : code;
  return code + (uint32_t)record_of(tables, code)->to_folded;
}

ROW_FN bool continues_char(uint8_t byte) { return (byte & 0xC0) == 0x80; }

typedef struct text_char {
  uint32_t code;
  int32_t size;
} text_char;

/* The character at `at`, which is before `end`. */
ROW_FN text_char char_at(const uint8_t *bytes, int64_t at, int64_t end) {
  const uint32_t lead = bytes[at];
  const text_char alone = {lead < ASCII_CODES ? lead : UNICODE_CODES + lead, 1};
  if (lead < 0xC2 || lead > 0xF4) return alone;
  text_char found = {0, 2 + (lead >= 0xE0) + (lead >= 0xF0)};
  if (end - at < found.size) return alone;
  found.code = lead & (0x7FU >> found.size);
  for (int i = 1; i < found.size; i++) {
    if (!continues_char(bytes[at + i])) return alone;
    found.code = found.code << 6 | (bytes[at + i] & 0x3F);
  }
  const bool overlong = found.size > 2 && found.code < 1U << (5 * found.size - 4);
  return overlong || found.code >= UNICODE_CODES ? alone : found;
}

/* The character that ends at `at`, which is after `begin`. */
ROW_FN text_char char_before(const uint8_t *bytes, int64_t begin, int64_t at) {
  int64_t lead = at - 1;
  while (lead > begin && at - lead < LONGEST_CHAR && continues_char(bytes[lead])) lead--;
  const text_char found = char_at(bytes, lead, at);
  return lead + found.size == at ? found : char_at(bytes, at - 1, at);
}

ROW_FN int64_t count_chars(const uint8_t *bytes, int64_t size) {
  int64_t count = 0;
  for (int64_t at = 0; at < size; at++) count += !continues_char(bytes[at]);
  return count;
}

/* Characters that have one of `flags`, or are listed. */
typedef struct char_class {
  uint64_t ascii_low, ascii_high; /* A bit for each ASCII member, whatever `flags` says. */
  const unicode_tables *tables;
  const uint32_t *codes; /* The other listed members, ascending. */
  int64_t code_count;
  uint32_t flags;
} char_class;

ROW_FN bool class_has(const char_class *members, uint32_t code) {
  if (code < ASCII_CODES)
    return (code < 64 ? members->ascii_low : members->ascii_high) >> (code & 63) & 1;
  if (members->flags) return record_of(members->tables, code)->flags & members->flags;
  int64_t low = 0, high = members->code_count;
  while (low < high) {
    const int64_t middle = (low + high) >> 1;
    if (members->codes[middle] == code) return true;
    if (members->codes[middle] < code)
      low = middle + 1;
    else
      high = middle;
  }
  return false;
}

#endif
