#include "cpu/each_row.h"

GROUP_KERNELS(DEFINE_ROW_LOOP)
