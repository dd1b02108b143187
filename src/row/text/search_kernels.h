/* Row kernels that answer a question about each row from marks. */
#ifndef CLN_ROW_TEXT_SEARCH_KERNELS_H
#define CLN_ROW_TEXT_SEARCH_KERNELS_H

#include "row/kernel.h"
#include "row/text/targets.h"

/* Whether a row has a mark before its last `tail` bytes. Most rows read only the summary. */
typedef struct has_mark_args {
  row_job job;
  flat_text text;
  text_marks summary; /* See mark_job. */
  const uint64_t *words;
  int64_t tail;
} has_mark_args;

ROW_FN bool word_has_mark(const has_mark_args *args, int64_t word, int64_t from, int64_t to) {
  return is_marked(args->summary.words, word) && (args->words[word] & bits_between(word, from, to));
}

ROW_FN int64_t has_mark_row(const has_mark_args *args, int64_t row) {
  const int64_t from = row_start(&args->text, row),
                to = row_start(&args->text, row + 1) - args->tail;
  const int64_t first = from >> 6, last = (to - 1) >> 6;
  return any_mark(&args->summary, first, last + 1) &&
         (word_has_mark(args, first, from, to) || word_has_mark(args, last, from, to) ||
          any_mark(&args->summary, first + 1, last));
}

/* Whether a row matches an anchored target, or is set in `already`. */
typedef struct has_affix_args {
  row_job job;
  flat_text text;
  target_set targets;
  const uint8_t *already; /* May be NULL. */
} has_affix_args;

ROW_FN int64_t has_affix_row(const has_affix_args *args, int64_t row) {
  if (args->already && bit_at(args->already, row)) return 1;
  const int64_t start = row_start(&args->text, row), end = row_start(&args->text, row + 1);
  for (int32_t index = 0; index < args->targets.count; index++) {
    const text_target target = target_of(&args->targets, index);
    const int64_t at = anchor_position(&args->text, args->targets.folding, &target, start, end);
    if (matches_in_row(&args->text, args->targets.folding, &target, at, start, end)) return 1;
  }
  return 0;
}

/* The same for one exact target that fits a word. */
typedef struct has_short_affix_args {
  row_job job;
  flat_text text;
  uint64_t target, mask;
  int32_t size;
  bool at_start, at_end;
} has_short_affix_args;

ROW_FN int64_t has_short_affix_row(const has_short_affix_args *args, int64_t row) {
  const flat_text *text = &args->text;
  const int64_t start = row_start(text, row), last = row_start(text, row + 1) - args->size;
  const uint64_t word = word_at(text, args->at_start ? start : max_i64(last, 0));
  return (args->at_start && args->at_end ? last == start : last >= start) &
         ((word & args->mask) == args->target);
}

typedef struct count_bytes_args {
  row_job job;
  flat_text text;
  int64_t *out;
} count_bytes_args;

ROW_FN int64_t count_bytes_row(const count_bytes_args *args, int64_t row) {
  args->out[row] = row_start(&args->text, row + 1) - row_start(&args->text, row);
  return 1;
}

typedef struct count_marks_args {
  row_job job;
  flat_text text;
  text_marks marks;
  int64_t *out;
  int64_t plus;
} count_marks_args;

ROW_FN int64_t count_marks_row(const count_marks_args *args, int64_t row) {
  args->out[row] = args->plus + marks_between(&args->marks, row_start(&args->text, row),
                                              row_start(&args->text, row + 1));
  return 1;
}

/* The characters before a row's first or last occurrence of `size` bytes, or -1. */
typedef struct find_mark_args {
  row_job job;
  flat_text text;
  text_marks marks, chars;
  int64_t *out;
  int64_t size;
  bool last;
} find_mark_args;

ROW_FN int64_t find_mark_row(const find_mark_args *args, int64_t row) {
  const int64_t start = row_start(&args->text, row),
                stop = row_start(&args->text, row + 1) - args->size + 1;
  int64_t at = args->last ? stop - 1 : start;
  if (args->size)
    at = args->last ? previous_mark(&args->marks, start, stop)
                    : next_mark(&args->marks, start, stop);
  const int64_t found = -(int64_t)((at >= start) & (at < stop));
  args->out[row] = marks_between(&args->chars, start, start + ((at - start) & found)) | ~found;
  return 1;
}

