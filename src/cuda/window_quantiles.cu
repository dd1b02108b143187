/* Selects quantiles. A thread takes a segment of a few rows, and a warp one of up to a tile. Longer
 * segments are shared among blocks, with a launch for each pass. */
#include "cuda/shares.cuh"
#include "cuda/tile.cuh"
#include "cuda/window.cuh"

constexpr int PICK_THREADS = 256, PICK_WARPS = PICK_THREADS / WARP, ITEMS = 6;
constexpr int WARP_BIN_BITS = 8, BLOCK_BIN_BITS = 11, BLOCK_BINS = 1 << BLOCK_BIN_BITS;
constexpr int LONG_PASSES = 2 + (64 + BLOCK_BIN_BITS - 1) / BLOCK_BIN_BITS;
constexpr int64_t LEAST_TILE = 4096, USUAL_TILES = 2048;

/* Surveys rows `first` to `end - 1`, with `warps` warps of which this is number `warp`, and counts
 * those in the range into `bins` unless that is null. Every lane gets its warp's survey. */
DEVICE_FN range_survey survey_rows(const quantile_job &job, int64_t first, int64_t end, int warp,
                                   int warps, const rank_range &range, int shift, unsigned *bins) {
  const column_view &view = job.values;
  range_survey survey = {};
  const bool floats = is_float(view.physical);
  const uint64_t flip = ordinal_of(0, view.physical);
  for (int64_t row = first + warp * ITEMS * WARP + lane_id(); row < end;
       row += warps * ITEMS * WARP) {
    uint64_t words[ITEMS];
    unsigned present = 0;
    if (row + (ITEMS - 1) * WARP < end) {
      load_words<false>(view, words, [at = view.offset + row](int k) { return at + k * WARP; });
      present = view.validity ? tile_bits<ITEMS>(view.validity, view.offset + row) : ~0U;
    } else {
      load_words<false>(view, words,
                        [&](int k) { return view.offset + min_i64(row + k * WARP, end - 1); });
      FOR_ITEMS(k) present |= (row + k * WARP < end && view_valid(&view, row + k * WARP)) << k;
    }
    FOR_ITEMS(k) {
      const uint64_t ordinal = floats ? ordinal_of(words[k], PHYSICAL_F64) : words[k] ^ flip;
      if (!has_item(present, k) || (job.nan_is_null && word_is_nan(words[k]))) continue;
      if (ordinal > range.high) {
        survey.not_above = max_u64(survey.not_above, ~ordinal);
      } else if (ordinal >= range.low) {
        survey_add_inside(&survey, ordinal, ~0ULL);
        if (bins) atomicAdd(&bins[(ordinal - range.low) >> shift], 1);
      }
    }
  }
  __syncwarp();
  for (int step = WARP / 2; step; step /= 2) {
    const auto other = [=](uint64_t own) { return __shfl_xor_sync(ALL_LANES, own, step); };
    const range_survey more = {other(survey.count), other(survey.not_least), other(survey.greatest),
                               other(survey.not_above)};
    survey_merge(&survey, &more);
  }
  return survey;
}

/* Keeps the bin that holds the rank, and clears them all. The whole warp calls it. */
template <int BITS, typename Count>
DEVICE_FN void narrow_by_bins(rank_range *range, const range_survey &survey, Count *bins) {
  constexpr int EACH = (1 << BITS) / WARP;
  Count *own = bins + lane_id() * EACH;
  int64_t total = 0;
  for (int i = 0; i < EACH; i++) total += own[i];
  int64_t before = warp_running_sum(total);
  const int lane = __popc(__ballot_sync(ALL_LANES, before <= range->rank));
  int bin = 0;
  before -= total;
  while (lane_id() == lane && before + (int64_t)own[bin] <= range->rank) before += own[bin++];
  for (int i = 0; i < EACH; i++) own[i] = 0;
  range_narrow(range, &survey, range_shift(range, BITS),
               lane * EACH + __shfl_sync(ALL_LANES, bin, lane),
               __shfl_sync(ALL_LANES, before, lane));
  __syncwarp();
}

