/* Colonnade beside a caller's own CUDA code. */
#include "support.h"

#include <cuda_runtime_api.h>
#include <unistd.h>

enum { ROWS = 1000, DELAY_US = 20000 };

#define assert_cuda(call) assert_int_equal(call, cudaSuccess)

static void hold_up(void *unused) {
  (void)unused;
  usleep(DELAY_US);
}

/* Queues a late write of 1 to every byte, so that a reader who does not wait sees zeros. */
static void *write_late(cudaStream_t stream) {
  void *memory = NULL;
  assert_cuda(cudaMalloc(&memory, ROWS));
  assert_cuda(cudaMemsetAsync(memory, 0, ROWS, stream));
  assert_cuda(cudaLaunchHostFunc(stream, hold_up, NULL));
  assert_cuda(cudaMemsetAsync(memory, 1, ROWS, stream));
  return memory;
}

static void assert_imports_ones(cln_context *on, void *memory, cudaEvent_t *event) {
  arrow_node node;
  struct ArrowDeviceArray array = {NODE(&node, "c", ROWS, NULL, memory)->array,
                                   .device_type = ARROW_DEVICE_CUDA, .sync_event = event};
  cln_column *column = NULL;
  cln_scalar sum;
  assert_ok(cln_column_import_device(on, &node.schema, &array, NULL, &column));
  assert_ok(cln_column_reduce(on, column, CLN_SUM, NULL, &sum));
  assert_int_equal(sum.value.i64, ROWS);
  assert_int_equal(cln_column_buffers(column).values == memory, cln_context_stream(on) != NULL);
  cln_column_release(column);
  assert_int_equal(node.releases, 1);
}

TEST(an_import_waits_for_its_event) {
  if (!on_gpu()) skip();
  static const char *const devices[] = {"cuda:0", "cpu"};
  cudaStream_t stream = NULL;
  cudaEvent_t event = NULL;
  assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  assert_cuda(cudaEventCreate(&event));
  for (size_t i = 0; i < COUNT_OF(devices); i++) {
    cln_context *on = NULL;
    assert_ok(cln_context_create(&(cln_context_options){.device = devices[i]}, &on));
    void *memory = write_late(stream);
    assert_cuda(cudaEventRecord(event, stream));
    assert_imports_ones(on, memory, &event);
    assert_cuda(cudaFree(memory));
    cln_context_release(on);
  }
  assert_cuda(cudaEventDestroy(event));
  assert_cuda(cudaStreamDestroy(stream));
}

TEST(work_is_queued_on_a_callers_stream) {
  if (!on_gpu()) skip();
  cudaStream_t stream = NULL;
  cln_context *on = NULL;
  assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  assert_ok(cln_context_create(&(cln_context_options){.device = "cuda:0", .stream = stream}, &on));
  assert_ptr_equal(cln_context_stream(on), stream);
  void *memory = write_late(stream);
  assert_imports_ones(on, memory, NULL);
  cln_context_release(on);
  assert_cuda(cudaFree(memory));
  assert_cuda(cudaStreamDestroy(stream));
}

TEST(nothing_moves_between_devices_unasked) {
  if (!on_gpu()) skip();
  cln_context *cpu = NULL;
  cln_column *column = int64_column((int64_t[]){1}, 1);
  cln_scalar sum;
  assert_ok(cln_context_create(&(cln_context_options){.device = "cpu"}, &cpu));
  assert_fails(cln_column_reduce(cpu, column, CLN_SUM, NULL, &sum), CLN_INVALID_ARGUMENT, "cuda");
  cln_column_release(column);
  cln_context_release(cpu);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_CONTEXT(an_import_waits_for_its_event),
      WITH_CONTEXT(work_is_queued_on_a_callers_stream),
      WITH_CONTEXT(nothing_moves_between_devices_unasked),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
