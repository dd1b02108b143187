/* Reads keys and values a block at a time, as 64-bit words with a bitmap of the rows that have one.
 * The loops that follow then depend on no type, and find their input in the L1 cache. */
#ifndef CLN_CPU_BLOCKS_H
#define CLN_CPU_BLOCKS_H

#include "cpu/constants.h"
#include "cpu/parallel.h"

enum { BLOCK_ROWS = 512, BLOCK_WORDS = BLOCK_ROWS / 64 };

typedef uint64_t word_pair __attribute__((vector_size(16)));

/* Bitmaps are clear from `count` to the next multiple of 64, and so are the words of keys. */
typedef struct key_block {
  int64_t first, count;
  uint64_t present[BLOCK_WORDS], nulls[BLOCK_WORDS]; /* KEY_PRESENT and KEY_NULL rows. */
  _Alignas(CACHE_LINE) uint64_t words[BLOCK_ROWS];
  word_pair spelled[BLOCK_ROWS]; /* For KEYS_TEXT: see spell_key. */
} key_block;

typedef struct value_block {
  int64_t first, count;
  const uint64_t *words; /* In the column itself, or in `room`. */
  uint64_t present[BLOCK_WORDS];
  bool narrowed; /* The words are the values of a decimal128 column. */
  _Alignas(CACHE_LINE) uint64_t room[BLOCK_ROWS];
} value_block;

/* Each reads the rows from `first`, up to `end` or as many as fit. Words can be read up to the
 * next multiple of 64 after `count`. */
void cpu_read_keys(const row_keys *keys, int64_t first, int64_t end, key_block *block);
void cpu_read_values(const fold_job *job, int64_t first, int64_t end, value_block *block);

/* The words of a column that fits_word, from row `first`: in the column itself, or in `room`. */
const uint64_t *cpu_widen(const column_view *view, int64_t first, int64_t count, uint64_t *room);

/* The group of each of up to BLOCK_ROWS rows, or -1. */
void cpu_read_groups(const group_ids *ids, int64_t first, int64_t count, int64_t *out);

ROW_FN void read_bitmap(const uint8_t *bits, int64_t first, int64_t count, uint64_t *out) {
  for (int64_t at = 0; at < count; at += 64)
    out[at / 64] = load_bits(bits, first + at, first + count);
}

/* Stores the low `width` bytes of each word. */
ROW_FN void store_words(const uint64_t *words, int64_t count, int width, void *restrict out) {
  if (width == 8) memcpy(out, words, (size_t)count * sizeof *words);
  IF_AMONG(width, 1, 2, 4,
           for (int64_t i = 0; i < count; i++) store_integer(out, width, i, words[i]));
}

/* ordinal_of for the words of one column. `real` is a constant wherever this is inlined. */
ROW_FN uint64_t ordinal_in(const column_view *view, bool real, uint64_t word) {
  return real ? ordinal_of(word, PHYSICAL_F64) : word ^ (is_signed(view->physical) ? SIGN_BIT : 0);
}

/* A bit for each of 64 doubles. */
ROW_FN uint64_t find_nans(const uint64_t *words) {
  uint64_t nans = 0;
  for (int64_t i = 0; i < 64; i++) nans |= bit_if(isnan(double_of_bits(words[i])), i);
  return nans;
}

/* Asks for rows of a column, which then arrive while earlier ones are worked on. */
ROW_FN void fetch_rows(const column_view *view, int64_t first, int64_t end) {
  const int64_t width = physical_width(view->physical);
#pragma GCC unroll 4
  for (int64_t at = first * width; at < end * width; at += CACHE_LINE)
    __builtin_prefetch((const char *)view->values + view->offset * width + at);
}

ROW_FN const column_view *job_rows(const fold_job *job) {
  return job_has_codes(job) ? &job->codes : &job->values;
}

ROW_FN bool job_wants(const fold_job *job, int fold) { return job->folds & FOLD_BIT(fold); }

/* Whether the block's words are its values, and doubles hold them exactly. If so, gives those. */
ROW_FN bool as_doubles(const fold_job *job, int kind, const value_block *block,
                       value_block *restrict out) {
  if (kind == VALUE_WIDE && !block->narrowed) return false;
  const uint64_t bias = job->values.physical == PHYSICAL_U64 ? 0 : 1ULL << 53;
  uint64_t excess = 0;
  for (int64_t at = 0; at < block->count; at += 64)
    for (int64_t i = 0; i < 64; i++) {
      const uint64_t word = block->words[at + i] & -has_bit(block->present[at / 64], i);
      excess |= (word + bias) >> (53 + (bias != 0));
      out->room[at + i] = bits_of_double((double)(int64_t)word);
    }
  out->count = block->count, out->words = out->room;
  memcpy(out->present, block->present, sizeof out->present);
  return !excess;
}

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
