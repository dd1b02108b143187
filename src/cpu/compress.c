#include "cpu/compress.h"

#include "cpu/stream.h"
#include "move_backend.h"

#if CPU_DISPATCHES
#include <immintrin.h>

#define COMPRESSES __attribute__((target("arch=x86-64-v4,avx512vbmi2")))

enum { FLUSHED_BYTES = 512, WIDEST_VALUE = 16 };

bool cpu_can_compress(const call_scope *call, int64_t chosen, int64_t rows) {
  return __builtin_cpu_supports("x86-64-v4") && __builtin_cpu_supports("avx512vbmi2") &&
         call->context->forced.plan != PLAN_GENERIC && chosen >= rows / MOST_ROWS_PER_CHOSEN;
}

/* The words of a mask that choose one tile's rows. */
typedef struct chosen_words {
  row_mask mask;
  mask_cursor at;
  int64_t left;
} chosen_words;

/* Gives the next word that chooses a row, and leaves `at.word` on it. Some row must be left. */
COMPRESSES ROW_FN uint64_t next_chosen(chosen_words *words) {
  uint64_t bits = words->at.bits;
  while (!bits) bits = mask_word(&words->mask, ++words->at.word);
  if (words->left < 64) bits = _pdep_u64(low_bits((int)words->left), bits);
  words->left -= count_ones(bits);
  words->at.bits = 0;
  return bits;
}

/* Lanes that are not chosen are not read, so they may lie past the end of the values. */
COMPRESSES ROW_FN __m512i pack_values(const char *from, int width, uint64_t bits) {
  if (width == 1) return _mm512_maskz_compress_epi8(bits, _mm512_maskz_loadu_epi8(bits, from));
  if (width == 2) return _mm512_maskz_compress_epi16(bits, _mm512_maskz_loadu_epi16(bits, from));
  if (width == 4) return _mm512_maskz_compress_epi32(bits, _mm512_maskz_loadu_epi32(bits, from));
  if (width == WIDEST_VALUE) bits = 3 * _pdep_u64(bits, 0x55);
  return _mm512_maskz_compress_epi64(bits, _mm512_maskz_loadu_epi64(bits, from));
}

COMPRESSES ROW_FN __m512i pack_numbers(int64_t first, int width, uint64_t bits) {
  const __m512i places = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  if (width == 4)
    return _mm512_maskz_compress_epi32(bits, _mm512_add_epi32(places, _mm512_set1_epi32(first)));
  return _mm512_maskz_compress_epi64(bits, _mm512_cvtepi32_epi64(_mm512_castsi512_si256(places)) +
                                               _mm512_set1_epi64(first));
}

COMPRESSES ROW_FN void compress_as(const take_job *job, take_kind kind, int width,
                                   chosen_words words, int64_t first, bool streams) {
  const int64_t lanes = CACHE_LINE / width, offset = job->offset;
  const char *values = job->values;
  char *out = (char *)job->out + first * width;
  _Alignas(CACHE_LINE) char staged[FLUSHED_BYTES + 64 * WIDEST_VALUE + CACHE_LINE];
  int64_t held = 0;
  while (words.left) {
    const uint64_t bits = next_chosen(&words);
#pragma GCC unroll 8
    for (int64_t at = 0; at < 64; at += lanes) {
      const uint64_t own = bits >> at & low_bits((int)lanes);
      const int64_t row = 64 * words.at.word + at;
      if (kind == TAKE_VALUES) __builtin_prefetch(values + (offset + row) * width + BYTES_AHEAD);
      const __m512i packed = kind == TAKE_ROWS
                                 ? pack_numbers(row, width, own)
                                 : pack_values(values + (offset + row) * width, width, own);
      const int64_t bytes = (int64_t)count_ones(own) * width;
      if (streams)
        _mm512_storeu_si512(staged + held, packed);
      else
        _mm512_mask_storeu_epi8(out + held, _bzhi_u64(~0ULL, (unsigned)bytes), packed);
      held += bytes;
    }
    if (!streams || held < FLUSHED_BYTES) continue;
    const char *line = staged;
    for (; held >= CACHE_LINE; held -= CACHE_LINE, line += CACHE_LINE, out += CACHE_LINE)
      _mm512_stream_si512((void *)out, _mm512_load_si512(line));
    _mm512_store_si512(staged, _mm512_load_si512(line));
  }
  if (streams) memcpy(out, staged, (size_t)held);
}

/* Gives the number of ones. */
COMPRESSES static int64_t compress_bits(const uint8_t *bits, int64_t offset, chosen_words words,
                                        uint64_t *restrict out) {
  uint64_t held = 0;
  int64_t ones = 0, written = 0;
  while (words.left) {
    const uint64_t chosen = next_chosen(&words);
    const uint64_t packed =
        _pext_u64(load_bits(bits, offset + 64 * words.at.word, offset + words.mask.rows), chosen);
    const int64_t used = written & 63, count = count_ones(chosen);
    out[written >> 6] = held |= packed << used;
    held = (held & -(uint64_t)(used + count < 64)) | packed >> 1 >> (63 - used);
    written += count;
    ones += count_ones(packed);
  }
  if (written & 63) out[written >> 6] = held;
  return ones;
}

COMPRESSES ROW_FN void compress_values(const take_job *job, chosen_words words, int64_t first,
                                       bool streams) {
  if (job->kind == TAKE_ROWS && job->width == 4)
    compress_as(job, TAKE_ROWS, 4, words, first, streams);
  else if (job->kind == TAKE_ROWS)
    compress_as(job, TAKE_ROWS, 8, words, first, streams);
  else
    switch (job->width) {
    case 0: break;
    case 1: compress_as(job, TAKE_VALUES, 1, words, first, streams); break;
    case 2: compress_as(job, TAKE_VALUES, 2, words, first, streams); break;
    case 4: compress_as(job, TAKE_VALUES, 4, words, first, streams); break;
    case 8: compress_as(job, TAKE_VALUES, 8, words, first, streams); break;
    default: compress_as(job, TAKE_VALUES, WIDEST_VALUE, words, first, streams);
    }
}

COMPRESSES static void compress_node(const take_job *job, chosen_words words, int64_t first,
                                     bool streams) {
  if (job->kind == TAKE_BITS)
    compress_bits(job->values, job->offset, words, (uint64_t *)job->out + first / 64);
  else if (streams && (uintptr_t)job->out % CACHE_LINE == 0)
    compress_values(job, words, first, true);
  else
    compress_values(job, words, first, false);
  if (job->out_validity)
    cpu_add(job->null_count,
            words.left - compress_bits(job->validity, job->offset, words,
                                       (uint64_t *)job->out_validity + first / 64));
}

void cpu_compress(const mask_index *index, const take_job *jobs, int64_t count, cpu_tile tile,
                  bool streams) {
  const chosen_words words = {index->mask, cpu_seek_rank(index, tile.begin), tile.end - tile.begin};
  for (int64_t i = 0; i < count; i++) compress_node(&jobs[i], words, tile.begin, streams);
  stream_finish();
}

#else
bool cpu_can_compress(const call_scope *call, int64_t chosen, int64_t rows) {
  (void)call, (void)chosen, (void)rows;
  return false;
}

void cpu_compress(const mask_index *index, const take_job *jobs, int64_t count, cpu_tile tile,
                  bool streams) {
  (void)index, (void)jobs, (void)count, (void)tile, (void)streams;
}
#endif
