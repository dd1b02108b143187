/* Row kernels that choose or find rows by their keys, without sorting them. */
#ifndef CLN_ROW_ORDER_SEARCHES_H
#define CLN_ROW_ORDER_SEARCHES_H

#include "row/order/runs.h"

/* A word that orders a row by its first key and needs no plan. Equal words settle nothing. */
ROW_FN uint64_t leading_word(const row_keys *keys, int64_t row) {
  const key_node *node = &keys->few[0];
  const column_view *view = &node->view;
  const uint64_t null_word = node->nulls_first ? 0 : ~0ULL, flip = node->descending ? ~0ULL : 0;
  if (!view_valid(view, row)) return null_word;
  if (is_text(node)) return reverse_bytes(span_word(view_bytes(view, row), 0)) ^ flip;
  if (view->physical == PHYSICAL_I128) {
    const int128 value = view_wide(view, row);
    return (wide_fits(value, PHYSICAL_I64) ? (uint64_t)value ^ SIGN_BIT
            : value < 0                    ? 0
                                           : ~0ULL) ^
           flip;
  }
  const uint64_t word = view_word(view, row);
  if (keys->nan_is_null && is_float(view->physical) && word_is_nan(word)) return null_word;
  return ordinal_of(word, view->physical) ^ flip;
}

/* Whether rows that share this leading word are equal. Nulls and outliers lie at the two ends. */
ROW_FN bool word_settles(const row_keys *keys, uint64_t word) {
  return keys->node_count == 1 && keys->few[0].view.physical <= PHYSICAL_I128 && word + 1 > 1;
}

typedef struct lead_word_args {
  row_job job;
  row_keys keys;
  row_list rows;
  uint64_t *out;
} lead_word_args;

ROW_FN int64_t lead_word_row(const lead_word_args *args, int64_t index) {
  args->out[index] = leading_word(&args->keys, listed_row(&args->rows, index));
  return 1;
}

/* Lists one row from each stretch, in ascending order. */
typedef struct sample_row_args {
  row_job job;
  row_list out;
  int64_t source_rows;
} sample_row_args;

ROW_FN int64_t sample_row_row(const sample_row_args *args, int64_t index) {
  list_row(&args->out, index, sample_position(index, args->job.rows, args->source_rows));
  return 1;
}

/* Whether a row comes no later than the pivot. */
typedef struct reaches_pivot_args {
  row_job job;
  row_keys keys;
  row_list pivot;       /* Of one row. */
  const uint64_t *word; /* The pivot's leading word. */
  cln_ties ties;
} reaches_pivot_args;

ROW_FN int64_t reaches_pivot_row(const reaches_pivot_args *args, int64_t row) {
  const uint64_t word = leading_word(&args->keys, row);
  if (word != *args->word) return word < *args->word;
  const int64_t pivot = listed_row(&args->pivot, 0);
  const int order =
      word_settles(&args->keys, word) ? 0 : keys_compare(&args->keys, row, &args->keys, pivot);
  if (order || args->ties == CLN_TIES_ALL) return order <= 0;
  return args->ties == CLN_TIES_FIRST ? row <= pivot : row >= pivot;
}

/* Whether a row comes after the next. */
typedef struct out_of_order_args {
  row_job job;
  row_keys keys;
} out_of_order_args;

ROW_FN int64_t out_of_order_row(const out_of_order_args *args, int64_t row) {
  return keys_compare(&args->keys, row, &args->keys, row + 1) > 0;
}

typedef struct search_sorted_args {
  row_job job;
  row_keys haystack, needles;
  row_list order;        /* Where each needle came from. */
  const uint64_t *words; /* The haystack's leading words, or NULL. */
  int64_t *out;
  bool after_equal;
} search_sorted_args;

/* Of at least one sorted word. Every search takes the same steps, so none is mispredicted. */
ROW_FN int64_t words_below(const uint64_t *words, int64_t count, uint64_t limit) {
  int64_t low = 0;
  for (; count > 1; count -= count >> 1)
    low += (count >> 1) & -(int64_t)(words[low + (count >> 1) - 1] < limit);
  return low + (words[low] < limit);
}

ROW_FN int64_t search_sorted_row(const search_sorted_args *args, int64_t row) {
  const int64_t rows = args->haystack.rows;
  int64_t low = 0, high = rows;
  if (args->words) {
    const uint64_t word = leading_word(&args->needles, row);
    const bool settles = word_settles(&args->needles, word);
    low = words_below(args->words, rows, word + (settles && args->after_equal));
    if (settles || low == rows || args->words[low] != word)
      high = low;
    else if (word != ~0ULL)
      high = words_below(args->words, rows, word + 1);
  }
  while (low < high) {
    const int64_t middle = (low + high) >> 1;
    if (keys_compare(&args->haystack, middle, &args->needles, row) < (int)args->after_equal)
      low = middle + 1;
    else
      high = middle;
  }
  args->out[listed_row(&args->order, row)] = low;
  return 1;
}

/* Flips the bit of the row that a group keeps, which is -1 if the group is empty. */
typedef struct toggle_kept_args {
  row_job job;
  column_view kept;
  column_view last; /* If it has values, a row is kept only if it is also this one. */
  uint64_t *bits;
} toggle_kept_args;

ROW_FN int64_t toggle_kept_row(const toggle_kept_args *args, int64_t group) {
  const uint64_t row = view_word(&args->kept, group);
  if ((int64_t)row < 0 || (args->last.values && view_word(&args->last, group) != row)) return 0;
#ifdef __CUDA_ARCH__
  atomicXor((unsigned long long *)args->bits + row / 64, 1ULL << row % 64);
#else
  __atomic_fetch_xor(args->bits + row / 64, 1ULL << row % 64, __ATOMIC_RELAXED);
#endif
  return 1;
}

#endif
