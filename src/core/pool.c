#include "core/pool.h"

#include <stdlib.h>

#include "backend.h"

#define LARGEST_BLOCK ((size_t)1 << 56)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void pools_lock(void) { pthread_mutex_lock(&lock); }
void pools_unlock(void) { pthread_mutex_unlock(&lock); }
static void watch_forks(void) { (void)pthread_atfork(pools_lock, pools_unlock, pools_unlock); }

static size_t rounded_size(size_t bytes) {
  const int64_t step = max_i64(POOL_GRAIN, (int64_t)((1ULL << bit_length(bytes)) >> 4));
  return (size_t)round_up(max_i64((int64_t)bytes, 1), step);
}

static device_buffer **idle_list(memory_pool *pool, size_t size) {
  const int length = bit_length(size | POOL_GRAIN);
  return &pool->idle[(size_t)length * 8 + (size >> (length - 4) & 7)];
}

static bool is_pooled(const cln_context *context, size_t size) {
  return !context->pool.custom.allocate && size <= context->device.largest_pooled;
}

static void free_block(cln_context *context, device_buffer *buffer) {
  const cln_allocator *custom = &context->pool.custom;
  if (custom->allocate)
    custom->deallocate(custom->state, buffer->data, buffer->size, context->device.stream);
  else
    context->backend->deallocate(context, buffer->data, buffer->size);
  free(buffer);
}

/* Frees idle blocks, largest first, until at most `keep` bytes are left. */
static void evict(cln_context *context, size_t keep) {
  memory_pool *pool = &context->pool;
  device_buffer *evicted = NULL;
  pools_lock();
  for (int i = POOL_SIZES - 1; i >= 0 && pool->idle_bytes > keep; i--) {
    while (pool->idle[i] && pool->idle_bytes > keep) {
      device_buffer *buffer = pool->idle[i];
      pool->idle[i] = buffer->next_idle;
      pool->idle_bytes -= buffer->size;
      buffer->next_idle = evicted;
      evicted = buffer;
    }
  }
  pools_unlock();
  while (evicted) {
    device_buffer *next = evicted->next_idle;
    free_block(context, evicted);
    evicted = next;
  }
}

static void buffer_destroy(object *self) {
  device_buffer *buffer = (device_buffer *)self;
  cln_context *context = buffer->context;
  memory_pool *pool = &context->pool;
  const bool pooled = is_pooled(context, buffer->size);
  pools_lock();
  context->counters.bytes_in_use -= (int64_t)buffer->size;
  if (pooled) {
    device_buffer **list = idle_list(pool, buffer->size);
    buffer->next_idle = *list;
    *list = buffer;
    pool->idle_bytes += buffer->size;
  }
  const bool too_much_idle = pool->idle_bytes > context->device.idle_limit;
  pools_unlock();
  if (!pooled) free_block(context, buffer);
  if (too_much_idle) evict(context, context->device.idle_limit);
  cln_context_release(context);
}

/* The caller words the message for CLN_OUT_OF_MEMORY. A device that has failed says so itself. */
static cln_status fresh_memory(cln_context *context, size_t size, void **out) {
  const cln_allocator *custom = &context->pool.custom;
  if (custom->allocate) {
    *out = custom->allocate(custom->state, size, context->device.stream);
    return *out ? CLN_OK : CLN_OUT_OF_MEMORY;
  }
  const cln_status status = context->backend->allocate(context, size, out);
  if (status != CLN_OUT_OF_MEMORY) return status;
  pool_trim(context);
  return context->backend->allocate(context, size, out);
}

static void note_peak(cln_counters *counters) {
  counters->peak_bytes = max_i64(counters->peak_bytes, counters->bytes_in_use);
}

/* Counts `size` as in use, and takes an idle block if there is one. `*spare` gets how many idle
 * bytes the limit still has room for. */
static cln_status reserve(cln_context *context, size_t size, device_buffer **idle, size_t *spare) {
  memory_pool *pool = &context->pool;
  cln_counters *counters = &context->counters;
  pools_lock();
  const size_t in_use = (size_t)counters->bytes_in_use;
  const bool allowed = in_use + size <= pool->limit;
  if (allowed) {
    counters->allocations++;
    counters->bytes_in_use += (int64_t)size;

    *spare = pool->limit - in_use - size;
    device_buffer **list = idle_list(pool, size);
    if (is_pooled(context, size) && *list) {
      *idle = *list;
      *list = (*idle)->next_idle;
      pool->idle_bytes -= size;
      note_peak(counters);
    }
  }
  pools_unlock();
  REQUIRE(allowed, CLN_OUT_OF_MEMORY,
          "%zu more bytes would pass the memory limit of %zu, with %zu in use", size, pool->limit,
          in_use);
  return CLN_OK;
}

cln_status pool_allocate(cln_context *context, size_t bytes, device_buffer **out) {
  REQUIRE(bytes <= LARGEST_BLOCK && !context_fails_allocation(context), CLN_OUT_OF_MEMORY,
          "out of memory on %s for %zu bytes", context->device.label, bytes);
  const size_t size = is_pooled(context, bytes)
                          ? rounded_size(bytes)
                          : (size_t)round_up(max_i64((int64_t)bytes, 1), POOL_GRAIN);
  device_buffer *buffer = NULL;
  size_t spare = 0;
  TRY(reserve(context, size, &buffer, &spare));
  if (!buffer) {
    if (spare < context->device.idle_limit) evict(context, spare);
    buffer = malloc(sizeof *buffer);
    void *data = NULL;
    const cln_status status = buffer ? fresh_memory(context, size, &data) : CLN_OUT_OF_MEMORY;
    if (status != CLN_OK) {
      free(buffer);
      pools_lock();
      context->counters.bytes_in_use -= (int64_t)size;
      pools_unlock();
      if (status != CLN_OUT_OF_MEMORY) return status;
      return FAIL(CLN_OUT_OF_MEMORY, "out of memory on %s for %zu bytes", context->device.label,
                  bytes);
    }
    *buffer = (device_buffer){.data = data, .size = size, .context = context};
    pools_lock();
    note_peak(&context->counters);
    pools_unlock();
  }
  buffer->header = (object){1, buffer_destroy};
  cln_context_retain(context);
  *out = buffer;
  return CLN_OK;
}

void pool_open(memory_pool *pool, const cln_allocator *custom, size_t limit) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
  if (custom) pool->custom = *custom;
  pool->limit = limit ? limit : SIZE_MAX;
}

void pool_trim(cln_context *context) {
  evict(context, 0);
  context->backend->trim(context);
}

void pool_close(cln_context *context) { evict(context, 0); }
