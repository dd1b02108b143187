#include "cpu/each_row.h"

VALUE_KERNELS(DEFINE_ROW_LOOP)
