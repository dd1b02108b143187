/* Edits: at each mark, some bytes are removed and others put in their place. Where any byte lands
 * follows from the marks alone, so every part of the text can be rewritten at once. */
#ifndef CLN_ROW_TEXT_EDITS_H
#define CLN_ROW_TEXT_EDITS_H

#include "row/text/targets.h"

typedef enum edit_kind {
  EDIT_SAME,    /* The first target, matched exactly. */
  EDIT_FEW,     /* One of FEW_TARGETS or fewer, matched exactly. */
  EDIT_TARGETS, /* Any targets. */
  EDIT_CASE     /* A character that is not ASCII, by its other case. */
} edit_kind;

typedef struct text_edits {
  flat_text text;
  /* To rewrite anything but EDIT_SAME, a word must weigh what its edits add to the size. */
  text_marks marks;
  target_set targets;
  uint64_t *planes; /* Bitmaps, end to end: the kth has bit k of each mark's target number. */
  /* Set if an edit can be longer than a block: the end of the one that reaches into each word. */
  const int64_t *reach;
  const unicode_tables *tables;
  int64_t rows;
  int32_t longest;              /* The most bytes that one edit removes. */
  int32_t growths[FEW_TARGETS]; /* What each of the first targets adds, if it is matched exactly. */
  uint8_t plane_count;
  uint8_t kind;
  bool upper;
} text_edits;

typedef struct text_edit {
  int64_t removed;
  text_constant inserted;
} text_edit;

enum { CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA_UTF8 = 0x82CF };

/* Whether the sigma at `at` follows a cased letter and comes before none. */
ROW_FN bool sigma_ends_word(const text_edits *edits, int64_t at) {
  const flat_text *text = &edits->text;
  const int64_t row =
      row_of_position(text->offsets, text->offset_width, 0, edits->rows - 1, at + text->origin);
  const int64_t start = row_start(text, row), end = row_start(text, row + 1);
  uint32_t before = CHAR_CASE_IGNORABLE, after = CHAR_CASE_IGNORABLE;
  for (int64_t i = at; i > start && (before & CHAR_CASE_IGNORABLE);) {
    const text_char found = char_before(text->bytes, start, i);
    before = record_of(edits->tables, found.code)->flags, i -= found.size;
  }
  for (int64_t i = at + 2; i < end && (after & CHAR_CASE_IGNORABLE);) {
    const text_char found = char_at(text->bytes, i, end);
    after = record_of(edits->tables, found.code)->flags, i += found.size;
  }
  return (before & CHAR_CASED) && !(after & CHAR_CASED);
}

/* Inserts nothing where the character has no other case. */
ROW_FN text_edit case_edit(const text_edits *edits, int64_t at) {
  const text_char found = char_at(edits->text.bytes, at, edits->text.end);
  const uint64_t mapped = record_of(edits->tables, found.code)->cases[edits->upper];
  text_edit edit = {found.size, {mapped & low_bits(56), NULL, (int64_t)(mapped >> 56)}};
  if (found.code == CAPITAL_SIGMA && mapped && sigma_ends_word(edits, at))
    edit.inserted.head = FINAL_SIGMA_UTF8;
  return edit;
}

ROW_FN uint64_t *plane_of(const text_edits *edits, int plane) {
  return edits->planes + plane * text_words(&edits->text);
}

/* Some neighbouring marks, with the two lowest planes. Bit 0 stands for position `first`. */
typedef struct edit_group {
  int64_t first;
  uint64_t marks, ones, twos;
} edit_group;

/* Here and below, `kind` is the edits' own, given apart so that a hot loop can fix it. */
ROW_FN bool has_plane(int kind, const text_edits *edits, int plane) {
  return (kind == EDIT_FEW || kind == EDIT_TARGETS) && plane < edits->plane_count;
}

ROW_FN edit_group group_of(int kind, const text_edits *edits, int64_t word) {
  const edit_group group = {word * BLOCK_BYTES, edits->marks.words[word],
                            has_plane(kind, edits, 0) ? plane_of(edits, 0)[word] : 0,
                            has_plane(kind, edits, 1) ? plane_of(edits, 1)[word] : 0};
  return group;
}

ROW_FN text_edit edit_in(int kind, const text_edits *edits, edit_group group, int bit) {
  const int64_t at = group.first + bit;
  if (kind == EDIT_CASE) return case_edit(edits, at);
  int32_t index =
      kind == EDIT_SAME ? 0 : (int32_t)((group.ones >> bit & 1) | (group.twos >> bit & 1) << 1);
  for (int plane = 2; kind == EDIT_TARGETS && plane < edits->plane_count; plane++)
    index |= is_marked(plane_of(edits, plane), at) << plane;
  const text_target target =
      kind == EDIT_TARGETS ? target_of(&edits->targets, index) : edits->targets.few[index];
  text_edit edit = {target.text.size, target.replacement};
  if (kind == EDIT_TARGETS && edits->targets.folding)
    edit.removed = folded_match_end(&edits->text, edits->targets.folding, &target.text, at) - at;
  return edit;
}

