/* Dates and times need no primitive, only their row kernels. */
#ifndef CLN_TIME_BACKEND_H
#define CLN_TIME_BACKEND_H

#include "backend.h"
#include "row/time/kernels.h"

CLN_BEGIN_C
TIME_KERNELS(DECLARE_ROW_KERNEL)
CLN_END_C

#endif
