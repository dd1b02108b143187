/* The CUDA primitives. backend.h says what each does. */
#ifndef CLN_CUDA_PRIMITIVES_H
#define CLN_CUDA_PRIMITIVES_H

#include "cuda/runtime.h"

CLN_BEGIN_C

/* Loads a trivial kernel, which fails on a card that the build does not cover. */
cudaError_t gpu_check_kernels(void);

cln_status gpu_fill(call_scope *call, void *memory, uint8_t byte, size_t bytes);
cln_status gpu_count_bits(call_scope *call, const row_mask *masks, int64_t count,
                          const cln_range *ranges, int64_t range_count, const int64_t **out);
cln_status gpu_select(call_scope *call, const row_mask *mask, void *out, int32_t width,
                      int64_t *count);
cln_status gpu_take(call_scope *call, const take_batch *batches, int64_t count);
cln_status gpu_scan(call_scope *call, const scan_job *jobs, int64_t count);
cln_status gpu_copy_spans(call_scope *call, const span_copy_job *jobs, int64_t count);
cln_status gpu_copy_pieces(call_scope *call, const piece_job *jobs, int64_t count);
cln_status gpu_build_set(call_scope *call, const row_keys *keys, object **out);
cln_status gpu_probe_set(call_scope *call, const object *set, const row_keys *build,
                         const row_keys *keys, probe_rule rule, uint8_t *out);
cln_status gpu_group(call_scope *call, const row_keys *keys, const group_job *job);
cln_status gpu_fold_groups(call_scope *call, const fold_plan *plan, const fold_job *jobs,
                           int64_t count);
cln_status gpu_fold_columns(call_scope *call, int64_t rows, const fold_job *jobs, int64_t count);
cln_status gpu_partition(call_scope *call, const row_keys *keys, bool by_hash, uint64_t base,
                         int shift, const partition_job *jobs, int64_t count);

CLN_END_C
#endif
