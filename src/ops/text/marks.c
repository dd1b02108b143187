/* Making marks, and the other indexes of a text. */
#include "ops/text/text.h"

/* Few enough for the last block of a kernel to sum. */
enum { MOST_TILES = 4096 };
/* A row finder takes a sample for this many chunks, or for a row of the mean length. */
enum { CHUNKS_IN_SAMPLE = 8 };

static int32_t tile_shift(const call_scope *call, int64_t words) {
  if (call->context->forced.tiny_tiles) return 1;
  return (int32_t)max_i64(call->backend->text->least_tile_shift,
                          bit_length((uint64_t)words / MOST_TILES));
}

cln_status run_marks(call_scope *call, mark_job *job, mark_request request) {
  text_marks *marks = &job->edits.marks;
  word_sums *sums = &marks->sums;
  const int64_t words = text_words(&job->edits.text);
  if (!marks->words) TRY(call_memory(call, words, sizeof *marks->words, &marks->words));
  sums->shift =
      request.without_sums ? call->backend->text->least_tile_shift : tile_shift(call, words);
  if (request.without_sums && call->context->forced.tiny_tiles) sums->shift = 6;
  const int64_t heaviest_tile = request.most_growth * BLOCK_BYTES << sums->shift;
  const int32_t width = job->rule == MARK_WEIGHED ? call_index_width(call, heaviest_tile) : 4;
  if (!request.without_sums && (!sums->within || sums->width != width)) {
    TRY(call_memory(call, words, (size_t)width, &sums->within));
    TRY(call_memory(call, (words >> sums->shift) + 1, sizeof *sums->tiles, &sums->tiles));
    sums->width = width;
  }
  return call->backend->text->mark(call, job, request.total);
}

static cln_status summed_marks(call_scope *call, mark_job job, int64_t *total, text_marks *out) {
  TRY(run_marks(call, &job, (mark_request){.total = total}));
  *out = job.edits.marks;
  return CLN_OK;
}

cln_status mark_chars(call_scope *call, const flat_text *text, text_marks *out) {
  return summed_marks(call, (mark_job){.rule = MARK_CHARS, .edits.text = *text}, NULL, out);
}

cln_status mark_members(call_scope *call, const flat_text *text, const char_class *members,
                        bool invert, text_marks *out) {
  const mark_job job = {
      .rule = MARK_CLASS, .edits.text = *text, .members = *members, .invert = invert};
  return summed_marks(call, job, NULL, out);
}

cln_status count_marks(call_scope *call, const flat_text *text, text_marks *marks, int64_t *total) {
  const mark_job job = {.rule = MARK_COUNTED, .edits = {.text = *text, .marks = *marks}};
  return summed_marks(call, job, total, marks);
}

cln_status make_row_finder(call_scope *call, const flat_text *text, int64_t rows, row_finder *out) {
  const int64_t spacing =
      max_i64(text->end / (rows + 1), CHUNKS_IN_SAMPLE * call->backend->text->chunk_bytes - 1);
  const int32_t shift = call->context->forced.tiny_tiles ? 4 : bit_length((uint64_t)spacing);
  sample_rows_args samples = {
      .job.rows = (text->end >> shift) + 2, .text = *text, .text_rows = rows, .shift = shift};
  TRY(call_memory(call, samples.job.rows, sizeof *samples.out, &samples.out));
  *out = (row_finder){samples.out, shift};
  return EACH_ROW(call, sample_rows, &samples, 1);
}

cln_status limit_marks(call_scope *call, const flat_text *text, int64_t rows, int64_t limit,
                       text_marks *marks) {
  limit_marks_args args = {
      .job = job_of_words(text), .text = *text, .marks = *marks, .limit = limit};
  TRY(make_row_finder(call, text, rows, &args.finder));
  TRY(call_memory(call, args.job.rows, sizeof *args.out, &args.out));
  marks->words = args.out;
  return EACH_ROW(call, limit_marks, &args, 1);
}

cln_status class_of_flags(call_scope *call, uint32_t flags, char_class *out) {
  const unicode_tables *on_host = NULL;
  TRY(cpu_text_backend.unicode(&on_host));
  uint64_t ascii[2] = {0, 0};
  for (uint32_t code = 0; code < ASCII_CODES; code++)
    if (record_of(on_host, code)->flags & flags) ascii[code / 64] |= 1ULL << code % 64;
  *out = (char_class){.ascii_low = ascii[0], .ascii_high = ascii[1], .flags = flags};
  return call->backend->text->unicode(&out->tables);
}
