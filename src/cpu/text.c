/* The passes over a string column's bytes. A thread takes a tile of whole words at a time. */
#include "cpu/text_assemble.h"
#include "cpu/text_marks.h"
#include "unicode_data.h"

/* Memory streams a quarter faster in long runs, so a large text gets large tiles. */
static int64_t stream_tile(const call_scope *call, int64_t bytes) {
  const int64_t even = round_up(bytes / (8L * cpu_thread_count(call)), BLOCK_BYTES);
  return cpu_tile_size(call, max_i64(TILE_BYTES / 2, min_i64(even, 8L * TILE_BYTES)));
}

static cln_status mark(call_scope *call, const mark_job *job, int64_t *total) {
  call_count_launch(call);
  const word_sums *sums = &job->edits.marks.sums;
  const int64_t tiles = ceil_div(text_words(&job->edits.text), 1LL << sums->shift);
  tile_function *run = mark_tiles;
#if CPU_DISPATCHES
  if (__builtin_cpu_supports("x86-64-v3")) run = cpu_mark_with_avx2;
#endif
  const int64_t words = stream_tile(call, job->edits.text.end) / BLOCK_BYTES;
  cpu_for_tiles(call, tiles, max_i64(1, words >> sums->shift), run, job);
  if (!sums->within) return CLN_OK;
  const int64_t weight = cpu_counts_to_starts(sums->tiles, tiles);
  if (total) *total = weight;
  return CLN_OK;
}

enum { OFFSET_WORK = 16 }; /* An offset costs about as much as this many bytes. */

typedef struct rewrite_job {
  text_edits edits;
  edit_output out;
  int64_t units[2]; /* Bytes for job 0, and the work of offsets for job 1. */
} rewrite_job;

enum { BATCH_WORDS = 32, BATCH_BYTES = BATCH_WORDS * BLOCK_BYTES, LONGEST_RUN = 4 * BLOCK_BYTES };

/* Lists the marks of a batch. Most words have few, so no branch asks how many. */
ROW_FN int list_marks(const uint64_t *words, uint16_t *out) {
  int count = 0;
  for (int word = 0; word < BATCH_WORDS; word++) {
    uint64_t marks = words[word];
    uint16_t *next = out + count;
    count += count_ones(marks);
    do {
      for (int i = 0; i < 4; i++, marks &= marks - 1)
        *next++ = (uint16_t)lowest_position(word, marks | SIGN_BIT);
    } while (marks);
  }
  return count;
}

/* Edits a batch of words. A run between edits is copied at a size that most of them fit, since
 * their own sizes cannot be predicted. Later writes replace the excess. */
ROW_FN void rewrite_batch(int kind, const text_edits *edits, int64_t first, edit_cursor *cursor,
                          uint8_t *out) {
  uint16_t places[BATCH_BYTES + 4];
  const int count = list_marks(edits->marks.words + first, places);
  const int usual = count > 4 * BATCH_WORDS ? BLOCK_BYTES : LONGEST_RUN;
  for (int i = 0; i < count; i++) {
    const int64_t at = first * BLOCK_BYTES + places[i], size = at - cursor->read;
    const text_edit edit = edit_in(kind, edits, group_of(kind, edits, at >> 6), (int)at & 63);
    const uint8_t *from = edits->text.bytes + cursor->read;
    uint8_t *to = out + cursor->write;
    if (size > usual)
      memcpy(to, from, (size_t)size);
    else if (usual == BLOCK_BYTES)
      memcpy(to, from, BLOCK_BYTES);
    else
      for (int done = 0; done < LONGEST_RUN; done += BLOCK_BYTES)
        memcpy(to + done, from + done, BLOCK_BYTES);
    if (edit.inserted.size > HEAD_BYTES)
      memcpy(to + size, edit.inserted.bytes, (size_t)edit.inserted.size);
    else
      memcpy(to + size, &edit.inserted.head, HEAD_BYTES);
    *cursor = (edit_cursor){at + edit.removed, cursor->write + size + edit.inserted.size};
  }
}

/* Batches serve while the tile has room for their excess. */
ROW_FN void rewrite_bytes(int kind, const text_edits *edits, cpu_tile tile, uint8_t *out) {
  const int64_t room = cursor_at(kind, edits, tile.end).write - LONGEST_RUN;
  edit_cursor cursor = cursor_at(kind, edits, tile.begin);
  int64_t at = tile.begin;
  for (; at + BATCH_BYTES + LONGEST_RUN <= tile.end &&
         cursor_at(kind, edits, at + BATCH_BYTES).write <= room;
       at += BATCH_BYTES)
    rewrite_batch(kind, edits, at / BLOCK_BYTES, &cursor, out);
  copy_until(&edits->text, &cursor, at, out);
  rewrite_words(kind, edits, at / BLOCK_BYTES, ceil_div(tile.end, BLOCK_BYTES), out);
}

ROW_FN void rewrite_tile(int kind, const rewrite_job *job, cpu_tile tile) {
  if (tile.job == 0)
    rewrite_bytes(kind, &job->edits, tile, job->out.bytes);
  else if (job->out.offset_width == 4 && job->edits.text.offset_width == 4 &&
           job->edits.marks.sums.width == 4)
    for (int64_t row = tile.begin / OFFSET_WORK; row < tile.end / OFFSET_WORK; row++)
      write_offset(kind, &job->edits, &job->out, row);
  else /* The same loop, which above is compiled for the usual widths. */
    for (int64_t row = tile.begin / OFFSET_WORK; row < tile.end / OFFSET_WORK; row++)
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
  const rewrite_job job = {
      *edits, *out, {edits->text.end, out->offsets ? (edits->rows + 1) * OFFSET_WORK : 0}};
  return cpu_for_jobs(call, job.units, sizeof *job.units, 2, stream_tile(call, job.units[0]),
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
  cpu_for_tiles(call, size, stream_tile(call, size), flip_tile, &job);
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
