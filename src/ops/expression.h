/* Fused expressions, for other operations. Results are owned by the call, and ready on return. */
#ifndef CLN_OPS_EXPRESSION_H
#define CLN_OPS_EXPRESSION_H

#include "ops/ops.h"

/* What CLN_OP_COLUMN stands for. With `rows`, an int32 or int64 column of numbers that are in range
 * or null, row i is the column's row rows[i]. It is read in place, and only if it is used. */
typedef struct expression_input {
  const cln_column *column;
  const cln_column *rows;
} expression_input;

typedef struct expression_inputs {
  const expression_input *columns;
  int64_t count;
  int64_t rows;
} expression_inputs;

/* Both check a caller's expressions. */
cln_status evaluate_expressions(call_scope *call, expression_inputs inputs,
                                const cln_expression *const *expressions, int64_t count,
                                const cln_column **out);
cln_status expression_type(call_scope *call, expression_inputs inputs,
                           const cln_expression *expression, const cln_type **out);

/* As cln_evaluate_each, on tables that have been checked. `destination` may be set if all the
 * results have one fixed width. Those that are computed are then written there, each in its place
 * among columns end to end, and must not outlive the call. */
cln_status evaluate_each(call_scope *call, const cln_table *const *tables, int64_t count,
                         const cln_expression *const *expressions, void *destination,
                         const cln_column **out);

#endif
