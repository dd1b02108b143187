/* Running totals, of many arrays in one launch. A warp owns a run of one array. Its block adds up
 * its runs, posts the sum, collects the sums of the blocks before it, and then writes. Blocks start
 * in order, so those that one waits for are already running. */
#include "cuda/take.cuh"

constexpr int SCAN_THREADS = 256, SCAN_ITEMS = 6, SCAN_TILE = WARP * SCAN_ITEMS;
constexpr unsigned long long POSTED = SIGN_BIT;

ROW_FN int64_t scan_rows(const scan_job &job) { return job.rows; }
/* The width is settled before the loads, which can then all be in flight. */
DEVICE_FN void scan_lengths(const scan_job &job, int64_t row, int64_t end,
                            int64_t (&out)[SCAN_ITEMS]) {
  const auto load = [&](const auto *lengths) {
#pragma unroll
    for (int i = 0; i < SCAN_ITEMS; i++)
      out[i] = row + i * WARP < end ? __ldg(lengths + row + i * WARP) : 0;
  };
  job.length_width == 4 ? load((const int32_t *)job.lengths) : load((const int64_t *)job.lengths);
}
DEVICE_FN void scan_store(const scan_job &job, int64_t row, int64_t total) {
  store_integer(job.offsets, job.offset_width == 4 ? 4 : 8, row, total);
}

ROW_FN int64_t scan_rows(const ranked_mask &job) { return (job.mask.rows + 63) / 64; }
DEVICE_FN void scan_lengths(const ranked_mask &job, int64_t word, int64_t end,
                            int64_t (&out)[SCAN_ITEMS]) {
#pragma unroll
  for (int i = 0; i < SCAN_ITEMS; i++, word += WARP)
    out[i] = word < end ? count_ones(mask_word(&job.mask, word)) : 0;
}
DEVICE_FN void scan_store(const ranked_mask &job, int64_t word, int64_t total) {
  store_integer(job.ranks, job.rank_width, word, total);
  if (word < scan_rows(job)) job.words[word] = mask_word(&job.mask, word);
}

DEVICE_FN int64_t sum_of_earlier_blocks(const tally &posts, unsigned first_block, int64_t own) {
  volatile unsigned long long *cells = posts.cells;
  if (threadIdx.x == 0) cells[blockIdx.x] = POSTED | own;
  int64_t earlier = 0;
  for (unsigned block = first_block + threadIdx.x; block < blockIdx.x; block += SCAN_THREADS) {
    unsigned long long post;
    while (!(post = cells[block])) {
    }
    earlier += post ^ POSTED;
  }
  block_sum_before(earlier, &earlier);
  return earlier;
}

template <typename Job>
static __global__ void __launch_bounds__(SCAN_THREADS, 4)
    scan_kernel(IN_PLACE share_list<Job> list, const tally posts) {
  const job_share<Job> share = own_share(list);
  const int64_t rows = scan_rows(share.job);
  const int64_t run = round_up(ceil_div(rows + 1, share_threads(share) / WARP), WARP);
  const int64_t first = share_thread(share) / WARP * run, end = min_i64(first + run, rows + 1);
  const int64_t lengths_end = min_i64(end, rows);
  int64_t own = 0, block_total;
  int64_t lengths[SCAN_ITEMS];
  for (int64_t tile = first; tile < lengths_end; tile += SCAN_TILE) {
    scan_lengths(share.job, tile + lane_id(), lengths_end, lengths);
#pragma unroll
    for (int i = 0; i < SCAN_ITEMS; i++) own += lengths[i];
  }
  int64_t total = __shfl_sync(ALL_LANES, block_sum_before(own, &block_total), 0);
  if (share.blocks > 1) total += sum_of_earlier_blocks(posts, share.first_block, block_total);
  tally_publish(posts);

  for (int64_t tile = first; tile < end; tile += SCAN_TILE) {
    scan_lengths(share.job, tile + lane_id(), lengths_end, lengths);
#pragma unroll
    for (int i = 0; i < SCAN_ITEMS; i++) {
      const int64_t row = tile + i * WARP + lane_id(), running = warp_running_sum(lengths[i]);
      if (row < end) scan_store(share.job, row, total + running - lengths[i]);
      total += __shfl_sync(ALL_LANES, running, WARP - 1);
    }
  }
}

template <typename Job>
static cln_status scan_all(call_scope *call, const Job *jobs, int64_t count) {
  const int tile = call->context->forced.tiny_tiles ? 4 : SCAN_THREADS * SCAN_ITEMS;
  share_plan<Job> plan = {};
  for (int64_t i = 0; i < count; i++)
    TRY(add_share(call, &plan, jobs[i], blocks_for(call, ceil_div(scan_rows(jobs[i]), tile), 4)));
  tally posts = {};
  if (plan.blocks > count) TRY(tally_open(call, plan.blocks, &posts));
  return launch_shares(call, scan_kernel<Job>, plan, SCAN_THREADS, posts);
}

cln_status gpu_scan(call_scope *call, const scan_job *jobs, int64_t count) {
  return scan_all(call, jobs, count);
}

cln_status rank_mask(call_scope *call, const ranked_mask &job) { return scan_all(call, &job, 1); }
