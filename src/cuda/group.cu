/* Numbers the groups through one table in device memory. A warp looks up a tile of keys and claims
 * slots for the new ones, takes their numbers with one atomic, and only then waits for numbers that
 * other warps owe, so no wait is circular. Where groups are few, each block keeps the answers in
 * shared memory. Strings of up to 15 bytes are held inline in both, which spares the comparer. */
#include "cuda/tile.cuh"

constexpr int GROUP_THREADS = 1024, WARM_UP_ROWS = 4096, PROBES_BETWEEN_CHECKS = 64;
constexpr unsigned NO_GROUP = ~0U, CACHE_BUSY = ~0U;
constexpr unsigned long long GIVEN_UP = 1ULL << 62;

template <int FORM> constexpr int GROUP_ITEMS = FORM <= KEYS_PACKED ? 4 : 1;
/* A slot is an entry and its group plus 1, then the inline text if the key is a string. */
template <int FORM> constexpr int SLOT_VECTORS = FORM == KEYS_TEXT ? 2 : 1;
template <int FORM> constexpr int CACHE_WORDS = FORM == KEYS_TEXT ? 2 : 1;

struct group_table {
  ulonglong2 *slots; /* After `count` come those of the word 0 and of null. */
  unsigned long long *groups;
  unsigned count, cache_slots;
};

/* A key that needs no comparer: an exact word, or a short string with its length plus 1 on top. */
struct whole_key {
  uint64_t low, high;
};

DEVICE_FN whole_key inline_text(const row_keys &keys, int64_t row) {
  const byte_span span = view_bytes(&keys.few[0].view, row);
  if (span.size > 15) return {0, 0};
  span_reader reader = span_open(span);
  const uint64_t low = span.size ? span_next(&reader) : 0;
  return {low, (span.size > 8 ? span_next(&reader) : 0) | (uint64_t)(span.size + 1) << 56};
}

/* Slots go from 0 to CACHE_BUSY to a group plus 1, and their keys are written in between. */
template <int FORM> struct group_cache {
  unsigned long long *keys;
  unsigned *groups;
  unsigned count;

  __device__ unsigned home(whole_key key) const {
    return __umulhi(
        (unsigned)(hash_word(FORM == KEYS_TEXT ? hash_step(hash_step(0, key.high), key.low)
                                               : key.low) >>
                   32),
        count);
  }

  /* Gives the state of the slot that has the key, or of the first that might come to. */
  __device__ unsigned seek(whole_key key, unsigned *at) const {
    for (*at = home(key);; *at = *at + 1 == count ? 0 : *at + 1) {
      const unsigned state = ((volatile unsigned *)groups)[*at];
      const volatile unsigned long long *held = keys + *at;
      if (state + 1 <= 1 || (held[0] == key.low && (FORM != KEYS_TEXT || held[count] == key.high)))
        return state;
    }
  }

  __device__ unsigned find(whole_key key) const {
    unsigned at;
    const unsigned state = seek(key, &at);
    return state == CACHE_BUSY ? NO_GROUP : state - 1;
  }

  /* Only the lower numbers are kept, so the cache never fills. */
  __device__ void offer(whole_key key, unsigned group) const {
    unsigned at;
    if (group >= count - count / 4 || seek(key, &at) || atomicCAS(&groups[at], 0, CACHE_BUSY))
      return;
    atomicExch(&keys[at], key.low);
    if (FORM == KEYS_TEXT) atomicExch(&keys[count + at], key.high);
    __threadfence_block();
    atomicExch(&groups[at], group + 1);
  }
};

enum slot_outcome { SLOT_FOUND, SLOT_CLAIMED, SLOT_GIVEN_UP };

/* Moves `at` to the row's slot. `seen` is the slot's content, which may be stale. */
template <int FORM>
DEVICE_FN slot_outcome find_slot(const row_keys &keys, const group_table &table, int64_t capacity,
                                 int64_t row, uint64_t word, whole_key text, unsigned *at,
                                 ulonglong2 *seen) {
  for (unsigned probes = 1;; probes++) {
    ulonglong2 *slot = table.slots + (int64_t)*at * SLOT_VECTORS<FORM>;
    if (!seen->x) seen->x = atomicCAS(&slot->x, 0, key_entry(FORM, word, row));
    if (!seen->x) return SLOT_CLAIMED;
    if (form_is_hashed(FORM) && *at >= table.count) return SLOT_FOUND;
    if (FORM == KEYS_TEXT && text.high && slot[1].x == text.low && slot[1].y == text.high)
      return SLOT_FOUND;
    if (key_matches(&keys, FORM, row, word, &keys, seen->x)) return SLOT_FOUND;
    if (probes % PROBES_BETWEEN_CHECKS == 0 &&
        (probes > table.count || __ldcg(table.groups) > (uint64_t)capacity))
      return SLOT_GIVEN_UP;
    *at = *at + 1 == table.count ? 0 : *at + 1;
    *seen = table.slots[(int64_t)*at * SLOT_VECTORS<FORM>];
  }
}

