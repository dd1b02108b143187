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
ROW_FN bool measure_gathered_spans(layout_kernel kernel, const void *job, cpu_tile tile) {
  if (kernel != KERNEL_measure_spans) return false;
  const measure_spans_args *args = job;
  if (!args->map.indices || !args->starts || !args->view.offsets || args->view.offset_width != 4 ||
      args->length_width != 4 || args->outer || args->job.bits || args->job.zeros)
    return false;
  if (args->map.width == 4)
    measure_and_fetch(*args, 4, tile);
  else
    measure_and_fetch(*args, 8, tile);
  return true;
}

#define DEFINE_LAYOUT_TILE(name) DEFINE_TILE(name, measure_gathered_spans)
LAYOUT_KERNELS(DEFINE_LAYOUT_TILE)
