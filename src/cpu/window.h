/* The CPU's primitives of window_backend.h. */
#ifndef CLN_CPU_WINDOW_H
#define CLN_CPU_WINDOW_H

#include "cpu/primitives.h"
#include "window_backend.h"

__typeof__(*cpu_window_backend.arrange) cpu_arrange;
__typeof__(*cpu_window_backend.pick_quantiles) cpu_pick_quantiles;

#define ID_LAYOUT_CASE(layout, ...) \
  case layout: {                    \
    enum { ID_LAYOUT = layout };    \
    __VA_ARGS__;                    \
  } break;

/* Runs a statement with the constant ID_LAYOUT equal to the layout of some group ids. */
#define WITH_ID_LAYOUT(physical, ...)                \
  switch (physical) {                                \
    ID_LAYOUT_CASE(PHYSICAL_U8, __VA_ARGS__)         \
    ID_LAYOUT_CASE(PHYSICAL_U16, __VA_ARGS__)        \
    ID_LAYOUT_CASE(PHYSICAL_U32, __VA_ARGS__)        \
  default: ID_LAYOUT_CASE(PHYSICAL_U64, __VA_ARGS__) \
  }

#endif
