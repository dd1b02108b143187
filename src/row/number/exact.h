/* Exact arithmetic on numbers of the form magnitude * 2^twos * 5^fives, which every integer, float,
 * decimal and numeral is. Comparing, casting, parsing and printing all rest on one step: the floor
 * of such a number, and whether that dropped anything.
 *
 * The step multiplies by the leading 128 bits of the power of five. Where the bits left out could
 * change the answer, which is rare, it repeats the work on a big integer.
 */
#ifndef CLN_ROW_NUMBER_EXACT_H
#define CLN_ROW_NUMBER_EXACT_H

#include "row/view.h"

enum {
  LEAST_POWER = -344, /* The table of powers of five spans every double. */
  GREATEST_POWER = 330,
  GREATEST_WIDE_POWER = 55, /* The last that fits 128 bits, 64 bits and 32 bits. */
  GREATEST_WORD_POWER = 27,
  GREATEST_LIMB_POWER = 13,
  BIG_LIMBS = 96 /* Room for 800 digits, or for 5^1200 times a 128-bit result. */
};

#define ALL_128_BITS (~(uint128)0)

typedef struct leading_bits {
  uint64_t high, low;
} leading_bits;

typedef struct exact_number {
  uint128 magnitude;
  int32_t twos, fives;
  bool negative;
} exact_number;

typedef struct floored {
  uint128 whole; /* ALL_128_BITS if it does not fit. */
  bool inexact;
} floored;

ROW_FN floored floored_of(uint128 whole, bool inexact) {
  const floored result = {whole, inexact};
  return result;
}

ROW_FN int wide_bit_length(uint128 value) {
  return value >> 64 ? 64 + bit_length((uint64_t)(value >> 64)) : bit_length((uint64_t)value);
}

/* floor(log2(5^fives)). The factor is log2(5) with 32 bits of fraction. */
ROW_FN int log2_of_fives(int fives) { return (int)((fives * 9972605231LL) >> 32); }

/* ---- Big integers ---- */

typedef struct big_integer {
  uint32_t limbs[BIG_LIMBS]; /* Low limb first; the last is not 0. */
  int count;
} big_integer;

ROW_FN int big_bit_length(const big_integer *big) {
  return big->count ? 32 * (big->count - 1) + bit_length(big->limbs[big->count - 1]) : 0;
}

ROW_COLD void big_multiply_add(big_integer *big, uint32_t factor, uint32_t addend) {
  uint64_t carry = addend;
  for (int i = 0; i < big->count; i++) {
    carry += (uint64_t)big->limbs[i] * factor;
    big->limbs[i] = (uint32_t)carry;
    carry >>= 32;
  }
  if (carry) big->limbs[big->count++] = (uint32_t)carry;
}

/* Gives whether there was a remainder. */
ROW_COLD bool big_divide(big_integer *big, uint32_t divisor) {
  uint64_t rest = 0;
  for (int i = big->count - 1; i >= 0; i--) {
    rest = rest << 32 | big->limbs[i];
    big->limbs[i] = (uint32_t)(rest / divisor);
    rest %= divisor;
  }
  if (big->count && !big->limbs[big->count - 1]) big->count--;
  return rest != 0;
}

/* Takes as much of `*exponent` as one limb can hold, and gives that power of two or five. */
ROW_FN uint32_t take_twos(int *exponent) {
  const int step = (int)min_i64(*exponent, 31);
  *exponent -= step;
  return 1U << step;
}

ROW_FN uint32_t take_fives(int *exponent) {
  uint32_t power = 1;
  const int step = (int)min_i64(*exponent, GREATEST_LIMB_POWER);
  *exponent -= step;
  for (int i = 0; i < step; i++) power *= 5;
  return power;
}

/* Overwrites `big`. Multiplying before dividing keeps every step exact. */
ROW_COLD floored big_floor(big_integer *big, int twos, int fives) {
  const int bits = big_bit_length(big) + twos + log2_of_fives(fives); /* Or one more. */
  if (!big->count || bits < 0) return floored_of(0, big->count != 0);
  if (bits > 128) return floored_of(ALL_128_BITS, true);
  bool inexact = false;
  for (int left = fives; left > 0;) big_multiply_add(big, take_fives(&left), 0);
  for (int left = twos; left > 0;) big_multiply_add(big, take_twos(&left), 0);
  for (int left = -twos; left > 0;) inexact |= big_divide(big, take_twos(&left));
  for (int left = -fives; left > 0;) inexact |= big_divide(big, take_fives(&left));
  if (big->count > 4) return floored_of(ALL_128_BITS, true);
  uint128 whole = 0;
  for (int i = big->count - 1; i >= 0; i--) whole = whole << 32 | big->limbs[i];
  return floored_of(whole, inexact);
}

/* ---- Floors ---- */

ROW_COLD floored floor_without_table(uint128 magnitude, int twos, int fives) {
  big_integer big;
  for (big.count = 0; magnitude; magnitude >>= 32) big.limbs[big.count++] = (uint32_t)magnitude;
  return big_floor(&big, twos, fives);
}

ROW_FN floored floor_of_shifted(uint128 magnitude, int twos) {
  if (!magnitude || twos <= -128) return floored_of(0, magnitude != 0);
  if (twos < 0) return floored_of(magnitude >> -twos, magnitude << (128 + twos) != 0);
  if (wide_bit_length(magnitude) + twos > 128) return floored_of(ALL_128_BITS, true);
  return floored_of(magnitude << twos, false);
}

