/* Joining strings: across columns, and along lists. */
#include "ops/text/text.h"

/* Each stretch of a long row passes over all its parts, so more columns are joined in stages. */
enum { COLUMNS_AT_ONCE = 32 };

typedef struct join_parts {
  text_part separator;
  text_filler stand_in; /* For a null. */
} join_parts;

static cln_status stage_join(call_scope *call, cln_text separator, const cln_text *null_text,
                             join_parts *out) {
  *out = (join_parts){0};
  TRY(check_text(separator, "the separator"));
  TRY(stage_filler(call, separator, &out->separator.constant));
  if (!null_text) return CLN_OK;
  TRY(check_text(*null_text, "the text for nulls"));
  return stage_filler(call, *null_text, &out->stand_in);
}

static text_part joined_part(const call_scope *call, const join_parts *join,
                             const cln_column *strings) {
  return (text_part){.text = flat_text_of(call, strings),
                     .valid = valid_rows(strings),
                     .constant = join->stand_in};
}

static cln_status join_columns(call_scope *call, const join_parts *join,
                               const cln_column *const *columns, int64_t count, int64_t rows,
                               const cln_column **out) {
  const int64_t group = ceil_div(count, COLUMNS_AT_ONCE);
  text_part *parts = NULL;
  int64_t part_count = 0;
  const cln_type *type = columns[0]->type;
  for (int64_t first = 0; first < count; first += group) {
    const cln_column *strings = columns[first];
    if (group > 1)
      TRY(join_columns(call, join, columns + first, min_i64(group, count - first), rows, &strings));
    if (first && join->separator.constant.size) CALL_PUSH(call, parts, part_count, join->separator);
    CALL_PUSH(call, parts, part_count, joined_part(call, join, strings));
    if (strings->type->info.large) type = strings->type;
  }
  return build_strings(call, type, rows, parts, part_count, out);
}

static cln_status concatenate(call_scope *call, const cln_column *const *columns, int64_t count,
                              cln_text separator, const cln_text *null_text, cln_column **out) {
  REQUIRE(count > 0, CLN_INVALID_ARGUMENT, "there are no columns to concatenate");
  REQUIRE_GIVEN(columns);
  const cln_column **plain = NULL, *result = NULL;
  CALL_ARRAY(call, plain, count);
  int64_t rows = 1;
  for (int64_t i = 0; i < count; i++) {
    TRY(check_strings(call, columns[i]));
    const int64_t length = columns[i]->length;
    REQUIRE(rows == 1 || length == 1 || length == rows, CLN_INVALID_ARGUMENT,
            "columns have %lld and %lld rows", (long long)rows, (long long)length);
    if (length != 1) rows = length;
    TRY(dictionary_decode(call, columns[i], &plain[i]));
  }
  join_parts join;
  TRY(stage_join(call, separator, null_text, &join));
  TRY(join_columns(call, &join, plain, count, rows, &result));
  return column_result(call, result, out);
}

/* Marks the valid rows of a new column, as if each were a byte. */
static cln_status mark_valid(call_scope *call, const cln_column *column, text_marks *out) {
  const flat_text rows = {.end = column->length};
  TRY(call_zeroed_memory(call, text_words(&rows), sizeof *out->words, &out->words));
  const piece_job piece = {
      .kind = PIECE_BITS, .from = column->validity, .to = out->words, .count = column->length};
  TRY(call->backend->copy_pieces(call, &piece, 1));
  return count_marks(call, &rows, out, NULL);
}

/* Every element but a list's first gets a separator in front. The elements of a list then lie
 * together as its result, which needs only offsets of its own. */
static cln_status join_elements(call_scope *call, const join_parts *join, column_view lists,
                                int64_t rows, const cln_column *elements, const cln_column **out) {
  TRY(dictionary_decode(call, elements, &elements));
  const cln_column *ones = NULL, *separated = NULL;
  TRY(column_sequence(call, cln_type_of(CLN_INT32), 1, 0, elements->length, &ones));
  const open_lists_args open = {{.rows = rows}, lists, (int32_t *)ones->values};
  TRY(EACH_ROW(call, open_lists, &open, 1));
  text_part parts[] = {join->separator, joined_part(call, join, elements)};
  parts[0].counts = open.counts;
  TRY(build_strings(call, elements->type, elements->length, parts, 2, &separated));

  cln_column *column = NULL;
  TRY(column_new(call, elements->type, rows, &column));
  column_set_buffer(column, BUFFER_VALUES, separated->store->buffers[BUFFER_VALUES],
                    separated->values);
  TRY(column_allocate_offsets(call, column, separated->span_end));
  close_lists_args close = {
      .lists = lists, .elements = flat_text_of(call, separated), .out = (void *)column->offsets};
  if (!rows) TRY(call->backend->fill(call, close.out, 0, sizeof(int64_t)));
  if (separated->null_count) TRY(mark_valid(call, separated, &close.valid));
  TRY(column_validity_job(call, column, &close.job));
  TRY(EACH_ROW(call, close_lists, &close, 1));
  *out = column;
  return call_wait(call);
}

static cln_status join_lists(call_scope *call, const join_parts *join, const cln_column *lists,
                             const cln_column **out) {
  if (type_is(type_of_values(lists->type), CLN_STRING)) {
    const cln_column *bounds = NULL;
    TRY(column_sequence(call, cln_type_of(CLN_INT64), 0, lists->length, 2, &bounds));
    const column_view whole = {
        .physical = PHYSICAL_LIST, .offsets = bounds->values, .offset_width = 8};
    return join_elements(call, join, whole, 1, lists, out);
  }
  if (type_is(lists->type, CLN_DICTIONARY)) {
    const cln_column *per_key = NULL;
    TRY(join_lists(call, join, lists->children[0], &per_key));
    return dictionary_lookup(call, lists, per_key, out);
  }
  REQUIRE(type_is_list(lists->type), CLN_TYPE_ERROR, "expected lists of strings, not %s",
          cln_type_name(lists->type));
  TRY(check_strings(call, lists->children[0]));
  const cln_column *elements = NULL;
  TRY(slice_each(call, lists->children, &(cln_range){lists->span_begin, lists->span_end}, 1,
                 &elements));
  return join_elements(call, join, column_view_of(lists), lists->length, elements, out);
}

static cln_status join_column(call_scope *call, const cln_column *lists, cln_text separator,
                              const cln_text *null_text, cln_column **out) {
  TRY(column_check(call, lists));
  join_parts join;
  TRY(stage_join(call, separator, null_text, &join));
  const cln_column *result = NULL;
  TRY(join_lists(call, &join, lists, &result));
  return column_result(call, result, out);
}

cln_status cln_text_join(cln_context *context, const cln_column *lists, cln_text separator,
                         const cln_text *null_text, cln_column **out) {
  RUN_CALL(context, join_column(call, lists, separator, null_text, out));
}

cln_status cln_text_concatenate(cln_context *context, const cln_column *const *columns,
                                int64_t count, cln_text separator, const cln_text *null_text,
                                cln_column **out) {
  RUN_CALL(context, concatenate(call, columns, count, separator, null_text, out));
}
