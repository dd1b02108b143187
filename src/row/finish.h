/* Turns a group's folded state into an aggregate's value. Groupby runs this on the device, and a
 * reduction of a whole column on the host. */
#ifndef CLN_ROW_FINISH_H
#define CLN_ROW_FINISH_H

#include "colonnade.h"
#include "row/fold.h"
#include "row/kernel.h"

typedef struct finish_rule {
  int64_t min_count;
  double divisor; /* 10^scale for a decimal, else 1. */
  uint8_t op;
  uint8_t fold; /* FOLD_MISSING for counts. */
  uint8_t kind;
  uint8_t cell; /* The fold's first. */
  uint8_t out_physical;
  bool counts_missing; /* If so, cell 0 has them. */
  bool population, or_identity, keep_nulls;
} finish_rule;

enum { FINISH_OVERFLOW = ROW_FAULT, FINISH_NULL, FINISH_VALUE };

ROW_FN int128 low_limbs(const uint64_t *cell) { return (int128)((uint128)cell[1] << 64 | cell[0]); }

/* Whether a sum of `limbs` cells fits its low two. */
ROW_FN bool limbs_fit(const uint64_t *cell, int limbs) {
  return limbs == 2 || cell[2] == (uint64_t)((int64_t)cell[1] >> 63);
}

ROW_FN int finish_integer(const finish_rule *rule, int128 value, int128 *out) {
  const uint128 decimal_limit = (uint128)10000000000000000000ULL * 10000000000000000000ULL;
  *out = value;
  return wide_fits(value, rule->out_physical) && magnitude_of(value) < decimal_limit
             ? FINISH_VALUE
             : FINISH_OVERFLOW;
}

ROW_FN int finish_double(double value, int128 *out) {
  *out = bits_of_double(value);
  return FINISH_VALUE;
}

ROW_FN int finish_mean(const finish_rule *rule, const uint64_t *cell, int64_t count, int128 *out) {
  if (rule->kind == VALUE_FLOAT) return finish_double(double_of_bits(cell[0]) / (double)count, out);
  const int128 sum = low_limbs(cell);
  if (!is_float(rule->out_physical)) return finish_integer(rule, sum / max_i64(count, 1), out);
  double total = wide_to_double(sum);
  if (!limbs_fit(cell, fold_cells(FOLD_SUM, rule->kind)))
    total += (double)((int64_t)cell[2] + (sum < 0)) * 0x1p128;
  return finish_double(total / (double)count / rule->divisor, out);
}

ROW_FN int finish_spread(const finish_rule *rule, const uint64_t *cell, int128 *out) {
  const double count = (double)cell[1], sum = double_of_bits(cell[2]),
               degrees = count - !rule->population;
  if (degrees < 1) return FINISH_NULL;
  const double squares = double_of_bits(cell[3]) - sum * (sum / count);
  const double variance = (squares < 0 ? 0 : squares) / degrees;
  return finish_double(rule->op == CLN_STD ? sqrt(variance) / rule->divisor
                                           : variance / rule->divisor / rule->divisor,
                       out);
}

ROW_FN int finish_product(const finish_rule *rule, const uint64_t *cell, int128 *out) {
  if (is_float(rule->out_physical)) return finish_double(double_of_bits(cell[0] ^ DOUBLE_ONE), out);
  const int128 magnitude = cell[0] ^ 1;
  if (magnitude && (cell[1] & 1)) return FINISH_OVERFLOW;
  return finish_integer(rule, cell[1] & SIGN_BIT ? -magnitude : magnitude, out);
}

/* `out` gets what store_wide takes, or a row number for the folds that keep one. `size` is the
 * group's rows; 1 will do for a group that has rows, where the rule needs no count. */
ROW_FN int aggregate_finish(const finish_rule *rule, const uint64_t *state, int64_t size,
                            int128 *out) {
  const int64_t missing = rule->counts_missing ? (int64_t)state[0] : 0, count = size - missing;
  if (rule->fold == FOLD_MISSING) return finish_integer(rule, count, out);
  if (count < rule->min_count || (!count && !rule->or_identity) || (missing && rule->keep_nulls))
    return FINISH_NULL;
  const uint64_t *cell = state + rule->cell;
  switch (rule->fold) {
  case FOLD_SUM:
  case FOLD_SQUARES:
    if (rule->op == CLN_MEAN) return finish_mean(rule, cell, count, out);
    if (rule->kind == VALUE_FLOAT) return finish_double(double_of_bits(cell[0]), out);
    return limbs_fit(cell, fold_cells(rule->fold, rule->kind))
               ? finish_integer(rule, low_limbs(cell), out)
               : FINISH_OVERFLOW;
  case FOLD_MOMENTS: return finish_spread(rule, cell, out);
  case FOLD_PRODUCT: return finish_product(rule, cell, out);
  case FOLD_MIN: *out = word_of_ordinal(~cell[0], rule->out_physical); break;
  case FOLD_MAX: *out = word_of_ordinal(cell[0], rule->out_physical); break;
  case FOLD_TRUTH:
    *out = rule->op == CLN_ANY ? (cell[0] & TRUTH_SOME_TRUE) != 0 : !(cell[0] & TRUTH_SOME_FALSE);
    break;
  case FOLD_FIRST: *out = ~cell[0]; break;
  default: *out = cell[0] - 1; break;
  }
  return FINISH_VALUE;
}

#endif
