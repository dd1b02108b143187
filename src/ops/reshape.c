/* Grids of row numbers, and indicator columns. */
#include "ops/ops.h"
#include "reshape_backend.h"

#define MOST_GRID_ROWS (1LL << 50)

static cln_status grid_sequence(call_scope *call, cln_grid grid, cln_column **out) {
  REQUIRE(grid.outer >= 0 && grid.inner >= 0, CLN_INVALID_ARGUMENT, "a grid's size is negative");
  REQUIRE((int128)grid.outer * grid.inner < MOST_GRID_ROWS, CLN_NOT_SUPPORTED,
          "a grid of %lld by %lld is too large", (long long)grid.outer, (long long)grid.inner);
  const uint128 reach = magnitude_of(grid.start) +
                        magnitude_of((int128)max_i64(grid.outer - 1, 0) * grid.outer_step) +
                        magnitude_of((int128)max_i64(grid.inner - 1, 0) * grid.inner_step);
  REQUIRE(reach <= INT64_MAX, CLN_OVERFLOW, "a grid's numbers do not fit int64");
  const int32_t width = call_index_width(call, (int64_t)reach);
  cln_column *result = NULL;
  TRY(column_new_flat(call, index_type(width), grid.outer * grid.inner, &result));
  const grid_numbers_args args = {.job.rows = result->length,
                                  .out = (void *)result->values,
                                  .inner = grid.inner,
                                  .start = grid.start,
                                  .outer_step = grid.outer_step,
                                  .inner_step = grid.inner_step,
                                  .per_inner = 1 / (double)max_i64(grid.inner, 1),
                                  .width = width};
  TRY(EACH_ROW(call, grid_numbers, &args, 1));
  return column_result(call, result, out);
}

cln_status cln_grid_sequence(cln_context *context, cln_grid grid, cln_column **out) {
  RUN_CALL(context, grid_sequence(call, grid, out));
}

static cln_status count_indicators(const cln_table *codes, const cln_range *ranges, int64_t *out) {
  *out = 0;
  for (int64_t i = 0; i < codes->count; i++) {
    REQUIRE(type_is_integer(codes->columns[i]->type), CLN_TYPE_ERROR,
            "codes must be integers, not %s", cln_type_name(codes->columns[i]->type));
    REQUIRE(ranges && ranges[i].begin >= 0 && ranges[i].begin <= ranges[i].end,
            CLN_INVALID_ARGUMENT, "column %lld has no range of codes", (long long)i);
    REQUIRE(ranges[i].end - ranges[i].begin <= CLN_MAX_COLUMNS - *out, CLN_NOT_SUPPORTED,
            "more than %d indicator columns are not supported", CLN_MAX_COLUMNS);
    *out += ranges[i].end - ranges[i].begin;
  }
  return CLN_OK;
}

/* The columns share one buffer, so that one fill clears them all. */
static cln_status one_hot(call_scope *call, const cln_table *codes, const cln_range *ranges,
                          const cln_type *type, cln_table **out) {
  TRY(table_check(call, codes));
  REQUIRE_GIVEN(type);
  REQUIRE(type_between(type, CLN_BOOL, CLN_FLOAT64), CLN_TYPE_ERROR,
          "indicators cannot have the type %s", cln_type_name(type));
  int64_t count = 0, bytes = 0;
  TRY(count_indicators(codes, ranges, &count));
  const int64_t words = ceil_div(codes->rows, 64);
  const int64_t stride = round_up(words * max_i64(8, 64L * physical_width(type->physical)), 64);
  REQUIRE(!__builtin_mul_overflow(count, stride, &bytes), CLN_OUT_OF_MEMORY,
          "the indicator columns are too large");
  device_buffer *buffer = NULL;
  TRY(call_buffer(call, bytes, &buffer));
  TRY(call->backend->fill(call, buffer->data, 0, (size_t)bytes));

  const cln_column **columns = NULL;
  CALL_ARRAY(call, columns, count);
  for (int64_t i = 0; i < count; i++) {
    cln_column *column = NULL;
    TRY(column_new(call, type, codes->rows, &column));
    column_set_buffer(column, BUFFER_VALUES, &buffer->header, (char *)buffer->data + i * stride);
    columns[i] = column;
  }
  one_hot_args *jobs = NULL;
  CALL_ARRAY(call, jobs, codes->count);
  for (int64_t i = 0, first = 0; i < codes->count; first += jobs[i++].code_count)
    jobs[i] = (one_hot_args){.job.rows = words,
                             .codes = column_view_of(codes->columns[i]),
                             .out = (uint8_t *)buffer->data + first * stride,
                             .code_rows = codes->rows,
                             .stride = stride,
                             .first_code = ranges[i].begin,
                             .code_count = ranges[i].end - ranges[i].begin,
                             .physical = (int32_t)type->physical};
  TRY(EACH_ROW(call, one_hot, jobs, codes->count));
  return table_result(call, NULL, columns, count, codes->rows, out);
}

cln_status cln_one_hot(cln_context *context, const cln_table *codes, const cln_range *ranges,
                       const cln_type *type, cln_table **out) {
  RUN_CALL(context, one_hot(call, codes, ranges, type, out));
}
