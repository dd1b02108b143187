#include "cpu/each_row.h"
#include "text_backend.h"

typedef enum text_kernel { TEXT_KERNELS(KERNEL_ID) } text_kernel;

TEXT_KERNELS(DEFINE_ROWS)

/* Runs a kernel whose fields hold their usual values, which the compiler then knows. */
#define IF_USUAL(name, condition)                                  \
  case KERNEL_##name: {                                            \
    const name##_args args = *(const name##_args *)given;          \
    if (args.text.offset_width != 4 || !(condition)) return false; \
    name##_rows(args, tile);                                       \
    return true;                                                   \
  }

ROW_FN bool run_usual_rows(text_kernel kernel, const void *given, cpu_tile tile) {
  switch (kernel) {
    IF_USUAL(clear_tails, true)
    IF_USUAL(has_mark, true)
    IF_USUAL(has_short_affix, args.at_start != args.at_end)
    IF_USUAL(count_bytes, true)
    IF_USUAL(count_marks, true)
    IF_USUAL(find_mark, args.size && !args.last)
    IF_USUAL(test_chars, !args.forbidden_first)
    IF_USUAL(cut_slice, args.cuts.sizes.width == 4 && !args.chars.words)
    IF_USUAL(cut_ends, args.cuts.sizes.width == 4 && !args.kept.words)
    IF_USUAL(measure_padded, args.sizes.width == 4 && args.padded.offset_width == 4)
  default: return false;
  }
}

#define DEFINE_TEXT_TILE(name) DEFINE_TILE(name, run_usual_rows)
TEXT_KERNELS(DEFINE_TEXT_TILE)
