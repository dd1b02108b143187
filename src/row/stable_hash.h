/* The hash that processes agree on. Unlike the key encoder's, it depends on values alone: not on
 * their type, their encoding or the other rows.
 *
 * A number is an odd factor times a power of two. Modulo 2^64 a division by 5 is a multiplication,
 * so a decimal has that form too, and equal numbers of any type reach one word without dividing.
 */
#ifndef CLN_ROW_STABLE_HASH_H
#define CLN_ROW_STABLE_HASH_H

#include "row/key_walk.h"

/* What a key_node lacks. A stored integer stands for `value * factor * 2^exponent`. */
typedef struct hash_scale {
  column_view indices; /* Of a dictionary, whose keys the node then holds. */
  uint64_t factor;
  int32_t exponent;
  bool dictionary;
} hash_scale;

/* An integer is its own word. */
ROW_FN uint64_t word_of_number(uint64_t odd, int exponent) {
  return exponent >= 0 && exponent < 64 ? odd << exponent
                                        : hash_step(hash_word((uint64_t)exponent), odd);
}

ROW_FN uint64_t word_of_float(uint64_t bits) {
  const int biased = (int)(bits >> 52 & 0x7FF);
  const uint64_t mantissa = (bits & low_bits(52)) | (uint64_t)(biased > 0) << 52;
  if (!mantissa) return 0;
  const int zeros = trailing_zeros(mantissa);
  return word_of_number(bits & SIGN_BIT ? 0 - (mantissa >> zeros) : mantissa >> zeros,
                        biased - 1075 + zeros);
}

ROW_FN uint64_t word_of_decimal(int128 value, const hash_scale *scale) {
  if (!value) return 0;
  const int zeros = (uint64_t)value ? trailing_zeros((uint64_t)value)
                                    : 64 + trailing_zeros((uint64_t)(value >> 64));
  return word_of_number((uint64_t)(value >> zeros) * scale->factor, zeros + scale->exponent);
}

/* Adds a flat value, or a missing one of any type, to a running hash. */
ROW_FN uint64_t stable_step(uint64_t hash, const column_view *view, const hash_scale *scale,
                            int64_t row) {
  if (view_missing(view, row, true)) return hash_step(hash, NULL_HASH);
  if (view->physical == PHYSICAL_BYTES) return hash_bytes(hash, view_bytes(view, row));
  if (scale->exponent || view->physical == PHYSICAL_I128)
    return hash_step(hash, word_of_decimal(view_wide(view, row), scale));
  const uint64_t word = view_word(view, row);
  return hash_step(hash, is_float(view->physical) ? word_of_float(word) : word * scale->factor);
}

ROW_COLD uint64_t stable_walk(uint64_t hash, const key_node *nodes, const hash_scale *scales,
                              int root, int64_t row) {
  int64_t outer[CLN_MAX_DEPTH];
  key_walk walk = walk_start(nodes, root, row, outer);
  for (;;) {
    const key_node *node = &nodes[walk.node];
    if (!node_is_nested(node) || !view_valid(&node->view, walk.row))
      hash = stable_step(hash, &node->view, &scales[walk.node], walk.row);
    else if (walk_enter(&walk))
      continue;
    else
      hash = hash_step(hash, HASH_MULTIPLIER);
    while (walk.node != root && !walk_next(&walk)) hash = hash_step(hash, ~NULL_HASH);
    if (walk.node == root) return hash;
  }
}

/* The running hash that a seed starts. The constant keeps a part's rows evenly spread in the hash
 * tables of the joins and groupbys that follow. */
ROW_FN uint64_t stable_start(uint64_t seed) { return hash_word(seed ^ 0x9E3779B97F4A7C15ULL); }

/* The hash of a row whose only key is an integer. */
ROW_FN uint64_t stable_hash_of_integer(uint64_t start, uint64_t word) {
  return hash_word(hash_step(start, word));
}

#endif
