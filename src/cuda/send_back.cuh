#ifndef CLN_CUDA_SEND_BACK_CUH
#define CLN_CUDA_SEND_BACK_CUH

#include "cuda/launch.cuh"
#include "row/order/runs.h"

/* Whether a result of this size is better written by gpu_send_back than straight to its rows. */
bool sends_by_parts(const call_scope *call, int64_t bytes);

/* Writes value i, or the number i, to row order[i]. Values are at least as wide as row numbers. */
cln_status gpu_send_back(call_scope *call, row_list order, partition_job job);

#endif
