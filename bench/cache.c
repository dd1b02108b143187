#include "trial.h"

#ifdef BENCH_WITH_CUDA
#include <cuda_runtime_api.h>
#include <stdlib.h>
#endif

enum { FLUSH_BYTES = 256 << 20 };

static void flush_host(void) {
  static uint64_t words[FLUSH_BYTES / sizeof(uint64_t)];
  PARALLEL
  for (size_t i = 0; i < sizeof words / sizeof *words; i += 8) ((volatile uint64_t *)words)[i] = i;
}

#ifdef BENCH_WITH_CUDA
static void flush_gpu(void *stream) {
  static void *memory;
  cudaError_t error = cudaSetDevice((int)strtol(cln_context_device(context) + 5, NULL, 10));
  if (!error && !memory) error = cudaMalloc(&memory, FLUSH_BYTES);
  if (!error) error = cudaMemsetAsync(memory, 1, FLUSH_BYTES, stream);
  if (!error) error = cudaStreamSynchronize(stream);
  if (error) fail("cannot empty the cache: %s", cudaGetErrorString(error));
}
#endif

void flush_cache(void) {
#ifdef BENCH_WITH_CUDA
  if (cln_context_stream(context)) {
    flush_gpu(cln_context_stream(context));
    return;
  }
#endif
  flush_host();
}
