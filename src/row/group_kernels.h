#ifndef CLN_ROW_GROUP_KERNELS_H
#define CLN_ROW_GROUP_KERNELS_H

#include "row/kernel.h"

#define GROUP_KERNELS(X)

#endif
