/* A key set on the GPU: a bit filter in front of a table of 16-byte buckets.
 *
 * The filter is indexed by a key's low bits, so if the keys' range turns out to fit it, it is the
 * exact answer and the table is never read. A large table is made of sections that were each built
 * in shared memory; its filter is indexed by hash instead. An empty slot is 0, and the key 0 is
 * kept as a flag.
 */
#ifndef CLN_CUDA_SET_CUH
#define CLN_CUDA_SET_CUH

#include "cuda/tile.cuh"

/* Extremes are of set_ordinal. All zeros is the state of no keys. */
struct set_summary {
  uint64_t lowest_complement, highest, has_zero, rows;
};

struct set_layout {
  uint4 *buckets; /* NULL if the filter is known to be exact. */
  unsigned *filter;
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

constexpr int BUCKETS_PER_FILTER_WORD_32 = 2, BUCKETS_PER_FILTER_WORD_64 = 4; /* When sectioned. */

template <int FORM> struct slot_of { typedef unsigned long long type; };
template <> struct slot_of<KEYS_WORD32> { typedef unsigned type; };

template <int FORM> union bucket_of {
  typedef typename slot_of<FORM>::type slot;
  static constexpr int SLOTS = 16 / sizeof(slot);
  uint4 whole;
  slot slots[SLOTS];

  __device__ bool is_full() const { return slots[SLOTS - 1] != 0; }
  __device__ bool holds(slot word) const {
    bool held = false;
#pragma unroll
    for (int i = 0; i < SLOTS; i++) held |= slots[i] == word;
    return held;
  }
};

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

struct filter_probe {
  unsigned word, bits;
};

template <int FORM>
DEVICE_FN filter_probe filter_by_value(const set_layout &layout, uint64_t word) {
  const uint64_t bit = form_is_hashed(FORM) ? word >> 32 : word;
  return {(unsigned)(bit >> 5) & (layout.filter_words - 1), 1U << (bit & 31)};
}

/* The word follows the bucket, so a section has its own stretch of the filter. */
template <int FORM> DEVICE_FN filter_probe filter_by_hash(unsigned bucket, uint64_t hash) {
  const unsigned spread = ((unsigned)(hash >> 32) ^ (unsigned)hash) * 0x9E3779B1U;
  return {bucket / (FORM == KEYS_WORD32 ? BUCKETS_PER_FILTER_WORD_32 : BUCKETS_PER_FILTER_WORD_64),
          1U << (spread >> 27) | 1U << (spread >> 22 & 31) | 1U << (spread >> 17 & 31)};
}

/* Gives whether the key is new. `entry` is not 0, and the buckets within `wrap` have a free slot.
 * `read_first` spares repeated keys a queue at one address. */
template <int FORM>
DEVICE_FN bool insert_entry(const row_keys &keys, uint4 *buckets, unsigned wrap, unsigned at,
                            uint64_t entry, bool read_first) {
  typedef typename slot_of<FORM>::type slot;
  constexpr unsigned SLOTS = bucket_of<FORM>::SLOTS;
  slot *section = (slot *)&buckets[at & ~wrap];
  const uint64_t last = (uint64_t)wrap * SLOTS + SLOTS - 1;
  for (uint64_t i = (uint64_t)(at & wrap) * SLOTS;; i = (i + 1) & last) {
    slot other = read_first ? section[i] : 0;
    if (!other) other = atomicCAS(&section[i], 0, (slot)entry);
    if (!other || key_matches(&keys, FORM, (int64_t)(entry & keys.row_mask), entry, &keys, other))
      return !other;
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
    return {own.lowest_complement, own.highest, has_zero, rows};
  }
};

/* Adds a row to a set that is not sectioned. */
template <int FORM>
DEVICE_FN void add_key(const row_keys &keys, const set_layout &layout, int64_t row, uint64_t word,
                       bool read_first) {
  const filter_probe probe = filter_by_value<FORM>(layout, word);
  const bool is_new = layout.buckets && word
                          ? insert_entry<FORM>(keys, layout.buckets, layout.wrap,
                                               first_bucket(layout, key_hash(&keys, FORM, word)),
                                               key_entry(FORM, word, row), read_first)
                          : !read_first || !(layout.filter[probe.word] & probe.bits);
  if (is_new) atomicOr(&layout.filter[probe.word], probe.bits);
}

#endif
