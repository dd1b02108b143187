/* Gathers. A block of the map is resolved once, into row numbers that are safe to read, and then
 * serves every node from the L1 cache. */
#include "cpu/compress.h"
#include "cpu/primitives.h"
#include "cpu/records.h"
#include "cpu/stream.h"

enum {
  BLOCK_ROWS = 1024,
  BLOCK_WORDS = BLOCK_ROWS / 64,
  LONG_RUN = 6,
  STAGED_BYTES = 512,
  TILES_PER_THREAD = 16,
  ROWS_AHEAD = 48,
  CACHED_SOURCE_ROWS = 1 << 17,
  NODES_PER_PASS = 128 /* Where the rows are too few to share among threads. */
};

typedef struct map_block {
  int64_t first, count;
  int64_t rows[BLOCK_ROWS + LIST_SLACK]; /* 0 for a null row. */
  uint64_t present[BLOCK_WORDS];
  int64_t cold_rows;   /* Of a short source that is worth fetching whole. */
  size_t record_bytes; /* If the values have been interleaved. */
  bool any_present, cached, streams;
  bool sorted, ascending; /* The second is only a hint. */
} map_block;

ROW_FN void resolve_indices(const row_map *map, int width, map_block *block) {
  const uint64_t limit = map->fault ? (uint64_t)map->source_rows : SIGN_BIT;
  const void *indices = map->indices;
  const int64_t first = block->first;
  block->any_present = false;
  for (int64_t at = 0; at < block->count; at += 64) {
    const int64_t count = min_i64(64, block->count - at);
    uint64_t present = 0;
    for (int64_t i = 0; i < count; i++) {
      const int64_t row = load_index(indices, width, first + at + i);
      block->rows[at + i] = (uint64_t)row < limit ? row : 0;
      present |= bit_if((uint64_t)row < limit, i);
    }
    block->present[at / 64] = present;
    block->any_present |= present != 0;
    if (present != low_bits((int)count))
      cpu_note_first(map->fault, first + at + trailing_zeros(~present));
  }
}

ROW_FN int64_t repeat_start(const row_map *map, int64_t source) {
  return load_index(map->indices, map->width, source) - map->first_offset;
}

/* Writes the block's numbers of one kind, run by run. Every run writes as much as a long one would
 * and is then overwritten, since its length cannot be predicted. */
ROW_FN void expand_runs(const row_map *map, const map_block *block, take_kind kind,
                        const take_job *job, int width, void *restrict out) {
  const int64_t first = block->first, count = block->count, lanes = CACHE_LINE / width;
  const int64_t step = min_i64(LIST_SLACK, 2 * map->rows / map->source_rows + 1);
  int64_t source =
      row_of_position(map->indices, map->width, 0, map->source_rows - 1, first + map->first_offset);
  int64_t place = first - repeat_start(map, source);
  for (int64_t at = 0; at < count; source++, place = 0) {
    const int64_t end = min_i64(count, repeat_start(map, source + 1) - first),
                  stop = max_i64(end, at + step);
    int64_t value = kind == TAKE_ROWS ? source : 0;
    if (kind != TAKE_ROWS && job->values)
      value = load_index(job->values, kind == TAKE_VALUES ? width : 8, job->offset + source);
    const uint64_t null = kind == TAKE_ELEMENTS ? (uint64_t)(value >> 63) : 0;
    for (; at < stop; at += lanes, place += lanes) {
#pragma omp simd
      for (int64_t i = 0; i < lanes; i++)
        store_integer(out, width, at + i,
                      (uint64_t)(kind == TAKE_ELEMENTS ? value + place + i : value) | null);
    }
    at = end;
  }
}

ROW_FN void write_block(const take_job *job, const map_block *block, const void *values) {
  char *out = (char *)job->out + block->first * job->width;
  if (block->streams)
    stream_bytes(out, values, (size_t)(block->count * job->width));
  else
    memcpy(out, values, (size_t)(block->count * job->width));
}

ROW_FN void take_runs(const take_job *job, take_kind kind, const row_map *map,
                      const map_block *block) {
  union {
    uint32_t narrow[BLOCK_ROWS + LIST_SLACK];
    uint64_t wide[BLOCK_ROWS + LIST_SLACK];
  } numbers;
  if (job->width == 4)
    expand_runs(map, block, kind, job, 4, numbers.narrow);
  else
    expand_runs(map, block, kind, job, 8, numbers.wide);
  write_block(job, block, &numbers);
}

/* Whether a node is written run by run, with no use for the block's row numbers. */
ROW_FN bool goes_by_runs(const take_job *job, const row_map *map) {
  const bool long_runs = map->rows >= LONG_RUN * map->source_rows;
  return job->kind == TAKE_ELEMENTS || (map->repeats && long_runs && job->kind == TAKE_VALUES &&
                                        (job->width == 4 || job->width == 8));
}

ROW_FN void mark_all_present(map_block *block) {
  for (int64_t at = 0; at < block->count; at += 64)
    block->present[at / 64] = load_bits(NULL, at, block->count);
  block->any_present = true;
}

