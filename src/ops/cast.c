/* Casts among booleans, integers, floats, decimals and strings, and between time units. */
#include <pthread.h>

#include "ops/expression.h"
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

static const leading_bits *host_powers(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, compute_powers);
  return powers_of_five;
}

cln_status stage_powers(call_scope *call, const leading_bits **out) {
  return call->backend->stage(call, host_powers(), sizeof powers_of_five, (const void **)out);
}

static number_format format_of(const cln_type *type) {
  return (number_format){.limit = halves_of(power_of_ten(type->info.precision)),
                         .scale = type->info.scale,
                         .physical = (uint8_t)type->physical,
                         .decimal = type_is_decimal(type)};
}

cast_rule host_cast_rule(const cln_type *from, const cln_type *to) {
  cast_rule rule = {.from = format_of(from), .to = format_of(to), .divisor = 1, .factor = 1};
  if (types_share_clock(from, to)) {
    /* A date64 counts milliseconds, but holds whole days. */
    const int64_t grain = type_nanoseconds(type_is(to, CLN_DATE64) ? cln_type_of(CLN_DATE32) : to);
    const int64_t step = type_nanoseconds(from);
    rule.divisor = max_i64(grain / step, 1);
    rule.factor = max_i64(grain, step) / type_nanoseconds(to);
  }
  const bool has_text = type_is(from, CLN_STRING) || type_is(to, CLN_STRING);
  const bool needs_powers = has_text ? is_float(from->physical) || is_float(to->physical)
                                     : rule.from.scale != rule.to.scale;
  if (needs_powers) rule.powers = host_powers();
  return rule;
}

cln_status make_cast_rule(call_scope *call, const cln_type *from, const cln_type *to,
                          cast_rule *rule) {
  *rule = host_cast_rule(from, to);
  return rule->powers ? stage_powers(call, &rule->powers) : CLN_OK;
}

cln_status report_cast_fault(call_scope *call, const cln_column *column, int64_t row,
                             const cln_type *type) {
  const char *name = cln_type_name(type);
  const cln_type *from = type_of_values(column->type);
  REQUIRE(type_is(from, CLN_STRING), CLN_OVERFLOW, "row %lld: the %s value does not fit %s",
          (long long)row, cln_type_name(from), name);
  cln_scalar scalar;
  TRY(read_scalars(call, &(column_row){column, column->length == 1 ? 0 : row}, 1, &scalar));
  const int64_t size = scalar.value.bytes.size;
  const char *text = size ? scalar.value.bytes.data : "";
  int shown = (int)min_i64(size, QUOTED_BYTES);
  while (shown && shown < size && (text[shown] & 0xC0) == 0x80) shown--; /* Whole characters. */
  int128 value = 0;
  const cast_rule rule = host_cast_rule(from, type);
  const bool malformed = parse_text((const uint8_t *)text, size, &rule, &value) == PARSE_MALFORMED;
  return FAIL(malformed ? CLN_INVALID_DATA : CLN_OVERFLOW, "row %lld: \"%.*s%s\" does not %s %s",
              (long long)row, shown, text, shown < size ? "..." : "",
              malformed ? "parse as" : "fit", name);
}

cln_status print_columns(call_scope *call, const print_request *requests, int64_t count) {
  print_number_args *jobs = NULL;
  scan_job *scans = NULL;
  cln_column **results = NULL;
  const leading_bits *powers = NULL;
  CALL_ARRAY(call, jobs, count);
  CALL_ARRAY(call, scans, count);
  CALL_ARRAY(call, results, count);
  for (int64_t i = 0; i < count; i++) {
    const cln_column *column = requests[i].column;
    TRY(column_new(call, requests[i].type, column->length, &results[i]));
    *requests[i].out = results[i];
    jobs[i] = (print_number_args){.job = {.rows = column->length, .total = &results[i]->span_end},
                                  .view = column_view_of(column),
                                  .rule = host_cast_rule(column->type, requests[i].type)};
    if (jobs[i].rule.powers && !powers) TRY(stage_powers(call, &powers));
    jobs[i].rule.powers = powers;
    TRY(call_memory(call, column->length, sizeof *jobs->lengths, &jobs[i].lengths));
    if (is_float(column->type->physical))
      TRY(call_memory(call, column->length, sizeof *jobs->kept, &jobs[i].kept));
    if (column->null_count) TRY(column_validity_job(call, results[i], &jobs[i].job));
  }
  TRY(EACH_ROW(call, print_number, jobs, count));
  TRY(call_wait(call));

  for (int64_t i = 0; i < count; i++) {
    cln_column *result = results[i];
    TRY(column_allocate_offsets(call, result, result->span_end));
    TRY(column_allocate(call, result, BUFFER_VALUES, result->span_end, &jobs[i].out));
    scans[i] = (scan_job){.lengths = jobs[i].lengths,
                          .offsets = (void *)result->offsets,
                          .rows = result->length,
                          .length_width = sizeof *jobs->lengths,
                          .offset_width = result->offset_width};
    jobs[i].job = (row_job){.rows = result->length};
    jobs[i].offsets = result->offsets;
    jobs[i].offset_width = result->offset_width;
  }
  TRY(call->backend->scan(call, scans, count));
  return EACH_ROW(call, print_number, jobs, count);
}

static bool is_number_or_string(const cln_type *type) {
  return type_is_number(type) || type_is(type, CLN_STRING);
}

bool can_convert(const cln_type *from, const cln_type *to) {
  /* The day of a timestamp with a zone depends on that zone's rules. */
  if (types_share_clock(from, to)) return !from->info.zone || type_is(to, CLN_TIMESTAMP);
  return (is_number_or_string(from) && is_number_or_string(to)) ||
         (type_is_temporal(from) && type_is_integer(to)) ||
         (type_is_integer(from) && type_is_temporal(to));
}

cln_status cast_column(call_scope *call, const cln_column *column, const cln_type *type,
                       cln_cast_options options, const cln_column **out) {
  const cln_column *keys = type_is(column->type, CLN_DICTIONARY) ? column->children[0] : NULL;
  if (keys && keys->length <= column->length && !type_is(type, CLN_DICTIONARY)) {
    const cln_cast_options lenient = {.null_on_error = true, .nan_is_null = options.nan_is_null};
    const cln_column *converted = NULL;
    TRY(cast_column(call, keys, type, lenient, &converted));
    /* Otherwise a key is bad, which is an error only if a row uses it. */
    if (options.null_on_error || converted->null_count == keys->null_count)
      return dictionary_lookup(call, column, converted, out);
  }
  const cln_expression values = {CLN_OP_VALUES, .values = column};
  const cln_expression numbers = {CLN_OP_NAN_TO_NULL, .operands = {&values}};
  const cln_expression strict = {
      CLN_OP_CAST, {options.nan_is_null ? &numbers : &values}, .type = type};
  const cln_expression lenient = {CLN_OP_TRY, .operands = {&strict}};
  const cln_expression *chosen = options.null_on_error ? &lenient : &strict;
  return evaluate_expressions(call, (expression_inputs){.rows = column->length}, &chosen, 1, out);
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
