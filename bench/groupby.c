/* groupby. */
#include <math.h>

#include "bench.h"

enum { WIDE_ROWS = 2592001, WIDE_COLUMNS = 260, WIDE_LEAST_KEY = 850, WIDE_GROUPS = 301 };
enum { SKEW_GROUPS = 1000000, SLICES = 16 };

typedef struct grouping {
  int64_t rows, groups;
  uint64_t stream;
  bool skewed;
} grouping;

static int64_t key_of(grouping keys, int64_t row) {
  return keys.skewed && random_word(3, row) % 2 == 0 ? 0
                                                     : random_below(keys.stream, row, keys.groups);
}

static const cln_column *grouping_column(grouping keys, key_form form) {
  const cln_column *known =
      recall("groups %d %ld %ld %lu %d", form, keys.rows, keys.groups, keys.stream, keys.skewed);
  if (known) return known;
  int64_t *numbers = host_array(keys.rows, sizeof *numbers);
  PARALLEL
  for (int64_t i = 0; i < keys.rows; i++) numbers[i] = key_of(keys, i);
  return remember(key_column(form, keys.rows, numbers, (null_rule){0}));
}

/* Gives the number of groups. */
static int64_t time_groupby(const cln_table *keys, const cln_table *values,
                            const cln_aggregate *aggregates, int64_t count) {
  while (next_run())
    must(cln_groupby(context, keys, values, aggregates, count, NULL, &result.tables[0],
                     &result.tables[1]));
  expect_equal("aggregates", cln_table_column_count(result.tables[1]), count);
  expect_equal("rows of values", cln_table_rows(result.tables[1]),
               cln_table_rows(result.tables[0]));
  return cln_table_rows(result.tables[0]);
}

/* Fails unless `found` holds each key that is marked in `present` once. It clears the marks. */
static void expect_keys(const int64_t *found, int64_t count, bool *present, int64_t groups) {
  int64_t distinct = 0, wrong = 0;
  PARALLEL_SUM(distinct)
  for (int64_t key = 0; key < groups; key++) distinct += present[key];
  expect_equal("groups", count, distinct);
  PARALLEL_SUM(wrong)
  for (int64_t i = 0; i < count; i++)
    wrong += (uint64_t)found[i] >= (uint64_t)groups ||
             !__atomic_exchange_n(&present[found[i]], false, __ATOMIC_RELAXED);
  expect_equal("wrong or repeated keys", wrong, 0);
}

/* Gives each key a random weight, and compares the weighted total of the rows with that of the
 * sums. That needs no table of sums, and one lost or misplaced row moves it past the tolerance. */
static void check_sums(grouping keys, key_form form, int64_t count) {
  bool *present = host_zeros(keys.groups, sizeof *present);
  double difference = 0;
  PARALLEL_SUM(difference)
  for (int64_t i = 0; i < keys.rows; i++) {
    const int64_t key = key_of(keys, i);
    if (!__atomic_load_n(&present[key], __ATOMIC_RELAXED))
      __atomic_store_n(&present[key], true, __ATOMIC_RELAXED);
    difference += (2 * random_unit(9, key) - 1) * random_unit(2, i);
  }
  const int64_t *found = download_keys(form, cln_table_column(result.tables[0], 0));
  expect_keys(found, count, present, keys.groups);
  const double *sums = download(cln_table_column(result.tables[1], 0), CLN_FLOAT64);
  PARALLEL_SUM(difference)
  for (int64_t i = 0; i < count; i++) difference -= (2 * random_unit(9, found[i]) - 1) * sums[i];
  if (!(fabs(difference) <= 1e-11 * (double)keys.rows))
    fail("the weighted total of the sums is off by %g", difference);
}

