/* Every row kernel, by family. A back end builds each family in a file of its own. */
#ifndef CLN_ROW_KERNELS_H
#define CLN_ROW_KERNELS_H

#include "row/group_kernels.h"
#include "row/layout_kernels.h"
#include "row/text/kernels.h"
#include "row/value_kernels.h"

#define ROW_KERNELS(X) LAYOUT_KERNELS(X) GROUP_KERNELS(X) VALUE_KERNELS(X) TEXT_KERNELS(X)

typedef enum row_kernel {
#define KERNEL_ID(name) KERNEL_##name,
  ROW_KERNELS(KERNEL_ID)
#undef KERNEL_ID
} row_kernel;

#endif
