#include "cuda/each_row.cuh"

TEXT_KERNELS(DEFINE_ROW_LAUNCHER)
