/* Choosing, moving and ordering rows. */
#include "operations.h"

BATCHED_OPERATION(gather) { return cln_gather(on, sample, OF(KEY), NEW(table)); }
BATCHED_OPERATION(filter) { return cln_filter(on, sample, OF(FLAG), NEW(table)); }
BATCHED_OPERATION(explode) { return cln_explode(on, sample, LIST, NULL, NEW(table)); }
COLUMN_OPERATION(true_rows, cln_true_rows, OF(FLAG))

BATCHED_OPERATION(explode_outer) {
  const cln_explode_options options = {.outer = true, .positions = true};
  return cln_explode(on, sample, LIST, &options, NEW(table));
}

BATCHED_OPERATION(concatenate) {
  return cln_concatenate(on, (const cln_table *[]){sample, sample}, 2, NEW(table));
}

BATCHED_OPERATION(split) {
  cln_table *parts[3] = {0};
  const cln_status status = cln_split(on, sample, (int64_t[]){33, 170}, 2, parts);
  for (size_t i = 0; i < COUNT_OF(parts); i++) *NEW(table) = parts[i];
  return status;
}

OPERATION(stack) {
  SELECT(alike, TEXT, TEXT, TEXT);
  LET(column, stack, cln_stack_columns, on, alike);
  return cln_unstack_column(on, stack, 3, NEW(table));
}

OPERATION(count_nulls) {
  const cln_range ranges[] = {{0, 70}, {5, 199}};
  STEP(cln_count_nulls(on, OF(KEY), ranges, 2, made->numbers));
  return cln_count_valid(on, OF(TEXT), ranges, 2, made->numbers + 2);
}

BATCHED_OPERATION(scatter) { return cln_scatter(on, sample, OF(KEY), sample, NEW(table)); }

BATCHED_OPERATION(hash_partition) {
  SELECT(keys, KEY, TEXT);
  STEP(cln_hash_rows(on, keys, NULL, NEW(column)));
  return cln_hash_partition(on, sample, keys, 7, NULL, NEW(table), made->numbers);
}

BATCHED_OPERATION(partition) {
  LET(column, missing, cln_is_null, on, OF(KEY), false);
  LET(column, numbers, cln_cast, on, missing, cln_type_of(CLN_INT8), NULL);
  return cln_partition(on, sample, numbers, 3, NEW(table), made->numbers);
}

OPERATION(sorted_order) {
  SELECT(keys, TEXT, KEY, LIST);
  return cln_sorted_order(on, keys, NULL, false, NEW(column));
}

BATCHED_OPERATION(sort) {
  SELECT(keys, KEY, NUMBER);
  return cln_sort(on, sample, keys, (cln_sort_key[]){{true, true}, {0}}, false, NEW(table));
}

OPERATION(search_sorted) {
  SELECT(keys, CATEGORY, KEY);
  LET(table, sorted, cln_sort, on, keys, keys, NULL, false);
  STEP(cln_is_sorted(on, sorted, NULL, false, (bool *)made->numbers));
  return cln_search_sorted(on, sorted, keys, NULL, false, true, NEW(column));
}

OPERATION(top_k) {
  SELECT(keys, KEY, TEXT);
  return cln_top_k(on, keys, NULL, false, 5, CLN_TIES_ALL, NEW(column));
}

OPERATION(rank) {
  SELECT(values, NUMBER, TEXT);
  SELECT(keys, KEY);
  STEP(cln_rank(on, values, NULL, NULL, NEW(table)));
  const cln_rank_options options = {.method = CLN_RANK_DENSE, .fraction = true};
  return cln_rank(on, values, keys, &options, NEW(table));
}

BATCHED_OPERATION(distinct) {
  SELECT(keys, KEY, CATEGORY);
  STEP(cln_duplicated(on, keys, CLN_KEEP_NONE, false, NEW(column)));
  return cln_distinct(on, sample, keys, CLN_KEEP_LAST, false, NEW(table));
}

OPERATION(value_counts) {
  const cln_groupby_options options = {.order = CLN_FIRST_SEEN, .drop_null_keys = true};
  SELECT(keys, TEXT);
  cln_table **distinct = NEW(table);
  STEP(cln_value_counts(on, keys, CLN_COMMONEST_FIRST, &options, distinct, NEW(column)));
  distinct = NEW(table);
  return cln_factorize(on, keys, &options, NEW(column), distinct);
}

OPERATION(reshape) {
  SELECT(codes, KEY);
  STEP(cln_grid_sequence(on, (cln_grid){3, 4, 0, 1, 3}, NEW(column)));
  return cln_one_hot(on, codes, &(cln_range){0, 3}, cln_type_of(CLN_BOOL), NEW(table));
}
