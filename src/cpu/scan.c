/* Lengths to offsets: each tile is summed, and then writes from the total of those before it. */
#include "cpu/primitives.h"

typedef struct scan_work {
  scan_job job;
  int64_t *starts;
} scan_work;

CPU_CLONES static void sum_tile(const void *shared, cpu_tile tile) {
  const scan_work *work = shared;
  int64_t total = 0;
  for (int64_t row = tile.begin; row < tile.end; row++)
    total += load_index(work->job.lengths, work->job.length_width, row);
  work->starts[tile.index] = total;
}

ROW_FN void write_offsets(const scan_job job, int length_width, int offset_width, int64_t total,
                          cpu_tile tile) {
#pragma GCC unroll 4
  for (int64_t row = tile.begin; row < tile.end; row++) {
    total += load_index(job.lengths, length_width, row);
    store_integer(job.offsets, offset_width, row + 1, (uint64_t)total);
  }
}

static void write_tile(const void *shared, cpu_tile tile) {
  const scan_work *work = shared;
  const scan_job job = work->job;
  if (job.length_width == 4 && job.offset_width == 4)
    write_offsets(job, 4, 4, work->starts[tile.index], tile);
  else
    write_offsets(job, job.length_width, job.offset_width == 4 ? 4 : 8, work->starts[tile.index],
                  tile);
}

cln_status cpu_scan(call_scope *call, const scan_job *jobs, int64_t count) {
  call_count_launch(call);
  const int64_t size = cpu_tile_size(call, 2L * TILE_ROWS);
  for (int64_t i = 0; i < count; i++) {
    const int64_t rows = jobs[i].rows, tiles = ceil_div(rows, size);
    scan_work work = {jobs[i], NULL};
    CALL_ARRAY(call, work.starts, tiles);
    cpu_for_tiles(call, max_i64(tiles - 1, 0) * size, size, sum_tile, &work);
    cpu_counts_to_starts(work.starts, tiles);
    cpu_for_tiles(call, rows, size, write_tile, &work);
    store_integer(jobs[i].offsets, jobs[i].offset_width, 0, 0);
  }
  return CLN_OK;
}
