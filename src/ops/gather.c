/* Gather: the rows that a map chooses, from columns of any type.
 *
 * The work goes a level of lists at a time. A level holds every node that is reached through
 * structs alone, and each of its steps is one launch for all of them. Strings and lists are
 * measured first, which costs the level one wait. The elements of its lists are the next level.
 */
#include "move_backend.h"
#include "ops/ops.h"

/* A string or list, whose size is known only once it has been measured. */
typedef struct span_node {
  const cln_column *source;
  cln_column *out;
  bool ascending;
} span_node;

typedef struct gather_level {
  take_batch *batches;
  span_node *spans;
  measure_spans_args *measures; /* One for each of `spans`. */
  fixed_elements_args *fixed_lists;
  gather_request *next; /* The elements of `lists`, one request for each. */
  cln_column **lists;
  int64_t batch_count, span_count, measure_count, fixed_count, next_count, list_count;
  bool reports; /* Whether a null count or a fault will come back. */
} gather_level;

/* The nodes of a level that share a map. */
typedef struct gather_batch {
  const row_map *map;
  row_numbers numbers; /* The map written out, once a node has needed that. */
  take_job *jobs;
  int64_t count;
} gather_batch;

cln_status measure_spans_job(call_scope *call, const cln_column *column, row_numbers map,
                             int64_t rows, int64_t *total, measure_spans_args *out) {
  *out = (measure_spans_args){.job = {.rows = rows, .total = total},
                              .view = column_view_of(column),
                              .map = map,
                              .length_width =
                                  call_index_width(call, column->span_end - column->span_begin)};
  TRY(call_memory(call, rows, sizeof *out->starts, &out->starts));
  return call_memory(call, rows, (size_t)out->length_width, &out->lengths);
}

static cln_status write_out_map(call_scope *call, gather_batch *batch) {
  if (batch->numbers.width) return CLN_OK;
  const row_map *map = batch->map;
  batch->numbers = (row_numbers){map->indices, map->source_rows, map->width};
  if (map->indices && !map->repeats) return CLN_OK;
  take_job job = {.kind = TAKE_ROWS, .width = call_index_width(call, map->source_rows)};
  TRY(call_memory(call, map->rows, (size_t)job.width, &job.out));
  CALL_PUSH(call, batch->jobs, batch->count, job);
  batch->numbers = (row_numbers){job.out, map->source_rows, job.width};
  return CLN_OK;
}

/* Asks the next level for a list's elements. `*map` is theirs, with its row numbers still unset. */
static cln_status request_elements(call_scope *call, gather_level *level, const cln_column *source,
                                   cln_column *list, row_map *map) {
  map->rows = list->span_end;
  map->source_rows = source->children[0]->length;
  map->width = call_index_width(call, map->source_rows);
  TRY(call_memory(call, map->rows, (size_t)map->width, &map->indices));
  gather_request request = {.map = *map, .columns = source->children, .count = 1};
  CALL_ARRAY(call, request.out, 1);
  CALL_PUSH(call, level->next, level->next_count, request);
  CALL_PUSH(call, level->lists, level->list_count, list);
  return CLN_OK;
}

static cln_status plan_fixed_list(call_scope *call, gather_level *level, gather_batch *batch,
                                  const cln_column *source, cln_column *out) {
  REQUIRE(!__builtin_mul_overflow(out->length, out->type->info.list_size, &out->span_end),
          CLN_OUT_OF_MEMORY, "no memory can hold the elements of %lld lists",
          (long long)out->length);
  TRY(write_out_map(call, batch));
  row_map map = {.has_nulls = batch->map->has_nulls, .ascending = batch->map->ascending};
  TRY(request_elements(call, level, source, out, &map));
  CALL_PUSH(call, level->fixed_lists, level->fixed_count,
            (fixed_elements_args){.job.rows = map.rows,
                                  .view = column_view_of(source),
                                  .map = batch->numbers,
                                  .out = (void *)map.indices,
                                  .width = map.width});
  return CLN_OK;
}

