/* Numbers the groups through one table in device memory. A warp looks up a tile of keys and claims
 * slots for the new ones, takes their numbers with one atomic, and only then waits for numbers that
 * other warps owe, so no wait is circular. Where groups are few, each block keeps the answers in
 * shared memory. Strings of up to 15 bytes are held inline in both, which spares the comparer. */
#include "cuda/early.cuh"
#include "cuda/tile.cuh"

constexpr int GROUP_THREADS = 1024, WARM_UP_ROWS = 4096, PROBES_BETWEEN_CHECKS = 64;
constexpr int INLINE_BYTES = 15, CACHE_WALK = 16, WORD_TILES_PER_WARP = 4,
              HASHED_TILES_PER_WARP = 16;
constexpr unsigned NEAR_SLOTS = 1 << 17; /* With fewer, prefetches would queue at hot lines. */
constexpr unsigned ROOMY_CACHE = 128;    /* Slots for each group, from which few keys collide. */
constexpr unsigned NO_GROUP = ~0U;
constexpr unsigned long long GIVEN_UP = 1ULL << 62, NOTED_PLACE = 0xFFULL << 56;

template <int FORM> constexpr int GROUP_ITEMS = FORM <= KEYS_PACKED ? 4 : 1;
/* A slot is an entry and its group plus 1, then a text_note if the key is a string. */
template <int FORM> constexpr int SLOT_VECTORS = FORM == KEYS_TEXT ? 2 : 1;
template <int FORM> constexpr int CACHE_WORDS = FORM == KEYS_TEXT ? 2 : 1;

struct group_table {
  ulonglong2 *slots; /* After `count` come those of the word 0 and of null, and a stop flag. */
  unsigned long long *groups;
  unsigned count;
  unsigned cached_groups, cache_slots;
};

/* A key that needs no comparer: an exact word, or a short string with its length plus 1 on top. */
struct whole_key {
  uint64_t low, high;
};

DEVICE_FN whole_key inline_text(const row_keys &keys, int64_t row) {
  const byte_span span = view_bytes(&keys.few[0].view, row);
  if (span.size > INLINE_BYTES || !span_has_room(span)) return {0, 0};
  word_cursor cursor = words_from(span.data);
  const uint64_t low = next_bytes(&cursor, min_i64(span.size, 8));
  return {low, next_bytes(&cursor, max_i64(span.size - 8, 0)) | (uint64_t)(span.size + 1) << 56};
}

/* The keys of the lower groups by number, and a sparse index to them of 16-bit slots. A slot is a
 * group plus 1, and is set only once that group's key is written. */
template <int FORM> struct group_cache {
  unsigned long long *keys;
  unsigned short *slots;
  unsigned groups, count;

  __device__ unsigned home(whole_key key) const {
    unsigned hash = (unsigned)key.low * 0x9E3779B1U + (unsigned)(key.low >> 32) * 0x85EBCA77U;
    if (FORM == KEYS_TEXT)
      hash = (hash ^ hash >> 15) * 0x2C1B3C6DU + (unsigned)key.high * 0xC2B2AE3DU +
             (unsigned)(key.high >> 32) * 0x27D4EB2FU;
    return __umulhi((hash ^ hash >> 15) * 0x297A2D39U, count);
  }

  /* Gives the group, or NO_GROUP with `at` on a free slot. A long walk gives up, since the table
   * has the answer too. */
  __device__ unsigned seek(whole_key key, unsigned *at) const {
    *at = home(key);
    for (const unsigned last = *at + CACHE_WALK; *at < last; ++*at) {
      const unsigned group = ((volatile unsigned short *)slots)[*at] - 1U;
      const volatile unsigned long long *held = keys + group;
      if (group == NO_GROUP ||
          (held[0] == key.low && (FORM != KEYS_TEXT || held[groups] == key.high)))
        return group;
    }
    return NO_GROUP;
  }

  /* Whether each of the lane's words is in its home slot. It has no loop, so the reads overlap. */
  template <int ITEMS>
  __device__ bool all_at_home(const uint64_t (&words)[ITEMS], unsigned (&found)[ITEMS]) const {
    bool all = true;
    FOR_ITEMS(k) found[k] = ((volatile unsigned short *)slots)[home({words[k]})] - 1U;
    FOR_ITEMS(k)
    all &= (found[k] != NO_GROUP) &
           (((volatile unsigned long long *)keys)[max((int)found[k], 0)] == words[k]);
    return all;
  }

  __device__ void offer(whole_key key, unsigned group) const {
    unsigned at;
    if (group >= groups || seek(key, &at) != NO_GROUP) return;
    atomicExch(&keys[group], key.low);
    if (FORM == KEYS_TEXT) atomicExch(&keys[groups + group], key.high);
    __threadfence_block();
    atomicCAS(&slots[at], (unsigned short)0, (unsigned short)(group + 1));
  }
};

