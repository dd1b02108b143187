/* Row kernels: functions of one row that both back ends run for every row, with no code of their
 * own. A kernel NAME is a struct and a function, and is in its family's list:
 *
 *   typedef struct NAME_args { row_job job; ... } NAME_args;
 *   ROW_FN int64_t NAME_row(const NAME_args *args, int64_t row);
 *
 * The function may store to its own row of any output but a bitmap. What it returns is gathered
 * as row_job describes, which is how it writes a bitmap, counts nulls or reports bad input.
 */
#ifndef CLN_ROW_KERNEL_H
#define CLN_ROW_KERNEL_H

#include "row/view.h"

#define ROW_FAULT (-1)

/* Every pointer may be NULL. The last three are host addresses, written by the next wait. */
typedef struct row_job {
  int64_t rows;
  uint8_t *bits;  /* Gets whether each row returned more than 0. Padded to whole 64-bit words. */
  int64_t *zeros; /* Gets the number of rows that did not: a null count. */
  int64_t *total; /* Gets the sum of what those that did returned. */
  int64_t *fault; /* Gets the first row that returned ROW_FAULT, or -1. */
} row_job;

#endif
