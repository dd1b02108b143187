/* Writes results that are too large to stay in the cache. An ordinary store would first read each
 * line from memory, only to overwrite it. */
#ifndef CLN_CPU_STREAM_H
#define CLN_CPU_STREAM_H

#include "cpu/parallel.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { STREAMED_BYTES = 16 << 20 };

ROW_FN void stream_bytes(void *to, const void *from, size_t bytes) {
  size_t at = 0;
#ifdef __SSE2__
  const size_t whole = (uintptr_t)to % 16 ? 0 : bytes / 16 * 16;
#pragma GCC unroll 4
  for (; at < whole; at += 16)
    _mm_stream_si128((__m128i *)((char *)to + at),
                     _mm_loadu_si128((const __m128i *)((const char *)from + at)));
#endif
  if (at < bytes) memcpy((char *)to + at, (const char *)from + at, bytes - at);
}

/* Must come before another thread reads what was streamed. */
ROW_FN void stream_finish(void) {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

#endif
