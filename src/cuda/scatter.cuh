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
    int start = block_sum_before(own, &total);
#pragma unroll 4
    for (int part = threadIdx.x; part < parts; part += blockDim.x) {
      const unsigned count = counts[part];
      if (count) shifts[part] = (int64_t)atomicAdd(&cursors[part], count) - start;
      counts[part] = start;
      start += count;
    }
    __syncthreads();
    FOR_ITEMS(k)
    if (has_item(live, k)) part_at[places[k] += counts[part_of[k]]] = (uint16_t)part_of[k];
  }

  /* Calls store(part, place, word) for each live item. The whole block calls it. */
  template <typename Store>
  __device__ void send(const uint64_t (&words)[SCATTER_ITEMS], unsigned live, Store store) {
    constexpr int ITEMS = SCATTER_ITEMS;
    FOR_ITEMS(k) if (has_item(live, k)) staged[places[k]] = words[k];
    __syncthreads();
#pragma unroll 4
    for (int at = threadIdx.x; at < total; at += blockDim.x)
      store(part_at[at], shifts[part_at[at]] + at, staged[at]);
    __syncthreads();
  }
};

#endif