template <int FORM> DEVICE_FN ulonglong2 *slot_at(const group_table &table, unsigned at) {
  return table.slots + (int64_t)at * SLOT_VECTORS<FORM>;
}

/* The lane's rows on their way through the table. */
template <int FORM, int ITEMS> struct slot_search {
  uint64_t words[ITEMS]; /* A stand-in, for the two keys that have slots of their own. */
  uint64_t entries[ITEMS];
  unsigned at[ITEMS], claimed;

  __device__ static unsigned after(const group_table &table, unsigned slot) {
    return slot + 1 == table.count ? 0 : slot + 1;
  }

  /* Moves the rows of `open` on until each has claimed a slot or reached one that may hold its key.
   * The whole warp calls it. What it reads may be stale. False if the table has become too full. */
  __device__ bool seek(const row_keys &keys, const group_table &table, int64_t capacity,
                       int64_t row, unsigned open, unsigned (&groups)[ITEMS]) {
    FOR_ITEMS(k) {
      if (!has_item(open, k)) continue;
      const ulonglong2 slot = *slot_at<FORM>(table, at[k]);
      entries[k] = slot.x;
      groups[k] = (unsigned)slot.y - 1;
    }
    FOR_ITEMS(k)
    if (has_item(open, k) && !entries[k])
      entries[k] =
          atomicCAS(&slot_at<FORM>(table, at[k])->x, 0, key_entry(FORM, words[k], row + k * WARP));
    FOR_ITEMS(k) {
      claimed |= (has_item(open, k) && !entries[k]) << k;
      if (!entries[k] || key_may_match(&keys, FORM, words[k], entries[k])) open &= ~(1U << k);
    }
    /* The rest go on one at a time, so that lanes share the loop. */
    bool room = true;
    for (unsigned steps = 1; __any_sync(ALL_LANES, open); steps++) {
      if (!open) continue;
      const int item = __ffs(open) - 1;
      uint64_t word = words[0];
      unsigned next = at[0];
      FOR_ITEMS(k) if (k == item) word = words[k], next = at[k];
      next = after(table, next);
      ulonglong2 slot = *slot_at<FORM>(table, next);
      if (!slot.x)
        slot.x =
            atomicCAS(&slot_at<FORM>(table, next)->x, 0, key_entry(FORM, word, row + item * WARP));
      FOR_ITEMS(k) if (k == item) at[k] = next, groups[k] = (unsigned)slot.y - 1;
      entries[0] = slot.x;
      claimed |= !slot.x << item;
      if (!slot.x || key_may_match(&keys, FORM, word, slot.x))
        open &= open - 1, steps = 0;
      else if (steps % PROBES_BETWEEN_CHECKS == 0 &&
               (steps > table.count || __ldcg(table.groups) > (uint64_t)capacity))
        open = 0, room = false;
    }
    return room;
  }
};

/* What a slot keeps of a string: the string if it is short, or else where it is, if that fits. */
DEVICE_FN ulonglong2 text_note(const column_view &view, whole_key text, int64_t row) {
  const uint64_t start = view_start(&view, row), size = view_start(&view, row + 1) - start;
  if (text.high || start >> 40 || size >> 16) return make_ulonglong2(text.low, text.high);
  return make_ulonglong2(0, NOTED_PLACE | start << 16 | size);
}

/* key_confirm, with fewer trips to memory where the slot's note has been written. */
template <int FORM>
DEVICE_FN bool confirm(const row_keys &keys, const ulonglong2 *slot, whole_key text, int64_t row,
                       uint64_t entry, bool far) {
  if (FORM != KEYS_TEXT) return key_confirm(&keys, FORM, row, &keys, entry);
  const column_view &view = keys.few[0].view;
  const ulonglong2 note = slot[1];
  if (text.high && note.x == text.low && note.y == text.high) return true;
  byte_span other = {(const uint8_t *)view.values + (note.y >> 16 & low_bits(40)),
                     (int64_t)(note.y & 0xFFFF), (const uint8_t *)view.values + view.span_end};
  if (note.y < NOTED_PLACE) other = view_bytes(&view, (int64_t)(entry & keys.row_mask));
  if (far && other.size > 16)
    prefetch_line(other.data + other.size / 2), prefetch_line(other.data + other.size - 1);
  return bytes_equal(view_bytes(&view, row), other);
}

