/* The layout of a packed table, which only equal versions share.
 *
 *   packed_preface
 *   the table's own field; then each column's field and type, parents before children
 *   a packed_node for each node, a level of nesting at a time
 *   the buffers of those nodes, in the same order
 *
 * Text follows the record that sizes it. A buffer's place is never stored: it follows from the
 * sizes before it, so no two can overlap. Every node starts at row 0, and its offsets at 0.
 */
#ifndef CLN_OPS_PACKED_H
#define CLN_OPS_PACKED_H

#include "ops/ops.h"

#define PACKED_MARK "Colonnade " CLN_VERSION

enum { PACKED_ALIGNMENT = 64 };

typedef struct packed_preface {
  char mark[24];
  int64_t header_bytes, total_bytes;
  int64_t rows, columns;
} packed_preface;

typedef struct packed_field {
  int64_t name_size;
  int64_t metadata_size; /* 0 for none. */
  int64_t required;
} packed_field;

typedef struct packed_type {
  int32_t id, precision, scale, unit, list_size, index, ordered, large, child_count, zone_size;
} packed_type;

typedef struct packed_node {
  int64_t length;
  int64_t span; /* The bytes or elements that its offsets reach. */
  int32_t has_validity, offset_width;
} packed_node;

/* The size of one of a node's buffers before padding, or -1 if it has no such buffer. */
static inline int64_t packed_bytes(const cln_type *type, const packed_node *node, int role) {
  if (role == BUFFER_VALIDITY) return node->has_validity ? bitmap_bytes(node->length) : -1;
  if (role == BUFFER_OFFSETS)
    return type_has_offsets(type) ? (node->length + 1) * node->offset_width : -1;
  if (type->physical == PHYSICAL_BIT) return bitmap_bytes(node->length);
  if (type->physical == PHYSICAL_BYTES) return node->span;
  const int width = physical_width(type->physical);
  return width ? width * node->length : -1;
}

#endif
