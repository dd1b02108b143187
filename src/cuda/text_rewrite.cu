/* Writes edited text. A warp owns a stretch of the input. Its lanes take a vector each and merge
 * its runs into a window of shared memory, which then leaves in aligned vectors. The same launch
 * has further blocks for the offsets. */
#include "cuda/text.cuh"

constexpr int WARPS = TEXT_THREADS / WARP;
constexpr int WARP_BYTES = ROUNDS * WARP * UNIT;
constexpr int WINDOW_BYTES = 2 * WARP_BYTES;

struct rewrite_plan {
  unsigned row_blocks; /* The first blocks, which write offsets. */
  int stretch;         /* Bytes for each warp: whole rounds, up to WARP_BYTES. */
  int window_room;
};

/* Merges bytes into a window that starts as zeros, at any position. Zero bytes change nothing, so
 * whole words serve, where byte stores would be four times as many and as prone to conflicts. */
template <int COUNT>
DEVICE_FN void merge(uint32_t *window, int at, const uint32_t (&quads)[COUNT]) {
#pragma unroll
  for (int i = 0; i <= COUNT; i++) {
    const uint32_t quad = __funnelshift_l(i ? quads[i - 1] : 0, i < COUNT ? quads[i] : 0, 8 * at);
    if (quad) atomicOr(window + (at >> 2) + i, quad);
  }
}

/* Merges byte i of `unit` at `at + i`, for each i from `from` and before `stop`. */
DEVICE_FN void merge_run(uint32_t *window, int at, const uint4 &unit, int from, int stop) {
  uint32_t quads[] = {unit.x, unit.y, unit.z, unit.w};
#pragma unroll
  for (int i = 0; i < 4; i++)
    quads[i] &= __funnelshift_lc(0, ~0U, max(8 * from - 32 * i, 0)) &
                ~__funnelshift_lc(0, ~0U, max(8 * stop - 32 * i, 0));
  merge(window, at, quads);
}

DEVICE_FN void merge_constant(uint32_t *window, int at, const text_constant &constant) {
  const int size = (int)constant.size;
  uint64_t word = constant.head;
  for (int done = 0; done < size;) {
    merge(window, at + done, {(uint32_t)word, (uint32_t)(word >> 32)});
    done += 8;
    if (done < size) word = span_word({constant.bytes, size, constant.bytes + size}, done);
  }
}

/* A bitmap's bits for the unit at `at`. */
DEVICE_FN uint32_t unit_bits(const text_edits &edits, int64_t at, const uint64_t *words) {
  return at < edits.text.end ? __ldg((const uint16_t *)words + (at >> 4)) : 0;
}

/* Where a warp stands before a round. Positions count from the start of its input. */
struct warp_cursor {
  int resume; /* The first byte that no earlier edit removes. */
  int shift;  /* From a kept byte's position to its place in the window. */
};

/* The whole warp calls this. The lane's unit is at `at`, and has `size` bytes. */
template <int KIND>
DEVICE_FN void rewrite_unit(const text_edits &edits, const edit_group &group, const uint4 &unit,
                            int at, int size, warp_cursor *warp, uint32_t *window) {
  unsigned marks = (unsigned)group.marks;
  const unsigned editing = __ballot_sync(ALL_LANES, marks);
  int read = warp->resume - at, place = warp->shift + at;
  if (editing) {
    const int growth = (int)growth_of(KIND, &edits, group), grown = warp_running_sum(growth);
    place += grown - growth;
    warp->shift += __shfl_sync(ALL_LANES, grown, WARP - 1);

    const int last = 31 - __clz(marks);
    const int reach = marks ? at + last + (int)edit_in(KIND, &edits, group, last).removed : 0;
    const unsigned earlier = editing & ((1U << lane_id()) - 1);
    const int reached = __shfl_sync(ALL_LANES, reach, 31 - __clz(earlier));
    if (earlier) read = reached - at;
    warp->resume = __shfl_sync(ALL_LANES, reach, 31 - __clz(editing));
  }
  while (read < size) {
    const int stop = marks ? __ffs(marks) - 1 : size;
    merge_run(window, place, unit, max(read, 0), stop);
    if (!marks) break;
    const text_edit edit = edit_in(KIND, &edits, group, stop);
    merge_constant(window, place + stop, edit.inserted);
    place += (int)(edit.inserted.size - edit.removed);
    read = stop + (int)edit.removed;
    marks &= marks - 1;
  }
}

