/* Parallel loops. Work is cut into tiles, which idle threads claim in order. A loop with too little
 * work for two threads runs on the caller's. Every loop has finished when it returns. */
#ifndef CLN_CPU_PARALLEL_H
#define CLN_CPU_PARALLEL_H

#include "backend.h"

/* Builds a function, and all that is inlined in it, for each level of vector instructions. The
 * loader picks one. Sanitized builds keep the baseline alone, so that it is tested too. */
#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__SANITIZE_ADDRESS__)
#define CPU_DISPATCHES 1
#define CPU_CLONES __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#else
#define CPU_DISPATCHES 0
#define CPU_CLONES
#endif

enum {
  TILE_ROWS = 1 << 15, /* Enough cheap rows to be worth waking a thread for. */
  TILE_BYTES = 1 << 18,
  TINY_TILE = 64,
  CACHE_LINE = 64,
  BYTES_AHEAD = 2048 /* How far before its reads a loop that walks through memory fetches. */
};

/* Units `begin` to `end` of one job. `begin` is a multiple of 64, so a tile owns whole words of a
 * bitmap. `index` numbers the tiles of a loop over one job. */
typedef struct cpu_tile {
  int64_t job, index, begin, end;
} cpu_tile;

typedef void tile_function(const void *shared, cpu_tile tile);

/* Makes the threads safe across fork. */
void cpu_threads_prepare(void);

/* The tile size to use in place of `usual`, which is a multiple of 64. */
static inline int64_t cpu_tile_size(const call_scope *call, int64_t usual) {
  return call->context->forced.tiny_tiles ? TINY_TILE : usual;
}

int cpu_thread_count(const call_scope *call);

/* For loops that keep a large state for each tile: how many threads can have `least` units each. */
int64_t cpu_share_count(const call_scope *call, int64_t units, int64_t least);

/* A tile size that makes at most that many tiles. */
static inline int64_t cpu_share_size(const call_scope *call, int64_t units, int64_t least) {
  return round_up(max_i64(1, ceil_div(units, cpu_share_count(call, units, least))), 64);
}

/* Runs `ceil_div(units, size)` tiles. `size` comes from cpu_tile_size or cpu_share_size, or is 1 to
 * run a list of tasks. */
void cpu_for_tiles(const call_scope *call, int64_t units, int64_t size, tile_function *run,
                   const void *shared);

/* The same for many jobs, where small ones share a thread's turn and empty ones are skipped. Job i
 * has as many units as the number `i * stride` bytes after `units`. */
cln_status cpu_for_jobs(call_scope *call, const int64_t *units, size_t stride, int64_t count,
                        int64_t size, tile_function *run, const void *shared);

/* Bit `index` if `set` is. Compilers turn the table into better vector code than a shift. */
ROW_FN uint64_t bit_if(bool set, int64_t index) {
#define FOUR_BITS(first) 1ULL << (first), 2ULL << (first), 4ULL << (first), 8ULL << (first)
#define SIXTEEN_BITS(first) \
  FOUR_BITS(first), FOUR_BITS((first) + 4), FOUR_BITS((first) + 8), FOUR_BITS((first) + 12)
  static const uint64_t bits[64] = {SIXTEEN_BITS(0), SIXTEEN_BITS(16), SIXTEEN_BITS(32),
                                    SIXTEEN_BITS(48)};
#undef SIXTEEN_BITS
#undef FOUR_BITS
  return bits[index] & -(uint64_t)set;
}

ROW_FN uint64_t has_bit(uint64_t word, int64_t index) { return (word & bit_if(true, index)) != 0; }

/* Adds a tile's share to a result, unless that is NULL. */
static inline void cpu_add(int64_t *total, int64_t amount) {
  if (total && amount) __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
}

/* Lowers a result to `position`, unless it is NULL. It starts as -1, for none. */
static inline void cpu_note_first(int64_t *first, int64_t position) {
  if (!first) return;
  int64_t seen = __atomic_load_n(first, __ATOMIC_RELAXED);
  while ((uint64_t)position < (uint64_t)seen &&
         !__atomic_compare_exchange_n(first, &seen, position, true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
  }
}

/* Replaces each count by the sum of those before it, and gives the sum of all. */
static inline int64_t cpu_counts_to_starts(int64_t *counts, int64_t count) {
  int64_t total = 0;
  for (int64_t i = 0; i < count; i++) {
    const int64_t own = counts[i];
    counts[i] = total;
    total += own;
  }
  return total;
}

#endif
