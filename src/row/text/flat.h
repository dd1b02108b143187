/* A string column seen as one run of bytes, which is tested 64 bytes at a time. Each test gives a
 * word with a bit for each byte. */
#ifndef CLN_ROW_TEXT_FLAT_H
#define CLN_ROW_TEXT_FLAT_H

#include "row/view.h"

#if defined(__SSE2__) && !defined(__CUDACC__)
#define TEXT_VECTORS
#ifdef __AVX2__
#include <immintrin.h>
#else
#include <emmintrin.h>
#endif
#endif

enum {
  BLOCK_BYTES = 64,
  BLOCK_QUADS = BLOCK_BYTES / 4,
  BLOCK_SPAN = BLOCK_BYTES + 4,
  PREFETCH_BYTES = 4096
};

/* A position counts bytes from `bytes`, which on a GPU is aligned to 16. */
typedef struct flat_text {
  const uint8_t *bytes;
  const void *offsets; /* Row 0's. */
  int64_t end;
  int64_t origin; /* The offset that position 0 stands for. */
  int32_t begin;  /* The first row's position: less than 16. */
  int32_t offset_width;
} flat_text;

ROW_FN int64_t row_start(const flat_text *text, int64_t row) {
  return load_index(text->offsets, text->offset_width, row) - text->origin;
}

/* The eight bytes from `at`, with zeros for any past the text's end. */
ROW_FN uint64_t word_at(const flat_text *text, int64_t at) {
  const uint8_t *from = text->bytes + at;
#ifdef __CUDA_ARCH__
  return load_bytes(from, (int)min_i64(8, text->end - at), text->bytes + text->end);
#else
  if (at + 8 <= text->end) return load_host_word(from);
  /* The loop of load_bytes would be vectorised, and set up for every row. */
  uint64_t word = 0;
  if (at < text->end) memcpy(&word, from, (size_t)(text->end - at));
  return word;
#endif
}

/* Words in a bitmap of the text. Position `end` has a bit too, which is never set. */
ROW_FN int64_t text_words(const flat_text *text) { return text->end / BLOCK_BYTES + 1; }

/* The bits of a word whose positions are before `at`. */
ROW_FN uint64_t bits_before(int64_t word, int64_t at) {
  return low_bits((int)max_i64(0, min_i64(64, at - word * BLOCK_BYTES)));
}

ROW_FN uint64_t bits_between(int64_t word, int64_t from, int64_t to) {
  return bits_before(word, to) & ~bits_before(word, from);
}

ROW_FN int64_t lowest_position(int64_t word, uint64_t bits) {
  return word * BLOCK_BYTES + trailing_zeros(bits);
}

ROW_FN int64_t highest_position(int64_t word, uint64_t bits) {
  return word * BLOCK_BYTES + bit_length(bits) - 1;
}

/* Narrows the search for the row that holds a position. */
typedef struct row_finder {
  const int64_t *rows; /* The row at every position that is a multiple of 1 << shift. */
  int32_t shift;
} row_finder;

ROW_FN int64_t row_holding(const flat_text *text, const row_finder *finder, int64_t at) {
  const int64_t *near = finder->rows + (at >> finder->shift);
  return row_of_position(text->offsets, text->offset_width, near[0], near[1], at + text->origin);
}

#define EACH_BYTE(byte) (0x01010101U * (uint32_t)(byte))

/* The top bit of each byte that is from `low` to `high`, which are ASCII. */
ROW_FN uint32_t quad_between(uint32_t quad, uint8_t low, uint8_t high) {
  const uint32_t ascii = quad & EACH_BYTE(0x7F);
  return (ascii + EACH_BYTE(0x80 - low)) & ~(ascii + EACH_BYTE(0x7F - high)) & ~quad &
         EACH_BYTE(0x80);
}

/* Changes the case of the 26 letters from `first`. */
ROW_FN uint32_t quad_flip_case(uint32_t quad, uint8_t first) {
  return quad ^ quad_between(quad, first, (uint8_t)(first + 25)) >> 2;
}

#ifdef TEXT_VECTORS

#ifdef __AVX2__
typedef int8_t byte_vector __attribute__((vector_size(32)));
ROW_FN uint32_t top_bits(byte_vector bytes) {
  return (uint32_t)_mm256_movemask_epi8((__m256i)bytes);
}
#else
typedef int8_t byte_vector __attribute__((vector_size(16)));
ROW_FN uint32_t top_bits(byte_vector bytes) { return (uint32_t)_mm_movemask_epi8((__m128i)bytes); }
#endif

ROW_FN byte_vector load_vector(const uint8_t *from) {
  byte_vector bytes;
  memcpy(&bytes, from, sizeof bytes);
  return bytes;
}

typedef struct text_block {
  const uint8_t *bytes; /* The text itself, or near its end `padded`. */
  uint8_t padded[BLOCK_SPAN];
} text_block;

ROW_FN void load_block(const flat_text *text, int64_t word, text_block *block) {
  const int64_t left = text->end - word * BLOCK_BYTES;
  block->bytes = text->bytes + word * BLOCK_BYTES;
  __builtin_prefetch(block->bytes + PREFETCH_BYTES);
  if (left >= BLOCK_SPAN) return;
  memset(block->padded, 0, BLOCK_SPAN);
  block->bytes = memcpy(block->padded, block->bytes, (size_t)left);
}

