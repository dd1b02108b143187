/* The primitives of joins. backend.h's rules hold here. */
#ifndef CLN_JOIN_BACKEND_H
#define CLN_JOIN_BACKEND_H

#include "backend.h"
#include "row/join_kernels.h"

CLN_BEGIN_C

/* Up to this many rows, room to list them all costs less than a wait to count those chosen. */
enum { UNCOUNTED_ROWS = 1 << 24 };

typedef struct set_use {
  int64_t probe_rows; /* They say how much memory a faster set is worth. */
  bool leaders;       /* Keeps one row of each key: its leader. The form must not be KEYS_PACKED. */
} set_use;

typedef struct match_job {
  int64_t null_match; /* The build row that a KEY_NULL row matches, or -1. */
  bool every_row;     /* Lists rows without a match too, with -1 for their build row. */
  int32_t width;      /* 4 or 8 */
} match_job;

/* Buffers are owned by the call. */
typedef struct found_matches {
  device_buffer *probe_rows; /* Ascending. NULL if every row is listed. */
  device_buffer *build_rows;
  int64_t count; /* Of rows with a match. */
  bool repeats;  /* Whether two KEY_PRESENT build rows have one key. */
} found_matches;

/* Writes a range of the pairs that runs stand for. Run i makes pairs offsets[i] to
 * offsets[i + 1] - 1, at least one, from probe row i and the members from starts[i] on. */
typedef struct expand_job {
  const int64_t *offsets;
  const void *probe_rows; /* NULL for the runs' own numbers. */
  const void *starts;     /* NULL for zeros. A start of -1 gives the build row -1. */
  const void *members;    /* Build rows. NULL for the members' own numbers. */
  void *out_probe, *out_build;
  int64_t runs, member_count;
  cln_range pairs;
  int32_t width; /* Of all but `offsets`: 4 or 8. */
} expand_job;

typedef struct join_backend {
  /* As probe_set and then select. */
  cln_status (*list_members)(call_scope *call, const object *set, const row_keys *build,
                             const row_keys *keys, probe_rule rule, void *out, int32_t width,
                             int64_t *count);
  /* As build_set, for a known use. */
  cln_status (*build_for)(call_scope *call, const row_keys *keys, set_use use, object **out);
  /* Finds the leader for each row of `keys`, which may be packed if `build` holds packed words. It
   * waits. */
  cln_status (*find_leaders)(call_scope *call, const object *set, const row_keys *build,
                             const row_keys *keys, match_job job, found_matches *out);
  cln_status (*expand)(call_scope *call, const expand_job *job);
} join_backend;

extern const join_backend cpu_join_backend;
extern const join_backend cuda_join_backend; /* Only where CLN_WITH_CUDA is defined. */

JOIN_KERNELS(DECLARE_ROW_KERNEL)

/* The most slots, one for each word of a range, that leaders may take in place of a hash table. */
static inline uint64_t most_direct_leaders(int64_t build_rows, int64_t probe_rows) {
  return (uint64_t)(8 * build_rows + 2 * probe_rows) + (1 << 18);
}

CLN_END_C
#endif
