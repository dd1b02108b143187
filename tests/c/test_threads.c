/* Several threads on one context, and a forked child. */
#include "support.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 4, ROUNDS = 3, MOST_OPERATIONS = 64, HANG_SECONDS = 120 };

typedef struct worker {
  pthread_t thread;
  cln_table *sample; /* The worker releases it. */
  const uint64_t *expected;
  size_t first;
  int wrong;
} worker;

static void *run_operations(void *argument) {
  worker *self = argument;
  for (size_t step = 0; step < ROUNDS * operation_count; step++) {
    const size_t i = (self->first + step) % operation_count;
    uint64_t found = 0;
    self->wrong += run_digest(context, &operations[i], self->sample, &found) != CLN_OK ||
                   found != self->expected[i];
    self->wrong += cln_context_force(context, operations[i].name, 0) != CLN_INVALID_ARGUMENT ||
                   !strstr(cln_last_error(), operations[i].name);
  }
  cln_table_release(self->sample);
  return NULL;
}

TEST(threads_share_a_context_and_keep_their_own_messages) {
  cln_table *sample = NULL;
  uint64_t expected[MOST_OPERATIONS];
  worker workers[THREADS];
  assert_ok(sample_import(context, &sample));
  for (size_t i = 0; i < operation_count; i++)
    assert_ok(run_digest(context, &operations[i], sample, &expected[i]));
  for (size_t i = 0; i < THREADS; i++) {
    workers[i] = (worker){.sample = cln_table_retain(sample), .expected = expected, .first = 5 * i};
    assert_int_equal(pthread_create(&workers[i].thread, NULL, run_operations, &workers[i]), 0);
  }
  cln_table_release(sample);
  for (size_t i = 0; i < THREADS; i++) assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
  for (size_t i = 0; i < THREADS; i++) assert_int_equal(workers[i].wrong, 0);
}

static bool sums_in_parallel(cln_context *cpu) {
  const int64_t rows = 1 << 21;
  cln_column *numbers = NULL;
  cln_scalar sum = {0};
  const bool ran = cln_sequence(cpu, 1, 1, rows, &numbers) == CLN_OK &&
                   cln_column_reduce(cpu, numbers, CLN_SUM, NULL, &sum) == CLN_OK;
  cln_column_release(numbers);
  return ran && sum.value.i64 == rows * (rows + 1) / 2;
}

/* CUDA does not survive a fork, so this is always on the CPU. */
TEST(a_forked_child_can_use_the_cpu) {
  cln_context *cpu = NULL;
  assert_ok(cln_context_create(&(cln_context_options){.device = "cpu", .threads = 2}, &cpu));
  assert_true(sums_in_parallel(cpu));
  const pid_t child = fork();
  if (child == 0) {
    alarm(HANG_SECONDS);
    _exit(!sums_in_parallel(cpu));
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_true(sums_in_parallel(cpu));
  cln_context_release(cpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_forked_child_can_use_the_cpu),
      WITH_CONTEXT(threads_share_a_context_and_keep_their_own_messages),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
