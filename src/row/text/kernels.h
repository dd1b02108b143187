#ifndef CLN_ROW_TEXT_KERNELS_H
#define CLN_ROW_TEXT_KERNELS_H

#include "row/kernel.h"

#define TEXT_KERNELS(X)

#endif
