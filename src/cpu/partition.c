/* A counting sort by part. Each thread counts its share of the rows, and then moves it. */
#include "cpu/blocks.h"
#include "cpu/primitives.h"

enum { PARTS = 256 };

typedef struct partition_work {
  const row_keys *keys;
  bool by_hash;
  uint64_t base;
  int shift;
  const partition_job *jobs;
  int64_t count, shares;
  uint8_t *parts;
  int64_t *starts; /* For each part, those of the shares. */
} partition_work;

static void classify_tile(const void *shared, cpu_tile tile) {
  const partition_work work = *(const partition_work *)shared;
  int64_t counts[PARTS] = {0};
  key_block block;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    cpu_read_keys(work.keys, first, tile.end, &block);
    uint8_t *parts = memset(work.parts + first, 0, (size_t)block.count);
    FOR_SET_BITS(i, block.present, block.count) {
      const uint64_t word =
          work.by_hash ? key_hash(work.keys, work.keys->form, block.words[i]) : block.words[i];
      parts[i] = (uint8_t)((word - work.base) >> work.shift);
    }
    for (int64_t i = 0; i < block.count; i++) counts[parts[i]]++;
  }
  for (int part = 0; part < PARTS; part++)
    work.starts[part * work.shares + tile.index] = counts[part];
}

ROW_FN void move_rows(const partition_work *work, partition_job job, int64_t width, cpu_tile tile) {
  int64_t next[PARTS];
  for (int part = 0; part < PARTS; part++)
    next[part] = work->starts[part * work->shares + tile.index];
  const uint8_t *parts = work->parts;
  for (int64_t row = tile.begin; row < tile.end; row++) {
    const int64_t to = next[parts[row]]++;
    if (job.values)
      memcpy((char *)job.out + to * width, (const char *)job.values + row * width, (size_t)width);
    else
      store_integer(job.out, (int)width, to, (uint64_t)row);
  }
}

static void move_tile(const void *shared, cpu_tile tile) {
  const partition_work *work = shared;
  for (const partition_job *job = work->jobs; job < work->jobs + work->count; job++) {
    switch (job->width) {
    case 4: move_rows(work, *job, 4, tile); break;
    case 8: move_rows(work, *job, 8, tile); break;
    default: move_rows(work, *job, job->width, tile); break;
    }
  }
}

cln_status cpu_partition(call_scope *call, const row_keys *keys, bool by_hash, uint64_t base,
                         int shift, const partition_job *jobs, int64_t count) {
  call_count_launch(call);
  const int64_t size = cpu_share_size(call, keys->rows, TILE_ROWS);
  partition_work work = {keys, by_hash, base, shift, jobs, count, ceil_div(keys->rows, size),
                         NULL, NULL};
  CALL_ARRAY(call, work.starts, PARTS * work.shares);
  TRY(call_memory(call, keys->rows, 1, &work.parts));
  cpu_for_tiles(call, keys->rows, size, classify_tile, &work);
  cpu_counts_to_starts(work.starts, PARTS * work.shares);
  cpu_for_tiles(call, keys->rows, size, move_tile, &work);
  call_free(call, work.parts);
  return CLN_OK;
}
