/* The build side of a join, and the pairs that probing it gives.
 *
 * A probe finds one build row for each key. Where keys do not repeat, that is the whole join. Where
 * they do, the build rows are sorted by leader, and each match stands for a run of them. */
#include <stdlib.h>

#include "ops/join.h"

static void index_destroy(object *self) {
  cln_join_index *index = (cln_join_index *)self;
  cln_key_set_release((cln_key_set *)index->keys);
  const cln_column *held[] = {index->words, index->leaders, index->members, index->bounds};
  for (size_t i = 0; i < sizeof held / sizeof(cln_column *); i++)
    cln_column_release((cln_column *)held[i]);
  free(index);
}

/* A back end confirms a match by reading the build row's word, which should take one load. */
static cln_status write_out_words(call_scope *call, cln_join_index *index, const row_keys *keys) {
  cln_column *words = NULL;
  TRY(column_new_flat(call, cln_type_of(CLN_UINT64), keys->rows, &words));
  packed_word_args pack = {.keys = *keys, .out = numbers_of(words)};
  TRY(column_validity_job(call, words, &pack.job));
  index->words = cln_column_retain(words);
  TRY(EACH_ROW(call, packed_word, &pack, 1));
  return call_wait(call);
}

/* Replaces the build side's packed keys with their words. */
static void use_words(const cln_join_index *index, row_keys *build) {
  if (!index->words) return;
  *build = (row_keys){.few[0] = {.view = column_view_of(index->words), .parent = -1, .end = 1},
                      .rows = build->rows,
                      .hash_mask = build->hash_mask,
                      .node_count = 1,
                      .form = KEYS_WORD64};
}

static cln_status find_null_leader(call_scope *call, cln_join_index *index) {
  const cln_key_set *keys = index->keys;
  if (!keys->options.nulls_match || !keys->missing) return CLN_OK;
  const first_missing_args find = {.job = {.rows = index->rows, .fault = &index->null_leader},
                                   .view = column_view_of(keys->table->columns[0]),
                                   .nan_is_null = keys->options.nan_is_null};
  TRY(EACH_ROW(call, first_missing, &find, 1));
  return call_wait(call);
}

cln_status join_index_build(call_scope *call, const cln_table *keys,
                            const cln_match_options *options, int64_t probe_rows,
                            cln_join_index **out) {
  cln_join_index *index = *out = call_object(call, sizeof *index, index_destroy);
  if (!index) return CLN_OUT_OF_MEMORY;
  index->rows = keys->rows;
  index->null_leader = -1;
  if (!keys->count) return CLN_OK;
  cln_key_set *set = NULL;
  TRY(key_set_plan(call, keys->columns, keys->count, options, &set));
  index->keys = (const cln_key_set *)object_retain(&set->header);
  TRY(find_null_leader(call, index));
  row_keys build = set->plan.keys;
  if (build.form == KEYS_PACKED) TRY(write_out_words(call, index, &build));
  use_words(index, &build);
  object *leaders = NULL;
  TRY(call->backend->join->build_for(call, &build, (set_use){probe_rows, true}, &leaders));
  set->set = object_retain(leaders);
  return CLN_OK;
}

static cln_status map_of_buffer(call_scope *call, const device_buffer *buffer, int64_t rows,
                                int32_t width, const cln_column **out) {
  if (!buffer) return CLN_OK;
  cln_column *map = NULL;
  TRY(column_new(call, index_type(width), rows, &map));
  column_set_buffer(map, BUFFER_VALUES, &buffer->header, buffer->data);
  *out = map;
  return CLN_OK;
}

static cln_status find_leaders(call_scope *call, const cln_join_index *index,
                               const cln_column *const *columns, match_job job, row_pairs *out,
                               bool *repeats) {
  const cln_key_set *set = index->keys;
  const cln_column **decoded = NULL;
  row_keys build, probe;
  TRY(decode_dictionaries(call, columns, set->table->count, &decoded));
  TRY(key_set_bind(call, set, decoded, set->options.nulls_match, &build, &probe));
  use_words(index, &build);
  job.null_match = index->null_leader;
  found_matches found = {0};
  TRY(call->backend->join->find_leaders(call, set->set, &build, &probe, job, &found));
  *repeats = found.repeats || (index->null_leader >= 0 && set->missing > 1);
  *out = (row_pairs){.count = job.every_row ? probe.rows : found.count};
  out->missing[BUILD] = out->count - found.count;
  TRY(map_of_buffer(call, found.probe_rows, out->count, job.width, &out->maps[PROBE]));
  return map_of_buffer(call, found.build_rows, out->count, job.width, &out->maps[BUILD]);
}

