/* Decides each aggregate's type and fold, and gathers the folds of one column into one job. */
#include "ops/aggregate.h"

static const struct {
  const char *name;
  fold_id fold;
  bool has_identity;
} operations[] = {
    [CLN_SUM] = {"sum", FOLD_SUM, true},
    [CLN_PRODUCT] = {"product", FOLD_PRODUCT, true},
    [CLN_SUM_OF_SQUARES] = {"sum of squares", FOLD_SQUARES, true},
    [CLN_MEAN] = {"mean", FOLD_SUM, false},
    [CLN_VAR] = {"variance", FOLD_MOMENTS, false},
    [CLN_STD] = {"standard deviation", FOLD_MOMENTS, false},
    [CLN_MIN] = {"min", FOLD_MIN, false},
    [CLN_MAX] = {"max", FOLD_MAX, false},
    [CLN_COUNT] = {"count", FOLD_MISSING, false},
    [CLN_SIZE] = {"size", FOLD_MISSING, false},
    [CLN_ANY] = {"any", FOLD_TRUTH, true},
    [CLN_ALL] = {"all", FOLD_TRUTH, true},
    [CLN_FIRST] = {"first", FOLD_FIRST, false},
    [CLN_LAST] = {"last", FOLD_LAST, false},
    [CLN_ARGMIN] = {"argmin", FOLD_ARGMIN, false},
    [CLN_ARGMAX] = {"argmax", FOLD_ARGMAX, false},
    [CLN_MEDIAN] = {.name = "median"},
    [CLN_QUANTILE] = {.name = "quantile"},
    [CLN_COUNT_DISTINCT] = {.name = "count of distinct values"},
    [CLN_NTH] = {.name = "nth value"},
    [CLN_COLLECT] = {.name = "list of values"},
    [CLN_NTH_LEAST] = {.name = "nth least value"},
};

cln_status aggregate_overflow(const planned_aggregate *aggregate) {
  return FAIL(CLN_OVERFLOW, "the %s of column %lld does not fit %s",
              operations[aggregate->rule.op].name, (long long)aggregate->asked.column,
              cln_type_name(aggregate->type));
}

cln_status aggregates_check_count(const void *aggregates, int64_t count) {
  REQUIRE(count == 0 || (count > 0 && aggregates), CLN_INVALID_ARGUMENT,
          "the list of aggregates is NULL, or its count is negative");
  REQUIRE(count <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED, "there are more than %d aggregates",
          CLN_MAX_COLUMNS);
  return CLN_OK;
}

cln_status aggregates_check(call_scope *call, const cln_table *values,
                            const cln_aggregate *aggregates, int64_t count) {
  TRY(aggregates_check_count(aggregates, count));
  if (values) TRY(table_check(call, values));
  for (int64_t i = 0; i < count; i++) {
    REQUIRE((unsigned)aggregates[i].op <= CLN_NTH_LEAST, CLN_INVALID_ARGUMENT,
            "%d is not an aggregate", (int)aggregates[i].op);
    if (aggregates[i].op == CLN_SIZE) continue;
    if (aggregates[i].op == CLN_QUANTILE) {
      REQUIRE(aggregates[i].quantile >= 0 && aggregates[i].quantile <= 1, CLN_INVALID_ARGUMENT,
              "a quantile must be from 0 to 1, not %g", aggregates[i].quantile);
      REQUIRE((unsigned)aggregates[i].interpolation <= CLN_NEAREST, CLN_INVALID_ARGUMENT,
              "%d is not an interpolation", (int)aggregates[i].interpolation);
    }
    REQUIRE_GIVEN(values);
    TRY(table_check_index(values, aggregates[i].column));
  }
  return CLN_OK;
}

static bool accepts(cln_aggregate_op op, const cln_type *type) {
  const bool number = type_is_number(type) || type_is(type, CLN_NULL);
  switch (op) {
  case CLN_COUNT:
  case CLN_SIZE:
  case CLN_FIRST:
  case CLN_LAST:
  case CLN_COUNT_DISTINCT:
  case CLN_NTH:
  case CLN_COLLECT: return true;
  case CLN_MIN:
  case CLN_MAX:
  case CLN_ARGMIN:
  case CLN_ARGMAX: return !type_is_nested(type);
  case CLN_SUM:
  case CLN_ANY:
  case CLN_ALL: return number || type_is(type, CLN_DURATION);
  case CLN_NTH_LEAST: return type_between(type, CLN_INT8, CLN_FLOAT64) || type_is_temporal(type);
  case CLN_MEDIAN:
  case CLN_QUANTILE:
  case CLN_MEAN: return number || type_between(type, CLN_TIME32, CLN_DURATION);
  default: return number;
  }
}

