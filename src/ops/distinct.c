/* Distinct rows and their counts. The rows are grouped, and each group marks the row that it keeps
 * in a bitmap, which holds the input's order with no sort. */
#include "ops/aggregate.h"
#include "ops/grouping.h"
#include "ops/order.h"

/* Folds each group's first or last row, or both for CLN_KEEP_NONE. */
static cln_status fold_kept_rows(call_scope *call, const grouping *groups, cln_keep keep,
                                 toggle_kept_args *out) {
  const cln_aggregate ends[] = {
      {.column = ROW_NUMBER_COLUMN, .op = keep == CLN_KEEP_LAST ? CLN_LAST : CLN_FIRST},
      {.column = ROW_NUMBER_COLUMN, .op = CLN_LAST}};
  const cln_column *rows[2] = {NULL, NULL};
  aggregation plan;
  fold_plan folding = {.ids = groups->ids, .hints = groups->hints};
  TRY(aggregation_plan(call, NULL, 0, ends, keep == CLN_KEEP_NONE ? 2 : 1, false, false, &plan));
  TRY(aggregation_fold(call, &plan, &folding, false, false));
  TRY(aggregation_finish(call, &plan, &(group_choice){0}, groups->ids.groups, NULL, rows));
  out->kept = column_view_of(rows[0]);
  if (rows[1]) out->last = column_view_of(rows[1]);
  return CLN_OK;
}

/* A boolean for each row: whether it is kept, or with `dropped` the opposite. */
static cln_status mark_kept(call_scope *call, const cln_table *keys, cln_keep keep,
                            bool nan_is_null, bool dropped, cln_column **out) {
  REQUIRE((unsigned)keep <= CLN_KEEP_ANY, CLN_INVALID_ARGUMENT, "%d is not a rule for keeping rows",
          (int)keep);
  TRY(column_new_flat(call, cln_type_of(CLN_BOOL), keys->rows, out));
  const call_mark start = call_mark_here(call);
  grouping groups;
  TRY(grouping_plan(call, keys->columns, keys->count,
                    &(cln_groupby_options){.nan_is_null = nan_is_null}, false, &groups));
  TRY(grouping_assign(call, &groups));
  toggle_kept_args toggle = {.job.rows = groups.ids.groups, .bits = (uint64_t *)(*out)->values};
  if (keep == CLN_KEEP_ANY && !groups.direct)
    toggle.kept = (column_view){.values = groups.examples.indices,
                                .physical = index_type(groups.examples.width)->physical};
  else
    TRY(fold_kept_rows(call, &groups, keep, &toggle));
  TRY(call->backend->fill(call, toggle.bits, dropped ? 0xFF : 0,
                          (size_t)ceil_div(keys->rows, 64) * sizeof *toggle.bits));
  TRY(EACH_ROW(call, toggle_kept, &toggle, 1));
  return call_release_since(call, start);
}

static cln_status distinct_rows(call_scope *call, const cln_table *table, const cln_table *keys,
                                cln_keep keep, bool nan_is_null, cln_table **out) {
  TRY(check_keyed_table(call, table, keys));
  cln_column *kept = NULL;
  const cln_column **columns = NULL;
  int64_t rows = 0;
  CALL_ARRAY(call, columns, table->count);
  TRY(mark_kept(call, keys, keep, nan_is_null, false, &kept));
  TRY(filter_columns(call, &(row_mask){.bits = kept->values, .rows = kept->length}, table->columns,
                     table->count, columns, &rows));
  return table_result(call, table->schema, columns, table->count, rows, out);
}

cln_status cln_distinct(cln_context *context, const cln_table *table, const cln_table *keys,
                        cln_keep keep, bool nan_is_null, cln_table **out) {
  RUN_CALL(context, distinct_rows(call, table, keys, keep, nan_is_null, out));
}

static cln_status mark_duplicates(call_scope *call, const cln_table *keys, cln_keep keep,
                                  bool nan_is_null, cln_column **out) {
  TRY(table_check(call, keys));
  cln_column *dropped = NULL;
  TRY(mark_kept(call, keys, keep, nan_is_null, true, &dropped));
  return column_result(call, dropped, out);
}

cln_status cln_duplicated(cln_context *context, const cln_table *keys, cln_keep keep,
                          bool nan_is_null, cln_column **out) {
  RUN_CALL(context, mark_duplicates(call, keys, keep, nan_is_null, out));
}

static cln_status count_values(call_scope *call, const cln_table *keys, cln_count_order order,
                               const cln_groupby_options *options, cln_table **out_keys,
                               cln_column **out_counts) {
  TRY(table_check(call, keys));
  REQUIRE((unsigned)order <= CLN_COUNTS_UNSORTED, CLN_INVALID_ARGUMENT,
          "%d is not an order of counts", (int)order);
  const int64_t count = keys->count;
  const cln_column **columns = NULL;
  CALL_ARRAY(call, columns, count + 1);
  TRY(group_aggregate(call, keys->columns, count, NULL, &(cln_aggregate){.op = CLN_SIZE}, 1,
                      options, columns));
  const int64_t groups = columns[count]->length;
  if (order != CLN_COUNTS_UNSORTED) {
    const cln_sort_key direction = {.descending = order == CLN_COMMONEST_FIRST};
    const cln_column *rows = NULL, **unsorted = columns;
    CALL_ARRAY(call, columns, count + 1);
    TRY(sorted_order(call, &unsorted[count], 1, &direction, false, &rows));
    TRY(gather_rows(call, rows, groups, unsorted, count + 1, columns));
  }
  TRY(table_result(call, keys->schema, columns, count, groups, out_keys));
  return column_result(call, columns[count], out_counts);
}

cln_status cln_value_counts(cln_context *context, const cln_table *keys, cln_count_order order,
                            const cln_groupby_options *options, cln_table **out_keys,
                            cln_column **out_counts) {
  RUN_CALL(context, count_values(call, keys, order, options, out_keys, out_counts));
}

static cln_status number_values(call_scope *call, const cln_table *keys,
                                const cln_groupby_options *options, cln_column **out_codes,
                                cln_table **out_keys) {
  TRY(table_check(call, keys));
  const cln_column *codes = NULL, **values = NULL;
  CALL_ARRAY(call, values, keys->count);
  TRY(group_rows(call, keys->columns, keys->count, options, &codes, values));
  TRY(column_result(call, codes, out_codes));
  return table_result(call, keys->schema, values, keys->count, values[0]->length, out_keys);
}

cln_status cln_factorize(cln_context *context, const cln_table *keys,
                         const cln_groupby_options *options, cln_column **out_codes,
                         cln_table **out_keys) {
  RUN_CALL(context, number_values(call, keys, options, out_codes, out_keys));
}
