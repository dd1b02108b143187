/* Folds columns by group. A block owns a share of one column, and keeps some groups' states in
 * shared memory, each in several replicas so that threads seldom meet. Which groups:
 *
 *   HOLD_ALL   every one, where they fit;
 *   HOLD_HOT   those that turn up in neighbouring lanes, which only common keys do;
 *   HOLD_RUNS  for each warp, the one that fills its tile;
 *   HOLD_NONE  none.
 *
 * Other rows update device memory. The first column's blocks also count the groups' sizes.
 */
#include "cuda/early.cuh"
#include "cuda/fold_block.cuh"

constexpr int ROOMY_THREADS = 512, HOT_GROUPS = 64, MOST_REPLICAS = 128;
constexpr int FEW_ROWS = 1 << 15, FEW_THREADS = 128;
constexpr int TOLERABLE_CROWD = 24; /* Threads of a block at one shared cell. */

/* Gives a warp's replicas to another group. The whole warp calls it. */
DEVICE_FN void start_run(const fold_block &block, unsigned group) {
  unsigned *tag = &block.tags()[threadIdx.x / WARP];
  if (*tag) {
    for (int half = WARP / 2; half; half /= 2) {
      __syncwarp();
      if (lane_id() < half) block.merge_slots(threadIdx.x, threadIdx.x + half);
    }
    if (lane_id() == 0) block.write_back(threadIdx.x, *tag - 1);
    __syncwarp();
    for (int i = 0; i < block.job.cells; i++)
      block.cells[i * block.layout.slots() + threadIdx.x] = 0;
    if (block.counts_rows) block.sizes()[threadIdx.x] = 0;
  }
  __syncwarp();
  if (lane_id() == 0) *tag = group + 1;
  __syncwarp();
}

/* Gives the lane mask of rows whose group is held, and replaces their groups with its place. */
template <int ITEMS>
DEVICE_FN unsigned find_held(const fold_block &block, unsigned (&groups)[ITEMS], unsigned live) {
  unsigned held = 0;
  if (block.layout.hold == HOLD_HOT) {
    FOR_ITEMS(k) {
      const unsigned place = groups[k] * 0x9E3779B1U / (UINT32_MAX / HOT_GROUPS + 1),
                     tag = block.tags()[place];
      if (__shfl_xor_sync(ALL_LANES, groups[k], 1) == groups[k] && !tag)
        atomicCAS(&block.tags()[place], 0, groups[k] + 1);
      if (has_item(live, k) && tag == groups[k] + 1) held |= 1 << k, groups[k] = place;
    }
  } else if (block.layout.hold == HOLD_RUNS) {
    const unsigned group = __shfl_sync(ALL_LANES, groups[0], 0);
    bool uniform = group != NO_GROUP;
    FOR_ITEMS(k) uniform &= groups[k] == group;
    if (!__all_sync(ALL_LANES, uniform)) return 0;
    if (block.tags()[threadIdx.x / WARP] != group + 1) start_run(block, group);
    FOR_ITEMS(k) groups[k] = threadIdx.x / WARP;
    held = ALL_ITEMS<ITEMS>;
  }
  return held;
}

template <bool HELD, int FOLD, int KIND, int ITEMS>
DEVICE_FN void fold_tile(const fold_block &block, const unsigned (&groups)[ITEMS],
                         const uint64_t (&words)[ITEMS], unsigned present) {
  const fold_job &job = block.job;
  const int stride = HELD ? block.layout.slots() : 1, cells = job.cells;
  uint64_t *first = (HELD ? block.cells : job.states) + job.first_cell[FOLD] * stride;
  if (!HELD) __builtin_assume(__isGlobal(first));
  const auto cell = [&](int k) {
    return first + (HELD ? block.slot_of(groups[k], FOLD) : (int64_t)groups[k] * cells);
  };
  const auto update = [&](int k) {
    fold_update(&job, FOLD, KIND, cell(k), stride, words[k], 0, true);
  };
  if (reads_mostly(FOLD)) {
    /* Tries every row on a copy first, with no branch between the reads. */
    unsigned changes = 0;
    FOR_ITEMS(k) {
      const uint64_t before = has_item(present, k) ? *cell(k) : ~0ULL;
      uint64_t after = before;
      fold_update(&job, FOLD, KIND, &after, 1, words[k], 0, false);
      changes |= (after != before) << k;
    }
    if (changes) FOR_ITEMS(k) if (has_item(changes, k)) update(k);
  } else if (FOLD == FOLD_SUM && __all_sync(ALL_LANES, present == ALL_ITEMS<ITEMS>)) {
    FOR_ITEMS(k) update(k);
  } else {
    FOR_ITEMS(k) if (has_item(present, k)) update(k);
  }
  __syncwarp();
}

