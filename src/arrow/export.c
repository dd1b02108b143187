/* Exports columns as an ArrowArray.
 *
 * A node is shared as it stands where Arrow can describe it. Otherwise it is rebased to offset 0:
 * a struct, whose offset its fields already have; offsets of the wrong width; and all that is to be
 * downloaded, so that a view costs its own rows. Rewrites and downloads are batched over all nodes.
 */
#include <stdlib.h>

#include "arrow/arrow.h"

enum { HOST_ALIGNMENT = 64, MOST_BUFFERS = 3 };

typedef struct exported_node {
  ArrowArray array;
  const void *buffers[MOST_BUFFERS];
} exported_node;

/* Each node has a reference to this, so a consumer may move any of them. */
typedef struct exported_tree {
  object header;
  const object *columns, *rewritten; /* What shared buffers lie in. */
  void *downloaded;
  ArrowArray **pointers; /* To each node, so that a node's children are a run of them. */
  exported_node nodes[]; /* Level by level. */
} exported_tree;

/* A buffer that is to be rewritten or downloaded. */
typedef struct exported_buffer {
  const void **slot;
  int64_t bytes;
  piece_job rewrite; /* Unused if its `from` is NULL. */
} exported_buffer;

typedef struct exporter {
  call_scope *call;
  bool download;
  exported_tree *tree;
  const cln_column **columns; /* One for each node. */
  exported_buffer *buffers;
  int64_t node_count, buffer_count;
} exporter;

static void tree_destroy(object *self) {
  exported_tree *tree = (exported_tree *)self;
  object_release(tree->columns);
  object_release(tree->rewritten);
  free(tree->downloaded);
  free(tree);
}

static void release_array(ArrowArray *array) {
  for (int64_t i = 0; i < array->n_children; i++) array_release(array->children[i]);
  array_release(array->dictionary);
  array->release = NULL;
  object_release(array->private_data);
}

static int exported_width(const cln_column *column) { return column->type->info.large ? 8 : 4; }

/* Whether a node, or one below it, has offsets that its type cannot hold as they are. */
static bool is_too_long(const cln_column *column) {
  if (column->offsets && exported_width(column) == 4 && column->span_end > INT32_MAX) return true;
  for (int32_t i = 0; i < column->type->info.child_count; i++)
    if (is_too_long(column->children[i])) return true;
  return false;
}

static bool is_rebased(const exporter *export, const cln_column *column) {
  return export->download || type_is(column->type, CLN_STRUCT) || is_too_long(column) ||
         (column->offsets && column->offset_width != exported_width(column));
}

static cln_status add_buffer(exporter *export, const void **slot, int64_t bytes,
                             piece_job rewrite) {
  if (export->download || rewrite.from)
    CALL_PUSH(export->call, export->buffers, export->buffer_count,
              (exported_buffer){slot, bytes, rewrite});
  return CLN_OK;
}

static cln_status rebase_bits(exporter *export, const cln_column *column, const void **slot) {
  if (!*slot) return CLN_OK;
  const piece_job shifted = {.kind = PIECE_BITS,
                             .from = column->offset % 8 ? *slot : NULL,
                             .from_at = column->offset,
                             .count = column->length};
  *slot = (const char *)*slot + column->offset / 8;
  return add_buffer(export, slot, bitmap_bytes(column->length), shifted);
}

static cln_status rebase_bytes(exporter *export, const void **slot, int64_t first, int64_t bytes) {
  *slot = (const char *)*slot + first;
  return add_buffer(export, slot, bytes, (piece_job){0});
}

static cln_status rebase_offsets(exporter *export, const cln_column *column, const void **slot) {
  const int width = exported_width(column);
  const int64_t bytes = (column->length + 1) * width, span = column->span_end - column->span_begin;
  REQUIRE(width == 8 || span <= INT32_MAX, CLN_OVERFLOW,
          "a %s column spans %lld, past its 32-bit offsets: export a stream, or use a large type",
          cln_type_name(column->type), (long long)span);
  if (column->span_begin == 0 && width == column->offset_width)
    return rebase_bytes(export, slot, column->offset * width, bytes);
  return add_buffer(export, slot, bytes,
                    (piece_job){.kind = PIECE_INDICES,
                                .from = column->offsets,
                                .from_at = column->offset,
                                .count = column->length + 1,
                                .shift = -column->span_begin,
                                .from_width = (int16_t)column->offset_width,
                                .to_width = (int16_t)width});
}

