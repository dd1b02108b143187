/* Sorted order. A few rows are sorted by the comparer. More are sorted by a word made from their
 * leading keys, and where that does not hold all of the keys, rounds refine the ties.
 *
 * A round compares each tied row with one pivot from its run, and sorts the runs by where and how
 * their rows first differ from it. So a shared prefix of any length costs one round, rows that
 * equal the pivot are finished, and the worst input takes as many rounds as quicksort has levels.
 */
#include "ops/order.h"

enum { PREFIX_SAMPLES = 64 };

/* The rows of the order that are not yet known to be in place. */
typedef struct ties {
  const row_keys *keys;
  row_list order;
  row_list places, rows; /* With no numbers, they are all the rows, in their first order. */
  row_runs runs;
  uint64_t *words;
  split_layout layout;
} ties;

static cln_status new_list(call_scope *call, int64_t count, int32_t width, row_list *out) {
  *out = (row_list){.count = count, .width = width};
  return call_memory(call, count, (size_t)width, &out->numbers);
}

static cln_status measure_splits(call_scope *call, const int64_t *splits, ties *tied) {
  key_node node = {.view = {.values = splits, .physical = PHYSICAL_I64}};
  key_plan plan = {.keys = {.rows = tied->rows.count, .node_count = 1}, .nodes = &node};
  TRY(keys_measure(call, &plan));
  const int64_t lowest = (int64_t)word_of_ordinal(node.lowest, PHYSICAL_I64);
  split_layout *layout = &tied->layout;
  layout->deepest = max_i64(-lowest, lowest + (int64_t)node.last_digit);
  layout->run_bits = bit_length((uint64_t)tied->runs.count - 1);
  layout->split_bits = bit_length(2 * (uint64_t)layout->deepest + 1);
  REQUIRE(layout->run_bits + layout->split_bits < 64, CLN_NOT_SUPPORTED,
          "%lld runs of keys that share up to %lld bytes are too many to sort",
          (long long)tied->runs.count, (long long)layout->deepest);
  return CLN_OK;
}

/* Makes the tied rows' refined words. `layout.deepest` stays 0 if every run holds equal rows. */
static cln_status split_at_pivots(call_scope *call, ties *tied) {
  const int64_t count = tied->rows.count;
  split_at_pivot_args split = {
      .job.rows = count, .keys = *tied->keys, .rows = tied->rows, .runs = tied->runs};
  TRY(call_memory(call, count, sizeof *split.splits, &split.splits));
  TRY(call_memory(call, count, sizeof *split.words, &split.words));
  TRY(EACH_ROW(call, split_at_pivot, &split, 1));
  TRY(measure_splits(call, split.splits, tied));
  const pack_split_args pack = {
      {.rows = count}, tied->runs, tied->layout, split.splits, split.words};
  if (tied->layout.deepest) TRY(EACH_ROW(call, pack_split, &pack, 1));
  call_free(call, split.splits);
  tied->words = split.words;
  return CLN_OK;
}

/* Narrows `tied` to the rows whose sorted words are equal, and gives a bitmap of their runs. */
static cln_status collect_ties(call_scope *call, ties *tied, uint8_t **starts) {
  int64_t count = 0;
  mark_tie_args mark = {{.rows = tied->rows.count, .total = &count}, tied->words, tied->layout};
  TRY(call_memory(call, bitmap_bytes(mark.job.rows), 1, &mark.job.bits));
  TRY(EACH_ROW(call, mark_tie, &mark, 1));
  TRY(call_wait(call));
  call_free(call, tied->rows.numbers);
  tied->rows.count = count;
  if (!count) return CLN_OK;

  collect_tie_args collect = {.job = {.rows = count, .total = &tied->runs.count},
                              .words = tied->words,
                              .order = tied->order,
                              .old_places = tied->places};
  const row_mask marked = {.bits = mark.job.bits, .rows = mark.job.rows};
  TRY(new_list(call, count, tied->order.width, &tied->places));
  TRY(new_list(call, count, tied->order.width, &tied->rows));
  TRY(call_memory(call, bitmap_bytes(count), 1, starts));
  TRY(call->backend->select(call, &marked, tied->places.numbers, tied->order.width,
                            &tied->places.count));
  collect.job.bits = *starts;
  collect.places = tied->places;
  collect.rows = tied->rows;
  TRY(EACH_ROW(call, collect_tie, &collect, 1));
  call_free(call, mark.job.bits);
  call_free(call, collect.old_places.numbers);
  return call_wait(call);
}

