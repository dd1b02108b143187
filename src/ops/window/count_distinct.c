/* Counts distinct values: finds the distinct pairs of a group and a value, and counts each group's.
 * Short columns of one type are laid end to end, each with groups of its own, and counted as one.
 */

#include "ops/window/window.h"

enum { STACKED_ROWS = 1 << 22 }; /* Past this, a launch costs little beside a column's work. */

typedef struct column_stack {
  const cln_column **columns;
  const cln_column ***results;
  int64_t count;
  cln_groupby_options options;
} column_stack;

static cln_status number_groups(call_scope *call, const row_sets *sets, int64_t groups,
                                const column_stack *stack, const cln_column **out) {
  const int64_t rows = stack->columns[0]->length, none = stack->count * groups;
  const int32_t width = call_index_width(call, none);
  cln_column *numbers = NULL;
  group_number_args *jobs = NULL;
  TRY(column_new_flat(call, index_type(width), stack->count * rows, &numbers));
  CALL_ARRAY(call, jobs, stack->count);
  for (int64_t i = 0; i < stack->count; i++)
    jobs[i] = (group_number_args){.job.rows = rows,
                                  .ids = sets->ids ? *sets->ids : (group_ids){.rows = rows},
                                  .first = i * groups,
                                  .none = none,
                                  .out = (char *)numbers->values + i * rows * width,
                                  .width = width};
  *out = numbers;
  return EACH_ROW(call, group_number, jobs, stack->count);
}

/* Fills in `sizes`, which start as zeros. */
static cln_status count_pairs(call_scope *call, const row_sets *sets, int64_t groups,
                              const column_stack *stack, uint64_t *sizes) {
  const cln_column *pairs[2] = {NULL, stack->columns[0]}, *distinct[2];
  if (!sets->ids && stack->count == 1) {
    TRY(group_aggregate(call, &pairs[1], 1, NULL, NULL, 0, &stack->options, distinct));
    const sequence_args count = {{.rows = 1}, (uint64_t)distinct[0]->length, 0, sizes, 8};
    return EACH_ROW(call, sequence, &count, 1);
  }
  TRY(number_groups(call, sets, groups, stack, &pairs[0]));
  if (stack->count > 1) TRY(concatenate_columns(call, stack->columns, stack->count, 1, &pairs[1]));
  TRY(group_aggregate(call, pairs, 2, NULL, NULL, 0, &stack->options, distinct));
  const cln_column *owners = distinct[0];
  const fold_plan folding = {.ids = ids_of_array(owners->values,
                                                 physical_width(owners->type->physical),
                                                 stack->count * groups, owners->length),
                             .hints.groups = stack->count * groups,
                             .sizes = sizes};
  return owners->length && groups ? call->backend->fold_groups(call, &folding, NULL, 0) : CLN_OK;
}

static cln_status count_stack(call_scope *call, const row_sets *sets, const column_stack *stack) {
  const int64_t groups = sets->ids ? sets->ids->groups : 1;
  uint64_t *sizes = NULL;
  TRY(call_zeroed_memory(call, stack->count * groups, sizeof *sizes, &sizes));
  const call_mark mark = call_mark_here(call);
  TRY(count_pairs(call, sets, groups, stack, sizes));
  TRY(call_release_since(call, mark));
  chosen_count_args *jobs = NULL;
  CALL_ARRAY(call, jobs, stack->count);
  for (int64_t i = 0; i < stack->count; i++) {
    cln_column *counts = NULL;
    TRY(column_new_flat(call, cln_type_of(CLN_INT64), sets->count, &counts));
    jobs[i] = (chosen_count_args){{.rows = sets->count}, sets->chosen, (int64_t *)counts->values};
    jobs[i].groups.sizes = sizes + i * groups;
    if (sets->chosen.segments.validity) TRY(column_validity_job(call, counts, &jobs[i].job));
    *stack->results[i] = counts;
  }
  TRY(EACH_ROW(call, chosen_count, jobs, stack->count));
  return call_wait(call);
}

cln_status count_distinct(call_scope *call, const aggregation *plan, const row_sets *sets,
                          const cln_column **out) {
  const planned_aggregate *all = plan->aggregates;
  column_stack stack = {.options.nan_is_null = plan->nan_is_null};
  CALL_ARRAY(call, stack.columns, plan->count);
  CALL_ARRAY(call, stack.results, plan->count);
  for (int64_t first = 0; first < plan->count; first++) {
    if (all[first].asked.op != CLN_COUNT_DISTINCT || out[first]) continue;
    const cln_column *model = all[first].source;
    /* On the CPU a launch is cheap, and one column's table is the more likely to fit the cache. */
    const int64_t limit = context_on_host(call->context) ? STACKED_ROWS / 256 : STACKED_ROWS,
                  most = model->type->has_dictionary ? 1 : limit / max_i64(1, model->length);
    stack.options.drop_null_keys = !all[first].asked.keep_nulls;
    stack.count = 0;
    for (int64_t i = first; i < plan->count && stack.count < max_i64(1, most); i++) {
      if (all[i].asked.op != CLN_COUNT_DISTINCT || out[i] ||
          all[i].asked.keep_nulls != all[first].asked.keep_nulls ||
          !cln_type_equal(all[i].source->type, model->type))
        continue;
      stack.columns[stack.count] = all[i].source;
      stack.results[stack.count++] = &out[i];
    }
    TRY(count_stack(call, sets, &stack));
  }
  return CLN_OK;
}
