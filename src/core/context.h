/* A device, its pool of memory and its counters. */
#ifndef CLN_CORE_CONTEXT_H
#define CLN_CORE_CONTEXT_H

#include "core/pool.h"

CLN_BEGIN_C

typedef enum forced_plan {
  PLAN_AUTO,
  PLAN_DIRECT,
  PLAN_SMALL_TABLE,
  PLAN_LARGE_TABLE,
  PLAN_PARTITIONS,
  PLAN_GENERIC
} forced_plan;

/* clang-format off */
#define FORCED_SETTINGS(X) \
  X(plan) \
  X(text_plan) \
  X(wide_offsets) \
  X(colliding_hashes) \
  X(tiny_tiles) \
  X(shared_bytes) \
  X(fail_allocation)
/* clang-format on */

/* See cln_context_force. */
typedef struct forced_settings {
#define SETTING_FIELD(name) int64_t name;
  FORCED_SETTINGS(SETTING_FIELD)
#undef SETTING_FIELD
} forced_settings;

/* What plans may know of a device. */
typedef struct device_info {
  char label[16]; /* "cpu" or "cuda:N" */
  char name[256];
  void *stream;
  int ordinal;             /* -1 for the CPU, whose memory is the host's. */
  int64_t partition_above; /* Bytes of randomly updated state past which partitioning first pays. */
  size_t largest_pooled;   /* Larger blocks go straight back to the back end. */
  size_t idle_limit;       /* The most idle memory that the pool keeps. */
} device_info;

struct cln_context {
  object header;
  const struct backend *backend;
  void *device_state;
  device_info device;
  memory_pool pool;
  cln_counters counters; /* Changed only through context_count, or under the pool's lock. */
  forced_settings forced;
  int threads; /* 0 for OpenMP's default. */
  char fallback_reason[MESSAGE_BYTES];
};

static inline void context_count(int64_t *counter) {
  __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

static inline bool context_on_host(const cln_context *context) {
  return context->device.ordinal < 0;
}

/* Whether this is the allocation that "fail_allocation" chose. Every allocation asks. */
static inline bool context_fails_allocation(cln_context *context) {
  int64_t *countdown = &context->forced.fail_allocation;
  return __atomic_load_n(countdown, __ATOMIC_RELAXED) > 0 &&
         __atomic_sub_fetch(countdown, 1, __ATOMIC_RELAXED) == 0;
}

CLN_END_C
#endif
