/* Folds: the running states that every aggregate is finished from, with their update and merge.
 * Groupby, reductions and segmented reductions on both back ends use these and no others.
 *
 * Functions take the fold and the kind of value as arguments so that a loop can pass constants.
 * A fold's cells lie `stride` apart, which lets a back end choose its own layout for partial
 * states.
 */
#ifndef CLN_ROW_FOLD_H
#define CLN_ROW_FOLD_H

#include "row/cell.h"
#include "row/compare.h"

typedef enum fold_id {
  FOLD_MISSING, /* Rows without a value. Most rows have one, so this is cheaper than a count. */
  FOLD_SUM,
  FOLD_MIN, /* The greatest complemented ordinal. */
  FOLD_MAX, /* The greatest ordinal. */
  FOLD_TRUTH,
  FOLD_MOMENTS, /* A pivot taken from the data, then the count, sum and squares about it. */
  FOLD_PRODUCT,
  FOLD_SQUARES,
  FOLD_FIRST,  /* The greatest complemented row number. */
  FOLD_LAST,   /* The greatest row number, plus 1. */
  FOLD_ARGMIN, /* The best row's number, plus 1. */
  FOLD_ARGMAX,
  FOLD_COUNT
} fold_id;

/* The folds that rows with a value update. */
#define COMMON_FOLDS(X) X(FOLD_SUM) X(FOLD_MIN) X(FOLD_MAX) X(FOLD_TRUTH) X(FOLD_MOMENTS)
#define RARE_FOLDS(X) \
  X(FOLD_PRODUCT) X(FOLD_SQUARES) X(FOLD_FIRST) X(FOLD_LAST) X(FOLD_ARGMIN) X(FOLD_ARGMAX)
#define VALUE_FOLDS(X) COMMON_FOLDS(X) RARE_FOLDS(X)

#define FOLD_BIT(fold) (1U << (fold))
enum { MAX_FOLD_CELLS = 4, TRUTH_SOME_TRUE = 1, TRUTH_SOME_FALSE = 2 };

typedef enum value_kind {
  VALUE_FLOAT,   /* The word is a double. */
  VALUE_INTEGER, /* The word is an int64, or a uint64 if the layout is unsigned. */
  VALUE_WIDE,    /* A decimal128, or a value with no number: folds read it through its row. */
  VALUE_NARROWED /* No job's kind. For summing a decimal128 that a loop has found to fit the word.
                  */
} value_kind;

/* One column and the folds wanted of it. */
typedef struct fold_job {
  column_view values;
  column_view codes; /* A dictionary's indices into `values`; PHYSICAL_NULL for a plain column. */
  uint64_t *states;  /* `cells` cells for each group, in a row. */
  double unit;       /* What 1 in a decimal's storage is worth, for products; else 0. */
  uint32_t folds;
  uint8_t cells;
  uint8_t first_cell[FOLD_COUNT];
  uint8_t kind;
  bool nan_is_null;
} fold_job;

ROW_FN int fold_cells(int fold, int kind) {
  switch (fold) {
  case FOLD_SUM: return kind == VALUE_FLOAT ? 1 : kind == VALUE_INTEGER ? 2 : 3;
  case FOLD_MOMENTS: return 4;
  case FOLD_PRODUCT: return kind == VALUE_INTEGER ? 2 : 1;
  case FOLD_SQUARES: return kind == VALUE_FLOAT ? 1 : 3;
  default: return 1;
  }
}

ROW_FN bool job_has_codes(const fold_job *job) { return job->codes.physical != PHYSICAL_NULL; }

/* Where a row's value stands in `values`. The row's code must not be null. */
ROW_FN int64_t job_value_row(const fold_job *job, int64_t row) {
  return job_has_codes(job) ? (int64_t)view_word(&job->codes, row) : row;
}

/* Reads a row's word. False if the row has no value. */
ROW_FN bool job_read(const fold_job *job, int64_t row, uint64_t *word) {
  if (job_has_codes(job) && !view_valid(&job->codes, row)) return false;
  row = job_value_row(job, row);
  *word = view_word(&job->values, row);
  return view_valid(&job->values, row) && !(job->nan_is_null && word_is_nan(*word));
}

ROW_FN int128 job_integer(const fold_job *job, int kind, uint64_t word, int64_t row) {
  if (kind == VALUE_WIDE) return view_wide(&job->values, job_value_row(job, row));
  return kind == VALUE_NARROWED || is_signed(job->values.physical) ? (int128)(int64_t)word
                                                                   : (int128)word;
}

ROW_FN bool job_can_narrow(const fold_job *job) {
  return job->values.physical == PHYSICAL_I128 && !job_has_codes(job) &&
         (job->folds & FOLD_BIT(FOLD_SUM));
}

