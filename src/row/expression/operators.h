/* What each operator of the bytecode does to one row. It gives a value and a flag, whose meaning
 * is the instruction's rule: most often that the value did not fit. Callers pass the opcode as a
 * constant. */
#ifndef CLN_ROW_EXPRESSION_OPERATORS_H
#define CLN_ROW_EXPRESSION_OPERATORS_H

#include "colonnade.h"
#include "row/expression/program.h"
#include "row/number/parse.h"

/* The option of an _ORDER operator: the outcomes that set the flag. */
enum { WHEN_LESS = 1, WHEN_EQUAL = 2, WHEN_GREATER = 4 };
/* The option of FIT, whose `b` is the greatest value allowed: which is the least. */
enum { LEAST_IS_ZERO, LEAST_IS_NEGATED, LEAST_IS_COMPLEMENT };
/* The option of a division, in the order of CLN_OP_FLOOR and those after it. */
enum { ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO, ROUND_HALF_AWAY, ROUND_HALF_EVEN };

ROW_FN bool order_accepted(int option, bool less, bool greater) {
  return (less & ((option & WHEN_LESS) != 0)) | (greater & ((option & WHEN_GREATER) != 0)) |
         (!less & !greater & ((option & WHEN_EQUAL) != 0));
}

/* ---- Words ---- */

/* To a multiple of 1 / `scale`. */
ROW_FN double rounded_float(int code, double value, double scale) {
  const double scaled = value * scale;
  const double whole = code == DO_FLOAT_FLOOR      ? floor(scaled)
                       : code == DO_FLOAT_CEIL     ? ceil(scaled)
                       : code == DO_FLOAT_TRUNCATE ? trunc(scaled)
                       : code == DO_FLOAT_ROUND
                           ? trunc(scaled + copysign(0x1.fffffffffffffp-2, scaled))
                           : rint(scaled);
  const double result = whole / scale;
  return fabs(scaled) < INFINITY ? result : value;
}

ROW_FN double float_result(int code, double x, double y) {
  switch (code) {
  case DO_FLOAT_ADD: return x + y;
  case DO_FLOAT_SUBTRACT: return x - y;
  case DO_FLOAT_MULTIPLY: return x * y;
  case DO_FLOAT_DIVIDE: return x / y;
  case DO_FLOAT_SQRT: return sqrt(x);
  case DO_FLOAT_SIGN: return x == 0 ? 0 : x != x ? x : copysign(1.0, x);
  case DO_FLOAT_COPYSIGN: return copysign(x, y);
  default: return rounded_float(code, x, y);
  }
}

ROW_FN bool apply_to_words(int code, int option, uint64_t a, uint64_t b, uint64_t *out) {
  const int64_t i = (int64_t)a, j = (int64_t)b;
  const double x = double_of_bits(a), y = double_of_bits(b);
  *out = a;
  switch (code) {
  case DO_ADD: *out = a + b; return (int64_t)((a ^ *out) & (b ^ *out)) < 0;
  case DO_SUBTRACT: *out = a - b; return (int64_t)((a ^ b) & (a ^ *out)) < 0;
  case DO_MULTIPLY:
    /* A product that has wrapped is at least 2^64 from the true one, which doubles can see. */
    *out = a * b;
    return fabs((double)i * (double)j - (double)(int64_t)*out) > 0x1p62;
  case DO_ABS: *out = i < 0 ? -a : a; return a == SIGN_BIT;
  case DO_FIT: {
    const uint64_t below = option == LEAST_IS_ZERO ? 0 : b + (option == LEAST_IS_COMPLEMENT);
    return a + below > b + below;
  }
  case DO_BIT_AND: *out = a & b; return false;
  case DO_BIT_OR: *out = a | b; return false;
  case DO_BIT_XOR: *out = a ^ b; return false;
  case DO_TO_FLOAT: *out = bits_of_double((double)i); return false;
  case DO_TO_SINGLE: *out = bits_of_double((float)i); return false;
  case DO_FLOAT_NARROW: {
    const double narrow = (float)x;
    *out = bits_of_double(narrow);
    return (fabs(narrow) == INFINITY) & (fabs(x) != INFINITY);
  }
  case DO_FLOAT_TO_INTEGER: {
    const bool fits = (x >= -0x1p63) & (x < 0x1p63);
    *out = (uint64_t)(int64_t)double_of_bits(a & -(uint64_t)fits);
    return !fits;
  }
  case DO_KEEP_IF_NUMBER:
  case DO_IS_NAN: return x != x;
  case DO_KEEP_IF_OTHER:
  case DO_EQUAL: return a == b;
  case DO_LESS: return i < j;
  case DO_LESS_EQUAL: return i <= j;
  case DO_FLOAT_EQUAL: return x == y;
  case DO_FLOAT_LESS: return x < y;
  case DO_FLOAT_LESS_EQUAL: return x <= y;
  case DO_FLOAT_ORDER: return order_accepted(option, !(x >= y) & (x == x), !(x <= y) & (y == y));
  default: *out = bits_of_double(float_result(code, x, y)); return false;
  }
}

