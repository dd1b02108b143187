/* What arithmetic means for each kind of number, and for times. */
#include "ops/expression/term.h"

static const term *undefined_for(builder *b, const term *x, const term *y) {
  return REFUSE(b, CLN_TYPE_ERROR, "the operator has no meaning for %s%s%s", cln_type_name(x->type),
                y ? " and " : "", y ? cln_type_name(y->type) : "");
}

static bool is_division(cln_operator op) {
  return op >= CLN_OP_FLOOR_DIVIDE && op <= CLN_OP_REMAINDER;
}
static bool gives_rest(cln_operator op) { return op == CLN_OP_MODULO || op == CLN_OP_REMAINDER; }
static int rounding_of(cln_operator op) {
  return op == CLN_OP_FLOOR_DIVIDE || op == CLN_OP_MODULO ? ROUND_DOWN : ROUND_TO_ZERO;
}

/* Adding, subtracting, multiplying or dividing whole numbers. */
static const term *on_stored(builder *b, cln_operator op, const term *x, const term *y,
                             const cln_type *type) {
  if (!is_division(op)) return exact_term(b, (opcode)(DO_ADD + (op - CLN_OP_ADD)), x, y, type);
  return fitted(b, division_term(b, gives_rest(op) ? DO_REST : DO_DIVIDE, rounding_of(op), x, y),
                type);
}

/* ---- Floats ---- */

static const cln_type *float_type(const cln_type *type) {
  return type_is_float(type) ? type : cln_type_of(CLN_FLOAT64);
}

/* A float32 is computed as a double and rounded, which is exact for + - * / and the square root. */
static const term *float_step(builder *b, opcode code, int option, const term *x, const term *y) {
  const term *result = operator_term(b, code, RULE_PLAIN, option, x, y, x->type);
  if (!type_is(x->type, CLN_FLOAT32)) return result;
  return operator_term(b, DO_FLOAT_NARROW, RULE_PLAIN, 0, result, NULL, x->type);
}

static const term *on_floats(builder *b, cln_operator op, const term *x, const term *y,
                             const cln_type *type) {
  x = converted(b, x, type);
  y = converted(b, y, type);
  if (op >= CLN_OP_ADD && op <= CLN_OP_DIVIDE)
    return float_step(b, (opcode)(DO_FLOAT_ADD + (op - CLN_OP_ADD)), 0, x, y);
  if (is_division(op))
    return float_step(b, gives_rest(op) ? DO_FLOAT_REST : DO_FLOAT_QUOTIENT, rounding_of(op), x, y);
  return float_step(b, op == CLN_OP_COPYSIGN ? DO_FLOAT_COPYSIGN : DO_FUNCTION, (int)op, x, y);
}

static const term *round_float(builder *b, int rounding, int32_t digits, const term *x) {
  const opcode code = (opcode)(DO_FLOAT_FLOOR + rounding);
  const bool single = type_is(x->type, CLN_FLOAT32);
  const double power = pow(10, fmin(fabs((double)digits), single ? 38 : 308));
  const term *scale = float_term(b, single ? (float)power : power);
  if (!digits || (digits > 0 && !single)) return float_step(b, code, 0, x, scale);
  x = float_step(b, digits > 0 ? DO_FLOAT_MULTIPLY : DO_FLOAT_DIVIDE, 0, x, scale);
  x = operator_term(b, code, RULE_PLAIN, 0, x, float_term(b, 1), x->type);
  return float_step(b, digits > 0 ? DO_FLOAT_DIVIDE : DO_FLOAT_MULTIPLY, 0, x, scale);
}

static const term *on_float(builder *b, cln_operator op, int32_t digits, const term *x) {
  if (op == CLN_OP_NEGATE || op == CLN_OP_ABS)
    return operator_term(b, op == CLN_OP_ABS ? DO_BIT_AND : DO_BIT_XOR, RULE_PLAIN, 0, x,
                         integer_term(b, op == CLN_OP_ABS ? INT64_MAX : INT64_MIN), x->type);
  if (op == CLN_OP_SIGN) return operator_term(b, DO_FLOAT_SIGN, RULE_PLAIN, 0, x, NULL, x->type);
  if (op <= CLN_OP_ROUND_EVEN) return round_float(b, (int)(op - CLN_OP_FLOOR), digits, x);
  return float_step(b, op == CLN_OP_SQRT ? DO_FLOAT_SQRT : DO_FUNCTION, (int)op, x, NULL);
}

