/* Text, formats and zone offsets. Whatever is read must be safe to write with the same format. */
#include "fuzz.h"

static void read_as(const cln_column *column, cln_text format, const cln_type_info *info) {
  const cln_time_parse_options lenient = {.null_on_error = true};
  cln_type *type = NULL;
  cln_column *time = NULL, *leniently = NULL, *written = NULL;
  if (cln_type_create(info, &type) != CLN_OK) return;
  const cln_status status = cln_time_parse(context, column, format, type, NULL, &time);
  if (cln_time_parse(context, column, format, type, &lenient, &leniently) == CLN_OK)
    EXPECT(status == CLN_OK ? same_values(time, leniently) : cln_column_null_count(leniently) == 1);
  else
    EXPECT(status != CLN_OK);
  if (time && cln_time_format(context, time, format, &written) == CLN_OK)
    EXPECT(cln_column_null_count(written) == cln_column_null_count(time));
  cln_column_release(time);
  cln_column_release(leniently);
  cln_column_release(written);
  cln_type_release(type);
}

static void write_any(input *rest, cln_text format, const char *zone) {
  const int64_t count = (int64_t)take_number(rest, 8);
  const cln_type_info info = {.id = CLN_TIMESTAMP, .unit = take_number(rest, 1) % 4, .zone = zone};
  cln_type *type = NULL;
  cln_column *time = NULL, *written = NULL;
  EXPECT_OK(cln_type_create(&info, &type));
  EXPECT_OK(cln_column_from_host(context, type, 1, &count, NULL, &time));
  if (cln_time_format(context, time, format, &written) == CLN_OK) cln_column_release(written);
  cln_column_release(time);
  cln_type_release(type);
}

void fuzz(input *rest) {
  cln_column *column = string_column(take_line(rest));
  const cln_text format = take_line(rest);
  /* Only offsets, since a name would open a file. fuzz_zone has those. */
  char *zone = terminated(take_line(rest));
  cln_type_info info = {.zone = *zone == '+' || *zone == '-' ? zone : NULL};
  info.unit = take_number(rest, 1) % 4;
  for (info.id = CLN_DATE32; info.id <= CLN_TIMESTAMP; info.id++) read_as(column, format, &info);
  write_any(rest, format, info.zone);
  free(zone);
  cln_column_release(column);
}
