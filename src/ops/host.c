/* Flat columns, to and from plain arrays in host memory. */
#include "ops/expression.h"

/* Up to this length, joining columns on a GPU costs less than a download for each. */
enum { JOINED_BYTES = 1 << 19 };

static cln_status from_host(call_scope *call, const cln_type *type, int64_t length,
                            const void *values, const uint8_t *validity, cln_column **out) {
  REQUIRE_GIVEN(type);
  REQUIRE(type->info.id <= CLN_DURATION, CLN_TYPE_ERROR,
          "%s is not a flat type: import it through Arrow", cln_type_name(type));
  cln_column *column = NULL;
  TRY(column_new_flat(call, type, length, &column));
  if (length == 0 || type_is(type, CLN_NULL)) return column_result(call, column, out);
  REQUIRE_GIVEN(values);
  const int width = physical_width(type->physical);
  host_transfer transfers[2] = {
      {(void *)column->values, values, (size_t)(width ? width * length : bitmap_bytes(length))},
      {NULL, validity, (size_t)bitmap_bytes(length)}};
  if (validity)
    TRY(column_allocate(call, column, BUFFER_VALIDITY, bitmap_bytes(length),
                        (void *)&transfers[1].to));
  TRY(call->backend->upload(call, transfers, validity ? 2 : 1));
  if (validity) {
    const row_mask mask = {.bits = column->validity, .rows = length};
    const int64_t *valid = NULL;
    TRY(call->backend->count_bits(call, &mask, 1, NULL, 0, &valid));
    TRY(call_wait(call));
    column->null_count = length - *valid;
  }
  return column_result(call, column, out);
}

cln_status cln_column_from_host(cln_context *context, const cln_type *type, int64_t length,
                                const void *values, const uint8_t *validity, cln_column **out) {
  RUN_CALL(context, from_host(call, type, length, values, validity, out));
}

/* Writes a column's part of a bitmap from bit 0, padded with zeros. NULL is read as ones. */
static cln_status bits_to_host(call_scope *call, const cln_column *column, const uint8_t *bits,
                               uint8_t *out) {
  const int64_t first = column->offset % 8, end = first + column->length;
  uint8_t *copy = NULL;
  if (bits) {
    CALL_ARRAY(call, copy, bitmap_bytes(end));
    const host_transfer transfer = {copy, bits + column->offset / 8, (size_t)bitmap_bytes(end)};
    TRY(call->backend->download(call, &transfer, 1));
  }
  for (int64_t row = 0; row < column->length; row += 64) {
    const uint64_t word = load_bits(copy, first + row, end);
    memcpy(out + row / 8, &word, (size_t)min_i64(8, bitmap_bytes(column->length - row)));
  }
  return CLN_OK;
}

static cln_status to_host(call_scope *call, const cln_column *column, void *values,
                          uint8_t *validity) {
  TRY(column_check(call, column));
  const physical_type physical = column->type->physical;
  REQUIRE(!values || physical <= PHYSICAL_I128, CLN_TYPE_ERROR,
          "%s is not a flat type: export it through Arrow", cln_type_name(column->type));
  if (column->length == 0) return CLN_OK;
  if (physical == PHYSICAL_NULL) {
    if (validity) memset(validity, 0, (size_t)bitmap_bytes(column->length));
    return CLN_OK;
  }
  if (validity) TRY(bits_to_host(call, column, column_view_of(column).validity, validity));
  if (!values) return CLN_OK;
  if (physical == PHYSICAL_BIT) return bits_to_host(call, column, column->values, values);
  const int width = physical_width(physical);
  const host_transfer transfer = {values, (const char *)column->values + column->offset * width,
                                  (size_t)(column->length * width)};
  return call->backend->download(call, &transfer, 1);
}

cln_status cln_column_to_host(cln_context *context, const cln_column *column, void *values,
                              uint8_t *validity) {
  RUN_CALL(context, to_host(call, column, values, validity));
}

static cln_status table_to_host(call_scope *call, const cln_table *table, const cln_scalar *missing,
                                char *values) {
  TRY(table_check(call, table));
  REQUIRE_GIVEN(missing);
  REQUIRE_GIVEN(missing->type);
  const int width = physical_width(missing->type->physical);
  REQUIRE(width && missing->type->info.id <= CLN_DURATION, CLN_TYPE_ERROR, "%s has no fixed width",
          cln_type_name(missing->type));
  int64_t count = table->count, bytes = table->rows * width;
  if (!count || !bytes) return CLN_OK;
  REQUIRE_GIVEN(values);
  const cln_expression own = {.op = CLN_OP_COLUMN},
                       cast = {.op = CLN_OP_CAST, .operands = {&own}, .type = missing->type},
                       fill = {.op = CLN_OP_LITERAL, .literal = *missing},
                       filled = {.op = CLN_OP_COALESCE, .operands = {&cast, &fill}};
  const cln_expression **expressions = NULL;
  const cln_column **columns = NULL;
  host_transfer *transfers = NULL;
  CALL_ARRAY(call, expressions, count);
  CALL_ARRAY(call, columns, count);
  CALL_ARRAY(call, transfers, count);
  for (int64_t i = 0; i < count; i++) expressions[i] = &filled;
  const bool on_host = context_on_host(call->context);
  TRY(evaluate_each(call, &table, 1, expressions, on_host ? values : NULL, columns));
  const cln_column *joined = NULL;
  if (!on_host && bytes <= JOINED_BYTES) {
    TRY(concatenate_columns(call, columns, count, 1, &joined));
    columns = &joined;
    bytes *= count;
    count = 1;
  }
  for (int64_t i = 0; i < count; i++) {
    const char *from = (const char *)columns[i]->values + columns[i]->offset * width;
    char *to = values + i * bytes;
    transfers[i] = (host_transfer){to, from, from == to ? 0 : (size_t)bytes};
  }
  return call->backend->download(call, transfers, count);
}

cln_status cln_table_to_host(cln_context *context, const cln_table *table,
                             const cln_scalar *missing, void *values) {
  RUN_CALL(context, table_to_host(call, table, missing, values));
}
