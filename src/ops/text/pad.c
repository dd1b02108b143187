/* Padding rows to a width. */
#include "ops/text/text.h"

cln_status pad_strings(call_scope *call, const cln_column *strings, const cln_column *measured,
                       const padding *rule, const cln_column **out) {
  cln_column *column = NULL;
  TRY(column_new(call, strings->type, strings->length, &column));
  TRY(column_copy_nulls(call, column, strings));
  /* As in Python, an odd filler goes on the left only if the width is odd. */
  splice_source splice = {
      .text = flat_text_of(call, strings), .kind = rule->kind, .odd_left = rule->width & 1};
  TRY(stage_filler(call, rule->fill, &splice.filler));
  measure_padded_args args = {.job = {.rows = column->length, .total = &column->span_end},
                              .text = flat_text_of(call, measured),
                              .padded = splice.text,
                              .valid = valid_rows(strings),
                              .width = rule->width,
                              .most = rule->most,
                              .filler_size = rule->fill.size};
  TRY(mark_chars(call, &args.text, &args.marks));
  TRY(allocate_sizes(call, column->length, splice.text.end + rule->most * rule->fill.size,
                     &args.sizes));
  TRY(EACH_ROW(call, measure_padded, &args, 1));
  TRY(call_wait(call));
  *out = column;
  return write_splices(call, &splice, args.sizes, column);
}

typedef struct pad_arguments {
  int64_t width;
  cln_text fill;
  cln_side side;
  bool after_sign;
} pad_arguments;

static cln_status pad_to_width(call_scope *call, const cln_column *strings, const void *arguments,
                               const cln_column **out) {
  static const splice_kind kinds[] = {
      [CLN_LEFT] = SPLICE_LEFT, [CLN_RIGHT] = SPLICE_RIGHT, [CLN_BOTH_SIDES] = SPLICE_BOTH};
  const pad_arguments *given = arguments;
  TRY(check_side(given->side));
  TRY(check_one_char(given->fill, "the fill"));
  REQUIRE(given->width <= INT32_MAX, CLN_NOT_SUPPORTED, "a width is over %d", INT32_MAX);
  REQUIRE(given->width <= INT64_MAX / 2 / LONGEST_CHAR / (strings->length + 1), CLN_OUT_OF_MEMORY,
          "no memory can hold the padded text");
  const int64_t width = max_i64(given->width, 0);
  const padding rule = {given->fill, width, width,
                        given->after_sign ? SPLICE_AFTER_SIGN : kinds[given->side]};
  return pad_strings(call, strings, strings, &rule, out);
}

cln_status cln_text_pad(cln_context *context, const cln_column *column, int64_t width,
                        cln_side side, cln_text fill, cln_column **out) {
  const pad_arguments arguments = {.width = width, .fill = fill, .side = side};
  RUN_CALL(context, text_result(call, column, pad_to_width, &arguments, out));
}

cln_status cln_text_zfill(cln_context *context, const cln_column *column, int64_t width,
                          cln_column **out) {
  const pad_arguments arguments = {.width = width, .fill = {"0", 1}, .after_sign = true};
  RUN_CALL(context, text_result(call, column, pad_to_width, &arguments, out));
}
