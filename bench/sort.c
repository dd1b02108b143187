/* sort, on the inputs of the targets and on shapes that trouble sorts. */
#include "bench.h"

/* clang-format off */
#define SORT_KINDS \
  "i64|f64|two|str|equal|few|repeats|sorted|reversed|shifted|hot|head|scales|ids|word|long"
typedef enum sort_kind {
  SORT_I64, SORT_F64, SORT_TWO, SORT_STR, SORT_EQUAL, SORT_FEW, SORT_REPEATS, SORT_SORTED,
  SORT_REVERSED, SORT_SHIFTED, SORT_HOT, SORT_HEAD, SORT_SCALES, SORT_IDS, SORT_WORD, SORT_LONG
} sort_kind;
/* clang-format on */

enum { FIRST_KEY_VALUES = 1000, LONGEST_TEXT = 32, ROWS_PER_VALUE = 100, HEAD_ROWS = 1000000 };

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_text(const int64_t *offsets, int64_t a, int64_t b) {
  int64_t i = offsets[a], j = offsets[b];
  for (; i < offsets[a + 1] && j < offsets[b + 1]; i++, j++)
    if (text_byte(i) != text_byte(j)) return ORDER(text_byte(i), text_byte(j));
  return ORDER(offsets[a + 1] - i, offsets[b + 1] - j);
}

/* The first key, or the number that a word spells. */
static int64_t leading_key(sort_kind kind, int64_t rows, int64_t i) {
  const uint64_t word = random_word(1, i);
  switch (kind) {
  case SORT_I64: return (int64_t)word;
  case SORT_TWO: return (int64_t)(word % FIRST_KEY_VALUES);
  case SORT_FEW: return (int64_t)(word % 10 * GOLDEN_RATIO);
  case SORT_REPEATS:
  case SORT_IDS: return (int64_t)(word % (uint64_t)(rows / ROWS_PER_VALUE + 1) * GOLDEN_RATIO);
  case SORT_SORTED: return i;
  case SORT_REVERSED: return rows - i;
  case SORT_SHIFTED: return (int64_t)(word << 32);
  case SORT_HOT: return random_below(3, i, 2) ? (int64_t)word : 7;
  case SORT_HEAD: return (int64_t)(i < HEAD_ROWS ? word : word >> 36);
  case SORT_SCALES: return (int64_t)word >> random_below(3, i, 64);
  case SORT_WORD:
  case SORT_LONG: return (int64_t)(word % (uint64_t)rows);
  default: return 0;
  }
}

static bool has_float_key(sort_kind kind) {
  return kind == SORT_F64 || kind == SORT_TWO || kind == SORT_IDS;
}

static uint64_t float_stream(sort_kind kind) { return kind == SORT_F64 ? 1 : 2; }

static int compare_numbers(sort_kind kind, int64_t rows, int64_t a, int64_t b) {
  const int64_t x = leading_key(kind, rows, a), y = leading_key(kind, rows, b);
  if (x != y || !has_float_key(kind)) return ORDER(x, y);
  return ORDER(random_unit(float_stream(kind), a), random_unit(float_stream(kind), b));
}

static const cln_table *sort_keys(sort_kind kind, int64_t rows) {
  const cln_column *keys[2];
  int64_t count = 0;
  if (kind == SORT_STR) {
    keys[count++] = text_column(rows, LONGEST_TEXT);
  } else if (kind != SORT_F64) {
    int64_t *numbers = host_array(rows, sizeof *numbers);
    PARALLEL
    for (int64_t i = 0; i < rows; i++) numbers[i] = leading_key(kind, rows, i);
    const key_form form = kind == SORT_TWO    ? DENSE_32
                          : kind == SORT_WORD ? WORD
                          : kind == SORT_LONG ? LONG_WORD
                                              : DENSE_64;
    keys[count++] = keep_column(key_column(form, rows, numbers, (null_rule){0}));
  }
  if (has_float_key(kind)) keys[count++] = unit_column(float_stream(kind), rows, (null_rule){0});
  return table_of(keys, count);
}

/* Rows that are in range and strictly ascend by key and number are also all different. */
double bench_sort(void) {
  read_choice("sort");
  const sort_kind kind = (sort_kind)read_choice(SORT_KINDS);
  const int64_t rows = read_number(0);
  const cln_table *keys = sort_keys(kind, rows);
  while (next_run()) must(cln_sorted_order(context, keys, NULL, false, &result.column));

  expect_equal("rows", cln_column_length(result.column), rows);
  const int64_t *order = download_keys(rows > INT32_MAX ? DENSE_64 : DENSE_32, result.column);
  const int64_t *offsets = kind == SORT_STR ? text_offsets(rows, LONGEST_TEXT) : NULL;
  int64_t wrong = 0;
  PARALLEL_SUM(wrong)
  for (int64_t i = 0; i < rows; i++) wrong += order[i] < 0 || order[i] >= rows;
  expect_equal("rows out of range", wrong, 0);
  PARALLEL_SUM(wrong)
  for (int64_t i = 1; i < rows; i++) {
    const int64_t a = order[i - 1], b = order[i];
    const int sign = offsets ? compare_text(offsets, a, b) : compare_numbers(kind, rows, a, b);
    wrong += sign > 0 || (sign == 0 && a >= b);
  }
  expect_equal("rows out of order", wrong, 0);
  return (double)rows;
}
