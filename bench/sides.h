/* The two sides of a join, as membership.c makes them. */
#ifndef BENCH_SIDES_H
#define BENCH_SIDES_H

#include "bench.h"

typedef struct sides {
  key_form form;
  int64_t left_rows, right_rows;
  int64_t keys; /* On the right. If they are fewer than its rows, they fall at random. */
  null_rule left_nulls, right_nulls;
} sides;

static inline int64_t right_key(const sides *join, int64_t row) {
  return join->keys < join->right_rows ? random_below(5, row, join->keys)
                                       : row * 1000003 % join->keys;
}

/* Three rows in ten have a match. */
static inline int64_t left_key(const sides *join, int64_t row) {
  return random_below(1, row, join->keys) + (random_below(2, row, 10) >= 3 ? join->keys : 0);
}

/* Reads the rest of the case's name. */
sides read_sides(void);
const cln_column *side_column(const sides *join, bool left);

#endif
