/* What the libFuzzer targets share. They use only the public API, on the CPU. Any input may be
 * refused; a crash, a leak or a broken promise is a finding. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sample.h"

#define EXPECT(condition)                                                                        \
  do {                                                                                           \
    if (condition) break;                                                                        \
    (void)fprintf(stderr, "%s:%d: %s (%s)\n", __FILE__, __LINE__, #condition, cln_last_error()); \
    abort();                                                                                     \
  } while (0)
#define EXPECT_OK(call) EXPECT((call) == CLN_OK)

typedef struct input {
  const uint8_t *bytes;
  size_t size;
} input;

/* It has a small memory limit, so a short input cannot ask for much. */
extern cln_context *context;

/* Each target defines this. It must release all that it makes. */
void fuzz(input *rest);

/* These read zeros past the end. */
uint64_t take_number(input *rest, size_t bytes);
/* Up to the next line feed. */
cln_text take_line(input *rest);
/* A copy with no room to spare, so that reading past it is caught. The caller frees it. */
char *terminated(cln_text text);

cln_column *string_column(cln_text text);
/* Whether the columns have the same values. */
bool same_values(const cln_column *a, const cln_column *b);

#endif
