/* A key set on the GPU: a bit filter in front of a table of 16-byte buckets.
 *
 * The filter is indexed by a key's low bits, so if the keys' range turns out to fit it, it is the
 * exact answer and the table is never read. A large table is made of sections that were each built
 * in shared memory; its filter is indexed by hash instead. An empty slot is 0, and the key 0 is
 * kept as a flag.
 *
 * A set of LEADERS also gives a row for each key. Its entries are those of a hashed form, or for a
 * word, a 32-bit tag and the row plus 1. Beside a filter that may be exact, it has a row for each
 * bit.
 */
#ifndef CLN_CUDA_SET_CUH
#define CLN_CUDA_SET_CUH

#include "cuda/early.cuh"
#include "cuda/tile.cuh"
#include "join_backend.h"

/* Extremes are of set_ordinal. All zeros is the state of no keys. */
struct set_summary {
  uint64_t lowest_complement, highest, rows;
  unsigned has_zero, repeats;
};

struct set_layout {
  uint4 *buckets; /* NULL if the filter is known to be exact. */
  unsigned *filter;
  unsigned *leaders;    /* May be NULL. Only those of set bits are written. */
  set_summary *summary; /* NULL once the host has read it into `known`. */
  set_summary known;
  uint64_t bias; /* Makes signed words order as unsigned ones do. */
  unsigned bucket_count, filter_words;
  unsigned wrap; /* Probing stays among the buckets that differ in these bits. */
  bool sectioned;
};

struct gpu_set {
  object header;
  device_buffer *memory; /* NULL for a few keys, which each probing block gathers for itself. */
  set_layout layout;
};

cln_status gpu_list_members(call_scope *call, const object *set, const row_keys *build,
                            const row_keys *keys, probe_rule rule, void *out, int32_t width,
                            int64_t *count);
cln_status gpu_build_for(call_scope *call, const row_keys *keys, set_use use, object **out);
cln_status gpu_find_leaders(call_scope *call, const object *set, const row_keys *build,
                            const row_keys *keys, match_job job, found_matches *out);

/* In a sectioned set, a word of the filter serves this many slots. */
constexpr int SLOTS_PER_FILTER_WORD = 8;

template <bool NARROW> struct slot_type { typedef unsigned long long type; };
template <> struct slot_type<true> { typedef unsigned type; };

/* How a set stores keys of one form. */
template <int FORM, bool LEADERS> struct set_entries {
  static constexpr bool TAGGED = LEADERS && FORM <= KEYS_PACKED;
  typedef typename slot_type<FORM == KEYS_WORD32 && !LEADERS>::type slot;
  static constexpr int SLOTS = 16 / sizeof(slot);

  /* The tag of a 32-bit word is one-to-one, so its matches need no confirming. */
  DEVICE_FN unsigned tag_of(const row_keys &keys, uint64_t word) {
    if (FORM != KEYS_WORD32) return key_hash(&keys, FORM, word) >> 32;
    const unsigned mixed = ((unsigned)word ^ (unsigned)word >> 16) * 0x7FEB352DU;
    return (mixed ^ mixed >> 15) * 0x846CA68BU;
  }
  DEVICE_FN uint64_t of_row(const row_keys &keys, uint64_t word, int64_t row) {
    return TAGGED ? (uint64_t)tag_of(keys, word) << 32 | (row + 1) : key_entry(FORM, word, row);
  }
  DEVICE_FN uint64_t hash(const row_keys &keys, uint64_t entry) {
    if (TAGGED) return entry >> 32 << 32 & keys.hash_mask;
    return FORM == KEYS_WORD32 ? (uint64_t)tag_of(keys, entry) << 32 & keys.hash_mask
                               : key_hash(&keys, FORM, entry);
  }
  DEVICE_FN uint64_t word_of_leader(const row_keys &build, unsigned leader) {
    return key_stored_word(&build, KEYS_WORD64, leader - 1);
  }
  /* For forms that are not hashed. */
  DEVICE_FN bool differs(uint64_t entry, uint64_t other) {
    return (entry ^ other) >> (TAGGED ? 32 : 0) != 0;
  }
  DEVICE_FN bool same_key(const row_keys &keys, uint64_t entry, uint64_t other) {
    if (!TAGGED)
      return key_matches(&keys, FORM, (int64_t)(entry & keys.row_mask), entry, &keys, other);
    return entry >> 32 == other >> 32 &&
           (FORM == KEYS_WORD32 || word_of_leader(keys, entry) == word_of_leader(keys, other));
  }

  union bucket {
    uint4 whole;
    slot slots[SLOTS];

    __device__ bool is_full() const { return slots[SLOTS - 1] != 0; }
    /* Gives 0, or else 1 for a word that is held and the leader plus 1 for a tag. */
    __device__ unsigned find(slot sought) const {
      if (TAGGED) return whole.y == sought && whole.x ? whole.x : whole.w == sought ? whole.z : 0;
      bool held = false;
#pragma unroll
      for (int i = 0; i < SLOTS; i++) held |= slots[i] == sought;
      return held;
    }
  };
};