/* ---- Integers and decimals ---- */

static const term *on_bits(builder *b, opcode code, const term *x, const term *y,
                           const cln_type *type) {
  if (!type_is(type, CLN_UINT64)) return operator_term(b, code, RULE_PLAIN, 0, x, y, type);
  const term *low = operator_term(b, code, RULE_PLAIN, 0, x, y, cln_type_of(CLN_INT64));
  return operator_term(b, DO_UNSIGNED, RULE_PLAIN, 0, low, NULL, type);
}

/* An operator that checks its result only against 128 bits. */
static const term *checked_wide(builder *b, opcode code, const term *x, const term *y,
                                const cln_type *type) {
  const term fields = {.range = {-GREATEST_WIDE, GREATEST_WIDE},
                       .operands = {x, y},
                       .type = type,
                       .opcode = (uint8_t)code,
                       .rule = RULE_CHECKED,
                       .width = 2};
  return fitted(b, make_term(b, fields), type);
}

static const term *on_integers(builder *b, cln_operator op, const term *x, const term *y,
                               const cln_type *type) {
  if (type_is(x->type, CLN_BOOL)) x = converted(b, x, type);
  if (type_is(y->type, CLN_BOOL)) y = converted(b, y, type);
  if (op >= CLN_OP_SHIFT_LEFT)
    return checked_wide(b, op == CLN_OP_SHIFT_LEFT ? DO_SHIFT_LEFT : DO_SHIFT_RIGHT, x, y, type);
  if (op >= CLN_OP_AND)
    return on_bits(b, (opcode)(DO_BIT_AND + (op - CLN_OP_AND)), converted(b, x, type),
                   converted(b, y, type), type);
  return op == CLN_OP_POWER ? checked_wide(b, DO_POWER, x, y, type) : on_stored(b, op, x, y, type);
}

static const term *on_decimals(builder *b, cln_operator op, const term *x, const term *y) {
  if (type_is(x->type, CLN_BOOL)) x = converted(b, x, cln_type_of(CLN_INT8));
  if (type_is(y->type, CLN_BOOL)) y = converted(b, y, cln_type_of(CLN_INT8));
  const int x_scale = x->type->info.scale, y_scale = y->type->info.scale;
  const int x_whole = whole_digits(x), y_whole = whole_digits(y);
  if (op == CLN_OP_MULTIPLY) {
    const int scale = x_scale + y_scale;
    return on_stored(b, op, x, y, decimal_type(b, x, y, x_whole + y_whole + scale + 1, scale));
  }
  const int scale = (int)max_i64(x_scale, y_scale);
  const int digits = (int)max_i64(x_whole, y_whole) + scale + !is_division(op);
  const cln_type *type = is_division(op) && !gives_rest(op)
                             ? decimal_type(b, x, y, x_whole + y_scale + 1, 0)
                             : decimal_type(b, x, y, digits, scale);
  return on_stored(b, op, times_power_of_ten(b, x, scale - x_scale),
                   times_power_of_ten(b, y, scale - y_scale), type);
}

static const term *round_exact(builder *b, int rounding, int32_t digits, const term *x) {
  const cln_type *type = x->type;
  const int64_t places = (int64_t)type->info.scale - digits;
  if (places <= 0) return retyped(b, x, type);
  if (places > 38) return REFUSE(b, CLN_NOT_SUPPORTED, "rounding clears more than 38 digits");
  if (type_is_decimal(type))
    type = decimal_type(b, x, x, (int)max_i64(type->info.precision, places) + 1, type->info.scale);
  const term *step = integer_term(b, (int128)power_of_ten((int)places));
  return exact_term(b, DO_MULTIPLY, division_term(b, DO_DIVIDE, rounding, x, step), step, type);
}

