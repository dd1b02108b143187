/* Row kernels on values: comparisons, logic, nulls and casts. */
#ifndef CLN_ROW_VALUE_KERNELS_H
#define CLN_ROW_VALUE_KERNELS_H

#include "row/kernel.h"
#include "row/number/parse.h"
#include "row/number/print.h"

/* clang-format off */
#define VALUE_KERNELS(X) \
  X(compare_alike) X(compare_mixed) X(logic) X(is_missing) X(fill_values) X(fill_sources) \
  X(cast_number) X(convert_key) X(parse_number) X(print_number)
/* clang-format on */

/* A column, or one value that stands for every row. */
typedef struct operand {
  column_view view;
  int64_t row_bits; /* All ones, or 0 for one value: a row number is masked with it. */
} operand;

/* ---- Comparisons ---- */

enum { WHEN_LESS = 1, WHEN_EQUAL = 2, WHEN_GREATER = 4, WHEN_MISSING = 8 };

typedef struct compare_args {
  row_job job;
  operand left, right;
  cast_rule rule;   /* From the left type to the right. */
  uint8_t accepted; /* The WHEN_ outcomes that give true. */
  bool nan_is_missing;
} compare_args;

typedef compare_args compare_alike_args, compare_mixed_args;

ROW_FN int64_t compare_operands(const compare_args *args, int64_t row, bool alike) {
  const column_view *left = &args->left.view, *right = &args->right.view;
  const int64_t left_row = row & args->left.row_bits, right_row = row & args->right.row_bits;
  if (view_missing(left, left_row, args->nan_is_missing) ||
      view_missing(right, right_row, args->nan_is_missing))
    return (args->accepted & WHEN_MISSING) != 0;
  const int order =
      alike ? values_compare(left, left_row, right, right_row)
            : mixed_order(view_wide(left, left_row), view_wide(right, right_row), &args->rule);
  return args->accepted >> (order + 1) & 1;
}

/* For values that are ordered the same way once they are loaded. */
ROW_FN int64_t compare_alike_row(const compare_args *args, int64_t row) {
  return compare_operands(args, row, true);
}

/* For other numbers and times. */
ROW_FN int64_t compare_mixed_row(const compare_args *args, int64_t row) {
  return compare_operands(args, row, false);
}

/* ---- Logic ---- */

typedef enum logic_rule { LOGIC_AND, LOGIC_OR, LOGIC_XOR, LOGIC_FIRST_KNOWN } logic_rule;

/* Here a row is 64 booleans. Returns how many of them are null. NULL values are all true. */
typedef struct logic_args {
  row_job job;
  operand left, right;
  int64_t length;
  uint64_t *values, *validity; /* Either may be NULL. */
  logic_rule rule;
} logic_args;

ROW_FN uint64_t operand_word(const operand *side, const void *bitmap, int64_t word,
                             int64_t length) {
  const uint8_t *bits = (const uint8_t *)bitmap;
  const int64_t offset = side->view.offset;
  if (!side->row_bits) return !bits || bit_at(bits, offset) ? ~0ULL : 0;
  return load_bits(bits, offset + 64 * word, offset + length);
}

ROW_FN int64_t logic_row(const logic_args *args, int64_t row) {
  const operand *left = &args->left, *right = &args->right;
  const uint64_t x = operand_word(left, left->view.values, row, args->length);
  const uint64_t y = operand_word(right, right->view.values, row, args->length);
  const uint64_t x_known = operand_word(left, left->view.validity, row, args->length);
  const uint64_t y_known = operand_word(right, right->view.validity, row, args->length);
  uint64_t value = x ^ y, known = x_known & y_known;
  if (args->rule == LOGIC_AND) {
    value = x & y;
    known |= (x_known & ~x) | (y_known & ~y);
  } else if (args->rule == LOGIC_OR) {
    value = x | y;
    known |= (x_known & x) | (y_known & y);
  } else if (args->rule == LOGIC_FIRST_KNOWN) {
    value = (x & x_known) | (y & ~x_known);
    known = x_known | y_known;
  }
  const uint64_t inside = low_bits((int)min_i64(64, args->length - 64 * row));
  if (args->values) args->values[row] = value & known & inside;
  if (args->validity) args->validity[row] = known & inside;
  return count_ones(~known & inside);
}