/* Not 0 if a decimal128 with these halves does not fit a word. */
ROW_FN uint64_t excess_of(uint64_t low, uint64_t high) { return high + (low >> 63); }

ROW_FN uint64_t job_ordinal(const fold_job *job, int kind, uint64_t word) {
  if (kind == VALUE_FLOAT) return ordinal_of(word, PHYSICAL_F64);
  return is_signed(job->values.physical) ? word ^ SIGN_BIT : word;
}

/* The group's pivot, which is `candidate` if it has none yet. Stored complemented. */
ROW_FN double claim_pivot(uint64_t *cell, double candidate, bool shared) {
  uint64_t seen = *cell;
  if (!seen && cell_replace(cell, &seen, ~bits_of_double(candidate), shared)) return candidate;
  return double_of_bits(~seen);
}

ROW_FN void add_moments(uint64_t *cell, int64_t stride, uint64_t count, double sum, double squares,
                        bool shared) {
  cell_add(cell + stride, count, shared);
  cell_add_double(cell + 2 * stride, sum, shared);
  cell_add_double(cell + 3 * stride, squares, shared);
}

/* A large integer's distance from a pivot, taken before a double would round the integer. */
ROW_COLD double wide_deviation(int128 value, double pivot) {
  return (value < 0) != (pivot < 0) ? (double)value - pivot : (double)(value - (int128)pivot);
}
ROW_COLD double wide_to_double(int128 value) { return (double)value; }

ROW_FN void update_moments(const fold_job *job, int kind, uint64_t *cell, int64_t stride,
                           uint64_t word, int64_t row, bool shared) {
  double deviation = 0;
  if (kind == VALUE_FLOAT) {
    deviation = double_of_bits(word) - claim_pivot(cell, double_of_bits(word), shared);
  } else {
    const int128 value = job_integer(job, kind, word, row);
    const bool exact = (uint128)(value + (1LL << 53)) >> 54 == 0;
    const double rounded = exact ? (double)(int64_t)value : wide_to_double(value);
    const double pivot = claim_pivot(cell, rounded, shared);
    deviation = exact ? rounded - pivot : wide_deviation(value, pivot);
  }
  add_moments(cell, stride, 1, deviation, deviation * deviation, shared);
}

/* Products are stored XOR 1, so that a cell of zeros is the empty product. */
#define DOUBLE_ONE 0x3FF0000000000000ULL

ROW_FN void multiply_double(uint64_t *cell, double factor, bool shared) {
  uint64_t seen = *cell;
  while (!cell_replace(cell, &seen,
                       bits_of_double(double_of_bits(seen ^ DOUBLE_ONE) * factor) ^ DOUBLE_ONE,
                       shared)) {
  }
}

/* Saturates, so a later zero still gives 0 in any order. The second cell has the sign in its top
 * bit, and in bit 0 whether the product ever saturated. `flags` has the same layout. */
ROW_FN void multiply_integer(uint64_t *cell, int64_t stride, uint64_t magnitude, uint64_t flags,
                             bool shared) {
  uint64_t seen = *cell;
  bool saturated = false;
  do saturated = multiply_high(seen ^ 1, magnitude) != 0;
  while (!cell_replace(cell, &seen, (saturated ? ~0ULL : (seen ^ 1) * magnitude) ^ 1, shared));
  if (flags & SIGN_BIT) cell_add(cell + stride, SIGN_BIT, shared);
  if (saturated || (flags & 1)) cell_set_bits(cell + stride, 1, shared);
}

/* Keeps the row with the least value (`direction` -1) or the greatest (1), and the first of equals.
 */
ROW_FN void keep_best_row(const fold_job *job, int direction, uint64_t *cell, int64_t row,
                          bool shared) {
  uint64_t seen = *cell;
  do {
    if (!seen) continue;
    const int64_t best = (int64_t)seen - 1;
    const int order = direction * values_compare(&job->values, job_value_row(job, row),
                                                 &job->values, job_value_row(job, best));
    if (order < 0 || (order == 0 && best <= row)) return;
  } while (!cell_replace(cell, &seen, (uint64_t)row + 1, shared));
}

