#include "ops/keys.h"

/* Below this, hashing and comparing cost less than a pass and a wait for ranges. */
enum { NARROWING_ROWS = 1 << 16 };

/* Digits for any value of the layout. */
static void set_type_digits(key_node *node) {
  const int physical = node->view.physical;
  const int bits = is_float(physical)         ? 64
                   : physical == PHYSICAL_BIT ? 1
                                              : 8 * physical_width(physical);
  node->last_digit = low_bits(bits);
  node->lowest = is_signed(physical) ? SIGN_BIT - node->last_digit / 2 - 1 : 0;
}

static cln_status add_nodes(call_scope *call, key_plan *plan, const cln_column *column,
                            const cln_type *like, int32_t parent, cln_sort_key order) {
  key_node node = {
      .parent = parent, .descending = order.descending, .nulls_first = order.nulls_first};
  if (like != column->type) {
    TRY(check_comparable(column->type, like));
    if (type_is(column->type, CLN_NULL))
      TRY(column_of_nulls(call, like, column->length, &column));
    else if (!type_is_nested(like))
      TRY(convert_keys(call, column, like, plan->keys.nan_is_null, &column, &node.comparable));
  }
  node.view = column_view_of(column);
  set_type_digits(&node);
  const int32_t index = plan->keys.node_count;
  CALL_PUSH(call, plan->nodes, plan->keys.node_count, node);
  for (int32_t i = 0; i < like->info.child_count; i++)
    TRY(add_nodes(call, plan, column->children[i], like->info.children[i], index, order));
  plan->nodes[index].end = plan->keys.node_count;
  return CLN_OK;
}

cln_status keys_flatten(call_scope *call, const cln_column *const *columns,
                        const cln_column *const *like, int64_t count, const key_rules *rules,
                        key_plan *out) {
  REQUIRE(count > 0, CLN_INVALID_ARGUMENT, "there must be at least one key column");
  const int64_t rows = columns[0]->length;
  *out = (key_plan){
      .keys = {.rows = rows,
               .hash_mask = call->context->forced.colliding_hashes ? ~low_bits(61) : ~0ULL,
               .row_mask = low_bits(bit_length((uint64_t)rows)),
               .form = KEYS_HASHED,
               .keep_nulls = rules->keep_nulls,
               .nan_is_null = rules->nan_is_null,
               .nans_differ = rules->nans_differ}};
  for (int64_t i = 0; i < count; i++)
    TRY(add_nodes(call, out, columns[i], (like ? like : columns)[i]->type, -1,
                  rules->order ? rules->order[i] : (cln_sort_key){0}));
  return CLN_OK;
}

cln_status keys_commit(call_scope *call, key_plan *plan) {
  const int32_t count = plan->keys.node_count;
  const size_t bytes = (size_t)count * sizeof(key_node);
  memcpy(plan->keys.few, plan->nodes, (size_t)min_i64(count, INLINE_KEY_NODES) * sizeof(key_node));
  if (count <= INLINE_KEY_NODES) return CLN_OK;
  key_node *frozen = NULL;
  CALL_ARRAY(call, frozen, count);
  memcpy(frozen, plan->nodes, bytes);
  return call->backend->stage(call, frozen, bytes, (const void **)&plan->keys.many);
}

cln_status keys_describe(call_scope *call, const cln_column *const *columns, int64_t count,
                         const key_rules *rules, row_keys *out) {
  const cln_column **decoded = NULL;
  key_plan plan;
  TRY(decode_dictionaries(call, columns, count, &decoded));
  TRY(keys_flatten(call, decoded, NULL, count, rules, &plan));
  TRY(keys_commit(call, &plan));
  *out = plan.keys;
  return CLN_OK;
}

