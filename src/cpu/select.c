/* Counts and lists the set rows of masks. */
#include "cpu/select.h"

#include "cpu/primitives.h"

enum { COUNT_TILE_BITS = 1 << 21, CHUNK_ROWS = 1 << 12, MASKS_AHEAD = 8 };

/* Both bitmaps share an offset, so they need no shifting. */
CPU_CLONES static int64_t count_rows(const row_mask *mask, int64_t begin, int64_t end) {
  const uint8_t *a = mask->bits ? mask->bits : mask->validity;
  const uint8_t *b = mask->validity ? mask->validity : a;
  if (!a) return end - begin;
  begin += mask->offset, end += mask->offset;
  int64_t at = min_i64(end, round_up(begin, 8));
  int64_t ones = count_ones(load_bits(a, begin, at) & load_bits(b, begin, at));
  const int64_t words = (end - at) / 64, first_byte = at / 8;
  for (int64_t i = 0; i < words; i++)
    ones +=
        count_ones(load_host_word(a + first_byte + 8 * i) & load_host_word(b + first_byte + 8 * i));
  at += 64 * words;
  return ones + count_ones(load_bits(a, at, end) & load_bits(b, at, end));
}

int64_t cpu_count_rows(const row_mask *mask, int64_t begin, int64_t end) {
  return count_rows(mask, begin, end);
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

/* Most of the time would go in waiting for each mask's first line. */
static void count_short_ranges(const count_work *work, int64_t count) {
  for (int64_t mask = 0, job = 0; mask < count; mask++)
    for (int64_t i = 0; i < work->range_count; i++, job++) {
      const cln_range range =
          work->ranges ? work->ranges[i] : (cln_range){0, work->masks[mask].rows};
      const row_mask *coming = &work->masks[min_i64(mask + MASKS_AHEAD, count - 1)];
      if (coming->bits) {
        __builtin_prefetch(coming->bits + (coming->offset + range.begin) / 8);
        __builtin_prefetch(coming->bits + (coming->offset + range.end) / 8);
      }
      work->counts[job] = count_rows(&work->masks[mask], range.begin, range.end);
    }
}

cln_status cpu_count_bits(call_scope *call, const row_mask *masks, int64_t count,
                          const cln_range *ranges, int64_t range_count, const int64_t **out) {
  call_count_launch(call);
  count_work work = {masks, ranges, ranges ? range_count : 1, NULL};
  const int64_t jobs = count * work.range_count;
  int64_t *lengths = NULL, bits = 0;
  CALL_ARRAY(call, work.counts, jobs);
  CALL_ARRAY(call, lengths, jobs);
  for (int64_t mask = 0, job = 0; mask < count; mask++)
    for (int64_t i = 0; i < work.range_count; i++, job++) {
      const cln_range range = ranges ? ranges[i] : (cln_range){0, masks[mask].rows};
      bits += lengths[job] = range.end - range.begin;
    }
  *out = work.counts;
  if (bits <= cpu_tile_size(call, COUNT_TILE_BITS)) {
    count_short_ranges(&work, count);
    return CLN_OK;
  }
  return cpu_for_jobs(call, lengths, sizeof *lengths, jobs, cpu_tile_size(call, COUNT_TILE_BITS),
                      count_range_tile, &work);
}

static void count_chunks_tile(const void *shared, cpu_tile tile) {
  const mask_index *index = shared;
  for (int64_t first = tile.begin; first < tile.end; first += index->chunk_rows)
    index->ranks[first / index->chunk_rows] =
        count_rows(&index->mask, first, min_i64(tile.end, first + index->chunk_rows));
}

cln_status cpu_index_mask(call_scope *call, const row_mask *mask, mask_index *out) {
  *out = (mask_index){.mask = *mask, .chunk_rows = cpu_tile_size(call, CHUNK_ROWS)};
  out->chunks = ceil_div(mask->rows, out->chunk_rows);
  CALL_ARRAY(call, out->ranks, out->chunks);
  cpu_for_tiles(call, mask->rows, cpu_tile_size(call, COUNT_TILE_BITS), count_chunks_tile, out);
  out->total = cpu_counts_to_starts(out->ranks, out->chunks);
  return CLN_OK;
}

mask_cursor cpu_seek_rank(const mask_index *index, int64_t rank) {
  const int64_t chunk = row_of_position(index->ranks, 8, 0, index->chunks - 1, rank);
  int64_t skip = rank - index->ranks[chunk], word = chunk * index->chunk_rows / 64;
  uint64_t bits = mask_word(&index->mask, word);
  for (; count_ones(bits) <= skip; bits = mask_word(&index->mask, ++word)) skip -= count_ones(bits);
  for (; skip; skip--) bits &= bits - 1;
  return (mask_cursor){word, bits};
}

/* The places of the set bits of each byte. */
static _Alignas(CACHE_LINE) int64_t places_of_byte[256][8];

__attribute__((constructor)) static void fill_places(void) {
  for (uint64_t byte = 0; byte < 256; byte++) {
    int64_t *place = places_of_byte[byte];
    for (uint64_t bits = byte; bits; bits &= bits - 1) *place++ = trailing_zeros(bits);
  }
}

/* Writes eight numbers for each byte, and moves on by as many as were meant. */
ROW_FN void list_word(uint64_t bits, int64_t first, int64_t *restrict rows) {
  for (int64_t at = 0; at < 64; at += 8, bits >>= 8) {
    const int64_t *places = places_of_byte[bits & 0xFF];
#pragma omp simd
    for (int i = 0; i < 8; i++) rows[i] = first + at + places[i];
    rows += count_ones(bits & 0xFF);
  }
}

CPU_CLONES static void list_rows(row_mask mask, mask_cursor *cursor, int64_t count, int64_t *rows) {
  int64_t word = cursor->word, at = 0;
  uint64_t bits = cursor->bits;
  for (;; bits = mask_word(&mask, ++word)) {
    if (!bits) continue;
    list_word(bits, word * 64, rows + at);
    at += count_ones(bits);
    if (at >= count) break;
  }
  *cursor = (mask_cursor){word, bits & ~low_bits((int)(rows[count - 1] % 64) + 1)};
}

void cpu_list_rows(const row_mask *mask, mask_cursor *cursor, int64_t count, int64_t *rows) {
  list_rows(*mask, cursor, count, rows);
}

cln_status cpu_select(call_scope *call, const row_mask *mask, void *out, int32_t width,
                      int64_t *count) {
  const take_job numbers = {.kind = TAKE_ROWS, .out = out, .width = width};
  return cpu_take(call, &(take_batch){{.mask = mask, .selected = count}, &numbers, 1}, 1);
}
