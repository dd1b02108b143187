/* Reads a case's name, times its runs and catches its failure. */
#include "trial.h"

#include <ctype.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP_RUNS = 2 };

cln_context *context;
run_result result;

static struct {
  const char *name, *unread;
  trial_options options;
  jmp_buf escape;
  int64_t table_room;
  int started_runs;
  double started_us;
  cln_counters before;
  trial_report report;
} trial;

static double times[WARM_UP_RUNS + MOST_RUNS];

void fail(const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  (void)fprintf(stderr, "%s FAILED: %s\n", trial.name, message);
  longjmp(trial.escape, 1);
}

void must(cln_status status) {
  if (status != CLN_OK) fail("%s: %s", cln_status_name(status), cln_last_error());
}

void expect_equal(const char *what, int64_t found, int64_t expected) {
  if (found != expected) fail("%s: %lld, not %lld", what, (long long)found, (long long)expected);
}

bool is_close(double found, double expected) {
  return fabs(found - expected) <= fmax(1e-9 * fabs(expected), 1e-12);
}

static bool read_part(const char *word, size_t size) {
  if (strcspn(trial.unread, "/") != size || strncmp(trial.unread, word, size) != 0) return false;
  trial.unread += size + (trial.unread[size] == '/');
  return true;
}

bool read_if(const char *word) { return read_part(word, strlen(word)); }

int read_choice(const char *choices) {
  int index = 0;
  for (const char *choice = choices; *choice; index++) {
    const size_t size = strcspn(choice, "|");
    if (read_part(choice, size)) return index;
    choice += size + (choice[size] == '|');
  }
  fail("expected %s at \"%s\"", choices, trial.unread);
}

int64_t read_number(int64_t least) {
  char *end = NULL;
  const int64_t number = strtoll(trial.unread, &end, 10);
  if (!isdigit((unsigned char)*trial.unread) || number < least || number >= 1LL << 40 ||
      !read_part(trial.unread, (size_t)(end - trial.unread)))
    fail("expected a number from %lld to 2^40 at \"%s\"", (long long)least, trial.unread);
  return number;
}

void make_room(int64_t tables) {
  result.tables = (cln_table **)host_zeros(tables, sizeof(cln_table *));
  trial.table_room = tables;
}

static void release_result(void) {
  cln_column_release(result.column);
  result.column = NULL;
  for (int64_t i = 0; i < trial.table_room; i++) {
    cln_table_release(result.tables[i]);
    result.tables[i] = NULL;
  }
  if (result.array.release) result.array.release(&result.array);
}

static double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* A call returns only when its stream is idle, so the host's clock times it. */
bool next_run(void) {
  const double stopped_us = now_us();
  if (trial.started_runs) {
    times[trial.started_runs - 1] = stopped_us - trial.started_us;
    const cln_counters after = cln_context_counters(context);
    trial.report.launches = after.launches - trial.before.launches;
    trial.report.waits = after.waits - trial.before.waits;
    trial.report.peak_bytes = after.peak_bytes - trial.before.bytes_in_use;
  } else {
    if (*trial.unread) fail("did not expect \"%s\"", trial.unread);
    if (trial.options.counters) cln_context_trim(context);
  }
  if (trial.started_runs == WARM_UP_RUNS + trial.options.runs) return false;
  release_result();
  if (trial.started_runs++ >= WARM_UP_RUNS) flush_cache();
  trial.before = cln_context_counters(context);
  trial.started_us = now_us();
  return true;
}

static int compare_times(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool attempt(double (*family)(void)) {
  if (setjmp(trial.escape)) return false;
  make_room(2);
  trial.report.check = family();
  return true;
}

bool run_trial(const char *name, double (*family)(void), trial_options options, trial_report *out) {
  memset(&trial, 0, sizeof trial);
  trial.name = trial.unread = name;
  trial.options = options;
  const bool passed = attempt(family);
  release_result();
  release_held(false);
  const int runs = options.runs;
  double *sorted = times + WARM_UP_RUNS;
  qsort(sorted, (size_t)runs, sizeof *sorted, compare_times);
  *out = trial.report;
  out->us = (sorted[(runs - 1) / 2] + sorted[runs / 2]) / 2;
  out->spread = sorted[runs - 1 - runs / 4] - sorted[runs / 4];
  return passed;
}
