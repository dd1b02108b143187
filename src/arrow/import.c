/* Reads the structure of an ArrowArray into columns. */
#include "arrow/import.h"

#include <stdlib.h>

/* No real buffer is this long, and sums and products with a width stay within int64. */
#define MOST_ELEMENTS (1LL << 56)

/* The rows of an array that a node is made of. */
typedef struct window {
  int64_t start, length;
} window;

/* The same node in the previous batch of a stream, or NULLs. */
typedef struct earlier_node {
  const ArrowArray *array;
  const cln_column *column;
} earlier_node;

static void held_array_destroy(object *self) {
  array_release(&((held_array *)self)->array);
  free(self);
}

static cln_status check_array(const ArrowArray *array, const char *name) {
  REQUIRE_DATA(array && array->release, "the Arrow array \"%s\" is missing or was released", name);
  REQUIRE_DATA(array->length >= 0 && array->length < MOST_ELEMENTS && array->offset >= 0 &&
                   array->offset < MOST_ELEMENTS,
               "the Arrow array \"%s\" has length %lld and offset %lld", name,
               (long long)array->length, (long long)array->offset);
  REQUIRE_DATA(array->null_count >= -1 && array->null_count <= array->length,
               "the Arrow array \"%s\" has %lld nulls in %lld rows", name,
               (long long)array->null_count, (long long)array->length);
  return CLN_OK;
}

static cln_status check_parts(const ArrowArray *array, const char *name, int64_t buffers,
                              int64_t children) {
  REQUIRE_DATA(array->n_buffers == buffers && (array->buffers || !buffers),
               "the Arrow array \"%s\" needs %lld buffers", name, (long long)buffers);
  REQUIRE_DATA(array->n_children == children && (array->children || !children),
               "the Arrow array \"%s\" needs %lld children", name, (long long)children);
  return CLN_OK;
}

static int64_t buffers_needed(const cln_type *type, const ArrowArray *array, bool views) {
  /* Some producers give the null type an empty slot for validity. */
  if (type_is(type, CLN_NULL)) return array->n_buffers == 1;
  if (views) return max_i64(3, array->n_buffers);
  if (type->physical == PHYSICAL_BYTES) return 3;
  return type->physical >= PHYSICAL_FIXED_LIST ? 1 : 2;
}

static cln_status use_zeros(importer *import, cln_column *column, buffer_role role) {
  call_scope *call = import->call;
  if (!import->zeros) {
    TRY(call_buffer(call, sizeof(int64_t), &import->zeros));
    TRY(call->backend->fill(call, import->zeros->data, 0, import->zeros->size));
  }
  column_set_buffer(column, role, &import->zeros->header, import->zeros->data);
  return CLN_OK;
}

static cln_status use_buffer(importer *import, import_node *node, buffer_role role,
                             const void *data, int width) {
  if (node->column->length == 0) return use_zeros(import, node->column, role);
  REQUIRE_DATA(data, "a buffer of the Arrow array \"%s\" is NULL", node->name);
  column_set_buffer(node->column, role, import->source, data);
  if (width > 1 && (uintptr_t)data % (uintptr_t)min_i64(width, 8)) node->copied = true;
  return CLN_OK;
}

static cln_status read_validity(importer *import, const ArrowArray *array, import_node *node) {
  cln_column *column = node->column;
  if (array->null_count == 0 || column->length == 0) return CLN_OK;
  if (!array->buffers[0]) {
    REQUIRE_DATA(array->null_count < 0, "the Arrow array \"%s\" has nulls but no validity buffer",
                 node->name);
    return CLN_OK;
  }
  column_set_buffer(column, BUFFER_VALIDITY, import->source, array->buffers[0]);
  column->null_count = UNCOUNTED;
  return CLN_OK;
}

static cln_status read_buffers(importer *import, const ArrowArray *array, bool views,
                               import_node *node) {
  cln_column *column = node->column;
  const cln_type *type = column->type;
  if (type_is(type, CLN_NULL)) return CLN_OK;
  TRY(read_validity(import, array, node));
  if (views && column->length) return convert_views(import, array, node);
  if (type->physical <= PHYSICAL_I128)
    return use_buffer(import, node, BUFFER_VALUES, array->buffers[1],
                      physical_width(type->physical));
  if (!type_has_offsets(type)) return CLN_OK;
  column->offset_width = type->info.large ? 8 : 4;
  TRY(use_buffer(import, node, BUFFER_OFFSETS, array->buffers[1], column->offset_width));
  if (type->physical != PHYSICAL_BYTES) return CLN_OK;
  return array->buffers[2] ? use_buffer(import, node, BUFFER_VALUES, array->buffers[2], 1)
                           : use_zeros(import, column, BUFFER_VALUES);
}

static bool has_foreign_offsets(const import_node *node) {
  return node->column->offsets && node->column->length && !node->own_offsets;
}

