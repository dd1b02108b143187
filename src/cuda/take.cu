/* Take: every node of every batch in one launch. A warp finds the source rows of a tile of output
 * once, keeps them in registers, and moves that tile of up to 32 nodes. Work is shared by output
 * rows, so it is even whatever the lengths of the repeats or the density of a mask. */
#include "cuda/early.cuh"
#include "cuda/take_sources.cuh"

constexpr int TAKE_THREADS = 256, TAKE_WARPS = TAKE_THREADS / WARP;
constexpr int TILES_PER_SEARCH = 4, RESIDENT_WARPS = 32;
/* A mask this short is ranked by each block for itself, which saves a launch. */
constexpr int SHORT_MASK_WORDS = 2 * TAKE_THREADS;

/* One batch. Its jobs are dealt into `parts`, and each part has an equal share of the blocks. Lane
 * i counts the nulls of its part's job i, in the tally cell with that job's number. */
struct take_task {
  device_map map;
  row_mask short_mask;
  int64_t *fault, *selected; /* In a mailbox. Either may be NULL. */
  int32_t first_job, job_count, parts;
  int16_t run;   /* Neighbouring tiles that a warp does in turn. */
  uint8_t warps; /* Of a block. A small batch leaves some idle, to spread over more processors. */
  bool has_short_mask;
};

/* The whole block calls it. */
DEVICE_FN void rank_short_mask(const row_mask &mask, device_map *map) {
  __shared__ uint64_t words[SHORT_MASK_WORDS];
  __shared__ int32_t ranks[SHORT_MASK_WORDS + 1];
  const int at = 2 * threadIdx.x;
  const uint64_t even = words[at] = mask_word(&mask, at),
                 odd = words[at + 1] = mask_word(&mask, at + 1);
  int32_t total;
  ranks[at] = block_sum_before(count_ones(even) + count_ones(odd), &total);
  ranks[at + 1] = ranks[at] + count_ones(even);
  if (threadIdx.x == 0) {
    ranks[SHORT_MASK_WORDS] = total;
    map->indices = ranks;
    map->mask_words = words;
  }
  __syncthreads();
}

template <typename Value, typename Row>
DEVICE_FN void move_values(const Value *values, Value *out, int stride, int left,
                           const Row (&sources)[TAKE_ITEMS]) {
  Value taken[TAKE_ITEMS];
  FOR_EACH_ITEM(i) taken[i] = sources[i] >= 0 ? __ldg(values + (int64_t)sources[i] * stride) : 0;
  FOR_EACH_ITEM(i) if (i * WARP < left) out[i * WARP * stride] = taken[i];
}

template <typename Value, typename Row>
DEVICE_FN void take_values(const take_job &job, int64_t at, int left,
                           const Row (&sources)[TAKE_ITEMS]) {
  move_values((const Value *)job.values + job.offset, (Value *)job.out + at, 1, left, sources);
}

template <typename Row>
DEVICE_FN void take_numbers(const take_job &job, const device_map &map, int64_t at, int left,
                            const Row (&sources)[TAKE_ITEMS]) {
  FOR_EACH_ITEM(i) {
    int64_t number = sources[i];
    if (job.kind == TAKE_ELEMENTS && number >= 0) {
      const int64_t first = job.values ? ((const int64_t *)job.values)[job.offset + number] : 0;
      number = first < 0 ? -1 : first + at + i * WARP - repeat_start(map, number);
    }
    if (i * WARP >= left) continue;
    if (job.width == 4)
      ((int32_t *)job.out)[at + i * WARP] = (int32_t)number;
    else
      ((int64_t *)job.out)[at + i * WARP] = number;
  }
}

