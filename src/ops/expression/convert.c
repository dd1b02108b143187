/* The type that two operands are brought to, and casts. */
#include "ops/expression/term.h"

enum { MOST_DIGITS = 38, EXACT_POWERS_OF_TEN = 22 };

int whole_digits(const term *value) {
  const cln_type *type = value->type;
  if (type_is_decimal(type)) return type->info.precision - type->info.scale;
  int digits = 1;
  for (int128 most = greatest_magnitude(is_constant(value) ? value->range : bounds_of(type));
       most >= 10; most /= 10)
    digits++;
  return digits;
}

const cln_type *decimal_type(builder *b, const term *x, const term *y, int digits, int scale) {
  cln_type_id id = digits <= 9 ? CLN_DECIMAL32 : digits <= 18 ? CLN_DECIMAL64 : CLN_DECIMAL128;
  const term *const operands[] = {x, y};
  for (int i = 0; i < 2; i++)
    if (type_is_decimal(operands[i]->type) && !is_constant(operands[i]) &&
        operands[i]->type->info.id > id)
      id = operands[i]->type->info.id;
  const int32_t precision = (int32_t)max_i64(1, min_i64(digits, MOST_DIGITS));
  return make_type(b, (cln_type_info){.id = id, .precision = precision, .scale = scale});
}

cln_time_unit finer_unit(const cln_type *x, const cln_type *y) {
  const cln_time_unit least =
      type_is(x, CLN_DATE64) || type_is(y, CLN_DATE64) ? CLN_MILLISECONDS : CLN_SECONDS;
  return (cln_time_unit)max_i64(least, max_i64(x->info.unit, y->info.unit));
}

static const cln_type *common_number(builder *b, const term *x, const term *y) {
  if (x->type->info.id > y->type->info.id) return common_number(b, y, x);
  const cln_type *first = x->type, *last = y->type;
  const int width = physical_width(first->physical);
  if (type_is_decimal(last)) {
    if (type_is_float(first)) return cln_type_of(CLN_FLOAT64);
    const int scale = (int)max_i64(first->info.scale, last->info.scale);
    return decimal_type(b, x, y, (int)max_i64(whole_digits(x), whole_digits(y)) + scale, scale);
  }
  if (type_is_float(last)) return width <= 2 ? last : cln_type_of(CLN_FLOAT64);
  if (!is_signed(first->physical) || is_signed(last->physical)) return last;
  const cln_type_id holding =
      (cln_type_id)min_i64(last->info.id - CLN_UINT8 + CLN_INT16, CLN_INT64);
  return cln_type_of(holding > first->info.id ? holding : first->info.id);
}

const cln_type *common_type(builder *b, const term *x, const term *y) {
  const cln_type *first = x->type, *second = y->type;
  if (cln_type_equal(first, second)) return x->opcode == DO_TEXT ? second : first;
  if (type_is(first, CLN_NULL)) return second;
  if (type_is(second, CLN_NULL)) return first;
  if (type_is_number(first) && type_is_number(second)) return common_number(b, x, y);
  if (types_share_clock(first, second) && !first->info.zone == !second->info.zone) {
    cln_type_info info = (second->info.id > first->info.id ? second : first)->info;
    info.unit = finer_unit(first, second);
    return make_type(b, info);
  }
  return REFUSE(b, CLN_TYPE_ERROR, "these two have no type in common: %s and %s",
                cln_type_name(first), cln_type_name(second))
      ->type;
}

const term *converting_term(builder *b, term fields, const cln_type *to) {
  cast_rule *rule = b->status ? NULL : call_scratch(b->call, 1, sizeof *rule);
  if (!rule) return builder_fail(b, CLN_OUT_OF_MEMORY);
  *rule = host_cast_rule(fields.operands[0]->type, to);
  fields.conversion = rule;
  return make_term(b, fields);
}

/* By an operator that takes any two types. */
static const term *converted_by(builder *b, opcode code, const term *value, const term *helper,
                                const cln_type *type) {
  const state_rule rule = code == DO_DECIMAL_TO_FLOAT ? RULE_PLAIN : RULE_CHECKED;
  const cln_type *held = type_is(type, CLN_BOOL) ? cln_type_of(CLN_INT8) : type;
  const term *fields = operator_term(b, code, rule, 0, value, helper, held);
  return b->status ? fields : converting_term(b, *fields, type);
}

const term *nan_to_null(builder *b, const term *value) {
  if (!type_is_float(value->type)) return value;
  if (is_constant(value))
    return word_is_nan((uint64_t)value->range.low) ? null_term(b, value->type) : value;
  return operator_term(b, DO_KEEP_IF_NUMBER, RULE_NULLING, 0, value, NULL, value->type);
}

