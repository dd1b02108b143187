/* Imports a stream's batches one by one, so that each is released once the next is uploaded, and
 * then joins them a few columns at a time, so that the whole table is never held twice. */
#include <stdlib.h>

#include "arrow/arrow.h"

/* Smaller tables are joined in one step. */
enum { STEP_BYTES = 32 << 20, MOST_STEPS = 16 };

/* One batch's columns, which are released early as they are joined. */
typedef struct batch {
  object header;
  const held_array *source; /* Kept only until the next batch has been compared with it. */
  int64_t count;
  cln_column *columns[];
} batch;

typedef struct stream_reader {
  ArrowArrayStream *stream;
  ArrowSchema schema;
  cln_import_options options;
  arrow_columns layout;
  batch **batches, *latest;
  int64_t batch_count, rows;
} stream_reader;

static void batch_release(batch *held, cln_range chosen) {
  for (int64_t i = chosen.begin; i < chosen.end; i++) {
    cln_column_release(held->columns[i]);
    held->columns[i] = NULL;
  }
}

static void batch_destroy(object *self) {
  batch *held = (batch *)self;
  batch_release(held, (cln_range){0, held->count});
  object_release((const object *)held->source);
  free(held);
}

static cln_status batch_new(call_scope *call, int64_t count, batch **out) {
  *out = call_object(call, sizeof(batch) + (size_t)count * sizeof(cln_column *), batch_destroy);
  if (!*out) return CLN_OUT_OF_MEMORY;
  (*out)->count = count;
  return CLN_OK;
}

static cln_status check_source(ArrowArrayStream *stream, int code) {
  if (code == 0) return CLN_OK;
  const char *words = stream->get_last_error ? stream->get_last_error(stream) : NULL;
  return FAIL(CLN_SOURCE_ERROR, "the Arrow stream failed: %s", words ? words : strerror(code));
}

static cln_status import_batch(call_scope *call, const stream_reader *reader,
                               ArrowDeviceArray *source, batch *out) {
  imported_batch earlier = {0}, made;
  if (reader->latest)
    earlier =
        (imported_batch){reader->latest->source, (const cln_column **)reader->latest->columns};
  TRY(import_columns(call, &reader->layout, source, reader->options, earlier, &made));
  for (int64_t i = 0; i < out->count; i++)
    TRY(column_result(call, made.columns[i], &out->columns[i]));
  return call_result(call, &made.source->header, made.source, &out->source);
}

static cln_status stream_batch(cln_context *context, const stream_reader *reader,
                               ArrowDeviceArray *source, batch *out) {
  RUN_CALL(context, import_batch(call, reader, source, out));
}

static cln_status keep_batch(call_scope *call, stream_reader *reader, ArrowDeviceArray *source) {
  batch *next = NULL;
  TRY(batch_new(call, reader->layout.count, &next));
  CALL_PUSH(call, reader->batches, reader->batch_count, next);
  TRY(stream_batch(call->context, reader, source, next));
  if (reader->latest) {
    object_release(&reader->latest->source->header);
    reader->latest->source = NULL;
  }
  reader->latest = next;
  REQUIRE_DATA(!__builtin_add_overflow(reader->rows, source->array.length, &reader->rows),
               "the Arrow stream has more rows than int64 can count");
  return CLN_OK;
}

static cln_status read_batches(call_scope *call, stream_reader *reader) {
  for (;;) {
    ArrowDeviceArray source = {.device_type = ARROW_DEVICE_CPU};
    TRY(check_source(reader->stream, reader->stream->get_next(reader->stream, &source.array)));
    if (!source.array.release) return CLN_OK;
    const cln_status status = keep_batch(call, reader, &source);
    array_release(&source.array);
    TRY(status);
  }
}

static cln_status join_columns(call_scope *call, const stream_reader *reader, cln_range chosen,
                               batch *out) {
  const int64_t count = chosen.end - chosen.begin, batches = reader->batch_count;
  const cln_column **parts = NULL, **joined = NULL;
  CALL_ARRAY(call, parts, count * batches);
  CALL_ARRAY(call, joined, count);
  for (int64_t i = 0; i < count * batches; i++)
    parts[i] = reader->batches[i % batches]->columns[chosen.begin + i / batches];
  if (batches) TRY(concatenate_columns(call, parts, batches, count, joined));
  for (int64_t i = 0; i < count; i++) {
    if (!batches) TRY(column_of_nulls(call, reader->layout.types[chosen.begin + i], 0, &joined[i]));
    TRY(column_result(call, joined[i], &out->columns[chosen.begin + i]));
  }
  return CLN_OK;
}

static cln_status stream_join(cln_context *context, const stream_reader *reader, cln_range chosen,
                              batch *out) {
  RUN_CALL(context, join_columns(call, reader, chosen, out));
}

static cln_status join_batches(call_scope *call, const stream_reader *reader, int64_t bytes,
                               batch **out) {
  const int64_t count = reader->layout.count;
  const int64_t steps = max_i64(1, min_i64(bytes / STEP_BYTES, MOST_STEPS));
  const int64_t step = ceil_div(count, call->context->forced.tiny_tiles ? MOST_STEPS : steps);
  TRY(batch_new(call, count, out));
  for (int64_t first = 0; first < count; first += step) {
    const cln_range chosen = {first, min_i64(first + step, count)};
    TRY(stream_join(call->context, reader, chosen, *out));
    for (int64_t part = 0; part < reader->batch_count; part++)
      batch_release(reader->batches[part], chosen);
  }
  return CLN_OK;
}

static cln_status read_stream(call_scope *call, stream_reader *reader, cln_table **out) {
  ArrowArrayStream *stream = reader->stream;
  REQUIRE(stream && stream->release, CLN_INVALID_ARGUMENT, "`stream` is NULL or was released");
  REQUIRE_GIVEN(out);
  REQUIRE_DATA(stream->get_schema && stream->get_next, "the Arrow stream lacks a function");
  ArrowSchema schema = {0};
  TRY(check_source(stream, stream->get_schema(stream, &schema)));
  reader->schema = schema;
  TRY(schema_import(call, &reader->schema, true, &reader->layout));
  const int64_t before = cln_context_counters(call->context).bytes_in_use;
  TRY(read_batches(call, reader));
  batch *whole = NULL;
  const int64_t bytes = cln_context_counters(call->context).bytes_in_use - before;
  if (reader->batch_count == 1)
    whole = reader->latest;
  else
    TRY(join_batches(call, reader, bytes, &whole));
  return table_result(call, reader->layout.fields, (const cln_column *const *)whole->columns,
                      whole->count, reader->rows, out);
}

cln_status cln_table_import_stream(cln_context *context, ArrowArrayStream *stream,
                                   const cln_import_options *options, cln_table **out) {
  stream_reader reader = {.stream = stream, .options = OPTIONS(cln_import_options, options)};
  call_scope call;
  cln_status status = call_begin(&call, context, __func__);
  if (status == CLN_OK) status = read_stream(&call, &reader, out);
  status = call_end(&call, status);
  if (reader.schema.release) reader.schema.release(&reader.schema);
  if (stream && stream->release) stream->release(stream);
  return status;
}
