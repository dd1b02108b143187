/* Counts and lists the set rows of masks. */
#include "cpu/primitives.h"

enum { COUNT_TILE_BITS = 1 << 21, SELECT_TILE_ROWS = 1 << 17 };

ROW_FN uint64_t whole_word(const uint8_t *bits, int64_t byte) {
  uint64_t word;
  memcpy(&word, bits + byte, sizeof word);
  return word;
}

/* Set rows from `begin` to `end`. Both bitmaps share an offset, so they need no shifting. */
CPU_CLONES static int64_t count_rows(const row_mask *mask, int64_t begin, int64_t end) {
  const uint8_t *a = mask->bits ? mask->bits : mask->validity;
  const uint8_t *b = mask->validity ? mask->validity : a;
  if (!a) return end - begin;
  begin += mask->offset, end += mask->offset;
  int64_t at = min_i64(end, round_up(begin, 8));
  int64_t ones = count_ones(load_bits(a, begin, at) & load_bits(b, begin, at));
  const int64_t words = (end - at) / 64, first_byte = at / 8;
  for (int64_t i = 0; i < words; i++)
    ones += count_ones(whole_word(a, first_byte + 8 * i) & whole_word(b, first_byte + 8 * i));
  at += 64 * words;
  return ones + count_ones(load_bits(a, at, end) & load_bits(b, at, end));
}

typedef struct count_work {
  const row_mask *masks;
  const cln_range *ranges;
  int64_t range_count;
  int64_t *counts;
} count_work;

static void count_range_tile(const void *shared, cpu_tile tile) {
  const count_work *work = shared;
  const int64_t first = work->ranges ? work->ranges[tile.job % work->range_count].begin : 0;
  cpu_add(&work->counts[tile.job], count_rows(&work->masks[tile.job / work->range_count],
                                              first + tile.begin, first + tile.end));
}

cln_status cpu_count_bits(call_scope *call, const row_mask *masks, int64_t count,
                          const cln_range *ranges, int64_t range_count, const int64_t **out) {
  call_count_launch(call);
  count_work work = {masks, ranges, ranges ? range_count : 1, NULL};
  const int64_t jobs = count * work.range_count;
  int64_t *lengths = NULL;
  CALL_ARRAY(call, work.counts, jobs);
  CALL_ARRAY(call, lengths, jobs);
  for (int64_t mask = 0; mask < count; mask++)
    for (int64_t i = 0; i < work.range_count; i++)
      lengths[mask * work.range_count + i] =
          ranges ? ranges[i].end - ranges[i].begin : masks[mask].rows;
  *out = work.counts;
  return cpu_for_jobs(call, lengths, sizeof *lengths, jobs, cpu_tile_size(call, COUNT_TILE_BITS),
                      count_range_tile, &work);
}

typedef struct select_work {
  row_mask mask;
  void *out;
  int64_t *starts; /* Of each tile's output, and one more. */
  int32_t width;
} select_work;

static void count_tile(const void *shared, cpu_tile tile) {
  const select_work *work = shared;
  work->starts[tile.index] = count_rows(&work->mask, tile.begin, tile.end);
}

/* While the tile has room, writes eight numbers at a time whether or not the word has so many,
 * which leaves few branches to mispredict. */
ROW_FN void list_rows(const select_work *work, cpu_tile tile, int width) {
  const row_mask mask = work->mask;
  void *out = work->out;
  int64_t at = work->starts[tile.index];
  const int64_t end = work->starts[tile.index + 1];
  for (int64_t first = tile.begin; at < end; first += 64) {
    uint64_t word = mask_word(&mask, first / 64);
    const int64_t next = at + count_ones(word);
    for (; word && at + 8 <= end; at += 8)
      for (int i = 0; i < 8; i++, word &= word - 1)
        store_integer(out, width, at + i, (uint64_t)(first + trailing_zeros(word | SIGN_BIT)));
    for (; word; word &= word - 1)
      store_integer(out, width, at++, (uint64_t)(first + trailing_zeros(word)));
    at = next;
  }
}

CPU_CLONES static void list_tile(const void *shared, cpu_tile tile) {
  const select_work *work = shared;
  if (work->width == 4)
    list_rows(work, tile, 4);
  else
    list_rows(work, tile, 8);
}

cln_status cpu_select(call_scope *call, const row_mask *mask, void *out, int32_t width,
                      int64_t *count) {
  call_count_launch(call);
  const int64_t size = cpu_tile_size(call, SELECT_TILE_ROWS), tiles = ceil_div(mask->rows, size);
  select_work work = {*mask, out, NULL, width};
  CALL_ARRAY(call, work.starts, tiles + 1);
  cpu_for_tiles(call, mask->rows, size, count_tile, &work);
  const int64_t total = cpu_counts_to_starts(work.starts, tiles + 1);
  cpu_for_tiles(call, mask->rows, size, list_tile, &work);
  if (count) *count = total;
  return CLN_OK;
}
