/* Sets of keys: a bitmap where exact words span a small range, and otherwise a hash table. A set
 * of leaders also has a row for each bit of the bitmap, or in each slot of the table. */
#include "cpu/set.h"

#include <stdlib.h>

#include "cpu/primitives.h"
#include "cpu/select.h"
#include "cpu/table.h"

enum { BITMAP_BITS_PER_KEY = 32, SMALL_BITMAP_BITS = 1 << 18, FORCED_BITMAP_BITS = 1 << 24 };
enum { CACHED_BITMAP_BITS = 1 << 24, CACHED_LEADERS = 1 << 18, MANY_SEARCHES = 1 << 30 };

typedef struct key_set {
  object header;
  object *memory; /* Of the table or the bitmap. The set may outlive its call. */
  hash_table table;
  uint64_t *bitmap; /* NULL for a table. Bit `span` is clear, and stands for all other words. */
  uint64_t flip, lowest, span;
  object *leader_memory;
  uint32_t *leaders;         /* Beside a bitmap. Only those of set bits are written. */
  int64_t present, distinct; /* Rows and keys, in a set of leaders. */
} key_set;

/* Flipping the sign bit puts small negative keys next to small positive ones. */
ROW_FN uint64_t bitmap_place(const key_set *set, uint64_t word) {
  const uint64_t place = (word ^ set->flip) - set->lowest;
  return place < set->span ? place : set->span;
}

typedef struct word_range {
  uint64_t lowest, highest;
} word_range;

typedef struct build_work {
  const row_keys *keys;
  key_set *set;
  key_set begun; /* A copy that threads can read while they count in `set`. */
  word_range *ranges;
  int64_t bitmap_words, copies;
  uint64_t widest; /* The greatest span that a bitmap may have. */
  bool with_leaders;
} build_work;

CPU_CLONES static void range_tile(const void *shared, cpu_tile tile) {
  const build_work *work = shared;
  const uint64_t flip = work->set->flip;
  uint64_t lowest = ~0ULL, highest = 0;
  key_block block;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    cpu_read_keys(work->keys, first, tile.end, &block);
    for (int64_t at = 0; at < block.count; at += 64) {
      const uint64_t present = block.present[at / 64];
      for (int64_t i = 0; i < min_i64(64, block.count - at); i++) {
        const uint64_t word = block.words[at + i] ^ flip, keep = -has_bit(present, i);
        lowest = (word | ~keep) < lowest ? word | ~keep : lowest;
        highest = (word & keep) > highest ? word & keep : highest;
      }
    }
    if (lowest <= highest && highest - lowest >= work->widest) break;
  }
  work->ranges[tile.index] = (word_range){lowest, highest};
}

/* Sets the span, or leaves it 0 if a bitmap will not do. */
static cln_status measure_range(call_scope *call, build_work *work) {
  const int64_t rows = work->keys->rows, size = cpu_share_size(call, rows, TILE_ROWS);
  CALL_ARRAY(call, work->ranges, ceil_div(rows, size));
  cpu_for_tiles(call, rows, size, range_tile, work);
  word_range all = {~0ULL, 0};
  for (int64_t i = 0; i < ceil_div(rows, size); i++) {
    if (work->ranges[i].lowest < all.lowest) all.lowest = work->ranges[i].lowest;
    if (work->ranges[i].highest > all.highest) all.highest = work->ranges[i].highest;
  }
  work->set->lowest = all.lowest;
  if (all.lowest <= all.highest && all.highest - all.lowest < work->widest)
    work->set->span = all.highest - all.lowest + 1;
  return CLN_OK;
}

ROW_FN int64_t count_present(const key_block *block) {
  int64_t count = 0;
  for (int64_t at = 0; at < block->count; at += 64) count += count_ones(block->present[at / 64]);
  return count;
}

