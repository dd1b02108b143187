/* Lets a kernel start while the one before it is still running, which hides its launch and its
 * first misses. Cards before sm_90 start it as usual. */
#ifndef CLN_CUDA_EARLY_CUH
#define CLN_CUDA_EARLY_CUH

#include "cuda/launch.cuh"

/* A kernel that starts early calls this before it does more than prefetch. */
DEVICE_FN void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* It depends on the code that was loaded: a new card may be running sm_75's. */
static inline bool can_start_early(const call_scope *call, const void *kernel) {
  constexpr int REMEMBERED_DEVICES = 64;
  static int versions[REMEMBERED_DEVICES];
  const int ordinal = call->context->device.ordinal;
  if (ordinal >= REMEMBERED_DEVICES) return false;
  int version = __atomic_load_n(&versions[ordinal], __ATOMIC_RELAXED);
  cudaFuncAttributes loaded;
  if (!version && cudaFuncGetAttributes(&loaded, kernel) == cudaSuccess)
    __atomic_store_n(&versions[ordinal], version = loaded.ptxVersion, __ATOMIC_RELAXED);
  return version >= 90;
}

template <typename... Parameters, typename... Arguments>
static cln_status launch_early(call_scope *call, void (*kernel)(Parameters...), dim3 grid,
                               int threads, size_t shared_bytes, const Arguments &...arguments) {
  return launch_kernel(call, can_start_early(call, (const void *)kernel), kernel, grid, threads,
                       shared_bytes, arguments...);
}

#endif
