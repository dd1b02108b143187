/* Take: every node of every batch in one launch. A warp finds the source rows of a tile of output
 * once, keeps them in registers, and moves that tile of up to 32 nodes. Work is shared by output
 * rows, so it is even whatever the lengths of the repeats or the density of a mask. */
#include "cuda/take_sources.cuh"

constexpr int TAKE_THREADS = 256, TAKE_WARPS = TAKE_THREADS / WARP;
constexpr int TILES_PER_SEARCH = 4;

/* Some jobs of one batch. Lane i counts the nulls of job i, whose tally cell has its number. */
struct take_task {
  device_map map;
  int32_t first_job, job_count;
  int32_t fault_cell; /* -1 if the map is trusted. */
  int32_t run;        /* Neighbouring tiles that a warp does in turn. */
};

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
  __shared__ job_share<take_task> share;
  __shared__ take_job jobs[WARP];
  __shared__ Row marks[TAKE_WARPS][TAKE_TILE];
  if (threadIdx.x < WARP) {
    const job_share<take_task> own = own_share(tasks);
    if (threadIdx.x == 0) share = own;
    for (int i = 0; i < own.job.job_count && !all_jobs.many; i++)
      if (threadIdx.x == 0) jobs[i] = all_jobs.few[own.job.first_job + i];
    if (all_jobs.many && threadIdx.x < own.job.job_count)
      jobs[threadIdx.x] = all_jobs.many[own.job.first_job + threadIdx.x];
  }
  __syncthreads();
  const take_task &task = share.job;
  const device_map &map = task.map;
  const int64_t rows = map.mask_words ? repeat_start(map, map.source_rows) : map.rows;
  const int run_rows = task.run * TAKE_TILE;
  int64_t nulls = 0;
  for (int64_t first = share_thread(share) / WARP * run_rows; first < rows;
       first += share_threads(share) / WARP * run_rows) {
    Row current = map.repeats ? (Row)find_repeat(map, 0, first) : 0;
    for (int64_t tile = first; tile < min_i64(first + run_rows, rows); tile += TAKE_TILE) {
      const int tile_rows = (int)min_i64(TAKE_TILE, rows - tile), left = tile_rows - lane_id();
      Row sources[TAKE_ITEMS];
      if (map.repeats) {
        expand_repeats(map, tile, left, current, marks[threadIdx.x / WARP], sources);
        if (map.mask_words) resolve_mask(map, tile, sources);
      } else {
        const int stray = map.width == 4 ? read_indices<int32_t>(map, tile, left, sources)
                                         : read_indices<int64_t>(map, tile, left, sources);
        if (stray < TAKE_ITEMS && task.fault_cell >= 0)
          tally_lowest(counts, task.fault_cell, tile + stray * WARP + lane_id());
      }
      for (int i = 0; i < task.job_count; i++) {
        const int zeros = take_tile(jobs[i], map, tile, tile_rows, sources);
        if (lane_id() == i) nulls += zeros;
      }
    }
  }
  if (nulls && jobs[lane_id()].null_count)
    atomicAdd(&counts.cells[task.first_job + lane_id()], (unsigned long long)nulls);
  tally_publish(counts);
}

static cln_status describe_map(call_scope *call, const row_map &map, device_map *out) {
  *out = {map.indices,      nullptr,   map.rows,   map.source_rows,
          map.first_offset, map.width, map.repeats};
  if (!map.mask) return CLN_OK;
  const int64_t words = ceil_div(map.mask->rows, 64);
  ranked_mask ranked = {*map.mask};
  ranked.rank_width = call_index_width(call, map.mask->rows);
  TRY(call_memory(call, words, sizeof(uint64_t), &ranked.words));
  TRY(call_memory(call, words + 1, ranked.rank_width, &ranked.ranks));
  if (map.selected) {
    tally total = {};
    TRY(gpu_mailbox(call, sizeof(int64_t), (void **)&total.host));
    TRY(tally_deliver(call, &total, 0, 1, map.selected));
    ranked.total = (int64_t *)total.host;
  }
  *out = {ranked.ranks, ranked.words, map.rows, words, 0, ranked.rank_width, true};
  return rank_mask(call, ranked);
}

/* Jobs share a task, and tiles a search, only as far as leaves the device enough warps. */
static cln_status add_tasks(call_scope *call, const take_batch &batch, take_task task,
                            share_plan<take_task> *plan) {
  TRY(describe_map(call, batch.map, &task.map));
  const int64_t tiles = ceil_div(batch.map.rows, TAKE_TILE);
  const int64_t warps = call->context->forced.tiny_tiles ? 1 : gpu_of(call)->processors * 32;
  const int64_t most_jobs = max_i64(1, min_i64(WARP, tiles * batch.count / warps));
  const int64_t task_count = max_i64(1, ceil_div(batch.count, most_jobs));
  task.run = task.map.repeats && tiles >= 2 * TILES_PER_SEARCH * warps ? TILES_PER_SEARCH : 1;
  const unsigned blocks = blocks_for(call, ceil_div(tiles, task.run * TAKE_WARPS), 256);
  for (int64_t i = 0; i < task_count; i++) {
    task.job_count = (int32_t)((batch.count + i) / task_count);
    TRY(add_share(call, plan, task, blocks));
    task.first_job += task.job_count;
    task.fault_cell = -1;
  }
  return CLN_OK;
}

cln_status gpu_take(call_scope *call, const take_batch *given, int64_t count) {
  if (!count) return CLN_OK;
  take_batch *batches = nullptr;
  CALL_ARRAY(call, batches, count);
  memcpy(batches, given, count * sizeof *batches);
  TRY(take_interleaved(call, &batches[0]));

  take_job *jobs = nullptr;
  int64_t job_count = 0, most_rows = 0;
  bool reports = false;
  for (const take_batch *batch = batches; batch < batches + count; batch++) {
    most_rows =
        max_i64(most_rows, batch->map.mask ? batch->map.mask->rows : batch->map.source_rows);
    reports |= batch->map.fault != nullptr;
    for (int64_t i = 0; i < batch->count; i++) {
      CALL_PUSH(call, jobs, job_count, batch->jobs[i]);
      reports |= batch->jobs[i].null_count != nullptr;
    }
  }
  tally counts = {};
  if (reports) TRY(tally_open(call, job_count + count, &counts));
  for (int64_t i = 0; i < job_count; i++)
    TRY(tally_deliver(call, &counts, i, 1, jobs[i].null_count));

  share_plan<take_task> plan = {};
  take_task task = {};
  for (int64_t i = 0; i < count; task.first_job += (int32_t)batches[i++].count) {
    const row_map &map = batches[i].map;
    task.fault_cell = map.fault ? (int32_t)(job_count + i) : -1;
    TRY(tally_deliver_lowest(call, &counts, job_count + i, map.fault));
    if (batches[i].count || map.fault || map.selected)
      TRY(add_tasks(call, batches[i], task, &plan));
  }
  job_list<take_job> list = {};
  if (job_count) TRY(list_jobs(call, jobs, job_count, &list));
  const bool narrow = call_index_width(call, most_rows + 64) == 4;
  return launch_shares(call, narrow ? take_kernel<int32_t> : take_kernel<int64_t>, plan,
                       TAKE_THREADS, list, counts);
}
