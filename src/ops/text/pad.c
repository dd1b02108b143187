/* Padding rows to a width. */
#include "ops/text/text.h"

cln_status pad_strings(call_scope *call, const cln_column *strings, const cln_column *measured,
                       padding_kind kind, int64_t width, cln_text fill, const cln_column **out) {
  const int64_t rows = strings->length;
  count_padding_args counts = {
      .job.rows = rows, .text = flat_text_of(call, measured), .width = width, .kind = kind};
  TRY(mark_chars(call, &counts.text, &counts.chars));
  text_part filler = {.kind = PART_CONSTANT}, own = part_of_column(call, strings, PART_ROW),
            parts[3];
  TRY(stage_constant(call, fill, &filler));
  int64_t count = 0;
  if (kind == PAD_AFTER_SIGN) {
    TRY(allocate_cuts(call, &counts.text, rows, &counts.cuts));
    own.cuts = counts.cuts;
    own.kind = PART_BEFORE_CUT;
    parts[count++] = own;
    own.kind = PART_AFTER_CUT;
  }
  if (kind != PAD_RIGHT && kind != PAD_ONCE) {
    TRY(call_memory(call, rows, sizeof *counts.left, &counts.left));
    filler.counts = counts.left;
    parts[count++] = filler;
  }
  parts[count++] = own;
  if (kind != PAD_LEFT && kind != PAD_AFTER_SIGN) {
    TRY(call_memory(call, rows, sizeof *counts.right, &counts.right));
    filler.counts = counts.right;
    parts[count++] = filler;
  }
  TRY(EACH_ROW(call, count_padding, &counts, 1));
  return build_strings(call, strings->type, rows, parts, count, out);
}

typedef struct pad_arguments {
  int64_t width;
  cln_text fill;
  cln_side side;
  bool after_sign;
} pad_arguments;

static cln_status pad_to_width(call_scope *call, const cln_column *strings, const void *arguments,
                               const cln_column **out) {
  static const padding_kind kinds[] = {
      [CLN_LEFT] = PAD_LEFT, [CLN_RIGHT] = PAD_RIGHT, [CLN_BOTH_SIDES] = PAD_BOTH};
  const pad_arguments *given = arguments;
  TRY(check_side(given->side));
  TRY(check_one_char(given->fill, "the fill"));
  REQUIRE(given->width <= INT32_MAX, CLN_NOT_SUPPORTED, "a width is over %d", INT32_MAX);
  REQUIRE(given->width <= INT64_MAX / 2 / LONGEST_CHAR / (strings->length + 1), CLN_OUT_OF_MEMORY,
          "no memory can hold the padded text");
  return pad_strings(call, strings, strings,
                     given->after_sign ? PAD_AFTER_SIGN : kinds[given->side],
                     max_i64(given->width, 0), given->fill, out);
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
