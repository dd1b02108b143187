/* Every public call that can fail, in one form, so that a test of memory or threads can run them
 * all. An operation asserts nothing, so it may fail and may run on any thread. */
#ifndef TESTS_OPERATIONS_H
#define TESTS_OPERATIONS_H

#include "support.h"

enum { MOST_OUTPUTS = 16 };

/* Where an operation's calls write. Each place is zero until a call fills it. */
typedef struct output {
  cln_column *column;
  cln_table *table;
  cln_type *type;
  cln_scalar scalar;
} output;

typedef struct outcome {
  output outputs[MOST_OUTPUTS];
  int count;
  int kept;           /* Those before this one belong to calls that succeeded. */
  int64_t numbers[8]; /* Results in host memory. */
} outcome;

/* `sample` has at least SAMPLE_ROWS rows, and its columns repeat those of a sample table. */
typedef struct operation {
  const char *name;
  cln_status (*run)(cln_context *on, const cln_table *sample, outcome *made);
  bool batched; /* It promises launches and waits that do not grow with the column count. */
} operation;

extern operation operations[];
extern size_t operation_count;

void outcome_release(outcome *made);
/* Whether the call that failed left its outputs alone. */
bool outcome_is_clean(const outcome *made);
/* Sums up every value in one number. */
cln_status outcome_digest(cln_context *on, const outcome *made, uint64_t *out);
cln_status table_digest(cln_context *on, const cln_table *table, uint64_t *out);
/* Runs an operation, digests its outcome and releases it. */
cln_status run_digest(cln_context *on, const operation *chosen, const cln_table *sample,
                      uint64_t *out);

/* ---- For writing operations ---- */

void operation_add(operation added);

#define LISTED_OPERATION(name, batched)                                                  \
  static cln_status run_##name(cln_context *on, const cln_table *sample, outcome *made); \
  __attribute__((constructor)) static void add_##name(void) {                            \
    operation_add((operation){#name, run_##name, batched});                              \
  }                                                                                      \
  static cln_status run_##name(__attribute__((unused)) cln_context *on,                  \
                               __attribute__((unused)) const cln_table *sample, outcome *made)
#define OPERATION(name) LISTED_OPERATION(name, false)
#define BATCHED_OPERATION(name) LISTED_OPERATION(name, true)

/* An operation of one call, which gets the context, these arguments, and a place for its result. */
#define COLUMN_OPERATION(name, function, ...) \
  OPERATION(name) { return function(on, __VA_ARGS__, NEW(column)); }

static inline output *outcome_next(outcome *made) {
  if (made->count == MOST_OUTPUTS) abort();
  return &made->outputs[made->count++];
}

#define NEW(kind) (&outcome_next(made)->kind)
#define LAST(kind) (made->outputs[made->kept - 1].kind)

/* Makes a call, or returns its failure. */
#define STEP(call)                  \
  do {                              \
    const cln_status step = (call); \
    if (step) return step;          \
    made->kept = made->count;       \
  } while (0)

/* Declares `name` as the result of a call that gets these arguments. */
#define LET(kind, name, function, ...)    \
  STEP(function(__VA_ARGS__, NEW(kind))); \
  const cln_##kind *const name = LAST(kind)
#define SELECT(name, ...)                                                  \
  LET(table, name, cln_table_select, on, sample, (int64_t[]){__VA_ARGS__}, \
      COUNT_OF(((int64_t[]){__VA_ARGS__})))
/* A few rows, so that a join with them stays small. */
#define FEW_ROWS(name, source) LET(table, name, cln_slice, on, source, &(cln_range){1, 9}, 1)

#define OF(index) cln_table_column(sample, index)
#define WORDS(literal) ((cln_text){literal, sizeof(literal) - 1})

#endif
