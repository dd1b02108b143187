/* Sorted order. Rows are sorted by a word made from their leading keys, and where that does not
 * hold all of the keys, the comparer settles the ties. */
#include "ops/keys.h"

/* From here, a pass to find the keys' ranges costs less than sorting by their unused bits. */
enum { MEASURED_SORT_ROWS = 1 << 16 };

static bool is_exact(const key_node *node) { return node->view.physical <= PHYSICAL_F64; }

static cln_status choose_digits(call_scope *call, key_plan *plan) {
  bool measurable = true;
  for (key_node *node = plan->nodes; node < plan->nodes + plan->keys.node_count; node++) {
    const int physical = node->view.physical;
    node->null_digit = node->view.validity || (is_float(physical) && plan->keys.nan_is_null);
    measurable &= fits_word(physical);
    if (physical == PHYSICAL_BYTES || physical == PHYSICAL_I128) node->last_digit = ~0ULL;
    /* No float has the greatest ordinal, which leaves room for null. */
    if (is_float(physical)) node->last_digit = ~0ULL - 1;
  }
  const bool large = plan->keys.rows >= MEASURED_SORT_ROWS || call->context->forced.tiny_tiles;
  return measurable && large ? keys_measure(call, plan) : CLN_OK;
}

cln_status sorted_order(call_scope *call, const cln_column *const *keys, int64_t count,
                        const cln_sort_key *order, bool nan_is_null, const cln_column **out) {
  const key_rules rules = {.order = order, .keep_nulls = true, .nan_is_null = nan_is_null};
  const cln_column **decoded = NULL;
  key_plan plan;
  TRY(decode_dictionaries(call, keys, count, &decoded));
  TRY(keys_flatten(call, decoded, NULL, count, &rules, &plan));
  TRY(choose_digits(call, &plan));
  TRY(keys_commit(call, &plan));

  const int64_t rows = plan.keys.rows;
  sort_word_args words = {.job.rows = rows, .keys = plan.keys};
  int bits = 0;
  bool exact = true;
  while (words.columns < count && exact && bits < 64) {
    const key_node *node = &plan.nodes[words.columns++];
    bits += sort_digit_bits(node);
    exact = is_exact(node);
  }
  words.cut_bits = (int32_t)max_i64(0, bits - 64);
  const bool has_ties = !exact || words.cut_bits || words.columns < count;
  TRY(call_memory(call, rows, sizeof *words.out, &words.out));
  TRY(EACH_ROW(call, sort_word, &words, 1));

  const int32_t width = call_index_width(call, rows);
  cln_column *numbers = NULL;
  TRY(column_new_flat(call, index_type(width), rows, &numbers));
  TRY(call->backend->sort(call, words.out, rows, bits - words.cut_bits,
                          has_ties ? &plan.keys : NULL, (void *)numbers->values, width));
  call_free(call, words.out);
  *out = numbers;
  return CLN_OK;
}

static cln_status sort_table(call_scope *call, const cln_table *keys, const cln_sort_key *order,
                             bool nan_is_null, cln_column **out) {
  TRY(table_check(call, keys));
  const cln_column *numbers = NULL;
  TRY(sorted_order(call, keys->columns, keys->count, order, nan_is_null, &numbers));
  return column_result(call, numbers, out);
}

cln_status cln_sorted_order(cln_context *context, const cln_table *keys, const cln_sort_key *order,
                            bool nan_is_null, cln_column **out) {
  RUN_CALL(context, sort_table(call, keys, order, nan_is_null, out));
}
