#include "ops/grouping.h"

#include "ops/key_sample.h"

enum {
  SAMPLING_ROWS = 1 << 16, /* Below this, a table sized for every row costs less than a sample. */
  ALWAYS_DIRECT = 1024,    /* States for this many groups cost little even if most are unused. */
  DIRECT_SLACK = 4,        /* Direct slots allowed for each expected group. */
  CAPACITY_GROWTH = 8,
  /* Up to these, states for a group in every row cost less than idling until the count is known. */
  DEFERRED_ROWS = 1 << 14,
  DEFERRED_CELLS = 1 << 18,
  CODING_ROWS = 1 << 22, /* On a GPU, the waits of coding fewer strings cost more than it saves. */
  MOST_CODED_KEYS = 8,
  ROWS_PER_CODE = 16
};

static int id_width(int64_t groups) {
  return groups < UINT8_MAX ? 1 : groups < UINT16_MAX ? 2 : groups < UINT32_MAX ? 4 : 8;
}

static column_view view_of_ids(const void *ids, int width) {
  return (column_view){.values = ids,
                       .physical = (uint8_t)(PHYSICAL_U8 + trailing_zeros((uint64_t)width))};
}

static void set_group_count(grouping *groups, int64_t count) {
  groups->hints.groups = groups->ids.groups = groups->examples.rows = count;
  groups->ids.limit = (uint64_t)count;
}

/* If `may_defer` is set and the table has room for every row, it does not wait for the count. */
static cln_status assign_hashed(call_scope *call, grouping *groups, bool may_defer) {
  const int64_t rows = groups->plan.keys.rows;
  groups->found = 0;
  group_job job = {.hints = groups->hints,
                   .groups = &groups->found,
                   .example_width = call_index_width(call, rows)};
  for (job.capacity = 2 * groups->hints.groups + 16;; job.capacity *= CAPACITY_GROWTH) {
    job.capacity = min_i64(job.capacity, rows);
    job.id_width = id_width(job.capacity);
    TRY(call_memory(call, rows, (size_t)job.id_width, &job.ids));
    TRY(call_memory(call, job.capacity, (size_t)job.example_width, &job.examples));
    if (rows) TRY(call->backend->group(call, &groups->plan.keys, &job));
    groups->deferred = may_defer && job.capacity == rows;
    if (groups->deferred) break;
    TRY(call_wait(call));
    if (groups->found <= job.capacity) break;
    job.hints.groups = job.capacity;
    call_free(call, job.ids);
    call_free(call, job.examples);
  }
  groups->ids =
      (group_ids){.view = view_of_ids(job.ids, job.id_width), .null_group = -1, .rows = rows};
  groups->examples =
      (row_map){.indices = job.examples, .source_rows = rows, .width = job.example_width};
  set_group_count(groups, groups->deferred ? rows : groups->found);
  return CLN_OK;
}

static cln_status assign_direct(call_scope *call, grouping *groups) {
  const row_keys *keys = &groups->plan.keys;
  const key_node *first = &groups->plan.nodes[0];
  const int64_t words = (int64_t)groups->plan.last_word + 1;
  const bool has_null_group =
      groups->count == 1 && keys->keep_nulls && groups->words[0]->null_count;
  group_ids *ids = &groups->ids;
  *ids = (group_ids){.limit = (uint64_t)words,
                     .null_group = has_null_group ? words : -1,
                     .groups = words + has_null_group,
                     .rows = keys->rows};
  const bool narrowing_pays =
      !groups->read_once && physical_width(first->view.physical) > id_width(ids->groups);
  if (groups->count == 1 && is_integer(first->view.physical) && !narrowing_pays) {
    ids->view = first->view;
    ids->view.physical = view_of_ids(NULL, physical_width(first->view.physical)).physical;
    ids->base = word_of_ordinal(first->lowest, first->view.physical);
    return CLN_OK;
  }
  direct_id_args pack = {.job.rows = keys->rows,
                         .keys = *keys,
                         .null_group = ids->null_group,
                         .width = id_width(ids->groups)};
  TRY(call_memory(call, keys->rows, (size_t)pack.width, &pack.out));
  ids->view = view_of_ids(pack.out, pack.width);
  ids->limit = (uint64_t)ids->groups;
  return EACH_ROW(call, direct_id, &pack, 1);
}

