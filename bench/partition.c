#include "bench.h"

double bench_partition(void) { fail("no such case"); }
