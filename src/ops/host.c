/* Flat columns and tables, to and from plain arrays in host memory. */
#include <math.h>

#include "ops/expression.h"

/* Up to this length, a launch that joins or parts columns costs a GPU less than a transfer for
 * each. */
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

/* ---- Tables ---- */

static cln_status check_missing(const cln_scalar *missing) {
  REQUIRE_GIVEN(missing);
  REQUIRE_GIVEN(missing->type);
  REQUIRE(physical_width(missing->type->physical) && missing->type->info.id <= CLN_DURATION,
          CLN_TYPE_ERROR, "%s has no fixed width", cln_type_name(missing->type));
  return CLN_OK;
}

static cln_status evaluate_on_all(call_scope *call, const cln_table *table,
                                  const cln_expression *expression, void *destination,
                                  const cln_column ***out) {
  const cln_expression **expressions = NULL;
  CALL_ARRAY(call, expressions, table->count);
  CALL_ARRAY(call, *out, table->count);
  for (int64_t i = 0; i < table->count; i++) expressions[i] = expression;
  return evaluate_each(call, &table, 1, expressions, destination, *out);
}

static cln_status table_to_host(call_scope *call, const cln_table *table, const cln_scalar *missing,
                                char *values) {
  TRY(table_check(call, table));
  TRY(check_missing(missing));
  const int width = physical_width(missing->type->physical);
  int64_t count = table->count, bytes = table->rows * width;
  if (!count || !bytes) return CLN_OK;
  REQUIRE_GIVEN(values);
  const cln_expression own = {.op = CLN_OP_COLUMN},
                       cast = {.op = CLN_OP_CAST, .operands = {&own}, .type = missing->type},
                       fill = {.op = CLN_OP_LITERAL, .literal = *missing},
                       filled = {.op = CLN_OP_COALESCE, .operands = {&cast, &fill}};
  const cln_column **columns = NULL;
  host_transfer *transfers = NULL;
  CALL_ARRAY(call, transfers, count);
  const bool on_host = context_on_host(call->context);
  TRY(evaluate_on_all(call, table, &filled, on_host ? values : NULL, &columns));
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

static cln_status copy_rows(call_scope *call, const cln_table *table, const char *from,
                            int32_t width) {
  const int64_t count = ceil_div(table->count, DEALT_COLUMNS);
  deal_args *jobs = NULL;
  CALL_ARRAY(call, jobs, count);
  for (int64_t i = 0; i < count; i++)
    jobs[i] = (deal_args){.job.rows = table->rows,
                          .from = from + i * DEALT_COLUMNS * width,
                          .step = table->count,
                          .width = width};
  for (int64_t i = 0; i < table->count; i++)
    jobs[i / DEALT_COLUMNS].out[i % DEALT_COLUMNS] = (void *)table->columns[i]->values;
  return EACH_ROW(call, deal, jobs, count);
}

static cln_status copy_columns(call_scope *call, const cln_table *table, const char *from,
                               int32_t width) {
  const int64_t bytes = table->rows * width;
  piece_job *pieces = NULL;
  CALL_ARRAY(call, pieces, table->count);
  for (int64_t i = 0; i < table->count; i++)
    pieces[i] = (piece_job){.kind = PIECE_BYTES,
                            .from = from,
                            .from_at = i * bytes,
                            .to = (void *)table->columns[i]->values,
                            .count = bytes};
  return call->backend->copy_pieces(call, pieces, table->count);
}

/* Fills new columns from a host array of `bytes` bytes that holds them all. */
static cln_status upload_values(call_scope *call, const cln_table *table, bool by_row,
                                const void *values, int64_t bytes) {
  const int64_t rows = table->rows, count = table->count, each = bytes / count;
  const bool on_host = context_on_host(call->context);
  if (count == 1 || (!by_row && (on_host || each > JOINED_BYTES))) {
    host_transfer *transfers = NULL;
    CALL_ARRAY(call, transfers, count);
    for (int64_t i = 0; i < count; i++)
      transfers[i] = (host_transfer){(void *)table->columns[i]->values,
                                     (const char *)values + i * each, (size_t)each};
    return call->backend->upload(call, transfers, count);
  }
  if (!on_host) {
    host_transfer whole = {NULL, values, (size_t)bytes};
    TRY(call_memory(call, bytes, 1, (void *)&whole.to));
    TRY(call->backend->upload(call, &whole, 1));
    values = whole.to;
  }
  return (by_row ? copy_rows : copy_columns)(call, table, values, (int32_t)(each / rows));
}

/* Gives new columns the test of their values as a mask. */
static cln_status mark_missing(call_scope *call, const cln_table *table,
                               const cln_scalar *missing) {
  const bool is_nan = is_float(missing->type->physical) && isnan(missing->value.f64);
  const cln_expression own = {.op = CLN_OP_COLUMN},
                       mark = {.op = CLN_OP_LITERAL, .literal = *missing},
                       present = {.op = is_nan ? CLN_OP_EQUAL : CLN_OP_NOT_EQUAL,
                                  .operands = {&own, is_nan ? &own : &mark},
                                  .missing_is_false = true};
  const cln_column **tests = NULL;
  row_mask *masks = NULL;
  const int64_t *valid = NULL;
  TRY(evaluate_on_all(call, table, &present, NULL, &tests));
  CALL_ARRAY(call, masks, table->count);
  for (int64_t i = 0; i < table->count; i++)
    masks[i] = (row_mask){.bits = tests[i]->values, .rows = table->rows};
  TRY(call->backend->count_bits(call, masks, table->count, NULL, 0, &valid));
  TRY(call_wait(call));
  for (int64_t i = 0; i < table->count; i++) {
    cln_column *column = (cln_column *)table->columns[i];
    column->null_count = table->rows - valid[i];
    if (column->null_count)
      column_set_buffer(column, BUFFER_VALIDITY, tests[i]->store->buffers[BUFFER_VALUES],
                        tests[i]->values);
  }
  return CLN_OK;
}

static cln_status table_from_host(call_scope *call, const cln_scalar *missing, int64_t rows,
                                  int64_t count, bool by_row, const void *values, cln_table **out) {
  TRY(check_missing(missing));
  REQUIRE(rows >= 0 && count >= 0, CLN_INVALID_ARGUMENT, "a table's size is negative");
  REQUIRE(count <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED, "a table has more than %d columns",
          CLN_MAX_COLUMNS);
  cln_column **columns = NULL;
  const cln_table *table = NULL;
  CALL_ARRAY(call, columns, count);
  for (int64_t i = 0; i < count; i++) TRY(column_new_flat(call, missing->type, rows, &columns[i]));
  TRY(table_make(call, NULL, (const cln_column **)columns, count, rows, &table));
  if (rows && count) {
    REQUIRE_GIVEN(values);
    const int64_t bytes = rows * count * physical_width(missing->type->physical);
    TRY(upload_values(call, table, by_row, values, bytes));
    if (missing->valid) TRY(mark_missing(call, table, missing));
  }
  return call_result(call, &table->header, table, out);
}

cln_status cln_table_from_host(cln_context *context, const cln_scalar *missing, int64_t rows,
                               int64_t count, bool by_row, const void *values, cln_table **out) {
  RUN_CALL(context, table_from_host(call, missing, rows, count, by_row, values, out));
}
