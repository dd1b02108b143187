/* Lists any stretch of a mask's set rows, so that work on them can be tiled by output. */
#ifndef CLN_CPU_SELECT_H
#define CLN_CPU_SELECT_H

#include "cpu/parallel.h"

enum { LIST_SLACK = 64 }; /* How far a listing may write past what was asked for. */

typedef struct mask_index {
  row_mask mask;
  int64_t chunk_rows, chunks;
  int64_t *ranks; /* The set rows before each chunk. */
  int64_t total;
} mask_index;

/* The set rows that are still to come: those in `bits`, and then those of the words after `word`.
 */
typedef struct mask_cursor {
  int64_t word;
  uint64_t bits;
} mask_cursor;

/* The set rows from `begin` to `end`. */
int64_t cpu_count_rows(const row_mask *mask, int64_t begin, int64_t end);

cln_status cpu_index_mask(call_scope *call, const row_mask *mask, mask_index *out);
/* A cursor at the set row that has `rank` others before it. */
mask_cursor cpu_seek_rank(const mask_index *index, int64_t rank);
/* Writes the next `count` row numbers. There must be as many. */
void cpu_list_rows(const row_mask *mask, mask_cursor *cursor, int64_t count, int64_t *rows);

#endif
