/* The greatest of the numbers that the rows of a row kernel give, on either back end. */
#ifndef CLN_ROW_RAISE_H
#define CLN_ROW_RAISE_H

#include "row/base.h"

/* Raises an int32 or int64 that any thread may raise too. Most rows skip the atomic. */
ROW_FN void raise_index(void *indices, int width, int64_t at, int64_t value) {
#ifdef __CUDA_ARCH__
#define RAISE(type) \
  if (((type *)indices)[at] < value) atomicMax((type *)indices + at, (type)value)
#else
#define RAISE(type)                                                                             \
  for (type seen = __atomic_load_n((type *)indices + at, __ATOMIC_RELAXED);                     \
       seen < value && !__atomic_compare_exchange_n((type *)indices + at, &seen, (type)value,   \
                                                    true, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) \
  continue
#endif
  if (width == 4) {
    RAISE(int);
  } else {
    RAISE(long long);
  }
#undef RAISE
}

#endif
