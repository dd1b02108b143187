/* Folds many columns of floats into few groups, where atomics in shared memory would be the limit.
 *
 * The rows of each section are first dealt into bundles of one group each, once for all columns. A
 * block then copies a section of its column to shared memory, and each thread folds one bundle in
 * registers and merges it into the group's state. In that copy NaN stands for no value, and so does
 * a bundle's spare place, so the loop needs no masks. */
#include "cuda/fold_block.cuh"

constexpr int ITEMS = SHORT_ITEMS, TILE_ROWS = ITEMS * WARP;
constexpr int BUNDLE_ROWS = 15, LEAST_COLUMNS = 5, LEAST_SECTIONS = 32, BUNDLE_REPLICAS = 32;
constexpr int GROUP_BITS = 12; /* A bundle's size, 0 if it is unused, lies above its group. */
constexpr uint64_t NO_VALUE = 0x7FF8000000000000ULL;

union bundle {
  struct {
    uint16_t rows[BUNDLE_ROWS]; /* In the section. A spare place holds the section's length. */
    uint16_t label;
  };
  uint4 vectors[2];
};

/* A bundle in registers, two fields to each. */
struct loaded_bundle {
  unsigned pairs[8];
  __device__ unsigned field(int i) const {
    return i % 2 ? pairs[i / 2] >> 16 : pairs[i / 2] & 0xFFFF;
  }
  __device__ unsigned label() const { return field(BUNDLE_ROWS); }
};

/* A section has ITEMS rows for each thread, and `room` bundles. */
struct bundle_list {
  bundle *bundles;
  int64_t sections;
  int room;
};

/* A block owns a section, and a thread the bundles of one group, whose size it also counts. */
static __global__ void __launch_bounds__(FOLD_THREADS)
    bundle_rows_kernel(IN_PLACE fold_plan plan, const bundle_list list) {
  __shared__ unsigned sizes[FOLD_THREADS];
  const int section_rows = blockDim.x * ITEMS, own_row = threadIdx.x / WARP * TILE_ROWS + lane_id();
  bundle *bundles = list.bundles + (int64_t)blockIdx.x * list.room;
  const unsigned spare = section_rows * 0x10001U;
  if (threadIdx.x < list.room) {
    bundles[threadIdx.x].vectors[0] = make_uint4(spare, spare, spare, spare);
    bundles[threadIdx.x].vectors[1] = make_uint4(spare, spare, spare, section_rows);
  }
  sizes[threadIdx.x] = 0;
  __syncthreads();
  unsigned groups[ITEMS], places[ITEMS];
  bool stray = false;
  const unsigned live =
      read_groups(plan.ids, (int64_t)blockIdx.x * section_rows + own_row, groups, &stray);
  FOR_ITEMS(k) if (has_item(live, k)) places[k] = atomicAdd(&sizes[groups[k]], 1);
  __syncthreads();
  const int size = sizes[threadIdx.x];
  int total, next = block_sum_before((size + BUNDLE_ROWS - 1) / BUNDLE_ROWS, &total);
  sizes[threadIdx.x] = next * BUNDLE_ROWS;
  for (int left = size; left > 0; left -= BUNDLE_ROWS)
    bundles[next++].label = (uint16_t)(min(left, BUNDLE_ROWS) << GROUP_BITS | threadIdx.x);
  if (size) count_group(plan, threadIdx.x, size);
  report_strays(plan, stray);
  FOR_ITEMS(k) {
    if (!has_item(live, k)) continue;
    const unsigned place = sizes[groups[k]] + places[k];
    bundles[place / BUNDLE_ROWS].rows[place % BUNDLE_ROWS] = (uint16_t)(own_row + k * WARP);
  }
}

DEVICE_FN uint64_t *held_cell(const fold_block &block, unsigned group, int fold) {
  return block.cells + block.job.first_cell[fold] * block.layout.slots() +
         block.slot_of(group, fold);
}

