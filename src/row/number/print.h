/* Numbers to text, spelled as Python's str spells a bool, an int, a float and a Decimal. A float
 * gets the fewest digits that read back as the same value, and the nearest such digits.
 */
#ifndef CLN_ROW_NUMBER_PRINT_H
#define CLN_ROW_NUMBER_PRINT_H

#include "row/number/cast.h"
#include "row/number/digits.h"

/* Every function here writes at `out` and gives the number of bytes. A NULL `out` only measures. */
ROW_FN uint8_t *past(uint8_t *out, int size) { return out ? out + size : NULL; }

ROW_FN int print_word(uint8_t *out, const char *word) {
  int size = 0;
  for (; word[size]; size++)
    if (out) out[size] = (uint8_t)word[size];
  return size;
}

ROW_FN int digit_count(uint128 value) {
  if (!(value >> 64)) return word_digit_count((uint64_t)value);
  int count = 1;
  for (uint128 power = 10; count < 39 && power <= value; power *= 10) count++;
  return count;
}

/* The last `count` digits of a number, which has no more. */
ROW_FN void put_digits(uint8_t *out, uint64_t value, int count) {
  for (; count > 8; count -= 8, value /= EIGHT_DIGITS) {
    const uint64_t digits = digits_of_number((uint32_t)(value % EIGHT_DIGITS)) | BYTE_ONES * '0';
    memcpy(out + count - 8, &digits, 8);
  }
  const uint64_t digits = (digits_of_number((uint32_t)value) | BYTE_ONES * '0') >> (64 - 8 * count);
  /* Stores that may overlap need no loop. */
  if (count >= 4) {
    const uint32_t first = (uint32_t)digits, last = (uint32_t)(digits >> 8 * (count - 4));
    memcpy(out, &first, 4);
    memcpy(out + count - 4, &last, 4);
    return;
  }
  out[0] = (uint8_t)digits;
  out[count / 2] = (uint8_t)(digits >> 8 * (count / 2));
  out[count - 1] = (uint8_t)(digits >> 8 * (count - 1));
}

/* Divides by 10 in 32-bit steps, which spares both devices a 128-bit division. */
ROW_FN uint32_t take_last_digit(uint128 *value) {
  const uint64_t high = (uint64_t)(*value >> 64), low = (uint64_t)*value;
  const uint64_t upper = (high % 10) << 32 | low >> 32, lower = (upper % 10) << 32 | (uint32_t)low;
  *value = (uint128)(high / 10) << 64 | (upper / 10) << 32 | lower / 10;
  return (uint32_t)(lower % 10);
}

/* `count` digits, with a point before the last `places` of them. Zeros fill in on the left. */
ROW_FN int print_digits(uint8_t *out, uint128 value, int count, int places) {
  const int size = places ? (int)max_i64(count, places + 1) + 1 : count;
  const int point = places ? size - 1 - places : -1;
  if (!out) return size;
  int at = size - 1;
  for (; value >> 64 || places > WORD_DIGITS; at--, places--)
    out[at] = at == point ? '.' : (uint8_t)('0' + take_last_digit(&value));
  uint64_t whole = (uint64_t)value;
  if (point >= 0 && point <= at) {
    const uint64_t unit = word_power_of_ten(places);
    if (places) put_digits(out + point + 1, whole % unit, places);
    out[point] = '.';
    whole /= unit, at = point - 1;
  }
  put_digits(out, whole, at + 1);
  return size;
}

ROW_COLD int print_scientific(uint8_t *out, uint128 value, int count, int exponent, bool decimal) {
  int size = print_digits(out, value, count, count - 1);
  size += print_word(past(out, size), decimal ? "E" : "e");
  size += print_word(past(out, size), exponent < 0 ? "-" : "+");
  const uint128 distance = magnitude_of(exponent);
  const int width = (int)max_i64(digit_count(distance), decimal ? 1 : 2);
  return size + print_digits(past(out, size), distance, width, 0);
}

/* An integer is a decimal of scale 0. */
ROW_FN int print_decimal(uint8_t *out, int128 value, int scale) {
  const int sign = value < 0 ? print_word(out, "-") : 0;
  const uint128 digits = magnitude_of(value);
  const int count = digit_count(digits), exponent = count - 1 - scale;
  if (scale < 0 || exponent < -6)
    return sign + print_scientific(past(out, sign), digits, count, exponent, true);
  return sign + print_digits(past(out, sign), digits, count, scale);
}

/* `quarters` / 4 of a float's last place, in quarters of 10^tens. It is made odd if inexact, so it
 * compares with even numbers as the exact value would. */
