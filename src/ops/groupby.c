/* Groupby: number the groups, fold every column once, finish the aggregates, then order them.
 * Aggregates that need a group's values together follow the folds, and reuse their numbers. */
#include "ops/grouping.h"
#include "ops/window/window.h"

enum {
  GUESSING_JOBS = 2, /* With more columns, a pass for the keys' range is cheap beside a retry. */
  HOST_GUESSING_JOBS = 8, /* The CPU reads the keys once for all columns, narrowed or not. */
  TABLE_BYTES_PER_GROUP = 32,
  PART_BITS = 8
};

typedef struct groupby {
  cln_groupby_options options;
  grouping groups;
  aggregation plan;
  partition_job origins;   /* Where each row was, if the rows were moved and that is needed. */
  const cln_column *slots; /* The group of each output row; NULL for all, in their order. */
  const cln_column *order; /* Of the output rows; NULL if they needed no sort. */
  const cln_column **out;  /* The keys, then the aggregates. */
  int64_t rows;
} groupby;

static bool should_partition(const call_scope *call, const groupby *run) {
  const grouping *groups = &run->groups;
  if (run->plan.needs_row_order || form_is_hashed(groups->plan.keys.form) ||
      !groups->plan.keys.rows)
    return false;
  for (int64_t i = 0; i < groups->count; i++)
    if (!column_is_plain(groups->sources[i])) return false;
  for (int64_t i = 0; i < run->plan.job_count; i++)
    if (!column_is_plain(run->plan.job_columns[i])) return false;
  if (call->context->forced.plan != PLAN_AUTO) return call->context->forced.plan == PLAN_PARTITIONS;
  int64_t widest = 1; /* Columns are folded in turn, so one column's states are live at once. */
  for (int64_t i = 0; i < run->plan.job_count; i++)
    widest = max_i64(widest, run->plan.jobs[i].cells);
  const int64_t group_bytes = max_i64(8 * widest, groups->direct ? 0 : TABLE_BYTES_PER_GROUP);
  return !groups->hints.clustered &&
         groups->hints.groups > call->context->device.partition_above / max_i64(1, group_bytes);
}

/* Reorders the rows so that those close together update the same part of the table and states,
 * which then stays in the cache. */
static cln_status partition_rows(call_scope *call, groupby *run) {
  grouping *groups = &run->groups;
  const int64_t count = groups->count + run->plan.job_count;
  const cln_column **moved = NULL;
  partition_job *jobs = NULL;
  CALL_ARRAY(call, moved, count);
  CALL_ARRAY(call, jobs, count + 1);
  for (int64_t i = 0; i < count; i++) {
    const int64_t job = i - groups->count;
    const cln_column *source = job < 0 ? groups->sources[i] : run->plan.job_columns[job];
    cln_column *column = NULL;
    TRY(column_new_flat(call, source->type, source->length, &column));
    jobs[i] = job_of_move(source, column);
    moved[i] = column;
    if (job < 0) continue;
    run->plan.job_columns[job] = column;
    run->plan.jobs[job].values = column_view_of(column);
  }
  if (run->plan.has_ordered) {
    run->origins.width = call_index_width(call, moved[0]->length);
    TRY(call_memory(call, moved[0]->length, (size_t)run->origins.width, &run->origins.out));
    jobs[count] = run->origins;
  }
  const key_plan *plan = &groups->plan;
  const bool offset_words = groups->direct && plan->keys.form != KEYS_PACKED;
  const uint64_t base =
      offset_words ? word_of_ordinal(plan->nodes[0].lowest, plan->nodes[0].view.physical) : 0;
  const int shift =
      (int)max_i64(0, (groups->direct ? bit_length(plan->last_word) : 64) - PART_BITS);
  TRY(call->backend->partition(call, &plan->keys, !groups->direct, base, shift, jobs,
                               count + run->plan.has_ordered));
  return grouping_rebind(call, groups, moved);
}

static cln_status select_used_slots(call_scope *call, const fold_plan *folding,
                                    const cln_column **out) {
  row_mask used = {.bits = folding->seen, .rows = folding->ids.groups};
  if (!used.bits) {
    is_zero_args sized = {.job.rows = used.rows,
                          .invert = true,
                          .view = {.values = folding->sizes, .physical = PHYSICAL_U64}};
    TRY(call_memory(call, bitmap_bytes(used.rows), 1, &sized.job.bits));
    TRY(EACH_ROW(call, is_zero, &sized, 1));
    used.bits = sized.job.bits;
  }
  return select_rows(call, &used, out);
}

