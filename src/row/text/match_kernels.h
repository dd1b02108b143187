/* Row kernels that turn the places where targets occur into matches: within one row, leftmost
 * first, not overlapping, and no more than a limit. A "row" here may be a word or a segment. */
#ifndef CLN_ROW_TEXT_MATCH_KERNELS_H
#define CLN_ROW_TEXT_MATCH_KERNELS_H

#include "row/kernel.h"
#include "row/text/edits.h"

/* Knuth, Morris and Pratt's search, over the occurrences that start in one segment. It serves the
 * repetitive targets that comparing at every candidate would make quadratic. */
typedef struct scan_repetitive_args {
  row_job job;
  flat_text text;
  text_constant target;
  const int32_t *borders; /* By the length of a prefix. */
  uint64_t *found;        /* Starts as zeros. */
  int64_t segment;        /* Bytes: whole words, and no fewer than the target has. */
} scan_repetitive_args;

ROW_FN int64_t scan_repetitive_row(const scan_repetitive_args *args, int64_t row) {
  const int64_t size = args->target.size,
                stop = min_i64((row + 1) * args->segment + size - 1, args->text.end);
  int32_t matched = 0;
  for (int64_t at = max_i64(row * args->segment, args->text.begin); at < stop; at++) {
    const uint8_t byte = args->text.bytes[at];
    while (matched && args->target.bytes[matched] != byte) matched = args->borders[matched];
    matched += args->target.bytes[matched] == byte;
    if (matched < size) continue;
    args->found[(at + 1 - size) >> 6] |= 1ULL << ((at + 1 - size) & 63);
    matched = args->borders[matched];
  }
  return 1;
}

/* A quick test that nearly every row passes. */
ROW_FN bool surely_unmarked(const uint64_t *words, int64_t from, int64_t to) {
  return is_short_stretch(from, to) ? !short_marks(words, from, to) : from > to;
}

/* Clears the marks in each row's last `tail` bytes, whose target would end in the next row. */
typedef struct clear_tails_args {
  row_job job;
  flat_text text;
  text_marks marks;
  int64_t tail;
} clear_tails_args;

ROW_FN int64_t clear_tails_row(const clear_tails_args *args, int64_t row) {
  const int64_t end = row_start(&args->text, row + 1),
                from = max_i64(row_start(&args->text, row), end - args->tail);
  if (surely_unmarked(args->marks.words, from, end)) return 1;
  for (int64_t word = from >> 6; word <= end >> 6; word++) {
    const uint64_t crossing = args->marks.words[word] & bits_between(word, from, end);
    if (crossing) put_marks(args->marks.words + word, crossing, false);
  }
  return 1;
}

/* The same for edits of any kind: a mark that runs past its row falls to the first target that
 * fits, if there is one. Also marks the targets that are anchored. */
typedef struct fit_to_rows_args {
  row_job job;
  text_edits edits;
  bool anchored;
} fit_to_rows_args;

ROW_FN void choose_target(const text_edits *edits, int64_t at, int64_t start, int64_t end) {
  int32_t index = 0;
  for (; index < edits->targets.count; index++) {
    const text_target target = target_of(&edits->targets, index);
    if (matches_in_row(&edits->text, edits->targets.folding, &target, at, start, end)) break;
  }
  put_mark(edits->marks.words, at, index < edits->targets.count);
  for (int plane = 0; plane < edits->plane_count; plane++)
    put_mark(plane_of(edits, plane), at, index >> plane & 1);
}

ROW_FN int64_t fit_to_rows_row(const fit_to_rows_args *args, int64_t row) {
  const text_edits *edits = &args->edits;
  const int64_t start = row_start(&edits->text, row), end = row_start(&edits->text, row + 1);
  const int64_t from = max_i64(start, end - edits->longest + 1);
  for (int64_t at = surely_unmarked(edits->marks.words, from, end) ? end : from; at < end; at++) {
    const uint64_t ahead = edits->marks.words[at >> 6] >> (at & 63);
    at = ahead ? at + trailing_zeros(ahead) : at | 63;
    if (ahead && at < end && edit_end(edits->kind, edits, at) > end)
      choose_target(edits, at, start, end);
  }
  for (int32_t index = 0; args->anchored && index < edits->targets.count; index++) {
    const text_target target = target_of(&edits->targets, index);
    if (!target.at_start && !target.at_end) continue;
    const int64_t at = anchor_position(&edits->text, edits->targets.folding, &target, start, end);
    if (matches_in_row(&edits->text, edits->targets.folding, &target, at, start, end))
      choose_target(edits, at, start, end);
  }
  return 1;
}

/* Overlapping matches are chosen from left to right, but all that a segment needs of its left is
 * its entry: how far the last match there reaches into it. This tabulates each segment's exit for
 * every entry. The tables are chained up a tree, and the true entries are handed down it. */
