/* Folds by group, with no atomics: every state has one owner.
 *
 * Threads split the rows while private copies of the states cost little beside them, and the copies
 * are merged at the end. Threads left over split the columns, and then the groups. A thread that
 * owns some of the groups reads every id and skips the rows of others.
 *
 * With few groups, each row would wait for the update of one just before it. Neighbouring rows then
 * go to different replicas of the states.
 */
#include "cpu/blocks.h"
#include "cpu/primitives.h"
enum {
  STRIP_BLOCKS = 16, /* Ids are resolved for a strip, and then serve each column in turn. */
  ROWS_PER_COPIED_GROUP = 4,
  COLUMNS_PER_THREAD = 8, /* With as many, splitting the columns alone is even enough. */
  MOST_OWNED_GROUPS = 1 << 30,
  NEAR_CELLS = 1 << 19, /* More states than this are fetched before a block updates them. */
  REPLICAS = 4,
  MOST_REPLICATED_GROUPS = 32,
  LEAST_REPLICATED_ROWS = 4096
};

typedef struct group_fold_work {
  const fold_plan *plan;
  const fold_job *jobs;
  int64_t count;
  int64_t row_shares, share_rows;
  int64_t job_shares;
  int64_t group_shares, share_groups;
  int64_t replicas;     /* 1 or REPLICAS. They lie end to end, as if there were more groups. */
  int64_t first_copied; /* A row share before this one updates the results themselves. */
  /* The states of each other row share: every job's, then the sizes. Then `seen`. */
  uint64_t *copies;
  int64_t *job_starts;
  int64_t sizes_start, seen_cells, copy_cells;
} group_fold_work;

typedef struct id_block {
  int64_t first, count;
  bool all_kept, any_kept;
  uint64_t kept[BLOCK_WORDS];
  uint32_t ids[BLOCK_ROWS]; /* Counted from the thread's first group. */
} id_block;

static uint64_t *copy_of(const group_fold_work *work, int64_t row_share) {
  return work->copies + (row_share - work->first_copied) * work->copy_cells;
}

/* Gives whether a row that is not null was left out of every group. */
ROW_FN bool resolve_width(group_ids ids, int physical, int64_t first_group, int64_t groups,
                          id_block *restrict block) {
  ids.view.physical = (uint8_t)physical;
  const int64_t first = ids.view.offset + block->first;
  uint64_t strays = 0;
  block->all_kept = block->any_kept = true;
  if (!ids.view.validity && groups == ids.groups) {
    /* As group_of_word, but in 32 bits, of which a vector holds twice as many. */
    const uint32_t mask = (uint32_t)low_bits(8 * physical_width(physical));
    uint32_t highest = 0;
    uint64_t upper_halves = 0;
    for (int64_t i = 0; i < block->count; i++) {
      const uint64_t word = load_word(ids.view.values, physical, first + i);
      const uint32_t id = block->ids[i] = ((uint32_t)word - (uint32_t)ids.base) & mask;
      highest = id > highest ? id : highest;
      if (physical == PHYSICAL_U64) upper_halves |= (word - ids.base) >> 32;
    }
    read_bitmap(NULL, 0, block->count, block->kept);
    if (!upper_halves && highest < ids.limit && highest < groups) return false;
  }
  block->any_kept = false;
  for (int64_t at = 0; at < block->count; at += 64) {
    const int64_t count = min_i64(64, block->count - at);
    const uint64_t valid = load_bits(ids.view.validity, first + at, first + block->count);
    uint64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
      const int64_t own = group_of_word(&ids, load_word(ids.view.values, physical, first + at + i));
      const uint64_t is_valid = has_bit(valid, i);
      const uint64_t id = (uint64_t)((is_valid ? own : ids.null_group) - first_group);
      strays |= is_valid & (uint64_t)own >> 63;
      kept |= bit_if(id < (uint64_t)groups, i);
      block->ids[at + i] = (uint32_t)id;
    }
    block->kept[at / 64] = kept;
    block->any_kept |= kept != 0;
    block->all_kept &= kept == low_bits((int)count);
  }
  return strays;
}