/* Probes each key of a dictionary once. */
static cln_status find_by_codes(call_scope *call, const cln_join_index *index,
                                const cln_column *dictionary, match_job job, row_pairs *out,
                                bool *repeats) {
  const int64_t rows = dictionary->length;
  row_pairs per_key;
  cln_column *leaders = NULL;
  int64_t found = 0;
  TRY(find_leaders(call, index, dictionary->children,
                   (match_job){.every_row = true, .width = job.width}, &per_key, repeats));
  TRY(column_new_flat(call, index_type(job.width), rows, &leaders));
  leader_of_code_args spread = {.job = {.rows = rows, .total = &found},
                                .codes = column_view_of(dictionary),
                                .per_key = numbers_of(per_key.maps[BUILD]),
                                .out = numbers_of(leaders),
                                .null_leader = index->null_leader,
                                .width = job.width};
  TRY(call_memory(call, ceil_div(rows, 64), 8, &spread.job.bits));
  TRY(EACH_ROW(call, leader_of_code, &spread, 1));
  TRY(call_wait(call));
  const row_pairs all = {.maps[BUILD] = leaders, .missing[BUILD] = rows - found, .count = rows};
  *out = all;
  if (job.every_row || found == rows) return CLN_OK;
  TRY(pairs_new(call, found, job.width, out));
  return pairs_filter(call, &all, spread.job.bits, (cln_range){0, found}, out);
}

static cln_status probe_index(call_scope *call, const cln_join_index *index, const cln_table *keys,
                              match_job job, row_pairs *out, bool *repeats) {
  return is_probed_by_codes(keys->columns, keys->count)
             ? find_by_codes(call, index, keys->columns[0], job, out, repeats)
             : find_leaders(call, index, keys->columns, job, out, repeats);
}

static cln_status group_members(call_scope *call, cln_join_index *index) {
  const int32_t width = call_index_width(call, index->rows);
  const match_job job = {.every_row = true, .width = width};
  row_pairs own;
  bool repeats = false;
  const cln_column *members = NULL;
  cln_column *bounds = NULL;
  TRY(find_leaders(call, index, index->keys->table->columns, job, &own, &repeats));
  TRY(map_set_nulls(call, own.maps[BUILD], own.missing[BUILD]));
  const cln_column *sorted = own.maps[BUILD];
  TRY(map_sort(call, index->rows, &sorted, &members));
  TRY(column_new_flat(call, index_type(width), 2 * index->rows, &bounds));
  const bound_members_args bound = {.job.rows = index->rows - own.missing[BUILD],
                                    .leaders = numbers_of(sorted),
                                    .bounds = numbers_of(bounds),
                                    .width = width};
  index->leaders = cln_column_retain(own.maps[BUILD]);
  index->members = members ? cln_column_retain(members) : NULL;
  index->bounds = cln_column_retain(bounds);
  return EACH_ROW(call, bound_members, &bound, 1);
}

static cln_status measure_runs(call_scope *call, const cln_join_index *index, candidates *out) {
  const cln_column *members = index->members, *bounds = index->bounds;
  TRY(map_widen(call, out->width, &members));
  TRY(map_widen(call, out->width, &bounds));
  measure_runs_args measure = {.job = {.rows = out->found.count, .total = &out->count},
                               .leaders = numbers_of(out->found.maps[BUILD]),
                               .bounds = numbers_of(bounds),
                               .width = out->width};
  TRY(call_memory(call, out->found.count, (size_t)out->width, &measure.starts));
  TRY(call_memory(call, out->found.count, (size_t)out->width, &measure.lengths));
  out->in_runs = true;
  out->lengths = measure.lengths;
  out->runs = (expand_job){.probe_rows = numbers_of(out->found.maps[PROBE]),
                           .starts = measure.starts,
                           .members = numbers_of(members),
                           .runs = out->found.count,
                           .member_count = index->rows};
  TRY(EACH_ROW(call, measure_runs, &measure, 1));
  return call_wait(call);
}

