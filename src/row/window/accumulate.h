/* The common cumulative aggregates, faster than slide.h gives them. A thread walks a stretch of 64
 * rows twice: once for its total, and again from the state of all the stretches before it. */
#ifndef CLN_ROW_WINDOW_ACCUMULATE_H
#define CLN_ROW_WINDOW_ACCUMULATE_H

#include "row/window/slide.h"

enum { STRETCH_ROWS = 64 };

#ifdef __CUDACC__
#define CHUNK_UNROLL ROW_UNROLL
#define BRANCHES_ARE_CHEAP false
#else
#define CHUNK_UNROLL _Pragma("GCC unroll 8")
#define BRANCHES_ARE_CHEAP true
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

ROW_COLD void read_narrow_chunk(const void *values, int physical, int64_t first, int64_t count,
                                uint64_t *words) {
  if (count >= SLIDE_CHUNK && physical == PHYSICAL_I32)
    for (int k = 0; k < SLIDE_CHUNK; k++) words[k] = load_word(values, PHYSICAL_I32, first + k);
  else if (count >= SLIDE_CHUNK && physical == PHYSICAL_F32)
    for (int k = 0; k < SLIDE_CHUNK; k++) words[k] = load_word(values, PHYSICAL_F32, first + k);
  else
    for (int k = 0; k < SLIDE_CHUNK; k++)
      words[k] = k < count ? load_word(values, physical, first + k) : 0;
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
  read_narrow_chunk(view->values, view->physical, view->offset + first, count, narrow);
  CHUNK_UNROLL
  for (int k = 0; k < SLIDE_CHUNK; k++) words[k] = narrow[k];
}

ROW_FN uint64_t nans_among(const uint64_t *words) {
  bool some = !BRANCHES_ARE_CHEAP;
  uint64_t nans = 0;
  CHUNK_UNROLL
  for (int k = 0; k < SLIDE_CHUNK; k += 2)
    some |= isnan(double_of_bits(words[k]) + double_of_bits(words[k + 1]));
  if (!some) return 0;
  CHUNK_UNROLL
  for (int k = 0; k < SLIDE_CHUNK; k++) nans |= (uint64_t)word_is_nan(words[k]) << k;
  return nans;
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

/* The first cell of a fold, which is all that these need. An integer sum wraps in it: the first
 * sum that does not fit is an error, and sets the top bit of `overflow`. */
typedef struct walk {
  uint64_t cell, overflow;
} walk;

/* Replaces each word that is present with the aggregate so far. */
ROW_FN void walk_chunk(running_shape shape, walk *state, unsigned present, uint64_t heads,
                       uint64_t *words) {
  const int physical = shape.kind == VALUE_FLOAT ? PHYSICAL_F64 : PHYSICAL_I64;
  CHUNK_UNROLL
  for (int k = 0; k < SLIDE_CHUNK; k++) {
    const uint64_t before = heads >> 8 * k & 1 ? 0 : state->cell, word = words[k];
    uint64_t cell = before;
    if (shape.fold == FOLD_MIN || shape.fold == FOLD_MAX) {
      const uint64_t flip = shape.fold == FOLD_MIN ? ~0ULL : 0;
      cell_raise(&cell, ordinal_of(word, physical) ^ flip, false);
      words[k] = word_of_ordinal(cell ^ flip, physical);
    } else if (shape.fold == FOLD_PRODUCT) {
      multiply_double(&cell, double_of_bits(word), false);
      words[k] = cell ^ DOUBLE_ONE;
    } else if (shape.kind == VALUE_FLOAT) {
      cell_add_double(&cell, double_of_bits(word), false);
      words[k] = cell;
    } else {
      words[k] = cell += word;
      state->overflow |= present >> k & 1 ? (before ^ cell) & (word ^ cell) : 0;
    }
    state->cell = present >> k & 1 ? cell : before;
  }
}

ROW_FN int64_t accumulate_as(const accumulate_args *args, int64_t stretch, running_shape shape,
                             bool writes) {
  const slide_input *input = &args->input;
  const column_view *view = &input->fold.values;
  const int physical = shape.kind == VALUE_FLOAT ? PHYSICAL_F64 : PHYSICAL_I64;
  const int64_t first = stretch * STRETCH_ROWS, count = min_i64(STRETCH_ROWS, input->count - first);
  uint64_t valid = load_bits(view->validity, view->offset + first, view->offset + input->count);
  run_state total = run_empty();
  walk state = {writes ? load_run(args->before, shape, stretch).rows.cells[1] : 0, 0};
  ROW_ROLLED
  for (int at = 0; at < count; at += SLIDE_CHUNK) {
    uint64_t words[SLIDE_CHUNK];
    read_chunk(view, physical, first + at, count - at, words);
    const uint64_t heads = input->heads ? ((const uint64_t *)input->heads)[(first + at) / 8] : 0;
    if (shape.kind == VALUE_FLOAT && input->fold.nan_is_null) valid &= ~(nans_among(words) << at);
    const unsigned present = (unsigned)(valid >> at) & 0xFF;
    total.has_head |= heads != 0;
    if (BRANCHES_ARE_CHEAP && present == 0xFF && !heads)
      walk_chunk(shape, &state, 0xFF, 0, words);
    else
      walk_chunk(shape, &state, present, heads, words);
    if (writes) write_chunk(args->out + first + at, words);
  }
  if (!writes) {
    total.rows.cells[1] = state.cell;
    store_run(args->out, shape, stretch, &total);
    return 0;
  }
  args->validity[stretch] = valid;
  return state.overflow & SIGN_BIT ? ROW_FAULT : count - count_ones(valid);
}

ROW_FN int64_t accumulate_fold(const accumulate_args *args, int64_t stretch, int fold) {
  const running_shape floats = shape_of(fold, VALUE_FLOAT),
                      integers = shape_of(fold, VALUE_INTEGER);
  if (fold == FOLD_PRODUCT || args->input.rule.kind == VALUE_FLOAT)
    return args->before ? accumulate_as(args, stretch, floats, true)
                        : accumulate_as(args, stretch, floats, false);
  return args->before ? accumulate_as(args, stretch, integers, true)
                      : accumulate_as(args, stretch, integers, false);
}

ROW_FN int64_t accumulate_row(const accumulate_args *args, int64_t stretch) {
  switch (args->input.rule.op) {
  case CLN_SUM: return accumulate_fold(args, stretch, FOLD_SUM);
  case CLN_MIN: return accumulate_fold(args, stretch, FOLD_MIN);
  case CLN_MAX: return accumulate_fold(args, stretch, FOLD_MAX);
  default: return accumulate_fold(args, stretch, FOLD_PRODUCT);
  }
}

#endif
