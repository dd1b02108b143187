/* The public calls on expressions. */
#include "ops/expression/term.h"

/* The column that a cast reads as it is, if the expression is such a cast. */
static const cln_column *cast_source(expression_inputs inputs, const cln_expression *expression) {
  if (expression->op != CLN_OP_CAST) return NULL;
  const cln_expression *source = expression->operands[0];
  if (source->op == CLN_OP_NAN_TO_NULL) source = source->operands[0];
  if (source->op == CLN_OP_VALUES) return source->values;
  const bool direct = source->op == CLN_OP_COLUMN && !inputs.columns[source->column].rows;
  return direct ? inputs.columns[source->column].column : NULL;
}

typedef struct pardons {
  int64_t left;
  const term *last;
} pardons;

/* A copy in which the first casts of text give null instead of failing. */
static const term *pardoned(builder *b, const term *value, pardons *given) {
  if (!value || !value->may_fail || !given->left) return value;
  term fields = *value;
  for (int i = 0; i < (value->rule == RULE_EXTREME ? 2 : 3); i++)
    fields.operands[i] = pardoned(b, value->operands[i], given);
  if (value->opcode == DO_PARSE && given->left) {
    *given = (pardons){given->left - 1, value};
    fields.rule = RULE_NULLING;
  }
  return make_term(b, fields);
}

/* A failure is only a bit, so this bisects for the fewest pardons with which `row` passes. `*parse`
 * gets the last of them, and is left alone if the fault is elsewhere. */
static cln_status find_failed_parse(builder *b, const term *root, int64_t row, const term **parse) {
  pardons all = {.left = INT64_MAX};
  (void)pardoned(b, root, &all);
  for (int64_t too_few = 0, enough = INT64_MAX - all.left + 1; enough - too_few > 1;) {
    const int64_t count = (too_few + enough) / 2;
    pardons given = {.left = count};
    const term *lenient = pardoned(b, root, &given);
    const cln_column *unused = NULL;
    expression_fault fault = {0};
    TRY(b->status);
    TRY(run_terms(b, &lenient, 1, &unused, &fault));
    const bool passes = fault.expression < 0 || fault.row > row;
    *(passes ? &enough : &too_few) = count;
    if (passes) *parse = given.last;
  }
  return b->status;
}

static cln_status report_parse_fault(builder *b, const term *parse, int64_t row) {
  const term *text = parse->operands[0];
  if (text->may_fail) text = choice_term(b, RULE_TRY, text, NULL, NULL);
  const cln_column *column = NULL;
  TRY(b->status);
  TRY(run_terms(b, &text, 1, &column, &(expression_fault){0}));
  const bool boolean = parse->conversion->to.physical == PHYSICAL_BIT;
  return report_cast_fault(b->call, column, row, boolean ? cln_type_of(CLN_BOOL) : parse->type);
}

cln_status evaluate_expressions(call_scope *call, expression_inputs inputs,
                                const cln_expression *const *expressions, int64_t count,
                                const cln_column **out) {
  builder b = {.call = call, .inputs = inputs};
  const term **terms = NULL;
  expression_fault fault = {0};
  CALL_ARRAY(call, terms, count);
  TRY(bind_expressions(&b, expressions, count, terms));
  TRY(run_terms(&b, terms, count, out, &fault));
  if (fault.expression < 0) return CLN_OK;
  const cln_expression *failed = expressions[fault.expression];
  const cln_column *source = cast_source(inputs, failed);
  if (source) return report_cast_fault(call, source, fault.row, failed->type);
  const term *parse = NULL;
  TRY(find_failed_parse(&b, terms[fault.expression], fault.row, &parse));
  if (parse) return report_parse_fault(&b, parse, fault.row);
  return FAIL(CLN_OVERFLOW, "row %lld of expression %lld: a value does not fit its type",
              (long long)fault.row, (long long)fault.expression);
}

cln_status expression_type(call_scope *call, expression_inputs inputs,
                           const cln_expression *expression, const cln_type **out) {
  builder b = {.call = call, .inputs = inputs};
  const term *root = NULL;
  b.inputs.rows = -1;
  TRY(bind_expressions(&b, &expression, 1, &root));
  *out = root->dictionary ? root->dictionary : root->type;
  return CLN_OK;
}

static cln_status inputs_of(call_scope *call, const cln_table *table, expression_inputs *out) {
  TRY(table_check(call, table));
  expression_input *columns = NULL;
  CALL_ARRAY(call, columns, table->count);
  for (int64_t i = 0; i < table->count; i++) columns[i].column = table->columns[i];
  *out = (expression_inputs){columns, table->count, table->rows};
  return CLN_OK;
}

static cln_status evaluate(call_scope *call, const cln_table *table,
                           const cln_expression *const *expressions, int64_t count,
                           cln_table **out) {
  expression_inputs inputs;
  TRY(inputs_of(call, table, &inputs));
  REQUIRE(count == 0 || (count > 0 && expressions), CLN_INVALID_ARGUMENT,
          "the list of expressions is NULL, or its count is negative");
  REQUIRE(count <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED, "there are more than %d expressions",
          CLN_MAX_COLUMNS);
  const cln_column **columns = NULL;
  CALL_ARRAY(call, columns, count);
  TRY(evaluate_expressions(call, inputs, expressions, count, columns));
  return table_result(call, NULL, columns, count, table->rows, out);
}

cln_status cln_evaluate(cln_context *context, const cln_table *table,
                        const cln_expression *const *expressions, int64_t count, cln_table **out) {
  RUN_CALL(context, evaluate(call, table, expressions, count, out));
}

static cln_status find_type(call_scope *call, const cln_table *table,
                            const cln_expression *expression, cln_type **out) {
  expression_inputs inputs = {0};
  if (table) TRY(inputs_of(call, table, &inputs));
  const cln_type *type = NULL;
  TRY(expression_type(call, inputs, expression, &type));
  return call_result(call, &type->header, type, out);
}

cln_status cln_expression_type(cln_context *context, const cln_table *table,
                               const cln_expression *expression, cln_type **out) {
  RUN_CALL(context, find_type(call, table, expression, out));
}
