#include "cpu/each_row.h"

#include "cpu/primitives.h"

static const struct {
  tile_function *(*loop)(void);
  size_t args_size;
} kernels[] = {
#define KERNEL_ENTRY(name) {cpu_row_loop_##name, sizeof(name##_args)},
    ROW_KERNELS(KERNEL_ENTRY)
#undef KERNEL_ENTRY
};

cln_status cpu_each_row(call_scope *call, row_kernel kernel, const void *jobs, int64_t count) {
  call_count_launch(call);
  if (!count) return CLN_OK;
  const size_t stride = kernels[kernel].args_size;
  for (int64_t i = 0; i < count; i++) {
    const row_job *job = (const row_job *)((const char *)jobs + (size_t)i * stride);
    if (job->zeros) *job->zeros = 0;
    if (job->total) *job->total = 0;
    if (job->fault) *job->fault = -1;
  }
  return cpu_for_jobs(call, &((const row_job *)jobs)->rows, stride, count,
                      cpu_tile_size(call, TILE_ROWS / 2), kernels[kernel].loop(), jobs);
}
