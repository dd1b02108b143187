/* inner. */
#include "sides.h"

enum { ROWS_PER_KEY = 8 };

static sides read_inner_sides(void) {
  read_choice("inner");
  if (!read_if("dup")) return read_sides();
  sides join = {.form = SPARSE_64};
  join.left_rows = read_number(0);
  join.right_rows = read_number(ROWS_PER_KEY);
  join.keys = join.right_rows / ROWS_PER_KEY;
  return join;
}

/* The pairs there should be, and the sum of a hash of each, which no order changes. */
static int64_t expected_pairs(const sides *join, uint64_t *hashes) {
  int64_t *counts = host_zeros(join->keys, sizeof *counts), total = 0;
  uint64_t *sums = host_zeros(join->keys, sizeof *sums), hash = 0;
  PARALLEL
  for (int64_t i = 0; i < join->right_rows; i++) {
    if (is_null(join->right_nulls, i)) continue;
    __atomic_fetch_add(&counts[right_key(join, i)], 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sums[right_key(join, i)], random_word(7, i), __ATOMIC_RELAXED);
  }
  PARALLEL_SUM(total, hash)
  for (int64_t i = 0; i < join->left_rows; i++) {
    const int64_t key = left_key(join, i);
    if (key >= join->keys || is_null(join->left_nulls, i)) continue;
    total += counts[key];
    hash += random_word(6, i) * sums[key];
  }
  *hashes = hash;
  return total;
}

double bench_inner(void) {
  const sides join = read_inner_sides();
  const cln_column *columns[] = {side_column(&join, true), side_column(&join, false)};
  const cln_table *left = table_of(&columns[0], 1), *right = table_of(&columns[1], 1);
  cln_column *right_map = NULL;
  while (next_run()) {
    cln_column_release(right_map);
    right_map = NULL;
    must(cln_join(context, left, right, CLN_INNER_JOIN, NULL, &result.column, &right_map));
  }

  const key_form form =
      join.left_rows > INT32_MAX || join.right_rows > INT32_MAX ? DENSE_64 : DENSE_32;
  const int64_t *right_rows = download_keys(form, keep_column(right_map));
  const int64_t *left_rows = download_keys(form, result.column);
  const int64_t count = cln_column_length(result.column);
  uint64_t expected = 0, hash = 0;
  expect_equal("rows", count, expected_pairs(&join, &expected));
  PARALLEL_SUM(hash)
  for (int64_t i = 0; i < count; i++)
    hash += random_word(6, left_rows[i]) * random_word(7, right_rows[i]);
  expect_equal("hash of the pairs", (int64_t)hash, (int64_t)expected);
  return (double)count;
}
