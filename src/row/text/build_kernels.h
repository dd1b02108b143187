/* Row kernels that build each row from parts, such as other columns' rows and padding. */
#ifndef CLN_ROW_TEXT_BUILD_KERNELS_H
#define CLN_ROW_TEXT_BUILD_KERNELS_H

#include "row/text/cut_kernels.h"

typedef enum part_kind {
  PART_ROW,        /* The row of `text`. A null one gives `constant`, or without it a null. */
  PART_BEFORE_CUT, /* The same, up to its cut. */
  PART_AFTER_CUT,
  PART_CONSTANT /* `constant`, as many times as `counts` says, or once. */
} part_kind;

enum { SHORT_COPY = 32, REPEAT_SLACK = 2 * SHORT_COPY };

typedef struct text_part {
  flat_text text;
  row_mask valid; /* A column of one row serves every row. */
  text_cuts cuts;
  const uint8_t *constant; /* Goes on repeating for REPEAT_SLACK bytes past its size. */
  int64_t constant_size;
  const int32_t *counts;
  part_kind kind;
} text_part;

/* What a part gives one row: `size` bytes, which repeat every `period` if that is not 0. */
typedef struct part_bytes {
  const uint8_t *data, *limit;
  int64_t size, period;
} part_bytes;

/* Where byte `index` of a part is. A repeating part can be read for REPEAT_SLACK bytes from it. */
ROW_FN const uint8_t *part_byte(const part_bytes *part, int64_t index) {
  if (part->period && index >= part->period) index = part->period == 1 ? 0 : index % part->period;
  return part->data + index;
}

/* The size is negative for a null. */
ROW_FN part_bytes bytes_of_part(const text_part *part, int64_t row) {
  const flat_text *text = &part->text;
  const int64_t source = part->valid.rows == 1 ? 0 : row;
  if (!mask_has(&part->valid, source) || part->kind == PART_CONSTANT) {
    part_bytes repeated = {part->constant, NULL, -1, part->constant_size};
    if (!part->constant) return repeated;
    repeated.limit = part->constant + part->constant_size + REPEAT_SLACK;
    repeated.size = part->constant_size * (part->counts ? part->counts[row] : 1);
    return repeated;
  }
  int64_t from = row_start(text, source), to = row_start(text, source + 1);
  if (part->kind == PART_BEFORE_CUT) to = part->cuts.starts[row];
  if (part->kind == PART_AFTER_CUT)
    from = part->cuts.starts[row] + load_index(part->cuts.sizes, text->offset_width, row);
  const part_bytes own = {text->bytes + from, text->bytes + text->end, to - from, 0};
  return own;
}

/* Returns 0 for a null row, and one more than the size for any other. */
typedef struct measure_parts_args {
  row_job job;
  const text_part *parts;
  int64_t part_count;
  int64_t *sizes;
} measure_parts_args;

ROW_FN int64_t measure_parts_row(const measure_parts_args *args, int64_t row) {
  int64_t size = 0;
  for (int64_t i = 0; i < args->part_count && size >= 0; i++) {
    const int64_t own = bytes_of_part(&args->parts[i], row).size;
    size = own < 0 ? -1 : size + own;
  }
  args->sizes[row] = max_i64(size, 0);
  return size + 1;
}

typedef enum padding_kind {
  PAD_LEFT,
  PAD_RIGHT,
  PAD_BOTH,
  PAD_AFTER_SIGN,
  PAD_ONCE /* One filler on the right, if the row is short of the width at all. */
} padding_kind;

/* Counts the fillers that bring a row to `width` characters. */
typedef struct count_padding_args {
  row_job job;
  flat_text text;
  text_marks chars;
  text_cuts cuts;        /* For PAD_AFTER_SIGN: gets an empty cut after any sign. */
  int32_t *left, *right; /* Either may be NULL. */
  int64_t width;
  padding_kind kind;
} count_padding_args;

ROW_FN int64_t count_padding_row(const count_padding_args *args, int64_t row) {
  const int64_t start = row_start(&args->text, row), end = row_start(&args->text, row + 1);
  int64_t missing = max_i64(0, args->width - marks_between(&args->chars, start, end));
  if (args->kind == PAD_ONCE) missing = missing > 0;
  /* As in Python, an odd filler goes on the left only if the width is odd. */
  const int64_t left = args->kind == PAD_BOTH ? missing / 2 + (missing & args->width & 1) : missing;
  if (args->left) args->left[row] = (int32_t)left;
  if (args->right) args->right[row] = (int32_t)(args->left ? missing - left : missing);
  if (args->kind != PAD_AFTER_SIGN) return 1;
  const uint8_t first = start < end ? args->text.bytes[start] : 0;
  store_cut(&args->text, &args->cuts, row, start + (first == '+' || first == '-'), 0);
  return 1;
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
