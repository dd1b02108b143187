/* Filter: the rows that a mask chooses, in order. */
#include "ops/membership.h"

/* Up to these sizes, room for every row costs less than a wait to count those that are chosen. */
enum { UNCOUNTED_SELECT_BYTES = 64 << 20, UNCOUNTED_FILTER_ROWS = 1 << 15 };

static cln_status count_rows(call_scope *call, const row_mask *mask, int64_t *rows) {
  const int64_t *counts = NULL;
  TRY(call->backend->count_bits(call, mask, 1, NULL, 0, &counts));
  TRY(call_wait(call));
  *rows = counts[0];
  return CLN_OK;
}

static cln_status number_rows(call_scope *call, const row_mask *mask, int32_t width,
                              bool count_first, const cln_column **out) {
  int64_t room = mask->rows;
  if (count_first) TRY(count_rows(call, mask, &room));
  cln_column *numbers = NULL;
  TRY(column_new_flat(call, index_type(width), room, &numbers));
  TRY(call->backend->select(call, mask, (void *)numbers->values, width, &numbers->length));
  *out = numbers;
  return call_wait(call);
}

cln_status select_rows(call_scope *call, const row_mask *mask, const cln_column **out) {
  const int32_t width = call_index_width(call, mask->rows);
  const bool large =
      mask->rows * width > UNCOUNTED_SELECT_BYTES || call->context->forced.tiny_tiles;
  return number_rows(call, mask, width, large, out);
}

/* Whether the size of a column depends on its number of rows alone. */
static bool is_fixed_width(const cln_type *type) {
  if (!type_is(type, CLN_STRUCT)) return type->physical < PHYSICAL_BYTES;
  for (int32_t i = 0; i < type->info.child_count; i++)
    if (!is_fixed_width(type->info.children[i])) return false;
  return true;
}

/* Cuts a new fixed-width column to the rows that were written. */
static void shorten(cln_column *node, int64_t rows) {
  node->length = rows;
  if (type_is(node->type, CLN_NULL)) node->null_count = rows;
  for (int32_t i = 0; type_is(node->type, CLN_STRUCT) && i < node->type->info.child_count; i++)
    shorten((cln_column *)node->children[i], rows);
}

cln_status filter_columns(call_scope *call, const row_mask *mask, const cln_column *const *columns,
                          int64_t count, const cln_column **out, int64_t *rows) {
  row_map map = {.mask = mask, .rows = mask->rows, .source_rows = mask->rows, .ascending = true};
  bool uncounted = mask->rows <= UNCOUNTED_FILTER_ROWS && !call->context->forced.tiny_tiles;
  for (int64_t i = 0; i < count && uncounted; i++) uncounted = is_fixed_width(columns[i]->type);
  if (uncounted) {
    CALL_ARRAY(call, map.selected, 1);
    TRY(gather_columns(call, &map, columns, count, out));
    TRY(call_wait(call));
    *rows = *map.selected;
    for (int64_t i = 0; i < count; i++) shorten((cln_column *)out[i], *rows);
    return CLN_OK;
  }
  TRY(count_rows(call, mask, rows));
  map.rows = *rows;
  if (map.rows < mask->rows) return gather_columns(call, &map, columns, count, out);
  for (int64_t i = 0; i < count; i++) out[i] = columns[i];
  return CLN_OK;
}

static cln_status check_mask(call_scope *call, const cln_column *mask, row_mask *out) {
  TRY(column_check(call, mask));
  REQUIRE(type_is(mask->type, CLN_BOOL), CLN_TYPE_ERROR, "a mask must be bool, not %s",
          cln_type_name(mask->type));
  *out = mask_of_booleans(mask);
  return CLN_OK;
}

static cln_status filter_table(call_scope *call, const cln_table *table, const cln_column *mask,
                               cln_table **out) {
  TRY(table_check(call, table));
  row_mask chosen;
  TRY(check_mask(call, mask, &chosen));
  REQUIRE(mask->length == table->rows, CLN_INVALID_ARGUMENT,
          "the mask has %lld rows, but the table has %lld", (long long)mask->length,
          (long long)table->rows);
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

static cln_status true_rows(call_scope *call, const cln_column *column, cln_column **out) {
  row_mask mask;
  TRY(check_mask(call, column, &mask));
  const cln_column *numbers = NULL;
  TRY(number_rows(call, &mask, 8, mask.rows > UNCOUNTED_FILTER_ROWS, &numbers));
  return column_result(call, numbers, out);
}

cln_status cln_true_rows(cln_context *context, const cln_column *mask, cln_column **out) {
  RUN_CALL(context, true_rows(call, mask, out));
}
