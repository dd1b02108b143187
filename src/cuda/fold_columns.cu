/* Folds whole columns. A block owns a share of one column. Each thread folds into a state of its
 * own in shared memory, the block merges those, and one thread merges that into the result. */
#include "cuda/fold.cuh"

constexpr int REDUCE_THREADS = 256, REDUCE_WARPS = REDUCE_THREADS / WARP;
template <int ITEMS> constexpr int REDUCE_BLOCKS = ITEMS == LONG_ITEMS ? 3 : 4;

/* The fold's cells are in registers for the length of the tile. */
template <int FOLD, int KIND, int ITEMS>
DEVICE_FN void fold_tile(const fold_job &job, const uint64_t (&words)[ITEMS], unsigned present,
                         uint64_t *state) {
  uint64_t cells[MAX_FOLD_CELLS], *first = state + job.first_cell[FOLD] * REDUCE_THREADS;
#pragma unroll
  for (int i = 0; i < fold_cells(FOLD, KIND); i++) cells[i] = first[i * REDUCE_THREADS];
  const auto update = [&](int k) { fold_update(&job, FOLD, KIND, cells, 1, words[k], 0, false); };
  if ((FOLD == FOLD_MIN || FOLD == FOLD_MAX) && KIND == VALUE_FLOAT) {
    /* Doubles compare in fewer steps than their ordinals. NaN is the greatest. */
    double best = FOLD == FOLD_MIN ? NAN : -INFINITY;
    FOR_ITEMS(k) {
      const double value = double_of_bits(words[k]);
      const bool better =
          FOLD == FOLD_MIN ? value < best || isnan(best) : value > best || isnan(value);
      if (has_item(present, k) && better) best = value;
    }
    if (present) fold_update(&job, FOLD, KIND, cells, 1, bits_of_double(best), 0, false);
  } else if (present == ALL_ITEMS<ITEMS> && !job.values.validity) {
    FOR_ITEMS(k) update(k);
  } else {
    FOR_ITEMS(k) if (has_item(present, k)) update(k);
  }
#pragma unroll
  for (int i = 0; i < fold_cells(FOLD, KIND); i++) first[i * REDUCE_THREADS] = cells[i];
}

template <int ITEMS>
DEVICE_FN void fold_tiles(const fold_job &job, int64_t rows, int64_t first, int64_t step,
                          uint64_t *state) {
  const unsigned folds = unrolled_folds(job);
  for (; folds && first + ITEMS * WARP <= rows; first += step) {
    uint64_t words[ITEMS];
    unsigned oversized = 0;
    const unsigned present =
        drop_nans(job, words, read_values<false>(job, first + lane_id(), words, &oversized));
    if (folds & FOLD_BIT(FOLD_MISSING)) *state += ITEMS - __popc(present);
    WITH_UNROLLED_FOLDS(job, fold_tile<FOLD, KIND>(job, words, present, state));
    for (; oversized; oversized &= oversized - 1)
      fold_row(job, FOLD_BIT(FOLD_SUM), state, REDUCE_THREADS,
               first + lane_id() + (__ffs(oversized) - 1) * WARP);
  }
}

/* Finds the thread's best row by its word, which spares all the others the comparer. */
static __device__ __noinline__ void fold_best_row(const fold_job &job, int fold, int64_t rows,
                                                  int64_t first, int64_t step, uint64_t *state) {
  constexpr int ITEMS = SHORT_ITEMS;
  const uint64_t flip = fold == FOLD_ARGMIN ? ~0ULL : 0;
  uint64_t best = 0;
  int64_t best_row = -1;
  for (; first + ITEMS * WARP <= rows; first += step) {
    uint64_t words[ITEMS];
    unsigned oversized;
    const unsigned present =
        drop_nans(job, words, read_values<false>(job, first + lane_id(), words, &oversized));
    FOR_ITEMS(k) {
      const uint64_t ordinal = ordinal_of(words[k], job.values.physical) ^ flip;
      if (has_item(present, k) && (ordinal > best || best_row < 0))
        best = ordinal, best_row = first + lane_id() + k * WARP;
    }
  }
  if (best_row >= 0) fold_row(job, FOLD_BIT(fold), state, REDUCE_THREADS, best_row);
}

/* One warp merges the block's states of a fold, in registers, and adds them to the result. */
template <int FOLD, int KIND>
DEVICE_FN void merge_block(const fold_job &job, const uint64_t *states) {
  uint64_t cells[MAX_FOLD_CELLS] = {}, other[MAX_FOLD_CELLS] = {};
  const uint64_t *first = states + job.first_cell[FOLD] * REDUCE_THREADS + lane_id();
#pragma unroll 1
  for (int step = 0; step < REDUCE_WARPS + 5; step++) {
#pragma unroll
    for (int i = 0; i < fold_cells(FOLD, KIND); i++)
      other[i] = step < REDUCE_WARPS
                     ? first[i * REDUCE_THREADS + step * WARP]
                     : __shfl_xor_sync(ALL_LANES, cells[i], 1 << (step - REDUCE_WARPS));
    fold_merge(&job, FOLD, KIND, cells, 1, other, 1, false);
  }
  if (lane_id() == 0)
    fold_merge(&job, FOLD, KIND, job.states + job.first_cell[FOLD], 1, cells, 1, true);
}