/* `powers` holds the leading bits of 5^LEAST_POWER to 5^GREATEST_POWER. */
ROW_COLD floored floor_of(uint128 magnitude, int twos, int fives, const leading_bits *powers) {
  if (!fives || !magnitude) return floor_of_shifted(magnitude, twos);
  if (magnitude >> 64 || fives < LEAST_POWER || fives > GREATEST_POWER)
    return floor_without_table(magnitude, twos, fives);
  const uint64_t word = (uint64_t)magnitude;
  const int zeros = 64 - bit_length(word);
  const uint64_t factor = word << zeros;
  const leading_bits power = powers[fives - LEAST_POWER];
  const uint128 product = (uint128)factor * power.high + multiply_high(factor, power.low);
  const int shift = 63 + zeros - log2_of_fives(fives) - twos;
  if (shift >= 128) return floored_of(0, true);
  if (shift > 0) {
    const uint128 fraction = product << (128 - shift);
    if (fives > 0 && fives <= GREATEST_WIDE_POWER)
      return floored_of(product >> shift, fraction || factor * power.low != 0);
    /* The true product is greater, by less than 2, so only a fraction of all ones can carry. */
    if (fraction != ALL_128_BITS << (128 - shift)) return floored_of(product >> shift, true);
  }
  if (fives < 0 && fives >= -GREATEST_WORD_POWER) {
    const uint64_t divisor = powers[-fives - LEAST_POWER].high >> (63 - log2_of_fives(-fives));
    if (word % divisor == 0) return floor_of_shifted(word / divisor, twos);
  }
  return floor_without_table(magnitude, twos, fives);
}

/* ---- Floats ---- */

/* A float type: its stored bits of fraction, and the exponent of its least positive value. */
ROW_FN int fraction_bits(bool single) { return single ? 23 : 52; }
ROW_FN int least_exponent(bool single) { return single ? -149 : -1074; }

/* A finite float, whose magnitude is its significand as a float32 or float64. */
ROW_FN exact_number exact_of_float(double value, bool single) {
  const uint64_t bits = bits_of_double(value);
  const int biased = (int)(bits >> 52 & 0x7FF);
  uint64_t significand = (bits & low_bits(52)) | (biased ? 1ULL << 52 : 0);
  int twos = least_exponent(false) + (biased ? biased - 1 : 0);
  if (single && significand) {
    const int spare = (int)max_i64(52 - fraction_bits(true), least_exponent(true) - twos);
    significand >>= spare;
    twos += spare;
  }
  const exact_number number = {significand, twos, 0, (bits & SIGN_BIT) != 0};
  return number;
}

ROW_FN exact_number exact_of_decimal(int128 value, int scale) {
  const exact_number number = {magnitude_of(value), -scale, -scale, value < 0};
  return number;
}

/* The power of two that gives a number 62 or 63 whole bits, to be rounded by round_to_float. */
ROW_FN int rounding_shift(int magnitude_bits, int twos, int fives) {
  return 62 - magnitude_bits - twos - log2_of_fives(fives);
}

/* The float nearest to `scaled` / 2^shift, with ties to even. */
ROW_FN double round_to_float(floored scaled, int shift, bool single) {
  const uint64_t whole = (uint64_t)scaled.whole;
  const int fraction = fraction_bits(single), least = least_exponent(single);
  const int last_place = (int)max_i64(bit_length(whole) - shift - fraction - 1, least);
  const int dropped = last_place + shift;
  if (!whole || dropped >= 64) return 0;
  const uint64_t kept = whole >> dropped, rest = whole << (64 - dropped);
  const bool up = rest > SIGN_BIT || (rest == SIGN_BIT && (scaled.inexact || (kept & 1)));
  /* Adding the significand lets its leading bit, and any carry, count in the exponent. */
  const int64_t infinite = single ? 0xFF : 0x7FF;
  const uint64_t sum = ((uint64_t)min_i64(last_place - least, infinite) << fraction) + kept + up;
  if (sum >= (uint64_t)infinite << fraction) return INFINITY;
  if (!single) return double_of_bits(sum);
  const uint32_t bits = (uint32_t)sum;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

ROW_FN double nearest_float(exact_number number, bool single, const leading_bits *powers) {
  const int shift = rounding_shift(wide_bit_length(number.magnitude), number.twos, number.fives);
  const floored scaled = floor_of(number.magnitude, number.twos + shift, number.fives, powers);
  const double value = round_to_float(scaled, shift, single);
  return number.negative ? -value : value;
}

/* ---- Order ---- */

ROW_FN int exact_sign(exact_number number) {
  if (!number.magnitude) return 0;
  return number.negative ? -1 : 1;
}

ROW_FN int exact_compare(exact_number a, exact_number b, const leading_bits *powers) {
  const int sign = exact_sign(a), other = exact_sign(b);
  if (sign != other) return sign < other ? -1 : 1;
  const floored scaled = floor_of(a.magnitude, a.twos - b.twos, a.fives - b.fives, powers);
  if (scaled.whole == b.magnitude) return scaled.inexact ? sign : 0;
  return scaled.whole > b.magnitude ? sign : -sign;
}

#endif
