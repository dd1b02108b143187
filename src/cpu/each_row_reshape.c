#include "cpu/each_row.h"
#include "reshape_backend.h"

/* For kernels that return nothing: no tally, and tiles of `size` rows, an expression of `jobs`. */
#define DEFINE_PLAIN_LOOP(name, size)                                                     \
  CPU_CLONES static void name##_tile(const void *jobs, cpu_tile tile) {                   \
    const name##_args args = ((const name##_args *)jobs)[tile.job];                       \
    for (int64_t row = tile.begin; row < tile.end; row++) (void)name##_row(&args, row);   \
  }                                                                                       \
  cln_status cpu_rows_##name(call_scope *call, const void *jobs, int64_t count) {         \
    return cpu_for_jobs(call, &((const row_job *)jobs)->rows, sizeof(name##_args), count, \
                        cpu_tile_size(call, size), name##_tile, jobs);                    \
  }

/* Tiles for jobs whose rows each read a whole chunk of columns. */
static int64_t chunk_tile(const chunked_columns *columns) {
  return round_up(4L * TILE_ROWS / (columns->rows / columns->chunks + 16) + 1, 64);
}

DEFINE_PLAIN_LOOP(grid_numbers, TILE_ROWS)
DEFINE_PLAIN_LOOP(one_hot, TILE_ROWS / 64)
DEFINE_PLAIN_LOOP(read_doubles, TILE_ROWS)
DEFINE_PLAIN_LOOP(merge_partials, TILE_ROWS / MERGED_AT_ONCE)
DEFINE_PLAIN_LOOP(finish_pairs, TILE_ROWS)
DEFINE_PLAIN_LOOP(pair_moments, chunk_tile(&((const pair_moments_args *)jobs)->columns))
DEFINE_PLAIN_LOOP(tile_products, chunk_tile(&((const tile_products_args *)jobs)->columns))
DEFINE_ROW_LOOP(is_whole)