static cln_status plan_spans(call_scope *call, gather_level *level, gather_batch *batch,
                             const cln_column *source, cln_column *out) {
  const row_mask *mask = batch->map->mask;
  if (call->backend->move->filter_strings && source->type->physical == PHYSICAL_BYTES && mask &&
      out->length >= mask->rows / MOST_ROWS_PER_CHOSEN)
    return call->backend->move->filter_strings(call, mask, source, out);
  TRY(write_out_map(call, batch));
  measure_spans_args measure;
  TRY(measure_spans_job(call, source, batch->numbers, out->length, &out->span_end, &measure));
  CALL_PUSH(call, level->measures, level->measure_count, measure);
  CALL_PUSH(call, level->spans, level->span_count, (span_node){source, out, batch->map->ascending});
  return CLN_OK;
}

/* Takes a node's own validity and fixed-width values. */
static cln_status plan_take(call_scope *call, gather_level *level, gather_batch *batch,
                            const cln_column *source, cln_column *out) {
  const physical_type physical = source->type->physical;
  take_job job = {.kind = physical == PHYSICAL_BIT ? TAKE_BITS : TAKE_VALUES,
                  .width = physical_width(physical),
                  .values = source->values,
                  .validity = source->null_count ? source->validity : NULL,
                  .offset = source->offset,
                  .out = (void *)out->values};
  if (physical != PHYSICAL_NULL && (job.validity || batch->map->has_nulls)) {
    TRY(column_allocate(call, out, BUFFER_VALIDITY, bitmap_bytes(out->length), &job.out_validity));
    job.null_count = &out->null_count;
    level->reports = true;
  }
  if (job.out || job.out_validity) CALL_PUSH(call, batch->jobs, batch->count, job);
  return CLN_OK;
}

static cln_status plan_node(call_scope *call, gather_level *level, gather_batch *batch,
                            const cln_column *source, const cln_column **result) {
  const cln_type *type = source->type;
  cln_column *out = NULL;
  TRY(column_new_flat(call, type, batch->map->rows, &out));
  *result = out;
  TRY(plan_take(call, level, batch, source, out));
  if (type_has_offsets(type)) return plan_spans(call, level, batch, source, out);
  if (type_is(type, CLN_FIXED_LIST)) return plan_fixed_list(call, level, batch, source, out);
  for (int32_t i = 0; i < type->info.child_count; i++) {
    const cln_column *child = source->children[i];
    if (type_is(type, CLN_STRUCT)) TRY(plan_node(call, level, batch, child, &child));
    column_set_child(out, i, child);
  }
  return CLN_OK;
}

/* Writes the offsets of measured nodes, then the bytes of strings and the maps of lists. */
static cln_status fill_spans(call_scope *call, gather_level *level) {
  scan_job *scans = NULL;
  span_copy_job *copies = NULL;
  take_batch *elements = NULL;
  int64_t copy_count = 0, element_count = 0;
  CALL_ARRAY(call, scans, level->span_count);
  for (int64_t i = 0; i < level->span_count; i++) {
    const measure_spans_args *measure = &level->measures[i];
    const cln_column *source = level->spans[i].source;
    cln_column *out = level->spans[i].out;
    TRY(column_allocate_offsets(call, out, out->span_end));
    scans[i] = (scan_job){measure->lengths, (void *)out->offsets, out->length,
                          measure->length_width, out->offset_width};
    if (out->type->physical == PHYSICAL_BYTES) {
      TRY(column_allocate(call, out, BUFFER_VALUES, out->span_end, NULL));
      CALL_PUSH(call, copies, copy_count,
                (span_copy_job){source->values, source->span_end, measure->starts, out->offsets,
                                (uint8_t *)out->values, out->length, out->span_end,
                                out->offset_width});
      continue;
    }
    row_map map = {.ascending = level->spans[i].ascending};
    TRY(request_elements(call, level, source, out, &map));
    take_job *job = NULL;
    CALL_ARRAY(call, job, 1);
    *job = (take_job){.kind = TAKE_ELEMENTS,
                      .values = measure->starts,
                      .out = (void *)map.indices,
                      .width = map.width};
    const row_map repeats = {.indices = out->offsets,
                             .width = out->offset_width,
                             .rows = map.rows,
                             .source_rows = out->length,
                             .repeats = true,
                             .ascending = true};
    CALL_PUSH(call, elements, element_count, (take_batch){repeats, job, 1});
  }
  TRY(call->backend->scan(call, scans, level->span_count));
  if (copy_count) TRY(call->backend->copy_spans(call, copies, copy_count));
  return element_count ? call->backend->take(call, elements, element_count) : CLN_OK;
}

