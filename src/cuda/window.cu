#include "cuda/each_row.cuh"
#include "cuda/window.cuh"

WINDOW_KERNELS(DEFINE_ROW_LAUNCHER)

const window_backend cuda_window_backend = {gpu_arrange, gpu_pick_quantiles, gpu_accumulate};
