/* Uploads and downloads. Pageable memory reaches the GPU at a sixth of the bus's speed, and pinning
 * it costs more than that saves. So the transfers are read as one run of bytes, cut into slots, and
 * several threads each copy through two pinned slots while the bus carries the others. */
#include <omp.h>
#include <stdlib.h>

#include "cuda/runtime.h"

enum { LANES = 12, SLOTS_PER_LANE = 2, SLOT_BYTES = 1 << 21, MAILBOX_LIMIT = 1 << 17 };

typedef struct ring_slot {
  char *pinned; /* Made on first use, so a small transfer pins little. */
  cudaEvent_t done;
} ring_slot;

typedef struct transfer_ring {
  ring_slot slots[LANES][SLOTS_PER_LANE];
} transfer_ring;

typedef struct transfer_run {
  const host_transfer *transfers;
  const int64_t *starts; /* Of each transfer in the run, then the run's length. */
  int64_t count, slot_bytes;
  cudaStream_t stream;
  bool upward;
} transfer_run;

/* Moves piece `index` of the run between `pinned` and either the device or the host. */
static cudaError_t move_piece(const transfer_run *run, int64_t index, char *pinned,
                              bool device_side) {
  const int64_t begin = index * run->slot_bytes,
                end = min_i64(begin + run->slot_bytes, run->starts[run->count]);
  cudaError_t error = cudaSuccess;
  for (int64_t i = row_of_position(run->starts, 8, 0, run->count - 1, begin);
       !error && run->starts[i] < end; i++) {
    const int64_t from = max_i64(begin, run->starts[i]);
    const size_t bytes = (size_t)(min_i64(end, run->starts[i + 1]) - from);
    if (!bytes) continue;
    const bool leaves_slot = device_side == run->upward;
    char *slot = pinned + (from - begin);
    void *to = leaves_slot ? (char *)run->transfers[i].to + (from - run->starts[i]) : slot;
    const void *source =
        leaves_slot ? slot : (const char *)run->transfers[i].from + (from - run->starts[i]);
    if (!device_side)
      memcpy(to, source, bytes);
    else
      error = cudaMemcpyAsync(to, source, bytes,
                              run->upward ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost,
                              run->stream);
  }
  return error;
}

static cudaError_t send_piece(const transfer_run *run, int64_t index, ring_slot *slot) {
  cudaError_t error = cudaSuccess;
  if (!slot->done) error = cudaEventCreateWithFlags(&slot->done, cudaEventDisableTiming);
  if (!error && !slot->pinned)
    error = cudaHostAlloc((void **)&slot->pinned, SLOT_BYTES, cudaHostAllocDefault);
  if (!error) error = cudaEventSynchronize(slot->done);
  if (!error && run->upward) error = move_piece(run, index, slot->pinned, false);
  if (!error) error = move_piece(run, index, slot->pinned, true);
  return error ? error : cudaEventRecord(slot->done, run->stream);
}

/* A download unloads each slot one turn late, so that the next is already on the bus. */
static cudaError_t run_lane(const transfer_run *run, ring_slot *slots, int64_t first, int64_t end) {
  cudaError_t error = cudaSuccess;
  for (int64_t index = first; index <= end && !error; index++) {
    if (index < end) error = send_piece(run, index, &slots[index % SLOTS_PER_LANE]);
    if (error || run->upward || index == first) continue;
    const ring_slot *arrived = &slots[(index - 1) % SLOTS_PER_LANE];
    error = cudaEventSynchronize(arrived->done);
    if (!error) error = move_piece(run, index - 1, arrived->pinned, false);
  }
  return error;
}

static cudaError_t run_through_ring(call_scope *call, const transfer_run *run) {
  gpu_device *gpu = gpu_of(call);
  const int64_t pieces = ceil_div(run->starts[run->count], run->slot_bytes);
  const int threads = call->context->threads ? call->context->threads : omp_get_max_threads();
  const int lanes = (int)min_i64(min_i64(LANES, threads), ceil_div(pieces, SLOTS_PER_LANE));
  int worst = cudaSuccess;
  pthread_mutex_lock(&gpu->ring_lock);
  if (!gpu->ring) gpu->ring = calloc(1, sizeof *gpu->ring);
  if (gpu->ring) {
#pragma omp parallel for num_threads(lanes) reduction(max : worst)
    for (int lane = 0; lane < lanes; lane++) {
      const int previous = gpu_switch_to(call->context->device.ordinal);
      const cudaError_t error =
          run_lane(run, gpu->ring->slots[lane], pieces * lane / lanes, pieces * (lane + 1) / lanes);
      if (error) worst = error;
      gpu_switch_to(previous);
    }
  } else {
    worst = cudaErrorMemoryAllocation;
  }
  pthread_mutex_unlock(&gpu->ring_lock);
  return (cudaError_t)worst;
}

static cln_status transfer(call_scope *call, const host_transfer *transfers, int64_t count,
                           bool upward) {
  int64_t *starts = NULL;
  CALL_ARRAY(call, starts, count + 1);
  for (int64_t i = 0; i < count; i++) starts[i + 1] = starts[i] + (int64_t)transfers[i].bytes;
  if (!starts[count]) return CLN_OK;
  const bool tiny = call->context->forced.tiny_tiles;
  const transfer_run run = {
      transfers, starts, count, tiny ? 1 << 14 : SLOT_BYTES, gpu_of(call)->stream, upward};
  call->pending = true;
  context_count(&call->context->counters.copies);
  if (starts[count] > min_i64(MAILBOX_LIMIT, run.slot_bytes)) {
    GPU_TRY(run_through_ring(call, &run));
    return upward ? CLN_OK : call_wait(call);
  }
  void *pinned = NULL;
  TRY(gpu_mailbox(call, (size_t)starts[count], &pinned));
  if (upward) GPU_TRY(move_piece(&run, 0, pinned, false));
  GPU_TRY(move_piece(&run, 0, pinned, true));
  if (upward) return CLN_OK;
  TRY(call_wait(call));
  return gpu_status(move_piece(&run, 0, pinned, false));
}

cln_status gpu_upload(call_scope *call, const host_transfer *transfers, int64_t count) {
  return transfer(call, transfers, count, true);
}
cln_status gpu_download(call_scope *call, const host_transfer *transfers, int64_t count) {
  return transfer(call, transfers, count, false);
}

void gpu_free_ring(gpu_device *gpu) {
  for (int i = 0; gpu->ring && i < LANES * SLOTS_PER_LANE; i++) {
    const ring_slot *slot = &gpu->ring->slots[i / SLOTS_PER_LANE][i % SLOTS_PER_LANE];
    if (slot->done) (void)cudaEventDestroy(slot->done);
    if (slot->pinned) (void)cudaFreeHost(slot->pinned);
  }
  free(gpu->ring);
}
