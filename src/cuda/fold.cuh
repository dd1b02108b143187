/* What the two fold kernels share. The common folds of word-sized values run unrolled on whole
 * tiles. The rest, and a column's last few rows, go one row at a time through code built once. */
#ifndef CLN_CUDA_FOLD_CUH
#define CLN_CUDA_FOLD_CUH

#include "cuda/tile.cuh"

constexpr int ITEMS = 8, TILE_ROWS = ITEMS * WARP;
constexpr unsigned ALL_ITEMS = (1U << ITEMS) - 1;

#define OR_FOLD_BIT(fold) | FOLD_BIT(fold)
constexpr unsigned UNROLLED_FOLDS = FOLD_BIT(FOLD_MISSING) COMMON_FOLDS(OR_FOLD_BIT);
#undef OR_FOLD_BIT

DEVICE_FN unsigned unrolled_folds(const fold_job &job) {
  return job.folds & (job.kind == VALUE_WIDE ? FOLD_BIT(FOLD_MISSING) : UNROLLED_FOLDS);
}

/* words[k] becomes element at(k) of a buffer. The layout is decided once for the whole tile. */
template <typename Place>
DEVICE_FN void load_words(const column_view &view, uint64_t (&words)[ITEMS], Place at) {
  switch (view.physical) {
#define LOAD_TILE(physical, type) \
  case physical: FOR_ITEMS(k) words[k] = load_word(view.values, physical, at(k)); break;
    INTEGER_PHYSICALS(LOAD_TILE)
    LOAD_TILE(PHYSICAL_F32, float)
    LOAD_TILE(PHYSICAL_F64, double)
    LOAD_TILE(PHYSICAL_BIT, bool)
#undef LOAD_TILE
        default : FOR_ITEMS(k) words[k] = 0;
  }
}

/* Loads a whole tile from the lane's first row, and gives the lane mask of valid rows. */
DEVICE_FN unsigned load_tile(const column_view &view, int64_t row, uint64_t (&words)[ITEMS]) {
  const int64_t first = view.offset + row;
  load_words(view, words, [=](int k) { return first + k * WARP; });
  if (view.validity) return tile_bits<ITEMS>(view.validity, first);
  return view.physical == PHYSICAL_NULL ? 0 : ALL_ITEMS;
}

/* job_read for a whole tile. */
DEVICE_FN unsigned read_values(const fold_job &job, int64_t row, uint64_t (&words)[ITEMS]) {
  const column_view &values = job.values;
  unsigned present = load_tile(job_has_codes(&job) ? job.codes : values, row, words);
  if (job_has_codes(&job)) {
    /* Null rows read a valid row's entry, so that the loads need no conditions. */
    if (present != ALL_ITEMS) {
      if (!present) return 0;
      const uint64_t spare = view_word(&job.codes, row + (__ffs(present) - 1) * WARP);
      FOR_ITEMS(k) if (!has_item(present, k)) words[k] = spare;
    }
    if (values.validity || values.physical == PHYSICAL_NULL)
      FOR_ITEMS(k) present &= ~(!view_valid(&values, (int64_t)words[k]) << k);
    const int64_t offset = values.offset;
    load_words(values, words, [&](int k) { return offset + (int64_t)words[k]; });
  }
  if (job.nan_is_null) FOR_ITEMS(k) present &= ~(isnan(double_of_bits(words[k])) << k);
  return present;
}

DEVICE_FN void prefetch_values(const fold_job &job, int64_t first, int64_t rows) {
  const column_view &view = job_has_codes(&job) ? job.codes : job.values;
  prefetch_tile<ITEMS>(view, physical_width(view.physical), first, rows);
}

/* Updates `folds` of the state whose first cell is `state`. */
static __device__ __noinline__ void fold_row(const fold_job &job, unsigned folds, uint64_t *state,
                                             int stride, int64_t row) {
  uint64_t word = 0;
  if (!job_read(&job, row, &word)) {
    if (folds & FOLD_BIT(FOLD_MISSING)) cell_add(state, 1, true);
    return;
  }
  for (folds &= ~FOLD_BIT(FOLD_MISSING); folds; folds &= folds - 1) {
    const int fold = __ffs(folds) - 1;
    fold_update(&job, fold, job.kind, state + job.first_cell[fold] * stride, stride, word, row,
                true);
  }
}

template <bool SHARED>
static __device__ __noinline__ void merge_state(const fold_job &job, uint64_t *state, int stride,
                                                const uint64_t *from, int from_stride) {
  for (unsigned folds = job.folds; folds; folds &= folds - 1) {
    const int fold = __ffs(folds) - 1, cell = job.first_cell[fold];
    fold_merge(&job, fold, job.kind, state + cell * stride, stride, from + cell * from_stride,
               from_stride, SHARED);
  }
}

/* Gives the block its job, in shared memory. The whole block calls it, then synchronises. */
DEVICE_FN const fold_job &share_job(const job_list<fold_job> &jobs, int64_t index) {
  __shared__ fold_job job;
  const fold_job *source = jobs.many ? &jobs.many[index] : &jobs.few[index];
  if (threadIdx.x < sizeof job / 8)
    ((uint64_t *)&job)[threadIdx.x] = ((const uint64_t *)source)[threadIdx.x];
  return job;
}

/* Blocks for each of `jobs` jobs, at most `most`, so that the last wave of blocks is nearly full.
 */
static inline int shares_per_job(const call_scope *call, int64_t jobs, int per_processor,
                                 int64_t most) {
  const int64_t wave = blocks_for(call, INT32_MAX, per_processor);
  int64_t shares = max_i64(1, wave / jobs);
  while (shares * jobs * 10 < round_up(shares * jobs, wave) * 9) shares++;
  return (int)max_i64(1, min_i64(shares, most));
}

#endif
