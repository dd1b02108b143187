#include "cpu/blocks.h"
#include "cpu/each_row.h"
#include "cpu/stream.h"

enum { SPANS_AHEAD = 32, STAGED_SPANS = 64 };

typedef enum layout_kernel { LAYOUT_KERNELS(KERNEL_ID) } layout_kernel;

LAYOUT_KERNELS(DEFINE_ROWS)

ROW_FN void measure_and_fetch(measure_spans_args args, int map_width, cpu_tile tile) {
  args.map.width = map_width;
  args.view.offset_width = args.length_width = 4;
  args.view.physical = PHYSICAL_BYTES;
  args.outer = false;
  const int32_t *offsets = (const int32_t *)args.view.offsets + args.view.offset;
  const bool streams = args.job.rows * (8 + 4) > STREAMED_BYTES;
  _Alignas(CACHE_LINE) int64_t starts[STAGED_SPANS];
  _Alignas(CACHE_LINE) int32_t lengths[STAGED_SPANS];
  int64_t total = 0;
  for (int64_t first = tile.begin; first < tile.end; first += STAGED_SPANS) {
    const int64_t count = min_i64(STAGED_SPANS, tile.end - first),
                  ahead = min_i64(SPANS_AHEAD, tile.end - first - count);
    measure_spans_args part = args;
    part.map.indices = (const char *)args.map.indices + first * map_width;
    part.starts = streams ? starts : args.starts + first;
    part.lengths = streams ? lengths : (int32_t *)args.lengths + first;
    for (int64_t i = 0; i < count; i++) {
      __builtin_prefetch(offsets + source_row(&part.map, i + ahead));
      total += measure_spans_row(&part, i);
    }
    if (!streams) continue;
    stream_bytes(args.starts + first, starts, (size_t)count * sizeof *starts);
    stream_bytes((int32_t *)args.lengths + first, lengths, (size_t)count * sizeof *lengths);
  }
  stream_finish();
  cpu_add(args.job.total, total);
}

/* A gather of strings or lists reads their offsets at random, and wants only the total. */
ROW_FN bool measure_gathered_spans(const measure_spans_args *args, cpu_tile tile) {
  if (!args->map.indices || !args->starts || !args->view.offsets || args->view.offset_width != 4 ||
      args->length_width != 4 || args->outer || args->job.bits || args->job.zeros)
    return false;
  measure_spans_args gapless = *args;
  gapless.view.validity = NULL;
  if (args->map.width == 4 && !args->view.validity)
    measure_and_fetch(gapless, 4, tile);
  else if (args->map.width == 4)
    measure_and_fetch(*args, 4, tile);
  else
    measure_and_fetch(*args, 8, tile);
  return true;
}

ROW_FN bool check_widened_indices(const check_indices_args args, cpu_tile tile) {
  row_tally tally = {.fault = -1};
  uint64_t room[BLOCK_ROWS], checked[BLOCK_ROWS];
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    const int64_t count = min_i64(BLOCK_ROWS, tile.end - first), row = args.view.offset + first;
    const uint64_t *indices = cpu_widen(&args.view, first, count, room);
    for (int64_t at = 0; at < count; at += 64) {
      const uint64_t valid = load_bits(args.view.validity, row + at, row + count);
      uint64_t inside = 0;
      for (int64_t i = 0; i < 64; i++) {
        const uint64_t fits = has_bit(valid, i) & (indices[at + i] < (uint64_t)args.limit);
        checked[at + i] = indices[at + i] | (fits - 1);
        inside |= bit_if(fits, i);
      }
      tally_word(&args.job, &tally, first + at, inside, valid & ~inside);
    }
    if (args.out) store_words(checked, count, args.width, (char *)args.out + first * args.width);
  }
  tally.total = tally.ones;
  tally_report(&args.job, &tally, tile);
  return true;
}

