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

#endif
