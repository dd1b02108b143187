/* Fills new string columns from one span of a source for each row. */
#include "cuda/assemble.cuh"

struct span_task {
  new_text text;
  const uint8_t *source, *limit;
  const int64_t *starts;
};

static __global__ void __launch_bounds__(ASSEMBLE_THREADS, 4)
    spans_kernel(IN_PLACE share_list<span_task> list) {
  const job_share<span_task> share = own_share(list);
  const span_task &task = share.job;
  const new_text &text = task.text;
  text_stint stint(text, share_thread(share) / WARP);
  for (int64_t row = stint.row + lane_id();; row += WARP) {
    placed_piece piece = {{task.source, task.limit}, row};
    if (row < text.rows) {
      piece.source.data += task.starts[row];
      piece.start = load_index(text.offsets, text.offset_width, row);
      piece.source.size = load_index(text.offsets, text.offset_width, row + 1) - piece.start;
    }
    if (!stint.write<false>(text, piece)) return;
  }
}

cln_status gpu_copy_spans(call_scope *call, const span_copy_job *jobs, int64_t count) {
  share_plan<span_task> plan = {};
  for (const span_copy_job *job = jobs; job < jobs + count; job++) {
    if (!job->bytes) continue;
    span_task task = {{job->offsets, job->out, job->rows, job->offset_width},
                      job->source,
                      job->source + job->source_size,
                      job->starts};
    const int64_t blocks = plan_stints(call, &task.text, job->bytes);
    TRY(add_share(call, &plan, task, blocks));
  }
  return launch_shares(call, spans_kernel, plan, ASSEMBLE_THREADS);
}
