/* The commonest expressions, as calls on columns. */
#include "ops/values.h"

#include "ops/expression.h"

#define VALUES(column) (&(const cln_expression){.op = CLN_OP_VALUES, .values = (column)})
#define MISSING_AS_NULL(column, nan_is_null)                                                 \
  ((nan_is_null) ? &(const cln_expression){CLN_OP_NAN_TO_NULL, .operands = {VALUES(column)}} \
                 : VALUES(column))

static cln_status apply(call_scope *call, const cln_column *left, const cln_column *right,
                        cln_expression expression, cln_column **out) {
  TRY(column_check(call, left));
  TRY(column_check(call, right));
  const expression_inputs inputs = {.rows = left->length == 1 ? right->length : left->length};
  const cln_column *result = NULL;
  TRY(evaluate_expressions(call, inputs, &(const cln_expression *){&expression}, 1, &result));
  return column_result(call, result, out);
}

static cln_status compare(call_scope *call, const cln_column *left, cln_comparison comparison,
                          const cln_column *right, bool missing_is_false, cln_column **out) {
  REQUIRE((unsigned)comparison <= CLN_GREATER_EQUAL, CLN_INVALID_ARGUMENT, "%d is not a comparison",
          (int)comparison);
  const cln_expression expression = {.op = (cln_operator)(CLN_OP_EQUAL + (int)comparison),
                                     .operands = {VALUES(left), VALUES(right)},
                                     .missing_is_false = missing_is_false};
  return apply(call, left, right, expression, out);
}

cln_status cln_compare(cln_context *context, const cln_column *left, cln_comparison comparison,
                       const cln_column *right, bool missing_is_false, cln_column **out) {
  RUN_CALL(context, compare(call, left, comparison, right, missing_is_false, out));
}

static cln_status check_booleans(call_scope *call, const cln_column *column) {
  TRY(column_check(call, column));
  const cln_type *type = type_of_values(column->type);
  REQUIRE(type->info.id <= CLN_BOOL, CLN_TYPE_ERROR, "logic needs booleans, not %s",
          cln_type_name(type));
  return CLN_OK;
}

static cln_status logic(call_scope *call, const cln_column *left, cln_logic_op op,
                        const cln_column *right, cln_column **out) {
  static const cln_operator operators[] = {CLN_OP_AND, CLN_OP_OR, CLN_OP_XOR, CLN_OP_NOT};
  REQUIRE((unsigned)op <= CLN_NOT, CLN_INVALID_ARGUMENT, "%d is not a logical operator", (int)op);
  REQUIRE(op != CLN_NOT || !right, CLN_INVALID_ARGUMENT, "NOT takes one column");
  if (op == CLN_NOT) right = left;
  TRY(check_booleans(call, left));
  TRY(check_booleans(call, right));
  const cln_expression expression = {operators[op], .operands = {VALUES(left), VALUES(right)}};
  return apply(call, left, right, expression, out);
}

cln_status cln_logic(cln_context *context, const cln_column *left, cln_logic_op op,
                     const cln_column *right, cln_column **out) {
  RUN_CALL(context, logic(call, left, op, right, out));
}

cln_status cln_is_null(cln_context *context, const cln_column *column, bool nan_is_null,
                       cln_column **out) {
  const cln_expression expression = {CLN_OP_IS_NULL,
                                     .operands = {MISSING_AS_NULL(column, nan_is_null)}};
  RUN_CALL(context, apply(call, column, column, expression, out));
}

static cln_status fill_null(call_scope *call, const cln_column *column, const cln_column *fill,
                            bool nan_is_null, cln_column **out) {
  TRY(column_check(call, column));
  TRY(column_check(call, fill));
  REQUIRE(cln_type_equal(column->type, fill->type), CLN_TYPE_ERROR,
          "the fill must have the column's type: they are %s and %s", cln_type_name(fill->type),
          cln_type_name(column->type));
  const cln_expression expression = {
      CLN_OP_COALESCE, .operands = {MISSING_AS_NULL(column, nan_is_null), VALUES(fill)}};
  return apply(call, column, column, expression, out);
}

cln_status cln_fill_null(cln_context *context, const cln_column *column, const cln_column *fill,
                         bool nan_is_null, cln_column **out) {
  RUN_CALL(context, fill_null(call, column, fill, nan_is_null, out));
}
