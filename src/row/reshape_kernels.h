/* Row kernels that lay rows out anew: grids of row numbers, and indicator columns. */
#ifndef CLN_ROW_RESHAPE_KERNELS_H
#define CLN_ROW_RESHAPE_KERNELS_H

#include "row/kernel.h"

#define RESHAPE_KERNELS(X) X(grid_numbers) X(one_hot)

typedef struct grid_numbers_args {
  row_job job;
  void *out;
  int64_t inner, start, outer_step, inner_step;
  double per_inner; /* 1 / inner */
  int32_t width;
} grid_numbers_args;

/* Integer division does not vectorise. Below 2^50 rows, this product rounds down to the quotient.
 */
ROW_FN int64_t grid_numbers_row(const grid_numbers_args *args, int64_t row) {
  const int64_t outer = (int64_t)(((double)row + 0.5) * args->per_inner);
  const int64_t number =
      args->start + outer * args->outer_step + (row - outer * args->inner) * args->inner_step;
  if (args->width == 4)
    ((int32_t *)args->out)[row] = (int32_t)number;
  else
    ((int64_t *)args->out)[row] = number;
  return 0;
}

/* A row of the job is 64 codes, so that it owns one word of each bitmap. */
typedef struct one_hot_args {
  row_job job;
  column_view codes;
  uint8_t *out; /* Zeroed columns, `stride` bytes apart. */
  int64_t code_rows, stride, first_code, code_count;
  int32_t physical;
} one_hot_args;

ROW_FN int64_t one_hot_row(const one_hot_args *args, int64_t word) {
  const uint64_t one = is_float(args->physical) ? bits_of_double(1) : 1;
  const int64_t end = min_i64(args->code_rows, 64 * word + 64);
  for (int64_t row = 64 * word; row < end; row++) {
    const uint64_t place = view_word(&args->codes, row) - (uint64_t)args->first_code;
    if (place >= (uint64_t)args->code_count || !view_valid(&args->codes, row)) continue;
    void *column = args->out + (int64_t)place * args->stride;
    if (args->physical == PHYSICAL_BIT)
      ((uint64_t *)column)[word] |= 1ULL << (row & 63);
    else
      store_word(column, args->physical, row, one);
  }
  return 0;
}

#endif
