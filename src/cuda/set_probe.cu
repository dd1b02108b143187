/* Probes a key set. A warp reads a tile of keys, drops what the filter rules out, fetches the first
 * bucket of the rest together, and writes the tile's bits. */
#include "cuda/set.cuh"

constexpr int PROBE_THREADS = 1024;

/* What a block puts in its shared memory before it probes. */
enum probe_start { READ_IN_PLACE, COPY_FILTER, BUILD_SET };

template <int FORM>
constexpr int PROBE_ITEMS = FORM <= KEYS_WORD64   ? 8
                            : FORM == KEYS_PACKED ? 4
                                                  : 1;

enum filter_use { NO_FILTER, FILTER_BY_VALUE, FILTER_BY_HASH };

/* Finds each row's bucket, and gives the lane mask of the rows that the filter lets through. */
template <int FORM, int USE, int ITEMS>
DEVICE_FN unsigned screen(const row_keys &keys, const set_layout &layout,
                          const key_tile<ITEMS> &tile, unsigned (&at)[ITEMS]) {
  unsigned missing[ITEMS], open = tile.present;
  FOR_ITEMS(k) {
    const uint64_t hash = key_hash(&keys, FORM, tile.words[k]);
    at[k] = first_bucket(layout, hash);
    const filter_probe probe = USE == FILTER_BY_HASH ? filter_by_hash<FORM>(at[k], hash)
                                                     : filter_by_value<FORM>(layout, tile.words[k]);
    missing[k] = USE == FILTER_BY_VALUE || (USE == FILTER_BY_HASH && has_item(open, k))
                     ? probe.bits & ~layout.filter[probe.word]
                     : 0;
  }
  FOR_ITEMS(k) if (missing[k]) open &= ~(1U << k);
  return open;
}

/* Walks the rows of `open` side by side, BATCH at a time, and gives those that are found. */
template <int FORM, int ITEMS>
DEVICE_FN unsigned find_words(const set_layout &layout, const key_tile<ITEMS> &tile,
                              unsigned (&at)[ITEMS], unsigned open) {
  typedef bucket_of<FORM> bucket;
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
      const bool held = seen[k - first].holds((typename bucket::slot)tile.words[k]);
      if (held) found |= 1U << k;
      if (held || !seen[k - first].is_full()) open &= ~(1U << k);
    }
  }
  /* The few whose first bucket was full go on one at a time, so that lanes share the loop. */
  for (unsigned steps = 1; open; steps++) {
    const int item = __ffs(open) - 1;
    typename bucket::slot word = 0;
    unsigned home = 0;
    FOR_ITEMS(k) if (k == item) word = tile.words[k], home = at[k];
    bucket seen;
    seen.whole = layout.buckets[later_bucket(layout.wrap, home, steps)];
    const bool held = seen.holds(word);
    found |= held << item;
    if (held || !seen.is_full()) open &= open - 1, steps = 0;
  }
  return found;
}

/* Lanes find their candidates apart and confirm them together, since that is the costly step. */
template <int FORM>
DEVICE_FN bool find_hashed(const row_keys &build, const row_keys &keys, const set_layout &layout,
                           int64_t row, uint64_t word, unsigned home, bool open) {
  bool found = false;
  for (unsigned slot = 0; __any_sync(ALL_LANES, open); slot++) {
    uint64_t entry = 0;
    for (; open; slot++) {
      entry =
          ((const uint64_t *)&layout.buckets[later_bucket(layout.wrap, home, slot / 2)])[slot % 2];
      open = entry != 0;
      if (key_may_match(&keys, FORM, word, entry)) break;
    }
    __syncwarp();
    if (open && key_confirm(&keys, FORM, row, &build, entry)) found = true, open = false;
  }
  return found;
}

/* Gives the lane mask of the present rows that are in the set. */
template <int FORM, int ITEMS>
DEVICE_FN unsigned probe_table(const row_keys &build, const row_keys &keys,
                               const set_layout &layout, const key_tile<ITEMS> &tile, int64_t row,
                               filter_use use, bool has_zero) {
  unsigned at[ITEMS];
  const unsigned open = use == NO_FILTER ? screen<FORM, NO_FILTER>(keys, layout, tile, at)
                        : use == FILTER_BY_VALUE
                            ? screen<FORM, FILTER_BY_VALUE>(keys, layout, tile, at)
                            : screen<FORM, FILTER_BY_HASH>(keys, layout, tile, at);
  if constexpr (FORM > KEYS_PACKED) {
    return find_hashed<FORM>(build, keys, layout, row, tile.words[0], at[0], open);
  } else {
    unsigned found = find_words<FORM>(layout, tile, at, open);
    FOR_ITEMS(k) if (!tile.words[k]) found = (found & ~(1U << k)) | has_zero << k;
    return found & tile.present;
  }
}

template <int FORM, int ITEMS>
DEVICE_FN unsigned probe_exact_filter(const set_layout &layout, const key_tile<ITEMS> &tile,
                                      uint64_t lowest, uint64_t span) {
  typedef typename slot_of<FORM>::type word_type;
  unsigned marked[ITEMS], found = 0;
  FOR_ITEMS(k) {
    marked[k] = 0;
    if (has_item(tile.present, k) &&
        (word_type)(set_ordinal(layout, tile.words[k]) - lowest) <= (word_type)span)
      marked[k] = layout.filter[filter_by_value<FORM>(layout, tile.words[k]).word];
  }
  FOR_ITEMS(k) found |= ((marked[k] & filter_by_value<FORM>(layout, tile.words[k]).bits) != 0) << k;
  return found;
}

