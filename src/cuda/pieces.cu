/* Contiguous copies of bytes, bits and offsets, all in one launch. A thread owns an aligned unit of
 * the destination, and reads the source at whatever alignment it has. */
#include "cuda/shares.cuh"

constexpr int PIECE_THREADS = 256, PIECE_UNITS_PER_THREAD = 4;

DEVICE_FN void copy_bytes(const piece_job &job, int64_t thread, int64_t threads) {
  const uint8_t *from = (const uint8_t *)job.from + job.from_at;
  uint8_t *to = (uint8_t *)job.to + job.to_at;
  const int64_t head = min_i64(job.count, -(intptr_t)to & 15), vectors = (job.count - head) / 16;
  const int64_t tail = head + vectors * 16;
  const bool aligned = ((uintptr_t)(from + head) & 15) == 0;
  for (int64_t i = thread; i < vectors; i += threads) {
    const uint8_t *at = from + head + i * 16;
    ((ulonglong2 *)(to + head))[i] = aligned
                                         ? *(const ulonglong2 *)at
                                         : make_ulonglong2(load_bytes(at, 8, from + job.count),
                                                           load_bytes(at + 8, 8, from + job.count));
  }
  if (thread < head) to[thread] = from[thread];
  if (tail + thread < job.count) to[tail + thread] = from[tail + thread];
}

/* The first and last words may be shared with other pieces. */
DEVICE_FN void copy_bits(const piece_job &job, int64_t thread, int64_t threads) {
  const int skew = (int)(job.to_at % 64);
  const int64_t words = ceil_div(skew + job.count, 64), end = job.from_at + job.count;
  unsigned long long *to = (unsigned long long *)job.to + job.to_at / 64;
  for (int64_t i = thread; i < words; i += threads) {
    const int64_t first = job.from_at + (i ? i * 64 - skew : 0);
    const uint64_t word = load_bits((const uint8_t *)job.from, first, end) << (i ? 0 : skew);
    if (i == 0 || i == words - 1)
      atomicOr(&to[i], word);
    else
      to[i] = word;
  }
}

static __global__ void __launch_bounds__(PIECE_THREADS)
    pieces_kernel(IN_PLACE share_list<piece_job> list) {
  const job_share<piece_job> share = own_share(list);
  const piece_job &job = share.job;
  const int64_t thread = share_thread(share), threads = share_threads(share);
  if (job.kind == PIECE_BYTES)
    copy_bytes(job, thread, threads);
  else if (job.kind == PIECE_BITS)
    copy_bits(job, thread, threads);
  else
    for (int64_t i = thread; i < job.count; i += threads)
      store_integer(job.to, job.to_width, job.to_at + i,
                    load_index(job.from, job.from_width, job.from_at + i) + job.shift);
}

cln_status gpu_copy_pieces(call_scope *call, const piece_job *jobs, int64_t count) {
  share_plan<piece_job> plan = {};
  for (int64_t i = 0; i < count; i++) {
    const int unit = jobs[i].kind == PIECE_BYTES ? 16 : jobs[i].kind == PIECE_BITS ? 64 : 1;
    const int64_t tiles = ceil_div(jobs[i].count, unit * PIECE_THREADS * PIECE_UNITS_PER_THREAD);
    if (tiles) TRY(add_share(call, &plan, jobs[i], blocks_for(call, tiles, 256)));
  }
  return launch_shares(call, pieces_kernel, plan, PIECE_THREADS);
}
