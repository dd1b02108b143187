/* Scatter: a gather from the target and the source end to end, so it serves every type. A
 * back end may instead overwrite copies of flat columns. */
#include "ops/moves.h"

static cln_status check_scatter(call_scope *call, const cln_table *target, const cln_column *map,
                                const cln_table *source) {
  TRY(table_check(call, target));
  TRY(table_check(call, source));
  TRY(column_check(call, map));
  REQUIRE(type_is_integer(map->type), CLN_TYPE_ERROR, "a scatter map must be integers, not %s",
          cln_type_name(map->type));
  REQUIRE(source->count == target->count, CLN_INVALID_ARGUMENT,
          "the source has %lld columns, but the target has %lld", (long long)source->count,
          (long long)target->count);
  REQUIRE(source->rows == map->length || source->rows == 1 || !source->count, CLN_INVALID_ARGUMENT,
          "the source has %lld rows, but the map has %lld", (long long)source->rows,
          (long long)map->length);
  for (int64_t i = 0; i < target->count; i++) {
    const cln_type *wanted = target->columns[i]->type, *given = source->columns[i]->type;
    REQUIRE(cln_type_equal(wanted, given), CLN_TYPE_ERROR,
            "column %lld has one type in the target (%s) and another in the source (%s)",
            (long long)i, cln_type_name(wanted), cln_type_name(given));
  }
  return CLN_OK;
}

/* The row of the two tables, end to end, that each row of the result takes. */
static cln_status choose_sources(call_scope *call, int64_t target_rows, const cln_column *map,
                                 int64_t source_rows, row_map *out) {
  int64_t both = 0;
  REQUIRE(!__builtin_add_overflow(target_rows, source_rows, &both), CLN_OUT_OF_MEMORY,
          "no memory can hold the rows");
  const int32_t width = call_index_width(call, both);
  const cln_column *sources = NULL;
  TRY(column_sequence(call, index_type(width), 0, 1, target_rows, &sources));
  claim_rows_args claim = {.job.rows = map->length,
                           .map = column_view_of(map),
                           .target_rows = target_rows,
                           .source_row_bits = source_rows > 1 ? -1 : 0,
                           .sources = (void *)sources->values,
                           .width = width};
  CALL_ARRAY(call, claim.job.fault, 1);
  TRY(EACH_ROW(call, claim_rows, &claim, 1));
  TRY(call_wait(call));
  REQUIRE(*claim.job.fault < 0, CLN_OUT_OF_RANGE,
          "the index at position %lld is out of range for %lld rows", (long long)*claim.job.fault,
          (long long)target_rows);
  *out = (row_map){.indices = sources->values,
                   .rows = target_rows,
                   .source_rows = both,
                   .width = width,
                   .ascending = map->length < target_rows / 8};
  return CLN_OK;
}

static cln_status gather_from_both(call_scope *call, const cln_table *target, const cln_column *map,
                                   const cln_table *source, const cln_column **out) {
  const int64_t count = target->count;
  row_map sources;
  TRY(choose_sources(call, target->rows, map, source->rows, &sources));
  const cln_column **pairs = NULL, **joined = NULL;
  CALL_ARRAY(call, pairs, 2 * count);
  CALL_ARRAY(call, joined, count);
  for (int64_t i = 0; i < count; i++) {
    pairs[2 * i] = target->columns[i];
    pairs[2 * i + 1] = source->columns[i];
  }
  TRY(concatenate_columns(call, pairs, 2, count, joined));
  return gather_columns(call, &sources, joined, count, out);
}

static bool can_overwrite(const call_scope *call, const cln_table *target) {
  for (int64_t i = 0; i < target->count; i++) {
    const cln_type *type = target->columns[i]->type;
    if (type->has_dictionary || type->physical == PHYSICAL_NULL || type->physical > PHYSICAL_I128)
      return false;
  }
  return call->backend->move->overwrite != NULL;
}

static cln_status overwrite_copies(call_scope *call, const cln_table *target, const cln_column *map,
                                   const cln_table *source, const cln_column **out) {
  row_map places;
  TRY(check_indices(call, map, target->rows));
  TRY(map_of_column(call, map, target->rows, &places));
  for (int64_t i = 0; i < target->count; i++) {
    cln_column *copy = NULL;
    TRY(column_new_flat(call, target->columns[i]->type, target->rows, &copy));
    TRY(call->backend->move->overwrite(call, &places, target->columns[i], source->columns[i],
                                       copy));
    out[i] = copy;
  }
  return CLN_OK;
}

static cln_status scatter(call_scope *call, const cln_table *target, const cln_column *map,
                          const cln_table *source, cln_table **out) {
  TRY(check_scatter(call, target, map, source));
  const cln_column **columns = NULL;
  CALL_ARRAY(call, columns, target->count);
  TRY(can_overwrite(call, target) ? overwrite_copies(call, target, map, source, columns)
                                  : gather_from_both(call, target, map, source, columns));
  return table_result(call, target->schema, columns, target->count, target->rows, out);
}

cln_status cln_scatter(cln_context *context, const cln_table *target, const cln_column *map,
                       const cln_table *source, cln_table **out) {
  RUN_CALL(context, scatter(call, target, map, source, out));
}