ROW_FN void fetch_and_take(const char *values, size_t stride, const map_block *block, int64_t first,
                           int64_t count, size_t width, char *restrict out) {
  if (block->cached) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
      memcpy(out + (size_t)i * width, values + (size_t)block->rows[first + i] * stride, width);
    return;
  }
  /* Rows in order fetch what the next block will read. Others fetch a few rows ahead. */
  const int64_t *rows = block->rows + first, *ahead = rows + (block->ascending ? 0 : ROWS_AHEAD);
  const char *next =
      values +
      (block->ascending ? (size_t)(block->rows[block->count - 1] - block->rows[0]) * stride : 0);
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; i++) {
    __builtin_prefetch(next + (size_t)ahead[i] * stride);
    memcpy(out + (size_t)i * width, values + (size_t)rows[i] * stride, width);
  }
}

ROW_FN void take_width(const take_job *job, const map_block *block, size_t width) {
  const char *values =
      (const char *)job->values + (block->record_bytes ? 0 : (size_t)job->offset * width);
  char *restrict out = (char *)job->out + (size_t)block->first * width;
  const int64_t count = block->count;
  const size_t stride = block->record_bytes ? block->record_bytes : width;
  /* With many columns, a short source is cold. Fetched in order, its lines overlap. */
  for (size_t at = 0; block->cached && at < (size_t)block->cold_rows * stride; at += CACHE_LINE)
    __builtin_prefetch(values + at);
  _Alignas(CACHE_LINE) char staged[STAGED_BYTES];
  if (block->streams && width >= 4 && width <= 16) {
    const int64_t step = STAGED_BYTES / (int64_t)width;
    for (int64_t at = 0; at < count; at += step) {
      const int64_t length = min_i64(step, count - at);
      fetch_and_take(values, stride, block, at, length, width, staged);
      stream_bytes(out + (size_t)at * width, staged, (size_t)length * width);
    }
  } else {
    fetch_and_take(values, stride, block, 0, count, width, out);
  }
}

ROW_FN void take_values(const take_job *job, const map_block *block) {
  if (!job->width) return;
  if (!block->any_present) {
    memset((char *)job->out + block->first * job->width, 0, (size_t)(block->count * job->width));
    return;
  }
  switch (job->width) {
  case 1: take_width(job, block, 1); break;
  case 2: take_width(job, block, 2); break;
  case 4: take_width(job, block, 4); break;
  case 8: take_width(job, block, 8); break;
  case 16: take_width(job, block, 16); break;
  default: take_width(job, block, (size_t)job->width); break;
  }
}

ROW_FN uint64_t take_word(const uint8_t *bits, int64_t offset, const map_block *block, int64_t at) {
  const int64_t *rows = block->rows + at, count = min_i64(64, block->count - at);
  uint64_t taken = 0;
  if (block->sorted && count == 64 && rows[63] - rows[0] < 64) {
    const uint64_t window = load_bits(bits, offset + rows[0], offset + rows[63] + 1);
    for (int64_t i = 0; i < 64; i++) taken |= bit_if(window >> (rows[i] - rows[0]) & 1, i);
    return taken;
  }
  for (int64_t i = count - 1; i >= 0; i--) taken = 2 * taken + bit_at(bits, offset + rows[i]);
  return taken;
}

/* Null rows get 0. Gives the number of ones. */
ROW_FN int64_t take_bits(const uint8_t *bits, int64_t offset, const map_block *block,
                         uint8_t *out) {
  int64_t ones = 0;
  for (int64_t at = 0; at < block->count; at += 64) {
    uint64_t word = block->present[at / 64];
    if (bits && word) word &= take_word(bits, offset, block, at);
    memcpy(out + (block->first + at) / 8, &word, sizeof word);
    ones += count_ones(word);
  }
  return ones;
}

ROW_FN void number_rows(const map_block *block, int width, void *restrict out) {
  for (int64_t at = 0; at < block->count; at += 64) {
    const uint64_t present = block->present[at / 64];
    const int64_t count = min_i64(64, block->count - at);
    for (int64_t i = 0; i < count; i++)
      store_integer(out, width, block->first + at + i,
                    (uint64_t)block->rows[at + i] | (has_bit(present, i) - 1));
  }
}

ROW_FN void take_node(const take_job *job, const row_map *map, const map_block *block) {
  switch (job->kind) {
  case TAKE_VALUES:
    if (goes_by_runs(job, map))
      take_runs(job, TAKE_VALUES, map, block);
    else
      take_values(job, block);
    break;
  case TAKE_BITS: take_bits(job->values, job->offset, block, job->out); break;
  case TAKE_ROWS:
    if (job->width == 4)
      number_rows(block, 4, job->out);
    else
      number_rows(block, 8, job->out);
    break;
  case TAKE_ELEMENTS: take_runs(job, TAKE_ELEMENTS, map, block); break;
  }
  if (job->out_validity)
    cpu_add(job->null_count,
            block->count - take_bits(job->validity, job->offset, block, job->out_validity));
}

typedef struct take_pass {
  take_batch batch; /* Its map has the true number of rows. */
  mask_index index;
  int64_t row_bytes; /* Of output, in the whole batch. */
  size_t record_bytes;
  bool compresses;
} take_pass;

