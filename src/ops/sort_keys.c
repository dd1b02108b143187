/* Brings sort keys to the forms that sort words are made of: flat columns and strings. */
#include "ops/grouping.h"
#include "ops/key_sample.h"
#include "ops/order.h"
#include "ops/values.h"

/* With this many rows for each distinct value, a dictionary or another column is sorted by the
 * ranks of its values. */
enum { ROWS_PER_RANKED_KEY = 4, ROWS_PER_RANKED_GROUP = 32 };
/* A number that spans more bits than this leaves the next key too little of a word. */
enum { WIDE_DIGIT_BITS = 44 };

/* Narrow ranks leave room in a word for other keys, and alone take fewer passes. */
static const cln_type *rank_type(int64_t count) {
  return cln_type_of(count <= UINT8_MAX    ? CLN_UINT8
                     : count <= UINT16_MAX ? CLN_UINT16
                     : count <= UINT32_MAX ? CLN_UINT32
                                           : CLN_INT64);
}

static bool ranks_pay(const call_scope *call, const cln_column *column) {
  if (!type_is(column->type, CLN_DICTIONARY) || column->length <= few_rows(call)) return false;
  const cln_column *keys = column->children[0];
  return !keys->type->info.child_count && keys->length <= column->length / ROWS_PER_RANKED_KEY;
}

cln_status undictionaried_keys(call_scope *call, const cln_column *const *keys, int64_t count,
                               bool nan_is_null, const cln_column ***out) {
  const cln_rank_options dense = {.method = CLN_RANK_DENSE, .nan_is_null = nan_is_null};
  const cln_column **ranked = NULL;
  CALL_ARRAY(call, ranked, count);
  for (int64_t i = 0; i < count; i++) {
    ranked[i] = keys[i];
    if (!ranks_pay(call, keys[i])) continue;
    const cln_column *ranks = NULL;
    TRY(rank_column(call, keys[i]->children[0], NULL, 0, &dense, &ranks));
    TRY(cast_column(call, ranks, rank_type(ranks->length), (cln_cast_options){0}, &ranks));
    TRY(dictionary_lookup(call, keys[i], ranks, &ranked[i]));
  }
  return decode_dictionaries(call, ranked, count, out);
}

/* Replaces a column whose values repeat by their ranks, since hashing a value costs less than
 * refining its ties. */
static cln_status rank_repeats(call_scope *call, cln_sort_key order, bool nan_is_null,
                               const cln_column **column) {
  const int64_t rows = (*column)->length;
  const cln_groupby_options options = {.drop_null_keys = true, .nan_is_null = nan_is_null};
  grouping groups;
  if (call->context->forced.plan == PLAN_GENERIC) return CLN_OK;
  TRY(grouping_plan(call, column, 1, &options, true, &groups));
  if (groups.direct || groups.hints.groups > rows / ROWS_PER_RANKED_GROUP) return CLN_OK;
  if (groups.plan.keys.form == KEYS_WORD64) {
    key_sample sample;
    TRY(keys_sample(call, &groups.plan.keys, &sample));
    if (bit_length(sample.highest - sample.lowest) <= WIDE_DIGIT_BITS) return CLN_OK;
  }
  TRY(grouping_assign(call, &groups));
  if (groups.ids.groups > rows / ROWS_PER_RANKED_KEY) return CLN_OK;

  /* The ranks ascend, so nulls inside a value lie where the key's direction will want them. */
  const cln_rank_options ascending = {.method = CLN_RANK_FIRST,
                                      .order.nulls_first = order.nulls_first != order.descending,
                                      .rank_nulls = true,
                                      .nan_is_null = nan_is_null};
  const cln_column *values = NULL, *ranks = NULL;
  TRY(gather_columns(call, &groups.examples, column, 1, &values));
  TRY(rank_column(call, values, NULL, 0, &ascending, &ranks));
  rank_of_group_args lookup = {.job.rows = rows,
                               .ids = groups.ids,
                               .ranks = ranks->values,
                               .rank_width = 8,
                               .width = physical_width(rank_type(ranks->length)->physical)};
  cln_column *ranked = NULL;
  TRY(column_new_flat(call, rank_type(ranks->length), rows, &ranked));
  TRY(column_validity_job(call, ranked, &lookup.job));
  lookup.out = (void *)ranked->values;
  *column = ranked;
  TRY(EACH_ROW(call, rank_of_group, &lookup, 1));
  return call_wait(call);
}

static cln_status spell_as_bytes(call_scope *call, const cln_column *column, const key_rules *rules,
                                 const cln_column **out) {
  const int64_t rows = column->length;
  int64_t total = 0;
  key_bytes_args spelling = {.job = {.rows = rows, .total = &total}};
  TRY(keys_describe(call, &column, 1, rules, &spelling.keys));
  TRY(call_memory(call, rows, sizeof *spelling.sizes, &spelling.sizes));
  TRY(EACH_ROW(call, key_bytes, &spelling, 1));
  TRY(call_wait(call));

  cln_column *bytes = NULL;
  TRY(column_new(call, cln_type_of(CLN_BINARY), rows, &bytes));
  TRY(column_allocate_offsets(call, bytes, total));
  TRY(column_allocate(call, bytes, BUFFER_VALUES, total, NULL));
  TRY(column_copy_nulls(call, bytes, column));
  const scan_job offsets = {spelling.sizes, (void *)bytes->offsets, rows, 8, bytes->offset_width};
  TRY(call->backend->scan(call, &offsets, 1));
  call_free(call, spelling.sizes);
  spelling.sizes = NULL;
  spelling.job.total = NULL;
  spelling.out = column_view_of(bytes);
  *out = bytes;
  return EACH_ROW(call, key_bytes, &spelling, 1);
}

