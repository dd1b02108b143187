/* Puts the rows of each group together. Plain columns move with the sort, and others are gathered
 * through its order. */
#include "ops/window/window.h"

cln_status arrange_rows(call_scope *call, const arrange_request *request, group_places *out) {
  const int64_t rows = request->ids->rows;
  arrange_plan plan = {.ids = *request->ids, .width = call_index_width(call, rows)};
  partition_job *jobs = NULL;
  cln_column **moved = NULL;
  int64_t job_count = 0, moved_count = 0;
  gather_request *gathers = NULL;
  int64_t gather_count = 0;
  for (int64_t i = 0; i < request->count; i++) {
    const cln_column *source = request->columns[i];
    if (!source) continue;
    if (!column_is_plain(source)) {
      CALL_PUSH(call, gathers, gather_count,
                (gather_request){.columns = &request->columns[i], &request->out[i], 1});
      continue;
    }
    cln_column *column = NULL;
    TRY(column_new_flat(call, source->type, rows, &column));
    request->out[i] = column;
    CALL_PUSH(call, jobs, job_count, job_of_move(source, column));
    CALL_PUSH(call, moved, moved_count, column);
  }
  TRY(call_memory(call, plan.ids.groups + 1, (size_t)plan.width, &plan.starts));
  if (gather_count || request->wants_order)
    TRY(call_memory(call, rows, (size_t)plan.width, &plan.order));
  if (request->wants_places) TRY(call_memory(call, rows, (size_t)plan.width, &plan.places));
  TRY(call->backend->mailbox(call, sizeof *plan.kept, (void **)&plan.kept));
  TRY(call->backend->window->arrange(call, &plan, jobs, job_count));
  TRY(call_wait(call));

  *out = (group_places){plan.ids, plan.starts, plan.order, plan.places, *plan.kept, plan.width};
  for (int64_t i = 0; i < moved_count; i++) moved[i]->length = out->kept;
  for (int64_t i = 0; i < gather_count; i++)
    gathers[i].map = (row_map){
        .indices = plan.order, .rows = out->kept, .source_rows = rows, .width = plan.width};
  return gather_count ? gather_many(call, gathers, gather_count) : CLN_OK;
}
