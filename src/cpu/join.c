/* Joins on the CPU. Sets and their leaders are in set.c. */
#include "cpu/each_row.h"
#include "cpu/primitives.h"
#include "cpu/set.h"

JOIN_KERNELS(DEFINE_ROW_LOOP)

static cln_status list_members(call_scope *call, const object *set, const row_keys *build,
                               const row_keys *keys, probe_rule rule, void *out, int32_t width,
                               int64_t *count) {
  uint8_t *bits = NULL;
  TRY(call_memory(call, ceil_div(keys->rows, 64), 8, &bits));
  TRY(cpu_probe_set(call, set, build, keys, rule, bits));
  return cpu_select(call, &(row_mask){.bits = bits, .rows = keys->rows}, out, width, count);
}

enum { RUNS_AHEAD = 12, SHORT_RUN = 16 };

ROW_FN void write_run(const expand_job *job, int width, int64_t at, int64_t count, int64_t probe,
                      int64_t first) {
#pragma omp simd
  for (int64_t i = 0; i < count; i++) store_integer(job->out_probe, width, at + i, (uint64_t)probe);
  if (job->members && first >= 0)
    memcpy((char *)job->out_build + at * width, (const char *)job->members + first * width,
           (size_t)(count * width));
  else
    for (int64_t i = 0; i < count; i++)
      store_integer(job->out_build, width, at + i, (uint64_t)(first + i));
}

/* A short run is written at a fixed length, which takes no loop, and the next overwrites the rest.
 */
ROW_FN void expand_runs(const expand_job job, int width, cpu_tile tile) {
  const int64_t skipped = job.pairs.begin;
  int64_t run = row_of_position(job.offsets, 8, 0, job.runs - 1, skipped + tile.begin);
  for (int64_t at = tile.begin; at < tile.end; run++) {
    if (job.members && job.starts && run + RUNS_AHEAD < job.runs)
      __builtin_prefetch((const char *)job.members +
                         max_i64(0, load_index(job.starts, width, run + RUNS_AHEAD)) * width);
    const int64_t count = min_i64(job.offsets[run + 1] - skipped, tile.end) - at;
    const int64_t probe = job.probe_rows ? load_index(job.probe_rows, width, run) : run;
    const int64_t first =
        (job.starts ? load_index(job.starts, width, run) : 0) + skipped + at - job.offsets[run];
    if (count <= SHORT_RUN && at + SHORT_RUN <= tile.end && first + SHORT_RUN <= job.member_count)
      write_run(&job, width, at, SHORT_RUN, probe, first);
    else
      write_run(&job, width, at, count, probe, first);
    at += count;
  }
}

CPU_CLONES static void expand_tile(const void *shared, cpu_tile tile) {
  const expand_job *job = shared;
  if (job->width == 4)
    expand_runs(*job, 4, tile);
  else
    expand_runs(*job, 8, tile);
}

static cln_status expand(call_scope *call, const expand_job *job) {
  call_count_launch(call);
  cpu_for_tiles(call, job->pairs.end - job->pairs.begin, cpu_tile_size(call, 2L * TILE_ROWS),
                expand_tile, job);
  return CLN_OK;
}

const join_backend cpu_join_backend = {list_members, cpu_build_for, cpu_find_leaders, expand};
