#include "cpu/parallel.h"

#include <omp.h>

enum { LEAST_TINY_SHARES = 3 };

/* libgomp hangs in a forked child if the parent's threads were still alive. LLVM's runtime sees to
 * forks itself, and hangs if it is paused meanwhile. */
static void stop_threads(void) {
#ifndef KMP_VERSION_MAJOR
  (void)omp_pause_resource_all(omp_pause_hard);
#endif
}

static void watch_forks(void) { (void)pthread_atfork(stop_threads, NULL, NULL); }

void cpu_threads_prepare(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
}

int cpu_thread_count(const call_scope *call) {
  return call->context->threads ? call->context->threads : omp_get_max_threads();
}

int64_t cpu_share_count(const call_scope *call, int64_t units, int64_t least) {
  if (call->context->forced.tiny_tiles) return max_i64(cpu_thread_count(call), LEAST_TINY_SHARES);
  return max_i64(1, min_i64(cpu_thread_count(call), units / least));
}

void cpu_for_tiles(const call_scope *call, int64_t units, int64_t size, tile_function *run,
                   const void *shared) {
  const int64_t tiles = ceil_div(units, size);
  const int threads = cpu_thread_count(call);
  if (tiles < 2 || threads < 2) {
    for (int64_t i = 0; i < tiles; i++)
      run(shared, (cpu_tile){0, i, i * size, min_i64(units, (i + 1) * size)});
    return;
  }
  /* Always the whole team: OpenMP ends the threads that a smaller one leaves out. */
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (int64_t i = 0; i < tiles; i++)
    run(shared, (cpu_tile){0, i, i * size, min_i64(units, (i + 1) * size)});
}

/* Jobs laid end to end, each starting at a multiple of 64. */
typedef struct job_line {
  const char *units;
  size_t stride;
  int64_t count;
  int64_t *starts;
  tile_function *run;
  const void *shared;
} job_line;

static int64_t job_units(const job_line *line, int64_t job) {
  return *(const int64_t *)(line->units + (size_t)job * line->stride);
}

static void run_stretch(const void *shared, cpu_tile stretch) {
  const job_line *line = shared;
  for (int64_t job = row_of_position(line->starts, 8, 0, line->count - 1, stretch.begin);
       job < line->count && line->starts[job] < stretch.end; job++) {
    const int64_t begin = max_i64(0, stretch.begin - line->starts[job]),
                  end = min_i64(job_units(line, job), stretch.end - line->starts[job]);
    if (begin < end) line->run(line->shared, (cpu_tile){job, stretch.index, begin, end});
  }
}

cln_status cpu_for_jobs(call_scope *call, const int64_t *units, size_t stride, int64_t count,
                        int64_t size, tile_function *run, const void *shared) {
  job_line line = {(const char *)units, stride, count, NULL, run, shared};
  CALL_ARRAY(call, line.starts, count);
  for (int64_t job = 0; job < count; job++) line.starts[job] = round_up(job_units(&line, job), 64);
  cpu_for_tiles(call, cpu_counts_to_starts(line.starts, count), size, run_stretch, &line);
  return CLN_OK;
}
