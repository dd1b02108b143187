#include "fuzz.h"

cln_context *context;

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  const cln_context_options options = {.device = "cpu", .memory_limit = 64 << 20, .threads = 1};
  if (!context) EXPECT_OK(cln_context_create(&options, &context));
  fuzz(&(input){bytes, size});
  EXPECT(cln_context_counters(context).bytes_in_use == 0);
  return 0;
}

static void skip(input *rest, size_t bytes) {
  if (bytes > rest->size) bytes = rest->size;
  *rest = (input){rest->bytes + bytes, rest->size - bytes};
}

uint64_t take_number(input *rest, size_t bytes) {
  uint64_t number = 0;
  memcpy(&number, rest->bytes, bytes < rest->size ? bytes : rest->size);
  skip(rest, bytes);
  return number;
}

cln_text take_line(input *rest) {
  const uint8_t *end = memchr(rest->bytes, '\n', rest->size);
  const cln_text line = {(const char *)rest->bytes, end ? end - rest->bytes : (int64_t)rest->size};
  skip(rest, (size_t)line.size + 1);
  return line;
}

char *terminated(cln_text text) {
  char *copy = strndup(text.data, (size_t)text.size);
  EXPECT(copy);
  return copy;
}

cln_column *string_column(cln_text text) {
  const cln_scalar value = {cln_type_of(CLN_STRING), true, .value.bytes = {text.data, text.size}};
  cln_column *column = NULL;
  EXPECT_OK(cln_column_from_scalar(context, &value, 1, &column));
  return column;
}

bool same_values(const cln_column *a, const cln_column *b) {
  if (cln_column_length(a) != cln_column_length(b)) return false;
  if (cln_column_null_count(a) != cln_column_null_count(b)) return false;
  cln_column *equal = NULL;
  cln_scalar all;
  EXPECT_OK(cln_compare(context, a, CLN_EQUAL, b, false, &equal));
  EXPECT_OK(cln_column_reduce(context, equal, CLN_ALL, NULL, &all));
  cln_column_release(equal);
  return !all.valid || all.value.boolean;
}