template <int FOLD>
DEVICE_FN void add_partial(const fold_block &block, unsigned group, double value) {
  if (block.job.folds & FOLD_BIT(FOLD))
    fold_update(&block.job, FOLD, VALUE_FLOAT, held_cell(block, group, FOLD), block.layout.slots(),
                bits_of_double(value), 0, true);
}

template <bool EXTREMES>
DEVICE_FN void fold_bundle(const fold_block &block, const double *values,
                           const loaded_bundle &own) {
  const unsigned group = own.label() & ((1U << GROUP_BITS) - 1), size = own.label() >> GROUP_BITS;
  double sum = 0, least = INFINITY, greatest = -INFINITY;
  unsigned present = 0;
#pragma unroll
  for (int i = 0; i < BUNDLE_ROWS; i++) {
    const double value = values[own.field(i)];
    if (!isnan(value)) sum += value, present++;
    if (EXTREMES && value < least) least = value;
    if (EXTREMES && value > greatest) greatest = value;
  }
  if (present != size && (block.job.folds & FOLD_BIT(FOLD_MISSING)))
    cell_add(held_cell(block, group, FOLD_MISSING), size - present, true);
  if (!present) return;
  add_partial<FOLD_SUM>(block, group, sum);
  if (EXTREMES) add_partial<FOLD_MIN>(block, group, least);
  if (EXTREMES) add_partial<FOLD_MAX>(block, group, greatest);
}

/* NaNs that count as values go straight to device memory, and take back their count as missing. */
DEVICE_FN void fold_nans(const fold_job &job, const group_ids &ids, const uint64_t *copy,
                         int64_t row) {
#pragma unroll 1
  for (int at = 0; at < TILE_ROWS; at += WARP) {
    if (!word_is_nan(copy[at]) || !view_valid(&job.values, row + at)) continue;
    const int64_t group = group_of_row(&ids, row + at);
    if (group < 0) continue;
    uint64_t *state = job.states + group * job.cells;
    if (job.folds & FOLD_BIT(FOLD_MISSING)) cell_add(state, ~0ULL, true);
#pragma unroll
    for (int fold = FOLD_SUM; fold <= FOLD_MAX; fold++)
      if (job.folds & FOLD_BIT(fold))
        fold_update(&job, fold, VALUE_FLOAT, state + job.first_cell[fold], 1, NO_VALUE, 0, true);
  }
}

/* A thread's part of a section, on its way from device memory. */
struct section_part {
  uint64_t words[ITEMS];
  loaded_bundle own;
  unsigned valid;

