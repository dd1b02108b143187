/* Arrow input that no library would make: malformed, or legal but odd. And who releases what. */
#include "support.h"

#include <errno.h>

static const int32_t numbers[] = {10, 11, 12, 13};

/* Imports both shared and copied. A refused array must have been released, once. */
#define assert_refused(node, status, words)                                     \
  for (int copy = 0; copy < 2; copy++) {                                        \
    struct ArrowArray lent = (node)->array;                                     \
    cln_column *none = NULL;                                                    \
    assert_fails(cln_column_import(context, &(node)->schema, &lent,             \
                                   &(cln_import_options){.copy = copy}, &none), \
                 status, words);                                                \
    assert_true(!none && !lent.release && (node)->releases-- == 1);             \
  }
#define assert_malformed(node, words) assert_refused(node, CLN_INVALID_DATA, words)

static cln_column *import(arrow_node *node) {
  cln_column *column = NULL;
  assert_ok(cln_column_import(context, &node->schema, &node->array, NULL, &column));
  return column;
}

TEST(bad_offsets_are_refused) {
  static const int32_t bad[][4] = {
      {0, 3, 2, 4}, {-1, 0, 1, 2}, {3, 3, 3, 1}, {1, INT32_MAX, 2, 3}, {1, -5, 2, 3}};
  arrow_node node, child;
  for (size_t i = 0; i < COUNT_OF(bad); i++) {
    NODE(&node, "u", 3, NULL, bad[i], "abcd");
    assert_malformed(&node, "offsets");
    node_add_child(NODE(&node, "+l", 3, NULL, bad[i]), NODE(&child, "i", 4, NULL, numbers));
    assert_malformed(&node, "offsets");
  }
  static const int64_t past_the_end[] = {0, 2, 5};
  node_add_child(NODE(&node, "+L", 2, NULL, past_the_end), &child);
  assert_malformed(&node, "\"x\"");
}

TEST(bad_indices_are_refused) {
  static const int8_t bad[][2] = {{0, 4}, {0, -1}};
  arrow_node node, keys;
  for (size_t i = 0; i < COUNT_OF(bad); i++) {
    node_set_keys(NODE(&node, "c", 2, NULL, bad[i]), NODE(&keys, "i", 4, NULL, numbers));
    assert_malformed(&node, "index in row 1");
  }
  node.array.dictionary = NULL;
  assert_malformed(&node, "dictionary");
  node_set_keys(NODE(&node, "f", 2, NULL, numbers), &keys);
  assert_malformed(&node, "integers");
}

TEST(bad_views_are_refused) {
  static const int32_t bad[][4] = {
      {-1, 0, 0, 0}, {13, 0, 1, 0}, {13, 0, -1, 0}, {13, 0, 0, -1}, {13, 0, 0, 4}};
  static const int64_t size = 16;
  arrow_node node;
  for (size_t i = 0; i < COUNT_OF(bad); i++) {
    NODE(&node, "vu", 1, NULL, bad[i], "0123456789abcdef", &size);
    assert_malformed(&node, "view in row 0");
  }
}

TEST(bad_structure_is_refused) {
  arrow_node node, child;
  NODE(&node, "i", -1, NULL, numbers);
  assert_malformed(&node, "length -1");
  NODE(&node, "i", 1, NULL, numbers)->array.offset = INT64_MAX;
  assert_malformed(&node, "offset");
  NODE(&node, "i", 4, NULL, numbers)->array.null_count = 1;
  assert_malformed(&node, "no validity");
  NODE(&node, "i", 4, NULL, NULL);
  assert_malformed(&node, "NULL");
  NODE(&node, "i", 4, NULL);
  assert_malformed(&node, "2 buffers");
  NODE(&node, "u", 1, NULL, numbers, NULL);
  assert_malformed(&node, "no bytes");
  node_add_child(NODE(&node, "+s", 4, NULL), NODE(&child, "i", 4, NULL, numbers));
  node.array.offset = 1;
  assert_malformed(&node, "needs 5");
  node_add_child(NODE(&node, "+w:3", 2, NULL), &child);
  assert_malformed(&node, "too short");
  node.array.n_children = 0;
  assert_malformed(&node, "1 children");
  node_add_child(NODE(&node, "+m", 0, NULL, NULL), &child);
  assert_malformed(&node, "key and value");
}

