/* Arrow format strings and metadata. A type that is accepted must survive an export and import. */
#include "fuzz.h"

enum { MOST_NODES = 64, MOST_CHILDREN = 3, MOST_PAIRS = 3 };

typedef struct node {
  struct ArrowSchema schema;
  struct ArrowSchema *children[MOST_CHILDREN];
} node;

static node nodes[MOST_NODES];
static int node_count;

static void release(struct ArrowSchema *schema) { schema->release = NULL; }

static void append(char **buffer, size_t *size, const void *bytes, size_t count) {
  char *larger = realloc(*buffer, *size + count);
  EXPECT(larger);
  memcpy(larger + *size, bytes, count);
  *buffer = larger;
  *size += count;
}

/* The interface gives metadata no size, so its counts must be true, or else negative. */
static char *take_metadata(input *rest) {
  const int32_t pairs = (int32_t)(take_number(rest, 1) % (MOST_PAIRS + 2)) - 1;
  char *metadata = NULL;
  size_t size = 0;
  append(&metadata, &size, &pairs, sizeof pairs);
  for (int32_t i = 0; i < 2 * pairs; i++) {
    const cln_text text = take_line(rest);
    const int32_t length = text.size == 1 && text.data[0] < 0 ? text.data[0] : (int32_t)text.size;
    append(&metadata, &size, &length, sizeof length);
    append(&metadata, &size, text.data, (size_t)text.size);
  }
  return metadata;
}

static struct ArrowSchema *take_schema(input *rest) {
  if (node_count == MOST_NODES) return NULL;
  node *made = &nodes[node_count++];
  struct ArrowSchema *schema = &made->schema;
  *schema = (struct ArrowSchema){
      .format = terminated(take_line(rest)), .children = made->children, .release = release};
  const uint64_t shape = take_number(rest, 1);
  schema->n_children = (int64_t)(shape & MOST_CHILDREN);
  schema->flags = (int64_t)(shape >> 2 & 7);
  if (shape & 32) schema->name = terminated(take_line(rest));
  if (shape & 64) schema->metadata = take_metadata(rest);
  if (shape & 128) schema->dictionary = take_schema(rest);
  for (int64_t i = 0; i < schema->n_children; i++) made->children[i] = take_schema(rest);
  return schema;
}

void fuzz(input *rest) {
  cln_type *type = NULL, *again = NULL;
  const cln_status status = cln_type_import(take_schema(rest), &type);
  while (node_count > 0) {
    const struct ArrowSchema *schema = &nodes[--node_count].schema;
    free((void *)schema->format);
    free((void *)schema->name);
    free((void *)schema->metadata);
  }
  if (status != CLN_OK) return;
  struct ArrowSchema exported;
  EXPECT_OK(cln_type_export(type, &exported));
  EXPECT_OK(cln_type_import(&exported, &again));
  exported.release(&exported);
  EXPECT(cln_type_equal(type, again));
  cln_type_release(type);
  cln_type_release(again);
}
