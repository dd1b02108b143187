/* order/top/N/K, order/rank/N and order/search/N, on the input of sort/i64. */
#include "bench.h"

enum { CHECKED_ROWS = 4 };

static int64_t key_at(int64_t row) { return (int64_t)random_word(1, row); }

/* Each check reads every key, so only a few rows are checked. */
static void expect_place(int64_t rows, int64_t row, int64_t place) {
  const int64_t key = key_at(row);
  int64_t lesser = 0;
  PARALLEL_SUM(lesser)
  for (int64_t i = 0; i < rows; i++) lesser += key_at(i) < key;
  expect_equal("lesser keys", place, lesser);
}

static double top(const cln_table *keys, int64_t rows) {
  const int64_t k = read_number(1);
  while (next_run()) must(cln_top_k(context, keys, NULL, false, k, CLN_TIES_FIRST, &result.column));
  const int64_t found = cln_column_length(result.column);
  expect_equal("rows", found, k < rows ? k : rows);
  const int64_t *order = download_keys(rows > INT32_MAX ? DENSE_64 : DENSE_32, result.column);
  for (int64_t i = 1; i < found; i++)
    if (key_at(order[i - 1]) >= key_at(order[i])) fail("row %lld is out of order", (long long)i);
  expect_place(rows, order[found - 1], found - 1);
  return (double)found;
}

static double check_places(const cln_column *column, int64_t rows, int64_t first_place) {
  const int64_t *places = download(column, CLN_INT64);
  for (int64_t i = 0; i < CHECKED_ROWS; i++) {
    const int64_t row = random_below(2, i, rows);
    expect_place(rows, row, places[row] - first_place);
  }
  return (double)rows;
}

static double rank(const cln_table *keys, int64_t rows) {
  const cln_rank_options options = {.method = CLN_RANK_MIN};
  while (next_run()) must(cln_rank(context, keys, NULL, &options, &result.tables[0]));
  return check_places(cln_table_column(result.tables[0], 0), rows, 1);
}

static double search(const cln_table *keys, int64_t rows) {
  cln_table *sorted = NULL;
  must(cln_sort(context, keys, keys, NULL, false, &sorted));
  keep_table(sorted);
  while (next_run())
    must(cln_search_sorted(context, sorted, keys, NULL, false, false, &result.column));
  return check_places(result.column, rows, 0);
}

double bench_order(void) {
  static double (*const cases[])(const cln_table *, int64_t) = {top, rank, search};
  read_choice("order");
  const int which = read_choice("top|rank|search");
  const int64_t rows = read_number(1);
  const cln_column *column = word_column(1, rows);
  return cases[which](table_of(&column, 1), rows);
}
