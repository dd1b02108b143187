/* Converts a value from one numeric or time type to another, and orders values of two such types.
 * Values travel as store_wide takes them. */
#ifndef CLN_ROW_NUMBER_CAST_H
#define CLN_ROW_NUMBER_CAST_H

#include "row/compare.h"
#include "row/number/exact.h"

typedef struct number_format {
  leading_bits limit; /* A decimal's 10^precision. */
  int32_t scale;
  uint8_t physical;
  bool decimal;
} number_format;

typedef struct cast_rule {
  number_format from, to;
  /* Between time units: divide, rounding down, then multiply. Otherwise both are 1. */
  int64_t divisor, factor;
  const leading_bits *powers; /* NULL unless a decimal is scaled, or a float is text. */
} cast_rule;

/* Gives false if the number does not fit the integer or decimal type. */
ROW_FN bool fit_magnitude(uint128 magnitude, bool negative, const number_format *to, int128 *out) {
  if (magnitude >> 127) return false;
  *out = negative ? -(int128)magnitude : (int128)magnitude;
  if (to->decimal) return magnitude < ((uint128)to->limit.high << 64 | to->limit.low);
  return wide_fits(*out, to->physical);
}

/* Cuts towards zero for an integer, and rounds half away from zero for a decimal. */
ROW_FN bool fit_exact(exact_number number, const cast_rule *rule, int128 *out) {
  const int scale = rule->to.scale;
  const uint128 halves =
      floor_of(number.magnitude, number.twos + scale + 1, number.fives + scale, rule->powers).whole;
  const uint128 magnitude = (halves >> 1) + (rule->to.decimal ? halves & 1 : 0);
  return fit_magnitude(magnitude, number.negative, &rule->to, out);
}

ROW_FN bool is_finite(double value) { return (bits_of_double(value) >> 52 & 0x7FF) != 0x7FF; }

ROW_FN bool cast_float(double value, const cast_rule *rule, int128 *out) {
  const int to = rule->to.physical;
  if (to == PHYSICAL_BIT) {
    *out = value != 0;
    return true;
  }
  if (is_float(to)) {
    const double nearest = to == PHYSICAL_F32 ? (float)value : value;
    *out = bits_of_double(nearest);
    return is_finite(nearest) || !is_finite(value);
  }
  if (!rule->to.decimal && fabs(value) < 0x1p63) {
    *out = (int64_t)value;
    return wide_fits(*out, to);
  }
  return is_finite(value) && fit_exact(exact_of_float(value, false), rule, out);
}

ROW_FN bool cast_wide_to_float(int128 value, const cast_rule *rule, int128 *out) {
  const bool single = rule->to.physical == PHYSICAL_F32;
  double nearest;
  if (rule->from.scale || value != (int64_t)value)
    nearest = nearest_float(exact_of_decimal(value, rule->from.scale), single, rule->powers);
  else
    nearest = single ? (float)(int64_t)value : (double)(int64_t)value;
  *out = bits_of_double(nearest);
  return is_finite(nearest);
}

ROW_FN bool cast_wide(int128 value, const cast_rule *rule, int128 *out) {
  if (rule->to.physical == PHYSICAL_BIT) {
    *out = value != 0;
    return true;
  }
  if (is_float(rule->to.physical)) return cast_wide_to_float(value, rule, out);
  if (rule->from.scale != rule->to.scale)
    return fit_exact(exact_of_decimal(value, rule->from.scale), rule, out);
  if (rule->divisor > 1) {
    const int64_t steps = (int64_t)value;
    value = steps / rule->divisor - (steps % rule->divisor < 0);
  }
  if (rule->factor > 1) value *= rule->factor;
  return fit_magnitude(magnitude_of(value), value < 0, &rule->to, out);
}

/* Gives false if the value does not fit. */
ROW_FN bool cast_value(int128 value, const cast_rule *rule, int128 *out) {
  return is_float(rule->from.physical) ? cast_float(double_of_bits((uint64_t)value), rule, out)
                                       : cast_wide(value, rule, out);
}

/* Whether a value is a float, or an integer that a double holds. If so, gives that double's bits.
 */
ROW_FN bool as_double(int128 value, const number_format *format, uint64_t *out) {
  const bool real = is_float(format->physical);
  *out = real ? (uint64_t)value : bits_of_double((double)(int64_t)value);
  return real || (!format->scale && magnitude_of(value) >> 53 == 0);
}

/* The exact order of `x`, of the rule's first type, and `y`, of its second. NaN is the greatest. */
ROW_FN int mixed_order(int128 x, int128 y, const cast_rule *rule) {
  const bool x_float = is_float(rule->from.physical), y_float = is_float(rule->to.physical);
  if (!x_float && !y_float && rule->from.scale == rule->to.scale)
    return THREE_WAY(x * rule->factor, y * rule->divisor);
  uint64_t x_word = 0, y_word = 0;
  const bool x_double = as_double(x, &rule->from, &x_word);
  const bool y_double = as_double(y, &rule->to, &y_word);
  if (x_double && y_double)
    return THREE_WAY(ordinal_of(x_word, PHYSICAL_F64), ordinal_of(y_word, PHYSICAL_F64));
  const double a = double_of_bits(x_word), b = double_of_bits(y_word);
  if (x_float && !is_finite(a)) return a < 0 ? -1 : 1;
  if (y_float && !is_finite(b)) return b < 0 ? 1 : -1;
  return exact_compare(x_float ? exact_of_float(a, false) : exact_of_decimal(x, rule->from.scale),
                       y_float ? exact_of_float(b, false) : exact_of_decimal(y, rule->to.scale),
                       rule->powers);
}

#endif
