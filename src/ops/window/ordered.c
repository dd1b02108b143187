/* The aggregates that no fold gives. Each group's rows become a segment, unless they are one
 * already. Quantiles are then selected, and the nth value and the list are read off the offsets. */
#include "ops/values.h"
#include "ops/window/window.h"

typedef struct ordered_work {
  const aggregation *plan;
  segment_list segments;
  const cln_column **sources; /* For each aggregate that reads segments: its column in them. */
  const cln_column **out;
} ordered_work;

static cln_status copy_starts(call_scope *call, const segment_list *from,
                              const group_choice *chosen, int64_t count, int32_t width, void *out) {
  const chosen_starts_args copy = {.job.rows = count + 1,
                                   .segments = from->view,
                                   .slots = chosen->slots,
                                   .slot_width = chosen->slot_width,
                                   .end = from->end,
                                   .out = out,
                                   .width = width};
  return EACH_ROW(call, chosen_starts, &copy, 1);
}

static cln_status make_segments(call_scope *call, const row_sets *sets, ordered_work *work) {
  const aggregation *plan = work->plan;
  const cln_column **wanted = NULL, **arranged = NULL;
  CALL_ARRAY(call, wanted, plan->column_count);
  CALL_ARRAY(call, arranged, plan->column_count);
  for (int64_t i = 0; i < plan->count; i++)
    if (work->sources[i]) wanted[plan->aggregates[i].asked.column] = work->sources[i];
  group_places groups;
  TRY(arrange_rows(
      call, &(arrange_request){sets->ids, wanted, arranged, .count = plan->column_count}, &groups));
  for (int64_t i = 0; i < plan->count; i++)
    if (work->sources[i]) work->sources[i] = arranged[plan->aggregates[i].asked.column];
  work->segments =
      (segment_list){view_of_starts(groups.starts, groups.width), sets->count, 0, groups.kept};
  if (!sets->chosen.slots) return CLN_OK;
  void *starts = NULL;
  TRY(call_memory(call, sets->count + 1, (size_t)groups.width, &starts));
  TRY(copy_starts(call, &work->segments, &sets->chosen, sets->count, groups.width, starts));
  work->segments.view.offsets = starts;
  return CLN_OK;
}

/* A cast to float keeps the order, so it cannot change which value is picked. */
static cln_status as_words(call_scope *call, const cln_column *column, const cln_column **out) {
  TRY(dictionary_decode(call, column, out));
  if (type_is((*out)->type, CLN_NULL))
    return column_of_nulls(call, cln_type_of(CLN_FLOAT64), column->length, out);
  if (!type_is_decimal((*out)->type)) return CLN_OK;
  return cast_column(call, *out, cln_type_of(CLN_FLOAT64), (cln_cast_options){0}, out);
}

static cln_status find_quantiles(call_scope *call, const ordered_work *work) {
  const segment_list *segments = &work->segments;
  quantile_job *jobs = NULL;
  finish_quantile_args *finishes = NULL;
  int64_t count = 0, finish_count = 0;
  for (int64_t i = 0; i < work->plan->count; i++) {
    const cln_aggregate *asked = &work->plan->aggregates[i].asked;
    if (asked->op != CLN_MEDIAN && asked->op != CLN_QUANTILE && asked->op != CLN_NTH_LEAST)
      continue;
    const cln_column *values = NULL;
    cln_column *column = NULL;
    TRY(as_words(call, work->sources[i], &values));
    TRY(column_new_flat(call, work->plan->aggregates[i].type, segments->count, &column));
    work->out[i] = column;
    const bool median = asked->op == CLN_MEDIAN;
    finish_quantile_args finish = {
        .quantile = {.values = column_view_of(values),
                     .quantile = asked->op == CLN_QUANTILE ? asked->quantile : 0.5,
                     .nth = asked->nth,
                     .by_place = asked->op == CLN_NTH_LEAST,
                     .interpolation = (uint8_t)(median ? CLN_MIDPOINT : asked->interpolation),
                     .nan_is_null = work->plan->nan_is_null && is_float(values->type->physical)},
        .segments = segments->view,
        .min_count = asked->min_count,
        .out = (void *)column->values,
        .out_physical = (uint8_t)column->type->physical,
        .keep_nulls = asked->keep_nulls};
    TRY(call_memory(call, segments->count, sizeof(quantile_pick), &finish.quantile.picks));
    TRY(column_validity_job(call, column, &finish.job));
    CALL_PUSH(call, jobs, count, finish.quantile);
    CALL_PUSH(call, finishes, finish_count, finish);
  }
  if (!count) return CLN_OK;
  TRY(call->backend->window->pick_quantiles(call, segments, jobs, count));
  return EACH_ROW(call, finish_quantile, finishes, count);
}

