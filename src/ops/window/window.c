/* Window functions. With keys, the rows of each group are first put together, and aggregates that
 * were worked out there are gathered back into the input's order. */
#include "ops/window/window.h"

#include "ops/grouping.h"

typedef struct window_work {
  const cln_table *values;
  const cln_window_function *functions;
  int64_t count;
  cln_groupby_options options;
  group_places groups;
  const cln_column *const *arranged; /* The columns that aggregates read, in their places. */
  const cln_column **out;
} window_work;

static bool aggregates_rows(const cln_window_function *function) {
  return function->op <= CLN_ROLLING;
}

static bool reads_column(const cln_window_function *function) {
  return aggregates_rows(function) ? function->aggregate.op != CLN_SIZE
                                   : function->op < CLN_ROWS_BEFORE;
}

static cln_status check_function(const cln_table *keys, const cln_table *values,
                                 const cln_window_function *function) {
  REQUIRE((unsigned)function->op <= CLN_ROWS_AFTER, CLN_INVALID_ARGUMENT,
          "%d is not a window function", (int)function->op);
  REQUIRE(!aggregates_rows(function) || (unsigned)function->aggregate.op <= CLN_LAST,
          CLN_NOT_SUPPORTED, "a window has no aggregate %d", (int)function->aggregate.op);
  if (function->op == CLN_ROLLING) {
    REQUIRE(function->rows >= 0, CLN_INVALID_ARGUMENT, "a window cannot have %lld rows",
            (long long)function->rows);
    REQUIRE(!keys || !function->lead, CLN_NOT_SUPPORTED,
            "a window within groups must end at its own row");
  }
  if (!reads_column(function)) return CLN_OK;
  REQUIRE_GIVEN(values);
  return table_check_index(values, function->aggregate.column);
}

static cln_status arrange_by_keys(call_scope *call, const cln_table *keys, window_work *work) {
  grouping groups;
  TRY(grouping_plan(call, keys->columns, keys->count, &work->options, false, &groups));
  TRY(grouping_assign(call, &groups));
  const cln_column **wanted = NULL;
  arrange_request request = {
      .ids = &groups.ids, .count = work->values ? work->values->count : 0, .wants_places = true};
  CALL_ARRAY(call, wanted, request.count);
  CALL_ARRAY(call, request.out, request.count);
  for (const cln_window_function *each = work->functions; each < work->functions + work->count;
       each++) {
    if (!work->values || !reads_column(each)) continue;
    if (aggregates_rows(each))
      wanted[each->aggregate.column] = work->values->columns[each->aggregate.column];
    else
      request.wants_order = true;
  }
  request.columns = wanted;
  work->arranged = request.out;
  return arrange_rows(call, &request, &work->groups);
}

static cln_status run_aggregates(call_scope *call, const window_work *work) {
  const group_places *groups = &work->groups;
  slide_request *requests = NULL;
  int64_t count = 0;
  for (int64_t i = 0; i < work->count; i++) {
    const cln_window_function *function = &work->functions[i];
    if (!aggregates_rows(function)) continue;
    const cln_column *column =
        reads_column(function) ? work->arranged[function->aggregate.column] : NULL;
    CALL_PUSH(call, requests, count, (slide_request){column, *function, &work->out[i]});
  }
  if (!count) return CLN_OK;
  mark_heads_args mark = {{.rows = groups->ids.groups}, groups->starts, NULL, groups->width};
  if (groups->starts) {
    TRY(call_zeroed_memory(call, round_up(groups->kept, 64), 1, &mark.heads));
    TRY(EACH_ROW(call, mark_heads, &mark, 1));
  }
  TRY(slide_columns(call, requests, count, groups->kept, mark.heads, work->options.nan_is_null));
  if (!groups->starts) return CLN_OK;

  const cln_column **placed = NULL, **restored = NULL;
  CALL_ARRAY(call, placed, count);
  CALL_ARRAY(call, restored, count);
  for (int64_t i = 0; i < count; i++) placed[i] = *requests[i].out;
  const row_map back = {.indices = groups->places,
                        .rows = groups->ids.rows,
                        .source_rows = groups->kept,
                        .width = groups->width,
                        .has_nulls = groups->kept < groups->ids.rows};
  TRY(gather_columns(call, &back, placed, count, restored));
  for (int64_t i = 0; i < count; i++) *requests[i].out = restored[i];
  return CLN_OK;
}

static cln_status count_rows(call_scope *call, const window_work *work) {
  const int64_t rows = work->groups.ids.rows;
  place_in_group_args *jobs = NULL;
  int64_t count = 0;
  for (int64_t i = 0; i < work->count; i++) {
    if (work->functions[i].op < CLN_ROWS_BEFORE) continue;
    cln_column *column = NULL;
    TRY(column_new_flat(call, cln_type_of(CLN_INT64), rows, &column));
    place_in_group_args job = {{.rows = rows},
                               work->groups,
                               (int64_t *)column->values,
                               work->functions[i].op == CLN_ROWS_AFTER};
    if (work->groups.kept < rows) TRY(column_validity_job(call, column, &job.job));
    CALL_PUSH(call, jobs, count, job);
    work->out[i] = column;
  }
  return count ? EACH_ROW(call, place_in_group, jobs, count) : CLN_OK;
}

static cln_status window_table(call_scope *call, const cln_table *keys, window_work work,
                               cln_table **out) {
  const cln_table *values = work.values;
  REQUIRE(keys || values, CLN_INVALID_ARGUMENT, "`keys` and `values` are both NULL");
  TRY(aggregates_check_count(work.functions, work.count));
  if (values) TRY(table_check(call, values));
  if (keys) TRY(keys_check(call, keys, values));
  for (int64_t i = 0; i < work.count; i++) TRY(check_function(keys, values, &work.functions[i]));
  const int64_t rows = keys ? keys->rows : values->rows;
  CALL_ARRAY(call, work.out, work.count);
  if (keys) {
    TRY(arrange_by_keys(call, keys, &work));
  } else {
    work.groups =
        (group_places){.ids.rows = rows, .kept = rows, .width = call_index_width(call, rows)};
    work.arranged = values->columns;
  }
  TRY(run_aggregates(call, &work));
  TRY(count_rows(call, &work));
  TRY(take_from_neighbours(call, &work.groups, values, work.functions, work.count,
                           work.options.nan_is_null, work.out));
  return table_result(call, NULL, work.out, work.count, rows, out);
}

cln_status cln_window(cln_context *context, const cln_table *keys, const cln_table *values,
                      const cln_window_function *functions, int64_t count,
                      const cln_groupby_options *options, cln_table **out) {
  const window_work work = {values, functions, count,
                            .options = OPTIONS(cln_groupby_options, options)};
  RUN_CALL(context, window_table(call, keys, work, out));
}