/* ---- Nulls ---- */

/* What makes a row missing. For a dictionary, `view` has the indices. */
typedef struct missing_rule {
  column_view view, keys;
  bool dictionary, nan_is_null;
} missing_rule;

ROW_FN bool row_missing(const missing_rule *rule, int64_t row) {
  if (view_missing(&rule->view, row, rule->nan_is_null)) return true;
  return rule->dictionary &&
         view_missing(&rule->keys, (int64_t)view_word(&rule->view, row), rule->nan_is_null);
}

typedef struct is_missing_args {
  row_job job;
  missing_rule rule;
} is_missing_args;

ROW_FN int64_t is_missing_row(const is_missing_args *args, int64_t row) {
  return row_missing(&args->rule, row);
}

/* For fixed-width values. Returns whether the result is valid. */
typedef struct fill_values_args {
  row_job job;
  column_view view;
  operand fill;
  void *out;
  bool nan_is_null;
} fill_values_args;

ROW_FN int64_t fill_values_row(const fill_values_args *args, int64_t row) {
  const bool missing = view_missing(&args->view, row, args->nan_is_null);
  const int64_t fill_row = row & args->fill.row_bits;
  store_wide(args->out, args->view.physical, row,
             missing ? view_wide(&args->fill.view, fill_row) : view_wide(&args->view, row));
  return !missing || view_valid(&args->fill.view, fill_row);
}

/* Where each row's value lies once the fill has been put after the column. */
typedef struct fill_sources_args {
  row_job job;
  missing_rule rule;
  int64_t fill_row_bits;
  void *out;
  int32_t width;
} fill_sources_args;

ROW_FN int64_t fill_sources_row(const fill_sources_args *args, int64_t row) {
  const int64_t filler = args->job.rows + (row & args->fill_row_bits);
  store_integer(args->out, args->width, row,
                (uint64_t)(row_missing(&args->rule, row) ? filler : row));
  return 1;
}

/* ---- Casts ---- */

/* Returns whether the result is valid. Booleans take a second job, which returns their values. */
typedef struct cast_args {
  row_job job;
  column_view view;
  cast_rule rule;
  void *out; /* NULL for booleans. */
  bool returns_value, null_on_error, nan_is_null;
} cast_args;

typedef cast_args cast_number_args, parse_number_args;

ROW_FN int64_t finish_cast(const cast_args *args, int64_t row, bool present, bool converted,
                           int128 value) {
  if (args->returns_value) return converted && value;
  if (args->out) store_wide(args->out, args->rule.to.physical, row, converted ? value : 0);
  return present && !converted && !args->null_on_error ? ROW_FAULT : converted;
}

ROW_FN int64_t cast_number_row(const cast_args *args, int64_t row) {
  const column_view *view = &args->view;
  if (view_missing(view, row, args->nan_is_null)) return finish_cast(args, row, false, false, 0);
  int128 value = 0;
  const bool fits = cast_value(view_wide(view, row), &args->rule, &value);
  return finish_cast(args, row, true, fits, value);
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

ROW_FN int64_t parse_number_row(const cast_args *args, int64_t row) {
  if (!view_valid(&args->view, row)) return finish_cast(args, row, false, false, 0);
  const byte_span text = view_bytes(&args->view, row);
  int128 value = 0;
  const bool parsed = parse_text(text.data, text.size, &args->rule, &value) == PARSED;
  return finish_cast(args, row, true, parsed, value);
}

/* Runs twice: to write `lengths`, then to write `out` at `offsets`. Returns the length. */
typedef struct print_number_args {
  row_job job;
  column_view view;
  cast_rule rule;
  int32_t *lengths;
  const void *offsets;
  uint8_t *out;
  int32_t offset_width;
  bool nan_is_null;
} print_number_args;

ROW_FN int64_t print_number_row(const print_number_args *args, int64_t row) {
  uint8_t *out = args->out ? args->out + load_index(args->offsets, args->offset_width, row) : NULL;
  const bool missing = view_missing(&args->view, row, args->nan_is_null);
  const int size = missing ? 0 : print_value(out, &args->view, row, &args->rule);
  if (!out) args->lengths[row] = size;
  return size;
}

#endif
