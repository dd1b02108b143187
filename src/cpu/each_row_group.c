#include "cpu/blocks.h"
#include "cpu/each_row.h"

typedef enum group_kernel { GROUP_KERNELS(KERNEL_ID) } group_kernel;

GROUP_KERNELS(DEFINE_ROWS)

/* The keys are packed column by column. Nothing is gathered from what this kernel returns. */
ROW_FN bool pack_blocks(direct_id_args args, cpu_tile tile) {
  args.keys.form = KEYS_PACKED;
  key_block block;
  for (; tile.begin < tile.end; tile.begin += BLOCK_ROWS) {
    cpu_read_keys(&args.keys, tile.begin, tile.end, &block);
    for (int64_t at = 0; at < block.count; at += 64) {
      const uint64_t present = block.present[at / 64], nulls = block.nulls[at / 64];
      for (int64_t i = 0; present != ~0ULL && i < 64; i++)
        block.words[at + i] = direct_id_of(&args,
                                           has_bit(present, i) ? KEY_PRESENT
                                           : has_bit(nulls, i) ? KEY_NULL
                                                               : KEY_ABSENT,
                                           block.words[at + i]);
    }
    store_words(block.words, block.count, args.width, (char *)args.out + block.first * args.width);
  }
  return true;
}

/* A row without a group gets the number of the first, so that none branches. */
ROW_FN bool rank_blocks(const rank_of_group_args args, cpu_tile tile) {
  if (args.width != 4 || args.rank_width != 8 || !args.ids.groups) return false;
  row_tally tally = {.fault = -1};
  int64_t groups[BLOCK_ROWS] = {0};
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    const int64_t count = min_i64(BLOCK_ROWS, tile.end - first);
    cpu_read_groups(&args.ids, first, count, groups);
    for (int64_t at = 0; at < count; at += 64) {
      uint64_t grouped = 0;
      for (int64_t i = 0; i < 64; i++) {
        grouped |= bit_if(groups[at + i] >= 0, i);
        groups[at + i] = max_i64(0, groups[at + i]);
      }
      tally_word(&args.job, &tally, first + at, grouped & load_bits(NULL, at, count), 0);
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
      ((int32_t *)args.out)[first + i] = (int32_t)load_index(args.ranks, 8, groups[i]);
  }
  tally_report(&args.job, &tally, tile);
  return true;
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
  if (kernel == KERNEL_direct_id) return pack_blocks(*(const direct_id_args *)args, tile);
  if (kernel == KERNEL_rank_of_group) return rank_blocks(*(const rank_of_group_args *)args, tile);
  return kernel == KERNEL_finish_group &&
         finish_plain_totals(*(const finish_group_args *)args, tile);
}

#define DEFINE_GROUP_TILE(name) DEFINE_TILE(name, run_common_cases)
GROUP_KERNELS(DEFINE_GROUP_TILE)
