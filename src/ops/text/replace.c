/* Replacing matches. The marks give the size of the result, and the place in it of every byte and
 * row, so the bytes and the offsets are each written in one pass. */
#include "ops/text/text.h"

/* Up to this size, a GPU does better to guess the size of the result than to wait for it. */
enum { LARGEST_GUESS = 1 << 26, GUESS_SLACK = 1 << 12 };

cln_status write_edits(call_scope *call, text_edits *edits, int64_t room, bool with_offsets,
                       cln_column *column) {
  if (edits->longest > BLOCK_BYTES && !edits->reach) {
    spread_reach_args spread = {.job = job_of_words(&edits->text), .edits = *edits};
    TRY(call_zeroed_memory(call, spread.job.rows, sizeof *spread.reach, &spread.reach));
    TRY(EACH_ROW(call, spread_reach, &spread, 1));
    edits->reach = spread.reach;
  }
  TRY(allocate_strings(call, column, room));
  const edit_output out = {(uint8_t *)column->values, room,
                           with_offsets ? (void *)column->offsets : NULL, column->offset_width};
  return call->backend->text->rewrite(call, edits, &out);
}

static cln_status weigh_edits(call_scope *call, text_matches *matches) {
  if (matches->edits.kind == EDIT_SAME) return count_matches(call, matches);
  mark_job job = {.rule = MARK_WEIGHED, .edits = matches->edits};
  TRY(run_marks(call, &job,
                (mark_request){.most_growth = matches->most_growth, .total = &matches->growth}));
  matches->edits.marks = job.edits.marks;
  return CLN_OK;
}

static cln_status edited_size(call_scope *call, const text_matches *matches, int64_t *out) {
  TRY(call_wait(call));
  const text_edits *edits = &matches->edits;
  int64_t growth = matches->growth;
  REQUIRE(edits->kind != EDIT_SAME ||
              !__builtin_mul_overflow(*matches->count, edits->growths[0], &growth),
          CLN_OUT_OF_MEMORY, "no memory can hold the replaced text");
  *out = edits->text.end - edits->text.begin + growth;
  return CLN_OK;
}

cln_status apply_edits(call_scope *call, const cln_column *strings, text_matches *matches,
                       const cln_column **out) {
  TRY(weigh_edits(call, matches));
  cln_column *column = NULL;
  TRY(column_new(call, strings->type, strings->length, &column));
  TRY(column_copy_nulls(call, column, strings));
  *out = column;
  const int64_t before = matches->edits.text.end, guess = before + before / 16 + GUESS_SLACK;
  const bool guessed = !context_on_host(call->context) && guess <= LARGEST_GUESS;
  if (guessed) TRY(write_edits(call, &matches->edits, guess, true, column));
  TRY(edited_size(call, matches, &column->span_end));
  const int64_t size = column->span_end;
  if (guessed && size <= guess && guess <= 2 * (size + GUESS_SLACK)) return CLN_OK;
  return write_edits(call, &matches->edits, size, true, column);
}

typedef struct replace_arguments {
  const cln_pattern *pattern;
  const cln_text *replacements;
  int64_t limit;
} replace_arguments;

static cln_status replace_matches(call_scope *call, const cln_column *strings,
                                  const void *arguments, const cln_column **out) {
  const replace_arguments *given = arguments;
  TRY(check_pattern(given->pattern));
  if (given->pattern->count)
    REQUIRE(given->replacements, CLN_INVALID_ARGUMENT, "`replacements` is NULL");
  for (int64_t i = 0; i < given->pattern->count; i++)
    TRY(check_text(given->replacements[i], "a replacement"));
  text_matches *matches = NULL;
  CALL_ARRAY(call, matches, 1);
  TRY(find_matches(call, strings, given->pattern, given->replacements, given->limit, matches));
  return apply_edits(call, strings, matches, out);
}

/* An empty target is an edit that removes nothing before each character. The match at a row's end
 * has no byte to mark, so it is added as padding. */
static cln_status replace_gaps(call_scope *call, const cln_column *strings, const void *arguments,
                               const cln_column **out) {
  const replace_arguments *given = arguments;
  const cln_text inserted = given->replacements[0];
  TRY(check_text(inserted, "a replacement"));
  text_matches *gaps = NULL;
  CALL_ARRAY(call, gaps, 1);
  *gaps = (text_matches){.edits = {.text = flat_text_of(call, strings),
                                   .rows = strings->length,
                                   .growths = {(int32_t)inserted.size}},
                         .most_growth = inserted.size};
  TRY(stage_targets(call, &gaps->edits.text, given->pattern, &inserted, &gaps->edits.targets));
  TRY(mark_chars(call, &gaps->edits.text, &gaps->edits.marks));
  TRY(limit_matches(call, gaps, given->limit));
  const cln_column *spaced = NULL;
  TRY(apply_edits(call, strings, gaps, &spaced));
  const padding last = {inserted, given->limit < 0 ? INT64_MAX : given->limit, 1, SPLICE_RIGHT};
  return pad_strings(call, spaced, strings, &last, out);
}

cln_status cln_text_replace(cln_context *context, const cln_column *column, cln_text target,
                            cln_text replacement, int64_t limit, cln_column **out) {
  const cln_pattern pattern = {.targets = &(cln_target){.text = target}, .count = 1};
  const replace_arguments arguments = {&pattern, &replacement, limit};
  RUN_CALL(context, text_result(call, column, target.size ? replace_matches : replace_gaps,
                                &arguments, out));
}

cln_status cln_text_replace_many(cln_context *context, const cln_column *column,
                                 const cln_pattern *pattern, const cln_text *replacements,
                                 int64_t limit, cln_column **out) {
  const replace_arguments arguments = {pattern, replacements, limit};
  RUN_CALL(context, text_result(call, column, replace_matches, &arguments, out));
}
