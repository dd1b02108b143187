/* Folds whole columns. A block owns a share of one column. Each thread folds into a state of its
 * own in shared memory, the block merges those, and one thread merges that into the result. */
#include "cuda/fold.cuh"

constexpr int REDUCE_THREADS = 256, REDUCE_WARPS = REDUCE_THREADS / WARP, REDUCE_BLOCKS = 4;

/* The fold's cells are in registers for the length of the tile. */
template <int FOLD, int KIND>
DEVICE_FN void fold_tile(const fold_job &job, const uint64_t (&words)[ITEMS], unsigned present,
                         uint64_t *state) {
  uint64_t cells[MAX_FOLD_CELLS], *first = state + job.first_cell[FOLD] * REDUCE_THREADS;
#pragma unroll
  for (int i = 0; i < fold_cells(FOLD, KIND); i++) cells[i] = first[i * REDUCE_THREADS];
  FOR_ITEMS(k)
  if (has_item(present, k)) fold_update(&job, FOLD, KIND, cells, 1, words[k], 0, false);
#pragma unroll
  for (int i = 0; i < fold_cells(FOLD, KIND); i++) first[i * REDUCE_THREADS] = cells[i];
}

DEVICE_FN void fold_tiles(const fold_job &job, int64_t rows, int64_t first, int64_t step,
                          uint64_t *state) {
  const unsigned folds = unrolled_folds(job);
  for (; folds && first + TILE_ROWS <= rows; first += step) {
    uint64_t words[ITEMS];
    prefetch_values(job, first + step, rows);
    const unsigned present = read_values(job, first + lane_id(), words);
    if (folds & FOLD_BIT(FOLD_MISSING)) *state += ITEMS - __popc(present);
#define FOLD_TILE(fold)                                           \
  if (folds & FOLD_BIT(fold)) {                                   \
    if (job.kind == VALUE_FLOAT)                                  \
      fold_tile<fold, VALUE_FLOAT>(job, words, present, state);   \
    else                                                          \
      fold_tile<fold, VALUE_INTEGER>(job, words, present, state); \
  }
    COMMON_FOLDS(FOLD_TILE)
#undef FOLD_TILE
  }
}

/* A job's `states` point into the tally. */
static __global__ void __launch_bounds__(REDUCE_THREADS, REDUCE_BLOCKS)
    fold_columns_kernel(IN_PLACE job_list<fold_job> jobs, int64_t rows, int shares,
                        const tally counts) {
  extern __shared__ uint64_t states[];
  const fold_job &job = share_job(jobs, blockIdx.x / shares);
  __syncthreads();
  uint64_t *state = states + threadIdx.x;
  for (int i = 0; i < job.cells; i++) state[i * REDUCE_THREADS] = 0;
  const int64_t share = blockIdx.x % shares, whole_rows = rows / TILE_ROWS * TILE_ROWS;
  const int64_t first = (share * REDUCE_WARPS + threadIdx.x / WARP) * TILE_ROWS,
                step = (int64_t)shares * REDUCE_WARPS * TILE_ROWS;
  fold_tiles(job, rows, first, step, state);
  const unsigned rest = job.folds & ~unrolled_folds(job);
  for (int64_t row = share * REDUCE_THREADS + threadIdx.x; rest && row < whole_rows;
       row += shares * REDUCE_THREADS)
    fold_row(job, rest, state, REDUCE_THREADS, row);
  if (share == shares - 1 && whole_rows + threadIdx.x < rows)
    fold_row(job, job.folds, state, REDUCE_THREADS, whole_rows + threadIdx.x);

  for (int half = REDUCE_THREADS / 2; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      merge_state<false>(job, state, REDUCE_THREADS, state + half, REDUCE_THREADS);
  }
  if (threadIdx.x == 0) merge_state<true>(job, job.states, 1, state, REDUCE_THREADS);
  tally_publish(counts);
}

cln_status gpu_fold_columns(call_scope *call, int64_t rows, const fold_job *jobs, int64_t count) {
  static_assert(REDUCE_THREADS >= TILE_ROWS, "one block takes the rows after the last whole tile");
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
  const int shares =
      shares_per_job(call, count, REDUCE_BLOCKS, ceil_div(rows, REDUCE_WARPS * TILE_ROWS) + 1);
  return launch(call, fold_columns_kernel, (unsigned)(count * shares), REDUCE_THREADS,
                widest * REDUCE_THREADS * 8, list, rows, shares, counts);
}
