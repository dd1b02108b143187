/* expr: a * (1 - b) * (1 + c) on floats. With "decimal" it is on decimal128 prices, and with
 * "between" the case is a < b and b < c, with nulls. */
#include "bench.h"

#define COLUMN(index) (&(cln_expression){CLN_OP_COLUMN, .column = (index)})
#define APPLY(op, left, right) (&(cln_expression){CLN_OP_##op, .operands = {left, right}})

static const null_rule nulls = {10, 4};

static const cln_column *time_expression(const cln_column *const *columns,
                                         const cln_expression *expression) {
  const cln_table *table = table_of(columns, 3);
  while (next_run()) must(cln_evaluate(context, table, &expression, 1, &result.tables[0]));
  return cln_table_column(result.tables[0], 0);
}

static const cln_column *time_charge(const cln_column *const *columns) {
  const cln_expression one = {CLN_OP_LITERAL,
                              .literal = {cln_type_of(CLN_INT64), true, {.i64 = 1}}};
  return time_expression(
      columns, APPLY(MULTIPLY, APPLY(MULTIPLY, COLUMN(0), APPLY(SUBTRACT, &one, COLUMN(1))),
                     APPLY(ADD, &one, COLUMN(2))));
}

static int64_t wrong_floats(int64_t rows) {
  const cln_column *columns[3];
  for (int i = 0; i < 3; i++) columns[i] = unit_column(1 + i, rows, (null_rule){0});
  const double *found = download(time_charge(columns), CLN_FLOAT64);
  int64_t wrong = 0;
  PARALLEL_SUM(wrong)
  for (int64_t i = 0; i < rows; i++)
    wrong += found[i] != random_unit(1, i) * (1 - random_unit(2, i)) * (1 + random_unit(3, i));
  return wrong;
}

static int64_t cents(int column, int64_t row) {
  return random_below(1 + column, row, column ? 11 : 10000000);
}

static const cln_column *cents_column(int column, int64_t rows) {
  int64_t *halves = host_zeros(2 * rows, sizeof *halves);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) halves[2 * i] = cents(column, i);
  cln_type *type = NULL;
  cln_column *made = NULL;
  must(cln_type_create(&(cln_type_info){CLN_DECIMAL128, .precision = 15, .scale = 2}, &type));
  const cln_status status = cln_column_from_host(context, type, rows, halves, NULL, &made);
  cln_type_release(type);
  must(status);
  host_free(halves);
  return keep_column(made);
}

static int64_t wrong_decimals(int64_t rows) {
  const cln_column *columns[3];
  for (int i = 0; i < 3; i++) columns[i] = cents_column(i, rows);
  int64_t *halves = host_array(2 * rows, sizeof *halves), wrong = 0;
  must(cln_column_to_host(context, time_charge(columns), halves, NULL));
  PARALLEL_SUM(wrong)
  for (int64_t i = 0; i < rows; i++)
    wrong += halves[2 * i] != cents(0, i) * (100 - cents(1, i)) * (100 + cents(2, i)) ||
             halves[2 * i + 1];
  return wrong;
}

static int64_t wrong_tests(int64_t rows) {
  const cln_column *columns[3];
  for (int i = 0; i < 3; i++)
    columns[i] = unit_column(1 + i, rows, i == 1 ? nulls : (null_rule){0});
  const cln_column *tests = time_expression(
      columns, APPLY(AND, APPLY(LESS, COLUMN(0), COLUMN(1)), APPLY(LESS, COLUMN(1), COLUMN(2))));
  const uint8_t *validity = NULL, *found = download_nullable(tests, CLN_BOOL, &validity);
  int64_t wrong = 0;
  PARALLEL_SUM(wrong)
  for (int64_t i = 0; i < rows; i++) {
    const bool inside =
        random_unit(1, i) < random_unit(2, i) && random_unit(2, i) < random_unit(3, i);
    wrong += bit_is_set(validity, i) == is_null(nulls, i) ||
             (!is_null(nulls, i) && bit_is_set(found, i) != inside);
  }
  return wrong;
}

double bench_expr(void) {
  read_choice("expr");
  int64_t (*const count_wrong)(int64_t) = read_if("decimal")   ? wrong_decimals
                                          : read_if("between") ? wrong_tests
                                                               : wrong_floats;
  expect_equal("wrong rows", count_wrong(read_number(1)), 0);
  return (double)cln_table_rows(result.tables[0]);
}
