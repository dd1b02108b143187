/* Describes columns of times to the kernels, and turns their faults into messages. */
#include "ops/time/time.h"

cln_status time_result(call_scope *call, const cln_column *column, time_operation *operation,
                       const void *request, cln_column **out) {
  TRY(column_check(call, column));
  const cln_column *result = NULL;
  if (type_is(column->type, CLN_DICTIONARY) && column->children[0]->length < column->length) {
    const cln_status status = operation(call, column->children[0], request, &result);
    /* A bad key is an error only if a row uses it, and the message names that row. */
    if (status != CLN_OVERFLOW && status != CLN_INVALID_DATA) {
      TRY(status);
      TRY(dictionary_lookup(call, column, result, &result));
      return column_result(call, result, out);
    }
  }
  TRY(dictionary_decode(call, column, &column));
  TRY(operation(call, column, request, &result));
  return column_result(call, result, out);
}

static int32_t unit_of(const cln_type *type) {
  if (type_is(type, CLN_DATE32)) return UNIT_DAYS;
  return type_is(type, CLN_DATE64) ? CLN_MILLISECONDS : (int32_t)type->info.unit;
}

cln_status time_source_of(call_scope *call, const cln_column *column, time_source *out) {
  REQUIRE(type_is_temporal(column->type), CLN_TYPE_ERROR, "expected dates or times, not %s",
          cln_type_name(column->type));
  *out = (time_source){.view = column_view_of(column), .unit = unit_of(column->type)};
  return zone_load(call, column->type->info.zone, &out->zone);
}

cln_status time_sink_for(call_scope *call, const cln_type *type, int64_t rows, bool nullable,
                         cln_clock_options clock, row_job *job, time_sink *sink,
                         const cln_column **out) {
  REQUIRE((unsigned)clock.repeated <= CLN_CLOCK_LATER && (unsigned)clock.skipped <= CLN_CLOCK_LATER,
          CLN_INVALID_ARGUMENT, "a clock option is not a cln_clock_choice");
  cln_column *column = NULL;
  TRY(column_new_flat(call, type, rows, &column));
  *out = column;
  const int32_t width = physical_width(type->physical);
  *sink = (time_sink){.clock = clock,
                      .out = (void *)column->values,
                      .least = width == 4 ? INT32_MIN : INT64_MIN,
                      .greatest = width == 4 ? INT32_MAX : INT64_MAX,
                      .unit = unit_of(type),
                      .width = width,
                      .whole_days = type_is(type, CLN_DATE64)};
  if (type_is_time_of_day(type)) {
    sink->least = 0;
    sink->greatest = (int64_t)ticks_of((moment){DAY_SECONDS, 0}, sink->unit) - 1;
  }
  job->rows = rows;
  nullable |= clock.repeated == CLN_CLOCK_NULL || clock.skipped == CLN_CLOCK_NULL;
  return nullable ? column_validity_job(call, column, job) : CLN_OK;
}

cln_status time_fill(call_scope *call, row_kernel kernel, row_job *job, time_sink *sink,
                     time_fault *fault) {
  CALL_ARRAY(call, job->fault, 1);
  TRY(call->backend->each_row(call, kernel, job, 1));
  TRY(call_wait(call));
  *fault = TIME_FINE;
  sink->cause_row = *job->fault;
  if (sink->cause_row < 0) return CLN_OK;
  TRY(call->backend->mailbox(call, sizeof *sink->cause, (void **)&sink->cause));
  *job = (row_job){.rows = sink->cause_row + 1};
  TRY(call->backend->each_row(call, kernel, job, 1));
  TRY(call_wait(call));
  *fault = (time_fault)*sink->cause;
  return CLN_OK;
}

cln_status time_failure(time_fault fault, int64_t row, const char *what, const cln_type *type,
                        const char *format) {
  static const char *const causes[] = {
      [TIME_TOO_FAR] = "is out of range for ",
      [TIME_REPEATED] = "is ambiguous: it comes twice on the clock of ",
      [TIME_SKIPPED] = "does not exist: it is skipped by the clock of ",
      [TIME_MISMATCH] = "does not match the format ",
      [TIME_LEFT_OVER] = "has text left over after the format ",
      [TIME_NO_SUCH_DATE] = "has a month or day that does not exist, in the format ",
      [TIME_NO_SUCH_TIME] = "has an hour, minute or second that does not exist, in the format "};
  const char *detail = fault == TIME_TOO_FAR   ? cln_type_name(type)
                       : fault <= TIME_SKIPPED ? type->info.zone
                                               : format;
  return FAIL(fault == TIME_TOO_FAR ? CLN_OVERFLOW : CLN_INVALID_DATA, "row %lld: %s %s%s",
              (long long)row, what, causes[fault], detail);
}
