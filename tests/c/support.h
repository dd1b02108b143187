/* What the C tests share. They use only the public headers, on the device of COLONNADE_DEVICE. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "colonnade.h"
#include "colonnade_arrow.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A test that gets a fresh `context`, and must give back all the memory that it took. */
#define TEST(name) static void name(void **state __attribute__((unused)))
#define WITH_CONTEXT(name) cmocka_unit_test_setup_teardown(name, open_context, close_context)

extern cln_context *context;

int open_context(void **state);
int close_context(void **state);
bool on_gpu(void);

/* `words` must be part of the message. */
#define assert_fails(call, status, words) expect_status(call, status, words, __FILE__, __LINE__)
#define assert_ok(call) expect_status(call, CLN_OK, "", __FILE__, __LINE__)

void expect_status(cln_status found, cln_status expected, const char *words, const char *file,
                   int line);

cln_column *int64_column(const int64_t *values, int64_t count);
/* Takes over the column. */
cln_table *table_of(cln_column *column);
void assert_string_at(const cln_column *column, int64_t row, const char *expected);

/* ---- sample.c ---- */

/* One node of hand-made Arrow data, which borrows its buffers. */
typedef struct arrow_node {
  struct ArrowSchema schema;
  struct ArrowArray array;
  const void *buffers[4];
  struct ArrowSchema *child_schemas[8];
  struct ArrowArray *child_arrays[8];
  int releases; /* Of the array. */
} arrow_node;

/* The last arguments are the buffers, of which the first is validity. */
#define NODE(node, format, length, ...)                          \
  node_init(node, format, length, (const void *[]){__VA_ARGS__}, \
            COUNT_OF(((const void *[]){__VA_ARGS__})))

arrow_node *node_init(arrow_node *node, const char *format, int64_t length,
                      const void *const *buffers, int64_t count);
void node_add_child(arrow_node *node, arrow_node *child);
void node_set_keys(arrow_node *node, arrow_node *keys);

enum { SAMPLE_ROWS = 200 };
/* The columns of a sample table. Each has nulls. */
enum { KEY, NUMBER, FLAG, TEXT, LIST, PAIR, CATEGORY, SAMPLE_COLUMNS };

cln_status sample_import(cln_context *on, cln_table **out);

/* ---- operations.c ---- */

/* Each makes a table from one whose columns start with those of a sample. It asserts nothing, so
 * it can fail and can run on any thread. */
typedef struct operation {
  const char *name;
  cln_status (*run)(cln_context *on, const cln_table *sample, cln_table **out);
  bool batched; /* It promises launches and waits that do not grow with the column count. */
} operation;

extern const operation operations[];
extern const size_t operation_count;

/* Runs an operation and sums up its result in one number. */
cln_status run_digest(cln_context *on, const operation *chosen, const cln_table *sample,
                      uint64_t *out);
cln_status table_digest(cln_context *on, const cln_table *table, uint64_t *out);

#endif
