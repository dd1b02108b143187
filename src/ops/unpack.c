/* Reads a packed table (see packed.h), and trusts none of it. The header is checked on the host,
 * against the bytes that are really there. Offsets and indices are then checked on the device. */
#include "move_backend.h"
#include "ops/packed.h"

#define REQUIRE_PACKED(condition, what) \
  REQUIRE(condition, CLN_INVALID_DATA, "the packed table is malformed: %s", what)

typedef struct unpacker {
  call_scope *call;
  const cln_column *packed;
  const char *header; /* A host copy. */
  int64_t at, header_bytes;
  int64_t buffer_at, type_count;
  cln_column **nodes;
  int64_t node_count;
} unpacker;

static const char *bytes_of(const cln_column *packed) {
  return (const char *)packed->values + packed->offset;
}

static cln_status take(unpacker *unpack, void *out, int64_t size) {
  REQUIRE_PACKED(size <= unpack->header_bytes - unpack->at, "its header is cut short");
  memcpy(out, unpack->header + unpack->at, (size_t)size);
  unpack->at += size;
  return CLN_OK;
}

/* Gives a copy that ends in a zero, or NULL if the size is 0. */
static cln_status take_text(unpacker *unpack, int64_t size, const char **out) {
  REQUIRE_PACKED(size >= 0 && size <= unpack->header_bytes - unpack->at,
                 "text passes the end of its header");
  char *text = NULL;
  *out = NULL;
  if (!size) return CLN_OK;
  CALL_ARRAY(unpack->call, text, size + 1);
  *out = text;
  return take(unpack, text, size);
}

/* Whoever imports the table walks the metadata by the sizes that are inside it. */
static bool metadata_is_whole(const char *metadata, int64_t size) {
  int32_t pairs = -1, text_size = 0;
  int64_t at = sizeof pairs;
  if (size >= at) memcpy(&pairs, metadata, sizeof pairs);
  for (int64_t i = 0; i < 2 * (int64_t)pairs; i++) {
    if (at + (int64_t)sizeof text_size > size) return false;
    memcpy(&text_size, metadata + at, sizeof text_size);
    if (text_size < 0) return false;
    at += (int64_t)sizeof text_size + text_size;
  }
  return pairs >= 0 && at == size;
}

static cln_status take_field(unpacker *unpack, cln_field *out) {
  packed_field record;
  TRY(take(unpack, &record, sizeof record));
  *out = (cln_field){.metadata_size = record.metadata_size, .required = record.required};
  TRY(take_text(unpack, record.name_size, &out->name));
  TRY(take_text(unpack, record.metadata_size, &out->metadata));
  REQUIRE_PACKED(!out->metadata || metadata_is_whole(out->metadata, out->metadata_size),
                 "a field's metadata does not add up");
  return CLN_OK;
}

/* Reads the fields and types of `count` siblings into `parent`. */
static cln_status take_children(unpacker *unpack, int64_t count, int depth, cln_type_info *parent) {
  REQUIRE_PACKED(count >= 0 && count <= CLN_MAX_COLUMNS - unpack->type_count &&
                     unpack->type_count + count <=
                         unpack->header_bytes / (int64_t)sizeof(packed_type),
                 "it claims more columns than it can hold");
  REQUIRE_PACKED(!count || depth <= CLN_MAX_DEPTH, "a type is nested too deeply");
  unpack->type_count += count;
  const cln_type **types = NULL;
  cln_field *fields = NULL;
  CALL_ARRAY(unpack->call, types, count);
  CALL_ARRAY(unpack->call, fields, count);
  parent->child_count = (int32_t)count;
  parent->children = types;
  parent->fields = fields;
  for (int64_t i = 0; i < count; i++) {
    packed_type record;
    TRY(take_field(unpack, &fields[i]));
    TRY(take(unpack, &record, sizeof record));
    cln_type_info info = {.id = (cln_type_id)record.id,
                          .precision = record.precision,
                          .scale = record.scale,
                          .unit = (cln_time_unit)record.unit,
                          .list_size = record.list_size,
                          .index = (cln_type_id)record.index,
                          .ordered = record.ordered,
                          .large = record.large};
    TRY(take_text(unpack, record.zone_size, &info.zone));
    TRY(take_children(unpack, record.child_count, depth + 1, &info));
    const cln_status made = type_make(unpack->call, &info, &types[i]);
    if (made == CLN_OUT_OF_MEMORY) return made;
    REQUIRE_PACKED(made == CLN_OK, "it describes a type that does not exist");
  }
  return CLN_OK;
}