static const term *on_exact(builder *b, cln_operator op, int32_t digits, const term *x) {
  const cln_type *type = x->type;
  if (op == CLN_OP_NEGATE) return exact_term(b, DO_SUBTRACT, integer_term(b, 0), x, type);
  if (op == CLN_OP_SIGN)
    return operator_term(b, DO_WIDE_SIGN, RULE_PLAIN, 0, x, NULL,
                         type_is_integer(type) ? type : cln_type_of(CLN_INT8));
  if (op != CLN_OP_ABS) return round_exact(b, (int)(op - CLN_OP_FLOOR), digits, x);
  const int128 most = greatest_magnitude(x->range);
  const bool wraps = x->width == 1 && most > INT64_MAX;
  const term fields = {.range = {0, most - wraps},
                       .operands = {x},
                       .type = type,
                       .opcode = x->width == 1 ? DO_ABS : DO_WIDE_ABS,
                       .rule = wraps ? RULE_CHECKED : RULE_PLAIN,
                       .width = x->width};
  return fitted(b, make_term(b, fields), type);
}

/* ---- Times ---- */

static bool is_duration(const term *value) { return type_is(value->type, CLN_DURATION); }

static const cln_type *time_type(builder *b, cln_type_id id, const term *x, const term *y) {
  const cln_time_unit unit = finer_unit(x->type, y->type);
  if (id == CLN_TIME32 || id == CLN_TIME64) id = unit < CLN_MICROSECONDS ? CLN_TIME32 : CLN_TIME64;
  return make_type(b, (cln_type_info){.id = id, .unit = unit, .zone = x->type->info.zone});
}

/* On two times, each counted in the unit of `steps`. */
static const term *on_steps(builder *b, cln_operator op, const term *x, const term *y,
                            const cln_type *steps, const cln_type *type) {
  if (b->status) return x;
  x = times_constant(b, x, type_nanoseconds(x->type) / type_nanoseconds(steps));
  y = times_constant(b, y, type_nanoseconds(y->type) / type_nanoseconds(steps));
  return op == CLN_OP_DIVIDE ? on_floats(b, op, retyped(b, x, cln_type_of(CLN_INT64)),
                                         retyped(b, y, cln_type_of(CLN_INT64)), type)
                             : on_stored(b, op, x, y, type);
}

static const term *scale_duration(builder *b, cln_operator op, const term *x, const term *y) {
  const cln_type *word = cln_type_of(CLN_INT64);
  if (type_is_integer(y->type))
    return on_stored(b, op == CLN_OP_DIVIDE ? CLN_OP_QUOTIENT : op, x, y, x->type);
  const cln_type *real = cln_type_of(CLN_FLOAT64);
  y = converted(b, y, real);
  if (op != CLN_OP_MULTIPLY) {
    const term *zero = bind_comparison(b, CLN_OP_EQUAL, true, y, float_term(b, 0));
    y = choice_term(b, RULE_IF_ELSE, null_term(b, real), y, zero);
  }
  const term *scaled = nan_to_null(b, on_floats(b, op, retyped(b, x, word), y, real));
  return retyped(b, converted(b, scaled, word), x->type);
}

static const term *shift_time(builder *b, cln_operator op, const term *x, const term *y) {
  const cln_type *day = cln_type_of(CLN_DATE32);
  const bool is_date = type_between(x->type, CLN_DATE32, CLN_DATE64);
  if (is_date && type_is_integer(y->type))
    return on_stored(
        b, op, x, times_constant(b, y, type_nanoseconds(day) / type_nanoseconds(x->type)), x->type);
  if (!is_duration(y)) return undefined_for(b, x, y);
  const cln_type *type = time_type(b, is_date ? CLN_TIMESTAMP : x->type->info.id, x, y);
  const term *shifted = on_steps(b, op, x, y, type, type);
  if (!type_between(type, CLN_TIME32, CLN_TIME64)) return shifted;
  return fitted_within(b, shifted, (bounds){0, type_nanoseconds(day) / type_nanoseconds(type) - 1},
                       type);
}

