/* Aggregates: their result types, the folds that they share, and their finished columns. */
#ifndef CLN_OPS_AGGREGATE_H
#define CLN_OPS_AGGREGATE_H

#include "ops/ops.h"

/* As an aggregate's column: the row numbers themselves. Only CLN_FIRST and CLN_LAST take it. */
#define ROW_NUMBER_COLUMN (-1)

typedef struct planned_aggregate {
  finish_rule rule;
  const cln_type *type;
  int64_t column;
  int64_t job;            /* -1 if the size alone gives it. */
  const cln_column *pick; /* If set, the result is a row of this column. */
  bool nullable;
} planned_aggregate;

typedef struct aggregation {
  planned_aggregate *aggregates;
  fold_job *jobs;
  int64_t *job_columns; /* Or ROW_NUMBER_COLUMN. */
  int64_t count, job_count;
  int64_t cells; /* For one group, over all jobs. */
  bool needs_sizes;
  bool needs_row_order;
} aggregation;

/* Checks a caller's aggregates against `values`, which may be NULL if none reads a column. */
cln_status aggregates_check(call_scope *call, const cln_table *values,
                            const cln_aggregate *aggregates, int64_t count);
/* `empty_groups` says that a group may have no rows. */
cln_status aggregation_plan(call_scope *call, const cln_column *const *columns,
                            int64_t column_count, const cln_aggregate *aggregates, int64_t count,
                            bool nan_is_null, bool empty_groups, aggregation *out);
/* Clears states for every group and folds the rows into them. It sets up `sizes` if it is asked
 * to, or else `seen`. */
cln_status aggregation_fold(call_scope *call, aggregation *plan, fold_plan *folding,
                            bool wants_sizes, bool wants_seen);
/* Writes a column for each aggregate, with `rows` rows. `keys`, if given, is gathered as well. */
cln_status aggregation_finish(call_scope *call, const aggregation *plan, const group_choice *groups,
                              int64_t rows, const gather_request *keys, const cln_column **out);
cln_status aggregate_overflow(const planned_aggregate *aggregate);

#endif
