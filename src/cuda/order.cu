#include "cuda/each_row.cuh"
#include "order_backend.h"

TIE_KERNELS(DEFINE_ROW_LAUNCHER)
ORDER_KERNELS(DEFINE_ROW_LAUNCHER)
