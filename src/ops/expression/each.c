/* An expression for each column of a table.
 *
 * A column that has the expression and the types of an earlier one, its model, is not lowered
 * again. It takes the model's term, and gets a copy of its program that loads other columns.
 */
#include "ops/expression/term.h"

enum { MODEL_BITS = 6 };

static uint64_t model_place(const cln_expression *expression, expression_inputs inputs) {
  uint64_t key = (uintptr_t)expression;
  for (int64_t k = 0; k < inputs.count; k++) {
    const cln_column *column = inputs.columns[k].column;
    key = 61 * key + 2ULL * column->type->info.id + !column->null_count;
  }
  return key * 0x9E3779B97F4A7C15ULL >> (64 - MODEL_BITS);
}

static bool are_alike(const expression_input *mine, const expression_input *theirs, int64_t count) {
  for (int64_t k = 0; k < count; k++) {
    const cln_column *x = mine[k].column, *y = theirs[k].column;
    if (x->type->info.child_count || !x->null_count != !y->null_count ||
        (x->type != y->type && !cln_type_equal(x->type, y->type)))
      return false;
  }
  return true;
}

/* A model's whole result must come from one program. */
static cln_status bind_each(builder *b, const cln_expression *const *expressions, int64_t count,
                            const term **out) {
  const int64_t each = b->inputs.count;
  const term **models[1 << MODEL_BITS] = {0};
  CALL_ARRAY(b->call, b->after_model, count);
  for (int64_t i = 0; i < count; i++, b->inputs.columns += each) {
    const term ***model = &models[model_place(expressions[i], b->inputs)];
    const int64_t after = *model ? &out[i] - *model : 0;
    if (after && expressions[i - after] == expressions[i] &&
        are_alike(b->inputs.columns, b->inputs.columns - after * each, each)) {
      out[i] = **model;
      b->after_model[i] = after;
      continue;
    }
    TRY(bind_expressions(b, &expressions[i], 1, &out[i]));
    if (!out[i]->stage && !is_gathered(out[i])) *model = &out[i];
  }
  return CLN_OK;
}

/* The inputs of the first expression, which those of the others follow. */
static cln_status inputs_of(call_scope *call, const cln_table *const *tables, int64_t count,
                            expression_inputs *out) {
  expression_input *columns = NULL;
  CALL_ARRAY(call, columns, count * tables[0]->count);
  for (int64_t k = 0; k < count; k++)
    for (int64_t i = 0; i < tables[0]->count; i++)
      columns[i * count + k].column = tables[k]->columns[i];
  *out = (expression_inputs){columns, count, tables[0]->rows};
  return CLN_OK;
}

/* Alone, the expression that failed gets a message that names the cause. */
static cln_status explain(call_scope *call, expression_inputs inputs,
                          const cln_expression *const *expressions, int64_t failed) {
  const cln_column *unused = NULL;
  inputs.columns += failed * inputs.count;
  const cln_status status = evaluate_expressions(call, inputs, &expressions[failed], 1, &unused);
  return FAIL(status ? status : CLN_OVERFLOW, "column %lld: %s", (long long)failed,
              cln_last_error());
}

cln_status evaluate_each(call_scope *call, const cln_table *const *tables, int64_t count,
                         const cln_expression *const *expressions, void *destination,
                         const cln_column **out) {
  expression_inputs inputs;
  TRY(inputs_of(call, tables, count, &inputs));
  builder b = {.call = call, .inputs = inputs, .destination = destination};
  const term **terms = NULL;
  expression_fault fault = {0};
  CALL_ARRAY(call, terms, tables[0]->count);
  TRY(bind_each(&b, expressions, tables[0]->count, terms));
  TRY(run_terms(&b, terms, tables[0]->count, out, &fault));
  return fault.expression < 0 ? CLN_OK : explain(call, inputs, expressions, fault.expression);
}

static cln_status evaluate_tables(call_scope *call, const cln_table *const *tables, int64_t count,
                                  const cln_expression *const *expressions, cln_table **out) {
  REQUIRE(tables && count > 0, CLN_INVALID_ARGUMENT, "there is no table to evaluate on");
  const cln_table *first = tables[0];
  for (int64_t k = 0; k < count; k++) {
    TRY(table_check(call, tables[k]));
    REQUIRE(tables[k]->count == first->count &&
                (tables[k]->rows == first->rows || tables[k]->rows == 1 || !first->count),
            CLN_INVALID_ARGUMENT, "table %lld has another shape than table 0", (long long)k);
  }
  if (first->count) REQUIRE_GIVEN(expressions);
  const cln_column **columns = NULL;
  CALL_ARRAY(call, columns, first->count);
  TRY(evaluate_each(call, tables, count, expressions, NULL, columns));
  return table_result(call, NULL, columns, first->count, first->rows, out);
}

cln_status cln_evaluate_each(cln_context *context, const cln_table *const *tables, int64_t count,
                             const cln_expression *const *expressions, cln_table **out) {
  RUN_CALL(context, evaluate_tables(call, tables, count, expressions, out));
}