/* Whether a row has no forbidden byte and, if those marks are given, a required one. */
typedef struct test_chars_args {
  row_job job;
  flat_text text;
  text_marks forbidden, required;
  const uint64_t *forbidden_first; /* If set, it alone judges a row's first byte. */
  bool empty_passes;
} test_chars_args;

ROW_FN int64_t test_chars_row(const test_chars_args *args, int64_t row) {
  const int64_t start = row_start(&args->text, row), end = row_start(&args->text, row + 1);
  if (start == end) return args->empty_passes;
  if (args->forbidden_first && is_marked(args->forbidden_first, start)) return 0;
  const bool forbidden = any_mark(&args->forbidden, start + (args->forbidden_first != NULL), end),
             required = !args->required.words || any_mark(&args->required, start, end);
  return required > forbidden;
}

/* Narrows a word of the marks of characters to those that break title case: a capital after a
 * letter, and a small letter after anything else. */
typedef struct break_title_args {
  row_job job;
  const uint64_t *capital, *small;
  uint64_t *chars;
} break_title_args;

ROW_FN int64_t break_title_row(const break_title_args *args, int64_t word) {
  const uint64_t capital = args->capital[word], small = args->small[word];
  const uint64_t carried = word ? (args->capital[word - 1] | args->small[word - 1]) >> 63 : 0;
  const uint64_t after_letter = (capital | small) << 1 | carried;
  args->chars[word] &= (capital & after_letter) | (small & ~after_letter);
  return 1;
}

/* A stretch of a LIKE pattern without `%`. UTF-8 never uses the byte that stands for `_`. */
enum { LIKE_ANY_CHAR = 0xFF };

typedef struct like_stretch {
  const uint8_t *bytes;
  int64_t size;
} like_stretch;

ROW_FN int64_t like_match_end(const flat_text *text, like_stretch stretch, int64_t at,
                              int64_t end) {
  for (int64_t i = 0; i < stretch.size; i++) {
    if (at >= end) return NO_MATCH;
    if (stretch.bytes[i] == LIKE_ANY_CHAR)
      at += char_at(text->bytes, at, end).size;
    else if (text->bytes[at++] != stretch.bytes[i])
      return NO_MATCH;
  }
  return at;
}

/* Keeps the marks of a word at which a whole stretch matches. */
typedef struct confirm_like_args {
  row_job job;
  flat_text text;
  like_stretch stretch;
  uint64_t *marks;
} confirm_like_args;

ROW_FN int64_t confirm_like_row(const confirm_like_args *args, int64_t word) {
  for (uint64_t left = args->marks[word]; left; left &= left - 1)
    if (like_match_end(&args->text, args->stretch, lowest_position(word, left), args->text.end) ==
        NO_MATCH)
      args->marks[word] ^= left & -left;
  return 1;
}

/* Moves a row's cursor past the first place where a stretch from the middle of a pattern matches.
 * The first step also matches the prefix. The last one matches the suffix, and gives the answer. */
typedef struct like_step_args {
  row_job job;
  flat_text text;
  text_marks marks; /* Where `middle` matches. Unset if it is empty. */
  like_stretch prefix, middle, suffix;
  int64_t suffix_chars;
  int64_t *cursors; /* Unset if this is the only step. */
  bool first, last, has_gap;
} like_step_args;

ROW_FN int64_t like_step_row(const like_step_args *args, int64_t row) {
  const flat_text *text = &args->text;
  const int64_t end = row_start(text, row + 1);
  int64_t at = args->first ? like_match_end(text, args->prefix, row_start(text, row), end)
                           : args->cursors[row];
  if (at != NO_MATCH && args->middle.size)
    at = like_match_end(text, args->middle, next_mark(&args->marks, at, end), end);
  if (!args->last) args->cursors[row] = at;
  if (!args->last || at == NO_MATCH) return 0;
  if (args->has_gap) at = unskip_chars(text, at, end, args->suffix_chars);
  return like_match_end(text, args->suffix, at, end) == end;
}

#endif
