/* Row kernels on values, for what expressions cannot fuse, for keys, and for host arrays. */
#ifndef CLN_ROW_VALUE_KERNELS_H
#define CLN_ROW_VALUE_KERNELS_H

#include "row/kernel.h"
#include "row/keys.h"
#include "row/number/parse.h"
#include "row/number/print.h"

#define VALUE_KERNELS(X) X(order_nested) X(convert_key) X(print_number) X(deal)

/* Writes the order of two nested values. Returns whether both are valid. */
typedef struct order_nested_args {
  row_job job;
  row_keys sides[2];
  int8_t *out;
} order_nested_args;

ROW_FN int64_t order_nested_row(const order_nested_args *args, int64_t row) {
  const key_node *left = key_nodes(&args->sides[0]), *right = key_nodes(&args->sides[1]);
  args->out[row] = (int8_t)nested_compare(left, row, right, row, 0, false);
  return view_valid(&left->view, row) && view_valid(&right->view, row);
}

/* Converts a key to the other side's type. Returns whether that holds it exactly. */
typedef struct convert_key_args {
  row_job job;
  column_view view;
  cast_rule rule;
  void *out;
  int32_t physical;
} convert_key_args;

ROW_FN int64_t convert_key_row(const convert_key_args *args, int64_t row) {
  const int128 key = view_wide(&args->view, row);
  int128 value = 0;
  const bool fits = cast_value(key, &args->rule, &value);
  store_wide(args->out, args->physical, row, value);
  return fits && mixed_order(key, value, &args->rule) == 0;
}

/* Runs twice: to write `lengths`, then to write `out` at `offsets`. Returns the length. */
typedef struct print_number_args {
  row_job job;
  column_view view;
  cast_rule rule;
  int32_t *lengths;
  float_digits *kept;
  const void *offsets;
  uint8_t *out;
  int32_t offset_width;
} print_number_args;

ROW_FN int64_t print_number_row(const print_number_args *args, int64_t row) {
  uint8_t *out = args->out ? args->out + load_index(args->offsets, args->offset_width, row) : NULL;
  const int size = view_valid(&args->view, row)
                       ? print_value(out, &args->view, row, &args->rule, args->kept)
                       : 0;
  if (!out) args->lengths[row] = size;
  return size;
}

enum { DEALT_COLUMNS = 8 };

/* Copies a row's values to their columns, so many at once that its cache line is read only once. */
typedef struct deal_args {
  row_job job;
  const void *from;
  void *out[DEALT_COLUMNS]; /* NULL past the last column. */
  int64_t step;             /* Values from one row to the next. */
  int32_t width;
} deal_args;

ROW_FN void deal_as(int physical, int words, const deal_args *args, int64_t row) {
  for (int i = 0; i < DEALT_COLUMNS; i++)
    for (int word = 0; args->out[i] && word < words; word++)
      store_word(args->out[i], physical, row * words + word,
                 load_word(args->from, physical, (row * args->step + i) * words + word));
}

ROW_FN int64_t deal_row(const deal_args *args, int64_t row) {
  switch (args->width) {
  case 1: deal_as(PHYSICAL_U8, 1, args, row); break;
  case 2: deal_as(PHYSICAL_U16, 1, args, row); break;
  case 4: deal_as(PHYSICAL_U32, 1, args, row); break;
  case 8: deal_as(PHYSICAL_U64, 1, args, row); break;
  default: deal_as(PHYSICAL_U64, 2, args, row);
  }
  return 0;
}

#endif
