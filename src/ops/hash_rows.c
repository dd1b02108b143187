/* Row hashes that every device and process agrees on, in one launch for all the keys. */
#include "ops/keys.h"
#include "ops/moves.h"

#define INVERSE_OF_5 0xCCCCCCCCCCCCCCCDULL /* Modulo 2^64. */

static hash_scale scale_of(const cln_type *type) {
  hash_scale scale = {.factor = type_is_temporal(type) ? (uint64_t)type_nanoseconds(type) : 1,
                      .exponent = -type->info.scale};
  for (int32_t i = 0; i < type->info.scale; i++) scale.factor *= INVERSE_OF_5;
  for (int32_t i = 0; i > type->info.scale; i--) scale.factor *= 5;
  return scale;
}

/* Fills in the scales of a type's nodes, parent first, and gives the place after them. */
static hash_scale *list_scales(const cln_type *type, hash_scale *next) {
  *next++ = scale_of(type);
  for (int32_t i = 0; i < type->info.child_count; i++)
    next = list_scales(type->info.children[i], next);
  return next;
}

/* A dictionary column is hashed through its indices. Only those inside a list or struct, and those
 * of another dictionary, are decoded. */
static cln_status describe_keys(call_scope *call, const cln_table *keys, hash_rows_args *args) {
  const cln_column **values = NULL;
  CALL_ARRAY(call, values, keys->count);
  for (int64_t i = 0; i < keys->count; i++) {
    const cln_column *key = keys->columns[i];
    values[i] = type_is(key->type, CLN_DICTIONARY) ? key->children[0] : key;
  }
  key_plan plan;
  TRY(decode_dictionaries(call, values, keys->count, &values));
  TRY(keys_flatten(call, values, NULL, keys->count, &(key_rules){0}, &plan));
  const size_t count = (size_t)(args->node_count = plan.keys.node_count);
  hash_scale *scales = NULL;
  CALL_ARRAY(call, scales, args->node_count);
  hash_scale *next = scales;
  for (int64_t i = 0; i < keys->count; i++) {
    hash_scale *root = next;
    next = list_scales(values[i]->type, root);
    root->dictionary = type_is(keys->columns[i]->type, CLN_DICTIONARY);
    root->indices = column_view_of(keys->columns[i]);
  }
  TRY(call->backend->stage(call, plan.nodes, count * sizeof(key_node),
                           (const void **)&args->nodes));
  return call->backend->stage(call, scales, count * sizeof *scales, (const void **)&args->scales);
}

cln_status hash_rows(call_scope *call, const cln_table *keys, uint64_t seed, int64_t parts,
                     const cln_column **out) {
  REQUIRE(keys->count > 0, CLN_INVALID_ARGUMENT, "there must be at least one key column");
  hash_rows_args args = {
      .job.rows = keys->rows, .start = stable_start(seed), .parts = (uint64_t)parts};
  TRY(describe_keys(call, keys, &args));
  cln_column *result = NULL;
  TRY(column_new_flat(call, cln_type_of(parts ? CLN_UINT32 : CLN_UINT64), keys->rows, &result));
  args.out = (void *)result->values;
  *out = result;
  bool nested = false;
  for (int64_t i = 0; i < keys->count; i++) {
    const cln_type *type = type_of_values(keys->columns[i]->type);
    nested |= type_is_nested(type) || type->has_dictionary;
  }
  return nested ? EACH_ROW(call, hash_nested_rows, &args, 1)
                : EACH_ROW(call, hash_flat_rows, &args, 1);
}

static cln_status hash_table(call_scope *call, const cln_table *keys, cln_hash_options options,
                             cln_column **out) {
  TRY(table_check(call, keys));
  const cln_column *hashes = NULL;
  TRY(hash_rows(call, keys, options.seed, 0, &hashes));
  return column_result(call, hashes, out);
}

cln_status cln_hash_rows(cln_context *context, const cln_table *keys,
                         const cln_hash_options *options, cln_column **out) {
  RUN_CALL(context, hash_table(call, keys, OPTIONS(cln_hash_options, options), out));
}
