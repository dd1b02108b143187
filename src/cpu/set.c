/* Sets of keys: a bitmap where exact words span a small range, and otherwise a hash table. */
#include <stdlib.h>

#include "cpu/primitives.h"
#include "cpu/table.h"

enum { BITMAP_BITS_PER_KEY = 32, SMALL_BITMAP_BITS = 1 << 18, FORCED_BITMAP_BITS = 1 << 24 };

typedef struct key_set {
  object header;
  object *memory; /* Of the table or the bitmap. The set may outlive its call. */
  hash_table table;
  uint64_t *bitmap; /* NULL for a table. Bit `span` is clear, and stands for all other words. */
  uint64_t flip, lowest, span;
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
  word_range *ranges;
  int64_t bitmap_words, copies;
  uint64_t widest; /* The greatest span that a bitmap may have. */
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

/* Each tile fills a bitmap of its own. */
CPU_CLONES static void mark_tile(const void *shared, cpu_tile tile) {
  const build_work *work = shared;
  const key_set set = *work->set;
  uint64_t *bitmap = set.bitmap + tile.index * work->bitmap_words;
  memset(bitmap, 0, (size_t)work->bitmap_words * sizeof *bitmap);
  key_block block;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    cpu_read_keys(work->keys, first, tile.end, &block);
    FOR_SET_BITS(i, block.present, block.count) {
      const uint64_t place = bitmap_place(&set, block.words[i]);
      bitmap[place / 64] |= 1ULL << place % 64;
    }
  }
}

static void merge_bitmaps_tile(const void *shared, cpu_tile tile) {
  const build_work work = *(const build_work *)shared;
  uint64_t *bitmap = work.set->bitmap;
  for (int64_t copy = 1; copy < work.copies; copy++)
    for (int64_t i = tile.begin; i < tile.end; i++)
      bitmap[i] |= bitmap[copy * work.bitmap_words + i];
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
  cpu_for_tiles(call, rows, size, mark_tile, work);
  cpu_for_tiles(call, work->bitmap_words, TILE_ROWS, merge_bitmaps_tile, work);
  return CLN_OK;
}

static void insert_tile(const void *shared, cpu_tile tile) {
  const build_work *work = shared;
  key_block block;
  table_search search;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    cpu_read_keys(work->keys, first, tile.end, &block);
    cpu_table_insert(&work->set->table, work->keys, &block, &search);
  }
}

static void destroy_set(object *set) {
  object_release(((key_set *)set)->memory);
  free(set);
}

cln_status cpu_build_set(call_scope *call, const row_keys *keys, object **out) {
  call_count_launch(call);
  key_set *set = call_object(call, sizeof *set, destroy_set);
  if (!set) return CLN_OUT_OF_MEMORY;
  *out = &set->header;
  if (keys->form != KEYS_PACKED && is_signed(keys->few[0].view.physical))
    set->flip = keys->form == KEYS_WORD32 ? 1ULL << 31 : SIGN_BIT;
  const int64_t plan = call->context->forced.plan;
  build_work work = {.keys = keys, .set = set};
  work.widest = (uint64_t)max_i64(BITMAP_BITS_PER_KEY * keys->rows,
                                  plan == PLAN_DIRECT ? FORCED_BITMAP_BITS : SMALL_BITMAP_BITS);
  if (!form_is_hashed(keys->form) && plan <= PLAN_DIRECT) TRY(measure_range(call, &work));
  if (set->span) return build_bitmap(call, &work);
  TRY(cpu_table_create(call, keys->rows, keys->rows, 0, &set->table));
  set->memory = object_retain(&set->table.buffer->header);
  cpu_for_tiles(call, keys->rows, cpu_tile_size(call, TILE_ROWS), insert_tile, &work);
  return CLN_OK;
}

typedef struct probe_work {
  const key_set *set;
  const row_keys *build, *keys;
  probe_rule rule;
  uint64_t *out;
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

CPU_CLONES static void probe_tile(const void *shared, cpu_tile tile) {
  const probe_work *work = shared;
  const key_set set = *work->set;
  const probe_rule rule = work->rule;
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
      const uint64_t bits = (search.found[at / 64] & present) | (rule.null_found ? nulls : 0) |
                            (rule.absent_found ? ~(present | nulls) : 0);
      work->out[(first + at) / 64] =
          (rule.invert ? ~bits : bits) & load_bits(NULL, at, block.count);
    }
  }
}

cln_status cpu_probe_set(call_scope *call, const object *set, const row_keys *build,
                         const row_keys *keys, probe_rule rule, uint8_t *out) {
  call_count_launch(call);
  cpu_for_tiles(call, keys->rows, cpu_tile_size(call, TILE_ROWS), probe_tile,
                &(probe_work){(const key_set *)set, build, keys, rule, (uint64_t *)out});
  return CLN_OK;
}
