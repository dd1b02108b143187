/* Probes a key set. A warp owns a run of rows. For each tile, it reads the keys, drops what the
 * filter rules out, fetches the first bucket of the rest together, and writes the tile's bits and
 * leaders. The same launch can then list the rows. */
#ifndef CLN_CUDA_SET_PROBE_CUH
#define CLN_CUDA_SET_PROBE_CUH

#include "cuda/select.cuh"
#include "cuda/set.cuh"

constexpr int PROBE_THREADS = 1024;

/* What a block puts in its shared memory before it probes. */
enum probe_start { READ_IN_PLACE, COPY_FILTER, BUILD_SET };
enum filter_use { NO_FILTER, FILTER_BY_VALUE, FILTER_BY_HASH };

struct probe_job {
  probe_rule rule;
  unsigned *bits;
  row_listing list;     /* Without a tally, it only gives the runs. */
  void *leaders;        /* The listing's `run_values`, or with `every_row`, one for each row. */
  bool *repeats;        /* Mapped host memory. */
  unsigned null_leader; /* Plus 1, as all leaders are until they are stored. */
  bool every_row;
  probe_start start;
  int shared_vectors;
};

/* A lone list of integers is read in line, with what is known of it as constants. */
DEVICE_FN bool is_plain_list(const row_keys &keys) {
  const key_node &element = keys.few[1];
  return keys.node_count == 2 && keys.few[0].view.physical == PHYSICAL_LIST &&
         is_integer(element.view.physical) && !element.view.validity && !element.comparable;
}

struct plain_list {
  key_node nodes[2];

  __device__ __forceinline__ explicit plain_list(const row_keys &keys)
      : nodes{keys.few[0], keys.few[1]} {
    nodes[0].view.physical = PHYSICAL_LIST;
    nodes[1].view.validity = nodes[1].comparable = nullptr;
    __builtin_assume(nodes[1].view.physical >= PHYSICAL_I8 &&
                     nodes[1].view.physical <= PHYSICAL_U64);
  }
};

/* Where only bits are wanted, a lane can own eight adjacent words. Their validity and their result
 * are then one byte each. */
template <int FORM> DEVICE_FN bool can_read_adjacent(const row_keys &keys) {
  const key_node &node = keys.few[0];
  return FORM <= KEYS_WORD64 && !node.comparable && node.view.offset % 8 == 0 &&
         (uintptr_t)node.view.values % 16 == 0;
}

template <int FORM, int ITEMS>
DEVICE_FN key_tile<ITEMS> read_adjacent(const row_keys &keys, int64_t first) {
  typedef typename set_entries<FORM, false>::bucket vector;
  constexpr int PER_VECTOR = set_entries<FORM, false>::SLOTS;
  const column_view &view = keys.few[0].view;
  const uint64_t byte = (uint64_t)(view.offset + first) / 8 + lane_id();
  key_tile<ITEMS> tile;
  vector loaded;
  FOR_ITEMS(k) {
    if (k % PER_VECTOR == 0)
      loaded.whole = __ldcs((const uint4 *)view.values + byte * (8 / PER_VECTOR) + k / PER_VECTOR);
    tile.words[k] = loaded.slots[k % PER_VECTOR];
  }
  tile.present = view.validity ? view.validity[byte] : 0xFF;
  tile.nulls = keys.keep_nulls ? tile.present ^ 0xFF : 0;
  return tile;
}

template <int FORM, int ITEMS>
DEVICE_FN key_tile<ITEMS> read_probe_keys(const row_keys &keys, int64_t first) {
  if (FORM != KEYS_HASHED || !is_plain_list(keys)) return read_keys<FORM, ITEMS>(keys, first);
  const int64_t row = first + lane_id();
  const key_class kind =
      row < keys.rows ? key_classify(&keys, &keys.few[0], row, false) : KEY_ABSENT;
  key_tile<ITEMS> tile = {.present = kind == KEY_PRESENT, .nulls = kind == KEY_NULL};
  if (tile.present)
    tile.words[0] = key_finish_hash(&keys, flat_list_hash(plain_list(keys).nodes, row, false, 0));
  __syncwarp();
  return tile;
}

