/* Sorts one bucket of a sample sort in a block. Items are counted into bins, staged by bin, and
 * then each counts the lesser items of its own bin. A bin is an item's place between the bucket's
 * splitters if that spreads the items, and otherwise its place among a sample of the bucket. */
#ifndef CLN_CUDA_SORT_BUCKET_CUH
#define CLN_CUDA_SORT_BUCKET_CUH

#include "cuda/tile.cuh"

constexpr int BUCKET_THREADS = 256, BINS_PER_THREAD = 8, BINS = BUCKET_THREADS * BINS_PER_THREAD;
constexpr int BUCKET_TREE_DEPTH = 7, BUCKET_SAMPLES = 1 << BUCKET_TREE_DEPTH, CROWDED_BIN = 64;

/* The row makes every item differ, so no input can crowd a bucket, and no step needs stability. */
template <typename Row> struct sort_item {
  uint64_t word;
  Row row;

  __device__ bool precedes(sort_item other) const {
    return (word < other.word) | ((word == other.word) & (row < other.row));
  }
};

template <typename Row> struct item_array {
  uint64_t *words;
  Row *rows;

  __host__ __device__ item_array from(int64_t at) const { return {words + at, rows + at}; }
  template <typename Index> __device__ sort_item<Row> get(Index at) const {
    return {words[at], rows[at]};
  }
  template <typename Index> __device__ void set(Index at, sort_item<Row> item) const {
    words[at] = item.word, rows[at] = item.row;
  }
};

/* Splitters 1 to 2^depth - 1 in shared memory, level by level, which spreads them over the banks.
 */
template <typename Row> struct splitter_tree {
  item_array<Row> nodes;
  int depth;

  __device__ int node_of(int splitter) const {
    return (splitter + (1 << depth)) >> __ffs(splitter);
  }

  /* The number of splitters that come before the item. */
  __device__ int part_of(sort_item<Row> item) const {
    int node = 1;
    for (int level = 0; level < depth; level++) node += node + nodes.get(node).precedes(item);
    return node - (1 << depth);
  }
};

/* Spreads the items from `low` to `high` evenly over the bins, by their words and, where those
 * span few bits, by their rows too. */
template <typename Row> struct even_bins {
  sort_item<Row> low;
  Row row_mask;
  unsigned scale;
  int row_bits, shift;

  __device__ even_bins(sort_item<Row> first, sort_item<Row> high, int all_row_bits) : low(first) {
    row_bits = bit_length(high.word - low.word) + all_row_bits <= 64 ? all_row_bits : 0;
    row_mask = (Row)low_bits(row_bits);
    low.row &= row_mask;
    const uint64_t span = distance(high) | 1;
    shift = __clzll((long long)span);
    scale = (unsigned)__fdividef((BINS - 1) * 0x1p32F, (float)(unsigned)(span << shift >> 32));
  }

  __device__ uint64_t distance(sort_item<Row> item) const {
    return ((item.word - low.word) << row_bits | (item.row & row_mask)) - low.row;
  }

  __device__ int part_of(sort_item<Row> item) const {
    return (int)__umulhi((unsigned)(distance(item) << shift >> 32), scale);
  }
};

