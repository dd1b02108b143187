#include "cuda/each_row.cuh"

VALUE_KERNELS(DEFINE_ROW_LAUNCHER)