static cln_status every_pair(int64_t probe_rows, int64_t build_rows, candidates *out) {
  REQUIRE(!__builtin_mul_overflow(probe_rows, build_rows, &out->count), CLN_OVERFLOW,
          "%lld times %lld pairs are too many to count", (long long)probe_rows,
          (long long)build_rows);
  out->in_runs = true;
  out->runs = (expand_job){.runs = probe_rows, .member_count = build_rows};
  return CLN_OK;
}

cln_status find_candidates(call_scope *call, const cln_join_index *index, const cln_table *keys,
                           bool every_row, candidates *out) {
  const bool built_wide = index->bounds && index->bounds->type->physical == PHYSICAL_I64;
  *out = (candidates){
      .width = built_wide ? 8 : call_index_width(call, max_i64(keys->rows, index->rows))};
  if (!index->keys) return every_pair(keys->rows, index->rows, out);
  const match_job job = {.every_row = every_row, .width = out->width};
  bool repeats = false;
  TRY(probe_index(call, index, keys, job, &out->found, &repeats));
  out->count = out->found.count;
  if (!repeats || out->count == out->found.missing[BUILD]) return CLN_OK;
  if (!index->bounds) TRY(group_members(call, (cln_join_index *)index));
  return measure_runs(call, index, out);
}

cln_status place_candidates(call_scope *call, candidates *pairs) {
  const int64_t runs = pairs->runs.runs;
  if (!pairs->in_runs || !pairs->count) return CLN_OK;
  if (!pairs->lengths) {
    const cln_column *offsets = NULL;
    TRY(column_sequence(call, cln_type_of(CLN_INT64), 0, pairs->count / runs, runs + 1, &offsets));
    pairs->runs.offsets = offsets->values;
    return CLN_OK;
  }
  scan_job scan = {
      .lengths = pairs->lengths, .rows = runs, .length_width = pairs->width, .offset_width = 8};
  TRY(call_memory(call, runs + 1, sizeof(int64_t), &scan.offsets));
  pairs->runs.offsets = scan.offsets;
  TRY(call->backend->scan(call, &scan, 1));
  call_free(call, pairs->lengths);
  return CLN_OK;
}

cln_status write_candidates(call_scope *call, const candidates *pairs, cln_range range,
                            row_pairs *out) {
  *out = pairs->found;
  if (!pairs->in_runs) return CLN_OK;
  TRY(pairs_new(call, range.end - range.begin, pairs->width, out));
  out->missing[BUILD] = pairs->found.missing[BUILD];
  expand_job job = pairs->runs;
  job.out_probe = numbers_of(out->maps[PROBE]);
  job.out_build = numbers_of(out->maps[BUILD]);
  job.pairs = range;
  job.width = pairs->width;
  return out->count ? call->backend->join->expand(call, &job) : CLN_OK;
}

/* Groups the members at once, since a kept index may not change. */
static cln_status create_index(call_scope *call, const cln_table *right,
                               const cln_match_options *options, cln_join_index **out) {
  TRY(table_check(call, right));
  REQUIRE(right->count, CLN_INVALID_ARGUMENT, "there must be at least one key column");
  const cln_match_options match = OPTIONS(cln_match_options, options);
  cln_join_index *index = NULL;
  TRY(join_index_build(call, right, &match, right->rows, &index));
  const cln_column **no_rows = NULL;
  CALL_ARRAY(call, no_rows, right->count);
  TRY(slice_columns(call, index->keys->table->columns, right->count, &(cln_range){0}, 1, no_rows));
  row_pairs none;
  bool repeats = false;
  TRY(find_leaders(call, index, no_rows, (match_job){.width = 8}, &none, &repeats));
  if (repeats) TRY(group_members(call, index));
  return call_result(call, &index->header, index, out);
}

cln_status cln_join_index_create(cln_context *context, const cln_table *right,
                                 const cln_match_options *options, cln_join_index **out) {
  RUN_CALL(context, create_index(call, right, options, out));
}

void cln_join_index_release(cln_join_index *index) { object_release((object *)index); }

bool cln_join_index_is_unique(const cln_join_index *index) { return index && !index->bounds; }
