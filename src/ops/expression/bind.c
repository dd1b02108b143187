/* Checks a caller's expressions, and lowers them to terms. */
#include "ops/expression/term.h"

static int operand_count(cln_operator op) {
  return (op >= CLN_OP_CAST) + (op >= CLN_OP_ATAN2) + (op >= CLN_OP_IF_ELSE);
}

/* Stops at the limits, so a cycle or a heavily shared tree costs no more than a legal one. */
static cln_status measure(const cln_expression *expression, int depth, int64_t *nodes) {
  REQUIRE(expression, CLN_INVALID_ARGUMENT, "an expression or one of its operands is NULL");
  REQUIRE((unsigned)expression->op <= CLN_OP_IF_ELSE, CLN_INVALID_ARGUMENT, "%d is not an operator",
          (int)expression->op);
  REQUIRE(depth <= CLN_MAX_EXPRESSION_DEPTH, CLN_NOT_SUPPORTED,
          "an expression is more than %d levels deep", CLN_MAX_EXPRESSION_DEPTH);
  REQUIRE(++*nodes <= CLN_MAX_EXPRESSION_NODES, CLN_NOT_SUPPORTED,
          "an expression has more than %d nodes", CLN_MAX_EXPRESSION_NODES);
  for (int i = 0; i < operand_count(expression->op); i++)
    TRY(measure(expression->operands[i], depth + 1, nodes));
  return CLN_OK;
}

static const term *load_column(builder *b, const cln_column *const *column, const term *rows) {
  return load_term(b, column, (*column)->type, (*column)->null_count > 0, rows);
}

/* A column of one row stands for all the rows. */
static const term *load_rows(builder *b, const cln_column *const *column) {
  const int64_t length = (*column)->length, rows = b->inputs.rows;
  if (length == rows || rows < 0) return load_column(b, column, NULL);
  if (length == 1) return load_column(b, column, integer_term(b, 0));
  return REFUSE(b, CLN_INVALID_ARGUMENT, "the columns have different lengths: %lld and %lld",
                (long long)rows, (long long)length);
}

static const term *bind_column(builder *b, int64_t index) {
  if (index < 0 || index >= b->inputs.count)
    return REFUSE(b, CLN_OUT_OF_RANGE, "there is no column %lld in a table of %lld",
                  (long long)index, (long long)b->inputs.count);
  const expression_input *input = &b->inputs.columns[index];
  if (input->rows) return load_column(b, &input->column, load_column(b, &input->rows, NULL));
  const term *load = load_rows(b, &input->column);
  if (!b->after_model || input->column->type->info.child_count) return load;
  term fields = *load;
  fields.loads_input = true;
  return make_term(b, fields);
}

static const term *bind_values(builder *b, const cln_column *const *column) {
  const cln_status status = column_check(b->call, *column);
  return status ? builder_fail(b, status) : load_rows(b, column);
}

static const term *bind_literal(builder *b, const cln_scalar *scalar) {
  const cln_type *type = scalar->type;
  if (!type) return REFUSE(b, CLN_INVALID_ARGUMENT, "a literal has no type");
  if (!scalar->valid || type_is(type, CLN_NULL)) return null_term(b, type_of_values(type));
  if (type->info.id > CLN_BINARY)
    return REFUSE(b, CLN_TYPE_ERROR, "a scalar cannot hold a %s", cln_type_name(type));
  if (type_is_text(type)) {
    if (scalar->value.bytes.size < 0 || (scalar->value.bytes.size && !scalar->value.bytes.data))
      return REFUSE(b, CLN_INVALID_ARGUMENT,
                    "a scalar's bytes are NULL, or their size is negative");
    return make_term(b, (term){.type = type, .text = scalar, .opcode = DO_TEXT, .width = 2});
  }
  if (type_is(type, CLN_BOOL)) return constant_term(b, type, scalar->value.boolean);
  if (type_is_float(type)) {
    const double value = scalar->value.f64;
    return constant_term(b, type,
                         bits_of_double(type_is(type, CLN_FLOAT32) ? (float)value : value));
  }
  int128 value = is_signed(type->physical) ? (int128)scalar->value.i64 : scalar->value.u64;
  if (type->physical == PHYSICAL_I128) memcpy(&value, scalar->value.i128, sizeof value);
  const bounds range = bounds_of(type);
  if (value < range.low || value > range.high)
    return REFUSE(b, CLN_OVERFLOW, "a scalar does not fit its type, %s", cln_type_name(type));
  return constant_term(b, type, value);
}