/* ---- Wide values ---- */

/* Gives whether the product is too large. */
ROW_FN bool multiply_wide(int128 a, int128 b, int128 *out) {
  if (a == (int64_t)a && b == (int64_t)b) {
    *out = (int128)(int64_t)a * (int64_t)b;
    return false;
  }
  const uint128 x = magnitude_of(a), y = magnitude_of(b);
  const uint128 large = x >> 64 ? x : y, small = x >> 64 ? y : x;
  const uint128 upper = (uint128)(uint64_t)(large >> 64) * (uint64_t)small +
                        multiply_high((uint64_t)large, (uint64_t)small);
  *out = (int128)((uint128)a * (uint128)b);
  return small >> 64 || upper >> 63;
}

ROW_FN bool apply_short(int code, int option, int128 a, int128 b, int128 *out) {
  *out = a;
  switch (code) {
  case DO_WIDE_ADD: *out = (int128)((uint128)a + (uint128)b); return ((a ^ *out) & (b ^ *out)) < 0;
  case DO_WIDE_SUBTRACT:
    *out = (int128)((uint128)a - (uint128)b);
    return ((a ^ b) & (a ^ *out)) < 0;
  case DO_WIDE_MULTIPLY: return multiply_wide(a, b, out);
  case DO_WIDE_ABS: *out = (int128)magnitude_of(a); return false;
  case DO_WIDE_SIGN: *out = THREE_WAY(a, 0); return false;
  case DO_WIDE_FIT:
    return (a > b) | (a < (option == LEAST_IS_ZERO ? 0 : -b - (option == LEAST_IS_COMPLEMENT)));
  case DO_WIDE_KEEP_IF_OTHER: return a == b;
  case DO_UNSIGNED: *out = (uint64_t)a; return false;
  default: return order_accepted(option, a < b, b < a);
  }
}

/* ---- Long operators ---- */

/* Whether a double's division gives the exact floor of a quotient of such integers. */
ROW_FN bool divides_as_double(uint64_t word) { return word + (1ULL << 52) < 1ULL << 53; }

/* DO_DIVIDE or DO_REST of two such integers, rounding down or to zero. */
ROW_FN uint64_t divide_as_doubles(int code, int rounding, int64_t a, int64_t b) {
  const double quotient = (double)a / (double)(b | (b == 0));
  const int64_t whole = (int64_t)(rounding == ROUND_DOWN ? floor(quotient) : quotient);
  return (uint64_t)(code == DO_DIVIDE ? whole : a - whole * b);
}

/* `b` is not 0. */
ROW_FN int128 divide_wide(int code, int rounding, int128 a, int128 b) {
  const uint128 x = magnitude_of(a), y = magnitude_of(b);
  const bool negative = (a < 0) != (b < 0);
  uint128 whole = (x | y) >> 52
                      ? (x | y) >> 64 ? x / y : (uint64_t)x / (uint64_t)y
                      : divide_as_doubles(DO_DIVIDE, ROUND_TO_ZERO, (int64_t)x, (int64_t)y);
  const uint128 rest = x - whole * y;
  if (rounding == ROUND_DOWN || rounding == ROUND_UP)
    whole += rest && negative == (rounding == ROUND_DOWN);
  else if (rounding != ROUND_TO_ZERO)
    whole += rest > y - rest || (rest == y - rest && (rounding == ROUND_HALF_AWAY || whole & 1));
  if (negative) whole = -whole;
  return (int128)(code == DO_DIVIDE ? whole : (uint128)a - whole * (uint128)b);
}

/* Gives whether the power is too large, or a fraction. */
ROW_FN bool raise_wide(int128 base, int128 exponent, int128 *out) {
  *out = 1;
  if (exponent < 0) return true;
  for (uint64_t left = (uint64_t)exponent; left; left >>= 1)
    if ((left & 1 && multiply_wide(*out, base, out)) ||
        (left > 1 && multiply_wide(base, base, &base)))
      return true;
  return false;
}

