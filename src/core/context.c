#include "core/context.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend.h"

static void context_destroy(object *self) {
  cln_context *context = (cln_context *)self;
  pool_close(context);
  if (context->backend) context->backend->close(context);
  free(context);
}

static cln_status open_backend(cln_context *context, const backend *chosen, int ordinal,
                               void *stream) {
  TRY(chosen->open(context, ordinal, stream));
  context->backend = chosen;
  return CLN_OK;
}

static cln_status open_gpu(cln_context *context, int ordinal, void *stream) {
#ifdef CLN_WITH_CUDA
  return open_backend(context, cuda_backend(), ordinal, stream);
#else
  (void)context, (void)ordinal, (void)stream;
  return FAIL(CLN_NO_DEVICE, "this build of Colonnade has no CUDA back end: nvcc was not used");
#endif
}

static cln_status open_device(cln_context *context, const char *device, void *stream) {
  if (!device || !*device) {
    const cln_status status = open_gpu(context, 0, stream);
    if (status == CLN_OK || stream) return status;
    (void)snprintf(context->fallback_reason, MESSAGE_BYTES, "%s", cln_last_error());
    device = "cpu";
  }
  if (strcmp(device, "cpu") == 0) {
    REQUIRE(!stream, CLN_INVALID_ARGUMENT, "a CPU context takes no stream");
    return open_backend(context, cpu_backend(), -1, NULL);
  }
  if (strcmp(device, "cuda") == 0) return open_gpu(context, 0, stream);
  if (strncmp(device, "cuda:", 5) == 0 && isdigit((unsigned char)device[5])) {
    char *end = NULL;
    const long ordinal = strtol(device + 5, &end, 10);
    if (!*end && ordinal <= INT16_MAX) return open_gpu(context, (int)ordinal, stream);
  }
  return FAIL(CLN_INVALID_ARGUMENT, "unknown device \"%s\": use cpu, cuda or cuda:N", device);
}

cln_status cln_context_create(const cln_context_options *options, cln_context **out) {
  REQUIRE_GIVEN(out);
  const cln_context_options chosen = OPTIONS(cln_context_options, options);
  REQUIRE(chosen.threads >= 0, CLN_INVALID_ARGUMENT, "the thread count is negative");
  REQUIRE(!chosen.allocator || (chosen.allocator->allocate && chosen.allocator->deallocate),
          CLN_INVALID_ARGUMENT, "the allocator lacks a function");
  cln_context *context = calloc(1, sizeof *context);
  REQUIRE(context, CLN_OUT_OF_MEMORY, "out of host memory for a context");
  context->header = (object){1, context_destroy};
  context->threads = chosen.threads;
  pool_open(&context->pool, chosen.allocator, chosen.memory_limit);
  const cln_status status = open_device(
      context, chosen.device ? chosen.device : getenv("COLONNADE_DEVICE"), chosen.stream);
  if (status == CLN_OK)
    *out = context;
  else
    context_destroy(&context->header);
  return status;
}

cln_context *cln_context_retain(const cln_context *context) {
  return (cln_context *)object_retain((const object *)context);
}
void cln_context_release(cln_context *context) { object_release((object *)context); }
const char *cln_context_device(const cln_context *context) {
  return context ? context->device.label : "";
}
const char *cln_context_device_name(const cln_context *context) {
  return context ? context->device.name : "";
}
const char *cln_context_fallback_reason(const cln_context *context) {
  return context ? context->fallback_reason : "";
}
void *cln_context_stream(const cln_context *context) {
  return context ? context->device.stream : NULL;
}

cln_counters cln_context_counters(const cln_context *context) {
  if (!context) return (cln_counters){0};
  const cln_counters *live = &context->counters;
  pools_lock();
  const cln_counters counters = {
      .launches = __atomic_load_n(&live->launches, __ATOMIC_RELAXED),
      .waits = __atomic_load_n(&live->waits, __ATOMIC_RELAXED),
      .copies = __atomic_load_n(&live->copies, __ATOMIC_RELAXED),
      .allocations = live->allocations,
      .bytes_in_use = live->bytes_in_use,
      .peak_bytes = live->peak_bytes,
  };
  pools_unlock();
  return counters;
}

static cln_status synchronize(call_scope *call) {
  call->pending = true;
  return call_wait(call);
}

cln_status cln_context_synchronize(cln_context *context) { RUN_CALL(context, synchronize(call)); }

void cln_context_trim(cln_context *context) {
  if (!context) return;
  pool_trim(context);
  pools_lock();
  context->counters.peak_bytes = context->counters.bytes_in_use;
  pools_unlock();
}

cln_status cln_context_force(cln_context *context, const char *setting, int64_t value) {
  REQUIRE_GIVEN(context);
  REQUIRE_GIVEN(setting);
  REQUIRE(value >= 0, CLN_INVALID_ARGUMENT, "the value for \"%s\" is negative", setting);
#define SET_IF_NAMED(name)           \
  if (strcmp(setting, #name) == 0) { \
    context->forced.name = value;    \
    return CLN_OK;                   \
  }
  FORCED_SETTINGS(SET_IF_NAMED)
#undef SET_IF_NAMED
  return FAIL(CLN_INVALID_ARGUMENT, "unknown setting \"%s\"", setting);
}
