/* Casts among booleans, integers, floats, decimals and strings, and between time units. */
#include <pthread.h>

#include "ops/values.h"

enum { QUOTED_BYTES = 80 };

static leading_bits powers_of_five[GREATEST_POWER - LEAST_POWER + 1];

static leading_bits halves_of(uint128 value) {
  return (leading_bits){(uint64_t)(value >> 64), (uint64_t)value};
}

static void compute_powers(void) {
  for (int fives = LEAST_POWER; fives <= GREATEST_POWER; fives++)
    powers_of_five[fives - LEAST_POWER] =
        halves_of(floor_without_table(1, 127 - log2_of_fives(fives), fives).whole);
}

static cln_status stage_powers(call_scope *call, const leading_bits **out) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, compute_powers);
  return call->backend->stage(call, powers_of_five, sizeof powers_of_five, (const void **)out);
}

static number_format format_of(const cln_type *type) {
  return (number_format){.limit = halves_of(power_of_ten(type->info.precision)),
                         .scale = type->info.scale,
                         .physical = (uint8_t)type->physical,
                         .decimal = type_is_decimal(type)};
}

cln_status make_cast_rule(call_scope *call, const cln_type *from, const cln_type *to,
                          cast_rule *rule) {
  *rule = (cast_rule){.from = format_of(from), .to = format_of(to), .divisor = 1, .factor = 1};
  if (types_share_clock(from, to)) {
    /* A date64 counts milliseconds, but holds whole days. */
    const int64_t grain = type_nanoseconds(type_is(to, CLN_DATE64) ? cln_type_of(CLN_DATE32) : to);
    const int64_t step = type_nanoseconds(from);
    rule->divisor = max_i64(grain / step, 1);
    rule->factor = max_i64(grain, step) / type_nanoseconds(to);
  }
  const bool has_text = type_is(from, CLN_STRING) || type_is(to, CLN_STRING);
  const bool needs_powers = has_text ? is_float(from->physical) || is_float(to->physical)
                                     : rule->from.scale != rule->to.scale;
  return needs_powers ? stage_powers(call, &rule->powers) : CLN_OK;
}

static cln_status report_fault(call_scope *call, const cln_column *column, int64_t row,
                               const cln_type *type, cast_rule rule) {
  const char *name = cln_type_name(type);
  REQUIRE(type_is(column->type, CLN_STRING), CLN_OVERFLOW, "row %lld: the %s value does not fit %s",
          (long long)row, cln_type_name(column->type), name);
  cln_scalar scalar;
  TRY(read_scalars(call, &(column_row){column, row}, 1, &scalar));
  const int64_t size = scalar.value.bytes.size;
  const char *text = size ? scalar.value.bytes.data : "";
  int shown = (int)min_i64(size, QUOTED_BYTES);
  while (shown && shown < size && (text[shown] & 0xC0) == 0x80) shown--; /* Whole characters. */
  int128 value = 0;
  rule.powers = powers_of_five;
  const bool malformed = parse_text((const uint8_t *)text, size, &rule, &value) == PARSE_MALFORMED;
  return FAIL(malformed ? CLN_INVALID_DATA : CLN_OVERFLOW, "row %lld: \"%.*s%s\" does not %s %s",
              (long long)row, shown, text, shown < size ? "..." : "",
              malformed ? "parse as" : "fit", name);
}

static cln_status cast_to_flat(call_scope *call, const cln_column *column, const cln_type *type,
                               cln_cast_options options, const cln_column **out) {
  cln_column *result = NULL;
  int64_t *fault = NULL;
  CALL_ARRAY(call, fault, 1);
  TRY(column_new_flat(call, type, column->length, &result));
  *out = result;
  const bool boolean = type_is(type, CLN_BOOL);
  cast_args jobs[2] = {{.job = {.rows = column->length, .fault = fault},
                        .view = column_view_of(column),
                        .out = boolean ? NULL : (void *)result->values,
                        .null_on_error = options.null_on_error,
                        .nan_is_null = options.nan_is_null}};
  TRY(make_cast_rule(call, column->type, type, &jobs[0].rule));
  if (column->null_count || options.null_on_error || options.nan_is_null)
    TRY(column_validity_job(call, result, &jobs[0].job));
  jobs[1] = jobs[0];
  jobs[1].job = (row_job){.rows = column->length, .bits = (uint8_t *)result->values};
  jobs[1].returns_value = true;
  TRY(type_is(column->type, CLN_STRING) ? EACH_ROW(call, parse_number, jobs, 1 + boolean)
                                        : EACH_ROW(call, cast_number, jobs, 1 + boolean));
  TRY(call_wait(call));
  return *fault < 0 ? CLN_OK : report_fault(call, column, *fault, type, jobs[0].rule);
}

