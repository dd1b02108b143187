/* Failing with a message, and passing a failure on. */
#ifndef CLN_CORE_STATUS_H
#define CLN_CORE_STATUS_H

#include "colonnade.h"

#ifdef __cplusplus
#define CLN_BEGIN_C extern "C" {
#define CLN_END_C }
#else
#define CLN_BEGIN_C
#define CLN_END_C
#endif

CLN_BEGIN_C

enum { MESSAGE_BYTES = 512 };

void set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Records this thread's message, and is `status`. */
#define FAIL(status, ...) (set_message(__VA_ARGS__), (status))

#define TRY(step)                      \
  do {                                 \
    const cln_status tried = (step);   \
    if (tried != CLN_OK) return tried; \
  } while (0)

#define REQUIRE(condition, status, ...)                 \
  do {                                                  \
    if (!(condition)) return FAIL(status, __VA_ARGS__); \
  } while (0)

#define REQUIRE_GIVEN(pointer) REQUIRE(pointer, CLN_INVALID_ARGUMENT, "`%s` is NULL", #pointer)

CLN_END_C
#endif
