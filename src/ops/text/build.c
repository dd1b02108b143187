/* Building strings from pieces: measure each row, sum the sizes, and write the bytes. */
#include "ops/text/text.h"

cln_status stage_filler(call_scope *call, cln_text text, text_filler *out) {
  char *repeated = NULL;
  CALL_ARRAY(call, repeated, text.size + REPEAT_SLACK);
  for (int64_t at = 0; text.size && at < text.size + REPEAT_SLACK; at++)
    repeated[at] = text.data[at % text.size];
  out->size = text.size;
  return call->backend->stage(call, repeated, (size_t)text.size + REPEAT_SLACK,
                              (const void **)&out->bytes);
}

/* Gives a node room for its rows, and the job that writes their offsets. */
static cln_status lay_out_rows(call_scope *call, row_sizes sizes, cln_column *column,
                               scan_job *out) {
  TRY(allocate_strings(call, column, column->span_end));
  *out = (scan_job){sizes.values, (void *)column->offsets, column->length, sizes.width,
                    column->offset_width};
  return CLN_OK;
}

cln_status copy_cuts(call_scope *call, const flat_text *text, const text_cuts *cuts,
                     cln_column *const *columns, int64_t count) {
  scan_job *offsets = NULL;
  span_copy_job *bytes = NULL;
  CALL_ARRAY(call, offsets, count);
  CALL_ARRAY(call, bytes, count);
  for (int64_t i = 0; i < count; i++) {
    cln_column *column = columns[i];
    TRY(lay_out_rows(call, cuts[i].sizes, column, &offsets[i]));
    bytes[i] = (span_copy_job){.source = text->bytes,
                               .source_size = text->end,
                               .starts = cuts[i].starts,
                               .offsets = column->offsets,
                               .out = (uint8_t *)column->values,
                               .rows = column->length,
                               .bytes = column->span_end,
                               .offset_width = column->offset_width};
  }
  TRY(call->backend->scan(call, offsets, count));
  return call->backend->copy_spans(call, bytes, count);
}

static cln_status write_offsets(call_scope *call, row_sizes sizes, cln_column *column) {
  scan_job offsets;
  TRY(lay_out_rows(call, sizes, column, &offsets));
  return call->backend->scan(call, &offsets, 1);
}

/* `job` has only its source. */
static cln_status assemble(call_scope *call, assembly_job job, const cln_column *column) {
  job.offsets = column->offsets;
  job.offset_width = column->offset_width;
  job.out = (uint8_t *)column->values;
  job.rows = column->length;
  job.bytes = column->span_end;
  return call->backend->text->assemble(call, &job);
}

cln_status write_splices(call_scope *call, const splice_source *splice, row_sizes sizes,
                         cln_column *column) {
  TRY(write_offsets(call, sizes, column));
  return assemble(call, (assembly_job){.splice = *splice}, column);
}

static cln_status stage_parts(call_scope *call, const text_part *parts, int64_t count,
                              part_source *out) {
  text_part *lasting = NULL;
  CALL_ARRAY(call, lasting, count);
  memcpy(lasting, parts, (size_t)count * sizeof *parts);
  out->count = (int32_t)count;
  return call->backend->stage(call, lasting, (size_t)count * sizeof *parts,
                              (const void **)&out->parts);
}

/* In these two, `parts` is the host's copy of `source`. */
static cln_status measure_rows(call_scope *call, const text_part *parts, part_source source,
                               cln_column *column) {
  measure_parts_args measure = {.job.total = &column->span_end, .source = source};
  TRY(column_validity_job(call, column, &measure.job));
  int64_t largest = 0;
  for (int32_t i = 0; i < source.count; i++) largest += parts[i].text.end + parts[i].constant.size;
  TRY(allocate_sizes(call, column->length, largest, &measure.sizes));
  TRY(EACH_ROW(call, measure_parts, &measure, 1));
  TRY(call_wait(call));
  column->span_end -= column->length - column->null_count;
  return write_offsets(call, measure.sizes, column);
}

static cln_status sum_offsets(call_scope *call, const text_part *parts, part_source source,
                              cln_column *column) {
  sum_offsets_args sums = {.job.rows = column->length + 1, .source = source};
  int64_t size = 0;
  for (const text_part *part = parts; part < parts + source.count; part++) {
    const int64_t own =
        part->text.offsets ? part->text.end - part->text.begin : part->constant.size;
    if (part->valid.rows > 1)
      size += own;
    else
      sums.fixed += own;
  }
  REQUIRE(sums.fixed <= (INT64_MAX - size) / sums.job.rows, CLN_OUT_OF_MEMORY,
          "no memory can hold the joined text");
  TRY(allocate_strings(call, column, size + sums.fixed * column->length));
  sums.out = (row_sizes){(void *)column->offsets, column->offset_width};
  return EACH_ROW(call, sum_offsets, &sums, 1);
}

cln_status build_strings(call_scope *call, const cln_type *type, int64_t rows,
                         const text_part *parts, int64_t count, const cln_column **out) {
  cln_column *column = NULL;
  part_source source;
  TRY(column_new(call, type, rows, &column));
  TRY(stage_parts(call, parts, count, &source));
  bool plain = true;
  for (int64_t i = 0; i < count; i++) plain &= !parts[i].valid.validity && !parts[i].counts;
  TRY((plain ? sum_offsets : measure_rows)(call, parts, source, column));
  *out = column;
  return assemble(call, (assembly_job){.parts = source}, column);
}
