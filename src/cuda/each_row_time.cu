#include "cuda/each_row.cuh"
#include "time_backend.h"

TIME_KERNELS(DEFINE_ROW_LAUNCHER)
