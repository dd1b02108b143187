/* Probes sets for membership. */
#include "cuda/set_probe.cuh"

static cln_status probe(call_scope *call, const object *set, const row_keys *build,
                        const row_keys *keys, probe_job job, int64_t *count) {
  probe_grid grid;
  WITH_KEY_FORM(keys->form, TRY((launch_probe<FORM, false>(call, (const gpu_set *)set, build, keys,
                                                           &job, count, &grid))));
  return CLN_OK;
}

cln_status gpu_probe_set(call_scope *call, const object *set, const row_keys *build,
                         const row_keys *keys, probe_rule rule, uint8_t *out) {
  if (!keys->rows) return CLN_OK;
  return probe(call, set, build, keys, {.rule = rule, .bits = (unsigned *)out}, nullptr);
}

cln_status gpu_list_members(call_scope *call, const object *set, const row_keys *build,
                            const row_keys *keys, probe_rule rule, void *out, int32_t width,
                            int64_t *count) {
  probe_job job = {.rule = rule, .list = {.rows = out, .width = width}};
  TRY(call_memory(call, ceil_div(keys->rows, 64), 8, &job.bits));
  return probe(call, set, build, keys, job, count);
}
