#include "cuda/each_row.cuh"
#include "order_backend.h"

ORDER_KERNELS(DEFINE_ROW_LAUNCHER)
