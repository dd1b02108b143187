/* Running one case, as the program's main file sees it. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "bench.h"

enum { MOST_RUNS = 10000 };

typedef struct trial_options {
  int runs;
  bool counters; /* Measuring the peak empties the pool before the warm-up. */
} trial_options;

typedef struct trial_report {
  double us, check;
  double spread; /* The interquartile range, in microseconds. */
  int64_t launches, waits, peak_bytes;
} trial_report;

/* On failure, prints why and gives false. */
bool run_trial(const char *name, double (*family)(void), trial_options options, trial_report *out);

/* ---- memory.c ---- */

/* Releases what the case kept. With `all`, remembered inputs and idle blocks go too. */
void release_held(bool all);

/* ---- cache.c ---- */

/* Writes 256 MB on the context's device, and waits. */
void flush_cache(void);

#endif
