/* The CPU's primitives of window_backend.h. */
#ifndef CLN_CPU_WINDOW_H
#define CLN_CPU_WINDOW_H

#include "cpu/primitives.h"
#include "window_backend.h"

__typeof__(*cpu_window_backend.arrange) cpu_arrange;
__typeof__(*cpu_window_backend.pick_quantiles) cpu_pick_quantiles;
__typeof__(*cpu_window_backend.accumulate) cpu_accumulate;
__typeof__(*cpu_window_backend.slides_alone) cpu_slides_alone;
/* Runs a tile of the kernel `slide`, where cpu_slides_alone holds. */
void cpu_slide_alone(const slide_args *slide, cpu_tile chunks);

/* A bit for each of up to 64 rows of a plain column that has a value. */
ROW_FN uint64_t present_rows(const fold_job *fold, int64_t first, int64_t count) {
  const column_view *view = &fold->values;
  const int64_t at = view->offset + first;
  uint64_t nans = 0;
  if (fold->nan_is_null && view->physical == PHYSICAL_F64)
    for (int64_t i = 0; i < count; i++)
      nans |= bit_if(word_is_nan(load_word(view->values, PHYSICAL_F64, at + i)), i);
  else if (fold->nan_is_null)
    for (int64_t i = 0; i < count; i++)
      nans |= bit_if(isnan(((const float *)view->values)[at + i]), i);
  return load_bits(view->validity, at, at + count) & ~nans;
}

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