/* Gives the number of zeros written. NULL `bits` are all ones. */
template <typename Row>
DEVICE_FN int take_bits(const uint8_t *bits, int64_t offset, void *out, int64_t tile, int tile_rows,
                        const Row (&sources)[TAKE_ITEMS]) {
  const unsigned skew = offset & 7;
  unsigned bytes[TAKE_ITEMS], own = 0;
  FOR_EACH_ITEM(i) bytes[i] = sources[i] < 0 ? 0 : 0xFF;
  if (bits) {
    bits += offset >> 3;
    FOR_EACH_ITEM(i) if (sources[i] >= 0) bytes[i] = __ldg(bits + ((sources[i] + skew) >> 3));
  }
  int zeros = tile_rows;
  FOR_EACH_ITEM(i) {
    const unsigned word = __ballot_sync(ALL_LANES, bytes[i] >> ((sources[i] + skew) & 7) & 1);
    zeros -= __popc(word);
    if (lane_id() == i) own = word;
  }
  if (lane_id() / 2 * 64 < tile_rows) ((unsigned *)out)[tile / WARP + lane_id()] = own;
  return zeros;
}

/* Gives the tile's null count. */
template <typename Row>
DEVICE_FN int take_tile(const take_job &job, const device_map &map, int64_t tile, int tile_rows,
                        const Row (&sources)[TAKE_ITEMS]) {
  const int64_t at = tile + lane_id();
  const int left = tile_rows - lane_id();
  if (job.kind == TAKE_BITS)
    take_bits((const uint8_t *)job.values, job.offset, job.out, tile, tile_rows, sources);
  else if (job.kind != TAKE_VALUES)
    take_numbers(job, map, at, left, sources);
  else if (job.width == 8)
    take_values<uint64_t>(job, at, left, sources);
  else if (job.width == 4)
    take_values<uint32_t>(job, at, left, sources);
  else if (job.width == 2)
    take_values<uint16_t>(job, at, left, sources);
  else if (job.width == 1)
    take_values<uint8_t>(job, at, left, sources);
  else if (job.width == 16)
#pragma unroll 1
    for (int half = 0; half < 2; half++)
      move_values((const uint64_t *)job.values + 2 * job.offset + half,
                  (uint64_t *)job.out + 2 * at + half, 2, left, sources);
  if (!job.out_validity) return 0;
  return take_bits(job.validity, job.offset, job.out_validity, tile, tile_rows, sources);
}

template <typename Row>
static __global__ void __launch_bounds__(TAKE_THREADS, sizeof(Row) == 4 ? 4 : 2)
    take_kernel(IN_PLACE share_list<take_task> tasks, IN_PLACE job_list<take_job> all_jobs,
                const tally counts) {
  __shared__ take_task task;
  __shared__ take_job jobs[WARP];
  __shared__ Row marks[TAKE_WARPS][TAKE_TILE];
  __shared__ struct { unsigned block, blocks, first_job, job_count; } part;
  if (threadIdx.x < WARP) {
    const job_share<take_task> own = own_share(tasks);
    const unsigned parts = own.job.parts, blocks = own.blocks / parts;
    const unsigned block = blockIdx.x - own.first_block, index = block / blocks;
    const unsigned each = own.job.job_count / parts, spare = own.job.job_count % parts;
    const unsigned first = own.job.first_job + index * each + min(index, spare);
    const unsigned count = each + (index < spare);
    if (threadIdx.x == 0) {
      task = own.job;
      part = {block % blocks, blocks, first, count};
    }
    const take_job *source = all_jobs.many ? all_jobs.many : all_jobs.few;
    if (threadIdx.x < count) jobs[threadIdx.x] = source[first + threadIdx.x];
  }
  __syncthreads();
  if (task.has_short_mask) rank_short_mask(task.short_mask, &task.map);
  const device_map &map = task.map;
  const int64_t rows = map.mask_words ? repeat_start(map, map.source_rows) : map.rows;
  if (task.selected && part.block + threadIdx.x == 0) *task.selected = rows;
  const int run_rows = task.run * TAKE_TILE;
  int64_t nulls = 0;
  const int warp = threadIdx.x / WARP;
  for (int64_t first = ((int64_t)part.block * task.warps + warp) * run_rows;
       first < rows && warp < task.warps; first += (int64_t)part.blocks * task.warps * run_rows) {
    Row current = map.repeats ? (Row)find_repeat(map, 0, first) : 0;
    for (int64_t tile = first; tile < min_i64(first + run_rows, rows); tile += TAKE_TILE) {
      const int tile_rows = (int)min_i64(TAKE_TILE, rows - tile), left = tile_rows - lane_id();
      Row sources[TAKE_ITEMS];
      if (map.repeats) {
        expand_repeats(map, tile, left, current, marks[warp], sources);
        if (map.mask_words) resolve_mask(map, tile, sources);
      } else {
        const int stray = map.width == 4 ? read_indices<int32_t>(map, tile, left, sources)
                                         : read_indices<int64_t>(map, tile, left, sources);
        if (stray < TAKE_ITEMS && task.fault) *task.fault = tile + stray * WARP + lane_id();
      }
      for (int i = 0; i < part.job_count; i++) {
        const int zeros = take_tile(jobs[i], map, tile, tile_rows, sources);
        if (lane_id() == i) nulls += zeros;
      }
    }
  }
  if (nulls && jobs[lane_id()].null_count)
    atomicAdd(&counts.cells[part.first_job + lane_id()], (unsigned long long)nulls);
  tally_publish(counts);
}

