/* Steps on the maps of a join. */
#include "ops/join.h"
#include "ops/order.h"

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

static cln_status copy_numbers(call_scope *call, const void *from, int32_t width, int64_t count,
                               const cln_column *to) {
  const piece_job piece = {.from = from,
                           .to = numbers_of(to),
                           .count = count,
                           .kind = PIECE_INDICES,
                           .from_width = (int16_t)width,
                           .to_width = (int16_t)width_of(to)};
  return call->backend->copy_pieces(call, &piece, 1);
}

static cln_status copy_map(call_scope *call, const cln_column *from, const cln_column *to) {
  return copy_numbers(call, from->values, width_of(from), from->length, to);
}

cln_status map_widen(call_scope *call, int32_t width, const cln_column **map) {
  const cln_column *narrow = *map;
  if (!narrow || width_of(narrow) == width) return CLN_OK;
  TRY(column_new_flat(call, index_type(width), narrow->length, (cln_column **)map));
  return copy_map(call, narrow, *map);
}

/* The sort gives the sorted words back, which spares a gather. */
static cln_status sort_as_words(call_scope *call, int64_t limit, const cln_column **map,
                                const cln_column **order) {
  const cln_column *source = *map;
  const int64_t rows = source->length, present = rows - source->null_count;
  const int32_t width = width_of(source);
  map_word_args words = {.job.rows = rows, .map = source->values, .limit = limit, .width = width};
  TRY(call_memory(call, rows, sizeof *words.out, &words.out));
  TRY(EACH_ROW(call, map_word, &words, 1));
  uint64_t *sorted = NULL;
  sort_job job = {.source = {.values = words.out, .physical = PHYSICAL_U64},
                  .rows = rows,
                  .words = &sorted,
                  .width = call_index_width(call, rows),
                  .consumes = true};
  TRY(column_new_flat(call, index_type(job.width), rows, (cln_column **)order));
  job.order = numbers_of(*order);
  TRY(call->backend->order->sort_words(call, &job));
  TRY(column_new_flat(call, source->type, rows, (cln_column **)map));
  TRY(copy_numbers(call, sorted, 8, present, *map));
  call_free(call, sorted);
  TRY(call->backend->fill(call, (char *)numbers_of(*map) + present * width, 0xFF,
                          (size_t)(source->null_count * width)));
  return map_set_nulls(call, *map, source->null_count);
}

cln_status map_sort(call_scope *call, int64_t limit, const cln_column **map,
                    const cln_column **order) {
  const cln_column *source = *map;
  *order = NULL;
  if (!source || source->length < 2) return CLN_OK;
  int64_t falls = 0;
  const map_falls_args check = {.job = {.rows = source->length - 1, .total = &falls},
                                .map = source->values,
                                .width = width_of(source)};
  TRY(EACH_ROW(call, map_falls, &check, 1));
  TRY(call_wait(call));
  if (!falls) return CLN_OK;
  if (source->length > few_rows(call)) return sort_as_words(call, limit, map, order);
  TRY(sorted_order(call, &source, 1, NULL, false, order));
  return gather_rows(call, *order, source->length, &source, 1, map);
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

cln_status pairs_sort(call_scope *call, int side, int64_t side_rows, row_pairs *pairs) {
  const cln_column *order = NULL, *other = pairs->maps[!side];
  TRY(map_sort(call, side_rows, &pairs->maps[side], &order));
  if (!order) return CLN_OK;
  if (other) return gather_rows(call, order, pairs->count, &other, 1, &pairs->maps[!side]);
  pairs->maps[!side] = order;
  return map_widen(call, width_of(pairs->maps[side]), &pairs->maps[!side]);
}
