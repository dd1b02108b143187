/* Row kernels for the covariances of every pair of columns.
 *
 * The rows are cut into chunks, and a row of a job is one chunk of one pair or tile of pairs.
 * Partial results lie chunk after chunk within a pair, and are merged in rounds. Sums are taken
 * about a value from the data or about the mean, so none is a difference of large squares.
 */
#ifndef CLN_ROW_COVARIANCE_KERNELS_H
#define CLN_ROW_COVARIANCE_KERNELS_H

#include "row/kernel.h"

#define LIGHT_COVARIANCE_KERNELS(X) X(read_doubles) X(merge_partials) X(is_whole) X(finish_pairs)
#define HEAVY_COVARIANCE_KERNELS(X) X(pair_moments) X(tile_products)

/* Lets the CPU add up in several lanes. */
#if defined(_OPENMP) && !defined(__CUDACC__)
#define ROW_PRAGMA(text) _Pragma(#text)
#define SUMMING(...) ROW_PRAGMA(omp simd reduction(+ : __VA_ARGS__))
#else
#define SUMMING(...)
#endif

enum { PAIR_TILE = 4, MERGED_AT_ONCE = 64 };

typedef struct chunked_columns {
  const double *const *values; /* NaN where a row is missing. */
  int64_t count, rows, chunks;
  uint64_t missing_from; /* The bits of the least magnitude that counts as missing. */
} chunked_columns;

typedef struct chunk_rows {
  int64_t task, chunk, begin, end, step;
} chunk_rows;

/* GPU threads read neighbouring rows of a column. A CPU thread reads a stretch for many tasks. */
ROW_FN chunk_rows chunk_at(const chunked_columns *columns, int64_t tasks, int64_t row) {
#ifdef __CUDA_ARCH__
  const int64_t chunk = row % columns->chunks;
  const chunk_rows rows = {row / columns->chunks, chunk, chunk, columns->rows, columns->chunks};
#else
  const int64_t chunk = row / tasks, size = ceil_div(columns->rows, columns->chunks);
  const chunk_rows rows = {row % tasks, chunk, chunk * size,
                           min_i64(columns->rows, (chunk + 1) * size), 1};
#endif
  return rows;
}

/* A pair's place among those whose first column is not past the second. */
ROW_FN int64_t pair_number(int64_t first, int64_t second) {
  return second * (second + 1) / 2 + first;
}

typedef struct read_doubles_args {
  row_job job;
  column_view view;
  double *out;
} read_doubles_args;

ROW_FN int64_t read_doubles_row(const read_doubles_args *args, int64_t row) {
  const int physical = args->view.physical;
  const uint64_t word = view_word(&args->view, row);
  const double whole = is_signed(physical) ? (double)(int64_t)word : (double)word;
  const double value = is_float(physical) ? double_of_bits(word) : whole;
  args->out[row] = view_valid(&args->view, row) ? value : NAN;
  return 0;
}

/* The last three are sums of products of distances from the means. */
typedef struct comoments {
  double count, mean_x, mean_y, xx, yy, xy;
} comoments;

typedef struct pair_moments_args {
  row_job job;
  chunked_columns columns;
  comoments *out;
  bool alone; /* Only each column with itself, numbered as the columns are. */
} pair_moments_args;

/* All ones if both are values, else 0. */
ROW_FN uint64_t both_present(double x, double y, uint64_t missing_from) {
  const int64_t larger =
      max_i64((int64_t)(bits_of_double(x) & ~SIGN_BIT), (int64_t)(bits_of_double(y) & ~SIGN_BIT));
  return -(uint64_t)(larger < (int64_t)missing_from);
}

