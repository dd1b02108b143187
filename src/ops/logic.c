/* Three-valued logic, 64 rows at a time. */
#include "ops/values.h"

cln_status check_operands(call_scope *call, const cln_column *left, const cln_column *right,
                          int64_t *rows) {
  TRY(column_check(call, left));
  TRY(column_check(call, right));
  REQUIRE(left->length == right->length || left->length == 1 || right->length == 1,
          CLN_INVALID_ARGUMENT, "the columns have different lengths: %lld and %lld",
          (long long)left->length, (long long)right->length);
  *rows = left->length == 1 ? right->length : left->length;
  return CLN_OK;
}

/* Writes the values that `args` points to, if any, and the column's nulls. */
static cln_status run_logic(call_scope *call, cln_column *column, logic_args args) {
  args.length = column->length;
  args.job.rows = ceil_div(column->length, 64);
  if (args.left.view.validity || args.right.view.validity) {
    TRY(column_allocate(call, column, BUFFER_VALIDITY, args.job.rows * 8, &args.validity));
    args.job.total = &column->null_count;
  }
  if (args.values || args.validity) TRY(EACH_ROW(call, logic, &args, 1));
  return call_wait(call);
}

cln_status inherit_nulls(call_scope *call, cln_column *column, operand left, operand right) {
  left.view.values = right.view.values = NULL;
  return run_logic(call, column, (logic_args){.left = left, .right = right, .rule = LOGIC_XOR});
}

cln_status combine_booleans(call_scope *call, operand left, logic_rule rule, operand right,
                            int64_t rows, const cln_column **out) {
  cln_column *result = NULL;
  TRY(column_new_flat(call, cln_type_of(CLN_BOOL), rows, &result));
  *out = result;
  return run_logic(
      call, result,
      (logic_args){.left = left, .right = right, .rule = rule, .values = (void *)result->values});
}

static cln_status boolean_operand(call_scope *call, const cln_column *column, operand *out) {
  const cln_type *type = type_of_values(column->type);
  REQUIRE(type_is(type, CLN_BOOL) || type_is(type, CLN_NULL), CLN_TYPE_ERROR,
          "logic needs booleans, not %s", cln_type_name(type));
  TRY(cast_column(call, column, cln_type_of(CLN_BOOL), (cln_cast_options){0}, &column));
  *out = operand_of(column);
  return CLN_OK;
}

static cln_status logic(call_scope *call, const cln_column *left, cln_logic_op op,
                        const cln_column *right, cln_column **out) {
  static const logic_rule rules[] = {
      [CLN_AND] = LOGIC_AND, [CLN_OR] = LOGIC_OR, [CLN_XOR] = LOGIC_XOR, [CLN_NOT] = LOGIC_XOR};
  REQUIRE((unsigned)op <= CLN_NOT, CLN_INVALID_ARGUMENT, "%d is not a logical operator", (int)op);
  REQUIRE(op != CLN_NOT || !right, CLN_INVALID_ARGUMENT, "NOT takes one column");
  int64_t rows = 0;
  TRY(check_operands(call, left, op == CLN_NOT ? left : right, &rows));
  operand first = ALL_TRUE, second = ALL_TRUE;
  TRY(boolean_operand(call, left, &first));
  if (right) TRY(boolean_operand(call, right, &second));
  const cln_column *result = NULL;
  TRY(combine_booleans(call, first, rules[op], second, rows, &result));
  return column_result(call, result, out);
}

cln_status cln_logic(cln_context *context, const cln_column *left, cln_logic_op op,
                     const cln_column *right, cln_column **out) {
  RUN_CALL(context, logic(call, left, op, right, out));
}
