/* Copies imported nodes to the context's device. A copy starts at the byte of validity that holds
 * its first row, so no bit is shifted, and its offset is less than 8. */
#include "arrow/import.h"

static cln_status place_bytes(importer *import, cln_column *column, buffer_role role,
                              const void *from, int64_t bytes) {
  host_transfer transfer = {.from = from, .bytes = (size_t)bytes};
  TRY(column_allocate(import->call, column, role, bytes, (void *)&transfer.to));
  if (bytes) CALL_PUSH(import->call, import->transfers, import->transfer_count, transfer);
  return CLN_OK;
}

cln_status place_new_buffer(importer *import, cln_column *column, buffer_role role, int64_t bytes,
                            void **host) {
  if (context_on_host(import->call->context))
    return column_allocate(import->call, column, role, bytes, (void *)host);
  *host = call_scratch(import->call, bytes, 1);
  return *host ? place_bytes(import, column, role, *host, bytes) : CLN_OUT_OF_MEMORY;
}

cln_status place_bitmap(importer *import, cln_column *column, buffer_role role) {
  const uint8_t *bits = role == BUFFER_VALIDITY ? column->validity : column->values;
  if (!bits) return CLN_OK;
  return place_bytes(import, column, role, bits + column->offset / 8,
                     bitmap_bytes(column->offset % 8 + column->length));
}

static cln_status place_elements(importer *import, cln_column *column, buffer_role role,
                                 const char *data, int width) {
  const int64_t lead = column->offset % 8;
  return place_bytes(import, column, role, data + (column->offset - lead) * width,
                     (lead + column->length + (role == BUFFER_OFFSETS)) * width);
}

/* `*dropped` gets how many bytes or elements were left off before the node's span. */
static cln_status place_node(importer *import, const import_node *node, int64_t *dropped) {
  cln_column *column = node->column;
  const physical_type physical = column->type->physical;
  *dropped = physical == PHYSICAL_BYTES ? column->span_begin : node->child_start;
  TRY(place_bitmap(import, column, BUFFER_VALIDITY));
  if (column->offsets)
    TRY(place_elements(import, column, BUFFER_OFFSETS, column->offsets, column->offset_width));
  if (physical == PHYSICAL_BIT) TRY(place_bitmap(import, column, BUFFER_VALUES));
  if (physical_width(physical))
    TRY(place_elements(import, column, BUFFER_VALUES, column->values, physical_width(physical)));
  if (physical == PHYSICAL_BYTES)
    TRY(place_bytes(import, column, BUFFER_VALUES, (const char *)column->values + *dropped,
                    column->span_end - *dropped));
  column->offset %= 8;
  column->span_begin -= *dropped;
  column->span_end -= *dropped;
  return CLN_OK;
}

static cln_status run_transfers(const importer *import) {
  call_scope *call = import->call;
  const int64_t count = import->transfer_count;
  if (count == 0) return CLN_OK;
  if (import->on_host) return call->backend->upload(call, import->transfers, count);
  piece_job *pieces = NULL;
  CALL_ARRAY(call, pieces, count);
  for (int64_t i = 0; i < count; i++) {
    const host_transfer *transfer = &import->transfers[i];
    pieces[i] = (piece_job){.kind = PIECE_BYTES,
                            .from = transfer->from,
                            .to = transfer->to,
                            .count = (int64_t)transfer->bytes};
  }
  return call->backend->copy_pieces(call, pieces, count);
}

cln_status place_nodes(importer *import) {
  call_scope *call = import->call;
  piece_job *shifts = NULL;
  int64_t count = 0;
  for (int64_t i = 0; i < import->node_count; i++) {
    const cln_column *column = import->nodes[i].column;
    if (!import->nodes[i].copied || column->length == 0) continue;
    int64_t dropped = 0;
    TRY(place_node(import, &import->nodes[i], &dropped));
    if (!dropped || !column->offsets) continue;
    CALL_PUSH(call, shifts, count,
              (piece_job){.kind = PIECE_INDICES,
                          .from = column->offsets,
                          .to = (void *)column->offsets,
                          .count = column->offset + column->length + 1,
                          .shift = -dropped,
                          .from_width = (int16_t)column->offset_width,
                          .to_width = (int16_t)column->offset_width});
  }
  TRY(run_transfers(import));
  return count ? call->backend->copy_pieces(call, shifts, count) : CLN_OK;
}