  __device__ void load(const fold_job &job, const bundle_list &list, int section, int64_t row) {
    if (threadIdx.x < list.room) {
      const uint4 *vectors = list.bundles[(int64_t)section * list.room + threadIdx.x].vectors;
      const uint4 low = __ldg(vectors), high = __ldg(vectors + 1);
      own = {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
    }
    column_view view = job.values;
    view.physical = view.physical == PHYSICAL_F32 ? PHYSICAL_F32 : PHYSICAL_F64;
    valid = load_tile(view, row, words);
  }
};

/* A block owns a share of one column. The next section is loaded while this one is folded. */
static __global__ void __launch_bounds__(FOLD_THREADS)
    fold_bundles_kernel(IN_PLACE job_list<fold_job> jobs, IN_PLACE fold_plan plan,
                        IN_PLACE fold_layout layout, IN_PLACE bundle_list list, int state_words) {
  extern __shared__ uint64_t shared[];
  const int section_rows = blockDim.x * ITEMS, own_row = threadIdx.x / WARP * TILE_ROWS + lane_id();
  fold_block block = {share_job(jobs, blockIdx.x / layout.shares), plan, layout,
                      shared + section_rows + 1, false};
  for (int i = threadIdx.x; i < state_words; i += blockDim.x) block.cells[i] = 0;
  if (threadIdx.x == 0) shared[section_rows] = NO_VALUE;
  __syncthreads();
  const fold_job &job = block.job;
  section_part part = {};
  int section = blockIdx.x % layout.shares;
  part.load(job, list, section, (int64_t)section * section_rows + own_row);
  while (section < list.sections) {
    bool has_nan = false;

    FOR_ITEMS(k) has_nan |= isnan(double_of_bits(part.words[k]));
    if (part.valid != ALL_ITEMS<ITEMS>)
      FOR_ITEMS(k) if (!has_item(part.valid, k)) part.words[k] = NO_VALUE;
    FOR_ITEMS(k) shared[own_row + k * WARP] = part.words[k];
    if (has_nan && !job.nan_is_null)
      fold_nans(job, plan.ids, shared + own_row, (int64_t)section * section_rows + own_row);
    const loaded_bundle own = part.own;
    section += layout.shares;
    if (section < list.sections)
      part.load(job, list, section, (int64_t)section * section_rows + own_row);
    __syncthreads();
    if (own.label() && (job.folds & (FOLD_BIT(FOLD_MIN) | FOLD_BIT(FOLD_MAX))))
      fold_bundle<true>(block, (const double *)shared, own);
    else if (own.label())
      fold_bundle<false>(block, (const double *)shared, own);
    __syncthreads();
  }
  write_back_block(block);
  bool stray = false;
  block.counts_rows = blockIdx.x == 0;
  if (blockIdx.x % layout.shares == 0) fold_last_rows(block, list.sections * section_rows, &stray);
  report_strays(plan, stray);
}

static bool suits_bundles(const fold_job &job) {
  constexpr unsigned FOLDS =
      FOLD_BIT(FOLD_MISSING) | FOLD_BIT(FOLD_SUM) | FOLD_BIT(FOLD_MIN) | FOLD_BIT(FOLD_MAX);
  return is_float(job.values.physical) && !job_has_codes(&job) && !(job.folds & ~FOLDS);
}

cln_status fold_many_columns(call_scope *call, fold_plan *plan, const fold_job **jobs,
                             int64_t *count) {
  const forced_settings &forced = call->context->forced;
  const int threads = forced.tiny_tiles ? WARP : FOLD_THREADS;
  const int section_rows = threads * ITEMS, section_bytes = (section_rows + 1) * 8;
  const int64_t groups = plan->ids.groups, sections = plan->ids.rows / section_rows;
  const int64_t room = section_rows / BUNDLE_ROWS + groups;
  if (room > threads || sections < (forced.tiny_tiles ? 1 : LEAST_SECTIONS) ||
      forced.plan == PLAN_LARGE_TABLE)
    return CLN_OK;
  fold_job *chosen = nullptr, *others = nullptr;
  int64_t chosen_count = 0, other_count = 0;
  fold_layout layout = {};
  for (const fold_job *job = *jobs; job < *jobs + *count; job++) {
    if (suits_bundles(*job)) {
      CALL_PUSH(call, chosen, chosen_count, *job);
      layout.cells = max(layout.cells, (int)job->cells);
    } else {
      CALL_PUSH(call, others, other_count, *job);
    }
  }
  if (chosen_count < (forced.tiny_tiles ? 1 : LEAST_COLUMNS) ||
      !fit_layout(&layout, HOLD_ALL, groups, BUNDLE_REPLICAS,
                  max(0, gpu_shared_bytes(call, 1) - section_bytes)))
    return CLN_OK;

  bundle_list list = {.sections = sections, .room = (int)room};
  job_list<fold_job> listed;
  TRY(call_memory(call, sections * room, sizeof *list.bundles, &list.bundles));
  TRY(launch(call, bundle_rows_kernel, (unsigned)sections, threads, 0, *plan, list));
  TRY(list_jobs(call, chosen, chosen_count, &listed));
  layout.shares = shares_per_job(call, chosen_count, 1, sections);

  const int state_words = (int)ceil_div(layout.shared_bytes(), 8);
  TRY(launch(call, fold_bundles_kernel, (unsigned)(chosen_count * layout.shares), threads,
             section_bytes + state_words * 8, listed, *plan, layout, list, state_words));
  *jobs = others, *count = other_count;
  plan->sizes = nullptr, plan->seen = nullptr;
  return CLN_OK;
}