DEVICE_FN quantile_pick pick_by_thread(const quantile_job &job, int64_t first, int64_t end) {
  uint64_t ordinals[FEW_VALUES];
  quantile_pick pick = {};
  for (int64_t row = first; row < end; row++)
    if (!view_missing(&job.values, row, job.nan_is_null))
      ordinals[pick.count++] = ordinal_of(view_word(&job.values, row), job.values.physical);
  double fraction;
  pick_among_few(ordinals, (int)pick.count, quantile_rank(&job, pick.count, &fraction), 0, &pick);
  return pick;
}

DEVICE_FN quantile_pick pick_by_warp(const quantile_job &job, int64_t first, int64_t end,
                                     unsigned *bins) {
  quantile_pick pick;
  rank_range range = whole_range();
  for (int i = lane_id(); i < 1 << WARP_BIN_BITS; i += WARP) bins[i] = 0;
  __syncwarp();
  for (bool counts = false;; counts = true) {
    const range_survey survey = survey_rows(
        job, first, end, 0, 1, range, range_shift(&range, WARP_BIN_BITS), counts ? bins : nullptr);
    if (!counts) pick.count = survey.count, range = first_range(&job, &survey);
    if (survey_settles(&survey, range.rank, &pick)) return pick;
    if (counts) narrow_by_bins<WARP_BIN_BITS>(&range, survey, bins);
  }
}

/* A warp takes `batch` segments of one job at a time, and reports those longer than `tile`. */
static __global__ void __launch_bounds__(PICK_THREADS, 4)
    pick_short_kernel(IN_PLACE segment_list segments, IN_PLACE job_list<quantile_job> jobs,
                      int batch, int64_t tile, bool *has_long) {
  __shared__ unsigned bins[PICK_WARPS][1 << WARP_BIN_BITS];
  const quantile_job job = job_at(jobs, blockIdx.x);
  const int warp = threadIdx.x / WARP;
  for (int64_t base = ((int64_t)blockIdx.y * PICK_WARPS + warp) * batch; base < segments.count;
       base += (int64_t)gridDim.y * PICK_WARPS * batch) {
    const int64_t segment = base + lane_id();
    const bool has_one = lane_id() < batch && segment < segments.count;
    const int64_t first = has_one ? view_start(&segments.view, segment) : 0,
                  end = has_one ? view_start(&segments.view, segment + 1) : 0;
    if (has_one && end - first <= FEW_VALUES) job.picks[segment] = pick_by_thread(job, first, end);
    for (unsigned left = __ballot_sync(ALL_LANES, end - first > FEW_VALUES && end - first <= tile);
         left; left &= left - 1) {
      const int lane = __ffs(left) - 1;
      const quantile_pick pick = pick_by_warp(job, __shfl_sync(ALL_LANES, first, lane),
                                              __shfl_sync(ALL_LANES, end, lane), bins[warp]);
      if (lane_id() == 0) job.picks[base + lane] = pick;
    }
    if (end - first > tile) *has_long = true;
  }
}

/* A long segment's search. It belongs to the tile in which the segment starts, and starts as zeros.
 */
struct long_search {
  rank_range range;
  range_survey survey;
  unsigned arrived;
  bool settled;
  unsigned long long bins[BLOCK_BINS];
};

/* The first warp of the last block to finish a pass calls it. */
DEVICE_FN void end_pass(const quantile_job &job, long_search *search, bool counts,
                        quantile_pick *pick) {
  const volatile range_survey &found = search->survey;
  const range_survey survey = {found.count, found.not_least, found.greatest, found.not_above};
  rank_range range = counts ? search->range : first_range(&job, &survey);
  quantile_pick own = {0, 0, counts ? pick->count : (int64_t)survey.count};
  const bool settled = survey_settles(&survey, range.rank, &own);
  if (counts && !settled)
    narrow_by_bins<BLOCK_BIN_BITS>(&range, survey, (volatile unsigned long long *)search->bins);
  __syncwarp();
  if (lane_id()) return;
  *pick = own;
  search->range = range, search->survey = {}, search->arrived = 0, search->settled = settled;
}

