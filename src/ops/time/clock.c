/* Fields, rounding, adding months, and changes of zone. */
#include "ops/time/time.h"

#define DAY_NANOSECONDS ((int64_t)DAY_SECONDS * SECOND_NANOSECONDS)

enum { LONGEST_PERIOD_YEARS = 10000 };

static cln_status require_date(const cln_column *column, const char *what) {
  REQUIRE(type_has_date(column->type), CLN_TYPE_ERROR, "%s needs dates or timestamps, not %s", what,
          cln_type_name(column->type));
  return CLN_OK;
}

static cln_status get_field(call_scope *call, const cln_column *column, const void *request,
                            const cln_column **out) {
  const cln_time_field field = *(const cln_time_field *)request;
  REQUIRE((unsigned)field <= CLN_TIME_NANOSECOND, CLN_INVALID_ARGUMENT,
          "%d is not a cln_time_field", (int)field);
  time_field_args args = {.job.rows = column->length, .field = (int32_t)field};
  TRY(time_source_of(call, column, &args.source));
  if (field < CLN_TIME_DAYS) TRY(require_date(column, "that field"));
  cln_column *result = NULL;
  TRY(column_new_flat(call, cln_type_of(CLN_INT32), column->length, &result));
  TRY(column_copy_nulls(call, result, column));
  *out = result;
  args.out = (int32_t *)result->values;
  CALL_ARRAY(call, args.job.fault, 1);
  TRY(EACH_ROW(call, time_field, &args, 1));
  TRY(call_wait(call));
  REQUIRE(*args.job.fault < 0, CLN_OVERFLOW, "row %lld: the time is outside the calendar",
          (long long)*args.job.fault);
  return CLN_OK;
}

cln_status cln_time_get(cln_context *context, const cln_column *column, cln_time_field field,
                        cln_column **out) {
  RUN_CALL(context, time_result(call, column, get_field, &field, out));
}

/* Runs move_clock, whose other arguments are set, or round_ticks if that does the same. */
static cln_status move_clocks(call_scope *call, const cln_column *column, const cln_type *type,
                              cln_clock_options clock, move_clock_args *args,
                              const cln_column **out) {
  TRY(time_source_of(call, column, &args->source));
  TRY(time_sink_for(call, type, column->length, column->null_count || args->months.validity, clock,
                    &args->job, &args->sink, out));
  args->sink.zone = args->source.zone;
  if (type != column->type) TRY(zone_load(call, type->info.zone, &args->sink.zone));
  const time_zone *zone = &args->source.zone;
  time_fault fault = TIME_FINE;
  if (args->move == CLOCK_TO_TICKS && !zone->periods && !zone->fixed.offset) {
    round_ticks_args plain = {args->job, args->source, args->sink, args->grid};
    TRY(time_fill(call, ROW_KERNEL(round_ticks), &plain.job, &plain.sink, &fault));
    args->sink = plain.sink;
  } else {
    TRY(time_fill(call, ROW_KERNEL(move_clock), &args->job, &args->sink, &fault));
  }
  return fault ? time_failure(fault, args->sink.cause_row, "the time", type, NULL) : CLN_OK;
}

typedef struct round_request {
  cln_period period;
  cln_time_rounding rounding;
  cln_clock_options clock;
} round_request;

static cln_status grid_of_ticks(const cln_type *type, cln_period period, tick_grid *grid) {
  const int64_t tick = type_nanoseconds(type);
  const int64_t grain = type_is(type, CLN_DATE64) ? DAY_NANOSECONDS : tick;
  REQUIRE(period.nanoseconds % grain == 0 || grain % period.nanoseconds == 0, CLN_INVALID_ARGUMENT,
          "multiples of %lld ns fall between the values of this %s, which are %lld ns apart",
          (long long)period.nanoseconds, cln_type_name(type), (long long)grain);
  grid->step = max_i64(period.nanoseconds, grain) / tick;
  grid->origin = period.from_monday ? 4 * DAY_NANOSECONDS / tick % grid->step : 0;
  return CLN_OK;
}

