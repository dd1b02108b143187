/* Fills a new string column from several parts for each row. A tile is a stretch of its bytes. */
#include "cpu/text_parts.h"

/* Writes bytes `done` to `end - 1` of a part, where `room` bytes from `to` are the tile's. */
ROW_FN void write_part(const part_bytes *part, int64_t done, int64_t end, uint8_t *to,
                       int64_t room) {
  while (done < end) {
    const uint8_t *from = part_byte(part, done);
    const int64_t count = min_i64(end - done, part->limit - from);
    /* A fixed size needs no call, and what it writes too many is written over. */
    if (count <= SHORT_COPY && min_i64(part->limit - from, room) >= SHORT_COPY)
      memcpy(to, from, SHORT_COPY);
    else
      memcpy(to, from, (size_t)count);
    done += count, to += count, room -= count;
  }
}

CPU_CLONES static void write_tile(const void *shared, cpu_tile tile) {
  const parts_job job = *(const parts_job *)shared;
  int64_t row = row_of_position(job.offsets, job.offset_width, 0, job.rows - 1, tile.begin);
  for (int64_t start = load_index(job.offsets, job.offset_width, row); start < tile.end; row++) {
    const int64_t end = min_i64(load_index(job.offsets, job.offset_width, row + 1), tile.end);
    for (const text_part *each = job.parts; start < end; each++) {
      const part_bytes part = bytes_of_part(each, row);
      const int64_t at = max_i64(start, tile.begin);
      write_part(&part, at - start, min_i64(part.size, end - start), job.out + at, tile.end - at);
      start += part.size;
    }
  }
}

cln_status cpu_write_parts(call_scope *call, const parts_job *job) {
  call_count_launch(call);
  cpu_for_tiles(call, job->bytes, cpu_tile_size(call, TILE_BYTES), write_tile, job);
  return CLN_OK;
}
