/* Partitions columns into up to 256 parts: one pass counts the parts, and a second scatters tiles.
 * To keep the order, each tile has counts of its own, whose running sum places its runs. */
#include "cuda/scatter.cuh"
#include "move_backend.h"

constexpr int PARTS = PASS_PARTS, COUNT_THREADS = PARTS, ITEMS = SCATTER_ITEMS;

/* Long runs matter more than occupancy, so a tile is as large as a block can be. */
constexpr int SCATTER_THREADS = 1024;

/* The lane mask of the rows below `rows`, for the lane whose first is `row`. */
DEVICE_FN unsigned live_items(int64_t row, int64_t rows) {
  return (unsigned)low_bits((int)max_i64(0, min_i64(ITEMS, ceil_div(rows - row, WARP))));
}

/* Calls `use` with a zero of the unsigned type that is `width` bytes wide, or of 8 bytes if more.
 */
template <typename Use> DEVICE_FN void with_width(int width, Use use) {
  if (width >= 8)
    use(uint64_t{});
  else if (width == 4)
    use(uint32_t{});
  else if (width == 2)
    use(uint16_t{});
  else
    use(uint8_t{});
}

/* A value of 16 bytes moves as two halves. */
DEVICE_FN void load_column(const partition_job &job, int half, int64_t row, unsigned live,
                           uint64_t (&words)[ITEMS]) {
  const int halves = job.width > 8 ? 2 : 1;
  if (!job.values) {
    FOR_ITEMS(k) words[k] = row + k * WARP;
    return;
  }
  with_width(job.width, [&](auto zero) {
    const auto *first = (const decltype(zero) *)job.values + row * halves + half;
    FOR_ITEMS(k) words[k] = has_item(live, k) ? first[k * WARP * halves] : 0;
  });
}

/* Each column is loaded while the one before it leaves. `words` holds the first. */
DEVICE_FN void move_columns(tile_scatter &scatter, const job_list<partition_job> &jobs, int count,
                            int64_t row, unsigned live, uint64_t (&words)[ITEMS]) {
  for (int i = 0, half = 0; i < count;) {
    const partition_job job = job_at(jobs, i);
    const int halves = job.width > 8 ? 2 : 1, leaving = half;
    scatter.stage(words, live);
    half = half + 1 < halves;
    i += !half;
    if (i < count) load_column(job_at(jobs, i), half, row, live, words);
    with_width(job.width, [&](auto zero) {
      using Word = decltype(zero);
      scatter.drain([&](int, int64_t place, uint64_t word) {
        ((Word *)job.out)[place * halves + leaving] = (Word)word;
      });
    });
  }
}

static int threads_for(const call_scope *call, int wanted, int parts) {
  return max(WARP, tile_scatter::threads_within(wanted, parts, gpu_shared_bytes(call, 1)));
}

/* ---- In any order ---- */

struct key_rule {
  uint64_t base;
  int shift;
  bool by_hash;
};

/* Gives the lane mask of rows that exist. */
template <int FORM>
DEVICE_FN unsigned read_parts(const row_keys &keys, const key_rule &rule, int64_t first,
                              unsigned (&parts)[ITEMS]) {
  const key_tile<ITEMS> tile = read_keys<FORM, ITEMS>(keys, first);
  FOR_ITEMS(k) {
    const uint64_t word = rule.by_hash ? key_hash(&keys, FORM, tile.words[k]) : tile.words[k];
    parts[k] = has_item(tile.present, k) ? (word - rule.base) >> rule.shift & (PARTS - 1) : 0;
  }
  return live_items(first + lane_id(), keys.rows);
}