TEST(bad_schemas_are_refused) {
  static const char *const malformed[] = {"d:",     "d:5", "d:5,x", "d:0,0",
                                          "d:5,2,", "+w:", "+w:-1", "+l"};
  arrow_node node;
  for (size_t i = 0; i < COUNT_OF(malformed); i++) {
    NODE(&node, malformed[i], 0, NULL, NULL);
    assert_malformed(&node, "");
  }
  NODE(&node, "ix", 0, NULL, NULL);
  assert_refused(&node, CLN_NOT_SUPPORTED, "\"ix\"");
  node_add_child(NODE(&node, "+s", 0, NULL), &node);
  assert_refused(&node, CLN_NOT_SUPPORTED, "32 levels");
}

TEST(empty_buffers_may_be_null) {
  static const int32_t zeros[] = {0, 0};
  arrow_node node, child;
  node_add_child(NODE(&node, "+l", 0, NULL, NULL), NODE(&child, "u", 0, NULL, NULL, NULL));
  cln_column *column = import(&node);
  assert_non_null(cln_column_buffers(column).offsets);
  assert_non_null(cln_column_buffers(cln_column_child(column, 0)).values);
  cln_column_release(column);
  column = import(NODE(&node, "u", 1, NULL, zeros, NULL));
  assert_string_at(column, 0, "");
  cln_column_release(column);
}

/* The buffers are on the heap at their exact sizes, so AddressSanitizer sees a read past them. */
TEST(buffers_need_no_alignment_or_padding) {
  static const int32_t offsets[] = {1, 1, 2, 4, 7};
  char *crooked = malloc(1 + sizeof offsets), *bytes = malloc(7);
  uint8_t *validity = malloc(1);
  memcpy(crooked + 1, offsets, sizeof offsets);
  for (int i = 0; i < 7; i++) bytes[i] = (char)('a' + i);
  *validity = 0xFB;
  arrow_node node;
  NODE(&node, "u", 3, validity, crooked + 1, bytes)->array.offset = 1;
  cln_column *column = import(&node);
  assert_int_equal(cln_column_null_count(column), 1);
  assert_int_equal((uintptr_t)cln_column_buffers(column).offsets % 4, 0);
  assert_string_at(column, 0, "b");
  assert_string_at(column, 1, NULL);
  assert_string_at(column, 2, "efg");
  cln_column_release(column);
  free(crooked);
  free(bytes);
  free(validity);
}

TEST(a_null_struct_may_hide_a_bad_index) {
  static const int8_t indices[] = {0, 99, 3};
  static const uint8_t second_is_null = 0x5, first_is_null = 0x6;
  arrow_node node, field, keys;
  node_set_keys(NODE(&field, "c", 3, NULL, indices), NODE(&keys, "i", 4, NULL, numbers));
  node_add_child(NODE(&node, "+s", 3, &first_is_null), &field);
  assert_malformed(&node, "index in row 1");
  node.buffers[0] = &second_is_null;
  cln_column *column = import(&node);
  cln_scalar value;
  assert_int_equal(cln_column_null_count(cln_column_child(column, 0)), 1);
  assert_ok(cln_column_get(context, cln_column_child(column, 0), 2, &value));
  assert_int_equal(value.value.i64, 13);
  cln_column_release(column);
}

TEST(the_root_is_released_once_when_nothing_needs_it) {
  arrow_node root, child;
  cln_table *table = NULL;
  node_add_child(NODE(&root, "+s", 4, NULL), NODE(&child, "i", 4, NULL, numbers));
  assert_ok(cln_table_import(context, &root.schema, &root.array, NULL, &table));
  cln_column *column = cln_column_retain(cln_table_column(table, 0));
  cln_table_release(table);
  assert_null(root.array.release);
  assert_int_equal(root.releases, on_gpu());
  assert_int_equal(cln_column_buffers(column).values == numbers, !on_gpu());
  cln_column_release(column);
  assert_true(root.releases == 1 && child.releases == 0);

  NODE(&root, "i", 4, NULL, numbers);
  assert_fails(cln_column_import(NULL, &root.schema, &root.array, NULL, &column),
               CLN_INVALID_ARGUMENT, "context");
  assert_int_equal(root.releases, 1);
}

