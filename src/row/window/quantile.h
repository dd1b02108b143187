/* Quantiles by selection. Values are read as ordinals. Each pass over a segment counts those in a
 * range into bins, and keeps the bin that holds the wanted rank, until one value is left. */
#ifndef CLN_ROW_WINDOW_QUANTILE_H
#define CLN_ROW_WINDOW_QUANTILE_H

#include "colonnade.h"
#include "row/kernel.h"
#include "row/window/means.h"

enum { FEW_VALUES = 16 }; /* So few are ranked by comparing every pair. */

/* `count` runs of a column's rows, which together are rows `begin` to `end - 1`. */
typedef struct segment_list {
  column_view view; /* A list's. */
  int64_t count, begin, end;
} segment_list;

/* The ordinals at a quantile's rank and at the next, among a segment's `count` values. */
typedef struct quantile_pick {
  uint64_t lower, upper;
  int64_t count;
} quantile_pick;

typedef struct quantile_job {
  column_view values;   /* They fit a word. */
  quantile_pick *picks; /* One for each segment. */
  double quantile;
  int64_t nth; /* Read in place of `quantile` if `by_place` is set. */
  uint8_t interpolation;
  bool by_place, nan_is_null;
} quantile_job;

/* The rank of the lower value. `fraction` gets how far the quantile is towards the next. */
ROW_FN int64_t quantile_rank(const quantile_job *job, int64_t count, double *fraction) {
  const double position = job->quantile * (double)(count - 1);
  const int64_t rank = (int64_t)position;
  const double past = position - (double)rank;
  *fraction = 0;
  if (job->by_place)
    return job->nth < 0 ? max_i64(0, count + job->nth) : min_i64(job->nth, count - 1);
  switch (job->interpolation) {
  case CLN_LOWER: return rank;
  case CLN_HIGHER: return rank + (past > 0);
  case CLN_NEAREST: return rank + (past > 0.5 || (past == 0.5 && (rank & 1)));
  case CLN_MIDPOINT: *fraction = past > 0 ? 0.5 : 0; return rank;
  default: *fraction = past; return rank;
  }
}

/* The wanted value has `rank` values before it among those from `low` to `high`. */
typedef struct rank_range {
  uint64_t low, high;
  int64_t rank;
} rank_range;

/* What a pass learns apart from its bins: the count and ends of the values in the range, and the
 * least value above it. The minima are complemented, so that zeros are the survey of nothing. */
typedef struct range_survey {
  uint64_t count, not_least, greatest, not_above;
} range_survey;

ROW_FN uint64_t max_u64(uint64_t a, uint64_t b) { return a > b ? a : b; }

ROW_FN rank_range whole_range(void) {
  const rank_range range = {0, ~0ULL, 0};
  return range;
}

ROW_FN bool range_holds(const rank_range *range, uint64_t ordinal) {
  return ordinal - range->low <= range->high - range->low;
}

/* `inside` is all ones, or zero to leave the survey as it is. */
ROW_FN void survey_add_inside(range_survey *survey, uint64_t ordinal, uint64_t inside) {
  survey->count -= inside;
  survey->not_least = max_u64(survey->not_least, ~ordinal & inside);
  survey->greatest = max_u64(survey->greatest, ordinal & inside);
}

ROW_FN void survey_add(range_survey *survey, const rank_range *range, uint64_t ordinal) {
  survey_add_inside(survey, ordinal, -(uint64_t)range_holds(range, ordinal));
  survey->not_above = max_u64(survey->not_above, ~ordinal & -(uint64_t)(ordinal > range->high));
}

ROW_FN void survey_merge(range_survey *survey, const range_survey *more) {
  survey->count += more->count;
  survey->not_least = max_u64(survey->not_least, more->not_least);
  survey->greatest = max_u64(survey->greatest, more->greatest);
  survey->not_above = max_u64(survey->not_above, more->not_above);
}

/* The range after a survey of all of a segment's values. */
ROW_FN rank_range first_range(const quantile_job *job, const range_survey *survey) {
  double fraction = 0;
  const rank_range range = {~survey->not_least, survey->greatest,
                            quantile_rank(job, (int64_t)survey->count, &fraction)};
  return range;
}

/* Fills in the pick's values if the survey found no two that differ. */
ROW_FN bool survey_settles(const range_survey *survey, int64_t rank, quantile_pick *pick) {
  pick->lower = survey->greatest;
  pick->upper = rank + 1 < (int64_t)survey->count ? survey->greatest : ~survey->not_above;
  return ~survey->not_least >= survey->greatest;
}

/* An ordinal's bin, of 2^`bits`, is its distance from `low` shifted by this. */
ROW_FN int range_shift(const rank_range *range, int bits) {
  return (int)max_i64(0, bit_length(range->high - range->low) - bits);
}

/* Keeps one bin, which has `before` of the range's values below it. */
ROW_FN void range_narrow(rank_range *range, const range_survey *survey, int shift, uint64_t bin,
                         int64_t before) {
  const uint64_t low = range->low + (bin << shift), room = survey->greatest - low;
  range->high = low + (room < low_bits(shift) ? room : low_bits(shift));
  range->low = max_u64(low, ~survey->not_least);
  range->rank -= before;
}

/* `above` is the least value that is greater than all of these. */
ROW_FN void pick_among_few(const uint64_t *ordinals, int count, int64_t rank, uint64_t above,
                           quantile_pick *pick) {
  uint64_t lower = 0, upper = 0;
  for (int i = 0; i < count; i++) {
    int below = 0;
    for (int j = 0; j < count; j++) below += ordinals[j] < ordinals[i];
    lower = max_u64(lower, below <= rank ? ordinals[i] : 0);
    upper = max_u64(upper, below <= rank + 1 ? ordinals[i] : 0);
  }
  pick->lower = lower;
  pick->upper = rank + 1 < count ? upper : above;
}

ROW_FN double float_between(double lower, double upper, double fraction) {
  if (fraction == 0 || lower == upper) return lower;
  const double near = fraction == 0.5 ? (lower + upper) / 2 : lower + (upper - lower) * fraction;
  return word_is_finite(bits_of_double(near)) ? near : lower * (1 - fraction) + upper * fraction;
}

/* Writes each segment's quantile. Returns whether it is valid. */
typedef struct finish_quantile_args {
  row_job job;
  quantile_job quantile;
  column_view segments;
  int64_t min_count;
  void *out;
  uint8_t out_physical;
  bool keep_nulls;
} finish_quantile_args;

ROW_FN int64_t finish_quantile_row(const finish_quantile_args *args, int64_t row) {
  const quantile_pick pick = args->quantile.picks[row];
  const int physical = args->quantile.values.physical;
  double fraction = 0;
  quantile_rank(&args->quantile, pick.count, &fraction);
  uint64_t word = word_of_ordinal(pick.lower, physical);
  const uint64_t gap = fraction > 0 ? pick.upper - pick.lower : 0;
  if (is_float(physical))
    word = bits_of_double(float_between(
        double_of_bits(word), double_of_bits(word_of_ordinal(pick.upper, physical)), fraction));
  else if (is_float(args->out_physical))
    word = bits_of_double((is_signed(physical) ? (double)(int64_t)word : (double)word) +
                          (double)gap * fraction);
  else
    word += fraction == 0.5 ? gap / 2 : (uint64_t)((double)gap * fraction);
  store_word(args->out, args->out_physical, row, word);
  const int64_t size = view_start(&args->segments, row + 1) - view_start(&args->segments, row);
  return view_valid(&args->segments, row) && pick.count >= max_i64(1, args->min_count) &&
         !(args->keep_nulls && pick.count < size);
}

#endif
