/* The states of groups that a block keeps in shared memory, and their way back to device memory. */
#ifndef CLN_CUDA_FOLD_BLOCK_CUH
#define CLN_CUDA_FOLD_BLOCK_CUH

#include "cuda/fold.cuh"

constexpr int FOLD_THREADS = 1024;
constexpr unsigned NO_GROUP = ~0U;

enum holding { HOLD_NONE, HOLD_ALL, HOLD_HOT, HOLD_RUNS };

struct fold_layout {
  holding hold;
  int held, replica_bits; /* A held group has 2^replica_bits slots. */
  int cells;              /* Of the widest job. */
  int seen_words;         /* The block's own copy of `seen`, if there is room. */
  int shares;
  bool counts_rows;

  __host__ __device__ int slots() const { return held << replica_bits; }
  __host__ __device__ int tag_count() const { return hold == HOLD_ALL ? 0 : held; }
  size_t shared_bytes() const {
    return (size_t)slots() * (8 * cells + 4 * counts_rows) + 4 * (size_t)(tag_count() + seen_words);
  }
};

DEVICE_FN bool reads_mostly(int fold) {
  return fold == FOLD_MIN || fold == FOLD_MAX || fold == FOLD_TRUTH;
}

DEVICE_FN void set_seen(unsigned *words, unsigned at, unsigned bits) {
  if (bits & ~words[at]) atomicOr(&words[at], bits);
}

/* Records a group's rows in device memory. */
DEVICE_FN void count_group(const fold_plan &plan, unsigned group, unsigned rows) {
  if (plan.sizes) cell_add(&plan.sizes[group], rows, true);
  if (plan.seen) set_seen((unsigned *)plan.seen, group / 32, 1U << group % 32);
}

/* The whole block calls it. `strays` is in a mailbox: a tally's fence would make the compiler turn
 * every atomic of the kernel into the slower kind that answers. */
DEVICE_FN void report_strays(const fold_plan &plan, bool stray) {
  if (__syncthreads_or(stray) && threadIdx.x == 0 && plan.strays) *plan.strays = 1;
}

/* A block's view of its shared memory. A slot's cells lie `slots` apart. */
struct fold_block {
  const fold_job &job;
  const fold_plan &plan;
  const fold_layout &layout;
  uint64_t *cells;
  bool counts_rows;

  __device__ unsigned *sizes() const { return (unsigned *)(cells + layout.slots() * layout.cells); }
  __device__ unsigned *tags() const {
    return sizes() + layout.slots() * layout.counts_rows;
  } /* Group plus 1. */
  __device__ unsigned *seen() const { return tags() + layout.tag_count(); }

  /* Sums spread over the replicas. An extreme mostly reads, and gains from seeing every row. */
  __device__ unsigned slot_of(unsigned held, int fold) const {
    return held << layout.replica_bits |
           ((reads_mostly(fold) ? held : threadIdx.x) & ((1U << layout.replica_bits) - 1));
  }

  __device__ void merge_slots(int to, int from) const {
    merge_state<false>(job, job.folds, cells + to, layout.slots(), cells + from, layout.slots());
    if (counts_rows) sizes()[to] += sizes()[from];
  }

  __device__ void write_back(int slot, unsigned group) const {
    merge_state<true>(job, job.folds, job.states + (int64_t)group * job.cells, 1, cells + slot,
                      layout.slots());
    if (counts_rows && sizes()[slot]) count_group(plan, group, sizes()[slot]);
  }
};

/* One row on the slow path. `held` says that `group` is a place in shared memory. */
DEVICE_FN void fold_one(const fold_block &block, unsigned folds, unsigned group, bool held,
                        int64_t row) {
  const fold_job &job = block.job;
  fold_row(job, folds,
           held ? block.cells + block.slot_of(group, FOLD_SUM)
                : job.states + (int64_t)group * job.cells,
           held ? block.layout.slots() : 1, row);
}

