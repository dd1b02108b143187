/* Joins: which side is built, which rows without a match are kept, and in what order. */
#include "ops/join.h"

/* Exactly one of `size` and the maps is asked for. */
typedef struct join_request {
  cln_join_kind kind;
  cln_join_options options;
  cln_column **out_left, **out_right;
  int64_t *size;
} join_request;

/* A request in terms of the two sides. */
typedef struct join_plan {
  const cln_join_index *index;
  const cln_table *probe;
  join_condition condition;
  int64_t rows[SIDES];
  bool keeps[SIDES]; /* Rows without a match. */
  int left;          /* PROBE or BUILD */
} join_plan;

static bool lists_left_rows(cln_join_kind kind) {
  return kind == CLN_SEMI_JOIN || kind == CLN_ANTI_JOIN;
}

/* Finds the matches, and sets `marks` for the rows of the sides that have them. Marks stand on
 * leaders unless there is a condition. */
static cln_status match_rows(call_scope *call, const join_plan *plan, bool every_row,
                             uint8_t *const *marks, bool wanted, candidates *pairs,
                             row_pairs *out) {
  TRY(find_candidates(call, plan->index, plan->probe, every_row, pairs));
  if (plan->condition.expression)
    return condition_apply(call, &plan->condition, pairs, marks, wanted, out);
  const row_pairs *found = &pairs->found;
  const mark_pairs_args mark = {
      .job.rows = found->count,
      .maps = {numbers_of(found->maps[PROBE]), numbers_of(found->maps[BUILD])},
      .marks = {marks[PROBE], marks[BUILD]},
      .width = pairs->width};
  if (marks[PROBE] || marks[BUILD]) TRY(EACH_ROW(call, mark_pairs, &mark, 1));
  *out = (row_pairs){.count = pairs->count};
  if (!wanted) return CLN_OK;
  TRY(place_candidates(call, pairs));
  return write_candidates(call, pairs, (cln_range){0, pairs->count}, out);
}

static cln_status mask_of_marks(call_scope *call, const join_plan *plan, int side,
                                const uint8_t *marks, bool wanted, row_mask *out, int64_t *count) {
  const cln_column *leaders =
      side == BUILD && !plan->condition.expression ? plan->index->leaders : NULL;
  is_marked_args test = {.job = {.rows = plan->rows[side], .total = count},
                         .marks = marks,
                         .leaders = numbers_of(leaders),
                         .width = leaders ? physical_width(leaders->type->physical) : 0,
                         .wanted = wanted};
  TRY(call_memory(call, ceil_div(test.job.rows, 64), 8, &test.job.bits));
  *out = (row_mask){.bits = test.job.bits, .rows = test.job.rows};
  TRY(EACH_ROW(call, is_marked, &test, 1));
  return call_wait(call);
}

static cln_status no_map(call_scope *call, cln_column **out) {
  return call_result(call, NULL, NULL, out);
}

static cln_status left_rows_result(call_scope *call, const join_request *request,
                                   const cln_column *rows) {
  TRY(column_result(call, rows, request->out_left));
  return request->out_right ? no_map(call, request->out_right) : CLN_OK;
}

static cln_status join_left_rows(call_scope *call, const join_plan *plan,
                                 const join_request *request) {
  uint8_t *marks[SIDES] = {NULL};
  candidates pairs;
  row_pairs counted;
  row_mask mask;
  int64_t count = 0;
  TRY(call_zeroed_memory(call, plan->rows[plan->left], 1, &marks[plan->left]));
  TRY(match_rows(call, plan, false, marks, false, &pairs, &counted));
  TRY(mask_of_marks(call, plan, plan->left, marks[plan->left], request->kind == CLN_SEMI_JOIN,
                    &mask, &count));
  if (request->size) return *request->size = count, CLN_OK;
  const cln_column *rows = NULL;
  TRY(select_rows(call, &mask, &rows));
  return left_rows_result(call, request, rows);
}

static cln_status map_result(call_scope *call, const join_request *request, const row_pairs *pairs,
                             int side, int32_t width, cln_column **out) {
  const cln_column *map = pairs->maps[side];
  if (!map && request->options.skip_identity) return no_map(call, out);
  if (!map) TRY(column_sequence(call, index_type(width), 0, 1, pairs->count, &map));
  return column_result(call, map, out);
}

static cln_status join_pairs(call_scope *call, const join_plan *plan, const join_request *request) {
  /* Without a condition, the probe itself lists its rows that have no match. */
  const bool every_row = plan->keeps[PROBE] && !plan->condition.expression;
  uint8_t *marks[SIDES] = {NULL};
  for (int side = every_row; side < SIDES; side++)
    if (plan->keeps[side]) TRY(call_zeroed_memory(call, plan->rows[side], 1, &marks[side]));
  candidates matches;
  row_pairs pairs;
  TRY(match_rows(call, plan, every_row, marks, !request->size, &matches, &pairs));
  row_mask unmatched[SIDES];
  int64_t added[SIDES] = {0};
  for (int side = 0; side < SIDES; side++)
    if (marks[side])
      TRY(mask_of_marks(call, plan, side, marks[side], false, &unmatched[side], &added[side]));
  if (request->size) return *request->size = pairs.count + added[PROBE] + added[BUILD], CLN_OK;

  TRY(pairs_append(call, unmatched, added, matches.width, &pairs));
  for (int side = 0; side < SIDES; side++)
    TRY(map_set_nulls(call, pairs.maps[side], pairs.missing[side]));
  const int first = request->kind == CLN_RIGHT_JOIN ? !plan->left : plan->left;
  if (request->options.ordered && (first == BUILD || added[PROBE]))
    TRY(pairs_sort(call, first, plan->rows[first], &pairs));
  TRY(map_result(call, request, &pairs, plan->left, matches.width, request->out_left));
  return map_result(call, request, &pairs, !plan->left, matches.width, request->out_right);
}

