/* Dictionaries from their indices and keys. */
#include "ops/ops.h"

static cln_status joined(call_scope *call, const cln_column *indices, const cln_column *keys,
                         bool ordered, cln_column **out) {
  TRY(column_check(call, indices));
  TRY(column_check(call, keys));
  const cln_type_info *given = &indices->type->info;
  const cln_type_info info = {.id = CLN_DICTIONARY,
                              .index = given->id == CLN_DICTIONARY ? given->index : given->id,
                              .ordered = ordered,
                              .child_count = 1,
                              .children = &keys->type};
  const cln_type *type = NULL;
  TRY(type_make(call, &info, &type));
  TRY(column_alias(call, indices, type, out));
  column_set_child(*out, 0, keys);
  return CLN_OK;
}

static cln_status create_many(call_scope *call, const cln_column *const *indices,
                              const cln_column *const *keys, int64_t count, bool ordered,
                              cln_column **out) {
  REQUIRE(count == 0 || (count > 0 && indices && keys && out), CLN_INVALID_ARGUMENT,
          "the indices, keys or results are NULL, or their count is negative");
  cln_column **made = NULL;
  check_indices_args *checks = NULL;
  int64_t check_count = 0;
  CALL_ARRAY(call, made, count);
  for (int64_t i = 0; i < count; i++) {
    TRY(joined(call, indices[i], keys[i], ordered, &made[i]));
    const bool is_dictionary = type_is(indices[i]->type, CLN_DICTIONARY);
    if (is_dictionary && indices[i]->children[0]->length <= keys[i]->length) continue;
    cln_column *numbers = NULL;
    TRY(column_alias(call, indices[i], cln_type_of(made[i]->type->info.index), &numbers));
    check_indices_args check = {
        .job.rows = numbers->length, .view = column_view_of(numbers), .limit = keys[i]->length};
    CALL_ARRAY(call, check.job.fault, 1);
    CALL_PUSH(call, checks, check_count, check);
  }
  if (check_count) {
    TRY(EACH_ROW(call, check_indices, checks, check_count));
    TRY(call_wait(call));
  }
  for (int64_t i = 0; i < check_count; i++)
    REQUIRE(*checks[i].job.fault < 0, CLN_OUT_OF_RANGE,
            "the index at position %lld is out of range for %lld keys",
            (long long)*checks[i].job.fault, (long long)checks[i].limit);
  for (int64_t i = 0; i < count; i++) TRY(column_result(call, made[i], &out[i]));
  return CLN_OK;
}

cln_status cln_dictionary_create_many(cln_context *context, const cln_column *const *indices,
                                      const cln_column *const *keys, int64_t count, bool ordered,
                                      cln_column **out) {
  RUN_CALL(context, create_many(call, indices, keys, count, ordered, out));
}

static cln_status create_one(call_scope *call, const cln_column *indices, const cln_column *keys,
                             bool ordered, cln_column **out) {
  TRY(column_check(call, indices));
  REQUIRE(type_is_integer(indices->type), CLN_TYPE_ERROR, "dictionary indices must be integers");
  return create_many(call, &indices, &keys, 1, ordered, out);
}

cln_status cln_dictionary_create(cln_context *context, const cln_column *indices,
                                 const cln_column *keys, bool ordered, cln_column **out) {
  RUN_CALL(context, create_one(call, indices, keys, ordered, out));
}
