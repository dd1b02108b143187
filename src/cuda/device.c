/* Opens a GPU, supplies its memory, and lists the CUDA back end's primitives. */
#include <stdio.h>
#include <stdlib.h>

#include "cuda/primitives.h"
#include "expression_backend.h"
#include "join_backend.h"
#include "move_backend.h"
#include "order_backend.h"
#include "text_backend.h"
#include "window_backend.h"

enum { BLOCK_RESERVED_BYTES = 1024, STATIC_SHARED_BYTES = 1024 };

cln_status gpu_status(cudaError_t error) {
  if (error == cudaSuccess) return CLN_OK;
  (void)cudaGetLastError(); /* Clears an error that is not sticky, so the context stays usable. */
  return FAIL(error == cudaErrorMemoryAllocation ? CLN_OUT_OF_MEMORY : CLN_DEVICE_ERROR, "%s: %s",
              cudaGetErrorName(error), cudaGetErrorString(error));
}

int gpu_shared_bytes(const call_scope *call, int blocks) {
  const gpu_device *gpu = gpu_of(call);
  int64_t bytes =
      min_i64(gpu->shared_per_block, gpu->shared_per_processor / blocks - BLOCK_RESERVED_BYTES);
  if (call->context->forced.shared_bytes)
    bytes = min_i64(bytes, call->context->forced.shared_bytes);
  return (int)max_i64(0, bytes - STATIC_SHARED_BYTES);
}

static void close_gpu(cln_context *context) {
  gpu_device *gpu = context->device_state;
  const int previous = gpu_switch_to(context->device.ordinal);
  gpu_free_stations(gpu);
  gpu_free_ring(gpu);
  if (gpu->pool) (void)cudaMemPoolDestroy(gpu->pool);
  if (gpu->owns_stream) (void)cudaStreamDestroy(gpu->stream);
  gpu_switch_to(previous);
  pthread_mutex_destroy(&gpu->lock);
  pthread_mutex_destroy(&gpu->ring_lock);
  free(gpu);
}

static cln_status start_gpu(cln_context *context, int ordinal) {
  gpu_device *gpu = context->device_state;
  struct cudaDeviceProp card;
  GPU_TRY(cudaGetDeviceProperties(&card, ordinal));
  GPU_TRY(gpu_check_kernels());
  if (!gpu->stream) {
    GPU_TRY(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking));
    gpu->owns_stream = true;
  }
  const struct cudaMemPoolProps pool = {
      .allocType = cudaMemAllocationTypePinned,
      .location = {.type = cudaMemLocationTypeDevice, .id = ordinal}};
  uint64_t keep_all = UINT64_MAX;
  GPU_TRY(cudaMemPoolCreate(&gpu->pool, &pool));
  GPU_TRY(cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolAttrReleaseThreshold, &keep_all));
  gpu->processors = card.multiProcessorCount;
  gpu->threads_per_processor = card.maxThreadsPerMultiProcessor;
  gpu->shared_per_block = (int)card.sharedMemPerBlockOptin;
  gpu->shared_per_processor = (int)card.sharedMemPerMultiprocessor;
  gpu->cache_bytes = card.l2CacheSize;

  device_info *device = &context->device;
  (void)snprintf(device->label, sizeof device->label, "cuda:%d", ordinal);
  (void)snprintf(device->name, sizeof device->name, "%s", card.name);
  device->stream = gpu->stream;
  device->partition_above = 2 * gpu->cache_bytes;
  device->largest_pooled = (size_t)64 << 20;
  device->idle_limit = card.totalGlobalMem / 16;
  return CLN_OK;
}

static cln_status open_gpu(cln_context *context, int ordinal, void *stream) {
  int devices = 0;
  if (gpu_status(cudaGetDeviceCount(&devices)) != CLN_OK)
    return FAIL(CLN_NO_DEVICE, "no GPU can be used: %s", cln_last_error());
  REQUIRE(ordinal < devices, CLN_NO_DEVICE, "there is no cuda:%d among %d GPUs", ordinal, devices);
  gpu_device *gpu = calloc(1, sizeof *gpu);
  REQUIRE(gpu, CLN_OUT_OF_MEMORY, "out of host memory for a context");
  pthread_mutex_init(&gpu->lock, NULL);
  pthread_mutex_init(&gpu->ring_lock, NULL);
  gpu->stream = stream;
  context->device_state = gpu;
  context->device.ordinal = ordinal;
  const int previous = gpu_switch_to(ordinal);
  const cln_status status = start_gpu(context, ordinal);
  gpu_switch_to(previous);
  if (status == CLN_OK) return CLN_OK;
  close_gpu(context);
  context->device_state = NULL;
  return FAIL(CLN_NO_DEVICE, "cuda:%d cannot be used: %s", ordinal, cln_last_error());
}

static cln_status allocate(cln_context *context, size_t bytes, void **out) {
  const gpu_device *gpu = context->device_state;
  return gpu_status(cudaMallocFromPoolAsync(out, bytes, gpu->pool, gpu->stream));
}

/* Unlike the rest, this and `trim` run outside any call, on whichever thread lets go. */
static void deallocate(cln_context *context, void *memory, size_t bytes) {
  (void)bytes;
  const int previous = gpu_switch_to(context->device.ordinal);
  (void)cudaFreeAsync(memory, context->device.stream);
  gpu_switch_to(previous);
}

static void trim(cln_context *context) {
  const gpu_device *gpu = context->device_state;
  const int previous = gpu_switch_to(context->device.ordinal);
  (void)cudaStreamSynchronize(gpu->stream); /* A free counts only once the stream reaches it. */
  (void)cudaMemPoolTrimTo(gpu->pool, 0);
  gpu_switch_to(previous);
}

static cln_status await_event(call_scope *call, void *event) {
  call->pending = true;
  return gpu_status(cudaStreamWaitEvent(gpu_of(call)->stream, *(cudaEvent_t *)event, 0));
}

static cln_status each_row(call_scope *call, row_kernel kernel, const void *jobs, int64_t count) {
  return kernel.on_gpu(call, jobs, count);
}

const backend *cuda_backend(void) {
  static const backend primitives = {
      .open = open_gpu,
      .close = close_gpu,
      .allocate = allocate,
      .deallocate = deallocate,
      .trim = trim,
      .follow = gpu_follow,
      .enter = gpu_enter,
      .leave = gpu_leave,
      .wait = gpu_wait,
      .await_event = await_event,
      .mailbox = gpu_mailbox,
      .stage = gpu_stage,
      .upload = gpu_upload,
      .download = gpu_download,
      .fill = gpu_fill,
      .each_row = each_row,
      .count_bits = gpu_count_bits,
      .select = gpu_select,
      .take = gpu_take,
      .scan = gpu_scan,
      .copy_spans = gpu_copy_spans,
      .copy_pieces = gpu_copy_pieces,
      .build_set = gpu_build_set,
      .probe_set = gpu_probe_set,
      .group = gpu_group,
      .fold_groups = gpu_fold_groups,
      .fold_columns = gpu_fold_columns,
      .partition = gpu_partition,
      .text = &cuda_text_backend,
      .join = &cuda_join_backend,
      .move = &cuda_move_backend,
      .order = &cuda_order_backend,
      .window = &cuda_window_backend,
      .expression = &cuda_expression_backend,
  };
  return &primitives;
}
