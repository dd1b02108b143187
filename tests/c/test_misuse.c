/* Wrong calls get a status and a message, and leave their outputs alone. */
#include "support.h"

#define assert_invalid(call) assert_fails(call, CLN_INVALID_ARGUMENT, "")

static cln_table *sample;
static cln_column *column;
static cln_table *table, *other;

static const cln_column *of(int64_t index) { return cln_table_column(sample, index); }

static int open_sample(void **state) {
  open_context(state);
  assert_ok(sample_import(context, &sample));
  return 0;
}

static int close_sample(void **state) {
  assert_true(!column && !table && !other);
  cln_table_release(sample);
  return close_context(state);
}

TEST(context_options_are_checked) {
  cln_context *made = NULL;
  assert_fails(cln_context_create(&(cln_context_options){.device = "tpu"}, &made),
               CLN_INVALID_ARGUMENT, "tpu");
  assert_fails(cln_context_create(&(cln_context_options){.device = "cuda:999"}, &made),
               CLN_NO_DEVICE, "");
  assert_invalid(cln_context_create(&(cln_context_options){.threads = -1}, &made));
  assert_invalid(
      cln_context_create(&(cln_context_options){.allocator = &(cln_allocator){0}}, &made));
  assert_invalid(cln_context_create(NULL, NULL));
  assert_invalid(cln_context_force(context, "plan", -1));
  assert_null(made);
}

TEST(releasing_null_does_nothing) {
  cln_context_release(NULL);
  cln_type_release(NULL);
  cln_column_release(NULL);
  cln_table_release(NULL);
  cln_key_set_release(NULL);
  cln_scalar_clear(NULL);
  assert_null(cln_table_column(sample, SAMPLE_COLUMNS));
  assert_null(cln_table_field(sample, -1));
  assert_null(cln_column_child(of(KEY), 0));
}

TEST(getters_of_null_give_nothing) {
  cln_context_trim(NULL);
  assert_string_equal(cln_context_device(NULL), "");
  assert_string_equal(cln_context_device_name(NULL), "");
  assert_string_equal(cln_context_fallback_reason(NULL), "");
  assert_null(cln_context_stream(NULL));
  assert_int_equal(cln_context_counters(NULL).launches, 0);
  assert_string_equal(cln_type_name(cln_column_type(cln_table_column(NULL, 0))), "");
  assert_null(cln_type_describe(NULL));
  assert_false(cln_type_equal(cln_type_of(CLN_INT8), NULL));
  assert_null(cln_column_context(NULL));
  assert_null(cln_column_child(NULL, 0));
  assert_null(cln_column_buffers(NULL).values);
  assert_int_equal(cln_column_length(NULL), 0);
  assert_int_equal(cln_column_null_count(NULL), 0);
  assert_int_equal(cln_table_rows(NULL), 0);
  assert_null(cln_table_field(NULL, 0));
}

TEST(null_inputs_are_refused) {
  const cln_aggregate sum = {.op = CLN_SUM};
  struct ArrowArray array;
  cln_scalar scalar;
  assert_invalid(cln_gather(NULL, sample, of(KEY), &table));
  assert_invalid(cln_gather(context, NULL, of(KEY), &table));
  assert_invalid(cln_gather(context, sample, NULL, &table));
  assert_invalid(cln_filter(context, sample, NULL, &table));
  assert_invalid(cln_concatenate(context, NULL, 2, &table));
  assert_invalid(cln_concatenate(context, (const cln_table *[]){sample, NULL}, 2, &table));
  assert_invalid(cln_slice(context, sample, NULL, 1, &table));
  assert_invalid(cln_split(context, sample, NULL, 1, (cln_table *[2]){0}));
  assert_invalid(cln_explode(context, NULL, 0, NULL, &table));
  assert_invalid(cln_groupby(context, NULL, sample, &sum, 1, NULL, &table, &other));
  assert_invalid(cln_groupby(context, sample, sample, NULL, 1, NULL, &table, &other));
  assert_invalid(cln_membership_join(context, sample, NULL, CLN_SEMI, NULL, &column));
  assert_invalid(cln_key_set_join(context, NULL, sample, CLN_SEMI, &column));
  assert_invalid(cln_scalar_contains(context, of(KEY), NULL, NULL, &(bool){0}));
  assert_invalid(cln_reduce(context, NULL, &sum, 1, NULL, &scalar));
  assert_invalid(cln_sorted_order(context, NULL, NULL, false, &column));
  assert_invalid(cln_cast(context, of(KEY), NULL, NULL, &column));
  assert_invalid(cln_column_from_host(context, cln_type_of(CLN_INT8), 3, NULL, NULL, &column));
  assert_invalid(cln_column_from_scalar(context, &(cln_scalar){0}, 3, &column));
  assert_invalid(cln_column_import(context, NULL, NULL, NULL, &column));
  assert_invalid(cln_table_import_device(context, NULL, NULL, NULL, &table));
  assert_invalid(cln_table_import_stream(context, NULL, NULL, &table));
  assert_invalid(cln_table_export(context, NULL, NULL, &array));
}

