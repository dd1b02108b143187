/* explode and split. */
#include "bench.h"

/* Each struct is {int32, float64, {int32, int64}}. */
enum { STRUCTS = 20, LEAVES = 4 };

static const cln_type_id leaf_types[LEAVES] = {CLN_INT32, CLN_FLOAT64, CLN_INT32, CLN_INT64};

static null_rule leaf_nulls(int column, int leaf) {
  return (null_rule){10, (uint64_t)(100 + LEAVES * column + leaf)};
}

static const cln_column *leaf_of(const cln_column *structs, int leaf) {
  return leaf < 2 ? cln_column_child(structs, leaf)
                  : cln_column_child(cln_column_child(structs, 2), leaf - 2);
}

static const cln_column *leaf_column(cln_type_id type, int64_t rows, null_rule nulls) {
  void *values = host_array(rows, 8);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) {
    if (type == CLN_INT32) ((int32_t *)values)[i] = (int32_t)i;
    if (type == CLN_INT64) ((int64_t *)values)[i] = i;
    if (type == CLN_FLOAT64) ((double *)values)[i] = random_unit(1, i);
  }
  return keep_column(flat_column(type, rows, values, nulls));
}

static bool leaf_holds(cln_type_id type, const void *values, int64_t at, int64_t source_row) {
  if (type == CLN_FLOAT64) return ((const double *)values)[at] == random_unit(1, source_row);
  return type == CLN_INT32 ? ((const int32_t *)values)[at] == (int32_t)source_row
                           : ((const int64_t *)values)[at] == source_row;
}

/* Arrow sees a table as a struct, and the device interface copies nothing. */
static cln_column *struct_of(const cln_column *const *fields, int64_t count) {
  struct ArrowSchema schema;
  struct ArrowDeviceArray array;
  cln_column *column = NULL;
  must(cln_table_export_device(context, table_of(fields, count), &schema, &array));
  const cln_status status = cln_column_import_device(context, &schema, &array, NULL, &column);
  schema.release(&schema);
  must(status);
  return column;
}

static void struct_columns(int64_t rows, const cln_column **out) {
  for (int c = 0; c < STRUCTS; c++) {
    out[c] = recall("struct %d %ld", c, rows);
    if (out[c]) continue;
    const cln_column *leaves[LEAVES];
    for (int leaf = 0; leaf < LEAVES; leaf++)
      leaves[leaf] = leaf_column(leaf_types[leaf], rows, leaf_nulls(c, leaf));
    leaves[2] = keep_column(struct_of(&leaves[2], 2));
    out[c] = remember(struct_of(leaves, 3));
  }
}

/* Source row i must fill the rows from offset i to offset i + 1. */
static void check_repeats(const cln_column *column, cln_type_id type, null_rule nulls,
                          const int64_t *offsets, int64_t rows) {
  expect_equal("rows", cln_column_length(column), offsets[rows]);
  const uint8_t *validity = NULL;
  const void *values = download_nullable(column, type, &validity);
  int64_t wrong = 0, null_count = 0;
  PARALLEL_SUM(wrong, null_count)
  for (int64_t i = 0; i < rows; i++) {
    const bool valid = !is_null(nulls, i);
    if (!valid) null_count += offsets[i + 1] - offsets[i];
    for (int64_t at = offsets[i]; at < offsets[i + 1]; at++)
      wrong += bit_is_set(validity, at) != valid || (valid && !leaf_holds(type, values, at, i));
  }
  expect_equal("wrong rows", wrong, 0);
  expect_equal("nulls", cln_column_null_count(column), null_count);
  host_free(values);
  host_free(validity);
}

static void expect_no_null_structs(const cln_column *structs) {
  expect_equal("null structs",
               cln_column_null_count(structs) + cln_column_null_count(cln_column_child(structs, 2)),
               0);
}

double bench_explode(void) {
  read_choice("explode");
  const bool nested = read_choice("narrow|nested");
  const int64_t rows = read_number(0);
  int64_t *offsets = host_array(rows + 1, sizeof *offsets);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) offsets[i + 1] = random_below(1, i, nested ? 9 : 21);
  sum_lengths(offsets, rows);
  const int64_t total = offsets[rows];
  int32_t *elements = host_array(total, sizeof *elements);
  PARALLEL
  for (int64_t i = 0; i < total; i++) elements[i] = (int32_t)random_word(2, i);
  const cln_column *columns[1 + STRUCTS] = {keep_column(list_column(rows, offsets, elements))};
  if (nested)
    struct_columns(rows, &columns[1]);
  else
    columns[1] = leaf_column(CLN_INT64, rows, (null_rule){0});
  const cln_table *table = table_of(columns, nested ? 1 + STRUCTS : 2);
  while (next_run()) must(cln_explode(context, table, 0, NULL, &result.tables[0]));

  const cln_table *exploded = result.tables[0];
  expect_equal("rows", cln_table_rows(exploded), total);
  const int32_t *found = download(cln_table_column(exploded, 0), CLN_INT32);
  if (memcmp(found, elements, (size_t)total * sizeof *found) != 0) fail("the elements differ");
  if (!nested)
    check_repeats(cln_table_column(exploded, 1), CLN_INT64, (null_rule){0}, offsets, rows);
  for (int c = 0; nested && c < STRUCTS; c++) {
    const cln_column *structs = cln_table_column(exploded, 1 + c);
    expect_no_null_structs(structs);
    for (int leaf = 0; leaf < LEAVES; leaf++)
      check_repeats(leaf_of(structs, leaf), leaf_types[leaf], leaf_nulls(c, leaf), offsets, rows);
  }
  return (double)total;
}

static bool is_view(const cln_column *view, const cln_column *whole, cln_range rows,
                    null_rule nulls) {
  int64_t null_count = 0;
  for (int64_t i = rows.begin; i < rows.end; i++) null_count += is_null(nulls, i);
  const cln_buffers part = cln_column_buffers(view), all = cln_column_buffers(whole);
  return cln_column_null_count(view) == null_count &&
         cln_column_length(view) == rows.end - rows.begin &&
         (rows.begin == rows.end ||
          (part.values == all.values && part.offset == all.offset + rows.begin));
}

double bench_split(void) {
  read_choice("split");
  const int64_t rows = read_number(0), parts = read_number(1);
  const cln_column *columns[STRUCTS];
  struct_columns(rows, columns);
  const cln_table *table = table_of(columns, STRUCTS);
  int64_t *cuts = host_array(parts + 1, sizeof *cuts);
  for (int64_t i = 0; i <= parts; i++) cuts[i] = rows * i / parts;
  make_room(parts);
  while (next_run()) must(cln_split(context, table, cuts + 1, parts - 1, result.tables));

  int64_t wrong = 0, total = 0;
  PARALLEL_SUM(wrong, total)
  for (int64_t i = 0; i < parts; i++) {
    total += cln_table_rows(result.tables[i]);
    for (int c = 0; c < STRUCTS; c++)
      for (int leaf = 0; leaf < LEAVES; leaf++)
        wrong += !is_view(leaf_of(cln_table_column(result.tables[i], c), leaf),
                          leaf_of(columns[c], leaf), (cln_range){cuts[i], cuts[i + 1]},
                          leaf_nulls(c, leaf));
  }
  expect_equal("wrong views", wrong, 0);
  for (int64_t i = 0; i < parts * STRUCTS; i++)
    expect_no_null_structs(cln_table_column(result.tables[i / STRUCTS], i % STRUCTS));
  return (double)total;
}
