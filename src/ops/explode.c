/* Explode: one row for each element of a list column.
 *
 * The lists' offsets are themselves the map that repeats the other columns, so no row numbers are
 * written. Where the elements already lie end to end, the result is a view of the child.
 */
#include "ops/ops.h"

typedef struct element_layout {
  row_map repeats;
  const int64_t *starts; /* Each list's first child row, or -1. NULL if they lie end to end. */
} element_layout;

cln_status lists_check(call_scope *call, const cln_column *column, const cln_column **out) {
  TRY(column_check(call, column));
  const cln_type *type = type_of_values(column->type);
  REQUIRE(type_is_list(type), CLN_TYPE_ERROR, "expected lists, not %s", cln_type_name(type));
  return dictionary_decode(call, column, out);
}

static cln_status lay_out(call_scope *call, const cln_column *lists, bool outer,
                          element_layout *layout) {
  const int64_t span = lists->span_end - lists->span_begin;
  row_map *map = &layout->repeats;
  *layout = (element_layout){
      .repeats = {.rows = span, .source_rows = lists->length, .repeats = true, .ascending = true}};
  if (lists->offsets) {
    map->width = lists->offset_width;
    map->indices = (const char *)lists->offsets + lists->offset * map->width;
    map->first_offset = lists->span_begin;
    if (!outer && !lists->null_count) return CLN_OK;
  }
  int64_t *total = NULL;
  CALL_ARRAY(call, total, 1);
  measure_spans_args measure;
  TRY(measure_spans_job(call, lists, (row_numbers){0}, lists->length, total, &measure));
  measure.outer = outer;
  TRY(EACH_ROW(call, measure_spans, &measure, 1));
  TRY(call_wait(call));
  /* An outer row added for a null could make up for the elements that the null hides. */
  const bool end_to_end = *total == span && !(outer && lists->null_count);
  if (!end_to_end) layout->starts = measure.starts;
  if (end_to_end && lists->offsets) return CLN_OK;
  map->rows = *total;
  map->first_offset = 0;
  map->width = call_index_width(call, map->rows);
  TRY(call_memory(call, lists->length + 1, (size_t)map->width, &map->indices));
  const scan_job scan = {measure.lengths, (void *)map->indices, lists->length, measure.length_width,
                         map->width};
  return call->backend->scan(call, &scan, 1);
}

/* Gives the elements at once if they are a view, and else adds a request to gather them. */
static cln_status request_elements(call_scope *call, const cln_column *lists,
                                   const element_layout *layout, bool outer, const cln_column **out,
                                   gather_request *requests, int64_t *count) {
  if (!layout->starts) {
    const cln_range span = {lists->span_begin, lists->span_end};
    return slice_each(call, lists->children, &span, 1, out);
  }
  row_map map = {.rows = layout->repeats.rows,
                 .source_rows = lists->children[0]->length,
                 .has_nulls = outer,
                 .ascending = true};
  map.width = call_index_width(call, map.source_rows);
  TRY(call_memory(call, map.rows, (size_t)map.width, &map.indices));
  requests[(*count)++] = (gather_request){map, lists->children, out, 1};
  const take_job job = {.kind = TAKE_ELEMENTS,
                        .values = layout->starts,
                        .out = (void *)map.indices,
                        .width = map.width};
  return call->backend->take(call, &(take_batch){layout->repeats, &job, 1}, 1);
}

cln_status list_elements(call_scope *call, const cln_column *lists, const cln_column **out) {
  element_layout layout = {0};
  if (lists->null_count) TRY(lay_out(call, lists, false, &layout));
  gather_request request;
  int64_t count = 0;
  TRY(request_elements(call, lists, &layout, false, out, &request, &count));
  return count ? gather_many(call, &request, 1) : CLN_OK;
}

/* The null count arrives with the next wait. */
static cln_status number_elements(call_scope *call, const cln_column *lists,
                                  const element_layout *layout, bool outer,
                                  const cln_column **out) {
  cln_column *positions = NULL;
  TRY(column_new_flat(call, cln_type_of(CLN_INT64), layout->repeats.rows, &positions));
  *out = positions;
  take_job job = {.kind = TAKE_ELEMENTS, .out = (void *)positions->values, .width = 8};
  if (outer && layout->starts) {
    list_element_args has_first = {.job.rows = lists->length, .view = column_view_of(lists)};
    TRY(call_memory(call, bitmap_bytes(lists->length), 1, &has_first.job.bits));
    TRY(EACH_ROW(call, list_element, &has_first, 1));
    TRY(column_allocate(call, positions, BUFFER_VALIDITY, bitmap_bytes(positions->length),
                        &job.out_validity));
    job.validity = has_first.job.bits;
    job.null_count = &positions->null_count;
  }
  return call->backend->take(call, &(take_batch){layout->repeats, &job, 1}, 1);
}

/* The elements take the name of their lists. */
static cln_status exploded_schema(call_scope *call, const cln_table *table, int64_t column,
                                  const cln_type *lists, bool positions, const table_schema **out) {
  cln_field *fields = NULL;
  CALL_ARRAY(call, fields, table->count + positions);
  for (int64_t i = 0; i < table->count; i++)
    fields[i + (positions && i >= column)] = *cln_table_field(table, i);
  if (positions) fields[column] = (cln_field){.name = "pos"};
  cln_field *elements = &fields[column + positions];
  *elements = (cln_field){.name = elements->name,
                          .metadata = lists->info.fields[0].metadata,
                          .metadata_size = lists->info.fields[0].metadata_size};
  return schema_make(call, &table->schema->root, fields, table->count + positions, out);
}

static cln_status explode_table(call_scope *call, const cln_table *table, int64_t column,
                                cln_explode_options options, cln_table **out) {
  TRY(table_check(call, table));
  TRY(table_check_index(table, column));
  const cln_column *lists = NULL, **columns = NULL;
  TRY(lists_check(call, table->columns[column], &lists));
  const int64_t count = table->count + options.positions, after = table->count - column - 1;
  CALL_ARRAY(call, columns, count);
  element_layout layout;
  TRY(lay_out(call, lists, options.outer, &layout));
  gather_request requests[3] = {
      {layout.repeats, table->columns, columns, column},
      {layout.repeats, table->columns + column + 1, columns + count - after, after}};
  int64_t request_count = 2;
  TRY(request_elements(call, lists, &layout, options.outer, &columns[column + options.positions],
                       requests, &request_count));
  if (options.positions)
    TRY(number_elements(call, lists, &layout, options.outer, &columns[column]));
  TRY(gather_many(call, requests, request_count));
  const table_schema *schema = NULL;
  TRY(exploded_schema(call, table, column, lists->type, options.positions, &schema));
  return table_result(call, schema, columns, count, layout.repeats.rows, out);
}

cln_status cln_explode(cln_context *context, const cln_table *table, int64_t column,
                       const cln_explode_options *options, cln_table **out) {
  RUN_CALL(context, explode_table(call, table, column, OPTIONS(cln_explode_options, options), out));
}
