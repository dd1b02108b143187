#include "core/call.h"

#include <stdlib.h>

#include "backend.h"

#ifdef CLN_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void)(name))
#define nvtxRangePop() ((void)0)
#endif

enum { SCRATCH_BLOCK_BYTES = 1 << 16, FIRST_ARRAY_ROOM = 4 };
enum { LONE_PIECES = 32, DEVICE_SLAB_BYTES = 1 << 18, HOST_SLAB_BYTES = 1 << 14, SLAB_PIECES = 8 };

typedef struct owned_object {
  struct owned_object *next;
  const object *held;
  const void *memory; /* Set for call_memory, so that call_free can find it. */
  int64_t number;
} owned_object;

struct call_result {
  struct call_result *next;
  const object *owner;
  const void *handle;
  void *out;
};

typedef struct scratch_block {
  struct scratch_block *next;
  _Alignas(16) char bytes[];
} scratch_block;

cln_status call_begin(call_scope *call, cln_context *context, const char *name) {
  nvtxRangePushA(name);
  memset(call, 0, offsetof(call_scope, first_scratch));
  call->scratch_next = call->first_scratch;
  call->scratch_end = call->first_scratch + sizeof call->first_scratch;
  REQUIRE_GIVEN(context);
  call->context = context;
  call->backend = context->backend;
  TRY(call->backend->enter(call));
  call->entered = true;
  return CLN_OK;
}

cln_status call_wait(call_scope *call) {
  if (!call->pending) return CLN_OK;
  call->pending = false;
  context_count(&call->context->counters.waits);
  return call->backend->wait(call);
}

cln_status call_end(call_scope *call, cln_status status) {
  call->failed = status != CLN_OK;
  if (call->entered) {
    const cln_status waited = call_wait(call);
    if (status == CLN_OK) status = waited;
  }
  for (struct call_result *result = call->results; result && status == CLN_OK;
       result = result->next) {
    object_retain(result->owner);
    memcpy(result->out, &result->handle, sizeof result->handle);
  }
  for (owned_object *owned = call->owned; owned; owned = owned->next) object_release(owned->held);
  object_release(call->host_slab.owner);
  object_release(call->device_slab.owner);
  if (call->entered) call->backend->leave(call);
  while (call->blocks) {
    scratch_block *next = call->blocks->next;
    free(call->blocks);
    call->blocks = next;
  }
  nvtxRangePop();
  return status;
}

static void *host_memory(call_scope *call, size_t bytes) {
  void *memory = context_fails_allocation(call->context) ? NULL : malloc(bytes);
  if (!memory) set_message("out of host memory for %zu bytes", bytes);
  return memory;
}

void *call_scratch(call_scope *call, int64_t count, size_t size) {
  size_t bytes = 0;
  if (count < 0 || __builtin_mul_overflow((size_t)count, size, &bytes) || bytes > INT64_MAX / 2)
    return FAIL(NULL, "out of host memory for %lld items", (long long)count);
  bytes = (size_t)round_up((int64_t)bytes, 16);
  if (bytes > (size_t)(call->scratch_end - call->scratch_next)) {
    const size_t room = bytes > SCRATCH_BLOCK_BYTES ? bytes : SCRATCH_BLOCK_BYTES;
    scratch_block *block = host_memory(call, sizeof *block + room);
    if (!block) return NULL;
    block->next = call->blocks;
    call->blocks = block;
    call->scratch_next = block->bytes;
    call->scratch_end = block->bytes + room;
  }
  void *memory = call->scratch_next;
  call->scratch_next += bytes;
  return memset(memory, 0, bytes);
}

/* The room is implied by the count: it doubles at each power of two. */
void *call_grow(call_scope *call, void *items, int64_t count, size_t size) {
  if (count == 0) return call_scratch(call, FIRST_ARRAY_ROOM, size);
  if (count < FIRST_ARRAY_ROOM || (count & (count - 1))) return items;
  void *larger = call_scratch(call, 2 * count, size);
  return larger ? memcpy(larger, items, (size_t)count * size) : NULL;
}

