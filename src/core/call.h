/* The scope of one public call. It owns everything made during the call and frees it on any exit,
 * so the body of an operation is a list of steps with no clean-up. An object outlives the call only
 * if it is a result, or a result holds a reference to it.
 */
#ifndef CLN_CORE_CALL_H
#define CLN_CORE_CALL_H

#include "core/context.h"

CLN_BEGIN_C

/* A block that the small parts of a wide result are cut from. See call_cut. */
typedef struct call_slab {
  const object *owner;
  char *next, *end;
  int64_t pieces, bytes; /* Asked for so far. */
} call_slab;

typedef struct call_scope {
  cln_context *context;
  const struct backend *backend;
  void *device_state; /* The back end's, from `enter` to `leave`. */
  bool pending;       /* Work has been queued since the last wait. */
  bool entered;
  bool failed; /* The body has failed, so the addresses that it gave for results may be gone. */
  struct owned_object *owned;
  int64_t owned_count; /* Ever, so it numbers them. */
  struct call_result *results;
  struct scratch_block *blocks;
  char *scratch_next, *scratch_end;
  call_slab host_slab, device_slab;
  __attribute__((aligned(16))) char first_scratch[8192];
} call_scope;

cln_status call_begin(call_scope *call, cln_context *context, const char *name);
/* Waits for queued work, hands over the results if all went well, and frees the rest. */
cln_status call_end(call_scope *call, cln_status status);

/* The whole body of a public function. `body` may use the variable `call`. */
#define RUN_CALL(context, body)                                 \
  call_scope scope;                                             \
  call_scope *const call = &scope;                              \
  const cln_status begun = call_begin(call, context, __func__); \
  return call_end(call, begun == CLN_OK ? (body) : begun)

/* An options struct by value, with zeros for a NULL pointer. */
#define OPTIONS(type, pointer) ((pointer) ? *(pointer) : (type){0})

/* Blocks until queued work is done and its results have reached the host. Free if there is none. */
cln_status call_wait(call_scope *call);

/* Back ends call this for each launch. */
static inline void call_count_launch(call_scope *call) {
  call->pending = true;
  context_count(&call->context->counters.launches);
}

/* Zeroed host memory that lives until the call ends. Use it through CALL_ARRAY. */
void *call_scratch(call_scope *call, int64_t count, size_t size);

/* Sets `pointer` to `count` zeroed elements, or returns from the caller. */
#define CALL_ARRAY(call, pointer, count)                                                        \
  do {                                                                                          \
    (pointer) = (__typeof__(pointer))call_scratch(call, count, sizeof(__typeof__(*(pointer)))); \
    if (!(pointer)) return CLN_OUT_OF_MEMORY;                                                   \
  } while (0)

/* Makes room for one more element in an array from CALL_ARRAY, which may move. */
void *call_grow(call_scope *call, void *items, int64_t count, size_t size);

/* Appends to an array that began as NULL with a count of 0, or returns from the caller. */
#define CALL_PUSH(call, items, count, ...)                                                    \
  do {                                                                                        \
    (items) = (__typeof__(items))call_grow(call, items, count, sizeof(__typeof__(*(items)))); \
    if (!(items)) return CLN_OUT_OF_MEMORY;                                                   \
    (items)[(count)++] = (__VA_ARGS__);                                                       \
  } while (0)

/* Gives the call one reference to `held`. On failure that reference is released. */
cln_status call_own(call_scope *call, const object *held);
/* A zeroed host struct that starts with an `object` and is owned by the call; NULL, with a message,
 * if there is no memory. `destroy` releases what the struct holds and then frees it. */
void *call_object(call_scope *call, size_t size, void (*destroy)(object *));
/* On success the caller gets a reference to `owner`, and `handle` is written to `out`. */
cln_status call_result(call_scope *call, const object *owner, const void *handle, void *out);

/* Device memory owned by the call. Retain a buffer to keep it longer. */
cln_status call_buffer(call_scope *call, int64_t bytes, device_buffer **out);
/* The same, for temporaries. `out` is the address of any pointer. */
cln_status call_memory(call_scope *call, int64_t count, size_t size, void *out);
cln_status call_zeroed_memory(call_scope *call, int64_t count, size_t size, void *out);
/* Frees memory from call_memory before the call ends. Queued work may still use it. */
void call_free(call_scope *call, const void *memory);

/* Memory that may outlive the call, on the device or the host. `*owner` gets a reference that keeps
 * it alive. After a call's first few, small pieces share slabs, so that the columns of a wide
 * result cost no allocation each. A piece that is kept holds at most 256 KB. */
cln_status call_cut(call_scope *call, bool on_device, int64_t bytes, const object **owner,
                    void **out);

/* A point in the call to return to, for a loop or a retry that would pile up temporaries. */
typedef struct call_mark {
  int64_t owned;
} call_mark;

static inline call_mark call_mark_here(const call_scope *call) {
  const call_mark mark = {call->owned_count};
  return mark;
}
/* Waits, then gives up every object that the call came to own after `mark`. */
cln_status call_release_since(call_scope *call, call_mark mark);

/* The width of offsets or row numbers that must reach `largest`. */
static inline int32_t call_index_width(const call_scope *call, int64_t largest) {
  return largest > INT32_MAX || call->context->forced.wide_offsets ? 8 : 4;
}

CLN_END_C
#endif
