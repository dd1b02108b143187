/* Aggregates of whole columns, and of each segment or list. */
#include "ops/window/window.h"

static cln_scalar scalar_of_value(const cln_type *type, int128 value) {
  cln_scalar scalar = {.type = type, .valid = true};
  if (type_is(type, CLN_BOOL))
    scalar.value.boolean = value != 0;
  else
    memcpy(scalar.value.i128, &value, sizeof value);
  return scalar;
}

/* A result that is a row of a column is left in `picked`, to be read with the others. */
static cln_status finish_scalar(const aggregation *plan, const planned_aggregate *aggregate,
                                int64_t rows, column_row *picked, cln_scalar *out) {
  static const uint64_t no_state[1];
  int128 value = 0;
  const int outcome = aggregate_finish(
      &aggregate->rule, aggregate->job < 0 ? no_state : plan->jobs[aggregate->job].states, rows,
      &value);
  if (outcome == FINISH_OVERFLOW) return aggregate_overflow(aggregate);
  if (outcome != FINISH_VALUE)
    *out = (cln_scalar){.type = aggregate->type};
  else if (aggregate->pick)
    *picked = (column_row){aggregate->pick, (int64_t)value};
  else
    *out = scalar_of_value(aggregate->type, value);
  return CLN_OK;
}

static cln_status fold_scalars(call_scope *call, aggregation *plan, int64_t rows,
                               column_row *picked, cln_scalar *out) {
  for (int64_t i = 0; i < plan->job_count; i++)
    CALL_ARRAY(call, plan->jobs[i].states, plan->jobs[i].cells);
  if (rows && plan->job_count)
    TRY(call->backend->fold_columns(call, rows, plan->jobs, plan->job_count));
  TRY(call_wait(call));
  for (int64_t i = 0; i < plan->count; i++)
    if (!is_ordered(plan->aggregates[i].asked.op))
      TRY(finish_scalar(plan, &plan->aggregates[i], rows, &picked[i], &out[i]));
  return CLN_OK;
}

static cln_status mend_scalar_means(call_scope *call, const aggregation *plan, int64_t rows,
                                    cln_scalar *scalars) {
  int64_t *chosen = NULL, count = 0;
  for (int64_t i = 0; i < plan->count; i++)
    if (mean_may_overflow(&plan->aggregates[i]) && scalars[i].valid &&
        !isfinite(scalars[i].value.f64))
      CALL_PUSH(call, chosen, count, i);
  if (!count) return CLN_OK;
  aggregation scaled;
  cln_scalar *means = NULL;
  column_row *unused = NULL;
  CALL_ARRAY(call, means, count);
  CALL_ARRAY(call, unused, count);
  TRY(plan_scaled_means(call, plan, chosen, count, &scaled));
  TRY(fold_scalars(call, &scaled, rows, unused, means));
  for (int64_t i = 0; i < count; i++)
    scalars[chosen[i]].value.f64 = means[i].value.f64 * MEAN_SCALE;
  return CLN_OK;
}

/* The whole column is one segment, and each result is left in `picked`. */
static cln_status pick_ordered(call_scope *call, const aggregation *plan, int64_t rows,
                               column_row *picked) {
  const cln_column **results = NULL;
  int64_t *ends = NULL;
  row_sets whole = {.segments = {view_of_starts(NULL, 8), 1, 0, rows}, .count = 1};
  CALL_ARRAY(call, results, plan->count);
  CALL_ARRAY(call, ends, 2);
  ends[1] = rows;
  TRY(call->backend->stage(call, ends, 2 * sizeof *ends, &whole.segments.view.offsets));
  TRY(aggregate_ordered(call, plan, &whole, results));
  for (int64_t i = 0; i < plan->count; i++)
    if (results[i]) picked[i].column = results[i];
  return CLN_OK;
}

