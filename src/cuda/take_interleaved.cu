/* A random read from memory costs a whole 32-byte sector, whatever its width. So a large gather of
 * several columns first copies them side by side into 32-byte rows, and one read then serves all.
 * Two neighbouring threads own a row, 16 bytes each. */
#include "cuda/take.cuh"

constexpr int BUNDLE_THREADS = 256, BUNDLE_ITEMS = 4, BUNDLE_BYTES = 32, BUNDLE_SLOTS = 4;
constexpr int BUNDLE_STEP = BUNDLE_THREADS / 2, BUNDLE_TILE = BUNDLE_STEP * BUNDLE_ITEMS;

/* Eight bytes of a row: one wide column, or up to two of four bytes. */
struct bundle_slot {
  const void *from[2];
  void *to[2];
  bool wide;
};

struct bundle {
  bundle_slot slots[BUNDLE_SLOTS];
  ulonglong2 *rows;
};

DEVICE_FN uint64_t read_slot(const bundle_slot &slot, int64_t row) {
  if (slot.wide) return __ldg((const uint64_t *)slot.from[0] + row);
  const uint64_t low = slot.from[0] ? __ldg((const uint32_t *)slot.from[0] + row) : 0;
  return slot.from[1] ? low | (uint64_t)__ldg((const uint32_t *)slot.from[1] + row) << 32 : low;
}

DEVICE_FN void write_slot(const bundle_slot &slot, int64_t row, uint64_t word) {
  if (slot.wide)
    ((uint64_t *)slot.to[0])[row] = word;
  else if (slot.to[0])
    ((uint32_t *)slot.to[0])[row] = (uint32_t)word;
  if (slot.to[1]) ((uint32_t *)slot.to[1])[row] = (uint32_t)(word >> 32);
}

/* With GATHER, reads the mapped rows of a bundle into its columns. Without, fills the bundle. */
template <bool GATHER>
static __global__ void __launch_bounds__(BUNDLE_THREADS, 4)
    bundle_kernel(IN_PLACE share_list<const bundle *> list, const row_map map, int64_t *fault) {
  const job_share<const bundle *> share = own_share(list);
  const int half = threadIdx.x % 2;
  const bundle_slot low = share.job->slots[2 * half], high = share.job->slots[2 * half + 1];
  ulonglong2 *halves = share.job->rows + half;
  const int64_t rows = GATHER ? map.rows : map.source_rows;
  for (int64_t first = (int64_t)(blockIdx.x - share.first_block) * BUNDLE_TILE + threadIdx.x / 2;
       first < rows; first += (int64_t)share.blocks * BUNDLE_TILE) {
    int64_t sources[BUNDLE_ITEMS];
    ulonglong2 words[BUNDLE_ITEMS];
#pragma unroll
    for (int i = 0; i < BUNDLE_ITEMS; i++) {
      const int64_t row = min_i64(first + i * BUNDLE_STEP, rows - 1);
      sources[i] = GATHER ? load_index(map.indices, map.width, row) : row;
    }
#pragma unroll
    for (int i = 0; i < BUNDLE_ITEMS; i++) {
      if (!GATHER)
        words[i] = make_ulonglong2(read_slot(low, sources[i]), read_slot(high, sources[i]));
      else if ((uint64_t)sources[i] < (uint64_t)map.source_rows)
        words[i] = __ldcg(halves + 2 * sources[i]);
      else
        words[i] = make_ulonglong2(0, 0);
    }
#pragma unroll
    for (int i = 0; i < BUNDLE_ITEMS; i++) {
      const int64_t row = first + i * BUNDLE_STEP;
      if (row >= rows) break;
      if (GATHER) {
        write_slot(low, row, words[i].x);
        write_slot(high, row, words[i].y);
        if (fault && (uint64_t)sources[i] >= (uint64_t)map.source_rows) *fault = row;
      } else {
        halves[2 * row] = words[i];
      }
    }
  }
}

/* The columns must each outgrow the cache, and the reads that are saved must outnumber the rows
 * that are copied. The copy may be at most twice the bytes that the gather reads and writes. */
