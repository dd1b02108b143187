#include "cpu/each_row.h"
#include "cpu/window.h"

/* These loops are long and use no vectors, so clones would only treble the time to build them. */
#undef CPU_CLONES
#define CPU_CLONES

enum { ACROSS_ROWS = 256 };

typedef enum running_kernel { RUNNING_KERNELS(KERNEL_ID) } running_kernel;

DEFINE_ROWS(chunk_total)
DEFINE_ROWS(slide)

/* Sets what the input of `slide_floats` already holds, for the compiler to see. */
ROW_FN slide_input as_floats(slide_input input, int fold) {
  input.totals = NULL, input.heads = NULL;
  input.fold.values.physical = input.rule.out_physical = PHYSICAL_F64;
  input.rule.fold = (uint8_t)fold, input.rule.kind = VALUE_FLOAT;
  return input;
}

ROW_FN void slide_floats_as(running_kernel kernel, const void *job, int fold, cpu_tile tile) {
  if (kernel == KERNEL_slide) {
    slide_args args = *(const slide_args *)job;
    args.input = as_floats(args.input, fold);
    slide_rows(args, tile);
  } else {
    chunk_total_args args = *(const chunk_total_args *)job;
    args.input = as_floats(args.input, fold);
    chunk_total_rows(args, tile);
  }
}

/* The lowest level of a float64 column without groups. */
ROW_FN bool slide_floats(running_kernel kernel, const void *job, cpu_tile tile) {
  if (kernel == KERNEL_slide && cpu_slides_alone(job)) {
    cpu_slide_alone(job, tile);
    return true;
  }
  const slide_input *input = kernel == KERNEL_slide ? &((const slide_args *)job)->input
                                                    : &((const chunk_total_args *)job)->input;
  if (input->totals || input->heads || input->fold.values.physical != PHYSICAL_F64 ||
      input->rule.out_physical != PHYSICAL_F64)
    return false;
  switch (input->rule.fold) {
  case FOLD_SUM: slide_floats_as(kernel, job, FOLD_SUM, tile); return true;
  case FOLD_MIN: slide_floats_as(kernel, job, FOLD_MIN, tile); return true;
  case FOLD_MAX: slide_floats_as(kernel, job, FOLD_MAX, tile); return true;
  case FOLD_MOMENTS: slide_floats_as(kernel, job, FOLD_MOMENTS, tile); return true;
  default: return false;
  }
}

DEFINE_TILE(chunk_total, slide_floats)
DEFINE_TILE(slide, slide_floats)

ROW_FN void add_column(const across_args *args, running_shape shape, across_state *restrict states,
                       column_view view, int64_t column, int64_t first, int64_t count) {
  for (int64_t i = 0; i < count; i++) across_add(args, shape, &states[i], &view, column, first + i);
}

/* Walks a block of rows down one column after another, so that memory is read in order. */
ROW_FN bool across_blocks(const across_args *given, cpu_tile tile, running_shape shape) {
  const across_args args = *given;
  row_tally tally = {.fault = -1};
  across_state states[ACROSS_ROWS];
  for (int64_t first = tile.begin; first < tile.end; first += ACROSS_ROWS) {
    const int64_t count = min_i64(ACROSS_ROWS, tile.end - first);
    memset(states, 0, sizeof states);
    for (int64_t column = 0; column < args.count; column++) {
      column_view view = args.columns[column];
      if (view.physical != PHYSICAL_F64) {
        add_column(&args, shape, states, view, column, first, count);
        continue;
      }
      view.physical = PHYSICAL_F64;
      add_column(&args, shape, states, view, column, first, count);
    }
    for (int64_t at = 0; at < count; at += 64) {
      uint64_t positive = 0, faulty = 0;
      for (int64_t i = 0; i < min_i64(64, count - at); i++) {
        const int64_t result = across_finish(&args, shape, &states[at + i], first + at + i);
        positive |= bit_if(result > 0, i);
        faulty |= bit_if(result == ROW_FAULT, i);
      }
      tally_word(&args.job, &tally, first + at, positive, faulty);
    }
  }
  tally_report(&args.job, &tally, tile);
  return true;
}

static bool across_blocks_rare(const across_args *args, cpu_tile tile) {
  return across_blocks(args, tile, shape_of(args->rule.fold, args->rule.kind));
}

static bool across_in_blocks(const across_args *args, cpu_tile tile) {
  RETURN_WITH_SHAPE(across_blocks, args, tile, args->rule)
}

static void across_tile(const void *jobs, cpu_tile tile) {
  across_in_blocks((const across_args *)jobs + tile.job, tile);
}

/* A tile has fewer rows the more columns there are. */
cln_status cpu_rows_across(call_scope *call, const void *jobs, int64_t count) {
  const across_args *first = jobs;
  for (const across_args *args = first; args < first + count; args++) {
    if (args->job.zeros) *args->job.zeros = 0;
    if (args->job.fault) *args->job.fault = -1;
  }
  const int64_t size = cpu_tile_size(call, round_up(TILE_ROWS / first->count + 1, ACROSS_ROWS));
  return cpu_for_jobs(call, &first->job.rows, sizeof *first, count, size, across_tile, jobs);
}
