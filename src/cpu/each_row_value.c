#include "cpu/each_row.h"

typedef enum value_kernel { VALUE_KERNELS(KERNEL_ID) } value_kernel;

VALUE_KERNELS(DEFINE_ROWS)

#define COMMON_PHYSICALS(X) X(PHYSICAL_I32) X(PHYSICAL_I64) X(PHYSICAL_F64)

/* Whether a view has this layout and no nulls. If so, the compiler is told. */
ROW_FN bool pin_view(column_view *view, int physical) {
  if (view->physical != physical || view->validity) return false;
  view->physical = (uint8_t)physical;
  view->validity = NULL;
  return true;
}

ROW_FN bool compare_as(compare_args args, int physical, int64_t right_row_bits, cpu_tile tile) {
  if (!pin_view(&args.left.view, physical) || !pin_view(&args.right.view, physical) ||
      !args.left.row_bits || args.right.row_bits != right_row_bits)
    return false;
  args.left.row_bits = -1;
  args.right.row_bits = right_row_bits;
  compare_alike_rows(args, tile);
  return true;
}

ROW_FN bool find_nans(is_missing_args args, cpu_tile tile) {
  if (!pin_view(&args.rule.view, PHYSICAL_F64) || args.rule.dictionary || !args.rule.nan_is_null)
    return false;
  args.rule.dictionary = false;
  args.rule.nan_is_null = true;
  is_missing_rows(args, tile);
  return true;
}

ROW_FN bool pin_format(number_format *format, int physical) {
  if (format->physical != physical || format->decimal || format->scale) return false;
  *format = (number_format){.physical = (uint8_t)physical};
  return true;
}

ROW_FN bool cast_as(cast_args args, int from, int to, cpu_tile tile) {
  if (!pin_view(&args.view, from) || !pin_format(&args.rule.from, from) ||
      !pin_format(&args.rule.to, to) || args.rule.divisor != 1 || args.rule.factor != 1 ||
      args.returns_value)
    return false;
  args.rule.divisor = args.rule.factor = 1;
  args.returns_value = false;
  cast_number_rows(args, tile);
  return true;
}

ROW_FN bool run_common_types(value_kernel kernel, const void *args, cpu_tile tile) {
  if (kernel == KERNEL_is_missing) return find_nans(*(const is_missing_args *)args, tile);
  if (kernel == KERNEL_cast_number)
    return cast_as(*(const cast_args *)args, PHYSICAL_I32, PHYSICAL_I64, tile) ||
           cast_as(*(const cast_args *)args, PHYSICAL_I64, PHYSICAL_I32, tile) ||
           cast_as(*(const cast_args *)args, PHYSICAL_I64, PHYSICAL_F64, tile);
  if (kernel != KERNEL_compare_alike) return false;
#define COMPARE_AS(physical)                                        \
  if (compare_as(*(const compare_args *)args, physical, 0, tile) || \
      compare_as(*(const compare_args *)args, physical, -1, tile))  \
    return true;
  COMMON_PHYSICALS(COMPARE_AS)
#undef COMPARE_AS
  return false;
}

#define DEFINE_VALUE_TILE(name) DEFINE_TILE(name, run_common_types)
VALUE_KERNELS(DEFINE_VALUE_TILE)
