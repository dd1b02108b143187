/* Splitting rows into pieces. Counting the marks before a piece gives its number, so pieces are
 * placed by the words of the marks, and no thread walks a row. */
#include "ops/text/text.h"

typedef struct split_arguments {
  const cln_text *separator;
  int64_t limit;
} split_arguments;

/* A row has a piece for each of its marks, and with `one_more` another. */
static cln_status list_pieces(call_scope *call, const cln_column *strings, const text_marks *marks,
                              bool one_more, const cln_column *pieces, const cln_column **out) {
  const cln_type_info info = {.id = CLN_LIST,
                              .large = strings->type->info.large,
                              .child_count = 1,
                              .children = &strings->type};
  const cln_type *type = NULL;
  cln_column *lists = NULL;
  TRY(type_make(call, &info, &type));
  TRY(column_new(call, type, strings->length, &lists));
  TRY(column_copy_nulls(call, lists, strings));
  TRY(column_allocate_offsets(call, lists, pieces->length));
  column_set_child(lists, 0, pieces);
  const list_offsets_args args = {.job.rows = strings->length + 1,
                                  .text = flat_text_of(call, strings),
                                  .marks = *marks,
                                  .out = (void *)lists->offsets,
                                  .width = lists->offset_width,
                                  .extra = one_more};
  *out = lists;
  return EACH_ROW(call, list_offsets, &args, 1);
}

static cln_status mark_separators(call_scope *call, const cln_column *strings, cln_text separator,
                                  int64_t limit, text_matches **out) {
  TRY(check_text(separator, "the separator"));
  REQUIRE(separator.size, CLN_INVALID_ARGUMENT, "the separator is empty");
  const cln_pattern pattern = {.targets = &(cln_target){.text = separator}, .count = 1};
  CALL_ARRAY(call, *out, 1);
  TRY(find_matches(call, strings, &pattern, NULL, limit, *out));
  return count_matches(call, *out);
}

/* The pieces' bytes are the text with its separators replaced by nothing. */
static cln_status split_at_separator(call_scope *call, const cln_column *strings,
                                     cln_text separator, int64_t limit, const cln_column **out) {
  text_matches *matches = NULL;
  TRY(mark_separators(call, strings, separator, limit, &matches));
  text_edits *edits = &matches->edits;
  piece_offsets_args by_rows = {.job.rows = strings->length + 1,
                                .text = edits->text,
                                .separators = edits->marks,
                                .size = separator.size};
  TRY(make_row_finder(call, &edits->text, strings->length, &by_rows.finder));
  TRY(call_wait(call));

  cln_column *pieces = NULL;
  TRY(column_new(call, strings->type, strings->length + *matches->count, &pieces));
  TRY(write_edits(call, edits,
                  edits->text.end - edits->text.begin - *matches->count * separator.size, false,
                  pieces));
  by_rows.out = (void *)pieces->offsets;
  by_rows.width = pieces->offset_width;
  piece_offsets_args jobs[] = {by_rows, by_rows};
  jobs[1].job = job_of_words(&edits->text);
  jobs[1].by_words = true;
  TRY(EACH_ROW(call, piece_offsets, jobs, 2));
  return list_pieces(call, strings, &edits->marks, true, pieces, out);
}

/* Fills in the job's marks of spaces and of the tokens' starts, and counts the tokens. */
static cln_status mark_tokens(call_scope *call, int64_t rows, cut_tokens_args *job,
                              int64_t *count) {
  const flat_text *text = &job->text;
  char_class spaces;
  TRY(class_of_flags(call, CHAR_SPACE, &spaces));
  TRY(mark_members(call, text, &spaces, false, &job->spaces));
  TRY(call_memory(call, text_words(text), sizeof *job->tokens.words, &job->tokens.words));
  start_tokens_args starts = {job_of_words(text), *text, job->spaces.words, job->tokens.words,
                              true};
  TRY(EACH_ROW(call, start_tokens, &starts, 1));
  starts.job.rows = rows;
  starts.by_words = false;
  TRY(EACH_ROW(call, start_tokens, &starts, 1));
  if (job->limit >= 0 && job->limit < text->end) {
    TRY(count_marks(call, text, &job->tokens, NULL));
    TRY(limit_marks(call, text, rows, job->limit + 1, &job->tokens));
  }
  return count_marks(call, text, &job->tokens, count);
}

