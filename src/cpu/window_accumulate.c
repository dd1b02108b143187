/* Cumulative aggregates. A thread walks whole stretches, 64 rows at a time. */
#include "cpu/window.h"

typedef struct accumulate_work {
  const accumulate_job *jobs;
  bool writes;
} accumulate_work;

/* Gives whether one of the rows is a head. `plain` says that none is, or lacks a value. */
ROW_FN bool walk_rows(const accumulate_job *job, running_shape shape, walk *state, int64_t first,
                      int64_t count, uint64_t present, bool plain, bool writes) {
  uint64_t any_heads = 0;
  for (int64_t at = 0; at < count; at += SLIDE_CHUNK) {
    uint64_t words[SLIDE_CHUNK];
    read_chunk(&job->input.fold.values, accumulated_physical(shape), first + at, count - at, words);
    const uint64_t heads = plain ? 0 : chunk_heads(&job->input, first + at);
    if (heads)
      walk_chunk(shape, state, (unsigned)(present >> at), heads, words);
    else
      walk_chunk(shape, state, plain ? 0xFF : (unsigned)(present >> at), 0, words);
    any_heads |= heads;
    CHUNK_UNROLL
    for (int k = 0; k < SLIDE_CHUNK; k++)
      if (writes) job->results[first + at + k] = words[k];
  }
  return any_heads;
}

ROW_FN void walk_stretches(const accumulate_job job, running_shape shape, cpu_tile tile,
                           bool writes) {
  int64_t nulls = 0;
  for (int64_t stretch = tile.begin / 64; stretch < ceil_div(tile.end, 64); stretch++) {
    const int64_t end = min_i64(job.input.count, (stretch + 1) * STRETCH_ROWS);
    walk state = walk_from(&job, shape, stretch, writes);
    bool has_head = false;
    for (int64_t first = stretch * STRETCH_ROWS; first < end; first += 64) {
      const int64_t count = min_i64(64, end - first);
      const uint64_t present = present_rows(&job.input.fold, first, count);
      if (present == ~0ULL && !job.input.heads)
        walk_rows(&job, shape, &state, first, 64, present, true, writes);
      else
        has_head |= walk_rows(&job, shape, &state, first, count, present, false, writes);
      if (writes) memcpy(job.validity + first / 8, &present, sizeof present);
      nulls += count - count_ones(present);
    }
    if (!writes) store_total(&job, shape, stretch, state.cell, has_head);
    if (writes && state.overflow & SIGN_BIT) cpu_note_first(job.fault, end - 1);
  }
  if (writes) cpu_add(job.null_count, nulls);
}

/* A stretch is 64 units, which no tile divides. */
CPU_CLONES static void accumulate_tile(const void *shared, cpu_tile tile) {
  const accumulate_work *work = shared;
  const accumulate_job *job = &work->jobs[tile.job];
  WITH_ACCUMULATED_SHAPE(job->input.rule, work->writes ? walk_stretches(*job, SHAPE, tile, true)
                                                       : walk_stretches(*job, SHAPE, tile, false))
}

cln_status cpu_accumulate(call_scope *call, const accumulate_job *jobs, int64_t count,
                          bool writes) {
  call_count_launch(call);
  for (int64_t i = 0; i < count; i++) *jobs[i].null_count = 0, *jobs[i].fault = -1;
  const int64_t units = 64 * ceil_div(jobs->input.count, STRETCH_ROWS);
  return cpu_for_jobs(call, &units, 0, count, cpu_tile_size(call, 64L * TILE_ROWS / STRETCH_ROWS),
                      accumulate_tile, &(accumulate_work){jobs, writes});
}
