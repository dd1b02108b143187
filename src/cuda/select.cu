/* Turns a mask into row numbers in one launch. A block owns a run of the mask: it counts the run,
 * posts the count, adds up those of the blocks before it, and then writes. A block waits only for
 * earlier blocks, which the GPU has already started. */
#include "cuda/launch.cuh"

constexpr int SELECT_THREADS = 256, SELECT_WARPS = SELECT_THREADS / WARP;
constexpr int WARP_ROWS = WARP * 32;
constexpr unsigned long long POSTED = SIGN_BIT;

DEVICE_FN unsigned mask_half_word(const row_mask &mask, int64_t index) {
  if (!mask.validity && mask.bits && !mask.offset && !((uintptr_t)mask.bits & 3) &&
      index < mask.rows / 32)
    return ((const unsigned *)mask.bits)[index];
  return (unsigned)(mask_word(&mask, index / 2) >> (index % 2 * 32));
}

/* A lane spreads its 32 rows into shared memory, and the warp stores them side by side. */
template <typename Index>
DEVICE_FN int emit_rows(unsigned bits, int64_t first_row, uint16_t *staged, Index *out) {
  const int running = warp_running_sum(__popc(bits)),
            total = __shfl_sync(ALL_LANES, running, WARP - 1);
  for (int at = running - __popc(bits); bits; bits &= bits - 1, at++)
    staged[at + at / 64 * 2] = lane_id() * 32 + __ffs(bits) - 1;
  __syncwarp();
  for (int at = lane_id(); at < total; at += WARP)
    out[at] = (Index)first_row + staged[at + at / 64 * 2];
  __syncwarp();
  return total;
}

/* Cell 0 is the total, and the rest are the blocks' counts. */
template <typename Index>
static __global__ void __launch_bounds__(SELECT_THREADS)
    select_kernel(const row_mask mask, int64_t tiles_per_warp, Index *out, const tally counts) {
  __shared__ uint16_t staged[SELECT_WARPS][WARP_ROWS + WARP];
  tally_warm(counts);
  const int warp = threadIdx.x / WARP;
  const int64_t first = ((int64_t)blockIdx.x * SELECT_WARPS + warp) * tiles_per_warp;
  const int64_t end = min_i64(first + tiles_per_warp, ceil_div(mask.rows, WARP_ROWS));
  int64_t own = 0, total, earlier = 0;
  for (int64_t tile = first; tile < end; tile++)
    own += __popc(mask_half_word(mask, tile * WARP + lane_id()));
  int64_t at = __shfl_sync(ALL_LANES, block_sum_before(own, &total), 0);

  volatile unsigned long long *posts = counts.cells + 1;
  if (threadIdx.x == 0 && blockIdx.x + 1 < gridDim.x) posts[blockIdx.x] = POSTED | total;
  for (unsigned block = threadIdx.x; block < blockIdx.x; block += SELECT_THREADS) {
    unsigned long long post;
    while (!(post = posts[block])) {
    }
    earlier += post ^ POSTED;
  }
  block_sum_before(earlier, &earlier);
  if (threadIdx.x == 0 && blockIdx.x == gridDim.x - 1) {
    counts.host[0] = earlier + total;
  }

  at += earlier;
  for (int64_t tile = first; tile < end; tile++)
    at += emit_rows(mask_half_word(mask, tile * WARP + lane_id()), tile * WARP_ROWS, staged[warp],
                    out + at);
  if (gridDim.x > 1) tally_publish({counts.cells + 1, counts.host + 1, counts.count - 1});
}

cln_status gpu_select(call_scope *call, const row_mask *mask, void *out, int32_t width,
                      int64_t *count) {
  const int64_t tiles = max_i64(1, ceil_div(mask->rows, WARP_ROWS));
  const int64_t tiles_per_warp =
      ceil_div(tiles, (int64_t)blocks_for(call, ceil_div(tiles, SELECT_WARPS), 5) * SELECT_WARPS);
  const unsigned blocks = (unsigned)ceil_div(tiles, tiles_per_warp * SELECT_WARPS);
  tally counts;
  TRY(tally_open(call, 1 + blocks, &counts));
  TRY(tally_deliver(call, &counts, 0, 1, count));
  if (width == 4)
    return launch(call, select_kernel<int32_t>, blocks, SELECT_THREADS, 0, *mask, tiles_per_warp,
                  (int32_t *)out, counts);
  return launch(call, select_kernel<int64_t>, blocks, SELECT_THREADS, 0, *mask, tiles_per_warp,
                (int64_t *)out, counts);
}
