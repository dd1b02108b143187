/* Arranges rows with a radix sort on the bits that their groups use. A lone column travels through
 * the sort. Otherwise the row numbers do, and the columns are gathered. */
#include <cub/device/device_radix_sort.cuh>

#include "cuda/window.cuh"

constexpr int ARRANGE_THREADS = 256;

/* A thread finds where one group starts, and gives one row its place. */
static __global__ void __launch_bounds__(ARRANGE_THREADS)
    find_places_kernel(IN_PLACE arrange_plan plan, const uint32_t *sorted) {
  const int64_t rows = plan.ids.rows, groups = plan.ids.groups;
  const int64_t first = (int64_t)blockIdx.x * ARRANGE_THREADS + threadIdx.x,
                step = (int64_t)gridDim.x * ARRANGE_THREADS;
  for (int64_t group = first; group <= groups; group += step) {
    int64_t low = 0, high = rows;
    while (low < high) {
      const int64_t middle = (low + high) / 2;
      if (sorted[middle] < group)
        low = middle + 1;
      else
        high = middle;
    }
    store_integer(plan.starts, plan.width, group, low);
    if (group == groups) *plan.kept = low;
  }
  for (int64_t place = first; plan.places && place < rows; place += step)
    store_integer(plan.places, plan.width, load_index(plan.order, plan.width, place),
                  __ldcs(sorted + place) < groups ? place : -1);
}

/* Sorts `job.values`, or the row numbers, into `job.out`. `keys` ends on the sorted groups. */
template <typename Word>
static cln_status sort_by_group(call_scope *call, const group_ids &ids, const partition_job &job,
                                cub::DoubleBuffer<uint32_t> &keys) {
  const Word *values = (const Word *)job.values;
  if (!values) {
    sequence_args numbering = {{ids.rows}, 0, 1, nullptr, sizeof(Word)};
    TRY(call_memory(call, ids.rows, sizeof(Word), &numbering.out));
    TRY(gpu_rows_sequence(call, &numbering, 1));
    values = (const Word *)numbering.out;
  }
  void *scratch = nullptr;
  size_t bytes = 0;
  const auto sort = [&] {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.Current(), keys.Alternate(), values,
                                           (Word *)job.out, ids.rows, 0,
                                           max(1, bit_length(ids.groups)), gpu_of(call)->stream);
  };
  GPU_TRY(sort());
  TRY(call_memory(call, (int64_t)bytes, 1, &scratch));
  call_count_launch(call);
  GPU_TRY(sort());
  keys.selector ^= 1;
  call_free(call, scratch);
  if (!job.values) call_free(call, values);
  return CLN_OK;
}

static cln_status take_columns(call_scope *call, const partition_job &order, int64_t rows,
                               const partition_job *jobs, int64_t count) {
  take_job *takes = nullptr;
  CALL_ARRAY(call, takes, count);
  for (int64_t i = 0; i < count; i++)
    takes[i].values = jobs[i].values, takes[i].out = jobs[i].out, takes[i].width = jobs[i].width;
  take_batch batch = {{order.out, rows, rows}, takes, count};
  batch.map.width = order.width;
  return gpu_take(call, &batch, 1);
}

cln_status gpu_arrange(call_scope *call, const arrange_plan *plan, const partition_job *jobs,
                       int64_t count) {
  const group_ids &ids = plan->ids;
  REQUIRE(ids.groups <= UINT32_MAX, CLN_NOT_SUPPORTED,
          "a GPU cannot put the rows of more than 2^32 - 1 groups in order");
  cub::DoubleBuffer<uint32_t> keys;
  for (uint32_t *&buffer : keys.d_buffers)
    TRY(call_memory(call, ids.rows, sizeof *buffer, &buffer));
  const group_number_args number = {{ids.rows}, ids, 0, ids.groups, nullptr, keys.Current(), 0, 4};
  TRY(gpu_rows_group_number(call, &number, 1));

  const bool travels =
      !plan->order && !plan->places && count == 1 && (jobs->width == 4 || jobs->width == 8);
  partition_job sorted = travels ? *jobs : partition_job{nullptr, plan->order, plan->width};
  if (!sorted.out) TRY(call_memory(call, ids.rows, sorted.width, &sorted.out));
  if (ids.rows)
    TRY((sorted.width == 4 ? sort_by_group<uint32_t> : sort_by_group<uint64_t>)(call, ids, sorted,
                                                                                keys));
  arrange_plan ordered = *plan;
  ordered.order = sorted.out;
  const int64_t threads = max_i64(ids.groups + 1, plan->places ? ids.rows : 0);
  TRY(launch(call, find_places_kernel, blocks_for(call, ceil_div(threads, ARRANGE_THREADS), 32),
             ARRANGE_THREADS, 0, ordered, (const uint32_t *)keys.Current()));
  for (uint32_t *buffer : keys.d_buffers) call_free(call, buffer);
  if (travels) return CLN_OK;
  if (count) TRY(take_columns(call, sorted, ids.rows, jobs, count));
  if (!plan->order) call_free(call, sorted.out);
  return CLN_OK;
}
