/* SQL's NOT IN on several keys. A left row is dropped if some right row might equal it: in every
 * column, the two are equal or one is null. Both sides are split by one nullable column at a time,
 * until each pair of parts is a plain semi join on the columns where neither is null. Empty parts
 * end a branch, so the work follows the patterns of nulls that really occur. */
#include "ops/membership.h"

/* Each split is a level of recursion, and the pairs of patterns can triple with each. */
enum { MAX_NULLABLE_KEYS = 32 };

/* A side's key columns. The left has its original row numbers after them. */
typedef struct side {
  const cln_column **columns;
  int64_t count, rows;
} side;

typedef struct search {
  cln_match_options options;
  int64_t keys;
  bool *ignored;  /* Columns that are null on one side of the pair in hand. */
  uint8_t *marks; /* A byte for each left row that might be equal. */
} search;

static cln_status keep_rows(call_scope *call, side whole, const row_mask *mask, int64_t rows,
                            side *out) {
  *out = whole;
  out->rows = rows;
  if (rows == 0 || rows == whole.rows) return CLN_OK;
  CALL_ARRAY(call, out->columns, whole.count);
  return filter_columns(call, mask, whole.columns, whole.count, out->columns, &out->rows);
}

static cln_status split_by_nulls(call_scope *call, const search *state, side whole, int64_t key,
                                 side *values, side *nulls) {
  row_mask present, absent = {.rows = whole.rows};
  int64_t missing = 0;
  TRY(find_missing(call, whole.columns[key], state->options.nan_is_null, &present, &missing));
  if (missing && missing < whole.rows) {
    is_zero_args invert = {
        .job.rows = whole.rows,
        .view = {.values = present.bits, .offset = present.offset, .physical = PHYSICAL_BIT}};
    TRY(call_memory(call, bitmap_bytes(whole.rows), 1, &invert.job.bits));
    TRY(EACH_ROW(call, is_zero, &invert, 1));
    absent.bits = invert.job.bits;
  }
  TRY(keep_rows(call, whole, &present, whole.rows - missing, values));
  return keep_rows(call, whole, &absent, missing, nulls);
}

static cln_status mark_matches(call_scope *call, const search *state, side left, side right) {
  const cln_column **build = NULL, **probe = NULL;
  int64_t count = 0;
  CALL_ARRAY(call, build, state->keys);
  CALL_ARRAY(call, probe, state->keys);
  for (int64_t key = 0; key < state->keys; key++) {
    if (state->ignored[key]) continue;
    build[count] = right.columns[key];
    probe[count++] = left.columns[key];
  }
  mark_rows_args mark = {
      .job.rows = left.rows, .numbers = left.columns[state->keys]->values, .marks = state->marks};
  if (count) {
    const cln_key_set *set = NULL;
    const cln_column *found = NULL;
    TRY(key_set_build(call, build, count, &state->options, &set));
    TRY(key_set_probe(call, set, probe, CLN_SEMI, &found));
    mark.chosen = found->values;
  }
  return EACH_ROW(call, mark_rows, &mark, 1);
}

static bool may_be_missing(const search *state, const cln_column *column) {
  return column->null_count || (state->options.nan_is_null && is_float(column->type->physical));
}

static cln_status mark_possible(call_scope *call, search *state, side left, side right,
                                int64_t key);

/* Frees what a branch makes as soon as it is done, since there can be many. */
static cln_status mark_branch(call_scope *call, search *state, side left, side right, int64_t key,
                              bool ignored) {
  if (!left.rows || !right.rows) return CLN_OK;
  state->ignored[key] = ignored;
  const call_mark mark = call_mark_here(call);
  const cln_status status = mark_possible(call, state, left, right, key + 1);
  state->ignored[key] = false;
  return status == CLN_OK ? call_release_since(call, mark) : status;
}

static cln_status mark_possible(call_scope *call, search *state, side left, side right,
                                int64_t key) {
  while (key < state->keys && !may_be_missing(state, left.columns[key]) &&
         !may_be_missing(state, right.columns[key]))
    key++;
  if (key == state->keys) return mark_matches(call, state, left, right);
  side left_values, left_nulls, right_values, right_nulls;
  TRY(split_by_nulls(call, state, left, key, &left_values, &left_nulls));
  TRY(split_by_nulls(call, state, right, key, &right_values, &right_nulls));
  TRY(mark_branch(call, state, left_nulls, right, key, true));
  TRY(mark_branch(call, state, left_values, right_nulls, key, true));
  return mark_branch(call, state, left_values, right_values, key, false);
}

cln_status not_in_many_keys(call_scope *call, const cln_key_set *set,
                            const cln_column *const *columns, const cln_column **out) {
  const int64_t keys = set->table->count, rows = columns[0]->length;
  search state = {.options = set->options, .keys = keys};
  state.options.nulls_match = false;
  int64_t nullable = 0;
  for (int64_t key = 0; key < keys; key++)
    nullable +=
        may_be_missing(&state, columns[key]) || may_be_missing(&state, set->table->columns[key]);
  REQUIRE(nullable <= MAX_NULLABLE_KEYS, CLN_NOT_SUPPORTED,
          "NOT IN takes at most %d key columns that hold nulls", MAX_NULLABLE_KEYS);
  /* Also checks the types, which a branch that ignores a column would not. */
  TRY(key_set_probe(call, set, columns, CLN_ANTI, out));
  if (!nullable || !rows || !set->table->rows) return CLN_OK;

  side left = {.count = keys + 1, .rows = rows};
  CALL_ARRAY(call, left.columns, keys + 1);
  CALL_ARRAY(call, state.ignored, keys);
  memcpy(left.columns, columns, (size_t)keys * sizeof(cln_column *));
  TRY(column_sequence(call, cln_type_of(CLN_INT64), 0, 1, rows, &left.columns[keys]));
  TRY(call_zeroed_memory(call, rows, 1, &state.marks));
  TRY(mark_possible(call, &state, left, (side){set->table->columns, keys, set->table->rows}, 0));
  const is_zero_args unmarked = {.job = {.rows = rows, .bits = (uint8_t *)(*out)->values},
                                 .view = {.values = state.marks, .physical = PHYSICAL_U8}};
  return EACH_ROW(call, is_zero, &unmarked, 1);
}
