/* Fills a new string column from several pieces for each row. */
#include "cuda/assemble.cuh"

static __global__ void __launch_bounds__(TEXT_THREADS, 4)
    splice_kernel(IN_PLACE new_text text, IN_PLACE splice_source source) {
  assemble<SOURCE_SPLICE>(text, source, blockIdx.x, [&](int64_t first) {
    if (source.cuts) prefetch(source.cuts + spread_row(first, lane_id(), text.rows));
    prefetch_bytes<WARP>(source.text, first, text.rows);
  });
}

static __global__ void __launch_bounds__(TEXT_THREADS, 4)
    parts_kernel(IN_PLACE new_text text, IN_PLACE part_source source) {
  assemble<SOURCE_PARTS>(text, source, blockIdx.x, [&](int64_t first) {
    for (const text_part *part = source.parts; part < source.parts + source.count; part++) {
      if (part->counts) prefetch(part->counts + spread_row(first, lane_id(), text.rows));
      if (part->valid.rows > 1) prefetch_bytes<WARP>(part->text, first, text.rows);
    }
  });
}

cln_status gpu_assemble(call_scope *call, const assembly_job *job) {
  if (!job->bytes) return CLN_OK;
  new_text text = {job->offsets, job->out, job->rows, job->offset_width};
  const unsigned blocks = (unsigned)plan_assembly(call, &text, job->bytes);
  return job->parts.count ? launch(call, parts_kernel, blocks, TEXT_THREADS, 0, text, job->parts)
                          : launch(call, splice_kernel, blocks, TEXT_THREADS, 0, text, job->splice);
}
