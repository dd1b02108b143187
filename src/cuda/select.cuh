/* Turns a mask into row numbers within one launch. A warp owns a run of the mask. Its block posts
 * the count of its runs, adds up those of the blocks before it, and then writes. A block waits only
 * for earlier blocks, which the GPU has already started. */
#ifndef CLN_CUDA_SELECT_CUH
#define CLN_CUDA_SELECT_CUH

#include "cuda/tile.cuh"

/* Words are 32 rows of the mask, and warp i owns `run_words` of them from `i * run_words`. */
struct row_listing {
  void *rows; /* NULL only counts. */
  /* May be NULL. A value for each set row, which each run has listed from its own first row on. */
  const void *run_values;
  void *values;
  tally counts; /* The total, then the blocks' counts. */
  int64_t run_words;
  int32_t width;
};

/* Splits `rows` into runs of whole tiles, for at most `blocks` blocks, and lowers that number. */
static inline int64_t plan_runs(int64_t rows, int tile_words, int threads, unsigned *blocks) {
  const int64_t tiles = max_i64(1, ceil_div(rows, tile_words * WARP)), warps = threads / WARP;
  const int64_t run_tiles = ceil_div(tiles, *blocks * warps);
  *blocks = (unsigned)ceil_div(tiles, run_tiles * warps);
  return run_tiles * tile_words;
}

/* `count` (host) gets the total. */
static inline cln_status open_listing(call_scope *call, unsigned blocks, int64_t *count,
                                      row_listing *list) {
  TRY(tally_open(call, 1 + blocks, &list->counts));
  return tally_deliver(call, &list->counts, 0, 1, count);
}

/* Lists a mask whose runs are already planned. */
cln_status list_runs(call_scope *call, const row_mask &mask, unsigned blocks, int threads,
                     row_listing list, int64_t *count);

/* Each lane has a word of `bits`. Gives the number of rows written. */
template <typename Index> DEVICE_FN int emit_rows(unsigned bits, int64_t first_row, Index *out) {
  constexpr int SPARSE_ROWS = 160;
  const int running = warp_running_sum(__popc(bits)), before = running - __popc(bits);
  const int total = __shfl_sync(ALL_LANES, running, WARP - 1);
  if (total <= SPARSE_ROWS) {
    for (int at = before; bits; bits &= bits - 1, at++)
      out[at] = (Index)first_row + lane_id() * WARP + __ffs(bits) - 1;
    __syncwarp();
    return total;
  }
  const unsigned own = 1U << lane_id();
#pragma unroll 8
  for (int word = 0; word < WARP; word++) {
    const unsigned chosen = __shfl_sync(ALL_LANES, bits, word);
    const unsigned at = __shfl_sync(ALL_LANES, before, word) + __popc(chosen & (own - 1));
    if (chosen & own) out[at] = (Index)first_row + word * WARP + lane_id();
  }
  return total;
}

template <typename Index, typename Words>
DEVICE_FN void emit_run(const row_listing &list, Words word_at, int64_t first, int64_t end,
                        int64_t at, int64_t count) {
  constexpr int ITEMS = 4;
  unsigned bits = first + lane_id() < end ? word_at(first + lane_id()) : 0;
  const Index *from = (const Index *)list.run_values + first * WARP;
  for (int64_t i = lane_id(); list.values && i < count; i += ITEMS * WARP) {
    Index values[ITEMS];
    FOR_ITEMS(k) values[k] = i + k * WARP < count ? __ldcs(from + i + k * WARP) : 0;
    FOR_ITEMS(k) if (i + k * WARP < count)((Index *)list.values)[at + i + k * WARP] = values[k];
  }
  __syncwarp();
  for (; first < end; first += WARP) {
    const unsigned next = first + WARP + lane_id() < end ? word_at(first + WARP + lane_id()) : 0;
    at += emit_rows(bits, first * WARP, (Index *)list.rows + at);
    bits = next;
  }
}

/* Every thread of the grid ends with this. Its warp's run is words `first` to `end`, which hold
 * `count` rows. */
template <typename Words>
DEVICE_FN void list_run(const row_listing &list, Words word_at, int64_t first, int64_t end,
                        int64_t count) {
  constexpr unsigned long long POSTED = SIGN_BIT;
  int64_t total, earlier = 0;
  const int64_t at = __shfl_sync(ALL_LANES, block_sum_before(lane_id() ? 0 : count, &total), 0);
  volatile unsigned long long *posts = list.counts.cells + 1;
  if (threadIdx.x == 0 && blockIdx.x + 1 < gridDim.x) posts[blockIdx.x] = POSTED | total;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += blockDim.x) {
    unsigned long long post;
    while (!(post = posts[block])) {
    }
    earlier += post ^ POSTED;
  }
  block_sum_before(earlier, &earlier);
  if (threadIdx.x == 0 && blockIdx.x == gridDim.x - 1) list.counts.host[0] = earlier + total;

  /* The last block to have read the posts clears them. */
  unsigned readers = 0;
  if (threadIdx.x == 0 && gridDim.x > 1)
    readers = atomicInc((unsigned *)&list.counts.cells[list.counts.count], gridDim.x - 1);
  if (list.rows && count && list.width == 4)
    emit_run<int32_t>(list, word_at, first, end, at + earlier, count);
  else if (list.rows && count)
    emit_run<int64_t>(list, word_at, first, end, at + earlier, count);
  if (__shfl_sync(ALL_LANES, threadIdx.x == 0 && readers == gridDim.x - 1, 0))
    for (unsigned block = lane_id(); block + 1 < gridDim.x; block += WARP) posts[block] = 0;
}

#endif
