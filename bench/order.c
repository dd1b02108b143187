#include "bench.h"

double bench_order(void) { fail("no such case"); }