/* Only a key that is new to this bitmap is written, so threads do not fight over a common one. */
ROW_FN void mark_leaders(const key_set *set, const key_block *block, uint64_t *bitmap) {
  uint16_t fresh[BLOCK_ROWS] = {0};
  int64_t count = 0;
  FOR_SET_BITS(i, block->present, block->count) {
    const uint64_t place = bitmap_place(set, block->words[i]), bits = bitmap[place / 64];
    __builtin_prefetch(&set->leaders[place]);
    bitmap[place / 64] = bits | 1ULL << place % 64;
    fresh[count] = (uint16_t)i;
    count += (int64_t)(~bits >> place % 64 & 1);
  }
  for (int64_t at = 0; at < count; at++)
    __atomic_store_n(&set->leaders[bitmap_place(set, block->words[fresh[at]])],
                     (uint32_t)(block->first + fresh[at]), __ATOMIC_RELAXED);
}

/* Each tile fills a bitmap of its own. */
CPU_CLONES static void mark_tile(const void *shared, cpu_tile tile) {
  const build_work *work = shared;
  const key_set set = work->begun;
  uint64_t *bitmap = set.bitmap + tile.index * work->bitmap_words;
  memset(bitmap, 0, (size_t)work->bitmap_words * sizeof *bitmap);
  key_block block;
  int64_t present = 0;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    cpu_read_keys(work->keys, first, tile.end, &block);
    present += count_present(&block);
    if (set.leaders) {
      mark_leaders(&set, &block, bitmap);
      continue;
    }
    FOR_SET_BITS(i, block.present, block.count) {
      const uint64_t place = bitmap_place(&set, block.words[i]);
      bitmap[place / 64] |= 1ULL << place % 64;
    }
  }
  cpu_add(&work->set->present, present);
}

static void merge_bitmaps_tile(const void *shared, cpu_tile tile) {
  const build_work work = *(const build_work *)shared;
  uint64_t *bitmap = work.set->bitmap;
  for (int64_t copy = 1; copy < work.copies; copy++)
    for (int64_t i = tile.begin; i < tile.end; i++)
      bitmap[i] |= bitmap[copy * work.bitmap_words + i];
  const row_mask merged = {.bits = (const uint8_t *)bitmap};
  if (work.with_leaders)
    cpu_add(&work.set->distinct, cpu_count_rows(&merged, tile.begin * 64, tile.end * 64));
}

static cln_status build_bitmap(call_scope *call, build_work *work) {
  work->bitmap_words = round_up((int64_t)work->set->span / 64 + 1, CACHE_LINE / 8);
  const int64_t rows = work->keys->rows,
                size = cpu_share_size(call, rows, max_i64(TILE_ROWS, work->bitmap_words));
  work->copies = ceil_div(rows, size);
  device_buffer *buffer = NULL;
  TRY(call_buffer(call, work->copies * work->bitmap_words * 8, &buffer));
  work->set->memory = object_retain(&buffer->header);
  work->set->bitmap = buffer->data;
  if (work->with_leaders) {
    TRY(call_buffer(call, (int64_t)work->set->span * 4, &buffer));
    work->set->leader_memory = object_retain(&buffer->header);
    work->set->leaders = buffer->data;
  }
  work->begun = *work->set;
  cpu_for_tiles(call, rows, size, mark_tile, work);
  cpu_for_tiles(call, work->bitmap_words, TILE_ROWS, merge_bitmaps_tile, work);
  return CLN_OK;
}

static void insert_tile(const void *shared, cpu_tile tile) {
  const build_work *work = shared;
  key_block block;
  table_search search;
  const hash_table table = work->set->table;
  int64_t present = 0, distinct = 0;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    cpu_read_keys(work->keys, first, tile.end, &block);
    cpu_table_insert(&table, work->keys, &block, &search);
    present += count_present(&block);
    distinct += search.added_count;
    for (int64_t at = 0; table.slot_shift && at < search.added_count; at++)
      table.cells[search.cells[search.added[at]] + 1] = (uint64_t)(first + search.added[at]);
  }
  cpu_add(&work->set->present, present);
  cpu_add(&work->set->distinct, distinct);
}

static void destroy_set(object *set) {
  object_release(((key_set *)set)->memory);
  object_release(((key_set *)set)->leader_memory);
  free(set);
}

