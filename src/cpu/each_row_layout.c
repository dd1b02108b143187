#include "cpu/constants.h"
#include "cpu/each_row.h"

enum { SPANS_AHEAD = 32 };

typedef enum layout_kernel { LAYOUT_KERNELS(KERNEL_ID) } layout_kernel;

LAYOUT_KERNELS(DEFINE_ROWS)

ROW_FN void measure_and_fetch(measure_spans_args args, int map_width, cpu_tile tile) {
  args.map.width = map_width;
  args.view.offset_width = args.length_width = 4;
  args.view.physical = PHYSICAL_BYTES;
  args.outer = false;
  const int32_t *offsets = (const int32_t *)args.view.offsets + args.view.offset;
  int64_t total = 0;
  for (int64_t row = tile.begin; row < tile.end; row++) {
    __builtin_prefetch(offsets + source_row(&args.map, min_i64(row + SPANS_AHEAD, tile.end - 1)));
    total += measure_spans_row(&args, row);
  }
  cpu_add(args.job.total, total);
}

/* A gather of strings or lists reads their offsets at random, and wants only the total. */
ROW_FN bool measure_gathered_spans(const measure_spans_args *args, cpu_tile tile) {
  if (!args->map.indices || !args->starts || !args->view.offsets || args->view.offset_width != 4 ||
      args->length_width != 4 || args->outer || args->job.bits || args->job.zeros)
    return false;
  if (args->map.width == 4)
    measure_and_fetch(*args, 4, tile);
  else
    measure_and_fetch(*args, 8, tile);
  return true;
}

ROW_FN bool check_narrow_indices(check_indices_args args, cpu_tile tile) {
  if (args.view.validity) {
    if (args.width != 4) return false;
    args.width = 4;
    IF_AMONG(args.view.physical, PHYSICAL_I8, PHYSICAL_I32, PHYSICAL_I64,
             check_indices_rows(args, tile);
             return true);
    return false;
  }

  args.view.validity = NULL;
  if (!args.out) args.width = 4;
  IF_AMONG(args.view.physical, PHYSICAL_I8, PHYSICAL_I16, PHYSICAL_I32,
           IF_AMONG(args.width, 1, 2, 4, check_indices_rows(args, tile); return true));
  return false;
}

ROW_FN bool remap_full_indices(remap_indices_args args, cpu_tile tile) {
  if (args.view.validity || args.codes.validity || args.codes.physical != PHYSICAL_I32)
    return false;
  args.view.validity = args.codes.validity = NULL;
  args.codes.physical = PHYSICAL_I32;
  IF_AMONG(args.view.physical, PHYSICAL_I8, PHYSICAL_I16, PHYSICAL_I32,
           IF_AMONG(args.width, 1, 2, 4, remap_indices_rows(args, tile); return true));
  return false;
}

ROW_FN bool run_common_layouts(layout_kernel kernel, const void *args, cpu_tile tile) {
  if (kernel == KERNEL_measure_spans) return measure_gathered_spans(args, tile);
  if (kernel == KERNEL_check_indices)
    return check_narrow_indices(*(const check_indices_args *)args, tile);
  return kernel == KERNEL_remap_indices &&
         remap_full_indices(*(const remap_indices_args *)args, tile);
}

#define DEFINE_LAYOUT_TILE(name) DEFINE_TILE(name, run_common_layouts)
LAYOUT_KERNELS(DEFINE_LAYOUT_TILE)
