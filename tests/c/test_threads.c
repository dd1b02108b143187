/* Several threads on one context or on their own, and a forked child. */
#include "operations/operations.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 8, ROUNDS = 2, FORKS = 100, HANG_SECONDS = 30 };

typedef struct worker {
  pthread_t thread;
  cln_context *on;
  cln_table *sample; /* The worker releases both. */
  const uint64_t *expected;
  size_t first;
  int wrong;
} worker;

static void *run_operations(void *argument) {
  worker *self = argument;
  for (size_t step = 0; step < ROUNDS * operation_count; step++) {
    const size_t i = (self->first + step) % operation_count;
    uint64_t found = 0;
    self->wrong += run_digest(self->on, &operations[i], self->sample, &found) != CLN_OK ||
                   found != self->expected[i];
    self->wrong += cln_context_create(&(cln_context_options){.device = operations[i].name},
                                      &(cln_context *){0}) != CLN_INVALID_ARGUMENT ||
                   !strstr(cln_last_error(), operations[i].name);
  }
  cln_table_release(self->sample);
  cln_context_release(self->on);
  return NULL;
}

static void run_workers(bool share_context) {
  cln_table *sample = NULL;
  uint64_t *expected = test_calloc(operation_count, sizeof *expected);
  worker workers[THREADS];
  assert_ok(sample_import(context, &sample));
  for (size_t i = 0; i < operation_count; i++)
    assert_ok(run_digest(context, &operations[i], sample, &expected[i]));
  for (size_t i = 0; i < THREADS; i++) {
    workers[i] =
        (worker){.sample = cln_table_retain(sample), .expected = expected, .first = i / 2 * 19};
    if (share_context)
      workers[i].on = cln_context_retain(context);
    else
      assert_ok(cln_context_create(NULL, &workers[i].on));
    if (!share_context && on_gpu())
      assert_ptr_not_equal(cln_context_stream(workers[i].on), cln_context_stream(context));
    assert_int_equal(pthread_create(&workers[i].thread, NULL, run_operations, &workers[i]), 0);
  }
  cln_table_release(sample);
  for (size_t i = 0; i < THREADS; i++) assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
  for (size_t i = 0; i < THREADS; i++) assert_int_equal(workers[i].wrong, 0);
  test_free(expected);
}

TEST(threads_share_a_context_and_keep_their_own_messages) { run_workers(true); }
TEST(threads_with_their_own_streams_share_a_table) { run_workers(false); }

static bool sums_in_parallel(cln_context *cpu) {
  const int64_t rows = 1 << 21;
  cln_column *numbers = NULL;
  cln_scalar sum = {0};
  const bool ran = cln_sequence(cpu, 1, 1, rows, &numbers) == CLN_OK &&
                   cln_column_reduce(cpu, numbers, CLN_SUM, NULL, &sum) == CLN_OK;
  cln_column_release(numbers);
  return ran && sum.value.i64 == rows * (rows + 1) / 2;
}

static void assert_child_passes(bool (*check)(cln_context *), cln_context *cpu) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(HANG_SECONDS);
    _exit(!check(cpu));
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

/* CUDA does not survive a fork, so these are always on the CPU. */
static cln_context *cpu_context(void) {
  cln_context *cpu = NULL;
  assert_ok(cln_context_create(&(cln_context_options){.device = "cpu", .threads = 2}, &cpu));
  return cpu;
}

TEST(a_forked_child_can_use_the_cpu) {
  cln_context *cpu = cpu_context();
  assert_true(sums_in_parallel(cpu));
  assert_child_passes(sums_in_parallel, cpu);
  assert_true(sums_in_parallel(cpu));
  cln_context_release(cpu);
}

static atomic_bool forking;

static bool holds_nothing(cln_context *cpu) { return cln_context_counters(cpu).bytes_in_use == 0; }

static void *keep_taking_the_lock(void *cpu) {
  while (forking && holds_nothing(cpu)) continue;
  return NULL;
}

TEST(a_fork_may_come_while_another_thread_is_in_a_call) {
  cln_context *cpu = cpu_context();
  pthread_t other;
  forking = true;
  assert_int_equal(pthread_create(&other, NULL, keep_taking_the_lock, cpu), 0);
  for (int i = 0; i < FORKS; i++) assert_child_passes(holds_nothing, cpu);
  forking = false;
  assert_int_equal(pthread_join(other, NULL), 0);
  cln_context_release(cpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_forked_child_can_use_the_cpu),
      cmocka_unit_test(a_fork_may_come_while_another_thread_is_in_a_call),
      WITH_CONTEXT(threads_share_a_context_and_keep_their_own_messages),
      WITH_CONTEXT(threads_with_their_own_streams_share_a_table),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
