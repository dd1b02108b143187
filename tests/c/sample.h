/* Hand-made Arrow data. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "colonnade.h"
#include "colonnade_arrow.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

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

#endif