static cln_status split_at_spaces(call_scope *call, const cln_column *strings, int64_t limit,
                                  const cln_column **out) {
  cut_tokens_args args = {.text = flat_text_of(call, strings), .limit = limit};
  int64_t *count = NULL;
  CALL_ARRAY(call, count, 1);
  TRY(mark_tokens(call, strings->length, &args, count));
  TRY(make_row_finder(call, &args.text, strings->length, &args.finder));
  TRY(call_wait(call));

  cln_column *pieces = NULL;
  TRY(column_new(call, strings->type, *count, &pieces));
  TRY(allocate_cuts(call, *count, args.text.end, &args.cuts));
  args.job = (row_job){.rows = text_words(&args.text), .total = &pieces->span_end};
  TRY(EACH_ROW(call, cut_tokens, &args, 1));
  TRY(call_wait(call));
  TRY(copy_cuts(call, &args.text, &args.cuts, &pieces, 1));
  return list_pieces(call, strings, &args.tokens, false, pieces, out);
}

static cln_status split_strings(call_scope *call, const cln_column *strings, const void *arguments,
                                const cln_column **out) {
  const split_arguments *given = arguments;
  return given->separator ? split_at_separator(call, strings, *given->separator, given->limit, out)
                          : split_at_spaces(call, strings, given->limit, out);
}

static cln_status mark_pieces(call_scope *call, const cln_column *strings,
                              const split_arguments *given, row_pieces *out) {
  *out = (row_pieces){.text = flat_text_of(call, strings),
                      .valid = valid_rows(strings),
                      .limit = given->limit < 0 ? INT64_MAX : given->limit};
  if (given->separator) {
    text_matches *matches = NULL;
    TRY(mark_separators(call, strings, *given->separator, CLN_NO_LIMIT, &matches));
    out->marks = matches->edits.marks;
    out->size = given->separator->size;
    return CLN_OK;
  }
  cut_tokens_args tokens = {.text = out->text, .limit = CLN_NO_LIMIT};
  TRY(mark_tokens(call, strings->length, &tokens, NULL));
  out->marks = tokens.tokens;
  out->spaces = tokens.spaces;
  return CLN_OK;
}

/* Each column is cut straight from the text. */
static cln_status split_into_columns(call_scope *call, const cln_column *strings,
                                     const split_arguments *arguments, cln_table **out) {
  TRY(check_strings(call, strings));
  TRY(dictionary_decode(call, strings, &strings));
  const int64_t rows = strings->length;
  most_pieces_args widest = {.job.rows = rows};
  int64_t count = 0;
  TRY(mark_pieces(call, strings, arguments, &widest.pieces));
  TRY(call_zeroed_memory(call, 1, sizeof count, &widest.most));
  TRY(EACH_ROW(call, most_pieces, &widest, 1));
  TRY(call->backend->download(call, &(host_transfer){&count, widest.most, sizeof count}, 1));
  REQUIRE(count <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED, "a row splits into over %d columns",
          CLN_MAX_COLUMNS);

  cln_column **columns = NULL;
  cut_piece_args *jobs = NULL;
  text_cuts *cuts = NULL;
  CALL_ARRAY(call, columns, count);
  CALL_ARRAY(call, jobs, count);
  CALL_ARRAY(call, cuts, count);
  for (int64_t i = 0; i < count; i++) {
    TRY(column_new(call, strings->type, rows, &columns[i]));
    TRY(allocate_cuts(call, rows, widest.pieces.text.end, &cuts[i]));
    jobs[i] = (cut_piece_args){{.total = &columns[i]->span_end}, widest.pieces, cuts[i], i};
    TRY(column_validity_job(call, columns[i], &jobs[i].job));
  }
  TRY(EACH_ROW(call, cut_piece, jobs, count));
  TRY(call_wait(call));
  for (int64_t i = 0; i < count; i++) columns[i]->span_end -= rows - columns[i]->null_count;
  TRY(copy_cuts(call, &widest.pieces.text, cuts, columns, count));
  return table_result(call, NULL, (const cln_column *const *)columns, count, rows, out);
}

cln_status cln_text_split(cln_context *context, const cln_column *column, const cln_text *separator,
                          int64_t limit, cln_column **out) {
  const split_arguments arguments = {separator, limit};
  RUN_CALL(context, text_result(call, column, split_strings, &arguments, out));
}

cln_status cln_text_split_columns(cln_context *context, const cln_column *column,
                                  const cln_text *separator, int64_t limit, cln_table **out) {
  const split_arguments arguments = {separator, limit};
  RUN_CALL(context, split_into_columns(call, column, &arguments, out));
}
