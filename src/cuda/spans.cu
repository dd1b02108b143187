/* Fills new string columns from one span of a source for each row. */
#include "cuda/assemble.cuh"

struct span_task {
  new_text text;
  span_source source;
};

static __global__ void __launch_bounds__(TEXT_THREADS, 4)
    spans_kernel(IN_PLACE share_list<span_task> list) {
  const job_share<span_task> share = own_share(list);
  const new_text &text = share.job.text;
  const span_source &source = share.job.source;
  assemble<SOURCE_SPANS>(text, source, blockIdx.x - share.first_block, [&](int64_t first) {
    /* Not the bytes: many rows may share them, and prefetches of one line queue up. */
    prefetch(source.starts + spread_row(first, lane_id(), text.rows));
  });
}

cln_status gpu_copy_spans(call_scope *call, const span_copy_job *jobs, int64_t count) {
  share_plan<span_task> plan = {};
  for (const span_copy_job *job = jobs; job < jobs + count; job++) {
    if (!job->bytes) continue;
    span_task task = {{job->offsets, job->out, job->rows, job->offset_width},
                      {job->source, job->source + job->source_size, job->starts}};
    const int64_t blocks = plan_assembly(call, &task.text, job->bytes);
    TRY(add_share(call, &plan, task, blocks));
  }
  return launch_shares(call, spans_kernel, plan, TEXT_THREADS);
}
