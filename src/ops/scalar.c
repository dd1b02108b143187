/* Single values, in and out of columns. */
#include <stdlib.h>

#include "ops/ops.h"

/* A value as it lies in a column's buffer. */
typedef struct stored_value {
  _Alignas(16) uint8_t bytes[16];
} stored_value;

static cln_status store_scalar(const cln_scalar *scalar, stored_value *out) {
  const physical_type physical = scalar->type->physical;
  if (physical == PHYSICAL_BIT) {
    out->bytes[0] = scalar->value.boolean ? 0xFF : 0;
  } else if (physical == PHYSICAL_F32) {
    const float narrow = (float)scalar->value.f64;
    memcpy(out->bytes, &narrow, sizeof narrow);
  } else {
    const int128 value = is_signed(physical) ? (int128)scalar->value.i64 : scalar->value.u64;
    REQUIRE(!is_integer(physical) || wide_fits(value, physical), CLN_OVERFLOW,
            "a scalar does not fit its type, %s", cln_type_name(scalar->type));
    memcpy(out->bytes, &scalar->value, (size_t)physical_width(physical));
  }
  return CLN_OK;
}

static cln_status one_string(call_scope *call, const cln_scalar *scalar, cln_column **out) {
  const int64_t size = scalar->value.bytes.size;
  REQUIRE(size == 0 || (size > 0 && scalar->value.bytes.data), CLN_INVALID_ARGUMENT,
          "a scalar's bytes are NULL, or their size is negative");
  TRY(column_new(call, scalar->type, 1, out));
  cln_column *column = *out;
  TRY(column_allocate_offsets(call, column, size));
  TRY(column_allocate(call, column, BUFFER_VALUES, size, NULL));
  stored_value offsets = {0};
  const size_t width = (size_t)column->offset_width;
  memcpy(offsets.bytes + width, &size, width);
  const host_transfer transfers[] = {
      {(void *)column->offsets, offsets.bytes, 2 * width},
      {(void *)column->values, scalar->value.bytes.data, (size_t)size}};
  return call->backend->upload(call, transfers, size ? 2 : 1);
}

static cln_status one_value(call_scope *call, const cln_scalar *scalar, cln_column **out) {
  TRY(column_new_flat(call, scalar->type, 1, out));
  const host_transfer transfer = {(void *)(*out)->values, &scalar->value,
                                  sizeof scalar->value.i128};
  return call->backend->upload(call, &transfer, 1);
}

/* Strings and decimal128 are too wide for a sequence, so their one row is gathered. */
static cln_status repeat_wide(call_scope *call, const cln_scalar *scalar, int64_t length,
                              const cln_column **out) {
  cln_column *single = NULL;
  TRY(type_has_offsets(scalar->type) ? one_string(call, scalar, &single)
                                     : one_value(call, scalar, &single));
  *out = single;
  if (length == 1) return CLN_OK;
  row_map map = {.rows = length, .source_rows = 1, .width = 4, .ascending = true};
  TRY(call_zeroed_memory(call, length, sizeof(int32_t), (void *)&map.indices));
  return gather_columns(call, &map, (const cln_column *const *)&single, 1, out);
}

cln_status column_from_scalar(call_scope *call, const cln_scalar *scalar, int64_t length,
                              const cln_column **out) {
  REQUIRE_GIVEN(scalar);
  REQUIRE_GIVEN(scalar->type);
  REQUIRE(length >= 0, CLN_INVALID_ARGUMENT, "a length is negative");
  const cln_type *type = scalar->type;
  if (!scalar->valid || type_is(type, CLN_NULL)) return column_of_nulls(call, type, length, out);
  REQUIRE(type->info.id <= CLN_BINARY, CLN_TYPE_ERROR, "a scalar cannot hold a %s",
          cln_type_name(type));
  if (!fits_word(type->physical)) return repeat_wide(call, scalar, length, out);
  stored_value value = {0};
  TRY(store_scalar(scalar, &value));
  if (type->physical != PHYSICAL_BIT) {
    int64_t word = 0;
    memcpy(&word, value.bytes, sizeof word);
    return column_sequence(call, type, word, 0, length, out);
  }
  cln_column *column = NULL;
  TRY(column_new_flat(call, type, length, &column));
  *out = column;
  return call->backend->fill(call, (void *)column->values, value.bytes[0],
                             (size_t)round_up(bitmap_bytes(length), 8));
}