static bool is_interpolated(const cln_aggregate *asked) {
  return asked->interpolation == CLN_LINEAR || asked->interpolation == CLN_MIDPOINT;
}

static cln_status result_type(call_scope *call, const cln_aggregate *asked, const cln_type *stored,
                              const cln_type **out) {
  const cln_aggregate_op op = asked->op;
  const cln_type *type = type_of_values(stored);
  REQUIRE(accepts(op, type), CLN_TYPE_ERROR, "a %s column has no %s", cln_type_name(type),
          operations[op].name);
  cln_type_id id = CLN_INT64;
  *out = type;
  switch (op) {
  case CLN_MIN:
  case CLN_MAX:
  case CLN_FIRST:
  case CLN_LAST:
  case CLN_NTH:
  case CLN_NTH_LEAST: return CLN_OK;
  case CLN_COLLECT:
    return type_make(call, &(cln_type_info){.id = CLN_LIST, .child_count = 1, .children = &stored},
                     out);
  case CLN_ANY:
  case CLN_ALL: id = CLN_BOOL; break;
  case CLN_COUNT:
  case CLN_SIZE:
  case CLN_ARGMIN:
  case CLN_ARGMAX:
  case CLN_COUNT_DISTINCT: break;
  default:
    if (type_is_temporal(type) ||
        (op == CLN_QUANTILE && type_is_integer(type) && !is_interpolated(asked)))
      return CLN_OK;
    if (op >= CLN_MEAN || is_float(type->physical) || (op == CLN_PRODUCT && type_is_decimal(type)))
      id = CLN_FLOAT64;
    else if (type_is_decimal(type))
      return type_make(call,
                       &(cln_type_info){.id = CLN_DECIMAL128,
                                        .precision = 38,
                                        .scale = type->info.scale * (op == CLN_SUM ? 1 : 2)},
                       out);
    else if (type_between(type, CLN_UINT8, CLN_UINT64))
      id = CLN_UINT64;
  }
  *out = cln_type_of(id);
  return CLN_OK;
}

cln_status stand_in_column(call_scope *call, const cln_type *type, const cln_column **out) {
  return column_new(call, type, 0, (cln_column **)out);
}

fold_job job_of_column(const cln_column *column, bool nan_is_null) {
  if (!column) return (fold_job){.values.physical = PHYSICAL_STRUCT, .kind = VALUE_WIDE};
  fold_job job = {0};
  if (type_is(column->type, CLN_DICTIONARY)) {
    job.codes = column_view_of(column);
    column = column->children[0];
  }
  const int physical = column->type->physical;
  job.values = column_view_of(column);
  job.kind = is_float(physical)         ? VALUE_FLOAT
             : physical <= PHYSICAL_U64 ? VALUE_INTEGER
                                        : VALUE_WIDE;
  job.nan_is_null = nan_is_null && is_float(physical);
  if (type_is_decimal(column->type)) job.unit = pow(10, -column->type->info.scale);
  return job;
}

bool may_miss_values(const fold_job *job) {
  return job->values.validity || job->codes.validity || job->nan_is_null ||
         job->values.physical == PHYSICAL_NULL;
}

typedef struct planner {
  aggregation *plan;
  const cln_column *const *columns;
  int64_t *job_after; /* For each column, and ROW_NUMBER_COLUMN before them: its job plus 1. */
  bool nan_is_null, empty_groups;
} planner;

static void add_folds(planner *state, planned_aggregate *aggregate, int64_t column,
                      const fold_job *job, uint32_t folds) {
  aggregation *plan = state->plan;
  int64_t *slot = &state->job_after[column + 1];
  if (!*slot) {
    plan->jobs[plan->job_count] = *job;
    plan->job_columns[plan->job_count] =
        column == ROW_NUMBER_COLUMN ? NULL : state->columns[column];
    *slot = ++plan->job_count;
  }
  aggregate->job = *slot - 1;
  plan->jobs[aggregate->job].folds |= folds;
}

