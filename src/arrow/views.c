/* Converts Arrow's string and binary views to offsets and bytes, on their way from the host. */
#include "arrow/import.h"

enum { INLINE_BYTES = 12 };

/* A string of up to INLINE_BYTES lies in the view itself, from `prefix` on. */
typedef struct string_view {
  int32_t size, prefix, buffer, offset;
} string_view;

/* The buffers are validity, the views, the data, and then the sizes of the data. False if the view
 * points outside them. */
static bool read_view(const ArrowArray *array, const cln_column *column, int64_t row,
                      byte_span *out) {
  const int64_t at = column->offset + row;
  const uint8_t *address = (const uint8_t *)array->buffers[1] + at * (int64_t)sizeof(string_view);
  string_view view = {0};
  if (!column->validity || bit_at(column->validity, at)) memcpy(&view, address, sizeof view);
  *out = (byte_span){.data = address + offsetof(string_view, prefix), .size = view.size};
  if (view.size <= INLINE_BYTES) return view.size >= 0;
  const int64_t *sizes = array->buffers[array->n_buffers - 1];
  if (view.buffer < 0 || view.buffer >= array->n_buffers - 3 || !sizes) return false;
  const uint8_t *data = array->buffers[2 + view.buffer];
  int64_t room = 0;
  memcpy(&room, (const char *)sizes + (size_t)view.buffer * sizeof room, sizeof room);
  if (!data || view.offset < 0 || (int64_t)view.offset + view.size > room) return false;
  out->data = data + view.offset;
  return true;
}

cln_status convert_views(importer *import, const ArrowArray *array, import_node *node) {
  REQUIRE(import->on_host, CLN_NOT_SUPPORTED,
          "the Arrow type string view is supported only in host memory");
  REQUIRE_DATA(array->buffers[1], "a buffer of the Arrow array \"%s\" is NULL", node->name);
  cln_column *column = node->column;
  byte_span span;
  for (int64_t row = 0; row < column->length; row++) {
    REQUIRE_DATA(read_view(array, column, row, &span),
                 "the view in row %lld of \"%s\" points outside its buffers", (long long)row,
                 node->name);
    column->span_end += span.size;
  }
  const int width = column->offset_width = call_index_width(import->call, column->span_end);
  const int64_t lead = column->offset % 8;
  void *offsets = NULL, *bytes = NULL;
  TRY(place_new_buffer(import, column, BUFFER_OFFSETS, (lead + column->length + 1) * width,
                       &offsets));
  TRY(place_new_buffer(import, column, BUFFER_VALUES, column->span_end, &bytes));
  memset(offsets, 0, (size_t)((lead + 1) * width));
  for (int64_t row = 0, written = 0; row < column->length; row++) {
    (void)read_view(array, column, row, &span);
    memcpy((char *)bytes + written, span.data, (size_t)span.size);
    written += span.size;
    store_integer(offsets, width, lead + row + 1, (uint64_t)written);
  }
  TRY(place_bitmap(import, column, BUFFER_VALIDITY));
  column->offset = lead;
  node->copied = false;
  node->own_offsets = true;
  return CLN_OK;
}
