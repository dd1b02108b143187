#include "cpu/blocks.h"
#include "cpu/each_row.h"

typedef enum group_kernel { GROUP_KERNELS(KERNEL_ID) } group_kernel;

GROUP_KERNELS(DEFINE_ROWS)

ROW_FN void narrow_words(const key_block *block, int width, void *restrict out) {
  for (int64_t i = 0; i < block->count; i++)
    store_integer(out, width, block->first + i, block->words[i]);
}

/* Where every row of a block has a word, the words are the ids, and are packed column by column.
 * Nothing is gathered from what this kernel returns. */
ROW_FN bool pack_whole_blocks(group_kernel kernel, const void *job, cpu_tile tile) {
  if (kernel != KERNEL_direct_id) return false;
  const direct_id_args *args = job;
  if (args->keys.form != KEYS_PACKED) return false;
  key_block block;
  for (; tile.begin < tile.end; tile.begin += BLOCK_ROWS) {
    cpu_read_keys(&args->keys, tile.begin, tile.end, &block);
    if (!all_set(block.present, block.count)) break;
    switch (args->width) {
    case 1: narrow_words(&block, 1, args->out); break;
    case 2: narrow_words(&block, 2, args->out); break;
    case 4: narrow_words(&block, 4, args->out); break;
    default: narrow_words(&block, 8, args->out); break;
    }
  }
  if (tile.begin < tile.end) direct_id_rows(*args, tile);
  return true;
}

#define DEFINE_GROUP_TILE(name) DEFINE_TILE(name, pack_whole_blocks)
GROUP_KERNELS(DEFINE_GROUP_TILE)
