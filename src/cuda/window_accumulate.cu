/* Cumulative aggregates. A warp walks a stretch, a chunk to each lane at a time: the lanes total
 * their chunks, scan the totals, and walk the chunks again from there. */
#include "cuda/window.cuh"

constexpr int WALK_THREADS = 256, WALK_WARPS = WALK_THREADS / WARP;
enum { WALK_NULLS, WALK_FAULT, WALK_CELLS };

DEVICE_FN uint64_t joined_cell(running_shape shape, uint64_t earlier, uint64_t later) {
  const fold_job no_column = {};
  if (shape.fold == FOLD_SUM && shape.kind == VALUE_INTEGER) return earlier + later;
  fold_merge(&no_column, shape.fold, shape.kind, &earlier, 1, &later, 1, false);
  return earlier;
}

/* The cell before this lane's chunk. `carried` is the one before the first lane's, and becomes the
 * one after the last. `heads` has the lanes whose chunk holds a head. */
DEVICE_FN uint64_t scan_cells(running_shape shape, uint64_t own, unsigned heads,
                              uint64_t *carried) {
  const int last_head = 31 - __clz(heads & (ALL_LANES >> (31 - lane_id())));
#pragma unroll
  for (int step = 1; step < WARP; step *= 2) {
    const uint64_t earlier = __shfl_up_sync(ALL_LANES, own, step);
    if (lane_id() - step >= max(last_head, 0)) own = joined_cell(shape, earlier, own);
  }
  if (last_head < 0) own = joined_cell(shape, *carried, own);
  const uint64_t earlier = __shfl_up_sync(ALL_LANES, own, 1), first = *carried;
  *carried = __shfl_sync(ALL_LANES, own, WARP - 1);
  return lane_id() ? earlier : first;
}

/* Gives the lane's nulls. */
template <bool WRITES>
DEVICE_FN int walk_stretch(const accumulate_job &job, running_shape shape, int64_t stretch,
                           const tally &counts) {
  const column_view &view = job.input.fold.values;
  const int64_t rows = job.input.count, end = min_i64(rows, (stretch + 1) * STRETCH_ROWS);
  uint64_t carried = walk_from(&job, shape, stretch, WRITES).cell;
  unsigned any_heads = 0;
  int nulls = 0;
#pragma unroll 1
  for (int64_t base = stretch * STRETCH_ROWS; base < end; base += WARP * SLIDE_CHUNK) {
    const int64_t first = base + lane_id() * SLIDE_CHUNK;
    const int count = (int)max_i64(0, min_i64(SLIDE_CHUNK, rows - first));
    uint64_t words[SLIDE_CHUNK], copy[SLIDE_CHUNK];
    read_chunk(&view, accumulated_physical(shape), first, count, words);
    const uint64_t heads = count ? chunk_heads(&job.input, first) : 0;
    unsigned present = load_bits(view.validity, view.offset + first, view.offset + first + count);
#pragma unroll
    for (int k = 0; k < SLIDE_CHUNK; k++) {
      copy[k] = words[k];
      if (shape.kind == VALUE_FLOAT && job.input.fold.nan_is_null && word_is_nan(words[k]))
        present &= ~(1U << k);
    }
    walk state = {};
    walk_chunk(shape, &state, present, heads, copy);
    const unsigned head_lanes = __ballot_sync(ALL_LANES, heads != 0);
    any_heads |= head_lanes;
    state = {scan_cells(shape, state.cell, head_lanes, &carried), 0};
    if (!WRITES || !count) continue;

    walk_chunk(shape, &state, present, heads, words);
#pragma unroll
    for (int k = 0; k < SLIDE_CHUNK; k += 2)
      *(ulonglong2 *)(job.results + first + k) = make_ulonglong2(words[k], words[k + 1]);
    job.validity[first / SLIDE_CHUNK] = (uint8_t)present;
    nulls += count - __popc(present);
    if (state.overflow & SIGN_BIT)
      tally_lowest(counts, blockIdx.x * WALK_CELLS + WALK_FAULT, first);
  }
  if (!WRITES && lane_id() == 0) store_total(&job, shape, stretch, carried, any_heads);
  return nulls;
}

template <bool WRITES>
static __global__ void __launch_bounds__(WALK_THREADS, 4)
    accumulate_kernel(IN_PLACE job_list<accumulate_job> jobs, const tally counts) {
  const accumulate_job job = job_at(jobs, blockIdx.x);
  int64_t nulls = 0;
  for (int64_t stretch = (int64_t)blockIdx.y * WALK_WARPS + threadIdx.x / WARP;
       stretch * STRETCH_ROWS < job.input.count; stretch += gridDim.y * WALK_WARPS)
    WITH_ACCUMULATED_SHAPE(job.input.rule,
                           nulls += walk_stretch<WRITES>(job, SHAPE, stretch, counts))
  if (WRITES) tally_add(counts, blockIdx.x * WALK_CELLS + WALK_NULLS, nulls);
  tally_publish(counts);
}

cln_status gpu_accumulate(call_scope *call, const accumulate_job *jobs, int64_t count,
                          bool writes) {
  job_list<accumulate_job> list;
  tally counts = {};
  TRY(list_jobs(call, jobs, count, &list));
  if (writes) TRY(tally_open(call, count * WALK_CELLS, &counts));
  for (int64_t i = 0; writes && i < count; i++) {
    TRY(tally_deliver(call, &counts, i * WALK_CELLS + WALK_NULLS, 1, jobs[i].null_count));
    TRY(tally_deliver_lowest(call, &counts, i * WALK_CELLS + WALK_FAULT, jobs[i].fault));
  }
  const dim3 grid((unsigned)count,
                  blocks_for(call, ceil_div(jobs->input.count, WALK_WARPS * STRETCH_ROWS), 32));
  return launch(call, writes ? accumulate_kernel<true> : accumulate_kernel<false>, grid,
                WALK_THREADS, 0, list, counts);
}
