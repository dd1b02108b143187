#include "cpu/text_assemble.h"

/* Writes bytes `done` to `end - 1` of a piece. */
ROW_COLD void write_exactly(text_piece piece, int64_t done, int64_t end, uint8_t *to) {
  while (done < end) {
    const uint8_t *from = piece_byte(&piece, done);
    const int64_t count = min_i64(end - done, piece.limit - from);
    memcpy(to, from, (size_t)count);
    done += count, to += count;
  }
}

ROW_FN void write_rows(int kind, const void *source, const assembly_job *job, cpu_tile tile) {
  int64_t row = row_of_position(job->offsets, job->offset_width, 0, job->rows - 1, tile.begin);
  for (int64_t at = load_index(job->offsets, job->offset_width, row); at < tile.end; row++) {
    const int64_t end = load_index(job->offsets, job->offset_width, row + 1);
    if (end == at) continue;
    const row_plan plan = plan_row(kind, source, row, end - at);
    const bool inside = at >= tile.begin && end + SHORT_COPY <= tile.end;
    for (int i = 0; i < piece_count(kind, source); i++) {
      const text_piece piece = piece_of(kind, source, &plan, i);
      const int64_t first = max_i64(at, tile.begin);
      /* A fixed size needs no call, and what it writes too many is written over. */
      if (inside && piece.size <= SHORT_COPY && piece.limit - piece.data >= SHORT_COPY)
        memcpy(job->out + at, piece.data, SHORT_COPY);
      else
        write_exactly(piece, first - at, min_i64(piece.size, tile.end - at), job->out + first);
      at += piece.size;
    }
  }
}

CPU_CLONES static void write_tile(const void *shared, cpu_tile tile) {
  const assembly_job job = *(const assembly_job *)shared;
  if (job.parts.count)
    write_rows(SOURCE_PARTS, &job.parts, &job, tile);
  else
    write_rows(SOURCE_SPLICE, &job.splice, &job, tile);
}

cln_status cpu_assemble(call_scope *call, const assembly_job *job) {
  call_count_launch(call);
  cpu_for_tiles(call, job->bytes, cpu_tile_size(call, TILE_BYTES), write_tile, job);
  return CLN_OK;
}
