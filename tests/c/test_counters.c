/* Launches and waits must not grow with the number of columns. */
#include "operations/operations.h"

static cln_counters cost(const operation *chosen, const cln_table *sample, int64_t copies) {
  static int64_t indices[500 * SAMPLE_COLUMNS];
  for (size_t i = 0; i < COUNT_OF(indices); i++) indices[i] = (int64_t)(i % SAMPLE_COLUMNS);
  cln_table *wide = NULL;
  outcome made = {0};
  assert_ok(cln_table_select(context, sample, indices, copies * SAMPLE_COLUMNS, &wide));
  const cln_counters before = cln_context_counters(context);
  assert_ok(chosen->run(context, wide, &made));
  const cln_counters after = cln_context_counters(context);
  cln_table_release(wide);
  outcome_release(&made);
  return (cln_counters){.launches = after.launches - before.launches,
                        .waits = after.waits - before.waits};
}

TEST(five_hundred_columns_of_a_kind_cost_what_five_do) {
  cln_table *sample = NULL;
  int grown = 0;
  assert_ok(sample_import(context, &sample));
  for (size_t i = 0; i < operation_count; i++) {
    if (!operations[i].batched) continue;
    const cln_counters few = cost(&operations[i], sample, 5);
    const cln_counters many = cost(&operations[i], sample, 500);
    assert_true(few.launches > 0 && few.waits > 0);
    if (few.launches == many.launches && few.waits == many.waits) continue;
    print_error("%s: %ld launches became %ld, and %ld waits %ld\n", operations[i].name,
                few.launches, many.launches, few.waits, many.waits);
    grown++;
  }
  cln_table_release(sample);
  assert_int_equal(grown, 0);
}

static int64_t all_nulls(const cln_column *column) {
  int64_t count = cln_column_null_count(column);
  for (int32_t i = 0; cln_column_child(column, i); i++)
    count += all_nulls(cln_column_child(column, i));
  return count;
}

TEST(reading_null_counts_is_free) {
  cln_table *sample = NULL, *exploded = NULL;
  assert_ok(sample_import(context, &sample));
  assert_ok(cln_explode(context, sample, LIST, NULL, &exploded));
  const cln_counters before = cln_context_counters(context);
  for (int i = 0; i < SAMPLE_COLUMNS; i++)
    assert_true(all_nulls(cln_table_column(exploded, i)) > 0);
  const cln_counters after = cln_context_counters(context);
  assert_memory_equal(&before, &after, sizeof before);
  cln_table_release(exploded);
  cln_table_release(sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_CONTEXT(five_hundred_columns_of_a_kind_cost_what_five_do),
      WITH_CONTEXT(reading_null_counts_is_free),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