static sort_job consuming_sort(uint64_t *words, row_list order, uint64_t **sorted) {
  return (sort_job){.source = {.values = words, .physical = PHYSICAL_U64},
                    .rows = order.count,
                    .order = order.numbers,
                    .words = sorted,
                    .width = order.width,
                    .consumes = true};
}

/* `kept` are words that the caller still needs. */
static cln_status refine_ties(call_scope *call, ties *tied, const uint64_t *kept) {
  for (bool last = false; !last;) {
    uint8_t *starts = NULL;
    TRY(collect_ties(call, tied, &starts));
    if (tied->words != kept) call_free(call, tied->words);
    const int64_t count = tied->rows.count;
    if (!count) break;
    last = count <= few_rows(call);
    if (!last) {
      TRY(index_runs(call, starts, count, tied->runs.count, &tied->runs));
      TRY(split_at_pivots(call, tied));
      free_runs(call, &tied->runs);
      if (!tied->layout.deepest) break;
    }
    place_tie_args place = {{.rows = count}, tied->order, tied->places, tied->rows, {0}};
    TRY(new_list(call, count, tied->order.width, &place.moves));
    const sort_job job = consuming_sort(tied->words, place.moves, &tied->words);
    TRY(last ? call->backend->order->sort_few(call, tied->keys, tied->rows, place.moves.numbers)
             : call->backend->order->sort_words(call, &job));
    TRY(EACH_ROW(call, place_tie, &place, 1));
    call_free(call, place.moves.numbers);
  }
  return CLN_OK;
}

/* Whether a sort by the leading bytes would leave most rows tied. */
static cln_status starts_alike(call_scope *call, const key_plan *plan, bool *out) {
  int64_t alike = 0;
  const int64_t pairs = min_i64(PREFIX_SAMPLES, plan->keys.rows / 2);
  const shares_prefix_args sample = {{.rows = pairs, .total = &alike}, plan->keys};
  if (is_text(plan->nodes)) {
    TRY(EACH_ROW(call, shares_prefix, &sample, 1));
    TRY(call_wait(call));
  }
  *out = alike > pairs / 2;
  return CLN_OK;
}

/* One column of 8-byte values with no digit for null is its own words. */
static bool is_word_source(const key_plan *plan) {
  return plan->keys.node_count == 1 && physical_width(plan->nodes->view.physical) == 8 &&
         !plan->nodes->null_digit;
}

static cln_status sort_by_words(call_scope *call, sorted_rows *sorted, bool keeps_words) {
  const key_plan *plan = &sorted->plan;
  const row_list order = list_of_column(sorted->order);
  const bool exact = sort_word_bits(plan, plan->keys.node_count) <= 64;
  ties tied = {.keys = &plan->keys,
               .order = order,
               .rows.count = order.count,
               .runs = {.count = 1, .rows = order.count}};
  TRY(starts_alike(call, plan, &sorted->refined));
  if (sorted->refined) {
    TRY(split_at_pivots(call, &tied));
    if (!tied.layout.deepest) sorted->words = tied.words;
  } else if (!is_word_source(plan)) {
    TRY(call_memory(call, order.count, sizeof *tied.words, &tied.words));
    const sort_word_args words = {{.rows = order.count}, plan->keys, tied.words};
    TRY(EACH_ROW(call, sort_word, &words, 1));
  }
  if (sorted->words) {
    const sequence_args unmoved = {{.rows = order.count}, 0, 1, order.numbers, order.width};
    return EACH_ROW(call, sequence, &unmoved, 1);
  }
  sort_job job = consuming_sort(tied.words, order, keeps_words || !exact ? &tied.words : NULL);
  if (exact) job.unused_bits = 64 - sort_word_bits(plan, plan->keys.node_count);
  if (!tied.words) {
    const column_view *view = &plan->nodes->view;
    job.source = (word_source){(const uint64_t *)view->values + view->offset,
                               plan->nodes->descending ? ~0ULL : 0, view->physical};
    job.consumes = false;
  }
  TRY(call->backend->order->sort_words(call, &job));
  if (keeps_words) sorted->words = tied.words;
  return exact ? CLN_OK : refine_ties(call, &tied, sorted->words);
}

