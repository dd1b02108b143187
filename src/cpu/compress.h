/* Filters with the instructions that pack the chosen lanes of a vector, and so with no row numbers.
 */
#ifndef CLN_CPU_COMPRESS_H
#define CLN_CPU_COMPRESS_H

#include "cpu/select.h"

/* Whether the processor has them, and enough of the rows are chosen for them to pay. */
bool cpu_can_compress(const call_scope *call, int64_t chosen, int64_t rows);
/* Writes one tile of the output of each job. `streams` says that it is too large for the cache. */
void cpu_compress(const mask_index *index, const take_job *jobs, int64_t count, cpu_tile tile,
                  bool streams);

#endif
