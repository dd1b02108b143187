/* Filter: the rows that a mask chooses, in order. */
#include "ops/ops.h"

/* Up to this size, room for every row number costs less than a wait to count them. */
enum { UNCOUNTED_SELECT_BYTES = 64 << 20 };

static cln_status count_rows(call_scope *call, const row_mask *mask, int64_t *rows) {
  const int64_t *counts = NULL;
  TRY(call->backend->count_bits(call, mask, 1, NULL, 0, &counts));
  TRY(call_wait(call));
  *rows = counts[0];
  return CLN_OK;
}

cln_status select_rows(call_scope *call, const row_mask *mask, const cln_column **out) {
  const int32_t width = call_index_width(call, mask->rows);
  int64_t room = mask->rows;
  if (room * width > UNCOUNTED_SELECT_BYTES || call->context->forced.tiny_tiles)
    TRY(count_rows(call, mask, &room));
  cln_column *numbers = NULL;
  TRY(column_new_flat(call, index_type(width), room, &numbers));
  TRY(call->backend->select(call, mask, (void *)numbers->values, width, &numbers->length));
  *out = numbers;
  return call_wait(call);
}

cln_status filter_columns(call_scope *call, const row_mask *mask, const cln_column *const *columns,
                          int64_t count, const cln_column **out, int64_t *rows) {
  const cln_column *numbers = NULL;
  TRY(select_rows(call, mask, &numbers));
  row_map map;
  TRY(map_of_column(call, numbers, mask->rows, &map));
  map.ascending = true;
  *rows = map.rows;
  return gather_columns(call, &map, columns, count, out);
}

static cln_status filter_table(call_scope *call, const cln_table *table, const cln_column *mask,
                               cln_table **out) {
  TRY(table_check(call, table));
  TRY(column_check(call, mask));
  REQUIRE(type_is(mask->type, CLN_BOOL), CLN_TYPE_ERROR, "a filter's mask must be bool, not %s",
          cln_type_name(mask->type));
  REQUIRE(mask->length == table->rows, CLN_INVALID_ARGUMENT,
          "the mask has %lld rows, but the table has %lld", (long long)mask->length,
          (long long)table->rows);
  const row_mask chosen = {mask->values, column_view_of(mask).validity, mask->offset, mask->length};
  const cln_column **columns = NULL;
  CALL_ARRAY(call, columns, table->count);
  int64_t rows = 0;
  TRY(filter_columns(call, &chosen, table->columns, table->count, columns, &rows));
  return table_result(call, table->schema, columns, table->count, rows, out);
}

cln_status cln_filter(cln_context *context, const cln_table *table, const cln_column *mask,
                      cln_table **out) {
  RUN_CALL(context, filter_table(call, table, mask, out));
}
