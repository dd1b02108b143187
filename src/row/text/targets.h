/* The texts that a search looks for, and what it means for one to match. */
#ifndef CLN_ROW_TEXT_TARGETS_H
#define CLN_ROW_TEXT_TARGETS_H

#include "row/text/marks.h"
#include "row/text/unicode.h"
#include "row/text/walk.h"

enum { HEAD_BYTES = 8, FEW_TARGETS = 4, NO_MATCH = -1 };

/* A caller's text. A short one travels in `head` alone, which spares a copy to the device. */
typedef struct text_constant {
  uint64_t head;
  const uint8_t *bytes; /* May be NULL if `head` has them all. */
  int64_t size;
} text_constant;

typedef struct text_target {
  text_constant text, replacement;
  const uint64_t *found; /* If set, a bit wherever the text occurs. */
  bool at_start, at_end;
} text_target;

typedef struct target_set {
  text_target few[FEW_TARGETS];  /* The first ones, which travel with a launch. */
  const text_target *all;        /* Set if there are more. */
  const unicode_tables *folding; /* Set to ignore case. Every text then has its `bytes`. */
  int32_t count;
} target_set;

ROW_FN text_target target_of(const target_set *targets, int32_t index) {
  if (targets->all) return targets->all[index];
  return targets->few[index];
}

/* Whether the bytes at `at` are the target's. They must all be within the text. */
ROW_FN bool equals_at(const flat_text *text, const text_constant *target, int64_t at) {
  const uint8_t *limit = text->bytes + text->end;
  if (load_bytes(text->bytes + at, (int)min_i64(HEAD_BYTES, target->size), limit) != target->head)
    return false;
  const byte_span ours = {text->bytes + at, target->size, limit};
  for (int64_t i = HEAD_BYTES; i < target->size; i += 8) {
    const byte_span theirs = {target->bytes, target->size, target->bytes + target->size};
    if (span_word(ours, i) != span_word(theirs, i)) return false;
  }
  return true;
}

/* The cases of a letter may differ in size, and so may the match and its target. */
ROW_FN int64_t folded_match_end(const flat_text *text, const unicode_tables *folding,
                                const text_constant *target, int64_t at) {
  for (int64_t i = 0; i < target->size;) {
    if (at == text->end) return NO_MATCH;
    const text_char ours = char_at(text->bytes, at, text->end),
                    theirs = char_at(target->bytes, i, target->size);
    if (fold_case(folding, ours.code) != fold_case(folding, theirs.code)) return NO_MATCH;
    at += ours.size, i += theirs.size;
  }
  return at;
}

/* Whether a target matches at `at`, in the row from `start` to `end`. */
ROW_FN bool matches_in_row(const flat_text *text, const unicode_tables *folding,
                           const text_target *target, int64_t at, int64_t start, int64_t end) {
  if (at < start || (target->at_start && at != start)) return false;
  const int64_t stop =
      folding ? folded_match_end(text, folding, &target->text, at) : at + target->text.size;
  if (stop == NO_MATCH || stop > end || (target->at_end && stop != end)) return false;
  if (folding) return true;
  return target->found ? is_marked(target->found, at) : equals_at(text, &target->text, at);
}

/* The only place in a row where an anchored target can match. It may be before `start`. */
ROW_FN int64_t anchor_position(const flat_text *text, const unicode_tables *folding,
                               const text_target *target, int64_t start, int64_t end) {
  if (target->at_start) return start;
  if (!folding) return end - target->text.size;
  return unskip_chars(text, start, end, count_chars(target->text.bytes, target->text.size));
}

/* Where a target occurs in a block, whatever the rows. Only the bits of `open` are tried. */
ROW_FN uint64_t occurrences(const flat_text *text, const text_target *target,
                            const text_block *block, int64_t word, uint64_t open) {
  if (target->found) return target->found[word] & open;
  const text_constant *wanted = &target->text;
  if (wanted->size == 1) return block_equal(block, (uint8_t)wanted->head) & open;
  const uint32_t head = (uint32_t)wanted->head;
  uint64_t found =
      open & (wanted->size == 2 ? block_starts(block, head, 2) : block_starts(block, head, 3));
  if (!found) return 0;
  found &= bits_before(word, text->end - wanted->size + 1);
  for (uint64_t left = wanted->size > 3 ? found : 0; left; left &= left - 1)
    if (!equals_at(text, wanted, lowest_position(word, left))) found ^= left & -left;
  return found;
}

/* Where a character may start that folds to `code`. Of ASCII, only two letters have other forms. */
ROW_FN uint64_t block_folding_to(const text_block *block, uint32_t code) {
  uint64_t found = code >= ASCII_CODES || code == 'k' || code == 's' ? block_leading(block) : 0;
  if (code < ASCII_CODES) found |= block_equal(block, (uint8_t)code);
  if (code - 'a' < 26) found |= block_equal(block, (uint8_t)(code ^ 0x20));
  return found;
}

ROW_FN uint64_t folded_occurrences(const flat_text *text, const unicode_tables *folding,
                                   const text_constant *wanted, const text_block *block,
                                   int64_t word, uint64_t open) {
  const text_char first = char_at(wanted->bytes, 0, wanted->size);
  uint64_t found = block_folding_to(block, fold_case(folding, first.code)) & open;
  if (first.size < wanted->size) {
    const uint32_t second = char_at(wanted->bytes, first.size, wanted->size).code;
    found &= (block_folding_to(block, fold_case(folding, second)) | block_continuing(block)) >> 1 |
             SIGN_BIT;
  }
  for (uint64_t left = found; left; left &= left - 1)
    if (folded_match_end(text, folding, wanted, lowest_position(word, left)) == NO_MATCH)
      found ^= left & -left;
  return found;
}

#endif