static uint64_t widest_bitmap(const call_scope *call, int64_t rows, set_use use) {
  if (use.leaders && rows > UINT32_MAX) return 0;
  if (call->context->forced.plan == PLAN_DIRECT && rows < FORCED_BITMAP_BITS / 8)
    return FORCED_BITMAP_BITS;
  if (use.leaders) return most_direct_leaders(rows, use.probe_rows);
  const int64_t for_probes = min_i64(4 * use.probe_rows, CACHED_BITMAP_BITS);
  return (uint64_t)max_i64(BITMAP_BITS_PER_KEY * rows, max_i64(for_probes, SMALL_BITMAP_BITS));
}

cln_status cpu_build_for(call_scope *call, const row_keys *keys, set_use use, object **out) {
  call_count_launch(call);
  key_set *set = call_object(call, sizeof *set, destroy_set);
  if (!set) return CLN_OUT_OF_MEMORY;
  *out = &set->header;
  if (keys->form != KEYS_PACKED && is_signed(keys->few[0].view.physical))
    set->flip = keys->form == KEYS_WORD32 ? 1ULL << 31 : SIGN_BIT;
  const int64_t plan = call->context->forced.plan;
  const bool exact = !form_is_hashed(keys->form);
  build_work work = {.keys = keys,
                     .set = set,
                     .widest = widest_bitmap(call, keys->rows, use),
                     .with_leaders = use.leaders};
  if (exact && plan <= PLAN_DIRECT && work.widest) TRY(measure_range(call, &work));
  if (set->span) return build_bitmap(call, &work);
  TRY(cpu_table_create(call, keys, keys->rows, keys->rows, MANY_SEARCHES,
                       work.with_leaders && exact, &set->table));
  set->memory = object_retain(&set->table.buffer->header);
  cpu_for_tiles(call, keys->rows, cpu_tile_size(call, TILE_ROWS), insert_tile, &work);
  return CLN_OK;
}

cln_status cpu_build_set(call_scope *call, const row_keys *keys, object **out) {
  return cpu_build_for(call, keys, (set_use){0}, out);
}

typedef struct probe_work {
  const key_set *set;
  const row_keys *build, *keys;
  probe_rule rule;
  uint64_t *out;
  match_job job;
  char *leaders;   /* Each tile lists its rows' leaders from its own first row on. */
  int64_t *counts; /* Of each tile's matches. */
} probe_work;

/* Bits of rows that are not present are unspecified. */
ROW_FN void probe_bitmap(const key_set *set, const key_block *block, uint64_t *found) {
  for (int64_t at = 0; at < block->count; at += 64) {
    uint64_t bits = 0;
    for (int64_t i = 0; i < 64; i++) {
      const uint64_t place = bitmap_place(set, block->words[at + i]);
      bits |= bit_if(set->bitmap[place / 64] >> place % 64 & 1, i);
    }
    found[at / 64] = bits;
  }
}

/* Lists the leaders of a block's rows, and gives how many it listed. `search` has found them. */
ROW_FN int64_t list_leaders(const probe_work *work, const key_set *set, const key_block *block,
                            table_search *search, int width, void *out) {
  const uint64_t *cells = set->table.cells + set->table.slot_shift;
  const uint64_t row_bits = set->table.slot_shift ? ~0ULL : work->keys->row_mask;
  const uint64_t *chosen = work->out + block->first / 64;
  const bool in_place = work->job.every_row;
  if (set->bitmap && set->span > CACHED_LEADERS) FOR_SET_BITS(i, search->found, block->count)
  __builtin_prefetch(&set->leaders[bitmap_place(set, block->words[i])]);
  if (set->bitmap && all_set(search->found, block->count)) {
    for (int64_t i = 0; i < block->count; i++)
      store_integer(out, width, i, set->leaders[(block->words[i] ^ set->flip) - set->lowest]);
    return block->count;
  }
  if (in_place) memset(out, 0xFF, (size_t)(block->count * width));
  int64_t count = 0;
  if (set->bitmap && !in_place && !work->rule.null_found) {
    const key_set own = *set;
    FOR_SET_BITS(i, chosen, block->count)
    store_integer(out, width, count++, own.leaders[(block->words[i] ^ own.flip) - own.lowest]);
    return count;
  }
  FOR_SET_BITS(i, chosen, block->count) {
    const uint64_t leader = !has_bit(search->found[i / 64], i % 64) ? (uint64_t)work->job.null_match
                            : set->bitmap ? set->leaders[bitmap_place(set, block->words[i])]
                                          : cells[search->cells[i]] & row_bits;
    store_integer(out, width, in_place ? i : count, leader);
    count++;
  }
  return count;
}

