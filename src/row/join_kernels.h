/* Row kernels of joins. Maps hold row numbers of `width` bytes, with -1 for no row. */
#ifndef CLN_ROW_JOIN_KERNELS_H
#define CLN_ROW_JOIN_KERNELS_H

#include "row/kernel.h"
#include "row/keys.h"

// clang-format off
#define JOIN_KERNELS(X) \
  X(packed_word) X(first_missing) X(names_row) X(map_falls) X(bound_members) X(measure_runs) \
  X(mark_pairs) X(is_marked) X(leader_of_code) X(map_word)
// clang-format on

/* Returns whether the row has a word. */
typedef struct packed_word_args {
  row_job job;
  row_keys keys;
  uint64_t *out;
} packed_word_args;

ROW_FN int64_t packed_word_row(const packed_word_args *args, int64_t row) {
  uint64_t word = 0;
  const key_class kind = key_pack(&args->keys, row, &word);
  args->out[row] = word;
  return kind == KEY_PRESENT;
}

/* Faults on a missing value. */
typedef struct first_missing_args {
  row_job job;
  column_view view;
  bool nan_is_null;
} first_missing_args;

ROW_FN int64_t first_missing_row(const first_missing_args *args, int64_t row) {
  return view_missing(&args->view, row, args->nan_is_null) ? ROW_FAULT : 1;
}

/* Spreads the leaders of a dictionary's keys over its rows, and returns whether each has one. */
typedef struct leader_of_code_args {
  row_job job;
  column_view codes;
  const void *per_key;
  void *out;
  int64_t null_leader;
  int32_t width;
} leader_of_code_args;

ROW_FN int64_t leader_of_code_row(const leader_of_code_args *args, int64_t row) {
  const int64_t leader =
      view_valid(&args->codes, row)
          ? load_index(args->per_key, args->width, (int64_t)view_word(&args->codes, row))
          : args->null_leader;
  store_integer(args->out, args->width, row, (uint64_t)leader);
  return leader >= 0;
}

typedef struct map_args {
  row_job job;
  const void *map;
  int32_t width;
} names_row_args, map_falls_args;

ROW_FN int64_t names_row_row(const names_row_args *args, int64_t row) {
  return load_index(args->map, args->width, row) >= 0;
}

/* Whether the next number is lower, with -1 as the highest. */
ROW_FN int64_t map_falls_row(const map_falls_args *args, int64_t row) {
  return (uint64_t)load_index(args->map, args->width, row + 1) <
         (uint64_t)load_index(args->map, args->width, row);
}

/* A map's numbers as words to sort, with `limit` for -1. */
typedef struct map_word_args {
  row_job job;
  const void *map;
  uint64_t *out;
  int64_t limit;
  int32_t width;
} map_word_args;

ROW_FN int64_t map_word_row(const map_word_args *args, int64_t row) {
  const int64_t number = load_index(args->map, args->width, row);
  args->out[row] = (uint64_t)(number < 0 ? args->limit : number);
  return 1;
}

/* `leaders` are sorted. Writes where the run of each begins and ends, at twice its number. */
typedef struct bound_members_args {
  row_job job;
  const void *leaders;
  void *bounds;
  int32_t width;
} bound_members_args;

ROW_FN int64_t bound_members_row(const bound_members_args *args, int64_t row) {
  const int64_t leader = load_index(args->leaders, args->width, row);
  if (!row || load_index(args->leaders, args->width, row - 1) != leader)
    store_integer(args->bounds, args->width, 2 * leader, (uint64_t)row);
  if (row + 1 == args->job.rows || load_index(args->leaders, args->width, row + 1) != leader)
    store_integer(args->bounds, args->width, 2 * leader + 1, (uint64_t)row + 1);
  return 1;
}

/* Where the members of each leader start, and how many there are, which it returns. No leader is a
 * run of one that starts at -1. */
typedef struct measure_runs_args {
  row_job job;
  const void *leaders, *bounds;
  void *starts, *lengths;
  int32_t width;
} measure_runs_args;

ROW_FN int64_t measure_runs_row(const measure_runs_args *args, int64_t row) {
  const int64_t leader = load_index(args->leaders, args->width, row);
  const int64_t start = leader < 0 ? -1 : load_index(args->bounds, args->width, 2 * leader);
  const int64_t end = leader < 0 ? 0 : load_index(args->bounds, args->width, 2 * leader + 1);
  store_integer(args->starts, args->width, row, (uint64_t)start);
  store_integer(args->lengths, args->width, row, (uint64_t)(end - start));
  return end - start;
}

/* Marks the rows of the pairs that are kept, and returns whether each is. */
typedef struct mark_pairs_args {
  row_job job;
  column_view kept;    /* Booleans; all are kept if it has no values. */
  const void *maps[2]; /* NULL for the pairs' own numbers. */
  uint8_t *marks[2];   /* Either may be NULL. */
  int32_t width;
} mark_pairs_args;

ROW_FN void set_mark(uint8_t *mark) {
#ifdef __CUDA_ARCH__
  if (!*mark) *mark = 1;
#else
  if (!__atomic_load_n(mark, __ATOMIC_RELAXED)) __atomic_store_n(mark, 1, __ATOMIC_RELAXED);
#endif
}

ROW_FN int64_t mark_pairs_row(const mark_pairs_args *args, int64_t row) {
  if (args->kept.values && !(view_valid(&args->kept, row) && view_word(&args->kept, row))) return 0;
  ROW_UNROLL
  for (int side = 0; side < 2; side++) {
    if (!args->marks[side]) continue;
    const int64_t marked = args->maps[side] ? load_index(args->maps[side], args->width, row) : row;
    if (marked >= 0) set_mark(&args->marks[side][marked]);
  }
  return 1;
}

/* Whether a row's mark is `wanted`. With `leaders`, a row has its leader's mark. */
typedef struct is_marked_args {
  row_job job;
  const uint8_t *marks;
  const void *leaders;
  int32_t width;
  bool wanted;
} is_marked_args;

ROW_FN int64_t is_marked_row(const is_marked_args *args, int64_t row) {
  const int64_t at = args->leaders ? load_index(args->leaders, args->width, row) : row;
  return (at >= 0 && args->marks[at]) == args->wanted;
}

#endif
