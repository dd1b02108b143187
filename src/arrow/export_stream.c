/* Exports a table as a stream: one batch, or as many as its types' 32-bit offsets need. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "arrow/arrow.h"

typedef struct stream_writer {
  object header;
  cln_context *context;
  cln_table *table;
  int64_t next_row, batch_rows;
  bool finished; /* An empty table still gives a batch, which carries its dictionaries. */
  char error[MESSAGE_BYTES];
} stream_writer;

static void writer_destroy(object *self) {
  stream_writer *writer = (stream_writer *)self;
  cln_table_release(writer->table);
  cln_context_release(writer->context);
  free(writer);
}

static int error_code(stream_writer *writer, cln_status status) {
  if (status == CLN_OK) return 0;
  (void)snprintf(writer->error, sizeof writer->error, "%s", cln_last_error());
  if (status == CLN_OUT_OF_MEMORY) return ENOMEM;
  return status == CLN_DEVICE_ERROR ? EIO : EINVAL;
}

static cln_status export_rows(call_scope *call, const cln_table *table, cln_range rows,
                              ArrowArray *out) {
  const cln_column **columns = table->columns;
  if (rows.end - rows.begin < table->rows) {
    CALL_ARRAY(call, columns, table->count);
    TRY(slice_columns(call, table->columns, table->count, &rows, 1, columns));
  }
  return export_batch(call, columns, table->count, rows.end - rows.begin, true, out);
}

static cln_status stream_next(const stream_writer *writer, cln_range rows, ArrowArray *out) {
  RUN_CALL(writer->context, export_rows(call, writer->table, rows, out));
}

/* An export that overflows has copied nothing, so halving until the batch fits is cheap. */
static int get_next(ArrowArrayStream *stream, ArrowArray *out) {
  stream_writer *writer = stream->private_data;
  out->release = NULL;
  if (writer->finished) return 0;
  for (;;) {
    const int64_t rows = min_i64(writer->batch_rows, writer->table->rows - writer->next_row);
    const cln_status status =
        stream_next(writer, (cln_range){writer->next_row, writer->next_row + rows}, out);
    if (status == CLN_OK) {
      writer->next_row += rows;
      writer->finished = writer->next_row == writer->table->rows;
    }
    if (status != CLN_OVERFLOW || rows <= 1) return error_code(writer, status);
    writer->batch_rows = ceil_div(rows, 2);
  }
}

static int get_schema(ArrowArrayStream *stream, ArrowSchema *out) {
  stream_writer *writer = stream->private_data;
  return error_code(writer, schema_export_table(writer->table, out));
}

static const char *get_last_error(ArrowArrayStream *stream) {
  const stream_writer *writer = stream->private_data;
  return *writer->error ? writer->error : NULL;
}

static void release_stream(ArrowArrayStream *stream) {
  object_release(stream->private_data);
  stream->release = NULL;
}

static cln_status open_stream(call_scope *call, const cln_table *table, ArrowArrayStream *stream) {
  TRY(table_check(call, table));
  REQUIRE_GIVEN(stream);
  stream_writer *writer = call_object(call, sizeof *writer, writer_destroy);
  if (!writer) return CLN_OUT_OF_MEMORY;
  writer->context = cln_context_retain(call->context);
  writer->table = cln_table_retain(table);
  writer->batch_rows = table->rows;
  *stream = (ArrowArrayStream){get_schema, get_next, get_last_error, release_stream,
                               object_retain(&writer->header)};
  return CLN_OK;
}

cln_status cln_table_export_stream(cln_context *context, const cln_table *table,
                                   ArrowArrayStream *stream) {
  RUN_CALL(context, open_stream(call, table, stream));
}
