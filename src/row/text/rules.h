/* The rules by which bytes are marked. They see the flat text, and know nothing of rows. */
#ifndef CLN_ROW_TEXT_RULES_H
#define CLN_ROW_TEXT_RULES_H

#include "row/text/edits.h"

#define MARK_RULES(X)                                                                \
  X(MARK_TARGET)  /* Where the first target occurs exactly. */                       \
  X(MARK_TARGETS) /* Where any target without an anchor occurs; fills the planes. */ \
  X(MARK_FEW)     /* The same, for EDIT_FEW. */                                      \
  X(MARK_CHARS)   /* The first byte of each character. */                            \
  X(MARK_CLASS)   /* Every byte of each member of a class, or all the others. */     \
  X(MARK_CASE)    /* Where EDIT_CASE changes a character. */                         \
  X(MARK_COUNTED) /* The marks as they are. */                                       \
  X(MARK_WEIGHED) /* The same, but a word weighs what its edits add to the size. */

typedef enum mark_rule {
#define RULE_ID(name) name,
  MARK_RULES(RULE_ID)
#undef RULE_ID
} mark_rule;

typedef struct mark_job {
  text_edits edits; /* The text, the marks to write, and what the rule needs of the rest. */
  char_class members;
  /* If set, it gets a bit for each word that has a mark, and no other word is written. There are
   * then no sums, and a tile has at least 64 words. */
  uint64_t *summary;
  mark_rule rule;
  bool invert; /* For MARK_CLASS. */
} mark_job;

/* An earlier target hides a later one at the same place. The two lowest planes stay in registers.
 */
ROW_FN uint64_t mark_targets(bool few, const text_edits *edits, const text_block *block,
                             int64_t word, uint64_t inside) {
  const target_set *targets = &edits->targets;
  uint64_t open = inside, ones = 0, twos = 0;
  for (int plane = 2; !few && plane < edits->plane_count; plane++) plane_of(edits, plane)[word] = 0;
  for (int32_t index = 0; index < targets->count; index++) {
    const text_target target = few ? targets->few[index] : target_of(targets, index);
    if (target.at_start || target.at_end) continue;
    const uint64_t found =
        !few && targets->folding
            ? folded_occurrences(&edits->text, targets->folding, &target.text, block, word, open)
            : occurrences(&edits->text, &target, block, word, open);
    open ^= found;
    if (index & 1) ones |= found;
    if (index & 2) twos |= found;
    for (int plane = 2; !few && index >> plane && found; plane++)
      if (index >> plane & 1) plane_of(edits, plane)[word] |= found;
  }
  if (edits->plane_count > 0) plane_of(edits, 0)[word] = ones;
  if (edits->plane_count > 1) plane_of(edits, 1)[word] = twos;
  return inside ^ open;
}

/* The bytes whose code, less `base`, is a bit of `codes`. Each run of bits is one test. */
ROW_FN uint64_t block_among(const text_block *block, uint64_t codes, int base) {
  uint64_t found = 0;
  while (codes) {
    const uint64_t later = codes & (codes + (codes & -codes)), run = codes ^ later;
    found |= block_between(block, (uint8_t)(base + trailing_zeros(run)),
                           (uint8_t)(base + bit_length(run) - 1));
    codes = later;
  }
  return found;
}

ROW_FN uint64_t member_bytes(const flat_text *text, const char_class *members, int64_t word,
                             int64_t at) {
  const text_char found = char_at(text->bytes, at, text->end);
  return class_has(members, found.code) ? bits_between(word, at, at + found.size) : 0;
}

ROW_FN uint64_t mark_class(const flat_text *text, const char_class *members,
                           const text_block *block, int64_t word, uint64_t inside) {
  uint64_t found =
      block_among(block, members->ascii_low, 0) | block_among(block, members->ascii_high, 64);
  for (uint64_t leads = block_leading(block) & inside; leads; leads &= leads - 1)
    found |= member_bytes(text, members, word, lowest_position(word, leads));
  const int64_t first = word * BLOCK_BYTES;
  if (!word || !inside || !continues_char(text->bytes[first])) return found;
  return found | member_bytes(text, members, word, unskip_chars(text, first - 3, first, 1));
}

ROW_FN uint64_t mark_case(const text_edits *edits, int64_t word, uint64_t leads) {
  for (uint64_t left = leads; left; left &= left - 1)
    if (!case_edit(edits, lowest_position(word, left)).inserted.size) leads ^= left & -left;
  return leads;
}

/* Writes one word of the marks, and gives its weight. `rule` is the job's own. */
ROW_FN int64_t mark_word(int rule, const mark_job *job, int64_t word) {
  const text_edits *edits = &job->edits;
  const flat_text *text = &edits->text;
  if (rule == MARK_COUNTED) return count_ones(edits->marks.words[word]);
  if (rule == MARK_WEIGHED)
    return growth_of(edits->kind, edits, group_of(edits->kind, edits, word));

  text_block block;
  load_block(text, word, &block);
  uint64_t marks = ~0ULL;
  if (!word || word == text->end >> 6) marks = bits_between(word, text->begin, text->end);
  if (rule == MARK_TARGET)
    marks = occurrences(text, &edits->targets.few[0], &block, word, marks);
  else if (rule == MARK_TARGETS || rule == MARK_FEW)
    marks = mark_targets(rule == MARK_FEW, edits, &block, word, marks);
  else if (rule == MARK_CHARS)
    marks &= ~block_continuing(&block);
  else if (rule == MARK_CLASS)
    marks &= mark_class(text, &job->members, &block, word, marks) ^ (job->invert ? ~0ULL : 0);
  else
    marks = mark_case(edits, word, block_leading(&block) & marks);
  if (marks || !job->summary) edits->marks.words[word] = marks;
  return count_ones(marks);
}

#endif