/* A small gather of flat values is all latency, and most of that is fetching the general kernel's
 * code. Here a thread moves one value, and a row of the grid owns a job. */
static __global__ void __launch_bounds__(TAKE_THREADS)
    take_few_kernel(IN_PLACE job_list<take_job> jobs, const device_map map, int64_t *fault,
                    const tally counts) {
  await_earlier_kernel();
  const take_job job = jobs.few[blockIdx.y];

  const int row = blockIdx.x * TAKE_THREADS + threadIdx.x;
  bool valid = false;
  if (row < map.rows) {
    const int64_t source = load_index(map.indices, map.width, row), at = job.offset + source;
    const bool inside = (uint64_t)source < (uint64_t)map.source_rows;
    uint64_t value = 0;
    if (inside)
      value =
          job.width == 8 ? ((const uint64_t *)job.values)[at] : ((const uint32_t *)job.values)[at];
    valid = inside && (!job.validity || bit_at(job.validity, at));
    store_integer(job.out, job.width == 8 ? 8 : 4, row, value);
    if (!inside && fault) *fault = row;
  }
  if (job.out_validity) {
    const unsigned word = __ballot_sync(ALL_LANES, valid);
    if (lane_id() == 0 && (row & ~63) < map.rows) ((unsigned *)job.out_validity)[row / WARP] = word;
    if (job.null_count) tally_add(counts, blockIdx.y, row < map.rows && !valid);
  }
  tally_publish(counts);
}

static bool is_few(const call_scope *call, const take_batch &batch) {
  const row_map &map = batch.map;
  bool few = map.indices && !map.repeats && map.rows > 0 && batch.count > 0 &&
             batch.count <= job_list<take_job>::ROOM && !call->context->forced.tiny_tiles &&
             map.rows * batch.count <= gpu_of(call)->processors * 2 * TAKE_THREADS;
  for (const take_job *job = batch.jobs; few && job < batch.jobs + batch.count; job++)
    few = job->kind == TAKE_VALUES && (job->width == 4 || job->width == 8);
  return few;
}

static cln_status describe_mask(call_scope *call, const row_mask &mask, take_task *task) {
  const int64_t words = ceil_div(mask.rows, 64);
  task->map = {nullptr, nullptr, task->map.rows, words, 0, sizeof(int32_t), true};
  task->short_mask = mask;
  task->has_short_mask = words <= SHORT_MASK_WORDS && !call->context->forced.tiny_tiles;
  if (task->has_short_mask) return CLN_OK;
  ranked_mask ranked = {mask};
  ranked.rank_width = task->map.width = call_index_width(call, mask.rows);
  TRY(call_memory(call, words, sizeof(uint64_t), &ranked.words));
  TRY(call_memory(call, words + 1, ranked.rank_width, &ranked.ranks));
  task->map.indices = ranked.ranks;
  task->map.mask_words = ranked.words;
  return rank_mask(call, ranked);
}

