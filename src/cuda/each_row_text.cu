/* The row kernels on strings. Those that read marks wait twice for memory, for a row's offset and
 * then for the marks there, so they get a loop that keeps many rows in flight. */
#include "cuda/each_row.cuh"
#include "cuda/text.cuh"

OTHER_TEXT_KERNELS(DEFINE_ROW_LAUNCHER)

template <typename Args> DEVICE_FN void prefetch_for(const Args &args, int64_t first) {
  prefetch_rows(args.text, first, args.job.rows,
                [&](int64_t word) { prefetch_marks(args.marks, word); });
}

DEVICE_FN void prefetch_for(const fit_to_rows_args &args, int64_t first) {
  prefetch_rows(args.edits.text, first, args.job.rows,
                [&](int64_t word) { prefetch_marks(args.edits.marks, word); });
}

DEVICE_FN void prefetch_for(const has_mark_args &args, int64_t first) {
  prefetch_rows(args.text, first, args.job.rows,
                [&](int64_t word) { prefetch(args.summary.words + (word >> 6)); });
}

/* A thread asks for the marks of ROWS_EACH rows, and only then works on the first. */
template <typename Args, int64_t (*ROW)(const Args *, int64_t)>
static __global__ void __launch_bounds__(TEXT_THREADS, 5) read_marks_kernel(IN_PLACE Args args) {
  const int64_t rows = args.job.rows,
                first = (int64_t)blockIdx.x * ROWS_EACH * TEXT_THREADS + threadIdx.x;
  prefetch_for(args, first);
#pragma unroll
  for (int i = 0; i < ROWS_EACH; i++) {
    const int64_t row = first + i * TEXT_THREADS;
    const bool positive = row < rows && ROW(&args, row) > 0;
    if (!args.job.bits) continue;
    const unsigned word = __ballot_sync(ALL_LANES, positive);
    if (lane_id() == 0 && (row & ~63LL) < rows) ((unsigned *)args.job.bits)[row >> 5] = word;
  }
}

#define DEFINE_READER_LAUNCHER(name)                                                            \
  cln_status gpu_rows_##name(call_scope *call, const void *jobs, int64_t count) {               \
    const name##_args &args = *(const name##_args *)jobs;                                       \
    if (!count || !args.job.rows) return CLN_OK;                                                \
    return launch(call, read_marks_kernel<name##_args, name##_row>,                             \
                  (unsigned)ceil_div(args.job.rows, ROWS_EACH * TEXT_THREADS), TEXT_THREADS, 0, \
                  args);                                                                        \
  }

MARK_READERS(DEFINE_READER_LAUNCHER)