cln_status column_sequence(call_scope *call, const cln_type *type, int64_t start, int64_t step,
                           int64_t length, const cln_column **out) {
  cln_column *column = NULL;
  TRY(column_new_flat(call, type, length, &column));
  *out = column;
  const sequence_args args = {.job.rows = length,
                              .start = (uint64_t)start,
                              .step = (uint64_t)step,
                              .out = (void *)column->values,
                              .width = physical_width(type->physical)};
  return EACH_ROW(call, sequence, &args, 1);
}

/* The bytes that hold element `at`, or a string's two offsets. */
static host_transfer value_transfer(const cln_column *column, int64_t at, void *to) {
  if (type_has_offsets(column->type))
    return (host_transfer){to, (const char *)column->offsets + at * column->offset_width,
                           2 * (size_t)column->offset_width};
  if (column->type->physical == PHYSICAL_BIT)
    return (host_transfer){to, (const char *)column->values + at / 8, 1};
  const int width = physical_width(column->type->physical);
  return (host_transfer){to, (const char *)column->values + at * width, (size_t)width};
}

/* A row's bytes, as they come from the device. */
typedef struct arrival {
  stored_value value;
  uint8_t validity;
} arrival;

typedef struct download_round {
  host_transfer *transfers;
  int64_t count;
} download_round;

static bool may_hold_value(const cln_column *column) {
  return column && column->null_count < column->length;
}

/* Fills in `out`, or queues a string's bytes, or moves `place` on to a dictionary's key. */
static cln_status take_arrival(call_scope *call, const arrival *arrived, column_row *place,
                               download_round *next, cln_scalar *out) {
  const cln_column *column = place->column;
  const physical_type physical = column->type->physical;
  const int64_t bit = (column->offset + place->row) % 8;
  const stored_value *value = &arrived->value;
  place->column = NULL;
  if (column->null_count && !bit_at(&arrived->validity, bit)) return CLN_OK;
  if (type_is(column->type, CLN_DICTIONARY)) {
    *place = (column_row){column->children[0], (int64_t)load_word(value, physical, 0)};
    return CLN_OK;
  }
  out->valid = true;
  if (physical == PHYSICAL_BYTES) {
    const int64_t start = load_index(value, column->offset_width, 0);
    const int64_t size = load_index(value, column->offset_width, 1) - start;
    char *data = NULL;
    CALL_ARRAY(call, data, size + 1);
    out->value.bytes.data = data;
    out->value.bytes.size = size;
    if (size)
      CALL_PUSH(call, next->transfers, next->count,
                (host_transfer){data, (const char *)column->values + start, (size_t)size});
  } else if (physical == PHYSICAL_BIT) {
    out->value.boolean = bit_at(value->bytes, bit);
  } else if (physical == PHYSICAL_I128) {
    memcpy(out->value.i128, value->bytes, sizeof out->value.i128);
  } else {
    out->value.u64 = load_word(value, physical, 0);
  }
  return CLN_OK;
}

static cln_status request_row(call_scope *call, column_row place, arrival *to,
                              download_round *next) {
  const cln_column *column = place.column;
  const int64_t at = column->offset + place.row;
  CALL_PUSH(call, next->transfers, next->count, value_transfer(column, at, &to->value));
  if (column->null_count)
    CALL_PUSH(call, next->transfers, next->count,
              (host_transfer){&to->validity, column->validity + at / 8, 1});
  return CLN_OK;
}

