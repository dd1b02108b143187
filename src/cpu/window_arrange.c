/* A stable counting sort by group. Each thread counts its share of the rows, then gives them their
 * places a block at a time, so that the scattered stores of a block can all be in flight. */
#include "cpu/blocks.h"
#include "cpu/window.h"

enum { ARRANGE_BLOCK = 512, STORE_AHEAD = 24 };

typedef struct arrange_work {
  arrange_plan plan;
  const partition_job *jobs;
  int64_t count;
  int64_t *cursors; /* For each share, one for each group. */
  int64_t shares;
  int64_t *tile_starts; /* The rows before each tile of groups. */
} arrange_work;

static void count_share(const void *shared, cpu_tile share) {
  const arrange_work *work = shared;
  int64_t *counts = work->cursors + share.index * work->plan.ids.groups, groups[ARRANGE_BLOCK];
  memset(counts, 0, (size_t)work->plan.ids.groups * sizeof *counts);
  for (int64_t first = share.begin; first < share.end; first += ARRANGE_BLOCK) {
    const int64_t count = min_i64(ARRANGE_BLOCK, share.end - first);
    cpu_read_groups(&work->plan.ids, first, count, groups);
    for (int64_t i = 0; i < count; i++)
      if (groups[i] >= 0) counts[groups[i]]++;
  }
}

static void sum_counts_tile(const void *shared, cpu_tile tile) {
  const arrange_work work = *(const arrange_work *)shared;
  int64_t total = 0;
  for (int64_t share = 0; share < work.shares; share++)
    for (int64_t group = tile.begin; group < tile.end; group++)
      total += work.cursors[share * work.plan.ids.groups + group];
  work.tile_starts[tile.index] = total;
}

static void start_cursors_tile(const void *shared, cpu_tile tile) {
  const arrange_work work = *(const arrange_work *)shared;
  int64_t total = work.tile_starts[tile.index];
  for (int64_t group = tile.begin; group < tile.end; group++) {
    store_integer(work.plan.starts, work.plan.width, group, (uint64_t)total);
    for (int64_t share = 0; share < work.shares; share++) {
      int64_t *cursor = &work.cursors[share * work.plan.ids.groups + group];
      const int64_t own = *cursor;
      *cursor = total;
      total += own;
    }
  }
}

/* Turns the shares' counts into their first places. */
static cln_status start_cursors(call_scope *call, arrange_work *work) {
  const int64_t groups = work->plan.ids.groups,
                size = cpu_tile_size(call, round_up(TILE_ROWS / max_i64(1, work->shares) + 1, 64));
  CALL_ARRAY(call, work->tile_starts, ceil_div(groups, size));
  cpu_for_tiles(call, groups, size, sum_counts_tile, work);
  *work->plan.kept = cpu_counts_to_starts(work->tile_starts, ceil_div(groups, size));
  cpu_for_tiles(call, groups, size, start_cursors_tile, work);
  store_integer(work->plan.starts, work->plan.width, groups, (uint64_t)*work->plan.kept);
  return CLN_OK;
}

ROW_FN void scatter_as(partition_job job, int width, int64_t first, int64_t count,
                       const int64_t *places) {
  for (int64_t i = 0; i < count; i++) {
    __builtin_prefetch((char *)job.out + places[min_i64(i + STORE_AHEAD, count - 1)] * width, 1);
    if (places[i] < 0) continue;
    if (job.values)
      memcpy((char *)job.out + places[i] * width, (const char *)job.values + (first + i) * width,
             (size_t)width);
    else
      store_integer(job.out, width, places[i], (uint64_t)(first + i));
  }
}

/* Without `values`, it writes the row numbers. */
static void scatter_block(partition_job job, int64_t first, int64_t count, const int64_t *places) {
  switch (job.width) {
  case 1: scatter_as(job, 1, first, count, places); break;
  case 2: scatter_as(job, 2, first, count, places); break;
  case 4: scatter_as(job, 4, first, count, places); break;
  case 8: scatter_as(job, 8, first, count, places); break;
  default: scatter_as(job, 16, first, count, places); break;
  }
}

/* Also moves the first column. The others each have a pass, so that one fills the cache at a time.
 */
static void place_share(const void *shared, cpu_tile share) {
  const arrange_work *work = shared;
  const arrange_plan plan = work->plan;
  int64_t *next = work->cursors + share.index * plan.ids.groups, places[ARRANGE_BLOCK];
  for (int64_t first = share.begin; first < share.end; first += ARRANGE_BLOCK) {
    const int64_t count = min_i64(ARRANGE_BLOCK, share.end - first);
    cpu_read_groups(&plan.ids, first, count, places);
    for (int64_t i = 0; i < count; i++)
      if (places[i] >= 0) places[i] = next[places[i]]++;
    for (int64_t i = 0; plan.places && i < count; i++)
      store_integer(plan.places, plan.width == 4 ? 4 : 8, first + i, (uint64_t)places[i]);
    if (work->count) scatter_block(work->jobs[0], first, count, places);
  }
}

static void move_tile(const void *shared, cpu_tile tile) {
  const arrange_work *work = shared;
  int64_t places[ARRANGE_BLOCK];
  for (int64_t first = tile.begin; first < tile.end; first += ARRANGE_BLOCK) {
    const int64_t count = min_i64(ARRANGE_BLOCK, tile.end - first);
    for (int64_t i = 0; i < count; i++)
      places[i] = load_index(work->plan.places, work->plan.width, first + i);
    scatter_block(work->jobs[1 + tile.job], first, count, places);
  }
}

cln_status cpu_arrange(call_scope *call, const arrange_plan *plan, const partition_job *jobs,
                       int64_t count) {
  call_count_launch(call);
  const int64_t rows = plan->ids.rows, groups = plan->ids.groups;
  const int64_t size = cpu_share_size(call, rows, max_i64(TILE_ROWS, groups / 2)),
                shares = ceil_div(rows, size);
  partition_job *moves = NULL;
  CALL_ARRAY(call, moves, count + 1);
  for (int64_t i = 0; i < count; i++) moves[i] = jobs[i];
  moves[count] = (partition_job){NULL, plan->order, plan->width};
  arrange_work work = {*plan, moves, count + (plan->order != NULL), NULL, shares, NULL};
  if (work.count > 1 && !plan->places)
    TRY(call_memory(call, rows, (size_t)plan->width, &work.plan.places));
  TRY(call_memory(call, shares * groups, sizeof *work.cursors, &work.cursors));

  cpu_for_tiles(call, rows, size, count_share, &work);
  TRY(start_cursors(call, &work));
  cpu_for_tiles(call, rows, size, place_share, &work);
  call_free(call, work.cursors);
  if (work.count < 2) return CLN_OK;
  const int64_t tile = shares > 1 ? size : cpu_tile_size(call, TILE_ROWS);
  TRY(cpu_for_jobs(call, &rows, 0, work.count - 1, tile, move_tile, &work));
  if (!plan->places) call_free(call, work.plan.places);
  return CLN_OK;
}
