/* Filters strings straight from their mask, with no list of rows, starts or lengths. Each tile is
 * measured, and then writes its offsets and bytes after those of the tiles before it. */
#include "cpu/moves.h"
#include "cpu/parallel.h"

enum { SHORT_STRING = 32, LONGER_STRING = 96, ROWS_PER_CALL = 5 };

typedef struct string_filter {
  row_mask mask;
  column_view source, out;
  int64_t *rows, *bytes; /* Of each tile, and then of all those before it. */
} string_filter;

ROW_FN void measure_rows(const string_filter work, int width, cpu_tile tile) {
  const void *offsets = (const char *)work.source.offsets + work.source.offset * width;
  int64_t rows = 0, bytes = 0;
  for (int64_t first = tile.begin; first < tile.end; first += 64) {
    const uint64_t chosen = mask_word(&work.mask, first / 64);
    const int64_t count = min_i64(64, tile.end - first);
    rows += count_ones(chosen);
    for (int64_t i = 0; i < count; i++)
      bytes += (load_index(offsets, width, first + i + 1) - load_index(offsets, width, first + i)) &
               -(int64_t)has_bit(chosen, i);
  }
  work.rows[tile.index] = rows, work.bytes[tile.index] = bytes;
}

CPU_CLONES static void measure_tile(const void *shared, cpu_tile tile) {
  const string_filter *work = shared;
  if (work->source.offset_width == 4)
    measure_rows(*work, 4, tile);
  else
    measure_rows(*work, 8, tile);
}

/* Copies each run of neighbouring rows at once. */
ROW_FN void copy_runs(const column_view *source, int64_t first, uint64_t chosen, uint8_t *out) {
  uint64_t starts = chosen & ~(chosen << 1), ends = chosen & ~(chosen >> 1);
  for (; starts; starts &= starts - 1, ends &= ends - 1) {
    const int64_t start = view_start(source, first + trailing_zeros(starts)),
                  size = view_start(source, first + trailing_zeros(ends) + 1) - start;
    memcpy(out, (const uint8_t *)source->values + start, (size_t)size);
    out += size;
  }
}

/* Most rows are copied at the fixed size `usual`, which needs no call. Later rows overwrite the
 * excess. */
ROW_FN void copy_rows(string_filter work, int in_width, int out_width, int64_t usual,
                      cpu_tile tile) {
  column_view source = work.source;
  source.physical = PHYSICAL_BYTES, source.offset_width = (uint8_t)in_width;
  uint8_t *out = (uint8_t *)work.out.values;
  int64_t row = work.rows[tile.index], at = work.bytes[tile.index];
  const int64_t last_out = work.bytes[tile.index + 1] - usual, last_in = source.span_end - usual;
  for (int64_t first = tile.begin; first < tile.end; first += 64) {
    const uint64_t chosen = mask_word(&work.mask, first / 64);
    const int64_t begin = view_start(&source, first),
                  end = view_start(&source, min_i64(first + 64, tile.end));
    const bool by_runs =
        ROWS_PER_CALL * count_ones(chosen & ~(chosen << 1)) <= count_ones(chosen) ||
        end > last_in || at + end - begin > last_out;
    if (by_runs) copy_runs(&source, first, chosen, out + at);
    for (uint64_t left = chosen; left; left &= left - 1) {
      const byte_span span = view_bytes(&source, first + trailing_zeros(left));
      if (!by_runs && span.size <= usual) {
        __builtin_prefetch(span.data + BYTES_AHEAD);
        memcpy(out + at, span.data, (size_t)usual);
      } else if (!by_runs) {
        memcpy(out + at, span.data, (size_t)span.size);
      }
      at += span.size;
      store_integer((void *)work.out.offsets, out_width, ++row, (uint64_t)at);
    }
  }
}

CPU_CLONES static void copy_tile(const void *shared, cpu_tile tile) {
  const string_filter *work = shared;
  const int64_t bytes = view_start(&work->source, tile.end) - view_start(&work->source, tile.begin);
  if (work->source.offset_width != 4 || work->out.offset_width != 4)
    copy_rows(*work, work->source.offset_width, work->out.offset_width == 4 ? 4 : 8, SHORT_STRING,
              tile);
  else if (bytes > (tile.end - tile.begin) * SHORT_STRING * 2 / 3)
    copy_rows(*work, 4, 4, LONGER_STRING, tile);
  else
    copy_rows(*work, 4, 4, SHORT_STRING, tile);
}

cln_status cpu_filter_strings(call_scope *call, const row_mask *mask, const cln_column *source,
                              cln_column *out) {
  const int64_t usual_size = (source->span_end - source->span_begin) / max_i64(1, mask->rows),
                size = cpu_tile_size(call, round_up(2L * TILE_BYTES / (usual_size + 16) + 1, 64)),
                tiles = ceil_div(mask->rows, size);
  string_filter work = {.mask = *mask, .source = column_view_of(source)};
  CALL_ARRAY(call, work.rows, tiles);
  CALL_ARRAY(call, work.bytes, tiles + 1);
  cpu_for_tiles(call, mask->rows, size, measure_tile, &work);
  cpu_counts_to_starts(work.rows, tiles);
  TRY(column_allocate_offsets(call, out, cpu_counts_to_starts(work.bytes, tiles + 1)));
  TRY(column_allocate(call, out, BUFFER_VALUES, out->span_end, NULL));
  work.out = column_view_of(out);
  store_integer((void *)out->offsets, out->offset_width, 0, 0);
  cpu_for_tiles(call, mask->rows, size, copy_tile, &work);
  return CLN_OK;
}
