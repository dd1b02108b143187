/* semi, anti and contains. */
#include "sides.h"

enum { HAYSTACK_ROWS = 1000 };

const cln_column *side_column(const sides *join, bool left) {
  const int64_t rows = left ? join->left_rows : join->right_rows;
  const null_rule nulls = left ? join->left_nulls : join->right_nulls;
  const cln_column *known =
      recall("side %d %d %ld %ld %ld", left, join->form, rows, join->keys, nulls.percent);
  if (known) return known;
  int64_t *keys = host_array(rows, sizeof *keys);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) keys[i] = left ? left_key(join, i) : right_key(join, i);
  return remember(key_column(join->form, rows, keys, nulls));
}

/* Whether each left row has a match. */
static const bool *expected_matches(const sides *join, int64_t *count) {
  bool *present = host_zeros(join->right_rows, sizeof *present);
  PARALLEL
  for (int64_t i = 0; i < join->right_rows; i++)
    if (!is_null(join->right_nulls, i))
      __atomic_store_n(&present[right_key(join, i)], true, __ATOMIC_RELAXED);
  bool *matches = host_array(join->left_rows, sizeof *matches);
  int64_t total = 0;
  PARALLEL_SUM(total)
  for (int64_t i = 0; i < join->left_rows; i++) {
    const int64_t key = left_key(join, i);
    matches[i] = key < join->right_rows && !is_null(join->left_nulls, i) && present[key];
    total += matches[i];
  }
  *count = total;
  return matches;
}

sides read_sides(void) {
  sides join = {.left_nulls.stream = 3, .right_nulls.stream = 4};
  const int type = read_choice("i32|i64|str|longstr");
  if (type < 2) {
    join.form = (key_form)(2 * type + read_choice("dense|sparse"));
    join.left_nulls.percent = join.right_nulls.percent = read_number(0);
  } else {
    join.form = type == 2 ? WORD : LONG_WORD;
  }
  join.left_rows = read_number(0);
  join.right_rows = join.keys = read_number(1);
  return join;
}

double bench_join(void) {
  const bool semi = read_choice("semi|anti") == 0;
  const sides join = read_sides();
  const cln_column *columns[] = {side_column(&join, true), side_column(&join, false)};
  const cln_table *left = table_of(&columns[0], 1), *right = table_of(&columns[1], 1);
  while (next_run())
    must(cln_membership_join(context, left, right, semi ? CLN_SEMI : CLN_ANTI, NULL,
                             &result.column));

  int64_t matched = 0, wrong = 0;
  const bool *matches = expected_matches(&join, &matched);
  const int64_t count = cln_column_length(result.column);
  expect_equal("rows", count, semi ? matched : join.left_rows - matched);
  const int64_t *rows =
      download_keys(join.left_rows > INT32_MAX ? DENSE_64 : DENSE_32, result.column);
  PARALLEL_SUM(wrong)
  for (int64_t i = 0; i < count; i++)
    wrong += (uint64_t)rows[i] >= (uint64_t)join.left_rows || matches[rows[i]] != semi ||
             (i && rows[i] <= rows[i - 1]);
  expect_equal("wrong rows", wrong, 0);
  return (double)count;
}

double bench_contains(void) {
  read_choice("contains");
  const int kind = read_choice("i32|nulls|list");
  const sides join = {.form = kind == 2 ? RUN : SPARSE_32,
                      .left_rows = read_number(0),
                      .right_rows = HAYSTACK_ROWS,
                      .keys = HAYSTACK_ROWS,
                      .left_nulls = {kind == 1 ? 10 : 0, 3}};
  const cln_column *needles = side_column(&join, true), *haystack = side_column(&join, false);
  while (next_run()) must(cln_column_contains(context, haystack, needles, NULL, &result.column));

  int64_t matched = 0, wrong = 0;
  const bool *matches = expected_matches(&join, &matched);
  expect_equal("rows", cln_column_length(result.column), join.left_rows);
  const uint8_t *found = download(result.column, CLN_BOOL);
  PARALLEL_SUM(wrong)
  for (int64_t i = 0; i < join.left_rows; i++) wrong += bit_is_set(found, i) != matches[i];
  expect_equal("wrong rows", wrong, 0);
  return (double)matched;
}
