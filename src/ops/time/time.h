/* What the operations on dates and times share. */
#ifndef CLN_OPS_TIME_TIME_H
#define CLN_OPS_TIME_TIME_H

#include "ops/ops.h"
#include "time_backend.h"

/* ---- zone.c ---- */

/* A zone as kernels can read it until the call ends. NULL gives UTC with an empty name. */
cln_status zone_load(call_scope *call, const char *name, time_zone *out);

/* ---- columns.c ---- */

static inline bool type_is_time_of_day(const cln_type *type) {
  return type_between(type, CLN_TIME32, CLN_TIME64);
}

/* Dates and timestamps. */
static inline bool type_has_date(const cln_type *type) {
  return type_is_temporal(type) && !type_is_time_of_day(type) && !type_is(type, CLN_DURATION);
}

typedef cln_status time_operation(call_scope *call, const cln_column *column, const void *request,
                                  const cln_column **out);

/* Runs an operation on a caller's column, or on the keys of a dictionary, and hands over the
 * result.
 */
cln_status time_result(call_scope *call, const cln_column *column, time_operation *operation,
                       const void *request, cln_column **out);
cln_status time_source_of(call_scope *call, const cln_column *column, time_source *out);
/* Makes a column for a kernel to fill, and sets up `job` and all of `sink` but its zone. */
cln_status time_sink_for(call_scope *call, const cln_type *type, int64_t rows, bool nullable,
                         cln_clock_options clock, row_job *job, time_sink *sink,
                         const cln_column **out);
/* Runs a kernel whose arguments start with `job` and hold `sink`. `*fault` is that of the first
 * row to fail, `sink->cause_row`, or TIME_FINE. */
cln_status time_fill(call_scope *call, row_kernel kernel, row_job *job, time_sink *sink,
                     time_fault *fault);
/* Fails with a message about `what`, the subject of its sentence. */
cln_status time_failure(time_fault fault, int64_t row, const char *what, const cln_type *type,
                        const char *format);

#endif