/* One lane's rows of a tile. */
template <int FORM, bool LEADERS> struct tile_probe {
  typedef set_entries<FORM, LEADERS> entries;
  typedef typename entries::bucket bucket;
  static constexpr int ITEMS = FORM > KEYS_PACKED                                        ? 1
                               : FORM == KEYS_PACKED || (LEADERS && FORM == KEYS_WORD64) ? 4
                                                                                         : 8;

  const row_keys &build, &keys;
  const set_layout &layout;
  key_tile<ITEMS> tile;
  unsigned at[ITEMS];      /* Each row's first bucket. */
  unsigned leaders[ITEMS]; /* Only those of rows that are found are set. */

  __device__ __forceinline__ typename entries::slot sought(uint64_t word) const {
    return entries::TAGGED ? entries::tag_of(keys, word) : word;
  }

  /* Finds each row's bucket, and gives the lane mask of the rows that the filter lets through. */
  template <int USE> __device__ __forceinline__ unsigned screen() {
    unsigned missing[ITEMS], open = tile.present;
    FOR_ITEMS(k) {
      const uint64_t hash = entries::hash(keys, entries::of_row(keys, tile.words[k], 0));
      at[k] = first_bucket(layout, hash);
      const filter_probe probe = USE == FILTER_BY_HASH
                                     ? filter_by_hash<entries::SLOTS>(at[k], hash)
                                     : filter_by_value<FORM>(layout, tile.words[k]);
      missing[k] = USE == FILTER_BY_VALUE || (USE == FILTER_BY_HASH && has_item(open, k))
                       ? probe.bits & ~layout.filter[probe.word]
                       : 0;
    }
    FOR_ITEMS(k) if (missing[k]) open &= ~(1U << k);
    return open;
  }

  /* Walks the rows of `open` side by side, BATCH at a time, and gives those that are found. */
  __device__ __forceinline__ unsigned find_words(unsigned open) {
    constexpr int BATCH = 4;
    unsigned found = 0;
#pragma unroll
    for (int first = 0; first < ITEMS; first += BATCH) {
      bucket seen[BATCH] = {};
#pragma unroll
      for (int k = first; k < first + BATCH; k++)
        if (has_item(open, k)) seen[k - first].whole = layout.buckets[at[k]];
#pragma unroll
      for (int k = first; k < first + BATCH; k++) {
        leaders[k] = seen[k - first].find(sought(tile.words[k]));
        if (leaders[k]) found |= 1U << k;
        if (leaders[k] || !seen[k - first].is_full()) open &= ~(1U << k);
      }
    }
    /* The few whose first bucket was full go on one at a time, so that lanes share the loop. */
    for (unsigned steps = 1; open; steps++) {
      const int item = __ffs(open) - 1;
      typename entries::slot wanted = 0;
      unsigned home = 0;
      FOR_ITEMS(k) if (k == item) wanted = sought(tile.words[k]), home = at[k];
      bucket seen;
      seen.whole = layout.buckets[later_bucket(layout.wrap, home, steps)];
      const unsigned leader = seen.find(wanted);
      FOR_ITEMS(k) if (LEADERS && k == item) leaders[k] = leader;
      found |= (leader != 0) << item;
      if (leader || !seen.is_full()) open &= open - 1, steps = 0;
    }
    return found;
  }

  __device__ __forceinline__ uint64_t entry_at(unsigned home, unsigned slot) const {
    return ((const uint64_t *)&layout.buckets[later_bucket(layout.wrap, home, slot / 2)])[slot % 2];
  }

  /* A tag is seldom another key's. Where it is, the row starts again and confirms as it goes. */
  __device__ __forceinline__ unsigned confirm_tags(unsigned found) {
    uint64_t words[ITEMS];
    unsigned wrong = 0;
    FOR_ITEMS(k)
    words[k] = has_item(found, k) ? entries::word_of_leader(build, leaders[k]) : tile.words[k];
    FOR_ITEMS(k) wrong |= (words[k] != tile.words[k]) << k;
    for (; wrong; wrong &= wrong - 1) {
      const int item = __ffs(wrong) - 1;
      uint64_t word = 0, entry;
      unsigned home = 0;
      FOR_ITEMS(k) if (k == item) word = tile.words[k], home = at[k];
      for (unsigned slot = 0; (entry = entry_at(home, slot)); slot++)
        if (entry >> 32 == sought(word) && entries::word_of_leader(build, entry) == word) break;
      FOR_ITEMS(k) if (k == item) leaders[k] = (unsigned)entry;
      if (!entry) found ^= 1U << item;
    }
    return found;
  }

  __device__ __forceinline__ bool confirm(int64_t row, uint64_t entry) const {
    if (FORM != KEYS_HASHED || !is_plain_list(keys) || !is_plain_list(build))
      return key_confirm(&keys, FORM, row, &build, entry);
    return !flat_list_compare(plain_list(keys).nodes, row, plain_list(build).nodes,
                              (int64_t)(entry & keys.row_mask), false);
  }

  /* Lanes find their candidates apart and confirm them together, since that is the costly step. */
  __device__ __forceinline__ bool find_hashed(int64_t row, bool open) {
    bool found = false;
    for (unsigned slot = 0; __any_sync(ALL_LANES, open); slot++) {
      uint64_t entry = 0;
      for (; open; slot++) {
        entry = entry_at(at[0], slot);
        open = entry != 0;
        if (key_may_match(&keys, FORM, tile.words[0], entry)) break;
      }
      __syncwarp();
      if (open && confirm(row, entry))
        leaders[0] = (unsigned)(entry & keys.row_mask) + 1, found = true, open = false;
    }
    return found;
  }

  /* Gives the lane mask of the present rows that are in the set. */
  __device__ __forceinline__ unsigned in_table(int64_t row, filter_use use, bool has_zero) {
    const unsigned open = use == NO_FILTER         ? screen<NO_FILTER>()
                          : use == FILTER_BY_VALUE ? screen<FILTER_BY_VALUE>()
                                                   : screen<FILTER_BY_HASH>();
    if constexpr (FORM > KEYS_PACKED) {
      return find_hashed(row, open);
    } else if constexpr (LEADERS) {
      return FORM == KEYS_WORD32 ? find_words(open) : confirm_tags(find_words(open));
    } else {
      unsigned found = find_words(open);

      FOR_ITEMS(k) if (!tile.words[k]) found = (found & ~(1U << k)) | has_zero << k;
      return found & tile.present;
    }
  }

  /* A range that is full needs no filter. */
  __device__ __forceinline__ unsigned in_exact_filter(uint64_t lowest, uint64_t span, bool full) {
    typedef typename slot_type<FORM == KEYS_WORD32>::type word_type;
    unsigned marked[ITEMS], found = 0;
    FOR_ITEMS(k) {
      marked[k] = 0;
      if (has_item(tile.present, k) &&
          (word_type)(set_ordinal(layout, tile.words[k]) - lowest) <= (word_type)span)
        marked[k] = full ? ~0U : layout.filter[filter_by_value<FORM>(layout, tile.words[k]).word];
    }
    FOR_ITEMS(k)
    found |= ((marked[k] & filter_by_value<FORM>(layout, tile.words[k]).bits) != 0) << k;
    FOR_ITEMS(k)
    if (LEADERS && has_item(found, k)) leaders[k] = *leader_by_value(layout, tile.words[k]);
    return found;
  }
};

