/* Every operation on input that it does not expect. It may answer or refuse, but must not crash,
 * leak, or write an output as it fails. */
#include "operations/operations.h"

/* Takes over the input. */
static void run_all(cln_table *input) {
  for (size_t i = 0; i < operation_count; i++) {
    outcome made = {0};
    uint64_t digest = 0;
    const cln_status status = operations[i].run(context, input, &made);
    if (status == CLN_OK) assert_ok(outcome_digest(context, &made, &digest));
    if (status == CLN_OUT_OF_MEMORY || status == CLN_DEVICE_ERROR)
      fail_msg("%s: %s", operations[i].name, cln_last_error());
    if (status && !outcome_is_clean(&made)) fail_msg("%s wrote an output", operations[i].name);
    outcome_release(&made);
  }
  cln_table_release(input);
}

/* Each operation meets each kind of column in each place. Takes over the table. */
static void run_all_on_rotations(cln_table *table) {
  for (int64_t turn = 0; turn < SAMPLE_COLUMNS; turn++) {
    int64_t order[SAMPLE_COLUMNS];
    for (int64_t i = 0; i < SAMPLE_COLUMNS; i++) order[i] = (i + turn) % SAMPLE_COLUMNS;
    cln_table *turned = NULL;
    assert_ok(cln_table_select(context, table, order, SAMPLE_COLUMNS, &turned));
    run_all(turned);
  }
  cln_table_release(table);
}

static cln_table *sample_rows(int64_t begin, int64_t end) {
  cln_table *sample = NULL, *view = NULL;
  assert_ok(sample_import(context, &sample));
  assert_ok(cln_slice(context, sample, &(cln_range){begin, end}, 1, &view));
  cln_table_release(sample);
  return view;
}

TEST(no_table) { run_all(NULL); }

TEST(no_columns) {
  cln_table *sample = sample_rows(0, SAMPLE_ROWS), *bare = NULL;
  assert_ok(cln_table_select(context, sample, NULL, 0, &bare));
  cln_table_release(sample);
  run_all(bare);
}

TEST(other_types) { run_all_on_rotations(sample_rows(0, SAMPLE_ROWS)); }
TEST(no_rows) { run_all_on_rotations(sample_rows(5, 5)); }
TEST(one_row) { run_all_on_rotations(sample_rows(5, 6)); }

TEST(only_nulls) {
  cln_table *sample = sample_rows(0, SAMPLE_ROWS), *nulls = NULL;
  cln_column *map = NULL;
  const cln_scalar null = {.type = cln_type_of(CLN_INT32)};
  assert_ok(cln_column_from_scalar(context, &null, SAMPLE_ROWS, &map));
  assert_ok(cln_gather(context, sample, map, &nulls));
  cln_column_release(map);
  cln_table_release(sample);
  run_all_on_rotations(nulls);
}

TEST(the_null_type) {
  const cln_column *columns[SAMPLE_COLUMNS];
  cln_column *column = NULL;
  cln_table *table = NULL;
  const cln_scalar null = {.type = cln_type_of(CLN_NULL)};
  assert_ok(cln_column_from_scalar(context, &null, SAMPLE_ROWS, &column));
  for (int i = 0; i < SAMPLE_COLUMNS; i++) columns[i] = column;
  assert_ok(cln_table_create(context, columns, NULL, SAMPLE_COLUMNS, &table));
  cln_column_release(column);
  run_all(table);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_CONTEXT(no_table),      WITH_CONTEXT(no_columns), WITH_CONTEXT(other_types),
      WITH_CONTEXT(no_rows),       WITH_CONTEXT(one_row),    WITH_CONTEXT(only_nulls),
      WITH_CONTEXT(the_null_type),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
