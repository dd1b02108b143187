/* The passes over a string column's bytes. A thread takes a tile of whole words at a time. */
#include "cpu/text_assemble.h"
#include "cpu/text_marks.h"
#include "unicode_data.h"

static cln_status mark(call_scope *call, const mark_job *job, int64_t *total) {
  call_count_launch(call);
  const word_sums *sums = &job->edits.marks.sums;
  const int64_t tiles = ceil_div(text_words(&job->edits.text), 1LL << sums->shift);
#if CPU_DISPATCHES
  cpu_for_tiles(call, tiles, 1,
                __builtin_cpu_supports("x86-64-v3") ? cpu_mark_with_avx2 : mark_any_tile, job);
#else
  cpu_for_tiles(call, tiles, 1, mark_any_tile, job);
#endif
  if (!sums->within) return CLN_OK;
  const int64_t weight = cpu_counts_to_starts(sums->tiles, tiles);
  if (total) *total = weight;
  return CLN_OK;
}

typedef struct rewrite_job {
  text_edits edits;
  edit_output out;
  int64_t units[2]; /* Bytes for job 0, and offsets for job 1. */
} rewrite_job;

ROW_FN void rewrite_tile(int kind, const rewrite_job *job, cpu_tile tile) {
  if (tile.job == 0)
    rewrite_words(kind, &job->edits, tile.begin / BLOCK_BYTES, ceil_div(tile.end, BLOCK_BYTES),
                  job->out.bytes, cursor_at(kind, &job->edits, tile.end).write);
  else if (job->out.offset_width == 4 && job->edits.text.offset_width == 4 &&
           job->edits.marks.sums.width == 4)
    for (int64_t row = tile.begin; row < tile.end; row++)
      write_offset(kind, &job->edits, &job->out, row);
  else /* The same loop, which above is compiled for the usual widths. */
    for (int64_t row = tile.begin; row < tile.end; row++)
      write_offset(kind, &job->edits, &job->out, row);
}

CPU_CLONES static void rewrite_tile_by_kind(const void *shared, cpu_tile tile) {
  const rewrite_job job = *(const rewrite_job *)shared;
  switch (job.edits.kind) {
  case EDIT_SAME: rewrite_tile(EDIT_SAME, &job, tile); break;
  case EDIT_FEW: rewrite_tile(EDIT_FEW, &job, tile); break;
  default: rewrite_tile(job.edits.kind, &job, tile);
  }
}

static cln_status rewrite(call_scope *call, const text_edits *edits, const edit_output *out) {
  call_count_launch(call);
  const rewrite_job job = {*edits, *out, {edits->text.end, out->offsets ? edits->rows + 1 : 0}};
  return cpu_for_jobs(call, job.units, sizeof *job.units, 2, cpu_tile_size(call, TILE_BYTES / 2),
                      rewrite_tile_by_kind, &job);
}

typedef struct flip_job {
  const uint8_t *bytes;
  uint8_t *out;
  int64_t *beyond_ascii;
  uint8_t first;
} flip_job;

/* Gives the bits that any of the bytes has. */
ROW_FN uint32_t flip_bytes(const flip_job *job, int64_t at, size_t count) {
  uint32_t quad = 0;
  memcpy(&quad, job->bytes + at, count);
  quad = quad_flip_case(quad, job->first);
  memcpy(job->out + at, &quad, count);
  return quad;
}

CPU_CLONES static void flip_tile(const void *shared, cpu_tile tile) {
  const flip_job job = *(const flip_job *)shared;
  const int64_t whole = tile.end / 4;
  uint32_t seen = flip_bytes(&job, whole * 4, (size_t)tile.end % 4);
  for (int64_t quad = tile.begin / 4; quad < whole; quad++) seen |= flip_bytes(&job, quad * 4, 4);
  cpu_add(job.beyond_ascii, (seen & EACH_BYTE(0x80)) != 0);
}

static cln_status flip_ascii(call_scope *call, const uint8_t *bytes, int64_t size, uint8_t first,
                             uint8_t *out, int64_t *beyond_ascii) {
  call_count_launch(call);
  *beyond_ascii = 0;
  const flip_job job = {bytes, out, beyond_ascii, first};
  cpu_for_tiles(call, size, cpu_tile_size(call, TILE_BYTES), flip_tile, &job);
  return CLN_OK;
}

static cln_status unicode(const unicode_tables **out) {
  static const unicode_tables tables = UNICODE_DATA;
  *out = &tables;
  return CLN_OK;
}

const text_backend cpu_text_backend = {.mark = mark,
                                       .rewrite = rewrite,
                                       .assemble = cpu_assemble,
                                       .flip_ascii = flip_ascii,
                                       .unicode = unicode,
                                       .alignment = 1,
                                       .least_tile_shift = 11,
                                       .chunk_bytes = 512};
