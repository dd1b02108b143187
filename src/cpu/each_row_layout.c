#include "cpu/each_row.h"

LAYOUT_KERNELS(DEFINE_ROW_LOOP)
