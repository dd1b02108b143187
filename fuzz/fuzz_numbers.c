/* Text read as each kind of number. It must survive being written and read again, and floats must
 * be those that the C library reads. */
#include "fuzz.h"

#include <math.h>

static void compare_with_libc(cln_text text, const cln_column *number, cln_type_id id) {
  cln_scalar found;
  EXPECT_OK(cln_column_get(context, number, 0, &found));
  char *copy = terminated(text), *end = NULL;
  const double expected = id == CLN_FLOAT32 ? strtof(copy, &end) : strtod(copy, &end);
  if (found.valid && end == copy + text.size)
    EXPECT(found.value.f64 == expected || (isnan(expected) && isnan(found.value.f64)));
  free(copy);
}

static void read_as(cln_text text, const cln_column *column, const cln_type_info *info) {
  cln_type *type = NULL;
  cln_column *number = NULL, *written = NULL, *again = NULL;
  if (cln_type_create(info, &type) == CLN_OK &&
      cln_cast(context, column, type, NULL, &number) == CLN_OK) {
    EXPECT_OK(cln_cast(context, number, cln_type_of(CLN_STRING), NULL, &written));
    EXPECT_OK(cln_cast(context, written, type, NULL, &again));
    EXPECT(same_values(number, again));
    if (info->id == CLN_FLOAT32 || info->id == CLN_FLOAT64)
      compare_with_libc(text, number, info->id);
  }
  cln_column_release(number);
  cln_column_release(written);
  cln_column_release(again);
  cln_type_release(type);
}

void fuzz(input *rest) {
  const cln_text text = take_line(rest);
  cln_type_info info = {.precision = 1 + (int32_t)((take_number(rest, 1) + 8) % 38)};
  info.scale = (int32_t)((take_number(rest, 1) + 40) % 115) - 38;
  cln_column *column = string_column(text);
  for (info.id = CLN_BOOL; info.id <= CLN_DECIMAL128; info.id++) read_as(text, column, &info);
  cln_column_release(column);
}