cln_status grouping_assign(call_scope *call, grouping *groups) {
  return groups->direct ? assign_direct(call, groups) : assign_hashed(call, groups, false);
}

cln_status grouping_start(call_scope *call, grouping *groups, int64_t cells) {
  const int64_t rows = groups->plan.keys.rows;
  const bool small = rows <= DEFERRED_ROWS && rows * cells <= DEFERRED_CELLS;
  if (groups->direct || !small || context_on_host(call->context))
    return grouping_assign(call, groups);
  return assign_hashed(call, groups, true);
}

cln_status grouping_settle(call_scope *call, grouping *groups) {
  if (!groups->deferred) return CLN_OK;
  TRY(call_wait(call));
  groups->deferred = false;
  set_group_count(groups, groups->found);
  return CLN_OK;
}

static bool range_suits_direct(const call_scope *call, const grouping *groups, uint64_t last_word) {
  const int64_t forced = call->context->forced.plan;
  if (forced == PLAN_DIRECT) return last_word < 1 << 20;
  if (forced != PLAN_AUTO && forced != PLAN_PARTITIONS) return false;
  return last_word < (uint64_t)max_i64(ALWAYS_DIRECT, min_i64(DIRECT_SLACK * groups->hints.groups,
                                                              groups->plan.keys.rows * 3 / 2));
}

static bool is_word_form(const grouping *groups) { return groups->plan.keys.form <= KEYS_WORD64; }

static cln_status settle_direct(call_scope *call, grouping *groups) {
  key_plan *plan = &groups->plan;
  if (is_word_form(groups)) plan->last_word = plan->nodes[0].last_digit;
  groups->direct = !form_is_hashed(plan->keys.form) && keys_are_integers(plan) &&
                   range_suits_direct(call, groups, plan->last_word);
  return keys_commit(call, plan);
}

cln_status grouping_widen(call_scope *call, grouping *groups) {
  groups->guessed = false;
  TRY(keys_measure(call, &groups->plan));
  return settle_direct(call, groups);
}

/* A sample misses the ends of the range, so a margin is added, within the type's own range. */
static void guess_range(key_node *node, const key_sample *sample) {
  const uint64_t margin = (sample->highest - sample->lowest) / 100 + 2;
  const uint64_t below = sample->lowest - node->lowest,
                 above = node->lowest + node->last_digit - sample->highest;
  node->lowest = sample->lowest - (below < margin ? below : margin);
  node->last_digit = sample->highest + (above < margin ? above : margin) - node->lowest;
}

/* Indices that are equal exactly where the values are, and null where those are missing. */
static cln_status canonical_codes(call_scope *call, const cln_column *column, bool nan_is_null,
                                  const cln_column **out) {
  const cln_column *keys = column->children[0];
  grouping entries;
  row_mask present;
  int64_t missing = 0;
  TRY(find_missing(call, keys, nan_is_null, &present, &missing));
  entries = (grouping){.hints.groups = keys->length};
  const key_rules rules = {.nan_is_null = nan_is_null};
  const cln_column **decoded = NULL;
  TRY(decode_dictionaries(call, &keys, 1, &decoded));
  TRY(keys_flatten(call, decoded, NULL, 1, &rules, &entries.plan));
  TRY(keys_choose_form(call, &entries.plan, false));
  TRY(keys_commit(call, &entries.plan));
  TRY(assign_hashed(call, &entries, false));

  cln_column *codes = NULL;
  if (!missing && entries.ids.groups == keys->length) {
    TRY(column_alias(call, column, cln_type_of(column->type->info.index), &codes));
    *out = codes;
    return CLN_OK;
  }
  TRY(column_new_flat(call, index_type(entries.examples.width), keys->length, &codes));
  rank_of_group_args example = {.ids = entries.ids,
                                .ranks = entries.examples.indices,
                                .out = (void *)codes->values,
                                .rank_width = entries.examples.width,
                                .width = entries.examples.width};
  TRY(column_validity_job(call, codes, &example.job));
  TRY(EACH_ROW(call, rank_of_group, &example, 1));
  TRY(call_wait(call));
  return dictionary_lookup(call, column, codes, out);
}