static void choose_slots(groupby *run, const cln_column *slots, group_choice *choice) {
  run->slots = slots;
  run->rows = slots->length;
  choice->slots = slots->values;
  choice->slot_width = physical_width(slots->type->physical);
}

static cln_status fold_rows(call_scope *call, groupby *run, group_choice *choice) {
  grouping *groups = &run->groups;
  const call_mark start = call_mark_here(call);
  int64_t strays = 0;
  TRY(grouping_start(call, groups, run->plan.cells));
  fold_plan folding = {
      .ids = groups->ids, .hints = groups->hints, .strays = groups->guessed ? &strays : NULL};
  TRY(aggregation_fold(call, &run->plan, &folding, run->plan.needs_sizes, groups->direct));
  TRY(grouping_settle(call, groups));
  *choice = (group_choice){.sizes = folding.sizes};
  run->slots = NULL;
  run->rows = groups->ids.groups;
  if (!groups->direct) return CLN_OK;
  TRY(select_used_slots(call, &folding, &run->slots));
  TRY(call_wait(call));
  choose_slots(run, run->slots, choice);
  if (!strays) return CLN_OK;
  TRY(call_release_since(call, start));
  TRY(grouping_widen(call, groups));
  return fold_rows(call, run, choice);
}

static cln_status take_in_order(call_scope *call, const cln_column *order,
                                const cln_column *const *columns, int64_t count,
                                const cln_column **out) {
  row_map map;
  TRY(map_of_column(call, order, order->length, &map));
  return gather_columns(call, &map, columns, count, out);
}

/* Puts the groups in the order of their first rows before anything is finished, so that no result
 * has to be moved, and the keys are read in the input's order. `examples` becomes those rows. */
static cln_status choose_first_seen(call_scope *call, groupby *run, group_choice *choice,
                                    row_map *examples) {
  const group_ids *ids = &run->groups.ids;
  const cln_column *order = NULL, *unordered[2] = {NULL, run->slots}, *ordered[2];
  if (run->rows == ids->rows && !run->groups.direct && !run->plan.has_ordered) {
    *examples = (row_map){0}; /* Every row is a group. */
    TRY(group_numbers(call, ids, NULL, &order));
    choose_slots(run, order, choice);
    return CLN_OK;
  }
  TRY(first_rows(call, &run->plan.folded, choice, run->rows, &unordered[0]));
  TRY(sorted_order(call, unordered, 1, NULL, false, &order));
  if (run->plan.has_ordered) { /* Their segments lie in the order of the slots. */
    run->order = order;
    return CLN_OK;
  }
  TRY(take_in_order(call, order, unordered, run->slots ? 2 : 1, ordered));
  choose_slots(run, run->slots ? ordered[1] : order, choice);
  TRY(map_of_column(call, ordered[0], ids->rows, examples));
  examples->ascending = true;
  return CLN_OK;
}

static cln_status add_ordered(call_scope *call, const groupby *run, const group_choice *choice) {
  group_ids ids = run->groups.ids;
  if (run->origins.out) {
    const cln_column *restored = NULL;
    TRY(group_numbers(call, &ids, &run->origins, &restored));
    ids = ids_of_array(restored->values, physical_width(restored->type->physical), ids.groups,
                       ids.rows);
  }
  const row_sets sets = {.ids = &ids, .chosen = *choice, .count = run->rows};
  return aggregate_ordered(call, &run->plan, &sets, run->out + run->groups.count);
}

/* A group's key comes from any one of its rows. That must not show in the sign of a zero, or as NaN
 * in place of null. */
static cln_status settle_float_keys(call_scope *call, groupby *run) {
  canonical_float_args *jobs = NULL;
  int64_t count = 0;
  for (int64_t i = 0; i < run->groups.count; i++) {
    const cln_column *keys = run->out[i];
    if (!is_float(keys->type->physical)) continue;
    cln_column *settled = NULL;
    TRY(column_new_flat(call, keys->type, keys->length, &settled));
    canonical_float_args job = {.view = column_view_of(keys),
                                .out = (void *)settled->values,
                                .nan_is_null = run->options.nan_is_null};
    TRY(column_validity_job(call, settled, &job.job));
    CALL_PUSH(call, jobs, count, job);
    run->out[i] = settled;
  }
  if (count) TRY(EACH_ROW(call, canonical_float, jobs, count));
  return call_wait(call);
}