/* Leaders come last, since they need no clearing. */
static inline size_t layout_bytes(const set_layout &layout) {
  return sizeof(set_summary) + (size_t)layout.bucket_count * 16 + (size_t)layout.filter_words * 4;
}

ROW_FN void place_layout(set_layout *layout, void *memory) {
  layout->summary = (set_summary *)memory;
  layout->filter = (unsigned *)(layout->summary + 1);
  layout->buckets =
      layout->bucket_count ? (uint4 *)(layout->filter + layout->filter_words) : nullptr;
}

ROW_FN uint64_t set_ordinal(const set_layout &layout, uint64_t word) { return word ^ layout.bias; }

ROW_FN bool filter_is_exact(const set_layout &layout, const set_summary &summary) {
  return !layout.sectioned && (!summary.rows || summary.highest - ~summary.lowest_complement <
                                                    layout.filter_words * 32ULL);
}

DEVICE_FN unsigned first_bucket(const set_layout &layout, uint64_t hash) {
  return __umulhi((unsigned)(hash >> 32), layout.bucket_count);
}
DEVICE_FN unsigned later_bucket(unsigned wrap, unsigned at, unsigned steps) {
  return (at & ~wrap) | ((at + steps) & wrap);
}

template <int FORM> DEVICE_FN void prefetch_word(const row_keys &keys, int64_t row) {
  const column_view &view = keys.few[0].view;
  prefetch_line((const char *)view.values + (view.offset + row) * (FORM == KEYS_WORD32 ? 4 : 8));
}

struct filter_probe {
  unsigned word, bits;
};

template <int FORM>
DEVICE_FN filter_probe filter_by_value(const set_layout &layout, uint64_t word) {
  const uint64_t bit = form_is_hashed(FORM) ? word >> 32 : word;
  return {(unsigned)(bit >> 5) & (layout.filter_words - 1), 1U << (bit & 31)};
}

DEVICE_FN unsigned *leader_by_value(const set_layout &layout, uint64_t word) {
  return layout.leaders + (word & (layout.filter_words * 32ULL - 1));
}

/* The word follows the bucket, so a section has its own stretch of the filter. */
template <int SLOTS> DEVICE_FN filter_probe filter_by_hash(unsigned bucket, uint64_t hash) {
  const unsigned spread = ((unsigned)(hash >> 32) ^ (unsigned)hash) * 0x9E3779B1U;
  return {bucket / (SLOTS_PER_FILTER_WORD / SLOTS),
          1U << (spread >> 27) | 1U << (spread >> 22 & 31) | 1U << (spread >> 17 & 31)};
}

/* Gives whether the key is new. `entry` is not 0, and the buckets within `wrap` have a free slot.
 * `read_first` spares repeated keys a queue at one address. `reads_ahead` passes several slots of
 * other keys in one trip to device memory. */