template <int FORM, bool LEADERS>
DEVICE_FN void start_block(const row_keys &build, set_layout *layout, const probe_job &job,
                           uint4 *shared) {
  for (int i = threadIdx.x; i < job.shared_vectors; i += blockDim.x)
    shared[i] = job.start == COPY_FILTER ? ((const uint4 *)layout->filter)[i] : uint4{};
  __syncthreads();
  if (job.start == COPY_FILTER) layout->filter = (unsigned *)shared;
  if (job.start != BUILD_SET || FORM == KEYS_HASHED || LEADERS) return;
  place_layout(layout, shared);
  summary_part part;
  for (int row = threadIdx.x; row < build.rows; row += blockDim.x) {
    uint64_t word = 0;
    if (key_read(&build, FORM, row, &word) != KEY_PRESENT) continue;
    part.add(*layout, word);
    add_key<FORM, false>(build, *layout, row, word, false);
  }
  layout->known = part.of_block();
  layout->summary = nullptr;
}

/* Stores the leaders of a tile's `found` rows from place `at` on. With `every_row` that is the
 * tile's first row, and `left` rows remain. */
template <typename Index, int ITEMS>
DEVICE_FN void store_leaders(const probe_job &job, const unsigned (&leaders)[ITEMS], unsigned found,
                             int64_t at, int left) {
  Index *out = (Index *)job.leaders + at;
  FOR_ITEMS(k) {
    const Index leader = has_item(found, k) ? (Index)leaders[k] - 1 : -1;
    const unsigned lanes =
        __ballot_sync(ALL_LANES, job.every_row ? k * WARP + lane_id() < left : has_item(found, k));
    if (has_item(lanes, lane_id())) out[__popc(lanes & ((1U << lane_id()) - 1))] = leader;
    out += __popc(lanes);
  }
}

