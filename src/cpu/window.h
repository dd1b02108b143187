/* The CPU's primitives of window_backend.h. */
#ifndef CLN_CPU_WINDOW_H
#define CLN_CPU_WINDOW_H

#include "cpu/primitives.h"
#include "window_backend.h"

__typeof__(*cpu_window_backend.arrange) cpu_arrange;
__typeof__(*cpu_window_backend.pick_quantiles) cpu_pick_quantiles;

#endif
