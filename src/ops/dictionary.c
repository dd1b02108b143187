/* Dictionaries: encoding, decoding, and giving several columns one set of keys. */
#include "ops/grouping.h"

cln_status dictionary_lookup(call_scope *call, const cln_column *dictionary,
                             const cln_column *per_key, const cln_column **out) {
  row_map map;
  TRY(map_of_column(call, dictionary, per_key->length, &map));
  return gather_columns(call, &map, &per_key, 1, out);
}

cln_status dictionary_decode(call_scope *call, const cln_column *column, const cln_column **out) {
  if (type_is(column->type, CLN_DICTIONARY))
    return dictionary_lookup(call, column, column->children[0], out);
  *out = column;
  return CLN_OK;
}

static bool index_reaches(cln_type_id index, const cln_column *keys) {
  return wide_fits(max_i64(keys->length - 1, 0), cln_type_of(index)->physical);
}

/* `index`, or the first wider type of the same sign that can number the keys. */
static cln_type_id widen_index(cln_type_id index, const cln_column *keys) {
  while (!index_reaches(index, keys)) index++;
  return index;
}

static cln_status dictionary_type(call_scope *call, cln_type_info info, const cln_column *keys,
                                  const cln_type **out) {
  info.id = CLN_DICTIONARY;
  info.child_count = 1;
  info.children = &keys->type;
  return type_make(call, &info, out);
}

/* Floats are told apart by their bits, so that a zero keeps its sign. */
static cln_status distinct_keys(call_scope *call, const cln_column *all, const cln_column **codes,
                                const cln_column **out) {
  const cln_groupby_options options = {.order = CLN_FIRST_SEEN, .drop_null_keys = true};
  if (!is_float(all->type->physical)) return group_rows(call, &all, 1, &options, codes, out);
  cln_column *bits = NULL, *floats = NULL;
  TRY(column_alias(call, all, index_type(physical_width(all->type->physical)), &bits));
  TRY(distinct_keys(call, bits, codes, out));
  TRY(column_alias(call, *out, all->type, &floats));
  *out = floats;
  return CLN_OK;
}

cln_status dictionary_unify(call_scope *call, const cln_column *const *columns, int64_t count,
                            const cln_column **out) {
  const cln_column **key_parts = NULL;
  int64_t *first_keys = NULL; /* Where each column's keys start among all of them. */
  int64_t part_count = 0, key_count = 0;
  CALL_ARRAY(call, first_keys, count);
  for (int64_t i = 0; i < count; i++) {
    const cln_column *part = columns[i]->children[0];
    if (i == 0 || part != columns[i - 1]->children[0]) {
      CALL_PUSH(call, key_parts, part_count, part);
      key_count += part->length;
    }
    first_keys[i] = key_count - part->length;
  }
  const cln_column *all_keys = NULL, *codes = NULL, *keys = NULL;
  TRY(concatenate_columns(call, key_parts, part_count, 1, &all_keys));
  TRY(distinct_keys(call, all_keys, &codes, &keys));

  cln_type_info info = columns[0]->type->info;
  info.index = widen_index(info.index, keys);
  const cln_type *type = NULL;
  TRY(dictionary_type(call, info, keys, &type));
  remap_indices_args *remaps = NULL;
  CALL_ARRAY(call, remaps, count);
  bool nullable = false;
  for (int64_t i = 0; i < count; i++) {
    cln_column *unified = NULL;
    TRY(column_new_flat(call, type, columns[i]->length, &unified));
    column_set_child(unified, 0, keys);
    remaps[i] = (remap_indices_args){.job.rows = unified->length,
                                     .view = column_view_of(columns[i]),
                                     .codes = column_view_of(codes),
                                     .out = (void *)unified->values,
                                     .width = physical_width(type->physical)};
    remaps[i].codes.offset += first_keys[i];
    if (columns[i]->null_count || codes->null_count) {
      TRY(column_validity_job(call, unified, &remaps[i].job));
      nullable = true;
    }
    out[i] = unified;
  }
  TRY(EACH_ROW(call, remap_indices, remaps, count));
  return nullable ? call_wait(call) : CLN_OK;
}

