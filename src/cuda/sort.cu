/* A sample sort of (word, row) items. A sorted sample gives the splitters of all buckets at once.
 * Each level then counts and scatters every segment into up to 256 parts, until a block can sort a
 * bucket in its shared memory. Its cost does not depend on how the words are spread. Words of one
 * or two bytes take a stable partition for each instead. */
#include "cuda/scatter.cuh"
#include "cuda/sort_bucket.cuh"
#include "move_backend.h"
#include "order_backend.h"

constexpr int LEVEL_BITS = 8, FAN = 1 << LEVEL_BITS, ITEMS = SCATTER_ITEMS;
constexpr int COUNT_THREADS = FAN, SCATTER_THREADS = 1024;
constexpr int COUNT_BLOCKS = 10, SCATTER_BLOCKS = 1000; /* The most for each processor. */
/* One bucket in 25 then outgrows 8 / 5 of the average, and is staged in device memory. */
constexpr int BUCKET_ROWS = 1600, OVERSAMPLING = 8;
constexpr int BUCKET_SHARED_BYTES = 32 * 1024; /* With its bins, a block stays under 48 KB. */

struct sort_shape {
  int bucket_rows; /* The most that an average bucket has. */
  int oversampling, level_bits, room, row_bits;
};

/* A level's input. A row's number is its position if there are no `rows`. */
template <typename Row> struct item_source {
  word_source words;
  const Row *rows;

  __device__ Row row(int64_t at) const { return rows ? rows[at] : (Row)at; }
};

template <typename Row> struct sort_level {
  item_source<Row> from;
  item_array<Row> to, samples;
  const unsigned long long *ends; /* Of the segments; NULL if the input is one. */
  unsigned long long *cursors;    /* For each part: zeros, then its start, and at last its end. */
  uint8_t *parts;                 /* For each item. */
  int64_t rows;
  int64_t ahead;       /* Items from a scattering block to the next one on its processor. */
  int64_t sample_step; /* Between splitters. */
  int bits;
  unsigned blocks; /* For each segment. */

  __device__ unsigned segment() const { return blockIdx.x / blocks; }
  __device__ int64_t begin() const { return segment() ? ends[segment() - 1] : 0; }
  __device__ int64_t end() const { return ends ? ends[segment()] : rows; }

  /* Calls visit(first, live) for the block's tiles. A thread's items are a warp apart. */
  template <typename Visit> __device__ void each_tile(Visit visit) const {
    const int tile = blockDim.x * ITEMS, own = threadIdx.x / WARP * WARP * ITEMS + lane_id();
    const int64_t stop = end();
    for (int64_t start = begin() + (int64_t)(blockIdx.x % blocks) * tile; start < stop;
         start += (int64_t)blocks * tile) {
      const int left = (int)min_i64(stop - start, tile) - own;
      visit(start + own, (1U << max(0, min(ITEMS, (left + WARP - 1) / WARP))) - 1);
    }
  }

  __device__ void prefetch(int64_t at) const {
    if (at >= rows) return;
    prefetch_line(from.words.values + at);
    prefetch_line(parts + at);
    if (from.rows) prefetch_line(from.rows + at);
  }

  __device__ void load_words(int64_t first, unsigned live, uint64_t (&words)[ITEMS]) const {
    const uint64_t *values = from.words.values + first;
    FOR_ITEMS(k) words[k] = has_item(live, k) ? __ldcs(values + k * WARP) : 0;
    if (from.words.physical == PHYSICAL_F64)
      FOR_ITEMS(k) words[k] = source_word(&from.words, words[k]);
    else
      FOR_ITEMS(k) words[k] ^= source_word(&from.words, 0);
  }
};

template <typename Row>
static __global__ void sample_items_kernel(const item_source<Row> from, int64_t rows, int64_t count,
                                           int64_t turn, const item_array<Row> out) {
  const int64_t index = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count) return;
  int64_t at = sample_position(index, count, rows) + turn;
  if (at >= rows) at -= rows;
  out.set(index, {source_word(&from.words, from.words.values[at]), from.row(at)});
}

/* Finds each item's part by its word alone, and reads its row only if a splitter has that word. */
template <typename Row>
static __global__ void __launch_bounds__(COUNT_THREADS, 5)
    count_parts_kernel(const sort_level<Row> level) {
  __shared__ uint64_t tree_words[FAN];
  __shared__ Row tree_rows[FAN];
  __shared__ unsigned counts[FAN];
  const splitter_tree<Row> tree = {{tree_words, tree_rows}, level.bits};
  const int own = threadIdx.x, fan = 1 << level.bits;
  const int64_t part = (int64_t)level.segment() * fan + own;
  if (own < fan)
    tree.nodes.set(own ? tree.node_of(own) : 0, level.samples.get(part * level.sample_step));
  counts[own] = 0;
  __syncthreads();
  level.each_tile([&](int64_t first, unsigned live) {
    uint64_t words[ITEMS];
    int nodes[ITEMS];
    level.load_words(first, live, words);
    FOR_ITEMS(k) nodes[k] = 1;
    for (int step = 0; step < level.bits; step++)
      FOR_ITEMS(k) nodes[k] += nodes[k] + (tree_words[nodes[k]] < words[k]);
    FOR_ITEMS(k) {
      if (!has_item(live, k)) continue;
      const int64_t at = first + k * WARP;
      const int next_splitter = nodes[k] >> __ffs(~nodes[k]);
      const int found = tree_words[next_splitter] == words[k]
                            ? tree.part_of({words[k], level.from.row(at)})
                            : nodes[k] - fan;
      level.parts[at] = (uint8_t)found;
      atomicAdd(&counts[found], 1);
    }
  });
  __syncthreads();
  int64_t total, before = block_sum_before((int64_t)counts[own], &total);
  if (blockIdx.x % level.blocks == 0) before += level.begin();
  if (own < fan && before) atomicAdd(&level.cursors[part], before);
}

