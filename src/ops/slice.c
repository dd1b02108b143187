/* Views, and counts of nulls by range.
 *
 * One launch counts the nulls of every node in every range, and one more reads the spans of strings
 * and lists. The views are then written into one block of host memory. The views of a column share
 * an owner, which holds the column's store and never another view, so slices of slices form no
 * chain, and a column that is kept does not keep its neighbours' buffers.
 */
#include <stdlib.h>

#include "ops/ops.h"

/* The processor does not fetch ahead across pages by itself. */
enum { VIEW_LOOKAHEAD = 2048 };

typedef struct view_owner {
  object header;
  const object *store, *block;
} view_owner;

typedef struct slicer {
  const cln_range *ranges; /* Those of the column at hand. */
  int64_t range_count;
  bool shared_ranges;
  /* What is asked of the device, and its answers, in the order in which nodes are visited. */
  row_mask *masks;
  span_bounds_args *bounds;
  int64_t mask_count, bound_count, node_count;
  const int64_t *valid_counts, *spans;
  /* The unused parts of the block. */
  cln_column *next_view;
  const cln_column **next_child;
} slicer;

static bool has_mixed_validity(const cln_column *node) {
  return node->null_count > 0 && node->null_count < node->length;
}

static int32_t sliced_children(const cln_column *node) {
  return type_is(node->type, CLN_STRUCT) ? node->type->info.child_count : 0;
}

/* The ranges are counted from the start of `within`. */
static cln_status list_questions(call_scope *call, slicer *slices, const cln_column *node,
                                 cln_range within) {
  const int64_t offset = node->offset + within.begin, rows = within.end - within.begin;
  slices->node_count++;
  if (has_mixed_validity(node))
    CALL_PUSH(call, slices->masks, slices->mask_count,
              (row_mask){.bits = node->validity, .offset = offset, .rows = rows});
  if (type_has_offsets(node->type)) {
    span_bounds_args bounds = {
        .job.rows = 2 * slices->range_count, .view = column_view_of(node), .last = rows};
    bounds.view.offset = offset;
    CALL_PUSH(call, slices->bounds, slices->bound_count, bounds);
  }
  for (int32_t i = 0; i < sliced_children(node); i++)
    TRY(list_questions(call, slices, node->children[i], within));
  return CLN_OK;
}

static cln_status ask_device(call_scope *call, slicer *slices) {
  const cln_range *ranges = slices->shared_ranges ? slices->ranges : NULL;
  if (slices->mask_count)
    TRY(call->backend->count_bits(call, slices->masks, slices->mask_count, ranges,
                                  slices->range_count, &slices->valid_counts));
  if (slices->bound_count) {
    const size_t bytes = (size_t)slices->range_count * sizeof(cln_range);
    const void *at = NULL;
    void *spans = NULL;
    if (ranges) TRY(call->backend->stage(call, ranges, bytes, &at));
    TRY(call->backend->mailbox(call, bytes * (size_t)slices->bound_count, &spans));
    for (int64_t i = 0; i < slices->bound_count; i++) {
      slices->bounds[i].at = at;
      slices->bounds[i].out = (int64_t *)spans + 2 * i * slices->range_count;
    }
    slices->spans = spans;
    TRY(EACH_ROW(call, span_bounds, slices->bounds, slices->bound_count));
  }
  return slices->mask_count || slices->bound_count ? call_wait(call) : CLN_OK;
}

/* Writes a node's views, one for each range, and those of its fields. */
static const cln_column *write_views(slicer *slices, const cln_column *node, const object *owner) {
  const int64_t count = slices->range_count, list_size = node->type->info.list_size;
  const int32_t fields = sliced_children(node);
  cln_column *views = slices->next_view;
  const cln_column **children = slices->next_child;
  const int64_t *valid = has_mixed_validity(node) ? slices->valid_counts : NULL;
  const int64_t *spans = type_has_offsets(node->type) ? slices->spans : NULL;
  slices->next_view += count;
  slices->next_child += count * fields;
  if (valid) slices->valid_counts += count;
  if (spans) slices->spans += 2 * count;
  for (int64_t i = 0; i < count; i++) {
    const int64_t length = slices->ranges[i].end - slices->ranges[i].begin;
    const int64_t offset = node->offset + slices->ranges[i].begin;
    cln_column *view = &views[i];
    __builtin_prefetch((char *)view + VIEW_LOOKAHEAD, 1);
    __builtin_prefetch((char *)view + VIEW_LOOKAHEAD + 64, 1);
    *view = *node;
    view->owner = owner;
    view->offset = offset;
    view->length = length;
    view->null_count = node->null_count ? length - (valid ? valid[i] : 0) : 0;
    view->span_begin = spans ? spans[2 * i] : offset * list_size;
    view->span_end = spans ? spans[2 * i + 1] : (offset + length) * list_size;
    if (fields) view->children = children + i * fields;
  }
  for (int32_t field = 0; field < fields; field++) {
    const cln_column *field_views = write_views(slices, node->children[field], owner);
    for (int64_t i = 0; i < count; i++) children[i * fields + field] = &field_views[i];
  }
  return views;
}

