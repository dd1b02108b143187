/* sort. */
#include "bench.h"

typedef enum sort_kind { SORT_I64, SORT_F64, SORT_TWO, SORT_STR } sort_kind;

enum { FIRST_KEY_VALUES = 1000, LONGEST_TEXT = 32 };

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_text(const int64_t *offsets, int64_t a, int64_t b) {
  int64_t i = offsets[a], j = offsets[b];
  for (; i < offsets[a + 1] && j < offsets[b + 1]; i++, j++)
    if (text_byte(i) != text_byte(j)) return ORDER(text_byte(i), text_byte(j));
  return ORDER(offsets[a + 1] - i, offsets[b + 1] - j);
}

static int compare_numbers(sort_kind kind, int64_t a, int64_t b) {
  if (kind == SORT_I64) return ORDER((int64_t)random_word(1, a), (int64_t)random_word(1, b));
  if (kind == SORT_F64) return ORDER(random_unit(1, a), random_unit(1, b));
  const int first =
      ORDER(random_below(1, a, FIRST_KEY_VALUES), random_below(1, b, FIRST_KEY_VALUES));
  return first ? first : ORDER(random_unit(2, a), random_unit(2, b));
}

static const cln_table *sort_keys(sort_kind kind, int64_t rows) {
  const cln_column *keys[2];
  if (kind == SORT_I64) keys[0] = word_column(1, rows);
  if (kind == SORT_F64) keys[0] = unit_column(1, rows, (null_rule){0});
  if (kind == SORT_STR) keys[0] = text_column(rows, LONGEST_TEXT);
  if (kind != SORT_TWO) return table_of(keys, 1);
  int32_t *first = host_array(rows, sizeof *first);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) first[i] = (int32_t)random_below(1, i, FIRST_KEY_VALUES);
  keys[0] = keep_column(flat_column(CLN_INT32, rows, first, (null_rule){0}));
  keys[1] = unit_column(2, rows, (null_rule){0});
  return table_of(keys, 2);
}

/* Rows that are in range and strictly ascend by key and number are also all different. */
double bench_sort(void) {
  read_choice("sort");
  const sort_kind kind = (sort_kind)read_choice("i64|f64|two|str");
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
    const int sign = offsets ? compare_text(offsets, a, b) : compare_numbers(kind, a, b);
    wrong += sign > 0 || (sign == 0 && a >= b);
  }
  expect_equal("rows out of order", wrong, 0);
  return (double)rows;
}
