/* Partitions columns into 256 parts: one pass counts the parts, and a second scatters tiles. */
#include "cuda/scatter.cuh"

constexpr int PARTS = 256, PARTITION_THREADS = 512, ITEMS = SCATTER_ITEMS;

struct part_rule {
  uint64_t base;
  int shift;
  bool by_hash;
};

/* Gives the lane mask of rows that exist. */
template <int FORM>
DEVICE_FN unsigned read_parts(const row_keys &keys, const part_rule &rule, int64_t first,
                              unsigned (&parts)[ITEMS]) {
  const key_tile<ITEMS> tile = read_keys<FORM, ITEMS>(keys, first);
  FOR_ITEMS(k) {
    const uint64_t word = rule.by_hash ? key_hash(&keys, FORM, tile.words[k]) : tile.words[k];
    parts[k] = has_item(tile.present, k) ? (word - rule.base) >> rule.shift & (PARTS - 1) : 0;
  }
  return (unsigned)low_bits(
      (int)max_i64(0, min_i64(ITEMS, ceil_div(keys.rows - first - lane_id(), WARP))));
}

template <int FORM>
static __global__ void __launch_bounds__(PARTS)
    count_parts_kernel(IN_PLACE row_keys keys, const part_rule rule, unsigned long long *cursors) {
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

template <typename Word>
DEVICE_FN void move_column(tile_scatter &scatter, const partition_job &job, int64_t row,
                           unsigned live, int halves, int half) {
  uint64_t words[ITEMS];
  FOR_ITEMS(k)
  if (has_item(live, k))
    words[k] =
        job.values ? ((const Word *)job.values)[(row + k * WARP) * halves + half] : row + k * WARP;
  scatter.send(words, live, [&](int, int64_t place, uint64_t word) {
    ((Word *)job.out)[place * halves + half] = (Word)word;
  });
}

template <int FORM>
static __global__ void __launch_bounds__(PARTITION_THREADS, FORM == KEYS_PACKED ? 1 : 2)
    scatter_parts_kernel(IN_PLACE row_keys keys, const part_rule rule, unsigned long long *cursors,
                         IN_PLACE job_list<partition_job> jobs, int count) {
  extern __shared__ uint64_t shared[];
  tile_scatter scatter(shared, PARTS);
  const int64_t block_rows = blockDim.x * ITEMS, step = gridDim.x * block_rows;
  for (int64_t start = blockIdx.x * block_rows; start < keys.rows; start += step) {
    const int64_t first = start + threadIdx.x / WARP * ITEMS * WARP, row = first + lane_id();
    unsigned parts[ITEMS];
    const unsigned live = read_parts<FORM>(keys, rule, first, parts);
    scatter.rank(parts, live, cursors);
    for (int i = 0; i < count; i++) {
      const partition_job job = job_at(jobs, i);
      if (job.width == 1)
        move_column<uint8_t>(scatter, job, row, live, 1, 0);
      else if (job.width == 2)
        move_column<uint16_t>(scatter, job, row, live, 1, 0);
      else if (job.width == 4)
        move_column<uint32_t>(scatter, job, row, live, 1, 0);
      else
        for (int half = 0; half < job.width / 8; half++)
          move_column<uint64_t>(scatter, job, row, live, job.width / 8, half);
    }
  }
}

template <int FORM>
static cln_status partition_form(call_scope *call, const row_keys *keys, part_rule rule,
                                 const partition_job *jobs, int64_t count) {
  const int threads =
      max(WARP, tile_scatter::threads_within(PARTITION_THREADS, PARTS, gpu_shared_bytes(call, 1)));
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
  const part_rule rule = {base, shift, by_hash};
  REQUIRE(!form_is_hashed(keys->form), CLN_NOT_SUPPORTED,
          "only keys that fit a word can be partitioned");
  if (keys->form == KEYS_WORD32) return partition_form<KEYS_WORD32>(call, keys, rule, jobs, count);
  if (keys->form == KEYS_WORD64) return partition_form<KEYS_WORD64>(call, keys, rule, jobs, count);
  return partition_form<KEYS_PACKED>(call, keys, rule, jobs, count);
}
