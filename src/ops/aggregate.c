/* Runs a planned aggregation over groups. */
#include "ops/aggregate.h"

cln_status aggregation_fold(call_scope *call, aggregation *plan, fold_plan *folding,
                            bool wants_sizes, bool wants_seen) {
  const int64_t groups = folding->ids.groups;
  const int64_t extra_cells = wants_sizes ? groups : wants_seen ? ceil_div(groups, 64) : 0;
  uint64_t *cells = NULL;
  TRY(call_zeroed_memory(call, plan->cells * groups + extra_cells, sizeof *cells, &cells));
  for (int64_t i = 0; i < plan->job_count; i++) {
    plan->jobs[i].states = cells;
    cells += plan->jobs[i].cells * groups;
  }
  folding->sizes = wants_sizes ? cells : NULL;
  folding->seen = wants_seen && !wants_sizes ? (uint8_t *)cells : NULL;
  if (!groups || !(plan->job_count || extra_cells)) return CLN_OK;
  return call->backend->fold_groups(call, folding, plan->jobs, plan->job_count);
}

typedef struct finishing {
  finish_group_args *jobs;
  gather_request *gathers;
  int64_t job_count, gather_count;
} finishing;

static cln_status add_picked(call_scope *call, finishing *work, const planned_aggregate *aggregate,
                             finish_group_args job, bool nullable, const cln_column **out) {
  TRY(call_memory(call, job.job.rows, sizeof(int64_t), &job.out));
  const cln_column *const *source = &aggregate->pick;
  if (type_is(aggregate->pick->type, CLN_DICTIONARY) && job.rule.fold >= FOLD_ARGMIN) {
    job.codes = column_view_of(aggregate->pick);
    source = aggregate->pick->children;
  }
  const row_map map = {.indices = job.out,
                       .rows = job.job.rows,
                       .source_rows = (*source)->length,
                       .width = 8,
                       .has_nulls = nullable};
  CALL_PUSH(call, work->gathers, work->gather_count, (gather_request){map, source, out, 1});
  CALL_PUSH(call, work->jobs, work->job_count, job);
  return CLN_OK;
}

static cln_status add_computed(call_scope *call, finishing *work,
                               const planned_aggregate *aggregate, finish_group_args job,
                               bool nullable, const cln_column **out) {
  cln_column *column = NULL;
  TRY(column_new_flat(call, aggregate->type, job.job.rows, &column));
  *out = column;
  if (type_is(column->type, CLN_BOOL)) {
    finish_group_args bits = job;
    bits.job.bits = (uint8_t *)column->values;
    bits.wants_value = true;
    CALL_PUSH(call, work->jobs, work->job_count, bits);
    if (!nullable) return CLN_OK;
  } else {
    job.out = (void *)column->values;
  }
  if (nullable) TRY(column_validity_job(call, column, &job.job));
  CALL_PUSH(call, work->jobs, work->job_count, job);
  return CLN_OK;
}

cln_status aggregation_finish(call_scope *call, const aggregation *plan, const group_choice *groups,
                              int64_t rows, const gather_request *keys, const cln_column **out) {
  finishing work = {0};
  int64_t *faults = NULL;
  CALL_ARRAY(call, faults, plan->count);
  if (keys) CALL_PUSH(call, work.gathers, work.gather_count, *keys);
  for (int64_t i = 0; i < plan->count; i++) {
    const planned_aggregate *aggregate = &plan->aggregates[i];
    const finish_rule *rule = &aggregate->rule;
    finish_group_args job = {.job.rows = rows, .rule = *rule, .groups = *groups};
    if (aggregate->job >= 0) {
      job.states = plan->jobs[aggregate->job].states;
      job.cells = plan->jobs[aggregate->job].cells;
    }
    faults[i] = -1;
    if (rule->op <= CLN_SUM_OF_SQUARES && !is_float(rule->out_physical)) job.job.fault = &faults[i];
    const bool nullable = aggregate->nullable || groups->segments.validity;
    TRY((aggregate->pick ? add_picked : add_computed)(call, &work, aggregate, job, nullable,
                                                      &out[i]));
  }
  if (work.job_count) TRY(EACH_ROW(call, finish_group, work.jobs, work.job_count));
  if (work.gather_count) TRY(gather_many(call, work.gathers, work.gather_count));
  TRY(call_wait(call));
  for (int64_t i = 0; i < plan->count; i++)
    if (faults[i] >= 0) return aggregate_overflow(&plan->aggregates[i]);
  return CLN_OK;
}