static cln_status check_dictionary(call_scope *call, const cln_column *column) {
  TRY(column_check(call, column));
  REQUIRE(type_is(column->type, CLN_DICTIONARY), CLN_TYPE_ERROR, "expected a dictionary, not %s",
          cln_type_name(column->type));
  return CLN_OK;
}

static cln_status encode_column(call_scope *call, const cln_column *column, cln_type_id index,
                                bool nan_is_null, cln_column **out) {
  TRY(column_check(call, column));
  REQUIRE(index == CLN_NULL || (index >= CLN_INT8 && index <= CLN_UINT64), CLN_TYPE_ERROR,
          "dictionary indices must be integers");
  const cln_groupby_options options = {
      .order = CLN_KEY_ORDER, .drop_null_keys = true, .nan_is_null = nan_is_null};
  const cln_column *codes = NULL, *groups = NULL, *keys = NULL;
  TRY(group_rows(call, &column, 1, &options, &codes, &groups));
  TRY(dictionary_decode(call, groups, &keys));
  if (index == CLN_NULL) index = widen_index(CLN_INT8, keys);
  REQUIRE(index_reaches(index, keys), CLN_OVERFLOW, "%s indices cannot number %lld keys",
          cln_type_name(cln_type_of(index)), (long long)keys->length);
  const cln_type *type = NULL;
  TRY(dictionary_type(call, (cln_type_info){.index = index}, keys, &type));
  cln_column *encoded = NULL;
  TRY(column_new_flat(call, type, codes->length, &encoded));
  column_set_child(encoded, 0, keys);
  TRY(column_copy_nulls(call, encoded, codes));
  const check_indices_args narrow = {.job.rows = codes->length,
                                     .view = column_view_of(codes),
                                     .limit = keys->length,
                                     .out = (void *)encoded->values,
                                     .width = physical_width(type->physical)};
  TRY(EACH_ROW(call, check_indices, &narrow, 1));
  return column_result(call, encoded, out);
}

cln_status cln_dictionary_encode(cln_context *context, const cln_column *column, cln_type_id index,
                                 bool nan_is_null, cln_column **out) {
  RUN_CALL(context, encode_column(call, column, index, nan_is_null, out));
}

static cln_status decode_column(call_scope *call, const cln_column *column, cln_column **out) {
  TRY(check_dictionary(call, column));
  const cln_column *values = NULL;
  TRY(dictionary_decode(call, column, &values));
  return column_result(call, values, out);
}

cln_status cln_dictionary_decode(cln_context *context, const cln_column *column, cln_column **out) {
  RUN_CALL(context, decode_column(call, column, out));
}

static cln_status indices_of(call_scope *call, const cln_column *column, cln_column **out) {
  TRY(check_dictionary(call, column));
  cln_column *indices = NULL;
  TRY(column_alias(call, column, cln_type_of(column->type->info.index), &indices));
  return column_result(call, indices, out);
}

cln_status cln_dictionary_indices(cln_context *context, const cln_column *column,
                                  cln_column **out) {
  RUN_CALL(context, indices_of(call, column, out));
}

static cln_status unify_columns(call_scope *call, const cln_column *const *columns, int64_t count,
                                cln_column **out) {
  REQUIRE(columns && count > 0, CLN_INVALID_ARGUMENT, "there is no dictionary to unify");
  REQUIRE_GIVEN(out);
  for (int64_t i = 0; i < count; i++) {
    TRY(check_dictionary(call, columns[i]));
    const cln_type *keys = type_of_values(columns[i]->type);
    const cln_type *expected = type_of_values(columns[0]->type);
    REQUIRE(cln_type_equal(keys, expected), CLN_TYPE_ERROR,
            "dictionary 0 has keys of one type (%s) and dictionary %lld of another (%s)",
            cln_type_name(expected), (long long)i, cln_type_name(keys));
  }
  const cln_column **unified = NULL;
  CALL_ARRAY(call, unified, count);
  TRY(dictionary_unify(call, columns, count, unified));
  for (int64_t i = 0; i < count; i++) TRY(column_result(call, unified[i], &out[i]));
  return CLN_OK;
}

cln_status cln_dictionary_unify(cln_context *context, const cln_column *const *columns,
                                int64_t count, cln_column **out) {
  RUN_CALL(context, unify_columns(call, columns, count, out));
}
