#include "bench.h"

double bench_expr(void) { fail("no such case"); }
