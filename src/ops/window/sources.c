/* Shifts and fills: each row takes its value from another in its group, so both are a gather. A
 * fill finds that row in a bitmap of the places that have a value. */
#include <stdlib.h>

#include "ops/window/window.h"

typedef struct source_work {
  const group_places *groups;
  source_in_group_args *jobs;
  gather_request *gathers;
  int64_t job_count, gather_count;
} source_work;

/* `map` gets the sources of all the rows, which are written when the work is run. */
static cln_status add_map(call_scope *call, source_work *work, int64_t distance,
                          present_places present, row_map *map) {
  const group_places *groups = work->groups;
  const int64_t rows = groups->ids.rows;
  source_in_group_args job = {{.rows = rows}, *groups, present, distance, NULL};
  TRY(call_memory(call, rows, (size_t)groups->width, &job.out));
  CALL_PUSH(call, work->jobs, work->job_count, job);
  *map = (row_map){.indices = job.out,
                   .rows = rows,
                   .source_rows = rows,
                   .width = groups->width,
                   .has_nulls = true,
                   .ascending = !groups->starts};
  return CLN_OK;
}

/* Without groups, a shift joins some null rows to a slice, and needs no map. */
static cln_status shift_whole(call_scope *call, const cln_column *const *columns, int64_t count,
                              int64_t distance, const cln_column **out) {
  const int64_t rows = columns[0]->length;
  const cln_range kept = {max_i64(0, -distance), rows - max_i64(0, distance)};
  row_map none = {.rows = llabs(distance), .source_rows = rows, .width = 8, .has_nulls = true};
  const cln_column **nulls = NULL, **slices = NULL, **parts = NULL;
  CALL_ARRAY(call, nulls, count);
  CALL_ARRAY(call, slices, count);
  CALL_ARRAY(call, parts, 2 * count);
  TRY(call_memory(call, none.rows, sizeof(int64_t), &none.indices));
  TRY(call->backend->fill(call, (void *)none.indices, 0xFF, (size_t)none.rows * sizeof(int64_t)));
  TRY(gather_columns(call, &none, columns, count, nulls));
  TRY(slice_columns(call, columns, count, &kept, 1, slices));
  for (int64_t i = 0; i < count; i++) {
    parts[2 * i + (distance < 0)] = nulls[i];
    parts[2 * i + (distance >= 0)] = slices[i];
  }
  return concatenate_columns(call, parts, 2, count, out);
}

/* Neighbouring shifts by one distance are made together. */
static cln_status add_shifts(call_scope *call, source_work *work, const cln_table *values,
                             const cln_window_function *functions, int64_t count,
                             const cln_column **out) {
  const cln_column **columns = NULL;
  CALL_ARRAY(call, columns, count);
  for (int64_t first = 0, end = 0; first < count; first = max_i64(end, first + 1)) {
    bool needs_map = work->groups->starts;
    for (end = first; end < count && functions[end].op == CLN_SHIFT &&
                      functions[end].rows == functions[first].rows;
         end++) {
      columns[end] = values->columns[functions[end].aggregate.column];
      needs_map |= columns[end]->type->has_dictionary; /* Joining would compare their keys. */
    }
    if (end == first) continue;
    gather_request gather = {.columns = &columns[first], .out = &out[first], .count = end - first};
    const int64_t distance = max_i64(-values->rows, min_i64(functions[first].rows, values->rows));
    if (!needs_map && gather.count == count && distance) {
      TRY(shift_whole(call, gather.columns, gather.count, distance, gather.out));
      continue;
    }
    TRY(add_map(call, work, distance, (present_places){0}, &gather.map));
    CALL_PUSH(call, work->gathers, work->gather_count, gather);
  }
  return CLN_OK;
}

typedef struct fill {
  const cln_window_function *function;
  const cln_column *const *column;
  const cln_column **out;
  const cln_column *edges;
  present_places present;
  int64_t missing;
} fill;

