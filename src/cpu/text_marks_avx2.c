#include "cpu/parallel.h"

#if CPU_DISPATCHES
#pragma GCC target("avx2,bmi,bmi2,lzcnt,popcnt")
#include "cpu/text_marks.h"

void cpu_mark_with_avx2(const void *shared, cpu_tile tile) { mark_tiles(shared, tile); }
#endif