static cln_status reduce_columns(call_scope *call, const cln_column *const *columns,
                                 int64_t column_count, int64_t rows,
                                 const cln_aggregate *aggregates, int64_t count,
                                 const cln_reduce_options *options, cln_scalar *out) {
  REQUIRE(out || !count, CLN_INVALID_ARGUMENT, "`out` is NULL");
  aggregation plan;
  cln_scalar *scalars = NULL;
  column_row *picked = NULL;
  TRY(aggregation_plan(call, columns, column_count, aggregates, count,
                       OPTIONS(cln_reduce_options, options).nan_is_null, true, &plan));
  for (int64_t i = 0; i < count; i++)
    REQUIRE(!type_is_nested(plan.aggregates[i].type), CLN_TYPE_ERROR, "a scalar cannot hold a %s",
            cln_type_name(plan.aggregates[i].type));
  CALL_ARRAY(call, scalars, count);
  CALL_ARRAY(call, picked, count);
  TRY(fold_scalars(call, &plan, rows, picked, scalars));
  TRY(mend_scalar_means(call, &plan, rows, scalars));
  if (plan.has_ordered) TRY(pick_ordered(call, &plan, rows, picked));
  TRY(read_scalars(call, picked, count, scalars));
  return scalars_result(call, scalars, count, out);
}

static cln_status reduce_table(call_scope *call, const cln_table *table,
                               const cln_aggregate *aggregates, int64_t count,
                               const cln_reduce_options *options, cln_scalar *out) {
  REQUIRE_GIVEN(table);
  TRY(aggregates_check(call, table, aggregates, count));
  return reduce_columns(call, table->columns, table->count, table->rows, aggregates, count, options,
                        out);
}

cln_status cln_reduce(cln_context *context, const cln_table *table, const cln_aggregate *aggregates,
                      int64_t count, const cln_reduce_options *options, cln_scalar *out) {
  RUN_CALL(context, reduce_table(call, table, aggregates, count, options, out));
}

static cln_status reduce_column(call_scope *call, const cln_column *column, cln_aggregate_op op,
                                const cln_reduce_options *options, cln_scalar *out) {
  TRY(column_check(call, column));
  const cln_table table = {.rows = column->length, .count = 1, .columns = &column};
  return reduce_table(call, &table, &(cln_aggregate){.op = op}, 1, options, out);
}

cln_status cln_column_reduce(cln_context *context, const cln_column *column, cln_aggregate_op op,
                             const cln_reduce_options *options, cln_scalar *out) {
  RUN_CALL(context, reduce_column(call, column, op, options, out));
}

/* Numbers each row by its segment, counting rows from the first segment's start. */
static cln_status find_owners(call_scope *call, const segment_list *segments, group_ids *out) {
  const column_view *view = &segments->view;
  const int64_t rows = segments->end - segments->begin;
  take_job owners = {.kind = TAKE_ROWS, .width = call_index_width(call, segments->count)};
  const take_batch expand = {
      .map = {.indices = (const char *)view->offsets + view->offset * view->offset_width,
              .rows = rows,
              .source_rows = segments->count,
              .first_offset = segments->begin,
              .width = view->offset_width,
              .repeats = true,
              .ascending = true},
      .jobs = &owners,
      .count = 1};
  TRY(call_memory(call, rows, (size_t)owners.width, &owners.out));
  *out = ids_of_array(owners.out, owners.width, segments->count, rows);
  return call->backend->take(call, &expand, 1);
}

cln_status reduce_segments(call_scope *call, const cln_column *const *columns, int64_t column_count,
                           const segment_list *segments, const cln_aggregate *aggregates,
                           int64_t count, bool nan_is_null, const cln_column **out) {
  const cln_column **spanned = NULL;
  aggregation plan;
  CALL_ARRAY(call, spanned, column_count);
  TRY(slice_columns(call, columns, column_count, &(cln_range){segments->begin, segments->end}, 1,
                    spanned));
  TRY(aggregation_plan(call, spanned, column_count, aggregates, count, nan_is_null, true, &plan));
  bool needs_owners = plan.job_count > 0;
  for (int64_t i = 0; i < count; i++) {
    needs_owners |= aggregates[i].op == CLN_COUNT_DISTINCT;
    if (reads_segments(aggregates[i].op)) plan.aggregates[i].source = columns[aggregates[i].column];
  }
  fold_plan folding = {.hints = {.groups = segments->count, .clustered = true}};
  const row_sets sets = {&folding.ids, {.segments = segments->view}, *segments, segments->count};
  if (needs_owners) TRY(find_owners(call, segments, &folding.ids));
  TRY(aggregation_fold(call, &plan, &folding, false, false));
  TRY(aggregation_finish(call, &plan, &sets.chosen, sets.count, NULL, out));
  return plan.has_ordered ? aggregate_ordered(call, &plan, &sets, out) : CLN_OK;
}

