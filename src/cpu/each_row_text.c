#include "cpu/each_row.h"
#include "text_backend.h"

typedef enum text_kernel { TEXT_KERNELS(KERNEL_ID) } text_kernel;

TEXT_KERNELS(DEFINE_ROWS)

enum { ROWS_AHEAD = 64, SHORT_ROW = 64 };

/* A kernel that reads bytes at its rows' ends, and asks for those of a later row. */
#define DEFINE_FETCHING_ROWS(name)                                             \
  typedef name##_args fetching_##name##_args;                                  \
  ROW_FN int64_t fetching_##name##_row(const name##_args *args, int64_t row) { \
    const int64_t later = min_i64(row + ROWS_AHEAD, args->job.rows);           \
    __builtin_prefetch(args->text.bytes + row_start(&args->text, later));      \
    return name##_row(args, row);                                              \
  }                                                                            \
  DEFINE_ROWS(fetching_##name)

DEFINE_FETCHING_ROWS(has_short_affix)
DEFINE_FETCHING_ROWS(cut_slice)
DEFINE_FETCHING_ROWS(cut_ends)

/* Runs a kernel whose fields hold their usual values, which the compiler then knows. */
#define IF_USUAL(name, prefix, condition)                 \
  if (kernel == KERNEL_##name) {                          \
    const name##_args args = *(const name##_args *)given; \
    if (args.text.offset_width == 4 && (condition)) {     \
      prefix##name##_rows(args, tile);                    \
      return true;                                        \
    }                                                     \
  }

#define ONLY_TESTS (!args.job.zeros && !args.job.total && !args.job.fault)
#define ONLY_SUMS (!args.job.bits && !args.job.zeros && !args.job.fault)

/* Gives up on long rows, which cost less to walk than to read. */
ROW_FN bool has_short_ascii_rows(const flat_text *text, cpu_tile tile) {
  const int64_t end = row_start(text, tile.end);
  int64_t at = row_start(text, tile.begin);
  if (end - at > SHORT_ROW * (tile.end - tile.begin)) return false;
  uint8_t seen = 0;
  for (; at < end && seen < ASCII_CODES; at += PREFETCH_BYTES)
    for (int64_t i = at; i < min_i64(at + PREFETCH_BYTES, end); i++) seen |= text->bytes[i];
  return seen < ASCII_CODES;
}

ROW_FN bool is_all_marked(const flat_text *text, const text_marks *marks, cpu_tile tile) {
  const int64_t start = row_start(text, tile.begin), end = row_start(text, tile.end);
  return marks_between(marks, start, end) == end - start;
}

/* In ASCII, positions follow from the offsets alone, and the loops are vectorised. */
ROW_FN bool slice_ascii(cut_slice_args args, cpu_tile tile) {
  if (args.text.offset_width != 4 || args.cuts.sizes.width != 4 ||
      !has_short_ascii_rows(&args.text, tile))
    return false;
  args.ascii = true;
  if (args.valid.validity) {
    cut_slice_rows(args, tile);
    return true;
  }
  args.valid.validity = NULL;
  cut_slice_rows(args, tile);
  return true;
}

ROW_FN bool pad_ascii(measure_padded_args args, cpu_tile tile) {
  if (args.text.offset_width != 4 || args.padded.offset_width != 4 || args.sizes.width != 4 ||
      args.valid.validity || !is_all_marked(&args.text, &args.marks, tile))
    return false;
  args.ascii = true;
  measure_padded_rows(args, tile);
  return true;
}

ROW_FN bool count_ascii(count_marks_args args, cpu_tile tile) {
  if (args.plus || args.text.offset_width != 4 || !is_all_marked(&args.text, &args.marks, tile))
    return false;
  count_bytes_rows((count_bytes_args){args.job, args.text, args.out}, tile);
  return true;
}

/* A part at a time, which makes loops that are vectorised. */
ROW_FN bool sum_narrow_offsets(const sum_offsets_args args, cpu_tile tile) {
  if (args.out.width != 4) return false;
  uint32_t *out = args.out.values;
  for (int64_t row = tile.begin; row < tile.end; row++) out[row] = (uint32_t)(row * args.fixed);
  for (int32_t i = 0; i < args.source.count; i++) {
    const text_part part = args.source.parts[i];
    if (part.valid.rows <= 1) continue;
    for (int64_t row = tile.begin; row < tile.end; row++)
      out[row] += (uint32_t)(row_start(&part.text, row) - part.text.begin);
  }
  return true;
}

ROW_FN bool run_usual_rows(text_kernel kernel, const void *given, cpu_tile tile) {
  if (kernel == KERNEL_sum_offsets)
    return sum_narrow_offsets(*(const sum_offsets_args *)given, tile);
  if (kernel == KERNEL_cut_slice && slice_ascii(*(const cut_slice_args *)given, tile)) return true;
  if (kernel == KERNEL_measure_padded && pad_ascii(*(const measure_padded_args *)given, tile))
    return true;
  if (kernel == KERNEL_count_marks && count_ascii(*(const count_marks_args *)given, tile))
    return true;
  IF_USUAL(clear_tails, , ONLY_SUMS)
  IF_USUAL(has_mark, , ONLY_TESTS)
  IF_USUAL(has_short_affix, fetching_, ONLY_TESTS && args.at_start != args.at_end)
  IF_USUAL(count_bytes, , ONLY_SUMS)
  IF_USUAL(count_marks, , ONLY_SUMS)
  IF_USUAL(find_mark, , ONLY_SUMS && args.size && !args.last)
  IF_USUAL(test_chars, , ONLY_TESTS && !args.forbidden_first)
  IF_USUAL(cut_slice, fetching_, args.cuts.sizes.width == 4 && !args.chars.words && !args.ascii)
  IF_USUAL(cut_ends, fetching_, args.cuts.sizes.width == 4 && !args.kept.words)
  return false;
}

#define DEFINE_TEXT_TILE(name) DEFINE_TILE(name, run_usual_rows)
TEXT_KERNELS(DEFINE_TEXT_TILE)
