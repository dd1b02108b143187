/* Runs random operations on random inputs, down random paths, with random failures. Each answer
 * must equal that of the default path, and memory must stay flat. Usage: soak SECONDS [SEED] */
#include "operations/operations.h"

#include <malloc.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#ifdef SOAK_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

/* Keys also serve as row numbers, and as months that must leave a year of four digits. */
enum { EPOCHS = 10, MOST_ROW_BITS = 18, MOST_KEY = 90000, MEGABYTE = 1 << 20 };

static const struct {
  const char *name;
  int64_t choices, step;
} settings[] = {{"plan", 6, 1},       {"text_plan", 3, 1},        {"wide_offsets", 2, 1},
                {"tiny_tiles", 2, 1}, {"colliding_hashes", 2, 1}, {"shared_bytes", 3, 32768}};

static double seconds;
static uint64_t seed;

/* SplitMix64. */
static int64_t below(int64_t bound) {
  uint64_t x = seed += 0x9E3779B97F4A7C15;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return (int64_t)((x ^ x >> 31) % (uint64_t)bound);
}

static double now(void) {
  struct timespec time;
  assert_int_equal(clock_gettime(CLOCK_MONOTONIC, &time), 0);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Gives a table far more distinct keys and strings than the sample has. Takes over the table. */
static cln_table *with_many_keys(cln_table *table, int64_t *room) {
  const int64_t rows = cln_table_rows(table);
  const int64_t distinct =
      1 + below(rows < MOST_KEY ? rows - SAMPLE_ROWS + 1 : MOST_KEY - SAMPLE_ROWS);
  for (int64_t i = 0; i < rows; i++) room[i] = below(distinct);
  cln_column *keys = int64_column(room, rows), *texts = NULL;
  assert_ok(cln_cast(context, keys, cln_type_of(CLN_STRING), NULL, &texts));
  const cln_column *columns[SAMPLE_COLUMNS];
  for (int i = 0; i < SAMPLE_COLUMNS; i++)
    columns[i] = i == KEY ? keys : i == TEXT ? texts : cln_table_column(table, i);
  cln_table *made = NULL;
  assert_ok(cln_table_create(context, columns, NULL, SAMPLE_COLUMNS, &made));
  cln_column_release(keys);
  cln_column_release(texts);
  cln_table_release(table);
  return made;
}

/* A view, at an odd offset, of rows drawn from a stretch of the sample. */
static cln_table *random_input(const cln_table *sample) {
  static int64_t picks[(1 << MOST_ROW_BITS) + 2 * SAMPLE_ROWS];
  const int64_t lead = below(SAMPLE_ROWS), distinct = 1 + below(SAMPLE_ROWS);
  const int64_t end = lead + SAMPLE_ROWS + below(1 << below(MOST_ROW_BITS + 1));
  for (int64_t i = 0; i < end; i++) picks[i] = below(distinct);
  cln_column *map = int64_column(picks, end);
  cln_table *whole = NULL, *view = NULL;
  assert_ok(cln_gather(context, sample, map, &whole));
  if (below(2)) whole = with_many_keys(whole, picks);
  assert_ok(cln_slice(context, whole, &(cln_range){lead, end}, 1, &view));
  cln_column_release(map);
  cln_table_release(whole);
  return view;
}

static void force_paths(bool at_random) {
  for (size_t i = 0; i < COUNT_OF(settings); i++)
    assert_ok(cln_context_force(context, settings[i].name,
                                at_random ? below(settings[i].choices) * settings[i].step : 0));
}

static void run_one(const cln_table *sample) {
  const uint64_t replay = seed;
  const operation *chosen = &operations[below((int64_t)operation_count)];
  cln_table *input = random_input(sample);
  uint64_t expected = 0, found = 0;
  cln_status status = run_digest(context, chosen, input, &expected);
  force_paths(cln_table_rows(input) < 20 * SAMPLE_ROWS);
  assert_ok(cln_context_force(context, "fail_allocation", 1 + below(40)));
  const cln_status strained = run_digest(context, chosen, input, &found);
  assert_ok(cln_context_force(context, "fail_allocation", 0));
  if (!status)
    status = strained == CLN_OUT_OF_MEMORY ? run_digest(context, chosen, input, &found) : strained;
  if (status || found != expected)
    fail_msg("%s, with seed %lu: %s", chosen->name, replay,
             status ? cln_last_error() : "the answer changed");
  force_paths(false);
  cln_table_release(input);
}

typedef struct footprint {
  int64_t heap, resident, device;
} footprint;

static footprint measure(void) {
  cln_context_trim(context);
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  footprint used = {.heap = (int64_t)(heap.uordblks + heap.hblkhd)};
  char pages[128] = "";
  FILE *file = fopen("/proc/self/statm", "r");
  assert_true(file && fgets(pages, sizeof pages, file) && fclose(file) == 0);
  used.resident = strtol(pages + strcspn(pages, " "), NULL, 10) * sysconf(_SC_PAGESIZE);
#ifdef SOAK_WITH_CUDA
  size_t spare = 0, total = 0;
  if (on_gpu()) assert_int_equal(cudaMemGetInfo(&spare, &total), cudaSuccess);
  used.device = (int64_t)(total - spare);
#endif
  return used;
}

/* The first half lets threads start and kernels load. */
TEST(memory_stays_flat) {
  cln_table *sample = NULL;
  assert_ok(sample_import(context, &sample));
  const int64_t held = cln_context_counters(context).bytes_in_use;
  footprint warm = {0}, last = {0};
  int64_t runs = 0;
  print_message("epoch\truns\theap_kb\tresident_kb\tdevice_kb\n");
  for (int epoch = 1; epoch <= EPOCHS; epoch++) {
    for (const double end = now() + seconds / EPOCHS; now() < end; runs++) {
      run_one(sample);
      assert_int_equal(cln_context_counters(context).bytes_in_use, held);
    }
    last = measure();
    if (epoch == EPOCHS / 2) warm = last;
    print_message("%d\t%ld\t%ld\t%ld\t%ld\n", epoch, runs, last.heap / 1024, last.resident / 1024,
                  last.device / 1024);
  }
  cln_table_release(sample);
  /* CUDA loads each kernel when it is first used, which a rare path may put off. */
  assert_true(last.heap - warm.heap < (on_gpu() ? 16 : 1) * MEGABYTE);
  /* AddressSanitizer holds freed memory back, and looks for leaks itself. */
  assert_true(SOAK_SANITIZED || last.resident - warm.resident < 32 * MEGABYTE);
  assert_true(last.device - warm.device < 32 * MEGABYTE);
}

int main(int argc, char **argv) {
  seconds = argc > 1 ? strtod(argv[1], NULL) : 0;
  seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
  if (!(seconds > 0)) {
    print_error("Usage: soak SECONDS [SEED]\n");
    return EXIT_FAILURE;
  }
  const struct CMUnitTest tests[] = {WITH_CONTEXT(memory_stays_flat)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
