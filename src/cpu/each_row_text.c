#include "cpu/each_row.h"
#include "text_backend.h"

typedef enum text_kernel { TEXT_KERNELS(KERNEL_ID) } text_kernel;

TEXT_KERNELS(DEFINE_ROWS)

enum { ROWS_AHEAD = 64 };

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

ROW_FN bool only_tests(row_job job) { return !job.zeros && !job.total && !job.fault; }
ROW_FN bool only_sums(row_job job) { return !job.bits && !job.zeros && !job.fault; }

ROW_FN bool run_usual_rows(text_kernel kernel, const void *given, cpu_tile tile) {
  IF_USUAL(clear_tails, , only_sums(args.job))
  IF_USUAL(has_mark, , only_tests(args.job))
  IF_USUAL(has_short_affix, fetching_, only_tests(args.job) && args.at_start != args.at_end)
  IF_USUAL(count_bytes, , only_sums(args.job))
  IF_USUAL(count_marks, , only_sums(args.job))
  IF_USUAL(find_mark, , only_sums(args.job) && args.size && !args.last)
  IF_USUAL(test_chars, , only_tests(args.job) && !args.forbidden_first)
  IF_USUAL(cut_slice, fetching_,
           only_sums(args.job) && args.cuts.sizes.width == 4 && !args.chars.words)
  IF_USUAL(cut_slice, fetching_, !args.job.fault && args.cuts.sizes.width == 4 && !args.chars.words)
  IF_USUAL(cut_ends, fetching_,
           !args.job.bits && !args.job.zeros && args.cuts.sizes.width == 4 && !args.kept.words)
  IF_USUAL(measure_padded, ,
           only_sums(args.job) && args.sizes.width == 4 && args.padded.offset_width == 4)
  return false;
}

#define DEFINE_TEXT_TILE(name) DEFINE_TILE(name, run_usual_rows)
TEXT_KERNELS(DEFINE_TEXT_TILE)