static cln_status rebase_node(exporter *export, const cln_column *column, exported_node *node) {
  const physical_type physical = column->type->physical;
  const int64_t width = physical_width(physical);
  node->array.offset = 0;
  TRY(rebase_bits(export, column, &node->buffers[0]));
  if (physical == PHYSICAL_BIT) return rebase_bits(export, column, &node->buffers[1]);
  if (width)
    return rebase_bytes(export, &node->buffers[1], column->offset * width, column->length * width);
  if (column->offsets) TRY(rebase_offsets(export, column, &node->buffers[1]));
  if (physical != PHYSICAL_BYTES) return CLN_OK;
  return rebase_bytes(export, &node->buffers[2], column->span_begin,
                      column->span_end - column->span_begin);
}

/* Starts a node, and queues its children as the next nodes. */
static exported_node *open_node(exporter *export, int64_t index, int64_t length,
                                const cln_column *const *children, int64_t count) {
  exported_tree *tree = export->tree;
  exported_node *node = &tree->nodes[index];
  tree->pointers[index] = &node->array;
  node->array = (ArrowArray){.length = length,
                             .n_buffers = 1,
                             .n_children = count,
                             .buffers = node->buffers,
                             .children = &tree->pointers[export->node_count],
                             .release = release_array,
                             .private_data = tree};
  for (int64_t i = 0; i < count; i++) export->columns[export->node_count++] = children[i];
  return node;
}

static cln_status describe_node(exporter *export, int64_t index) {
  const cln_column *column = export->columns[index];
  const cln_type *type = column->type;
  exported_node *node =
      open_node(export, index, column->length, column->children, type->info.child_count);
  ArrowArray *array = &node->array;
  array->null_count = column->null_count;
  if (type_is(type, CLN_NULL)) {
    array->n_buffers = 0;
    return CLN_OK;
  }
  array->offset = column->offset;
  if (type_is(type, CLN_DICTIONARY)) {
    array->n_children = 0;
    array->dictionary = &export->tree->nodes[export->node_count - 1].array;
  }
  node->buffers[0] = column_view_of(column).validity;
  if (type_has_offsets(type)) node->buffers[array->n_buffers++] = column->offsets;
  if (type->physical <= PHYSICAL_BYTES) node->buffers[array->n_buffers++] = column->values;
  return is_rebased(export, column) ? rebase_node(export, column, node) : CLN_OK;
}

/* The children of rebased lists are cut to their spans, all in one step. */
static cln_status describe_level(exporter *export, int64_t first, int64_t end) {
  call_scope *call = export->call;
  const cln_column **whole = NULL, **cut = NULL;
  cln_range *spans = NULL;
  int64_t *places = NULL, count = 0;
  CALL_ARRAY(call, whole, end - first);
  CALL_ARRAY(call, cut, end - first);
  CALL_ARRAY(call, spans, end - first);
  CALL_ARRAY(call, places, end - first);
  for (int64_t i = first; i < end; i++) {
    const cln_column *column = export->columns[i];
    TRY(describe_node(export, i));
    if (!type_is_list(column->type) || !is_rebased(export, column) ||
        column->span_end - column->span_begin == column->children[0]->length)
      continue;
    whole[count] = column->children[0];
    spans[count] = (cln_range){column->span_begin, column->span_end};
    places[count++] = export->node_count - 1;
  }
  if (count) TRY(slice_each(call, whole, spans, count, cut));
  for (int64_t i = 0; i < count; i++) export->columns[places[i]] = cut[i];
  return CLN_OK;
}

static int64_t room_for(const exported_buffer *buffer) {
  return round_up(max_i64(buffer->bytes, 1), HOST_ALIGNMENT);
}

static cln_status rewrite_buffers(exporter *export) {
  call_scope *call = export->call;
  int64_t bytes = 0, count = 0;
  for (int64_t i = 0; i < export->buffer_count; i++)
    if (export->buffers[i].rewrite.from) bytes += room_for(&export->buffers[i]);
  if (bytes == 0) return CLN_OK;
  device_buffer *block = NULL;
  piece_job *pieces = NULL;
  TRY(call_buffer(call, bytes, &block));
  if (!export->download) export->tree->rewritten = object_retain(&block->header);
  char *next = block->data;
  for (int64_t i = 0; i < export->buffer_count; i++) {
    exported_buffer *buffer = &export->buffers[i];
    if (!buffer->rewrite.from) continue;
    *buffer->slot = buffer->rewrite.to = next;
    next += room_for(buffer);
    CALL_PUSH(call, pieces, count, buffer->rewrite);
  }
  TRY(call->backend->fill(call, block->data, 0, (size_t)bytes));
  return call->backend->copy_pieces(call, pieces, count);
}

