/* Describes whole results in one array, so that Java can wrap every nested column without another
 * call. The results come first, and each node's children stand together. */
#include "binding.h"

typedef struct node {
  jlong address, type_id, rows, null_count, child_count, first_child;
} node;

static const cln_type_info *info_of(const cln_column *column) {
  return cln_type_describe(cln_column_type(column));
}

static int64_t count_nodes(const cln_type_info *info) {
  int64_t count = 1;
  for (int32_t i = 0; i < info->child_count; i++)
    count += count_nodes(cln_type_describe(info->children[i]));
  return count;
}

/* These two put the children at `next`, and give the first place that is free after them. */
static int64_t write_column(node *nodes, int64_t place, int64_t next, const cln_column *column) {
  const cln_type_info *info = info_of(column);
  nodes[place] =
      (node){address_of(column), info->id, cln_column_length(column), cln_column_null_count(column),
             info->child_count,  next};
  int64_t end = next + info->child_count;
  for (int32_t i = 0; i < info->child_count; i++)
    end = write_column(nodes, next + i, end, cln_column_child(column, i));
  return end;
}

static int64_t write_table(node *nodes, int64_t place, int64_t next, const cln_table *table) {
  const int64_t count = cln_table_column_count(table);
  nodes[place] = (node){address_of(table), CLN_STRUCT, cln_table_rows(table), 0, count, next};
  int64_t end = next + count;
  for (int64_t i = 0; i < count; i++)
    end = write_column(nodes, next + i, end, cln_table_column(table, i));
  return end;
}

static node *open_nodes(JNIEnv *env, int64_t count, jlongArray *array) {
  *array = new_longs(env, NULL, count * (int64_t)(sizeof(node) / sizeof(jlong)));
  return *array ? (*env)->GetPrimitiveArrayCritical(env, *array, NULL) : NULL;
}

jlongArray column_result(JNIEnv *env, jlong context, cln_status status, cln_column *const *column) {
  if (!succeeded(env, status)) return NULL;
  jlongArray array = NULL;
  node *nodes = open_nodes(env, count_nodes(info_of(*column)), &array);
  if (!nodes) {
    cln_column_release(*column);
    return NULL;
  }
  write_column(nodes, 0, 1, *column);
  (*env)->ReleasePrimitiveArrayCritical(env, array, nodes, 0);
  cln_context_retain(at(context));
  return array;
}

jlongArray table_results(JNIEnv *env, jlong context, cln_status status, cln_table *const *tables,
                         int64_t count) {
  if (!succeeded(env, status)) return NULL;
  int64_t total = count;
  for (int64_t i = 0; i < count; i++)
    for (int64_t j = 0; j < cln_table_column_count(tables[i]); j++)
      total += count_nodes(info_of(cln_table_column(tables[i], j)));
  jlongArray array = NULL;
  node *nodes = open_nodes(env, total, &array);
  if (!nodes) {
    for (int64_t i = 0; i < count; i++) cln_table_release(tables[i]);
    return NULL;
  }
  for (int64_t i = 0, next = count; i < count; i++) {
    next = write_table(nodes, i, next, tables[i]);
    cln_context_retain(at(context));
  }
  (*env)->ReleasePrimitiveArrayCritical(env, array, nodes, 0);
  return array;
}