CPU_CLONES static bool resolve_ids(const group_ids *ids, int64_t first_group, int64_t groups,
                                   id_block *block) {
  switch (physical_width(ids->view.physical)) {
  case 1: return resolve_width(*ids, PHYSICAL_U8, first_group, groups, block);
  case 2: return resolve_width(*ids, PHYSICAL_U16, first_group, groups, block);
  case 4: return resolve_width(*ids, PHYSICAL_U32, first_group, groups, block);
  default: return resolve_width(*ids, PHYSICAL_U64, first_group, groups, block);
  }
}

/* Also deals the rows to the replicas, which lie `replica_stride` groups apart. */
CPU_CLONES static void count_rows(id_block *block, uint32_t replica_stride,
                                  uint64_t *restrict sizes, uint8_t *restrict seen) {
  uint32_t *ids = block->ids;
  const int64_t count = block->count;
  if (seen) {
    FOR_ROWS(i, block->all_kept, block->kept, count, seen[ids[i]] = 1);
  }
  for (uint32_t i = 0; replica_stride && i < (uint32_t)count; i++)
    ids[i] += i % REPLICAS * replica_stride;
  if (sizes) {
    FOR_ROWS(i, block->all_kept, block->kept, count, sizes[ids[i]]++);
  }
}

ROW_FN void update_fold(const fold_job *job, int fold, int kind, const id_block *block,
                        const value_block *values, bool all, uint64_t *restrict states) {
  const int64_t first = block->first, count = block->count;
  const uint64_t *words = values->words;
  const size_t cells = job->cells;
  uint64_t *cell = states + job->first_cell[fold];
  FOR_ROWS(
      i, all, values->present, count,
      fold_update(job, fold, kind, cell + block->ids[i] * cells, 1, words[i], first + i, false));
}

ROW_FN void update_folds(const fold_job *job, int kind, const id_block *block,
                         const value_block *values, bool all, uint64_t *states) {
#define UPDATE_IF_WANTED(fold) \
  if (job_wants(job, fold)) update_fold(job, fold, kind, block, values, all, states);
  COMMON_FOLDS(UPDATE_IF_WANTED)
  all = false; /* Rare folds get the general loop alone. */
  RARE_FOLDS(UPDATE_IF_WANTED)
#undef UPDATE_IF_WANTED
}

CPU_CLONES static void fold_block(const fold_job *given, const id_block *block, int64_t end,
                                  bool far, uint64_t *states) {
  fold_job job = *given; /* Its `folds` are those that are still to do. */
  value_block values, doubles;
  cpu_read_values(given, block->first, end, &values);
  fetch_rows(job_rows(given), block->first + BLOCK_ROWS,
             min_i64(end, block->first + 2L * BLOCK_ROWS));
  if (far) {
    FOR_SET_BITS(i, block->kept, block->count)
    __builtin_prefetch(states + (size_t)block->ids[i] * job.cells, 1);
  }
  bool all = block->all_kept;
  for (int64_t at = 0; at < block->count; at += 64) {
    uint64_t missing = block->kept[at / 64] & ~values.present[at / 64];
    values.present[at / 64] &= block->kept[at / 64];
    all &= !missing;
    for (; missing && job_wants(&job, FOLD_MISSING); missing &= missing - 1)
      states[(size_t)block->ids[at + trailing_zeros(missing)] * job.cells +
             job.first_cell[FOLD_MISSING]]++;
  }
  if (values.narrowed && job_wants(&job, FOLD_SUM)) {
    update_fold(&job, FOLD_SUM, VALUE_NARROWED, block, &values, all, states);
    job.folds ^= FOLD_BIT(FOLD_SUM);
  }
  if (job.kind != VALUE_FLOAT && job_wants(&job, FOLD_MOMENTS) &&
      as_doubles(&job, job.kind, &values, &doubles)) {
    update_fold(&job, FOLD_MOMENTS, VALUE_FLOAT, block, &doubles, all, states);
    job.folds ^= FOLD_BIT(FOLD_MOMENTS);
  }
  switch (job.kind) {
  case VALUE_FLOAT: update_folds(&job, VALUE_FLOAT, block, &values, all, states); break;
  case VALUE_INTEGER: update_folds(&job, VALUE_INTEGER, block, &values, all, states); break;
  default: update_folds(&job, VALUE_WIDE, block, &values, false, states); break;
  }
}

/* What one thread owns. */
typedef struct fold_share {
  uint64_t *copy; /* NULL to update the results themselves. */
  int64_t first_job, end_job, first_group, groups;
  uint64_t *sizes;
  uint8_t *seen;
} fold_share;