template <typename Row> struct bucket {
  item_array<Row> items; /* Sorted in place. */
  unsigned *bins;        /* Shared memory: counts, then starts, then ends. bins[-1] is 0. */
  int count;
  bool wants_words;

  template <typename Visit> __device__ void each_item(Visit visit) const {
    constexpr int ITEMS = 4;
    for (int first = threadIdx.x; first < count; first += ITEMS * BUCKET_THREADS) {
      sort_item<Row> held[ITEMS];
      FOR_ITEMS(k)
      if (first + k * BUCKET_THREADS < count) held[k] = items.get(first + k * BUCKET_THREADS);
      FOR_ITEMS(k) if (first + k * BUCKET_THREADS < count) visit(held[k]);
    }
  }

  /* Sets the bins' starts, and says whether any is crowded. */
  template <typename Rule> __device__ bool count_bins(const Rule &rule) const {
    uint4 *own = (uint4 *)bins + 2 * threadIdx.x;
    own[0] = own[1] = make_uint4(0, 0, 0, 0);
    __syncthreads();
    each_item([&](sort_item<Row> item) { atomicAdd(&bins[rule.part_of(item)], 1); });
    __syncthreads();
    const uint4 a = own[0], b = own[1];
    const unsigned half = a.x + a.y + a.z + a.w, sum = half + b.x + b.y + b.z + b.w;
    unsigned total;
    const unsigned at = block_sum_before(sum, &total), middle = at + half;
    own[0] = make_uint4(at, at + a.x, at + a.x + a.y, middle - a.w);
    own[1] = make_uint4(middle, middle + b.x, middle + b.x + b.y, at + sum - b.w);
    return __syncthreads_or((a.x | a.y | a.z | a.w | b.x | b.y | b.z | b.w) >= CROWDED_BIN);
  }

  template <typename Rule>
  __device__ void sort_bins(const Rule &rule, item_array<Row> staged) const {
    each_item(
        [&](sort_item<Row> item) { staged.set(atomicAdd(&bins[rule.part_of(item)], 1), item); });
    __syncthreads();
    for (int at = threadIdx.x; at < count; at += BUCKET_THREADS) {
      const sort_item<Row> item = staged.get(at);
      const int bin = rule.part_of(item), begin = (int)bins[bin - 1], end = (int)bins[bin];
      int place = begin;
#pragma unroll 1
      for (int other = begin; other < end; other++) place += staged.get(other).precedes(item);
      items.rows[place] = item.row;
      if (wants_words) items.words[place] = item.word;
    }
  }

  /* A small bucket gives the same item more than once. */
  __device__ void plant(const splitter_tree<Row> &tree, item_array<Row> samples) const {
    const int own = threadIdx.x / 2;
    const sort_item<Row> item = items.get((int)((2 * own + 1LL) * count / (2 * BUCKET_SAMPLES)));
    samples.set(own, item);
    __syncthreads();
    int before = 0;
    for (int other = threadIdx.x % 2; other < BUCKET_SAMPLES; other += 2) {
      const sort_item<Row> rival = samples.get(other);
      before += rival.precedes({item.word, (Row)(item.row + (other < own))});
    }
    before += __shfl_xor_sync(ALL_LANES, before, 1);
    if (before) tree.nodes.set(tree.node_of(before), item);
    __syncthreads();
  }
};

template <typename Row> struct bucket_job {
  item_array<Row> items;
  item_array<Row> spare;          /* Stages a bucket that shared memory has no room for. */
  item_array<Row> samples;        /* Sorted; every `oversampling`th is a splitter. */
  const unsigned long long *ends; /* NULL if the input is one bucket, with no samples. */
  int64_t rows;
  int oversampling, room, row_bits;
  bool wants_words;
};

template <typename Row> constexpr size_t ITEM_BYTES = sizeof(uint64_t) + sizeof(Row);

template <typename Row>
static __global__ void __launch_bounds__(BUCKET_THREADS, 5)
    sort_buckets_kernel(const bucket_job<Row> job) {
  extern __shared__ uint64_t shared[];
  __shared__ uint4 bin_vectors[BINS / 4 + 1];
  __shared__ uint64_t tree_words[BUCKET_SAMPLES];
  __shared__ Row tree_rows[BUCKET_SAMPLES];
  const int64_t index = blockIdx.x, begin = index ? job.ends[index - 1] : 0;
  const int count = (int)((job.ends ? job.ends[index] : job.rows) - begin);
  const bucket<Row> own = {job.items.from(begin), (unsigned *)(bin_vectors + 1), count,
                           job.wants_words};
  if (count < 2) return;
  if (threadIdx.x == 0) own.bins[-1] = 0;
  const auto finish = [&](const auto &rule) {
    if (count <= job.room)
      own.sort_bins(rule, {shared, (Row *)(shared + job.room)});
    else
      own.sort_bins(rule, job.spare.from(begin));
  };
  if (index && index + 1 < gridDim.x) { /* The outer buckets have one splitter each. */
    const even_bins<Row> even(job.samples.get(index * job.oversampling),
                              job.samples.get((index + 1) * job.oversampling), job.row_bits);
    if (!own.count_bins(even)) return finish(even);
  }
  const splitter_tree<Row> tree = {{tree_words, tree_rows}, BUCKET_TREE_DEPTH};
  own.plant(tree, {(uint64_t *)own.bins, (Row *)(own.bins + 2 * BUCKET_SAMPLES)});
  own.count_bins(tree);
  finish(tree);
}

#endif
