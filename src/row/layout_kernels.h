/* Row kernels on a column's layout: row numbers, offsets and validity. */
#ifndef CLN_ROW_LAYOUT_KERNELS_H
#define CLN_ROW_LAYOUT_KERNELS_H

#include "row/kernel.h"
#include "row/sort_word.h"

// clang-format off
#define LAYOUT_KERNELS(X) \
  X(sequence) X(check_offsets) X(check_indices) X(is_present) X(valid_rows) X(measure_spans) \
  X(span_bounds) X(list_element) X(fixed_elements) X(any_in_span) X(remap_indices) X(sort_word)
// clang-format on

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

/* A row map that keeps each valid row in place and has -1 for each null. */
typedef struct valid_rows_args {
  row_job job;
  column_view view;
  void *out;
  int32_t width;
} valid_rows_args;

ROW_FN int64_t valid_rows_row(const valid_rows_args *args, int64_t row) {
  store_integer(args->out, args->width, row, view_valid(&args->view, row) ? (uint64_t)row : ~0ULL);
  return 1;
}

/* Row numbers that may be unchecked. NULL `indices` take the rows in order. */
typedef struct row_numbers {
  const void *indices;
  int64_t source_rows;
  int32_t width;
} row_numbers;

/* Gives -1 for a number that is out of range. */
ROW_FN int64_t source_row(const row_numbers *map, int64_t row) {
  if (!map->indices) return row;
  const int64_t source = load_index(map->indices, map->width, row);
  return (uint64_t)source < (uint64_t)map->source_rows ? source : -1;
}

/* The start and length of the string or list in each mapped row; a null has length 0. With
 * `outer`, an empty span has length 1 and start -1. Returns the length. */
typedef struct measure_spans_args {
  row_job job;
  column_view view;
  row_numbers map;
  int64_t *starts; /* May be NULL. */
  void *lengths;
  int32_t length_width;
  bool outer;
} measure_spans_args;

ROW_FN int64_t measure_spans_row(const measure_spans_args *args, int64_t row) {
  const int64_t source = source_row(&args->map, row);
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
  int64_t *out; /* May be NULL. */
} list_element_args;

ROW_FN int64_t list_element_row(const list_element_args *args, int64_t row) {
  const int64_t start = view_start(&args->view, row),
                length = view_start(&args->view, row + 1) - start;
  const int64_t place = args->index < 0 ? args->index + length : args->index;
  const bool found = view_valid(&args->view, row) && place >= 0 && place < length;
  if (args->out) args->out[row] = found ? start + place : -1;
  return found;
}

/* The child row of each element of the mapped fixed-size lists, or -1. */
typedef struct fixed_elements_args {
  row_job job;
  column_view view;
  row_numbers map;
  void *out;
  int32_t width;
} fixed_elements_args;

ROW_FN int64_t fixed_elements_row(const fixed_elements_args *args, int64_t row) {
  const int64_t list = row / args->view.list_size, source = source_row(&args->map, list);
  const int64_t place = row - list * args->view.list_size;
  const int64_t element = source < 0 ? -1 : view_start(&args->view, source) + place;
  store_integer(args->out, args->width, row, (uint64_t)element);
  return 1;
}

/* Whether any of a list's elements has its bit set. Element e has bit `e + shift`. */
typedef struct any_in_span_args {
  row_job job;
  column_view view;
  const uint8_t *bits;
  int64_t shift;
} any_in_span_args;

ROW_FN int64_t any_in_span_row(const any_in_span_args *args, int64_t row) {
  const int64_t end = view_start(&args->view, row + 1) + args->shift;
  for (int64_t at = view_start(&args->view, row) + args->shift; at < end; at += 64)
    if (load_bits(args->bits, at, end)) return 1;
  return 0;
}

/* Replaces each index i with row i of `codes`. Returns whether both are valid. */
typedef struct remap_indices_args {
  row_job job;
  column_view view, codes;
  void *out;
  int32_t width;
} remap_indices_args;

ROW_FN int64_t remap_indices_row(const remap_indices_args *args, int64_t row) {
  const int64_t index = (int64_t)view_word(&args->view, row);
  const bool valid = view_valid(&args->view, row) && view_valid(&args->codes, index);
  store_integer(args->out, args->width, row, valid ? view_word(&args->codes, index) : 0);
  return valid;
}

#endif
