/* Device memory. Freed blocks wait in lists by size, eight sizes to a doubling, which spares the
 * GPU a driver call and the CPU its page faults. A context has one stream, so a block can be
 * handed out again while work that reads it is still queued. */
#ifndef CLN_CORE_POOL_H
#define CLN_CORE_POOL_H

#include <pthread.h>

#include "core/object.h"

CLN_BEGIN_C

typedef struct device_buffer {
  object header;
  void *data;  /* Aligned to 64 bytes. */
  size_t size; /* A multiple of POOL_GRAIN, and at least what was asked for. */
  cln_context *context;
  struct device_buffer *next_idle;
} device_buffer;

enum { POOL_GRAIN = 256, POOL_SIZES = 8 * 64 };

typedef struct memory_pool {
  cln_allocator custom; /* If it is set, nothing is kept idle. */
  size_t limit, idle_bytes;
  device_buffer *idle[POOL_SIZES];
} memory_pool;

/* One lock guards every pool's lists and counters, so that a fork can hold it: a child would wait
 * for ever on one that another thread had taken. */
void pools_lock(void);
void pools_unlock(void);

void pool_open(memory_pool *pool, const cln_allocator *custom, size_t limit);
void pool_close(cln_context *context);
void pool_trim(cln_context *context);
/* The caller gets the only reference. */
cln_status pool_allocate(cln_context *context, size_t bytes, device_buffer **out);

CLN_END_C
#endif
