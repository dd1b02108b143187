#include "cuda/each_row.cuh"
#include "window_backend.h"

RUNNING_KERNELS(DEFINE_ROW_LAUNCHER)
