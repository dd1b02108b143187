/* Row kernels for keys, groups and aggregates. */
#ifndef CLN_ROW_GROUP_KERNELS_H
#define CLN_ROW_GROUP_KERNELS_H

#include "row/finish.h"
#include "row/keys.h"

/* clang-format off */
#define GROUP_KERNELS(X) \
  X(bit_of_code) \
  X(canonical_float) \
  X(mark_rows) \
  X(is_zero) \
  X(sample_key) \
  X(direct_id) \
  X(unpack_digit) \
  X(finish_group) \
  X(invert_order) \
  X(rank_of_group)
/* clang-format on */

/* The bit that `per_key` has for each row's dictionary index. */
typedef struct bit_of_code_args {
  row_job job;
  column_view codes;
  const uint8_t *per_key;
  int64_t null_code;
} bit_of_code_args;

ROW_FN int64_t bit_of_code_row(const bit_of_code_args *args, int64_t row) {
  return bit_at(args->per_key, view_valid(&args->codes, row) ? (int64_t)view_word(&args->codes, row)
                                                             : args->null_code);
}

/* Sets marks[numbers[row]] for the rows of `chosen`. The numbers are all different. */
typedef struct mark_rows_args {
  row_job job;
  const uint8_t *chosen;
  const int64_t *numbers;
  uint8_t *marks;
} mark_rows_args;

ROW_FN int64_t mark_rows_row(const mark_rows_args *args, int64_t row) {
  if (!args->chosen || bit_at(args->chosen, row)) args->marks[args->numbers[row]] = 1;
  return 1;
}

/* Whether a row's value is 0 or false. */
typedef struct is_zero_args {
  row_job job;
  column_view view;
  bool invert;
} is_zero_args;

ROW_FN int64_t is_zero_row(const is_zero_args *args, int64_t row) {
  return (view_word(&args->view, row) == 0) != args->invert;
}

/* Reads one row from each stretch of the keys. Returns whether the next row has the same word. */
typedef struct sample_key_args {
  row_job job;
  row_keys keys;
  uint64_t *words;
  uint8_t *classes;
} sample_key_args;

ROW_FN int64_t sample_key_row(const sample_key_args *args, int64_t index) {
  const int64_t stretch = args->keys.rows / args->job.rows;
  const int64_t row =
      index * stretch + (int64_t)hash_slot(hash_word((uint64_t)index + 1), (uint64_t)stretch);
  uint64_t word = 0, next = 0;
  key_class kind = KEY_ABSENT;
  for (int step = 1; step >= 0; step--) {
    next = word;
    kind = key_read(&args->keys, args->keys.form, min_i64(row + step, args->keys.rows - 1), &word);
  }
  args->words[index] = word;
  args->classes[index] = (uint8_t)kind;
  return kind == KEY_PRESENT && word == next;
}

/* A packed word as a group id, with all ones for a row that is left out. One job at a time. */
typedef struct direct_id_args {
  row_job job;
  row_keys keys;
  int64_t null_group;
  void *out;
  int32_t width;
} direct_id_args;

ROW_FN uint64_t direct_id_of(const direct_id_args *args, key_class kind, uint64_t word) {
  if (kind == KEY_PRESENT) return word;
  return kind == KEY_NULL ? (uint64_t)args->null_group : ~0ULL;
}

ROW_FN int64_t direct_id_row(const direct_id_args *args, int64_t row) {
  uint64_t word = 0;
  const key_class kind = key_pack(&args->keys, row, &word);
  store_integer(args->out, args->width, row, direct_id_of(args, kind, word));
  return 1;
}

/* One key column's value in each of some packed words. Returns whether it is valid, or the value of
 * a boolean if `wants_value` is set. */
typedef struct unpack_digit_args {
  row_job job;
  const void *words;
  uint64_t lowest, last_digit, stride, radix;
  void *out;
  int32_t word_width, physical, width;
  bool wants_value;
} unpack_digit_args;

