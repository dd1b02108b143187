/* The passes over a string column's bytes. None of them looks at where rows start. */
#include "cuda/launch.cuh"
#include "text_backend.h"
#include "unicode_data.h"

constexpr int THREADS = 256;
constexpr int UNIT = 16; /* Bytes in a vector. */

/* ---- Marking ---- */

/* Whether every other block has stored its results. The whole block calls it. */
DEVICE_FN bool is_last_block(const tally &counts) {
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc((unsigned *)&counts.cells[counts.count], gridDim.x - 1) == gridDim.x - 1;
    if (last) __threadfence();
  }
  return __syncthreads_or(last);
}

/* Replaces each tile's weight by the sum of those before it, and gives the sum of all. */
DEVICE_FN int64_t sum_tiles(int64_t *tiles) {
  constexpr int EACH = 8;
  int64_t carried = 0;
  for (unsigned first = threadIdx.x * EACH; first - threadIdx.x * EACH < gridDim.x;
       first += THREADS * EACH) {
    int64_t weights[EACH], own = 0, all;
#pragma unroll
    for (int i = 0; i < EACH; i++)
      own += weights[i] = first + i < gridDim.x ? __ldcg((long long *)tiles + first + i) : 0;
    int64_t before = carried + block_sum_before(own, &all);
#pragma unroll
    for (int i = 0; i < EACH; before += weights[i++])
      if (first + i < gridDim.x) tiles[first + i] = before;
    carried += all;
  }
  return carried;
}

/* A thread owns a word, so 64 bytes, at a time, and a block owns a tile of the sums. */
template <int RULE, typename Weight>
static __global__ void __launch_bounds__(THREADS, 4)
    mark_kernel(IN_PLACE mark_job job, const tally counts) {
  const word_sums &sums = job.edits.marks.sums;
  const int64_t first = (int64_t)blockIdx.x << sums.shift;
  const int words = (int)min_i64(1LL << sums.shift, text_words(&job.edits.text) - first);
  Weight carried = 0;
#pragma unroll 1
  for (int base = 0; base < words; base += THREADS) {
    const int own = base + (int)threadIdx.x;
    const Weight weight = own < words ? (Weight)mark_word(RULE, &job, first + own) : 0;
    if (!sums.within) continue;
    Weight all;
    const Weight before = carried + block_sum_before(weight, &all);
    if (own < words) store_integer(sums.within, sums.width, first + own, (uint64_t)before);
    carried += all;
  }
  if (!sums.within) return;
  if (threadIdx.x == 0) sums.tiles[blockIdx.x] = carried;
  if (!is_last_block(counts)) return;
  const int64_t total = sum_tiles(sums.tiles);
  if (threadIdx.x == 0) counts.host[0] = total;
}

static cln_status mark(call_scope *call, const mark_job *job, int64_t *total) {
  const word_sums &sums = job->edits.marks.sums;
  tally counts = {};
  if (sums.within) {
    TRY(tally_open(call, 1, &counts));
    TRY(tally_deliver(call, &counts, 0, 1, total));
  }
#define RULE_KERNEL(name) mark_kernel<name, int32_t>,
  static constexpr void (*kernels[])(mark_job, tally) = {MARK_RULES(RULE_KERNEL)};
#undef RULE_KERNEL
  const auto kernel = sums.width == 8 ? mark_kernel<MARK_WEIGHED, int64_t> : kernels[job->rule];
  const unsigned tiles = (unsigned)ceil_div(text_words(&job->edits.text), 1LL << sums.shift);
  return launch(call, kernel, tiles, THREADS, 0, *job, counts);
}

/* ---- Rewriting ---- */

constexpr int ROUNDS = 4;
constexpr int WARP_BYTES = ROUNDS * WARP * UNIT;
constexpr int WINDOW_BYTES = 2 * WARP_BYTES;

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

/* Stores byte i of `unit` at `to[i]`, for each i from `from` and before `stop`. */
DEVICE_FN void store_run(uint8_t *to, const uint4 &unit, int from, int stop) {
  const uint32_t quads[] = {unit.x, unit.y, unit.z, unit.w}, run = (1U << stop) - (1U << from);
#pragma unroll
  for (int i = 0; i < UNIT; i++)
    if (run >> i & 1) to[i] = (uint8_t)(quads[i / 4] >> (8 * (i % 4)));
}