static cln_status cast_to_string(call_scope *call, const cln_column *column, const cln_type *type,
                                 bool nan_is_null, const cln_column **out) {
  cln_column *result = NULL;
  TRY(column_new(call, type, column->length, &result));
  *out = result;
  print_number_args args = {.job = {.rows = column->length, .total = &result->span_end},
                            .view = column_view_of(column),
                            .nan_is_null = nan_is_null};
  TRY(make_cast_rule(call, column->type, type, &args.rule));
  TRY(call_memory(call, column->length, sizeof *args.lengths, &args.lengths));
  if (column->null_count || nan_is_null) TRY(column_validity_job(call, result, &args.job));
  TRY(EACH_ROW(call, print_number, &args, 1));
  TRY(call_wait(call));

  TRY(column_allocate_offsets(call, result, result->span_end));
  TRY(column_allocate(call, result, BUFFER_VALUES, result->span_end, &args.out));
  const scan_job scan = {.lengths = args.lengths,
                         .offsets = (void *)result->offsets,
                         .rows = column->length,
                         .length_width = sizeof *args.lengths,
                         .offset_width = result->offset_width};
  TRY(call->backend->scan(call, &scan, 1));
  args.job = (row_job){.rows = column->length};
  args.offsets = result->offsets;
  args.offset_width = result->offset_width;
  return EACH_ROW(call, print_number, &args, 1);
}

static cln_status cast_dictionary(call_scope *call, const cln_column *column, const cln_type *type,
                                  cln_cast_options options, const cln_column **out) {
  const cln_column *keys = column->children[0], *converted = NULL;
  if (keys->length <= column->length) {
    const cln_cast_options lenient = {.null_on_error = true, .nan_is_null = options.nan_is_null};
    TRY(cast_column(call, keys, type, lenient, &converted));
    if (options.null_on_error || converted->null_count == keys->null_count)
      return dictionary_lookup(call, column, converted, out);
  }
  /* A bad key is an error only if a row uses it, and the message names that row. */
  TRY(dictionary_decode(call, column, &column));
  return cast_column(call, column, type, options, out);
}

static bool is_number_or_string(const cln_type *type) {
  return type_is_number(type) || type_is(type, CLN_STRING);
}

static bool can_convert(const cln_type *from, const cln_type *to) {
  /* The day of a timestamp with a zone depends on that zone's rules. */
  if (types_share_clock(from, to)) return !from->info.zone || type_is(to, CLN_TIMESTAMP);
  return (is_number_or_string(from) && is_number_or_string(to)) ||
         (type_is_temporal(from) && type_is_integer(to)) ||
         (type_is_integer(from) && type_is_temporal(to));
}

cln_status cast_column(call_scope *call, const cln_column *column, const cln_type *type,
                       cln_cast_options options, const cln_column **out) {
  const cln_type *from = column->type;
  options.nan_is_null &= is_float(type_of_values(from)->physical);
  const bool unchanged =
      cln_type_equal(from, type) || (type_is(from, CLN_STRING) && type_is(type, CLN_BINARY));
  if (unchanged && type->info.child_count) {
    *out = column;
    return CLN_OK;
  }
  if (unchanged && !options.nan_is_null)
    return column_alias(call, column, type, (cln_column **)out);
  if (type_is(from, CLN_NULL)) return column_of_nulls(call, type, column->length, out);
  if (type_is(from, CLN_DICTIONARY)) return cast_dictionary(call, column, type, options, out);
  REQUIRE(can_convert(from, type), CLN_TYPE_ERROR, "cannot cast %s to %s", cln_type_name(from),
          cln_type_name(type));
  return type_is(type, CLN_STRING) ? cast_to_string(call, column, type, options.nan_is_null, out)
                                   : cast_to_flat(call, column, type, options, out);
}

static cln_status cast(call_scope *call, const cln_column *column, const cln_type *type,
                       cln_cast_options options, cln_column **out) {
  TRY(column_check(call, column));
  REQUIRE_GIVEN(type);
  TRY(cast_column(call, column, type, options, &column));
  return column_result(call, column, out);
}

cln_status cln_cast(cln_context *context, const cln_column *column, const cln_type *type,
                    const cln_cast_options *options, cln_column **out) {
  RUN_CALL(context, cast(call, column, type, OPTIONS(cln_cast_options, options), out));
}
