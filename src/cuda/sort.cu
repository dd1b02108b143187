/* Sorts row numbers by their words with a radix sort, and then settles ties by merging. A merge
 * moves rows only within a run of equal words, so the words stay where they are, and a row whose
 * run does not cross the seam is copied with no comparison. */
#include <cub/device/device_radix_sort.cuh>

#include "cuda/launch.cuh"

constexpr int MERGE_THREADS = 256;

static __device__ __noinline__ bool row_precedes(const row_keys *ties, int64_t a, int64_t b) {
  const int order = keys_compare(ties, a, ties, b);
  return order ? order < 0 : a < b;
}

/* Merges neighbouring sorted blocks of `size` rows. A thread finds one row's place in the other. */
static __global__ void __launch_bounds__(MERGE_THREADS)
    merge_ties_kernel(IN_PLACE row_keys ties, const uint64_t *words, const void *from, void *to,
                      int width, int64_t size) {
  for (int64_t at = (int64_t)blockIdx.x * MERGE_THREADS + threadIdx.x; at < ties.rows;
       at += (int64_t)gridDim.x * MERGE_THREADS) {
    const int64_t row = load_index(from, width, at), seam = (at & -(2 * size)) + size;
    const bool left = at < seam;
    int64_t place = at;
    if (seam < ties.rows && words[at] == words[left ? seam : seam - 1]) {
      int64_t low = left ? seam : seam - size, high = min_i64(low + size, ties.rows);
      while (low < high) {
        const int64_t middle = (low + high) / 2;
        const bool before = words[middle] == words[at]
                                ? row_precedes(&ties, load_index(from, width, middle), row)
                                : !left;
        if (before)
          low = middle + 1;
        else
          high = middle;
      }
      place += low - seam;
    }
    store_integer(to, width, place, row);
  }
}

template <typename Index>
static cln_status sort_rows(call_scope *call, uint64_t *words, int64_t rows, int bits,
                            const row_keys *ties, Index *out) {
  cub::DoubleBuffer<uint64_t> keys(words, nullptr);
  cub::DoubleBuffer<Index> order(out, nullptr);
  TRY(call_memory(call, rows, sizeof(uint64_t), &keys.d_buffers[1]));
  TRY(call_memory(call, rows, sizeof(Index), &order.d_buffers[1]));
  const sequence_args numbering = {{rows}, 0, 1, out, sizeof(Index)};
  TRY(gpu_rows_sequence(call, &numbering, 1));
  if (bits) {
    const cudaStream_t stream = gpu_of(call)->stream;
    void *scratch = nullptr;
    size_t bytes = 0;
    GPU_TRY(
        cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, order, (Index)rows, 0, bits, stream));
    TRY(call_memory(call, (int64_t)bytes, 1, &scratch));
    call_count_launch(call);
    GPU_TRY(
        cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, order, (Index)rows, 0, bits, stream));
    call_free(call, scratch);
  }
  for (int64_t size = 1; ties && size < rows; size *= 2, order.selector ^= 1)
    TRY(launch(call, merge_ties_kernel, blocks_for(call, ceil_div(rows, MERGE_THREADS), 64),
               MERGE_THREADS, 0, *ties, keys.Current(), order.Current(), order.Alternate(),
               (int)sizeof(Index), size));
  const piece_job copy = {order.Current(), out, 0, 0, rows * (int64_t)sizeof(Index)};
  if (order.Current() != out) TRY(gpu_copy_pieces(call, &copy, 1));
  call_free(call, keys.d_buffers[1]);
  call_free(call, order.d_buffers[1]);
  return CLN_OK;
}

cln_status gpu_sort(call_scope *call, uint64_t *words, int64_t rows, int bits, const row_keys *ties,
                    void *out, int32_t width) {
  if (!rows) return CLN_OK;
  return width == 4 ? sort_rows(call, words, rows, bits, ties, (uint32_t *)out)
                    : sort_rows(call, words, rows, bits, ties, (uint64_t *)out);
}
