#include "cpu/each_row.h"
#include "move_backend.h"

MOVE_KERNELS(DEFINE_ROW_LOOP)
