/* The primitives of operations along the rows of a group. backend.h's rules hold here. */
#ifndef CLN_WINDOW_BACKEND_H
#define CLN_WINDOW_BACKEND_H

#include "backend.h"

CLN_BEGIN_C

typedef struct window_backend {
  char unused;
} window_backend;

extern const window_backend cpu_window_backend;
extern const window_backend cuda_window_backend; /* Only where CLN_WITH_CUDA is defined. */

CLN_END_C
#endif
