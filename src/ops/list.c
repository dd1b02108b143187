/* Functions of lists and structs. */
#include "ops/membership.h"

static cln_status list_length(call_scope *call, const cln_column *lists, cln_column **out) {
  TRY(lists_check(call, lists, &lists));
  cln_column *lengths = NULL;
  TRY(column_new_flat(call, cln_type_of(CLN_INT64), lists->length, &lengths));
  TRY(column_copy_nulls(call, lengths, lists));
  const measure_spans_args measure = {.job.rows = lists->length,
                                      .view = column_view_of(lists),
                                      .lengths = (void *)lengths->values,
                                      .length_width = 8};
  TRY(EACH_ROW(call, measure_spans, &measure, 1));
  return column_result(call, lengths, out);
}

cln_status cln_list_length(cln_context *context, const cln_column *lists, cln_column **out) {
  RUN_CALL(context, list_length(call, lists, out));
}

static cln_status list_get(call_scope *call, const cln_column *lists, int64_t index,
                           cln_column **out) {
  TRY(lists_check(call, lists, &lists));
  list_element_args find = {
      .job.rows = lists->length, .view = column_view_of(lists), .index = index};
  TRY(call_memory(call, lists->length, sizeof *find.out, &find.out));
  TRY(EACH_ROW(call, list_element, &find, 1));
  const row_map map = {.indices = find.out,
                       .width = sizeof *find.out,
                       .rows = lists->length,
                       .source_rows = lists->children[0]->length,
                       .has_nulls = true,
                       .ascending = true};
  const cln_column *elements = NULL;
  TRY(gather_columns(call, &map, lists->children, 1, &elements));
  return column_result(call, elements, out);
}

cln_status cln_list_get(cln_context *context, const cln_column *lists, int64_t index,
                        cln_column **out) {
  RUN_CALL(context, list_get(call, lists, index, out));
}

/* Every element is matched first, so the work is even whatever the lengths of the lists. */
static cln_status list_contains(call_scope *call, const cln_column *lists, const cln_scalar *needle,
                                cln_match_options options, cln_column **out) {
  TRY(lists_check(call, lists, &lists));
  REQUIRE_GIVEN(needle);
  const cln_range span = {lists->span_begin, lists->span_end};
  const cln_column *single = NULL, *elements = NULL, *matches = NULL;
  const cln_key_set *set = NULL;
  TRY(column_from_scalar(call, needle, 1, &single));
  TRY(key_set_build(call, &single, 1, &options, &set));
  TRY(slice_each(call, lists->children, &span, 1, &elements));
  TRY(key_set_probe(call, set, &elements, CLN_SEMI, &matches));
  cln_column *found = NULL;
  TRY(column_new_flat(call, cln_type_of(CLN_BOOL), lists->length, &found));
  TRY(column_copy_nulls(call, found, lists));
  const any_in_span_args any = {.job = {.rows = lists->length, .bits = (uint8_t *)found->values},
                                .view = column_view_of(lists),
                                .bits = matches->values,
                                .shift = matches->offset - span.begin};
  TRY(EACH_ROW(call, any_in_span, &any, 1));
  return column_result(call, found, out);
}

cln_status cln_list_contains(cln_context *context, const cln_column *lists,
                             const cln_scalar *needle, const cln_match_options *options,
                             cln_column **out) {
  RUN_CALL(context, list_contains(call, lists, needle, OPTIONS(cln_match_options, options), out));
}

static cln_status list_leaves(call_scope *call, const cln_column *column, cln_column **out) {
  do {
    TRY(lists_check(call, column, &column));
    TRY(list_elements(call, column, &column));
  } while (type_is_list(type_of_values(column->type)));
  return column_result(call, column, out);
}

cln_status cln_list_leaves(cln_context *context, const cln_column *lists, cln_column **out) {
  RUN_CALL(context, list_leaves(call, lists, out));
}

/* Gives each field a new validity mask over the buffers that it has. */
static cln_status mask_fields(call_scope *call, const cln_column *structs, const cln_column **out) {
  is_present_args *jobs = NULL;
  int64_t count = 0;
  for (int32_t i = 0; i < structs->type->info.child_count; i++) {
    const cln_column *field = out[i] = structs->children[i];
    if (field->null_count == field->length) continue;
    cln_column *masked = NULL;
    TRY(column_alias(call, field, field->type, &masked));
    for (int32_t child = 0; child < field->type->info.child_count; child++)
      column_set_child(masked, child, field->children[child]);
    is_present_args job = {.view = column_view_of(field), .within = column_view_of(structs)};
    TRY(column_validity_job(call, masked, &job.job));
    CALL_PUSH(call, jobs, count, job);
    out[i] = masked;
  }
  return EACH_ROW(call, is_present, jobs, count);
}

static cln_status copy_fields(call_scope *call, const cln_column *structs, const cln_column **out) {
  valid_rows_args rows = {.job.rows = structs->length,
                          .view = column_view_of(structs),
                          .width = call_index_width(call, structs->length)};
  TRY(call_memory(call, structs->length, (size_t)rows.width, &rows.out));
  TRY(EACH_ROW(call, valid_rows, &rows, 1));
  const row_map map = {.indices = rows.out,
                       .width = rows.width,
                       .rows = structs->length,
                       .source_rows = structs->length,
                       .has_nulls = true,
                       .ascending = true};
  return gather_columns(call, &map, structs->children, structs->type->info.child_count, out);
}

static cln_status struct_fields(call_scope *call, const cln_column *structs, cln_table **out) {
  TRY(column_check(call, structs));
  const cln_type *type = type_of_values(structs->type);
  REQUIRE(type_is(type, CLN_STRUCT), CLN_TYPE_ERROR, "expected structs, not %s",
          cln_type_name(type));
  TRY(dictionary_decode(call, structs, &structs));
  const int32_t count = type->info.child_count;
  const cln_column **columns = NULL;
  cln_field *fields = NULL;
  CALL_ARRAY(call, columns, count);
  CALL_ARRAY(call, fields, count);
  /* A new mask starts at bit 0, so it can only join buffers that start at row 0. */
  bool at_start = true;
  for (int32_t i = 0; i < count; i++) {
    columns[i] = structs->children[i];
    at_start &= columns[i]->offset == 0;
    fields[i] = type->info.fields[i];
    fields[i].required = false;
  }
  if (structs->null_count)
    TRY(at_start ? mask_fields(call, structs, columns) : copy_fields(call, structs, columns));
  const table_schema *schema = NULL;
  TRY(schema_make(call, NULL, fields, count, &schema));
  return table_result(call, schema, columns, count, structs->length, out);
}

cln_status cln_struct_fields(cln_context *context, const cln_column *structs, cln_table **out) {
  RUN_CALL(context, struct_fields(call, structs, out));
}
