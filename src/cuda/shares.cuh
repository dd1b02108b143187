/* Sharing one grid among jobs of unequal sizes, and finding a position among ascending offsets. */
#ifndef CLN_CUDA_SHARES_CUH
#define CLN_CUDA_SHARES_CUH

#include "cuda/launch.cuh"

/* A job and the run of blocks that works on it. */
template <typename Job> struct job_share {
  Job job;
  unsigned first_block, blocks;
};

template <typename Job> struct share_list {
  job_list<job_share<Job>> shares;
  int64_t count;
};

/* The host's side of a share_list. It starts as zeros. */
template <typename Job> struct share_plan {
  job_share<Job> *shares;
  int64_t count, blocks;
};

template <typename Job>
static cln_status add_share(call_scope *call, share_plan<Job> *plan, const Job &job,
                            int64_t blocks) {
  REQUIRE(plan->blocks + blocks <= INT32_MAX, CLN_NOT_SUPPORTED, "too much work for one launch");
  CALL_PUSH(call, plan->shares, plan->count,
            job_share<Job>{job, (unsigned)plan->blocks, (unsigned)blocks});
  plan->blocks += blocks;
  return CLN_OK;
}

/* Launches a kernel whose first parameter is the list. An empty plan launches nothing. */
template <typename Job, typename Kernel, typename... Arguments>
static cln_status launch_shares(call_scope *call, Kernel kernel, const share_plan<Job> &plan,
                                int threads, const Arguments &...arguments) {
  if (!plan.count) return CLN_OK;
  share_list<Job> list;
  list.count = plan.count;
  TRY(list_jobs(call, plan.shares, plan.count, &list.shares));
  return launch(call, kernel, (unsigned)plan.blocks, threads, 0, list, arguments...);
}

template <typename Job> DEVICE_FN job_share<Job> own_share(const share_list<Job> &list) {
  const job_list<job_share<Job>> &shares = list.shares;
  int low = 0, high = (int)list.count - 1;
  while (low < high) {
    const int middle = (low + high + 1) / 2;
    if ((shares.many ? shares.many[middle].first_block : shares.few[middle].first_block) <=
        blockIdx.x)
      low = middle;
    else
      high = middle - 1;
  }
  return job_at(shares, low);
}

/* This thread's number among those of its share, and how many they are. */
template <typename Job> DEVICE_FN int64_t share_thread(const job_share<Job> &share) {
  return (int64_t)(blockIdx.x - share.first_block) * blockDim.x + threadIdx.x;
}
template <typename Job> DEVICE_FN int64_t share_threads(const job_share<Job> &share) {
  return (int64_t)share.blocks * blockDim.x;
}

/* row_of_position, by a whole warp, which narrows the range 32 times with each read. Each row
 * before it adds `row_weight` to an offset. */
DEVICE_FN int64_t warp_row_of_position(const void *offsets, int width, int64_t low, int64_t high,
                                       int64_t position, int row_weight = 0) {
  while (low < high) {
    const int64_t step = (high - low + WARP - 1) >> 5, probe = low + (lane_id() + 1) * step;
    const bool reached =
        probe <= high && load_index(offsets, width, probe) + row_weight * probe <= position;
    low += __popc(__ballot_sync(ALL_LANES, reached)) * step;
    high = min_i64(high, low + step - 1);
  }
  return low;
}

#endif
