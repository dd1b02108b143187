/* Exact arithmetic on stored integers. Bounds keep it in words, and unchecked, where they can. */
#include "ops/expression/term.h"

static const bounds any_word = {INT64_MIN, INT64_MAX}, any_wide = {-GREATEST_WIDE, GREATEST_WIDE};

static const term *bounded(builder *b, term fields, bounds range) {
  fields.range = range;
  fields.width = fits_in_word(range) ? 1 : 2;
  if (!fields.type) fields.type = cln_type_of(CLN_INT64);
  return make_term(b, fields);
}

const term *fitted_within(builder *b, const term *value, bounds range, const cln_type *type) {
  if (value->range.low >= range.low && value->range.high <= range.high)
    return retyped(b, value, type);
  const int least = !range.low                 ? LEAST_IS_ZERO
                    : range.low == -range.high ? LEAST_IS_NEGATED
                                               : LEAST_IS_COMPLEMENT;
  if (value->width == 1 && range.high > INT64_MAX) range.high = INT64_MAX; /* For uint64. */
  const term fields = {.operands = {value, integer_term(b, range.high)},
                       .type = type,
                       .opcode = value->width == 1 ? DO_FIT : DO_WIDE_FIT,
                       .rule = RULE_CHECKED,
                       .option = (uint8_t)least};
  if (value->width == 1 && range.low < INT64_MIN) range.low = INT64_MIN;
  return bounded(b, fields, range);
}

const term *fitted(builder *b, const term *value, const cln_type *type) {
  return fitted_within(b, value, bounds_of(type), type);
}

/* Gives false if a result may not fit 128 bits. */
static bool result_bounds(opcode wide_code, bounds x, bounds y, bounds *out) {
  *out = (bounds){GREATEST_WIDE, -GREATEST_WIDE};
  for (int corner = 0; corner < 4; corner++) {
    int128 value = 0;
    if (apply_short(wide_code, 0, corner & 1 ? x.low : x.high, corner & 2 ? y.low : y.high,
                    &value) ||
        value < any_wide.low) {
      *out = any_wide;
      return false;
    }
    if (value < out->low) out->low = value;
    if (value > out->high) out->high = value;
  }
  return true;
}

const term *exact_term(builder *b, opcode code, const term *x, const term *y,
                       const cln_type *type) {
  term fields = {.operands = {x, y}, .opcode = (uint8_t)(code - DO_ADD + DO_WIDE_ADD)};
  bounds range;
  const bool safe = result_bounds(fields.opcode, x->range, y->range, &range);
  if (!safe) fields.rule = RULE_CHECKED;
  if (x->width == 1 && y->width == 1) {
    if (!fits_in_word(range) && type && fits_in_word(bounds_of(type))) {
      fields.rule = RULE_CHECKED;
      range = any_word;
    }
    if (fits_in_word(range)) fields.opcode = (uint8_t)code;
  }
  const bool folds = is_constant(x) && is_constant(y) && fields.rule == RULE_PLAIN;
  const term *result = folds ? integer_term(b, range.low) : bounded(b, fields, range);
  return type ? fitted(b, result, type) : result;
}

const term *times_constant(builder *b, const term *value, int128 factor) {
  return factor == 1 ? value : exact_term(b, DO_MULTIPLY, value, integer_term(b, factor), NULL);
}

const term *times_power_of_ten(builder *b, const term *value, int exponent) {
  for (; exponent > 38; exponent -= 38) value = times_power_of_ten(b, value, 38);
  return times_constant(b, value, (int128)power_of_ten(exponent));
}

const term *division_term(builder *b, opcode code, int rounding, const term *x, const term *y) {
  const bool positive = is_constant(y) && y->range.low > 0;
  if (!positive) {
    const term nonzero = {.operands = {y},
                          .opcode = y->width == 1 ? DO_KEEP_IF_OTHER : DO_WIDE_KEEP_IF_OTHER,
                          .rule = RULE_NULLING};
    y = bounded(b, nonzero, y->range);
  }
  const int128 most =
      code == DO_REST ? greatest_magnitude(y->range) - 1 : greatest_magnitude(x->range);
  bounds range = {-most, most};
  if (code == DO_DIVIDE && positive)
    range = (bounds){divide_wide(code, rounding, x->range.low, y->range.low),
                     divide_wide(code, rounding, x->range.high, y->range.low)};
  const term fields = {.operands = {x, y}, .opcode = (uint8_t)code, .option = (uint8_t)rounding};
  return bounded(b, fields, most < 0 ? y->range : range);
}