cln_status read_scalars(call_scope *call, column_row *places, int64_t count, cln_scalar *out) {
  arrival *arrivals = NULL;
  CALL_ARRAY(call, arrivals, count);
  for (int64_t i = 0; i < count; i++) {
    if (!places[i].column) continue;
    const cln_type *type = type_of_values(places[i].column->type);
    REQUIRE(!type_is_nested(type), CLN_TYPE_ERROR, "a scalar cannot hold a %s",
            cln_type_name(type));
    out[i] = (cln_scalar){.type = type};
  }
  TRY(call_wait(call));
  for (download_round next = {0};;) {
    for (int64_t i = 0; i < count; i++)
      if (may_hold_value(places[i].column)) TRY(request_row(call, places[i], &arrivals[i], &next));
    if (!next.count) return CLN_OK;
    TRY(call->backend->download(call, next.transfers, next.count));
    next = (download_round){0};
    for (int64_t i = 0; i < count; i++)
      if (may_hold_value(places[i].column))
        TRY(take_arrival(call, &arrivals[i], &places[i], &next, &out[i]));
  }
}

static bool has_bytes(const cln_scalar *scalar) {
  return scalar->valid && scalar->type && scalar->type->physical == PHYSICAL_BYTES;
}

void cln_scalar_clear(cln_scalar *scalar) {
  if (!scalar) return;
  if (has_bytes(scalar)) free((void *)scalar->value.bytes.data);
  cln_type_release((cln_type *)scalar->type);
  *scalar = (cln_scalar){0};
}

static bool own_scalar(call_scope *call, const cln_scalar *borrowed, cln_scalar *out) {
  *out = *borrowed;
  if (has_bytes(borrowed)) {
    const size_t size = (size_t)borrowed->value.bytes.size;
    char *data = context_fails_allocation(call->context) ? NULL : malloc(size + 1);
    if (!data) return false;
    if (size) memcpy(data, borrowed->value.bytes.data, size);
    data[size] = '\0';
    out->value.bytes.data = data;
  }
  cln_type_retain(out->type);
  return true;
}

cln_status scalars_result(call_scope *call, const cln_scalar *scalars, int64_t count,
                          cln_scalar *out) {
  if (count == 0) return CLN_OK;
  REQUIRE_GIVEN(out);
  TRY(call_wait(call));
  cln_scalar *owned = NULL;
  CALL_ARRAY(call, owned, count);
  for (int64_t i = 0; i < count; i++) {
    if (own_scalar(call, &scalars[i], &owned[i])) continue;
    while (i > 0) cln_scalar_clear(&owned[--i]);
    return FAIL(CLN_OUT_OF_MEMORY, "out of host memory for a string");
  }
  memcpy(out, owned, (size_t)count * sizeof *out);
  return CLN_OK;
}

static cln_status repeat_scalar(call_scope *call, const cln_scalar *scalar, int64_t length,
                                cln_column **out) {
  const cln_column *column = NULL;
  TRY(column_from_scalar(call, scalar, length, &column));
  return column_result(call, column, out);
}

cln_status cln_column_from_scalar(cln_context *context, const cln_scalar *scalar, int64_t length,
                                  cln_column **out) {
  RUN_CALL(context, repeat_scalar(call, scalar, length, out));
}

static cln_status checked_sequence(call_scope *call, int64_t start, int64_t step, int64_t length,
                                   cln_column **out) {
  REQUIRE(length <= 0 || wide_fits(start + (int128)step * (length - 1), PHYSICAL_I64), CLN_OVERFLOW,
          "the sequence passes the range of int64");
  const cln_column *column = NULL;
  TRY(column_sequence(call, cln_type_of(CLN_INT64), start, step, length, &column));
  return column_result(call, column, out);
}

cln_status cln_sequence(cln_context *context, int64_t start, int64_t step, int64_t length,
                        cln_column **out) {
  RUN_CALL(context, checked_sequence(call, start, step, length, out));
}

static cln_status get_value(call_scope *call, const cln_column *column, int64_t row,
                            cln_scalar *out) {
  TRY(column_check(call, column));
  REQUIRE(row >= 0 && row < column->length, CLN_OUT_OF_RANGE,
          "there is no row %lld in a column of %lld", (long long)row, (long long)column->length);
  cln_scalar scalar;
  TRY(read_scalars(call, &(column_row){column, row}, 1, &scalar));
  return scalars_result(call, &scalar, 1, out);
}

cln_status cln_column_get(cln_context *context, const cln_column *column, int64_t row,
                          cln_scalar *out) {
  RUN_CALL(context, get_value(call, column, row, out));
}