static void block_destroy(object *self) { free(self); }

static void owner_destroy(object *self) {
  const view_owner *owner = (const view_owner *)self;
  object_release(owner->store);
  object_release(owner->block);
}

/* Not from call_object, since clearing the block would take half as long as filling it. */
static cln_status allocate_block(call_scope *call, slicer *slices, int64_t columns, object **out) {
  const int128 views = (int128)slices->node_count * slices->range_count;
  const int128 bytes = sizeof(object) + columns * sizeof(view_owner) +
                       views * (sizeof(cln_column) + sizeof(cln_column *));
  object *block =
      bytes > INT64_MAX || context_fails_allocation(call->context) ? NULL : malloc((size_t)bytes);
  REQUIRE(block, CLN_OUT_OF_MEMORY, "out of host memory for %lld views of %lld columns",
          (long long)slices->range_count, (long long)columns);
  *block = (object){1, block_destroy};
  slices->next_view = (cln_column *)((view_owner *)(block + 1) + columns);
  slices->next_child = (const cln_column **)(slices->next_view + views);
  *out = block;
  return call_own(call, block);
}

static bool is_whole(const slicer *slices, const cln_column *column, const cln_range *ranges) {
  return slices->range_count == 1 && ranges->begin == 0 && ranges->end == column->length;
}

static cln_status make_views(call_scope *call, slicer *slices, const cln_column *const *columns,
                             int64_t count, const cln_column **out) {
  const cln_range *ranges = slices->ranges;
  const int64_t step = slices->shared_ranges ? 0 : 1;
  if (!slices->range_count) return CLN_OK;
  for (int64_t i = 0; i < count; i++) {
    if (is_whole(slices, columns[i], ranges + i * step)) continue;
    const cln_range within = step ? ranges[i] : (cln_range){0, columns[i]->length};
    TRY(list_questions(call, slices, columns[i], within));
  }
  TRY(ask_device(call, slices));
  object *block = NULL;
  TRY(allocate_block(call, slices, count, &block));
  for (int64_t i = 0; i < count; i++) {
    const cln_column *views = columns[i];
    slices->ranges = ranges + i * step;
    if (!is_whole(slices, columns[i], slices->ranges)) {
      view_owner *owner = (view_owner *)(block + 1) + i;
      *owner = (view_owner){
          {1, owner_destroy}, object_retain(&columns[i]->store->header), object_retain(block)};
      TRY(call_own(call, &owner->header));
      views = write_views(slices, columns[i], &owner->header);
    }
    for (int64_t r = 0; r < slices->range_count; r++) out[i * slices->range_count + r] = &views[r];
  }
  return CLN_OK;
}

cln_status slice_columns(call_scope *call, const cln_column *const *columns, int64_t count,
                         const cln_range *ranges, int64_t range_count, const cln_column **out) {
  slicer slices = {.ranges = ranges, .range_count = range_count, .shared_ranges = true};
  return make_views(call, &slices, columns, count, out);
}

cln_status slice_each(call_scope *call, const cln_column *const *columns, const cln_range *ranges,
                      int64_t count, const cln_column **out) {
  slicer slices = {.ranges = ranges, .range_count = 1};
  return make_views(call, &slices, columns, count, out);
}

static cln_status check_ranges(const cln_range *ranges, int64_t count, int64_t rows,
                               const void *out) {
  REQUIRE(count == 0 || (count > 0 && ranges && out), CLN_INVALID_ARGUMENT,
          "the ranges or their results are NULL, or their count is negative");
  for (int64_t i = 0; i < count; i++)
    REQUIRE(ranges[i].begin >= 0 && ranges[i].begin <= ranges[i].end && ranges[i].end <= rows,
            CLN_OUT_OF_RANGE, "%lld to %lld is not a range of %lld rows",
            (long long)ranges[i].begin, (long long)ranges[i].end, (long long)rows);
  return CLN_OK;
}

static cln_status slice_column(call_scope *call, const cln_column *column, cln_range range,
                               cln_column **out) {
  TRY(column_check(call, column));
  TRY(check_ranges(&range, 1, column->length, out));
  const cln_column *view = NULL;
  TRY(slice_each(call, &column, &range, 1, &view));
  return column_result(call, view, out);
}