static const char *offset_address(const cln_column *column, int64_t row) {
  return (const char *)column->offsets + (column->offset + row) * column->offset_width;
}

/* `first` and `last` are host addresses of offsets, which need not be aligned. */
static cln_status set_span(const importer *import, const import_node *node, const void *first,
                           const void *last) {
  cln_column *column = node->column;
  int64_t bounds[2] = {0};
  memcpy(&bounds[0], first, (size_t)column->offset_width);
  memcpy(&bounds[1], last, (size_t)column->offset_width);
  column->span_begin = column->offset_width == 4 ? (int32_t)bounds[0] : bounds[0];
  column->span_end = column->offset_width == 4 ? (int32_t)bounds[1] : bounds[1];
  REQUIRE_DATA(column->span_begin >= 0 && column->span_begin <= column->span_end &&
                   column->span_end < MOST_ELEMENTS,
               "the offsets of \"%s\" run from %lld to %lld", node->name,
               (long long)column->span_begin, (long long)column->span_end);
  REQUIRE_DATA(!column->span_end || !import->zeros || column->values != import->zeros->data,
               "the strings of \"%s\" have offsets but no bytes", node->name);
  return CLN_OK;
}

/* Offsets in device memory come back together, in one wait. */
static cln_status fetch_spans(importer *import) {
  call_scope *call = import->call;
  piece_job *pieces = NULL;
  int64_t *bounds = NULL, count = 0;
  TRY(call->backend->mailbox(call, 2 * (size_t)import->node_count * sizeof *bounds,
                             (void **)&bounds));
  for (int64_t i = 0; i < 2 * import->node_count; i++) {
    const cln_column *column = import->nodes[i / 2].column;
    if (!has_foreign_offsets(&import->nodes[i / 2])) continue;
    CALL_PUSH(call, pieces, count,
              (piece_job){.kind = PIECE_BYTES,
                          .from = offset_address(column, i % 2 * column->length),
                          .to = &bounds[i],
                          .count = column->offset_width});
  }
  if (count == 0) return CLN_OK;
  TRY(call->backend->copy_pieces(call, pieces, count));
  TRY(call_wait(call));
  for (int64_t i = 0; i < import->node_count; i++)
    if (has_foreign_offsets(&import->nodes[i]))
      TRY(set_span(import, &import->nodes[i], &bounds[2 * i], &bounds[2 * i + 1]));
  return CLN_OK;
}

/* The rows of a child to import. A list that is copied takes only the elements that it spans. */
static cln_status child_window(const importer *import, import_node *node, const ArrowArray *child,
                               window *out) {
  cln_column *column = node->column;
  const cln_type *type = column->type;
  *out = (window){0, child->length};
  if (type_is(type, CLN_STRUCT)) *out = (window){column->offset, column->length};
  if (!type_is_list(type)) return CLN_OK;
  if (type_is(type, CLN_FIXED_LIST)) {
    const int64_t size = type->info.list_size;
    REQUIRE_DATA((int128)(column->offset + column->length) * size <= child->length,
                 "the child of the fixed-size list \"%s\" is too short", node->name);
    /* A copy keeps the rows before it that share a byte of validity. */
    const int64_t first = node->copied ? column->offset - column->offset % 8 : 0;
    column->span_begin = column->offset * size;
    column->span_end = (column->offset + column->length) * size;
    *out = (window){first * size, column->span_end - first * size};
  } else if (node->copied && import->on_host) {
    *out = (window){column->span_begin, column->span_end - column->span_begin};
  }
  node->child_start = out->start;
  return CLN_OK;
}

static const char *name_of(const ArrowSchema *schema) { return schema->name ? schema->name : ""; }

static earlier_node earlier_child(earlier_node parent, int32_t index) {
  if (!parent.array) return parent;
  const bool dictionary = type_is(parent.column->type, CLN_DICTIONARY);
  return (earlier_node){dictionary ? parent.array->dictionary : parent.array->children[index],
                        parent.column->children[index]};
}

/* `earlier` has been checked and is still alive, so equal addresses mean equal contents. */
static bool is_same_array(earlier_node earlier, const ArrowArray *array) {
  const ArrowArray *known = earlier.array;
  if (!known || !array || array->length != known->length || array->offset != known->offset ||
      (array->null_count == 0) != (known->null_count == 0) ||
      array->n_buffers != known->n_buffers || array->n_children != known->n_children ||
      (array->n_children && !array->children))
    return false;
  for (int64_t i = 0; i < known->n_buffers; i++)
    if (!array->buffers || array->buffers[i] != known->buffers[i]) return false;
  const cln_type *type = earlier.column->type;
  for (int32_t i = 0; i < type->info.child_count; i++)
    if (!is_same_array(earlier_child(earlier, i),
                       type_is(type, CLN_DICTIONARY) ? array->dictionary : array->children[i]))
      return false;
  return true;
}