/* A block takes one tile of one job. A long segment in it holds its first row or its last. */
static __global__ void __launch_bounds__(PICK_THREADS, 4)
    pick_long_kernel(IN_PLACE segment_list segments, IN_PLACE job_list<quantile_job> jobs,
                     int64_t tile, long_search *searches, bool counts) {
  __shared__ unsigned bins[BLOCK_BINS];
  const quantile_job job = job_at(jobs, blockIdx.x);
  const column_view &view = segments.view;
  const void *offsets = (const char *)view.offsets + view.offset * view.offset_width;
  const int64_t tile_begin = segments.begin + blockIdx.y * tile,
                tile_end = min_i64(tile_begin + tile, segments.end);
  for (int64_t row = tile_begin; row < tile_end;) {
    const int64_t segment =
        warp_row_of_position(offsets, view.offset_width, 0, segments.count - 1, row);
    const int64_t first = view_start(&view, segment), end = view_start(&view, segment + 1);
    const int64_t first_tile = (first - segments.begin) / tile,
                  tiles = (end - 1 - segments.begin) / tile - first_tile + 1;
    long_search *search = &searches[(int64_t)blockIdx.x * gridDim.y + first_tile];
    row = max_i64(end, tile_end - 1);
    if (end - first <= tile || search->settled) continue;

    const rank_range range = counts ? search->range : whole_range();
    for (int bin = threadIdx.x; bin < BLOCK_BINS; bin += PICK_THREADS) bins[bin] = 0;
    __syncthreads();
    const range_survey survey = survey_rows(
        job, max_i64(first, tile_begin), min_i64(end, tile_end), threadIdx.x / WARP, PICK_WARPS,
        range, range_shift(&range, BLOCK_BIN_BITS), counts ? bins : nullptr);
    if (lane_id() == 0) {
      if (survey.count) cell_add(&search->survey.count, survey.count, true);
      cell_raise(&search->survey.not_least, survey.not_least, true);
      cell_raise(&search->survey.greatest, survey.greatest, true);
      cell_raise(&search->survey.not_above, survey.not_above, true);
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < BLOCK_BINS; bin += PICK_THREADS)
      if (bins[bin]) atomicAdd(&search->bins[bin], (unsigned long long)bins[bin]);
    __threadfence();
    __syncthreads();
    const bool last =
        __syncthreads_or(threadIdx.x == 0 && atomicAdd(&search->arrived, 1) == tiles - 1);
    __threadfence();
    if (last && threadIdx.x < WARP) end_pass(job, search, counts, &job.picks[segment]);
  }
}

cln_status gpu_pick_quantiles(call_scope *call, const segment_list *segments,
                              const quantile_job *jobs, int64_t count) {
  if (!segments->count || !count) return CLN_OK;
  const int64_t rows = segments->end - segments->begin;
  const int batch = (int)max_i64(1, min_i64(WARP, 512 * segments->count / max_i64(rows, 1)));
  /* Among many short segments, one warp could meet a whole batch that are nearly a tile long. */
  const int64_t tiles = USUAL_TILES * min(batch, 4);
  const int64_t tile = max_i64(call->context->forced.tiny_tiles ? 64 : LEAST_TILE,
                               round_up(ceil_div(rows * count, tiles), WARP));
  job_list<quantile_job> list;
  TRY(list_jobs(call, jobs, count, &list));
  const unsigned blocks = blocks_for(call, ceil_div(segments->count, PICK_WARPS * batch), 32);
  bool *has_long = nullptr;
  TRY(gpu_mailbox(call, sizeof *has_long, (void **)&has_long));
  *has_long = rows > tile * segments->count;
  const bool in_doubt = rows > tile && !*has_long;
  TRY(launch(call, pick_short_kernel, dim3((unsigned)count, blocks), PICK_THREADS, 0, *segments,
             list, batch, tile, has_long));
  if (in_doubt) TRY(call_wait(call));
  if (!*has_long) return CLN_OK;

  const dim3 grid((unsigned)count, (unsigned)ceil_div(rows, tile));
  long_search *searches = nullptr;
  TRY(call_zeroed_memory(call, count * grid.y, sizeof *searches, &searches));
  for (int pass = 0; pass < LONG_PASSES; pass++)
    TRY(launch(call, pick_long_kernel, grid, PICK_THREADS, 0, *segments, list, tile, searches,
               pass > 0));
  call_free(call, searches);
  return CLN_OK;
}