/* Adds one row that has a value. `cell` is the fold's first cell. */
ROW_FN void fold_update(const fold_job *job, int fold, int kind, uint64_t *cell, int64_t stride,
                        uint64_t word, int64_t row, bool shared) {
  const double real = double_of_bits(word);
  const int128 integer =
      kind == VALUE_FLOAT || fold >= FOLD_FIRST ? 0 : job_integer(job, kind, word, row);
  const uint128 magnitude = magnitude_of(integer);
  switch (fold) {
  case FOLD_SUM:
    if (kind == VALUE_FLOAT)
      cell_add_double(cell, real, shared);
    else
      cell_add_wide(cell, stride, fold_cells(fold, kind), (uint64_t)integer,
                    (uint64_t)(integer >> 64), (uint64_t)(integer >> 127), shared);
    break;
  case FOLD_MIN: cell_raise(cell, ~job_ordinal(job, kind, word), shared); break;
  case FOLD_MAX: cell_raise(cell, job_ordinal(job, kind, word), shared); break;
  case FOLD_TRUTH:
    cell_set_bits(
        cell, (kind == VALUE_FLOAT ? real != 0 : integer != 0) ? TRUTH_SOME_TRUE : TRUTH_SOME_FALSE,
        shared);
    break;
  case FOLD_MOMENTS: update_moments(job, kind, cell, stride, word, row, shared); break;
  case FOLD_PRODUCT:
    if (kind == VALUE_FLOAT)
      multiply_double(cell, real, shared);
    else if (kind == VALUE_WIDE || job->unit != 0)
      multiply_double(cell, wide_to_double(integer) * job->unit, shared);
    else
      multiply_integer(cell, stride, (uint64_t)magnitude, integer < 0 ? SIGN_BIT : 0, shared);
    break;
  case FOLD_SQUARES:
    if (kind == VALUE_FLOAT)
      cell_add_double(cell, real * real, shared);
    else
      cell_add_wide(cell, stride, 3, (uint64_t)magnitude * (uint64_t)magnitude,
                    multiply_high((uint64_t)magnitude, (uint64_t)magnitude), magnitude >> 64 != 0,
                    shared);
    break;
  case FOLD_FIRST: cell_raise(cell, ~(uint64_t)row, shared); break;
  case FOLD_LAST: cell_raise(cell, (uint64_t)row + 1, shared); break;
  default: keep_best_row(job, fold == FOLD_ARGMIN ? -1 : 1, cell, row, shared); break;
  }
}

/* Adds a partial state, whose cells lie `from_stride` apart, into another. */
ROW_FN void fold_merge(const fold_job *job, int fold, int kind, uint64_t *cell, int64_t stride,
                       const uint64_t *from, int64_t from_stride, bool shared) {
  const int cells = fold_cells(fold, kind);
  const uint64_t first = from[0], second = cells > 1 ? from[from_stride] : 0,
                 third = cells > 2 ? from[2 * from_stride] : 0;
  if (!(first | second | third)) return;
  switch (fold) {
  case FOLD_MISSING: cell_add(cell, first, shared); break;
  case FOLD_SUM:
  case FOLD_SQUARES:
    if (kind == VALUE_FLOAT)
      cell_add_double(cell, double_of_bits(first), shared);
    else
      cell_add_wide(cell, stride, cells, first, second, third, shared);
    break;
  case FOLD_TRUTH: cell_set_bits(cell, first, shared); break;
  case FOLD_MOMENTS: {
    const double pivot = double_of_bits(~first), sum = double_of_bits(third),
                 count = (double)second;
    const double shift = pivot - claim_pivot(cell, pivot, shared);
    add_moments(cell, stride, second, sum + count * shift,
                double_of_bits(from[3 * from_stride]) + shift * (2 * sum + count * shift), shared);
    break;
  }
  case FOLD_PRODUCT:
    if (kind != VALUE_INTEGER || job->unit != 0)
      multiply_double(cell, double_of_bits(first ^ DOUBLE_ONE), shared);
    else
      multiply_integer(cell, stride, first ^ 1, second, shared);
    break;
  case FOLD_ARGMIN:
  case FOLD_ARGMAX:
    keep_best_row(job, fold == FOLD_ARGMIN ? -1 : 1, cell, (int64_t)first - 1, shared);
    break;
  default: cell_raise(cell, first, shared); break;
  }
}

/* Which group each row is in: its integer in `view`, less `base`, cut to the integer's width. */
typedef struct group_ids {
  column_view view; /* An unsigned layout. */
  uint64_t base;
  uint64_t limit;     /* Integers from here up, after taking off `base`, are left out. */
  int64_t null_group; /* -1 leaves null rows out. */
  int64_t groups;
  int64_t rows;
} group_ids;

/* The group of a row that is not null and holds `word`, or -1. */
ROW_FN int64_t group_of_word(const group_ids *ids, uint64_t word) {
  const uint64_t id = (word - ids->base) & low_bits(8 * physical_width(ids->view.physical));
  return id < ids->limit ? (int64_t)id : -1;
}

ROW_FN int64_t group_of_row(const group_ids *ids, int64_t row) {
  return view_valid(&ids->view, row) ? group_of_word(ids, view_word(&ids->view, row))
                                     : ids->null_group;
}

#endif