/* `array` has passed check_array. */
static cln_status read_node(importer *import, const cln_type *type, const ArrowSchema *schema,
                            const ArrowArray *array, window rows, int64_t parent,
                            earlier_node earlier, const cln_column **out) {
  import_node node = {.name = name_of(schema), .parent = parent, .copied = import->copy};
  const bool views = format_is_view(schema->format), dictionary = type_is(type, CLN_DICTIONARY);
  TRY(check_parts(array, node.name, buffers_needed(type, array, views), schema->n_children));
  REQUIRE_DATA(rows.start + rows.length <= array->length,
               "the Arrow array \"%s\" has %lld rows, but its parent needs %lld", node.name,
               (long long)array->length, (long long)(rows.start + rows.length));
  TRY(column_new(import->call, type, rows.length, &node.column));
  cln_column *column = node.column;
  *out = column;
  column->offset = rows.length ? array->offset + rows.start : 0;
  TRY(read_buffers(import, array, views, &node));
  if (import->on_host && has_foreign_offsets(&node))
    TRY(set_span(import, &node, offset_address(column, 0), offset_address(column, rows.length)));
  const int64_t index = import->node_count;
  CALL_PUSH(import->call, import->nodes, import->node_count, node);
  for (int32_t i = 0; i < type->info.child_count; i++) {
    const ArrowSchema *child_schema = dictionary ? schema->dictionary : schema->children[i];
    const ArrowArray *child_array = dictionary ? array->dictionary : array->children[i];
    const earlier_node child_earlier = earlier_child(earlier, i);
    if (dictionary && is_same_array(child_earlier, child_array)) {
      column_set_child(column, i, child_earlier.column);
      continue;
    }
    window child_rows;
    const cln_column *child = NULL;
    TRY(check_array(child_array, dictionary ? "dictionary" : name_of(child_schema)));
    TRY(child_window(import, &import->nodes[index], child_array, &child_rows));
    TRY(read_node(import, type->info.children[i], child_schema, child_array, child_rows,
                  type_is(type, CLN_STRUCT) ? index : -1, child_earlier, &child));
    column_set_child(column, i, child);
  }
  return CLN_OK;
}

/* A table's own validity becomes a node, so that it is counted with the rest. */
static cln_status read_table(importer *import, const arrow_columns *layout, const ArrowArray *array,
                             imported_batch earlier, const cln_column **root,
                             const cln_column **out) {
  TRY(check_parts(array, "", 1, layout->count));
  import_node node = {.name = "", .parent = -1, .copied = import->copy};
  TRY(column_new(import->call, cln_type_of(CLN_BOOL), array->length, &node.column));
  node.column->offset = array->offset;
  *root = node.column;
  TRY(read_validity(import, array, &node));
  CALL_PUSH(import->call, import->nodes, import->node_count, node);
  for (int64_t i = 0; i < layout->count; i++) {
    TRY(check_array(array->children[i], name_of(layout->schemas[i])));
    earlier_node known = {0};
    if (earlier.source)
      known = (earlier_node){earlier.source->array.children[i], earlier.columns[i]};
    TRY(read_node(import, layout->types[i], layout->schemas[i], array->children[i],
                  (window){array->offset, array->length}, -1, known, &out[i]));
  }
  return CLN_OK;
}

cln_status import_columns(call_scope *call, const arrow_columns *layout, ArrowDeviceArray *source,
                          cln_import_options options, imported_batch earlier, imported_batch *out) {
  TRY(check_array(&source->array, ""));
  held_array *held = call_object(call, sizeof *held, held_array_destroy);
  if (!held) return CLN_OUT_OF_MEMORY;
  held->array = source->array;
  source->array.release = NULL;
  out->source = held;
  CALL_ARRAY(call, out->columns, layout->count);
  const ArrowArray *array = &held->array;
  importer import = {.call = call,
                     .source = &held->header,
                     .on_host = source->device_type == ARROW_DEVICE_CPU ||
                                source->device_type == ARROW_DEVICE_CUDA_HOST,
                     .trusted = options.trusted};
  import.copy = options.copy || import.on_host != context_on_host(call->context);
  if (source->sync_event && source->device_type != ARROW_DEVICE_CPU) {
    TRY(call->backend->await_event(call, source->sync_event));
    call->pending = true;
    if (import.on_host) TRY(call_wait(call));
  }
  const cln_column *root = NULL;
  TRY(layout->fields ? read_table(&import, layout, array, earlier, &root, out->columns)
                     : read_node(&import, layout->types[0], layout->schemas[0], array,
                                 (window){0, array->length}, -1, (earlier_node){0}, out->columns));
  if (!import.on_host) TRY(fetch_spans(&import));
  TRY(place_nodes(&import));
  TRY(validate_nodes(&import));
  REQUIRE_DATA(!root || !root->null_count, "a table cannot have null rows");
  return CLN_OK;
}
