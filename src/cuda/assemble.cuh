/* Writes new text from pieces that lie anywhere, through a window of shared memory for each warp.
 *
 * Rows are taken in groups of 32. Most warps own a few groups, and write those that are small. If
 * a group's rows are all short, each lane copies its own. The other warps share the large groups by
 * bytes, a stint each. There a lane fills a vector of the window from the piece that holds its
 * first byte, and then adds the head of its own piece. */
#ifndef CLN_CUDA_ASSEMBLE_CUH
#define CLN_CUDA_ASSEMBLE_CUH

#include "cuda/shares.cuh"
#include "cuda/text.cuh"

constexpr int ASSEMBLE_WARPS = TEXT_THREADS / WARP;
constexpr int VECTOR_BYTES = 16, WINDOW_BYTES = WARP * VECTOR_BYTES;
constexpr int SMALL_GROUP = 2048, SHORT_ROW = 128, SHORT_PIECE = SMALL_GROUP / WARP;
static_assert(SHORT_ROW + VECTOR_BYTES <= REPEAT_SLACK);

/* Offsets start at 0, and `bytes` is aligned to a vector. */
struct new_text {
  const void *offsets;
  uint8_t *bytes;
  int64_t rows;
  int32_t offset_width;
  int32_t stint;         /* Counted in bytes, and one for each row. */
  unsigned stint_blocks; /* The first blocks. */
  int32_t groups_each;   /* For each warp of the others. */
};

/* Shares out the work, and gives the number of blocks. */
static inline int64_t plan_assembly(const call_scope *call, new_text *text, int64_t bytes) {
  const bool tiny = call->context->forced.tiny_tiles;
  const int64_t work = bytes + text->rows, groups = ceil_div(text->rows, WARP);
  const int64_t resident = gpu_of(call)->processors * 4 * ASSEMBLE_WARPS;
  /* Among short rows most stints find nothing to do, so they are few. */
  const int64_t even = ceil_div(work, bytes > 32 * text->rows ? 4 * resident : resident);
  text->stint = tiny ? 100 : (int)max_i64(768, min_i64(even, 32768));
  text->stint_blocks =
      bytes > SMALL_GROUP ? (unsigned)ceil_div(work, (int64_t)text->stint * ASSEMBLE_WARPS) : 0;
  text->groups_each = tiny || groups > ROWS_EACH * resident ? ROWS_EACH : 1;
  return text->stint_blocks + ceil_div(groups, text->groups_each * ASSEMBLE_WARPS);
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
  __shared__ ulonglong2 windows[ASSEMBLE_WARPS][SMALL_GROUP / VECTOR_BYTES + 1];
  return windows[threadIdx.x / WARP];
}

/* Stores what copy_short has put in the window for the `size` bytes from `out`. */
DEVICE_FN void store_short_pieces(uint8_t *out, int size) {
  const int begin = (int)((uintptr_t)out % VECTOR_BYTES);
  __syncwarp();
  flush_window((const uint8_t *)warp_window(), begin, begin + size, out - begin);
  __syncwarp();
}

/* Writes each lane's piece, less its first `skipped` bytes and cut to `size`, from `out` onwards.
 */
