/* distinct. It keeps any row of each key, or with a last part "first", the first. */
#include "bench.h"

double bench_distinct(void) {
  read_choice("distinct");
  const int64_t rows = read_number(0), values = read_number(1);
  const cln_keep keep = read_if("first") ? CLN_KEEP_FIRST : CLN_KEEP_ANY;
  int64_t *numbers = host_array(rows, sizeof *numbers);
  uint8_t *unreported = host_zeros(values, 1);
  int64_t expected = 0;
  PARALLEL
  for (int64_t i = 0; i < rows; i++) {
    numbers[i] = random_below(1, i, values);
    if (!__atomic_load_n(&unreported[numbers[i]], __ATOMIC_RELAXED))
      __atomic_store_n(&unreported[numbers[i]], 1, __ATOMIC_RELAXED);
  }
  for (int64_t value = 0; value < values; value++) expected += unreported[value];
  const cln_column *column = keep_column(key_column(SPARSE_64, rows, numbers, (null_rule){0}));
  const cln_table *keys = table_of(&column, 1);
  while (next_run()) must(cln_distinct(context, keys, keys, keep, false, &result.tables[0]));

  expect_equal("rows", cln_table_rows(result.tables[0]), expected);
  const int64_t *found = download_keys(SPARSE_64, cln_table_column(result.tables[0], 0));
  for (int64_t i = 0; i < expected; i++) {
    if (found[i] < 0 || found[i] >= values || !unreported[found[i]])
      fail("row %lld is not a new key of the input", (long long)i);
    unreported[found[i]] = 0;
  }
  return (double)expected;
}
