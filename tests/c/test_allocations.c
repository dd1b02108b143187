/* Fails each allocation in turn in every operation. The library is linked statically, with the C
 * library's allocators wrapped, so that this also reaches those that no setting can. */
#include "operations/operations.h"

#include <errno.h>

/* Only the test's own thread is failed or counted, and the sample is too small for others. */
static _Thread_local int64_t countdown;

static bool fails(void) {
  if (countdown <= 0 || --countdown > 0) return false;
  errno = ENOMEM;
  return true;
}

/* NOLINTBEGIN(bugprone-*, cert-dcl*): the linker chooses the names. */
#define WRAP(result, name, failure, parameters, arguments) \
  result __real_##name parameters;                         \
  result __wrap_##name parameters { return fails() ? failure : __real_##name arguments; }

WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(int, posix_memalign, ENOMEM, (void **out, size_t alignment, size_t size),
     (out, alignment, size))
/* NOLINTEND(bugprone-*, cert-dcl*) */

typedef enum failure { BY_SETTING, BY_ALLOCATOR } failure;

static void arm(failure kind, int64_t allocation) {
  if (kind == BY_SETTING) {
    assert_ok(cln_context_force(context, "fail_allocation", allocation));
    return;
  }
  countdown = 0;
  cln_context_trim(context);
  countdown = allocation;
}

static int64_t bytes_in_use(void) { return cln_context_counters(context).bytes_in_use; }

/* An allocator's failure may be survived, by trying again, and the answer must then be right.
 * Gives the number of allocations. */
static int64_t fail_each_allocation(failure kind, const operation *chosen,
                                    const cln_table *sample) {
  uint64_t expected = 0, found = 0;
  assert_ok(run_digest(context, chosen, sample, &expected));
  const int64_t before = bytes_in_use();
  int64_t failing = 1;
  for (bool done = false; !done; failing++) {
    outcome made = {0};
    arm(kind, failing);
    const cln_status status = chosen->run(context, sample, &made);
    done = kind == BY_SETTING ? status == CLN_OK : countdown > 0;
    arm(kind, 0);
    const char *fault = NULL;
    if (status == CLN_OK) {
      assert_ok(outcome_digest(context, &made, &found));
      if (found != expected) fault = "changed its answer";

    } else if (done || status != CLN_OUT_OF_MEMORY || !strstr(cln_last_error(), "memory")) {
      fault = cln_last_error();
    } else if (!outcome_is_clean(&made)) {
      fault = "wrote an output";
    }
    outcome_release(&made);
    if (bytes_in_use() != before) fault = "leaked";
    if (fault) fail_msg("%s, when allocation %ld failed: %s", chosen->name, failing, fault);
  }
  return failing - 2;
}

static void fail_in_every_operation(failure kind) {
  cln_table *sample = NULL;
  uint64_t before = 0, after = 0;
  assert_ok(sample_import(context, &sample));
  assert_ok(table_digest(context, sample, &before));
  int64_t allocations = 0;
  for (size_t i = 0; i < operation_count; i++)
    allocations += fail_each_allocation(kind, &operations[i], sample);
  assert_true(allocations > 5 * (int64_t)operation_count);
  assert_ok(table_digest(context, sample, &after));
  assert_int_equal(after, before);
  cln_table_release(sample);
}

TEST(each_allocation_may_fail) { fail_in_every_operation(BY_SETTING); }

TEST(each_allocation_may_fail_on_rare_paths) {
  assert_ok(cln_context_force(context, "wide_offsets", 1));
  assert_ok(cln_context_force(context, "tiny_tiles", 1));
  for (int64_t plan = 3; plan <= 5; plan++) {
    assert_ok(cln_context_force(context, "plan", plan));
    assert_ok(cln_context_force(context, "text_plan", plan - 3));
    fail_in_every_operation(BY_SETTING);
  }
}

/* Always on the CPU: the CUDA runtime is linked in too, and its allocations are not ours. */
static const cln_context_options on_cpu = {.device = "cpu", .threads = 1};

TEST(the_c_library_may_refuse_each_allocation) {
  assert_ok(cln_context_create(&on_cpu, &context));
  fail_in_every_operation(BY_ALLOCATOR);
  close_context(NULL);
}

TEST(making_a_context_may_fail) {
  cln_context *made = NULL;
  int64_t failing = 0;
  while (!made) {
    countdown = ++failing;
    const cln_status status = cln_context_create(&on_cpu, &made);
    countdown = 0;
    if (!made) assert_fails(status, CLN_OUT_OF_MEMORY, "memory");
  }
  assert_true(failing > 1);
  cln_context_release(made);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_CONTEXT(each_allocation_may_fail),
      WITH_CONTEXT(each_allocation_may_fail_on_rare_paths),
      cmocka_unit_test(the_c_library_may_refuse_each_allocation),
      cmocka_unit_test(making_a_context_may_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
