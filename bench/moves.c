/* filter, gather, upload and download, on a table of four int64 columns. */
#include "bench.h"

enum { COLUMNS = 4 };

/* Row i must be source row `rows[i]`, or row i if `rows` is NULL. */
static void check_column(const uint64_t *values, int column, const int64_t *rows, int64_t count) {
  int64_t wrong = 0;
  PARALLEL_SUM(wrong)
  for (int64_t i = 0; i < count; i++)
    wrong += values[i] != random_word((uint64_t)column + 1, rows ? rows[i] : i);
  expect_equal("wrong values", wrong, 0);
}

static double check_rows(const int64_t *rows, int64_t count) {
  expect_equal("rows", cln_table_rows(result.tables[0]), count);
  for (int c = 0; c < COLUMNS; c++) {
    const uint64_t *values = download(cln_table_column(result.tables[0], c), CLN_INT64);
    check_column(values, c, rows, count);
    host_free(values);
  }
  return (double)count;
}

double bench_filter(void) {
  read_choice("filter");
  const int64_t rows = read_number(0), words = (rows + 63) / 64;
  const cln_table *table = word_table(rows);
  uint64_t *bits = host_zeros(words, sizeof *bits);
  int64_t *starts = host_array(words + 1, sizeof *starts);
  PARALLEL
  for (int64_t w = 0; w < words; w++) {
    for (int64_t i = 64 * w; i < 64 * (w + 1) && i < rows; i++)
      bits[w] |= (uint64_t)(random_word(5, i) % 2 == 0) << i % 64;
    starts[w + 1] = __builtin_popcountll(bits[w]);
  }
  sum_lengths(starts, words);
  int64_t *kept = host_array(starts[words], sizeof *kept);
  PARALLEL
  for (int64_t w = 0; w < words; w++)
    for (uint64_t left = bits[w], at = (uint64_t)starts[w]; left; left &= left - 1)
      kept[at++] = 64 * w + __builtin_ctzll(left);
  const cln_column *mask = keep_column(flat_column(CLN_BOOL, rows, bits, (null_rule){0}));
  while (next_run()) must(cln_filter(context, table, mask, &result.tables[0]));
  return check_rows(kept, starts[words]);
}

static const int64_t *random_rows(int64_t count) {
  int64_t *rows = host_array(count, sizeof *rows);
  PARALLEL
  for (int64_t i = 0; i < count; i++) rows[i] = random_below(5, i, count);
  return rows;
}

double bench_gather(void) {
  read_choice("gather");
  const int64_t rows = read_number(0);
  const cln_table *table = word_table(rows);
  const cln_column *map = keep_column(
      key_column(rows > INT32_MAX ? DENSE_64 : DENSE_32, rows, random_rows(rows), (null_rule){0}));
  while (next_run()) must(cln_gather(context, table, map, &result.tables[0]));
  return check_rows(random_rows(rows), rows);
}

static void release_nothing(struct ArrowArray *array) { array->release = NULL; }

/* Imports a table from ordinary host memory, at 32 bytes a row. The CPU copies it too. */
double bench_upload(void) {
  read_choice("upload");
  const int64_t rows = read_number(0);
  struct ArrowSchema schema;
  struct ArrowArray host;
  must(cln_table_export(context, word_table(rows), &schema, &host));
  cln_status status = CLN_OK;
  while (status == CLN_OK && next_run()) {
    struct ArrowArray lent = host;
    lent.release = release_nothing;
    status = cln_table_import(context, &schema, &lent, &(cln_import_options){.copy = true},
                              &result.tables[0]);
  }
  schema.release(&schema);
  host.release(&host);
  must(status);
  return check_rows(NULL, rows);
}

double bench_download(void) {
  read_choice("download");
  const int64_t rows = read_number(0);
  const cln_table *table = word_table(rows);
  while (next_run()) must(cln_table_export(context, table, NULL, &result.array));
  expect_equal("rows", result.array.length, rows);
  for (int c = 0; c < COLUMNS; c++) {
    const struct ArrowArray *column = result.array.children[c];
    check_column((const uint64_t *)column->buffers[1] + column->offset, c, NULL, rows);
  }
  return (double)rows;
}
