/* Builds a key set. Few keys are left for the probe to gather. A middling number go straight into
 * one table. Many are sampled first: a small range needs the filter alone, and the rest are
 * scattered into sections. If either attempt finds the sample wrong, the one table takes over. */
#include <stdlib.h>

#include "cuda/scatter.cuh"
#include "cuda/set.cuh"

constexpr int BUILD_THREADS = 512, SECTION_THREADS = 512, SCATTER_THREADS = 1024;
constexpr int FEW_KEYS = 2048, RECENT_WORDS = 1024, SAMPLED_ROWS = 1 << 15;
constexpr int UNCROWDED_KEYS = 1 << 18; /* So few that `recent` alone keeps queues short. */
/* Up to these sizes, writing leaders for a filter that may not be exact costs less than a sample.
 */
constexpr int UNSAMPLED_LEADERS = 1 << 17, UNSAMPLED_PROBES = 1 << 24;
constexpr int SECTION_BYTES = 64 << 10;
constexpr double SECTION_LOAD = 0.47, SECTION_MOST = 0.8;

/* Runs `statement` with FORM and LEADERS as constants. Packed leaders come as words. */
#define WITH_SET_KIND(plan, ...)                                \
  WITH_KEY_FORM((plan).keys->form,                              \
                if ((plan).leaders) {                           \
                  constexpr bool LEADERS = FORM != KEYS_PACKED; \
                  __VA_ARGS__;                                  \
                } else {                                        \
                  constexpr bool LEADERS = false;               \
                  __VA_ARGS__;                                  \
                })

struct set_plan {
  const row_keys *keys;
  gpu_set *set;
  int64_t probe_rows;
  bool leaders;

  int slots_per_bucket() const { return keys->form == KEYS_WORD32 && !leaders ? 4 : 2; }
};

/* A thread takes every `stride`th row. Without a filter it only summarises them. Hashed forms
 * need `read_first`, because their equal words may be different keys. */
template <int FORM, bool LEADERS>
static __global__ void __launch_bounds__(BUILD_THREADS, 2)
    add_keys_kernel(IN_PLACE row_keys keys, IN_PLACE set_layout layout, int64_t stride,
                    bool read_first, const tally counts) {
  __shared__ unsigned long long
      recent[RECENT_WORDS]; /* Stops a hot key where nothing is read first. */
  const int64_t own_row = ((int64_t)blockIdx.x * BUILD_THREADS + threadIdx.x) * stride;
  if (threadIdx.x == 0) prefetch_line(layout.summary);
  if (FORM <= KEYS_WORD64 && own_row < keys.rows) prefetch_word<FORM>(keys, own_row);
  for (int i = threadIdx.x; !read_first && i < RECENT_WORDS; i += BUILD_THREADS) recent[i] = i + 1;
  __syncthreads();
  await_earlier_kernel();
  summary_part part;
  bool repeats = false;
  for (int64_t row = own_row; row < keys.rows; row += gridDim.x * BUILD_THREADS * stride) {
    uint64_t word = 0;
    if (key_read(&keys, FORM, row, &word) != KEY_PRESENT) continue;
    part.add(layout, word);
    if (!layout.filter) continue;
    repeats |= (!read_first && atomicExch(&recent[word % RECENT_WORDS], word) == word) ||
               !add_key<FORM, LEADERS>(keys, layout, row, word, read_first,
                                       !form_is_hashed(FORM) && !read_first);
  }
  if (LEADERS && __syncthreads_or(repeats) && threadIdx.x == 0) layout.summary->repeats = 1;
  const set_summary block = part.of_block();
  if (threadIdx.x == 0 && block.rows) {
    unsigned long long *summary = (unsigned long long *)layout.summary;
    atomicMax(&summary[offsetof(set_summary, lowest_complement) / 8], block.lowest_complement);
    atomicMax(&summary[offsetof(set_summary, highest) / 8], block.highest);
    if (block.has_zero) layout.summary->has_zero = 1;
    cell_add(&layout.summary->rows, block.rows, true);
  }
  tally_publish(counts);
}

enum { SCATTER_OVERFLOW, SCATTER_HAS_ZERO, SCATTER_CELLS };

struct section_lists {
  void *entries; /* `capacity` for each section. */
  unsigned long long *sizes;
  bool *repeats; /* Mapped host memory. */
  unsigned count, capacity;
};