/* Jobs share a part, and tiles a search, only as far as leaves the device enough warps. */
static cln_status add_task(call_scope *call, const take_batch &batch, int64_t first_job,
                           share_plan<take_task> *plan) {
  const row_map &map = batch.map;
  if (!batch.count && !map.fault && !map.selected) return CLN_OK;
  take_task task = {
      {map.indices, nullptr, map.rows, map.source_rows, map.first_offset, map.width, map.repeats}};
  if (map.mask) TRY(describe_mask(call, *map.mask, &task));
  TRY(gpu_open_report(call, map.fault, -1, &task.fault));
  TRY(gpu_open_report(call, map.selected, -1, &task.selected));
  const int64_t tiles = ceil_div(map.rows, TAKE_TILE);
  const int64_t warps =
      call->context->forced.tiny_tiles ? 1 : gpu_of(call)->processors * RESIDENT_WARPS;
  const int64_t most_jobs = max_i64(1, min_i64(WARP, tiles * batch.count / warps));
  task.first_job = (int32_t)first_job;
  task.job_count = (int32_t)batch.count;
  task.parts = (int32_t)max_i64(1, ceil_div(batch.count, most_jobs));
  /* A filter gains more by reading its source in one sweep than by sharing searches. */
  task.run = map.repeats && tiles >= 2 * TILES_PER_SEARCH * warps ? TILES_PER_SEARCH : 1;
  task.warps = (uint8_t)min_i64(TAKE_WARPS, 1 + tiles * task.parts * RESIDENT_WARPS / warps);
  const int64_t blocks = blocks_for(call, ceil_div(tiles, task.run * task.warps), 256);
  return add_share(call, plan, task, blocks * task.parts);
}

cln_status gpu_take(call_scope *call, const take_batch *given, int64_t count) {
  if (!count) return CLN_OK;
  take_batch *batches = nullptr;
  CALL_ARRAY(call, batches, count);
  memcpy(batches, given, count * sizeof *batches);
  TRY(take_interleaved(call, &batches[0]));

  share_plan<take_task> plan = {};
  take_job *jobs = nullptr;
  int64_t job_count = 0, most_rows = 0;
  bool counts_nulls = false;
  for (const take_batch *batch = batches; batch < batches + count; batch++) {
    most_rows =
        max_i64(most_rows, batch->map.mask ? batch->map.mask->rows : batch->map.source_rows);
    TRY(add_task(call, *batch, job_count, &plan));
    for (int64_t i = 0; i < batch->count; i++) {
      CALL_PUSH(call, jobs, job_count, batch->jobs[i]);
      counts_nulls |= batch->jobs[i].null_count != nullptr;
    }
  }
  tally counts = {};
  if (counts_nulls) TRY(tally_open(call, job_count, &counts));
  for (int64_t i = 0; i < job_count; i++)
    TRY(tally_deliver(call, &counts, i, 1, jobs[i].null_count));
  job_list<take_job> list = {};
  if (job_count) TRY(list_jobs(call, jobs, job_count, &list));
  if (count == 1 && is_few(call, batches[0])) {
    const take_task &task = plan.shares[0].job;
    const dim3 grid((unsigned)ceil_div(task.map.rows, TAKE_THREADS), (unsigned)job_count);
    return launch_early(call, take_few_kernel, grid, TAKE_THREADS, 0, list, task.map, task.fault,
                        counts);
  }
  const bool narrow = call_index_width(call, most_rows + 64) == 4;
  return launch_shares(call, narrow ? take_kernel<int32_t> : take_kernel<int64_t>, plan,
                       TAKE_THREADS, list, counts);
}