/* Returns the top bit of each byte of `test`, an expression of the vector `part` at `from`. */
#define RETURN_TOP_BITS(block, test)                                                      \
  uint64_t bits = 0;                                                                      \
  _Pragma("GCC unroll 4") for (size_t i = 0; i < BLOCK_BYTES; i += sizeof(byte_vector)) { \
    const uint8_t *from = (block)->bytes + i;                                             \
    const byte_vector part = load_vector(from);                                           \
    bits |= (uint64_t)top_bits(test) << i;                                                \
  }                                                                                       \
  return bits

ROW_FN byte_vector vector_starts(byte_vector part, const uint8_t *from, uint32_t head, int count) {
  byte_vector equal = part == (int8_t)head;
  for (int i = 1; i < count; i++) equal &= load_vector(from + i) == (int8_t)(head >> (8 * i));
  return equal;
}

ROW_FN uint64_t block_starts(const text_block *block, uint32_t head, int count) {
  RETURN_TOP_BITS(block, vector_starts(part, from, head, count));
}

ROW_FN uint64_t block_between(const text_block *block, uint8_t low, uint8_t high) {
  RETURN_TOP_BITS(block, (part > (int8_t)(low - 1)) & ~(part > (int8_t)high));
}

ROW_FN uint64_t block_leading(const text_block *block) {
  RETURN_TOP_BITS(block, part & (part > -65));
}

ROW_FN uint64_t block_continuing(const text_block *block) { RETURN_TOP_BITS(block, part < -64); }

#else

/* A block and the bytes that follow it. Those past the text's end are zeros. */
typedef struct text_block {
  uint32_t quads[BLOCK_SPAN / 4];
} text_block;

ROW_FN void load_block(const flat_text *text, int64_t word, text_block *block) {
  const uint8_t *from = text->bytes + word * BLOCK_BYTES;
  const int left = (int)min_i64(text->end - word * BLOCK_BYTES, BLOCK_SPAN);
#ifdef __CUDA_ARCH__
  if (left == BLOCK_SPAN) {
#pragma unroll
    for (int i = 0; i < BLOCK_QUADS; i += 4) {
      const uint4 part = __ldg((const uint4 *)from + i / 4);
      block->quads[i] = part.x, block->quads[i + 1] = part.y;
      block->quads[i + 2] = part.z, block->quads[i + 3] = part.w;
    }
    block->quads[BLOCK_QUADS] = __ldg((const uint32_t *)from + BLOCK_QUADS);
    return;
  }
  const int whole = left / 4;
  const uint32_t last = (uint32_t)load_bytes(from + 4 * whole, left % 4, from + left);
#pragma unroll
  for (int i = 0; i <= BLOCK_QUADS; i++)
    block->quads[i] = i < whole ? ((const uint32_t *)from)[i] : (i == whole ? last : 0);
#else
  memset(block, 0, sizeof *block);
  memcpy(block, from, (size_t)left);
#endif
}

/* Bits `shift` to `shift + 31` of two quads. */
ROW_FN uint32_t across_quads(uint32_t low, uint32_t high, int shift) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, shift);
#else
  return (uint32_t)(((uint64_t)high << 32 | low) >> shift);
#endif
}

/* Shifts `bits` up by four, and puts below them the top bits of four bytes, which have no other. */
ROW_FN uint32_t push_top_bits(uint32_t bits, uint32_t tops) {
  return across_quads(tops * 0x00204081U, bits, 28);
}

/* Returns the top bit of each byte of `test`, an expression of `quad` and its number `i`. */
#define RETURN_TOP_BITS(block, test)                                      \
  uint32_t halves[2] = {0, 0};                                            \
  ROW_UNROLL for (int i = BLOCK_QUADS - 1; i >= 0; i--) {                 \
    const uint32_t quad = (block)->quads[i];                              \
    halves[i / 8] = push_top_bits(halves[i / 8], (test)&EACH_BYTE(0x80)); \
  }                                                                       \
  return halves[0] | (uint64_t)halves[1] << 32

/* Sets the top bit of each byte that is 0. */
ROW_FN uint32_t quad_zeros(uint32_t quad) {
  return ~(((quad & EACH_BYTE(0x7F)) + EACH_BYTE(0x7F)) | quad);
}

ROW_FN uint32_t quad_differences(uint32_t quad, uint32_t next, uint32_t head, int count) {
  uint32_t differences = quad ^ EACH_BYTE(head & 0xFF);
  ROW_UNROLL
  for (int i = 1; i < count; i++)
    differences |= across_quads(quad, next, 8 * i) ^ EACH_BYTE(head >> (8 * i) & 0xFF);
  return differences;
}

/* Where the low `count` bytes of `head` start, for a count up to 4. */
ROW_FN uint64_t block_starts(const text_block *block, uint32_t head, int count) {
  RETURN_TOP_BITS(block, quad_zeros(quad_differences(quad, block->quads[i + 1], head, count)));
}

/* The bytes from `low` to `high`, which are ASCII. */
ROW_FN uint64_t block_between(const text_block *block, uint8_t low, uint8_t high) {
  RETURN_TOP_BITS(block, quad_between(quad, low, high));
}

/* The bytes that start a character other than an ASCII one. */
ROW_FN uint64_t block_leading(const text_block *block) { RETURN_TOP_BITS(block, quad & quad << 1); }

/* The bytes that do not start a character. */
ROW_FN uint64_t block_continuing(const text_block *block) {
  RETURN_TOP_BITS(block, quad & ~(quad << 1));
}

#endif

ROW_FN uint64_t block_equal(const text_block *block, uint8_t byte) {
  return block_starts(block, byte, 1);
}

#endif
