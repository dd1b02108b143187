/* The operations that other operations are built from. Inputs have been checked. Results are owned
 * by the call, and their lengths, spans and null counts are known when the function returns. */
#ifndef CLN_OPS_OPS_H
#define CLN_OPS_OPS_H

#include "backend.h"
#include "core/table.h"

/* ---- gather.c ---- */

/* Columns that are to be gathered through one map. */
typedef struct gather_request {
  row_map map;
  const cln_column *const *columns;
  const cln_column **out;
  int64_t count;
} gather_request;

/* Launches and waits grow with the depth of lists, and not with the number of columns. */
cln_status gather_many(call_scope *call, const gather_request *requests, int64_t count);
cln_status gather_columns(call_scope *call, const row_map *map, const cln_column *const *columns,
                          int64_t count, const cln_column **out);
/* The map that an integer column stands for. Its values must be below `source_rows`. */
cln_status map_of_column(call_scope *call, const cln_column *indices, int64_t source_rows,
                         row_map *out);
/* The values of each dictionary among the columns, and any other column as it is. */
cln_status dictionary_decode_many(call_scope *call, const cln_column *const *columns, int64_t count,
                                  const cln_column **out);
/* Fails unless each integer that is not null is from 0 to `limit - 1`. */
cln_status check_indices(call_scope *call, const cln_column *indices, int64_t limit);
/* Sets up the kernel that measures the rows of a string or list column that `map` chooses. */
cln_status measure_spans_job(call_scope *call, const cln_column *column, row_numbers map,
                             int64_t rows, int64_t *total, measure_spans_args *out);

/* ---- filter.c ---- */

/* The numbers of a mask's rows, as an int32 or int64 column. */
cln_status select_rows(call_scope *call, const row_mask *mask, const cln_column **out);
cln_status filter_columns(call_scope *call, const row_mask *mask, const cln_column *const *columns,
                          int64_t count, const cln_column **out, int64_t *rows);

/* ---- slice.c ---- */

/* `out` gets `range_count` views of the first column, then of the second, and so on. */
cln_status slice_columns(call_scope *call, const cln_column *const *columns, int64_t count,
                         const cln_range *ranges, int64_t range_count, const cln_column **out);
/* One view of each column, each with a range of its own. */
cln_status slice_each(call_scope *call, const cln_column *const *columns, const cln_range *ranges,
                      int64_t count, const cln_column **out);

/* ---- concatenate.c ---- */

/* `parts` has `part_count` pieces of the first column, then of the second, and so on. */
cln_status concatenate_columns(call_scope *call, const cln_column *const *parts, int64_t part_count,
                               int64_t count, const cln_column **out);

/* ---- dictionary.c ---- */

/* A dictionary's values; any other column is returned as it is. */
cln_status dictionary_decode(call_scope *call, const cln_column *column, const cln_column **out);
/* Row i is the row of `per_key` that a dictionary's index i points to: how an operation that was
 * computed on the keys is spread over the rows. */
cln_status dictionary_lookup(call_scope *call, const cln_column *dictionary,
                             const cln_column *per_key, const cln_column **out);
cln_status dictionary_unify(call_scope *call, const cln_column *const *columns, int64_t count,
                            const cln_column **out);

/* ---- explode.c ---- */

/* The elements of the lists that are not null, in order. */
cln_status list_elements(call_scope *call, const cln_column *lists, const cln_column **out);
/* Fails unless a caller's column holds lists or maps. A dictionary of them is decoded. */
cln_status lists_check(call_scope *call, const cln_column *column, const cln_column **out);

/* ---- scalar.c ---- */

cln_status column_from_scalar(call_scope *call, const cln_scalar *scalar, int64_t length,
                              const cln_column **out);

typedef struct column_row {
  const cln_column *column;
  int64_t row;
} column_row;

/* Reads one value from each place that has a column, and uses `places` up. The scalars borrow their
 * types and bytes from the call. All share a download; keys and strings each add one more. */
cln_status read_scalars(call_scope *call, column_row *places, int64_t count, cln_scalar *out);
/* Turns borrowing scalars into the owning ones that a caller gets. It must be a call's last step.
 */
cln_status scalars_result(call_scope *call, const cln_scalar *scalars, int64_t count,
                          cln_scalar *out);
cln_status column_sequence(call_scope *call, const cln_type *type, int64_t start, int64_t step,
                           int64_t length, const cln_column **out);

/* ---- sort.c ---- */

cln_status sorted_order(call_scope *call, const cln_column *const *keys, int64_t count,
                        const cln_sort_key *order, bool nan_is_null, const cln_column **out);

/* The type of row numbers that are `width` bytes wide. */
static inline const cln_type *index_type(int32_t width) {
  return cln_type_of(width == 4 ? CLN_INT32 : CLN_INT64);
}

#endif
