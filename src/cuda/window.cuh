/* The GPU's primitives of window_backend.h. */
#ifndef CLN_CUDA_WINDOW_CUH
#define CLN_CUDA_WINDOW_CUH

#include "cuda/launch.cuh"
#include "window_backend.h"

cln_status gpu_arrange(call_scope *call, const arrange_plan *plan, const partition_job *jobs,
                       int64_t count);
cln_status gpu_pick_quantiles(call_scope *call, const segment_list *segments,
                              const quantile_job *jobs, int64_t count);
cln_status gpu_accumulate(call_scope *call, const accumulate_job *jobs, int64_t count, bool writes);

#endif
