/* window/{cumsum,shift,ffill,mean,std,max}/ROWS/GROUPS[/LENGTH], where 0 groups means no keys, and
 * window/median/ROWS. The values are float64, 10% null for ffill. The last three take a length. */
#include <math.h>

#include "bench.h"

enum { CUMSUM, SHIFT, FFILL, MEAN, STD, MAX, MEDIAN };
enum { CHECKED_ROWS = 8 };

typedef struct window_case {
  int kind;
  int64_t rows, groups, length;
  null_rule nulls;
} window_case;

static int64_t group_of(const window_case *input, int64_t row) {
  return input->groups ? random_below(1, row, input->groups) : 0;
}

/* Walks back from a row through its group. NaN stands for null. */
static double expected_at(const window_case *input, int64_t row) {
  const int64_t group = group_of(input, row);
  double count = 0, sum = 0, squares = 0, greatest = 0;
  for (int64_t i = row; i >= 0 && count < (double)input->length; i--) {
    if (group_of(input, i) != group || is_null(input->nulls, i)) continue;
    const double value = random_unit(2, i);
    if (input->kind == FFILL || (input->kind == SHIFT && i < row)) return value;
    count++, sum += value, squares += value * value, greatest = fmax(greatest, value);
  }
  switch (input->kind) {
  case CUMSUM: return sum;
  case MEAN: return sum / count;
  case STD: return count > 1 ? sqrt((squares - sum * sum / count) / (count - 1)) : NAN;
  case MAX: return greatest;
  default: return NAN;
  }
}

static const cln_table *key_table(const window_case *input) {
  if (!input->groups) return NULL;
  const cln_column *key = recall("window keys %ld %ld", input->rows, input->groups);
  if (key) return table_of(&key, 1);
  int64_t *numbers = host_array(input->rows, sizeof *numbers);
  PARALLEL
  for (int64_t i = 0; i < input->rows; i++) numbers[i] = group_of(input, i);
  key = remember(key_column(DENSE_32, input->rows, numbers, (null_rule){0}));
  return table_of(&key, 1);
}

static double whole_median(int64_t rows) {
  const cln_column *values = unit_column(2, rows, (null_rule){0});
  cln_scalar median = {0};
  while (next_run()) must(cln_column_reduce(context, values, CLN_MEDIAN, NULL, &median));
  int64_t imbalance = 0;
  PARALLEL_SUM(imbalance)
  for (int64_t i = 0; i < rows; i++)
    imbalance += (random_unit(2, i) > median.value.f64) - (random_unit(2, i) < median.value.f64);
  expect_equal("values above the median, less those below", imbalance, 0);
  return median.value.f64;
}

double bench_window(void) {
  static const cln_window_function functions[] = {
      [CUMSUM] = {.op = CLN_CUMULATIVE, .aggregate.op = CLN_SUM},
      [SHIFT] = {.op = CLN_SHIFT, .rows = 1},
      [FFILL] = {.op = CLN_FILL_FORWARD, .rows = CLN_NO_LIMIT},
      [MEAN] = {.op = CLN_ROLLING, .aggregate.op = CLN_MEAN},
      [STD] = {.op = CLN_ROLLING, .aggregate.op = CLN_STD},
      [MAX] = {.op = CLN_ROLLING, .aggregate.op = CLN_MAX}};
  read_choice("window");
  window_case input = {.kind = read_choice("cumsum|shift|ffill|mean|std|max|median")};
  input.length = input.rows = read_number(1);
  if (input.kind == MEDIAN) return whole_median(input.rows);
  input.groups = read_number(0);
  cln_window_function function = functions[input.kind];
  if (function.op == CLN_ROLLING) function.rows = input.length = read_number(1);
  if (input.kind == FFILL) input.nulls = (null_rule){10, 3};
  const cln_column *column = unit_column(2, input.rows, input.nulls);
  const cln_table *keys = key_table(&input), *values = table_of(&column, 1);
  while (next_run()) must(cln_window(context, keys, values, &function, 1, NULL, &result.tables[0]));

  double found[CHECKED_ROWS];
  for (int i = 0; i < CHECKED_ROWS; i++) {
    cln_scalar value;
    must(cln_column_get(context, cln_table_column(result.tables[0], 0), (input.rows - 1) >> 2 * i,
                        &value));
    found[i] = value.valid ? value.value.f64 : NAN;
  }
  int64_t wrong = 0;
  PARALLEL_SUM(wrong)
  for (int i = 0; i < CHECKED_ROWS; i++) {
    const double expected = expected_at(&input, (input.rows - 1) >> 2 * i);
    wrong += isnan(expected) ? !isnan(found[i]) : !is_close(found[i], expected);
  }
  expect_equal("wrong rows", wrong, 0);
  return (double)cln_table_rows(result.tables[0]);
}