static cln_status index_out_of_range(int64_t position, int64_t limit) {
  return FAIL(CLN_OUT_OF_RANGE, "the index at position %lld is out of range for %lld rows",
              (long long)position, (long long)limit);
}

static cln_status check_range(call_scope *call, column_view indices, int64_t rows, int64_t limit) {
  check_indices_args check = {.job.rows = rows, .view = indices, .limit = limit};
  CALL_ARRAY(call, check.job.fault, 1);
  TRY(EACH_ROW(call, check_indices, &check, 1));
  TRY(call_wait(call));
  return *check.job.fault < 0 ? CLN_OK : index_out_of_range(*check.job.fault, limit);
}

/* A take finds some bad position, and the message names the first. */
static cln_status report_fault(call_scope *call, const row_map *map) {
  if (!map->fault || *map->fault < 0) return CLN_OK;
  const column_view indices = {.values = map->indices,
                               .physical = (uint8_t)index_type(map->width)->physical};
  return check_range(call, indices, *map->fault + 1, map->source_rows);
}

/* Making a mask costs about as much as gathering one flat column. */
static bool mask_may_pay(const gather_request *request) {
  const row_map *map = &request->map;
  if (!map->indices || map->repeats || !request->count) return false;
  const cln_column *first = request->columns[0];
  return first->length == map->source_rows &&
         (request->count > 1 || first->type->physical >= PHYSICAL_BYTES);
}

/* Sets `*reports` if null counts are still on their way. */
static cln_status gather_level_by_level(call_scope *call, const gather_request *requests,
                                        int64_t count, bool *reports) {
  gather_level level = {0};
  bool unchecked = false;
  for (const gather_request *request = requests; request < requests + count; request++) {
    row_map map = request->map;
    if (call->backend->move->prefer_mask && mask_may_pay(request))
      TRY(call->backend->move->prefer_mask(call, &map));
    gather_batch batch = {.map = &map};
    for (int64_t i = 0; i < request->count; i++)
      TRY(plan_node(call, &level, &batch, request->columns[i], &request->out[i]));
    CALL_PUSH(call, level.batches, level.batch_count, (take_batch){map, batch.jobs, batch.count});
    unchecked |= request->map.fault != NULL;
  }
  *reports |= level.reports;
  TRY(call->backend->take(call, level.batches, level.batch_count));
  if (level.fixed_count) TRY(EACH_ROW(call, fixed_elements, level.fixed_lists, level.fixed_count));
  if (level.span_count) TRY(EACH_ROW(call, measure_spans, level.measures, level.span_count));
  if (level.span_count || unchecked) TRY(call_wait(call));
  for (int64_t i = 0; i < count; i++) TRY(report_fault(call, &requests[i].map));
  if (level.span_count) TRY(fill_spans(call, &level));
  if (level.next_count) TRY(gather_level_by_level(call, level.next, level.next_count, reports));
  for (int64_t i = 0; i < level.list_count; i++)
    column_set_child(level.lists[i], 0, level.next[i].out[0]);
  return CLN_OK;
}

cln_status gather_many(call_scope *call, const gather_request *requests, int64_t count) {
  bool reports = false;
  TRY(gather_level_by_level(call, requests, count, &reports));
  return reports ? call_wait(call) : CLN_OK;
}

cln_status gather_columns(call_scope *call, const row_map *map, const cln_column *const *columns,
                          int64_t count, const cln_column **out) {
  const gather_request request = {*map, columns, out, count};
  return gather_many(call, &request, 1);
}