static cln_status find_nth_values(call_scope *call, const ordered_work *work) {
  list_element_args *jobs = NULL;
  gather_request *gathers = NULL;
  int64_t count = 0, gather_count = 0;
  for (int64_t i = 0; i < work->plan->count; i++) {
    const cln_aggregate *asked = &work->plan->aggregates[i].asked;
    if (asked->op != CLN_NTH) continue;
    list_element_args job = {
        .job.rows = work->segments.count, .view = work->segments.view, .index = asked->nth};
    TRY(call_memory(call, job.job.rows, sizeof *job.out, &job.out));
    const row_map map = {.indices = job.out,
                         .rows = job.job.rows,
                         .source_rows = work->sources[i]->length,
                         .width = 8,
                         .has_nulls = true,
                         .ascending = true};
    CALL_PUSH(call, jobs, count, job);
    CALL_PUSH(call, gathers, gather_count,
              (gather_request){map, &work->sources[i], &work->out[i], 1});
  }
  if (!count) return CLN_OK;
  TRY(EACH_ROW(call, list_element, jobs, count));
  return gather_many(call, gathers, count);
}

/* The lists of all the columns share their offsets and nulls. */
static cln_status make_lists(call_scope *call, const ordered_work *work) {
  const segment_list *segments = &work->segments;
  cln_column *first = NULL;
  for (int64_t i = 0; i < work->plan->count; i++) {
    const planned_aggregate *aggregate = &work->plan->aggregates[i];
    if (aggregate->asked.op != CLN_COLLECT) continue;
    cln_column *lists = NULL;
    if (first) {
      TRY(column_alias(call, first, aggregate->type, &lists));
    } else {
      TRY(column_new(call, aggregate->type, segments->count, &lists));
      TRY(column_allocate_offsets(call, lists, segments->end));
      lists->span_begin = segments->begin;
      TRY(copy_starts(call, segments, &(group_choice){0}, segments->count, lists->offset_width,
                      (void *)lists->offsets));
      is_present_args valid = {.view = segments->view};
      TRY(column_validity_job(call, lists, &valid.job));
      TRY(EACH_ROW(call, is_present, &valid, 1));
      TRY(call_wait(call));
      first = lists;
    }
    column_set_child(lists, 0, work->sources[i]);
    work->out[i] = lists;
  }
  return CLN_OK;
}

cln_status aggregate_ordered(call_scope *call, const aggregation *plan, const row_sets *sets,
                             const cln_column **out) {
  TRY(count_distinct(call, plan, sets, out));
  ordered_work work = {plan, sets->segments, NULL, out};
  bool needs_segments = false;
  CALL_ARRAY(call, work.sources, plan->count);
  for (int64_t i = 0; i < plan->count; i++) {
    if (!reads_segments(plan->aggregates[i].asked.op)) continue;
    work.sources[i] = plan->aggregates[i].source;
    needs_segments = true;
  }
  if (!needs_segments) return CLN_OK;
  if (!sets->segments.view.offsets) TRY(make_segments(call, sets, &work));
  TRY(find_quantiles(call, &work));
  TRY(find_nth_values(call, &work));
  TRY(make_lists(call, &work));
  return call_wait(call);
}
