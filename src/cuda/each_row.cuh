/* Runs a row kernel. A thread takes one row at a time, a warp writes 32 bits of the bitmap, and the
 * blocks of one grid column share a job. */
#ifndef CLN_CUDA_EACH_ROW_CUH
#define CLN_CUDA_EACH_ROW_CUH

#include "cuda/early.cuh"

constexpr int ROW_THREADS = 256;
enum { ROW_ZEROS, ROW_TOTAL, ROW_FIRST_FAULT, ROW_CELLS };

template <typename Args, int64_t (*ROW)(const Args *, int64_t)>
DEVICE_FN void run_rows(const Args &args, const tally &counts) {
  const row_job &job = args.job;
  const int64_t cell = (int64_t)blockIdx.x * ROW_CELLS, end = (job.rows + 63) & ~63LL;
  int64_t zeros = 0, total = 0;
#pragma unroll 1
  for (int64_t row = (int64_t)blockIdx.y * ROW_THREADS + threadIdx.x; row < end;
       row += gridDim.y * ROW_THREADS) {
    int64_t result = 0;
    if (row < job.rows) {
      result = ROW(&args, row);
      if (result > 0)
        total += result;
      else
        zeros++;
      if (result < 0 && job.fault) tally_lowest(counts, cell + ROW_FIRST_FAULT, row);
    }
    if (job.bits) {
      const unsigned word = __ballot_sync(ALL_LANES, result > 0);
      if (lane_id() == 0) ((unsigned *)job.bits)[row / WARP] = word;
    }
  }
  if (job.zeros) tally_add(counts, cell + ROW_ZEROS, zeros);
  if (job.total) tally_add(counts, cell + ROW_TOTAL, total);
}

/* Arguments too large for registers are read in place, from shared memory. */
template <typename Args, int64_t (*ROW)(const Args *, int64_t)>
static __global__ void __launch_bounds__(ROW_THREADS, 4)
    each_row_kernel(IN_PLACE job_list<Args> jobs, const tally counts) {
  await_earlier_kernel();
  if constexpr (sizeof(Args) > 160) {
    __shared__ Args args;
    const Args *source = jobs.many ? &jobs.many[blockIdx.x] : &jobs.few[blockIdx.x];
    for (unsigned i = threadIdx.x; i < sizeof(Args) / 8; i += ROW_THREADS)
      ((uint64_t *)&args)[i] = ((const uint64_t *)source)[i];
    __syncthreads();
    run_rows<Args, ROW>(args, counts);
  } else {
    run_rows<Args, ROW>(job_at(jobs, blockIdx.x), counts);
  }
  tally_publish(counts);
}

/* The most blocks of a launch for each processor. */
template <typename Args> constexpr int QUEUED_ROW_BLOCKS = 24;

/* Sets up the results of `count` jobs that lie `size` bytes apart, and gives their grid. */
cln_status plan_rows(call_scope *call, const void *jobs, size_t size, int64_t count, tally *counts,
                     dim3 *grid, int per_processor = QUEUED_ROW_BLOCKS<void>);

template <typename Args, int64_t (*ROW)(const Args *, int64_t)>
static cln_status launch_rows(call_scope *call, const Args *jobs, int64_t count) {
  if (!count) return CLN_OK;
  tally counts = {};
  dim3 grid;
  job_list<Args> list;
  TRY(plan_rows(call, jobs, sizeof(Args), count, &counts, &grid, QUEUED_ROW_BLOCKS<Args>));
  TRY(list_jobs(call, jobs, count, &list));
  return launch_early(call, each_row_kernel<Args, ROW>, grid, ROW_THREADS, 0, list, counts);
}

#define DEFINE_ROW_LAUNCHER(name)                                                        \
  cln_status gpu_rows_##name(call_scope *call, const void *jobs, int64_t count) {        \
    return launch_rows<name##_args, name##_row>(call, (const name##_args *)jobs, count); \
  }

#endif