static bool is_map_already(const cln_column *indices) {
  const physical_type physical = indices->type->physical;
  return !indices->null_count && (physical == PHYSICAL_I32 || physical == PHYSICAL_I64);
}

/* Sets `convert` up if the indices are not a map already, and otherwise leaves it without rows. */
static cln_status plan_map(call_scope *call, const cln_column *indices, int64_t source_rows,
                           check_indices_args *convert, row_map *out) {
  *out = (row_map){
      .rows = indices->length, .source_rows = source_rows, .has_nulls = indices->null_count > 0};
  *convert = (check_indices_args){0};
  if (is_map_already(indices)) {
    out->width = physical_width(indices->type->physical);
    out->indices = (const char *)indices->values + indices->offset * out->width;
    return CLN_OK;
  }
  out->width = call_index_width(call, source_rows);
  TRY(call_memory(call, out->rows, (size_t)out->width, &out->indices));
  *convert = (check_indices_args){.job.rows = out->rows,
                                  .view = column_view_of(indices),
                                  .limit = source_rows,
                                  .out = (void *)out->indices,
                                  .width = out->width};
  return CLN_OK;
}

/* If the indices are converted, `fault` (may be NULL) gets the first that is out of range, or -1.
 */
static cln_status convert_map(call_scope *call, const cln_column *indices, int64_t source_rows,
                              int64_t *fault, row_map *out) {
  check_indices_args convert;
  TRY(plan_map(call, indices, source_rows, &convert, out));
  convert.job.fault = fault;
  return convert.job.rows ? EACH_ROW(call, check_indices, &convert, 1) : CLN_OK;
}

cln_status dictionary_decode_many(call_scope *call, const cln_column *const *columns, int64_t count,
                                  const cln_column **out) {
  gather_request *lookups = NULL;
  check_indices_args *converts = NULL;
  int64_t lookup_count = 0, convert_count = 0;
  for (int64_t i = 0; i < count; i++) {
    const cln_column *column = out[i] = columns[i];
    if (!type_is(column->type, CLN_DICTIONARY)) continue;
    gather_request lookup = {.columns = column->children, .out = &out[i], .count = 1};
    check_indices_args convert;
    TRY(plan_map(call, column, column->children[0]->length, &convert, &lookup.map));
    CALL_PUSH(call, lookups, lookup_count, lookup);
    if (convert.job.rows) CALL_PUSH(call, converts, convert_count, convert);
  }
  if (convert_count) TRY(EACH_ROW(call, check_indices, converts, convert_count));
  return lookup_count ? gather_many(call, lookups, lookup_count) : CLN_OK;
}

cln_status map_of_column(call_scope *call, const cln_column *indices, int64_t source_rows,
                         row_map *out) {
  return convert_map(call, indices, source_rows, NULL, out);
}

cln_status check_indices(call_scope *call, const cln_column *indices, int64_t limit) {
  return check_range(call, column_view_of(indices), indices->length, limit);
}

static cln_status gather_table(call_scope *call, const cln_table *table, const cln_column *indices,
                               cln_table **out) {
  TRY(table_check(call, table));
  TRY(column_check(call, indices));
  REQUIRE(type_is_integer(indices->type), CLN_TYPE_ERROR, "a gather map must be integers, not %s",
          cln_type_name(indices->type));
  row_map map;
  int64_t fault = -1;
  TRY(convert_map(call, indices, table->rows, &fault, &map));
  TRY(call_wait(call));
  if (fault >= 0) return index_out_of_range(fault, table->rows);
  if (is_map_already(indices)) CALL_ARRAY(call, map.fault, 1);
  const cln_column **columns = NULL;
  CALL_ARRAY(call, columns, table->count);
  TRY(gather_columns(call, &map, table->columns, table->count, columns));
  return table_result(call, table->schema, columns, table->count, map.rows, out);
}

cln_status cln_gather(cln_context *context, const cln_table *table, const cln_column *map,
                      cln_table **out) {
  RUN_CALL(context, gather_table(call, table, map, out));
}
