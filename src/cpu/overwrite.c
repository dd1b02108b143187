/* Scatters into a flat column. Each thread copies a stretch of the target, and then walks the whole
 * map for the places that lie in it. So the last of repeated places wins, with no atomics. */
#include "cpu/moves.h"
#include "cpu/select.h"

typedef struct overwrite_work {
  row_map places;
  column_view target, source;
  int64_t source_row_bits; /* 0 for a source of one row, else all ones. */
  void *values;
  uint64_t *validity; /* May be NULL. */
  int64_t *null_count;
} overwrite_work;

ROW_FN void copy_bitmap(const uint8_t *from, int64_t offset, cpu_tile share, uint64_t *to) {
  for (int64_t row = share.begin; row < share.end; row += 64)
    to[row / 64] = load_bits(from, offset + row, offset + share.end);
}

ROW_FN void put_bit(uint64_t *bits, uint64_t place, bool set) {
  bits[place / 64] = (bits[place / 64] & ~(1ULL << place % 64)) | (uint64_t)set << place % 64;
}

/* `width` is 0 for booleans. */
ROW_FN void overwrite_as(const overwrite_work work, int64_t width, cpu_tile share) {
  const char *source = (const char *)work.source.values + work.source.offset * width;
  for (int64_t first = 0; first < work.places.rows; first += 64) {
    uint64_t own = 0;
    for (int64_t i = 0; i < min_i64(64, work.places.rows - first); i++) {
      const int64_t place = load_index(work.places.indices, work.places.width, first + i);
      own |= bit_if((place >= share.begin) & (place < share.end), i);
    }
    for (; own; own &= own - 1) {
      const int64_t at = first + trailing_zeros(own), row = at & work.source_row_bits,
                    place = load_index(work.places.indices, work.places.width, at);
      if (width)
        memcpy((char *)work.values + place * width, source + row * width, (size_t)width);
      else
        put_bit(work.values, (uint64_t)place, bit_at(work.source.values, work.source.offset + row));
      if (work.validity) put_bit(work.validity, (uint64_t)place, view_valid(&work.source, row));
    }
  }
}

CPU_CLONES static void overwrite_share(const void *shared, cpu_tile share) {
  const overwrite_work *work = shared;
  const column_view *target = &work->target;
  const int64_t width = physical_width(target->physical), rows = share.end - share.begin;
  if (work->validity) copy_bitmap(target->validity, target->offset, share, work->validity);
  if (width)
    memcpy((char *)work->values + share.begin * width,
           (const char *)target->values + (target->offset + share.begin) * width,
           (size_t)(rows * width));
  else
    copy_bitmap(target->values, target->offset, share, work->values);
  switch (width) {
  case 0: overwrite_as(*work, 0, share); break;
  case 1: overwrite_as(*work, 1, share); break;
  case 2: overwrite_as(*work, 2, share); break;
  case 4: overwrite_as(*work, 4, share); break;
  case 8: overwrite_as(*work, 8, share); break;
  default: overwrite_as(*work, 16, share);
  }
  const row_mask valid = {.bits = (const uint8_t *)work->validity};
  cpu_add(work->null_count, rows - cpu_count_rows(&valid, share.begin, share.end));
}

cln_status cpu_overwrite(call_scope *call, const row_map *places, const cln_column *target,
                         const cln_column *source, cln_column *out) {
  overwrite_work work = {.places = *places,
                         .target = column_view_of(target),
                         .source = column_view_of(source),
                         .source_row_bits = source->length > 1 ? -1 : 0,
                         .values = (void *)out->values,
                         .null_count = &out->null_count};
  if (target->null_count || source->null_count)
    TRY(column_allocate(call, out, BUFFER_VALIDITY, bitmap_bytes(out->length), &work.validity));
  cpu_for_tiles(call, out->length, cpu_share_size(call, out->length, TILE_ROWS), overwrite_share,
                &work);
  return CLN_OK;
}
