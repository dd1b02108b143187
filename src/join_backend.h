/* The primitives of joins that give pairs of rows. backend.h's rules hold here. */
#ifndef CLN_JOIN_BACKEND_H
#define CLN_JOIN_BACKEND_H

#include "backend.h"

CLN_BEGIN_C

typedef struct join_backend {
  char unused;
} join_backend;

extern const join_backend cpu_join_backend;
extern const join_backend cuda_join_backend; /* Only where CLN_WITH_CUDA is defined. */

CLN_END_C
#endif
