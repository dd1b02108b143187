/* The primitives of sorts and partitions. backend.h's rules hold here. */
#ifndef CLN_ORDER_BACKEND_H
#define CLN_ORDER_BACKEND_H

#include "backend.h"

CLN_BEGIN_C

typedef struct order_backend {
  char unused;
} order_backend;

extern const order_backend cpu_order_backend;
extern const order_backend cuda_order_backend; /* Only where CLN_WITH_CUDA is defined. */

CLN_END_C
#endif
