#include "cuda/each_row.cuh"
#include "window_backend.h"

/* With more blocks, the states that a thread keeps on its stack would not fit the L1 cache. */
template <> constexpr int QUEUED_ROW_BLOCKS<slide_args> = 2;

RUNNING_KERNELS(DEFINE_ROW_LAUNCHER)