template <int FORM, bool LEADERS>
static __global__ void __launch_bounds__(PROBE_THREADS)
    probe_kernel(IN_PLACE row_keys build, IN_PLACE row_keys keys, set_layout layout,
                 IN_PLACE probe_job job) {
  constexpr int ITEMS = tile_probe<FORM, LEADERS>::ITEMS, TILE = ITEMS * WARP;
  extern __shared__ uint4 shared[];
  const int64_t begin = warp_in_grid() * job.list.run_words * WARP;
  const int64_t end = min_i64(begin + job.list.run_words * WARP, round_up(keys.rows, 64));
  if (FORM <= KEYS_WORD64) {
    const int64_t row = begin + lane_id() * ITEMS; /* These arrive while the block starts. */
    if (job.start == BUILD_SET && threadIdx.x < build.rows) prefetch_word<FORM>(build, threadIdx.x);
    if (row < keys.rows) prefetch_word<FORM>(keys, row);
  }
  tally_warm(job.list.counts);
  await_earlier_kernel();
  start_block<FORM, LEADERS>(build, &layout, job, shared);
  const set_summary summary = layout.summary ? *layout.summary : layout.known;
  if (LEADERS && blockIdx.x == 0 && threadIdx.x == 0) *job.repeats = summary.repeats;
  const bool exact =
      !form_is_hashed(FORM) && (!LEADERS || layout.leaders) && filter_is_exact(layout, summary);
  const bool has_zero = summary.has_zero;
  const filter_use use_filter =
      layout.sectioned ? FILTER_BY_HASH
      : job.start == READ_IN_PLACE || (job.start == BUILD_SET && FORM == KEYS_WORD32)
          ? NO_FILTER
          : FILTER_BY_VALUE;
  const uint64_t lowest = ~summary.lowest_complement, span = summary.highest - lowest;
  const bool full = LEADERS && !summary.repeats && summary.rows && summary.rows - 1 == span;
  unsigned count = 0;
  for (int64_t first = begin; first < end; first += TILE) {
    if (FORM == KEYS_TEXT) prefetch_text(keys.few[0].view, first, TILE, keys.rows);

    const bool adjacent = !LEADERS && can_read_adjacent<FORM>(keys) && first + TILE <= keys.rows;
    tile_probe<FORM, LEADERS> probe = {build, keys, layout,
                                       adjacent ? read_adjacent<FORM, ITEMS>(keys, first)
                                                : read_probe_keys<FORM, ITEMS>(keys, first)};
    FOR_ITEMS(k) if (FORM == KEYS_WORD32) probe.tile.words[k] &= UINT32_MAX; /* Spares registers. */
    unsigned found = exact ? probe.in_exact_filter(lowest, span, full)
                           : probe.in_table(first + lane_id(), use_filter, has_zero);
    if (job.rule.null_found) found |= probe.tile.nulls;
    if (!LEADERS && job.rule.absent_found) found |= ~(probe.tile.present | probe.tile.nulls);
    if (adjacent) {
      const uint8_t byte = job.rule.invert ? ~found : found;
      ((uint8_t *)job.bits)[(uint64_t)first / 8 + lane_id()] = byte;
      count += __popc(byte);
      continue;
    }
    unsigned word = 0;
    FOR_ITEMS(k) {
      const unsigned bits = __ballot_sync(ALL_LANES, has_item(found, k));
      if (lane_id() == k) word = bits;
    }
    const int left = (int)max_i64(0, min_i64(TILE, keys.rows - first));
    if (job.rule.invert) word = ~word;
    if (left < lane_id() * WARP + WARP) word &= (1U << max(0, left - lane_id() * WARP)) - 1;
    if (lane_id() < ITEMS && first + lane_id() * WARP < end)
      job.bits[first / WARP + lane_id()] = word;
    if constexpr (LEADERS) {
      FOR_ITEMS(k) if (has_item(probe.tile.nulls, k)) probe.leaders[k] = job.null_leader;
      const int64_t at = job.every_row ? first : begin + count;
      if (job.list.width == 4)
        store_leaders<int32_t>(job, probe.leaders, found, at, left);
      else
        store_leaders<int64_t>(job, probe.leaders, found, at, left);
      FOR_ITEMS(k) count += __popc(__ballot_sync(ALL_LANES, has_item(found, k)));
    } else {
      count += __popc(word);
    }
  }
  if (!job.list.counts.cells) return;
  list_run(
      job.list, [&](int64_t word) { return job.bits[word]; }, begin / WARP, end / WARP,
      LEADERS ? count : warp_sum(count));
}

