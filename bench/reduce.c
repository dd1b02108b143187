/* reduce. */
#include <math.h>

#include "bench.h"

enum { DICTIONARY_KEYS = 100 };

static const null_rule nulls = {10, 2};

/* The scalar's type has no parameters, so it needs no clearing. */
static cln_scalar time_reduce(const cln_column *column, cln_aggregate_op op) {
  cln_scalar scalar = {0};
  while (next_run()) must(cln_column_reduce(context, column, op, NULL, &scalar));
  if (!scalar.valid) fail("the result is null");
  return scalar;
}

/* Every value is false for `any` and true for `all`, so neither can stop early. */
static double reduce_dictionary(bool all, int64_t rows) {
  int32_t *keys = host_array(DICTIONARY_KEYS, sizeof *keys);
  int32_t *indices = host_array(rows, sizeof *indices);
  for (int32_t i = 0; i < DICTIONARY_KEYS; i++) keys[i] = i;
  PARALLEL
  for (int64_t i = 0; i < rows; i++)
    indices[i] = all ? 1 + (int32_t)random_below(1, i, DICTIONARY_KEYS - 1) : 0;
  cln_column *dictionary = NULL;
  must(cln_dictionary_create(
      context, keep_column(flat_column(CLN_INT32, rows, indices, (null_rule){0})),
      keep_column(flat_column(CLN_INT32, DICTIONARY_KEYS, keys, (null_rule){0})), false,
      &dictionary));
  const bool found = time_reduce(keep_column(dictionary), all ? CLN_ALL : CLN_ANY).value.boolean;
  expect_equal("the result", found, all);
  return found;
}

static double expected_value(cln_aggregate_op op, int64_t rows) {
  double count = 0, sum = 0, least = INFINITY, squares = 0;
#pragma omp parallel for reduction(+ : count, sum) reduction(min : least)
  for (int64_t i = 0; i < rows; i++) {
    if (is_null(nulls, i)) continue;
    const double value = random_unit(1, i);
    count++;
    sum += value;
    least = value < least ? value : least;
  }
  const double mean = sum / count;
  if (op != CLN_STD) return op == CLN_SUM ? sum : op == CLN_MIN ? least : mean;
  PARALLEL_SUM(squares)
  for (int64_t i = 0; i < rows; i++)
    if (!is_null(nulls, i)) squares += pow(random_unit(1, i) - mean, 2);
  return sqrt(squares / (count - 1));
}

double bench_reduce(void) {
  static const cln_aggregate_op ops[] = {CLN_SUM, CLN_MIN, CLN_MEAN, CLN_STD, CLN_ANY, CLN_ALL};
  read_choice("reduce");
  const cln_aggregate_op op = ops[read_choice("sum|min|mean|std|dict_any|dict_all")];
  const int64_t rows = read_number(op == CLN_STD ? 2 : 1);
  if (op == CLN_ANY || op == CLN_ALL) return reduce_dictionary(op == CLN_ALL, rows);
  const double found = time_reduce(unit_column(1, rows, nulls), op).value.f64;
  const double expected = expected_value(op, rows);
  if (!is_close(found, expected)) fail("the result is %.17g, not %.17g", found, expected);
  return found;
}
