/* Hashes of words and bytes. Tables place a key by the high bits of its hash. */
#ifndef CLN_ROW_HASH_H
#define CLN_ROW_HASH_H

#include "row/view.h"

#define HASH_MULTIPLIER 0xD6E8FEB86659FD93ULL

/* One-to-one. The fold between the multiplies breaks up keys in arithmetic progression. */
ROW_FN uint64_t hash_word(uint64_t word) {
  word = (word ^ word >> 32) * HASH_MULTIPLIER;
  return (word ^ word >> 32) * HASH_MULTIPLIER;
}

/* Adds a word to a running hash, which hash_word finishes. */
ROW_FN uint64_t hash_step(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0xA0761D6478BD642FULL;
  return hash ^ hash >> 29;
}

ROW_FN uint64_t hash_bytes(uint64_t hash, byte_span span) {
  hash += ((uint64_t)span.size + 1) * HASH_MULTIPLIER;
  int64_t left = span.size;
#ifndef __CUDA_ARCH__
  /* Reading the last word from the span's end spares the CPU a mask and a bounds check. */
  if (left >= 8) {
    for (; left > 8; left -= 8)
      hash = hash_step(hash, load_host_word(span.data + span.size - left));
    return hash_step(hash, load_host_word(span.data + span.size - 8) >> (64 - 8 * left));
  }
#endif
  if (!span_has_room(span)) {
    for (; left > 8; left -= 8) hash = hash_step(hash, span_word(span, span.size - left));
    return hash_step(hash, span_word(span, span.size - left));
  }
  word_cursor cursor = words_from(span.data);
  ROW_ROLLED
  for (; left > 8; left -= 8) hash = hash_step(hash, next_word(&cursor));
  return hash_step(hash, next_bytes(&cursor, left));
}

/* Maps a hash evenly onto 0 to `count` - 1, keeping the order of hashes. */
ROW_FN uint64_t hash_slot(uint64_t hash, uint64_t count) { return multiply_high(hash, count); }

#endif
