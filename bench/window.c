#include "bench.h"

double bench_window(void) { fail("no such case"); }
