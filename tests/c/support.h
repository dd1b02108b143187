/* What the C tests share. They use only the public headers, on the device of COLONNADE_DEVICE. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "sample.h"

/* A test that gets a fresh `context`, and must give back all the memory that it took. */
#define TEST(name) static void name(void **state __attribute__((unused)))
#define WITH_CONTEXT(name) cmocka_unit_test_setup_teardown(name, open_context, close_context)

extern cln_context *context;

int open_context(void **state);
int close_context(void **state);
bool on_gpu(void);

/* `words` must be part of the message. */
#define assert_fails(call, status, words) expect_status(call, status, words, __FILE__, __LINE__)
#define assert_ok(call) expect_status(call, CLN_OK, "", __FILE__, __LINE__)

void expect_status(cln_status found, cln_status expected, const char *words, const char *file,
                   int line);

cln_column *int64_column(const int64_t *values, int64_t count);
/* Takes over the column. */
cln_table *table_of(cln_column *column);
void assert_string_at(const cln_column *column, int64_t row, const char *expected);

#endif
