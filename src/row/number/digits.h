/* Decimal digits, eight at a time in a word. The first is its lowest byte. */
#ifndef CLN_ROW_NUMBER_DIGITS_H
#define CLN_ROW_NUMBER_DIGITS_H

#include "row/bits.h"

enum { WORD_DIGITS = 19 }; /* Any number of this many digits fits 64 bits. */

#define BYTE_ONES 0x0101010101010101ULL
#define EIGHT_DIGITS 100000000U

/* For an exponent up to WORD_DIGITS. */
ROW_FN uint64_t word_power_of_ten(int exponent) {
#define FOUR_POWERS(first) (first), 10 * (first), 100 * (first), 1000 * (first)
  static const uint64_t powers[] = {FOUR_POWERS(1ULL), FOUR_POWERS(10000ULL),
                                    FOUR_POWERS(100000000ULL), FOUR_POWERS(1000000000000ULL),
                                    FOUR_POWERS(10000000000000000ULL)};
#undef FOUR_POWERS
  return powers[exponent];
}

ROW_FN int word_digit_count(uint64_t value) {
  const int least = bit_length(value | 1) * 1233 >> 12; /* The factor is log10(2). */
  return least + ((value | 1) >= word_power_of_ten(least));
}

/* The top bit of some byte is set unless all are from 0 to `highest`. The lowest such is the first
 * that is not. */
ROW_FN uint64_t digits_over(uint64_t digits, int highest) {
  return (digits | (digits + BYTE_ONES * (uint64_t)(0x7F - highest))) & BYTE_ONES * 0x80;
}

ROW_FN uint32_t number_of_digits(uint64_t digits) {
  const uint64_t pairs = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFULL;
  const uint64_t fours = pairs * 100 + (pairs >> 16);
  return (uint32_t)(fours & 0xFFFF) * 10000 + (uint32_t)(fours >> 32 & 0xFFFF);
}

/* Each step divides every lane by multiplying, and puts the remainders in the lanes between. */
ROW_FN uint64_t digits_of_number(uint32_t number) {
  const uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
  const uint64_t hundreds = fours * 10486 >> 20 & 0x7F0000007FULL;
  const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
  const uint64_t tens = pairs * 103 >> 10 & 0x000F000F000F000FULL;
  return tens | (pairs - 10 * tens) << 8;
}

#endif