template <int FORM>
DEVICE_FN void start_block(const row_keys &build, set_layout *layout, probe_start start,
                           uint4 *shared, int vectors) {
  for (int i = threadIdx.x; i < vectors; i += blockDim.x)
    shared[i] = start == COPY_FILTER ? ((const uint4 *)layout->filter)[i] : uint4{};
  __syncthreads();
  if (start == COPY_FILTER) layout->filter = (unsigned *)shared;
  if (start != BUILD_SET || FORM == KEYS_HASHED) return;
  place_layout(layout, shared);
  summary_part part;
  for (int row = threadIdx.x; row < build.rows; row += blockDim.x) {
    uint64_t word = 0;
    if (key_read(&build, FORM, row, &word) != KEY_PRESENT) continue;
    part.add(*layout, word);
    add_key<FORM>(build, *layout, row, word, false);
  }
  layout->known = part.of_block();
  layout->summary = nullptr;
}

template <int FORM>
static __global__ void __launch_bounds__(PROBE_THREADS)
    probe_kernel(IN_PLACE row_keys build, IN_PLACE row_keys keys, set_layout layout,
                 const probe_rule rule, probe_start start, int shared_vectors, unsigned *out) {
  constexpr int ITEMS = PROBE_ITEMS<FORM>;
  extern __shared__ uint4 shared[];
  const int64_t step = warps_in_grid() * ITEMS * WARP, end = round_up(keys.rows, 64);
  int64_t first = warp_in_grid() * ITEMS * WARP;
  if (FORM <= KEYS_WORD64 && start != READ_IN_PLACE && first + lane_id() * ITEMS < keys.rows) {
    const column_view &view = keys.few[0].view; /* The first tile arrives while the block starts. */
    prefetch_line((const typename slot_of<FORM>::type *)view.values + view.offset + first +
                  lane_id() * ITEMS);
  }
  start_block<FORM>(build, &layout, start, shared, shared_vectors);
  const set_summary summary = layout.summary ? *layout.summary : layout.known;
  const bool exact = !form_is_hashed(FORM) && filter_is_exact(layout, summary);
  const bool has_zero = summary.has_zero;
  const filter_use use_filter =
      layout.sectioned                                                        ? FILTER_BY_HASH
      : start == READ_IN_PLACE || (start == BUILD_SET && FORM == KEYS_WORD32) ? NO_FILTER
                                                                              : FILTER_BY_VALUE;
  const uint64_t lowest = ~summary.lowest_complement, span = summary.highest - lowest;
  for (; first < end; first += step) {
    if (FORM == KEYS_TEXT) prefetch_text(keys.few[0].view, first, step, keys.rows);
    const key_tile<ITEMS> tile = read_keys<FORM, ITEMS>(keys, first);
    unsigned found = exact ? probe_exact_filter<FORM>(layout, tile, lowest, span)
                           : probe_table<FORM>(build, keys, layout, tile, first + lane_id(),
                                               use_filter, has_zero);
    if (rule.null_found) found |= tile.nulls;
    if (rule.absent_found) found |= ~(tile.present | tile.nulls);
    unsigned word = 0;
    FOR_ITEMS(k) {
      const unsigned bits = __ballot_sync(ALL_LANES, has_item(found, k));
      if (lane_id() == k) word = bits;
    }
    const int64_t row = first + lane_id() * WARP;
    if (lane_id() < ITEMS && row < end)
      out[row / WARP] = (rule.invert ? ~word : word) &
                        (unsigned)low_bits((int)max_i64(0, min_i64(WARP, keys.rows - row)));
  }
}

template <int FORM>
static cln_status probe_form(call_scope *call, const gpu_set *set, const row_keys *build,
                             const row_keys *keys, probe_rule rule, uint8_t *out) {
  const set_layout &layout = set->layout;
  const int64_t processors = gpu_of(call)->processors, filter_bytes = layout.filter_words * 4LL;
  const bool copy_pays =
      keys->rows * 2 >= processors * filter_bytes / 8 && filter_bytes <= gpu_shared_bytes(call, 1);
  const probe_start start = !set->memory                     ? BUILD_SET
                            : copy_pays && !layout.sectioned ? COPY_FILTER
                                                             : READ_IN_PLACE;
  const size_t shared = start == BUILD_SET     ? layout_bytes(layout)
                        : start == COPY_FILTER ? filter_bytes
                                               : 0;
  /* Without shared state, small blocks spread a small input over more processors. */
  const int threads = start == READ_IN_PLACE ? 128 : PROBE_THREADS;
  const unsigned blocks =
      blocks_for(call, ceil_div(keys->rows, threads * PROBE_ITEMS<FORM>), PROBE_THREADS / threads);
  return launch(call, probe_kernel<FORM>, blocks, threads, shared, *build, *keys, layout, rule,
                start, (int)(shared / 16), (unsigned *)out);
}

cln_status gpu_probe_set(call_scope *call, const object *set, const row_keys *build,
                         const row_keys *keys, probe_rule rule, uint8_t *out) {
  if (keys->rows)
    WITH_KEY_FORM(keys->form,
                  TRY(probe_form<FORM>(call, (const gpu_set *)set, build, keys, rule, out)));
  return CLN_OK;
}
