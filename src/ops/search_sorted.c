/* Questions about keys that are, or may be, in order already. */
#include "ops/order.h"

enum {
  WORDS_PER_NEEDLE = 32, /* Up to this, a pass to make the haystack's words pays. */
  /* With this many rows on both sides, searches miss the cache unless the needles are in order. */
  ORDERED_SEARCH_ROWS = 1 << 18
};

static cln_status check_sorted(call_scope *call, const cln_table *keys, key_rules rules,
                               bool *out) {
  TRY(table_check(call, keys));
  REQUIRE(out, CLN_INVALID_ARGUMENT, "the result has nowhere to go");
  int64_t descents = 0;
  out_of_order_args pairs = {.job = {.rows = max_i64(0, keys->rows - 1), .total = &descents}};
  TRY(keys_describe(call, keys->columns, keys->count, &rules, &pairs.keys));
  TRY(EACH_ROW(call, out_of_order, &pairs, 1));
  TRY(call_wait(call));
  *out = !descents;
  return CLN_OK;
}

cln_status cln_is_sorted(cln_context *context, const cln_table *keys, const cln_sort_key *order,
                         bool nan_is_null, bool *out) {
  RUN_CALL(context, check_sorted(call, keys, sort_rules(order, nan_is_null), out));
}

static cln_status search_table(call_scope *call, const cln_table *haystack,
                               const cln_table *needles, key_rules rules, bool after_equal,
                               cln_column **out) {
  TRY(table_check(call, haystack));
  TRY(table_check(call, needles));
  const int64_t count = haystack->count;
  REQUIRE(needles->count == count, CLN_INVALID_ARGUMENT,
          "the haystack has %lld columns, but the needles have %lld", (long long)count,
          (long long)needles->count);
  const cln_column **sorted = NULL, **sought = NULL;
  TRY(decode_dictionaries(call, haystack->columns, count, &sorted));
  TRY(decode_dictionaries(call, needles->columns, count, &sought));
  for (int64_t i = 0; i < count; i++)
    REQUIRE(cln_type_equal(sorted[i]->type, sought[i]->type), CLN_TYPE_ERROR,
            "column %lld of the haystack (%s) and of the needles (%s) differ in type", (long long)i,
            cln_type_name(sorted[i]->type), cln_type_name(sought[i]->type));
  search_sorted_args search = {.job.rows = needles->rows, .after_equal = after_equal};
  cln_column *places = NULL;
  TRY(keys_describe(call, sorted, count, &rules, &search.haystack));
  if (min_i64(haystack->rows, needles->rows) >= ORDERED_SEARCH_ROWS ||
      call->context->forced.tiny_tiles) {
    const cln_column *order = NULL, **unsorted = sought;
    CALL_ARRAY(call, sought, count);
    TRY(sorted_order(call, unsorted, count, rules.order, rules.nan_is_null, &order));
    TRY(gather_rows(call, order, needles->rows, unsorted, count, sought));
    search.order = list_of_column(order);
  }
  TRY(keys_describe(call, sought, count, &rules, &search.needles));
  TRY(column_new_flat(call, cln_type_of(CLN_INT64), needles->rows, &places));
  search.out = (int64_t *)places->values;
  if (haystack->rows && haystack->rows / WORDS_PER_NEEDLE < needles->rows)
    TRY(leading_words(call, &search.haystack, (row_list){.count = haystack->rows}, &search.words));
  TRY(EACH_ROW(call, search_sorted, &search, 1));
  return column_result(call, places, out);
}

cln_status cln_search_sorted(cln_context *context, const cln_table *haystack,
                             const cln_table *needles, const cln_sort_key *order, bool nan_is_null,
                             bool after_equal, cln_column **out) {
  RUN_CALL(context,
           search_table(call, haystack, needles, sort_rules(order, nan_is_null), after_equal, out));
}
