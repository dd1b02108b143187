/* Ranks: sort by group and value, find the runs of each, and send every place back to its row. */
#include "ops/order.h"

cln_status index_runs(call_scope *call, const uint8_t *bits, int64_t rows, int64_t count,
                      row_runs *out) {
  const int64_t words = ceil_div(rows, 64);
  const int32_t width = call_index_width(call, rows);
  *out = (row_runs){.bits = (const uint64_t *)bits, .count = count, .rows = rows, .width = width};
  count_starts_args counting = {.job.rows = words, .bits = out->bits};
  int64_t *selected = NULL;
  CALL_ARRAY(call, selected, 1);
  TRY(call_memory(call, words, sizeof *counting.out, &counting.out));
  TRY(call_memory(call, words + 1, (size_t)width, &out->before));
  TRY(call_memory(call, count, (size_t)width, &out->starts));
  TRY(EACH_ROW(call, count_starts, &counting, 1));
  TRY(call->backend->scan(call, &(scan_job){counting.out, (void *)out->before, words, 4, width},
                          1));
  call_free(call, counting.out);
  return call->backend->select(call, &(row_mask){.bits = bits, .rows = rows}, (void *)out->starts,
                               width, selected);
}

void free_runs(call_scope *call, const row_runs *runs) {
  call_free(call, runs->starts);
  call_free(call, runs->before);
  call_free(call, runs->bits);
}

cln_status sorted_runs(call_scope *call, const sorted_rows *sorted, int64_t columns,
                       row_runs *out) {
  const int64_t rows = sorted->order->length;
  *out = (row_runs){.count = rows > 0, .rows = rows};
  if (!columns || !rows) return CLN_OK;
  starts_run_args starts = {.job = {.rows = rows, .total = &out->count},
                            .keys = sorted->plan.keys,
                            .order = list_of_column(sorted->order),
                            .words = sorted->words};
  starts.keys.node_count = nodes_of_columns(&sorted->plan, columns);
  if (sorted->words && !sorted->refined) {
    const int bits = sort_word_bits(&sorted->plan, columns);
    starts.exact = bits <= 64;
    starts.mask = ~low_bits((int)max_i64(0, 64 - bits));
  } else if (sorted->words && columns == sorted->plan.keys.node_count) {
    starts.mask = ~0ULL;
  }
  TRY(call_memory(call, bitmap_bytes(rows), 1, &starts.job.bits));
  TRY(EACH_ROW(call, starts_run, &starts, 1));
  TRY(call_wait(call));
  return index_runs(call, starts.job.bits, rows, out->count, out);
}

/* Makes `ranks` null where a key or value that must be there is not. */
static cln_status mark_unranked(call_scope *call, const key_plan *plan, int32_t value_node,
                                const cln_rank_options *options, cln_column *ranks) {
  has_keys_args present = {.keys = plan->keys,
                           .begin = options->drop_null_keys ? 0 : value_node,
                           .end = options->rank_nulls ? value_node : plan->keys.node_count};
  present.keys.nan_is_null = options->nan_is_null;
  bool nullable = false;
  for (int32_t i = present.begin; i < present.end; i++) {
    const column_view *view = &plan->nodes[i].view;
    nullable |= view->validity || view->physical == PHYSICAL_NULL ||
                (options->nan_is_null && is_float(view->physical));
  }
  if (!nullable) return CLN_OK;
  TRY(column_validity_job(call, ranks, &present.job));
  return EACH_ROW(call, has_keys, &present, 1);
}

/* Leaves no temporaries, so that many columns can be ranked in turn. */
static cln_status fill_ranks(call_scope *call, const cln_column *const *columns,
                             const cln_sort_key *order, int64_t key_count,
                             const cln_rank_options *options, cln_column *ranks) {
  const call_mark start = call_mark_here(call);
  sorted_rows sorted;
  TRY(sort_rows(call, columns, key_count + 1, order, options->nan_is_null, &sorted));
  const int32_t value_node = nodes_of_columns(&sorted.plan, key_count);
  const bool needs_values = options->method != CLN_RANK_FIRST || options->fraction;
  rank_place_args place = {.job.rows = ranks->length,
                           .order = list_of_column(sorted.order),
                           .view = sorted.plan.nodes[value_node].view,
                           .options = *options,
                           .out = (uint64_t *)ranks->values};
  TRY(sorted_runs(call, &sorted, key_count, &place.groups));
  TRY(sorted_runs(call, &sorted, needs_values ? key_count + 1 : 0, &place.values));
  TRY(EACH_ROW(call, rank_place, &place, 1));
  TRY(mark_unranked(call, &sorted.plan, value_node, options, ranks));
  return call_release_since(call, start);
}

cln_status rank_column(call_scope *call, const cln_column *values, const cln_column *const *keys,
                       int64_t key_count, const cln_rank_options *options, const cln_column **out) {
  const cln_column **columns = NULL;
  cln_sort_key *order = NULL;
  CALL_ARRAY(call, columns, key_count + 1);
  CALL_ARRAY(call, order, key_count + 1);
  for (int64_t i = 0; i < key_count; i++) columns[i] = keys[i];
  columns[key_count] = values;
  order[key_count] = options->order;
  order[key_count].nulls_first &= options->rank_nulls;
  cln_column *ranks = NULL;
  TRY(column_new_flat(call, cln_type_of(rank_is_float(options) ? CLN_FLOAT64 : CLN_INT64),
                      values->length, &ranks));
  *out = ranks;
  return fill_ranks(call, columns, order, key_count, options, ranks);
}

static cln_status rank_table(call_scope *call, const cln_table *values, const cln_table *keys,
                             cln_rank_options options, cln_table **out) {
  TRY(check_keyed_table(call, values, keys ? keys : values));
  REQUIRE((unsigned)options.method <= CLN_RANK_DENSE, CLN_INVALID_ARGUMENT,
          "%d is not a method of ranking", (int)options.method);
  const cln_column **ranks = NULL;
  CALL_ARRAY(call, ranks, values->count);
  for (int64_t i = 0; i < values->count; i++)
    TRY(rank_column(call, values->columns[i], keys ? keys->columns : NULL, keys ? keys->count : 0,
                    &options, &ranks[i]));
  return table_result(call, NULL, ranks, values->count, values->rows, out);
}

cln_status cln_rank(cln_context *context, const cln_table *values, const cln_table *keys,
                    const cln_rank_options *options, cln_table **out) {
  RUN_CALL(context, rank_table(call, values, keys, OPTIONS(cln_rank_options, options), out));
}