ROW_FN int64_t edit_end(int kind, const text_edits *edits, int64_t at) {
  return at + edit_in(kind, edits, group_of(kind, edits, at >> 6), (int)at & 63).removed;
}

/* What a group's edits add to the size. */
ROW_FN int64_t growth_of(int kind, const text_edits *edits, edit_group group) {
  if (kind == EDIT_SAME) return (int64_t)edits->growths[0] * count_ones(group.marks);
  if (kind == EDIT_FEW)
    return (int64_t)edits->growths[0] * count_ones(group.marks & ~group.ones & ~group.twos) +
           (int64_t)edits->growths[1] * count_ones(group.marks & group.ones & ~group.twos) +
           (int64_t)edits->growths[2] * count_ones(group.marks & ~group.ones & group.twos) +
           (int64_t)edits->growths[3] * count_ones(group.marks & group.ones & group.twos);
  int64_t growth = 0;
  for (uint64_t left = group.marks; left; left &= left - 1) {
    const text_edit edit = edit_in(kind, edits, group, trailing_zeros(left));
    growth += edit.inserted.size - edit.removed;
  }
  return growth;
}

/* What the edits that start before `at` add to the size. */
ROW_FN int64_t growth_before(int kind, const text_edits *edits, int64_t at) {
  if (kind == EDIT_SAME) return marks_before(&edits->marks, at) * edits->growths[0];
  edit_group group = group_of(kind, edits, at >> 6);
  group.marks = marks_below(edits->marks.words, at);
  return sum_before(&edits->marks.sums, at >> 6) + growth_of(kind, edits, group);
}

/* Where the edited text goes. */
typedef struct edit_output {
  uint8_t *bytes;
  int64_t room;  /* A GPU may be given too little. It then leaves the bytes unspecified. */
  void *offsets; /* May be NULL. */
  int32_t offset_width;
} edit_output;

ROW_FN void write_offset(int kind, const text_edits *edits, const edit_output *out, int64_t row) {
  const int64_t start = row_start(&edits->text, row);
  store_integer(out->offsets, out->offset_width, row,
                (uint64_t)(start - edits->text.begin + growth_before(kind, edits, start)));
}

/* The first position from `at` that no earlier edit removes. */
ROW_FN int64_t resume_position(int kind, const text_edits *edits, int64_t at) {
  if (edits->longest <= 1) return at;
  int64_t word = at >> 6;
  uint64_t behind = marks_below(edits->marks.words, at);
  if (!behind && edits->reach) return max_i64(at, edits->reach[word]);
  if (!behind && word && (at & 63) < edits->longest) behind = edits->marks.words[--word];
  if (!behind) return at;
  const int64_t last = highest_position(word, behind);
  return at - last >= edits->longest ? at : max_i64(at, edit_end(kind, edits, last));
}

/* Where rewriting stands on reaching a position. */
typedef struct edit_cursor {
  int64_t read, write;
} edit_cursor;

ROW_FN edit_cursor cursor_at(int kind, const text_edits *edits, int64_t at) {
  at = min_i64(max_i64(at, edits->text.begin), edits->text.end);
  const int64_t growth = growth_before(kind, edits, at), read = resume_position(kind, edits, at);
  const edit_cursor cursor = {read, read - edits->text.begin + growth};
  return cursor;
}

ROW_FN void write_constant(uint8_t *out, const text_constant *constant) {
  if (constant->size > HEAD_BYTES) {
    memcpy(out, constant->bytes, (size_t)constant->size);
    return;
  }
  for (int i = 0; i < (int)constant->size; i++) out[i] = (uint8_t)(constant->head >> (8 * i));
}

ROW_FN void copy_until(const flat_text *text, edit_cursor *cursor, int64_t stop, uint8_t *out) {
  if (stop <= cursor->read) return;
  memcpy(out + cursor->write, text->bytes + cursor->read, (size_t)(stop - cursor->read));
  cursor->write += stop - cursor->read;
}

/* Writes what the words from `first` to `last - 1` become. */
ROW_FN void rewrite_words(int kind, const text_edits *edits, int64_t first, int64_t last,
                          uint8_t *out) {
  edit_cursor cursor = cursor_at(kind, edits, first * BLOCK_BYTES);
  for (int64_t word = first; word < last; word++) {
    const edit_group group = group_of(kind, edits, word);
    for (uint64_t marks = group.marks; marks; marks &= marks - 1) {
      const int64_t at = lowest_position(word, marks);
      const text_edit edit = edit_in(kind, edits, group, trailing_zeros(marks));
      copy_until(&edits->text, &cursor, at, out);
      write_constant(out + cursor.write, &edit.inserted);
      cursor.write += edit.inserted.size;
      cursor.read = at + edit.removed;
    }
  }
  copy_until(&edits->text, &cursor, min_i64(last * BLOCK_BYTES, edits->text.end), out);
}

#endif
