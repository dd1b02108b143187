/* Casts, as expressions and keys use them. */
#ifndef CLN_OPS_VALUES_H
#define CLN_OPS_VALUES_H

#include "ops/ops.h"

/* Whether both are points in time, both times of day, or both durations. */
static inline bool types_share_clock(const cln_type *a, const cln_type *b) {
  return type_is_temporal(a) && type_is_temporal(b) &&
         type_is(a, CLN_DURATION) == type_is(b, CLN_DURATION) &&
         type_between(a, CLN_TIME32, CLN_TIME64) == type_between(b, CLN_TIME32, CLN_TIME64);
}

bool can_convert(const cln_type *from, const cln_type *to);
/* A rule for the host, whose powers, if it needs any, a kernel must have from stage_powers. */
cast_rule host_cast_rule(const cln_type *from, const cln_type *to);
cln_status stage_powers(call_scope *call, const leading_bits **out);
/* A rule for a kernel. */
cln_status make_cast_rule(call_scope *call, const cln_type *from, const cln_type *to,
                          cast_rule *rule);
cln_status cast_column(call_scope *call, const cln_column *column, const cln_type *type,
                       cln_cast_options options, const cln_column **out);
/* Fails with the reason why this row cannot be cast. */
cln_status report_cast_fault(call_scope *call, const cln_column *column, int64_t row,
                             const cln_type *type);

/* A column of numbers, to be written as strings of `type`. */
typedef struct print_request {
  const cln_column *column;
  const cln_type *type;
  const cln_column **out;
} print_request;

cln_status print_columns(call_scope *call, const print_request *requests, int64_t count);

#endif
