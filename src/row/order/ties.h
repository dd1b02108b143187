/* The row kernels that refine ties, as ops/sort.c describes. Every key is flat or a string. */
#ifndef CLN_ROW_ORDER_TIES_H
#define CLN_ROW_ORDER_TIES_H

#include "row/order/runs.h"

enum { FLAT_KEY_DEPTH = 9 /* The bytes of the widest digit. */ };

/* Whether two sampled rows, half the input apart, share their first three bytes. */
typedef struct shares_prefix_args {
  row_job job;
  row_keys keys;
} shares_prefix_args;

ROW_FN int64_t shares_prefix_row(const shares_prefix_args *args, int64_t index) {
  const int64_t pairs = args->job.rows;
  uint64_t difference = 0;
  for (; index < 2 * pairs; index += pairs)
    difference ^=
        sort_word_from(&args->keys, sample_position(index, 2 * pairs, args->keys.rows), 0, 0);
  return difference >> 40 == 0;
}

ROW_FN int64_t shared_bytes_of(byte_span a, byte_span b) {
  const int64_t common = min_i64(a.size, b.size);
  for (int64_t at = 0; at < common; at += 8) {
    const uint64_t difference = span_word(a, at) ^ span_word(b, at);
    if (difference) return min_i64(common, at + trailing_zeros(difference) / 8);
  }
  return common;
}

/* Orders one key of two rows. `*shared` gets the whole bytes that they start with alike. */
ROW_FN int key_difference(const key_node *node, int64_t row, int64_t other, bool nan_is_null,
                          int64_t *shared) {
  int order = 0;
  *shared = 0;
  if (!is_text(node)) {
    const uint128 x = sort_digit(node, row, 0, nan_is_null);
    const uint128 y = sort_digit(node, other, 0, nan_is_null);
    if (x == y)
      *shared = FLAT_KEY_DEPTH;
    else if ((x ^ y) >> 64 == 0)
      *shared = (sort_digit_bits(node) - bit_length((uint64_t)(x ^ y))) / 8;
    return THREE_WAY(x, y);
  }
  if (!nodes_both_present(node, row, node, other, false, &order)) return order;
  const byte_span a = view_bytes(&node->view, row), b = view_bytes(&node->view, other);
  const int64_t at = *shared = shared_bytes_of(a, b);
  const int x = at < a.size ? a.data[at] : -1, y = at < b.size ? b.data[at] : -1;
  return node_direct(node, THREE_WAY(x, y));
}

/* Compares a tied row with its run's pivot, and returns whether they differ. Its split is how deep
 * in the keys they do, from 1, and is negative if the row is the lesser. Its word starts there. */
typedef struct split_at_pivot_args {
  row_job job;
  row_keys keys;
  row_list rows;
  row_runs runs;
  int64_t *splits;
  uint64_t *words;
} split_at_pivot_args;

ROW_FN int64_t split_at_pivot_row(const split_at_pivot_args *args, int64_t at) {
  const int64_t run = run_at(&args->runs, at), begin = run_start(&args->runs, run);
  const int64_t size = run_start(&args->runs, run + 1) - begin;
  const int64_t pick = (int64_t)hash_slot(hash_word((uint64_t)(begin + size)), (uint64_t)size);
  const int64_t row = listed_row(&args->rows, at), pivot = listed_row(&args->rows, begin + pick);
  const key_node *nodes = key_nodes(&args->keys);
  int64_t depth = 0, shared = 0;
  int column = 0, order = 0;
  for (; column < args->keys.node_count && row != pivot; column++) {
    order = key_difference(&nodes[column], row, pivot, args->keys.nan_is_null, &shared);
    depth += shared + 1;
    if (order) break;
  }
  args->splits[at] = order * depth;
  args->words[at] = order ? sort_word_from(&args->keys, row, column, shared) : 0;
  return order != 0;
}

/* A refined word: the run, then the split, then as much of the row's own word as fits. Of the rows
 * below the pivot, those that leave it sooner come first; above it, they come last. */
typedef struct split_layout {
  int64_t deepest; /* Also the split's digit for rows that equal the pivot. */
  int32_t run_bits, split_bits;
} split_layout;

typedef struct pack_split_args {
  row_job job;
  row_runs runs;
  split_layout layout;
  const int64_t *splits;
  uint64_t *words;
} pack_split_args;

ROW_FN int64_t pack_split_row(const pack_split_args *args, int64_t at) {
  const split_layout layout = args->layout;
  const int64_t split = args->splits[at];
  const int64_t digit = split < 0   ? -split - 1
                        : split > 0 ? 2 * layout.deepest + 1 - split
                                    : layout.deepest;
  const int used = layout.run_bits + layout.split_bits;
  const uint64_t head = (uint64_t)run_at(&args->runs, at) << layout.split_bits | (uint64_t)digit;
  args->words[at] = head << (64 - used) | args->words[at] >> used;
  return 1;
}

/* Whether a sorted word has an equal neighbour, and its row is not known to equal theirs. */
typedef struct mark_tie_args {
  row_job job;
  const uint64_t *words;
  split_layout layout; /* Zeros if the words are not refined ones. */
} mark_tie_args;

ROW_FN int64_t mark_tie_row(const mark_tie_args *args, int64_t at) {
  const split_layout layout = args->layout;
  const uint64_t *word = args->words + at;
  const bool tied = (at > 0 && word[-1] == *word) || (at + 1 < args->job.rows && word[1] == *word);
  return tied && !(layout.split_bits && *word << layout.run_bits >> (64 - layout.split_bits) ==
                                            (uint64_t)layout.deepest);
}

/* Turns a tied word's position into its place in the whole order, and lists the row there. Returns
 * whether it starts a run. */
typedef struct collect_tie_args {
  row_job job;
  const uint64_t *words;
  row_list order, old_places;
  row_list places, rows;
} collect_tie_args;

ROW_FN int64_t collect_tie_row(const collect_tie_args *args, int64_t index) {
  const int64_t at = listed_row(&args->places, index), place = listed_row(&args->old_places, at);
  list_row(&args->places, index, place);
  list_row(&args->rows, index, listed_row(&args->order, place));
  return at == 0 || args->words[at - 1] != args->words[at];
}

/* Puts tied rows back into their places, in the order of `moves`. */
typedef struct place_tie_args {
  row_job job;
  row_list order, places, rows, moves;
} place_tie_args;

ROW_FN int64_t place_tie_row(const place_tie_args *args, int64_t index) {
  list_row(&args->order, listed_row(&args->places, index),
           listed_row(&args->rows, listed_row(&args->moves, index)));
  return 1;
}

#endif