static uint64_t *states_of(const group_fold_work *work, const fold_share *share, int64_t job) {
  return (share->copy ? share->copy + work->job_starts[job] : work->jobs[job].states) +
         share->first_group * work->jobs[job].cells;
}

static void fold_strip(const group_fold_work *work, const fold_share *share, int64_t first,
                       int64_t end) {
  id_block blocks[STRIP_BLOCKS];
  const int64_t count = ceil_div(end - first, BLOCK_ROWS);
  for (int64_t i = 0; i < count; i++) {
    blocks[i].first = first + i * BLOCK_ROWS;
    blocks[i].count = min_i64(BLOCK_ROWS, end - blocks[i].first);
    fetch_rows(&work->plan->ids.view, blocks[i].first + BLOCK_ROWS,
               min_i64(end, blocks[i].first + 2L * BLOCK_ROWS));
    if (resolve_ids(&work->plan->ids, share->first_group, share->groups, &blocks[i]))
      cpu_add(work->plan->strays, 1);
    count_rows(&blocks[i], work->replicas > 1 ? (uint32_t)share->groups : 0, share->sizes,
               share->seen);
  }
  for (int64_t j = share->first_job; j < share->end_job; j++) {
    const fold_job *job = &work->jobs[j];
    uint64_t *states = states_of(work, share, j);
    for (int64_t i = 0; i < count; i++)
      if (blocks[i].any_kept)
        fold_block(job, &blocks[i], end, share->groups * job->cells > NEAR_CELLS, states);
  }
}

/* `seen` is kept as a byte for each group, which a row can set without reading it. */
static uint8_t *seen_bytes(const group_fold_work *work, int64_t row_share) {
  return (uint8_t *)(copy_of(work, work->row_shares) + row_share * work->seen_cells);
}

static void fold_share_tile(const void *shared, cpu_tile tile) {
  const group_fold_work *work = shared;
  const fold_plan *plan = work->plan;
  const int64_t row_share = tile.index % work->row_shares,
                job_share = tile.index / work->row_shares % work->job_shares,
                group_share = tile.index / work->row_shares / work->job_shares;
  fold_share share = {.copy = row_share >= work->first_copied ? copy_of(work, row_share) : NULL,
                      .first_job = work->count * job_share / work->job_shares,
                      .end_job = work->count * (job_share + 1) / work->job_shares,
                      .first_group = group_share * work->share_groups};
  share.groups = min_i64(work->share_groups, plan->ids.groups - share.first_group);
  if (plan->sizes && !job_share)
    share.sizes = (share.copy ? share.copy + work->sizes_start : plan->sizes) + share.first_group;
  if (plan->seen && !job_share) share.seen = seen_bytes(work, row_share) + share.first_group;
  const int64_t end = min_i64(plan->ids.rows, (row_share + 1) * work->share_rows),
                strip = (int64_t)STRIP_BLOCKS * BLOCK_ROWS;
  for (int64_t first = row_share * work->share_rows; first < end; first += strip)
    fold_strip(work, &share, first, min_i64(end, first + strip));
}

/* Numbers the replicas of all row shares. They are of the states at `start` in a copy. */
static const uint64_t *replica_of(const group_fold_work *work, int64_t number, int64_t start,
                                  int64_t cells) {
  return copy_of(work, number / work->replicas) + start +
         number % work->replicas * work->plan->ids.groups * cells;
}

ROW_FN void merge_fold(const fold_job *job, int fold, int kind, const uint64_t *from,
                       cpu_tile tile) {
  for (int64_t group = tile.begin; group < tile.end; group++) {
    const int64_t cell = group * job->cells + job->first_cell[fold];
    fold_merge(job, fold, kind, job->states + cell, 1, from + cell, 1, false);
  }
}

static void merge_tile(const void *shared, cpu_tile tile) {
  const group_fold_work *work = shared;
  const fold_job job = work->jobs[tile.job];
  for (int64_t i = work->first_copied; i < work->row_shares * work->replicas; i++) {
    const uint64_t *from = replica_of(work, i, work->job_starts[tile.job], job.cells);
#define MERGE_IF_WANTED(fold) \
  if (job_wants(&job, fold)) merge_fold(&job, fold, job.kind, from, tile);
    MERGE_IF_WANTED(FOLD_MISSING)
    VALUE_FOLDS(MERGE_IF_WANTED)
#undef MERGE_IF_WANTED
  }
}

