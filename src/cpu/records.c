#include "cpu/records.h"

#include "cpu/stream.h"

enum {
  WIDEST_FIELD = 16,
  LEAST_FIELDS = 3,
  STAGED_ROWS = 256,
  SAMPLED_PAIRS = 64,
  NEAR_ROWS = 1 << 12,
  CACHED_COLUMN_BYTES = 8 << 20
};

static int32_t field_width(const take_job *job) {
  const bool fits = job->width <= WIDEST_FIELD && count_ones((uint64_t)job->width) == 1;
  return job->kind == TAKE_VALUES && fits ? job->width : 0;
}

cln_status cpu_order_for_records(call_scope *call, const take_batch *batch, take_job **out) {
  CALL_ARRAY(call, *out, batch->count);
  take_job *next = *out;
  for (int32_t width = WIDEST_FIELD; next < *out + batch->count; width /= 2)
    for (int64_t i = 0; i < batch->count; i++)
      if (field_width(&batch->jobs[i]) == width) *next++ = batch->jobs[i];
  return CLN_OK;
}

/* Whether neighbouring output rows mostly come from far apart. */
static bool jumps_about(const row_map *map) {
  int far = 0;
  for (int64_t i = 0; i < SAMPLED_PAIRS; i++) {
    const int64_t at = (map->rows - 1) / SAMPLED_PAIRS * i;
    const uint64_t step = (uint64_t)load_index(map->indices, map->width, at + 1) -
                          (uint64_t)load_index(map->indices, map->width, at);
    far += step + NEAR_ROWS > 2UL * NEAR_ROWS;
  }
  return far > SAMPLED_PAIRS / 2;
}

typedef struct record_work {
  const take_job *jobs;
  int64_t count;
  size_t record_bytes;
  char *records;
} record_work;

ROW_FN void spread_values(const char *from, int64_t rows, size_t width, size_t stride,
                          char *restrict to) {
#pragma GCC unroll 4
  for (size_t i = 0; i < (size_t)rows; i++) memcpy(to + i * stride, from + i * width, width);
}

static void write_records(const void *shared, cpu_tile tile) {
  const record_work work = *(const record_work *)shared;
  _Alignas(CACHE_LINE) char staged[STAGED_ROWS * CACHE_LINE] = {0};
  for (int64_t first = tile.begin; first < tile.end; first += STAGED_ROWS) {
    const int64_t rows = min_i64(STAGED_ROWS, tile.end - first);
    char *field = staged;
    for (const take_job *job = work.jobs; job < work.jobs + work.count; field += job++->width) {
      const char *from = (const char *)job->values + (job->offset + first) * job->width;
      switch (job->width) {
      case 1: spread_values(from, rows, 1, work.record_bytes, field); break;
      case 2: spread_values(from, rows, 2, work.record_bytes, field); break;
      case 4: spread_values(from, rows, 4, work.record_bytes, field); break;
      case 8: spread_values(from, rows, 8, work.record_bytes, field); break;
      default: spread_values(from, rows, WIDEST_FIELD, work.record_bytes, field);
      }
    }
    stream_bytes(work.records + (size_t)first * work.record_bytes, staged,
                 (size_t)rows * work.record_bytes);
  }
  stream_finish();
}

cln_status cpu_interleave(call_scope *call, const row_map *map, take_job *jobs, int64_t count,
                          int64_t *taken, size_t *record_bytes) {
  *taken = 1, *record_bytes = 0;
  int64_t fields = 0, bytes = 0;
  while (fields < count && field_width(&jobs[fields]) && bytes + jobs[fields].width <= CACHE_LINE)
    bytes += jobs[fields++].width;
  if (fields < LEAST_FIELDS || !map->source_rows) return CLN_OK;
  const bool pays = map->rows >= map->source_rows / 2 &&
                    map->source_rows * jobs->width > CACHED_COLUMN_BYTES && jumps_about(map);
  if (!pays && !call->context->forced.tiny_tiles) return CLN_OK;
  record_work work = {jobs, fields, (size_t)round_up(bytes, 8), NULL};
  TRY(call_memory(call, map->source_rows, work.record_bytes, &work.records));
  cpu_for_tiles(call, map->source_rows, cpu_tile_size(call, TILE_ROWS), write_records, &work);
  char *field = work.records;
  for (take_job *job = jobs; job < jobs + fields; field += job++->width) job->values = field;
  *taken = fields, *record_bytes = work.record_bytes;
  return CLN_OK;
}
