/* Finding nulls, and replacing them. */
#include "ops/values.h"

static missing_rule missing_rule_of(const cln_column *column, bool nan_is_null) {
  missing_rule rule = {.view = column_view_of(column),
                       .dictionary = type_is(column->type, CLN_DICTIONARY),
                       .nan_is_null = nan_is_null};
  if (rule.dictionary) rule.keys = column_view_of(column->children[0]);
  return rule;
}

/* Whether a row can be missing although no validity mask says so. */
static bool hides_nulls(const cln_column *column, bool nan_is_null) {
  const cln_type *type = type_of_values(column->type);
  return type_is(type, CLN_NULL) || (nan_is_null && is_float(type->physical)) ||
         (type != column->type && column->children[0]->null_count);
}

static cln_status is_null(call_scope *call, const cln_column *column, bool nan_is_null,
                          cln_column **out) {
  TRY(column_check(call, column));
  if (!hides_nulls(column, nan_is_null)) {
    const operand valid = {
        .view = {.values = column_view_of(column).validity, .offset = column->offset},
        .row_bits = -1};
    TRY(combine_booleans(call, valid, LOGIC_XOR, ALL_TRUE, column->length, &column));
    return column_result(call, column, out);
  }
  cln_column *result = NULL;
  TRY(column_new_flat(call, cln_type_of(CLN_BOOL), column->length, &result));
  const is_missing_args args = {.job = {.rows = column->length, .bits = (uint8_t *)result->values},
                                .rule = missing_rule_of(column, nan_is_null)};
  TRY(EACH_ROW(call, is_missing, &args, 1));
  return column_result(call, result, out);
}

static cln_status fill_flat(call_scope *call, const cln_column *column, const cln_column *fill,
                            bool nan_is_null, const cln_column **out) {
  cln_column *result = NULL;
  TRY(column_new_flat(call, column->type, column->length, &result));
  *out = result;
  fill_values_args args = {.job.rows = column->length,
                           .view = column_view_of(column),
                           .fill = operand_of(fill),
                           .out = (void *)result->values,
                           .nan_is_null = nan_is_null};
  if (fill->null_count) TRY(column_validity_job(call, result, &args.job));
  return EACH_ROW(call, fill_values, &args, 1);
}

/* Strings, dictionaries and nested values are gathered from the two columns end to end. */
static cln_status fill_by_gather(call_scope *call, const cln_column *column, const cln_column *fill,
                                 bool nan_is_null, const cln_column **out) {
  const cln_column *parts[] = {column, fill}, *both = NULL;
  TRY(concatenate_columns(call, parts, 2, 1, &both));
  fill_sources_args args = {.job.rows = column->length,
                            .rule = missing_rule_of(column, nan_is_null),
                            .fill_row_bits = operand_of(fill).row_bits,
                            .width = call_index_width(call, both->length)};
  TRY(call_memory(call, column->length, (size_t)args.width, &args.out));
  TRY(EACH_ROW(call, fill_sources, &args, 1));
  const row_map map = {.indices = args.out,
                       .rows = column->length,
                       .source_rows = both->length,
                       .width = args.width};
  return gather_columns(call, &map, &both, 1, out);
}

static cln_status fill_null(call_scope *call, const cln_column *column, const cln_column *fill,
                            bool nan_is_null, cln_column **out) {
  int64_t rows = 0;
  TRY(check_operands(call, column, fill, &rows));
  const cln_type *type = column->type;
  REQUIRE(cln_type_equal(type, fill->type), CLN_TYPE_ERROR,
          "the fill must have the column's type: they are %s and %s", cln_type_name(fill->type),
          cln_type_name(type));
  REQUIRE(rows == column->length, CLN_INVALID_ARGUMENT, "one row cannot be filled from %lld",
          (long long)rows);
  if (type_is(type, CLN_NULL) || (!column->null_count && !hides_nulls(column, nan_is_null)))
    return column_result(call, column, out);
  const cln_column *result = NULL;
  if (type_is(type, CLN_BOOL))
    TRY(combine_booleans(call, operand_of(column), LOGIC_FIRST_KNOWN, operand_of(fill), rows,
                         &result));
  else if (physical_width(type->physical) && !type_is(type, CLN_DICTIONARY))
    TRY(fill_flat(call, column, fill, nan_is_null, &result));
  else
    TRY(fill_by_gather(call, column, fill, nan_is_null, &result));
  return column_result(call, result, out);
}

cln_status cln_is_null(cln_context *context, const cln_column *column, bool nan_is_null,
                       cln_column **out) {
  RUN_CALL(context, is_null(call, column, nan_is_null, out));
}

cln_status cln_fill_null(cln_context *context, const cln_column *column, const cln_column *fill,
                         bool nan_is_null, cln_column **out) {
  RUN_CALL(context, fill_null(call, column, fill, nan_is_null, out));
}
