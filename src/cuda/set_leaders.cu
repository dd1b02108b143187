/* Probes sets for their leaders. */
#include "cuda/set_probe.cuh"

static cln_status allocate_lists(call_scope *call, int64_t rows, found_matches *out,
                                 probe_job *job) {
  TRY(call_buffer(call, rows * job->list.width, &out->probe_rows));
  TRY(call_buffer(call, rows * job->list.width, &out->build_rows));
  job->list.rows = out->probe_rows->data;
  job->list.values = out->build_rows->data;
  return CLN_OK;
}

cln_status gpu_find_leaders(call_scope *call, const object *set, const row_keys *build,
                            const row_keys *keys, match_job wanted, found_matches *out) {
  const bool uncounted =
      !wanted.every_row && keys->rows <= UNCOUNTED_ROWS && !call->context->forced.tiny_tiles;
  probe_job job = {.rule = {.null_found = wanted.null_match >= 0},
                   .list = {.width = wanted.width},
                   .null_leader = (unsigned)(wanted.null_match + 1),
                   .every_row = wanted.every_row};
  device_buffer *leaders = nullptr;
  TRY(call_buffer(call, keys->rows * wanted.width, &leaders));
  TRY(call_memory(call, ceil_div(keys->rows, 64), 8, &job.bits));
  TRY(gpu_mailbox(call, sizeof *job.repeats, (void **)&job.repeats));
  job.list.run_values = job.leaders = leaders->data;
  if (uncounted) TRY(allocate_lists(call, keys->rows, out, &job));
  probe_grid grid;
  WITH_KEY_FORM(keys->form, TRY((launch_probe<FORM, true>(call, (const gpu_set *)set, build, keys,
                                                          &job, &out->count, &grid))));
  TRY(call_wait(call));
  out->repeats = *job.repeats;
  if (wanted.every_row || out->count == keys->rows) {
    out->probe_rows = nullptr;
    out->build_rows = leaders;
    return CLN_OK;
  }
  if (uncounted) return CLN_OK;
  TRY(allocate_lists(call, out->count, out, &job));
  const row_mask found = {.bits = (const uint8_t *)job.bits, .rows = keys->rows};
  return list_runs(call, found, grid.blocks, grid.threads, job.list, nullptr);
}
