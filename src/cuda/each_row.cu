#include "cuda/each_row.cuh"
#include "cuda/tile.cuh"

cln_status plan_rows(call_scope *call, const void *jobs, size_t size, int64_t count, tally *counts,
                     dim3 *grid, int per_processor) {
  int64_t longest = 0, rows = 0;
  for (int64_t i = 0; i < count; i++) {
    const row_job *job = (const row_job *)((const char *)jobs + i * size);
    longest = max_i64(longest, job->rows);
    rows += job->rows;
    if (!job->zeros && !job->total && !job->fault) continue;
    if (!counts->cells) TRY(tally_open(call, count * ROW_CELLS, counts));
    TRY(tally_deliver(call, counts, i * ROW_CELLS + ROW_ZEROS, 1, job->zeros));
    TRY(tally_deliver(call, counts, i * ROW_CELLS + ROW_TOTAL, 1, job->total));
    TRY(tally_deliver_lowest(call, counts, i * ROW_CELLS + ROW_FIRST_FAULT, job->fault));
  }
  /* The longest job gets its share of the blocks; the others' spare blocks end at once. */
  const int64_t share = (int64_t)(blocks_for(call, ceil_div(rows, ROW_THREADS), per_processor) *
                                  ((double)longest / (double)max_i64(rows, 1)));
  *grid = dim3((unsigned)count,
               (unsigned)max_i64(1, min_i64(share + (count > 1), ceil_div(longest, ROW_THREADS))));
  return CLN_OK;
}

/* Packing reads whole tiles, as the hash kernels do, which keeps several loads in flight. */
template <>
__global__ void __launch_bounds__(ROW_THREADS, 4) each_row_kernel<direct_id_args, direct_id_row>(
    IN_PLACE job_list<direct_id_args> jobs, const tally) {
  constexpr int ITEMS = 4;
  await_earlier_kernel();

  const direct_id_args &args = jobs.few[0];
  const int64_t step = (int64_t)gridDim.y * ROW_THREADS * ITEMS;
  for (int64_t first = ((int64_t)blockIdx.y * ROW_THREADS + threadIdx.x) / WARP * ITEMS * WARP;
       first < args.job.rows; first += step) {
    const key_tile<ITEMS> tile = read_keys<KEYS_PACKED, ITEMS>(args.keys, first);
    uint64_t ids[ITEMS];
    FOR_ITEMS(k)
    ids[k] = direct_id_of(&args,
                          has_item(tile.present, k) ? KEY_PRESENT
                          : has_item(tile.nulls, k) ? KEY_NULL
                                                    : KEY_ABSENT,
                          tile.words[k]);
    store_tile(args.out, args.width, first + lane_id(), args.job.rows, ids);
  }
}

LAYOUT_KERNELS(DEFINE_ROW_LAUNCHER)
GROUP_KERNELS(DEFINE_ROW_LAUNCHER)
