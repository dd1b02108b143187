/* Sorts a few rows by counting, for each, the rows that come before it. A warp owns a row. The
 * first launch sorts chunks by comparing all their pairs, and the second searches every chunk. */
#include "cuda/tile.cuh"
#include "order_backend.h"

constexpr int FEW_THREADS = 256, ONE_CHUNK_ROWS = 512, LEAST_CHUNK = 128, TINY_CHUNK = 4;

/* A position in the list of rows, and its row's leading word. */
struct few_item {
  uint64_t word;
  int at;
};

DEVICE_FN bool precedes(const row_keys &keys, const row_list &rows, few_item a, few_item b) {
  if (a.word != b.word) return a.word < b.word;
  const int order =
      a.at == b.at || word_settles(&keys, a.word)
          ? 0
          : keys_compare(&keys, listed_row(&rows, a.at), &keys, listed_row(&rows, b.at));
  return order ? order < 0 : a.at < b.at;
}

/* Writes sorted chunks if there is room for them, and otherwise the order of the only chunk. */
static __global__ void __launch_bounds__(FEW_THREADS)
    sort_chunks_kernel(IN_PLACE row_keys keys, const row_list rows, int chunk, few_item *chunks,
                       const row_list out) {
  const int at = (int)warp_in_grid(), begin = at / chunk * chunk;
  if (at >= rows.count) return;
  const auto item = [&](int i) { return few_item{leading_word(&keys, listed_row(&rows, i)), i}; };
  const few_item own = item(at);
  int before = 0;
  for (int other = begin + lane_id(); other < min(begin + chunk, (int)rows.count); other += WARP)
    before += precedes(keys, rows, item(other), own);
  before = warp_sum(before);
  if (lane_id()) return;
  if (chunks)
    chunks[begin + before] = own;
  else
    list_row(&out, before, at);
}

static __global__ void __launch_bounds__(FEW_THREADS)
    merge_chunks_kernel(IN_PLACE row_keys keys, const row_list rows, int chunk,
                        const few_item *chunks, const row_list out) {
  const int at = (int)warp_in_grid(), begin = lane_id() * chunk;
  if (at >= rows.count) return;
  const few_item own = chunks[at];
  int low = begin, high = min(begin + chunk, (int)rows.count);
  while (low < high) {
    const int middle = (low + high) / 2;
    if (precedes(keys, rows, chunks[middle], own))
      low = middle + 1;
    else
      high = middle;
  }
  const int before = warp_sum(low - begin);
  if (lane_id() == 0) list_row(&out, before, own.at);
}

static cln_status sort_few(call_scope *call, const row_keys *keys, row_list rows, void *order) {
  if (!rows.count) return CLN_OK;
  const bool tiny = call->context->forced.tiny_tiles;
  const row_list out = {order, rows.count, rows.width};
  const unsigned blocks = (unsigned)ceil_div(rows.count * WARP, FEW_THREADS);
  if (rows.count <= (tiny ? TINY_CHUNK : ONE_CHUNK_ROWS))
    return launch(call, sort_chunks_kernel, blocks, FEW_THREADS, 0, *keys, rows, rows.count,
                  nullptr, out);
  const int chunk = (int)max_i64(tiny ? TINY_CHUNK : LEAST_CHUNK, ceil_div(rows.count, WARP));
  few_item *chunks = nullptr;
  TRY(call_memory(call, rows.count, sizeof *chunks, &chunks));
  TRY(launch(call, sort_chunks_kernel, blocks, FEW_THREADS, 0, *keys, rows, chunk, chunks, out));
  return launch(call, merge_chunks_kernel, blocks, FEW_THREADS, 0, *keys, rows, chunk, chunks, out);
}

const order_backend cuda_order_backend = {gpu_sort_words, sort_few, 12288};