static cln_status download_buffers(exporter *export) {
  call_scope *call = export->call;
  int64_t bytes = HOST_ALIGNMENT, count = 0;
  for (int64_t i = 0; i < export->buffer_count; i++) bytes += room_for(&export->buffers[i]);
  char *next =
      context_fails_allocation(call->context) ? NULL : aligned_alloc(HOST_ALIGNMENT, (size_t)bytes);
  REQUIRE(next, CLN_OUT_OF_MEMORY, "out of host memory for %lld bytes", (long long)bytes);
  export->tree->downloaded = next;
  host_transfer *transfers = NULL;
  for (int64_t i = 0; i < export->buffer_count; i++) {
    const exported_buffer *buffer = &export->buffers[i];
    if (buffer->bytes)
      CALL_PUSH(call, transfers, count,
                (host_transfer){next, *buffer->slot, (size_t)buffer->bytes});
    *buffer->slot = next;
    next += room_for(buffer);
  }
  return call->backend->download(call, transfers, count);
}

cln_status export_batch(call_scope *call, const cln_column *const *columns, int64_t count,
                        int64_t rows, bool to_host, ArrowArray *out) {
  size_t nodes = 1;
  for (int64_t i = 0; i < count; i++) nodes += (size_t)columns[i]->type->nodes;
  exported_tree *tree = call_object(
      call, sizeof *tree + nodes * (sizeof(exported_node) + sizeof(ArrowArray *)), tree_destroy);
  if (!tree) return CLN_OUT_OF_MEMORY;
  tree->pointers = (ArrowArray **)(tree->nodes + nodes);
  exporter export = {.call = call,
                     .download = to_host && !context_on_host(call->context),
                     .tree = tree,
                     .node_count = 1};
  CALL_ARRAY(call, export.columns, (int64_t)nodes);
  open_node(&export, 0, rows, columns, count);
  for (int64_t first = 1, end = 0; first < export.node_count; first = end) {
    end = export.node_count;
    TRY(describe_level(&export, first, end));
  }
  TRY(rewrite_buffers(&export));
  if (export.download) {
    TRY(download_buffers(&export));
  } else {
    const cln_table *shared = NULL;
    TRY(table_make(call, NULL, columns, count, rows, &shared));
    tree->columns = object_retain(&shared->header);
  }
  TRY(call_wait(call));
  tree->header.references += (int64_t)nodes;
  *out = tree->nodes[0].array;
  return CLN_OK;
}

/* Hands over an array with its schema, or neither. Only one of `column` and `table` is set. */
static cln_status with_schema(const cln_column *column, const cln_table *table, ArrowArray made,
                              ArrowSchema *schema, ArrowArray *array) {
  cln_status status = CLN_OK;
  if (schema)
    status = table ? schema_export_table(table, schema) : cln_type_export(column->type, schema);
  if (status == CLN_OK)
    *array = made;
  else
    array_release(&made);
  return status;
}

static cln_status export_column(call_scope *call, const cln_column *column, bool to_host,
                                ArrowSchema *schema, ArrowArray *array) {
  TRY(column_check(call, column));
  REQUIRE_GIVEN(array);
  ArrowArray batch;
  TRY(export_batch(call, &column, 1, column->length, to_host, &batch));
  const ArrowArray moved = *batch.children[0];
  batch.children[0]->release = NULL;
  array_release(&batch);
  return with_schema(column, NULL, moved, schema, array);
}

static cln_status export_table(call_scope *call, const cln_table *table, bool to_host,
                               ArrowSchema *schema, ArrowArray *array) {
  TRY(table_check(call, table));
  REQUIRE_GIVEN(array);
  ArrowArray batch;
  TRY(export_batch(call, table->columns, table->count, table->rows, to_host, &batch));
  return with_schema(NULL, table, batch, schema, array);
}

/* The work is done when a call returns, so there is no event to wait on. */
static cln_status name_device(const call_scope *call, cln_status exported, ArrowDeviceArray *out) {
  TRY(exported);
  *out = (ArrowDeviceArray){.array = out->array,
                            .device_id = call->context->device.ordinal,
                            .device_type = context_on_host(call->context) ? ARROW_DEVICE_CPU
                                                                          : ARROW_DEVICE_CUDA};
  return CLN_OK;
}

cln_status cln_column_export(cln_context *context, const cln_column *column, ArrowSchema *schema,
                             ArrowArray *array) {
  RUN_CALL(context, export_column(call, column, true, schema, array));
}

cln_status cln_table_export(cln_context *context, const cln_table *table, ArrowSchema *schema,
                            ArrowArray *array) {
  RUN_CALL(context, export_table(call, table, true, schema, array));
}

cln_status cln_column_export_device(cln_context *context, const cln_column *column,
                                    ArrowSchema *schema, ArrowDeviceArray *array) {
  RUN_CALL(
      context,
      name_device(call, export_column(call, column, false, schema, (ArrowArray *)array), array));
}

cln_status cln_table_export_device(cln_context *context, const cln_table *table,
                                   ArrowSchema *schema, ArrowDeviceArray *array) {
  RUN_CALL(context,
           name_device(call, export_table(call, table, false, schema, (ArrowArray *)array), array));
}