static const term *bind_cast(builder *b, const term *x, const cln_type *type) {
  if (!type) return REFUSE(b, CLN_INVALID_ARGUMENT, "a cast has no type");
  if (!type_is(type, CLN_DICTIONARY)) return converted(b, x, type);
  if (cln_type_equal(x->dictionary, type)) return x;
  if (!type_is(x->type, CLN_NULL))
    return REFUSE(b, CLN_TYPE_ERROR, "cannot cast %s to dictionary", cln_type_name(x->type));
  term fields = *null_term(b, type_of_values(type));
  fields.dictionary = type;
  return make_term(b, fields);
}

static const term *bind_is_nan(builder *b, const term *x) {
  const cln_type *boolean = cln_type_of(CLN_BOOL);
  if (type_is_float(x->type)) return operator_term(b, DO_IS_NAN, RULE_TEST, 0, x, NULL, boolean);
  return logic_term(b, RULE_PLAIN, constant_term(b, boolean, 0), without_values(b, x));
}

/* A dictionary stays one: its rows are chosen, not computed. */
static const term *bind_nan_to_null(builder *b, const term *x) {
  if (!x->dictionary || !type_is_float(x->type)) return nan_to_null(b, x);
  return choice_term(b, RULE_PLAIN, x, nan_to_null(b, x), NULL);
}

/* Kept out of `bind`, whose frame is on the stack once for each level. */
static __attribute__((noinline)) const term *bind_node(builder *b, const cln_expression *node,
                                                       const term *const *operands) {
  const cln_operator op = node->op;
  const term *x = operands[0], *y = operands[1];
  switch (op) {
  case CLN_OP_COLUMN: return bind_column(b, node->column);
  case CLN_OP_VALUES: return bind_values(b, &node->values);
  case CLN_OP_LITERAL: return bind_literal(b, &node->literal);
  case CLN_OP_CAST: return bind_cast(b, x, node->type);
  case CLN_OP_TRY: return x->may_fail ? choice_term(b, RULE_TRY, x, NULL, NULL) : x;
  case CLN_OP_NAN_TO_NULL: return bind_nan_to_null(b, x);
  case CLN_OP_IS_NULL: return logic_term(b, RULE_IS_NULL, without_values(b, x), NULL);
  case CLN_OP_IS_NAN: return bind_is_nan(b, x);
  case CLN_OP_IF_ELSE: return bind_choice(b, op, y, operands[2], x);
  default: break;
  }
  if (op >= CLN_OP_COALESCE) return bind_choice(b, op, x, y, NULL);
  if (op >= CLN_OP_EQUAL && op <= CLN_OP_GREATER_EQUAL)
    return bind_comparison(b, op, node->missing_is_false, x, y);
  return operand_count(op) == 2 ? bind_binary(b, op, x, y) : bind_unary(b, op, node->digits, x);
}

static const term *bind(builder *b, const cln_expression *node) {
  const term *operands[3] = {0};
  for (int i = 0; i < operand_count(node->op); i++) {
    operands[i] = bind(b, node->operands[i]);
    if (b->status) return operands[i];
  }
  return bind_node(b, node, operands);
}

cln_status bind_expressions(builder *b, const cln_expression *const *expressions, int64_t count,
                            const term **out) {
  for (int64_t i = 0; i < count; i++) {
    int64_t nodes = 0;
    TRY(measure(expressions[i], 1, &nodes));
    b->nodes += nodes;
    REQUIRE(b->nodes <= CLN_MAX_CALL_NODES, CLN_NOT_SUPPORTED,
            "a call's expressions have more than %d nodes", CLN_MAX_CALL_NODES);
  }
  for (int64_t i = 0; i < count && !b->status; i++) out[i] = bind(b, expressions[i]);
  return b->status;
}