/* Text that outgrows `window_room` is written directly, a word of the marks to a lane. */
template <int KIND>
DEVICE_FN void rewrite_stretch(const text_edits &edits, const edit_output &out, int64_t first,
                               uint32_t *window, const rewrite_plan &plan) {
  const int size = (int)min_i64(plan.stretch, edits.text.end - first);
  uint4 units[ROUNDS];
  uint32_t marks[ROUNDS], planes[ROUNDS];
#pragma unroll
  for (int round = 0; round < ROUNDS; round++) {
    if (round * WARP * UNIT >= size) break;
    const int64_t at = first + (round * WARP + lane_id()) * UNIT;
    units[round] = load_unit(edits.text.bytes, at, edits.text.end);
    marks[round] = unit_bits(edits, at, edits.marks.words);
    planes[round] =
        (has_plane(KIND, &edits, 0) ? unit_bits(edits, at, plane_of(&edits, 0)) : 0) |
        (has_plane(KIND, &edits, 1) ? unit_bits(edits, at, plane_of(&edits, 1)) << UNIT : 0);
  }
  const edit_cursor bound = cursor_at(KIND, &edits, first + (lane_id() ? size : 0));
  const int64_t from = __shfl_sync(ALL_LANES, bound.write, 0),
                to = __shfl_sync(ALL_LANES, bound.write, 1), origin = from & -UNIT;
  if (to > out.room) return;
  if (to - origin > plan.window_room) {
    const int64_t word = first / BLOCK_BYTES + lane_id();
    if (lane_id() * BLOCK_BYTES < size) rewrite_words(KIND, &edits, word, word + 1, out.bytes);
    return;
  }
  const int begin = (int)(from - origin), end = (int)(to - origin);
  for (int i = lane_id(); i * UNIT < end; i += WARP) ((uint4 *)window)[i] = {};
  __syncwarp();
  warp_cursor warp = {__shfl_sync(ALL_LANES, (int)(bound.read - first), 0), 0};
  warp.shift = begin - warp.resume;
#pragma unroll
  for (int round = 0; round < ROUNDS; round++) {
    if (round * WARP * UNIT >= size) break;
    const int at = (round * WARP + lane_id()) * UNIT;
    const edit_group group = {first + at, marks[round], planes[round] & 0xFFFF,
                              planes[round] >> UNIT};
    rewrite_unit<KIND>(edits, group, units[round], at, max(0, min(UNIT, size - at)), &warp, window);
  }
  __syncwarp();
  flush_window((const uint8_t *)window, begin, end, out.bytes + origin);
}

template <int KIND>
DEVICE_FN void write_offsets(const text_edits &edits, const edit_output &out, int64_t first) {
  prefetch_rows(edits.text, first, edits.rows + 1, [&](int64_t at) {
    const int64_t word = at >> 6;
    prefetch_marks(edits.marks, word);
    if (has_plane(KIND, &edits, 0)) prefetch(plane_of(&edits, 0) + word);
    if (has_plane(KIND, &edits, 1)) prefetch(plane_of(&edits, 1) + word);
  });
#pragma unroll 1
  for (int i = 0; i < ROWS_EACH; i++)
    if (first + i * TEXT_THREADS <= edits.rows)
      write_offset(KIND, &edits, &out, first + i * TEXT_THREADS);
}

template <int KIND>
static __global__ void __launch_bounds__(TEXT_THREADS,
                                         KIND == EDIT_SAME ? 5 : (KIND == EDIT_FEW ? 4 : 3))
    rewrite_kernel(IN_PLACE text_edits edits, IN_PLACE edit_output out, const rewrite_plan plan) {
  __shared__ __align__(UNIT) uint32_t windows[WARPS][WINDOW_BYTES / 4];
  if (blockIdx.x < plan.row_blocks) {
    write_offsets<KIND>(edits, out, (int64_t)blockIdx.x * ROWS_EACH * TEXT_THREADS + threadIdx.x);
    return;
  }
  const int warp = (int)threadIdx.x / WARP;
  const int64_t first = ((int64_t)(blockIdx.x - plan.row_blocks) * WARPS + warp) * plan.stretch;
  if (first < edits.text.end) rewrite_stretch<KIND>(edits, out, first, windows[warp], plan);
}

cln_status gpu_rewrite(call_scope *call, const text_edits *edits, const edit_output *out) {
  static constexpr void (*kernels[])(text_edits, edit_output, rewrite_plan) = {
      rewrite_kernel<EDIT_SAME>, rewrite_kernel<EDIT_FEW>, rewrite_kernel<EDIT_TARGETS>,
      rewrite_kernel<EDIT_CASE>};
  rewrite_plan plan = {0, WARP_BYTES, WINDOW_BYTES};
  if (out->offsets) plan.row_blocks = (unsigned)ceil_div(edits->rows + 1, ROWS_EACH * TEXT_THREADS);
  /* A text too small to fill the device is done sooner in single rounds. */
  if (call->context->forced.tiny_tiles)
    plan.window_room = WARP_BYTES / 2;
  else if (edits->text.end < (int64_t)gpu_of(call)->processors * WARPS * WARP_BYTES)
    plan.stretch = WARP * UNIT;
  const unsigned byte_blocks = (unsigned)(edits->text.end / (WARPS * plan.stretch) + 1);
  return launch(call, kernels[edits->kind], plan.row_blocks + byte_blocks, TEXT_THREADS, 0, *edits,
                *out, plan);
}
