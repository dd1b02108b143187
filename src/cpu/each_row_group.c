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
ROW_FN bool pack_whole_blocks(const direct_id_args *args, cpu_tile tile) {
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

ROW_FN bool rank_full_ids(rank_of_group_args args, cpu_tile tile) {
  if (args.ids.view.validity || args.width != 4 || args.rank_width != 8) return false;
  args.ids.view.validity = NULL;
  args.width = 4, args.rank_width = 8;
  IF_AMONG(args.ids.view.physical, PHYSICAL_U8, PHYSICAL_U16, PHYSICAL_U32,
           rank_of_group_rows(args, tile);
           return true);
  return false;
}

/* Counts, sums and means that come out as int64 or float64. */
ROW_FN bool finish_plain_totals(finish_group_args args, cpu_tile tile) {
  finish_rule *rule = &args.rule;
  if (args.groups.segments.physical != PHYSICAL_NULL || args.codes.values || args.wants_value ||
      rule->fold > FOLD_SUM)
    return false;
  args.groups.segments.physical = PHYSICAL_NULL;
  args.codes.values = NULL, args.wants_value = false;
  if (rule->fold == FOLD_MISSING && rule->out_physical == PHYSICAL_I64) {
    rule->fold = FOLD_MISSING, rule->out_physical = PHYSICAL_I64;
    finish_group_rows(args, tile);
  } else if (rule->fold == FOLD_SUM && rule->kind == VALUE_FLOAT &&
             rule->out_physical == PHYSICAL_F64) {
    rule->fold = FOLD_SUM, rule->kind = VALUE_FLOAT, rule->out_physical = PHYSICAL_F64;
    finish_group_rows(args, tile);
  } else if (rule->op == CLN_SUM && rule->kind == VALUE_INTEGER &&
             rule->out_physical == PHYSICAL_I64) {
    rule->fold = FOLD_SUM, rule->op = CLN_SUM, rule->kind = VALUE_INTEGER,
    rule->out_physical = PHYSICAL_I64;
    finish_group_rows(args, tile);
  } else {
    return false;
  }
  return true;
}

ROW_FN bool run_common_cases(group_kernel kernel, const void *args, cpu_tile tile) {
  if (kernel == KERNEL_direct_id) return pack_whole_blocks(args, tile);
  if (kernel == KERNEL_rank_of_group) return rank_full_ids(*(const rank_of_group_args *)args, tile);
  return kernel == KERNEL_finish_group &&
         finish_plain_totals(*(const finish_group_args *)args, tile);
}

#define DEFINE_GROUP_TILE(name) DEFINE_TILE(name, run_common_cases)
GROUP_KERNELS(DEFINE_GROUP_TILE)