static cln_status sort_keys(call_scope *call, const cln_column *const *keys, int64_t count,
                            const cln_sort_key *order, bool nan_is_null, bool keeps_words,
                            sorted_rows *out) {
  *out = (sorted_rows){0};
  TRY(plan_sort_keys(call, keys, count, order, nan_is_null, &out->plan));
  const int64_t rows = out->plan.keys.rows;
  const row_list all = {.count = rows, .width = call_index_width(call, rows)};
  cln_column *numbers = NULL;
  TRY(column_new_flat(call, index_type(all.width), rows, &numbers));
  out->order = numbers;
  if (rows > few_rows(call)) return sort_by_words(call, out, keeps_words);
  return call->backend->order->sort_few(call, &out->plan.keys, all, (void *)numbers->values);
}

cln_status sort_rows(call_scope *call, const cln_column *const *keys, int64_t count,
                     const cln_sort_key *order, bool nan_is_null, sorted_rows *out) {
  return sort_keys(call, keys, count, order, nan_is_null, true, out);
}

cln_status sorted_order(call_scope *call, const cln_column *const *keys, int64_t count,
                        const cln_sort_key *order, bool nan_is_null, const cln_column **out) {
  sorted_rows sorted;
  TRY(sort_keys(call, keys, count, order, nan_is_null, false, &sorted));
  *out = sorted.order;
  return CLN_OK;
}

cln_status gather_rows(call_scope *call, const cln_column *rows, int64_t source_rows,
                       const cln_column *const *columns, int64_t count, const cln_column **out) {
  const row_map map = {.indices = rows->values,
                       .rows = rows->length,
                       .source_rows = source_rows,
                       .width = physical_width(rows->type->physical)};
  return gather_columns(call, &map, columns, count, out);
}

cln_status check_keyed_table(call_scope *call, const cln_table *table, const cln_table *keys) {
  TRY(table_check(call, table));
  TRY(table_check(call, keys));
  REQUIRE(table->rows == keys->rows, CLN_INVALID_ARGUMENT,
          "the keys have %lld rows, but the table has %lld", (long long)keys->rows,
          (long long)table->rows);
  return CLN_OK;
}

static cln_status order_table(call_scope *call, const cln_table *keys, const cln_sort_key *order,
                              bool nan_is_null, cln_column **out) {
  TRY(table_check(call, keys));
  const cln_column *numbers = NULL;
  TRY(sorted_order(call, keys->columns, keys->count, order, nan_is_null, &numbers));
  return column_result(call, numbers, out);
}

cln_status cln_sorted_order(cln_context *context, const cln_table *keys, const cln_sort_key *order,
                            bool nan_is_null, cln_column **out) {
  RUN_CALL(context, order_table(call, keys, order, nan_is_null, out));
}

static cln_status sort_table(call_scope *call, const cln_table *table, const cln_table *keys,
                             const cln_sort_key *order, bool nan_is_null, cln_table **out) {
  TRY(check_keyed_table(call, table, keys));
  const cln_column *numbers = NULL, **columns = NULL;
  CALL_ARRAY(call, columns, table->count);
  TRY(sorted_order(call, keys->columns, keys->count, order, nan_is_null, &numbers));
  TRY(gather_rows(call, numbers, table->rows, table->columns, table->count, columns));
  return table_result(call, table->schema, columns, table->count, table->rows, out);
}

cln_status cln_sort(cln_context *context, const cln_table *table, const cln_table *keys,
                    const cln_sort_key *order, bool nan_is_null, cln_table **out) {
  RUN_CALL(context, sort_table(call, table, keys, order, nan_is_null, out));
}
