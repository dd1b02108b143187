#include "sample.h"

#include <string.h>

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }

static void release_array(struct ArrowArray *array) {
  if (array->private_data) ((arrow_node *)array->private_data)->releases++;
  array->release = NULL;
}

arrow_node *node_init(arrow_node *node, const char *format, int64_t length,
                      const void *const *buffers, int64_t count) {
  *node = (arrow_node){.schema = {.format = format,
                                  .name = "x",
                                  .flags = ARROW_FLAG_NULLABLE,
                                  .children = node->child_schemas,
                                  .release = release_schema},
                       .array = {.length = length,
                                 .null_count = -1,
                                 .n_buffers = count,
                                 .buffers = node->buffers,
                                 .children = node->child_arrays,
                                 .release = release_array,
                                 .private_data = node}};
  memcpy((void *)node->buffers, (const void *)buffers, (size_t)count * sizeof *buffers);
  return node;
}

void node_add_child(arrow_node *node, arrow_node *child) {
  node->child_schemas[node->schema.n_children++] = &child->schema;
  node->child_arrays[node->array.n_children++] = &child->array;
}

void node_set_keys(arrow_node *node, arrow_node *keys) {
  node->schema.dictionary = &keys->schema;
  node->array.dictionary = &keys->array;
}

cln_status sample_import(cln_context *on, cln_table **out) {
  enum { ROWS = SAMPLE_ROWS, ELEMENTS = 3 * ROWS };
  uint8_t bits[ELEMENTS / 8];
  int64_t keys[ROWS];
  double numbers[ROWS];
  int32_t offsets[ROWS + 1] = {0}, elements[ELEMENTS];
  int8_t codes[ROWS];
  char text[ELEMENTS];
  for (size_t i = 0; i < sizeof bits; i++) bits[i] = (uint8_t) ~(1U << (i * 3 % 8));
  for (int i = 0; i < ELEMENTS; i++) {
    elements[i] = i % 11;
    text[i] = (char)('a' + i % 7);
  }
  for (int i = 0; i < ROWS; i++) {
    keys[i] = i * 37 % 23;
    numbers[i] = i * 0.25;
    codes[i] = (int8_t)(i % 5);
    offsets[i + 1] = offsets[i] + i % 4;
  }
  arrow_node root, columns[SAMPLE_COLUMNS], inner[4];
  NODE(&columns[KEY], "l", ROWS, bits, keys);
  NODE(&columns[NUMBER], "g", ROWS, bits + 1, numbers);
  NODE(&columns[FLAG], "b", ROWS, bits + 2, bits + 3);
  NODE(&columns[TEXT], "u", ROWS, bits + 3, offsets, text);
  node_add_child(NODE(&columns[LIST], "+l", ROWS, bits + 4, offsets),
                 NODE(&inner[0], "i", ELEMENTS, bits, elements));
  node_add_child(NODE(&columns[PAIR], "+s", ROWS, bits + 5),
                 NODE(&inner[1], "l", ROWS, bits, keys));
  node_add_child(&columns[PAIR], NODE(&inner[2], "u", ROWS, NULL, offsets, text));
  node_set_keys(NODE(&columns[CATEGORY], "c", ROWS, bits + 6, codes),
                NODE(&inner[3], "u", 5, NULL, offsets, text));
  NODE(&root, "+s", ROWS, NULL);
  for (int i = 0; i < SAMPLE_COLUMNS; i++) node_add_child(&root, &columns[i]);
  return cln_table_import(on, &root.schema, &root.array, &(cln_import_options){.copy = true}, out);
}
