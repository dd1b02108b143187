/* Numbers distinct keys through one table that all threads share. A slot holds an entry and its
 * group's number plus 1. A thread claims slots for a whole block, takes their numbers from the
 * counter in one step and publishes them. Only then does it wait for numbers that others owe. */
#include <sched.h>

#include "cpu/primitives.h"
#include "cpu/table.h"

typedef struct group_work {
  const row_keys *keys;
  const group_job *job;
  hash_table table;
  uint64_t *null_slot; /* Two cells, like a slot of the table. */
} group_work;

/* Gives the first of `count` new numbers. */
static int64_t take_numbers(const group_work *work, int64_t count) {
  return count ? __atomic_fetch_add(work->job->groups, count, __ATOMIC_RELAXED) : 0;
}

static void publish(const group_work *work, uint64_t *slot, int64_t group, int64_t row) {
  const group_job *job = work->job;
  if (group < job->capacity) store_integer(job->examples, job->example_width, group, (uint64_t)row);
  __atomic_store_n(&slot[1], (uint64_t)group + 1, __ATOMIC_RELAXED);
}

ROW_FN uint64_t await_number(const uint64_t *slot) {
  uint64_t number = 0;
  while (__builtin_expect(!(number = __atomic_load_n(&slot[1], __ATOMIC_RELAXED)), 0))
    sched_yield();
  return number - 1;
}

static uint64_t null_number(const group_work *work, int64_t row) {
  if (!__atomic_load_n(work->null_slot, __ATOMIC_RELAXED) &&
      !__atomic_exchange_n(work->null_slot, 1, __ATOMIC_RELAXED))
    publish(work, work->null_slot, take_numbers(work, 1), row);
  return await_number(work->null_slot);
}

ROW_FN void write_ids(const group_work *work, const key_block *block, const table_search *search,
                      int width) {
  void *ids = (char *)work->job->ids + block->first * width;
  const uint64_t *cells = work->table.cells;
  const int64_t count = block->count;
  const bool all = all_set(block->present, count);
  for (int64_t i = 0; !all && i < count; i++) store_integer(ids, width, i, ~0ULL);
  FOR_ROWS(i, all, block->present, count,
           store_integer(ids, width, i, await_number(cells + search->cells[i])));
  FOR_SET_BITS(i, block->nulls, block->count) {
    store_integer(ids, width, i, null_number(work, block->first + i));
  }
}

CPU_CLONES static void group_tile(const void *shared, cpu_tile tile) {
  const group_work *work = shared;
  key_block block;
  table_search search;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK_ROWS) {
    if (__atomic_load_n(work->job->groups, __ATOMIC_RELAXED) > work->job->capacity) return;
    cpu_read_keys(work->keys, first, tile.end, &block);
    cpu_table_insert(&work->table, work->keys, &block, &search);
    const int64_t first_group = take_numbers(work, search.added_count);
    for (int64_t i = 0; i < search.added_count; i++)
      publish(work, work->table.cells + search.cells[search.added[i]], first_group + i,
              first + search.added[i]);
    switch (work->job->id_width) {
    case 1: write_ids(work, &block, &search, 1); break;
    case 2: write_ids(work, &block, &search, 2); break;
    case 4: write_ids(work, &block, &search, 4); break;
    default: write_ids(work, &block, &search, 8); break;
    }
  }
}

cln_status cpu_group(call_scope *call, const row_keys *keys, const group_job *job) {
  call_count_launch(call);
  _Alignas(CACHE_LINE) uint64_t null_slot[CACHE_LINE / 8] = {0};
  group_work work = {.keys = keys, .job = job, .null_slot = null_slot};
  /* Each thread may add a block of keys before it sees that there are too many. */
  const int64_t most =
      min_i64(keys->rows, job->capacity + (int64_t)cpu_thread_count(call) * BLOCK_ROWS);
  const call_mark start = call_mark_here(call);
  TRY(cpu_table_create(call, keys, min_i64(keys->rows, job->capacity), most, keys->rows, 1,
                       &work.table));
  *job->groups = 0;
  cpu_for_tiles(call, keys->rows, cpu_tile_size(call, TILE_ROWS), group_tile, &work);
  return call_release_since(call, start);
}
