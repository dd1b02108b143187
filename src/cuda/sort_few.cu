/* Sorts a few rows by counting, for each, the rows that come before it. A warp owns a row. The
 * first launch sorts chunks by comparing all their pairs, and the second searches every chunk. */
#include "cuda/each_row.cuh"
#include "cuda/tile.cuh"
#include "order_backend.h"

TIE_KERNELS(DEFINE_ROW_LAUNCHER)

constexpr int FEW_THREADS = 256, ONE_CHUNK_ROWS = 512, LEAST_CHUNK = 128, TINY_CHUNK = 4;

DEVICE_FN bool precedes(const row_keys &keys, const row_list &rows, int a, int b) {
  const int order = keys_compare(&keys, listed_row(&rows, a), &keys, listed_row(&rows, b));
  return order ? order < 0 : a < b;
}

static __global__ void __launch_bounds__(FEW_THREADS)
    sort_chunks_kernel(IN_PLACE row_keys keys, const row_list rows, int chunk, const row_list out) {
  const int own = (int)warp_in_grid(), begin = own / chunk * chunk;
  if (own >= rows.count) return;
  int before = 0;
  for (int other = begin + lane_id(); other < min_i64(begin + chunk, rows.count); other += WARP)
    before += other != own && precedes(keys, rows, other, own);
  before = warp_sum(before);
  if (lane_id() == 0) list_row(&out, begin + before, own);
}

static __global__ void __launch_bounds__(FEW_THREADS)
    merge_chunks_kernel(IN_PLACE row_keys keys, const row_list rows, int chunk,
                        const row_list chunks, const row_list out) {
  const int at = (int)warp_in_grid(), begin = lane_id() * chunk;
  if (at >= rows.count) return;
  const int own = (int)listed_row(&chunks, at);
  int low = begin, high = (int)min_i64(begin + chunk, rows.count);
  if (at / chunk == lane_id()) low = high = at;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (precedes(keys, rows, (int)listed_row(&chunks, middle), own))
      low = middle + 1;
    else
      high = middle;
  }
  const int before = warp_sum(low - begin);
  if (lane_id() == 0) list_row(&out, before, own);
}

static cln_status sort_few(call_scope *call, const row_keys *keys, row_list rows, void *order) {
  if (!rows.count) return CLN_OK;
  const bool tiny = call->context->forced.tiny_tiles;
  const row_list out = {order, rows.count, rows.width};
  const unsigned blocks = (unsigned)ceil_div(rows.count * WARP, FEW_THREADS);
  if (rows.count <= (tiny ? TINY_CHUNK : ONE_CHUNK_ROWS))
    return launch(call, sort_chunks_kernel, blocks, FEW_THREADS, 0, *keys, rows, rows.count, out);
  const int chunk = (int)max_i64(tiny ? TINY_CHUNK : LEAST_CHUNK, ceil_div(rows.count, WARP));
  row_list chunks = {nullptr, rows.count, 4};
  TRY(call_memory(call, rows.count, 4, &chunks.numbers));
  TRY(launch(call, sort_chunks_kernel, blocks, FEW_THREADS, 0, *keys, rows, chunk, chunks));
  return launch(call, merge_chunks_kernel, blocks, FEW_THREADS, 0, *keys, rows, chunk, chunks, out);
}

const order_backend cuda_order_backend = {gpu_sort_words, sort_few, 12288};