template <bool HELD, int ITEMS>
DEVICE_FN void fold_rows(const fold_block &block, const unsigned (&groups)[ITEMS],
                         const uint64_t (&words)[ITEMS], unsigned rows, unsigned present) {
  const fold_job &job = block.job;
  const unsigned folds = unrolled_folds(job);
  if (block.counts_rows) {
    if (HELD) FOR_ITEMS(k) {
        if (has_item(rows, k)) atomicAdd(&block.sizes()[block.slot_of(groups[k], FOLD_SUM)], 1);
      }
    else if (block.layout.seen_words)
      FOR_ITEMS(k) {
        if (has_item(rows, k)) set_seen(block.seen(), groups[k] / 32, 1U << groups[k] % 32);
      }
    else
      FOR_ITEMS(k) {
        if (has_item(rows, k)) count_group(block.plan, groups[k], 1);
      }
  }
  if ((folds & FOLD_BIT(FOLD_MISSING)) && (rows & ~present)) {
    FOR_ITEMS(k)
    if (has_item(rows & ~present, k))
      cell_add(HELD ? block.cells + block.slot_of(groups[k], FOLD_MISSING)
                    : job.states + (int64_t)groups[k] * job.cells,
               1, true);
  }
  WITH_UNROLLED_FOLDS(job, fold_tile<HELD, FOLD, KIND>(block, groups, words, rows & present));
}

/* A small fold is all latency, and most of that is fetching the general kernel's code. Here a
 * thread takes one row, and a column of the grid owns a job. */
static __global__ void __launch_bounds__(FEW_THREADS)
    fold_few_kernel(IN_PLACE job_list<fold_job> jobs, IN_PLACE fold_plan plan,
                    IN_PLACE fold_layout layout) {
  await_earlier_kernel();
  const fold_block block = {share_job(jobs, blockIdx.x), plan, layout, nullptr,
                            layout.counts_rows && blockIdx.x == 0};
  __syncthreads();
  const int row = blockIdx.y * FEW_THREADS + threadIdx.x;
  bool stray = false;
  if (row < plan.ids.rows) fold_in_device(block, row, &stray);
  report_strays(plan, stray);
}

/* A kernel with both paths, or with long tiles, needs more registers, so it has fewer threads. */
template <bool IN_SHARED, bool IN_DEVICE, int ITEMS = SHORT_ITEMS>
static __global__ void
__launch_bounds__((IN_SHARED && IN_DEVICE) || ITEMS == LONG_ITEMS ? ROOMY_THREADS : FOLD_THREADS)
    fold_groups_kernel(IN_PLACE job_list<fold_job> jobs, IN_PLACE fold_plan plan,
                       IN_PLACE fold_layout layout, int shared_words) {
  constexpr int TILE_ROWS = ITEMS * WARP;
  extern __shared__ uint64_t shared[];
  await_earlier_kernel();
  const fold_block block = {share_job(jobs, blockIdx.x / layout.shares), plan, layout, shared,
                            layout.counts_rows && blockIdx.x < layout.shares};
  for (int i = threadIdx.x; i < shared_words; i += blockDim.x) shared[i] = 0;
  __syncthreads();
  const fold_job &job = block.job;
  const group_ids &ids = plan.ids;
  const int share = blockIdx.x % layout.shares;
  const int64_t step = (int64_t)layout.shares * blockDim.x * ITEMS;
  bool stray = false;
  for (int64_t first = ((int64_t)share * blockDim.x + threadIdx.x) / WARP * TILE_ROWS;
       first + TILE_ROWS <= ids.rows; first += step) {
    const int64_t row = first + lane_id();
    unsigned groups[ITEMS];
    uint64_t words[ITEMS];
    unsigned oversized = 0;
    const unsigned valid = read_values<ITEMS != LONG_ITEMS>(job, row, words, &oversized);
    const unsigned live = read_groups(ids, row, groups, &stray);
    const unsigned held = !IN_DEVICE ? live : IN_SHARED ? find_held(block, groups, live) : 0;
    const unsigned present = drop_nans(job, words, valid);
    if (IN_SHARED) fold_rows<true>(block, groups, words, held, present);
    if (IN_DEVICE) fold_rows<false>(block, groups, words, live & ~held, present);
    const unsigned rest = ITEMS == LONG_ITEMS ? 0 : job.folds & ~unrolled_folds(job);
    if (!rest && !oversized) continue;
    FOR_ITEMS(k) {
      const unsigned folds = rest | (has_item(oversized, k) ? FOLD_BIT(FOLD_SUM) : 0);
      if (folds && has_item(live, k))
        fold_one(block, folds, groups[k], has_item(held, k), row + k * WARP);
    }
  }
  if (share == layout.shares - 1) fold_last_rows(block, ids.rows / TILE_ROWS * TILE_ROWS, &stray);
  write_back_block(block);
  report_strays(plan, stray);
}

