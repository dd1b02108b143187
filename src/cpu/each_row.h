/* The loop around a row kernel. Each family of kernels expands it in a file of its own. */
#ifndef CLN_CPU_EACH_ROW_H
#define CLN_CPU_EACH_ROW_H

#include "cpu/parallel.h"

#define DECLARE_ROW_LOOP(name) tile_function *cpu_row_loop_##name(void);
ROW_KERNELS(DECLARE_ROW_LOOP)
#undef DECLARE_ROW_LOOP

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

/* The arguments are copied so that the compiler knows that no store changes them. */
#define DEFINE_ROW_LOOP(name)                                           \
  CPU_CLONES static void name##_tile(const void *jobs, cpu_tile tile) { \
    const name##_args args = ((const name##_args *)jobs)[tile.job];     \
    row_tally tally = {.fault = -1};                                    \
    for (int64_t first = tile.begin; first < tile.end; first += 64) {   \
      const int64_t count = min_i64(64, tile.end - first);              \
      uint64_t positive = 0, faulty = 0;                                \
      for (int64_t i = 0; i < count; i++) {                             \
        const int64_t result = name##_row(&args, first + i);            \
        positive |= bit_if(result > 0, i);                              \
        faulty |= bit_if(result == ROW_FAULT, i);                       \
        tally.total += max_i64(result, 0);                              \
      }                                                                 \
      tally_word(&args.job, &tally, first, positive, faulty);           \
    }                                                                   \
    tally_report(&args.job, &tally, tile);                              \
  }                                                                     \
  tile_function *cpu_row_loop_##name(void) { return name##_tile; }

#endif
