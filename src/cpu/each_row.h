/* The loop around a row kernel. Each family of kernels expands it in a file of its own. */
#ifndef CLN_CPU_EACH_ROW_H
#define CLN_CPU_EACH_ROW_H

#include "cpu/parallel.h"

/* Runs `loop` on the tiles of `count` jobs that lie `stride` bytes apart. */
cln_status cpu_run_rows(call_scope *call, tile_function *loop, const void *jobs, size_t stride,
                        int64_t count);

/* What a tile's rows have returned so far. */
typedef struct row_tally {
  int64_t ones, total, fault;
} row_tally;

/* Records the rows from `first`, given as a bit each. */
ROW_FN void tally_word(const row_job *job, row_tally *tally, int64_t first, uint64_t positive,
                       uint64_t faulty) {
  if (job->bits) memcpy(job->bits + first / 8, &positive, sizeof positive);
  tally->ones += count_ones(positive);
  if (faulty && tally->fault < 0) tally->fault = first + trailing_zeros(faulty);
}

ROW_FN void tally_report(const row_job *job, const row_tally *tally, cpu_tile tile) {
  cpu_add(job->zeros, tile.end - tile.begin - tally->ones);
  cpu_add(job->total, tally->total);
  cpu_note_first(job->fault, tally->fault);
}

/* The arguments come by value, so that the compiler knows that no store changes them. */
#define DEFINE_ROWS(name)                                             \
  ROW_FN void name##_rows(const name##_args args, cpu_tile tile) {    \
    row_tally tally = {.fault = -1};                                  \
    for (int64_t first = tile.begin; first < tile.end; first += 64) { \
      const int64_t count = min_i64(64, tile.end - first);            \
      uint64_t positive = 0, faulty = 0;                              \
      for (int64_t i = 0; i < count; i++) {                           \
        const int64_t result = name##_row(&args, first + i);          \
        positive |= bit_if(result > 0, i);                            \
        faulty |= bit_if(result == ROW_FAULT, i);                     \
        tally.total += max_i64(result, 0);                            \
      }                                                               \
      tally_word(&args.job, &tally, first, positive, faulty);         \
    }                                                                 \
    tally_report(&args.job, &tally, tile);                            \
  }

/* `shortcut(kernel, args, tile)` may run a common case, and says whether it did. It sets fields of
 * the arguments to the constants that they already hold, which lets the loop be vectorised. */
#define DEFINE_TILE(name, shortcut)                                               \
  CPU_CLONES static void name##_tile(const void *jobs, cpu_tile tile) {           \
    const name##_args *args = (const name##_args *)jobs + tile.job;               \
    if (!shortcut(KERNEL_##name, args, tile)) name##_rows(*args, tile);           \
  }                                                                               \
  cln_status cpu_rows_##name(call_scope *call, const void *jobs, int64_t count) { \
    return cpu_run_rows(call, name##_tile, jobs, sizeof(name##_args), count);     \
  }

/* A file with a shortcut expands its family with this, to name the kernels. */
#define KERNEL_ID(name) KERNEL_##name,
#define NO_SHORTCUT(kernel, args, tile) false
#define DEFINE_ROW_LOOP(name) DEFINE_ROWS(name) DEFINE_TILE(name, NO_SHORTCUT)

#endif