typedef struct segment_exits_args {
  row_job job;
  text_edits edits;
  int32_t *exits; /* `edits.longest` for each segment. */
  int64_t segment;
} segment_exits_args;

ROW_FN int64_t segment_exits_row(const segment_exits_args *args, int64_t row) {
  const text_edits *edits = &args->edits;
  const int64_t entry = row % edits->longest, first = row / edits->longest * args->segment,
                stop = min_i64(first + args->segment, edits->text.end);
  const bool possible =
      !entry || any_mark(&edits->marks, max_i64(0, first + entry - edits->longest), first);
  int64_t at = possible ? first + entry : stop;
  while ((at = next_mark(&edits->marks, at, stop)) < stop) at = edit_end(edits->kind, edits, at);
  args->exits[row] = (int32_t)min_i64(at - stop, edits->longest - 1);
  return 1;
}

/* Walks a group of `fan` tables. Going up, a row is a group and an entry, and gives an exit. Going
 * down, a row is a group, which gives its members their entries. */
typedef struct chain_exits_args {
  row_job job;
  const int32_t *exits;
  int32_t *group_exits;
  const int32_t *group_entries; /* NULL at the root. */
  int32_t *entries;
  int64_t tables, fan, longest;
} chain_exits_args;

ROW_FN int64_t chain_exits_row(const chain_exits_args *args, int64_t row) {
  const int64_t first = (args->entries ? row : row / args->longest) * args->fan;
  int32_t entry = args->group_entries ? args->group_entries[row] : (int32_t)(row % args->longest);
  for (int64_t table = first; table < min_i64(first + args->fan, args->tables); table++) {
    if (args->entries) args->entries[table] = entry;
    entry = args->exits[table * args->longest + entry];
  }
  if (!args->entries) args->group_exits[row] = entry;
  return 1;
}

/* Clears a segment's marks that lie within an earlier match. */
typedef struct drop_overlaps_args {
  row_job job;
  text_edits edits;
  const int32_t *entries;
  int64_t segment;
} drop_overlaps_args;

ROW_FN int64_t drop_overlaps_row(const drop_overlaps_args *args, int64_t row) {
  const text_edits *edits = &args->edits;
  const int64_t first = row * args->segment,
                last = min_i64((first + args->segment) >> 6, text_words(&edits->text));
  int64_t free_from = first + args->entries[row];
  for (int64_t word = first >> 6; word < last; word++) {
    uint64_t left = edits->marks.words[word], kept = 0;
    if (!left) continue;
    while ((left &= ~bits_before(word, free_from))) {
      kept |= left & -left;
      free_from = edit_end(edits->kind, edits, lowest_position(word, left));
    }
    edits->marks.words[word] = kept;
  }
  return 1;
}

/* Fills in a row_finder. */
typedef struct sample_rows_args {
  row_job job;
  flat_text text;
  int64_t *out;
  int64_t text_rows;
  int32_t shift;
} sample_rows_args;

ROW_FN int64_t sample_rows_row(const sample_rows_args *args, int64_t row) {
  args->out[row] = row_of_position(args->text.offsets, args->text.offset_width, 0,
                                   args->text_rows - 1, (row << args->shift) + args->text.origin);
  return 1;
}

/* Copies the marks of a word that are among the first `limit` of their row. */
typedef struct limit_marks_args {
  row_job job;
  flat_text text;
  text_marks marks;
  row_finder finder;
  uint64_t *out;
  int64_t limit;
} limit_marks_args;

ROW_FN int64_t limit_marks_row(const limit_marks_args *args, int64_t word) {
  uint64_t left = args->marks.words[word], kept = 0;
  while (left) {
    const int64_t at = lowest_position(word, left),
                  row = row_holding(&args->text, &args->finder, at);
    const int64_t room = args->limit - marks_between(&args->marks, row_start(&args->text, row), at);
    const uint64_t own = left & bits_before(word, row_start(&args->text, row + 1));
    if (room > 0) kept |= room < count_ones(own) ? own & low_bits(nth_bit(own, (int)room)) : own;
    left ^= own;
  }
  args->out[word] = kept;
  return 1;
}

/* Fills in `text_edits.reach`, which starts as zeros, from the last edit of a word. */
typedef struct spread_reach_args {
  row_job job;
  text_edits edits;
  int64_t *reach;
} spread_reach_args;

ROW_FN int64_t spread_reach_row(const spread_reach_args *args, int64_t word) {
  const uint64_t marks = args->edits.marks.words[word];
  if (!marks) return 1;
  const int64_t end = edit_end(args->edits.kind, &args->edits, highest_position(word, marks));
  while (++word * BLOCK_BYTES < end) args->reach[word] = end;
  return 1;
}

#endif