template <bool REPEATS>
DEVICE_FN void write_pieces(const text_piece &source, int64_t skipped, int size, uint8_t *out) {
  ulonglong2 *window = warp_window();
  const int lane = lane_id(), begin = (int)((uintptr_t)out % VECTOR_BYTES);
  const int own_end = begin + warp_running_sum(size), own_start = own_end - size;
  const int end = __shfl_sync(ALL_LANES, own_end, WARP - 1);
  const uint8_t *from = REPEATS ? piece_byte(&source, skipped) : source.data + skipped;
  if (__all_sync(ALL_LANES, size <= SHORT_PIECE)) {
    copy_short(from, size, source.limit, (uint8_t *)window, own_start);
    store_short_pieces(out, end - begin);
    return;
  }
  out -= begin;

  const int head = min(size, -own_start & (VECTOR_BYTES - 1));
  const ulonglong2 own_head =
      head ? load_placed(from, own_start % VECTOR_BYTES, head, source.limit) : ulonglong2{};
  const unsigned repeating = REPEATS ? __ballot_sync(ALL_LANES, source.repeats) : 0;
  for (int base = 0; base < end; base += WINDOW_BYTES) {
    const int at = base + lane * VECTOR_BYTES;
    int holder = 0;
    for (int step = WARP / 2; step; step /= 2)
      if (__shfl_sync(ALL_LANES, own_end, holder + step - 1) <= at) holder += step;
    const auto held = [&](auto value) {
      return (decltype(value))__shfl_sync(ALL_LANES, (int64_t)value, holder);
    };
    const int count = min(VECTOR_BYTES, __shfl_sync(ALL_LANES, own_end, holder) - at);
    const text_piece piece = {held(source.data), REPEATS ? held(source.limit) : source.limit, 0,
                              REPEATS && (repeating >> holder & 1)};
    const int64_t done = held(skipped - own_start) + at;
    window[lane] = at >= begin && count > 0
                       ? load_placed(piece_byte(&piece, done), 0, count, piece.limit)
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
}

/* Where a row starts, or the text ends. */
DEVICE_FN int64_t offset_of(const new_text &text, int64_t row) {
  return load_index(text.offsets, text.offset_width, min_i64(row, text.rows));
}

/* Writes what the group of rows from `first` has of bytes `from` to `to`, which must be some. A
 * lane takes a piece. Its own row lies from `start` to `end`. */
template <int KIND, typename Source>
DEVICE_FN void write_range(const new_text &text, const Source &source, int64_t first, int64_t start,
                           int64_t end, int64_t from, int64_t to) {
  const unsigned filled = __ballot_sync(ALL_LANES, max_i64(start, from) < min_i64(end, to));
  const unsigned count = piece_count(KIND, &source), last = (WARP - __clz(filled)) * count;
  int64_t next = __shfl_sync(ALL_LANES, start, __ffs(filled) - 1);
#pragma unroll 1
  for (unsigned base = (__ffs(filled) - 1) * count; base < last; base += WARP) {
    const unsigned index = base + lane_id(), own = index / count;
    const int64_t size = __shfl_sync(ALL_LANES, end - start, own % WARP);
    text_piece piece = {};
    if (index < last && filled >> own & 1) {
      const row_plan plan = plan_row(KIND, &source, first + own, size);
      piece = piece_of(KIND, &source, &plan, (int)(index - own * count));
    }
    if constexpr (KIND == SOURCE_SPANS) piece.limit = source.limit;
    const int64_t piece_end = next + warp_running_sum(piece.size);
    const int64_t skipped = max_i64(0, from - (piece_end - piece.size));
    const int kept = (int)max_i64(0, piece.size - skipped - max_i64(0, piece_end - to));
    uint8_t *out = text.bytes + max_i64(next, from);
    next = __shfl_sync(ALL_LANES, piece_end, WARP - 1);
    write_pieces<KIND != SOURCE_SPANS>(piece, skipped, kept, out);
    if constexpr (KIND == SOURCE_SPANS) return;
  }
}

/* A lane copies its own row of `size` bytes to byte `at` of the window. */
template <int KIND, typename Source>
DEVICE_FN void copy_short_row(const Source &source, int64_t row, int size, int at) {
  const row_plan plan = plan_row(KIND, &source, row, size);
  const auto copy = [&](int index) {
    const text_piece piece = piece_of(KIND, &source, &plan, index);
    if ((int)piece.size)
      copy_short(piece.data, (int)piece.size, piece.limit, (uint8_t *)warp_window(), at);
    at += (int)piece.size;
  };
#pragma unroll(KIND == SOURCE_PARTS ? 1 : 4)
  for (int index = 0; index < piece_count(KIND, &source); index++) copy(index);
}

template <int KIND, typename Source>
DEVICE_FN void write_small_group(const new_text &text, const Source &source, int64_t first) {
  const int64_t row = first + lane_id(), start = offset_of(text, row),
                end = offset_of(text, row + 1);
  const int64_t from = __shfl_sync(ALL_LANES, start, 0), to = __shfl_sync(ALL_LANES, end, WARP - 1);
  if (from == to || to - from > SMALL_GROUP) return;
  const int size = (int)(end - start);
  if (__any_sync(ALL_LANES, size > SHORT_ROW)) {
    write_range<KIND>(text, source, first, start, end, from, to);
    return;
  }
  if (size)
    copy_short_row<KIND>(source, row, size, (int)(start - from) + (int)(from & (VECTOR_BYTES - 1)));
  store_short_pieces(text.bytes + from, (int)(to - from));
}

/* A byte's place is its position plus the first row of its group. Writes those of large groups
 * whose places are in the stint. A lane looks at a group. */
template <int KIND, typename Source>
DEVICE_FN void write_stint(const new_text &text, const Source &source, int64_t place) {
  const int64_t holder =
      warp_row_of_position(text.offsets, text.offset_width, 0, text.rows - 1, place, 1);
#pragma unroll 1
  for (int64_t first = holder & -WARP;; first += WARP) {
    const int64_t own = first + lane_id() * WARP, start = offset_of(text, own),
                  end = offset_of(text, own + WARP);
    const bool reached = own < text.rows && start + own < place + text.stint;
    const unsigned large =
        __ballot_sync(ALL_LANES, reached && end - start > SMALL_GROUP && end + own > place);
    if (!large && !__all_sync(ALL_LANES, reached)) return;
    first += (large ? __ffs(large) - 1 : WARP - 1) * WARP;
    if (large)
      write_range<KIND>(text, source, first, offset_of(text, first + lane_id()),
                        offset_of(text, first + lane_id() + 1), place - first,
                        place - first + text.stint);
  }
}

/* `block` counts from the text's first. `fetch(row)` asks for what a lane's rows will read. */
template <int KIND, typename Source, typename Fetch>
DEVICE_FN void assemble(const new_text &text, const Source &source, unsigned block, Fetch fetch) {
  const int warp = (int)threadIdx.x / WARP;
  if (block < text.stint_blocks) {
    write_stint<KIND>(text, source, ((int64_t)block * ASSEMBLE_WARPS + warp) * text.stint);
    return;
  }
  const int rows_each = text.groups_each * WARP;
  const int64_t first = ((int64_t)(block - text.stint_blocks) * ASSEMBLE_WARPS + warp) * rows_each;
  if (first >= text.rows) return;
  if (text.groups_each > 1) {
    prefetch((const char *)text.offsets +
             min_i64(first + (lane_id() + 1) * ROWS_EACH, text.rows) * text.offset_width);
    fetch(first + lane_id());
  }
#pragma unroll 1
  for (int done = 0; done < rows_each; done += WARP)
    write_small_group<KIND>(text, source, first + done);
}

#endif
