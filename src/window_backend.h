/* The primitives of operations along the rows of a group. backend.h's rules hold here. */
#ifndef CLN_WINDOW_BACKEND_H
#define CLN_WINDOW_BACKEND_H

#include "backend.h"
#include "row/window/accumulate.h"
#include "row/window/kernels.h"

CLN_BEGIN_C

/* Puts the rows of each group together, in their order. A row's new number is its place. Rows in no
 * group get none, and what the outputs hold after the last place is unspecified. */
typedef struct arrange_plan {
  group_ids ids;
  void *starts;  /* Each group's first place, then the number of places. */
  void *order;   /* The row in each place. May be NULL. */
  void *places;  /* Each row's place, or -1. May be NULL. */
  int64_t *kept; /* A mailbox; gets the number of places. */
  int32_t width; /* Of the three arrays: 4 or 8. */
} arrange_plan;

typedef struct window_backend {
  /* Also moves the columns of `jobs`, which all have `values`. */
  cln_status (*arrange)(call_scope *call, const arrange_plan *plan, const partition_job *jobs,
                        int64_t count);
  /* Finds the values beside each job's quantile in each segment, without sorting. */
  cln_status (*pick_quantiles)(call_scope *call, const segment_list *segments,
                               const quantile_job *jobs, int64_t count);
  /* Walks columns of one length. It writes their `totals`, or with `writes` their results. */
  cln_status (*accumulate)(call_scope *call, const accumulate_job *jobs, int64_t count,
                           bool writes);
  /* Whether the kernel `slide` needs no `middles` for these arguments. May be NULL, for never. */
  bool (*slides_alone)(const slide_args *slide);
} window_backend;

extern const window_backend cpu_window_backend;
extern const window_backend cuda_window_backend; /* Only where CLN_WITH_CUDA is defined. */

WINDOW_KERNELS(DECLARE_ROW_KERNEL)
RUNNING_KERNELS(DECLARE_ROW_KERNEL)

CLN_END_C
#endif
