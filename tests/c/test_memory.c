/* The memory limit, a caller's allocator and the order of releases. */
#include "operations/operations.h"

static int64_t bytes_in_use(const cln_context *on) { return cln_context_counters(on).bytes_in_use; }

TEST(the_limit_refuses_and_recovers) {
  enum { LIMIT = 1 << 20, ROWS = LIMIT / 8 * 3 / 4 };
  cln_context *limited = NULL;
  cln_column *first = NULL, *second = NULL;
  assert_ok(cln_context_create(&(cln_context_options){.memory_limit = LIMIT}, &limited));
  assert_ok(cln_sequence(limited, 0, 1, ROWS, &first));
  assert_fails(cln_sequence(limited, 0, 1, ROWS, &second), CLN_OUT_OF_MEMORY, "limit");
  assert_null(second);
  cln_column_release(first);
  assert_ok(cln_sequence(limited, 0, 1, ROWS, &second));
  assert_in_range(cln_context_counters(limited).peak_bytes, ROWS * 8, LIMIT);
  cln_column_release(second);
  assert_int_equal(bytes_in_use(limited), 0);
  cln_context_release(limited);
}

TEST(impossible_sizes_are_errors) {
  cln_column *column = NULL;
  const cln_scalar null = {.type = cln_type_of(CLN_STRING)};
  assert_fails(cln_sequence(context, 0, 0, 1LL << 58, &column), CLN_OUT_OF_MEMORY, "memory");
  assert_fails(cln_column_from_scalar(context, &null, INT64_MAX, &column), CLN_OUT_OF_MEMORY,
               "memory");
}

/* Its blocks are columns of the test's own context, so it suits either device. They are kept until
 * the end, because queued work may still use a block that was given back. */
typedef struct lender {
  struct {
    cln_column *column;
    size_t bytes;
    bool lent;
  } blocks[16384];
  size_t count;
  bool refuses;
} lender;

static void *lend(void *state, size_t bytes, void *stream) {
  lender *self = state;
  assert_int_equal(stream != NULL, on_gpu());
  if (self->refuses) return NULL;
  assert_true(self->count < COUNT_OF(self->blocks));
  cln_column **column = &self->blocks[self->count].column;
  assert_ok(cln_sequence(context, -1, 0, (int64_t)(bytes + 7) / 8, column));
  self->blocks[self->count].bytes = bytes;
  self->blocks[self->count++].lent = true;
  return (void *)cln_column_buffers(*column).values;
}

static void take_back(void *state, void *memory, size_t bytes, void *stream) {
  (void)stream;
  lender *self = state;
  size_t i = 0;
  while (i < self->count && cln_column_buffers(self->blocks[i].column).values != memory) i++;
  assert_true(i < self->count && self->blocks[i].lent);
  assert_int_equal(bytes, self->blocks[i].bytes);
  self->blocks[i].lent = false;
}

/* The lent memory is all ones, so this also shows that nothing counts on fresh zeros. */
TEST(a_callers_allocator_supplies_everything) {
  static lender memory;
  const cln_allocator allocator = {lend, take_back, &memory};
  cln_context *custom = NULL;
  cln_table *sample = NULL, *refused = NULL;
  assert_ok(cln_context_create(&(cln_context_options){.allocator = &allocator}, &custom));
  assert_ok(sample_import(custom, &sample));
  for (size_t i = 0; i < operation_count; i++) {
    uint64_t expected = 0, found = 0;
    assert_ok(run_digest(context, &operations[i], sample, &expected));
    assert_ok(run_digest(custom, &operations[i], sample, &found));
    assert_int_equal(found, expected);
  }
  assert_int_equal(memory.count, cln_context_counters(custom).allocations);
  memory.refuses = true;
  assert_fails(sample_import(custom, &refused), CLN_OUT_OF_MEMORY, "out of memory");
  cln_table_release(sample);
  for (size_t i = 0; i < memory.count; i++) {
    assert_false(memory.blocks[i].lent);
    cln_column_release(memory.blocks[i].column);
  }
  cln_context_release(custom);
}

/* Handles are used just before their release, so each must keep alive all that it needs. */
TEST(handles_may_be_released_in_any_order) {
  enum { CONTEXT, TABLE, VIEW, EXPORT, STREAM, KEY_SET, HANDLES, ORDERS = 720 };
  cln_table *probes = NULL;
  assert_ok(sample_import(context, &probes));
  /* A GPU context is slow to make, so there a spread of the orders stands for all. */
  for (int order = 0; order < ORDERS; order += on_gpu() ? 23 : 1) {
    cln_context *own = NULL;
    cln_table *table = NULL;
    cln_column *view = NULL, *found = NULL;
    cln_key_set *set = NULL;
    struct ArrowDeviceArray exported;
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    assert_ok(cln_context_create(NULL, &own));
    assert_ok(sample_import(own, &table));
    assert_ok(cln_column_slice(own, cln_table_column(table, TEXT), (cln_range){2, 9}, &view));
    assert_ok(cln_table_export_device(own, table, NULL, &exported));
    assert_ok(cln_table_export_stream(own, table, &stream));
    assert_ok(cln_key_set_create(own, table, NULL, &set));
    int left[HANDLES] = {CONTEXT, TABLE, VIEW, EXPORT, STREAM, KEY_SET};
    for (int count = HANDLES, rest = order; count > 0; rest /= count--) {
      const int handle = left[rest % count];
      left[rest % count] = left[count - 1];
      if (handle == CONTEXT) cln_context_release(own);
      if (handle == TABLE) cln_table_release(table);
      if (handle == EXPORT) exported.array.release(&exported.array);
      if (handle == VIEW) {
        assert_string_at(view, 1, "def");
        cln_column_release(view);
      }
      if (handle == STREAM) {
        assert_int_equal(stream.get_next(&stream, &batch), 0);
        stream.release(&stream);
        assert_int_equal(batch.length, SAMPLE_ROWS);
      }
      if (handle == KEY_SET) {
        assert_ok(cln_key_set_join(context, set, probes, CLN_SEMI, &found));
        cln_key_set_release(set);
        assert_true(cln_column_length(found) > 0);
      }
    }
    cln_column_release(found);
    batch.release(&batch);
  }
  cln_table_release(probes);
}

int main(void) {
  const struct CMUnitTest tests[] = {

      WITH_CONTEXT(the_limit_refuses_and_recovers),
      WITH_CONTEXT(impossible_sizes_are_errors),
      WITH_CONTEXT(a_callers_allocator_supplies_everything),
      WITH_CONTEXT(handles_may_be_released_in_any_order),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