static double sum_by_key(void) {
  static const key_form forms[] = {DENSE_32, SPARSE_64, WORD, LONG_WORD, SPARSE_64};
  const int kind = read_choice("dense|sparse|str|longstr|skew");
  grouping keys = {.rows = read_number(0), .stream = 1, .skewed = kind == 4};
  keys.groups = keys.skewed ? SKEW_GROUPS : read_number(1);
  const cln_column *key = grouping_column(keys, forms[kind]);
  const cln_column *value = unit_column(2, keys.rows, (null_rule){0});
  const int64_t count =
      time_groupby(table_of(&key, 1), table_of(&value, 1), &(cln_aggregate){.op = CLN_SUM}, 1);
  check_sums(keys, forms[kind], count);
  return (double)count;
}

/* A median has as many of its group's values below it as above, since none are equal. */
static double median_by_key(void) {
  grouping keys = {.rows = read_number(0), .stream = 1};
  keys.groups = read_number(1);
  const cln_column *key = grouping_column(keys, DENSE_32);
  const cln_column *value = unit_column(2, keys.rows, (null_rule){0});
  const int64_t count =
      time_groupby(table_of(&key, 1), table_of(&value, 1), &(cln_aggregate){.op = CLN_MEDIAN}, 1);
  const int64_t *found = download_keys(DENSE_32, cln_table_column(result.tables[0], 0));
  const double *medians = download(cln_table_column(result.tables[1], 0), CLN_FLOAT64);
  double *by_key = host_zeros(keys.groups, sizeof *by_key);
  for (int64_t i = 0; i < count; i++)
    if ((uint64_t)found[i] < (uint64_t)keys.groups) by_key[found[i]] = medians[i];
  int64_t imbalance = 0;
  PARALLEL_SUM(imbalance)
  for (int64_t i = 0; i < keys.rows; i++) {
    const int64_t group = key_of(keys, i);
    const double own = random_unit(2, i);
    imbalance +=
        (1 + random_below(9, group, 1 << 20)) * ((own > by_key[group]) - (own < by_key[group]));
  }
  expect_equal("weighted values above the medians, less those below", imbalance, 0);
  return (double)count;
}

typedef struct summary {
  double count, sum, min, max;
} summary;

static void summary_merge(summary *into, summary more) {
  if (more.count == 0) return;
  if (into->count == 0 || more.min < into->min) into->min = more.min;
  if (into->count == 0 || more.max > into->max) into->max = more.max;
  into->count += more.count;
  into->sum += more.sum;
}

static void summary_add(summary *into, double value) {
  summary_merge(into, (summary){1, value, value, value});
}

static bool agrees(const summary *group, cln_aggregate_op op, const void *found, int64_t row) {
  if (op == CLN_COUNT) return ((const int64_t *)found)[row] == (int64_t)group->count;
  const double value = ((const double *)found)[row];
  if (op == CLN_MIN || op == CLN_MAX) return value == (op == CLN_MIN ? group->min : group->max);
  return is_close(value, op == CLN_SUM ? group->sum : group->sum / group->count);
}

/* `expected` has `groups` summaries for each column of values. */
static void check_summaries(const int64_t *keys, const summary *expected, int64_t groups,
                            const cln_aggregate *aggregates, int64_t count) {
  const int64_t rows = cln_table_rows(result.tables[0]);
  bool *present = host_array(groups, sizeof *present);
  for (int64_t key = 0; key < groups; key++) present[key] = expected[key].count > 0;
  expect_keys(keys, rows, present, groups);
  for (int64_t i = 0; i < count; i++) {
    const cln_aggregate_op op = aggregates[i].op;
    const void *found =
        download(cln_table_column(result.tables[1], i), op == CLN_COUNT ? CLN_INT64 : CLN_FLOAT64);
    for (int64_t row = 0; row < rows; row++)
      if (!agrees(&expected[aggregates[i].column * groups + keys[row]], op, found, row))
        fail("aggregate %ld is wrong for key %ld", i, keys[row]);
    host_free(found);
  }
}

