/* Brings key columns to the types that the encoder compares. */
#include "ops/keys.h"
#include "ops/values.h"

static cln_status decode_children(call_scope *call, const cln_column **out) {
  const cln_column *column = *out;
  if (!column->type->has_dictionary) return CLN_OK;
  const int32_t count = column->type->info.child_count;
  const cln_column **children = NULL;
  const cln_type **types = NULL;
  TRY(decode_dictionaries(call, column->children, count, &children));
  CALL_ARRAY(call, types, count);
  for (int32_t i = 0; i < count; i++) types[i] = children[i]->type;
  const cln_type *type = NULL;
  cln_column *decoded = NULL;
  TRY(type_with_children(call, column->type, types, &type));
  TRY(column_alias(call, column, type, &decoded));
  for (int32_t i = 0; i < count; i++) column_set_child(decoded, i, children[i]);
  *out = decoded;
  return CLN_OK;
}

cln_status decode_dictionaries(call_scope *call, const cln_column *const *columns, int64_t count,
                               const cln_column ***out) {
  CALL_ARRAY(call, *out, count);
  TRY(dictionary_decode_many(call, columns, count, *out));
  for (int64_t i = 0; i < count; i++) TRY(decode_children(call, &(*out)[i]));
  return CLN_OK;
}

/* Types that compare with one another share a family. */
static cln_type_id family_of(const cln_type *type) {
  if (type_is_number(type)) return CLN_FLOAT64;
  if (type_is_list(type)) return CLN_LIST;
  return type_is(type, CLN_BINARY) ? CLN_STRING : type->info.id;
}

cln_status check_comparable(const cln_type *type, const cln_type *like) {
  if (type_is(type, CLN_NULL) || type_is(like, CLN_NULL)) return CLN_OK;
  REQUIRE(family_of(type) == family_of(like) || types_share_clock(type, like), CLN_TYPE_ERROR,
          "cannot compare %s with %s", cln_type_name(type), cln_type_name(like));
  REQUIRE(!type->info.zone == !like->info.zone, CLN_TYPE_ERROR,
          "cannot compare a time that has a zone with one that has none");
  REQUIRE(type->info.child_count == like->info.child_count, CLN_TYPE_ERROR,
          "cannot compare structs of %d and %d fields", type->info.child_count,
          like->info.child_count);
  return CLN_OK;
}

static cln_status queue_presence(call_scope *call, const cln_column *column, bool nan_is_null,
                                 row_job job) {
  const is_present_args present = {
      .job = job, .view = column_view_of(column), .nan_is_null = nan_is_null};
  return EACH_ROW(call, is_present, &present, 1);
}

cln_status find_missing(call_scope *call, const cln_column *column, bool nan_is_null,
                        row_mask *present, int64_t *missing) {
  *present = (row_mask){.bits = column->validity, .offset = column->offset, .rows = column->length};
  *missing = column->null_count;
  if (!type_is(column->type, CLN_NULL) && !(nan_is_null && is_float(column->type->physical)))
    return CLN_OK;
  row_job job = {.rows = column->length, .zeros = missing};
  TRY(call_memory(call, bitmap_bytes(column->length), 1, &job.bits));
  TRY(queue_presence(call, column, nan_is_null, job));
  *present = (row_mask){.bits = job.bits, .rows = column->length};
  return call_wait(call);
}

cln_status convert_keys(call_scope *call, const cln_column *column, const cln_type *like,
                        bool nan_is_null, const cln_column **out, const uint8_t **comparable) {
  convert_key_args convert = {.job.rows = column->length, .view = column_view_of(column)};
  const cast_rule *rule = &convert.rule;
  TRY(make_cast_rule(call, column->type, like, &convert.rule));
  *out = column;
  if (rule->from.physical == rule->to.physical && rule->from.scale == rule->to.scale &&
      rule->factor == rule->divisor)
    return CLN_OK;

  /* A row kernel stores no bits. Booleans become bytes, which give the same words. */
  const bool nothing_matches = type_is(like, CLN_NULL);
  if (nothing_matches || type_is(like, CLN_BOOL)) like = cln_type_of(CLN_UINT8);
  convert.physical = like->physical;
  cln_column *converted = NULL;
  TRY(column_new_flat(call, like, column->length, &converted));
  convert.out = (void *)converted->values;
  TRY(call_zeroed_memory(call, ceil_div(column->length, 64), 8, &convert.job.bits));
  if (nothing_matches)
    TRY(call->backend->fill(call, convert.out, 0, (size_t)column->length));
  else
    TRY(EACH_ROW(call, convert_key, &convert, 1));
  *comparable = convert.job.bits;
  *out = converted;
  if (!nan_is_null || !is_float(column->type->physical))
    return column_copy_nulls(call, converted, column);
  row_job validity = {0};
  TRY(column_validity_job(call, converted, &validity));
  TRY(queue_presence(call, column, true, validity));
  return call_wait(call);
}
