/* Membership and joins. */
#include "operations.h"

static cln_status membership(cln_context *on, const cln_table *keys, cln_membership kind,
                             outcome *made) {
  FEW_ROWS(right, keys);
  return cln_membership_join(on, keys, right, kind, NULL, NEW(column));
}

OPERATION(semi_join) {
  SELECT(keys, KEY);
  return membership(on, keys, CLN_SEMI, made);
}

OPERATION(anti_join) {
  SELECT(keys, TEXT, LIST);
  return membership(on, keys, CLN_ANTI, made);
}

OPERATION(not_in) {
  SELECT(keys, KEY, CATEGORY);
  return membership(on, keys, CLN_NOT_IN, made);
}

OPERATION(contains) {
  const cln_scalar needle = {cln_type_of(CLN_FLOAT64), true, .value.f64 = 3};
  SELECT(keys, PAIR);
  STEP(cln_table_contains(on, keys, keys, NULL, NEW(column)));
  STEP(cln_scalar_contains(on, OF(KEY), &needle, NULL, (bool *)made->numbers));
  STEP(cln_list_contains(on, OF(LIST), &needle, NULL, NEW(column)));
  return cln_column_contains(on, OF(CATEGORY), OF(TEXT), NULL, NEW(column));
}

static cln_status probe_set(cln_context *on, const cln_key_set *set, const cln_table *keys,
                            outcome *made) {
  STEP(cln_key_set_join(on, set, keys, CLN_ANTI, NEW(column)));
  return cln_key_set_contains(on, set, keys, NEW(column));
}

OPERATION(key_set) {
  SELECT(keys, KEY, FLAG);
  FEW_ROWS(right, keys);
  cln_key_set *set = NULL;
  STEP(cln_key_set_create(on, right, NULL, &set));
  const cln_status status = probe_set(on, set, keys, made);
  cln_key_set_release(set);
  return status;
}

static cln_status join(cln_context *on, const cln_table *keys, cln_join_kind kind,
                       cln_join_options options, outcome *made) {
  FEW_ROWS(right, keys);
  options.ordered = true;
  STEP(cln_join_size(on, keys, right, kind, &options, made->numbers));
  cln_column **left_map = NEW(column);
  return cln_join(on, keys, right, kind, &options, left_map, NEW(column));
}

OPERATION(inner_join) {
  SELECT(keys, KEY);
  return join(on, keys, CLN_INNER_JOIN, (cln_join_options){0}, made);
}

OPERATION(full_join) {
  SELECT(keys, CATEGORY, FLAG);
  return join(on, keys, CLN_FULL_JOIN, (cln_join_options){.match.nulls_match = true}, made);
}

OPERATION(right_join) {
  SELECT(keys, TEXT);
  return join(on, keys, CLN_RIGHT_JOIN, (cln_join_options){0}, made);
}

OPERATION(cross_join) {
  SELECT(keys, KEY);
  return join(on, keys, CLN_CROSS_JOIN, (cln_join_options){0}, made);
}

OPERATION(conditional_join) {
  SELECT(keys, FLAG);
  SELECT(left, NUMBER);
  FEW_ROWS(right, left);
  const cln_expression sides[] = {{.op = CLN_OP_COLUMN}, {.op = CLN_OP_COLUMN, .column = 1}};
  const cln_expression less = {.op = CLN_OP_LESS, .operands = {&sides[0], &sides[1]}};
  const cln_join_options options = {.condition = &less, .left_values = left, .right_values = right};
  return join(on, keys, CLN_LEFT_JOIN, options, made);
}

static cln_status probe_index(cln_context *on, const cln_join_index *index, const cln_table *keys,
                              outcome *made) {
  const cln_join_options options = {.ordered = true};
  STEP(cln_join_index_size(on, index, keys, CLN_LEFT_JOIN, &options, made->numbers));
  cln_column **left_map = NEW(column);
  return cln_join_index_join(on, index, keys, CLN_LEFT_JOIN, &options, left_map, NEW(column));
}

OPERATION(join_index) {
  SELECT(keys, KEY);
  FEW_ROWS(right, keys);
  cln_join_index *index = NULL;
  STEP(cln_join_index_create(on, right, NULL, &index));
  const cln_status status = probe_index(on, index, keys, made);
  cln_join_index_release(index);
  return status;
}
