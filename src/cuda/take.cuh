/* The helpers of the take primitive that have files of their own. */
#ifndef CLN_CUDA_TAKE_CUH
#define CLN_CUDA_TAKE_CUH

#include "cuda/shares.cuh"

/* A mask as whole words, with the number of set rows before each word and after the last. */
struct ranked_mask {
  row_mask mask;
  uint64_t *words;
  void *ranks;
  int32_t rank_width;
};

cln_status rank_mask(call_scope *call, const ranked_mask &job);

/* Moves the values that a large random gather does better to interleave, and leaves the rest of the
 * work in `batch`. */
cln_status take_interleaved(call_scope *call, take_batch *batch);

#endif