/* `length` is what the node's parent calls for, or -1 for any. */
static cln_status take_node(unpacker *unpack, const cln_type *type, int64_t length) {
  packed_node record;
  TRY(take(unpack, &record, sizeof record));
  REQUIRE_PACKED((uint64_t)record.length < 1ULL << 56 && (length < 0 || record.length == length),
                 "a column has the wrong length");
  const bool spans = type_has_offsets(type);
  REQUIRE_PACKED(spans ? record.span >= 0
                       : record.span == (int128)record.length * type->info.list_size,
                 "a column spans the wrong number of elements");
  REQUIRE_PACKED(record.offset_width == 4 || record.offset_width == 8,
                 "offsets are neither 4 nor 8 bytes wide");
  REQUIRE_PACKED(!record.has_validity || !type_is(type, CLN_NULL), "a null column has a mask");
  cln_column *node = NULL;
  TRY(column_new(unpack->call, type, record.length, &node));
  CALL_PUSH(unpack->call, unpack->nodes, unpack->node_count, node);
  node->span_end = record.span;
  node->offset_width = spans ? record.offset_width : 0;
  for (int role = 0; role < BUFFER_ROLES; role++) {
    const int64_t bytes = packed_bytes(type, &record, role);
    if (bytes < 0) continue;
    REQUIRE_PACKED(bytes <= unpack->packed->length - unpack->buffer_at, "a buffer passes its end");
    column_set_buffer(node, (buffer_role)role, unpack->packed->store->buffers[BUFFER_VALUES],
                      bytes_of(unpack->packed) + unpack->buffer_at);
    unpack->buffer_at += round_up(bytes, PACKED_ALIGNMENT);
  }
  return CLN_OK;
}

static cln_status take_nodes(unpacker *unpack, const cln_type_info *table, int64_t rows) {
  for (int32_t i = 0; i < table->child_count; i++) TRY(take_node(unpack, table->children[i], rows));
  for (int64_t next = 0; next < unpack->node_count; next++) {
    cln_column *parent = unpack->nodes[next];
    const cln_type *type = parent->type;
    const int64_t length = type_is_list(type)          ? parent->span_end
                           : type_is(type, CLN_STRUCT) ? parent->length
                                                       : -1;
    for (int32_t i = 0; i < type->info.child_count; i++) {
      TRY(take_node(unpack, type->info.children[i], length));
      column_set_child(parent, i, unpack->nodes[unpack->node_count - 1]);
    }
  }
  return CLN_OK;
}

/* Checks offsets and indices, and counts nulls: three launches and one wait for all the nodes. */
static cln_status check_nodes(const unpacker *unpack) {
  call_scope *call = unpack->call;
  check_span_args *spans = NULL;
  check_indices_args *indices = NULL;
  row_mask *masks = NULL;
  int64_t span_count = 0, index_count = 0, mask_count = 0, *faults = NULL;
  CALL_ARRAY(call, faults, unpack->node_count);
  for (int64_t i = 0; i < unpack->node_count; i++) {
    const cln_column *node = unpack->nodes[i];
    column_view view = column_view_of(node);
    view.validity = node->validity;
    faults[i] = -1;
    if (node->offsets)
      CALL_PUSH(call, spans, span_count,
                (check_span_args){{.rows = node->length + 1, .fault = &faults[i]}, view});
    if (type_is(node->type, CLN_DICTIONARY))
      CALL_PUSH(call, indices, index_count,
                (check_indices_args){.job = {.rows = node->length, .fault = &faults[i]},
                                     .view = view,
                                     .limit = node->children[0]->length});
    if (node->validity)
      CALL_PUSH(call, masks, mask_count, (row_mask){.bits = node->validity, .rows = node->length});
  }
  const int64_t *valid = NULL;
  TRY(EACH_ROW(call, check_span, spans, span_count));
  TRY(EACH_ROW(call, check_indices, indices, index_count));
  if (mask_count) TRY(call->backend->count_bits(call, masks, mask_count, NULL, 0, &valid));
  TRY(call_wait(call));
  for (int64_t i = 0; i < unpack->node_count; i++) {
    cln_column *node = unpack->nodes[i];
    REQUIRE_PACKED(faults[i] < 0, node->offsets ? "offsets go backwards or out of range"
                                                : "a dictionary index is out of range");
    if (valid && node->validity) node->null_count = node->length - *valid++;
  }
  return CLN_OK;
}

