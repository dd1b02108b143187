#include "cpu/window.h"

#include "cpu/each_row.h"

typedef enum window_kernel { WINDOW_KERNELS(KERNEL_ID) } window_kernel;

WINDOW_KERNELS(DEFINE_ROWS)

ROW_FN bool find_values(const has_value_args *args, cpu_tile tile) {
  if (job_has_codes(&args->column) || args->column.values.physical == PHYSICAL_NULL) return false;
  row_tally tally = {.fault = -1};
  for (int64_t first = tile.begin; first < tile.end; first += 64)
    tally_word(&args->job, &tally, first,
               present_rows(&args->column, first, min_i64(64, tile.end - first)), 0);
  tally_report(&args->job, &tally, tile);
  return true;
}

/* An ungrouped fill: a row that is present is its own source, so only the others are looked up. */
ROW_FN bool fill_gaps(source_in_group_args args, cpu_tile tile) {
  if (args.groups.starts || !args.present.bits || args.groups.width != 4) return false;
  for (int64_t first = tile.begin; first < tile.end; first += 64) {
    const int64_t count = min_i64(64, tile.end - first);
    for (int64_t i = 0; i < count; i++) ((int32_t *)args.out)[first + i] = (int32_t)(first + i);
    for (uint64_t gaps = ~args.present.bits[first / 64] & low_bits((int)count); gaps;
         gaps &= gaps - 1)
      source_in_group_row(&args, first + trailing_zeros(gaps));
  }
  return true;
}

ROW_FN bool shift_ungrouped(source_in_group_args args, cpu_tile tile) {
  if (args.groups.starts || args.present.bits || args.groups.width != 4) return false;
  args.groups.starts = NULL, args.present.bits = NULL, args.groups.width = 4;
  for (int64_t row = tile.begin; row < tile.end; row++) source_in_group_row(&args, row);
  return true;
}

ROW_FN void number_as(group_number_args args, int physical, cpu_tile tile) {
  args.ids.view.physical = (uint8_t)physical, args.ids.view.validity = NULL;
  args.to = NULL, args.width = 4;
  for (int64_t row = tile.begin; row < tile.end; row++) group_number_row(&args, row);
}

ROW_FN bool number_plain_ids(const group_number_args *args, cpu_tile tile) {
  if (args->to || args->ids.view.validity || !args->ids.view.values || args->width != 4)
    return false;
  WITH_ID_LAYOUT(args->ids.view.physical, number_as(*args, ID_LAYOUT, tile))
  return true;
}

ROW_FN bool by_words(window_kernel kernel, const void *job, cpu_tile tile) {
  if (kernel == KERNEL_group_number) return number_plain_ids(job, tile);
  if (kernel == KERNEL_has_value) return find_values(job, tile);
  const source_in_group_args *sources = job;
  return kernel == KERNEL_source_in_group &&
         (fill_gaps(*sources, tile) || shift_ungrouped(*sources, tile));
}

#define DEFINE_WINDOW_TILE(name) DEFINE_TILE(name, by_words)
WINDOW_KERNELS(DEFINE_WINDOW_TILE)

const window_backend cpu_window_backend = {.arrange = cpu_arrange,
                                           .pick_quantiles = cpu_pick_quantiles,
                                           .accumulate = cpu_accumulate,
                                           .slides_alone = cpu_slides_alone};
