#include "bench.h"

double bench_inner(void) { fail("no such case"); }
