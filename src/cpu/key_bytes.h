/* Keys that are equal exactly where their bytes are: strings, and lists of integers without nulls.
 * Short ones are read as two words, with no branch on their size. */
#ifndef CLN_CPU_KEY_BYTES_H
#define CLN_CPU_KEY_BYTES_H

#include "cpu/blocks.h"

enum { SHORT_KEY = sizeof(word_pair) };

ROW_FN bool is_integer_list(const key_node *node) {
  return node_is_nested(node) && node->view.physical != PHYSICAL_STRUCT &&
         is_integer(node[1].view.physical);
}

/* A list seen as a string, whose offsets count elements of `1 << shift` bytes. */
typedef struct key_bytes {
  column_view view;
  int shift;
} key_bytes;

ROW_FN key_bytes bytes_of_key(const key_node *node) {
  key_bytes key = {node->view, 0};
  if (!node_is_nested(node)) return key;
  key.shift = trailing_zeros((uint64_t)physical_width(node[1].view.physical));
  key.view.values = (const uint8_t *)node[1].view.values + (node[1].view.offset << key.shift);
  return key;
}

ROW_FN byte_span key_span(const key_bytes *key, int64_t row) {
  const uint8_t *values = key->view.values;
  const int64_t start = view_start(&key->view, row), end = view_start(&key->view, row + 1);
  return (byte_span){values + (start << key->shift), (end - start) << key->shift,
                     values + (key->view.span_end << key->shift)};
}

ROW_FN bool is_plain_string(const key_bytes *key) {
  return key->view.physical == PHYSICAL_BYTES && key->view.offset_width == 4;
}

/* Sets what such a key already holds, for the compiler to see. */
ROW_FN key_bytes as_plain_string(key_bytes key) {
  key.view.physical = PHYSICAL_BYTES, key.view.offset_width = 4, key.shift = 0;
  return key;
}

/* A short key, padded with zeros. */
ROW_FN word_pair short_key(byte_span span) {
  static const word_pair ones_then_zeros[2] = {{~0ULL, ~0ULL}};
  word_pair words = {0}, mask;
  if (__builtin_expect(span.limit - span.data < SHORT_KEY, 0)) {
    uint8_t padded[SHORT_KEY] = {0};
    for (int64_t i = 0; i < span.size; i++) padded[i] = span.data[i];
    memcpy(&words, padded, SHORT_KEY);
    return words;
  }
  memcpy(&words, span.data, SHORT_KEY);
  memcpy(&mask, (const char *)ones_then_zeros + SHORT_KEY - span.size, SHORT_KEY);
  return words & mask;
}

/* The key itself with its size in the last byte, or a hash and a word of zeros if it has no room.
 */
ROW_FN word_pair spell_key(byte_span span) {
  if (span.size >= SHORT_KEY) return (word_pair){hash_bytes(0, span), 0};
  return short_key(span) | (word_pair){0, (uint64_t)(span.size + 1) << 56};
}

ROW_FN bool spans_equal(byte_span a, byte_span b) {
  if (a.size != b.size) return false;
  if (a.size > SHORT_KEY) return !memcmp(a.data, b.data, (size_t)a.size);
  const word_pair difference = short_key(a) ^ short_key(b);
  return !(difference[0] | difference[1]);
}

#endif
