/* The way in and out of every string operation. */
#include "ops/text/text.h"

/* Keeps the sizes of matches, even with case ignored, within 32 bits. */
enum { LONGEST_ARGUMENT = 1 << 28 };

cln_status check_strings(call_scope *call, const cln_column *column) {
  TRY(column_check(call, column));
  const cln_type *type = type_of_values(column->type);
  REQUIRE(type_is(type, CLN_STRING), CLN_TYPE_ERROR, "expected strings, not %s",
          cln_type_name(type));
  return CLN_OK;
}

cln_status check_text(cln_text text, const char *name) {
  REQUIRE(text.size >= 0, CLN_INVALID_ARGUMENT, "%s has a negative size", name);
  REQUIRE(text.data || !text.size, CLN_INVALID_ARGUMENT, "%s has a size but no data", name);
  REQUIRE(text.size <= LONGEST_ARGUMENT, CLN_NOT_SUPPORTED, "%s is longer than %d bytes", name,
          LONGEST_ARGUMENT);
  return CLN_OK;
}

cln_status check_one_char(cln_text text, const char *name) {
  TRY(check_text(text, name));
  REQUIRE(text.size && char_at((const uint8_t *)text.data, 0, text.size).size == text.size,
          CLN_INVALID_ARGUMENT, "%s must be one character", name);
  return CLN_OK;
}

cln_status check_side(cln_side side) {
  REQUIRE((unsigned)side <= CLN_BOTH_SIDES, CLN_INVALID_ARGUMENT, "there is no side %d", side);
  return CLN_OK;
}

cln_status text_apply(call_scope *call, const cln_column *column, text_operation *operation,
                      const void *arguments, const cln_column **out) {
  TRY(check_strings(call, column));
  if (!type_is(column->type, CLN_DICTIONARY)) return operation(call, column, arguments, out);
  const cln_column *per_key = NULL;
  TRY(operation(call, column->children[0], arguments, &per_key));
  TRY(call_wait(call));
  return dictionary_lookup(call, column, per_key, out);
}

cln_status text_result(call_scope *call, const cln_column *column, text_operation *operation,
                       const void *arguments, cln_column **out) {
  const cln_column *result = NULL;
  TRY(text_apply(call, column, operation, arguments, &result));
  return column_result(call, result, out);
}

flat_text flat_text_of(const call_scope *call, const cln_column *strings) {
  const uint8_t *first = (const uint8_t *)strings->values + strings->span_begin;
  const int32_t skew = (int32_t)((uintptr_t)first % (uintptr_t)call->backend->text->alignment);
  return (flat_text){
      .bytes = first - skew,
      .offsets = (const char *)strings->offsets + strings->offset * strings->offset_width,
      .begin = skew,
      .end = skew + strings->span_end - strings->span_begin,
      .origin = strings->span_begin - skew,
      .offset_width = strings->offset_width,
  };
}

row_mask valid_rows(const cln_column *column) {
  return (row_mask){.validity = column->null_count ? column->validity : NULL,
                    .offset = column->offset,
                    .rows = column->length};
}

cln_status new_answers(call_scope *call, const cln_column *strings, cln_type_id type,
                       cln_column **out) {
  TRY(column_new_flat(call, cln_type_of(type), strings->length, out));
  return column_copy_nulls(call, *out, strings);
}

cln_status allocate_strings(call_scope *call, cln_column *column, int64_t size) {
  TRY(column_allocate(call, column, BUFFER_VALUES, size, NULL));
  return column_allocate_offsets(call, column, size);
}

cln_status allocate_sizes(call_scope *call, int64_t count, int64_t largest, row_sizes *out) {
  out->width = call_index_width(call, largest);
  return call_memory(call, count, (size_t)out->width, &out->values);
}

cln_status allocate_cuts(call_scope *call, int64_t count, int64_t largest, text_cuts *out) {
  TRY(call_memory(call, count, sizeof *out->starts, &out->starts));
  return allocate_sizes(call, count, largest, &out->sizes);
}
