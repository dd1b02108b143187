/* Aggregates: their result types, the folds that they share, and their finished columns. */
#ifndef CLN_OPS_AGGREGATE_H
#define CLN_OPS_AGGREGATE_H

#include "ops/ops.h"

/* As an aggregate's column: the row numbers themselves. Only CLN_FIRST and CLN_LAST take it. */
#define ROW_NUMBER_COLUMN (-1)

/* Whether it needs a group's values together, which no fold can give. */
static inline bool is_ordered(cln_aggregate_op op) { return op >= CLN_MEDIAN; }

typedef struct planned_aggregate {
  cln_aggregate asked;
  finish_rule rule;
  const cln_type *type;
  int64_t job;              /* -1 if the size alone gives it, or it is ordered. */
  const cln_column *source; /* NULL if it reads no column. */
  const cln_column *pick;   /* If set, the result is a row of this column. */
  bool nullable;
} planned_aggregate;

typedef struct aggregation {
  planned_aggregate *aggregates;
  fold_job *jobs;
  const cln_column **job_columns; /* What each job reads; NULL for row numbers. */
  fold_plan folded;               /* The ids and hints of the latest aggregation_fold. */
  int64_t count, job_count, column_count;
  int64_t cells; /* For one group, over all jobs. */
  bool needs_sizes, needs_row_order, has_ordered, nan_is_null;
} aggregation;

/* ---- aggregate_plan.c ---- */

/* A job that reads `column`, or row numbers if that is NULL. It has no folds yet. */
fold_job job_of_column(const cln_column *column, bool nan_is_null);
bool may_miss_values(const fold_job *job);
/* An empty column of a flat type, to plan with. */
cln_status stand_in_column(call_scope *call, const cln_type *type, const cln_column **out);
cln_status aggregates_check_count(const void *aggregates, int64_t count);

/* Checks a caller's aggregates against `values`, which may be NULL if none reads a column. */
cln_status aggregates_check(call_scope *call, const cln_table *values,
                            const cln_aggregate *aggregates, int64_t count);
/* `empty_groups` says that a group may have no rows. */
cln_status aggregation_plan(call_scope *call, const cln_column *const *columns,
                            int64_t column_count, const cln_aggregate *aggregates, int64_t count,
                            bool nan_is_null, bool empty_groups, aggregation *out);
cln_status aggregate_overflow(const planned_aggregate *aggregate);

/* ---- aggregate.c ---- */

/* Clears states for every group and folds the rows into them. It sets up `sizes` if it is asked
 * to, or else `seen`. */
cln_status aggregation_fold(call_scope *call, aggregation *plan, fold_plan *folding,
                            bool wants_sizes, bool wants_seen);
/* Writes a column of `rows` rows for each aggregate that is not ordered. `keys`, if given, is
 * gathered as well. */
cln_status aggregation_finish(call_scope *call, const aggregation *plan, const group_choice *groups,
                              int64_t rows, const gather_request *keys, const cln_column **out);

/* Whether it is a mean whose sum could leave the range of a float64. */
static inline bool mean_may_overflow(const planned_aggregate *aggregate) {
  return aggregate->asked.op == CLN_MEAN &&
         type_is(type_of_values(aggregate->source->type), CLN_FLOAT64);
}
/* A plan for the `chosen` means alone, on values that are divided by MEAN_SCALE. */
cln_status plan_scaled_means(call_scope *call, const aggregation *plan, const int64_t *chosen,
                             int64_t count, aggregation *out);

/* ---- reduce.c ---- */

struct segment_list;
cln_status reduce_segments(call_scope *call, const cln_column *const *columns, int64_t column_count,
                           const struct segment_list *segments, const cln_aggregate *aggregates,
                           int64_t count, bool nan_is_null, const cln_column **out);

/* ---- groupby.c ---- */

/* Checks a caller's keys, and that `values`, which may be NULL, has as many rows. */
cln_status keys_check(call_scope *call, const cln_table *keys, const cln_table *values);
/* `out` gets the groups' keys, then the aggregates. `values` may be NULL if none reads a column. */
cln_status group_aggregate(call_scope *call, const cln_column *const *keys, int64_t key_count,
                           const cln_table *values, const cln_aggregate *aggregates, int64_t count,
                           const cln_groupby_options *options, const cln_column **out);

/* Whether a partition_job can move all of a column. */
static inline bool column_is_plain(const cln_column *column) {
  return physical_width(column->type->physical) && !column->null_count &&
         !type_is(column->type, CLN_DICTIONARY);
}

static inline partition_job job_of_move(const cln_column *from, const cln_column *to) {
  const int32_t width = physical_width(from->type->physical);
  return (partition_job){(const char *)from->values + from->offset * width, (void *)to->values,
                         width};
}

#endif
