#include "cuda/follow.h"

#include <cuda.h>

#include "cuda/runtime.h"

typedef cudaError_t event_recorder(cudaEvent_t event, cudaStream_t stream);

/* Records all the work that the device has queued, on any stream. Only the driver has a call for
 * that, from CUDA 12.5; an older one must wait for the work. */
static cudaError_t record_device(cudaEvent_t event, cudaStream_t unused) {
  (void)unused;
  CUresult (*current)(CUcontext *) = NULL;
  CUresult (*record)(CUcontext, CUevent) = NULL;
#if CUDART_VERSION >= 12050
  (void)cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", (void **)&current, 12050, 0, NULL);
  (void)cudaGetDriverEntryPointByVersion("cuCtxRecordEvent", (void **)&record, 12050, 0, NULL);
#endif
  CUcontext driver = NULL;
  if (current && record && !current(&driver) && !record(driver, event)) return cudaSuccess;
  return cudaDeviceSynchronize();
}

static cln_status follow(const cln_context *context, event_recorder *record, cudaStream_t stream) {
  const int previous = gpu_switch_to(context->device.ordinal);
  cudaEvent_t event = NULL;
  cudaError_t error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  if (!error) error = record(event, stream);
  if (!error) error = cudaStreamWaitEvent(context->device.stream, event, 0);
  if (event) (void)cudaEventDestroy(event);
  (void)gpu_switch_to(previous);
  return gpu_status(error);
}

cln_status gpu_follow_stream(const cln_context *context, void *stream) {
  return follow(context, cudaEventRecord, stream);
}

cln_status gpu_follow_device(const cln_context *context) {
  return follow(context, record_device, NULL);
}

int gpu_holding(const void *address) {
  struct cudaPointerAttributes found;
  if (cudaPointerGetAttributes(&found, address) == cudaSuccess)
    return found.type == cudaMemoryTypeUnregistered ? -1 : found.device;
  (void)cudaGetLastError();
  return -1;
}