/* Kernels need values to be aligned to their width, which a slice of a buffer may not be. */
static cln_status align_buffer(call_scope *call, const cln_column **packed) {
  if ((uintptr_t)bytes_of(*packed) % 8 == 0) return CLN_OK;
  cln_column *copy = NULL;
  TRY(column_new_flat(call, (*packed)->type, (*packed)->length, &copy));
  const piece_job piece = {.kind = PIECE_BYTES,
                           .from = bytes_of(*packed),
                           .to = (void *)copy->values,
                           .count = copy->length};
  *packed = copy;
  return call->backend->copy_pieces(call, &piece, 1);
}

static cln_status fetch_header(unpacker *unpack, packed_preface *preface) {
  call_scope *call = unpack->call;
  const cln_column *packed = unpack->packed;
  static const char mark[sizeof preface->mark] = PACKED_MARK;
  REQUIRE_PACKED(packed->length >= (int64_t)sizeof *preface, "it is too short");
  host_transfer transfer = {preface, bytes_of(packed), sizeof *preface};
  TRY(call->backend->download(call, &transfer, 1));
  REQUIRE(memcmp(preface->mark, mark, sizeof mark) == 0, CLN_INVALID_DATA,
          "the buffer is not a table packed by " PACKED_MARK);
  REQUIRE_PACKED(preface->total_bytes == packed->length, "it is not the size that it states");
  REQUIRE_PACKED(preface->header_bytes > 0 && preface->header_bytes <= packed->length &&
                     (preface->header_bytes | packed->length) % PACKED_ALIGNMENT == 0,
                 "its header has a wrong size");
  REQUIRE_PACKED((uint64_t)preface->rows < 1ULL << 56, "its row count is out of range");
  char *header = NULL;
  CALL_ARRAY(call, header, preface->header_bytes);
  unpack->header = header;
  unpack->at = sizeof *preface;
  unpack->buffer_at = unpack->header_bytes = preface->header_bytes;
  transfer = (host_transfer){header, bytes_of(packed), (size_t)preface->header_bytes};
  return call->backend->download(call, &transfer, 1);
}

static cln_status unpack_table(call_scope *call, const cln_column *packed, cln_table **out) {
  TRY(column_check(call, packed));
  REQUIRE(type_is(packed->type, CLN_UINT8) && !packed->null_count, CLN_TYPE_ERROR,
          "a packed table is a uint8 column without nulls");
  unpacker unpack = {.call = call, .packed = packed};
  packed_preface preface;
  cln_field root;
  cln_type_info table = {0};
  const table_schema *schema = NULL;
  TRY(fetch_header(&unpack, &preface));
  TRY(align_buffer(call, &unpack.packed));
  TRY(take_field(&unpack, &root));
  TRY(take_children(&unpack, preface.columns, 1, &table));
  TRY(take_nodes(&unpack, &table, preface.rows));
  REQUIRE_PACKED(unpack.buffer_at == packed->length, "bytes follow its last buffer");
  TRY(check_nodes(&unpack));
  TRY(schema_make(call, &root, table.fields, table.child_count, &schema));
  return table_result(call, schema, (const cln_column *const *)unpack.nodes, table.child_count,
                      preface.rows, out);
}

cln_status cln_unpack(cln_context *context, const cln_column *packed, cln_table **out) {
  RUN_CALL(context, unpack_table(call, packed, out));
}