/* Replaces a 128-bit column whose values all fit 64 bits, as most decimals do. */
static cln_status narrow_wide_key(call_scope *call, const cln_column **column) {
  cln_column *narrow = NULL;
  int64_t misfits = 0;
  TRY(column_new_flat(call, cln_type_of(CLN_INT64), (*column)->length, &narrow));
  const narrow_key_args job = {{.rows = narrow->length, .total = &misfits},
                               column_view_of(*column),
                               (int64_t *)narrow->values};
  TRY(column_copy_nulls(call, narrow, *column));
  TRY(EACH_ROW(call, narrow_key, &job, 1));
  TRY(call_wait(call));
  if (!misfits) *column = narrow;
  return CLN_OK;
}

cln_status leading_words(call_scope *call, const row_keys *keys, row_list rows,
                         const uint64_t **out) {
  lead_word_args job = {.job.rows = rows.count, .keys = *keys, .rows = rows};
  TRY(call_memory(call, rows.count, sizeof *job.out, &job.out));
  *out = job.out;
  return EACH_ROW(call, lead_word, &job, 1);
}

int sort_word_bits(const key_plan *plan, int64_t columns) {
  int bits = 0;
  for (const key_node *node = plan->nodes; node < plan->nodes + columns && bits <= 64; node++)
    bits += sort_digit_bits(node) + is_text(node);
  return bits;
}

/* Narrows the flat keys' digits to their ranges, so that a word holds more of them. */
static cln_status narrow_digits(call_scope *call, key_plan *plan) {
  key_plan flat = {.keys = plan->keys};
  flat.keys.node_count = 0;
  for (int32_t i = 0; i < plan->keys.node_count; i++)
    if (fits_word(plan->nodes[i].view.physical))
      CALL_PUSH(call, flat.nodes, flat.keys.node_count, plan->nodes[i]);
  if (!flat.nodes) return CLN_OK;
  TRY(keys_measure(call, &flat));
  for (int32_t i = 0; i < plan->keys.node_count; i++)
    if (fits_word(plan->nodes[i].view.physical)) plan->nodes[i] = *flat.nodes++;
  return CLN_OK;
}

static cln_status choose_digits(call_scope *call, key_plan *plan) {
  for (key_node *node = plan->nodes; node < plan->nodes + plan->keys.node_count; node++) {
    const bool real = is_float(node->view.physical);
    /* A NaN that is null needs no digit of its own if it belongs at the greatest end anyway. */
    const bool nans_move = node->nulls_first != node->descending || plan->keys.node_count > 1;
    node->null_digit = node->view.validity || (real && plan->keys.nan_is_null && nans_move);
    if (is_text(node)) node->last_digit = ~0ULL;
    /* No float has the greatest ordinal, which leaves room for null. */
    if (real) node->last_digit = ~0ULL - 1;
    if (real && plan->keys.node_count == 1 && !node->null_digit) plan->keys.nan_is_null = false;
  }
  return sort_word_bits(plan, plan->keys.node_count) > 64 ? narrow_digits(call, plan) : CLN_OK;
}

static bool leaves_ties(int physical, bool is_followed) {
  return physical >= PHYSICAL_I128 ||
         (is_followed && (is_float(physical) || physical_width(physical) == 8));
}

static cln_status flatten_columns(call_scope *call, const cln_column **columns, int64_t count,
                                  const key_rules *rules) {
  bool may_decide = true; /* A key after a float or a varied string seldom does. */
  for (int64_t i = 0; i < count; i++) {
    const cln_column **column = &columns[i];
    const cln_sort_key order = rules->order ? rules->order[i] : (cln_sort_key){0};
    const key_rules own = sort_rules(&order, rules->nan_is_null);
    if ((*column)->type->physical == PHYSICAL_I128) TRY(narrow_wide_key(call, column));
    if (may_decide && leaves_ties((*column)->type->physical, i + 1 < count))
      TRY(rank_repeats(call, order, rules->nan_is_null, column));
    const int physical = (*column)->type->physical;
    if (physical >= PHYSICAL_I128 && physical != PHYSICAL_BYTES)
      TRY(spell_as_bytes(call, *column, &own, column));
    may_decide &= physical < PHYSICAL_F32;
  }
  return CLN_OK;
}

cln_status plan_sort_keys(call_scope *call, const cln_column *const *keys, int64_t count,
                          const cln_sort_key *order, bool nan_is_null, key_plan *out) {
  const key_rules rules = sort_rules(order, nan_is_null);
  const bool by_words = count && keys[0]->length > few_rows(call);
  const cln_column **columns = NULL;
  TRY(undictionaried_keys(call, keys, count, nan_is_null, &columns));
  if (by_words) TRY(flatten_columns(call, columns, count, &rules));
  TRY(keys_flatten(call, columns, NULL, count, &rules, out));
  if (by_words) TRY(choose_digits(call, out));
  return keys_commit(call, out);
}
