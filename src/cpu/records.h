/* A random gather misses the cache once for each column of each row. Copying the columns into
 * records first makes that once for a whole record. */
#ifndef CLN_CPU_RECORDS_H
#define CLN_CPU_RECORDS_H

#include "cpu/parallel.h"

/* A copy of the batch's jobs in which those that can share a record lie together, widest first. */
cln_status cpu_order_for_records(call_scope *call, const take_batch *batch, take_job **out);
/* Where it pays, copies the values of the first few jobs into records, and points them at
 * their row 0 there.
 * `taken` gets their number and `record_bytes` the records' size; or else 1 and 0. */
cln_status cpu_interleave(call_scope *call, const row_map *map, take_job *jobs, int64_t count,
                          int64_t *taken, size_t *record_bytes);

#endif
