#include "support.h"

cln_context *context;

bool on_gpu(void) { return strcmp(cln_context_device(context), "cpu") != 0; }

int open_context(void **state __attribute__((unused))) {
  assert_ok(cln_context_create(NULL, &context));
  return 0;
}

int close_context(void **state __attribute__((unused))) {
  assert_int_equal(cln_context_counters(context).bytes_in_use, 0);
  cln_context_release(context);
  return 0;
}

void expect_status(cln_status found, cln_status expected, const char *words, const char *file,
                   int line) {
  if (found == expected && strstr(cln_last_error(), words)) return;
  print_error("expected %s (%s), but got %s (%s)\n", cln_status_name(expected), words,
              cln_status_name(found), found == CLN_OK ? "" : cln_last_error());
  _fail(file, line);
}

cln_column *int64_column(const int64_t *values, int64_t count) {
  cln_column *column = NULL;
  assert_ok(cln_column_from_host(context, cln_type_of(CLN_INT64), count, values, NULL, &column));
  return column;
}

cln_table *table_of(cln_column *column) {
  cln_table *table = NULL;
  assert_ok(cln_table_create(context, (const cln_column *[]){column}, NULL, 1, &table));
  cln_column_release(column);
  return table;
}

void assert_string_at(const cln_column *column, int64_t row, const char *expected) {
  cln_scalar value;
  assert_ok(cln_column_get(context, column, row, &value));
  assert_int_equal(value.valid, expected != NULL);
  if (expected) {
    assert_int_equal(value.value.bytes.size, strlen(expected));
    assert_memory_equal(value.value.bytes.data, expected, strlen(expected));
  }
  cln_scalar_clear(&value);
}
