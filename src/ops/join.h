/* The steps of a join. One side is built into an index, and the other probes it. */
#ifndef CLN_OPS_JOIN_H
#define CLN_OPS_JOIN_H

#include "join_backend.h"
#include "ops/membership.h"

enum { PROBE, BUILD, SIDES };

/* One row of each key is its leader, and is what a probe finds. */
struct cln_join_index {
  object header;
  const cln_key_set *keys; /* NULL if there is no key column. */
  const cln_column *words; /* Packed keys, written out. */
  int64_t rows, null_leader;
  /* Set once a probe has shown that keys repeat: each row's leader, the rows in order of leader
   * (NULL if they are already), and each leader's bounds among those. */
  const cln_column *leaders, *members, *bounds;
};

/* Pairs of row numbers, with -1 for no row. A NULL map stands for 0, 1, 2 and so on. */
typedef struct row_pairs {
  const cln_column *maps[SIDES];
  int64_t missing[SIDES];
  int64_t count;
} row_pairs;

/* The pairs with equal keys: counted, in order of probe row and then build row, but not written. */
typedef struct candidates {
  row_pairs found; /* Each probe row and its leader. These are the pairs, unless they are `runs`. */
  expand_job runs;
  const void *lengths; /* Of the runs, until their offsets are needed. */
  int64_t count;
  int32_t width;
  bool in_runs;
} candidates;

/* ---- join_index.c ---- */

/* The index is owned by the call. */
cln_status join_index_build(call_scope *call, const cln_table *keys,
                            const cln_match_options *options, int64_t probe_rows,
                            cln_join_index **out);
/* Probes with `keys`. With `every_row`, a row without a match is paired with -1. A fresh index may
 * still be changed. */
cln_status find_candidates(call_scope *call, const cln_join_index *index, const cln_table *keys,
                           bool every_row, candidates *out);
/* Readies candidates for write_candidates. */
cln_status place_candidates(call_scope *call, candidates *pairs);
/* Queues a range of the pairs, which is all of them unless they are runs. */
cln_status write_candidates(call_scope *call, const candidates *pairs, cln_range range,
                            row_pairs *out);

/* ---- join_pairs.c ---- */

static inline void *numbers_of(const cln_column *map) { return map ? (void *)map->values : NULL; }

/* Both maps are one allocation, so that the two are refused together. */
cln_status pairs_new(call_scope *call, int64_t count, int32_t width, row_pairs *out);
/* Gives a new map a null for each of its `missing` numbers that are -1. */
cln_status map_set_nulls(call_scope *call, const cln_column *map, int64_t missing);
/* Row numbers in the width given. */
cln_status map_widen(call_scope *call, int32_t width, const cln_column **map);
/* Sorts a map, whose numbers are below `limit`, stably and with null last. `order` gets the
 * positions that they came from, or NULL if none moved. */
cln_status map_sort(call_scope *call, int64_t limit, const cln_column **map,
                    const cln_column **order);
/* Adds the rows of each side's mask, which has `counts` of them, beside -1. */
cln_status pairs_append(call_scope *call, const row_mask *masks, const int64_t *counts,
                        int32_t width, row_pairs *pairs);
/* Writes the pairs whose bit is set in `kept` to `places` of `out`, which they fill. */
cln_status pairs_filter(call_scope *call, const row_pairs *pairs, const uint8_t *kept,
                        cln_range places, const row_pairs *out);
cln_status pairs_sort(call_scope *call, int side, int64_t side_rows, row_pairs *pairs);

/* ---- join_condition.c ---- */

typedef struct join_condition {
  const cln_expression *expression;
  const cln_table *values[2]; /* Left, then right. Either may be NULL. */
  int left_side;              /* PROBE or BUILD */
} join_condition;

/* Fails unless the values have their sides' `rows` and the condition gives booleans. */
cln_status condition_check(call_scope *call, const join_condition *condition, const int64_t *rows);
/* Counts the pairs that meet the condition, and sets each side's `marks`, unless NULL, for their
 * rows. The maps are written only if `wanted`. */
cln_status condition_apply(call_scope *call, const join_condition *condition, candidates *pairs,
                           uint8_t *const *marks, bool wanted, row_pairs *out);

#endif
