#include "ops/membership.h"

#include <stdlib.h>

#include "join_backend.h"

static void key_set_destroy(object *self) {
  cln_key_set *set = (cln_key_set *)self;
  object_release(set->set);
  cln_table_release((cln_table *)set->table);
  free(set);
}

static key_rules rules_of(const cln_match_options *options) {
  return (key_rules){.keep_nulls = options->nulls_match,
                     .nan_is_null = options->nan_is_null,
                     .nans_differ = options->nans_differ};
}

cln_status key_set_plan(call_scope *call, const cln_column *const *columns, int64_t count,
                        const cln_match_options *options, cln_key_set **out) {
  const key_rules rules = rules_of(options);
  const cln_column **decoded = NULL;
  const cln_table *table = NULL;
  key_plan plan;
  TRY(decode_dictionaries(call, columns, count, &decoded));
  TRY(keys_flatten(call, decoded, NULL, count, &rules, &plan));
  TRY(keys_choose_form(call, &plan, false));
  TRY(keys_commit(call, &plan));
  TRY(table_make(call, NULL, decoded, count, plan.keys.rows, &table));

  const size_t node_bytes = (size_t)plan.keys.node_count * sizeof(key_node);
  cln_key_set *set = call_object(call, sizeof *set + node_bytes, key_set_destroy);
  if (!set) return CLN_OUT_OF_MEMORY;
  set->table = cln_table_retain(table);
  set->options = *options;
  set->plan = plan;
  set->plan.nodes = memcpy(set->nodes, plan.nodes, node_bytes);
  row_mask present;
  if (count == 1)
    TRY(find_missing(call, decoded[0], options->nan_is_null, &present, &set->missing));
  *out = set;
  return CLN_OK;
}

static cln_status build_for(call_scope *call, const cln_column *const *columns, int64_t count,
                            const cln_match_options *options, int64_t probe_rows,
                            const cln_key_set **out) {
  cln_key_set *set = NULL;
  object *built = NULL;
  TRY(key_set_plan(call, columns, count, options, &set));
  TRY(call->backend->join->build_for(call, &set->plan.keys, (set_use){.probe_rows = probe_rows},
                                     &built));
  set->set = object_retain(built);
  *out = set;
  return CLN_OK;
}

cln_status key_set_build(call_scope *call, const cln_column *const *columns, int64_t count,
                         const cln_match_options *options, const cln_key_set **out) {
  return build_for(call, columns, count, options, 0, out);
}

/* Probing is far cheaper than building. So where the probe side is much the smaller, it first picks
 * out the build rows that it can match. */
cln_status key_set_build_once(call_scope *call, const cln_column *const *build,
                              const cln_column *const *probe, int64_t count,
                              const cln_match_options *options, const cln_key_set **out) {
  enum { MUCH_SMALLER = 16, WORTH_THINNING = 1 << 20 };
  const int64_t probe_rows = count ? probe[0]->length : 0, rows = count ? build[0]->length : 0;
  if (probe_rows < rows / MUCH_SMALLER &&
      (rows >= WORTH_THINNING || call->context->forced.tiny_tiles)) {
    const cln_key_set *sought = NULL;
    const cln_column *wanted = NULL, **thinned = NULL;
    int64_t kept = 0;
    TRY(build_for(call, probe, count, options, rows, &sought));
    TRY(key_set_probe(call, sought, build, CLN_SEMI, &wanted));
    const row_mask mask = mask_of_booleans(wanted);
    CALL_ARRAY(call, thinned, count);
    TRY(filter_columns(call, &mask, build, count, thinned, &kept));
    build = thinned;
  }
  return build_for(call, build, count, options, probe_rows, out);
}

cln_status key_set_bind(call_scope *call, const cln_key_set *set, const cln_column *const *columns,
                        bool keep_nulls, row_keys *out_build, row_keys *out_probe) {
  key_rules rules = rules_of(&set->options);
  rules.keep_nulls = keep_nulls;
  key_plan build = set->plan, probe;
  TRY(keys_flatten(call, columns, set->table->columns, set->table->count, &rules, &probe));
  keys_follow(&probe, &build);
  TRY(keys_commit(call, &probe));
  TRY(keys_commit(call, &build));
  *out_build = build.keys;
  *out_probe = probe.keys;
  return CLN_OK;
}

cln_status check_key_counts(const cln_table *left, const cln_table *right) {
  REQUIRE(left->count == right->count, CLN_INVALID_ARGUMENT,
          "one side has %lld key columns and the other %lld", (long long)left->count,
          (long long)right->count);
  return CLN_OK;
}