static void choose_holding(const call_scope *call, const fold_plan *plan, int threads,
                           fold_layout *layout) {
  const size_t bytes = gpu_shared_bytes(call, 1);
  const key_hints &hints = plan->hints;
  const int64_t groups = plan->ids.groups, block_rows = plan->ids.rows / layout->shares,
                forced = call->context->forced.plan;
  /* A few thousand atomics in device memory take less time than setting up and merging. */
  const bool pays =
      block_rows >= 2 * groups && (plan->ids.rows > FEW_ROWS || plan->ids.rows > 256 * groups);
  const fold_layout bare = *layout;
  const double top_threads = (hints.clustered ? 1 : hints.top_share) * threads;
  const int64_t replicas =
      max_i64(block_rows / groups / 64, hints.skewed ? (int64_t)top_threads / 2 : 1);
  if (forced != PLAN_LARGE_TABLE && (pays || forced == PLAN_SMALL_TABLE) &&
      fit_layout(layout, HOLD_ALL, groups,
                 min_i64(MOST_REPLICAS, min_i64(replicas, block_rows / groups / 2)), bytes)) {
    const double crowd = top_threads / (1 << layout->replica_bits);
    if (crowd <= TOLERABLE_CROWD || !(hints.skewed || hints.clustered)) return;
  }
  *layout = bare;
  if (hints.clustered &&
      fit_layout(layout, HOLD_RUNS, min(threads, ROOMY_THREADS) / WARP, WARP, bytes) &&
      1 << layout->replica_bits == WARP)
    return;
  *layout = bare;
  const int64_t seen_words = plan->seen && block_rows > groups / 16 ? ceil_div(groups, 32) : 0;
  if (seen_words * 4 <= (int64_t)bytes * 3 / 4) layout->seen_words = (int)seen_words;
  const fold_layout unheld = *layout;
  if ((hints.skewed || forced == PLAN_LARGE_TABLE) &&
      !fit_layout(layout, HOLD_HOT, HOT_GROUPS, MOST_REPLICAS, bytes))
    *layout = unheld;
}

static cln_status fold_any_columns(call_scope *call, const fold_plan *plan, const fold_job *jobs,
                                   int64_t count) {
  static const fold_job no_column = {};
  if (!count) jobs = &no_column, count = 1;
  const int64_t rows = plan->ids.rows;
  /* Every block merges its states at the end, so blocks are as large as leaves no processor idle.
   */
  int threads = FOLD_THREADS;
  while (threads > FEW_THREADS &&
         rows * count < (int64_t)gpu_of(call)->processors * threads * SHORT_ITEMS)
    threads /= 2;
  fold_layout layout = {.counts_rows = plan->sizes || plan->seen};
  for (int64_t i = 0; i < count; i++) layout.cells = max(layout.cells, (int)jobs[i].cells);
  layout.shares =
      shares_per_job(call, count, FOLD_THREADS / threads, ceil_div(rows, threads * SHORT_ITEMS));
  layout.shares =
      (int)max_i64(layout.shares, ceil_div(rows, INT32_MAX)); /* A block counts in 32 bits. */

  choose_holding(call, plan, threads, &layout);
  if (!layout.shared_bytes() && plan->ids.groups * 8 > gpu_of(call)->cache_bytes) {
    /* Short-lived blocks start in order, so partitioned rows update one part at a time. */
    threads = 256;
    layout.shares = (int)min_i64(ceil_div(rows, threads * SHORT_ITEMS) + 1, INT32_MAX / count);
  }
  job_list<fold_job> list;
  TRY(list_jobs(call, jobs, count, &list));
  if (!layout.shared_bytes() && rows && rows * count <= FEW_ROWS &&
      !call->context->forced.tiny_tiles)
    return launch_early(call, fold_few_kernel,
                        dim3((unsigned)count, (unsigned)ceil_div(rows, FEW_THREADS)), FEW_THREADS,
                        0, list, *plan, layout);
  const int shared_words = (int)ceil_div(layout.shared_bytes(), 8);
  const bool mixed = layout.hold == HOLD_HOT || layout.hold == HOLD_RUNS;
  /* With a replica for each lane there are no bank conflicts, which more warps would have to hide.
   */
  const bool long_tiles = layout.hold == HOLD_ALL &&
                          (1 << layout.replica_bits >= WARP || call->context->forced.tiny_tiles) &&
                          suit_long_tiles(call, jobs, count, rows);
  const auto kernel = mixed                     ? fold_groups_kernel<true, true>
                      : long_tiles              ? fold_groups_kernel<true, false, LONG_ITEMS>
                      : layout.hold == HOLD_ALL ? fold_groups_kernel<true, false>
                                                : fold_groups_kernel<false, true>;
  return launch_early(call, kernel, (unsigned)(count * layout.shares),
                      mixed || long_tiles ? min(threads, ROOMY_THREADS) : threads, shared_words * 8,
                      list, *plan, layout, shared_words);
}

cln_status gpu_fold_groups(call_scope *call, const fold_plan *given, const fold_job *jobs,
                           int64_t count) {
  REQUIRE(given->ids.groups < NO_GROUP, CLN_NOT_SUPPORTED,
          "a GPU aggregates fewer than 2^32 - 1 groups at once");
  fold_plan plan = *given;
  TRY(gpu_open_report(call, given->strays, 0, &plan.strays));
  const int64_t all = count;
  TRY(fold_many_columns(call, &plan, &jobs, &count));
  return count || !all ? fold_any_columns(call, &plan, jobs, count) : CLN_OK;
}
