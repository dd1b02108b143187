#include "cuda/each_row.cuh"
#include "move_backend.h"

MOVE_KERNELS(DEFINE_ROW_LAUNCHER)
