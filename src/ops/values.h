/* What comparisons, logic, filling and casts share. */
#ifndef CLN_OPS_VALUES_H
#define CLN_OPS_VALUES_H

#include "ops/ops.h"

static inline operand operand_of(const cln_column *column) {
  return (operand){column_view_of(column), column->length == 1 ? 0 : -1};
}

/* Whether both are points in time, both times of day, or both durations. */
static inline bool types_share_clock(const cln_type *a, const cln_type *b) {
  return type_is_temporal(a) && type_is_temporal(b) &&
         type_is(a, CLN_DURATION) == type_is(b, CLN_DURATION) &&
         type_between(a, CLN_TIME32, CLN_TIME64) == type_between(b, CLN_TIME32, CLN_TIME64);
}

/* ---- logic.c ---- */

/* Checks a caller's two columns, and gives the rows of their result. */
cln_status check_operands(call_scope *call, const cln_column *left, const cln_column *right,
                          int64_t *rows);
/* Makes a new node null wherever either operand is. */
cln_status inherit_nulls(call_scope *call, cln_column *column, operand left, operand right);
cln_status combine_booleans(call_scope *call, operand left, logic_rule rule, operand right,
                            int64_t rows, const cln_column **out);

/* An operand that is true in every row. */
#define ALL_TRUE ((operand){.view.physical = PHYSICAL_BIT})

/* ---- cast.c ---- */

cln_status make_cast_rule(call_scope *call, const cln_type *from, const cln_type *to,
                          cast_rule *rule);
cln_status cast_column(call_scope *call, const cln_column *column, const cln_type *type,
                       cln_cast_options options, const cln_column **out);

#endif
