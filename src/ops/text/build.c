/* Building strings from parts: measure each row, sum the sizes, and write the bytes. */
#include "ops/text/text.h"

text_part part_of_column(const call_scope *call, const cln_column *strings, part_kind kind) {
  return (text_part){
      .kind = kind, .text = flat_text_of(call, strings), .valid = valid_rows(strings)};
}

cln_status stage_constant(call_scope *call, cln_text text, text_part *part) {
  char *repeated = NULL;
  CALL_ARRAY(call, repeated, text.size + REPEAT_SLACK);
  for (int64_t at = 0; text.size && at < text.size + REPEAT_SLACK; at++)
    repeated[at] = text.data[at % text.size];
  part->constant_size = text.size;
  return call->backend->stage(call, repeated, (size_t)text.size + REPEAT_SLACK,
                              (const void **)&part->constant);
}

static cln_status stage_parts(call_scope *call, const text_part *parts, int64_t count,
                              const text_part **out) {
  text_part *lasting = NULL;
  CALL_ARRAY(call, lasting, count);
  memcpy(lasting, parts, (size_t)count * sizeof *parts);
  return call->backend->stage(call, lasting, (size_t)count * sizeof *parts, (const void **)out);
}

cln_status build_strings(call_scope *call, const cln_type *type, int64_t rows,
                         const text_part *parts, int64_t count, const cln_column **out) {
  cln_column *column = NULL;
  TRY(column_new(call, type, rows, &column));
  measure_parts_args measure = {.job.total = &column->span_end, .part_count = count};
  TRY(stage_parts(call, parts, count, &measure.parts));
  TRY(column_validity_job(call, column, &measure.job));
  TRY(call_memory(call, rows, sizeof *measure.sizes, &measure.sizes));
  TRY(EACH_ROW(call, measure_parts, &measure, 1));
  TRY(call_wait(call));

  TRY(allocate_strings(call, column, column->span_end - (rows - column->null_count)));
  const scan_job offsets = {measure.sizes, (void *)column->offsets, rows, sizeof *measure.sizes,
                            column->offset_width};
  TRY(call->backend->scan(call, &offsets, 1));
  call_free(call, measure.sizes);

  const parts_job write = {measure.parts, column->offsets,  (uint8_t *)column->values, count,
                           rows,          column->span_end, column->offset_width};
  *out = column;
  return call->backend->text->write_parts(call, &write);
}
