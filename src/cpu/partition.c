/* A counting sort by part. Each thread counts its share of the rows, and then moves it. */
#include "cpu/blocks.h"
#include "cpu/moves.h"
#include "cpu/primitives.h"

typedef struct partition_work {
  const part_rule *rule; /* Or else the next four say where a row goes. */
  const row_keys *keys;
  bool by_hash;
  uint64_t base;
  int shift;
  const partition_job *jobs;
  int64_t count, shares;
  uint8_t *parts;
  int64_t *starts; /* For each part, those of the shares. */
} partition_work;

ROW_FN void classify_keys(const partition_work work, int64_t first, int64_t end) {
  key_block block;
  cpu_read_keys(work.keys, first, end, &block);
  uint8_t *parts = memset(work.parts + first, 0, (size_t)block.count);
  FOR_SET_BITS(i, block.present, block.count) {
    const uint64_t word =
        work.by_hash ? key_hash(work.keys, work.keys->form, block.words[i]) : block.words[i];
    parts[i] = (uint8_t)((word - work.base) >> work.shift);
  }
}

ROW_FN void classify_integers(const part_rule rule, int64_t first, int64_t end,
                              uint8_t *restrict parts) {
  switch (rule.view.physical) {
#define CLASSIFY(physical, type)                                                              \
  case physical:                                                                              \
    for (int64_t row = first; row < end; row++)                                               \
      parts[row] =                                                                            \
          part_of_word(&rule, load_word(rule.view.values, physical, rule.view.offset + row)); \
    break;
    INTEGER_PHYSICALS(CLASSIFY)
#undef CLASSIFY
  default: break;
  }
}

CPU_CLONES static void classify_tile(const void *shared, cpu_tile tile) {
  const partition_work work = *(const partition_work *)shared;
  int64_t counts[PASS_PARTS] = {0};
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    const int64_t end = min_i64(first + BLOCK_ROWS, tile.end);
    if (work.rule)
      classify_integers(*work.rule, first, end, work.parts);
    else
      classify_keys(work, first, end);
    for (int64_t row = first; row < end; row++) counts[work.parts[row]]++;
  }
  for (int part = 0; part < PASS_PARTS; part++)
    work.starts[part * work.shares + tile.index] = counts[part];
}

/* There are more runs of output than the processor's own prefetcher can follow. */
ROW_FN void move_rows(const partition_work *work, partition_job job, int64_t width, cpu_tile tile) {
  char *next[PASS_PARTS];
  for (int part = 0; part < PASS_PARTS; part++)
    next[part] = (char *)job.out + work->starts[part * work->shares + tile.index] * width;
  const uint8_t *parts = work->parts;
  for (int64_t row = tile.begin; row < tile.end; row++) {
    char *to = next[parts[row]];
    next[parts[row]] = to + width;
    __builtin_prefetch(to + CACHE_LINE, 1);
    if (job.values)
      memcpy(to, (const char *)job.values + row * width, (size_t)width);
    else
      store_integer(to, (int)width, 0, (uint64_t)row);
  }
}

static void move_tile(const void *shared, cpu_tile tile) {
  const partition_work *work = shared;
  for (const partition_job *job = work->jobs; job < work->jobs + work->count; job++) {
    switch (job->width) {
    case 1: move_rows(work, *job, 1, tile); break;
    case 2: move_rows(work, *job, 2, tile); break;
    case 4: move_rows(work, *job, 4, tile); break;
    case 8: move_rows(work, *job, 8, tile); break;
    default: move_rows(work, *job, 16, tile); break;
    }
  }
}

static cln_status sort_by_part(call_scope *call, int64_t rows, partition_work *work) {
  call_count_launch(call);
  const int64_t size = cpu_share_size(call, rows, TILE_ROWS);
  work->shares = ceil_div(rows, size);
  CALL_ARRAY(call, work->starts, PASS_PARTS * work->shares);
  TRY(call_memory(call, rows, 1, &work->parts));
  cpu_for_tiles(call, rows, size, classify_tile, work);
  cpu_counts_to_starts(work->starts, PASS_PARTS * work->shares);
  cpu_for_tiles(call, rows, size, move_tile, work);
  call_free(call, work->parts);
  return CLN_OK;
}

cln_status cpu_partition(call_scope *call, const row_keys *keys, bool by_hash, uint64_t base,
                         int shift, const partition_job *jobs, int64_t count) {
  partition_work work = {
      .keys = keys, .by_hash = by_hash, .base = base, .shift = shift, .jobs = jobs, .count = count};
  return sort_by_part(call, keys->rows, &work);
}

static cln_status partition_in_order(call_scope *call, const part_rule *rule,
                                     const partition_job *jobs, int64_t count, int64_t *starts) {
  partition_work work = {.rule = rule, .jobs = jobs, .count = count};
  TRY(sort_by_part(call, rule->rows, &work));
  for (int part = 0; starts && part < rule->parts; part++)
    starts[part] = work.starts[part * work.shares];
  return CLN_OK;
}

const move_backend cpu_move_backend = {partition_in_order, cpu_prefer_mask, cpu_filter_strings,
                                       cpu_overwrite};
