/* Spells a nested or 128-bit key as bytes that order as the comparer orders the key. Each value
 * starts with a mark, and each list, struct and string ends with one that is lower than any. */
#ifndef CLN_ROW_ORDER_KEY_BYTES_H
#define CLN_ROW_ORDER_KEY_BYTES_H

#include "row/kernel.h"
#include "row/keys.h"

enum { MARK_END, MARK_LOW_NULL, MARK_VALUE, MARK_HIGH_NULL };

typedef struct byte_writer {
  uint8_t *out; /* NULL only counts. */
  int64_t size;
} byte_writer;

/* The low `count` bytes of `word`, highest first. */
ROW_FN void write_bytes(byte_writer *writer, uint64_t word, int count) {
  for (int i = 0; writer->out && i < count; i++)
    writer->out[writer->size + i] = (uint8_t)(word >> 8 * (count - 1 - i));
  writer->size += count;
}

ROW_FN void write_leaf(byte_writer *writer, const key_node *node, int64_t row) {
  const column_view *view = &node->view;
  if (view->physical == PHYSICAL_BYTES) {
    const byte_span span = view_bytes(view, row);
    for (int64_t i = 0; i < span.size; i++) {
      write_bytes(writer, span.data[i], 1);
      if (span.data[i] == MARK_END) write_bytes(writer, MARK_VALUE, 1);
    }
    write_bytes(writer, MARK_END, 2);
  } else if (view->physical == PHYSICAL_I128) {
    const uint128 value = (uint128)view_wide(view, row);
    write_bytes(writer, (uint64_t)(value >> 64) ^ SIGN_BIT, 8);
    write_bytes(writer, (uint64_t)value, 8);
  } else {
    write_bytes(writer, ordinal_of(view_word(view, row), view->physical) - node->lowest,
                (bit_length(node->last_digit) + 7) / 8);
  }
}

ROW_COLD int64_t write_key(const key_node *nodes, int64_t row, bool nan_is_null, uint8_t *out) {
  int64_t outer[CLN_MAX_DEPTH];
  key_walk walk = walk_start(nodes, 0, row, outer);
  byte_writer writer = {out, 0};
  for (;;) {
    const key_node *node = &nodes[walk.node];
    if (view_missing(&node->view, walk.row, nan_is_null)) {
      write_bytes(&writer, node->nulls_first != node->descending ? MARK_LOW_NULL : MARK_HIGH_NULL,
                  1);
    } else {
      write_bytes(&writer, MARK_VALUE, 1);
      if (!node_is_nested(node))
        write_leaf(&writer, node, walk.row);
      else if (walk_enter(&walk))
        continue;
      else
        write_bytes(&writer, MARK_END, 1);
    }
    for (;;) {
      if (walk.node == 0) return writer.size;
      if (walk_next(&walk)) break;
      write_bytes(&writer, MARK_END, 1);
    }
  }
}

/* Stores the low half of a 128-bit key, and returns whether that loses anything. */
typedef struct narrow_key_args {
  row_job job;
  column_view view;
  int64_t *out;
} narrow_key_args;

ROW_FN int64_t narrow_key_row(const narrow_key_args *args, int64_t row) {
  const int128 value = view_wide(&args->view, row);
  args->out[row] = (int64_t)value;
  return !wide_fits(value, PHYSICAL_I64) && view_valid(&args->view, row);
}

/* Measures each row of one key column into `sizes`, or else writes it to the strings `out`. */
typedef struct key_bytes_args {
  row_job job;
  row_keys keys;
  int64_t *sizes;
  column_view out;
} key_bytes_args;

ROW_FN int64_t key_bytes_row(const key_bytes_args *args, int64_t row) {
  uint8_t *out = args->sizes ? NULL : (uint8_t *)args->out.values + view_start(&args->out, row);
  const int64_t size = write_key(key_nodes(&args->keys), row, args->keys.nan_is_null, out);
  if (args->sizes) args->sizes[row] = size;
  return size;
}

#endif
