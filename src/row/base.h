/* What every file in src/row/ builds on. This code is C17 and CUDA C at once. */
#ifndef CLN_ROW_BASE_H
#define CLN_ROW_BASE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* ROW_FN is for the hot path. ROW_COLD keeps a large, rare routine out of its callers. */
#ifdef __CUDACC__
#define ROW_FN static __host__ __device__ __forceinline__
#define ROW_COLD static inline __host__ __device__ __noinline__
#else
#define ROW_FN static inline __attribute__((always_inline))
#define ROW_COLD static __attribute__((noinline, unused))
#endif

#ifdef __CUDA_ARCH__
#define ROW_UNROLL _Pragma("unroll")
#define ROW_ROLLED _Pragma("unroll 1")
#else
#define ROW_ROLLED
#define ROW_UNROLL
#endif

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

#define SIGN_BIT 0x8000000000000000ULL

ROW_FN int64_t min_i64(int64_t a, int64_t b) { return a < b ? a : b; }
ROW_FN int64_t max_i64(int64_t a, int64_t b) { return a > b ? a : b; }
ROW_FN int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
ROW_FN int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }

/* The lowest `count` bits set, for a count from 0 to 64. */
ROW_FN uint64_t low_bits(int count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }

ROW_FN int count_ones(uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return __builtin_popcountll(word);
#endif
}

/* `word` must not be 0. */
ROW_FN int trailing_zeros(uint64_t word) {
#ifdef __CUDA_ARCH__
  return __ffsll((long long)word) - 1;
#else
  return __builtin_ctzll(word);
#endif
}

/* The bits needed to write `word`: 0 for 0. */
ROW_FN int bit_length(uint64_t word) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll((long long)word);
#else
  return word ? 64 - __builtin_clzll(word) : 0;
#endif
}

ROW_FN uint64_t multiply_high(uint64_t a, uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return (uint64_t)(((uint128)a * b) >> 64);
#endif
}

ROW_FN uint64_t bits_of_double(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

ROW_FN double double_of_bits(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

ROW_FN uint128 magnitude_of(int128 value) { return value < 0 ? -(uint128)value : (uint128)value; }

/* For an exponent from 0 to 38. */
ROW_FN uint128 power_of_ten(int exponent) {
  uint128 power = 1;
  for (int i = 0; i < exponent; i++) power *= 10;
  return power;
}

#endif