static cln_status round_times(call_scope *call, const cln_column *column, const void *given,
                              const cln_column **out) {
  const round_request *request = given;
  const cln_period period = request->period;
  REQUIRE((unsigned)request->rounding <= CLN_TIME_NEAREST, CLN_INVALID_ARGUMENT,
          "%d is not a cln_time_rounding", (int)request->rounding);
  REQUIRE(period.months ? period.months > 0 && !period.nanoseconds && !period.from_monday
                        : period.nanoseconds > 0,
          CLN_INVALID_ARGUMENT, "a period is a positive number of nanoseconds or of months");
  REQUIRE(period.months <= 12 * LONGEST_PERIOD_YEARS, CLN_NOT_SUPPORTED,
          "a period is longer than %d years", LONGEST_PERIOD_YEARS);
  REQUIRE(type_is_temporal(column->type), CLN_TYPE_ERROR, "cannot round %s to a period",
          cln_type_name(column->type));
  move_clock_args args = {.grid = {.step = period.months, .rounding = request->rounding},
                          .move = period.months ? CLOCK_TO_MONTHS : CLOCK_TO_TICKS};
  if (period.months || period.from_monday) TRY(require_date(column, "a period of the calendar"));
  if (!period.months) TRY(grid_of_ticks(column->type, period, &args.grid));
  return move_clocks(call, column, column->type, request->clock, &args, out);
}

cln_status cln_time_round(cln_context *context, const cln_column *column, cln_period period,
                          cln_time_rounding rounding, const cln_clock_options *options,
                          cln_column **out) {
  const round_request request = {period, rounding, OPTIONS(cln_clock_options, options)};
  RUN_CALL(context, time_result(call, column, round_times, &request, out));
}

static cln_status shift_by_months(call_scope *call, const cln_column *column,
                                  const cln_column *months, int32_t days, cln_clock_options clock,
                                  cln_column **out) {
  TRY(column_check(call, column));
  TRY(column_check(call, months));
  TRY(dictionary_decode(call, column, &column));
  TRY(require_date(column, "adding months"));
  REQUIRE(type_is_integer(months->type), CLN_TYPE_ERROR, "months must be integers, not %s",
          cln_type_name(months->type));
  REQUIRE(months->length == column->length || months->length == 1, CLN_INVALID_ARGUMENT,
          "%lld months were given for %lld rows", (long long)months->length,
          (long long)column->length);
  move_clock_args args = {.months = column_view_of(months),
                          .month_row_bits = months->length == 1 ? 0 : -1,
                          .days = days,
                          .move = CLOCK_BY_MONTHS};
  TRY(move_clocks(call, column, column->type, clock, &args, &column));
  return column_result(call, column, out);
}

cln_status cln_time_add_months(cln_context *context, const cln_column *column,
                               const cln_column *months, int32_t days,
                               const cln_clock_options *options, cln_column **out) {
  RUN_CALL(context,
           shift_by_months(call, column, months, days, OPTIONS(cln_clock_options, options), out));
}

typedef struct zone_request {
  const char *zone;
  cln_clock_options clock;
} zone_request;

static cln_status type_in_zone(call_scope *call, const cln_column *column, const char *zone,
                               const cln_type **out) {
  REQUIRE(type_is(column->type, CLN_TIMESTAMP), CLN_TYPE_ERROR,
          "only timestamps have a zone, not %s", cln_type_name(column->type));
  cln_type_info info = column->type->info;
  info.zone = zone;
  return type_make(call, &info, out);
}

static cln_status localize(call_scope *call, const cln_column *column, const void *given,
                           const cln_column **out) {
  const zone_request *request = given;
  const cln_type *type = NULL;
  TRY(type_in_zone(call, column, request->zone, &type));
  return move_clocks(call, column, type, request->clock, &(move_clock_args){.move = CLOCK_KEPT},
                     out);
}

cln_status cln_time_localize(cln_context *context, const cln_column *column, const char *zone,
                             const cln_clock_options *options, cln_column **out) {
  const zone_request request = {zone, OPTIONS(cln_clock_options, options)};
  RUN_CALL(context, time_result(call, column, localize, &request, out));
}

/* The zone is read only to refuse one that does not exist. */
static cln_status convert(call_scope *call, const cln_column *column, const void *zone,
                          const cln_column **out) {
  const cln_type *type = NULL;
  time_zone unused;
  TRY(type_in_zone(call, column, zone, &type));
  TRY(zone_load(call, zone, &unused));
  return column_alias(call, column, type, (cln_column **)out);
}

cln_status cln_time_convert(cln_context *context, const cln_column *column, const char *zone,
                            cln_column **out) {
  RUN_CALL(context, time_result(call, column, convert, zone, out));
}
