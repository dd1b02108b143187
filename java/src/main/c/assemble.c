/* Builds a list or struct column from parts that are already on the device. It is described
 * as an Arrow device array and imported, which checks the offsets and copies nothing. */
#include "binding.h"

#include "colonnade_arrow.h"

enum { MOST_BUFFERS = 2 };

typedef struct parts {
  struct ArrowDeviceArray children; /* A struct, whose children become the node's. */
  cln_column *columns[MOST_BUFFERS];
  const void *buffers[MOST_BUFFERS];
} parts;

static void release_parts(struct ArrowArray *array) {
  parts *held = array->private_data;
  held->children.array.release(&held->children.array);
  for (int i = 0; i < MOST_BUFFERS; i++) cln_column_release(held->columns[i]);
  free(held);
  array->release = NULL;
}

/* `mask` may be 0, and without `offsets` the column is a struct. */
NATIVE(jlongArray, assemble, jlong context, jlong rows, jlong mask, jlong offsets, jlong children) {
  const cln_column *columns[MOST_BUFFERS] = {at(mask), at(offsets)};
  const int64_t count = offsets ? 2 : 1;
  parts *held = allocate(env, 1, sizeof *held);
  if (!held) return NULL;
  struct ArrowSchema exported;
  if (!succeeded(env,
                 cln_table_export_device(at(context), at(children), &exported, &held->children))) {
    free(held);
    return NULL;
  }
  for (int64_t i = 0; i < count; i++) {
    held->columns[i] = cln_column_retain(columns[i]);
    held->buffers[i] = cln_column_buffers(columns[i]).values;
  }
  struct ArrowSchema schema = exported;
  schema.format = offsets ? "+l" : "+s";
  struct ArrowDeviceArray node = held->children;
  node.array.length = rows;
  node.array.null_count = -1;
  node.array.n_buffers = count;
  node.array.buffers = held->buffers;
  node.array.release = release_parts;
  node.array.private_data = held;
  cln_column *column = NULL;
  const cln_status status = cln_column_import_device(at(context), &schema, &node, NULL, &column);
  exported.release(&exported);
  return column_result(env, context, status, &column);
}