/* Sets `groups` for the rows in the lane mask `open`. False once there are too many groups. */
template <int FORM, int ITEMS>
DEVICE_FN bool look_up_tile(const row_keys &keys, const group_table &table, const group_job &job,
                            const key_tile<ITEMS> &tile, whole_key text, int64_t row, unsigned open,
                            unsigned (&groups)[ITEMS]) {
  unsigned at[ITEMS], claimed = 0;
  ulonglong2 seen[ITEMS];
  bool lost = false;
  FOR_ITEMS(k) {
    at[k] = has_item(tile.nulls, k) ? table.count + 1
            : !tile.words[k]
                ? table.count
                : __umulhi((unsigned)(key_hash(&keys, FORM, tile.words[k]) >> 32), table.count);
    if (has_item(open, k)) seen[k] = table.slots[(int64_t)at[k] * SLOT_VECTORS<FORM>];
  }
  FOR_ITEMS(k) {
    if (!has_item(open, k)) continue;
    const slot_outcome outcome =
        find_slot<FORM>(keys, table, job.capacity, row + k * WARP,
                        at[k] < table.count ? tile.words[k] : 1, text, &at[k], &seen[k]);
    groups[k] = (unsigned)seen[k].y - 1;
    claimed |= (outcome == SLOT_CLAIMED) << k;
    lost |= outcome == SLOT_GIVEN_UP;
  }
  if (__any_sync(ALL_LANES, claimed || lost)) {
    const int running = warp_running_sum(__popc(claimed));
    uint64_t next = 0;
    if (lane_id() == WARP - 1) next = atomicAdd(table.groups, running);
    next = __shfl_sync(ALL_LANES, next, WARP - 1) + running - __popc(claimed);
    FOR_ITEMS(k) {
      if (!has_item(claimed, k)) continue;
      ulonglong2 *slot = table.slots + (int64_t)at[k] * SLOT_VECTORS<FORM>;
      if (FORM == KEYS_TEXT) slot[1] = make_ulonglong2(text.low, text.high);
      if (next < (uint64_t)job.capacity)
        store_integer(job.examples, job.example_width, (int64_t)next, row + k * WARP);
      groups[k] = (unsigned)next++;
      *(volatile unsigned long long *)&slot->y = next;
    }
    if (lost) cell_set_bits((uint64_t *)table.groups, GIVEN_UP, true);
    if (__any_sync(ALL_LANES, lost || next > (uint64_t)job.capacity)) return false;
  }
  FOR_ITEMS(k) {
    if (!has_item(open, k) || groups[k] != NO_GROUP) continue;
    const volatile ulonglong2 *slot = &table.slots[(int64_t)at[k] * SLOT_VECTORS<FORM>];
    do groups[k] = (unsigned)slot->y - 1;
    while (groups[k] == NO_GROUP);
  }
  return true;
}

template <int ITEMS, typename Id>
DEVICE_FN void store_ids(Id *ids, int64_t left, const unsigned (&groups)[ITEMS]) {
  FOR_ITEMS(k) if (k * WARP < left) ids[k * WARP] = groups[k] == NO_GROUP ? (Id)-1 : (Id)groups[k];
}