/* Sets each row's group, and gives the lane mask of those that have one. */
template <typename Id, int ITEMS>
DEVICE_FN unsigned read_groups_of(const group_ids &ids, int64_t row, unsigned (&groups)[ITEMS],
                                  bool *stray) {
  const Id *stored = (const Id *)ids.view.values + ids.view.offset + row;
  Id words[ITEMS];
  FOR_ITEMS(k) words[k] = sizeof(Id) > 2 ? __ldcs(stored + k * WARP) : stored[k * WARP];
  unsigned live = 0;
  FOR_ITEMS(k) {
    const Id id = words[k] - (Id)ids.base;
    const bool inside = sizeof(Id) == 8 ? id < ids.limit : id < (unsigned)ids.limit;
    groups[k] = inside ? (unsigned)id : NO_GROUP;
    live |= inside << k;
  }
  const unsigned valid = ids.view.validity
                             ? tile_bits<ITEMS>(ids.view.validity, ids.view.offset + row)
                             : ALL_ITEMS<ITEMS>;
  *stray |= (valid & ~live) != 0;
  if (valid == ALL_ITEMS<ITEMS>) return live;
  FOR_ITEMS(k) if (!has_item(valid, k)) groups[k] = (unsigned)ids.null_group;
  return ids.null_group < 0 ? live & valid : live | (valid ^ ALL_ITEMS<ITEMS>);
}

template <int ITEMS>
DEVICE_FN unsigned read_groups(const group_ids &ids, int64_t row, unsigned (&groups)[ITEMS],
                               bool *stray) {
  const int width = physical_width(ids.view.physical);
  if (width == 1) return read_groups_of<uint8_t>(ids, row, groups, stray);
  if (width == 2) return read_groups_of<uint16_t>(ids, row, groups, stray);
  if (width == 4) return read_groups_of<uint32_t>(ids, row, groups, stray);
  return read_groups_of<uint64_t>(ids, row, groups, stray);
}

DEVICE_FN void fold_in_device(const fold_block &block, int64_t row, bool *stray) {
  const int64_t group = group_of_row(&block.plan.ids, row);
  *stray |= group < 0 && view_valid(&block.plan.ids.view, row);
  if (group < 0) return;
  if (block.counts_rows) count_group(block.plan, (unsigned)group, 1);
  fold_one(block, block.job.folds, (unsigned)group, false, row);
}

/* The rows from `first`, which make no whole tile. */
DEVICE_FN void fold_last_rows(const fold_block &block, int64_t first, bool *stray) {
  for (int64_t row = first + threadIdx.x; row < block.plan.ids.rows; row += blockDim.x)
    fold_in_device(block, row, stray);
}

DEVICE_FN void write_back_block(const fold_block &block) {
  const fold_layout &layout = block.layout;
  for (int bits = layout.replica_bits - 1; bits >= 0; bits--) {
    __syncthreads();
    for (int i = threadIdx.x; i < layout.held << bits; i += blockDim.x) {
      const int slot = i >> bits << layout.replica_bits | (i & ((1 << bits) - 1));
      block.merge_slots(slot, slot + (1 << bits));
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < layout.held; i += blockDim.x) {
    const unsigned group = layout.hold == HOLD_ALL ? i : block.tags()[i] - 1;
    if (group != NO_GROUP) block.write_back(i << layout.replica_bits, group);
  }
  for (int i = threadIdx.x; block.counts_rows && i < layout.seen_words; i += blockDim.x)
    set_seen((unsigned *)block.plan.seen, i, block.seen()[i]);
}

/* Holds `held` groups with as many replicas as fit, up to `most`. False if not even one does. */
static inline bool fit_layout(fold_layout *layout, holding hold, int64_t held, int64_t most,
                              size_t bytes) {
  if (held * (8 * layout->cells + 4 * layout->counts_rows) > (int64_t)bytes) return false;
  layout->hold = hold;
  layout->held = (int)held;
  layout->replica_bits = bit_length((uint64_t)max_i64(1, most)) - 1;
  while (layout->replica_bits && layout->shared_bytes() > bytes) layout->replica_bits--;
  return layout->shared_bytes() <= bytes;
}

/* Folds those of the jobs that suit it, if there are enough of them and few enough groups. It then
 * leaves in its arguments what is still to be done. */
cln_status fold_many_columns(call_scope *call, fold_plan *plan, const fold_job **jobs,
                             int64_t *count);

#endif
