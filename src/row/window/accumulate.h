/* The common cumulative aggregates, faster than slide.h gives them. A thread walks a stretch of 64
 * rows twice: once for its total, and again from the state of all the stretches before it. */
#ifndef CLN_ROW_WINDOW_ACCUMULATE_H
#define CLN_ROW_WINDOW_ACCUMULATE_H

#include "row/window/slide.h"

enum { STRETCH_ROWS = 64 };

#ifdef __CUDACC__
#define CHUNK_UNROLL ROW_UNROLL
#else
#define CHUNK_UNROLL _Pragma("GCC unroll 8")
#endif

/* Without `before`, `out` gets the stretches' totals. With it, `out` gets the results and the
 * kernel returns how many are null. `out` and the input's heads are padded to whole stretches. */
typedef struct accumulate_args {
  row_job job;
  slide_input input;
  const uint64_t *before;
  uint64_t *out, *validity;
} accumulate_args;

/* Whether every row that has a value has a result, of 8 bytes, that one fold's cells give. */
ROW_FN bool can_accumulate(const slide_input *input) {
  const finish_rule *rule = &input->rule;
  const bool floats = rule->out_physical == PHYSICAL_F64 && rule->kind == VALUE_FLOAT,
             integers = rule->out_physical == PHYSICAL_I64 && rule->kind == VALUE_INTEGER;
  const bool extreme = rule->op == CLN_MIN || rule->op == CLN_MAX;
  return (rule->op == CLN_PRODUCT ? floats
                                  : (rule->op == CLN_SUM || extreme) && (floats || integers)) &&
         input->fold.values.physical != PHYSICAL_NULL && !input->finite_floats &&
         !rule->keep_nulls && rule->min_count <= 1;
}

ROW_COLD void read_narrow_chunk(const column_view *view, int64_t first, int64_t count,
                                uint64_t *words) {
  for (int k = 0; k < SLIDE_CHUNK; k++) words[k] = k < count ? view_word(view, first + k) : 0;
}

ROW_FN void read_chunk(const column_view *view, int physical, int64_t first, int64_t count,
                       uint64_t *words) {
  uint64_t narrow[SLIDE_CHUNK]; /* Kept apart, so that `words` can be registers. */
  if (view->physical == physical && count >= SLIDE_CHUNK) {
    CHUNK_UNROLL
    for (int k = 0; k < SLIDE_CHUNK; k++)
      words[k] = ((const uint64_t *)view->values)[view->offset + first + k];
    return;
  }
  read_narrow_chunk(view, first, count, narrow);
  CHUNK_UNROLL
  for (int k = 0; k < SLIDE_CHUNK; k++) words[k] = narrow[k];
}

ROW_FN void write_chunk(uint64_t *out, const uint64_t *words) {
  CHUNK_UNROLL
  for (int k = 0; k < SLIDE_CHUNK; k += 2) {
#ifdef __CUDA_ARCH__
    *(ulonglong2 *)(out + k) = make_ulonglong2(words[k], words[k + 1]);
#else
    out[k] = words[k], out[k + 1] = words[k + 1];
#endif
  }
}

ROW_FN int64_t accumulate_as(const accumulate_args *args, int64_t stretch, int op, int fold,
                             int kind, bool writes) {
  const running_shape shape = shape_of(fold, kind);
  const slide_input *input = &args->input;
  const column_view view = input->fold.values;
  fold_job job;
  finish_rule rule;
  memset(&job, 0, sizeof job), memset(&rule, 0, sizeof rule);
  job.values.physical = rule.out_physical = kind == VALUE_FLOAT ? PHYSICAL_F64 : PHYSICAL_I64;
  rule.op = (uint8_t)op, rule.or_identity = true;

  const int64_t first = stretch * STRETCH_ROWS, count = min_i64(STRETCH_ROWS, input->count - first);
  uint64_t valid = load_bits(view.validity, view.offset + first, view.offset + input->count);
  run_state run = writes ? load_run(args->before, shape, stretch) : run_empty();
  bool overflows = false;
  ROW_ROLLED
  for (int at = 0; at < count; at += SLIDE_CHUNK) {
    uint64_t words[SLIDE_CHUNK];
    read_chunk(&input->fold.values, job.values.physical, first + at, count - at, words);
    const uint64_t heads = input->heads ? ((const uint64_t *)input->heads)[(first + at) / 8] : 0;
    unsigned present = (unsigned)(valid >> at) & 0xFF, nans = 0;
    run.has_head |= heads != 0;
    CHUNK_UNROLL
    for (int k = 0; k < SLIDE_CHUNK; k++) {
      if (heads >> 8 * k & 1) run.rows = running_empty();
      if (kind == VALUE_FLOAT && input->fold.nan_is_null && word_is_nan(words[k])) nans |= 1U << k;
      if ((present & ~nans) >> k & 1)
        fold_update(&job, fold, kind, run.rows.cells + 1, 1, words[k], 0, false);
      run.rows.size = run.rows.cells[0] = 0; /* No result here depends on these. */
      int128 value = 0;
      overflows |= writes && running_finish(&rule, shape, &run.rows, &value) == FINISH_OVERFLOW;
      words[k] = (uint64_t)value;
    }
    valid &= ~((uint64_t)nans << at);
    if (writes) write_chunk(args->out + first + at, words);
  }
  if (!writes) {
    store_run(args->out, shape, stretch, &run);
    return 0;
  }
  args->validity[stretch] = valid;
  return overflows ? ROW_FAULT : count - count_ones(valid);
}

ROW_FN int64_t accumulate_op(const accumulate_args *args, int64_t stretch, int op, int fold) {
  const bool floats = op == CLN_PRODUCT || args->input.rule.kind == VALUE_FLOAT;
  if (args->before)
    return floats ? accumulate_as(args, stretch, op, fold, VALUE_FLOAT, true)
                  : accumulate_as(args, stretch, op, fold, VALUE_INTEGER, true);
  return floats ? accumulate_as(args, stretch, op, fold, VALUE_FLOAT, false)
                : accumulate_as(args, stretch, op, fold, VALUE_INTEGER, false);
}

ROW_FN int64_t accumulate_row(const accumulate_args *args, int64_t stretch) {
  switch (args->input.rule.op) {
  case CLN_SUM: return accumulate_op(args, stretch, CLN_SUM, FOLD_SUM);
  case CLN_MIN: return accumulate_op(args, stretch, CLN_MIN, FOLD_MIN);
  case CLN_MAX: return accumulate_op(args, stretch, CLN_MAX, FOLD_MAX);
  default: return accumulate_op(args, stretch, CLN_PRODUCT, FOLD_PRODUCT);
  }
}

#endif