static const term *from_float(builder *b, const term *value, const cln_type *type) {
  if (type_is(type, CLN_FLOAT64)) return retyped(b, value, type);
  if (type_is(type, CLN_FLOAT32))
    return operator_term(b, DO_FLOAT_NARROW, RULE_CHECKED, 0, value, NULL, type);
  if (type_is_decimal(type) || type_is(type, CLN_UINT64))
    return converted_by(b, DO_CAST, value, NULL, type);
  const cln_type *word = cln_type_of(CLN_INT64);
  return fitted(b, operator_term(b, DO_FLOAT_TO_INTEGER, RULE_CHECKED, 0, value, NULL, word), type);
}

static const term *exact_to_float(builder *b, const term *value, const cln_type *type) {
  const int scale = value->type->info.scale;
  const bool single = type_is(type, CLN_FLOAT32);
  const bool held = greatest_magnitude(value->range) >> 53 == 0;
  /* Each of the quick ways rounds only once. */
  if (!scale && value->width == 1)
    return operator_term(b, single ? DO_TO_SINGLE : DO_TO_FLOAT, RULE_PLAIN, 0, value, NULL, type);
  if (single || scale < 0 || scale > EXACT_POWERS_OF_TEN)
    return converted_by(b, DO_CAST, value, NULL, type);
  const term *power = float_term(b, (double)power_of_ten(scale));
  if (!held) return converted_by(b, DO_DECIMAL_TO_FLOAT, value, power, type);
  value = operator_term(b, DO_TO_FLOAT, RULE_PLAIN, 0, value, NULL, type);
  return operator_term(b, DO_FLOAT_DIVIDE, RULE_PLAIN, 0, value, power, type);
}

static const term *exact_to_exact(builder *b, const term *value, const cln_type *type) {
  const cast_rule rule = host_cast_rule(value->type, type);
  const int places = rule.to.scale - rule.from.scale;
  if (places < -MOST_DIGITS) return converted_by(b, DO_CAST, value, NULL, type);
  if (places < 0)
    value = division_term(b, DO_DIVIDE, rule.to.decimal ? ROUND_HALF_AWAY : ROUND_TO_ZERO, value,
                          integer_term(b, (int128)power_of_ten(-places)));
  if (rule.divisor > 1)
    value = division_term(b, DO_DIVIDE, ROUND_DOWN, value, integer_term(b, rule.divisor));
  if (rule.factor > 1) return exact_term(b, DO_MULTIPLY, value, integer_term(b, rule.factor), type);
  return fitted(b, times_power_of_ten(b, value, (int)max_i64(places, 0)), type);
}

static const term *to_boolean(builder *b, const term *value, const cln_type *boolean) {
  if (type_is_text(value->type)) value = converted_by(b, DO_PARSE, value, NULL, boolean);
  const opcode code = type_is_float(value->type) ? DO_FLOAT_ORDER : DO_WIDE_ORDER;
  if (value->width == 2 || code == DO_FLOAT_ORDER)
    return operator_term(b, code, RULE_TEST, WHEN_LESS | WHEN_GREATER, value, NULL, boolean);
  return logic_term(b, RULE_NOT, operator_term(b, DO_EQUAL, RULE_TEST, 0, value, NULL, boolean),
                    NULL);
}

const term *converted(builder *b, const term *value, const cln_type *type) {
  const cln_type *from = value->type;
  if (b->status) return value;
  if (cln_type_equal(from, type) || (type_is(from, CLN_STRING) && type_is(type, CLN_BINARY)))
    return retyped(b, value, type);
  if (type_is(from, CLN_NULL)) return null_term(b, type);
  if (!can_convert(from, type))
    return REFUSE(b, CLN_TYPE_ERROR, "cannot cast %s to %s", cln_type_name(from),
                  cln_type_name(type));
  if (type_is_text(type)) return prepared_term(b, PREPARED_TEXT, value, NULL, type);
  if (is_constant(value)) {
    const cast_rule rule = host_cast_rule(from, type);
    int128 result = 0;
    if (cast_value(value->range.low, &rule, &result)) return constant_term(b, type, result);
  }
  if (type_is(type, CLN_BOOL)) return to_boolean(b, value, type);
  if (type_is_text(from)) return converted_by(b, DO_PARSE, value, NULL, type);
  if (type_is(from, CLN_BOOL))
    value = choice_term(b, RULE_BY_TRUTH, integer_term(b, 1), integer_term(b, 0), value);
  if (type_is_float(from)) return from_float(b, value, type);
  return type_is_float(type) ? exact_to_float(b, value, type) : exact_to_exact(b, value, type);
}
