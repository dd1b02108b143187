/* A word that orders a row by its keys: their digits side by side from the top bit, as far as 64
 * bits reach or up to a string. Rows with different words are ordered as the comparer orders them.
 * Every key is flat or a string. */
#ifndef CLN_ROW_SORT_WORD_H
#define CLN_ROW_SORT_WORD_H

#include "row/kernel.h"
#include "row/keys.h"

/* 8-byte values that are read as words. */
typedef struct word_source {
  const uint64_t *values;
  uint64_t flip;    /* All ones to descend. */
  int32_t physical; /* PHYSICAL_U64, PHYSICAL_I64 or PHYSICAL_F64 */
} word_source;

ROW_FN uint64_t source_word(const word_source *source, uint64_t value) {
  return ordinal_of(value, source->physical) ^ source->flip;
}

/* One row from the `index`th of `samples` even stretches. Its jitter defeats periodic data. */
ROW_FN int64_t sample_position(int64_t index, int64_t samples, int64_t rows) {
  const int64_t stretch = rows / samples, rest = rows % samples;
  const uint64_t size = (uint64_t)(stretch + (index * rest % samples + rest >= samples));
  return index * stretch + index * rest / samples +
         (int64_t)hash_slot(hash_word((uint64_t)index + 1), size);
}

ROW_FN bool is_text(const key_node *node) { return node->view.physical == PHYSICAL_BYTES; }

/* From 0 to 65, as null may need a digit of its own. */
ROW_FN int sort_digit_bits(const key_node *node) {
  if (node->null_digit && node->last_digit == ~0ULL) return 65;
  return bit_length(node->last_digit + node->null_digit);
}

ROW_FN uint64_t reverse_bytes(uint64_t word) {
  word = (word & 0x00FF00FF00FF00FFULL) << 8 | (word >> 8 & 0x00FF00FF00FF00FFULL);
  word = (word & 0x0000FFFF0000FFFFULL) << 16 | (word >> 16 & 0x0000FFFF0000FFFFULL);
  return word << 32 | word >> 32;
}

/* The digit of a value whose ordinal less the lowest is `number`, or of a null. */
ROW_FN uint128 directed_digit(const key_node *node, bool missing, uint64_t number) {
  if (missing) return node->null_digit && !node->nulls_first ? (uint128)node->last_digit + 1 : 0;
  return (uint128)(node->descending ? node->last_digit - number : number) +
         (node->null_digit && node->nulls_first);
}

/* Exact for a flat value. A string's is its eight bytes from `offset`. */
ROW_FN uint128 sort_digit(const key_node *node, int64_t row, int64_t offset, bool nan_is_null) {
  const column_view *view = &node->view;
  if (!view_valid(view, row)) return directed_digit(node, true, 0);
  if (is_text(node))
    return directed_digit(node, false, reverse_bytes(span_word(view_bytes(view, row), offset)));
  const uint64_t word = view_word(view, row);
  return directed_digit(node, nan_is_null && is_float(view->physical) && word_is_nan(word),
                        ordinal_of(word, view->physical) - node->lowest);
}

/* The low `bits` bits of a digit, from 1 to 65, as they lie in a word after `used` others. */
ROW_FN uint64_t place_digit(uint128 digit, int bits, int used) {
  return (bits > 64 ? (uint64_t)(digit >> 1) : (uint64_t)digit << (64 - bits)) >> used;
}

/* The word that starts `offset` bytes into the digit or string of `column`. */
ROW_FN uint64_t sort_word_from(const row_keys *keys, int64_t row, int column, int64_t offset) {
  const key_node *nodes = key_nodes(keys);
  uint64_t word = 0;
  for (int used = 0; column < keys->node_count && used < 64; column++, offset = 0) {
    const key_node *node = &nodes[column];
    const int bits = sort_digit_bits(node) - (is_text(node) ? 0 : 8 * (int)offset);
    if (bits) word |= place_digit(sort_digit(node, row, offset, keys->nan_is_null), bits, used);
    used += bits;
  }
  return word;
}

typedef struct sort_word_args {
  row_job job;
  row_keys keys;
  uint64_t *out;
} sort_word_args;

ROW_FN int64_t sort_word_row(const sort_word_args *args, int64_t row) {
  args->out[row] = sort_word_from(&args->keys, row, 0, 0);
  return 1;
}

#endif