/* A null row looks up the first code, so that no row branches. */
ROW_FN void remap_as(const remap_indices_args args, int width, cpu_tile tile) {
  const int32_t *codes = (const int32_t *)args.codes.values + args.codes.offset;
  row_tally tally = {.fault = -1};
  uint64_t room[64];
  for (int64_t first = tile.begin; first < tile.end; first += 64) {
    const int64_t count = min_i64(64, tile.end - first), at = args.view.offset + first;
    const uint64_t *indices = cpu_widen(&args.view, first, count, room),
                   valid = load_bits(args.view.validity, at, at + count);
    for (int64_t i = 0; i < 64; i++) room[i] = indices[i] & -has_bit(valid, i);
    for (int64_t i = 0; i < count; i++)
      store_integer(args.out, width, first + i, valid ? (uint64_t)codes[room[i]] : 0);
    tally_word(&args.job, &tally, first, valid, 0);
  }
  tally_report(&args.job, &tally, tile);
}

ROW_FN bool remap_to_full_codes(remap_indices_args args, cpu_tile tile) {
  if (args.codes.validity || args.codes.physical != PHYSICAL_I32) return false;
  IF_AMONG(args.width, 1, 2, 4, remap_as(args, args.width, tile); return true);
  return false;
}

/* Adds a flat column's digits, which take `bits` bits after `used` others. */
ROW_FN void add_sort_digits(const key_node node, bool real, bool nan_is_null, int bits, int used,
                            cpu_tile block, uint64_t *restrict out) {
  const int64_t count = block.end - block.begin, first = node.view.offset + block.begin;
  uint64_t room[BLOCK_ROWS];
  const uint64_t *words = cpu_widen(&node.view, block.begin, count, room);
  const uint64_t null = (uint64_t)directed_digit(&node, true, 0),
                 least = (uint64_t)directed_digit(&node, false, 0),
                 flip = -(uint64_t)node.descending;
  for (int64_t at = 0; at < count; at += 64) {
    uint64_t valid = load_bits(node.view.validity, first + at, first + count);
    if (real && nan_is_null) valid &= ~find_nans(words + at);
    for (int64_t i = 0; i < 64; i++) {
      const uint64_t number = ordinal_in(&node.view, real, words[at + i]) - node.lowest;
      out[at + i] |=
          (has_bit(valid, i) ? least + ((number ^ flip) - flip) : null) << (64 - bits) >> used;
    }
  }
}

/* Flat keys go a column at a time. Nothing is gathered from what this kernel returns. */
ROW_FN bool make_flat_sort_words(const sort_word_args *args, cpu_tile tile) {
  const key_node *nodes = key_nodes(&args->keys);
  int columns = 0;
  for (int used = 0; columns < args->keys.node_count && used < 64; columns++) {
    if (!fits_word(nodes[columns].view.physical) || sort_digit_bits(&nodes[columns]) > 64)
      return false;
    used += sort_digit_bits(&nodes[columns]);
  }
  for (; tile.begin < tile.end; tile.begin += BLOCK_ROWS) {
    const cpu_tile block = {.begin = tile.begin, .end = min_i64(tile.end, tile.begin + BLOCK_ROWS)};
    uint64_t words[BLOCK_ROWS] = {0};
    for (int i = 0, used = 0; i < columns; used += sort_digit_bits(&nodes[i++])) {
      const int bits = sort_digit_bits(&nodes[i]);
      if (bits && is_float(nodes[i].view.physical))
        add_sort_digits(nodes[i], true, args->keys.nan_is_null, bits, used, block, words);
      else if (bits)
        add_sort_digits(nodes[i], false, false, bits, used, block, words);
    }
    memcpy(args->out + block.begin, words, (size_t)(block.end - block.begin) * sizeof *words);
  }
  return true;
}

ROW_FN bool run_common_layouts(layout_kernel kernel, const void *args, cpu_tile tile) {
  if (kernel == KERNEL_measure_spans) return measure_gathered_spans(args, tile);
  if (kernel == KERNEL_sort_word) return make_flat_sort_words(args, tile);
  if (kernel == KERNEL_check_indices)
    return check_widened_indices(*(const check_indices_args *)args, tile);
  return kernel == KERNEL_remap_indices &&
         remap_to_full_codes(*(const remap_indices_args *)args, tile);
}

#define DEFINE_LAYOUT_TILE(name) DEFINE_TILE(name, run_common_layouts)
LAYOUT_KERNELS(DEFINE_LAYOUT_TILE)
