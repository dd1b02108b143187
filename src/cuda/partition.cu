/* Partitions columns into up to 256 parts: one pass counts the parts, and a second scatters tiles.
 * To keep the order, each tile has counts of its own, whose running sum places its runs. */
#include "cuda/scatter.cuh"
#include "move_backend.h"

constexpr int PARTS = PASS_PARTS, PARTITION_THREADS = 512, ITEMS = SCATTER_ITEMS;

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
    FOR_ITEMS(k) words[k] = has_item(live, k) ? __ldcs(first + k * WARP * halves) : 0;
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

static int threads_for(const call_scope *call, int parts) {
  return max(WARP,
             tile_scatter::threads_within(PARTITION_THREADS, parts, gpu_shared_bytes(call, 1)));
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
static __global__ void __launch_bounds__(PARTS)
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

template <int FORM>
static __global__ void __launch_bounds__(PARTITION_THREADS, FORM == KEYS_PACKED ? 1 : 2)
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
  const int threads = threads_for(call, PARTS);
  unsigned long long *cursors = nullptr;
  job_list<partition_job> list;
  TRY(list_jobs(call, jobs, count, &list));
  TRY(call_zeroed_memory(call, PARTS, sizeof *cursors, &cursors));
  TRY(launch(call, count_parts_kernel<FORM>,
             blocks_for(call, ceil_div(keys->rows, PARTS * ITEMS), 4), PARTS, 0, *keys, rule,
             cursors));
  return launch(call, scatter_parts_kernel<FORM>,
                blocks_for(call, ceil_div(keys->rows, threads * ITEMS), 2), threads,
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

/* What the counting pass leaves for the scattering one. */
struct tile_ledger {
  uint64_t *parts; /* For each thread of each tile, the parts of its items: a byte each. */
  int32_t *counts; /* For each part, those of the tiles. */
  void *places;    /* Their running sum. */
  int64_t tiles;
  int32_t place_width;
};

DEVICE_FN int64_t first_row_of_lane(int64_t tile) {
  return (tile * blockDim.x + threadIdx.x - lane_id()) * ITEMS + lane_id();
}

/* A block owns a tile at a time. */
static __global__ void __launch_bounds__(PARTITION_THREADS, 3)
    count_tiles_kernel(IN_PLACE part_rule rule, const tile_ledger ledger) {
  __shared__ int32_t counts[PARTS];
  for (int part = threadIdx.x; part < rule.parts; part += blockDim.x) counts[part] = 0;
  for (int64_t tile = blockIdx.x; tile < ledger.tiles; tile += gridDim.x) {
    const int64_t row = first_row_of_lane(tile);
    const unsigned live = live_items(row, rule.rows);
    uint64_t words[ITEMS], packed = 0;
    if (__all_sync(ALL_LANES, has_item(live, ITEMS - 1)))
      load_tile(rule.view, row, words);
    else
      FOR_ITEMS(k) words[k] = has_item(live, k) ? view_word(&rule.view, row + k * WARP) : 0;
    __syncthreads();
    FOR_ITEMS(k) {
      const unsigned part = part_of_word(&rule, words[k]);
      packed |= (uint64_t)part << 8 * k;
      if (has_item(live, k)) atomicAdd(&counts[part], 1);
    }
    ledger.parts[tile * blockDim.x + threadIdx.x] = packed;
    __syncthreads();
    for (int part = threadIdx.x; part < rule.parts; part += blockDim.x) {
      ledger.counts[part * ledger.tiles + tile] = counts[part];
      counts[part] = 0;
    }
  }
}

static __global__ void __launch_bounds__(PARTITION_THREADS, 2)
    scatter_tiles_kernel(const tile_ledger ledger, int64_t rows, int part_count,
                         IN_PLACE job_list<partition_job> jobs, int count, int64_t *starts) {
  extern __shared__ uint64_t shared[];
  tile_scatter scatter(shared, part_count);
  const int64_t tile = blockIdx.x, row = first_row_of_lane(tile);
  const unsigned live = live_items(row, rows);
  const uint64_t packed = __ldcs(&ledger.parts[tile * blockDim.x + threadIdx.x]);
  unsigned parts[ITEMS];
  uint64_t words[ITEMS];
  if (count) load_column(job_at(jobs, 0), 0, row, live, words);
  FOR_ITEMS(k) parts[k] = packed >> 8 * k & 0xFF;
  scatter.rank_in_order(parts, live, [&](int part) {
    const int64_t place = load_index(ledger.places, ledger.place_width, part * ledger.tiles + tile);
    if (starts && tile == 0) starts[part] = place;
    return place;
  });
  move_columns(scatter, jobs, count, row, live, words);
}

static cln_status partition_in_order(call_scope *call, const part_rule *rule,
                                     const partition_job *jobs, int64_t count, int64_t *starts) {
  const int threads = call->context->forced.tiny_tiles ? 2 * WARP : threads_for(call, rule->parts);
  tile_ledger ledger = {.tiles = ceil_div(rule->rows, threads * ITEMS),
                        .place_width = call_index_width(call, rule->rows)};
  const int64_t cells = ledger.tiles * rule->parts;
  job_list<partition_job> list;
  TRY(list_jobs(call, jobs, count, &list));
  TRY(call_memory(call, ledger.tiles * threads, sizeof *ledger.parts, &ledger.parts));
  TRY(call_memory(call, cells, sizeof *ledger.counts, &ledger.counts));
  TRY(call_memory(call, cells + 1, ledger.place_width, &ledger.places));
  TRY(launch(call, count_tiles_kernel, (unsigned)ledger.tiles, threads, 0, *rule, ledger));
  const scan_job sum = {ledger.counts, ledger.places, cells, 4, ledger.place_width};
  TRY(gpu_scan(call, &sum, 1));
  TRY(launch(call, scatter_tiles_kernel, (unsigned)ledger.tiles, threads,
             tile_scatter::shared_bytes(threads, rule->parts), ledger, rule->rows, rule->parts,
             list, (int)count, starts));
  call_free(call, ledger.parts);
  call_free(call, ledger.counts);
  call_free(call, ledger.places);
  return CLN_OK;
}

const move_backend cuda_move_backend = {partition_in_order};
