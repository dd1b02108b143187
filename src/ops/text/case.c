/* Upper and lower case. One pass changes the ASCII letters, and the offsets stay as they are. If it
 * meets other characters, a second changes those that keep their size. Any left are then edits. */
#include "ops/text/text.h"
#include "unicode_data.h"

/* The longest mapping has six bytes. */
enum { MOST_CASE_GROWTH = 6 };

const char *cln_unicode_version(void) { return UNICODE_VERSION; }

/* Gives a new node the row bounds of `strings`, from 0. */
static cln_status copy_offsets(call_scope *call, const cln_column *strings, cln_column *column) {
  if (strings->span_begin == 0) {
    column_set_buffer(column, BUFFER_OFFSETS, strings->store->buffers[BUFFER_OFFSETS],
                      flat_text_of(call, strings).offsets);
    column->offset_width = strings->offset_width;
    column->span_end = strings->span_end;
    return CLN_OK;
  }
  TRY(column_allocate_offsets(call, column, strings->span_end - strings->span_begin));
  const piece_job piece = {.kind = PIECE_INDICES,
                           .from = strings->offsets,
                           .from_at = strings->offset,
                           .from_width = (int16_t)strings->offset_width,
                           .to = (void *)column->offsets,
                           .to_width = (int16_t)column->offset_width,
                           .count = strings->length + 1,
                           .shift = -strings->span_begin};
  return call->backend->copy_pieces(call, &piece, 1);
}

/* `column` has the text of `strings`, with its ASCII letters changed. */
static cln_status change_beyond_ascii(call_scope *call, const cln_column *strings, bool upper,
                                      const cln_column *column, const cln_column **out) {
  recase_args recase = {.edits = {.kind = EDIT_CASE,
                                  .text = flat_text_of(call, strings),
                                  .rows = strings->length,
                                  .longest = LONGEST_CHAR,
                                  .upper = upper},
                        .out = (uint8_t *)column->values};
  TRY(call->backend->text->unicode(&recase.edits.tables));
  recase.job = job_of_words(&recase.edits.text);
  CALL_ARRAY(call, recase.job.total, 1);
  TRY(EACH_ROW(call, recase, &recase, 1));
  TRY(call_wait(call));
  if (!*recase.job.total) return CLN_OK;

  /* No mapping changes what it has made. */
  mark_job job = {.rule = MARK_CASE, .edits = recase.edits};
  job.edits.text = flat_text_of(call, column);
  TRY(run_marks(call, &job, (mark_request){.without_sums = true}));
  text_matches *letters = NULL;
  CALL_ARRAY(call, letters, 1);
  *letters = (text_matches){.edits = job.edits, .most_growth = MOST_CASE_GROWTH};
  TRY(fit_matches_to_rows(call, letters));
  return apply_edits(call, column, letters, out);
}

static cln_status change_case(call_scope *call, const cln_column *strings, const void *arguments,
                              const cln_column **out) {
  const bool upper = *(const bool *)arguments;
  cln_column *column = NULL;
  uint8_t *bytes = NULL;
  int64_t *beyond_ascii = NULL;
  CALL_ARRAY(call, beyond_ascii, 1);
  TRY(column_new(call, strings->type, strings->length, &column));
  TRY(column_copy_nulls(call, column, strings));
  TRY(copy_offsets(call, strings, column));
  TRY(column_allocate(call, column, BUFFER_VALUES, column->span_end, &bytes));
  TRY(call->backend->text->flip_ascii(call, (const uint8_t *)strings->values + strings->span_begin,
                                      column->span_end, upper ? 'a' : 'A', bytes, beyond_ascii));
  TRY(call_wait(call));
  *out = column;
  return *beyond_ascii ? change_beyond_ascii(call, strings, upper, column, out) : CLN_OK;
}

cln_status cln_text_upper(cln_context *context, const cln_column *column, cln_column **out) {
  RUN_CALL(context, text_result(call, column, change_case, &(bool){true}, out));
}

cln_status cln_text_lower(cln_context *context, const cln_column *column, cln_column **out) {
  RUN_CALL(context, text_result(call, column, change_case, &(bool){false}, out));
}
