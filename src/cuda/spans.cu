/* Fills new string columns, split by output bytes. A warp finds the rows of its tile, and a thread
 * assembles 16 bytes from as many of them as it takes. */
#include "cuda/shares.cuh"

constexpr int SPAN_THREADS = 256, SPAN_VECTOR = 16, SPAN_TILE = 4 * WARP * SPAN_VECTOR;

/* A place in the output, and the row that holds it. */
struct span_cursor {
  int64_t position, row, last_row, row_end;
  const uint8_t *from;
};

DEVICE_FN void seek_row(const span_copy_job &job, span_cursor &at) {
  at.row = row_of_position(job.offsets, job.offset_width, at.row, at.last_row, at.position);
  at.row_end = load_index(job.offsets, job.offset_width, at.row + 1);
  at.from = job.source + job.starts[at.row] +
            (at.position - load_index(job.offsets, job.offset_width, at.row));
}

DEVICE_FN void next_row(const span_copy_job &job, span_cursor &at) {
  at.row++;
  at.row_end = load_index(job.offsets, job.offset_width, at.row + 1);
  at.from = job.source + job.starts[at.row];
  if (at.row_end == at.position) seek_row(job, at);
}

DEVICE_FN uint64_t next_word(const span_copy_job &job, span_cursor &at) {
  uint64_t word = 0;
  for (int filled = 0; filled < 8 && at.position < job.bytes;) {
    if (at.position == at.row_end) next_row(job, at);
    const int count = (int)min_i64(8 - filled, at.row_end - at.position);
    word |= load_bytes(at.from, count, job.source + job.source_size) << (8 * filled);
    filled += count;
    at.position += count;
    at.from += count;
  }
  return word;
}

static __global__ void __launch_bounds__(SPAN_THREADS)
    spans_kernel(IN_PLACE share_list<span_copy_job> list) {
  const job_share<span_copy_job> share = own_share(list);
  const span_copy_job &job = share.job;
  for (int64_t tile = share_thread(share) / WARP * SPAN_TILE; tile < job.bytes;
       tile += share_threads(share) / WARP * SPAN_TILE) {
    const int64_t end = min_i64(tile + SPAN_TILE, job.bytes);
    span_cursor at;
    at.row = warp_row_of_position(job.offsets, job.offset_width, 0, job.rows - 1, tile);
    at.last_row =
        warp_row_of_position(job.offsets, job.offset_width, at.row, job.rows - 1, end - 1);
    for (int64_t first = tile + lane_id() * SPAN_VECTOR; first < end; first += WARP * SPAN_VECTOR) {
      at.position = first;
      seek_row(job, at);
      const uint64_t low = next_word(job, at), high = next_word(job, at);
      if (first + SPAN_VECTOR <= end)
        *(ulonglong2 *)(job.out + first) = make_ulonglong2(low, high);
      else
        for (int i = 0; first + i < end; i++)
          job.out[first + i] = (uint8_t)((i < 8 ? low : high) >> (i % 8 * 8));
    }
  }
}

cln_status gpu_copy_spans(call_scope *call, const span_copy_job *jobs, int64_t count) {
  share_plan<span_copy_job> plan = {};
  for (int64_t i = 0; i < count; i++) {
    const int64_t tiles = ceil_div(jobs[i].bytes, SPAN_TILE * (SPAN_THREADS / WARP));
    if (tiles) TRY(add_share(call, &plan, jobs[i], blocks_for(call, tiles, 256)));
  }
  return launch_shares(call, spans_kernel, plan, SPAN_THREADS);
}
