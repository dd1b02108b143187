/* Groupby, reductions and windows. The sample's floats add up exactly in any order. */
#include "operations.h"

enum { MOST_AGGREGATES = 8192 };

static const cln_groupby_options by_key = {.order = CLN_KEY_ORDER};

static const cln_aggregate folded[] = {
    {.column = KEY, .op = CLN_SUM},    {.column = NUMBER, .op = CLN_MEAN},
    {.column = NUMBER, .op = CLN_MAX}, {.column = FLAG, .op = CLN_ALL},
    {.column = TEXT, .op = CLN_MIN},   {.column = LIST, .op = CLN_FIRST}};

static const cln_aggregate holistic[] = {{.column = NUMBER, .op = CLN_MEDIAN},
                                         {.column = KEY, .op = CLN_QUANTILE, .quantile = 0.25},
                                         {.column = TEXT, .op = CLN_COUNT_DISTINCT},
                                         {.column = PAIR, .op = CLN_NTH, .nth = -2},
                                         {.column = KEY, .op = CLN_COLLECT}};

/* Asks for the same aggregates of each repeat of the sample's columns. */
static cln_status group_by(cln_context *on, const cln_table *keys, const cln_table *sample,
                           const cln_aggregate *each, size_t each_count, outcome *made) {
  static _Thread_local cln_aggregate aggregates[MOST_AGGREGATES];
  int64_t count = 0;
  for (int64_t first = 0; first < cln_table_column_count(sample); first += SAMPLE_COLUMNS)
    for (size_t i = 0; i < each_count; i++) {
      aggregates[count] = each[i];
      aggregates[count++].column += first;
    }
  cln_table **groups = NEW(table);
  return cln_groupby(on, keys, sample, aggregates, count, &by_key, groups, NEW(table));
}

BATCHED_OPERATION(groupby) {
  SELECT(keys, KEY);
  return group_by(on, keys, sample, folded, COUNT_OF(folded), made);
}

BATCHED_OPERATION(groupby_nested) {
  SELECT(keys, CATEGORY, PAIR);
  return group_by(on, keys, sample, folded, COUNT_OF(folded), made);
}

OPERATION(groupby_holistic) {
  SELECT(keys, CATEGORY);
  return group_by(on, keys, sample, holistic, COUNT_OF(holistic), made);
}

OPERATION(transform) {
  SELECT(keys, TEXT);
  STEP(cln_transform(on, keys, sample, folded, COUNT_OF(folded), NULL, NEW(table)));
  return cln_transform(on, keys, sample, holistic, 3, NULL, NEW(table));
}

OPERATION(reduce) {
  const cln_aggregate aggregates[] = {
      {.column = TEXT, .op = CLN_MAX}, {.column = CATEGORY, .op = CLN_MAX}, holistic[0]};
  cln_scalar results[COUNT_OF(aggregates)] = {0};
  STEP(cln_column_reduce(on, OF(NUMBER), CLN_SUM_OF_SQUARES, NULL, NEW(scalar)));
  const cln_status status = cln_reduce(on, sample, aggregates, COUNT_OF(aggregates), NULL, results);
  for (size_t i = 0; i < COUNT_OF(results); i++) *NEW(scalar) = results[i];
  return status;
}

OPERATION(segmented_reduce) {
  LET(column, offsets, cln_sequence, on, 2, 33, 6);
  STEP(cln_segmented_reduce(on, sample, offsets, folded, COUNT_OF(folded), NULL, NEW(table)));
  return cln_list_reduce(on, OF(LIST), &(cln_aggregate){.op = CLN_SUM}, 1, NULL, NEW(table));
}

OPERATION(reduce_rows) {
  SELECT(numbers, KEY, NUMBER, FLAG);
  return cln_reduce_rows(on, numbers, &(cln_aggregate){.op = CLN_SUM}, NULL, NEW(column));
}

OPERATION(windows) {
  static const cln_window_function functions[] = {
      {.op = CLN_CUMULATIVE, .aggregate = {.column = KEY, .op = CLN_SUM}},
      {.op = CLN_ROLLING, .aggregate = {.column = NUMBER, .op = CLN_MAX}, .rows = 7},
      {.op = CLN_SHIFT, .aggregate.column = LIST, .rows = -2},
      {.op = CLN_FILL_FORWARD, .aggregate.column = TEXT, .rows = CLN_NO_LIMIT},
      {.op = CLN_FILL_BACKWARD, .aggregate.column = KEY, .rows = 1},
      {.op = CLN_ROWS_AFTER}};
  SELECT(keys, CATEGORY);
  STEP(cln_window(on, NULL, sample, functions, COUNT_OF(functions), NULL, NEW(table)));
  return cln_window(on, keys, sample, functions, COUNT_OF(functions), NULL, NEW(table));
}

/* Its sums are not exact, so only its shape is part of the outcome. */
OPERATION(covariance) {
  SELECT(numbers, KEY, NUMBER, FLAG);
  cln_table *square = NULL;
  STEP(cln_covariance(on, numbers, NULL, &square));
  made->numbers[0] = cln_table_rows(square);
  cln_table_release(square);
  return CLN_OK;
}
