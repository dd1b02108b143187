/* Making terms. */
#include "ops/expression/term.h"

/* Lowering adds a few instructions to a node, and repeats some operands. */
enum { MAX_INSTRUCTIONS = 20 * CLN_MAX_EXPRESSION_NODES };

const term *builder_fail(builder *b, cln_status status) {
  static _Thread_local term stand_in;
  stand_in = (term){.type = cln_type_of(CLN_NULL), .opcode = DO_CONSTANT, .may_be_null = true};
  if (!b->status) b->status = status;
  return &stand_in;
}

static bool can_be_null(state_rule rule, const bool *operands) {
  switch (rule) {
  case RULE_NULLING:
  case RULE_TRY: return true;
  case RULE_TEST_OR_FALSE:
  case RULE_IS_NULL: return false;
  case RULE_GUARD: return operands[0];
  case RULE_COALESCE:
  case RULE_EXTREME: return operands[0] && operands[1];
  case RULE_BY_TRUTH: return operands[2];
  default: return operands[0] || operands[1];
  }
}

const term *make_term(builder *b, term fields) {
  bool nulls[3] = {0};
  fields.size = 1;
  fields.need = 0;
  fields.may_fail = fields.rule == RULE_CHECKED;
  for (int i = 0; i < 3; i++) {
    const term *operand = fields.operands[i];
    if (!operand) continue;
    nulls[i] = operand->may_be_null;
    fields.may_fail |= operand->may_fail && fields.rule != RULE_TRY;
    if (i == 2 && fields.rule == RULE_EXTREME) continue; /* It reads the other two's slots. */
    fields.size += operand->size;
    if (operand->stage > fields.stage) fields.stage = operand->stage;
    fields.need = (uint8_t)max_i64(fields.need + (fields.need == operand->need), operand->need);
  }
  fields.may_be_null |= can_be_null(fields.rule, nulls);
  if (fields.size > MAX_INSTRUCTIONS)
    return REFUSE(b, CLN_NOT_SUPPORTED, "an expression needs more than %d instructions",
                  MAX_INSTRUCTIONS);
  term *made = b->status ? NULL : call_scratch(b->call, 1, sizeof *made);
  if (!made) return builder_fail(b, CLN_OUT_OF_MEMORY);
  *made = fields;
  return made;
}

const cln_type *make_type(builder *b, cln_type_info info) {
  const cln_type *type = NULL;
  if (!b->status) b->status = type_make(b->call, &info, &type);
  return b->status ? cln_type_of(CLN_NULL) : type;
}

bounds bounds_of(const cln_type *type) {
  if (type_is_decimal(type)) {
    const int128 limit = (int128)power_of_ten(type->info.precision) - 1;
    return (bounds){-limit, limit};
  }
  if (!is_integer(type->physical)) return (bounds){0, 1};
  const int128 high =
      (((int128)1 << 8 * physical_width(type->physical)) - 1) >> is_signed(type->physical);
  return (bounds){is_signed(type->physical) ? ~high : 0, high};
}

/* The fields of a term that can be any value of `type`. */
static term any_value(opcode code, const cln_type *type) {
  term fields = {.range = bounds_of(type), .type = type, .opcode = (uint8_t)code};
  if (type_is_text(type) || physical_width(type->physical))
    fields.width = type_is_text(type) || !fits_in_word(fields.range) ? 2 : 1;
  return fields;
}

const term *retyped(builder *b, const term *value, const cln_type *type) {
  if (value->type == type && !value->dictionary) return value;
  term fields = *value;
  fields.type = type;
  fields.dictionary = NULL;
  return make_term(b, fields);
}

const term *constant_term(builder *b, const cln_type *type, int128 value) {
  term fields = {.range = {value, value}, .type = type, .opcode = DO_CONSTANT};
  if (type_is(type, CLN_BOOL))
    fields.option = value ? CONSTANT_TRUE : 0;
  else
    fields.width = type_is_float(type) || fits_in_word(fields.range) ? 1 : 2;
  return make_term(b, fields);
}

const term *integer_term(builder *b, int128 value) {
  return constant_term(b, cln_type_of(CLN_INT64), value);
}

const term *float_term(builder *b, double value) {
  return constant_term(b, cln_type_of(CLN_FLOAT64), bits_of_double(value));
}

