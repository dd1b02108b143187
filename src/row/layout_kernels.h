/* Row kernels on a column's layout: row numbers, offsets and validity. */
#ifndef CLN_ROW_LAYOUT_KERNELS_H
#define CLN_ROW_LAYOUT_KERNELS_H

#include "row/kernel.h"

#define LAYOUT_KERNELS(X) \
  X(sequence)             \
  X(check_offsets) X(check_indices) X(is_present) X(measure_spans) X(span_bounds) X(list_element)

typedef struct sequence_args {
  row_job job;
  uint64_t start, step;
  void *out;
  int32_t width;
} sequence_args;

ROW_FN int64_t sequence_row(const sequence_args *args, int64_t row) {
  store_integer(args->out, args->width, row, args->start + (uint64_t)row * args->step);
  return 1;
}

/* Faults where a row's span runs backwards or leaves 0 to `limit`. */
typedef struct check_offsets_args {
  row_job job;
  column_view view;
  int64_t limit;
} check_offsets_args;

ROW_FN int64_t check_offsets_row(const check_offsets_args *args, int64_t row) {
  const int64_t start = view_start(&args->view, row), end = view_start(&args->view, row + 1);
  return start < 0 || end < start || end > args->limit ? ROW_FAULT : 1;
}

/* Faults on an integer that is not below `limit`. If `out` is set, also writes the integers as a
 * row map, with -1 for null. Returns whether the row is valid. */
typedef struct check_indices_args {
  row_job job;
  column_view view;
  int64_t limit;
  void *out;
  int32_t width;
} check_indices_args;

ROW_FN int64_t check_indices_row(const check_indices_args *args, int64_t row) {
  const bool valid = view_valid(&args->view, row);
  const uint64_t index = view_word(&args->view, row);
  const bool inside = index < (uint64_t)args->limit;
  if (args->out) store_integer(args->out, args->width, row, valid && inside ? index : ~0ULL);
  if (!valid) return 0;
  return inside ? 1 : ROW_FAULT;
}

/* Whether a row has a value, and is also valid in `within` if that has a validity mask. */
typedef struct is_present_args {
  row_job job;
  column_view view, within;
  bool nan_is_null;
} is_present_args;

ROW_FN int64_t is_present_row(const is_present_args *args, int64_t row) {
  return !view_missing(&args->view, row, args->nan_is_null) &&
         (!args->within.validity || view_valid(&args->within, row));
}

/* The start and length of the string or list in each mapped row; a null has length 0. With
 * `outer`, an empty span has length 1 and start -1. Returns the length. */
typedef struct measure_spans_args {
  row_job job;
  column_view view;
  const void *map; /* NULL takes the rows in order. */
  int64_t *starts; /* May be NULL. */
  void *lengths;
  int32_t map_width, length_width;
  bool outer;
} measure_spans_args;

ROW_FN int64_t measure_spans_row(const measure_spans_args *args, int64_t row) {
  const int64_t source = args->map ? load_index(args->map, args->map_width, row) : row;
  int64_t start = -1, length = 0;
  if (source >= 0 && view_valid(&args->view, source)) {
    start = view_start(&args->view, source);
    length = view_start(&args->view, source + 1) - start;
  }
  if (args->starts) args->starts[row] = length ? start : -1;
  if (args->outer && !length) length = 1;
  store_integer(args->lengths, args->length_width, row, (uint64_t)length);
  return length;
}

/* The offset at each of some row numbers. */
typedef struct span_bounds_args {
  row_job job;
  column_view view;
  const int64_t *at; /* NULL reads row 0, then row `last`. */
  int64_t last;
  int64_t *out;
} span_bounds_args;

ROW_FN int64_t span_bounds_row(const span_bounds_args *args, int64_t row) {
  args->out[row] = view_start(&args->view, args->at ? args->at[row] : row * args->last);
  return 1;
}

/* The child row of each list's element `index`, or -1. */
typedef struct list_element_args {
  row_job job;
  column_view view;
  int64_t index;
  int64_t *out;
} list_element_args;

ROW_FN int64_t list_element_row(const list_element_args *args, int64_t row) {
  const int64_t start = view_start(&args->view, row),
                length = view_start(&args->view, row + 1) - start;
  const int64_t place = args->index < 0 ? args->index + length : args->index;
  const bool found = view_valid(&args->view, row) && place >= 0 && place < length;
  args->out[row] = found ? start + place : -1;
  return found;
}

#endif
