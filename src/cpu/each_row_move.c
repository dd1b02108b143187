#include "cpu/blocks.h"
#include "cpu/each_row.h"
#include "move_backend.h"

typedef enum move_kernel { MOVE_KERNELS(KERNEL_ID) } move_kernel;

MOVE_KERNELS(DEFINE_ROWS)

ROW_FN void hash_column(const column_view *view, const hash_scale *scale, int64_t first,
                        int64_t count, uint64_t *restrict hashes) {
  for (int64_t i = 0; i < count; i++) hashes[i] = stable_step(hashes[i], view, scale, first + i);
}

/* Null rows are hashed like the others, with no branch, and then put right. */
ROW_FN void add_column(column_view view, hash_scale scale, int64_t first, int64_t count,
                       uint64_t *restrict hashes) {
  uint64_t before[BLOCK_ROWS];
  const uint8_t *validity = view.validity;
  if (validity) memcpy(before, hashes, (size_t)count * sizeof *hashes);
  view.validity = NULL;
  if (view.physical == PHYSICAL_BYTES) {
    view.physical = PHYSICAL_BYTES;
    hash_column(&view, &scale, first, count, hashes);
  } else if (scale.exponent) {
    IF_AMONG(view.physical, PHYSICAL_I32, PHYSICAL_I64, PHYSICAL_I128,
             hash_column(&view, &scale, first, count, hashes));
  } else {
    scale.exponent = 0;
    WITH_LAYOUT(view.physical, hash_column(&view, &scale, first, count, hashes));
  }
  for (int64_t at = 0; validity && at < count; at += 64) {
    const uint64_t valid =
        load_bits(validity, view.offset + first + at, view.offset + first + count);
    for (int64_t i = 0; i < min_i64(64, count - at); i++)
      hashes[at + i] = has_bit(valid, i) ? hashes[at + i] : hash_step(before[at + i], NULL_HASH);
  }
}

/* Plain columns are hashed one at a time. Nothing is gathered from what this kernel returns. */
ROW_FN bool hash_by_column(move_kernel kernel, const void *job, cpu_tile tile) {
  if (kernel != KERNEL_hash_flat_rows) return false;
  const hash_rows_args args = *(const hash_rows_args *)job;
  for (int i = 0; i < args.node_count; i++)
    if (args.scales[i].dictionary) return false;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    const int64_t count = min_i64(BLOCK_ROWS, tile.end - first);
    uint64_t hashes[BLOCK_ROWS];
    for (int64_t i = 0; i < count; i++) hashes[i] = args.start;
    for (int i = 0; i < args.node_count; i++)
      add_column(args.nodes[i].view, args.scales[i], first, count, hashes);
    for (int64_t i = 0; i < count; i++) store_row_hash(&args, first + i, hashes[i]);
  }
  return true;
}

#define DEFINE_MOVE_TILE(name) DEFINE_TILE(name, hash_by_column)
MOVE_KERNELS(DEFINE_MOVE_TILE)
