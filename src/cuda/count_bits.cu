/* Counts the set rows of masks by range. A few lanes count a short range and write its result
 * straight to the host. A long range is cut among blocks, which add up in a tally. */
#include "cuda/shares.cuh"

constexpr int COUNT_THREADS = 256, WORDS_PER_THREAD = 4;
constexpr int64_t LONGEST_SHORT_RANGE = 1 << 15;

ROW_FN row_mask mask_range(row_mask mask, const cln_range *ranges, int64_t index) {
  if (!ranges) return mask;
  mask.offset += ranges[index].begin;
  mask.rows = ranges[index].end - ranges[index].begin;
  return mask;
}

DEVICE_FN int64_t count_words(const row_mask &mask, int64_t first, int64_t step) {
  int64_t ones = 0;
  for (int64_t word = first; word * 64 < mask.rows; word += step)
    ones += count_ones(mask_word(&mask, word));
  return ones;
}

static __global__ void __launch_bounds__(COUNT_THREADS)
    count_short_kernel(IN_PLACE job_list<row_mask> masks, IN_PLACE job_list<cln_range> ranges,
                       int64_t range_count, int64_t results, int64_t longest, int lanes,
                       int64_t *out) {
  const int64_t result = ((int64_t)blockIdx.x * COUNT_THREADS + threadIdx.x) / lanes;
  int ones = 0;
  if (result < results) {
    row_mask mask = job_at(masks, range_count ? result / range_count : result);
    if (range_count) {
      const cln_range range = job_at(ranges, result % range_count);
      mask = mask_range(mask, &range, 0);
    }
    if (mask.rows <= longest) ones = (int)count_words(mask, threadIdx.x % lanes, lanes);
  }
  for (int step = lanes / 2; step; step /= 2) ones += __shfl_xor_sync(ALL_LANES, ones, step);
  if (result < results && threadIdx.x % lanes == 0) out[result] = ones;
}

struct long_range {
  row_mask mask;
  int64_t cell, result;
};

static __global__ void __launch_bounds__(COUNT_THREADS)
    count_long_kernel(IN_PLACE share_list<long_range> list, const tally counts) {
  const job_share<long_range> share = own_share(list);
  tally_add(counts, share.job.cell,
            count_words(share.job.mask, share_thread(share), share_threads(share)));
  tally_publish(counts);
}

static cln_status add_long_range(call_scope *call, share_plan<long_range> *plan, row_mask mask,
                                 int64_t result) {
  const int64_t tiles = ceil_div(mask.rows, 64 * COUNT_THREADS * WORDS_PER_THREAD);
  return add_share(call, plan, long_range{mask, plan->count, result}, blocks_for(call, tiles, 8));
}

static cln_status count_long_ranges(call_scope *call, const share_plan<long_range> &plan,
                                    int64_t *out) {
  if (!plan.count) return CLN_OK;
  tally counts;
  TRY(tally_open(call, plan.count, &counts));
  for (int64_t i = 0; i < plan.count; i++)
    TRY(tally_deliver(call, &counts, i, 1, &out[plan.shares[i].job.result]));
  return launch_shares(call, count_long_kernel, plan, COUNT_THREADS, counts);
}

cln_status gpu_count_bits(call_scope *call, const row_mask *masks, int64_t count,
                          const cln_range *ranges, int64_t range_count, const int64_t **out) {
  if (!ranges) range_count = 0;
  const int64_t results = ranges ? count * range_count : count;
  const int64_t longest = call->context->forced.tiny_tiles ? 64 : LONGEST_SHORT_RANGE;
  int64_t *counts = nullptr;
  TRY(gpu_mailbox(call, results * sizeof *counts, (void **)&counts));
  *out = counts;
  if (!results) return CLN_OK;

  /* A range is as long in every mask, so only the long ones are visited mask by mask. */
  share_plan<long_range> plan = {};
  int64_t short_rows = 0, short_count = 0;
  for (int64_t i = 0; i < (ranges ? range_count : count); i++) {
    const int64_t rows = ranges ? ranges[i].end - ranges[i].begin : masks[i].rows;
    if (rows <= longest) {
      short_rows += rows;
      short_count++;
    } else if (!ranges) {
      TRY(add_long_range(call, &plan, masks[i], i));
    } else {
      for (int64_t m = 0; m < count; m++)
        TRY(add_long_range(call, &plan, mask_range(masks[m], ranges, i), m * range_count + i));
    }
  }
  TRY(count_long_ranges(call, plan, counts));
  if (!short_count) return CLN_OK;

  int lanes = 1;
  while (lanes < WARP && lanes * 64 * WORDS_PER_THREAD < short_rows / short_count) lanes *= 2;
  job_list<row_mask> mask_list;
  job_list<cln_range> range_list = {};
  TRY(list_jobs(call, masks, count, &mask_list));
  if (ranges) TRY(list_jobs(call, ranges, range_count, &range_list));
  return launch(call, count_short_kernel, (unsigned)ceil_div(results * lanes, COUNT_THREADS),
                COUNT_THREADS, 0, mask_list, range_list, range_count, results, longest, lanes,
                counts);
}
