/* Text to numbers, in the ASCII syntax of Python's int, float and Decimal: space at either end, a
 * sign, and single underscores between digits. A numeral of any length is rounded correctly, in
 * time linear in its length.
 */
#ifndef CLN_ROW_NUMBER_PARSE_H
#define CLN_ROW_NUMBER_PARSE_H

#include "row/number/cast.h"
#include "row/number/digits.h"

enum {
  WIDE_DIGITS = 38,      /* Any number of this many digits fits 127 bits. */
  DECIDING_DIGITS = 768, /* No point halfway between two doubles has more. */
  DIGIT_BLOCK = 64,
  FLOAT_PLACES = 324 /* A double's first digit is at most this far from the point. */
};

typedef enum parse_outcome { PARSED, PARSE_MALFORMED, PARSE_TOO_LARGE } parse_outcome;

/* The number 0.DIGITS * 10^point. */
typedef struct numeral {
  const uint8_t
      *digits;   /* From the first that is not 0, with a point and underscores among them. */
  int64_t count; /* Up to the last that is not 0. */
  int64_t point;
  uint64_t leading; /* The first `leading_count` digits. */
  int leading_count;
  bool integral; /* Written without a point or an exponent. */
} numeral;

ROW_FN bool is_digit_byte(uint8_t byte) { return byte >= '0' && byte <= '9'; }
ROW_FN bool is_space_byte(uint8_t byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/* `word` has only lower-case letters. */
ROW_FN bool spells(const uint8_t *at, const uint8_t *end, const char *word) {
  for (; at < end && *word; at++, word++)
    if ((*at | 0x20) != *word) return false;
  return at == end && !*word;
}

/* Steps over a sign, and gives whether it was a minus. */
ROW_FN bool read_sign(const uint8_t **at, const uint8_t *end) {
  return *at < end && (**at == '+' || **at == '-') && *(*at)++ == '-';
}

ROW_FN bool joins_digits(const uint8_t *start, const uint8_t *at, const uint8_t *end) {
  return *at == '_' && at > start && at + 1 < end && is_digit_byte(at[-1]) && is_digit_byte(at[1]);
}

/* Stops growing where no row could be long enough to make up for it. */
ROW_FN bool read_exponent(const uint8_t *at, const uint8_t *end, int64_t *out) {
  const bool negative = read_sign(&at, end);
  const uint8_t *start = at;
  int64_t exponent = 0;
  for (; at < end; at++) {
    if (is_digit_byte(*at))
      exponent = min_i64(exponent * 10 + (*at - '0'), 1LL << 58);
    else if (!joins_digits(start, at, end))
      return false;
  }
  *out = negative ? -exponent : exponent;
  return at > start;
}

/* Steps over whole blocks of digits up to `highest`, and gives how many bytes that is. `*nonzero`
 * gets how many of them lead up to the last that is not 0. */
ROW_COLD int64_t skip_digit_blocks(const uint8_t *at, const uint8_t *end, int highest,
                                   int64_t *nonzero) {
  int64_t size = 0, last = 0;
  for (; end - at - size >= DIGIT_BLOCK + 16; size += DIGIT_BLOCK) {
#ifdef __CUDA_ARCH__
    if (end - at - size > 1024) asm volatile("prefetch.global.L1 [%0];" ::"l"(at + size + 1024));
#endif
    word_cursor cursor = words_from(at + size);
    uint64_t digits = 0, over = 0;
    ROW_UNROLL
    for (int i = 0; i < DIGIT_BLOCK / 8; i++) {
      const uint64_t word = next_word(&cursor) ^ BYTE_ONES * '0';
      digits |= word;
      over |= digits_over(word, highest);
    }
    if (over) break;
    if (digits) last = size + DIGIT_BLOCK;
  }
  while (last && at[last - 1] == '0') last--;
  *nonzero = last;
  return size;
}

ROW_FN bool read_numeral(const uint8_t *at, const uint8_t *end, numeral *out) {
  const uint8_t *start = at;
  numeral read = {at, 0, 0, 0, 0, false};
  int64_t significant = 0, exponent = 0;
  bool fractional = false;
  for (; at < end; at++) {
    /* Leading zeros, and digits after the first word, need only be counted. */
    if ((at - start) % DIGIT_BLOCK == DIGIT_BLOCK / 2 &&
        (!significant || significant >= WORD_DIGITS)) {
      int64_t nonzero = 0;
      const int64_t size = skip_digit_blocks(at, end, significant ? 9 : 0, &nonzero);
      if (nonzero) read.count = significant + nonzero;
      read.point += size * (significant ? !fractional : -fractional);
      significant += significant ? size : 0;
      at += size;
    }
    if (*at == '.' && !fractional) {
      fractional = true;
    } else if (!is_digit_byte(*at)) {
      if (!joins_digits(start, at, end)) break;
    } else if (significant || *at != '0') {
      if (!significant++) read.digits = at;
      if (significant <= WORD_DIGITS) read.leading = read.leading * 10 + (*at - '0');
      if (*at != '0') read.count = significant;
      read.point += !fractional;
    } else {
      read.point -= fractional;
    }
  }
  if (at - start == fractional) return false;
  if (at < end && ((*at | 0x20) != 'e' || !read_exponent(at + 1, end, &exponent))) return false;
  read.point += exponent;
  read.leading_count = (int)min_i64(significant, WORD_DIGITS);
  read.integral = !fractional && at == end;
  *out = read;
  return true;
}

/* Takes a numeral's first digit. After its last, there are only zeros. */
ROW_FN uint32_t take_digit(numeral *number) {
  if (number->count <= 0) return 0;
  number->count--;
  while (!is_digit_byte(*number->digits)) number->digits++;
  return *number->digits++ - '0';
}

ROW_COLD double float_of_all_digits(numeral number, bool single) {
  big_integer big;
  big.count = 0;
  int tens = (int)number.point;
  for (int left = (int)min_i64(DECIDING_DIGITS, number.count); left;) {
    uint32_t factor = 1, digits = 0;
    for (; left && factor <= UINT32_MAX / 10; left--, tens--, factor *= 10)
      digits = digits * 10 + take_digit(&number);
    big_multiply_add(&big, factor, digits);
  }
  const int shift = rounding_shift(big_bit_length(&big), tens, tens);
  floored scaled = big_floor(&big, tens + shift, tens);
  scaled.inexact |= number.count > 0;
  return round_to_float(scaled, shift, single);
}

ROW_FN double float_of_numeral(const numeral *number, bool single, const leading_bits *powers) {
  if (!number->count || number->point < -FLOAT_PLACES) return 0;
  if (number->point > FLOAT_PLACES) return INFINITY;
  const int tens = (int)number->point - number->leading_count;
  exact_number bound = {number->leading, tens, tens, false};
  const double lower = nearest_float(bound, single, powers);
  if (number->count <= WORD_DIGITS) return lower;
  bound.magnitude++;
  if (nearest_float(bound, single, powers) == lower) return lower;
  return float_of_all_digits(*number, single);
}

/* Rounds half away from zero. Gives ALL_128_BITS if there are too many digits. */
ROW_FN uint128 scaled_numeral(numeral number, int scale) {
  const int64_t places = number.point + scale;
  if (!number.count || places < 0) return 0;
  if (places > WIDE_DIGITS) return ALL_128_BITS;
  if (places == number.leading_count && number.count <= places) return number.leading;
  uint128 magnitude = 0;
  for (int64_t i = 0; i < places; i++) magnitude = magnitude * 10 + take_digit(&number);
  return magnitude + (take_digit(&number) >= 5);
}

ROW_FN parse_outcome parse_boolean(const uint8_t *at, const uint8_t *end, int128 *out) {
  const bool single = end - at == 1;
  *out = (single && *at == '1') || spells(at, end, "true");
  return *out || (single && *at == '0') || spells(at, end, "false") ? PARSED : PARSE_MALFORMED;
}

ROW_FN parse_outcome parse_float(const uint8_t *at, const uint8_t *end, const cast_rule *rule,
                                 int128 *out) {
  const bool negative = read_sign(&at, end);
  numeral number;
  double value;
  if (read_numeral(at, end, &number))
    value = float_of_numeral(&number, rule->to.physical == PHYSICAL_F32, rule->powers);
  else if (spells(at, end, "inf") || spells(at, end, "infinity"))
    value = INFINITY;
  else if (spells(at, end, "nan"))
    value = NAN;
  else
    return PARSE_MALFORMED;
  *out = bits_of_double(negative ? -value : value);
  return PARSED;
}

/* Up to eight bytes before `end`, in two loads that may overlap. */
ROW_FN uint64_t load_until(const uint8_t *at, const uint8_t *end) {
  const int count = (int)min_i64(end - at, 8), middle = count / 2;
  if (count < 4)
    return count ? at[0] | (uint64_t)at[middle] << 8 * middle | (uint64_t)end[-1] << 8 * (count - 1)
                 : 0;
  uint32_t first, last;
  memcpy(&first, at, 4);
  memcpy(&last, at + count - 4, 4);
  return first | (uint64_t)last << 8 * (count - 4);
}

/* Appends the digits from `at` to a number, and gives their end. */
ROW_FN const uint8_t *read_digits(const uint8_t *at, const uint8_t *end, uint64_t *number) {
  int count = 0;
  do {
    const uint64_t digits = load_until(at, end) ^ BYTE_ONES * '0';
    const uint64_t over = digits_over(digits, 9);
    count = over ? trailing_zeros(over) / 8 : 8;
    const int half = 32 - 4 * count; /* Two shifts, since one cannot be by 64. */
    *number = *number * word_power_of_ten(count) + number_of_digits(digits << half << half);
    at += count;
  } while (count == 8 && at < end);
  return at;
}

/* Most text is a sign and a word of digits, perhaps with a point. Gives false for any other. */
ROW_FN bool parse_plain(const uint8_t *at, int64_t size, const cast_rule *rule, int128 *out) {
  if (!size || size > WORD_DIGITS + 1 || rule->to.physical == PHYSICAL_BIT) return false;
  const bool negative = *at == '-', real = is_float(rule->to.physical);
  const uint8_t *first = at + negative, *end = at + size;
  uint64_t number = 0;
  const uint8_t *point = read_digits(first, end, &number);
  if (point == first || point - first > WORD_DIGITS) return false;
  if (point < end &&
      (*point != '.' || !(real || rule->to.decimal) || read_digits(point + 1, end, &number) != end))
    return false;
  const int places = (int)max_i64(end - point - 1, 0), zeros = rule->to.scale - places;
  if (!real)
    return zeros >= 0 && zeros <= WORD_DIGITS &&
           fit_magnitude((uint128)number * word_power_of_ten(zeros), negative, &rule->to, out);
  const bool single = rule->to.physical == PHYSICAL_F32;
  const exact_number exact = {number, -places, -places, false};
  /* A double holds both sides of the division, which then rounds once. */
  const double value = size <= 16 + negative && !single
                           ? (double)(int64_t)number / (double)(int64_t)word_power_of_ten(places)
                           : nearest_float(exact, single, rule->powers);
  *out = bits_of_double(value) | (uint64_t)negative << 63;
  return true;
}

ROW_FN parse_outcome parse_text(const uint8_t *at, int64_t size, const cast_rule *rule,
                                int128 *out) {
  if (parse_plain(at, size, rule, out)) return PARSED;
  const uint8_t *end = at + size;
  while (at < end && is_space_byte(*at)) at++;
  while (at < end && is_space_byte(end[-1])) end--;
  if (rule->to.physical == PHYSICAL_BIT) return parse_boolean(at, end, out);
  if (is_float(rule->to.physical)) return parse_float(at, end, rule, out);
  const bool negative = read_sign(&at, end);
  numeral number;
  if (!read_numeral(at, end, &number) || !(number.integral || rule->to.decimal))
    return PARSE_MALFORMED;
  const uint128 magnitude = scaled_numeral(number, rule->to.scale);
  return fit_magnitude(magnitude, negative, &rule->to, out) ? PARSED : PARSE_TOO_LARGE;
}

#endif
