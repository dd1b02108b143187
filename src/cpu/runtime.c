/* The CPU as a device. Its memory is the host's and its work is never queued. */
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "cpu/primitives.h"
#include "expression_backend.h"
#include "join_backend.h"
#include "move_backend.h"
#include "order_backend.h"
#include "text_backend.h"
#include "window_backend.h"

enum { HUGE_PAGE = 2 << 20, IDLE_SHARE_OF_MEMORY = 4 };

static cln_status open_device(cln_context *context, int ordinal, void *stream) {
  (void)stream;
  cpu_threads_prepare();
  const size_t idle_limit =
      (size_t)sysconf(_SC_PHYS_PAGES) / IDLE_SHARE_OF_MEMORY * (size_t)sysconf(_SC_PAGESIZE);
  context->device = (device_info){.label = "cpu",
                                  .name = "CPU",
                                  .ordinal = ordinal,
                                  .partition_above = INT64_MAX,
                                  .largest_pooled = idle_limit,
                                  .idle_limit = idle_limit};
  return CLN_OK;
}

/* The system grants more memory than it has, and kills the process that then writes to it. */
static bool outgrows_machine(const cln_context *context) {
  struct sysinfo machine;
  return !sysinfo(&machine) &&
         (uint64_t)cln_context_counters(context).bytes_in_use / machine.mem_unit >
             machine.totalram + machine.totalswap;
}

/* Huge pages spare page faults, and address translation in random reads. */
static cln_status allocate(cln_context *context, size_t bytes, void **out) {
  const bool huge = bytes >= HUGE_PAGE;
  if (huge && outgrows_machine(context)) return CLN_OUT_OF_MEMORY;
  if (posix_memalign(out, huge ? HUGE_PAGE : CACHE_LINE, bytes)) return CLN_OUT_OF_MEMORY;
  if (huge) (void)madvise(*out, bytes, MADV_HUGEPAGE);
  return CLN_OK;
}

static void deallocate(cln_context *context, void *memory, size_t bytes) {
  (void)context, (void)bytes;
  free(memory);
}

/* glibc keeps small freed blocks until it is asked. */
static void trim(cln_context *context) {
  (void)context;
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

static cln_status follow(const cln_context *context, void *const *stream) {
  (void)context, (void)stream;
  return CLN_OK;
}

static void context_needs_nothing(cln_context *context) { (void)context; }
static void leave(call_scope *call) { (void)call; }

static cln_status always_ready(call_scope *call) {
  (void)call;
  return CLN_OK;
}

static cln_status await_event(call_scope *call, void *event) {
  (void)call;
  REQUIRE(!event, CLN_INVALID_ARGUMENT, "an array in host memory takes no event");
  return CLN_OK;
}

static cln_status mailbox(call_scope *call, size_t bytes, void **out) {
  *out = call_scratch(call, 1, bytes);
  return *out ? CLN_OK : CLN_OUT_OF_MEMORY;
}

static cln_status stage(call_scope *call, const void *host, size_t bytes, const void **out) {
  (void)call, (void)bytes;
  *out = host;
  return CLN_OK;
}

static void copy_tile(const void *shared, cpu_tile tile) {
  const host_transfer *transfer = (const host_transfer *)shared + tile.job;
  memcpy((char *)transfer->to + tile.begin, (const char *)transfer->from + tile.begin,
         (size_t)(tile.end - tile.begin));
}

static cln_status copy(call_scope *call, const host_transfer *transfers, int64_t count) {
  if (!count) return CLN_OK;
  return cpu_for_jobs(call, (const int64_t *)&transfers->bytes, sizeof *transfers, count,
                      cpu_tile_size(call, TILE_BYTES), copy_tile, transfers);
}

typedef struct fill_work {
  char *memory;
  uint8_t byte;
} fill_work;

static void fill_tile(const void *shared, cpu_tile tile) {
  const fill_work *work = shared;
  memset(work->memory + tile.begin, work->byte, (size_t)(tile.end - tile.begin));
}

void cpu_set_bytes(const call_scope *call, void *memory, uint8_t byte, size_t bytes) {
  cpu_for_tiles(call, (int64_t)bytes, HUGE_PAGE, fill_tile, &(fill_work){memory, byte});
}

static cln_status fill(call_scope *call, void *memory, uint8_t byte, size_t bytes) {
  call_count_launch(call);
  cpu_set_bytes(call, memory, byte, bytes);
  return CLN_OK;
}

const backend *cpu_backend(void) {
#define PRIMITIVE_MEMBER(name) .name = cpu_##name,
  static const backend table = {.open = open_device,
                                .close = context_needs_nothing,
                                .allocate = allocate,
                                .deallocate = deallocate,
                                .trim = trim,
                                .follow = follow,
                                .enter = always_ready,
                                .leave = leave,
                                .wait = always_ready,
                                .await_event = await_event,
                                .mailbox = mailbox,
                                .stage = stage,
                                .upload = copy,
                                .download = copy,
                                .fill = fill,
                                .text = &cpu_text_backend,
                                .join = &cpu_join_backend,
                                .move = &cpu_move_backend,
                                .order = &cpu_order_backend,
                                .window = &cpu_window_backend,
                                .expression = &cpu_expression_backend,
                                CPU_PRIMITIVES(PRIMITIVE_MEMBER)};
#undef PRIMITIVE_MEMBER
  return &table;
}
