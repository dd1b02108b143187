#include "bench.h"

double bench_time(void) { fail("no such case"); }
