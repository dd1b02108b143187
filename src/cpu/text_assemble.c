#include "cpu/text_assemble.h"

#include "cpu/constants.h"

enum { SHORT_COPY = 32, SHORT_PIECE = 4 * SHORT_COPY };

/* Writes bytes `done` to `end - 1` of a piece. */
ROW_COLD void write_exactly(text_piece piece, int64_t done, int64_t end, uint8_t *to) {
  while (done < end) {
    const uint8_t *from = piece_byte(&piece, done);
    const int64_t count = min_i64(end - done, piece.limit - from);
    memcpy(to, from, (size_t)count);
    done += count, to += count;
  }
}

/* Fixed sizes need no call, and later pieces replace the excess. */
ROW_FN void write_with_excess(text_piece piece, uint8_t *to) {
  if (__builtin_constant_p(piece.size) && !piece.size) return;
  if (piece.size > SHORT_PIECE || piece.limit - piece.data < SHORT_PIECE) {
    write_exactly(piece, 0, piece.size, to);
    return;
  }
  __builtin_prefetch(piece.data + PREFETCH_BYTES / 2);
  int64_t done = 0;
  do memcpy(to + done, piece.data + done, SHORT_COPY);
  while ((done += SHORT_COPY) < piece.size);
}

/* Writes what a tile has of a row that lies from `at` to `end`. */
ROW_COLD void write_clipped(const assembly_job *job, int64_t row, int64_t at, int64_t end,
                            cpu_tile tile) {
  const int kind = job->parts.count ? SOURCE_PARTS : SOURCE_SPLICE;
  const void *source = job->parts.count ? (const void *)&job->parts : &job->splice;
  const row_plan plan = plan_row(kind, source, row, end - at);
  for (int i = 0; i < piece_count(kind, source); i++) {
    const text_piece piece = piece_of(kind, source, &plan, i);
    const int64_t first = max_i64(at, tile.begin);
    write_exactly(piece, first - at, min_i64(piece.size, tile.end - at), job->out + first);
    at += piece.size;
  }
}

ROW_FN void write_rows(int kind, const void *source, const assembly_job *job, int width,
                       cpu_tile tile) {
  const void *offsets = job->offsets;
  uint8_t *out = job->out;
  int64_t row = row_of_position(offsets, width, 0, job->rows - 1, tile.begin);
  for (int64_t at = load_index(offsets, width, row), end = 0; at < tile.end; row++, at = end) {
    end = load_index(offsets, width, row + 1);
    if (end == at) continue;
    if (at < tile.begin || end > tile.end - SHORT_COPY) {
      write_clipped(job, row, at, end, tile);
      continue;
    }
    const row_plan plan = plan_row(kind, source, row, end - at);
#pragma GCC unroll 4
    for (int i = 0; i < piece_count(kind, source); i++) {
      const text_piece piece = piece_of(kind, source, &plan, i);
      write_with_excess(piece, out + at);
      at += piece.size;
    }
  }
}

CPU_CLONES static void write_tile(const void *shared, cpu_tile tile) {
  const assembly_job *job = shared;
  const part_source parts = job->parts;
  splice_source splice = job->splice;
  if (parts.count) {
    write_rows(SOURCE_PARTS, &parts, job, job->offset_width, tile);
    return;
  }
  if (job->offset_width == 4 && splice.text.offset_width == 4) {
    switch (splice.kind) {
#define KIND_CASE(name) \
  CONSTANT_CASE(splice.kind, name, write_rows(SOURCE_SPLICE, &splice, job, 4, tile); return )
      KIND_CASE(SPLICE_LEFT)
      KIND_CASE(SPLICE_RIGHT)
      KIND_CASE(SPLICE_AFTER_SIGN)
      KIND_CASE(SPLICE_AT_CUT)
#undef KIND_CASE
    default: break;
    }
  }
  write_rows(SOURCE_SPLICE, &splice, job, job->offset_width, tile);
}

cln_status cpu_assemble(call_scope *call, const assembly_job *job) {
  call_count_launch(call);
  cpu_for_tiles(call, job->bytes, cpu_tile_size(call, TILE_BYTES), write_tile, job);
  return CLN_OK;
}