CPU_CLONES static void take_tile(const void *passes, cpu_tile tile) {
  const take_pass *pass = (const take_pass *)passes + tile.job;
  const row_map map = pass->batch.map;
  const bool streams = map.rows * pass->row_bytes > STREAMED_BYTES;
  if (pass->compresses) {
    cpu_compress(&pass->index, pass->batch.jobs, pass->batch.count, tile, streams);
    return;
  }
  mask_cursor cursor = map.mask ? cpu_seek_rank(&pass->index, tile.begin) : (mask_cursor){0};
  bool needs_rows = false;
  for (int64_t i = 0; i < pass->batch.count; i++)
    needs_rows |= !goes_by_runs(&pass->batch.jobs[i], &map) || pass->batch.jobs[i].validity;
  map_block block;
  block.streams = streams;
  block.cached = (map.mask ? map.mask->rows : map.source_rows) <= CACHED_SOURCE_ROWS;
  block.cold_rows =
      !map.mask && map.source_rows <= 4 * min_i64(map.rows, BLOCK_ROWS) ? map.source_rows : 0;
  block.record_bytes = pass->record_bytes;
  block.sorted = map.mask || map.repeats;
  block.ascending = block.sorted || map.ascending;
  for (block.first = tile.begin; block.first < tile.end; block.first += BLOCK_ROWS) {
    block.count = min_i64(BLOCK_ROWS, tile.end - block.first);
    mark_all_present(&block);
    if (!block.cached && !block.ascending)
      memset(block.rows + block.count, 0, ROWS_AHEAD * sizeof *block.rows);
    if (map.mask)
      cpu_list_rows(map.mask, &cursor, block.count, block.rows);
    else if (map.repeats && needs_rows)
      expand_runs(&map, &block, TAKE_ROWS, NULL, 8, block.rows);
    else if (!map.repeats && map.width == 4)
      resolve_indices(&map, 4, &block);
    else if (!map.repeats)
      resolve_indices(&map, 8, &block);
    for (int64_t i = 0; i < pass->batch.count; i++) {
      const take_job job = pass->batch.jobs[i];
      take_node(&job, &map, &block);
    }
  }
  stream_finish();
}

static cln_status start_pass(call_scope *call, take_pass *pass) {
  row_map *map = &pass->batch.map;
  if (map->fault) *map->fault = -1;
  for (int64_t i = 0; i < pass->batch.count; i++)
    if (pass->batch.jobs[i].null_count) *pass->batch.jobs[i].null_count = 0;
  for (int64_t i = 0; i < pass->batch.count; i++) pass->row_bytes += pass->batch.jobs[i].width;
  if (!map->mask) return CLN_OK;
  TRY(cpu_index_mask(call, map->mask, &pass->index));
  map->rows = pass->index.total;
  pass->compresses = cpu_can_compress(call, map->rows, map->mask->rows);
  if (map->selected) *map->selected = map->rows;
  return CLN_OK;
}

/* Random reads of a large source go one node or record at a time, which then has the cache to
 * itself. */
static bool goes_by_node(const call_scope *call, const row_map *map) {
  return !map->mask && !map->repeats && !map->ascending &&
         (map->source_rows > CACHED_SOURCE_ROWS || call->context->forced.tiny_tiles);
}

cln_status cpu_take(call_scope *call, const take_batch *batches, int64_t count) {
  call_count_launch(call);
  if (!count) return CLN_OK;
  take_pass *passes = NULL;
  int64_t pass_count = 0, widest = 1, rows = 0;
  for (const take_batch *batch = batches; batch < batches + count; batch++) {
    take_pass pass = {.batch = *batch};
    TRY(start_pass(call, &pass));
    const bool by_node = goes_by_node(call, &pass.batch.map);
    take_job *jobs = NULL;
    if (by_node) TRY(cpu_order_for_records(call, batch, &jobs));
    int64_t done = 0;
    do {
      if (by_node && batch->count) {
        pass.batch.jobs = jobs + done;
        TRY(cpu_interleave(call, &batch->map, jobs + done, batch->count - done, &pass.batch.count,
                           &pass.record_bytes));
      } else if (pass.batch.map.rows < TILE_ROWS) {
        pass.batch.jobs = done ? batch->jobs + done : batch->jobs;
        pass.batch.count = min_i64(NODES_PER_PASS, batch->count - done);
      }
      rows += pass.batch.map.rows;
      widest = max_i64(widest, pass.batch.count);
      CALL_PUSH(call, passes, pass_count, pass);
      done += pass.batch.count;
    } while (done < batch->count);
  }
  const int64_t even = min_i64(TILE_ROWS, rows / TILES_PER_THREAD / cpu_thread_count(call));
  const int64_t size = round_up(max_i64(even, ceil_div(2L * TILE_ROWS, widest)), BLOCK_ROWS);
  return cpu_for_jobs(call, &passes->batch.map.rows, sizeof *passes, pass_count,
                      cpu_tile_size(call, size), take_tile, passes);
}
