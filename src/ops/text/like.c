/* SQL's LIKE. The pattern is cut at each `%`. Its ends are matched row by row, and each stretch in
 * between is one search of the bytes, after which every row moves to its next occurrence. */
#include "ops/text/text.h"

typedef struct like_arguments {
  cln_text pattern, escape;
} like_arguments;

/* Stretch i is bytes `ends[i - 1]` to `ends[i]`. */
typedef struct like_plan {
  uint8_t *bytes;
  const uint8_t *staged;
  int64_t *ends;
  int64_t stretches;
} like_plan;

static bool starts_with_at(cln_text text, int64_t at, cln_text prefix) {
  return prefix.size && text.size - at >= prefix.size &&
         !memcmp(text.data + at, prefix.data, (size_t)prefix.size);
}

/* `%_` means the same as `_%`, so every stretch but the first is made to start with plain text. */
static cln_status parse_like(call_scope *call, const like_arguments *given, like_plan *plan) {
  const cln_text pattern = given->pattern;
  CALL_ARRAY(call, plan->bytes, pattern.size);
  int64_t size = 0;
  bool gap = false;
  for (int64_t at = 0; at < pattern.size; at++) {
    const bool escaped = starts_with_at(pattern, at, given->escape);
    if (escaped) at += given->escape.size;
    REQUIRE(at < pattern.size, CLN_INVALID_ARGUMENT, "the pattern ends in its escape character");
    const uint8_t byte = (uint8_t)pattern.data[at];
    REQUIRE(byte != LIKE_ANY_CHAR, CLN_INVALID_ARGUMENT, "the pattern is not UTF-8");
    if (byte == '%' && !escaped) {
      gap = true;
    } else if (byte == '_' && !escaped) {
      plan->bytes[size++] = LIKE_ANY_CHAR;
    } else {
      if (gap) CALL_PUSH(call, plan->ends, plan->stretches, size);
      gap = false;
      plan->bytes[size++] = byte;
    }
  }
  if (gap) CALL_PUSH(call, plan->ends, plan->stretches, size);
  CALL_PUSH(call, plan->ends, plan->stretches, size);
  return call->backend->stage(call, plan->bytes, (size_t)size, (const void **)&plan->staged);
}

static like_stretch stretch_in(const like_plan *plan, const uint8_t *bytes, int64_t index) {
  const int64_t start = index ? plan->ends[index - 1] : 0;
  return (like_stretch){bytes + start, plan->ends[index] - start};
}

/* Marks the plain text that starts a stretch, and then checks any other that it has. */
static cln_status mark_stretch(call_scope *call, const cln_column *strings, const like_plan *plan,
                               int64_t index, text_marks *out) {
  like_stretch stretch = stretch_in(plan, plan->bytes, index);
  while (stretch.bytes[stretch.size - 1] == LIKE_ANY_CHAR) stretch.size--;
  const uint8_t *wildcard = memchr(stretch.bytes, LIKE_ANY_CHAR, (size_t)stretch.size);
  const cln_text plain = {(const char *)stretch.bytes,
                          wildcard ? wildcard - stretch.bytes : stretch.size};
  TRY(find_occurrences(call, strings, plain, out));
  if (!wildcard) return CLN_OK;
  const flat_text text = flat_text_of(call, strings);
  const confirm_like_args args = {job_of_words(&text), text, stretch_in(plan, plan->staged, index),
                                  out->words};
  TRY(EACH_ROW(call, confirm_like, &args, 1));
  return count_marks(call, &text, out, NULL);
}

static cln_status match_like(call_scope *call, const cln_column *strings, const void *arguments,
                             const cln_column **out) {
  const like_arguments *given = arguments;
  TRY(check_text(given->pattern, "the pattern"));
  if (given->escape.size) TRY(check_one_char(given->escape, "the escape"));
  like_plan plan = {0};
  TRY(parse_like(call, given, &plan));
  cln_column *answers = NULL;
  TRY(new_answers(call, strings, CLN_BOOL, &answers));
  *out = answers;

  const int64_t middles = plan.stretches - 2;
  like_step_args step = {.job = job_of_booleans(answers),
                         .text = flat_text_of(call, strings),
                         .prefix = stretch_in(&plan, plan.staged, 0),
                         .has_gap = middles >= 0};
  if (step.has_gap) {
    const like_stretch suffix = stretch_in(&plan, plan.bytes, middles + 1);
    step.suffix = stretch_in(&plan, plan.staged, middles + 1);
    step.suffix_chars = count_chars(suffix.bytes, suffix.size);
  }
  if (middles > 1) TRY(call_memory(call, strings->length, sizeof *step.cursors, &step.cursors));
  for (int64_t index = 1; !step.last; index++) {
    step.first = index == 1;
    step.last = index >= middles;
    if (middles > 0) {
      step.middle = stretch_in(&plan, plan.staged, index);
      TRY(mark_stretch(call, strings, &plan, index, &step.marks));
    }
    TRY(EACH_ROW(call, like_step, &step, 1));
    call_free(call, step.marks.words);
    call_free(call, step.marks.sums.within);
    call_free(call, step.marks.sums.tiles);
  }
  return CLN_OK;
}

cln_status cln_text_like(cln_context *context, const cln_column *column, cln_text pattern,
                         cln_text escape, cln_column **out) {
  const like_arguments arguments = {pattern, escape};
  RUN_CALL(context, text_result(call, column, match_like, &arguments, out));
}