template <typename Entries>
DEVICE_FN bool insert_entry(const row_keys &keys, uint4 *buckets, unsigned wrap, unsigned at,
                            uint64_t entry, bool read_first, bool reads_ahead = false) {
  typedef typename Entries::slot slot;
  constexpr unsigned SLOTS = Entries::SLOTS;
  slot *section = (slot *)&buckets[at & ~wrap];
  const uint64_t last = (uint64_t)wrap * SLOTS + SLOTS - 1;
  for (uint64_t i = (uint64_t)(at & wrap) * SLOTS;; i = (i + 1) & last) {
    slot other = read_first ? section[i] : 0;
    if (!other) other = atomicCAS(&section[i], 0, (slot)entry);
    if (!other || Entries::same_key(keys, entry, other)) return !other;
    if (!reads_ahead || i == (uint64_t)(at & wrap) * SLOTS) continue;
    constexpr int ITEMS = 6;
    slot ahead[ITEMS];
    FOR_ITEMS(k) ahead[k] = __ldcg(&section[(i + 1 + k) & last]);
    bool passing = true;
    FOR_ITEMS(k) i += passing &= ahead[k] && Entries::differs(entry, ahead[k]);
  }
}

/* One thread's share of a summary. */
struct summary_part {
  set_summary own = {};

  __device__ void add(const set_layout &layout, uint64_t word) {
    cell_raise(&own.lowest_complement, ~set_ordinal(layout, word), false);
    cell_raise(&own.highest, set_ordinal(layout, word), false);
    own.has_zero |= word == 0;
    own.rows++;
  }

  /* Every thread gets the summary of the block. The whole block calls it. */
  __device__ set_summary of_block() {
    __shared__ uint64_t extremes[WARP][2];
    __shared__ unsigned counts[WARP];
    unsigned rows = (unsigned)own.rows;
    const auto merge_lanes = [&] {
      for (int step = WARP / 2; step; step /= 2) {
        cell_raise(&own.lowest_complement, __shfl_xor_sync(ALL_LANES, own.lowest_complement, step),
                   false);
        cell_raise(&own.highest, __shfl_xor_sync(ALL_LANES, own.highest, step), false);
        rows += __shfl_xor_sync(ALL_LANES, rows, step);
      }
    };
    merge_lanes();
    const int warp = threadIdx.x / WARP;
    if (lane_id() == 0)
      extremes[warp][0] = own.lowest_complement, extremes[warp][1] = own.highest,
      counts[warp] = rows;
    const bool has_zero = __syncthreads_or(own.has_zero != 0);
    rows = 0;
    if (lane_id() < blockDim.x / WARP)
      own.lowest_complement = extremes[lane_id()][0], own.highest = extremes[lane_id()][1],
      rows = counts[lane_id()];
    merge_lanes();
    return {own.lowest_complement, own.highest, rows, has_zero};
  }
};

/* Adds a row to a set that is not sectioned. For leaders, it gives whether the key is new. */
template <int FORM, bool LEADERS>
DEVICE_FN bool add_key(const row_keys &keys, const set_layout &layout, int64_t row, uint64_t word,
                       bool read_first, bool reads_ahead = false) {
  typedef set_entries<FORM, LEADERS> entries;
  const filter_probe probe = filter_by_value<FORM>(layout, word);
  const uint64_t entry = entries::of_row(keys, word, row);
  const bool in_table = layout.buckets && entry;
  bool is_new = in_table ? insert_entry<entries>(keys, layout.buckets, layout.wrap,
                                                 first_bucket(layout, entries::hash(keys, entry)),
                                                 entry, read_first, reads_ahead)
                         : !read_first || !(layout.filter[probe.word] & probe.bits);
  if (is_new && LEADERS && !in_table)
    is_new = !(atomicOr(&layout.filter[probe.word], probe.bits) & probe.bits);
  else if (is_new)
    atomicOr(&layout.filter[probe.word], probe.bits);
  if (is_new && LEADERS && layout.leaders) *leader_by_value(layout, word) = (unsigned)row + 1;
  return is_new;
}

#endif
