/* Runs of equal rows in a sorted order, and the ranks that they give. */
#ifndef CLN_ROW_ORDER_RUNS_H
#define CLN_ROW_ORDER_RUNS_H

#include "row/sort_word.h"

/* Row numbers, or positions in another list. */
typedef struct row_list {
  void *numbers; /* NULL stands for 0, 1, 2 and so on. */
  int64_t count;
  int32_t width;
} row_list;

ROW_FN int64_t listed_row(const row_list *list, int64_t at) {
  return list->numbers ? load_index(list->numbers, list->width, at) : at;
}

ROW_FN void list_row(const row_list *list, int64_t at, int64_t row) {
  store_integer(list->numbers, list->width == 4 ? 4 : 8, at, (uint64_t)row);
}

/* Positions 0 to `rows - 1`, cut into `count` runs. With no pointers, they are all one run. */
typedef struct row_runs {
  const uint64_t *bits; /* Set where a run starts. */
  const void *before;   /* For each word of `bits`, the starts in earlier words. */
  const void *starts;
  int64_t count, rows;
  int32_t width;
} row_runs;

ROW_FN int64_t run_at(const row_runs *runs, int64_t position) {
  if (!runs->bits) return 0;
  return load_index(runs->before, runs->width, position >> 6) - 1 +
         count_ones(runs->bits[position >> 6] << (63 - (position & 63)));
}

/* Also takes the run after the last. */
ROW_FN int64_t run_start(const row_runs *runs, int64_t run) {
  if (run == runs->count) return runs->rows;
  return runs->bits ? load_index(runs->starts, runs->width, run) : 0;
}

typedef struct count_starts_args {
  row_job job;
  const uint64_t *bits;
  int32_t *out;
} count_starts_args;

ROW_FN int64_t count_starts_row(const count_starts_args *args, int64_t index) {
  return args->out[index] = count_ones(args->bits[index]);
}

/* Whether the row at a position differs from the one before it. */
typedef struct starts_run_args {
  row_job job;
  row_keys keys;
  row_list order;
  const uint64_t *words;
  uint64_t mask; /* The bits of the sorted words that come from `keys`. */
  bool exact;    /* They hold all of `keys`. */
} starts_run_args;

ROW_FN int64_t starts_run_row(const starts_run_args *args, int64_t at) {
  if (!at || (args->mask && (args->words[at] ^ args->words[at - 1]) & args->mask)) return 1;
  return !args->exact && keys_compare(&args->keys, listed_row(&args->order, at - 1), &args->keys,
                                      listed_row(&args->order, at)) != 0;
}

/* Stores the rank of the row at a position. */
typedef struct rank_place_args {
  row_job job;
  row_list order;
  row_runs groups, values;
  column_view view; /* Of the values. */
  cln_rank_options options;
  uint64_t *out;
} rank_place_args;

/* What a fraction is taken of. Nulls that are not ranked are their group's last run. */
ROW_FN int64_t ranked_in_group(const rank_place_args *args, int64_t begin, int64_t end) {
  const bool ends_unranked =
      !args->options.rank_nulls &&
      view_missing(&args->view, listed_row(&args->order, end - 1), args->options.nan_is_null);
  const int64_t after = run_at(&args->values, end - 1) + !ends_unranked;
  return args->options.method == CLN_RANK_DENSE ? after - run_at(&args->values, begin)
                                                : run_start(&args->values, after) - begin;
}

ROW_FN bool rank_is_float(const cln_rank_options *options) {
  return options->fraction || options->method == CLN_RANK_AVERAGE;
}

ROW_FN int64_t rank_place_row(const rank_place_args *args, int64_t at) {
  const cln_rank_method method = args->options.method;
  const int64_t group = run_at(&args->groups, at), begin = run_start(&args->groups, group);
  const int64_t run = run_at(&args->values, at);
  int64_t low = at + 1 - begin, high = low;
  if (method == CLN_RANK_DENSE) {
    low = high = run + 1 - run_at(&args->values, begin);
  } else if (method != CLN_RANK_FIRST) {
    low = run_start(&args->values, run) + 1 - begin;
    high = run_start(&args->values, run + 1) - begin;
  }
  if (method == CLN_RANK_MIN) high = low;
  double rank = method == CLN_RANK_AVERAGE ? (double)(low + high) / 2 : (double)high;
  if (args->options.fraction)
    rank /= (double)max_i64(1, ranked_in_group(args, begin, run_start(&args->groups, group + 1)));
  args->out[listed_row(&args->order, at)] =
      rank_is_float(&args->options) ? bits_of_double(rank) : (uint64_t)high;
  return 1;
}

/* Whether a row has a value in each key from node `begin` to node `end`. */
typedef struct has_keys_args {
  row_job job;
  row_keys keys;
  int32_t begin, end;
} has_keys_args;

ROW_FN int64_t has_keys_row(const has_keys_args *args, int64_t row) {
  const key_node *nodes = key_nodes(&args->keys);
  for (int i = args->begin; i < args->end; i = nodes[i].end)
    if (view_missing(&nodes[i].view, row, args->keys.nan_is_null)) return 0;
  return 1;
}

#endif
