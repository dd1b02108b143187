/* Undoes an order. Writes that miss the cache fill only part of a sector, and cost twice what such
 * reads do, so a large input is first partitioned by where it is going. */
#include "cuda/send_back.cuh"

#include "cuda/tile.cuh"
#include "move_backend.h"

constexpr int SEND_THREADS = 256, ITEMS = 4;

/* Blocks are short-lived and start in order, so they write to a few parts at a time. */
template <typename Row, typename Value>
static __global__ void __launch_bounds__(SEND_THREADS)
    send_back_kernel(const Row *order, const Value *values, Value *out, int64_t rows) {
  const int64_t first = (int64_t)blockIdx.x * SEND_THREADS * ITEMS + threadIdx.x;
  Row to[ITEMS];
  Value sent[ITEMS];
  FOR_ITEMS(k) {
    const int64_t at = min_i64(first + k * SEND_THREADS, rows - 1);
    to[k] = order[at];
    sent[k] = values ? values[at] : (Value)at;
  }
  FOR_ITEMS(k) if (first + k * SEND_THREADS < rows) out[to[k]] = sent[k];
}

bool sends_by_parts(const call_scope *call, int64_t bytes) {
  return bytes > gpu_of(call)->cache_bytes / 2 || call->context->forced.tiny_tiles;
}

cln_status gpu_send_back(call_scope *call, row_list order, partition_job job) {
  if (!order.count) return CLN_OK;
  partition_job moves[] = {{order.numbers, nullptr, order.width}, {job.values, nullptr, job.width}};
  if (sends_by_parts(call, order.count * job.width)) {
    row_keys keys = {.rows = order.count, .node_count = 1};
    keys.form = order.width == 4 ? KEYS_WORD32 : KEYS_WORD64;
    keys.few[0].view.values = order.numbers;
    for (partition_job &move : moves) TRY(call_memory(call, order.count, move.width, &move.out));
    const int shift = bit_length((uint64_t)(order.count - 1) / PASS_PARTS);
    TRY(gpu_partition(call, &keys, false, 0, shift, moves, 2));
    order.numbers = moves[0].out, job.values = moves[1].out;
  }
  const auto send = [&](auto row, auto value) {
    typedef decltype(row) Row;
    typedef decltype(value) Value;
    return launch(call, send_back_kernel<Row, Value>,
                  (unsigned)ceil_div(order.count, SEND_THREADS * ITEMS), SEND_THREADS, 0,
                  (const Row *)order.numbers, (const Value *)job.values, (Value *)job.out,
                  order.count);
  };
  TRY(order.width == 8 ? send(int64_t{}, int64_t{})
      : job.width == 8 ? send(int32_t{}, int64_t{})
                       : send(int32_t{}, int32_t{}));
  for (const partition_job &move : moves) call_free(call, move.out);
  return CLN_OK;
}