template <int FORM, bool LEADERS>
static __global__ void __launch_bounds__(SCATTER_THREADS)
    scatter_entries_kernel(IN_PLACE row_keys keys, IN_PLACE set_layout layout,
                           const section_lists lists, const tally counts) {
  constexpr int ITEMS = SCATTER_ITEMS;
  typedef set_entries<FORM, LEADERS> entries;
  extern __shared__ uint64_t shared[];
  tile_scatter scatter(shared, lists.count);
  await_earlier_kernel();
  const int64_t block_rows = blockDim.x * ITEMS, step = gridDim.x * block_rows;
  for (int64_t start = blockIdx.x * block_rows; start < keys.rows; start += step) {
    const int64_t first = start + threadIdx.x / WARP * ITEMS * WARP;
    key_tile<ITEMS> tile = read_keys<FORM, ITEMS>(keys, first);
    const int64_t later = first + step + lane_id() * ITEMS;
    if (FORM <= KEYS_WORD64 && later < keys.rows) prefetch_word<FORM>(keys, later);
    unsigned sections[ITEMS];
    FOR_ITEMS(k) {
      tile.words[k] = entries::of_row(keys, tile.words[k], first + k * WARP + lane_id());
      if (has_item(tile.present, k) && !tile.words[k]) {
        cell_set_bits((uint64_t *)&counts.cells[SCATTER_HAS_ZERO], 1, true);
        tile.present ^= 1 << k;
      }
      sections[k] = first_bucket(layout, entries::hash(keys, tile.words[k])) >> __popc(layout.wrap);
    }
    scatter.rank(sections, tile.present, lists.sizes);
    scatter.send(tile.words, tile.present, [&](int section, int64_t place, uint64_t entry) {
      if (place < lists.capacity)
        ((typename entries::slot *)lists.entries)[(int64_t)section * lists.capacity + place] =
            entry;
      else if (place == lists.capacity)
        counts.cells[SCATTER_OVERFLOW] = 1;
    });
  }
  tally_publish(counts);
}

/* A block builds one section of the table and of the filter, then writes both out whole. */
template <int FORM, bool LEADERS>
static __global__ void __launch_bounds__(SECTION_THREADS, FORM <= KEYS_PACKED ? 3 : 2)
    build_section_kernel(IN_PLACE row_keys keys, IN_PLACE set_layout layout,
                         const section_lists lists) {
  constexpr int ITEMS = FORM <= KEYS_PACKED ? 4 : 1;
  typedef set_entries<FORM, LEADERS> stored;
  extern __shared__ uint4 buckets[];
  bool repeats = false;
  const unsigned bucket_count = layout.wrap + 1,
                 filter_vectors = layout.filter_words / lists.count / 4;
  const unsigned size = (unsigned)min(lists.sizes[blockIdx.x], (unsigned long long)lists.capacity);
  const auto *entries =
      (const typename stored::slot *)lists.entries + (int64_t)blockIdx.x * lists.capacity;
  for (unsigned i = threadIdx.x * (128 / sizeof *entries); i < size;
       i += SECTION_THREADS * (128 / sizeof *entries))
    prefetch_line(entries + i);
  for (unsigned i = threadIdx.x; i < bucket_count + filter_vectors; i += SECTION_THREADS)
    buckets[i] = uint4{};
  __syncthreads();
  for (unsigned first = threadIdx.x; first - lane_id() < size; first += SECTION_THREADS * ITEMS) {
    uint64_t loaded[ITEMS];
    FOR_ITEMS(k)
    loaded[k] = first + k * SECTION_THREADS < size ? entries[first + k * SECTION_THREADS] : 0;
    FOR_ITEMS(k) {
      __syncwarp();
      if (!loaded[k]) continue;
      const uint64_t hash = stored::hash(keys, loaded[k]);
      const unsigned at = first_bucket(layout, hash) & layout.wrap;
      const filter_probe probe = filter_by_hash<stored::SLOTS>(at, hash);
      atomicOr((unsigned *)(buckets + bucket_count) + probe.word, probe.bits);
      repeats |= !insert_entry<stored>(keys, buckets, layout.wrap, at, loaded[k], false);
    }
  }
  if (__syncthreads_or(repeats) && LEADERS && threadIdx.x == 0) *lists.repeats = true;
  for (unsigned i = threadIdx.x; i < bucket_count; i += SECTION_THREADS)
    __stcs(&layout.buckets[(int64_t)blockIdx.x * bucket_count + i], buckets[i]);
  for (unsigned i = threadIdx.x; i < filter_vectors; i += SECTION_THREADS)
    ((uint4 *)layout.filter)[(int64_t)blockIdx.x * filter_vectors + i] = buckets[bucket_count + i];
}

static void set_destroy(object *self) {
  object_release((object *)((gpu_set *)self)->memory);
  free(self);
}

static int64_t power_of_two_from(int64_t least) {
  return 1LL << bit_length((uint64_t)max_i64(least, 1) - 1);
}