static bool bundle_pays(const call_scope *call, const row_map &map, int columns, int bytes) {
  if (call->context->forced.tiny_tiles) return columns > 1;
  return map.source_rows * bytes > 2 * gpu_of(call)->cache_bytes * columns &&
         map.rows * (columns - 1) >= map.source_rows &&
         map.source_rows * BUNDLE_BYTES <= 4 * map.rows * bytes;
}

/* Fills a bundle from the jobs at `order`, and gives how many it took. */
static int fill_bundle(const take_job *jobs, const int64_t *order, int64_t count, bundle *out,
                       int *bytes) {
  int taken = 0;
  for (*bytes = 0; taken < count && *bytes < BUNDLE_BYTES; taken++) {
    const take_job &job = jobs[order[taken]];
    bundle_slot &slot = out->slots[*bytes / 8];
    slot.wide = job.width == 8;
    slot.from[*bytes % 8 / 4] = (const char *)job.values + job.offset * job.width;
    slot.to[*bytes % 8 / 4] = job.out;
    *bytes += job.width;
  }
  return taken;
}

template <bool GATHER>
static cln_status run_bundles(call_scope *call, const bundle *bundles, int64_t count,
                              const row_map &map, int64_t *fault) {
  const int64_t tiles = ceil_div(GATHER ? map.rows : map.source_rows, BUNDLE_TILE);
  share_plan<const bundle *> plan = {};
  for (int64_t i = 0; i < count; i++)
    TRY(add_share(call, &plan, bundles + i, blocks_for(call, tiles, 256)));
  return launch_shares(call, bundle_kernel<GATHER>, plan, BUNDLE_THREADS, map, fault);
}

cln_status take_interleaved(call_scope *call, take_batch *batch) {
  row_map &map = batch->map;
  if (!map.indices || map.repeats || map.ascending || batch->count < 2 ||
      !bundle_pays(call, map, BUNDLE_BYTES / 4, BUNDLE_BYTES * 2))
    return CLN_OK;
  take_job *jobs = nullptr;
  int64_t *order = nullptr, movable = 0; /* Wide columns first, so that none straddles a slot. */
  CALL_ARRAY(call, jobs, batch->count);
  memcpy(jobs, batch->jobs, batch->count * sizeof *jobs);
  for (int width = 8; width >= 4; width -= 4)
    for (int64_t i = 0; i < batch->count; i++)
      if (jobs[i].kind == TAKE_VALUES && jobs[i].width == width) CALL_PUSH(call, order, movable, i);

  bundle *bundles = nullptr;
  int64_t bundle_count = 0;
  for (int64_t moved = 0; moved < movable;) {
    bundle next = {};
    int bytes = 0;
    const int columns = fill_bundle(jobs, order + moved, movable - moved, &next, &bytes);
    if (!bundle_pays(call, map, columns, bytes)) break;
    TRY(call_memory(call, map.source_rows, BUNDLE_BYTES, &next.rows));
    CALL_PUSH(call, bundles, bundle_count, next);
    for (int i = 0; i < columns; i++) jobs[order[moved++]].width = 0;
  }
  if (!bundle_count) return CLN_OK;

  const bundle *staged = nullptr;
  TRY(gpu_stage(call, bundles, bundle_count * sizeof *bundles, (const void **)&staged));
  int64_t *fault = nullptr;
  TRY(gpu_open_report(call, map.fault, -1, &fault));
  TRY(run_bundles<false>(call, staged, bundle_count, map, fault));
  TRY(run_bundles<true>(call, staged, bundle_count, map, fault));
  for (int64_t i = 0; i < bundle_count; i++) call_free(call, bundles[i].rows);

  int64_t left = 0;
  for (int64_t i = 0; i < batch->count; i++)
    if (jobs[i].kind != TAKE_VALUES || jobs[i].width || jobs[i].out_validity)
      jobs[left++] = jobs[i];
  map.fault = nullptr;
  batch->jobs = jobs;
  batch->count = left;
  return CLN_OK;
}