static probe_rule rule_of(const cln_key_set *set, cln_membership kind) {
  return (probe_rule){.null_found = kind == CLN_NOT_IN ? set->table->rows > 0 : set->missing > 0,
                      .invert = kind != CLN_SEMI};
}

static cln_status probe_plain(call_scope *call, const cln_key_set *set,
                              const cln_column *const *columns, cln_membership kind,
                              const cln_column **out) {
  row_keys build, probe;
  TRY(key_set_bind(call, set, columns, set->options.nulls_match || kind == CLN_NOT_IN, &build,
                   &probe));
  cln_column *chosen = NULL;
  TRY(column_new_flat(call, cln_type_of(CLN_BOOL), probe.rows, &chosen));
  *out = chosen;
  uint8_t *bits = (uint8_t *)chosen->values;
  if (kind == CLN_NOT_IN && set->missing)
    return call->backend->fill(call, bits, 0, (size_t)ceil_div(chosen->length, 64) * 8);
  return call->backend->probe_set(call, set->set, &build, &probe, rule_of(set, kind), bits);
}

/* Probes each key of the dictionary once, with a null after them for its null indices. */
static cln_status probe_dictionary(call_scope *call, const cln_key_set *set,
                                   const cln_column *column, cln_membership kind,
                                   const cln_column **out) {
  const cln_column *parts[2] = {column->children[0]}, *keys = NULL, *per_key = NULL;
  TRY(column_of_nulls(call, parts[0]->type, 1, &parts[1]));
  TRY(concatenate_columns(call, parts, 2, 1, &keys));
  TRY(key_set_probe(call, set, &keys, kind, &per_key));
  cln_column *chosen = NULL;
  TRY(column_new_flat(call, per_key->type, column->length, &chosen));
  const bit_of_code_args look_up = {
      .job = {.rows = column->length, .bits = (uint8_t *)chosen->values},
      .codes = column_view_of(column),
      .per_key = per_key->values,
      .null_code = parts[0]->length};
  *out = chosen;
  return EACH_ROW(call, bit_of_code, &look_up, 1);
}

cln_status key_set_probe(call_scope *call, const cln_key_set *set, const cln_column *const *columns,
                         cln_membership kind, const cln_column **out) {
  const int64_t count = set->table->count;
  if (is_probed_by_codes(columns, count)) return probe_dictionary(call, set, columns[0], kind, out);
  const cln_column **decoded = NULL;
  TRY(decode_dictionaries(call, columns, count, &decoded));
  if (kind == CLN_NOT_IN && count > 1) return not_in_many_keys(call, set, decoded, out);
  return probe_plain(call, set, decoded, kind, out);
}

cln_status key_set_list(call_scope *call, const cln_key_set *set, const cln_column *const *columns,
                        cln_membership kind, const cln_column **out) {
  const int64_t rows = columns[0]->length;
  bool in_one_step = kind != CLN_NOT_IN && rows <= UNCOUNTED_ROWS;
  for (int64_t i = 0; i < set->table->count; i++) in_one_step &= !columns[i]->type->has_dictionary;
  if (!in_one_step) {
    const cln_column *chosen = NULL;
    TRY(key_set_probe(call, set, columns, kind, &chosen));
    const row_mask mask = mask_of_booleans(chosen);
    return select_rows(call, &mask, out);
  }
  row_keys build, probe;
  cln_column *numbers = NULL;
  const int32_t width = call_index_width(call, rows);
  TRY(key_set_bind(call, set, columns, set->options.nulls_match, &build, &probe));
  TRY(column_new_flat(call, index_type(width), rows, &numbers));
  TRY(call->backend->join->list_members(call, set->set, &build, &probe, rule_of(set, kind),
                                        (void *)numbers->values, width, &numbers->length));
  *out = numbers;
  return call_wait(call);
}

static cln_status create_set(call_scope *call, const cln_table *keys,
                             const cln_match_options *options, cln_key_set **out) {
  const cln_key_set *set = NULL;
  const cln_match_options chosen = OPTIONS(cln_match_options, options);
  TRY(table_check(call, keys));
  TRY(key_set_build(call, keys->columns, keys->count, &chosen, &set));
  return call_result(call, &set->header, set, out);
}

cln_status cln_key_set_create(cln_context *context, const cln_table *keys,
                              const cln_match_options *options, cln_key_set **out) {
  RUN_CALL(context, create_set(call, keys, options, out));
}

void cln_key_set_release(cln_key_set *set) { object_release((object *)set); }

typedef enum probe_output { AS_BOOLEANS, AS_ROW_NUMBERS } probe_output;

