#ifndef CLN_ROW_VALUE_KERNELS_H
#define CLN_ROW_VALUE_KERNELS_H

#include "row/kernel.h"

#define VALUE_KERNELS(X)

#endif
