#include "cpu/window.h"

#include "cpu/each_row.h"

WINDOW_KERNELS(DEFINE_ROW_LOOP)

const window_backend cpu_window_backend = {.arrange = cpu_arrange,
                                           .pick_quantiles = cpu_pick_quantiles};