ROW_FN comoments moments_of(const double *x, const double *y, chunk_rows rows,
                            uint64_t missing_from) {
  int64_t first = rows.begin;
  while (first < rows.end && !both_present(x[first], y[first], missing_from)) first += rows.step;
  comoments result = {0, 0, 0, 0, 0, 0};
  if (first >= rows.end) return result;
  const double pivot_x = x[first], pivot_y = y[first];
  double sum_x = 0, sum_y = 0, xx = 0, yy = 0, xy = 0;
  uint64_t count = 0;
  SUMMING(count, sum_x, sum_y, xx, yy, xy)
  for (int64_t row = first; row < rows.end; row += rows.step) {
    const uint64_t present = both_present(x[row], y[row], missing_from);
    const double dx = double_of_bits(bits_of_double(x[row] - pivot_x) & present);
    const double dy = double_of_bits(bits_of_double(y[row] - pivot_y) & present);
    count -= present;
    sum_x += dx, sum_y += dy;
    xx += dx * dx, yy += dy * dy, xy += dx * dy;
  }
  result.count = (double)count;
  const double shift_x = sum_x / result.count, shift_y = sum_y / result.count;
  result.mean_x = pivot_x + shift_x, result.mean_y = pivot_y + shift_y;
  result.xx = xx - sum_x * shift_x, result.yy = yy - sum_y * shift_y;
  result.xy = xy - sum_x * shift_y;
  return result;
}

ROW_FN int64_t pair_moments_row(const pair_moments_args *args, int64_t row) {
  const chunked_columns *columns = &args->columns;
  const int64_t count = columns->count;
  const chunk_rows rows = chunk_at(columns, args->alone ? count : count * count, row);
  const int64_t first = rows.task % count, second = args->alone ? first : rows.task / count;
  if (first > second) return 0;
  const int64_t pair = args->alone ? first : pair_number(first, second);
  args->out[pair * columns->chunks + rows.chunk] =
      moments_of(columns->values[first], columns->values[second], rows, columns->missing_from);
  return 0;
}

/* For columns that miss no value: a square of pairs shares its loads, and needs only `xy`. */
typedef struct tile_products_args {
  row_job job;
  chunked_columns columns;
  const comoments *alone;
  double *out; /* For every ordered pair. */
} tile_products_args;

ROW_FN int64_t tile_products_row(const tile_products_args *args, int64_t row) {
  const chunked_columns *columns = &args->columns;
  const int64_t count = columns->count, side = ceil_div(count, PAIR_TILE);
  const chunk_rows rows = chunk_at(columns, side * side, row);
  const int64_t top = rows.task / side * PAIR_TILE, left = rows.task % side * PAIR_TILE;
  if (left > top) return 0;
  const double *values[2 * PAIR_TILE];
  double means[2 * PAIR_TILE];
  ROW_UNROLL
  for (int i = 0; i < 2 * PAIR_TILE; i++) {
    const int64_t column = min_i64(count - 1, (i < PAIR_TILE ? top : left) + i % PAIR_TILE);
    values[i] = columns->values[column];
    means[i] = args->alone[column].mean_x;
  }
  /* OpenMP keeps only plain variables in vector registers. */
  double a0 = 0, a1 = 0, a2 = 0, a3 = 0, b0 = 0, b1 = 0, b2 = 0, b3 = 0;
  double c0 = 0, c1 = 0, c2 = 0, c3 = 0, d0 = 0, d1 = 0, d2 = 0, d3 = 0;
  SUMMING(a0, a1, a2, a3, b0, b1, b2, b3, c0, c1, c2, c3, d0, d1, d2, d3)
  for (int64_t at = rows.begin; at < rows.end; at += rows.step) {
    const double a = values[0][at] - means[0], b = values[1][at] - means[1];
    const double c = values[2][at] - means[2], d = values[3][at] - means[3];
    const double y0 = values[4][at] - means[4], y1 = values[5][at] - means[5];
    const double y2 = values[6][at] - means[6], y3 = values[7][at] - means[7];
    a0 += a * y0, a1 += a * y1, a2 += a * y2, a3 += a * y3;
    b0 += b * y0, b1 += b * y1, b2 += b * y2, b3 += b * y3;
    c0 += c * y0, c1 += c * y1, c2 += c * y2, c3 += c * y3;
    d0 += d * y0, d1 += d * y1, d2 += d * y2, d3 += d * y3;
  }
  const double sums[] = {a0, a1, a2, a3, b0, b1, b2, b3, c0, c1, c2, c3, d0, d1, d2, d3};
  ROW_UNROLL
  for (int i = 0; i < PAIR_TILE * PAIR_TILE; i++) {
    const int64_t x = top + i / PAIR_TILE, y = left + i % PAIR_TILE;
    if (x >= count || y >= count) continue;
    args->out[(x * count + y) * columns->chunks + rows.chunk] = sums[i];
    args->out[(y * count + x) * columns->chunks + rows.chunk] = sums[i];
  }
  return 0;
}