TEST(null_outputs_are_refused) {
  const cln_aggregate sum = {.op = CLN_SUM};
  const cln_range range = {0, 1};
  assert_invalid(cln_gather(context, sample, of(KEY), NULL));
  assert_invalid(cln_slice(context, sample, &range, 1, NULL));
  assert_invalid(cln_split(context, sample, (int64_t[]){1}, 1, NULL));
  assert_invalid(cln_count_nulls(context, of(KEY), &range, 1, NULL));
  assert_invalid(cln_groupby(context, sample, sample, &sum, 1, NULL, &table, NULL));
  assert_invalid(cln_reduce(context, sample, &sum, 1, NULL, NULL));
  assert_invalid(cln_dictionary_unify(context, (const cln_column *[]){of(CATEGORY)}, 1, NULL));
  assert_invalid(cln_scalar_contains(context, of(KEY),
                                     &(cln_scalar){.type = cln_type_of(CLN_INT64)}, NULL, NULL));
  assert_invalid(cln_column_get(context, of(TEXT), 1, NULL));
  assert_invalid(cln_column_export(context, of(KEY), NULL, NULL));
  assert_invalid(cln_table_export_device(context, sample, NULL, NULL));
  assert_invalid(cln_table_export_stream(context, sample, NULL));
}

TEST(wrong_types_are_named) {
  cln_scalar scalar;
  assert_fails(cln_gather(context, sample, of(NUMBER), &table), CLN_TYPE_ERROR, "float64");
  assert_fails(cln_filter(context, sample, of(KEY), &table), CLN_TYPE_ERROR, "int64");
  assert_fails(cln_explode(context, sample, TEXT, NULL, &table), CLN_TYPE_ERROR, "string");
  assert_fails(cln_column_reduce(context, of(TEXT), CLN_SUM, NULL, &scalar), CLN_TYPE_ERROR,
               "string");
  assert_fails(cln_column_contains(context, of(KEY), of(TEXT), NULL, &column), CLN_TYPE_ERROR,
               "string");
  assert_fails(cln_column_get(context, of(LIST), 0, &scalar), CLN_TYPE_ERROR, "list");
  assert_fails(cln_column_to_host(context, of(TEXT), &scalar, NULL), CLN_TYPE_ERROR, "string");
}

TEST(unknown_enumerators_are_refused) {
  cln_scalar scalar;
  cln_type *type = NULL;
  assert_invalid(cln_type_create(&(cln_type_info){.id = (cln_type_id)99}, &type));
  assert_invalid(cln_column_reduce(context, of(KEY), (cln_aggregate_op)99, NULL, &scalar));
  assert_invalid(cln_membership_join(context, sample, sample, (cln_membership)99, NULL, &column));
  assert_invalid(cln_groupby(context, sample, NULL, NULL, 0,
                             &(cln_groupby_options){.order = (cln_group_order)99}, &table, &other));
  assert_invalid(cln_compare(context, of(KEY), (cln_comparison)99, of(KEY), false, &column));
}

TEST(lengths_must_match) {
  cln_column *shorter = NULL;
  assert_ok(cln_column_slice(context, of(FLAG), (cln_range){0, 7}, &shorter));
  assert_invalid(cln_filter(context, sample, shorter, &table));
  assert_invalid(
      cln_table_create(context, (const cln_column *[]){of(KEY), shorter}, NULL, 2, &table));
  cln_table *keys = table_of(shorter);
  assert_invalid(
      cln_groupby(context, keys, sample, &(cln_aggregate){.op = CLN_SUM}, 1, NULL, &table, &other));
  assert_invalid(cln_membership_join(context, keys, sample, CLN_SEMI, NULL, &column));
  assert_invalid(cln_sequence(context, 0, 1, -1, &column));
  cln_table_release(keys);
}

TEST(rows_and_columns_must_exist) {
  cln_scalar scalar;
  const int64_t bad_rows[] = {-1, SAMPLE_ROWS, INT64_MAX, INT64_MIN};
  for (size_t i = 0; i < COUNT_OF(bad_rows); i++) {
    cln_column *map = int64_column((int64_t[]){0, bad_rows[i]}, 2);
    assert_fails(cln_gather(context, sample, map, &table), CLN_OUT_OF_RANGE, "");
    assert_fails(cln_column_get(context, of(KEY), bad_rows[i], &scalar), CLN_OUT_OF_RANGE, "row");
    assert_fails(cln_explode(context, sample, bad_rows[i], NULL, &table), CLN_OUT_OF_RANGE,
                 "column");
    assert_fails(
        cln_reduce(context, sample, &(cln_aggregate){.column = bad_rows[i]}, 1, NULL, &scalar),
        CLN_OUT_OF_RANGE, "column");
    cln_column_release(map);
  }
  assert_fails(cln_column_slice(context, of(KEY), (cln_range){1, SAMPLE_ROWS + 1}, &column),
               CLN_OUT_OF_RANGE, "");
}

TEST(values_must_fit) {
  const cln_scalar large = {.type = cln_type_of(CLN_INT8), .valid = true, .value.i64 = 128};
  assert_fails(cln_column_from_scalar(context, &large, 1, &column), CLN_OVERFLOW, "int8");
  assert_fails(cln_sequence(context, INT64_MAX - 1, 1, 3, &column), CLN_OVERFLOW, "int64");
}

#define WITH_SAMPLE(name) cmocka_unit_test_setup_teardown(name, open_sample, close_sample)

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_SAMPLE(context_options_are_checked),     WITH_SAMPLE(releasing_null_does_nothing),
      WITH_SAMPLE(getters_of_null_give_nothing),    WITH_SAMPLE(null_inputs_are_refused),
      WITH_SAMPLE(null_outputs_are_refused),        WITH_SAMPLE(wrong_types_are_named),
      WITH_SAMPLE(unknown_enumerators_are_refused), WITH_SAMPLE(lengths_must_match),
      WITH_SAMPLE(rows_and_columns_must_exist),     WITH_SAMPLE(values_must_fit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
