/* Running totals, of many arrays in one launch and one read. A block owns a tile of one array. It
 * posts the tile's sum, looks back through the posts before it as far as one that covers all
 * earlier tiles, and then posts such a total itself. Blocks start in order, so those that one waits
 * for are already running. */
#include "cuda/take.cuh"
#include "cuda/tile.cuh"

constexpr int SCAN_THREADS = 256;
/* Up to this, the posts are a tally's cells, which need no launch to clear them. */
constexpr int TALLIED_POSTS = 1024;
constexpr unsigned long long POSTED = SIGN_BIT, COVERS_EARLIER = SIGN_BIT >> 1;

template <typename Job> constexpr int SCAN_ITEMS = 12;
template <> constexpr int SCAN_ITEMS<ranked_mask> = 2;

ROW_FN int64_t scan_rows(const scan_job &job) { return job.rows; }
/* The width is settled before the loads, which can then all be in flight. */
template <int ITEMS>
DEVICE_FN void scan_lengths(const scan_job &job, int64_t row, int left, int64_t (&out)[ITEMS]) {
  const auto load = [&](const auto *lengths) {
    FOR_ITEMS(k) out[k] = k * WARP < left ? __ldg(lengths + row + k * WARP) : 0;
  };
  job.length_width == 4 ? load((const int32_t *)job.lengths) : load((const int64_t *)job.lengths);
}
DEVICE_FN void scan_store(const scan_job &job, int64_t row, int64_t total) {
  store_integer(job.offsets, job.offset_width == 4 ? 4 : 8, row, total);
}

ROW_FN int64_t scan_rows(const ranked_mask &job) { return (job.mask.rows + 63) / 64; }
template <int ITEMS>
DEVICE_FN void scan_lengths(const ranked_mask &job, int64_t word, int left, int64_t (&out)[ITEMS]) {
  uint64_t words[ITEMS];
  FOR_ITEMS(k) words[k] = k * WARP < left ? mask_word(&job.mask, word + k * WARP) : 0;
  FOR_ITEMS(k) {
    if (k * WARP < left) job.words[word + k * WARP] = words[k];
    out[k] = count_ones(words[k]);
  }
}
DEVICE_FN void scan_store(const ranked_mask &job, int64_t word, int64_t total) {
  store_integer(job.ranks, job.rank_width, word, total);
}

/* `posts` are those of this array's tiles. The whole block calls it. */
DEVICE_FN int64_t sum_of_earlier_tiles(volatile unsigned long long *posts, int tile, int64_t own) {
  __shared__ int nearest_total;
  if (threadIdx.x == 0) posts[tile] = POSTED | own, nearest_total = -1;
  __syncthreads();
  int64_t earlier = 0;
  for (int at = tile - 1 - (int)threadIdx.x, nearest = -1;
       nearest < 0 && at + (int)threadIdx.x >= 0; at -= blockDim.x) {
    unsigned long long post = at < 0 ? POSTED : 0;
    while (__any_sync(ALL_LANES, !post))
      if (!post) post = posts[at];
    const unsigned totals = __ballot_sync(ALL_LANES, (post & COVERS_EARLIER) != 0);
    if (lane_id() + 1 == __ffs(totals)) atomicMax(&nearest_total, at);
    __syncthreads();
    nearest = nearest_total;
    if (at >= nearest) earlier += post & (COVERS_EARLIER - 1);
    __syncthreads();
  }
  block_sum_before(earlier, &earlier);
  if (threadIdx.x == 0) posts[tile] = POSTED | COVERS_EARLIER | (earlier + own);
  return earlier;
}

template <typename Job>
static __global__ void __launch_bounds__(SCAN_THREADS, 4)
    scan_kernel(IN_PLACE share_list<Job> list, unsigned long long *posts, const tally cleared) {
  constexpr int ITEMS = SCAN_ITEMS<Job>;
  const job_share<Job> share = own_share(list);
  const int64_t row = (share_thread(share) - lane_id()) * ITEMS + lane_id();
  const int left = (int)min_i64(scan_rows(share.job) - row, ITEMS * WARP);
  int64_t numbers[ITEMS], warp_total = 0, tile_total;
  scan_lengths(share.job, row, left, numbers);
  FOR_ITEMS(k) {
    const int64_t running = warp_running_sum(numbers[k]);
    numbers[k] = warp_total + running - numbers[k];
    warp_total += __shfl_sync(ALL_LANES, running, WARP - 1);
  }
  int64_t before =
      __shfl_sync(ALL_LANES, block_sum_before(lane_id() ? 0 : warp_total, &tile_total), 0);
  if (share.blocks > 1)
    before +=
        sum_of_earlier_tiles(posts + share.first_block, blockIdx.x - share.first_block, tile_total);
  FOR_ITEMS(k) if (k * WARP <= left) scan_store(share.job, row + k * WARP, before + numbers[k]);
  tally_publish(cleared);
}

template <typename Job>
static cln_status scan_all(call_scope *call, const Job *jobs, int64_t count) {
  const bool tiny = call->context->forced.tiny_tiles;
  const int threads = tiny ? WARP : SCAN_THREADS;
  share_plan<Job> plan = {};
  for (int64_t i = 0; i < count; i++)
    TRY(add_share(call, &plan, jobs[i], scan_rows(jobs[i]) / (threads * SCAN_ITEMS<Job>)+1));
  tally cleared = {};
  unsigned long long *posts = nullptr;
  if (plan.blocks - count > (tiny ? 1 : TALLIED_POSTS))
    TRY(call_zeroed_memory(call, plan.blocks, sizeof *posts, &posts));
  else if (plan.blocks > count)
    TRY(tally_open(call, plan.blocks, &cleared));
  TRY(launch_shares(call, scan_kernel<Job>, plan, threads, posts ? posts : cleared.cells, cleared));
  call_free(call, posts);
  return CLN_OK;
}

cln_status gpu_scan(call_scope *call, const scan_job *jobs, int64_t count) {
  return scan_all(call, jobs, count);
}

cln_status rank_mask(call_scope *call, const ranked_mask &job) { return scan_all(call, &job, 1); }