/* One round, after which each pair has `merged` partial results in place of `chunks`. */
typedef struct merge_partials_args {
  row_job job;
  const void *partials;
  void *out;
  int64_t chunks, merged;
  bool plain_sums; /* Doubles in place of comoments. */
} merge_partials_args;

/* Chan's rule. */
ROW_FN comoments merged_moments(comoments a, comoments b) {
  if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
  const double dx = b.mean_x - a.mean_x, dy = b.mean_y - a.mean_y;
  const double share = b.count / (a.count + b.count), weight = a.count * share;
  const comoments both = {a.count + b.count,
                          a.mean_x + dx * share,
                          a.mean_y + dy * share,
                          a.xx + b.xx + dx * dx * weight,
                          a.yy + b.yy + dy * dy * weight,
                          a.xy + b.xy + dx * dy * weight};
  return both;
}

ROW_FN int64_t merge_partials_row(const merge_partials_args *args, int64_t row) {
  const int64_t chunk = row % args->merged * MERGED_AT_ONCE;
  const int64_t first = row / args->merged * args->chunks + chunk;
  const int64_t end = first + min_i64(MERGED_AT_ONCE, args->chunks - chunk);
  if (args->plain_sums) {
    double sum = 0;
    for (int64_t i = first; i < end; i++) sum += ((const double *)args->partials)[i];
    ((double *)args->out)[row] = sum;
    return 0;
  }
  const comoments *partials = (const comoments *)args->partials;
  comoments all = partials[first];
  for (int64_t i = first + 1; i < end; i++) all = merged_moments(all, partials[i]);
  ((comoments *)args->out)[row] = all;
  return 0;
}

/* Whether a column misses no value. */
typedef struct is_whole_args {
  row_job job;
  const comoments *alone;
  int64_t column_rows;
} is_whole_args;

ROW_FN int64_t is_whole_row(const is_whole_args *args, int64_t row) {
  return args->alone[row].count == (double)args->column_rows;
}

/* One job for each column of the result. It has `pairs`, or else `products` and `alone`. */
typedef struct finish_pairs_args {
  row_job job;
  const comoments *pairs, *alone;
  const double *products;
  double *out;
  int64_t column;
  double ddof, min_count;
  bool correlation;
} finish_pairs_args;

ROW_FN int64_t finish_pairs_row(const finish_pairs_args *args, int64_t row) {
  const int64_t other = args->column;
  comoments pair = args->pairs ? args->pairs[pair_number(min_i64(row, other), max_i64(row, other))]
                               : args->alone[row];
  if (!args->pairs && row != other) {
    pair.yy = args->alone[other].xx;
    pair.xy = args->products[other * args->job.rows + row];
  }
  double divisor = pair.count - args->ddof;
  if (args->correlation) divisor = row == other ? pair.xx : sqrt(pair.xx) * sqrt(pair.yy);
  double result = pair.xy / divisor;
  if (args->correlation && fabs(result) > 1) result = copysign(1.0, result);
  /* An infinite value makes its column's sum of squares NaN. */
  const bool defined = divisor > 0 && pair.count > 0 && !isnan(pair.xx + pair.yy);
  args->out[row] = defined && pair.count >= args->min_count ? result : NAN;
  return 0;
}

#endif
