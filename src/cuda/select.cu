/* Lists the set rows of a mask. */
#include "cuda/select.cuh"

constexpr int SELECT_THREADS = 512, SELECT_TILE_WORDS = 8;

DEVICE_FN unsigned mask_half_word(const row_mask &mask, int64_t index) {
  if (!mask.validity && mask.bits && !mask.offset && !((uintptr_t)mask.bits & 3) &&
      index < mask.rows / 32)
    return ((const unsigned *)mask.bits)[index];
  return (unsigned)(mask_word(&mask, index / 2) >> (index % 2 * 32));
}

static __global__ void __launch_bounds__(1024)
    select_kernel(IN_PLACE row_mask mask, IN_PLACE row_listing list) {
  tally_warm(list.counts);
  const int64_t first = warp_in_grid() * list.run_words;
  const int64_t end = min_i64(first + list.run_words, ceil_div(mask.rows, WARP));
  const auto word_at = [&](int64_t word) { return mask_half_word(mask, word); };
  int64_t own = 0;
  for (int64_t word = first + lane_id(); word < end; word += WARP) own += __popc(word_at(word));
  list_run(list, word_at, first, end, warp_sum(own));
}

cln_status list_runs(call_scope *call, const row_mask &mask, unsigned blocks, int threads,
                     row_listing list, int64_t *count) {
  TRY(open_listing(call, blocks, count, &list));
  return launch(call, select_kernel, blocks, threads, 0, mask, list);
}

cln_status gpu_select(call_scope *call, const row_mask *mask, void *out, int32_t width,
                      int64_t *count) {
  unsigned blocks = blocks_for(call, ceil_div(mask->rows, SELECT_THREADS * SELECT_TILE_WORDS), 2);
  const int64_t run_words = plan_runs(mask->rows, SELECT_TILE_WORDS, SELECT_THREADS, &blocks);
  return list_runs(call, *mask, blocks, SELECT_THREADS,
                   {.rows = out, .run_words = run_words, .width = width}, count);
}
