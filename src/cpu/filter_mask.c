/* Indices that rise, as those of many joins do, are a filter. This turns them into its mask. */
#include "cpu/compress.h"
#include "cpu/moves.h"
#include "cpu/primitives.h"

enum { LEAST_ROWS = 1024, LOOKED_AT_FIRST = 256 };

typedef struct mask_work {
  const row_map *map;
  uint64_t *bits;
  int64_t *misfits;
} mask_work;

/* Whether the indices rise from the one before the tile, and stay in range. */
ROW_FN bool indices_rise(const row_map *map, int width, cpu_tile tile) {
  int64_t falls = 0;
  for (int64_t at = max_i64(1, tile.begin); at < tile.end; at++)
    falls |= load_index(map->indices, width, at) <= load_index(map->indices, width, at - 1);
  return !falls && load_index(map->indices, width, tile.begin) >= 0 &&
         load_index(map->indices, width, tile.end - 1) < map->source_rows;
}

/* A tile shares only its first and last word with others, unless the mask is to be dropped. */
ROW_FN void mark_indices(const void *indices, int width, cpu_tile tile, uint64_t *bits) {
  int64_t at = tile.begin, end = tile.end;
  for (int side = 0; side < 2 && at < end; side++) {
    const int64_t word = load_index(indices, width, side ? end - 1 : at) / 64;
    uint64_t held = 0;
    while (at < end && load_index(indices, width, side ? end - 1 : at) / 64 == word)
      held |= 1ULL << load_index(indices, width, side ? --end : at++) % 64;
    __atomic_fetch_or(&bits[word], held, __ATOMIC_RELAXED);
  }
  for (uint64_t held = 0, previous = 0; at < end; at++) {
    const uint64_t row = (uint64_t)load_index(indices, width, at);
    held = (held & -(uint64_t)((row ^ previous) < 64)) | 1ULL << row % 64;
    __atomic_store_n(&bits[row / 64], held, __ATOMIC_RELAXED);
    previous = row;
  }
}

CPU_CLONES static void mask_tile(const void *shared, cpu_tile tile) {
  const mask_work *work = shared;
  const row_map map = *work->map;
  if (__atomic_load_n(work->misfits, __ATOMIC_RELAXED)) return;
  if (map.width == 4 && indices_rise(&map, 4, tile))
    mark_indices(map.indices, 4, tile, work->bits);
  else if (map.width == 8 && indices_rise(&map, 8, tile))
    mark_indices(map.indices, 8, tile, work->bits);
  else
    cpu_add(work->misfits, 1);
}

cln_status cpu_prefer_mask(call_scope *call, row_map *map) {
  const cpu_tile start = {.end = cpu_tile_size(call, LOOKED_AT_FIRST)};
  if (map->rows < cpu_tile_size(call, LEAST_ROWS) ||
      !cpu_can_compress(call, map->rows, map->source_rows) || !indices_rise(map, map->width, start))
    return CLN_OK;
  const int64_t words = ceil_div(map->source_rows, 64);
  int64_t misfits = 0;
  mask_work work = {map, NULL, &misfits};
  TRY(call_memory(call, words, sizeof *work.bits, &work.bits));
  cpu_set_bytes(call, work.bits, 0, (size_t)words * sizeof *work.bits);
  cpu_for_tiles(call, map->rows, cpu_tile_size(call, TILE_ROWS), mask_tile, &work);
  if (misfits) return CLN_OK;
  row_mask *mask = NULL;
  CALL_ARRAY(call, mask, 1);
  *mask = (row_mask){.bits = (const uint8_t *)work.bits, .rows = map->source_rows};
  if (map->fault) *map->fault = -1;
  *map = (row_map){.mask = mask, .rows = map->rows, .source_rows = mask->rows, .ascending = true};
  return CLN_OK;
}
