/* Copies of strings and of contiguous pieces. Both are tiled by output, so skew costs nothing. */
#include "cpu/primitives.h"

enum { SHORT_SPAN = 32, SPANS_AHEAD = 32 };

/* Copies what lies in the tile of one row. */
ROW_FN void copy_span(const span_copy_job *job, int width, int64_t row, cpu_tile tile) {
  const int64_t start = load_index(job->offsets, width, row), at = max_i64(start, tile.begin),
                end = min_i64(tile.end, load_index(job->offsets, width, row + 1));
  if (at < end)
    memcpy(job->out + at, job->source + job->starts[row] + (at - start), (size_t)(end - at));
}

/* A fixed size needs no call, and later rows overwrite the excess. */
ROW_FN void copy_spans(const span_copy_job job, int width, int64_t usual, cpu_tile tile) {
  const int64_t first = row_of_position(job.offsets, width, 0, job.rows - 1, tile.begin),
                last = row_of_position(job.offsets, width, first, job.rows - 1, tile.end - 1);
  const int64_t last_out = tile.end - usual, last_in = job.source_size - usual;
  copy_span(&job, width, first, tile);
  for (int64_t row = first + 1; row <= last; row++) {
    const uint8_t *coming = job.source + max_i64(0, job.starts[min_i64(row + SPANS_AHEAD, last)]);
    __builtin_prefetch(coming);
    __builtin_prefetch(coming + (usual > SHORT_SPAN ? CACHE_LINE : SHORT_SPAN / 2));
    const int64_t at = load_index(job.offsets, width, row), from = max_i64(0, job.starts[row]);
    if (load_index(job.offsets, width, row + 1) - at <= usual && at <= last_out && from <= last_in)
      memcpy(job.out + at, job.source + from, (size_t)usual);
    else
      copy_span(&job, width, row, tile);
  }
}

CPU_CLONES static void spans_tile(const void *jobs, cpu_tile tile) {
  const span_copy_job *job = (const span_copy_job *)jobs + tile.job;
  if (job->bytes > job->rows * SHORT_SPAN * 2 / 3)
    copy_spans(*job, job->offset_width, 3L * SHORT_SPAN, tile);
  else if (job->offset_width == 4)
    copy_spans(*job, 4, SHORT_SPAN, tile);
  else
    copy_spans(*job, 8, SHORT_SPAN, tile);
}

cln_status cpu_copy_spans(call_scope *call, const span_copy_job *jobs, int64_t count) {
  call_count_launch(call);
  if (!count) return CLN_OK;
  return cpu_for_jobs(call, &jobs->bytes, sizeof *jobs, count, cpu_tile_size(call, TILE_BYTES / 2),
                      spans_tile, jobs);
}

/* A word that the tile does not fill may be shared with another. */
ROW_FN void copy_bits(const piece_job *job, cpu_tile tile) {
  for (int64_t at = tile.begin; at < tile.end;) {
    const int64_t to = job->to_at + at, count = min_i64(64 - to % 64, tile.end - at);
    const uint64_t bits = load_bits(job->from, job->from_at + at, job->from_at + at + count);
    uint64_t *word = (uint64_t *)job->to + to / 64;
    if (count == 64)
      *word = bits;
    else
      __atomic_fetch_or(word, bits << to % 64, __ATOMIC_RELAXED);
    at += count;
  }
}

CPU_CLONES static void pieces_tile(const void *jobs, cpu_tile tile) {
  const piece_job job = ((const piece_job *)jobs)[tile.job];
  switch (job.kind) {
  case PIECE_BYTES:
    memcpy((char *)job.to + job.to_at + tile.begin,
           (const char *)job.from + job.from_at + tile.begin, (size_t)(tile.end - tile.begin));
    break;
  case PIECE_BITS: copy_bits(&job, tile); break;
  case PIECE_INDICES:
    for (int64_t at = tile.begin; at < tile.end; at++)
      store_integer(job.to, job.to_width == 4 ? 4 : 8, job.to_at + at,
                    (uint64_t)(load_index(job.from, job.from_width, job.from_at + at) + job.shift));
    break;
  }
}

cln_status cpu_copy_pieces(call_scope *call, const piece_job *jobs, int64_t count) {
  call_count_launch(call);
  if (!count) return CLN_OK;
  return cpu_for_jobs(call, &jobs->count, sizeof *jobs, count, cpu_tile_size(call, TILE_BYTES),
                      pieces_tile, jobs);
}