struct probe_grid {
  unsigned blocks;
  int threads;
};

/* With `count` (host), the launch counts the rows, and lists them if the job has room. */
template <int FORM, bool LEADERS>
static cln_status launch_probe(call_scope *call, const gpu_set *set, const row_keys *build,
                               const row_keys *keys, probe_job *job, int64_t *count,
                               probe_grid *grid) {
  constexpr int ITEMS = tile_probe<FORM, LEADERS>::ITEMS;
  const set_layout &layout = set->layout;
  const int64_t processors = gpu_of(call)->processors, filter_bytes = layout.filter_words * 4LL;
  const bool copy_pays =
      keys->rows * 2 >= processors * filter_bytes / 8 && filter_bytes <= gpu_shared_bytes(call, 1);
  job->start = !set->memory                     ? BUILD_SET
               : copy_pays && !layout.sectioned ? COPY_FILTER
                                                : READ_IN_PLACE;
  const size_t shared = job->start == BUILD_SET     ? layout_bytes(layout)
                        : job->start == COPY_FILTER ? filter_bytes
                                                    : 0;
  job->shared_vectors = (int)(shared / 16);
  /* Without shared state, small blocks spread a small input over more processors. */
  grid->threads = job->start != READ_IN_PLACE ? PROBE_THREADS : keys->rows < 1 << 18 ? 128 : 512;
  grid->blocks =
      blocks_for(call, ceil_div(keys->rows, grid->threads * ITEMS), PROBE_THREADS / grid->threads);
  job->list.run_words = plan_runs(round_up(keys->rows, 64), ITEMS, grid->threads, &grid->blocks);
  if (count) TRY(open_listing(call, grid->blocks, count, &job->list));
  return launch_early(call, probe_kernel<FORM, LEADERS>, grid->blocks, grid->threads, shared,
                      *build, *keys, layout, *job);
}

#endif
