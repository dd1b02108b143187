/* Steps on the maps of a join. */
#include "ops/join.h"

cln_status pairs_new(call_scope *call, int64_t count, int32_t width, row_pairs *out) {
  enum { ALIGNED_ROWS = 64 };
  device_buffer *buffer = NULL;
  const bool plausible = count < INT64_MAX / 32;
  const int64_t side_bytes = plausible ? round_up(count, ALIGNED_ROWS) * width : 0;
  REQUIRE(plausible && call_buffer(call, SIDES * side_bytes, &buffer) == CLN_OK, CLN_OUT_OF_MEMORY,
          "the join gives %lld rows, which do not fit in memory on %s", (long long)count,
          call->context->device.label);
  *out = (row_pairs){.count = count};
  for (int side = 0; side < SIDES; side++) {
    cln_column *map = NULL;
    TRY(column_new(call, index_type(width), count, &map));
    column_set_buffer(map, BUFFER_VALUES, &buffer->header,
                      (const char *)buffer->data + side * side_bytes);
    out->maps[side] = map;
  }
  return CLN_OK;
}

static int32_t width_of(const cln_column *map) { return physical_width(map->type->physical); }

cln_status map_set_nulls(call_scope *call, const cln_column *map, int64_t missing) {
  if (!missing) return CLN_OK;
  cln_column *fresh = (cln_column *)map;
  names_row_args names = {.job.rows = map->length, .map = map->values, .width = width_of(map)};
  TRY(column_allocate(call, fresh, BUFFER_VALIDITY, bitmap_bytes(map->length), &names.job.bits));
  fresh->null_count = missing;
  return EACH_ROW(call, names_row, &names, 1);
}

static cln_status copy_map(call_scope *call, const cln_column *from, const cln_column *to) {
  const piece_job piece = {.from = from->values,
                           .to = numbers_of(to),
                           .count = from->length,
                           .kind = PIECE_INDICES,
                           .from_width = (int16_t)width_of(from),
                           .to_width = (int16_t)width_of(to)};
  return call->backend->copy_pieces(call, &piece, 1);
}

cln_status map_widen(call_scope *call, int32_t width, const cln_column **map) {
  const cln_column *narrow = *map;
  if (!narrow || width_of(narrow) == width) return CLN_OK;
  TRY(column_new_flat(call, index_type(width), narrow->length, (cln_column **)map));
  return copy_map(call, narrow, *map);
}

cln_status map_order(call_scope *call, const cln_column *map, const cln_column **out) {
  *out = NULL;
  if (!map || map->length < 2) return CLN_OK;
  int64_t falls = 0;
  const map_falls_args check = {.job = {.rows = map->length - 1, .total = &falls},
                                .map = map->values,
                                .width = width_of(map)};
  TRY(EACH_ROW(call, map_falls, &check, 1));
  TRY(call_wait(call));
  return falls ? sorted_order(call, &map, 1, NULL, false, out) : CLN_OK;
}

static cln_status copy_side(call_scope *call, const row_pairs *from, int side,
                            const cln_column *to) {
  if (from->maps[side]) return copy_map(call, from->maps[side], to);
  const sequence_args number = {
      .job.rows = from->count, .step = 1, .out = numbers_of(to), .width = width_of(to)};
  return EACH_ROW(call, sequence, &number, 1);
}

cln_status pairs_append(call_scope *call, const row_mask *masks, const int64_t *counts,
                        int32_t width, row_pairs *pairs) {
  if (!counts[PROBE] && !counts[BUILD]) return CLN_OK;
  row_pairs all;
  TRY(pairs_new(call, pairs->count + counts[PROBE] + counts[BUILD], width, &all));
  int64_t at = pairs->count, *listed = NULL;
  CALL_ARRAY(call, listed, 1);
  for (int side = 0; side < SIDES; at += counts[side++]) {
    char *own = numbers_of(all.maps[side]), *other = numbers_of(all.maps[!side]);
    TRY(copy_side(call, pairs, side, all.maps[side]));
    all.missing[side] = pairs->missing[side] + counts[!side];
    if (!counts[side]) continue;
    TRY(call->backend->select(call, &masks[side], own + at * width, width, listed));
    TRY(call->backend->fill(call, other + at * width, 0xFF, (size_t)(counts[side] * width)));
  }
  *pairs = all;
  return CLN_OK;
}

cln_status pairs_filter(call_scope *call, const row_pairs *pairs, const uint8_t *kept,
                        cln_range places, const row_pairs *out) {
  const int32_t width = width_of(out->maps[PROBE]);
  take_job jobs[SIDES];
  for (int side = 0; side < SIDES; side++)
    jobs[side] = (take_job){.values = numbers_of(pairs->maps[side]),
                            .out = (char *)numbers_of(out->maps[side]) + places.begin * width,
                            .width = width,
                            .kind = pairs->maps[side] ? TAKE_VALUES : TAKE_ROWS};
  const row_map map = {.mask = &(row_mask){.bits = kept, .rows = pairs->count},
                       .rows = places.end - places.begin,
                       .source_rows = pairs->count,
                       .ascending = true};
  return call->backend->take(call, &(take_batch){map, jobs, SIDES}, 1);
}

cln_status pairs_sort(call_scope *call, int side, row_pairs *pairs) {
  const cln_column *order = NULL, *sorted[SIDES] = {NULL};
  TRY(map_order(call, pairs->maps[side], &order));
  if (!order) return CLN_OK;
  const cln_column *const sources[] = {pairs->maps[side], pairs->maps[!side]};
  row_map map;
  TRY(map_of_column(call, order, pairs->count, &map));
  TRY(gather_columns(call, &map, sources, sources[1] ? 2 : 1, sorted));
  pairs->maps[side] = sorted[0];
  pairs->maps[!side] = sources[1] ? sorted[1] : order;
  return map_widen(call, width_of(sorted[0]), &pairs->maps[!side]);
}
