/* A mean of finite floats is finite even if their sum is not. Such a mean is taken again from
 * values that are scaled down, which is exact. */
#ifndef CLN_ROW_WINDOW_MEANS_H
#define CLN_ROW_WINDOW_MEANS_H

#include "row/kernel.h"

#define MEAN_SCALE 0x1p64 /* More than any count. */

ROW_FN bool word_is_finite(uint64_t word) { return (word & ~SIGN_BIT) < 0x7FF0000000000000ULL; }

typedef struct scale_down_args {
  row_job job;
  const double *values;
  double *out;
} scale_down_args;

ROW_FN int64_t scale_down_row(const scale_down_args *args, int64_t row) {
  args->out[row] = args->values[row] / MEAN_SCALE;
  return 1;
}

/* Returns whether a mean is valid but not finite, and replaces it if `scaled` is given. */
typedef struct mend_mean_args {
  row_job job;
  double *means;
  const uint8_t *validity;
  const double *scaled;
} mend_mean_args;

ROW_FN int64_t mend_mean_row(const mend_mean_args *args, int64_t row) {
  if (word_is_finite(bits_of_double(args->means[row]))) return 0;
  if (args->scaled) args->means[row] = args->scaled[row] * MEAN_SCALE;
  return !args->validity || bit_at(args->validity, row);
}

#endif