ROW_FN uint64_t decimal_quarters(uint64_t quarters, int twos, int tens,
                                 const leading_bits *powers) {
  /* This is floor_of, where the shift is known to be small. */
  const leading_bits power = powers[-tens - LEAST_POWER];
  const uint64_t factor = quarters << (twos - tens + log2_of_fives(-tens) + 1);
  const uint128 product = (uint128)factor * power.high + multiply_high(factor, power.low);
  const bool inexact =
      ((uint64_t)product | factor * power.low) != 0 || tens > 0 || -tens > GREATEST_WIDE_POWER;
  if (~(uint64_t)product) return (uint64_t)(product >> 64) | inexact;
  const floored scaled = floor_of(quarters, twos - tens, -tens, powers);
  return (uint64_t)scaled.whole | scaled.inexact;
}

/* The digits of a positive float, which are worth 10^*tens each. This is Giulietti's Schubfach
 * method: with the unit chosen so that the interval of numbers that round to the float is from 1 to
 * 10 wide, that interval holds at least one whole number and at most one multiple of ten. */
ROW_FN uint64_t shortest_digits(exact_number number, bool single, const leading_bits *powers,
                                int *tens) {
  const uint64_t significand = (uint64_t)number.magnitude, open = significand & 1;
  /* Below a power of two, floats are twice as close. */
  const bool lopsided =
      significand == 1ULL << fraction_bits(single) && number.twos > least_exponent(single);
  /* log10(2) and log10(4/3), with 32 bits of fraction. */
  *tens = (int)((number.twos * 1292913986LL - (lopsided ? 536607788 : 0)) >> 32);
  const uint64_t low =
      decimal_quarters(4 * significand - 2 + lopsided, number.twos, *tens, powers) + open;
  const uint64_t middle = decimal_quarters(4 * significand, number.twos, *tens, powers);
  const uint64_t high = decimal_quarters(4 * significand + 2, number.twos, *tens, powers) - open;
  const uint64_t below = middle / 4, round = below / 10 * 10;
  const bool down = low <= 4 * round, up = 4 * (round + 10) <= high;
  const bool above =
      (low > 4 * below) | ((4 * (below + 1) <= high) & (middle + (below & 1) > 4 * below + 2));
  /* Which it is cannot be predicted, so no branch asks. */
  const uint64_t shorter = -(uint64_t)((below >= 10) & (down | up));
  return ((round + 10ULL * !down) & shorter) | ((below + above) & ~shorter);
}

/* Divides by 10^zeros, which is `unit`, if that is exact. No branch could predict whether it is. */
ROW_FN void drop_zeros(uint64_t *digits, int *tens, uint64_t unit, int zeros) {
  const uint64_t fewer = *digits / unit, exact = -(uint64_t)(fewer * unit == *digits);
  *digits = (fewer & exact) | (*digits & ~exact);
  *tens += zeros & (int)exact;
}

/* What measuring a float finds, and writing it uses. */
typedef struct float_digits {
  uint64_t digits;
  int32_t tens;
} float_digits;

ROW_FN int print_float(uint8_t *out, double value, bool single, const leading_bits *powers,
                       float_digits *kept) {
  if (word_is_nan(bits_of_double(value))) return print_word(out, "nan");
  const int sign = bits_of_double(value) & SIGN_BIT ? print_word(out, "-") : 0;
  out = past(out, sign);
  if (!is_finite(value)) return sign + print_word(out, "inf");
  if (value == 0) return sign + print_word(out, "0.0");
  int tens = out ? kept->tens : 0;
  uint64_t digits =
      out ? kept->digits : shortest_digits(exact_of_float(value, single), single, powers, &tens);
  if (!out) {
    if (digits % EIGHT_DIGITS == 0) digits /= EIGHT_DIGITS, tens += 8;
    for (; digits % 10000 == 0; tens += 4) digits /= 10000;
    drop_zeros(&digits, &tens, 100, 2);
    drop_zeros(&digits, &tens, 10, 1);
    kept->digits = digits, kept->tens = tens;
  }
  int count = digit_count(digits);
  const int exponent = count - 1 + tens;
  if (exponent < -4 || exponent >= 16)
    return sign + print_scientific(out, digits, count, exponent, false);
  for (; tens >= 0; tens--, count++) digits *= 10; /* A whole number ends in ".0". */
  return sign + print_digits(out, digits, count, -tens);
}

/* `kept` has room for each row, if they are floats. */
ROW_FN int print_value(uint8_t *out, const column_view *view, int64_t row, const cast_rule *rule,
                       float_digits *kept) {
  if (view->physical == PHYSICAL_BIT)
    return print_word(out, view_word(view, row) ? "True" : "False");
  if (is_float(view->physical))
    return print_float(out, double_of_bits(view_word(view, row)), view->physical == PHYSICAL_F32,
                       rule->powers, kept + row);
  return print_decimal(out, view_wide(view, row), rule->from.scale);
}

#endif
