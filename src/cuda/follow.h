/* Other libraries' memory, and ordering a context's stream after their work. */
#ifndef CLN_CUDA_FOLLOW_H
#define CLN_CUDA_FOLLOW_H

#include "core/context.h"

cln_status gpu_follow_stream(const cln_context *context, void *stream);
cln_status gpu_follow_device(const cln_context *context);
int gpu_holding(const void *address);

#endif
