/* Hash partition of four int64 columns by the first. */
#include "bench.h"

enum { COLUMNS = 4 };

/* Replays the input in order, so each row must be the next of the part that its hash names. */
static void check_parts(const cln_table *keys, int64_t parts, const int64_t *starts) {
  const int64_t rows = cln_table_rows(keys);
  cln_column *hashed = NULL;
  must(cln_hash_rows(context, keys, NULL, &hashed));
  const uint64_t *hashes = download(keep_column(hashed), CLN_UINT64);
  int64_t *next = memcpy(host_array(parts, sizeof *next), starts, (size_t)parts * sizeof *next);
  int64_t *places = host_array(rows, sizeof *places), wrong = 0;
  for (int64_t i = 0; i < rows; i++)
    places[i] =
        next[__extension__(int64_t)((unsigned __int128)hashes[i] * (uint64_t)parts >> 64)]++;
  for (int64_t part = 0; part < parts; part++) wrong += next[part] != starts[part + 1];
  expect_equal("parts of a wrong size", wrong, 0);
  for (int c = 0; c < COLUMNS; c++) {
    const uint64_t *values = download(cln_table_column(result.tables[0], c), CLN_INT64);
    PARALLEL_SUM(wrong)
    for (int64_t i = 0; i < rows; i++)
      wrong += values[places[i]] != random_word((uint64_t)c + 1, i);
    expect_equal("wrong values", wrong, 0);
    host_free(values);
  }
}

double bench_partition(void) {
  read_choice("partition");
  const int64_t rows = read_number(0), parts = read_number(1);
  const cln_table *table = word_table(rows);
  const cln_column *key = cln_table_column(table, 0);
  const cln_table *keys = table_of(&key, 1);
  int64_t *starts = host_array(parts + 1, sizeof *starts);
  while (next_run())
    must(cln_hash_partition(context, table, keys, parts, NULL, &result.tables[0], starts));
  expect_equal("rows", cln_table_rows(result.tables[0]), rows);
  check_parts(keys, parts, starts);
  return (double)rows;
}