static void merge_counts_tile(const void *shared, cpu_tile tile) {
  const group_fold_work *work = shared;
  uint64_t *sizes = work->plan->sizes;
  for (int64_t i = work->first_copied; sizes && i < work->row_shares * work->replicas; i++) {
    const uint64_t *from = replica_of(work, i, work->sizes_start, 1);
    for (int64_t group = tile.begin; group < tile.end; group++) sizes[group] += from[group];
  }
  uint8_t *seen = work->plan->seen;
  for (int64_t share = 0; seen && share < work->row_shares; share++) {
    const uint8_t *from = seen_bytes(work, share);
    for (int64_t group = tile.begin; group < tile.end; group += 8)
      seen[group / 8] |= pack_flags(from + group);
  }
}

static void divide_work(const call_scope *call, group_fold_work *work) {
  const group_ids *ids = &work->plan->ids;
  const int64_t plan = call->context->forced.plan;
  const int64_t threads = cpu_share_count(call, ids->rows * max_i64(1, work->count), TILE_ROWS);
  const int64_t affordable =
      work->count >= COLUMNS_PER_THREAD * threads
          ? 1
          : max_i64(1, ids->rows / ROWS_PER_COPIED_GROUP / max_i64(1, ids->groups));
  work->row_shares = threads / ceil_div(threads, affordable);
  if (plan == PLAN_SMALL_TABLE) work->row_shares = threads;
  if (plan == PLAN_LARGE_TABLE) work->row_shares = 1;
  work->job_shares = max_i64(1, min_i64(threads / work->row_shares, work->count));
  const int64_t group_shares = threads / work->row_shares / work->job_shares;
  work->share_rows = ceil_div(ids->rows, work->row_shares);
  work->share_groups = min_i64(MOST_OWNED_GROUPS, max_i64(1, ceil_div(ids->groups, group_shares)));
  work->group_shares = max_i64(1, ceil_div(ids->groups, work->share_groups));
  const bool replicates = work->group_shares == 1 && ids->groups <= MOST_REPLICATED_GROUPS &&
                          work->share_rows >= cpu_tile_size(call, LEAST_REPLICATED_ROWS);
  work->replicas = replicates ? REPLICAS : 1;
  work->first_copied = !replicates;
}

static cln_status make_copies(call_scope *call, group_fold_work *work) {
  const int64_t groups = work->plan->ids.groups * work->replicas, line = CACHE_LINE / 8;
  CALL_ARRAY(call, work->job_starts, work->count);
  for (int64_t i = 0; i < work->count; i++)
    work->job_starts[i] = round_up(groups * work->jobs[i].cells, line);
  work->sizes_start = cpu_counts_to_starts(work->job_starts, work->count);
  work->copy_cells = work->sizes_start + (work->plan->sizes ? round_up(groups, line) : 0);
  work->seen_cells = work->plan->seen ? round_up(groups, CACHE_LINE) / 8 : 0;
  const int64_t cells = (work->row_shares - work->first_copied) * work->copy_cells +
                        work->row_shares * work->seen_cells;
  TRY(call_memory(call, cells, sizeof(uint64_t), &work->copies));
  cpu_set_bytes(call, work->copies, 0, (size_t)cells * sizeof(uint64_t));
  return CLN_OK;
}

cln_status cpu_fold_groups(call_scope *call, const fold_plan *plan, const fold_job *jobs,
                           int64_t count) {
  call_count_launch(call);
  if (plan->strays) *plan->strays = 0;
  group_fold_work work = {.plan = plan, .jobs = jobs, .count = count};
  divide_work(call, &work);
  TRY(make_copies(call, &work));
  cpu_for_tiles(call, work.row_shares * work.job_shares * work.group_shares, 1, fold_share_tile,
                &work);
  const int64_t size = cpu_tile_size(call, round_up(TILE_ROWS / work.row_shares + 1, 64));
  if (work.row_shares > work.first_copied)
    TRY(cpu_for_jobs(call, &plan->ids.groups, 0, count, size, merge_tile, &work));
  if (plan->sizes || plan->seen)
    cpu_for_tiles(call, plan->ids.groups, size, merge_counts_tile, &work);
  call_free(call, work.copies);
  return CLN_OK;
}