/* Sets `groups` for the rows in the lane mask `open`. False once there are too many groups. */
template <int FORM, int ITEMS>
DEVICE_FN bool look_up_tile(const row_keys &keys, const group_table &table, const group_job &job,
                            const key_tile<ITEMS> &tile, whole_key text, int64_t row, unsigned open,
                            unsigned (&groups)[ITEMS]) {
  slot_search<FORM, ITEMS> search = {};
  unsigned(&at)[ITEMS] = search.at, &claimed = search.claimed;
  FOR_ITEMS(k) {
    const bool special = has_item(tile.nulls, k) || !tile.words[k];
    search.words[k] = special ? keys.row_mask + 1 : tile.words[k];
    at[k] = special ? table.count + has_item(tile.nulls, k)
                    : __umulhi((unsigned)(key_hash(&keys, FORM, tile.words[k]) >> 32), table.count);
  }
  bool lost = false;
  /* The warp confirms its hashed matches together, since comparing is the costly step. */
  for (unsigned left = open, passed = 0; __any_sync(ALL_LANES, left); passed++) {
    lost |= !search.seek(keys, table, job.capacity, row, left, groups) || passed > table.count;
    if (!form_is_hashed(FORM)) break;
    if (lost || claimed || at[0] >= table.count) left = 0;
    if (left && confirm<FORM>(keys, slot_at<FORM>(table, at[0]), text, row, search.entries[0],
                              table.count > NEAR_SLOTS))
      left = 0;
    __syncwarp();
    if (left) at[0] = search.after(table, at[0]);
  }
  if (__any_sync(ALL_LANES, claimed || lost)) {
    const int running = warp_running_sum(__popc(claimed));
    uint64_t next = 0;
    if (lane_id() == WARP - 1) next = atomicAdd(table.groups, running);
    next = __shfl_sync(ALL_LANES, next, WARP - 1) + running - __popc(claimed);
    FOR_ITEMS(k) {
      if (!has_item(claimed, k)) continue;
      ulonglong2 *slot = slot_at<FORM>(table, at[k]);
      if (FORM == KEYS_TEXT) slot[1] = text_note(keys.few[0].view, text, row);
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
    const volatile ulonglong2 *slot = slot_at<FORM>(table, at[k]);
    do groups[k] = (unsigned)slot->y - 1;
    while (groups[k] == NO_GROUP);
  }
  return true;
}

template <int FORM>
static __global__ void __launch_bounds__(GROUP_THREADS)
    group_kernel(IN_PLACE row_keys keys, IN_PLACE group_table table, IN_PLACE group_job job,
                 const tally counts) {
  constexpr int ITEMS = GROUP_ITEMS<FORM>;
  extern __shared__ unsigned long long shared[];
  tally_warm(counts);
  const group_cache<FORM> cache = {
      shared, (unsigned short *)(shared + table.cached_groups * CACHE_WORDS<FORM>),
      table.cached_groups, table.cache_slots};
  if (cache.count) {
    for (unsigned i = threadIdx.x; i <= (cache.count + CACHE_WALK) / 2; i += blockDim.x)
      ((unsigned *)cache.slots)[i] = 0;
    __syncthreads();
  }
  const int64_t step = blockDim.x * ITEMS, stretch = round_up(ceil_div(keys.rows, gridDim.x), step);
  const int64_t end = min_i64(keys.rows, (blockIdx.x + 1) * stretch);
  /* Apart from the count of groups, whose line is busy with atomics. */
  unsigned long long *stop = &slot_at<FORM>(table, table.count + 2)->x;
  await_earlier_kernel();
  const bool given_up = __ldcg(stop);
  for (int64_t first = blockIdx.x * stretch + threadIdx.x / WARP * ITEMS * WARP;
       first < end && !__any_sync(ALL_LANES, given_up); first += step) {
    const int64_t row = first + lane_id(), left = keys.rows - row;
    key_tile<ITEMS> tile;
    whole_key text = {};
    unsigned groups[ITEMS], cacheable;
    if (FORM == KEYS_TEXT) {
      prefetch_text(keys.few[0].view, first, step, keys.rows);
      if (left > 0 && view_valid(&keys.few[0].view, row)) text = inline_text(keys, row);
      cacheable = cache.count && text.high;
    } else {
      tile = read_keys<FORM, ITEMS>(keys, first);
      cacheable = cache.count ? tile.present : 0;
      if (cache.count > ROOMY_CACHE * cache.groups &&
          __all_sync(ALL_LANES,
                     cache.all_at_home(tile.words, groups) & (cacheable == (1U << ITEMS) - 1))) {
        store_tile(job.ids, job.id_width, row, keys.rows, groups);
        continue;
      }
    }
    unsigned cached = 0;
    FOR_ITEMS(k) {
      unsigned at;
      groups[k] = has_item(cacheable, k)
                      ? cache.seek(FORM == KEYS_TEXT ? text : whole_key{tile.words[k]}, &at)
                      : NO_GROUP;
      __syncwarp();
      cached |= (groups[k] != NO_GROUP) << k;
    }
    if (__any_sync(ALL_LANES, cached != (1U << ITEMS) - 1)) {
      if (FORM == KEYS_TEXT) tile = read_keys<FORM, ITEMS>(keys, first);
      if (!look_up_tile<FORM>(keys, table, job, tile, text, row,
                              (tile.present | tile.nulls) & ~cached, groups)) {
        *stop = 1;
        break;
      }
      FOR_ITEMS(k)
      if (has_item(cacheable & ~cached, k))
        cache.offer(FORM == KEYS_TEXT ? text : whole_key{tile.words[k]}, groups[k]);
    }
    store_tile(job.ids, job.id_width, row, keys.rows, groups);
  }
  tally_publish(counts);
}

template <int FORM>
static cln_status group_form(call_scope *call, const row_keys *keys, const group_job *job) {
  const int64_t slots = min_i64(job->capacity * 7 / 4, keys->rows * 5 / 4) + 8,
                plan = call->context->forced.plan;
  REQUIRE(slots < UINT32_MAX - 3, CLN_OUT_OF_MEMORY, "%lld groups are too many for a GPU",
          (long long)job->capacity);
  tally counts;
  TRY(tally_open(call, 1, &counts));
  TRY(tally_deliver(call, &counts, 0, 1, job->groups));
  group_table table = {.groups = counts.cells, .count = (unsigned)slots};
  TRY(call_zeroed_memory(call, (slots + 3) * SLOT_VECTORS<FORM>, sizeof *table.slots,
                         &table.slots));

  /* Most of the cache is index, because a warp walks as far as its unluckiest lane. */
  const int64_t key_bytes = 8 * CACHE_WORDS<FORM>,
                room = gpu_shared_bytes(call, 1) - 4 * CACHE_WALK;
  const int64_t cached = min_i64(job->hints.groups * 3 / 2 + 64, room / (key_bytes + 8));
  /* Long strings are never cached, and need the L1 cache that shared memory would take. */
  const column_view &first = keys->few[0].view;
  const bool cache_pays =
      (FORM != KEYS_TEXT || first.span_end <= (INLINE_BYTES + 1) * (first.offset + keys->rows)) &&
      cached >= job->hints.groups && keys->rows > 8 * job->hints.groups * gpu_of(call)->processors;
  size_t shared = 0;
  if (FORM != KEYS_HASHED && cached > 0 &&
      (plan == PLAN_AUTO ? cache_pays : plan == PLAN_SMALL_TABLE)) {
    table.cached_groups = (unsigned)cached;
    table.cache_slots =
        (unsigned)min_i64((room - cached * key_bytes) / 2, 2 * ROOMY_CACHE * cached);
    shared = cached * key_bytes + 2 * table.cache_slots + 4 * CACHE_WALK;
  }
  /* Without a cache, blocks are short-lived. They start in order, so partitioned rows are at work
   * in one part of the table at a time. */
  const auto run = [&](const row_keys &part, bool cache, const tally &published) {
    group_table used = table;
    if (!cache) used.cache_slots = 0;
    const int threads = cache ? GROUP_THREADS : 128;
    const int64_t tiles = ceil_div(part.rows, threads * GROUP_ITEMS<FORM>);
    const unsigned resident = blocks_for(call, tiles, GROUP_THREADS / threads);
    const unsigned blocks =
        cache ? resident
              : (unsigned)max_i64(resident,
                                  ceil_div(tiles, FORM <= KEYS_PACKED ? WORD_TILES_PER_WARP
                                                                      : HASHED_TILES_PER_WARP));
    return launch_early(call, group_kernel<FORM>, blocks, threads, cache ? shared : 0, part, used,
                        *job, published);
  };
  if (keys->rows > 64 * WARM_UP_ROWS) {
    /* Common keys go in first, or the whole GPU would queue at their slots. */
    row_keys head = *keys;
    head.rows = WARM_UP_ROWS;
    TRY(run(head, false, tally{}));
  }
  TRY(run(*keys, shared > 0, counts));
  call_free(call, table.slots);
  return CLN_OK;
}

cln_status gpu_group(call_scope *call, const row_keys *keys, const group_job *job) {
  WITH_KEY_FORM(keys->form, TRY(group_form<FORM>(call, keys, job)));
  return CLN_OK;
}
