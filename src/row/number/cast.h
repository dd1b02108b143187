/* One value from one numeric or time type to another. Values travel as store_wide takes them. */
#ifndef CLN_ROW_NUMBER_CAST_H
#define CLN_ROW_NUMBER_CAST_H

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
    *out = bits_of_double(value);
    return to == PHYSICAL_F64 || is_finite((float)value) || !is_finite(value);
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

#endif
