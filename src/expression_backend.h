/* The primitive of fused expressions. backend.h's rules hold here. */
#ifndef CLN_EXPRESSION_BACKEND_H
#define CLN_EXPRESSION_BACKEND_H

#include "backend.h"
#include "row/expression/program.h"

CLN_BEGIN_C

/* Runs one program on each row, and stores the result. */
typedef struct program_job {
  int64_t rows;
  int64_t first_word, words; /* Its place in the code. */
  void *values;
  uint8_t *validity;   /* NULL if no row can be null. */
  int64_t *null_count; /* Host; set with `validity`. */
  int64_t *fault;      /* Host; gets the first row that failed, or -1. NULL if none can. */
  uint8_t physical;
  uint8_t slots;
  bool wide;
  bool has_long;    /* One of the LONG_OPERATORS. */
  bool only_states; /* No instruction has a value, so rows can go a word at a time. */
} program_job;

typedef struct expression_backend {
  /* `code` is host memory. */
  cln_status (*run)(call_scope *call, const uint64_t *code, int64_t words, const program_job *jobs,
                    int64_t count);
} expression_backend;

extern const expression_backend cpu_expression_backend;
extern const expression_backend cuda_expression_backend; /* Only where CLN_WITH_CUDA is defined. */

CLN_END_C
#endif
