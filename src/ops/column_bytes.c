/* How much memory a column's rows take. */
#include "ops/ops.h"

int64_t cln_column_bytes(const cln_column *column) {
  if (!column || column->type->physical == PHYSICAL_NULL) return 0;
  const physical_type physical = column->type->physical;
  const int64_t rows = column->length, span = column->span_end - column->span_begin;
  int64_t bytes = column->null_count ? bitmap_bytes(rows) : 0;
  if (column->offsets) bytes += rows * column->offset_width;
  if (physical == PHYSICAL_BIT)
    bytes += bitmap_bytes(rows);
  else if (physical <= PHYSICAL_I128)
    bytes += rows * physical_width(physical);
  else if (!column->type->info.child_count)
    bytes += span;
  const bool whole_children =
      type_is(column->type, CLN_STRUCT) || type_is(column->type, CLN_DICTIONARY);
  for (int32_t i = 0; cln_column_child(column, i); i++) {
    const cln_column *child = cln_column_child(column, i);
    const int64_t all = cln_column_bytes(child);
    if (whole_children || span == child->length)
      bytes += all;
    else
      bytes += (int64_t)((double)all * (double)span / (double)child->length);
  }
  return bytes;
}
