/* What the two fold kernels share. The common folds of word-sized values run unrolled on whole
 * tiles. The rest, and a column's last few rows, go one row at a time through code built once. */
#ifndef CLN_CUDA_FOLD_CUH
#define CLN_CUDA_FOLD_CUH

#include "cuda/tile.cuh"

/* Choosing a tile's layout and folds takes as long as folding eight rows, so long columns of words
 * have long tiles. For a short column, fetching their code would cost more than it saves. */
constexpr int SHORT_ITEMS = 8, LONG_ITEMS = 16;
constexpr int64_t LONG_VALUES = 1 << 22, LONG_ROWS = 1 << 15;
template <int ITEMS> constexpr unsigned ALL_ITEMS = (1U << ITEMS) - 1;

#define OR_FOLD_BIT(fold) | FOLD_BIT(fold)
constexpr unsigned UNROLLED_FOLDS = FOLD_BIT(FOLD_MISSING) COMMON_FOLDS(OR_FOLD_BIT);
#undef OR_FOLD_BIT

ROW_FN unsigned unrolled_folds(const fold_job &job) {
  if (job.kind != VALUE_WIDE) return job.folds & UNROLLED_FOLDS;
  return job.folds & (FOLD_BIT(FOLD_MISSING) | (job_can_narrow(&job) ? FOLD_BIT(FOLD_SUM) : 0));
}

/* Long tiles have no registers left for decimal128 or for the folds that are not unrolled. */
static inline bool suit_long_tiles(const call_scope *call, const fold_job *jobs, int64_t count,
                                   int64_t rows) {
  bool suit =
      (rows >= LONG_ROWS && rows * count >= LONG_VALUES) || call->context->forced.tiny_tiles;
  for (const fold_job *job = jobs; job < jobs + count; job++)
    suit &= job->kind != VALUE_WIDE && job->folds == unrolled_folds(*job);
  return suit;
}

template <int FOLD, int KIND> struct fold_choice { static constexpr int fold = FOLD, kind = KIND; };

template <typename Step> DEVICE_FN void each_unrolled_fold(const fold_job &job, Step step) {
  const unsigned folds = unrolled_folds(job);
#define STEP_FLOAT(fold) \
  if (folds & FOLD_BIT(fold)) step(fold_choice<fold, VALUE_FLOAT>{});
#define STEP_INTEGER(fold) \
  if (folds & FOLD_BIT(fold)) step(fold_choice<fold, VALUE_INTEGER>{});
  if (job.kind == VALUE_FLOAT) {
    COMMON_FOLDS(STEP_FLOAT);
  } else if (job.kind == VALUE_INTEGER) {
    COMMON_FOLDS(STEP_INTEGER);
  } else if (folds & FOLD_BIT(FOLD_SUM)) {
    step(fold_choice<FOLD_SUM, VALUE_NARROWED>{});
  }
#undef STEP_FLOAT
#undef STEP_INTEGER
}

/* Runs a statement for each of the job's unrolled folds of values, with constants FOLD and KIND. */
#define WITH_UNROLLED_FOLDS(job, ...)                                           \
  each_unrolled_fold(job, [&](auto choice) {                                    \
    constexpr int FOLD = decltype(choice)::fold, KIND = decltype(choice)::kind; \
    __VA_ARGS__;                                                                \
  })

/* Loads decimal128 values as words. One that does not fit becomes 0, and is in the lane mask. */
template <int ITEMS>
DEVICE_FN unsigned load_narrowed(const column_view &view, int64_t row, uint64_t (&words)[ITEMS]) {
  const unsigned long long *halves =
      (const unsigned long long *)view.values + 2 * (view.offset + row);
  unsigned oversized = 0;
  FOR_ITEMS(k) words[k] = __ldg(halves + 2 * k * WARP);
  FOR_ITEMS(k) oversized |= (excess_of(words[k], __ldg(halves + 2 * k * WARP + 1)) != 0) << k;
  if (oversized) FOR_ITEMS(k) if (has_item(oversized, k)) words[k] = 0;
  return oversized;
}

/* With drop_nans, job_read for a whole tile. Other loads can be started between the two. The
 * sum of each row in the lane mask `oversized` is left to fold_row. */
template <bool STREAM, int ITEMS>
DEVICE_FN unsigned read_values(const fold_job &job, int64_t row, uint64_t (&words)[ITEMS],
                               unsigned *oversized) {
  const column_view &values = job.values;
  if (ITEMS != LONG_ITEMS && job_can_narrow(&job)) {
    const unsigned valid =
        values.validity ? tile_bits<ITEMS>(values.validity, values.offset + row) : ALL_ITEMS<ITEMS>;
    *oversized = load_narrowed(values, row, words) & valid;
    return valid;
  }

  unsigned present = load_tile<STREAM>(job_has_codes(&job) ? job.codes : values, row, words);
  if (job_has_codes(&job)) {
    /* Null rows read key 0, so that the loads need no conditions. It exists if any row is valid. */
    if (present != ALL_ITEMS<ITEMS>) {
      FOR_ITEMS(k) if (!has_item(present, k)) words[k] = 0;
    }
    if (!__any_sync(ALL_LANES, present)) return 0;
    if (values.validity || values.physical == PHYSICAL_NULL)
      FOR_ITEMS(k) present &= ~(!view_valid(&values, (int64_t)words[k]) << k);
    const int64_t offset = values.offset;
    load_words<false>(values, words, [&](int k) { return offset + (int64_t)words[k]; });
  }

  return present;
}

template <int ITEMS>
DEVICE_FN unsigned drop_nans(const fold_job &job, const uint64_t (&words)[ITEMS],
                             unsigned present) {
  if (job.nan_is_null) FOR_ITEMS(k) present &= ~(isnan(double_of_bits(words[k])) << k);
  return present;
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
static __device__ __noinline__ void merge_state(const fold_job &job, unsigned folds,
                                                uint64_t *state, int stride, const uint64_t *from,
                                                int from_stride) {
  for (; folds; folds &= folds - 1) {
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
