/* The primitives that move rows to parts, and shortcuts of filters and scatters. backend.h's rules
 * hold here. */
#ifndef CLN_MOVE_BACKEND_H
#define CLN_MOVE_BACKEND_H

#include "backend.h"
#include "core/column.h"
#include "row/move_kernels.h"

CLN_BEGIN_C

typedef struct move_backend {
  /* Reorders columns by part, and keeps the order within a part. There is at least one row.
   * `starts`, a mailbox or NULL, gets the first row of each part. */
  cln_status (*partition_in_order)(call_scope *call, const part_rule *rule,
                                   const partition_job *jobs, int64_t count, int64_t *starts);

  /* A back end has all of these shortcuts or none. Their work is done when they return. */
  /* Replaces a map of indices by one with a mask, if that chooses the same rows and is quicker. */
  cln_status (*prefer_mask)(call_scope *call, row_map *map);
  /* Gives `out` the offsets and bytes of the strings that a mask chooses. */
  cln_status (*filter_strings)(call_scope *call, const row_mask *mask, const cln_column *source,
                               cln_column *out);
  /* Fills the values, validity and null count of `out` as a scatter of flat columns does. The
   * places are in range, or negative for none. */
  cln_status (*overwrite)(call_scope *call, const row_map *places, const cln_column *target,
                          const cln_column *source, cln_column *out);
} move_backend;

/* With fewer rows chosen than one in this many, a list of them serves better than a mask. */
enum { MOST_ROWS_PER_CHOSEN = 16 };

extern const move_backend cpu_move_backend;
extern const move_backend cuda_move_backend; /* Only where CLN_WITH_CUDA is defined. */

MOVE_KERNELS(DECLARE_ROW_KERNEL)

CLN_END_C
#endif
