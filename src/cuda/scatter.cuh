/* Sends a block's tile of items to parts. The tile is first sorted by part in shared memory, so
 * that each part's items leave as one run, and one atomic for each part reserves their place. */
#ifndef CLN_CUDA_SCATTER_CUH
#define CLN_CUDA_SCATTER_CUH

#include "cuda/tile.cuh"

constexpr int SCATTER_ITEMS = 8;

struct tile_scatter {
  uint64_t *staged;  /* One column of the tile, in order of part. */
  int64_t *shifts;   /* For each part: an item's place in the part, less its place in the tile. */
  unsigned *counts;  /* For each part. */
  uint16_t *part_at; /* For each place in the tile. */
  int parts, total;
  unsigned places[SCATTER_ITEMS];

  static size_t shared_bytes(int threads, int64_t parts) {
    return (size_t)threads * SCATTER_ITEMS * 10 + parts * 12;
  }

  /* The most threads, up to `wanted`, whose tile fits; 0 if none does. */
  static int threads_within(int wanted, int64_t parts, int bytes) {
    while (wanted >= WARP && shared_bytes(wanted, parts) > (size_t)bytes) wanted /= 2;
    return wanted >= WARP ? wanted : 0;
  }

  __device__ tile_scatter(uint64_t *shared, int part_count) : parts(part_count) {
    staged = shared;
    shifts = (int64_t *)(staged + blockDim.x * SCATTER_ITEMS);
    counts = (unsigned *)(shifts + parts);
    part_at = (uint16_t *)(counts + parts);
  }

  /* Finds the place of each item in the lane mask `live`. The whole block calls it. */
  __device__ void rank(const unsigned (&part_of)[SCATTER_ITEMS], unsigned live,
                       unsigned long long *cursors) {
    constexpr int ITEMS = SCATTER_ITEMS;
    for (int part = threadIdx.x; part < parts; part += blockDim.x) counts[part] = 0;
    __syncthreads();
    FOR_ITEMS(k) if (has_item(live, k)) places[k] = atomicAdd(&counts[part_of[k]], 1);
    __syncthreads();
    int own = 0;
    for (int part = threadIdx.x; part < parts; part += blockDim.x) own += counts[part];
    lay_out_parts(
        own, [&](int part, unsigned count) { return (int64_t)atomicAdd(&cursors[part], count); });
    settle(part_of, live);
  }

  /* Like `rank`, but items keep their order within a part, and the caller has set `shifts` to where
   * the tile's first item of each part goes. Every item names a part below 256, live or not. */
  __device__ void rank_in_order(const unsigned (&part_of)[SCATTER_ITEMS], unsigned live) {
    constexpr int ITEMS = SCATTER_ITEMS;
    const int warps = blockDim.x / WARP, bits = bit_length(parts - 1);
    unsigned *by_warp = (unsigned *)staged, *own = by_warp + threadIdx.x / WARP * parts;
    for (int part = lane_id(); part < parts; part += WARP) own[part] = 0;
    FOR_ITEMS(k) places[k] = __ballot_sync(ALL_LANES, has_item(live, k));
    for (int bit = 0; bit < bits; bit++) {
      FOR_ITEMS(k) {
        const bool set = part_of[k] >> bit & 1;
        const unsigned alike = __ballot_sync(ALL_LANES, set);
        places[k] &= set ? alike : ~alike;
      }
    }
    FOR_ITEMS(k) {
      const unsigned peers = places[k], before = __popc(peers & ((1U << lane_id()) - 1));
      __syncwarp();
      places[k] = own[part_of[k]] + before;
      __syncwarp();
      if (has_item(live, k) && !before) own[part_of[k]] = places[k] + __popc(peers);
    }
    __syncthreads();
    int sum = 0;
    for (int part = threadIdx.x; part < parts; part += blockDim.x) {

      unsigned count = 0;
      for (int warp = 0; warp < warps; warp++) {
        const unsigned more = by_warp[warp * parts + part];
        by_warp[warp * parts + part] = count;
        count += more;
      }
      sum += counts[part] = count;
    }
    lay_out_parts(sum, [&](int part, unsigned) { return shifts[part]; });
    FOR_ITEMS(k) places[k] += own[part_of[k]];
    settle(part_of, live);
    __syncthreads();
  }

  /* The two halves of `send`, between which a thread may start to load its next column. */
  __device__ void stage(const uint64_t (&words)[SCATTER_ITEMS], unsigned live) {
    constexpr int ITEMS = SCATTER_ITEMS;
    FOR_ITEMS(k) if (has_item(live, k)) staged[places[k]] = words[k];
  }

  template <typename Store> __device__ void drain(Store store) {
    __syncthreads();
#pragma unroll 4
    for (int at = threadIdx.x; at < total; at += blockDim.x)
      store(part_at[at], shifts[part_at[at]] + at, staged[at]);
    __syncthreads();
  }

  /* Calls store(part, place, word) for each live item. The whole block calls it. */
  template <typename Store>
  __device__ void send(const uint64_t (&words)[SCATTER_ITEMS], unsigned live, Store store) {
    stage(words, live);
    drain(store);
  }

private:
  /* Turns `counts` into each part's start in the tile. `own` is the sum of this thread's counts,
   * and reserve(part, count) gives the place of the part's run in the output. */
  template <typename Reserve> __device__ void lay_out_parts(int own, Reserve reserve) {
    int start = block_sum_before(own, &total);
#pragma unroll 4
    for (int part = threadIdx.x; part < parts; part += blockDim.x) {
      const unsigned count = counts[part];
      if (count) shifts[part] = reserve(part, count) - start;
      counts[part] = start;
      start += count;
    }
    __syncthreads();
  }

  __device__ void settle(const unsigned (&part_of)[SCATTER_ITEMS], unsigned live) {
    constexpr int ITEMS = SCATTER_ITEMS;
    FOR_ITEMS(k)
    if (has_item(live, k)) part_at[places[k] += counts[part_of[k]]] = (uint16_t)part_of[k];
  }
};

#endif
