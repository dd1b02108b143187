/* Writes new text from pieces that lie anywhere. The work is measured in bytes plus ROW_WEIGHT for
 * each row, so a warp's stint takes about as long whatever the rows' lengths.
 *
 * A warp takes 32 pieces at a time, one to a lane, and writes their bytes through a window of
 * shared memory. If all are short, each lane copies its own. If not, each lane fills a vector of
 * the window from the piece that holds its first byte, and then adds the head of its own piece. */
#ifndef CLN_CUDA_ASSEMBLE_CUH
#define CLN_CUDA_ASSEMBLE_CUH

#include "cuda/shares.cuh"
#include "row/text/build_kernels.h"

constexpr int ASSEMBLE_THREADS = 256, ASSEMBLE_WARPS = ASSEMBLE_THREADS / WARP;
constexpr int VECTOR_BYTES = 16, WINDOW_BYTES = WARP * VECTOR_BYTES, ROW_WEIGHT = 8;
constexpr int SHORT_PIECE = 60;

/* Offsets start at 0, and `bytes` is aligned to a vector. */
struct new_text {
  const void *offsets;
  uint8_t *bytes;
  int64_t rows;
  int32_t offset_width;
  int32_t stint;
};

struct placed_piece {
  part_bytes source;
  int64_t row, start;
};

/* Sets the stint, and gives the number of blocks. Long stints spare searches. */
static inline int64_t plan_stints(const call_scope *call, new_text *text, int64_t bytes) {
  const int64_t work = bytes + ROW_WEIGHT * text->rows;
  const int64_t even = work / (gpu_of(call)->processors * 256);
  text->stint = call->context->forced.tiny_tiles ? 100 : (int)max_i64(768, min_i64(even, 16384));
  return ceil_div(work, (int64_t)text->stint * ASSEMBLE_WARPS);
}

DEVICE_FN uint64_t bytes_below(int count) { return low_bits(8 * max(0, min(count, 8))); }

/* A vector with `count` bytes from `from` at its byte `at`, and zeros elsewhere. */
DEVICE_FN ulonglong2 load_placed(const uint8_t *from, int at, int count, const uint8_t *limit) {
  const int lead = (int)(((uintptr_t)from - at) & 7), first = lead + at, end = first + count;
  const uint8_t *aligned = from - first;
  uint64_t words[3] = {};
  if (from + count + 7 <= limit) {
#pragma unroll
    for (int i = 0; i < 3; i++)
      if (8 * i < end && 8 * i + 8 > first) words[i] = __ldg((const uint64_t *)aligned + i);
  } else {
#pragma unroll 1
    for (int byte = first; byte < end; byte++) {
      const uint64_t placed = (uint64_t)aligned[byte] << 8 * (byte & 7);
#pragma unroll
      for (int i = 0; i < 3; i++) words[i] |= byte / 8 == i ? placed : 0;
    }
  }
  const auto joined = [&](int i) {
    return (words[i] >> 8 * lead | words[i + 1] << 1 << (63 - 8 * lead)) &
           bytes_below(at + count - 8 * i) & ~bytes_below(at - 8 * i);
  };
  return make_ulonglong2(joined(0), joined(1));
}

