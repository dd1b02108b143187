/* The common cumulative aggregates, faster than slide.h gives them. Each stretch of rows is
 * walked twice: once for its total, and again from the state of all the stretches before it. */
#ifndef CLN_ROW_WINDOW_ACCUMULATE_H
#define CLN_ROW_WINDOW_ACCUMULATE_H

#include "row/window/slide.h"

enum { STRETCH_ROWS = 1024 };

#ifdef __CUDACC__
#define CHUNK_UNROLL ROW_UNROLL
#else
#define CHUNK_UNROLL _Pragma("GCC unroll 8")
#endif

/* `results` and the input's heads are padded to a multiple of 64 rows. */
typedef struct accumulate_job {
  slide_input input;
  uint64_t *totals;       /* A run_state for each stretch. */
  const uint64_t *before; /* For each, that of all the stretches before it. */
  uint64_t *results;
  uint8_t *validity;
  int64_t *null_count, *fault; /* Host. The second gets a row near an overflow, or -1. */
} accumulate_job;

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

ROW_FN int accumulated_physical(running_shape shape) {
  return shape.kind == VALUE_FLOAT ? PHYSICAL_F64 : PHYSICAL_I64;
}

/* The first cell of a fold, which is all that these need. An integer sum wraps in it: the first
 * sum that does not fit is an error, and sets the top bit of `overflow`. */
typedef struct walk {
  uint64_t cell, overflow;
} walk;

/* Replaces each word that is present with the aggregate so far. */
ROW_FN void walk_chunk(running_shape shape, walk *state, unsigned present, uint64_t heads,
                       uint64_t *words) {
  const int physical = accumulated_physical(shape);
  CHUNK_UNROLL
  for (int k = 0; k < SLIDE_CHUNK; k++) {
    const uint64_t before = state->cell & ((heads >> 8 * k & 1) - 1),
                   counts = -(uint64_t)(present >> k & 1), word = words[k] & counts;
    uint64_t cell = before;
    if (shape.fold == FOLD_MIN || shape.fold == FOLD_MAX) {
      const uint64_t flip = shape.fold == FOLD_MIN ? ~0ULL : 0;
      cell_raise(&cell, (ordinal_of(word, physical) ^ flip) & counts, false);
      words[k] = word_of_ordinal(cell ^ flip, physical);
    } else if (shape.fold == FOLD_PRODUCT) {
      multiply_double(&cell, double_of_bits(word | (DOUBLE_ONE & ~counts)), false);
      words[k] = cell ^ DOUBLE_ONE;
    } else if (shape.kind == VALUE_FLOAT) {
      cell_add_double(&cell, double_of_bits(word), false);
      words[k] = cell;
    } else {
      words[k] = cell += word;
      state->overflow |= (before ^ cell) & (word ^ cell);
    }
    state->cell = cell;
  }
}

/* A byte for each of the chunk's rows. */
ROW_FN uint64_t chunk_heads(const slide_input *input, int64_t first) {
  return input->heads ? ((const uint64_t *)input->heads)[first / SLIDE_CHUNK] : 0;
}

ROW_FN walk walk_from(const accumulate_job *job, running_shape shape, int64_t stretch,
                      bool writes) {
  const walk state = {writes && stretch ? load_run(job->before, shape, stretch).rows.cells[1] : 0,
                      0};
  return state;
}

ROW_FN void store_total(const accumulate_job *job, running_shape shape, int64_t stretch,
                        uint64_t cell, bool has_head) {
  run_state total = run_empty();
  total.rows.cells[1] = cell, total.has_head = has_head;
  store_run(job->totals, shape, stretch, &total);
}

#define ACCUMULATE_CASE(fold, kind, ...)              \
  case 4 * (fold) + (kind): {                         \
    const running_shape SHAPE = shape_of(fold, kind); \
    __VA_ARGS__;                                      \
  } break;

/* Runs a statement with the constant SHAPE equal to that of a rule that can_accumulate. */
#define WITH_ACCUMULATED_SHAPE(rule, ...)                          \
  switch (4 * (rule).fold + (rule).kind) {                         \
    ACCUMULATE_CASE(FOLD_SUM, VALUE_FLOAT, __VA_ARGS__)            \
    ACCUMULATE_CASE(FOLD_MIN, VALUE_FLOAT, __VA_ARGS__)            \
    ACCUMULATE_CASE(FOLD_MAX, VALUE_FLOAT, __VA_ARGS__)            \
    ACCUMULATE_CASE(FOLD_SUM, VALUE_INTEGER, __VA_ARGS__)          \
    ACCUMULATE_CASE(FOLD_MIN, VALUE_INTEGER, __VA_ARGS__)          \
    ACCUMULATE_CASE(FOLD_MAX, VALUE_INTEGER, __VA_ARGS__)          \
  default: ACCUMULATE_CASE(FOLD_PRODUCT, VALUE_FLOAT, __VA_ARGS__) \
  }

#endif
