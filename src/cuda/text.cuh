/* What the kernels on strings share. */
#ifndef CLN_CUDA_TEXT_CUH
#define CLN_CUDA_TEXT_CUH

#include "cuda/launch.cuh"
#include "text_backend.h"

constexpr int TEXT_THREADS = 256;
constexpr int UNIT = 16;     /* Bytes in a vector. */
constexpr int ROUNDS = 4;    /* Vectors that a thread has in flight. */
constexpr int ROWS_EACH = 4; /* Rows that it has. */

cln_status gpu_assemble(call_scope *call, const assembly_job *job);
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

/* Copies bytes `from` to `to` of a window whose start is aligned as `out` is. */
DEVICE_FN void flush_window(const uint8_t *window, int from, int to, uint8_t *out) {
  const int first = min((from + UNIT - 1) / UNIT * UNIT, to), last = max(to / UNIT * UNIT, first);
  for (int at = first + lane_id() * UNIT; at < last; at += WARP * UNIT)
    *(uint4 *)(out + at) = *(const uint4 *)(window + at);
  const bool head = lane_id() < UNIT;
  const int edge = (head ? from : last) + lane_id() % UNIT;
  if (edge < (head ? first : to)) out[edge] = window[edge];
}

DEVICE_FN void prefetch(const void *address) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

DEVICE_FN void prefetch_marks(const text_marks &marks, int64_t word) {
  prefetch(marks.words + word);
  if (marks.sums.within) prefetch((char *)marks.sums.within + word * marks.sums.width);
}

DEVICE_FN void prefetch_byte(const flat_text &text, int64_t at) {
  if (at < text.end) prefetch(text.bytes + at);
}

/* Spreads threads, whose first rows are neighbours, over all the rows that they have together. */
DEVICE_FN int64_t spread_row(int64_t first, unsigned thread, int64_t rows) {
  return min_i64(first + thread * (ROWS_EACH - 1), rows - 1);
}

/* Calls `fetch` with the position of each of a thread's rows, which are STEP apart. */
template <int STEP = TEXT_THREADS, typename Fetch>
DEVICE_FN void prefetch_rows(const flat_text &text, int64_t first, int64_t rows, Fetch fetch) {
  int64_t starts[ROWS_EACH];
#pragma unroll
  for (int i = 0; i < ROWS_EACH; i++)
    starts[i] = row_start(&text, min_i64(first + i * STEP, rows - 1));
#pragma unroll
  for (int i = 0; i < ROWS_EACH; i++) fetch(starts[i]);
}

template <int STEP = TEXT_THREADS>
DEVICE_FN void prefetch_bytes(const flat_text &text, int64_t first, int64_t rows) {
  prefetch_rows<STEP>(text, first, rows, [&](int64_t at) { prefetch_byte(text, at); });
}

#endif
