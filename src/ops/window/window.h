/* Operations that need a group's rows together, or in order. */
#ifndef CLN_OPS_WINDOW_WINDOW_H
#define CLN_OPS_WINDOW_WINDOW_H

#include "ops/aggregate.h"
#include "window_backend.h"

/* ---- arrange.c ---- */

typedef struct arrange_request {
  const group_ids *ids;
  const cln_column *const *columns; /* NULL entries are skipped. */
  const cln_column **out;           /* Each column with its rows in their places. */
  int64_t count;
  bool wants_order, wants_places;
} arrange_request;

cln_status arrange_rows(call_scope *call, const arrange_request *request, group_places *out);

/* ---- group_rows.c ---- */

/* Each row's group, or -1, as int32 or int64. If rows were moved, `origins` has where each was, and
 * the numbers are in that order. */
cln_status group_numbers(call_scope *call, const group_ids *ids, const partition_job *origins,
                         const cln_column **out);
/* The first row of each of `count` chosen groups, as int64. */
cln_status first_rows(call_scope *call, const fold_plan *groups, const group_choice *chosen,
                      int64_t count, const cln_column **out);

/* ---- ordered.c ---- */

/* The rows of each of `count` results. */
typedef struct row_sets {
  const group_ids *ids; /* NULL if all rows are one group. */
  group_choice chosen;
  segment_list segments; /* Without offsets, the rows of a group may lie anywhere. */
  int64_t count;
} row_sets;

static inline bool reads_segments(cln_aggregate_op op) {
  return is_ordered(op) && op != CLN_COUNT_DISTINCT;
}

/* Fills in the results of the plan's ordered aggregates, and leaves the rest of `out` alone. */
cln_status aggregate_ordered(call_scope *call, const aggregation *plan, const row_sets *sets,
                             const cln_column **out);

/* ---- count_distinct.c ---- */

cln_status count_distinct(call_scope *call, const aggregation *plan, const row_sets *sets,
                          const cln_column **out);

/* ---- slide.c ---- */

typedef struct slide_request {
  const cln_column *column;
  cln_window_function function; /* Cumulative or rolling. */
  const cln_column **out;
} slide_request;

/* `heads` has a byte for each row, set where a group starts, and is padded with zeros to a multiple
 * of 64; or is NULL. */
cln_status slide_columns(call_scope *call, const slide_request *requests, int64_t count,
                         int64_t rows, const uint8_t *heads, bool nan_is_null);

/* ---- sources.c ---- */

/* Fills in the results of the shifts and fills among `functions`. */
cln_status take_from_neighbours(call_scope *call, const group_places *groups,
                                const cln_table *values, const cln_window_function *functions,
                                int64_t count, bool nan_is_null, const cln_column **out);

/* A list view of an array of offsets. */
static inline column_view view_of_starts(const void *starts, int32_t width) {
  return (column_view){
      .offsets = starts, .physical = PHYSICAL_LIST, .offset_width = (uint8_t)width};
}

/* Groups numbered from 0 in an array of unsigned integers. Greater numbers are in no group. */
static inline group_ids ids_of_array(const void *numbers, int32_t width, int64_t groups,
                                     int64_t rows) {
  return (group_ids){
      .view = {.values = numbers, .physical = width == 4 ? PHYSICAL_U32 : PHYSICAL_U64},
      .limit = (uint64_t)groups,
      .null_group = -1,
      .groups = groups,
      .rows = rows};
}

#endif
