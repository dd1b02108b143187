/* The row kernels of reshaping and covariance. */
#ifndef CLN_RESHAPE_BACKEND_H
#define CLN_RESHAPE_BACKEND_H

#include "backend.h"
#include "row/covariance_kernels.h"
#include "row/reshape_kernels.h"

CLN_BEGIN_C

RESHAPE_KERNELS(DECLARE_ROW_KERNEL)
LIGHT_COVARIANCE_KERNELS(DECLARE_ROW_KERNEL)
HEAVY_COVARIANCE_KERNELS(DECLARE_ROW_KERNEL)

CLN_END_C
#endif