/* Copies a short piece to byte `at` of the window: whole words, and single bytes at both ends. */
DEVICE_FN void copy_short(const uint8_t *from, int size, const uint8_t *limit, uint8_t *window,
                          int at) {
  if (from + size + 4 > limit) {
#pragma unroll 1
    for (int i = 0; i < size; i++) window[at + i] = from[i];
    return;
  }

  const int head = min(size, -at & 3), quads = (size - head) / 4, tail = head + 4 * quads;
  const int skew = (int)((uintptr_t)from + head) & 3;
  const unsigned *source = (const unsigned *)(from + head - skew);
  unsigned *target = (unsigned *)(window + at + head);
  uint8_t ends[6];
#pragma unroll
  for (int i = 0; i < 3; i++) {
    if (i < head) ends[i] = __ldg(from + i);
    if (tail + i < size) ends[3 + i] = __ldg(from + tail + i);
  }
  unsigned words[5];
  if (quads) words[4] = __ldg(source);
  for (int left = quads; left > 0; left -= 4, source += 4, target += 4) {
    words[0] = words[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
      if (i < left) words[i + 1] = __ldg(source + i + 1);
#pragma unroll
    for (int i = 0; i < 4; i++)
      if (i < left) target[i] = __funnelshift_r(words[i], words[i + 1], 8 * skew);
  }
#pragma unroll
  for (int i = 0; i < 3; i++) {
    if (i < head) window[at + i] = ends[i];
    if (tail + i < size) window[at + tail + i] = ends[3 + i];
  }
}

/* Stores the bytes from `begin` to `end` that a window of one vector a lane has, from `base` on. */
DEVICE_FN void store_window(const ulonglong2 *window, int base, int begin, int end, uint8_t *out) {
  const int lane = lane_id(), at = base + lane * VECTOR_BYTES;
  if (at >= begin && at + VECTOR_BYTES <= end) *(ulonglong2 *)(out + at) = window[lane];
  /* The first and last vectors are shared with other warps, so half a warp stores each. */
  const int edge = (lane < VECTOR_BYTES ? 0 : end & -VECTOR_BYTES) + lane % VECTOR_BYTES;
  if ((unsigned)(edge - base) < WINDOW_BYTES && edge >= begin && edge < end &&
      (begin || lane >= VECTOR_BYTES))
    out[edge] = ((const uint8_t *)window)[edge - base];
}

DEVICE_FN ulonglong2 *warp_window() {
  __shared__ ulonglong2 windows[ASSEMBLE_WARPS][WARP * SHORT_PIECE / VECTOR_BYTES + 1];
  return windows[threadIdx.x / WARP];
}

/* Stores what copy_short has put in the window for the `size` bytes from `out`. */
DEVICE_FN void store_short_pieces(uint8_t *out, int size) {
  const int begin = (int)((uintptr_t)out % VECTOR_BYTES);
  __syncwarp();
#pragma unroll 1
  for (int base = 0; base < begin + size; base += WINDOW_BYTES)
    store_window(warp_window() + base / VECTOR_BYTES, base, begin, begin + size, out - begin);
  __syncwarp();
}

/* Writes each lane's piece, less its first `skipped` bytes and cut to `size`, from `out` onwards.
 * Gives their total size. */
template <bool REPEATS>
DEVICE_FN int write_pieces(const part_bytes &source, int64_t skipped, int size, uint8_t *out) {
  ulonglong2 *window = warp_window();
  const int lane = lane_id(), begin = (int)((uintptr_t)out % VECTOR_BYTES);
  const int own_end = begin + warp_running_sum(size), own_start = own_end - size;
  const int end = __shfl_sync(ALL_LANES, own_end, WARP - 1);
  const uint8_t *from = REPEATS ? part_byte(&source, skipped) : source.data + skipped;
  if (__all_sync(ALL_LANES, size <= SHORT_PIECE)) {
    copy_short(from, size, source.limit, (uint8_t *)window, own_start);
    store_short_pieces(out, end - begin);
    return end - begin;
  }
  out -= begin;

  const int head = min(size, -own_start & (VECTOR_BYTES - 1));
  const ulonglong2 own_head =
      head ? load_placed(from, own_start % VECTOR_BYTES, head, source.limit) : ulonglong2{};
  for (int base = 0; base < end; base += WINDOW_BYTES) {
    const int at = base + lane * VECTOR_BYTES;
    int holder = 0;
    for (int step = WARP / 2; step; step /= 2)
      if (__shfl_sync(ALL_LANES, own_end, holder + step - 1) <= at) holder += step;
    const auto held = [&](auto value) {
      return (decltype(value))__shfl_sync(ALL_LANES, (int64_t)value, holder);
    };
    const int count = min(VECTOR_BYTES, __shfl_sync(ALL_LANES, own_end, holder) - at);
    const part_bytes piece = {held(source.data), REPEATS ? held(source.limit) : source.limit, 0,
                              REPEATS ? held(source.period) : 0};
    const int64_t done = held(skipped - own_start) + at;
    window[lane] = at >= begin && count > 0
                       ? load_placed(part_byte(&piece, done), 0, count, piece.limit)
                       : ulonglong2{};
    __syncwarp();
    if (head && (unsigned)(own_start - base) < WINDOW_BYTES) {
      unsigned *quads = (unsigned *)&window[(own_start - base) / VECTOR_BYTES];
#pragma unroll
      for (int i = 0; i < 4; i++)
        if (const unsigned quad = (unsigned)((i < 2 ? own_head.x : own_head.y) >> i % 2 * 32))
          atomicOr(&quads[i], quad);
    }
    __syncwarp();
    store_window(window, base, begin, end, out);
    __syncwarp();
  }
  return end - begin;
}

/* A warp's work: the bytes whose position, plus ROW_WEIGHT times their row, is in a range. */
struct text_stint {
  int64_t first, last;
  int64_t row;      /* The first. */
  int64_t position; /* Of the next byte to write. */

  __device__ text_stint(const new_text &text, int64_t index)
      : first(index * text.stint), last(first + text.stint) {
    row =
        warp_row_of_position(text.offsets, text.offset_width, 0, text.rows - 1, first, ROW_WEIGHT);
    position =
        min_i64(first - ROW_WEIGHT * row, load_index(text.offsets, text.offset_width, row + 1));
  }

  /* How many of `size` bytes from `start` are the stint's, after the first `*skipped`. */
  __device__ int clip(int64_t own_row, int64_t start, int64_t size, int64_t *skipped) const {
    const int64_t place = start + ROW_WEIGHT * own_row;
    *skipped = max_i64(0, first - place);
    return (int)max_i64(0, min_i64(size, last - place) - *skipped);
  }

  /* Whether work is left after the lanes' bytes, which end at `end`. */
  __device__ bool goes_on(const new_text &text, int64_t own_row, int64_t end) const {
    return __all_sync(ALL_LANES, own_row < text.rows && end + ROW_WEIGHT * own_row < last);
  }

  /* Writes what the stint has of each lane's piece, and says whether any later piece may count.
   * Past the end, a piece has no bytes and a row of `rows` or more. */
  template <bool REPEATS> __device__ bool write(const new_text &text, const placed_piece &piece) {
    int64_t skipped;
    const int size = clip(piece.row, piece.start, piece.source.size, &skipped);
    position += write_pieces<REPEATS>(piece.source, skipped, size, text.bytes + position);
    return goes_on(text, piece.row, piece.start + piece.source.size);
  }
};

#endif