cln_status call_own(call_scope *call, const object *held) {
  owned_object *owned = call_scratch(call, 1, sizeof *owned);
  if (!owned) {
    object_release(held);
    return CLN_OUT_OF_MEMORY;
  }
  *owned = (owned_object){.next = call->owned, .held = held, .number = call->owned_count++};
  call->owned = owned;
  return CLN_OK;
}

void *call_object(call_scope *call, size_t size, void (*destroy)(object *)) {
  object *made = host_memory(call, size);
  if (!made) return NULL;
  memset(made, 0, size);
  *made = (object){1, destroy};
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): call_own keeps it or releases it. */
  return call_own(call, made) == CLN_OK ? made : NULL;
}

cln_status call_result(call_scope *call, const object *owner, const void *handle, void *out) {
  REQUIRE_GIVEN(out);
  struct call_result *result = NULL;
  CALL_ARRAY(call, result, 1);
  *result = (struct call_result){call->results, owner, handle, out};
  call->results = result;
  return CLN_OK;
}

cln_status call_buffer(call_scope *call, int64_t bytes, device_buffer **out) {
  TRY(pool_allocate(call->context, (size_t)bytes, out));
  return call_own(call, &(*out)->header);
}

cln_status call_memory(call_scope *call, int64_t count, size_t size, void *out) {
  int64_t bytes = 0;
  REQUIRE(!__builtin_mul_overflow(count, size, &bytes), CLN_OUT_OF_MEMORY,
          "out of memory for %lld items", (long long)count);
  device_buffer *buffer = NULL;
  TRY(call_buffer(call, bytes, &buffer));
  call->owned->memory = buffer->data;
  memcpy(out, &buffer->data, sizeof buffer->data);
  return CLN_OK;
}

cln_status call_zeroed_memory(call_scope *call, int64_t count, size_t size, void *out) {
  TRY(call_memory(call, count, size, out));
  return call->backend->fill(call, (void *)call->owned->memory, 0, (size_t)count * size);
}

static void block_destroy(object *self) { free(self); }

static cln_status new_block(call_scope *call, bool on_device, int64_t bytes, const object **owner,
                            void **out) {
  if (on_device) {
    device_buffer *buffer = NULL;
    TRY(pool_allocate(call->context, (size_t)bytes, &buffer));
    *owner = &buffer->header;
    *out = buffer->data;
    return CLN_OK;
  }
  object *block = host_memory(call, sizeof *block + (size_t)bytes);
  if (!block) return CLN_OUT_OF_MEMORY;
  *block = (object){1, block_destroy};
  *owner = block;
  *out = block + 1;
  return CLN_OK;
}

/* A slab is no larger than the pieces before it, so at most half of the memory goes unused. */
cln_status call_cut(call_scope *call, bool on_device, int64_t bytes, const object **owner,
                    void **out) {
  call_slab *slab = on_device ? &call->device_slab : &call->host_slab;
  const int64_t most = on_device ? DEVICE_SLAB_BYTES : HOST_SLAB_BYTES;
  if ((uint64_t)bytes > (uint64_t)most / SLAB_PIECES)
    return new_block(call, on_device, bytes, owner, out);
  bytes = round_up(max_i64(bytes, 1), on_device ? POOL_GRAIN : 16);
  slab->bytes += bytes;
  if (++slab->pieces <= LONE_PIECES) return new_block(call, on_device, bytes, owner, out);
  if (bytes > slab->end - slab->next) {
    const int64_t room = min_i64(most, slab->bytes);
    const object *full = slab->owner;
    TRY(new_block(call, on_device, room, &slab->owner, (void **)&slab->next));
    object_release(full);
    slab->end = slab->next + room;
  }
  *owner = object_retain(slab->owner);
  *out = slab->next;
  slab->next += bytes;
  return CLN_OK;
}

void call_free(call_scope *call, const void *memory) {
  for (owned_object **link = &call->owned; memory && *link; link = &(*link)->next) {
    if ((*link)->memory != memory) continue;
    object_release((*link)->held);
    *link = (*link)->next;
    return;
  }
}

cln_status call_release_since(call_scope *call, call_mark mark) {
  TRY(call_wait(call));
  for (; call->owned && call->owned->number >= mark.owned; call->owned = call->owned->next)
    object_release(call->owned->held);
  return CLN_OK;
}