template <int FORM>
static __global__ void __launch_bounds__(GROUP_THREADS)
    group_kernel(IN_PLACE row_keys keys, IN_PLACE group_table table, IN_PLACE group_job job,
                 const tally counts) {
  constexpr int ITEMS = GROUP_ITEMS<FORM>;
  extern __shared__ unsigned long long shared[];
  const group_cache<FORM> cache = {
      shared, (unsigned *)(shared + table.cache_slots * CACHE_WORDS<FORM>), table.cache_slots};
  for (unsigned i = threadIdx.x; i < cache.count; i += blockDim.x) cache.groups[i] = 0;
  __syncthreads();
  const int64_t step = warps_in_grid() * ITEMS * WARP;
  for (int64_t first = warp_in_grid() * ITEMS * WARP; first < keys.rows; first += step) {
    const int64_t row = first + lane_id(), left = keys.rows - row;
    key_tile<ITEMS> tile;
    whole_key text = {};
    unsigned groups[ITEMS], cacheable;
    if (FORM == KEYS_TEXT) {
      prefetch_text(keys.few[0].view, first, step, keys.rows);
      if (left > 0 && view_valid(&keys.few[0].view, row)) text = inline_text(keys, row);
      cacheable = cache.count && text.high;
    } else {
      tile = read_keys<FORM, ITEMS>(keys, first, first + 2 * step);
      cacheable = cache.count ? tile.present : 0;
    }
    unsigned cached = 0;
    FOR_ITEMS(k) {
      groups[k] = has_item(cacheable, k)
                      ? cache.find(FORM == KEYS_TEXT ? text : whole_key{tile.words[k]})
                      : NO_GROUP;
      cached |= (groups[k] != NO_GROUP) << k;
    }
    if (__any_sync(ALL_LANES, cached != (1U << ITEMS) - 1)) {
      if (FORM == KEYS_TEXT) tile = read_keys<FORM, ITEMS>(keys, first, first);
      if (!look_up_tile<FORM>(keys, table, job, tile, text, row,
                              (tile.present | tile.nulls) & ~cached, groups))
        break;
      FOR_ITEMS(k)
      if (has_item(cacheable & ~cached, k))
        cache.offer(FORM == KEYS_TEXT ? text : whole_key{tile.words[k]}, groups[k]);
    }
    if (job.id_width == 1)
      store_ids((uint8_t *)job.ids + row, left, groups);
    else if (job.id_width == 2)
      store_ids((uint16_t *)job.ids + row, left, groups);
    else
      store_ids((uint32_t *)job.ids + row, left, groups);
  }
  tally_publish(counts);
}

template <int FORM>
static cln_status group_form(call_scope *call, const row_keys *keys, const group_job *job) {
  const int64_t slots = job->capacity + job->capacity / 3 + 8, plan = call->context->forced.plan;
  REQUIRE(slots < UINT32_MAX - 2, CLN_OUT_OF_MEMORY, "%lld groups are too many for a GPU",
          (long long)job->capacity);
  tally counts;
  TRY(tally_open(call, 1, &counts));
  TRY(tally_deliver(call, &counts, 0, 1, job->groups));
  group_table table = {.groups = counts.cells, .count = (unsigned)slots};
  TRY(call_zeroed_memory(call, (slots + 2) * SLOT_VECTORS<FORM>, sizeof *table.slots,
                         &table.slots));

  const int64_t cache_slot_bytes = 8 * CACHE_WORDS<FORM> + 4,
                room = gpu_shared_bytes(call, 1) / cache_slot_bytes;
  const bool large = keys->rows > 64 * WARM_UP_ROWS;
  const bool cache_pays =
      room >= job->hints.groups && keys->rows > 8 * job->hints.groups * gpu_of(call)->processors;
  if (FORM != KEYS_HASHED && room >= 8 &&
      (plan == PLAN_AUTO ? cache_pays : plan == PLAN_SMALL_TABLE))
    table.cache_slots = (unsigned)min_i64(room, 16 * job->hints.groups + 2048);
  const auto run = [&](const row_keys &part, const tally &published) {
    const int threads = table.cache_slots ? GROUP_THREADS : 128;
    return launch(
        call, group_kernel<FORM>,
        blocks_for(call, ceil_div(part.rows, threads * GROUP_ITEMS<FORM>), GROUP_THREADS / threads),
        threads, table.cache_slots * cache_slot_bytes, part, table, *job, published);
  };
  if (large) {
    /* Common keys go in first, or the whole GPU would queue at their slots. */
    row_keys head = *keys;
    head.rows = WARM_UP_ROWS;
    TRY(run(head, tally{}));
  }
  TRY(run(*keys, counts));
  call_free(call, table.slots);
  return CLN_OK;
}

cln_status gpu_group(call_scope *call, const row_keys *keys, const group_job *job) {
  WITH_KEY_FORM(keys->form, TRY(group_form<FORM>(call, keys, job)));
  return CLN_OK;
}
