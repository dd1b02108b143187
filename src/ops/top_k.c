/* The first k rows in sorted order. A sorted sample gives a pivot that almost surely has k rows
 * before it, one pass finds those rows, and only they are sorted. */
#include "ops/order.h"

enum { MOST_SAMPLES = 4096, LEAST_STRETCH = 8, SPARE_SAMPLES = 8 };

typedef struct top_search {
  const cln_column **columns;
  int64_t count, rows;
  key_rules rules;
  row_keys keys;
} top_search;

/* Sorts the row numbers `*rows`, which ascend, by their keys. */
static cln_status sort_chosen(call_scope *call, const top_search *top, cln_ties ties,
                              const cln_column **rows) {
  const int64_t count = (*rows)->length;
  const cln_column *chosen = *rows, *order = NULL, **keys = top->columns;
  if (ties == CLN_TIES_LAST) {
    TRY(column_sequence(call, chosen->type, count - 1, -1, count, &order));
    TRY(gather_rows(call, order, count, rows, 1, &chosen));
  }
  if (ties == CLN_TIES_LAST || count < top->rows) {
    CALL_ARRAY(call, keys, top->count);
    TRY(gather_rows(call, chosen, top->rows, top->columns, top->count, keys));
  }
  TRY(sorted_order(call, keys, top->count, top->rules.order, top->rules.nan_is_null, &order));
  return gather_rows(call, order, count, &chosen, 1, rows);
}

/* The rows that come no later than row `at` of the list `pivots`. */
static cln_status rows_up_to(call_scope *call, const top_search *top, const cln_column *pivots,
                             int64_t at, cln_ties ties, const cln_column **out) {
  const row_list list = list_of_column(pivots);
  reaches_pivot_args reach = {.job.rows = top->rows,
                              .keys = top->keys,
                              .pivot = {(char *)list.numbers + at * list.width, 1, list.width},
                              .ties = ties};
  TRY(leading_words(call, &top->keys, reach.pivot, &reach.word));
  TRY(call_memory(call, bitmap_bytes(top->rows), 1, &reach.job.bits));
  TRY(EACH_ROW(call, reaches_pivot, &reach, 1));
  return select_rows(call, &(row_mask){.bits = reach.job.bits, .rows = top->rows}, out);
}

/* Rows that include the first k. */
static cln_status find_candidates(call_scope *call, const top_search *top, int64_t k, cln_ties ties,
                                  const cln_column **out) {
  const cln_type *type = index_type(call_index_width(call, top->rows));
  const int64_t stretch = max_i64(LEAST_STRETCH, ceil_div(top->rows, MOST_SAMPLES));
  const int64_t samples = top->rows / stretch, expected = k / stretch;
  const int64_t spare =
      call->context->forced.tiny_tiles ? 0 : SPARE_SAMPLES + 4 * (int64_t)sqrt((double)expected);
  if (top->rows > few_rows(call) && expected + spare < samples / 2) {
    cln_column *sample = NULL;
    TRY(column_new_flat(call, type, samples, &sample));
    const sample_row_args sampling = {{.rows = samples}, list_of_column(sample), top->rows};
    TRY(EACH_ROW(call, sample_row, &sampling, 1));
    const cln_column *pivots = sample;
    TRY(sort_chosen(call, top, ties, &pivots));
    TRY(rows_up_to(call, top, pivots, expected + spare, ties, out));
    if ((*out)->length >= k) return CLN_OK;
  }
  return column_sequence(call, type, 0, 1, top->rows, out);
}

static cln_status top_rows(call_scope *call, const cln_table *keys, key_rules rules, int64_t k,
                           cln_ties ties, cln_column **out) {
  TRY(table_check(call, keys));
  REQUIRE(k >= 0, CLN_INVALID_ARGUMENT, "k must not be negative, but is %lld", (long long)k);
  REQUIRE((unsigned)ties <= CLN_TIES_ALL, CLN_INVALID_ARGUMENT, "%d is not a rule for ties",
          (int)ties);
  top_search top = {.count = keys->count, .rows = keys->rows, .rules = rules};
  TRY(undictionaried_keys(call, keys->columns, keys->count, rules.nan_is_null, &top.columns));
  TRY(keys_describe(call, top.columns, top.count, &rules, &top.keys));
  k = min_i64(k, top.rows);
  const cln_ties among_equal = ties == CLN_TIES_LAST ? ties : CLN_TIES_FIRST;
  const cln_column *rows = NULL, *first = NULL;
  TRY(find_candidates(call, &top, k, among_equal, &rows));
  TRY(sort_chosen(call, &top, among_equal, &rows));
  if (ties == CLN_TIES_ALL && k) {
    TRY(rows_up_to(call, &top, rows, k - 1, ties, &first));
    TRY(sort_chosen(call, &top, ties, &first));
  } else {
    TRY(slice_columns(call, &rows, 1, &(cln_range){0, k}, 1, &first));
  }
  return column_result(call, first, out);
}

cln_status cln_top_k(cln_context *context, const cln_table *keys, const cln_sort_key *order,
                     bool nan_is_null, int64_t k, cln_ties ties, cln_column **out) {
  RUN_CALL(context, top_rows(call, keys, sort_rules(order, nan_is_null), k, ties, out));
}
