/* The primitives of fused expressions. backend.h's rules hold here. */
#ifndef CLN_EXPRESSION_BACKEND_H
#define CLN_EXPRESSION_BACKEND_H

#include "backend.h"

CLN_BEGIN_C

typedef struct expression_backend {
  char unused;
} expression_backend;

extern const expression_backend cpu_expression_backend;
extern const expression_backend cuda_expression_backend; /* Only where CLN_WITH_CUDA is defined. */

CLN_END_C
#endif