/* Direct groups are numbered in key order, with null last. */
static bool already_in_key_order(const groupby *run) {
  for (int64_t i = 0; i < run->groups.count; i++)
    if (type_is(run->out[i]->type, CLN_DICTIONARY) ||
        (run->options.nulls_first && run->out[i]->null_count))
      return false;
  return run->groups.direct;
}

static cln_status order_output(call_scope *call, groupby *run, int64_t count) {
  if (run->options.order == CLN_KEY_ORDER && run->rows > 1 && !already_in_key_order(run)) {
    cln_sort_key *order = NULL;
    CALL_ARRAY(call, order, run->groups.count);
    for (int64_t i = 0; i < run->groups.count; i++) order[i].nulls_first = run->options.nulls_first;
    TRY(sorted_order(call, run->out, run->groups.count, order, run->options.nan_is_null,
                     &run->order));
  }
  if (!run->order) return CLN_OK;
  const cln_column **unordered = run->out;
  CALL_ARRAY(call, run->out, count);
  return take_in_order(call, run->order, unordered, count, run->out);
}

/* `keep_row_order` forbids moving rows, so that the ids still describe the input afterwards. */
static cln_status run_groupby(call_scope *call, const cln_column *const *keys, int64_t key_count,
                              const cln_table *values, const cln_aggregate *aggregates,
                              int64_t count, bool keep_row_order, groupby *run) {
  REQUIRE((unsigned)run->options.order <= CLN_FIRST_SEEN, CLN_INVALID_ARGUMENT,
          "%d is not an order of groups", (int)run->options.order);
  CALL_ARRAY(call, run->out, key_count + count);
  TRY(aggregation_plan(call, values ? values->columns : NULL, values ? values->count : 0,
                       aggregates, count, run->options.nan_is_null, false, &run->plan));

  grouping *groups = &run->groups;
  group_choice choice;
  const bool first_seen = run->options.order == CLN_FIRST_SEEN;
  const int64_t guessing_jobs = context_on_host(call->context) ? HOST_GUESSING_JOBS : GUESSING_JOBS;
  TRY(grouping_plan(call, keys, key_count, &run->options, run->plan.job_count <= guessing_jobs,
                    groups));
  if (!keep_row_order && !first_seen && should_partition(call, run)) TRY(partition_rows(call, run));
  TRY(fold_rows(call, run, &choice));
  gather_request examples = {groups->examples, groups->sources, run->out, key_count};
  if (first_seen && run->rows > 1) TRY(choose_first_seen(call, run, &choice, &examples.map));
  const bool gathers_keys = !groups->direct && examples.map.width;
  if (groups->direct)
    TRY(grouping_unpack(call, groups, run->slots, run->out));
  else if (!gathers_keys)
    memcpy(run->out, groups->sources, (size_t)key_count * sizeof(cln_column *));
  TRY(aggregation_finish(call, &run->plan, &choice, run->rows, gathers_keys ? &examples : NULL,
                         run->out + key_count));
  if (run->plan.has_ordered) TRY(add_ordered(call, run, &choice));
  TRY(settle_float_keys(call, run));
  TRY(order_output(call, run, key_count + count));
  for (int64_t i = 0; i < key_count; i++)
    if (!type_is(keys[i]->type, CLN_DICTIONARY))
      TRY(dictionary_decode(call, run->out[i], &run->out[i]));
  return CLN_OK;
}

cln_status group_aggregate(call_scope *call, const cln_column *const *keys, int64_t key_count,
                           const cln_table *values, const cln_aggregate *aggregates, int64_t count,
                           const cln_groupby_options *options, const cln_column **out) {
  groupby run = {.options = OPTIONS(cln_groupby_options, options)};
  TRY(run_groupby(call, keys, key_count, values, aggregates, count, false, &run));
  memcpy(out, run.out, (size_t)(key_count + count) * sizeof(cln_column *));
  return CLN_OK;
}

/* Each group's row in the output, as int64. It is 0 for a group without rows. */
static cln_status rank_groups(call_scope *call, const groupby *run, int64_t **out) {
  invert_order_args invert = {.job.rows = run->rows};
  if (run->order)
    invert.order = run->order->values,
    invert.order_width = physical_width(run->order->type->physical);
  if (run->slots)
    invert.slots = run->slots->values,
    invert.slot_width = physical_width(run->slots->type->physical);
  TRY(call_zeroed_memory(call, run->groups.ids.groups, sizeof(int64_t), &invert.ranks));
  *out = invert.ranks;
  return EACH_ROW(call, invert_order, &invert, 1);
}

