/* Aggregates across the columns of each row. Folds of numbers read the columns where they lie. For
 * the rest, each row's values are first made a segment of one long column. */
#include "ops/expression.h"
#include "ops/values.h"
#include "ops/window/window.h"

static bool is_plain_number(const cln_type *type) {
  return type_between(type, CLN_BOOL, CLN_FLOAT64);
}

/* The type that all the columns are read as. */
static cln_status common_type(const cln_column *const *columns, int64_t count,
                              const cln_type **out) {
  bool alike = true, numbers = true, floats = false, signs = false, wide = false;
  for (int64_t i = 0; i < count; i++) {
    const cln_type *type = columns[i]->type;
    alike &= cln_type_equal(type, columns[0]->type);
    numbers &= is_plain_number(type);
    floats |= is_float(type->physical);
    signs |= is_signed(type->physical);
    wide |= type->physical == PHYSICAL_U64;
    REQUIRE(alike || numbers, CLN_TYPE_ERROR,
            "column %lld is %s, and cannot be aggregated with those before it", (long long)i,
            cln_type_name(type));
  }
  const cln_type_id widest = floats || (wide && signs) ? CLN_FLOAT64
                             : wide                    ? CLN_UINT64
                                                       : CLN_INT64;
  *out = alike ? columns[0]->type : cln_type_of(widest);
  return CLN_OK;
}

static cln_status fold_across(call_scope *call, const cln_table *table, const cln_type *type,
                              cln_aggregate asked, bool nan_is_null, const cln_column **out) {
  const cln_column *stand_in = NULL;
  aggregation plan;
  TRY(stand_in_column(call, type, &stand_in));
  TRY(aggregation_plan(call, &stand_in, 1, &asked, 1, nan_is_null, true, &plan));
  planned_aggregate *aggregate = plan.aggregates;
  across_args jobs[2] = {{.fold = job_of_column(stand_in, nan_is_null),
                          .rule = aggregate->rule,
                          .count = table->count}};
  if (asked.op >= CLN_ARGMIN) jobs->rule.fold = asked.op == CLN_ARGMIN ? FOLD_MIN : FOLD_MAX;
  column_view *views = NULL;
  CALL_ARRAY(call, views, table->count);
  for (int64_t i = 0; i < table->count; i++) {
    views[i] = column_view_of(table->columns[i]);
    const int physical = views[i].physical;
    if (asked.op == CLN_COUNT && physical != PHYSICAL_NULL && !(nan_is_null && is_float(physical)))
      views[i].physical = PHYSICAL_STRUCT; /* Its values are then not read. */
  }
  TRY(call->backend->stage(call, views, (size_t)table->count * sizeof *views,
                           (const void **)&jobs->columns));

  cln_column *column = NULL;
  TRY(column_new_flat(call, aggregate->type, table->rows, &column));
  const bool truths = type_is(column->type, CLN_BOOL);
  jobs[1] = jobs[0];
  jobs[1].job = (row_job){.rows = table->rows, .bits = (uint8_t *)column->values};
  jobs[1].wants_value = true;
  if (!truths) jobs->out = (void *)column->values;
  CALL_ARRAY(call, jobs->job.fault, 1);
  TRY(column_validity_job(call, column, &jobs->job));
  TRY(EACH_ROW(call, across, jobs, 1 + truths));
  TRY(call_wait(call));
  REQUIRE(*jobs->job.fault < 0, CLN_OVERFLOW, "the aggregate of row %lld does not fit %s",
          (long long)*jobs->job.fault, cln_type_name(column->type));
  *out = column;
  return CLN_OK;
}

static cln_status cast_all(call_scope *call, const cln_table *table, const cln_type *type,
                           const cln_column ***out) {
  cln_expression *values = NULL, *casts = NULL;
  const cln_expression **roots = NULL;
  CALL_ARRAY(call, values, table->count);
  CALL_ARRAY(call, casts, table->count);
  CALL_ARRAY(call, roots, table->count);
  CALL_ARRAY(call, *out, table->count);
  for (int64_t i = 0; i < table->count; i++) {
    values[i] = (cln_expression){CLN_OP_VALUES, .values = table->columns[i]};
    casts[i] = (cln_expression){CLN_OP_CAST, {&values[i]}, .type = type};
    roots[i] = cln_type_equal(table->columns[i]->type, type) ? &values[i] : &casts[i];
  }
  return evaluate_expressions(call, (expression_inputs){.rows = table->rows}, roots, table->count,
                              *out);
}

static cln_status reduce_transposed(call_scope *call, const cln_table *table, const cln_type *type,
                                    cln_aggregate asked, bool nan_is_null, const cln_column **out) {
  const int64_t cells = table->rows * table->count;
  const cln_column *stacked = NULL, *by_row = NULL, *offsets = NULL;
  const cln_column **parts = NULL;
  TRY(cast_all(call, table, type, &parts));
  TRY(concatenate_columns(call, parts, table->count, 1, &stacked));
  transposed_args map = {
      {.rows = cells}, table->rows, table->count, NULL, call_index_width(call, cells)};
  TRY(call_memory(call, cells, (size_t)map.width, &map.out));
  TRY(EACH_ROW(call, transposed, &map, 1));
  TRY(gather_columns(
      call, &(row_map){.indices = map.out, .rows = cells, .source_rows = cells, .width = map.width},
      &stacked, 1, &by_row));
  TRY(column_sequence(call, index_type(map.width), 0, table->count, table->rows + 1, &offsets));
  const segment_list rows = {view_of_starts(offsets->values, map.width), table->rows, 0, cells};
  return reduce_segments(call, &by_row, 1, &rows, &asked, 1, nan_is_null, out);
}

static cln_status reduce_rows(call_scope *call, const cln_table *given,
                              const cln_aggregate *aggregate, bool nan_is_null, cln_column **out) {
  REQUIRE_GIVEN(given);
  REQUIRE_GIVEN(aggregate);
  cln_aggregate asked = *aggregate;
  asked.column = 0;
  REQUIRE(given->count, CLN_INVALID_ARGUMENT, "the table has no columns to aggregate");
  TRY(aggregates_check(call, given, &asked, 1));
  cln_table table = {.rows = given->rows, .count = given->count};
  CALL_ARRAY(call, table.columns, table.count);
  TRY(dictionary_decode_many(call, given->columns, table.count, table.columns));
  /* A count looks only for what is missing, which reading floats finds in any column. */
  const cln_type *type = cln_type_of(CLN_FLOAT64);
  if (asked.op != CLN_COUNT) TRY(common_type(table.columns, table.count, &type));
  const bool folds = fits_word(type->physical) && !is_ordered(asked.op) && asked.op != CLN_FIRST &&
                     asked.op != CLN_LAST && asked.op != CLN_SIZE;
  const cln_column *column = NULL;
  TRY((folds ? fold_across : reduce_transposed)(call, &table, type, asked, nan_is_null, &column));
  return column_result(call, column, out);
}

cln_status cln_reduce_rows(cln_context *context, const cln_table *table,
                           const cln_aggregate *aggregate, const cln_reduce_options *options,
                           cln_column **out) {
  RUN_CALL(context, reduce_rows(call, table, aggregate,
                                OPTIONS(cln_reduce_options, options).nan_is_null, out));
}
