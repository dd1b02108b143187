/* The host side of the CUDA back end: the device, a call's pinned memory, and kernel results. */
#ifndef CLN_CUDA_RUNTIME_H
#define CLN_CUDA_RUNTIME_H

#include <cuda_runtime_api.h>

#include "backend.h"

CLN_BEGIN_C

typedef struct gpu_device {
  cudaStream_t stream;
  cudaMemPool_t pool;
  int processors;
  int threads_per_processor;
  int shared_per_block;     /* The most that one block can ask for. */
  int shared_per_processor; /* Each block also takes 1 KB of it. */
  int64_t cache_bytes;
  bool owns_stream;
  pthread_mutex_t lock; /* Guards `idle_stations`. */
  struct station *idle_stations;
  pthread_mutex_t ring_lock;
  struct transfer_ring *ring;
} gpu_device;

static inline gpu_device *gpu_of(const call_scope *call) {
  return (gpu_device *)call->context->device_state;
}

/* The dynamic shared memory that each of `blocks` blocks on a processor may take, leaving 1 KB for
 * its static shared memory. */
int gpu_shared_bytes(const call_scope *call, int blocks);

cln_status gpu_status(cudaError_t error);
#define GPU_TRY(step) TRY(gpu_status(step))

/* Counters that a kernel updates with atomics and the host reads after the next wait, with no copy
 * or clearing of their own. They start as zeros. The kernel ends with tally_publish. */
typedef struct tally {
  unsigned long long *cells; /* One more than `count`: the last counts finished blocks. */
  unsigned long long *host;
  int64_t count;
} tally;

cln_status tally_open(call_scope *call, int64_t count, tally *out);
/* At the next wait, copies `count` cells from `first` to `to`, unless that is NULL. */
cln_status tally_deliver(call_scope *call, const tally *counts, int64_t first, int64_t count,
                         void *to);
/* The same for one cell kept by tally_lowest: `to` gets the lowest number, or -1 if there is none.
 */
cln_status tally_deliver_lowest(call_scope *call, const tally *counts, int64_t cell, int64_t *to);

/* One number, `initial` at first, that kernels store to and `*to` gets at the next wait. It spares
 * a tally where no atomics are needed. `to` may be NULL. */
cln_status gpu_open_report(call_scope *call, int64_t *to, int64_t initial, int64_t **out);

cln_status gpu_follow(const cln_context *context, void *const *stream);

cln_status gpu_enter(call_scope *call);
void gpu_leave(call_scope *call);
cln_status gpu_wait(call_scope *call);
cln_status gpu_mailbox(call_scope *call, size_t bytes, void **out);
cln_status gpu_stage(call_scope *call, const void *host, size_t bytes, const void **out);
void gpu_free_stations(gpu_device *gpu);

cln_status gpu_upload(call_scope *call, const host_transfer *transfers, int64_t count);
cln_status gpu_download(call_scope *call, const host_transfer *transfers, int64_t count);
void gpu_free_ring(gpu_device *gpu);

/* Makes `ordinal` this thread's device, and gives the one to restore afterwards. */
static inline int gpu_switch_to(int ordinal) {
  int previous = ordinal;
  if (cudaGetDevice(&previous) != cudaSuccess || previous != ordinal) (void)cudaSetDevice(ordinal);
  return previous;
}

CLN_END_C
#endif
