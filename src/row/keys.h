/* The key encoder: turns a row's keys into one 64-bit word for joins, groupby and partitions.
 *
 * Where the keys fit, the word is exact, and equal words mean equal keys. Otherwise it is a hash
 * whose low bits are left for a row number. A table stores that "entry", and the comparer confirms
 * each match against the row in it. Dictionaries and mixed types are resolved before this layer.
 */
#ifndef CLN_ROW_KEYS_H
#define CLN_ROW_KEYS_H

#include "row/key_walk.h"

/* Functions take the form as an argument, so that a kernel can pass it as a constant. */
typedef enum key_form {
  KEYS_WORD32, /* One 4-byte integer column, as it is stored. */
  KEYS_WORD64, /* One 8-byte integer column, as it is stored. */
  KEYS_PACKED, /* Flat columns as the digits of one mixed-radix number. */
  KEYS_TEXT,   /* One string column, hashed. */
  KEYS_HASHED  /* Anything else, hashed. */
} key_form;

ROW_FN bool form_is_hashed(int form) { return form >= KEYS_TEXT; }

typedef enum key_class {
  KEY_PRESENT, /* The row has a word. */
  KEY_NULL,    /* The only key is null, and nulls are kept. No word stands for that. */
  KEY_ABSENT   /* The row joins no group and matches nothing. */
} key_class;

enum { INLINE_KEY_NODES = 3 };

typedef struct row_keys {
  key_node few[INLINE_KEY_NODES]; /* The nodes, if they fit: they then travel with a launch. */
  const key_node *many;           /* Otherwise, in device memory. */
  int64_t rows;
  uint64_t hash_mask; /* All ones, unless collisions are forced. */
  uint64_t row_mask;  /* The bits of an entry that hold a row number; 0 for exact words. */
  int32_t node_count;
  uint8_t form;
  bool keep_nulls;
  bool nan_is_null;
  bool nans_differ;
} row_keys;

ROW_FN const key_node *key_nodes(const row_keys *keys) {
  return keys->node_count <= INLINE_KEY_NODES ? keys->few : keys->many;
}

/* Whether key_read can give anything but KEY_PRESENT for a word or text form. */
ROW_FN bool key_has_gaps(const row_keys *keys) {
  return keys->few[0].view.validity || keys->few[0].comparable;
}

/* Classifies one top-level value, without regard to the other columns. */
ROW_FN key_class key_class_of(const row_keys *keys, bool valid, bool is_nan, bool comparable) {
  if (!valid || (is_nan && keys->nan_is_null)) return keys->keep_nulls ? KEY_NULL : KEY_ABSENT;
  return comparable && !(is_nan && keys->nans_differ) ? KEY_PRESENT : KEY_ABSENT;
}

ROW_FN key_class key_classify(const row_keys *keys, const key_node *node, int64_t row,
                              bool maybe_float) {
  const bool is_nan =
      maybe_float && is_float(node->view.physical) && word_is_nan(view_word(&node->view, row));
  return key_class_of(keys, view_valid(&node->view, row), is_nan, node_comparable(node, row));
}

/* Adds the digit of one column's value, which has this class and ordinal, to a packed word. */
ROW_FN key_class key_add_digit(const row_keys *keys, const key_node *node, key_class kind,
                               uint64_t ordinal, uint64_t *word) {
  const uint64_t digit = kind == KEY_PRESENT ? ordinal - node->lowest : node->last_digit + 1;
  *word += digit * node->stride;
  if (kind == KEY_PRESENT) return digit <= node->last_digit ? KEY_PRESENT : KEY_ABSENT;
  if (kind == KEY_NULL && node->null_digit) return KEY_PRESENT;
  return keys->node_count == 1 ? kind : KEY_ABSENT;
}

ROW_FN key_class key_pack_digit(const row_keys *keys, const key_node *node, int64_t row,
                                uint64_t *word) {
  const uint64_t ordinal = ordinal_of(view_word(&node->view, row), node->view.physical);
  return key_add_digit(keys, node, key_classify(keys, node, row, true), ordinal, word);
}

ROW_FN key_class key_pack(const row_keys *keys, int64_t row, uint64_t *word) {
  key_class kind = KEY_PRESENT;
  *word = 0;
  if (keys->node_count <= INLINE_KEY_NODES) {
    ROW_UNROLL
    for (int i = 0; i < INLINE_KEY_NODES; i++) {
      if (i >= keys->node_count) break;
      const key_class digit = key_pack_digit(keys, &keys->few[i], row, word);
      if (digit != KEY_PRESENT) kind = digit;
    }
    return kind;
  }
  for (int i = 0; i < keys->node_count && kind == KEY_PRESENT; i++)
    kind = key_pack_digit(keys, &keys->many[i], row, word);
  return kind;
}

/* Turns a running hash into the word of a hashed form, which is never 0. */
ROW_FN uint64_t key_finish_hash(const row_keys *keys, uint64_t hash) {
  return (hash_word(hash) & keys->hash_mask & ~keys->row_mask) | (keys->row_mask + 1);
}