template <int FORM>
static __global__ void __launch_bounds__(PARTS, FORM == KEYS_PACKED ? 3 : 4)
    count_parts_kernel(IN_PLACE row_keys keys, const key_rule rule, unsigned long long *cursors) {
  __shared__ unsigned counts[PARTS];
  counts[threadIdx.x] = 0;
  __syncthreads();
  const int64_t step = warps_in_grid() * ITEMS * WARP;
  for (int64_t first = warp_in_grid() * ITEMS * WARP; first < keys.rows; first += step) {
    unsigned parts[ITEMS];
    const unsigned live = read_parts<FORM>(keys, rule, first, parts);
    FOR_ITEMS(k) if (has_item(live, k)) atomicAdd(&counts[parts[k]], 1);
  }
  __syncthreads();
  int64_t total;
  atomicAdd(&cursors[threadIdx.x], block_sum_before((int64_t)counts[threadIdx.x], &total));
}

/* Packing keys takes more registers than the largest block has. */
template <int FORM> constexpr int KEY_THREADS = SCATTER_THREADS / (FORM == KEYS_PACKED ? 2 : 1);

template <int FORM>
static __global__ void __launch_bounds__(KEY_THREADS<FORM>, 1)
    scatter_parts_kernel(IN_PLACE row_keys keys, const key_rule rule, unsigned long long *cursors,
                         IN_PLACE job_list<partition_job> jobs, int count) {
  extern __shared__ uint64_t shared[];
  tile_scatter scatter(shared, PARTS);
  const int64_t block_rows = blockDim.x * ITEMS, step = gridDim.x * block_rows;
  for (int64_t start = blockIdx.x * block_rows; start < keys.rows; start += step) {
    const int64_t first = start + threadIdx.x / WARP * ITEMS * WARP, row = first + lane_id();
    unsigned parts[ITEMS];
    const unsigned live = read_parts<FORM>(keys, rule, first, parts);
    uint64_t words[ITEMS];
    if (count) load_column(job_at(jobs, 0), 0, row, live, words);
    scatter.rank(parts, live, cursors);
    move_columns(scatter, jobs, count, row, live, words);
  }
}

template <int FORM>
static cln_status partition_form(call_scope *call, const row_keys *keys, key_rule rule,
                                 const partition_job *jobs, int64_t count) {
  const int threads = threads_for(call, KEY_THREADS<FORM>, PARTS);
  unsigned long long *cursors = nullptr;
  job_list<partition_job> list;
  TRY(list_jobs(call, jobs, count, &list));
  TRY(call_zeroed_memory(call, PARTS, sizeof *cursors, &cursors));
  TRY(launch(call, count_parts_kernel<FORM>,
             blocks_for(call, ceil_div(keys->rows, PARTS * ITEMS), 4), PARTS, 0, *keys, rule,
             cursors));
  return launch(call, scatter_parts_kernel<FORM>,
                blocks_for(call, ceil_div(keys->rows, threads * ITEMS), 1), threads,
                tile_scatter::shared_bytes(threads, PARTS), *keys, rule, cursors, list, (int)count);
}

cln_status gpu_partition(call_scope *call, const row_keys *keys, bool by_hash, uint64_t base,
                         int shift, const partition_job *jobs, int64_t count) {
  const key_rule rule = {base, shift, by_hash};
  REQUIRE(!form_is_hashed(keys->form), CLN_NOT_SUPPORTED,
          "only keys that fit a word can be partitioned");
  if (keys->form == KEYS_WORD32) return partition_form<KEYS_WORD32>(call, keys, rule, jobs, count);
  if (keys->form == KEYS_WORD64) return partition_form<KEYS_WORD64>(call, keys, rule, jobs, count);
  return partition_form<KEYS_PACKED>(call, keys, rule, jobs, count);
}

/* ---- In order ---- */

/* What the counting pass leaves for the scattering one. Both find the parts for themselves. */
struct tile_ledger {
  int32_t *counts; /* For each part, those of the tiles. */
  void *places;    /* Their running sum. */
  int32_t tile_rows, place_width;
};