static const term *on_times(builder *b, cln_operator op, const term *x, const term *y) {
  const bool commutes = op == CLN_OP_ADD || op == CLN_OP_MULTIPLY;
  if (commutes && type_is_temporal(y->type) &&
      (!type_is_temporal(x->type) || (is_duration(x) && !is_duration(y))))
    return on_times(b, op, y, x);
  if (op < CLN_OP_ADD || op > CLN_OP_REMAINDER || !type_is_temporal(x->type))
    return undefined_for(b, x, y);
  if (types_share_clock(x->type, y->type) && !x->type->info.zone == !y->type->info.zone &&
      (is_duration(x) ? op != CLN_OP_MULTIPLY : op == CLN_OP_SUBTRACT)) {
    const cln_type *steps = time_type(b, CLN_DURATION, x, y);
    const bool is_ratio = op >= CLN_OP_DIVIDE && !gives_rest(op);
    return on_steps(b, op, x, y, steps,
                    is_ratio ? cln_type_of(op == CLN_OP_DIVIDE ? CLN_FLOAT64 : CLN_INT64) : steps);
  }
  if (op <= CLN_OP_SUBTRACT) return shift_time(b, op, x, y);
  return is_duration(x) && type_is_number(y->type) ? scale_duration(b, op, x, y)
                                                   : undefined_for(b, x, y);
}

/* ---- Choosing among them ---- */

const term *bind_unary(builder *b, cln_operator op, int32_t digits, const term *x) {
  const cln_type *type = x->type;
  if (op == CLN_OP_NOT) {
    if (type->info.id <= CLN_BOOL)
      return logic_term(b, RULE_NOT, converted(b, x, cln_type_of(CLN_BOOL)), NULL);
    if (!type_is_integer(type)) return undefined_for(b, x, NULL);
    const int128 ones = is_signed(type->physical) ? -1 : bounds_of(type).high;
    return on_bits(b, DO_BIT_XOR, x, integer_term(b, ones), type);
  }
  if (type_is(type, CLN_NULL)) return x;
  if (!type_is_number(type) && !(is_duration(x) && op <= CLN_OP_SIGN))
    return undefined_for(b, x, NULL);
  if (type_is_float(type) || op > CLN_OP_ROUND_EVEN)
    return on_float(b, op, digits, converted(b, x, float_type(type)));
  return on_exact(b, op, digits,
                  type_is(type, CLN_BOOL) ? converted(b, x, cln_type_of(CLN_INT8)) : x);
}

/* A null without a type is read as what the other operand could be combined with. */
static const term *typed_beside(builder *b, cln_operator op, const term *value, const term *other) {
  if (!type_is(value->type, CLN_NULL)) return value;
  if (!type_is_temporal(other->type)) return null_term(b, other->type);
  return null_term(b, op == CLN_OP_MULTIPLY ? cln_type_of(CLN_INT64)
                                            : time_type(b, CLN_DURATION, other, other));
}

const term *bind_binary(builder *b, cln_operator op, const term *x, const term *y) {
  const cln_type *boolean = cln_type_of(CLN_BOOL);
  if (op >= CLN_OP_AND && op <= CLN_OP_XOR && x->type->info.id <= CLN_BOOL &&
      y->type->info.id <= CLN_BOOL)
    return logic_term(b, (state_rule)(RULE_AND + (op - CLN_OP_AND)), converted(b, x, boolean),
                      converted(b, y, boolean));
  x = typed_beside(b, op, x, y);
  y = typed_beside(b, op, y, x);
  if (b->status || type_is(x->type, CLN_NULL)) return x;
  if (type_is_temporal(x->type) || type_is_temporal(y->type)) return on_times(b, op, x, y);
  if (!type_is_number(x->type) || !type_is_number(y->type)) return undefined_for(b, x, y);
  const cln_type *type = common_type(b, x, y);
  if (type_is(type, CLN_BOOL)) type = cln_type_of(CLN_INT8);
  if (op >= CLN_OP_AND && !type_is_integer(type)) return undefined_for(b, x, y);
  const int128 two = type_is_float(y->type) ? bits_of_double(2) : 2;
  if (op == CLN_OP_POWER && is_load(x) && is_constant(y) && y->range.low == two &&
      !type_is_decimal(type) && !type_is_decimal(y->type)) {
    op = CLN_OP_MULTIPLY;
    y = x;
  }
  if (type_is_float(type) || op < CLN_OP_ADD || op == CLN_OP_DIVIDE ||
      (op == CLN_OP_POWER && type_is_decimal(type)))
    return on_floats(b, op, x, y, float_type(type));
  return type_is_decimal(type) ? on_decimals(b, op, x, y) : on_integers(b, op, x, y, type);
}