/* Writes what the unit at `at` becomes into a window that starts at output position `origin`. */
template <int KIND>
DEVICE_FN void rewrite_unit(const text_edits &edits, int64_t at, const uint4 &unit, uint8_t *window,
                            int64_t origin) {
  unsigned marks = ((const uint16_t *)edits.marks.words)[at / UNIT];
  const edit_cursor cursor = cursor_at(KIND, &edits, at);
  const int size = (int)min_i64(UNIT, edits.text.end - at);
  int read = (int)(cursor.read - at), write = (int)(cursor.write - origin);
  while (read < size) {
    const int stop = marks ? __ffs(marks) - 1 : size;
    store_run(window + (write - read), unit, read, stop);
    if (!marks) break;
    const text_edit edit = edit_at(KIND, &edits, at + stop);
    write += stop - read;
    write_constant(window + write, &edit.inserted);
    write += (int)edit.inserted.size;
    read = stop + (int)edit.removed;
    marks &= marks - 1;
  }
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

/* A warp owns WARP_BYTES of the input. Its lanes scatter a vector each into a window of shared
 * memory, which then leaves in aligned vectors. Text that outgrows `room` is written directly. */
template <int KIND>
static __global__ void __launch_bounds__(THREADS, KIND == EDIT_SAME ? 5 : 4)
    rewrite_kernel(IN_PLACE text_edits edits, uint8_t *out, int room) {
  __shared__ __align__(UNIT) uint8_t windows[THREADS / WARP][WINDOW_BYTES];
  uint8_t *window = windows[threadIdx.x / WARP];
  const int64_t first = ((int64_t)blockIdx.x * (THREADS / WARP) + threadIdx.x / WARP) * WARP_BYTES;
  if (first >= edits.text.end) return;

  uint4 units[ROUNDS];
#pragma unroll
  for (int round = 0; round < ROUNDS; round++)
    units[round] =
        load_unit(edits.text.bytes, first + (round * WARP + lane_id()) * UNIT, edits.text.end);
  const int64_t bound = cursor_at(KIND, &edits, first + (lane_id() ? WARP_BYTES : 0)).write;
  const int64_t from = __shfl_sync(ALL_LANES, bound, 0), to = __shfl_sync(ALL_LANES, bound, 1),
                origin = from & -UNIT;
  if (to - origin > room) {
    const int64_t word = first / BLOCK_BYTES + lane_id();
    if (word < text_words(&edits.text)) rewrite_words(KIND, &edits, word, word + 1, out);
    return;
  }
#pragma unroll
  for (int round = 0; round < ROUNDS; round++) {
    const int64_t at = first + (round * WARP + lane_id()) * UNIT;
    if (at < edits.text.end) rewrite_unit<KIND>(edits, at, units[round], window, origin);
  }
  __syncwarp();
  flush_window(window, (int)(from - origin), (int)(to - origin), out + origin);
}

static cln_status rewrite(call_scope *call, const text_edits *edits, uint8_t *out) {
  if (!edits->text.end) return CLN_OK;
  static constexpr void (*kernels[])(text_edits, uint8_t *, int) = {
      rewrite_kernel<EDIT_SAME>, rewrite_kernel<EDIT_TARGETS>, rewrite_kernel<EDIT_CASE>};
  const int room = call->context->forced.tiny_tiles ? 256 : WINDOW_BYTES;
  return launch(call, kernels[edits->kind],
                (unsigned)ceil_div(edits->text.end, THREADS / WARP * WARP_BYTES), THREADS, 0,
                *edits, out, room);
}

/* ---- Case ---- */

/* A thread owns ROUNDS vectors. `out` is padded to a whole one. */
static __global__ void __launch_bounds__(THREADS)
    flip_kernel(const uint8_t *bytes, int64_t size, uint8_t letter, uint8_t *out,
                const tally counts) {
  uint32_t seen = 0;
  for (int64_t first = ((int64_t)blockIdx.x * ROUNDS * THREADS + threadIdx.x) * UNIT; first < size;
       first += (int64_t)gridDim.x * ROUNDS * THREADS * UNIT) {
    uint4 units[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
      units[round] = load_unit(bytes, first + round * THREADS * UNIT, size);
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
      const uint4 unit = units[round];
      const int64_t at = first + round * THREADS * UNIT;
      seen |= unit.x | unit.y | unit.z | unit.w;
      if (at < size)
        *(uint4 *)(out + at) =
            make_uint4(quad_flip_case(unit.x, letter), quad_flip_case(unit.y, letter),
                       quad_flip_case(unit.z, letter), quad_flip_case(unit.w, letter));
    }
  }
  tally_add(counts, 0, (seen & EACH_BYTE(0x80)) != 0);
  tally_publish(counts);
}

static cln_status flip_ascii(call_scope *call, const uint8_t *bytes, int64_t size, uint8_t first,
                             uint8_t *out, int64_t *beyond_ascii) {
  tally counts = {};
  TRY(tally_open(call, 1, &counts));
  TRY(tally_deliver(call, &counts, 0, 1, beyond_ascii));
  return launch(call, flip_kernel, blocks_for(call, ceil_div(size, ROUNDS * THREADS * UNIT), 32),
                THREADS, 0, bytes, size, first, out, counts);
}

static __device__ const unicode_tables device_tables = UNICODE_DATA;

static cln_status unicode(const unicode_tables **out) {
  return gpu_status(cudaGetSymbolAddress((void **)out, device_tables));
}

const text_backend cuda_text_backend = {mark, rewrite, flip_ascii, unicode, UNIT, 8, 32};
