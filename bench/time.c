/* Dates and times: random whole seconds from 1970 to 2070, checked against the C library. */
#include <stdlib.h>
#include <time.h>

#include "bench.h"

#define ZONE "America/New_York"

enum { YEAR, DATE_YEAR, ZONED_HOUR, FLOOR_HOUR, FLOOR_MONTH, FORMAT, PARSE };
enum { MICROSECONDS = 1000000, DAY = 86400, TEXT_BYTES = 19, CHECKED_ROWS = 20000 };

static const cln_text format = {"%F %T", 5};

static time_t second_at(int64_t row) { return random_below(1, row, 36525LL * DAY); }

static const cln_column *date_column(int64_t rows) {
  int32_t *days = host_array(rows, sizeof *days);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) days[i] = (int32_t)(second_at(i) / DAY);
  return keep_column(flat_column(CLN_DATE32, rows, days, (null_rule){0}));
}

static const cln_column *timestamp_column(int64_t rows, const char *zone) {
  int64_t *ticks = host_array(rows, sizeof *ticks);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) ticks[i] = second_at(i) * MICROSECONDS;
  cln_type *type = NULL;
  cln_column *column = NULL;
  must(cln_type_create(
      &(cln_type_info){.id = CLN_TIMESTAMP, .unit = CLN_MICROSECONDS, .zone = zone}, &type));
  const cln_status status = cln_column_from_host(context, type, rows, ticks, NULL, &column);
  cln_type_release(type);
  host_free(ticks);
  must(status);
  return keep_column(column);
}

static cln_status run_case(int which, const cln_column *times, const cln_column *texts) {
  cln_column **out = &result.column;
  const cln_period period =
      which == FLOOR_HOUR ? (cln_period){.nanoseconds = 3600000000000} : (cln_period){.months = 1};
  switch (which) {
  case ZONED_HOUR: return cln_time_get(context, times, CLN_TIME_HOUR, out);
  case FLOOR_HOUR:
  case FLOOR_MONTH: return cln_time_round(context, times, period, CLN_TIME_FLOOR, NULL, out);
  case FORMAT: return cln_time_format(context, times, format, out);
  case PARSE: return cln_time_parse(context, texts, format, cln_column_type(times), NULL, out);
  default: return cln_time_get(context, times, CLN_TIME_YEAR, out);
  }
}

static const void *download_result(int which) {
  if (which == FORMAT) return download_strings(result.column).bytes;
  if (which <= ZONED_HOUR) return download(result.column, CLN_INT32);
  cln_column *counts = NULL;
  must(cln_cast(context, result.column, cln_type_of(CLN_INT64), NULL, &counts));
  return download(keep_column(counts), CLN_INT64);
}

static bool is_right(int which, const void *values, int64_t row) {
  const time_t second = second_at(row);
  struct tm parts;
  char text[TEXT_BYTES + 1];
  (which == ZONED_HOUR ? localtime_r : gmtime_r)(&second, &parts);
  if (which <= ZONED_HOUR)
    return ((const int32_t *)values)[row] ==
           (which == ZONED_HOUR ? parts.tm_hour : parts.tm_year + 1900);
  if (which == FORMAT)
    return strftime(text, sizeof text, "%F %T", &parts) &&
           memcmp((const char *)values + row * TEXT_BYTES, text, TEXT_BYTES) == 0;
  if (which != PARSE) parts.tm_min = parts.tm_sec = 0;
  if (which == FLOOR_MONTH) parts.tm_hour = 0, parts.tm_mday = 1;
  return ((const int64_t *)values)[row] == timegm(&parts) * MICROSECONDS;
}

double bench_time(void) {
  read_choice("time");
  const int which = read_choice("year|date_year|zoned_hour|floor_hour|floor_month|format|parse");
  const int64_t rows = read_number(0);
  const cln_column *times = which == DATE_YEAR
                                ? date_column(rows)
                                : timestamp_column(rows, which == ZONED_HOUR ? ZONE : NULL);
  cln_column *texts = NULL;
  if (which == PARSE) {
    must(cln_time_format(context, times, format, &texts));
    keep_column(texts);
  }
  while (next_run()) must(run_case(which, times, texts));
  const void *values = download_result(which);
  if (setenv("TZ", ZONE, 1) != 0) fail("cannot set TZ");
  tzset();
  int64_t wrong = 0;
  for (int64_t i = 0; i < rows; i += rows / CHECKED_ROWS + 1) wrong += !is_right(which, values, i);
  expect_equal("wrong values", wrong, 0);
  return (double)rows;
}