cln_status cln_column_slice(cln_context *context, const cln_column *column, cln_range range,
                            cln_column **out) {
  RUN_CALL(context, slice_column(call, column, range, out));
}

static cln_status slice_table(call_scope *call, const cln_table *table, const cln_range *ranges,
                              int64_t count, cln_table **out) {
  TRY(table_check(call, table));
  TRY(check_ranges(ranges, count, table->rows, out));
  const cln_column **views = NULL, **columns = NULL;
  CALL_ARRAY(call, views, table->count * count);
  CALL_ARRAY(call, columns, table->count);
  TRY(slice_columns(call, table->columns, table->count, ranges, count, views));
  for (int64_t r = 0; r < count; r++) {
    for (int64_t i = 0; i < table->count; i++) columns[i] = views[i * count + r];
    TRY(table_result(call, table->schema, columns, table->count, ranges[r].end - ranges[r].begin,
                     &out[r]));
  }
  return CLN_OK;
}

cln_status cln_slice(cln_context *context, const cln_table *table, const cln_range *ranges,
                     int64_t count, cln_table **out) {
  RUN_CALL(context, slice_table(call, table, ranges, count, out));
}

static cln_status split_table(call_scope *call, const cln_table *table, const int64_t *cuts,
                              int64_t count, cln_table **out) {
  TRY(table_check(call, table));
  REQUIRE(count == 0 || (count > 0 && count < INT64_MAX && cuts), CLN_INVALID_ARGUMENT,
          "the cuts are NULL, or their count is negative");
  cln_range *ranges = NULL;
  CALL_ARRAY(call, ranges, count + 1);
  for (int64_t i = 0; i <= count; i++)
    ranges[i] = (cln_range){i ? cuts[i - 1] : 0, i < count ? cuts[i] : table->rows};
  return slice_table(call, table, ranges, count + 1, out);
}

cln_status cln_split(cln_context *context, const cln_table *table, const int64_t *cuts,
                     int64_t count, cln_table **out) {
  RUN_CALL(context, split_table(call, table, cuts, count, out));
}

static cln_status unstack_column(call_scope *call, const cln_column *column, int64_t count,
                                 cln_table **out) {
  TRY(column_check(call, column));
  REQUIRE(count > 0 && column->length % count == 0, CLN_INVALID_ARGUMENT,
          "%lld rows do not make %lld columns", (long long)column->length, (long long)count);
  REQUIRE(count <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED, "a table has more than %d columns",
          CLN_MAX_COLUMNS);
  const int64_t rows = column->length / count;
  cln_range *ranges = NULL;
  const cln_column **views = NULL;
  CALL_ARRAY(call, ranges, count);
  CALL_ARRAY(call, views, count);
  for (int64_t i = 0; i < count; i++) ranges[i] = (cln_range){i * rows, (i + 1) * rows};
  TRY(slice_columns(call, &column, 1, ranges, count, views));
  return table_result(call, NULL, views, count, rows, out);
}

cln_status cln_unstack_column(cln_context *context, const cln_column *column, int64_t count,
                              cln_table **out) {
  RUN_CALL(context, unstack_column(call, column, count, out));
}

static cln_status count_in_ranges(call_scope *call, const cln_column *column,
                                  const cln_range *ranges, int64_t count, bool nulls,
                                  int64_t *out) {
  TRY(column_check(call, column));
  TRY(check_ranges(ranges, count, column->length, out));
  const int64_t *counted = NULL;
  if (count && has_mixed_validity(column)) {
    const row_mask mask = {
        .bits = column->validity, .offset = column->offset, .rows = column->length};
    TRY(call->backend->count_bits(call, &mask, 1, ranges, count, &counted));
    TRY(call_wait(call));
  }
  for (int64_t i = 0; i < count; i++) {
    const int64_t rows = ranges[i].end - ranges[i].begin;
    const int64_t valid = counted ? counted[i] : column->null_count ? 0 : rows;
    out[i] = nulls ? rows - valid : valid;
  }
  return CLN_OK;
}

cln_status cln_count_nulls(cln_context *context, const cln_column *column, const cln_range *ranges,
                           int64_t count, int64_t *out) {
  RUN_CALL(context, count_in_ranges(call, column, ranges, count, true, out));
}

cln_status cln_count_valid(cln_context *context, const cln_column *column, const cln_range *ranges,
                           int64_t count, int64_t *out) {
  RUN_CALL(context, count_in_ranges(call, column, ranges, count, false, out));
}