static cln_status run_join(call_scope *call, const cln_join_index *index, const cln_table *probe,
                           int left, const join_request *request) {
  const cln_join_options *options = &request->options;
  join_plan plan = {
      .index = index,
      .probe = probe,
      .condition = {options->condition, {options->left_values, options->right_values}, left},
      .rows = {probe->rows, index->rows},
      .left = left};
  plan.keeps[left] = request->kind == CLN_LEFT_JOIN || request->kind == CLN_FULL_JOIN;
  plan.keeps[!left] = request->kind == CLN_RIGHT_JOIN || request->kind == CLN_FULL_JOIN;
  if (options->condition) TRY(condition_check(call, &plan.condition, plan.rows));
  return lists_left_rows(request->kind) ? join_left_rows(call, &plan, request)
                                        : join_pairs(call, &plan, request);
}

static cln_status check_request(call_scope *call, const cln_table *left, const cln_table *right,
                                const join_request *request) {
  TRY(table_check(call, left));
  TRY(table_check(call, right));
  REQUIRE((unsigned)request->kind <= CLN_ANTI_JOIN, CLN_INVALID_ARGUMENT,
          "%d is not a kind of join", (int)request->kind);
  REQUIRE(request->size ||
              (request->out_left && (request->out_right || lists_left_rows(request->kind))),
          CLN_INVALID_ARGUMENT, "an `out` argument is NULL");
  if (request->kind == CLN_CROSS_JOIN) return CLN_OK;
  REQUIRE(left->count || request->options.condition, CLN_INVALID_ARGUMENT,
          "a join needs a key column or a condition");
  return check_key_counts(left, right);
}

static cln_status cross_join(call_scope *call, const cln_table *left, const cln_table *right,
                             const join_request *request) {
  const cln_join_index every_row = {.rows = right->rows};
  return run_join(call, &every_row, left, PROBE, request);
}

/* The smaller side is built. But order comes free from the probe, so the side that is to lead it
 * must be much the smaller. */
static bool builds_left(const cln_table *left, const cln_table *right,
                        const join_request *request) {
  enum { WORTH_A_SORT = 3 };
  if (!left->count) return false;
  if (!request->options.ordered || request->size) return left->rows < right->rows;
  return request->kind == CLN_RIGHT_JOIN ? left->rows / WORTH_A_SORT <= right->rows
                                         : left->rows < right->rows / WORTH_A_SORT;
}

static cln_status join_tables(call_scope *call, const cln_table *left, const cln_table *right,
                              const join_request *request) {
  TRY(check_request(call, left, right, request));
  const cln_match_options *match = &request->options.match;
  if (request->kind == CLN_CROSS_JOIN) return cross_join(call, left, right, request);
  if (lists_left_rows(request->kind) && !request->options.condition && !request->size) {
    const cln_key_set *set = NULL;
    const cln_column *rows = NULL;
    TRY(key_set_build_once(call, right->columns, left->columns, right->count, match, &set));
    TRY(key_set_list(call, set, left->columns, request->kind == CLN_SEMI_JOIN ? CLN_SEMI : CLN_ANTI,
                     &rows));
    return left_rows_result(call, request, rows);
  }
  const bool swapped = builds_left(left, right, request);
  const cln_table *build = swapped ? left : right, *probe = swapped ? right : left;
  cln_join_index *index = NULL;
  TRY(join_index_build(call, build, match, probe->rows, &index));
  return run_join(call, index, probe, swapped ? BUILD : PROBE, request);
}

static cln_status join_with_index(call_scope *call, const cln_join_index *index,
                                  const cln_table *left, const join_request *request) {
  REQUIRE_GIVEN(index);
  TRY(check_request(call, left, index->keys->table, request));
  return request->kind == CLN_CROSS_JOIN ? cross_join(call, left, index->keys->table, request)
                                         : run_join(call, index, left, PROBE, request);
}

static cln_join_options options_of(const cln_join_options *options) {
  return options ? *options : (cln_join_options){.ordered = false};
}

#define REQUEST(...) (&(join_request){kind, options_of(options), __VA_ARGS__})

cln_status cln_join(cln_context *context, const cln_table *left, const cln_table *right,
                    cln_join_kind kind, const cln_join_options *options, cln_column **out_left,
                    cln_column **out_right) {
  RUN_CALL(context, join_tables(call, left, right, REQUEST(out_left, out_right, NULL)));
}

cln_status cln_join_size(cln_context *context, const cln_table *left, const cln_table *right,
                         cln_join_kind kind, const cln_join_options *options, int64_t *out) {
  RUN_CALL(context, join_tables(call, left, right, REQUEST(NULL, NULL, out)));
}

cln_status cln_join_index_join(cln_context *context, const cln_join_index *index,
                               const cln_table *left, cln_join_kind kind,
                               const cln_join_options *options, cln_column **out_left,
                               cln_column **out_right) {
  RUN_CALL(context, join_with_index(call, index, left, REQUEST(out_left, out_right, NULL)));
}

cln_status cln_join_index_size(cln_context *context, const cln_join_index *index,
                               const cln_table *left, cln_join_kind kind,
                               const cln_join_options *options, int64_t *out) {
  RUN_CALL(context, join_with_index(call, index, left, REQUEST(NULL, NULL, out)));
}