static cln_status segments_result(call_scope *call, const cln_table *table, segment_list segments,
                                  const cln_aggregate *aggregates, int64_t count,
                                  const cln_reduce_options *options, cln_table **out) {
  const cln_column **results = NULL;
  CALL_ARRAY(call, results, count);
  TRY(reduce_segments(call, table->columns, table->count, &segments, aggregates, count,
                      OPTIONS(cln_reduce_options, options).nan_is_null, results));
  return table_result(call, NULL, results, count, segments.count, out);
}

static column_view view_of_offsets(const cln_column *offsets) {
  return (column_view){.offsets = offsets->values,
                       .offset = offsets->offset,
                       .physical = PHYSICAL_LIST,
                       .offset_width = (uint8_t)physical_width(offsets->type->physical)};
}

static cln_status segmented_reduce(call_scope *call, const cln_table *table,
                                   const cln_column *offsets, const cln_aggregate *aggregates,
                                   int64_t count, const cln_reduce_options *options,
                                   cln_table **out) {
  REQUIRE_GIVEN(table);
  TRY(aggregates_check(call, table, aggregates, count));
  TRY(column_check(call, offsets));
  REQUIRE(type_is(offsets->type, CLN_INT32) || type_is(offsets->type, CLN_INT64), CLN_TYPE_ERROR,
          "offsets must be int32 or int64, not %s", cln_type_name(offsets->type));
  REQUIRE(offsets->length > 0 && !offsets->null_count, CLN_INVALID_ARGUMENT,
          "there must be at least one offset, and none may be null");
  const int64_t segment_count = offsets->length - 1;
  int64_t fault = -1;
  const check_offsets_args check = {.job = {.rows = segment_count, .fault = &fault},
                                    .view = view_of_offsets(offsets),
                                    .limit = table->rows};
  span_bounds_args bounds = {.job.rows = 2, .view = check.view, .last = segment_count};
  TRY(call->backend->mailbox(call, sizeof(cln_range), (void **)&bounds.out));
  TRY(EACH_ROW(call, check_offsets, &check, 1));
  TRY(EACH_ROW(call, span_bounds, &bounds, 1));
  TRY(call_wait(call));
  REQUIRE(fault < 0, CLN_OUT_OF_RANGE,
          "the offsets of segment %lld fall, or leave the table's %lld rows", (long long)fault,
          (long long)table->rows);
  const cln_range span =
      segment_count ? (cln_range){bounds.out[0], bounds.out[1]} : (cln_range){0, 0};
  return segments_result(call, table,
                         (segment_list){check.view, segment_count, span.begin, span.end},
                         aggregates, count, options, out);
}

cln_status cln_segmented_reduce(cln_context *context, const cln_table *table,
                                const cln_column *offsets, const cln_aggregate *aggregates,
                                int64_t count, const cln_reduce_options *options, cln_table **out) {
  RUN_CALL(context, segmented_reduce(call, table, offsets, aggregates, count, options, out));
}

static cln_status list_reduce(call_scope *call, const cln_column *lists,
                              const cln_aggregate *aggregates, int64_t count,
                              const cln_reduce_options *options, cln_table **out) {
  TRY(column_check(call, lists));
  TRY(dictionary_decode(call, lists, &lists));
  REQUIRE(type_is_list(lists->type), CLN_TYPE_ERROR, "a %s column has no lists to reduce",
          cln_type_name(lists->type));
  const cln_table elements = {
      .rows = lists->children[0]->length, .count = 1, .columns = lists->children};
  TRY(aggregates_check(call, &elements, aggregates, count));
  column_view segments = column_view_of(lists);
  if (type_is(lists->type, CLN_FIXED_LIST)) {
    /* Offsets from the byte of validity that holds row 0, so that one view serves both. */
    const int64_t size = lists->type->info.list_size, lead = lists->offset % 8;
    const cln_column *offsets = NULL;
    TRY(column_sequence(call, cln_type_of(CLN_INT64), lists->span_begin - lead * size, size,
                        lead + lists->length + 1, &offsets));
    segments = view_of_offsets(offsets);
    segments.offset = lead;
    if (lists->null_count) segments.validity = lists->validity + lists->offset / 8;
  }
  return segments_result(
      call, &elements, (segment_list){segments, lists->length, lists->span_begin, lists->span_end},
      aggregates, count, options, out);
}

cln_status cln_list_reduce(cln_context *context, const cln_column *lists,
                           const cln_aggregate *aggregates, int64_t count,
                           const cln_reduce_options *options, cln_table **out) {
  RUN_CALL(context, list_reduce(call, lists, aggregates, count, options, out));
}
