/* Each row's group, and each group's first row. */
#include "ops/window/window.h"

/* Among G equally common groups, one misses the first 24 G rows with a chance of G / e^24. */
enum { EARLY_ROWS_PER_GROUP = 24, EARLY_ROWS = 1 << 14 };

cln_status group_numbers(call_scope *call, const group_ids *ids, const partition_job *origins,
                         const cln_column **out) {
  group_number_args job = {.job.rows = ids->rows,
                           .ids = *ids,
                           .none = -1,
                           .to = origins ? origins->out : NULL,
                           .to_width = origins ? origins->width : 0,
                           .width = call_index_width(call, ids->groups)};
  cln_column *numbers = NULL;
  TRY(column_new_flat(call, index_type(job.width), ids->rows, &numbers));
  job.out = (void *)numbers->values;
  *out = numbers;
  return EACH_ROW(call, group_number, &job, 1);
}

/* A group that has none of the first `rows` rows gets -1. */
static cln_status first_among(call_scope *call, fold_plan folding, int64_t rows,
                              const group_choice *chosen, int64_t count, const cln_column **out) {
  const cln_aggregate first = {.column = ROW_NUMBER_COLUMN, .op = CLN_FIRST};
  aggregation plan;
  folding.ids.rows = rows;
  TRY(aggregation_plan(call, NULL, 0, &first, 1, false, false, &plan));
  TRY(aggregation_fold(call, &plan, &folding, false, false));
  return aggregation_finish(call, &plan, chosen, count, NULL, out);
}

/* The early rows usually hold every group, and then the rest need not be read. */
cln_status first_rows(call_scope *call, const fold_plan *groups, const group_choice *chosen,
                      int64_t count, const cln_column **out) {
  const int64_t rows = groups->ids.rows, early = EARLY_ROWS + EARLY_ROWS_PER_GROUP * count;
  if (early < rows / 2 && !groups->hints.clustered && !groups->hints.skewed) {
    TRY(first_among(call, *groups, early, chosen, count, out));
    check_indices_args check = {.job.rows = count, .view = column_view_of(*out), .limit = early};
    CALL_ARRAY(call, check.job.fault, 1);
    TRY(EACH_ROW(call, check_indices, &check, 1));
    TRY(call_wait(call));
    if (*check.job.fault < 0) return CLN_OK;
  }
  return first_among(call, *groups, rows, chosen, count, out);
}
