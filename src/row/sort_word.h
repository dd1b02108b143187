/* A word that orders a row by its leading keys: their digits side by side, cut to 64 bits. Rows
 * with different words are ordered as the comparer orders them. */
#ifndef CLN_ROW_SORT_WORD_H
#define CLN_ROW_SORT_WORD_H

#include "row/kernel.h"
#include "row/keys.h"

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

/* Exact for a value that fits a word. Larger ones may share a digit. */
ROW_FN uint64_t sort_digit(const key_node *node, int64_t row) {
  const column_view *view = &node->view;
  if (view->physical == PHYSICAL_BYTES) return reverse_bytes(span_word(view_bytes(view, row), 0));
  if (view->physical == PHYSICAL_I128) {
    const int128 value = view_wide(view, row);
    if (wide_fits(value, PHYSICAL_I64)) return (uint64_t)value ^ SIGN_BIT;
    return value < 0 ? 0 : ~0ULL;
  }
  return ordinal_of(view_word(view, row), view->physical) - node->lowest;
}

typedef struct sort_word_args {
  row_job job;
  row_keys keys;
  uint64_t *out;
  int32_t columns; /* Only the last may be nested, or be cut. */
  int32_t cut_bits;
} sort_word_args;

ROW_FN int64_t sort_word_row(const sort_word_args *args, int64_t row) {
  const key_node *nodes = key_nodes(&args->keys);
  uint128 word = 0;
  for (const key_node *node = nodes; node < nodes + args->columns; node++) {
    word <<= sort_digit_bits(node);
    if (!view_missing(&node->view, row, args->keys.nan_is_null)) {
      const uint64_t digit = sort_digit(node, row);
      word += node->descending ? node->last_digit - digit : digit;
      word += node->null_digit && node->nulls_first;
    } else if (node->null_digit && !node->nulls_first) {
      word += (uint128)node->last_digit + 1;
    }
  }
  args->out[row] = (uint64_t)(word >> args->cut_bits);
  return 1;
}

#endif