static double two_keys(void) {
  const int64_t rows = read_number(0), side = (int64_t)sqrt((double)read_number(1));
  const int64_t groups = side * side;
  const grouping first = {rows, side, 1, false}, second = {rows, side, 3, false};
  const cln_column *keys[] = {grouping_column(first, DENSE_32), grouping_column(second, DENSE_32)};
  const cln_column *value = unit_column(2, rows, (null_rule){0});
  const cln_aggregate aggregates[] = {{.op = CLN_SUM}, {.op = CLN_MEAN}, {.op = CLN_MAX}};
  const int64_t count = time_groupby(table_of(keys, 2), table_of(&value, 1), aggregates, 3);

  const int64_t slices = groups * SLICES < rows ? SLICES : 1;
  summary *expected = host_zeros(slices * groups, sizeof *expected);
  PARALLEL
  for (int64_t slice = 0; slice < slices; slice++)
    for (int64_t i = rows * slice / slices; i < rows * (slice + 1) / slices; i++)
      summary_add(&expected[slice * groups + key_of(first, i) * side + key_of(second, i)],
                  random_unit(2, i));
  for (int64_t i = groups; i < slices * groups; i++)
    summary_merge(&expected[i % groups], expected[i]);
  const int64_t *high = download_keys(DENSE_32, cln_table_column(result.tables[0], 0));
  const int64_t *low = download_keys(DENSE_32, cln_table_column(result.tables[0], 1));
  int64_t *found = host_array(count, sizeof *found);
  for (int64_t i = 0; i < count; i++) found[i] = low[i] < side ? high[i] * side + low[i] : -1;
  check_summaries(found, expected, groups, aggregates, 3);
  return (double)count;
}

static double wide_value(int64_t column, int64_t row) {
  return 2 * random_unit(10 + (uint64_t)column, row) - 1;
}

static const cln_column *wide_column(int64_t column, int64_t rows) {
  const cln_column *known = recall("wide %ld %ld", column, rows);
  if (known) return known;
  double *values = host_array(rows, sizeof *values);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) values[i] = wide_value(column, i);
  return remember(flat_column(CLN_FLOAT64, rows, values, (null_rule){0}));
}

static double wide(void) {
  static const cln_aggregate_op ops[] = {CLN_MEAN, CLN_MIN, CLN_MAX, CLN_COUNT};
  const int64_t each = read_choice("mean|four") ? 4 : 1, total = each * WIDE_COLUMNS;
  const int64_t rows = read_if("") ? WIDE_ROWS : read_number(0);
  uint16_t *groups = host_array(rows, sizeof *groups);
  int64_t *keys = host_array(rows, sizeof *keys);
  PARALLEL
  for (int64_t i = 0; i < rows; i++) {
    groups[i] = (uint16_t)(random_below(1, i, 151) + random_below(2, i, 151));
    keys[i] = WIDE_LEAST_KEY + groups[i];
  }
  const cln_column *key = keep_column(key_column(DENSE_64, rows, keys, (null_rule){0}));
  const cln_column *columns[WIDE_COLUMNS];
  for (int64_t c = 0; c < WIDE_COLUMNS; c++) columns[c] = wide_column(c, rows);
  cln_aggregate *aggregates = host_array(total, sizeof *aggregates);
  for (int64_t i = 0; i < total; i++)
    aggregates[i] = (cln_aggregate){.column = i / each, .op = ops[i % each]};
  const int64_t count =
      time_groupby(table_of(&key, 1), table_of(columns, WIDE_COLUMNS), aggregates, total);

  summary *expected = host_zeros((int64_t)WIDE_COLUMNS * WIDE_GROUPS, sizeof *expected);
  PARALLEL
  for (int64_t c = 0; c < WIDE_COLUMNS; c++)
    for (int64_t i = 0; i < rows; i++)
      summary_add(&expected[c * WIDE_GROUPS + groups[i]], wide_value(c, i));
  int64_t *found = (int64_t *)download_keys(DENSE_64, cln_table_column(result.tables[0], 0));
  for (int64_t i = 0; i < count; i++) found[i] -= WIDE_LEAST_KEY;
  check_summaries(found, expected, WIDE_GROUPS, aggregates, total);
  return (double)count;
}

double bench_groupby(void) {
  read_choice("groupby");
  if (read_if("wide")) return wide();
  if (read_if("median")) return median_by_key();
  return read_if("two") ? two_keys() : sum_by_key();
}
