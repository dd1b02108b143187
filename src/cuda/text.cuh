/* What the kernels on strings share. */
#ifndef CLN_CUDA_TEXT_CUH
#define CLN_CUDA_TEXT_CUH

#include "cuda/launch.cuh"
#include "text_backend.h"

constexpr int TEXT_THREADS = 256;
constexpr int UNIT = 16;     /* Bytes in a vector. */
constexpr int ROUNDS = 4;    /* Vectors that a thread has in flight. */
constexpr int ROWS_EACH = 4; /* Rows that it has. */

cln_status gpu_write_parts(call_scope *call, const parts_job *job);
cln_status gpu_rewrite(call_scope *call, const text_edits *edits, const edit_output *out);

/* The bytes from `at` that are before `end`, at any alignment. */
DEVICE_FN uint4 load_unit(const uint8_t *bytes, int64_t at, int64_t end) {
  if (end - at >= UNIT && (uintptr_t)bytes % UNIT == 0) return __ldg((const uint4 *)(bytes + at));
  uint64_t halves[2];
#pragma unroll
  for (int i = 0; i < 2; i++)
    halves[i] =
        load_bytes(bytes + at + 8 * i, (int)max_i64(0, min_i64(8, end - at - 8 * i)), bytes + end);
  return make_uint4((uint32_t)halves[0], (uint32_t)(halves[0] >> 32), (uint32_t)halves[1],
                    (uint32_t)(halves[1] >> 32));
}

DEVICE_FN void prefetch(const void *address) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

DEVICE_FN void prefetch_marks(const text_marks &marks, int64_t word) {
  prefetch(marks.words + word);
  if (marks.sums.within) prefetch((char *)marks.sums.within + word * marks.sums.width);
}

/* Calls `fetch` with the word in which each of a thread's rows starts. They are a block apart. */
template <typename Fetch>
DEVICE_FN void prefetch_rows(const flat_text &text, int64_t first, int64_t rows, Fetch fetch) {
  int64_t words[ROWS_EACH];
#pragma unroll
  for (int i = 0; i < ROWS_EACH; i++)
    words[i] = row_start(&text, min_i64(first + i * TEXT_THREADS, rows - 1)) >> 6;
#pragma unroll
  for (int i = 0; i < ROWS_EACH; i++) fetch(words[i]);
}

#endif
