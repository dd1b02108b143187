/* Slices and stripping. Each has two plans. Rows walk in from their own ends where that is a short
 * way, and otherwise one pass marks the bytes and rows look the marks up. */
#include <stdlib.h>

#include "ops/text/text.h"

enum { LONGEST_WALK = 64 };

typedef struct slice_arguments {
  int64_t start, stop;
  cln_text replacement;
} slice_arguments;

static int64_t longest_walk(const call_scope *call) {
  const int64_t plan = call->context->forced.text_plan;
  if (plan == TEXT_PLAN_BYTES) return -1;
  return plan == TEXT_PLAN_ROWS ? INT64_MAX : LONGEST_WALK;
}

static bool is_short_walk(const call_scope *call, const flat_text *text, int64_t index) {
  const int64_t chars = index < 0 ? -(index + 1) : index;
  return chars <= longest_walk(call) || (chars >= text->end && longest_walk(call) > 0);
}

/* Cuts each string for a new node. `inserted` is as in cut_slice_args. */
static cln_status cut_slices(call_scope *call, const cln_column *strings,
                             const slice_arguments *slice, int64_t inserted, bool empty_is_null,
                             cln_column **column, text_cuts *out) {
  TRY(column_new(call, strings->type, strings->length, column));
  cut_slice_args args = {.job = {.rows = strings->length, .total = &(*column)->span_end},
                         .text = flat_text_of(call, strings),
                         .valid = valid_rows(strings),
                         .start = slice->start,
                         .stop = slice->stop,
                         .inserted = inserted};
  TRY(empty_is_null ? column_validity_job(call, *column, &args.job)
                    : column_copy_nulls(call, *column, strings));
  if (!is_short_walk(call, &args.text, args.start) || !is_short_walk(call, &args.text, args.stop))
    TRY(mark_chars(call, &args.text, &args.chars));
  TRY(allocate_cuts(call, strings->length, args.text.end + slice->replacement.size, &args.cuts));
  *out = args.cuts;
  TRY(EACH_ROW(call, cut_slice, &args, 1));
  return call_wait(call);
}

static cln_status copy_slices(call_scope *call, const cln_column *strings,
                              const slice_arguments *slice, bool empty_is_null,
                              const cln_column **out) {
  cln_column *column = NULL;
  text_cuts cuts;
  TRY(cut_slices(call, strings, slice, -1, empty_is_null, &column, &cuts));
  const flat_text text = flat_text_of(call, strings);
  *out = column;
  return copy_cuts(call, &text, &cuts, &column, 1);
}

static cln_status slice_strings(call_scope *call, const cln_column *strings, const void *arguments,
                                const cln_column **out) {
  return copy_slices(call, strings, arguments, false, out);
}

static cln_status get_chars(call_scope *call, const cln_column *strings, const void *arguments,
                            const cln_column **out) {
  const int64_t index = *(const int64_t *)arguments;
  const slice_arguments slice = {.start = index,
                                 .stop = index == -1 || index == INT64_MAX ? INT64_MAX : index + 1};
  return copy_slices(call, strings, &slice, true, out);
}

static cln_status replace_slices(call_scope *call, const cln_column *strings, const void *arguments,
                                 const cln_column **out) {
  const slice_arguments *slice = arguments;
  TRY(check_text(slice->replacement, "the replacement"));
  splice_source splice = {.text = flat_text_of(call, strings), .kind = SPLICE_AT_CUT};
  TRY(stage_filler(call, slice->replacement, &splice.filler));
  cln_column *column = NULL;
  text_cuts cuts;
  TRY(cut_slices(call, strings, slice, slice->replacement.size, false, &column, &cuts));
  splice.cuts = cuts.starts;
  *out = column;
  return write_splices(call, &splice, cuts.sizes, column);
}

static int compare_codes(const void *left, const void *right) {
  return (int)*(const uint32_t *)left - (int)*(const uint32_t *)right;
}

static cln_status class_of_chars(call_scope *call, cln_text chars, char_class *out) {
  TRY(check_text(chars, "the set of characters"));
  uint64_t ascii[2] = {0, 0};
  uint32_t *codes = NULL;
  int64_t count = 0;
  for (int64_t at = 0; at < chars.size;) {
    const text_char found = char_at((const uint8_t *)chars.data, at, chars.size);
    if (found.code < ASCII_CODES)
      ascii[found.code / 64] |= 1ULL << found.code % 64;
    else
      CALL_PUSH(call, codes, count, found.code);
    at += found.size;
  }
  *out = (char_class){.ascii_low = ascii[0], .ascii_high = ascii[1], .code_count = count};
  if (!codes) return CLN_OK;
  qsort(codes, (size_t)count, sizeof *codes, compare_codes);
  return call->backend->stage(call, codes, (size_t)count * sizeof *codes,
                              (const void **)&out->codes);
}

typedef struct strip_arguments {
  cln_side side;
  const cln_text *characters;
} strip_arguments;

static cln_status strip_strings(call_scope *call, const cln_column *strings, const void *arguments,
                                const cln_column **out) {
  const strip_arguments *given = arguments;
  TRY(check_side(given->side));
  cln_column *column = NULL;
  int64_t *gave_up = NULL;
  CALL_ARRAY(call, gave_up, 1);
  TRY(column_new(call, strings->type, strings->length, &column));
  TRY(column_copy_nulls(call, column, strings));
  cut_ends_args args = {
      .job = {.rows = column->length, .total = &column->span_end, .fault = gave_up},
      .text = flat_text_of(call, strings),
      .patience = longest_walk(call),
      .left = given->side != CLN_RIGHT,
      .right = given->side != CLN_LEFT};
  TRY(given->characters ? class_of_chars(call, *given->characters, &args.members)
                        : class_of_flags(call, CHAR_SPACE, &args.members));
  TRY(allocate_cuts(call, column->length, args.text.end, &args.cuts));
  TRY(EACH_ROW(call, cut_ends, &args, 1));
  TRY(call_wait(call));
  if (*gave_up >= 0) {
    TRY(mark_members(call, &args.text, &args.members, true, &args.kept));
    TRY(EACH_ROW(call, cut_ends, &args, 1));
    TRY(call_wait(call));
  }
  *out = column;
  return copy_cuts(call, &args.text, &args.cuts, &column, 1);
}

cln_status cln_text_slice(cln_context *context, const cln_column *column, int64_t start,
                          int64_t stop, cln_column **out) {
  const slice_arguments arguments = {.start = start, .stop = stop};
  RUN_CALL(context, text_result(call, column, slice_strings, &arguments, out));
}

cln_status cln_text_get(cln_context *context, const cln_column *column, int64_t index,
                        cln_column **out) {
  RUN_CALL(context, text_result(call, column, get_chars, &index, out));
}

cln_status cln_text_replace_slice(cln_context *context, const cln_column *column, int64_t start,
                                  int64_t stop, cln_text replacement, cln_column **out) {
  const slice_arguments arguments = {start, stop, replacement};
  RUN_CALL(context, text_result(call, column, replace_slices, &arguments, out));
}

cln_status cln_text_strip(cln_context *context, const cln_column *column, cln_side side,
                          const cln_text *characters, cln_column **out) {
  const strip_arguments arguments = {side, characters};
  RUN_CALL(context, text_result(call, column, strip_strings, &arguments, out));
}
