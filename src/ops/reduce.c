/* Aggregates of whole columns, and of each segment or list. */
#include "ops/aggregate.h"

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
  for (int64_t i = 0; i < plan.job_count; i++)
    CALL_ARRAY(call, plan.jobs[i].states, plan.jobs[i].cells);
  if (rows && plan.job_count)
    TRY(call->backend->fold_columns(call, rows, plan.jobs, plan.job_count));
  TRY(call_wait(call));
  for (int64_t i = 0; i < count; i++)
    TRY(finish_scalar(&plan, &plan.aggregates[i], rows, &picked[i], &scalars[i]));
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

/* `segments` is a list view with `count` rows, whose offsets cover `span` of the table. */
static cln_status reduce_segments(call_scope *call, const cln_table *table, column_view segments,
                                  int64_t segment_count, cln_range span,
                                  const cln_aggregate *aggregates, int64_t count,
                                  const cln_reduce_options *options, cln_table **out) {
  const cln_column **values = NULL, **results = NULL;
  aggregation plan;
  CALL_ARRAY(call, values, table->count);
  CALL_ARRAY(call, results, count);
  TRY(slice_columns(call, table->columns, table->count, &span, 1, values));
  TRY(aggregation_plan(call, values, table->count, aggregates, count,
                       OPTIONS(cln_reduce_options, options).nan_is_null, true, &plan));

  const int64_t rows = span.end - span.begin;
  take_job owners = {.kind = TAKE_ROWS, .width = call_index_width(call, segment_count)};
  const take_batch expand = {
      .map = {.indices = (const char *)segments.offsets + segments.offset * segments.offset_width,
              .rows = rows,
              .source_rows = segment_count,
              .first_offset = span.begin,
              .width = segments.offset_width,
              .repeats = true,
              .ascending = true},
      .jobs = &owners,
      .count = 1};
  TRY(call_memory(call, rows, (size_t)owners.width, &owners.out));
  TRY(call->backend->take(call, &expand, 1));
  fold_plan folding = {
      .ids = {.view = {.values = owners.out,
                       .physical = owners.width == 4 ? PHYSICAL_U32 : PHYSICAL_U64},
              .limit = (uint64_t)segment_count,
              .null_group = -1,
              .groups = segment_count,
              .rows = rows},
      .hints = {.groups = segment_count, .clustered = true}};
  TRY(aggregation_fold(call, &plan, &folding, false, false));
  TRY(aggregation_finish(call, &plan, &(group_choice){.segments = segments}, segment_count, NULL,
                         results));
  return table_result(call, NULL, results, count, segment_count, out);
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
  return reduce_segments(call, table, check.view, segment_count, span, aggregates, count, options,
                         out);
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
  return reduce_segments(call, &elements, segments, lists->length,
                         (cln_range){lists->span_begin, lists->span_end}, aggregates, count,
                         options, out);
}

cln_status cln_list_reduce(cln_context *context, const cln_column *lists,
                           const cln_aggregate *aggregates, int64_t count,
                           const cln_reduce_options *options, cln_table **out) {
  RUN_CALL(context, list_reduce(call, lists, aggregates, count, options, out));
}