const term *null_term(builder *b, const cln_type *type) {
  term fields = any_value(DO_CONSTANT, type);
  fields.range = (bounds){0, 0};
  fields.option = CONSTANT_NULL;
  fields.may_be_null = true;
  return make_term(b, fields);
}

static term load_fields(const cln_column *const *column, const cln_type *type, bool may_be_null,
                        const term *rows) {
  term fields = any_value(rows ? DO_GATHER : DO_LOAD, type);
  fields.column = column;
  fields.operands[0] = rows;
  fields.may_be_null = may_be_null;
  return fields;
}

const term *load_term(builder *b, const cln_column *const *column, const cln_type *type,
                      bool may_be_null, const term *rows) {
  if (type_is(type, CLN_NULL)) return null_term(b, type);
  if (!type_is(type, CLN_DICTIONARY))
    return make_term(b, load_fields(column, type, may_be_null, rows));
  const term *indices = load_term(b, column, cln_type_of(type->info.index), may_be_null, rows);
  const cln_column *const *keys = (*column)->children;
  term fields = *load_term(b, keys, keys[0]->type, keys[0]->null_count > 0, indices);
  fields.dictionary = type;
  return make_term(b, fields);
}

const term *without_values(builder *b, const term *value) {
  if (!is_load(value)) return value;
  term fields = *value;
  fields.width = 0;
  return make_term(b, fields);
}

const term *operator_term(builder *b, opcode code, state_rule rule, int option, const term *x,
                          const term *y, const cln_type *type) {
  term fields = any_value(code, type);
  fields.rule = (uint8_t)rule;
  fields.option = (uint8_t)option;
  fields.operands[0] = x;
  fields.operands[1] = y;
  return make_term(b, fields);
}

const term *logic_term(builder *b, state_rule rule, const term *x, const term *y) {
  return operator_term(b, DO_STATES, rule, 0, x, y, cln_type_of(CLN_BOOL));
}

const term *choice_term(builder *b, state_rule rule, const term *x, const term *y,
                        const term *condition) {
  term fields = {.range = x->range,
                 .operands = {x, y, condition},
                 .type = x->type,
                 .dictionary = x->dictionary,
                 .rule = (uint8_t)rule,
                 .width = x->width};
  if (rule >= RULE_COALESCE) {
    if (y->range.low < fields.range.low) fields.range.low = y->range.low;
    if (y->range.high > fields.range.high) fields.range.high = y->range.high;
    if (y->width > fields.width) fields.width = y->width;
  }
  fields.opcode = fields.width ? DO_CHOOSE : DO_STATES;
  return make_term(b, fields);
}

static const term *load_prepared(builder *b, prepared wanted, const term *rows) {
  prepared *made = b->status ? NULL : call_scratch(b->call, 1, sizeof *made);
  if (!made) return builder_fail(b, CLN_OUT_OF_MEMORY);
  bool may_be_null = false;
  for (int i = 0; i < 2 && wanted.inputs[i]; i++) {
    const term *input = retyped(b, wanted.inputs[i], wanted.inputs[i]->type);
    wanted.inputs[i] = input->may_fail ? choice_term(b, RULE_TRY, input, NULL, NULL) : input;
    may_be_null |= wanted.inputs[i]->may_be_null;
    if (input->stage > wanted.stage) wanted.stage = input->stage;
  }
  wanted.next = b->prepared;
  *made = wanted;
  b->prepared = made;
  term fields = load_fields(made->made, wanted.type, may_be_null, rows);
  fields.stage = (int16_t)(wanted.stage + 1);
  return make_term(b, fields);
}

const term *prepared_term(builder *b, prepared_kind kind, const term *x, const term *y,
                          const cln_type *type) {
  const prepared wanted = {.inputs = {x, y}, .type = type, .rows = b->inputs.rows, .kind = kind};
  const term *result = load_prepared(b, wanted, NULL);
  for (int i = 0; i < 2; i++)
    if (wanted.inputs[i] && wanted.inputs[i]->may_fail)
      result = choice_term(b, RULE_GUARD, result, wanted.inputs[i], NULL);
  return result;
}

const term *looked_up(builder *b, const term *x, int64_t keys, const term *indices) {
  return load_prepared(b, (prepared){.inputs = {x}, .type = x->type, .rows = keys}, indices);
}
