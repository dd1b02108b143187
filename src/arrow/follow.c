/* Stream order for memory that is shared with other libraries. These open no call, because a call
 * would wait for the work that it follows. */
#include "cuda/follow.h"

cln_status cln_context_follow_stream(cln_context *context, void *stream) {
  REQUIRE_GIVEN(context);
#ifdef CLN_WITH_CUDA
  if (!context_on_host(context)) return gpu_follow_stream(context, stream);
#endif
  (void)stream;
  return CLN_OK;
}

cln_status cln_context_follow_device(cln_context *context) {
  REQUIRE_GIVEN(context);
#ifdef CLN_WITH_CUDA
  if (!context_on_host(context)) return gpu_follow_device(context);
#endif
  return CLN_OK;
}

int32_t cln_device_of_memory(const void *address) {
#ifdef CLN_WITH_CUDA
  return gpu_holding(address);
#else
  (void)address;
  return -1;
#endif
}