static cln_status plan_aggregate(call_scope *call, planner *state, const cln_aggregate *asked,
                                 planned_aggregate *out) {
  const cln_aggregate_op op = asked->op;
  const cln_column *column =
      op == CLN_SIZE || asked->column == ROW_NUMBER_COLUMN ? NULL : state->columns[asked->column];
  const cln_type *type = column ? type_of_values(column->type) : cln_type_of(CLN_INT64);
  *out = (planned_aggregate){.asked = *asked, .job = -1, .source = column};
  TRY(result_type(call, asked, column ? column->type : type, &out->type));
  state->plan->has_ordered |= is_ordered(op);
  if (is_ordered(op)) return CLN_OK;

  fold_id fold = operations[op].fold;
  const bool takes_end_row = fold == FOLD_FIRST || fold == FOLD_LAST;
  const bool reads_values = column && !(takes_end_row && asked->keep_nulls);
  const fold_job job = job_of_column(reads_values ? column : NULL, state->nan_is_null);
  const bool picks_extreme = (fold == FOLD_MIN || fold == FOLD_MAX) && !fits_word(type->physical);
  if (picks_extreme) fold = fold == FOLD_MIN ? FOLD_ARGMIN : FOLD_ARGMAX;
  if (picks_extreme || takes_end_row) out->pick = column;

  const bool counts = fold == FOLD_MISSING,
             or_identity = asked->or_identity && operations[op].has_identity;
  const bool never_null = counts || (or_identity && asked->min_count <= 0 && !asked->keep_nulls);
  const bool counts_missing = may_miss_values(&job) && (counts || !never_null);
  out->rule =
      (finish_rule){.min_count = asked->min_count,
                    .divisor = type->info.scale ? pow(10, type->info.scale) : 1,
                    .op = (uint8_t)op,
                    .fold = (uint8_t)fold,
                    .kind = job.kind,
                    .out_physical = (uint8_t)(out->pick ? PHYSICAL_I64 : out->type->physical),
                    .counts_missing = counts_missing,
                    .population = asked->population,
                    .or_identity = or_identity,
                    .keep_nulls = asked->keep_nulls};
  out->nullable = !never_null && (counts_missing || state->empty_groups || asked->min_count > 1 ||
                                  fold == FOLD_MOMENTS);
  state->plan->needs_sizes |= counts || counts_missing || op == CLN_MEAN || asked->min_count > 1;
  state->plan->needs_row_order |= fold >= FOLD_FIRST;
  const uint32_t folds =
      (counts ? 0 : FOLD_BIT(fold)) | (counts_missing ? FOLD_BIT(FOLD_MISSING) : 0);
  if (folds) add_folds(state, out, reads_values ? asked->column : ROW_NUMBER_COLUMN, &job, folds);
  return CLN_OK;
}

cln_status aggregation_plan(call_scope *call, const cln_column *const *columns,
                            int64_t column_count, const cln_aggregate *aggregates, int64_t count,
                            bool nan_is_null, bool empty_groups, aggregation *out) {
  *out = (aggregation){.count = count, .column_count = column_count, .nan_is_null = nan_is_null};
  planner state = {
      .plan = out, .columns = columns, .nan_is_null = nan_is_null, .empty_groups = empty_groups};
  CALL_ARRAY(call, state.job_after, column_count + 1);
  CALL_ARRAY(call, out->aggregates, count);
  CALL_ARRAY(call, out->jobs, min_i64(count, column_count + 1));
  CALL_ARRAY(call, out->job_columns, min_i64(count, column_count + 1));
  for (int64_t i = 0; i < count; i++)
    TRY(plan_aggregate(call, &state, &aggregates[i], &out->aggregates[i]));
  for (fold_job *job = out->jobs; job < out->jobs + out->job_count; job++) {
    for (int fold = 0; fold < FOLD_COUNT; fold++) {
      job->first_cell[fold] = job->cells;
      if (job->folds & FOLD_BIT(fold)) job->cells += fold_cells(fold, job->kind);
    }
    out->cells += job->cells;
  }
  for (planned_aggregate *each = out->aggregates; each < out->aggregates + count; each++)
    if (each->job >= 0) each->rule.cell = out->jobs[each->job].first_cell[each->rule.fold];
  return CLN_OK;
}
