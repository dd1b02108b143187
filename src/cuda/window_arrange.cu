/* Arranges rows with a radix sort on the bits that their groups use. A lone column travels through
 * the sort. Otherwise the row numbers do, and the columns are gathered. */
#include <cub/device/device_radix_sort.cuh>

#include "cuda/send_back.cuh"
#include "cuda/window.cuh"

constexpr int ARRANGE_THREADS = 256;

static __global__ void __launch_bounds__(ARRANGE_THREADS)
    find_starts_kernel(IN_PLACE arrange_plan plan, const uint32_t *sorted) {
  const int64_t group = (int64_t)blockIdx.x * ARRANGE_THREADS + threadIdx.x;
  if (group > plan.ids.groups) return;
  int64_t low = 0, high = plan.ids.rows;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (sorted[middle] < group)
      low = middle + 1;
    else
      high = middle;
  }
  store_integer(plan.starts, plan.width, group, low);
  if (group == plan.ids.groups) *plan.kept = low;
}

/* Rows in no group were sorted to the end. */
static __global__ void __launch_bounds__(ARRANGE_THREADS)
    clear_places_kernel(IN_PLACE arrange_plan plan, const row_list order) {
  const int64_t kept = load_index(plan.starts, plan.width, plan.ids.groups);
  for (int64_t place = kept + (int64_t)blockIdx.x * ARRANGE_THREADS + threadIdx.x;
       place < order.count; place += gridDim.x * ARRANGE_THREADS)
    store_integer(plan.places, plan.width, listed_row(&order, place), ~0ULL);
}

static cln_status find_places(call_scope *call, const arrange_plan &plan, row_list order) {
  TRY(gpu_send_back(call, order, {nullptr, plan.places, plan.width}));
  return launch(call, clear_places_kernel,
                blocks_for(call, ceil_div(order.count, ARRANGE_THREADS), 8), ARRANGE_THREADS, 0,
                plan, order);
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
  TRY(launch(call, find_starts_kernel, (unsigned)(ids.groups / ARRANGE_THREADS + 1),
             ARRANGE_THREADS, 0, *plan, (const uint32_t *)keys.Current()));
  for (uint32_t *buffer : keys.d_buffers) call_free(call, buffer);
  if (travels) return CLN_OK;
  if (plan->places) TRY(find_places(call, *plan, {sorted.out, ids.rows, plan->width}));
  if (count) TRY(take_columns(call, sorted, ids.rows, jobs, count));
  if (!plan->order) call_free(call, sorted.out);
  return CLN_OK;
}
