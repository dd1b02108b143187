/* Fills memory with a byte. A kernel starts sooner after another kernel than a memset does. */
#include "cuda/early.cuh"

constexpr int FILL_THREADS = 256;

/* Threads write the aligned middle 16 bytes at a time, and the first block writes the two ends. */
static __global__ void fill_kernel(uint8_t *memory, uint8_t byte, int64_t bytes) {
  await_earlier_kernel();
  const int64_t head = min_i64(bytes, -(intptr_t)memory & 15), vectors = (bytes - head) / 16,
                tail = head + vectors * 16;
  const unsigned word = byte * 0x01010101U;
  for (int64_t i = (int64_t)blockIdx.x * FILL_THREADS + threadIdx.x; i < vectors;
       i += gridDim.x * FILL_THREADS)
    ((uint4 *)(memory + head))[i] = make_uint4(word, word, word, word);
  if (blockIdx.x) return;
  if (threadIdx.x < head) memory[threadIdx.x] = byte;
  if (tail + threadIdx.x < bytes) memory[tail + threadIdx.x] = byte;
}

cln_status gpu_fill(call_scope *call, void *memory, uint8_t byte, size_t bytes) {
  if (!bytes) return CLN_OK;
  return launch_early(call, fill_kernel, blocks_for(call, ceil_div(bytes, 16 * FILL_THREADS), 64),
                      FILL_THREADS, 0, (uint8_t *)memory, byte, (int64_t)bytes);
}

cudaError_t gpu_check_kernels(void) {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, fill_kernel);
}
