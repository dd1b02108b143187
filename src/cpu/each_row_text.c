#include "cpu/each_row.h"

TEXT_KERNELS(DEFINE_ROW_LOOP)
