/* Row kernels that measure rows that are built from several pieces, and that join lists. */
#ifndef CLN_ROW_TEXT_BUILD_KERNELS_H
#define CLN_ROW_TEXT_BUILD_KERNELS_H

#include "row/text/cut_kernels.h"

/* Returns 0 for a null row, and one more than the size for any other. */
typedef struct measure_parts_args {
  row_job job;
  part_source source;
  row_sizes sizes;
} measure_parts_args;

ROW_FN int64_t measure_parts_row(const measure_parts_args *args, int64_t row) {
  int64_t size = 0;
  for (int32_t i = 0; i < args->source.count && size >= 0; i++) {
    const int64_t own = piece_of_part(&args->source.parts[i], row).size;
    size = own < 0 ? -1 : size + own;
  }
  store_size(&args->sizes, row, max_i64(size, 0));
  return size + 1;
}

/* Where parts have no nulls or counts, an offset of the result is the sum of theirs. */
typedef struct sum_offsets_args {
  row_job job;
  part_source source;
  row_sizes out;
  int64_t fixed; /* The bytes that every row has alike. */
} sum_offsets_args;

ROW_FN int64_t sum_offsets_row(const sum_offsets_args *args, int64_t row) {
  int64_t offset = row * args->fixed;
  for (const text_part *part = args->source.parts; part < args->source.parts + args->source.count;
       part++)
    if (part->valid.rows > 1) offset += row_start(&part->text, row) - part->text.begin;
  return store_size(&args->out, row, offset);
}

/* Gives a row of `padded` a filler for each character that the row of `text` lacks of `width`, up
 * to `most` of them. */
typedef struct measure_padded_args {
  row_job job;
  flat_text text, padded;
  text_marks marks; /* The characters of `text`. */
  row_mask valid;
  row_sizes sizes;
  int64_t width, most, filler_size;
  bool ascii; /* As in cut_slice_args. */
} measure_padded_args;

ROW_FN int64_t measure_padded_row(const measure_padded_args *args, int64_t row) {
  const int64_t start = row_start(&args->text, row), end = row_start(&args->text, row + 1);
  const int64_t chars = args->ascii ? end - start : marks_between(&args->marks, start, end);
  const int64_t size = row_start(&args->padded, row + 1) - row_start(&args->padded, row) +
                       min_i64(max_i64(args->width - chars, 0), args->most) * args->filler_size;
  return store_size(&args->sizes, row, mask_has(&args->valid, row) ? size : 0);
}

/* Clears the count of separators before each list's first element. */
typedef struct open_lists_args {
  row_job job;
  column_view lists;
  int32_t *counts; /* From the first list's first element. */
} open_lists_args;

ROW_FN int64_t open_lists_row(const open_lists_args *args, int64_t row) {
  const int64_t start = view_start(&args->lists, row);
  if (start < view_start(&args->lists, row + 1))
    args->counts[start - view_start(&args->lists, 0)] = 0;
  return 1;
}

/* Gives each list the bytes of its elements. Returns whether it and they are all valid. */
typedef struct close_lists_args {
  row_job job;
  column_view lists;
  flat_text elements; /* From the first list's first element. */
  text_marks valid;   /* A mark for each valid element. Unset if all are. */
  void *out;
} close_lists_args;

ROW_FN int64_t close_lists_row(const close_lists_args *args, int64_t row) {
  const int64_t origin = view_start(&args->lists, 0),
                first = view_start(&args->lists, row) - origin,
                last = view_start(&args->lists, row + 1) - origin;
  const int width = args->elements.offset_width;
  if (!row) store_integer(args->out, width, 0, 0);
  store_integer(args->out, width, row + 1, (uint64_t)row_start(&args->elements, last));
  return view_valid(&args->lists, row) &&
         (!args->valid.words || marks_between(&args->valid, first, last) == last - first);
}

#endif