static cln_status allocate_layout(call_scope *call, gpu_set *set, bool cleared, bool with_leaders) {
  set_layout *layout = &set->layout;
  const size_t bytes = layout_bytes(*layout),
               leaders = with_leaders ? layout->filter_words * 32ULL : 0;
  object_release((object *)set->memory);
  set->memory = nullptr;
  TRY(pool_allocate(call->context, bytes + leaders * sizeof *layout->leaders, &set->memory));
  place_layout(layout, set->memory->data);
  layout->leaders = with_leaders ? (unsigned *)((char *)set->memory->data + bytes) : nullptr;
  return cleared ? gpu_fill(call, set->memory->data, 0, bytes) : CLN_OK;
}

/* With `wait`, the summary comes to the host, as the layout's `known`. */
static cln_status add_keys(call_scope *call, const set_plan &plan, set_layout *layout,
                           int64_t stride, bool read_first, bool wait) {
  tally counts = {};
  if (wait) {
    TRY(tally_open(call, sizeof(set_summary) / 8, &counts));
    TRY(tally_deliver(call, &counts, 0, counts.count, &layout->known));
    layout->summary = (set_summary *)counts.cells;
  }
  const unsigned blocks = blocks_for(call, ceil_div(plan.keys->rows, stride * BUILD_THREADS), 4);
  WITH_SET_KIND(plan, TRY(launch_early(call, add_keys_kernel<FORM, LEADERS>, blocks, BUILD_THREADS,
                                       0, *plan.keys, *layout, stride, read_first, counts)));
  if (!wait) return CLN_OK;
  layout->summary = nullptr;
  return call_wait(call);
}

static cln_status size_one_table(const set_plan &plan, set_layout *layout) {
  /* A middling set takes as long as its longest chain of collisions, and a small one must fit
   * shared memory. */
  const int64_t rows = plan.keys->rows, slots = rows >= UNCROWDED_KEYS ? rows * 7 / 4
                                                : rows > FEW_KEYS && rows <= UNCROWDED_KEYS / 2
                                                    ? 8 * rows
                                                    : 4 * rows;
  const int64_t buckets = power_of_two_from(ceil_div(slots + 1, plan.slots_per_bucket()));
  REQUIRE(buckets <= 1LL << 31, CLN_OUT_OF_MEMORY, "a set of %lld keys is too large for a GPU",
          (long long)rows);
  *layout = set_layout{.bias = layout->bias, .bucket_count = (unsigned)buckets};
  layout->wrap = layout->bucket_count - 1;
  layout->filter_words = (unsigned)power_of_two_from(max_i64(rows / 4, min_i64(rows + 4, 2048)));
  return CLN_OK;
}

static cln_status try_filter_alone(call_scope *call, const set_plan &plan,
                                   const set_summary &sample, int64_t rows, bool *done) {
  const uint64_t span = sample.highest - ~sample.lowest_complement;
  if (form_is_hashed(plan.keys->form) || !sample.rows ||
      span / 64 > (uint64_t)min_i64(max_i64(rows, plan.probe_rows / 16), 1 << 28))
    return CLN_OK;
  if (plan.leaders && span > most_direct_leaders(rows, plan.probe_rows)) return CLN_OK;
  set_layout *layout = &plan.set->layout;
  layout->filter_words = (unsigned)power_of_two_from((int64_t)(span + span / 16) / 32 + 4);
  TRY(allocate_layout(call, plan.set, true, plan.leaders));
  TRY(add_keys(call, plan, layout, 1, span < (uint64_t)rows / 2, true));
  *done = filter_is_exact(*layout, layout->known);
  return CLN_OK;
}

static cln_status try_sections(call_scope *call, const set_plan &plan, int64_t rows, bool *done) {
  const row_keys *keys = plan.keys;
  const int shared = gpu_shared_bytes(call, 1), width = 16 / plan.slots_per_bucket();
  const int per_word = SLOTS_PER_FILTER_WORD / plan.slots_per_bucket();
  int buckets = call->context->forced.tiny_tiles ? 64 : SECTION_BYTES / 16;
  while (buckets > 16 && buckets * 18 > shared) buckets /= 2;
  const int64_t slots = buckets * plan.slots_per_bucket(),
                sections = (int64_t)((double)rows / (SECTION_LOAD * slots)) + 1;
  const int threads = tile_scatter::threads_within(SCATTER_THREADS, sections, shared);
  if (sections > 8LL * threads) return CLN_OK;

  set_layout *layout = &plan.set->layout;
  *layout = set_layout{.bucket_count = (unsigned)(sections * buckets),
                       .filter_words = (unsigned)(sections * buckets / per_word),
                       .wrap = (unsigned)buckets - 1,
                       .sectioned = true};
  section_lists lists = {.count = (unsigned)sections, .capacity = (unsigned)(SECTION_MOST * slots)};
  tally counts;
  uint64_t outcome[SCATTER_CELLS];
  TRY(allocate_layout(call, plan.set, false, false));
  TRY(call_memory(call, sections * lists.capacity, width, &lists.entries));
  TRY(call_zeroed_memory(call, sections, sizeof *lists.sizes, &lists.sizes));
  TRY(gpu_mailbox(call, sizeof *lists.repeats, (void **)&lists.repeats));
  *lists.repeats = false;
  TRY(tally_open(call, SCATTER_CELLS, &counts));
  TRY(tally_deliver(call, &counts, 0, SCATTER_CELLS, outcome));
  WITH_SET_KIND(plan,
                TRY(launch_early(call, scatter_entries_kernel<FORM, LEADERS>,
                                 blocks_for(call, ceil_div(keys->rows, threads * SCATTER_ITEMS), 1),
                                 threads, tile_scatter::shared_bytes(threads, sections), *keys,
                                 *layout, lists, counts));
                TRY(launch(call, build_section_kernel<FORM, LEADERS>, lists.count, SECTION_THREADS,
                           buckets * 16 + buckets / per_word * 4, *keys, *layout, lists)));
  TRY(call_wait(call));
  call_free(call, lists.entries);
  layout->summary = nullptr;
  layout->known.has_zero = outcome[SCATTER_HAS_ZERO] != 0;
  layout->known.repeats = *lists.repeats;
  *done = !outcome[SCATTER_OVERFLOW];
  return CLN_OK;
}

