/* Stream order for memory that is shared with other libraries. These open no call, because a call
 * would wait for the work that it follows. */
#include "backend.h"

cln_status cln_context_follow_stream(cln_context *context, void *stream) {
  REQUIRE_GIVEN(context);
  return context->backend->follow(context, &stream);
}

cln_status cln_context_follow_device(cln_context *context) {
  REQUIRE_GIVEN(context);
  return context->backend->follow(context, NULL);
}

int32_t cln_device_of_memory(const void *address) {
#ifdef CLN_WITH_CUDA
  return cuda_device_holding(address);
#else
  (void)address;
  return -1;
#endif
}
