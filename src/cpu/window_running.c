#include "cpu/each_row.h"
#include "window_backend.h"

RUNNING_KERNELS(DEFINE_ROW_LOOP)