/* A lane whose rows do not all exist reads the last row in their place. */
DEVICE_FN void load_integers(const part_rule &rule, int64_t row, uint64_t (&words)[ITEMS]) {
  const int64_t first = rule.view.offset + min_i64(row, rule.rows - 1);
  const int last = (int)max_i64(0, min_i64(rule.rows - 1 - row, ITEMS * WARP));
  load_words<false>(rule.view, words, [=](int k) { return first + min(k * WARP, last); });
}

DEVICE_FN int lane_in_tile() { return (threadIdx.x - lane_id()) * ITEMS + lane_id(); }

/* In both kernels a block owns one tile. */
static __global__ void __launch_bounds__(COUNT_THREADS, 6)
    count_tiles_kernel(IN_PLACE part_rule rule, const tile_ledger ledger) {
  __shared__ int32_t counts[PARTS];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int at = lane_in_tile(); at < ledger.tile_rows; at += COUNT_THREADS * ITEMS) {
    const int64_t row = (int64_t)blockIdx.x * ledger.tile_rows + at;
    const unsigned live = live_items(row, rule.rows);
    uint64_t words[ITEMS];
    load_integers(rule, row, words);
    FOR_ITEMS(k) if (has_item(live, k)) atomicAdd(&counts[part_of_word(&rule, words[k])], 1);
  }
  __syncthreads();
  if (threadIdx.x < rule.parts)
    ledger.counts[(int64_t)threadIdx.x * gridDim.x + blockIdx.x] = counts[threadIdx.x];
}

static __global__ void __launch_bounds__(SCATTER_THREADS, 1)
    scatter_tiles_kernel(IN_PLACE part_rule rule, const tile_ledger ledger,
                         IN_PLACE job_list<partition_job> jobs, int count, int64_t *starts) {
  extern __shared__ uint64_t shared[];
  tile_scatter scatter(shared, rule.parts);
  const int64_t row = (int64_t)blockIdx.x * ledger.tile_rows + lane_in_tile();
  const unsigned live = live_items(row, rule.rows);
  unsigned parts[ITEMS];
  uint64_t words[ITEMS];
  load_integers(rule, row, words);
  for (int part = threadIdx.x; part < rule.parts; part += blockDim.x) {
    scatter.shifts[part] =
        load_index(ledger.places, ledger.place_width, (int64_t)part * gridDim.x + blockIdx.x);
    if (starts && blockIdx.x == 0) starts[part] = scatter.shifts[part];
  }
  FOR_ITEMS(k) parts[k] = part_of_word(&rule, words[k]);
  if (count) load_column(job_at(jobs, 0), 0, row, live, words);
  scatter.rank_in_order(parts, live);
  move_columns(scatter, jobs, count, row, live, words);
}

static cln_status partition_in_order(call_scope *call, const part_rule *rule,
                                     const partition_job *jobs, int64_t count, int64_t *starts) {
  const int threads =
      threads_for(call, call->context->forced.tiny_tiles ? 2 * WARP : SCATTER_THREADS, rule->parts);
  tile_ledger ledger = {.tile_rows = threads * ITEMS,
                        .place_width = call_index_width(call, rule->rows)};
  const int64_t tiles = ceil_div(rule->rows, ledger.tile_rows), cells = tiles * rule->parts;
  job_list<partition_job> list;
  TRY(list_jobs(call, jobs, count, &list));
  TRY(call_memory(call, cells, sizeof *ledger.counts, &ledger.counts));
  TRY(call_memory(call, cells + 1, ledger.place_width, &ledger.places));
  TRY(launch(call, count_tiles_kernel, (unsigned)tiles, COUNT_THREADS, 0, *rule, ledger));
  const scan_job sum = {ledger.counts, ledger.places, cells, 4, ledger.place_width};
  TRY(gpu_scan(call, &sum, 1));
  TRY(launch(call, scatter_tiles_kernel, (unsigned)tiles, threads,
             tile_scatter::shared_bytes(threads, rule->parts), *rule, ledger, list, (int)count,
             starts));
  call_free(call, ledger.counts);
  call_free(call, ledger.places);
  return CLN_OK;
}

const move_backend cuda_move_backend = {partition_in_order};
