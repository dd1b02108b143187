/* Row kernels that choose or find rows by their keys, without sorting them. */
#ifndef CLN_ROW_ORDER_SEARCHES_H
#define CLN_ROW_ORDER_SEARCHES_H

#include "row/order/runs.h"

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

/* Whether a row comes no later than the pivot, which is row `pivot_at` of a list. */
typedef struct reaches_pivot_args {
  row_job job;
  row_keys keys;
  row_list pivots;
  int64_t pivot_at;
  cln_ties ties;
} reaches_pivot_args;

ROW_FN int64_t reaches_pivot_row(const reaches_pivot_args *args, int64_t row) {
  const int64_t pivot = listed_row(&args->pivots, args->pivot_at);
  const int order = keys_compare(&args->keys, row, &args->keys, pivot);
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
  int64_t *out;
  bool after_equal;
} search_sorted_args;

ROW_FN int64_t search_sorted_row(const search_sorted_args *args, int64_t row) {
  int64_t low = 0;
  for (int64_t left = args->haystack.rows; left;) {
    const int64_t half = left / 2;
    const bool before =
        keys_compare(&args->haystack, low + half, &args->needles, row) < (int)args->after_equal;
    low += before ? half + 1 : 0;
    left = before ? left - half - 1 : half;
  }
  args->out[row] = low;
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
  if ((int64_t)row < 0 ||
      (args->last.values && view_word(&args->last, group) != row))
    return 0;
#ifdef __CUDA_ARCH__
  atomicXor((unsigned long long *)args->bits + row / 64, 1ULL << row % 64);
#else
  __atomic_fetch_xor(args->bits + row / 64, 1ULL << row % 64, __ATOMIC_RELAXED);
#endif
  return 1;
}

#endif