static cln_status probe_table(call_scope *call, const cln_key_set *set, const cln_table *keys,
                              cln_membership kind, probe_output output, cln_column **out) {
  REQUIRE_GIVEN(set);
  TRY(table_check(call, set->table));
  TRY(table_check(call, keys));
  REQUIRE((unsigned)kind <= CLN_NOT_IN, CLN_INVALID_ARGUMENT, "%d is not a kind of membership",
          (int)kind);
  TRY(check_key_counts(keys, set->table));
  const cln_column *chosen = NULL;
  TRY((output == AS_BOOLEANS ? key_set_probe : key_set_list)(call, set, keys->columns, kind,
                                                             &chosen));
  return column_result(call, chosen, out);
}

cln_status cln_key_set_join(cln_context *context, const cln_key_set *set, const cln_table *keys,
                            cln_membership kind, cln_column **out) {
  RUN_CALL(context, probe_table(call, set, keys, kind, AS_ROW_NUMBERS, out));
}

cln_status cln_key_set_contains(cln_context *context, const cln_key_set *set, const cln_table *keys,
                                cln_column **out) {
  RUN_CALL(context, probe_table(call, set, keys, CLN_SEMI, AS_BOOLEANS, out));
}

static cln_status build_and_probe(call_scope *call, const cln_table *build, const cln_table *probe,
                                  cln_membership kind, const cln_match_options *options,
                                  probe_output output, cln_column **out) {
  const cln_key_set *set = NULL;
  const cln_match_options chosen = OPTIONS(cln_match_options, options);
  TRY(table_check(call, build));
  TRY(table_check(call, probe));
  TRY(check_key_counts(probe, build));
  TRY(kind == CLN_NOT_IN
          ? key_set_build(call, build->columns, build->count, &chosen, &set)
          : key_set_build_once(call, build->columns, probe->columns, build->count, &chosen, &set));
  return probe_table(call, set, probe, kind, output, out);
}

cln_status cln_membership_join(cln_context *context, const cln_table *left, const cln_table *right,
                               cln_membership kind, const cln_match_options *options,
                               cln_column **out) {
  RUN_CALL(context, build_and_probe(call, right, left, kind, options, AS_ROW_NUMBERS, out));
}

cln_status cln_table_contains(cln_context *context, const cln_table *haystack,
                              const cln_table *needles, const cln_match_options *options,
                              cln_column **out) {
  RUN_CALL(context, build_and_probe(call, haystack, needles, CLN_SEMI, options, AS_BOOLEANS, out));
}

static cln_status find_needles(call_scope *call, const cln_column *haystack,
                               const cln_column *needles, const cln_match_options *options,
                               const cln_column **out) {
  TRY(column_check(call, haystack));
  TRY(column_check(call, needles));
  const cln_match_options chosen = OPTIONS(cln_match_options, options);
  const cln_key_set *set = NULL;
  TRY(key_set_build_once(call, &haystack, &needles, 1, &chosen, &set));
  return key_set_probe(call, set, &needles, CLN_SEMI, out);
}

static cln_status column_contains(call_scope *call, const cln_column *haystack,
                                  const cln_column *needles, const cln_match_options *options,
                                  cln_column **out) {
  const cln_column *found = NULL;
  TRY(find_needles(call, haystack, needles, options, &found));
  return column_result(call, found, out);
}

cln_status cln_column_contains(cln_context *context, const cln_column *haystack,
                               const cln_column *needles, const cln_match_options *options,
                               cln_column **out) {
  RUN_CALL(context, column_contains(call, haystack, needles, options, out));
}

/* Matching is symmetric, so the set is built on the one needle. */
static cln_status scalar_contains(call_scope *call, const cln_column *haystack,
                                  const cln_scalar *needle, const cln_match_options *options,
                                  bool *out) {
  REQUIRE_GIVEN(needle);
  REQUIRE_GIVEN(out);
  const cln_column *single = NULL, *found = NULL;
  TRY(column_from_scalar(call, needle, 1, &single));
  TRY(find_needles(call, single, haystack, options, &found)); // NOLINT(*-suspicious-call-argument)
  const row_mask mask = mask_of_booleans(found);
  const int64_t *matches = NULL;
  TRY(call->backend->count_bits(call, &mask, 1, NULL, 1, &matches));
  TRY(call_wait(call));
  *out = matches[0] > 0;
  return CLN_OK;
}

cln_status cln_scalar_contains(cln_context *context, const cln_column *haystack,
                               const cln_scalar *needle, const cln_match_options *options,
                               bool *out) {
  RUN_CALL(context, scalar_contains(call, haystack, needle, options, out));
}