static cln_status try_sampled(call_scope *call, const set_plan &plan, bool by_sections,
                              bool *done) {
  const int64_t stride =
      plan.keys->rows / (call->context->forced.tiny_tiles ? 8 : SAMPLED_ROWS) | 1;
  set_layout sampled = {.bias = plan.set->layout.bias};
  TRY(add_keys(call, plan, &sampled, stride, true, true));
  const int64_t rows = min_i64(plan.keys->rows, (int64_t)sampled.known.rows * stride);
  if (call->context->forced.plan != PLAN_PARTITIONS)
    TRY(try_filter_alone(call, plan, sampled.known, rows, done));
  return *done || !by_sections ? CLN_OK : try_sections(call, plan, rows, done);
}

cln_status gpu_build_for(call_scope *call, const row_keys *keys, set_use use, object **out) {
  REQUIRE(!use.leaders || keys->rows < UINT32_MAX, CLN_NOT_SUPPORTED,
          "on a GPU, the side of a join that is built must have under 2^32 - 1 rows");
  gpu_set *set = (gpu_set *)call_object(call, sizeof *set, set_destroy);
  if (!set) return CLN_OUT_OF_MEMORY;
  *out = &set->header;
  const set_plan plan = {keys, set, use.probe_rows, use.leaders};
  const bool signed_word = keys->form <= KEYS_WORD64 && is_signed(keys->few[0].view.physical);
  const uint64_t bias = signed_word ? SIGN_BIT >> (keys->form == KEYS_WORD32 ? 32 : 0) : 0;
  const int64_t forced = call->context->forced.plan;
  const bool outgrows_cache =
      keys->rows * 48 / plan.slots_per_bucket() > gpu_of(call)->cache_bytes / 2;
  const bool by_sections =
      forced == PLAN_DIRECT || forced == PLAN_PARTITIONS || (forced == PLAN_AUTO && outgrows_cache);
  const bool may_be_direct = plan.leaders && !form_is_hashed(keys->form);
  const bool many_probes = use.probe_rows > UNSAMPLED_PROBES && !form_is_hashed(keys->form);
  const bool unsampled = use.leaders
                             ? !may_be_direct || (keys->rows <= UNSAMPLED_LEADERS && !many_probes)
                             : !many_probes || keys->rows <= FEW_KEYS;
  bool done = false;
  set->layout.bias = bias;
  if (by_sections || (forced == PLAN_AUTO && !unsampled))
    TRY(try_sampled(call, plan, by_sections, &done));
  if (done) return CLN_OK;

  set->layout.bias = bias;
  TRY(size_one_table(plan, &set->layout));
  /* Blocks that each built leaders for themselves would not agree on them. */
  const bool few = !plan.leaders && keys->rows <= FEW_KEYS &&
                   layout_bytes(set->layout) <= (size_t)gpu_shared_bytes(call, 1);
  if (few && !set->memory && forced != PLAN_LARGE_TABLE && keys->form != KEYS_HASHED) return CLN_OK;
  TRY(allocate_layout(call, set, true, may_be_direct && unsampled && forced != PLAN_LARGE_TABLE));
  const bool read_first = keys->rows > UNCROWDED_KEYS || form_is_hashed(keys->form);
  return add_keys(call, plan, &set->layout, 1, read_first, false);
}

cln_status gpu_build_set(call_scope *call, const row_keys *keys, object **out) {
  return gpu_build_for(call, keys, {}, out);
}
