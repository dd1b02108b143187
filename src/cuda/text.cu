/* The passes over a string column's bytes. None of them looks at where rows start. */
#include "cuda/text.cuh"
#include "unicode_data.h"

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
       first += TEXT_THREADS * EACH) {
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
static __global__ void __launch_bounds__(TEXT_THREADS, RULE == MARK_TARGET ? 6 : 4)
    mark_kernel(IN_PLACE mark_job job, const tally counts) {
  const word_sums &sums = job.edits.marks.sums;
  const int64_t first = (int64_t)blockIdx.x << sums.shift;
  const int words = (int)min_i64(1LL << sums.shift, text_words(&job.edits.text) - first);
  Weight carried = 0;
#pragma unroll 1
  for (int base = 0; base < words; base += TEXT_THREADS) {
    const int own = base + (int)threadIdx.x;
    const Weight weight = own < words ? (Weight)mark_word(RULE, &job, first + own) : 0;
    if (job.summary) {
      const unsigned marked = __ballot_sync(ALL_LANES, weight > 0);
      if (lane_id() == 0 && own < words) ((unsigned *)job.summary)[(first + own) >> 5] = marked;
    }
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
  return launch(call, kernel, tiles, TEXT_THREADS, 0, *job, counts);
}

/* ---- Case ---- */

/* A thread owns ROUNDS vectors. `out` is padded to a whole one. */
static __global__ void __launch_bounds__(TEXT_THREADS)
    flip_kernel(const uint8_t *bytes, int64_t size, uint8_t letter, uint8_t *out,
                const tally counts) {
  uint32_t seen = 0;
  for (int64_t first = ((int64_t)blockIdx.x * ROUNDS * TEXT_THREADS + threadIdx.x) * UNIT;
       first < size; first += (int64_t)gridDim.x * ROUNDS * TEXT_THREADS * UNIT) {
    uint4 units[ROUNDS];
#pragma unroll
    for (int round = 0; round < ROUNDS; round++)
      units[round] = load_unit(bytes, first + round * TEXT_THREADS * UNIT, size);
#pragma unroll
    for (int round = 0; round < ROUNDS; round++) {
      const uint4 unit = units[round];
      const int64_t at = first + round * TEXT_THREADS * UNIT;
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
  return launch(call, flip_kernel,
                blocks_for(call, ceil_div(size, ROUNDS * TEXT_THREADS * UNIT), 32), TEXT_THREADS, 0,
                bytes, size, first, out, counts);
}

static __device__ const unicode_tables device_tables = UNICODE_DATA;

static cln_status unicode(const unicode_tables **out) {
  return gpu_status(cudaGetSymbolAddress((void **)out, device_tables));
}

const text_backend cuda_text_backend = {mark, gpu_rewrite, gpu_assemble, flip_ascii, unicode, UNIT,
                                        8,    32};