/* Adds the value of column `root` to a running hash. `node` is that column's node, or a copy. */
ROW_FN key_class key_hash_column(const row_keys *keys, const key_node *node, int root, int64_t row,
                                 uint64_t *hash) {
  const key_class kind = key_classify(keys, node, row, true);
  if (kind == KEY_ABSENT || (kind == KEY_NULL && !root && node->end == keys->node_count))
    return kind;
  if (kind == KEY_NULL)
    *hash = hash_step(*hash, NULL_HASH);
  else if (node_is_nested(node))
    *hash = nested_hash(key_nodes(keys), root, row, keys->nan_is_null, *hash);
  else
    *hash = value_hash(&node->view, row, *hash);
  return KEY_PRESENT;
}

ROW_FN key_class key_hash_columns(const row_keys *keys, int64_t row, uint64_t *word) {
  const key_node *nodes = key_nodes(keys);
  uint64_t hash = 0;
  for (int i = 0; i < keys->node_count; i = nodes[i].end) {
    const key_class kind = key_hash_column(keys, &nodes[i], i, row, &hash);
    if (kind != KEY_PRESENT) return kind;
  }
  *word = key_finish_hash(keys, hash);
  return KEY_PRESENT;
}

/* For the two word forms. */
ROW_FN uint64_t key_stored_word(const row_keys *keys, int form, int64_t row) {
  const column_view *view = &keys->few[0].view;
  return load_word(view->values, form == KEYS_WORD32 ? PHYSICAL_U32 : PHYSICAL_U64,
                   view->offset + row);
}

/* Encodes a row. `word` means something only where the result is KEY_PRESENT. */
ROW_FN key_class key_read(const row_keys *keys, int form, int64_t row, uint64_t *word) {
  if (form == KEYS_PACKED) return key_pack(keys, row, word);
  if (form == KEYS_HASHED) return key_hash_columns(keys, row, word);
  const column_view *view = &keys->few[0].view;
  if (form != KEYS_TEXT) *word = key_stored_word(keys, form, row);
  const key_class kind =
      key_has_gaps(keys) ? key_classify(keys, &keys->few[0], row, false) : KEY_PRESENT;
  if (form == KEYS_TEXT && kind == KEY_PRESENT)
    *word = key_finish_hash(keys, hash_bytes(0, view_bytes(view, row)));
  return kind;
}

/* What a table stores for a row with this word. Any bit pattern can occur. */
ROW_FN uint64_t key_entry(int form, uint64_t word, int64_t row) {
  return form_is_hashed(form) ? word | (uint64_t)row : word;
}

/* The hash that places a word, or an entry made from it. */
ROW_FN uint64_t key_hash(const row_keys *keys, int form, uint64_t word) {
  return form_is_hashed(form) ? word & ~keys->row_mask : hash_word(word) & keys->hash_mask;
}

/* Orders two rows by all keys, with each column's direction and null placement. */
ROW_FN int keys_compare(const row_keys *a, int64_t a_row, const row_keys *b, int64_t b_row) {
  const key_node *x = key_nodes(a), *y = key_nodes(b);
  for (int i = 0; i < a->node_count; i = x[i].end) {
    const int order = node_is_nested(&x[i])
                          ? nested_compare(x, a_row, y, b_row, i, a->nan_is_null)
                          : nodes_compare(&x[i], a_row, &y[i], b_row, a->nan_is_null);
    if (order) return order;
  }
  return 0;
}

ROW_FN bool key_column_equal(const row_keys *a, int64_t a_row, const row_keys *b, int64_t b_row,
                             int root) {
  const key_node *x = key_nodes(a), *y = key_nodes(b);
  if (node_is_nested(&x[root])) return !nested_compare(x, a_row, y, b_row, root, a->nan_is_null);
  return nodes_equal(&x[root], a_row, &y[root], b_row, a->nan_is_null);
}

/* Whether an entry may be the key that has `word`. For an exact form, it then is. */
ROW_FN bool key_may_match(const row_keys *keys, int form, uint64_t word, uint64_t entry) {
  return form_is_hashed(form) ? !((entry ^ word) & ~keys->row_mask) : entry == word;
}

/* Settles key_may_match for `row` of `keys`, where the entry was made from a row of `owner`. */
ROW_FN bool key_confirm(const row_keys *keys, int form, int64_t row, const row_keys *owner,
                        uint64_t entry) {
  if (!form_is_hashed(form)) return true;
  const int64_t other = (int64_t)(entry & keys->row_mask);
  if (form == KEYS_TEXT)
    return bytes_equal(view_bytes(&keys->few[0].view, row), view_bytes(&owner->few[0].view, other));
  for (int i = 0; i < keys->node_count; i = key_nodes(keys)[i].end)
    if (!key_column_equal(keys, row, owner, other, i)) return false;
  return true;
}

ROW_FN bool key_matches(const row_keys *keys, int form, int64_t row, uint64_t word,
                        const row_keys *owner, uint64_t entry) {
  return key_may_match(keys, form, word, entry) && key_confirm(keys, form, row, owner, entry);
}

#endif
