/* The primitives that move rows to parts. backend.h's rules hold here. */
#ifndef CLN_MOVE_BACKEND_H
#define CLN_MOVE_BACKEND_H

#include "backend.h"
#include "row/move_kernels.h"

CLN_BEGIN_C

typedef struct move_backend {
  /* Reorders columns by part, and keeps the order within a part. There is at least one row.
   * `starts`, a mailbox or NULL, gets the first row of each part. */
  cln_status (*partition_in_order)(call_scope *call, const part_rule *rule,
                                   const partition_job *jobs, int64_t count, int64_t *starts);
} move_backend;

extern const move_backend cpu_move_backend;
extern const move_backend cuda_move_backend; /* Only where CLN_WITH_CUDA is defined. */

MOVE_KERNELS(DECLARE_ROW_KERNEL)

CLN_END_C
#endif
