/* Exact conversion of a key to the other side's type, so that keys compare by value. */
#ifndef CLN_ROW_CONVERT_H
#define CLN_ROW_CONVERT_H

#include "row/kernel.h"

/* A number as sign * magnitude * 2^twos. */
typedef struct binary_number {
  uint128 magnitude;
  int twos;
  bool negative;
} binary_number;

/* Multiplies by factor^exponent. False if the magnitude would not stay a 128-bit integer. */
ROW_FN bool scale_exactly(binary_number *number, uint32_t factor, int exponent) {
  for (; exponent > 0; exponent--) {
    if (number->magnitude > ~(uint128)0 / factor) return false;
    number->magnitude *= factor;
  }
  for (; exponent < 0; exponent++) {
    if (number->magnitude % factor) return false;
    number->magnitude /= factor;
  }
  return true;
}

/* Makes the magnitude odd. It must not be 0. */
ROW_FN void normalize_exact(binary_number *number) {
  const uint64_t low = (uint64_t)number->magnitude;
  const int zeros =
      low ? trailing_zeros(low) : 64 + trailing_zeros((uint64_t)(number->magnitude >> 64));
  number->magnitude >>= zeros;
  number->twos += zeros;
}

/* `word` is a finite double. */
ROW_FN binary_number exact_of_double(uint64_t word) {
  const int exponent = (int)(word >> 52 & 0x7FF);
  const binary_number number = {(word & low_bits(52)) | (uint64_t)(exponent != 0) << 52,
                                (exponent ? exponent : 1) - 1075, word >> 63 != 0};
  return number;
}

ROW_FN bool double_fits(double value, int physical) {
  return physical == PHYSICAL_F64 || (double)(float)value == value;
}

/* Gives what store_wide takes. */
ROW_FN bool exact_to_layout(binary_number number, int physical, int128 *out) {
  if (is_float(physical)) {
    const double size = ldexp((double)(uint64_t)number.magnitude, number.twos);
    *out = bits_of_double(number.negative ? -size : size);
    return number.magnitude >> 53 == 0 && double_fits(size, physical);
  }
  if (number.twos < 0 || number.twos > 126 || number.magnitude >> (127 - number.twos)) return false;
  const int128 size = (int128)(number.magnitude << number.twos);
  *out = number.negative ? -size : size;
  return wide_fits(*out, physical);
}

/* Writes each value times 10^tens * 2^twos * 3^threes (a day is 864 * 10^2 seconds), and returns
 * whether the target holds it exactly. */
typedef struct convert_key_args {
  row_job job;
  column_view view;
  void *out;
  int32_t physical, tens, twos, threes;
} convert_key_args;

ROW_FN bool convert_key(const convert_key_args *args, int64_t row, int128 *out) {
  binary_number number;
  if (is_float(args->view.physical)) {
    const uint64_t word = view_word(&args->view, row);
    *out = word;
    if (is_float(args->physical))
      return word_is_nan(word) || double_fits(double_of_bits(word), args->physical);
    if ((word >> 52 & 0x7FF) == 0x7FF) return false;
    number = exact_of_double(word);
  } else {
    *out = view_wide(&args->view, row);
    if (!is_float(args->physical) && !(args->tens | args->twos | args->threes))
      return wide_fits(*out, args->physical);
    number.magnitude = magnitude_of(*out);
    number.twos = 0;
    number.negative = *out < 0;
  }
  *out = 0;
  if (!number.magnitude) return true;
  normalize_exact(&number);
  number.twos += args->tens + args->twos;
  return scale_exactly(&number, 5, args->tens) && scale_exactly(&number, 3, args->threes) &&
         exact_to_layout(number, args->physical, out);
}

ROW_FN int64_t convert_key_row(const convert_key_args *args, int64_t row) {
  int128 value = 0;
  const bool exact = convert_key(args, row, &value);
  store_wide(args->out, args->physical, row, value);
  return exact;
}

#endif