CPU_CLONES static void probe_tile(const void *shared, cpu_tile tile) {
  const probe_work *work = shared;
  const key_set set = *work->set;
  const probe_rule rule = work->rule;
  int64_t count = 0;
  key_block block;
  table_search search;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    cpu_read_keys(work->keys, first, tile.end, &block);
    if (set.bitmap)
      probe_bitmap(&set, &block, search.found);
    else
      cpu_table_find(&set.table, work->build, work->keys, &block, &search);
    for (int64_t at = 0; at < block.count; at += 64) {
      const uint64_t present = block.present[at / 64], nulls = block.nulls[at / 64];
      search.found[at / 64] &= present;
      const uint64_t bits = search.found[at / 64] | (rule.null_found ? nulls : 0) |
                            (rule.absent_found ? ~(present | nulls) : 0);
      work->out[(first + at) / 64] =
          (rule.invert ? ~bits : bits) & load_bits(NULL, at, block.count);
    }
    if (!work->counts) continue;
    const int64_t at = work->job.every_row ? first : tile.begin + count;
    count += work->job.width == 4
                 ? list_leaders(work, &set, &block, &search, 4, work->leaders + at * 4)
                 : list_leaders(work, &set, &block, &search, 8, work->leaders + at * 8);
  }
  if (work->counts) work->counts[tile.index] = count;
}

cln_status cpu_probe_set(call_scope *call, const object *set, const row_keys *build,
                         const row_keys *keys, probe_rule rule, uint8_t *out) {
  call_count_launch(call);
  cpu_for_tiles(call, keys->rows, cpu_tile_size(call, TILE_ROWS), probe_tile,
                &(probe_work){.set = (const key_set *)set,
                              .build = build,
                              .keys = keys,
                              .rule = rule,
                              .out = (uint64_t *)out});
  return CLN_OK;
}

typedef struct close_work {
  const probe_work *probe;
  char *out;
} close_work;

static void close_gaps_tile(const void *shared, cpu_tile tile) {
  const close_work *work = shared;
  const int64_t *starts = work->probe->counts + tile.index, width = work->probe->job.width;
  memcpy(work->out + starts[0] * width, work->probe->leaders + tile.begin * width,
         (size_t)((starts[1] - starts[0]) * width));
}

cln_status cpu_find_leaders(call_scope *call, const object *set, const row_keys *build,
                            const row_keys *keys, match_job job, found_matches *out) {
  call_count_launch(call);
  const int64_t rows = keys->rows, size = cpu_tile_size(call, TILE_ROWS),
                tiles = ceil_div(rows, size);
  probe_work work = {.set = (const key_set *)set,
                     .build = build,
                     .keys = keys,
                     .rule.null_found = job.null_match >= 0,
                     .job = job};
  TRY(call_memory(call, ceil_div(rows, 64), 8, &work.out));
  TRY(call_buffer(call, rows * job.width, &out->build_rows));
  CALL_ARRAY(call, work.counts, tiles + 1);
  work.leaders = out->build_rows->data;
  cpu_for_tiles(call, rows, size, probe_tile, &work);
  out->count = cpu_counts_to_starts(work.counts, tiles + 1);
  out->repeats = work.set->distinct < work.set->present;
  if (job.every_row || out->count == rows) return CLN_OK;

  TRY(call_buffer(call, out->count * job.width, &out->build_rows));
  TRY(call_buffer(call, out->count * job.width, &out->probe_rows));
  cpu_for_tiles(call, rows, size, close_gaps_tile, &(close_work){&work, out->build_rows->data});
  call_free(call, work.leaders);
  const row_mask found = {.bits = (const uint8_t *)work.out, .rows = rows};
  return cpu_select(call, &found, out->probe_rows->data, job.width, NULL);
}