template <typename Row>
static __global__ void __launch_bounds__(SCATTER_THREADS, 1)
    scatter_items_kernel(const sort_level<Row> level) {
  extern __shared__ uint64_t shared[];
  Row *staged_rows = (Row *)shared;
  tile_scatter scatter((uint64_t *)(staged_rows + blockDim.x * ITEMS), 1 << level.bits);
  level.each_tile([&](int64_t first, unsigned live) {
    unsigned parts[ITEMS];
    uint64_t words[ITEMS];
    Row rows[ITEMS];
    FOR_ITEMS(k) if (has_item(live, k)) parts[k] = level.parts[first + k * WARP];
    FOR_ITEMS(k) if (has_item(live, k)) rows[k] = level.from.row(first + k * WARP);
    level.load_words(first, live, words);
    level.prefetch(first + lane_id() * (ITEMS - 1) + level.ahead);
    scatter.rank(parts, live, level.cursors + ((int64_t)level.segment() << level.bits));
    FOR_ITEMS(k) if (has_item(live, k)) staged_rows[scatter.places[k]] = rows[k];
    scatter.send(words, live, [&](int part, int64_t at, uint64_t word) {
      level.to.set(at, {word, staged_rows[at - scatter.shifts[part]]});
    });
  });
}

template <typename Row>
static cln_status new_items(call_scope *call, int64_t rows, item_array<Row> *items) {
  if (!items->words) TRY(call_memory(call, rows, sizeof *items->words, &items->words));
  return items->rows ? CLN_OK : call_memory(call, rows, sizeof(Row), &items->rows);
}

template <typename Row> static void free_items(call_scope *call, item_array<Row> items) {
  call_free(call, items.rows);
  call_free(call, items.words);
}

template <typename Row> static item_source<Row> source_of(item_array<Row> items) {
  return {{items.words, 0, PHYSICAL_U64}, items.rows};
}

static int bucket_bits(const sort_shape &shape, int64_t rows) {
  return bit_length((uint64_t)ceil_div(rows, shape.bucket_rows) - 1);
}

static int level_count(const sort_shape &shape, int64_t rows) {
  return (int)ceil_div(bucket_bits(shape, rows), shape.level_bits);
}

template <typename Row>
static cln_status run_level(call_scope *call, sort_level<Row> level, int64_t segments) {
  const auto shared_bytes = [](int threads) {
    return tile_scatter::shared_bytes(threads, FAN) + threads * ITEMS * sizeof(Row);
  };
  int threads = SCATTER_THREADS;
  while (threads > WARP && shared_bytes(threads) > (size_t)gpu_shared_bytes(call, 1)) threads /= 2;
  level.ahead = (int64_t)gpu_of(call)->processors * threads * ITEMS;
  const auto share = [&](int tile, int per_processor) {
    level.blocks =
        (unsigned)ceil_div(blocks_for(call, ceil_div(level.rows, tile), per_processor), segments);
    return (unsigned)(level.blocks * segments);
  };
  const unsigned counting = share(COUNT_THREADS * ITEMS, COUNT_BLOCKS);
  TRY(launch(call, count_parts_kernel<Row>, counting, COUNT_THREADS, 0, level));
  const unsigned scattering = share(threads * ITEMS, SCATTER_BLOCKS);
  return launch(call, scatter_items_kernel<Row>, scattering, threads, shared_bytes(threads), level);
}

template <typename Row>
static cln_status sort_items(call_scope *, const sort_shape &, item_source<Row>, int64_t,
                             item_array<Row>, item_array<Row>, bool);

template <typename Row>
static cln_status sort_sample(call_scope *call, const sort_shape &shape, item_source<Row> from,
                              int64_t rows, int64_t count, item_array<Row> *sorted) {
  item_array<Row> spare = {};
  TRY(new_items(call, count, sorted));
  TRY(new_items(call, count, &spare));
  const item_array<Row> drawn = level_count(shape, count) % 2 ? spare : *sorted;
  /* The sample moves from call to call, so that no input can be made to mislead it. */
  const uint64_t launches = __atomic_load_n(&call->context->counters.launches, __ATOMIC_RELAXED);
  const int64_t turn = (int64_t)hash_slot(hash_word(launches), rows);
  TRY(launch(call, sample_items_kernel<Row>, (unsigned)ceil_div(count, FAN), FAN, 0, from, rows,
             count, turn, drawn));
  TRY(sort_items(call, shape, source_of(drawn), count, *sorted, spare, true));
  free_items(call, spare);
  return CLN_OK;
}

