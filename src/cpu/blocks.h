/* Reads keys and values a block at a time, as 64-bit words with a bitmap of the rows that have one.
 * The loops that follow then depend on no type, and find their input in the L1 cache. */
#ifndef CLN_CPU_BLOCKS_H
#define CLN_CPU_BLOCKS_H

#include "cpu/constants.h"
#include "cpu/parallel.h"

enum { BLOCK_ROWS = 512, BLOCK_WORDS = BLOCK_ROWS / 64 };

/* Bitmaps are clear from `count` to the next multiple of 64, and so are the words of keys. */
typedef struct key_block {
  int64_t first, count;
  uint64_t present[BLOCK_WORDS], nulls[BLOCK_WORDS]; /* KEY_PRESENT and KEY_NULL rows. */
  _Alignas(CACHE_LINE) uint64_t words[BLOCK_ROWS];
} key_block;

typedef struct value_block {
  int64_t first, count;
  const uint64_t *words; /* In the column itself, or in `room`. */
  uint64_t present[BLOCK_WORDS];
  bool narrowed; /* The words are the values of a decimal128 column. */
  _Alignas(CACHE_LINE) uint64_t room[BLOCK_ROWS];
} value_block;

/* Each reads the rows from `first`, up to `end` or as many as fit. */
void cpu_read_keys(const row_keys *keys, int64_t first, int64_t end, key_block *block);
void cpu_read_values(const fold_job *job, int64_t first, int64_t end, value_block *block);

ROW_FN bool job_wants(const fold_job *job, int fold) { return job->folds & FOLD_BIT(fold); }

ROW_FN bool all_set(const uint64_t *bits, int64_t count) {
  int64_t ones = 0;
  for (int64_t at = 0; at < count; at += 64) ones += count_ones(bits[at / 64]);
  return ones == count;
}

/* Eight bytes that are each 0 or 1, as bits. */
ROW_FN uint8_t pack_flags(const uint8_t *flags) {
  return (uint8_t)(load_host_word(flags) * 0x0102040810204080ULL >> 56);
}

/* Runs the statement that follows with `index` at each set bit of a block's bitmap. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared. */
#define FOR_SET_BITS(index, bits, count)                           \
  for (int64_t base_ = 0, index = 0; base_ < (count); base_ += 64) \
    for (uint64_t left_ = (bits)[base_ / 64];                      \
         left_ && (index = base_ + trailing_zeros(left_), true); left_ &= left_ - 1)

/* The same for one expression, which gets a plain loop if `all` the bits are set. */
#define FOR_ROWS(index, all, bits, count, ...)                                             \
  if (all)                                                                                 \
    _Pragma("GCC unroll 4") for (int64_t index = 0; index < (count); index++) __VA_ARGS__; \
  else                                                                                     \
    FOR_SET_BITS(index, bits, count) __VA_ARGS__
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