/* A job's `states` point into the tally. */
template <int ITEMS>
static __global__ void __launch_bounds__(REDUCE_THREADS, REDUCE_BLOCKS<ITEMS>)
    fold_columns_kernel(IN_PLACE job_list<fold_job> jobs, int64_t rows, int shares,
                        const tally counts) {
  constexpr int TILE_ROWS = ITEMS * WARP;
  extern __shared__ uint64_t states[];
  tally_warm(counts);
  const fold_job &job = share_job(jobs, blockIdx.x / shares);
  __syncthreads();
  uint64_t *state = states + threadIdx.x;
  for (int i = 0; i < job.cells; i++) state[i * REDUCE_THREADS] = 0;
  const int64_t share = blockIdx.x % shares, whole_rows = rows / TILE_ROWS * TILE_ROWS;
  const int64_t first = (share * REDUCE_WARPS + threadIdx.x / WARP) * TILE_ROWS,
                step = (int64_t)shares * REDUCE_WARPS * TILE_ROWS;
  fold_tiles<ITEMS>(job, rows, first, step, state);
  const unsigned rest = ITEMS == LONG_ITEMS ? 0 : job.folds & ~unrolled_folds(job);
  unsigned by_row = rest;
  for (int fold = FOLD_ARGMIN; fold <= FOLD_ARGMAX; fold++) {
    if (!(rest & FOLD_BIT(fold)) || !fits_word(job.values.physical)) continue;
    fold_best_row(job, fold, rows, first, step, state);
    by_row ^= FOLD_BIT(fold);
  }
  for (int64_t row = share * REDUCE_THREADS + threadIdx.x; by_row && row < whole_rows;
       row += shares * REDUCE_THREADS)
    fold_row(job, by_row, state, REDUCE_THREADS, row);
  const int64_t last_row = whole_rows + (shares - 1 - share) * REDUCE_THREADS + threadIdx.x;
  for (int64_t row = last_row; row < rows; row += shares * REDUCE_THREADS)
    fold_row(job, job.folds, state, REDUCE_THREADS, row);

  for (int half = REDUCE_THREADS / 2; rest && half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      merge_state<false>(job, rest, state, REDUCE_THREADS, state + half, REDUCE_THREADS);
  }
  if (rest && threadIdx.x == 0) merge_state<true>(job, rest, job.states, 1, state, REDUCE_THREADS);
  __syncthreads();
  const int warp = threadIdx.x / WARP;
  if (warp == FOLD_MISSING && (job.folds & FOLD_BIT(FOLD_MISSING)))
    merge_block<FOLD_MISSING, VALUE_FLOAT>(job, states);
  WITH_UNROLLED_FOLDS(job, if (warp == FOLD) merge_block<FOLD, KIND>(job, states));
  tally_publish(counts);
}

template <int ITEMS>
static cln_status launch_folds(call_scope *call, const job_list<fold_job> &list, int64_t count,
                               int64_t rows, int64_t widest, const tally &counts) {
  const int shares =
      shares_per_job(call, count, REDUCE_BLOCKS<ITEMS>, ceil_div(rows, REDUCE_THREADS * ITEMS) + 1);
  return launch(call, fold_columns_kernel<ITEMS>, (unsigned)(count * shares), REDUCE_THREADS,
                widest * REDUCE_THREADS * 8, list, rows, shares, counts);
}

cln_status gpu_fold_columns(call_scope *call, int64_t rows, const fold_job *jobs, int64_t count) {
  if (!count) return CLN_OK;
  int64_t cells = 0, widest = 0;
  for (int64_t i = 0; i < count; i++)
    cells += jobs[i].cells, widest = max_i64(widest, jobs[i].cells);
  tally counts;
  fold_job *placed = nullptr;
  TRY(tally_open(call, cells, &counts));
  CALL_ARRAY(call, placed, count);
  for (int64_t i = 0, cell = 0; i < count; cell += jobs[i++].cells) {
    TRY(tally_deliver(call, &counts, cell, jobs[i].cells, jobs[i].states));
    placed[i] = jobs[i];
    placed[i].states = (uint64_t *)counts.cells + cell;
  }
  job_list<fold_job> list;
  TRY(list_jobs(call, placed, count, &list));
  return (suit_long_tiles(call, jobs, count, rows)
              ? launch_folds<LONG_ITEMS>
              : launch_folds<SHORT_ITEMS>)(call, list, count, rows, widest, counts);
}
