/* Flat columns, to and from plain arrays in host memory. */
#include "ops/ops.h"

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