/* Makes the bitmaps, then drops the fills that have nothing to do. */
static cln_status find_present(call_scope *call, const group_places *groups, bool nan_is_null,
                               fill *fills, int64_t *count) {
  has_value_args *jobs = NULL;
  int64_t job_count = 0, left = 0;
  const bool drops_rows = groups->kept < groups->ids.rows;
  for (fill *each = fills; each < fills + *count; each++) {
    has_value_args job = {{.rows = groups->ids.rows, .zeros = &each->missing},
                          job_of_column(*each->column, nan_is_null)};
    if (!may_miss_values(&job.column) && !drops_rows) continue;
    TRY(call_memory(call, ceil_div(job.job.rows, 64), sizeof(uint64_t), &job.job.bits));
    each->present.bits = (const uint64_t *)job.job.bits;
    each->present.by_row = drops_rows ? NULL : job.job.bits;
    each->present.words = ceil_div(groups->kept, 64);
    CALL_PUSH(call, jobs, job_count, job);
  }
  if (job_count) TRY(EACH_ROW(call, has_value, jobs, job_count));
  TRY(call_wait(call));
  for (const fill *each = fills; each < fills + *count; each++) {
    *each->out = *each->column;
    if (each->missing || drops_rows) fills[left++] = *each;
  }
  *count = left;
  return CLN_OK;
}

/* Turns bitmaps of rows into bitmaps of places. */
static cln_status arrange_present(call_scope *call, const group_places *groups, fill *fills,
                                  int64_t count) {
  bit_of_code_args *jobs = NULL;
  CALL_ARRAY(call, jobs, count);
  for (int64_t i = 0; i < count; i++) {
    jobs[i] =
        (bit_of_code_args){.job.rows = groups->kept,
                           .codes = {.values = groups->order,
                                     .physical = (uint8_t)index_type(groups->width)->physical},
                           .per_key = (const uint8_t *)fills[i].present.bits};
    TRY(call_memory(call, fills[i].present.words, sizeof(uint64_t), &jobs[i].job.bits));
    fills[i].present.bits = (const uint64_t *)jobs[i].job.bits;
  }
  return EACH_ROW(call, bit_of_code, jobs, count);
}

static cln_status add_fills(call_scope *call, source_work *work, fill *fills, int64_t count) {
  if (work->groups->starts) TRY(arrange_present(call, work->groups, fills, count));
  const int64_t words = fills->present.words;
  present_edge_args *jobs = NULL;
  slide_request *maxima = NULL;
  CALL_ARRAY(call, jobs, count);
  CALL_ARRAY(call, maxima, count);
  for (int64_t i = 0; i < count; i++) {
    cln_column *edges = NULL;
    TRY(column_new_flat(call, cln_type_of(CLN_INT64), words, &edges));
    jobs[i] = (present_edge_args){{.rows = words}, fills[i].present, (int64_t *)edges->values};
    maxima[i] =
        (slide_request){edges, {.op = CLN_CUMULATIVE, .aggregate.op = CLN_MAX}, &fills[i].edges};
  }
  TRY(EACH_ROW(call, present_edge, jobs, count));
  TRY(slide_columns(call, maxima, count, words, NULL, false));
  for (fill *each = fills; each < fills + count; each++) {
    gather_request gather = {.columns = each->column, .out = each->out, .count = 1};
    const int64_t limit = each->function->rows, rows = work->groups->kept;
    each->present.edges = each->edges->values;
    TRY(add_map(call, work, limit < 0 ? rows : min_i64(limit, rows), each->present, &gather.map));
    CALL_PUSH(call, work->gathers, work->gather_count, gather);
  }
  return CLN_OK;
}

cln_status take_from_neighbours(call_scope *call, const group_places *groups,
                                const cln_table *values, const cln_window_function *functions,
                                int64_t count, bool nan_is_null, const cln_column **out) {
  source_work work = {.groups = groups};
  fill *fills = NULL;
  int64_t fill_count = 0;
  for (int64_t i = 0; i < count; i++)
    if (functions[i].op == CLN_FILL_FORWARD || functions[i].op == CLN_FILL_BACKWARD)
      CALL_PUSH(call, fills, fill_count,
                (fill){&functions[i], &values->columns[functions[i].aggregate.column], &out[i],
                       .present.backward = functions[i].op == CLN_FILL_BACKWARD});
  TRY(add_shifts(call, &work, values, functions, count, out));
  if (fill_count) TRY(find_present(call, groups, nan_is_null, fills, &fill_count));
  if (fill_count) TRY(add_fills(call, &work, fills, fill_count));
  if (!work.job_count) return CLN_OK;
  TRY(EACH_ROW(call, source_in_group, work.jobs, work.job_count));
  return gather_many(call, work.gathers, work.gather_count);
}
