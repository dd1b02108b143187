#include "bench.h"

double bench_distinct(void) { fail("no such case"); }