/* Levels write to `out` and `spare` in turn, and the last to `out`. So `from` may be `spare` if the
 * levels are odd, and otherwise `out`, which it must be if there are none. */
template <typename Row>
static cln_status sort_items(call_scope *call, const sort_shape &shape, item_source<Row> from,
                             int64_t rows, item_array<Row> out, item_array<Row> spare,
                             bool wants_words) {
  const int bits = bucket_bits(shape, rows);
  const int64_t buckets = 1LL << bits;
  sort_level<Row> level = {from};
  level.rows = rows;
  unsigned long long *cursors = nullptr;
  if (bits) {
    TRY(sort_sample(call, shape, from, rows, buckets * shape.oversampling, &level.samples));
    TRY(call_zeroed_memory(call, 2 * buckets, sizeof *cursors, &cursors));
    TRY(call_memory(call, rows, 1, &level.parts));
  }
  for (int left = level_count(shape, rows), done = 0; left; left--) {
    level.bits = (bits - done) / left;
    const int64_t segments = 1LL << done, parts = segments << level.bits;
    level.to = left % 2 ? out : spare;
    level.cursors = cursors + parts;
    level.sample_step = buckets / parts * shape.oversampling;
    TRY(run_level(call, level, segments));
    level.from = source_of(level.to);
    level.ends = level.cursors;
    done += level.bits;
  }
  const bucket_job<Row> job = {out,        spare,          level.samples,
                               level.ends, rows,           shape.oversampling,
                               shape.room, shape.row_bits, wants_words};
  TRY(launch(call, sort_buckets_kernel<Row>, (unsigned)buckets, BUCKET_THREADS,
             shape.room * ITEM_BYTES<Row>, job));
  call_free(call, level.parts);
  call_free(call, cursors);
  free_items(call, level.samples);
  return CLN_OK;
}

template <typename Row> static cln_status sort_rows(call_scope *call, const sort_job *job) {
  sort_shape shape = {BUCKET_ROWS, OVERSAMPLING, LEVEL_BITS, 0};
  if (call->context->forced.tiny_tiles) shape = {TINY_FEW_ROWS, 2, 2, 0};
  shape.room = (int)min_i64(shape.bucket_rows * 8 / 5,
                            min(BUCKET_SHARED_BYTES, gpu_shared_bytes(call, 1)) / ITEM_BYTES<Row>);
  shape.row_bits = bit_length((uint64_t)job->rows - 1);
  item_array<Row> out = {nullptr, (Row *)job->order}, spare = {};
  if (job->consumes)
    (level_count(shape, job->rows) % 2 ? spare : out).words = (uint64_t *)job->source.values;
  TRY(new_items(call, job->rows, &out));
  TRY(new_items(call, job->rows, &spare));
  TRY(sort_items<Row>(call, shape, {job->source, nullptr}, job->rows, out, spare, job->words));
  free_items(call, spare);
  if (job->words)
    *job->words = out.words;
  else
    call_free(call, out.words);
  return CLN_OK;
}

/* The words are plain, and only their top `passes` bytes differ. */
static cln_status sort_by_bytes(call_scope *call, const sort_job *job, int passes) {
  partition_job moves[] = {{nullptr, nullptr, job->width}, {job->source.values, nullptr, 8}};
  partition_job &rows = moves[0], &words = moves[1];
  for (int left = passes; left; left--) {
    const bool moves_words = left > 1 || job->words;
    rows.out = job->order;
    if (left > 1) TRY(call_memory(call, job->rows, job->width, &rows.out));
    if (moves_words) TRY(call_memory(call, job->rows, 8, &words.out));
    const int shift = max(job->unused_bits, 64 - 8 * left), bits = 64 - 8 * (left - 1) - shift;
    part_rule rule = {{words.values}, job->rows, 0, (1U << bits) - 1, shift, 1 << bits};
    rule.view.physical = PHYSICAL_U64;
    TRY(cuda_move_backend.partition_in_order(call, &rule, moves, 1 + moves_words, nullptr));
    for (partition_job &move : moves) call_free(call, move.values), move.values = move.out;
  }
  if (job->words) *job->words = (uint64_t *)words.out;
  return CLN_OK;
}

cln_status gpu_sort_words(call_scope *call, const sort_job *job) {
  const int bytes = (int)ceil_div(64 - job->unused_bits, 8);
  if (bytes && bytes <= 2 && job->consumes) return sort_by_bytes(call, job, bytes);
  return job->width == 4 ? sort_rows<uint32_t>(call, job) : sort_rows<uint64_t>(call, job);
}
