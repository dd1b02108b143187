/* Other libraries' memory, and ordering a context's stream after their work. */
#include <cuda.h>

#include "cuda/runtime.h"

/* Records all the work that the device has queued, on any stream. Only the driver has a call for
 * that, from CUDA 12.5; an older one must wait for the work. */
static cudaError_t record_device(cudaEvent_t event) {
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

cln_status gpu_follow(const cln_context *context, void *const *stream) {
  const int previous = gpu_switch_to(context->device.ordinal);
  cudaEvent_t event = NULL;
  cudaError_t error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  if (!error) error = stream ? cudaEventRecord(event, *stream) : record_device(event);
  if (!error) error = cudaStreamWaitEvent(context->device.stream, event, 0);
  if (event) (void)cudaEventDestroy(event);
  (void)gpu_switch_to(previous);
  return gpu_status(error);
}

int cuda_device_holding(const void *address) {
  struct cudaPointerAttributes found;
  if (cudaPointerGetAttributes(&found, address) == cudaSuccess)
    return found.type == cudaMemoryTypeUnregistered ? -1 : found.device;
  (void)cudaGetLastError();
  return -1;
}
