/* The CPU's primitives, as backend.h describes them. Each has finished when it returns. */
#ifndef CLN_CPU_PRIMITIVES_H
#define CLN_CPU_PRIMITIVES_H

#include "cpu/parallel.h"

/* clang-format off */
#define CPU_PRIMITIVES(X) \
  X(each_row) X(count_bits) X(select) X(take) X(scan) X(copy_spans) X(copy_pieces) \
  X(build_set) X(probe_set) X(group) X(fold_groups) X(fold_columns) X(partition)
/* clang-format on */

#define DECLARE_PRIMITIVE(name) __typeof__(*((backend *)NULL)->name) cpu_##name;
CPU_PRIMITIVES(DECLARE_PRIMITIVE)
#undef DECLARE_PRIMITIVE

/* Sets memory on all threads, as part of another primitive. */
void cpu_set_bytes(const call_scope *call, void *memory, uint8_t byte, size_t bytes);

#endif
