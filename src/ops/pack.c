/* Packs a table into one buffer, with one launch for all its copies. See packed.h. */
#include "ops/packed.h"

typedef struct packer {
  call_scope *call;
  char *header; /* NULL while it is only being measured. */
  int64_t at;
  const cln_column **nodes;
  int64_t node_count;
  piece_job *pieces;
  sequence_args *clears; /* Bitmaps, and the padding after other buffers. */
  int64_t piece_count, clear_count;
} packer;

/* Lists every node, a level at a time, with the elements of lists cut to what they span. */
static cln_status list_nodes(packer *pack, const cln_table *table) {
  call_scope *call = pack->call;
  for (int64_t i = 0; i < table->count; i++)
    CALL_PUSH(call, pack->nodes, pack->node_count, table->columns[i]);
  for (int64_t next = 0; next < pack->node_count;) {
    const cln_column **children = NULL, **cut = NULL;
    cln_range *ranges = NULL;
    int64_t count = 0, range_count = 0;
    for (; next < pack->node_count; next++) {
      const cln_column *node = pack->nodes[next];
      for (int32_t i = 0; i < node->type->info.child_count; i++) {
        CALL_PUSH(call, children, count, node->children[i]);
        CALL_PUSH(call, ranges, range_count,
                  type_is_list(node->type) ? (cln_range){node->span_begin, node->span_end}
                                           : (cln_range){0, node->children[i]->length});
      }
    }
    CALL_ARRAY(call, cut, count);
    if (count) TRY(slice_each(call, children, ranges, count, cut));
    for (int64_t i = 0; i < count; i++) CALL_PUSH(call, pack->nodes, pack->node_count, cut[i]);
  }
  return CLN_OK;
}

static packed_node describe_node(const call_scope *call, const cln_column *node) {
  const int64_t span = node->span_end - node->span_begin;
  return (packed_node){.length = node->length,
                       .span = span,
                       .has_validity = node->null_count && node->validity,
                       .offset_width = call_index_width(call, span)};
}

static void put(packer *pack, const void *bytes, int64_t size) {
  if (pack->header && size) memcpy(pack->header + pack->at, bytes, (size_t)size);
  pack->at += size;
}

static int64_t text_size(const char *text) { return text ? (int64_t)strlen(text) : 0; }

static void put_field(packer *pack, const cln_field *field) {
  const packed_field record = {text_size(field->name), field->metadata ? field->metadata_size : 0,
                               field->required};
  put(pack, &record, sizeof record);
  put(pack, field->name, record.name_size);
  put(pack, field->metadata, record.metadata_size);
}

static void put_type(packer *pack, const cln_field *field, const cln_type *type) {
  const cln_type_info *info = &type->info;
  const packed_type record = {.id = info->id,
                              .precision = info->precision,
                              .scale = info->scale,
                              .unit = info->unit,
                              .list_size = info->list_size,
                              .index = info->index,
                              .ordered = info->ordered,
                              .large = info->large,
                              .child_count = info->child_count,
                              .zone_size = (int32_t)text_size(info->zone)};
  put_field(pack, field);
  put(pack, &record, sizeof record);
  put(pack, info->zone, record.zone_size);
  for (int32_t i = 0; i < info->child_count; i++)
    put_type(pack, &info->fields[i], info->children[i]);
}

static void put_header(packer *pack, const packed_preface *preface, const cln_table *table) {
  pack->at = 0;
  put(pack, preface, sizeof *preface);
  put_field(pack, &table->schema->root);
  for (int64_t i = 0; i < table->count; i++)
    put_type(pack, cln_table_field(table, i), table->columns[i]->type);
  for (int64_t i = 0; i < pack->node_count; i++) {
    const packed_node record = describe_node(pack->call, pack->nodes[i]);
    put(pack, &record, sizeof record);
  }
  pack->at = round_up(pack->at, PACKED_ALIGNMENT);
}

static piece_job piece_of(const cln_column *node, const packed_node *record, int role) {
  if (role == BUFFER_OFFSETS)
    return (piece_job){.kind = PIECE_INDICES,
                       .from = node->offsets,
                       .from_at = node->offset,
                       .count = node->length + 1,
                       .shift = -node->span_begin,
                       .from_width = (int16_t)node->offset_width,
                       .to_width = (int16_t)record->offset_width};
  if (role == BUFFER_VALIDITY || node->type->physical == PHYSICAL_BIT)
    return (piece_job){.kind = PIECE_BITS,
                       .from = role == BUFFER_VALIDITY ? node->validity : node->values,
                       .from_at = node->offset,
                       .count = node->length};
  const int width = physical_width(node->type->physical);
  return (piece_job){.kind = PIECE_BYTES,
                     .from = node->values,
                     .from_at = width ? width * node->offset : node->span_begin,
                     .count = packed_bytes(node->type, record, role)};
}

/* Steps over every buffer. With `out`, also plans its copy. */
static cln_status plan_buffers(packer *pack, char *out) {
  for (int64_t i = 0; i < pack->node_count; i++) {
    const packed_node record = describe_node(pack->call, pack->nodes[i]);
    for (int role = 0; role < BUFFER_ROLES; role++) {
      const int64_t bytes = packed_bytes(pack->nodes[i]->type, &record, role), start = pack->at;
      if (bytes <= 0) continue;
      pack->at += round_up(bytes, PACKED_ALIGNMENT);
      if (!out) continue;
      piece_job piece = piece_of(pack->nodes[i], &record, role);
      piece.to = out + start;
      CALL_PUSH(pack->call, pack->pieces, pack->piece_count, piece);
      const int64_t cleared = piece.kind == PIECE_BITS ? start : pack->at - PACKED_ALIGNMENT;
      CALL_PUSH(
          pack->call, pack->clears, pack->clear_count,
          (sequence_args){.job.rows = (pack->at - cleared) / 8, .out = out + cleared, .width = 8});
    }
  }
  return CLN_OK;
}

static cln_status pack_table(call_scope *call, const cln_table *table, cln_column **out) {
  TRY(table_check(call, table));
  packer pack = {.call = call};
  packed_preface preface = {.mark = PACKED_MARK, .rows = table->rows, .columns = table->count};
  TRY(list_nodes(&pack, table));
  put_header(&pack, &preface, table);
  preface.header_bytes = pack.at;
  TRY(plan_buffers(&pack, NULL));
  preface.total_bytes = pack.at;

  cln_column *packed = NULL;
  TRY(column_new_flat(call, cln_type_of(CLN_UINT8), preface.total_bytes, &packed));
  CALL_ARRAY(call, pack.header, preface.header_bytes);
  put_header(&pack, &preface, table);
  TRY(plan_buffers(&pack, (char *)packed->values));
  const host_transfer header = {(void *)packed->values, pack.header, (size_t)preface.header_bytes};
  TRY(call->backend->upload(call, &header, 1));
  TRY(EACH_ROW(call, sequence, pack.clears, pack.clear_count));
  TRY(call->backend->copy_pieces(call, pack.pieces, pack.piece_count));
  return column_result(call, packed, out);
}

cln_status cln_pack(cln_context *context, const cln_table *table, cln_column **out) {
  RUN_CALL(context, pack_table(call, table, out));
}
