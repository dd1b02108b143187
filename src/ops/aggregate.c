/* Runs a planned aggregation over groups. */
#include "ops/aggregate.h"

#include "window_backend.h"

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
  plan->folded = (fold_plan){.ids = folding->ids, .hints = folding->hints};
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

static cln_status queue_finish(call_scope *call, const aggregation *plan,
                               const group_choice *groups, int64_t rows, const gather_request *keys,
                               int64_t *faults, const cln_column **out) {
  finishing work = {0};
  if (keys) CALL_PUSH(call, work.gathers, work.gather_count, *keys);
  for (int64_t i = 0; i < plan->count; i++) {
    const planned_aggregate *aggregate = &plan->aggregates[i];
    faults[i] = -1;
    if (is_ordered(aggregate->asked.op)) continue;
    const finish_rule *rule = &aggregate->rule;
    finish_group_args job = {.job.rows = rows, .rule = *rule, .groups = *groups};
    if (aggregate->job >= 0) {
      job.states = plan->jobs[aggregate->job].states;
      job.cells = plan->jobs[aggregate->job].cells;
    }
    if (rule->op <= CLN_SUM_OF_SQUARES && !is_float(rule->out_physical)) job.job.fault = &faults[i];
    const bool nullable = aggregate->nullable || groups->segments.validity;
    TRY((aggregate->pick ? add_picked : add_computed)(call, &work, aggregate, job, nullable,
                                                      &out[i]));
  }
  if (work.job_count) TRY(EACH_ROW(call, finish_group, work.jobs, work.job_count));
  return work.gather_count ? gather_many(call, work.gathers, work.gather_count) : CLN_OK;
}

/* A column that reads like `source`, on values that `job` writes. */
static cln_status scaled_column(call_scope *call, const cln_column *source, scale_down_args *job,
                                const cln_column **out) {
  cln_column *column = NULL;
  TRY(column_alias(call, source, source->type, &column));
  *out = column;
  if (type_is(source->type, CLN_DICTIONARY)) {
    const cln_column *keys = NULL;
    TRY(scaled_column(call, source->children[0], job, &keys));
    column_set_child(column, 0, keys);
    return CLN_OK;
  }
  *job = (scale_down_args){
      {.rows = source->length}, (const double *)source->values + source->offset, NULL};
  column->offset %= 8;
  if (column->validity) column->validity += source->offset / 8;
  TRY(call_memory(call, column->offset + column->length, sizeof(double), &column->values));
  job->out = (double *)column->values + column->offset;
  return CLN_OK;
}

cln_status plan_scaled_means(call_scope *call, const aggregation *plan, const int64_t *chosen,
                             int64_t count, aggregation *out) {
  const cln_column **columns = NULL;
  cln_aggregate *means = NULL;
  scale_down_args *jobs = NULL;
  CALL_ARRAY(call, columns, count);
  CALL_ARRAY(call, means, count);
  CALL_ARRAY(call, jobs, count);
  for (int64_t i = 0; i < count; i++) {
    const planned_aggregate *mean = &plan->aggregates[chosen[i]];
    means[i] = mean->asked;
    means[i].column = i;
    TRY(scaled_column(call, plan->job_columns[mean->job], &jobs[i], &columns[i]));
  }
  TRY(EACH_ROW(call, scale_down, jobs, count));
  return aggregation_plan(call, columns, count, means, count, plan->nan_is_null, true, out);
}

static mend_mean_args job_of_means(const cln_column *means) {
  return (mend_mean_args){{.rows = means->length}, (double *)means->values, means->validity, NULL};
}

/* Takes the `chosen` means again, and replaces those of them that were not finite. */
static cln_status mend_means(call_scope *call, const aggregation *plan, const group_choice *groups,
                             const int64_t *chosen, int64_t count, const cln_column *const *out) {
  aggregation scaled;
  fold_plan folding = plan->folded;
  const cln_column **means = NULL;
  mend_mean_args *jobs = NULL;
  int64_t *faults = NULL;
  CALL_ARRAY(call, means, count);
  CALL_ARRAY(call, jobs, count);
  CALL_ARRAY(call, faults, count);
  TRY(plan_scaled_means(call, plan, chosen, count, &scaled));
  TRY(aggregation_fold(call, &scaled, &folding, false, false));
  TRY(queue_finish(call, &scaled, groups, out[*chosen]->length, NULL, faults, means));
  for (int64_t i = 0; i < count; i++) {
    jobs[i] = job_of_means(out[chosen[i]]);
    jobs[i].scaled = means[i]->values;
  }
  TRY(EACH_ROW(call, mend_mean, jobs, count));
  return call_wait(call);
}

cln_status aggregation_finish(call_scope *call, const aggregation *plan, const group_choice *groups,
                              int64_t rows, const gather_request *keys, const cln_column **out) {
  int64_t *faults = NULL, *not_finite = NULL, *chosen = NULL, check_count = 0, chosen_count = 0;
  mend_mean_args *checks = NULL;
  CALL_ARRAY(call, faults, plan->count);
  CALL_ARRAY(call, not_finite, plan->count);
  TRY(queue_finish(call, plan, groups, rows, keys, faults, out));
  for (int64_t i = 0; i < plan->count; i++) {
    if (!mean_may_overflow(&plan->aggregates[i])) continue;
    CALL_PUSH(call, checks, check_count, job_of_means(out[i]));
    checks[check_count - 1].job.total = &not_finite[i];
  }
  if (check_count) TRY(EACH_ROW(call, mend_mean, checks, check_count));
  TRY(call_wait(call));
  for (int64_t i = 0; i < plan->count; i++) {
    if (faults[i] >= 0) return aggregate_overflow(&plan->aggregates[i]);
    if (not_finite[i]) CALL_PUSH(call, chosen, chosen_count, i);
  }
  return chosen_count ? mend_means(call, plan, groups, chosen, chosen_count, out) : CLN_OK;
}