/* A dictionary whose indices are the groups of one column. */
static cln_status as_dictionary(call_scope *call, grouping *own, const cln_column **out) {
  const cln_column *source = own->sources[0], *keys = NULL;
  TRY(assign_hashed(call, own, false));
  TRY(gather_columns(call, &own->examples, &source, 1, &keys));
  const cln_type_info info = {.id = CLN_DICTIONARY,
                              .index =
                                  (cln_type_id)(CLN_UINT8 + own->ids.view.physical - PHYSICAL_U8),
                              .child_count = 1,
                              .children = &keys->type};
  const cln_type *type = NULL;
  cln_column *coded = NULL;
  TRY(type_make(call, &info, &type));
  TRY(column_new(call, type, source->length, &coded));
  column_set_buffer(coded, BUFFER_VALUES, NULL, own->ids.view.values);
  column_set_child(coded, 0, keys);
  *out = coded;
  return column_copy_nulls(call, coded, source);
}

/* Strings among several keys become dictionaries if all of them repeat and the rest fit words. The
 * row then packs into a word, and the comparer reads only each column's few examples. */
static cln_status code_strings(call_scope *call, grouping *groups) {
  const forced_settings *forced = &call->context->forced;
  const cln_column **keys = groups->sources;
  const int64_t least = forced->tiny_tiles               ? 1
                        : context_on_host(call->context) ? SAMPLING_ROWS
                                                         : CODING_ROWS;
  if (groups->count < 2 || groups->count > MOST_CODED_KEYS || forced->plan == PLAN_GENERIC ||
      keys[0]->length < least)
    return CLN_OK;
  for (int64_t i = 0; i < groups->count; i++)
    if (keys[i]->type->physical > PHYSICAL_F64 && keys[i]->type->physical != PHYSICAL_BYTES)
      return CLN_OK;
  grouping *own = NULL;
  CALL_ARRAY(call, own, groups->count);
  for (int64_t i = 0; i < groups->count; i++) {
    if (keys[i]->type->physical != PHYSICAL_BYTES) continue;
    TRY(grouping_plan(call, &keys[i], 1, &(cln_groupby_options){.drop_null_keys = true}, true,
                      &own[i]));
    if (own[i].hints.groups > keys[i]->length / ROWS_PER_CODE) return CLN_OK;
  }
  CALL_ARRAY(call, groups->sources, groups->count);
  for (int64_t i = 0; i < groups->count; i++) {
    groups->sources[i] = keys[i];
    if (own[i].count) TRY(as_dictionary(call, &own[i], &groups->sources[i]));
  }
  return CLN_OK;
}

static cln_status describe_keys(call_scope *call, grouping *groups) {
  const cln_column **coded = NULL;
  CALL_ARRAY(call, coded, groups->count);
  for (int64_t i = 0; i < groups->count; i++) {
    coded[i] = groups->sources[i];
    if (type_is(coded[i]->type, CLN_DICTIONARY))
      TRY(canonical_codes(call, coded[i], groups->rules.nan_is_null, &coded[i]));
  }
  TRY(decode_dictionaries(call, coded, groups->count, &groups->words));
  TRY(keys_flatten(call, groups->words, NULL, groups->count, &groups->rules, &groups->plan));
  for (int64_t i = 0, node = 0; i < groups->count; i++, node = groups->plan.nodes[node].end) {
    if (!type_is(groups->sources[i]->type, CLN_DICTIONARY)) continue;
    key_node *codes = &groups->plan.nodes[node];
    const uint64_t last_key = (uint64_t)max_i64(1, groups->sources[i]->children[0]->length) - 1;
    const uint64_t last_code = codes->last_digit >> is_signed(codes->view.physical);
    codes->lowest = ordinal_of(0, codes->view.physical);
    codes->last_digit = last_key < last_code ? last_key : last_code;
  }
  return keys_choose_form(call, &groups->plan, true);
}

