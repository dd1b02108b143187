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

ROW_FN int64_t across_shaped(const across_args *args, int64_t row, running_shape shape) {
  running_state state = running_empty();
  int64_t best = -1;
  for (int64_t i = 0; i < args->count; i++) {
    const column_view *view = &args->columns[i];
    const uint64_t word = running_word(view, shape, row), before = state.cells[1];
    const bool is_nan = shape.kind == VALUE_FLOAT && args->fold.nan_is_null && word_is_nan(word);
    const bool present = view_valid(view, row) && !is_nan;
    running_add(&args->fold, shape, &state, present, word, row);
    best = present && (best < 0 || state.cells[1] != before) ? i : best;
  }
  int128 value = 0;
  const int outcome = running_finish(&args->rule, shape, &state, &value);
  if (args->wants_value) return outcome == FINISH_VALUE && value != 0;
  if (args->rule.op >= CLN_ARGMIN) value = best;
  if (args->out) running_store(args->out, args->rule.out_physical, row, value);
  return outcome;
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
