/* The row kernels on strings. Most wait twice for memory, for a row's offset and then for the bytes
 * or marks there, so they get a loop that keeps many rows in flight. */
#include "cuda/each_row.cuh"
#include "cuda/text.cuh"

OTHER_TEXT_KERNELS(DEFINE_ROW_LAUNCHER)

/* ---- What each kernel asks for, ahead of the rows from `first` ---- */

template <typename... Marks>
DEVICE_FN void prefetch_bounds(const flat_text &text, int64_t first, int64_t rows,
                               const Marks &...marks) {
  prefetch_rows(text, first, rows, [&](int64_t at) {
    ((marks.words ? prefetch_marks(marks, at >> 6) : void()), ...);
  });
}

template <typename Args> DEVICE_FN void prefetch_for(const Args &args, int64_t first) {
  prefetch_bounds(args.text, first, args.job.rows, args.marks);
}

DEVICE_FN void prefetch_for(const fit_to_rows_args &args, int64_t first) {
  prefetch_bounds(args.edits.text, first, args.job.rows, args.edits.marks);
}

DEVICE_FN void prefetch_for(const find_mark_args &args, int64_t first) {
  prefetch_bounds(args.text, first, args.job.rows, args.marks, args.chars);
}

DEVICE_FN void prefetch_for(const test_chars_args &args, int64_t first) {
  prefetch_bounds(args.text, first, args.job.rows, args.forbidden, args.required);
}

DEVICE_FN void prefetch_for(const has_mark_args &args, int64_t first) {
  prefetch_rows(args.text, first, args.job.rows,
                [&](int64_t at) { prefetch(args.summary.words + (at >> 12)); });
}

DEVICE_FN void prefetch_for(const count_bytes_args &args, int64_t first) {
#pragma unroll
  for (int i = 1; i < ROWS_EACH; i++)
    prefetch((const char *)args.text.offsets +
             min_i64(first + i * TEXT_THREADS, args.job.rows) * args.text.offset_width);
}

DEVICE_FN void prefetch_for(const has_short_affix_args &args, int64_t first) {
  prefetch_bytes(args.text, first, args.job.rows);
}

DEVICE_FN void prefetch_for(const cut_slice_args &args, int64_t first) {
  prefetch_bytes(args.text, first, args.job.rows);
}

DEVICE_FN void prefetch_for(const cut_ends_args &args, int64_t first) {
  prefetch_bytes(args.text, first, args.job.rows);
}

DEVICE_FN void prefetch_parts(const part_source &source, int64_t first, int64_t rows) {
  const int64_t row = spread_row(first, threadIdx.x, rows);
  for (const text_part *part = source.parts; part < source.parts + source.count; part++) {
    if (part->counts) prefetch(part->counts + row);
    if (part->valid.rows > 1)
      prefetch((const char *)part->text.offsets + row * part->text.offset_width);
  }
}

DEVICE_FN void prefetch_for(const measure_parts_args &args, int64_t first) {
  prefetch_parts(args.source, first, args.job.rows);
}

DEVICE_FN void prefetch_for(const sum_offsets_args &args, int64_t first) {
  prefetch_parts(args.source, first, args.job.rows);
}

/* ---- The loops ---- */

constexpr int TEXT_BLOCKS = 5; /* On a processor at once. */

/* A thread has one row, or ROWS_EACH. It asks for what those will read before it works on any. */
template <typename Args, int64_t (*ROW)(const Args *, int64_t), int UNROLLED, typename Use>
DEVICE_FN void run_tile(const Args &args, int64_t tile, int each, Use use) {
  const int64_t rows = args.job.rows, first = tile * each * TEXT_THREADS + threadIdx.x;
  if (each > 1) prefetch_for(args, first);
#pragma unroll UNROLLED
  for (int i = 0; i < ROWS_EACH; i++) {
    if (i == 1 && each == 1) break;
    const int64_t row = first + i * TEXT_THREADS, result = row < rows ? ROW(&args, row) : 0;
    if (row < rows) use(row, result);
    if (!args.job.bits) continue;
    const unsigned word = __ballot_sync(ALL_LANES, result > 0);
    if (lane_id() == 0 && (row & ~63LL) < rows) ((unsigned *)args.job.bits)[row >> 5] = word;
  }
}

template <typename Args, int64_t (*ROW)(const Args *, int64_t)>
static __global__ void __launch_bounds__(TEXT_THREADS, TEXT_BLOCKS)
    read_bounds_kernel(IN_PLACE Args args, int each) {
  run_tile<Args, ROW, ROWS_EACH>(args, blockIdx.x, each, [](int64_t, int64_t) {});
}

template <typename Args, int64_t (*ROW)(const Args *, int64_t)>
static __global__ void __launch_bounds__(TEXT_THREADS, TEXT_BLOCKS)
    measure_kernel(IN_PLACE Args args, int each, int64_t tiles, const tally counts) {
  int64_t zeros = 0, total = 0;
#pragma unroll 1
  for (int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x)
    run_tile<Args, ROW, 1>(args, tile, each, [&](int64_t row, int64_t result) {
      total += max_i64(result, 0);
      zeros += result <= 0;
      if (result < 0 && args.job.fault) tally_lowest(counts, ROW_FIRST_FAULT, row);
    });
  if (args.job.zeros) tally_add(counts, ROW_ZEROS, zeros);
  if (args.job.total) tally_add(counts, ROW_TOTAL, total);
  tally_publish(counts);
}

template <typename Args, int64_t (*ROW)(const Args *, int64_t), bool COUNTS>
static cln_status launch_each(call_scope *call, const void *jobs, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    const Args &args = ((const Args *)jobs)[i];
    /* Rows too few to fill the device are done sooner with a thread each. */
    const bool many = call->context->forced.tiny_tiles ||
                      args.job.rows > gpu_of(call)->processors * 2 * TEXT_BLOCKS * TEXT_THREADS;
    const int each = many ? ROWS_EACH : 1;
    const int64_t tiles = ceil_div(args.job.rows, each * TEXT_THREADS);
    if constexpr (COUNTS) {
      tally counts = {};
      dim3 unused;
      TRY(plan_rows(call, &args, sizeof args, 1, &counts, &unused));
      TRY(launch(call, measure_kernel<Args, ROW>, blocks_for(call, tiles, 16), TEXT_THREADS, 0,
                 args, each, tiles, counts));
    } else if (tiles) {
      TRY(launch(call, read_bounds_kernel<Args, ROW>, (unsigned)tiles, TEXT_THREADS, 0, args,
                 each));
    }
  }
  return CLN_OK;
}

#define DEFINE_LAUNCHER(name, counts)                                             \
  cln_status gpu_rows_##name(call_scope *call, const void *jobs, int64_t count) { \
    return launch_each<name##_args, name##_row, counts>(call, jobs, count);       \
  }
#define DEFINE_READER(name) DEFINE_LAUNCHER(name, false)
#define DEFINE_MEASURER(name) DEFINE_LAUNCHER(name, true)

BOUND_READERS(DEFINE_READER)
ROW_MEASURERS(DEFINE_MEASURER)