TEST(exported_children_may_be_moved) {
  cln_table *sample = NULL;
  struct ArrowSchema schema;
  struct ArrowArray array;
  assert_ok(sample_import(context, &sample));
  assert_ok(cln_table_export(context, sample, &schema, &array));
  cln_table_release(sample);
  struct ArrowSchema moved_schema = *schema.children[PAIR];
  struct ArrowArray moved = *array.children[PAIR];
  schema.children[PAIR]->release = NULL;
  array.children[PAIR]->release = NULL;
  schema.release(&schema);
  array.release(&array);
  assert_true(!schema.release && !array.release);
  cln_column *pairs = NULL;
  assert_ok(cln_column_import(context, &moved_schema, &moved, NULL, &pairs));
  moved_schema.release(&moved_schema);
  assert_string_at(cln_column_child(pairs, 1), 3, "def");
  cln_column_release(pairs);
}

TEST(other_devices_are_refused) {
  arrow_node node;
  cln_column *column = NULL;
  struct ArrowDeviceArray array = {NODE(&node, "i", 4, NULL, numbers)->array,
                                   .device_type = ARROW_DEVICE_METAL};
  assert_fails(cln_column_import_device(context, &node.schema, &array, NULL, &column),
               CLN_NOT_SUPPORTED, "device type 8");
  assert_int_equal(node.releases, 1);
}

/* Gives the same batch a few times, and then ends with `code`. */
typedef struct source {
  arrow_node root, column;
  int batches, code, releases;
} source;

static int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
  *out = ((source *)stream->private_data)->root.schema;
  return 0;
}

static int give_batch(struct ArrowArrayStream *stream, struct ArrowArray *out) {
  source *self = stream->private_data;
  *out = self->batches ? self->root.array : (struct ArrowArray){0};
  return self->batches-- ? 0 : self->code;
}

static const char *give_error(struct ArrowArrayStream *stream) {
  return ((source *)stream->private_data)->code ? "the disk is gone" : NULL;
}

static void release_source(struct ArrowArrayStream *stream) {
  ((source *)stream->private_data)->releases++;
  stream->release = NULL;
}

static cln_status import_batches(int batches, int code, cln_table **out) {
  source from = {.batches = batches, .code = code};
  node_add_child(NODE(&from.root, "+s", 4, NULL), NODE(&from.column, "i", 4, NULL, numbers));
  struct ArrowArrayStream stream = {give_schema, give_batch, give_error, release_source, &from};
  const cln_status status = cln_table_import_stream(context, &stream, NULL, out);
  assert_int_equal(from.releases, 1);
  assert_int_equal(from.root.releases, batches - (from.batches > 0 ? from.batches : 0));
  return status;
}

TEST(a_failing_stream_is_reported_and_released) {
  cln_table *table = NULL;
  assert_fails(import_batches(2, EIO, &table), CLN_SOURCE_ERROR, "the disk is gone");
  for (int64_t failing = 1; !table; failing++) {
    assert_ok(cln_context_force(context, "fail_allocation", failing));
    const cln_status status = import_batches(3, 0, &table);
    assert_int_equal(status, table ? CLN_OK : CLN_OUT_OF_MEMORY);
  }
  assert_int_equal(cln_table_rows(table), 12);
  cln_table_release(table);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_CONTEXT(bad_offsets_are_refused),
      WITH_CONTEXT(bad_indices_are_refused),
      WITH_CONTEXT(bad_views_are_refused),
      WITH_CONTEXT(bad_structure_is_refused),
      WITH_CONTEXT(bad_schemas_are_refused),
      WITH_CONTEXT(empty_buffers_may_be_null),
      WITH_CONTEXT(buffers_need_no_alignment_or_padding),
      WITH_CONTEXT(a_null_struct_may_hide_a_bad_index),
      WITH_CONTEXT(the_root_is_released_once_when_nothing_needs_it),
      WITH_CONTEXT(exported_children_may_be_moved),
      WITH_CONTEXT(other_devices_are_refused),
      WITH_CONTEXT(a_failing_stream_is_reported_and_released),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