ROW_FN int64_t unpack_digit_row(const unpack_digit_args *args, int64_t row) {
  uint64_t digit = (uint64_t)load_index(args->words, args->word_width, row);
  if (args->stride > 1) digit /= args->stride;
  if (digit >= args->radix) digit %= args->radix;
  const uint64_t word = word_of_ordinal(args->lowest + digit, args->physical);
  if (args->wants_value) return word == 1;
  if (args->out) store_integer(args->out, args->width, row, word);
  return digit <= args->last_digit;
}

/* Writes one zero and one NaN for all of them. Returns whether the row has a value. */
typedef struct canonical_float_args {
  row_job job;
  column_view view;
  void *out;
  bool nan_is_null;
} canonical_float_args;

ROW_FN int64_t canonical_float_row(const canonical_float_args *args, int64_t row) {
  const uint64_t ordinal = ordinal_of(view_word(&args->view, row), PHYSICAL_F64);
  store_word(args->out, args->view.physical, row, word_of_ordinal(ordinal, PHYSICAL_F64));
  return !view_missing(&args->view, row, args->nan_is_null);
}

/* Which groups become output rows, and where their sizes are. */
typedef struct group_choice {
  const void *slots;     /* NULL takes every group. */
  const uint64_t *sizes; /* NULL if no aggregate needs them. */
  /* Lists or offsets, one for each group, if the groups are segments; else PHYSICAL_NULL. */
  column_view segments;
  int32_t slot_width;
} group_choice;

/* One aggregate of each group, with -1 stored for null. Returns whether it is valid, or its value
 * if `wants_value` is set, which is how a boolean's bits are written. */
typedef struct finish_group_args {
  row_job job;
  finish_rule rule;
  group_choice groups;
  const uint64_t *states;
  column_view codes; /* If given, the row that a fold kept is turned into its dictionary index. */
  void *out;
  int32_t cells;
  bool wants_value;
} finish_group_args;

ROW_FN int64_t finish_group_row(const finish_group_args *args, int64_t row) {
  const group_choice *groups = &args->groups;
  const column_view *segments = &groups->segments;
  const bool segmented = segments->physical != PHYSICAL_NULL;
  const int64_t group = groups->slots ? load_index(groups->slots, groups->slot_width, row) : row;
  int64_t size = groups->sizes ? (int64_t)groups->sizes[group] : 1;
  if (segmented) size = view_start(segments, row + 1) - view_start(segments, row);
  int128 value = 0;
  const int outcome =
      segmented && !view_valid(segments, row)
          ? FINISH_NULL
          : aggregate_finish(&args->rule, args->states + group * args->cells, size, &value);
  if (segmented && args->rule.op >= CLN_ARGMIN)
    value -= view_start(segments, row) - view_start(segments, 0);
  if (args->codes.values && outcome == FINISH_VALUE)
    value = view_word(&args->codes, (int64_t)value);
  if (args->wants_value) return outcome == FINISH_VALUE && value != 0;
  if (args->out)
    store_wide(args->out, args->rule.out_physical, row, outcome == FINISH_VALUE ? value : -1);
  return outcome;
}

/* ranks[slots[order[i]]] = i, where a NULL `order` or `slots` changes nothing. Rows store to
 * different places, because both are one-to-one. */
typedef struct invert_order_args {
  row_job job;
  const void *order, *slots;
  int64_t *ranks;
  int32_t order_width, slot_width;
} invert_order_args;

ROW_FN int64_t invert_order_row(const invert_order_args *args, int64_t row) {
  const int64_t place = args->order ? load_index(args->order, args->order_width, row) : row;
  args->ranks[args->slots ? load_index(args->slots, args->slot_width, place) : place] = row;
  return 1;
}

/* The number that `ranks` has for each row's group. Returns whether the row has a group. */
typedef struct rank_of_group_args {
  row_job job;
  group_ids ids;
  const void *ranks;
  void *out;
  int32_t rank_width, width;
} rank_of_group_args;

ROW_FN int64_t rank_of_group_row(const rank_of_group_args *args, int64_t row) {
  const int64_t group = group_of_row(&args->ids, row);
  store_integer(args->out, args->width, row,
                group < 0 ? 0 : (uint64_t)load_index(args->ranks, args->rank_width, group));
  return group >= 0;
}

#endif
