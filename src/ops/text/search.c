/* Lengths, and whether, where and how often rows match. */
#include "ops/text/text.h"

static cln_status count_in_rows(call_scope *call, const cln_column *strings,
                                const text_marks *marks, int64_t plus, const cln_column **out) {
  cln_column *counts = NULL;
  TRY(new_answers(call, strings, CLN_INT64, &counts));
  const count_marks_args args = {{.rows = strings->length},
                                 flat_text_of(call, strings),
                                 *marks,
                                 (int64_t *)counts->values,
                                 plus};
  *out = counts;
  return EACH_ROW(call, count_marks, &args, 1);
}

/* `arguments` is a number to add to each length. */
static cln_status char_lengths(call_scope *call, const cln_column *strings, const void *arguments,
                               const cln_column **out) {
  const flat_text text = flat_text_of(call, strings);
  text_marks chars;
  TRY(mark_chars(call, &text, &chars));
  return count_in_rows(call, strings, &chars, *(const int64_t *)arguments, out);
}

static cln_status byte_lengths(call_scope *call, const cln_column *strings, const void *arguments,
                               const cln_column **out) {
  (void)arguments;
  cln_column *sizes = NULL;
  TRY(new_answers(call, strings, CLN_INT64, &sizes));
  const count_bytes_args args = {
      {.rows = strings->length}, flat_text_of(call, strings), (int64_t *)sizes->values};
  *out = sizes;
  return EACH_ROW(call, count_bytes, &args, 1);
}

static bool is_anchored(const cln_target *target) { return target->at_start || target->at_end; }

static cln_status count_pattern(call_scope *call, const cln_column *strings, const void *arguments,
                                const cln_column **out) {
  const cln_pattern *pattern = arguments;
  TRY(check_pattern(pattern));
  if (pattern->count == 1 && !pattern->targets->text.size && !is_anchored(pattern->targets))
    return char_lengths(call, strings, &(int64_t){1}, out);
  text_matches *matches = NULL;
  CALL_ARRAY(call, matches, 1);
  TRY(find_matches(call, strings, pattern, NULL, CLN_NO_LIMIT, matches));
  TRY(count_matches(call, matches));
  return count_in_rows(call, strings, &matches->edits.marks, 0, out);
}

static cln_status match_anywhere(call_scope *call, const cln_column *strings,
                                 const cln_pattern *pattern, row_job job) {
  has_mark_args args = {.job = job, .text = flat_text_of(call, strings)};
  TRY(find_any(call, strings, pattern, &args));
  return EACH_ROW(call, has_mark, &args, 1);
}

/* Anchored targets are tried row by row, and only the others need a pass over the bytes. */
static cln_status match_pattern(call_scope *call, const cln_column *strings, const void *arguments,
                                const cln_column **out) {
  const cln_pattern *pattern = arguments;
  TRY(check_pattern(pattern));
  cln_target *loose = NULL, *anchored = NULL;
  cln_pattern anywhere = {.ignore_case = pattern->ignore_case}, at_ends = anywhere;
  for (int64_t i = 0; i < pattern->count; i++) {
    cln_target target = pattern->targets[i];
    target.at_start |= !target.text.size && !target.at_end;
    if (is_anchored(&target))
      CALL_PUSH(call, anchored, at_ends.count, target);
    else
      CALL_PUSH(call, loose, anywhere.count, target);
  }
  anywhere.targets = loose, at_ends.targets = anchored;

  cln_column *answers = NULL;
  TRY(new_answers(call, strings, CLN_BOOL, &answers));
  *out = answers;
  if (!at_ends.count) return match_anywhere(call, strings, &anywhere, job_of_booleans(answers));
  has_affix_args args = {.job = job_of_booleans(answers), .text = flat_text_of(call, strings)};
  const int64_t size = anchored->text.size;
  if (pattern->count == 1 && !pattern->ignore_case && size && size <= HEAD_BYTES) {
    has_short_affix_args one = {.job = args.job,
                                .text = args.text,
                                .mask = low_bits(8 * (int)size),
                                .size = (int32_t)size,
                                .at_start = anchored->at_start,
                                .at_end = anchored->at_end};
    memcpy(&one.target, anchored->text.data, (size_t)size);
    return EACH_ROW(call, has_short_affix, &one, 1);
  }
  if (anywhere.count) {
    row_job job = {.rows = strings->length};
    TRY(call_memory(call, bitmap_bytes(job.rows), 1, &job.bits));
    TRY(match_anywhere(call, strings, &anywhere, job));
    args.already = job.bits;
  }
  TRY(stage_targets(call, &args.text, &at_ends, NULL, &args.targets));
  return EACH_ROW(call, has_affix, &args, 1);
}

static cln_status match_one(call_scope *call, const cln_column *column, cln_target target,
                            cln_column **out) {
  const cln_pattern pattern = {.targets = &target, .count = 1};
  return text_result(call, column, match_pattern, &pattern, out);
}

typedef struct find_arguments {
  cln_text target;
  bool last;
} find_arguments;

static cln_status find_target(call_scope *call, const cln_column *strings, const void *arguments,
                              const cln_column **out) {
  const find_arguments *given = arguments;
  TRY(check_text(given->target, "the target"));
  cln_column *positions = NULL;
  TRY(new_answers(call, strings, CLN_INT64, &positions));
  find_mark_args args = {.job.rows = strings->length,
                         .text = flat_text_of(call, strings),
                         .out = (int64_t *)positions->values,
                         .size = given->target.size,
                         .last = given->last};
  if (args.size) TRY(find_occurrences(call, strings, given->target, &args.marks));
  TRY(mark_chars(call, &args.text, &args.chars));
  *out = positions;
  return EACH_ROW(call, find_mark, &args, 1);
}

cln_status cln_text_length(cln_context *context, const cln_column *column, cln_column **out) {
  RUN_CALL(context, text_result(call, column, char_lengths, &(int64_t){0}, out));
}

cln_status cln_text_byte_length(cln_context *context, const cln_column *column, cln_column **out) {
  RUN_CALL(context, text_result(call, column, byte_lengths, NULL, out));
}

cln_status cln_text_contains(cln_context *context, const cln_column *column, cln_text target,
                             cln_column **out) {
  RUN_CALL(context, match_one(call, column, (cln_target){.text = target}, out));
}

cln_status cln_text_starts_with(cln_context *context, const cln_column *column, cln_text prefix,
                                cln_column **out) {
  RUN_CALL(context, match_one(call, column, (cln_target){.text = prefix, .at_start = true}, out));
}

cln_status cln_text_ends_with(cln_context *context, const cln_column *column, cln_text suffix,
                              cln_column **out) {
  RUN_CALL(context, match_one(call, column, (cln_target){.text = suffix, .at_end = true}, out));
}

cln_status cln_text_matches(cln_context *context, const cln_column *column,
                            const cln_pattern *pattern, cln_column **out) {
  RUN_CALL(context, text_result(call, column, match_pattern, pattern, out));
}

cln_status cln_text_find(cln_context *context, const cln_column *column, cln_text target, bool last,
                         cln_column **out) {
  const find_arguments arguments = {target, last};
  RUN_CALL(context, text_result(call, column, find_target, &arguments, out));
}

cln_status cln_text_count(cln_context *context, const cln_column *column,
                          const cln_pattern *pattern, cln_column **out) {
  RUN_CALL(context, text_result(call, column, count_pattern, pattern, out));
}
