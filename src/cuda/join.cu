/* Joins on the GPU. Sets and their leaders are in the set files. */
#include "cuda/each_row.cuh"
#include "cuda/set.cuh"

JOIN_KERNELS(DEFINE_ROW_LAUNCHER)

constexpr int EXPAND_THREADS = 256, EXPAND_ITEMS = 4;

/* Which of the runs from `run` on holds the pair `first + lane`. `run` holds `first` or ends there.
 * No run is empty, so 32 of them reach far enough. */
DEVICE_FN int runs_passed(const expand_job &job, int64_t run, int64_t first) {
  const int end = (int)min_i64(WARP, job.offsets[min_i64(run + 1 + lane_id(), job.runs)] - first);
  int passed = 0;
  for (int step = WARP / 2; step; step /= 2)
    if (__shfl_sync(ALL_LANES, end, passed + step - 1) <= lane_id()) passed += step;
  return passed + (__shfl_sync(ALL_LANES, end, passed) <= lane_id());
}

/* A warp owns `share` pairs, however they fall into runs, and walks them 32 at a time. */
template <typename Index>
static __global__ void __launch_bounds__(EXPAND_THREADS, 4)
    expand_kernel(IN_PLACE expand_job job, int64_t share) {
  constexpr int ITEMS = EXPAND_ITEMS;
  int64_t first = job.pairs.begin + warp_in_grid() * share;
  const int64_t end = min_i64(first + share, job.pairs.end);
  if (first >= end) return;
  int64_t run = row_of_position(job.offsets, 8, 0, job.runs - 1, first);
  for (; first < end; first += ITEMS * WARP) {
    int64_t runs[ITEMS];
    Index probe[ITEMS], build[ITEMS];
    FOR_ITEMS(k) {
      runs[k] = min_i64(run + runs_passed(job, run, first + k * WARP), job.runs - 1);
      run = __shfl_sync(ALL_LANES, runs[k], WARP - 1);
    }
    const int64_t pair = first + lane_id();
    FOR_ITEMS(k) {
      probe[k] = job.probe_rows ? ((const Index *)job.probe_rows)[runs[k]] : (Index)runs[k];
      build[k] = (job.starts ? ((const Index *)job.starts)[runs[k]] : 0) +
                 (Index)(pair + k * WARP - job.offsets[runs[k]]);
    }
    FOR_ITEMS(k)
    if (job.members && build[k] >= 0 && pair + k * WARP < end)
      build[k] = ((const Index *)job.members)[build[k]];
    FOR_ITEMS(k) {
      if (pair + k * WARP >= end) break;
      __stcs((Index *)job.out_probe + pair + k * WARP - job.pairs.begin, probe[k]);
      __stcs((Index *)job.out_build + pair + k * WARP - job.pairs.begin, build[k]);
    }
  }
}

static cln_status expand(call_scope *call, const expand_job *job) {
  const int64_t pairs = job->pairs.end - job->pairs.begin;
  const unsigned blocks = blocks_for(call, ceil_div(pairs, EXPAND_THREADS * EXPAND_ITEMS), 4);
  const int64_t share =
      round_up(ceil_div(pairs, blocks * (EXPAND_THREADS / WARP)), EXPAND_ITEMS * WARP);
  return launch(call, job->width == 4 ? expand_kernel<int32_t> : expand_kernel<int64_t>, blocks,
                EXPAND_THREADS, 0, *job, share);
}

const join_backend cuda_join_backend = {gpu_list_members, gpu_build_for, gpu_find_leaders, expand};