/* As fmod, which is slow. The rest is a double, so a fused product of the right quotient is exact,
 * and rounding can only have made the quotient one too large. */
ROW_FN double float_rest(double x, double y) {
  const double size = fabs(x), step = fabs(y), whole = trunc(size / step);
  if (!(whole < 0x1p52 && step < INFINITY)) return fmod(x, y);
  const double rest = fma(-whole, step, size);
  return copysign(rest < 0 ? fma(1 - whole, step, size) : rest, x);
}

/* Rounding down, these are Python's divmod, with IEEE's answers for a divisor of zero. */
ROW_FN double divide_floats(int code, int rounding, double x, double y) {
  const double rest = float_rest(x, y);
  const bool steps_down = rounding == ROUND_DOWN && rest != 0 && (rest < 0) != (y < 0);
  if (code == DO_FLOAT_REST)
    return steps_down ? rest + y : rest == 0 && rounding == ROUND_DOWN ? copysign(0.0, y) : rest;
  if (y == 0) return x / y;
  const double near_whole = (x - rest) / y - steps_down, whole = floor(near_whole);
  return near_whole == 0 ? copysign(0.0, x / y) : whole + (near_whole - whole > 0.5);
}

/* clang-format off */
#define UNARY_FUNCTIONS(X) \
  X(CBRT, cbrt) X(EXP, exp) X(EXP2, exp2) X(EXPM1, expm1) X(LOG, log) X(LOG2, log2) \
  X(LOG10, log10) X(LOG1P, log1p) X(SIN, sin) X(COS, cos) X(TAN, tan) X(ASIN, asin) X(ACOS, acos) \
  X(ATAN, atan) X(SINH, sinh) X(COSH, cosh) X(TANH, tanh) X(ASINH, asinh) X(ACOSH, acosh) \
  X(ATANH, atanh)
/* clang-format on */

ROW_FN double apply_function(int function, double x, double y) {
  switch (function) {
#define FUNCTION_CASE(name, c_name) \
  case CLN_OP_##name: return c_name(x);
    UNARY_FUNCTIONS(FUNCTION_CASE)
#undef FUNCTION_CASE
  case CLN_OP_ATAN2: return atan2(x, y);
  case CLN_OP_HYPOT: return hypot(x, y);
  default: return y == 2 ? x * x : pow(x, y);
  }
}

/* `rule` follows the instruction, for the operators that convert. */
ROW_FN bool apply_long(int code, int option, const cast_rule *rule, int128 a, int128 b,
                       int128 *out) {
  const double x = double_of_bits((uint64_t)a), y = double_of_bits((uint64_t)b);
  *out = 0;
  switch (code) {
  case DO_DIVIDE:
  case DO_REST: *out = divide_wide(code, option, a, b); return false;
  case DO_POWER: return raise_wide(a, b, out);
  case DO_SHIFT_LEFT: return b < 0 || (b > 64 ? a != 0 : multiply_wide(a, (int128)1 << b, out));
  case DO_SHIFT_RIGHT: *out = a >> (b < 0 || b > 64 ? 64 : (int)b); return b < 0;
  case DO_FLOAT_QUOTIENT:
  case DO_FLOAT_REST: *out = bits_of_double(divide_floats(code, option, x, y)); return false;
  case DO_FUNCTION: *out = bits_of_double(apply_function(option, x, y)); return false;
  case DO_DECIMAL_TO_FLOAT: /* `b` is the power of ten, which a double holds exactly. */
    if (magnitude_of(a) >> 53) return !cast_wide_to_float(a, rule, out);
    *out = bits_of_double((double)(int64_t)a / y);
    return false;
  case DO_CAST: return !cast_value(a, rule, out);
  case DO_PARSE:
    return parse_text(text_of_value(a).data, text_of_value(a).size, rule, out) != PARSED;
  case DO_TEXT_EQUAL: return bytes_equal(text_of_value(a), text_of_value(b));
  case DO_TEXT_ORDER: return option >> (bytes_compare(text_of_value(a), text_of_value(b)) + 1) & 1;
  default: return option >> (mixed_order(a, b, rule) + 1) & 1;
  }
}

ROW_FN bool apply_to_wide(int code, int option, const cast_rule *rule, int128 a, int128 b,
                          int128 *out) {
  return code < DO_DIVIDE ? apply_short(code, option, a, b, out)
                          : apply_long(code, option, rule, a, b, out);
}

#endif
