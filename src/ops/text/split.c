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

/* The pieces' bytes are the text with its separators replaced by nothing. */
static cln_status split_at_separator(call_scope *call, const cln_column *strings,
                                     cln_text separator, int64_t limit, const cln_column **out) {
  TRY(check_text(separator, "the separator"));
  REQUIRE(separator.size, CLN_INVALID_ARGUMENT, "the separator is empty");
  const cln_pattern pattern = {.targets = &(cln_target){.text = separator}, .count = 1};
  text_matches *matches = NULL;
  CALL_ARRAY(call, matches, 1);
  TRY(find_matches(call, strings, &pattern, NULL, limit, matches));
  TRY(count_matches(call, matches));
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
  TRY(copy_cuts(call, &args.text, &args.cuts, pieces));
  return list_pieces(call, strings, &args.tokens, false, pieces, out);
}

static cln_status split_strings(call_scope *call, const cln_column *strings, const void *arguments,
                                const cln_column **out) {
  const split_arguments *given = arguments;
  return given->separator ? split_at_separator(call, strings, *given->separator, given->limit, out)
                          : split_at_spaces(call, strings, given->limit, out);
}

static cln_status longest_list(call_scope *call, const cln_column *lists, int64_t *out) {
  longest_list_args args = {.job.rows = lists->length, .lists = column_view_of(lists)};
  TRY(call_zeroed_memory(call, 1, sizeof *args.longest, &args.longest));
  TRY(EACH_ROW(call, longest_list, &args, 1));
  return call->backend->download(call, &(host_transfer){out, args.longest, sizeof *out}, 1);
}

static cln_status split_into_columns(call_scope *call, const cln_column *column,
                                     const split_arguments *arguments, cln_table **out) {
  const cln_column *lists = NULL, **columns = NULL;
  int64_t count = 0;
  TRY(text_apply(call, column, split_strings, arguments, &lists));
  TRY(longest_list(call, lists, &count));
  REQUIRE(count <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED, "a row splits into over %d columns",
          CLN_MAX_COLUMNS);
  list_element_args *maps = NULL;
  gather_request *requests = NULL;
  int64_t *indices = NULL;
  CALL_ARRAY(call, columns, count);
  CALL_ARRAY(call, maps, count);
  CALL_ARRAY(call, requests, count);
  const int64_t rows = lists->length;
  TRY(call_memory(call, rows, (size_t)count * sizeof *indices, &indices));
  for (int64_t i = 0; i < count; i++) {
    maps[i] = (list_element_args){{.rows = rows}, column_view_of(lists), i, indices + i * rows};
    const row_map map = {.indices = maps[i].out,
                         .rows = rows,
                         .source_rows = lists->children[0]->length,
                         .width = sizeof *indices,
                         .has_nulls = true,
                         .ascending = true};
    requests[i] = (gather_request){map, lists->children, &columns[i], 1};
  }
  TRY(EACH_ROW(call, list_element, maps, count));
  TRY(gather_many(call, requests, count));
  return table_result(call, NULL, columns, count, rows, out);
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