cln_status grouping_plan(call_scope *call, const cln_column *const *keys, int64_t count,
                         const cln_groupby_options *options, bool read_once, grouping *out) {
  *out = (grouping){
      .sources = (const cln_column **)keys,
      .count = count,
      .read_once = read_once,
      .rules = {.keep_nulls = !options->drop_null_keys, .nan_is_null = options->nan_is_null}};
  TRY(code_strings(call, out));
  TRY(describe_keys(call, out));
  const forced_settings *forced = &call->context->forced;
  const int64_t rows = out->plan.keys.rows;
  out->hints.groups = rows;
  TRY(settle_direct(call, out));
  if (!rows || (rows < SAMPLING_ROWS && !forced->tiny_tiles && forced->plan == PLAN_AUTO))
    return CLN_OK;

  key_sample sample;
  TRY(keys_sample(call, &out->plan.keys, &sample));
  out->hints = sample.hints;
  TRY(settle_direct(call, out));
  if (out->direct || !is_word_form(out) || sample.lowest > sample.highest ||
      !range_suits_direct(call, out, sample.highest - sample.lowest))
    return CLN_OK;
  if (!read_once || type_is(keys[0]->type, CLN_DICTIONARY)) return grouping_widen(call, out);
  guess_range(&out->plan.nodes[0], &sample);
  TRY(settle_direct(call, out));
  out->guessed = out->direct;
  return CLN_OK;
}

cln_status grouping_rebind(call_scope *call, grouping *groups, const cln_column **keys) {
  groups->sources = groups->words = keys;
  for (int64_t i = 0; i < groups->count; i++) groups->plan.nodes[i].view = column_view_of(keys[i]);
  return keys_commit(call, &groups->plan);
}

cln_status grouping_unpack(call_scope *call, const grouping *groups, const cln_column *slots,
                           const cln_column **out) {
  unpack_digit_args *jobs = NULL;
  int64_t job_count = 0;
  for (int64_t i = 0; i < groups->count; i++) {
    const cln_column *source = groups->sources[i];
    const key_node *node = &groups->plan.nodes[i];
    cln_column *column = NULL;
    TRY(column_new_flat(call, source->type, slots->length, &column));
    out[i] = column;
    if (type_is(source->type, CLN_NULL)) continue;
    if (type_is(source->type, CLN_DICTIONARY)) column_set_child(column, 0, source->children[0]);
    const bool nullable = groups->count == 1 ? groups->ids.null_group >= 0 : node->null_digit;
    unpack_digit_args job = {.job.rows = slots->length,
                             .words = slots->values,
                             .lowest = node->lowest,
                             .last_digit = node->last_digit,
                             .stride = node->stride,
                             .radix = node->last_digit + 1 + nullable,
                             .word_width = physical_width(slots->type->physical),
                             .physical = node->view.physical,
                             .width = physical_width(source->type->physical)};
    if (type_is(source->type, CLN_BOOL)) {
      unpack_digit_args bits = job;
      bits.job.bits = (uint8_t *)column->values;
      bits.wants_value = true;
      CALL_PUSH(call, jobs, job_count, bits);
    } else {
      job.out = (void *)column->values;
    }
    if (nullable) TRY(column_validity_job(call, column, &job.job));
    CALL_PUSH(call, jobs, job_count, job);
  }
  return EACH_ROW(call, unpack_digit, jobs, job_count);
}
