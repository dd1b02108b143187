/* A join's extra condition. Pairs are written and tested a batch at a time, and only a bit is kept
 * for each. Once those bits are counted, the batches are written again and filtered. */
#include "ops/expression.h"
#include "ops/join.h"

enum { BATCH_PAIRS = 1 << 23, TINY_BATCH_PAIRS = 128 };

static cln_status inputs_of(call_scope *call, const join_condition *condition,
                            const row_pairs *pairs, expression_inputs *out) {
  expression_input *columns = NULL;
  int64_t count = 0;
  for (int right = 0; right < 2; right++) {
    const cln_table *values = condition->values[right];
    const cln_column *rows = pairs->maps[condition->left_side ^ right];
    for (int64_t i = 0; values && i < values->count; i++)
      CALL_PUSH(call, columns, count, (expression_input){values->columns[i], rows});
  }
  *out = (expression_inputs){columns, count, pairs->count};
  return CLN_OK;
}

cln_status condition_check(call_scope *call, const join_condition *condition, const int64_t *rows) {
  for (int right = 0; right < 2; right++) {
    const cln_table *values = condition->values[right];
    const int64_t expected = rows[condition->left_side ^ right];
    if (!values) continue;
    TRY(table_check(call, values));
    REQUIRE(values->rows == expected, CLN_INVALID_ARGUMENT,
            "the %s side has %lld rows of keys and %lld of values", right ? "right" : "left",
            (long long)expected, (long long)values->rows);
  }
  row_pairs none;
  expression_inputs inputs;
  const cln_type *type = NULL;
  TRY(pairs_new(call, 0, 8, &none));
  TRY(inputs_of(call, condition, &none, &inputs));
  TRY(expression_type(call, inputs, condition->expression, &type));
  REQUIRE(type_is(type, CLN_BOOL), CLN_TYPE_ERROR, "a join's condition must be bool, not %s",
          cln_type_name(type));
  return CLN_OK;
}

/* `job` takes the bits and the count. */
static cln_status test_batch(call_scope *call, const join_condition *condition,
                             const candidates *pairs, cln_range range, uint8_t *const *marks,
                             row_job job) {
  row_pairs batch;
  expression_inputs inputs;
  const cln_column *met = NULL;
  TRY(write_candidates(call, pairs, range, &batch));
  TRY(inputs_of(call, condition, &batch, &inputs));
  TRY(evaluate_expressions(call, inputs, &condition->expression, 1, &met));
  job.rows = batch.count;
  const mark_pairs_args mark = {
      .job = job,
      .kept = column_view_of(met),
      .maps = {numbers_of(batch.maps[PROBE]), numbers_of(batch.maps[BUILD])},
      .marks = {marks[PROBE], marks[BUILD]},
      .width = pairs->width};
  return EACH_ROW(call, mark_pairs, &mark, 1);
}

cln_status condition_apply(call_scope *call, const join_condition *condition, candidates *pairs,
                           uint8_t *const *marks, bool wanted, row_pairs *out) {
  const int64_t size = !pairs->in_runs                    ? max_i64(1, pairs->count)
                       : call->context->forced.tiny_tiles ? TINY_BATCH_PAIRS
                                                          : BATCH_PAIRS;
  uint8_t *bits = NULL;
  int64_t *counts = NULL, batches = 0, total = 0;
  if (wanted) TRY(call_memory(call, pairs->count / 64 + 1, 8, &bits));
  TRY(place_candidates(call, pairs));
  const call_mark mark = call_mark_here(call);
  for (int64_t begin = 0; begin < pairs->count; begin += size) {
    const cln_range range = {begin, min_i64(begin + size, pairs->count)};
    CALL_PUSH(call, counts, batches, 0);
    const row_job job = {.bits = bits ? bits + begin / 8 : NULL, .total = &counts[batches - 1]};
    TRY(test_batch(call, condition, pairs, range, marks, job));
    TRY(call_release_since(call, mark));
    total += counts[batches - 1];
  }
  *out = (row_pairs){.count = total};
  if (!wanted) return CLN_OK;

  TRY(pairs_new(call, total, pairs->width, out));
  const call_mark written = call_mark_here(call);
  for (int64_t i = 0, at = 0; i < batches; at += counts[i++]) {
    const cln_range range = {i * size, min_i64(i * size + size, pairs->count)};
    if (!counts[i]) continue;
    row_pairs batch;
    TRY(write_candidates(call, pairs, range, &batch));
    TRY(pairs_filter(call, &batch, bits + range.begin / 8, (cln_range){at, at + counts[i]}, out));
    TRY(call_release_since(call, written));
  }
  return CLN_OK;
}
