/* A station is the pinned memory of one running call. Pinning is slow and unpinning stops the whole
 * device, so stations are reused, and are freed only with the context. */
#include <stdlib.h>

#include "cuda/runtime.h"

enum { FIRST_CHUNK_BYTES = 1 << 18, SLOT_ALIGNMENT = 128 };

typedef struct chunk {
  struct chunk *next;
  char *host;   /* Mapped, so kernels can write it. */
  char *device; /* For tallies: the same size, and all zeros between kernels. */
  size_t size, used;
} chunk;

typedef struct delivery {
  struct delivery *next;
  const unsigned long long *from;
  void *to;
  int64_t count;
  bool complemented;
} delivery;

typedef struct station {
  struct station *next_idle;
  chunk *mailboxes, *tallies;
  delivery *deliveries;
  int previous_device;
} station;

static void free_chunks(const gpu_device *gpu, chunk *first) {
  while (first) {
    chunk *next = first->next;
    if (first->host) (void)cudaFreeHost(first->host);
    if (first->device) (void)cudaFreeAsync(first->device, gpu->stream);
    free(first);
    first = next;
  }
}

static cln_status fill_chunk(const gpu_device *gpu, chunk *fresh, bool mirrored) {
  GPU_TRY(cudaHostAlloc((void **)&fresh->host, fresh->size, cudaHostAllocMapped));
  if (!mirrored) return CLN_OK;
  GPU_TRY(cudaMallocFromPoolAsync((void **)&fresh->device, fresh->size, gpu->pool, gpu->stream));
  return gpu_status(cudaMemsetAsync(fresh->device, 0, fresh->size, gpu->stream));
}

/* Finds room for `bytes`, and gives the chunk and the place in it. */
static cln_status reserve(call_scope *call, chunk **link, bool mirrored, size_t bytes, chunk **out,
                          size_t *at) {
  REQUIRE(!context_fails_allocation(call->context), CLN_OUT_OF_MEMORY,
          "out of pinned memory for %zu bytes", bytes);
  bytes = (size_t)round_up((int64_t)bytes, SLOT_ALIGNMENT);
  size_t size = FIRST_CHUNK_BYTES;
  for (; *link && (*link)->size - (*link)->used < bytes; link = &(*link)->next)
    size = 2 * (*link)->size;
  if (!*link) {
    chunk *fresh = calloc(1, sizeof *fresh);
    REQUIRE(fresh, CLN_OUT_OF_MEMORY, "out of host memory");
    fresh->size = size > bytes ? size : bytes;
    const cln_status status = fill_chunk(gpu_of(call), fresh, mirrored);
    if (status != CLN_OK) {
      free_chunks(gpu_of(call), fresh);
      return status;
    }
    *link = fresh;
  }
  *out = *link;
  *at = (*link)->used;
  (*link)->used += bytes;
  return CLN_OK;
}

cln_status gpu_mailbox(call_scope *call, size_t bytes, void **out) {
  chunk *found = NULL;
  size_t at = 0;
  TRY(reserve(call, &((station *)call->device_state)->mailboxes, false, bytes, &found, &at));
  *out = found->host + at;
  return CLN_OK;
}

cln_status gpu_stage(call_scope *call, const void *host, size_t bytes, const void **out) {
  void *pinned = NULL, *device = NULL;
  TRY(gpu_mailbox(call, bytes, &pinned));
  TRY(call_memory(call, (int64_t)bytes, 1, &device));
  *out = device;
  if (!bytes) return CLN_OK;
  memcpy(pinned, host, bytes);
  call->pending = true;
  context_count(&call->context->counters.copies);
  return gpu_status(
      cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, gpu_of(call)->stream));
}

cln_status tally_open(call_scope *call, int64_t count, tally *out) {
  chunk *found = NULL;
  size_t at = 0;
  TRY(reserve(call, &((station *)call->device_state)->tallies, true, (size_t)(count + 1) * 8,
              &found, &at));
  *out = (tally){(unsigned long long *)(found->device + at),
                 (unsigned long long *)(found->host + at), count};
  return CLN_OK;
}

static cln_status deliver(call_scope *call, delivery wanted) {
  if (!wanted.to) return CLN_OK;
  station *own = call->device_state;
  delivery *entry = NULL;
  CALL_ARRAY(call, entry, 1);
  *entry = wanted;
  entry->next = own->deliveries;
  own->deliveries = entry;
  return CLN_OK;
}

cln_status tally_deliver(call_scope *call, const tally *counts, int64_t first, int64_t count,
                         void *to) {
  return deliver(call, (delivery){.from = counts->host + first, .to = to, .count = count});
}

cln_status tally_deliver_lowest(call_scope *call, const tally *counts, int64_t cell, int64_t *to) {
  return deliver(
      call, (delivery){.from = counts->host + cell, .to = to, .count = 1, .complemented = true});
}

cln_status gpu_open_report(call_scope *call, int64_t *to, int64_t initial, int64_t **out) {
  if (!to) return CLN_OK;
  TRY(gpu_mailbox(call, sizeof **out, (void **)out));
  **out = initial;
  return deliver(call, (delivery){.from = (unsigned long long *)*out, .to = to, .count = 1});
}

cln_status gpu_wait(call_scope *call) {
  station *own = call->device_state;
  const delivery *entry = own->deliveries;
  own->deliveries = NULL;
  GPU_TRY(cudaStreamSynchronize(gpu_of(call)->stream));
  for (; entry && !call->failed; entry = entry->next) {
    memcpy(entry->to, entry->from, (size_t)entry->count * 8);
    if (entry->complemented) *(int64_t *)entry->to = ~*(int64_t *)entry->to;
  }
  return CLN_OK;
}

cln_status gpu_enter(call_scope *call) {
  gpu_device *gpu = gpu_of(call);
  pthread_mutex_lock(&gpu->lock);
  station *own = gpu->idle_stations;
  if (own) gpu->idle_stations = own->next_idle;
  pthread_mutex_unlock(&gpu->lock);
  if (!own) own = calloc(1, sizeof *own);
  REQUIRE(own, CLN_OUT_OF_MEMORY, "out of host memory");
  own->previous_device = gpu_switch_to(call->context->device.ordinal);
  call->device_state = own;
  return CLN_OK;
}

void gpu_leave(call_scope *call) {
  gpu_device *gpu = gpu_of(call);
  station *own = call->device_state;
  for (chunk *each = own->mailboxes; each; each = each->next) each->used = 0;
  for (chunk *each = own->tallies; each; each = each->next) each->used = 0;
  own->deliveries = NULL;
  if (own->previous_device != call->context->device.ordinal) gpu_switch_to(own->previous_device);
  pthread_mutex_lock(&gpu->lock);
  own->next_idle = gpu->idle_stations;
  gpu->idle_stations = own;
  pthread_mutex_unlock(&gpu->lock);
}

void gpu_free_stations(gpu_device *gpu) {
  while (gpu->idle_stations) {
    station *own = gpu->idle_stations;
    gpu->idle_stations = own->next_idle;
    free_chunks(gpu, own->mailboxes);
    free_chunks(gpu, own->tallies);
    free(own);
  }
}
