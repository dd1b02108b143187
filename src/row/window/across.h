/* Aggregates across the columns of one row. */
#ifndef CLN_ROW_WINDOW_ACROSS_H
#define CLN_ROW_WINDOW_ACROSS_H

#include "row/window/running.h"

/* Returns as finish_group does. Argmin and argmax have the fold of min or max. */
typedef struct across_args {
  row_job job;
  fold_job fold; /* Of a column that stands for all of them. */
  finish_rule rule;
  const column_view *columns;
  int64_t count;
  void *out;
  bool wants_value;
} across_args;

typedef struct across_state {
  running_state values;
  int64_t best; /* The last column that changed the fold, plus 1. */
} across_state;

ROW_FN void across_add(const across_args *args, running_shape shape, across_state *state,
                       const column_view *view, int64_t column, int64_t row) {
  const uint64_t word = running_word(view, shape, row), before = state->values.cells[1];
  const bool is_nan = shape.kind == VALUE_FLOAT && args->fold.nan_is_null && word_is_nan(word);
  const bool present = view_valid(view, row) && !is_nan;
  running_add(&args->fold, shape, &state->values, present, word, row);
  if (shape.fold == FOLD_MIN || shape.fold == FOLD_MAX)
    state->best =
        present && (!state->best || state->values.cells[1] != before) ? column + 1 : state->best;
}

ROW_FN int64_t across_finish(const across_args *args, running_shape shape,
                             const across_state *state, int64_t row) {
  int128 value = 0;
  const int outcome = running_finish(&args->rule, shape, &state->values, &value);
  if (args->wants_value) return outcome == FINISH_VALUE && value != 0;
  if (args->rule.op >= CLN_ARGMIN) value = state->best - 1;
  if (args->out) running_store(args->out, args->rule.out_physical, row, value);
  return outcome;
}

ROW_FN int64_t across_shaped(const across_args *args, int64_t row, running_shape shape) {
  across_state state = {running_empty(), 0};
  for (int64_t i = 0; i < args->count; i++)
    across_add(args, shape, &state, &args->columns[i], i, row);
  return across_finish(args, shape, &state, row);
}

ROW_COLD int64_t across_shaped_rare(const across_args *args, int64_t row) {
  return across_shaped(args, row, shape_of(args->rule.fold, args->rule.kind));
}

ROW_FN int64_t across_row(const across_args *args, int64_t row) {
  RETURN_WITH_SHAPE(across_shaped, args, row, args->rule)
}

/* A map that reads `count` columns, laid end to end, a row at a time. */
typedef struct transposed_args {
  row_job job;
  int64_t rows, count;
  void *out;
  int32_t width;
} transposed_args;

ROW_FN int64_t transposed_row(const transposed_args *args, int64_t at) {
  store_integer(args->out, args->width, at,
                (uint64_t)(at % args->count * args->rows + at / args->count));
  return 1;
}

#endif