/* Each input row's number in the output, or null if it was dropped. */
static cln_status number_rows(call_scope *call, const groupby *run, const cln_column **out) {
  int64_t *ranks = NULL;
  TRY(rank_groups(call, run, &ranks));
  rank_of_group_args rank = {.job.rows = run->groups.ids.rows,
                             .ids = run->groups.ids,
                             .ranks = ranks,
                             .rank_width = 8,
                             .width = call_index_width(call, run->rows)};
  cln_column *column = NULL;
  TRY(column_new_flat(call, index_type(rank.width), rank.job.rows, &column));
  rank.out = (void *)column->values;
  if (run->options.drop_null_keys) TRY(column_validity_job(call, column, &rank.job));
  TRY(EACH_ROW(call, rank_of_group, &rank, 1));
  *out = column;
  return call_wait(call);
}

cln_status group_rows(call_scope *call, const cln_column *const *keys, int64_t count,
                      const cln_groupby_options *options, const cln_column **ids,
                      const cln_column **out_keys) {
  groupby run = {.options = OPTIONS(cln_groupby_options, options)};
  TRY(run_groupby(call, keys, count, NULL, NULL, 0, true, &run));
  memcpy(out_keys, run.out, (size_t)count * sizeof(cln_column *));
  return number_rows(call, &run, ids);
}

cln_status keys_check(call_scope *call, const cln_table *keys, const cln_table *values) {
  TRY(table_check(call, keys));
  REQUIRE(!values || !values->count || values->rows == keys->rows, CLN_INVALID_ARGUMENT,
          "the keys have %lld rows, but the values have %lld", (long long)keys->rows,
          (long long)values->rows);
  return CLN_OK;
}

static cln_status group_table(call_scope *call, const cln_table *keys, const cln_table *values,
                              const cln_aggregate *aggregates, int64_t count,
                              const cln_groupby_options *options, cln_table **out_keys,
                              cln_table **out_values) {
  TRY(keys_check(call, keys, values));
  TRY(aggregates_check(call, values, aggregates, count));
  groupby run = {.options = OPTIONS(cln_groupby_options, options)};
  TRY(run_groupby(call, keys->columns, keys->count, values, aggregates, count, false, &run));
  TRY(table_result(call, keys->schema, run.out, keys->count, run.rows, out_keys));
  return table_result(call, NULL, run.out + keys->count, count, run.rows, out_values);
}

cln_status cln_groupby(cln_context *context, const cln_table *keys, const cln_table *values,
                       const cln_aggregate *aggregates, int64_t count,
                       const cln_groupby_options *options, cln_table **out_keys,
                       cln_table **out_values) {
  RUN_CALL(context,
           group_table(call, keys, values, aggregates, count, options, out_keys, out_values));
}

static cln_status transform_table(call_scope *call, const cln_table *keys, const cln_table *values,
                                  const cln_aggregate *aggregates, int64_t count,
                                  const cln_groupby_options *options, cln_table **out) {
  TRY(keys_check(call, keys, values));
  TRY(aggregates_check(call, values, aggregates, count));
  groupby run = {.options = OPTIONS(cln_groupby_options, options)};
  run.options.order = CLN_ANY_ORDER;
  const cln_column *numbers = NULL, **spread = NULL;
  row_map map;
  CALL_ARRAY(call, spread, count);
  TRY(run_groupby(call, keys->columns, keys->count, values, aggregates, count, true, &run));
  const group_ids *ids = &run.groups.ids;
  const cln_column **by_group = run.out + keys->count;
  if (run.slots && run.rows) {
    map = (row_map){.rows = ids->groups, .source_rows = run.rows, .width = 8, .ascending = true};
    TRY(rank_groups(call, &run, (int64_t **)&map.indices));
    CALL_ARRAY(call, by_group, count);
    TRY(gather_columns(call, &map, run.out + keys->count, count, by_group));
  }
  TRY(group_numbers(call, ids, NULL, &numbers));
  TRY(map_of_column(call, numbers, run.rows ? ids->groups : 0, &map));
  for (int64_t i = 0; run.options.drop_null_keys && i < keys->count; i++) {
    const fold_job key = job_of_column(keys->columns[i], run.options.nan_is_null);
    map.has_nulls |= may_miss_values(&key);
  }
  TRY(gather_columns(call, &map, by_group, count, spread));
  return table_result(call, NULL, spread, count, keys->rows, out);
}

cln_status cln_transform(cln_context *context, const cln_table *keys, const cln_table *values,
                         const cln_aggregate *aggregates, int64_t count,
                         const cln_groupby_options *options, cln_table **out) {
  RUN_CALL(context, transform_table(call, keys, values, aggregates, count, options, out));
}
