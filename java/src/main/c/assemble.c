/* Builds a string, list or struct column from parts that are already on the device. It is described
 * as an Arrow device array and imported, which checks the offsets and copies nothing. */
#include "binding.h"

#include "colonnade_arrow.h"

enum { MOST_BUFFERS = 3 };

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

static cln_status export_children(cln_context *context, const cln_table *children,
                                  struct ArrowSchema *schema, struct ArrowDeviceArray *out) {
  cln_table *empty = NULL;
  cln_status status = children ? CLN_OK : cln_table_create(context, NULL, NULL, 0, &empty);
  if (status == CLN_OK)
    status = cln_table_export_device(context, children ? children : empty, schema, out);
  cln_table_release(empty);
  return status;
}

NATIVE(jlongArray, assemble, jlong context, jbyteArray format, jlong rows, jlongArray buffers,
       jlong children) {
  int64_t count = 0;
  SCOPED const cln_column **columns = copy_longs(env, buffers, &count);
  SCOPED char *format_text = columns ? copy_bytes(env, format) : NULL;
  parts *held = format_text ? allocate(env, 1, sizeof *held) : NULL;
  if (!held) return NULL;
  struct ArrowSchema exported;
  if (!succeeded(env, export_children(at(context), at(children), &exported, &held->children))) {
    free(held);
    return NULL;
  }
  for (int64_t i = 0; i < count; i++) {
    held->columns[i] = cln_column_retain(columns[i]);
    held->buffers[i] = cln_column_buffers(columns[i]).values;
  }
  struct ArrowSchema schema = exported;
  schema.format = format_text;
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