cln_status keys_measure(call_scope *call, key_plan *plan) {
  const int32_t count = plan->keys.node_count;
  fold_job *jobs = NULL;
  uint64_t *extremes = NULL;
  CALL_ARRAY(call, jobs, count);
  CALL_ARRAY(call, extremes, 2 * (int64_t)count);
  for (int64_t i = 0; i < count; i++) {
    const bool real = is_float(plan->nodes[i].view.physical);
    jobs[i] = (fold_job){.values = plan->nodes[i].view,
                         .states = &extremes[2 * i],
                         .folds = FOLD_BIT(FOLD_MIN) | FOLD_BIT(FOLD_MAX),
                         .cells = 2,
                         .first_cell[FOLD_MAX] = 1,
                         .kind = real ? VALUE_FLOAT : VALUE_INTEGER,
                         .nan_is_null = real && plan->keys.nan_is_null};
  }
  TRY(call->backend->fold_columns(call, plan->keys.rows, jobs, count));
  TRY(call_wait(call));
  for (int64_t i = 0; i < count; i++) {
    const uint64_t lowest = ~extremes[2 * i], highest = extremes[2 * i + 1];
    if (lowest <= highest) plan->nodes[i].lowest = lowest;
    plan->nodes[i].last_digit = lowest <= highest ? highest - lowest : 0;
  }
  return CLN_OK;
}

bool keys_pack(key_plan *plan) {
  row_keys *keys = &plan->keys;
  const uint128 every_word = (uint128)1 << 64;
  uint128 words = 1;
  for (int32_t i = keys->node_count - 1; i >= 0; i--) {
    key_node *node = &plan->nodes[i];
    const column_view *view = &node->view;
    const bool nullable = view->validity || view->physical == PHYSICAL_NULL ||
                          (keys->nan_is_null && is_float(view->physical));
    node->null_digit = keys->keep_nulls && nullable && keys->node_count > 1;
    node->stride = (uint64_t)words;
    const uint128 radix = (uint128)node->last_digit + 1 + node->null_digit;
    if (radix > every_word / words) return false;
    words *= radix;
  }
  plan->last_word = (uint64_t)(words - 1);
  keys->form = KEYS_PACKED;
  keys->row_mask = 0;
  return true;
}

bool keys_are_integers(const key_plan *plan) {
  for (int32_t i = 0; i < plan->keys.node_count; i++)
    if (plan->nodes[i].view.physical > PHYSICAL_U64) return false;
  return true;
}

cln_status keys_choose_form(call_scope *call, key_plan *plan, bool prefer_narrow) {
  row_keys *keys = &plan->keys;
  const int64_t forced = call->context->forced.plan;
  const int first = plan->nodes[0].view.physical;
  if (forced == PLAN_GENERIC) return CLN_OK;
  if (keys->node_count == 1 && first == PHYSICAL_BYTES) keys->form = KEYS_TEXT;
  for (int32_t i = 0; i < keys->node_count; i++)
    if (plan->nodes[i].view.physical > PHYSICAL_F64) return CLN_OK;
  const bool packed = keys_pack(plan);
  if (keys->node_count == 1 && is_integer(first) && physical_width(first) >= 4) {
    keys->form = physical_width(first) == 4 ? KEYS_WORD32 : KEYS_WORD64;
    return CLN_OK;
  }
  const bool worth_a_pass = keys->rows >= NARROWING_ROWS || forced != PLAN_AUTO;
  if (!worth_a_pass ||
      (packed && !(prefer_narrow && plan->last_word > UINT8_MAX * 4 && keys_are_integers(plan))))
    return CLN_OK;
  TRY(keys_measure(call, plan));
  keys_pack(plan);
  return CLN_OK;
}

void keys_follow(key_plan *plan, const key_plan *model) {
  plan->keys.form = model->keys.form;
  plan->keys.row_mask = model->keys.row_mask;
  plan->keys.hash_mask = model->keys.hash_mask;
  plan->last_word = model->last_word;
  for (int32_t i = 0; i < plan->keys.node_count; i++) {
    key_node *node = &plan->nodes[i];
    node->lowest = model->nodes[i].lowest;
    node->last_digit = model->nodes[i].last_digit;
    node->stride = model->nodes[i].stride;
    node->null_digit = model->nodes[i].null_digit;
  }
}
