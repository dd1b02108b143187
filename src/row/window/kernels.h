/* The row kernels of windows and ordered aggregates. */
#ifndef CLN_ROW_WINDOW_KERNELS_H
#define CLN_ROW_WINDOW_KERNELS_H

#include "row/window/across.h"
#include "row/window/means.h"
#include "row/window/places.h"
#include "row/window/quantile.h"
#include "row/window/slide.h"

/* clang-format off */
#define WINDOW_KERNELS(X) \
  X(group_number) X(chosen_starts) X(chosen_count) X(mark_heads) X(has_value) \
  X(present_edge) X(source_in_group) X(place_in_group) X(transposed) X(finish_quantile) \
  X(scale_down) X(mend_mean) 
/* These are built once for each common fold, so they have files of their own. */
#define RUNNING_KERNELS(X) X(chunk_total) X(slide) X(across)
/* clang-format on */

#endif
