/* Marks: a bit for each byte of a text, with running counts. They let a row of any length count its
 * marks in constant time, and find one in logarithmic time. */
#ifndef CLN_ROW_TEXT_MARKS_H
#define CLN_ROW_TEXT_MARKS_H

#include "row/text/flat.h"

/* For each word of a bitmap, the total weight of the words before it. */
typedef struct word_sums {
  void *within;   /* From the start of the word's tile. */
  int64_t *tiles; /* Of the tiles before. */
  int32_t shift;  /* A tile has 1 << shift words. */
  int32_t width;  /* Of `within`: 4 or 8. */
} word_sums;

ROW_FN int64_t sum_before(const word_sums *sums, int64_t word) {
  return sums->tiles[word >> sums->shift] + load_index(sums->within, sums->width, word);
}

typedef struct text_marks {
  uint64_t *words;
  word_sums sums; /* A word weighs as many as it has marks, unless an owner says otherwise. */
} text_marks;

ROW_FN bool is_marked(const uint64_t *words, int64_t at) { return words[at >> 6] >> (at & 63) & 1; }

/* The marks in the word of `at` that are before it. */
ROW_FN uint64_t marks_below(const uint64_t *words, int64_t at) {
  return words[at >> 6] & ~(~0ULL << (at & 63));
}

ROW_FN int64_t marks_before(const text_marks *marks, int64_t at) {
  return sum_before(&marks->sums, at >> 6) + count_ones(marks_below(marks->words, at));
}

/* A short stretch has its marks in one word. Reading them needs no sums, and no branch. */
ROW_FN bool is_short_stretch(int64_t from, int64_t to) { return (uint64_t)(to - from) < 64; }

ROW_FN uint64_t short_marks(const uint64_t *words, int64_t from, int64_t to) {
  const int skew = (int)from & 63;
  const uint64_t window = words[from >> 6] >> skew | words[to >> 6] << 1 << (63 - skew);
  return window & ~(~0ULL << (to - from));
}

ROW_FN int64_t marks_between(const text_marks *marks, int64_t from, int64_t to) {
  if (is_short_stretch(from, to)) return count_ones(short_marks(marks->words, from, to));
  return marks_before(marks, to) - marks_before(marks, from);
}

ROW_FN bool any_mark(const text_marks *marks, int64_t from, int64_t to) {
  if (is_short_stretch(from, to)) return short_marks(marks->words, from, to);
  return from < to && marks_between(marks, from, to) > 0;
}

/* The place of the set bit that has `rank` set bits below it. */
ROW_FN int nth_bit(uint64_t bits, int rank) {
  int place = 0;
  for (int half = 32; half; half /= 2) {
    const int below = count_ones(bits >> place & low_bits(half));
    if (below <= rank) rank -= below, place += half;
  }
  return place;
}

/* The mark that has `rank` marks before it, which must lie between `from` and `to`. */
ROW_FN int64_t nth_mark(const text_marks *marks, int64_t rank, int64_t from, int64_t to) {
  int64_t low = from >> 6, high = to >> 6;
  while (low < high) {
    const int64_t middle = (low + high + 1) >> 1;
    if (sum_before(&marks->sums, middle) <= rank)
      low = middle;
    else
      high = middle - 1;
  }
  return low * BLOCK_BYTES +
         nth_bit(marks->words[low], (int)(rank - sum_before(&marks->sums, low)));
}

/* The first mark from `from` and before `to`. With none, the greater of the two. */
ROW_FN int64_t next_mark(const text_marks *marks, int64_t from, int64_t to) {
  if (is_short_stretch(from, to))
    return from + trailing_zeros(short_marks(marks->words, from, to) | 1ULL << (to - from));
  if (from > to) return from;
  const int64_t word = from >> 6;
  const uint64_t ahead = marks->words[word] >> (from & 63);
  if (ahead) return min_i64(from + trailing_zeros(ahead), to);
  if (marks->words[word + 1]) return min_i64(lowest_position(word + 1, marks->words[word + 1]), to);
  const int64_t rank = sum_before(&marks->sums, word + 1);
  return rank == marks_before(marks, to) ? to : nth_mark(marks, rank, from, to);
}

/* The last mark from `from` and before `to`. With none, `from - 1`. */
ROW_FN int64_t previous_mark(const text_marks *marks, int64_t from, int64_t to) {
  if (is_short_stretch(from, to)) return from - 1 + bit_length(short_marks(marks->words, from, to));
  if (from > to) return from - 1;
  const uint64_t behind = marks_below(marks->words, to);
  if (behind) return max_i64(highest_position(to >> 6, behind), from - 1);
  const int64_t rank = sum_before(&marks->sums, to >> 6);
  return rank == marks_before(marks, from) ? from - 1 : nth_mark(marks, rank - 1, from, to);
}

/* Sets or clears bits of a word that other rows may be changing too. */
ROW_FN void put_marks(uint64_t *word, uint64_t bits, bool set) {
#ifdef __CUDA_ARCH__
  if (set)
    atomicOr((unsigned long long *)word, bits);
  else
    atomicAnd((unsigned long long *)word, ~bits);
#else
  if (set)
    __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
  else
    __atomic_fetch_and(word, ~bits, __ATOMIC_RELAXED);
#endif
}

ROW_FN void put_mark(uint64_t *words, int64_t at, bool set) {
  put_marks(words + (at >> 6), 1ULL << (at & 63), set);
}

#endif
