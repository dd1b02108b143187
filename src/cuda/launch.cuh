/* What every kernel file uses: launching, passing job arrays, and returning counts. */
#ifndef CLN_CUDA_LAUNCH_CUH
#define CLN_CUDA_LAUNCH_CUH

#include "cuda/primitives.h"

#define DEVICE_FN static __device__ __forceinline__
/* A kernel argument that is read in place, even through a pointer. */
#define IN_PLACE const __grid_constant__

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xFFFFFFFFU;

/* See early.cuh for `early`. */
template <typename... Parameters, typename... Arguments>
static cln_status launch_kernel(call_scope *call, bool early, void (*kernel)(Parameters...),
                                dim3 grid, int threads, size_t shared_bytes,
                                const Arguments &...arguments) {
  /* The limit belongs to the kernel, so every thread sets the same one. */
  if (shared_bytes > 32 * 1024)
    GPU_TRY(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 gpu_of(call)->shared_per_block - 1024));
  cudaLaunchAttribute overlap = {cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {grid,     dim3(threads), shared_bytes, gpu_of(call)->stream,
                                     &overlap, early};
  call_count_launch(call);
  return gpu_status(cudaLaunchKernelEx(&config, kernel, arguments...));
}

template <typename... Parameters, typename... Arguments>
static cln_status launch(call_scope *call, void (*kernel)(Parameters...), dim3 grid, int threads,
                         size_t shared_bytes, const Arguments &...arguments) {
  return launch_kernel(call, false, kernel, grid, threads, shared_bytes, arguments...);
}

/* Blocks for a kernel that loops over `tiles`: at most `per_processor` for each processor. */
static inline unsigned blocks_for(const call_scope *call, int64_t tiles, int per_processor) {
  const int64_t most =
      call->context->forced.tiny_tiles ? 3 : (int64_t)gpu_of(call)->processors * per_processor;
  return (unsigned)max_i64(1, min_i64(tiles, most));
}

/* An array of jobs as a kernel argument. A few travel with the launch, and more take one copy. */
template <typename Job> struct job_list {
  static constexpr int ROOM = sizeof(Job) >= 768 ? 1 : 768 / sizeof(Job);
  Job few[ROOM];
  const Job *many;
};

template <typename Job>
static cln_status list_jobs(call_scope *call, const Job *jobs, int64_t count, job_list<Job> *out) {
  out->many = nullptr;
  if (count > job_list<Job>::ROOM)
    return gpu_stage(call, jobs, count * sizeof(Job), (const void **)&out->many);
  memcpy(out->few, jobs, count * sizeof(Job));
  return CLN_OK;
}

/* A copy, so that the job's fields can stay in registers. */
template <typename Job> DEVICE_FN Job job_at(const job_list<Job> &list, int64_t index) {
  if (list.many) return list.many[index];
  return list.few[index];
}

#define EACH(k, count) _Pragma("unroll") for (int k = 0; k < (count); k++)

DEVICE_FN int lane_id() { return threadIdx.x % WARP; }

/* Every lane gets the total. */
template <typename Number> DEVICE_FN Number warp_sum(Number value) {
  for (int step = WARP / 2; step; step /= 2) value += __shfl_xor_sync(ALL_LANES, value, step);
  return value;
}

/* The total of this lane and those before it. */
template <typename Number> DEVICE_FN Number warp_running_sum(Number value) {
  for (int step = 1; step < WARP; step *= 2) {
    const Number before = __shfl_up_sync(ALL_LANES, value, step);
    if (lane_id() >= step) value += before;
  }
  return value;
}

/* The total of the threads before this one; `total` gets that of all. The whole block calls it. */
template <typename Number> DEVICE_FN Number block_sum_before(Number value, Number *total) {
  __shared__ Number warp_totals[WARP];
  const Number running = warp_running_sum(value);
  __syncthreads();
  if (lane_id() == WARP - 1) warp_totals[threadIdx.x / WARP] = running;
  __syncthreads();
  const Number own = lane_id() < blockDim.x / WARP ? warp_totals[lane_id()] : 0;
  const Number warps = warp_running_sum(own);
  *total = __shfl_sync(ALL_LANES, warps, WARP - 1);
  return __shfl_sync(ALL_LANES, warps - own, threadIdx.x / WARP) + running - value;
}

/* Adds every thread's amount to a cell with one atomic. The whole block calls it. */
DEVICE_FN void tally_add(const tally &counts, int64_t cell, int64_t amount) {
  int64_t total;
  block_sum_before(amount, &total);
  if (threadIdx.x == 0 && total) atomicAdd(&counts.cells[cell], (unsigned long long)total);
}

/* Keeps the lowest number that any thread gives. */
DEVICE_FN void tally_lowest(const tally &counts, int64_t cell, int64_t number) {
  cell_raise((uint64_t *)&counts.cells[cell], ~(uint64_t)number, true);
}

DEVICE_FN void prefetch_line(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* Starts fetching the cells, which a short kernel would otherwise wait for at its end. */
DEVICE_FN void tally_warm(const tally &counts) {
  if (counts.cells && blockIdx.x == 0 && threadIdx.x * 4 <= counts.count + 3)
    prefetch_line(counts.cells + min_i64(threadIdx.x * 4, counts.count));
}

/* Every thread of the grid ends with this. The last block sends the cells and clears them. A tally
 * without cells costs nothing. */
DEVICE_FN void tally_publish(const tally &counts) {
  if (!counts.cells) return;
  __syncthreads();
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc((unsigned *)&counts.cells[counts.count], gridDim.x * gridDim.y - 1) ==
           gridDim.x * gridDim.y - 1;
    if (last) __threadfence();
  }
  if (!__syncthreads_or(last)) return;
  for (int64_t i = threadIdx.x; i < counts.count; i += blockDim.x) {
    counts.host[i] = __ldcg(&counts.cells[i]);
    counts.cells[i] = 0;
  }
}

/* Runs `statement` with the constant FORM equal to the key form `form`. */
#define WITH_KEY_FORM(form, ...)      \
  switch (form) {                     \
  case KEYS_WORD32: {                 \
    constexpr int FORM = KEYS_WORD32; \
    __VA_ARGS__;                      \
  } break;                            \
  case KEYS_WORD64: {                 \
    constexpr int FORM = KEYS_WORD64; \
    __VA_ARGS__;                      \
  } break;                            \
  case KEYS_PACKED: {                 \
    constexpr int FORM = KEYS_PACKED; \
    __VA_ARGS__;                      \
  } break;                            \
  case KEYS_TEXT: {                   \
    constexpr int FORM = KEYS_TEXT;   \
    __VA_ARGS__;                      \
  } break;                            \
  default: {                          \
    constexpr int FORM = KEYS_HASHED; \
    __VA_ARGS__;                      \
  }                                   \
  }

#endif
