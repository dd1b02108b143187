#include "cuda/each_row.cuh"
#include "cuda/send_back.cuh"
#include "order_backend.h"

TIE_KERNELS(DEFINE_ROW_LAUNCHER)
COMPARING_KERNELS(DEFINE_ROW_LAUNCHER)

/* Many ranks are written in sorted order and then sent back, unless the kernel reads the order to
 * find the nulls that a fraction leaves out. */
cln_status gpu_rows_rank_place(call_scope *call, const void *jobs, int64_t count) {
  const rank_place_args *given = (const rank_place_args *)jobs;
  if (count != 1 || !sends_by_parts(call, given->job.rows * sizeof *given->out) ||
      (given->options.fraction && !given->options.rank_nulls))
    return launch_rows<rank_place_args, rank_place_row>(call, given, count);
  rank_place_args sorted = *given;
  sorted.order.numbers = nullptr;
  TRY(call_memory(call, sorted.job.rows, sizeof *sorted.out, &sorted.out));
  TRY((launch_rows<rank_place_args, rank_place_row>(call, &sorted, 1)));
  return gpu_send_back(call, given->order, {sorted.out, given->out, sizeof *sorted.out});
}
