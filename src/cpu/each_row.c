#include "cpu/each_row.h"

#include "cpu/primitives.h"

cln_status cpu_each_row(call_scope *call, row_kernel kernel, const void *jobs, int64_t count) {
  call_count_launch(call);
  return count ? kernel.on_cpu(call, jobs, count) : CLN_OK;
}

cln_status cpu_run_rows(call_scope *call, tile_function *loop, const void *jobs, size_t stride,
                        int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    const row_job *job = (const row_job *)((const char *)jobs + (size_t)i * stride);
    if (job->zeros) *job->zeros = 0;
    if (job->total) *job->total = 0;
    if (job->fault) *job->fault = -1;
  }
  return cpu_for_jobs(call, &((const row_job *)jobs)->rows, stride, count,
                      cpu_tile_size(call, TILE_ROWS / 2), loop, jobs);
}
