/* The state of one fold that a single thread keeps, for windows and for aggregates across a row.
 * Functions take a `running_shape` of constants, so that the state stays in registers. */
#ifndef CLN_ROW_WINDOW_RUNNING_H
#define CLN_ROW_WINDOW_RUNNING_H

#include "row/finish.h"
#include "row/window/means.h"

typedef struct running_shape {
  int fold, kind;
} running_shape;

/* Returns `function(args, row, shape)`, with a constant shape if it is a common one. The others
 * share `function##_rare(args, row)`. */
#define RUNNING_CASE(function, args, row, fold, kind) \
  case 4 * (fold) + (kind):                           \
    return function(args, row, shape_of(fold, kind));
#define RETURN_WITH_SHAPE(function, args, row, rule)             \
  switch (4 * (rule).fold + (rule).kind) {                       \
    RUNNING_CASE(function, args, row, FOLD_MISSING, VALUE_FLOAT) \
    RUNNING_CASE(function, args, row, FOLD_SUM, VALUE_FLOAT)     \
    RUNNING_CASE(function, args, row, FOLD_MIN, VALUE_FLOAT)     \
    RUNNING_CASE(function, args, row, FOLD_MAX, VALUE_FLOAT)     \
    RUNNING_CASE(function, args, row, FOLD_MOMENTS, VALUE_FLOAT) \
    RUNNING_CASE(function, args, row, FOLD_PRODUCT, VALUE_FLOAT) \
    RUNNING_CASE(function, args, row, FOLD_SUM, VALUE_INTEGER)   \
    RUNNING_CASE(function, args, row, FOLD_MIN, VALUE_INTEGER)   \
    RUNNING_CASE(function, args, row, FOLD_MAX, VALUE_INTEGER)   \
    RUNNING_CASE(function, args, row, FOLD_SUM, VALUE_WIDE)      \
  default: return function##_rare(args, row);                    \
  }

ROW_FN running_shape shape_of(int fold, int kind) {
  const running_shape shape = {fold, kind};
  return shape;
}

typedef struct running_state {
  int64_t size;
  uint64_t cells[1 + MAX_FOLD_CELLS]; /* The rows without a value, then the fold's cells. */
} running_state;

/* A sum of floats has a second cell, with the values scaled down for a mean. */
ROW_FN bool sums_floats(running_shape shape) {
  return shape.fold == FOLD_SUM && shape.kind == VALUE_FLOAT;
}

ROW_FN int running_cells(running_shape shape) {
  return 1 + fold_cells(shape.fold, shape.kind) + sums_floats(shape);
}

ROW_FN running_state running_empty(void) {
  const running_state state = {0, {0}};
  return state;
}

ROW_FN void running_add(const fold_job *job, running_shape shape, running_state *state,
                        bool present, uint64_t word, int64_t row) {
  state->size++;
  state->cells[0] += !present;
  if (!present || shape.fold == FOLD_MISSING) return;
  fold_update(job, shape.fold, shape.kind, state->cells + 1, 1, word, row, false);
  if (sums_floats(shape))
    cell_add_double(state->cells + 2, double_of_bits(word) / MEAN_SCALE, false);
}

ROW_FN void running_merge(const fold_job *job, running_shape shape, running_state *state,
                          const running_state *more) {
  state->size += more->size; /* NOLINT(clang-analyzer-core.uninitialized.Assign): see `earlier`. */
  state->cells[0] += more->cells[0];
  fold_merge(job, shape.fold, shape.kind, state->cells + 1, 1, more->cells + 1, 1, false);
  if (sums_floats(shape)) cell_add_double(state->cells + 2, double_of_bits(more->cells[2]), false);
}

/* As aggregate_finish. */
ROW_FN int running_finish(const finish_rule *planned, running_shape shape,
                          const running_state *state, int128 *out) {
  finish_rule rule = *planned;
  rule.fold = (uint8_t)shape.fold, rule.kind = (uint8_t)shape.kind;
  rule.counts_missing = true, rule.cell = 1;
  const int outcome = aggregate_finish(&rule, state->cells, state->size, out);
  if (!sums_floats(shape) || word_is_finite(state->cells[1]) || rule.op != CLN_MEAN ||
      outcome != FINISH_VALUE)
    return outcome;
  const double count = (double)(state->size - (int64_t)state->cells[0]);
  return finish_double(double_of_bits(state->cells[2]) / count * MEAN_SCALE, out);
}

/* A row's word, as a double if the shape's kind is a float. */
ROW_FN uint64_t running_word(const column_view *view, running_shape shape, int64_t row) {
  const int physical = view->physical;
  if (physical == (shape.kind == VALUE_FLOAT ? PHYSICAL_F64 : PHYSICAL_I64))
    return ((const uint64_t *)view->values)[view->offset + row];
  const uint64_t word = view_word(view, row);
  if (shape.kind != VALUE_FLOAT || is_float(physical)) return word;
  return bits_of_double(physical == PHYSICAL_U64 ? (double)word : (double)(int64_t)word);
}

ROW_FN void running_store(void *out, int physical, int64_t row, int128 value) {
  if (physical == PHYSICAL_F64 || physical == PHYSICAL_I64)
    ((uint64_t *)out)[row] = (uint64_t)value;
  else
    store_wide(out, physical, row, value);
}

#endif
