#include "cuda/each_row.cuh"

cln_status plan_rows(call_scope *call, const void *jobs, size_t size, int64_t count, tally *counts,
                     dim3 *grid) {
  int64_t longest = 0, rows = 0;
  for (int64_t i = 0; i < count; i++) {
    const row_job *job = (const row_job *)((const char *)jobs + i * size);
    longest = max_i64(longest, job->rows);
    rows += job->rows;
    if (!job->zeros && !job->total && !job->fault) continue;
    if (!counts->cells) TRY(tally_open(call, count * ROW_CELLS, counts));
    TRY(tally_deliver(call, counts, i * ROW_CELLS + ROW_ZEROS, 1, job->zeros));
    TRY(tally_deliver(call, counts, i * ROW_CELLS + ROW_TOTAL, 1, job->total));
    TRY(tally_deliver_lowest(call, counts, i * ROW_CELLS + ROW_FIRST_FAULT, job->fault));
  }
  /* The longest job gets its share of the blocks; the others' spare blocks end at once. */
  const int64_t share = (int64_t)(blocks_for(call, ceil_div(rows, ROW_THREADS), 24) *
                                  ((double)longest / (double)max_i64(rows, 1)));
  *grid = dim3((unsigned)count,
               (unsigned)max_i64(1, min_i64(share + 1, ceil_div(longest, ROW_THREADS))));
  return CLN_OK;
}

LAYOUT_KERNELS(DEFINE_ROW_LAUNCHER)
GROUP_KERNELS(DEFINE_ROW_LAUNCHER)
