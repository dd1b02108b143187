/* Encodes a block of keys a column at a time. Exact words are those of row/keys.h. Hashes are the
 * CPU's own, made so that vectors can compute them. */
#include "cpu/blocks.h"
#include "cpu/key_bytes.h"
#include "cpu/select.h"

/* One node's rows in a block. */
typedef struct node_block {
  const uint64_t *words;
  uint64_t valid[BLOCK_WORDS];  /* Has a value, and is inside no null struct. */
  uint64_t barred[BLOCK_WORDS]; /* Has one that matches nothing. */
  _Alignas(CACHE_LINE) uint64_t room[BLOCK_ROWS];
} node_block;

ROW_FN void classify_rows(const row_keys *keys, const key_node *node, const key_block *block,
                          node_block *out) {
  const column_view *view = &node->view;
  const int64_t first = block->first, count = block->count;
  read_bitmap(view->validity, view->offset + first, count, out->valid);
  for (int64_t at = 0; at < count; at += 64) {
    const bool nans_matter = is_float(view->physical) && (keys->nan_is_null || keys->nans_differ);
    const uint64_t nans = nans_matter ? find_nans(out->words + at) : 0;
    out->valid[at / 64] &= view->physical == PHYSICAL_NULL ? 0 : keys->nan_is_null ? ~nans : ~0ULL;
    out->barred[at / 64] =
        out->valid[at / 64] & (nans | ~load_bits(node->comparable, first + at, first + count));
  }
}

/* Takes the word from each row that a key column leaves without one. */
ROW_FN void settle_rows(const row_keys *keys, const key_node *node, const node_block *own,
                        bool null_has_word, key_block *block) {
  for (int64_t at = 0; at < block->count; at += 64) {
    const uint64_t nulls = ~own->valid[at / 64] & load_bits(NULL, at, block->count);
    block->present[at / 64] &= ~own->barred[at / 64] & (null_has_word ? ~0ULL : ~nulls);
    if (keys->keep_nulls && node == key_nodes(keys) && node->end == keys->node_count)
      block->nulls[at / 64] = nulls;
  }
}

ROW_FN void add_digits(const key_node node, bool real, node_block *own, key_block *restrict block) {
  for (int64_t at = 0; at < block->count; at += 64) {
    const uint64_t valid = own->valid[at / 64], *restrict words = own->words + at;
    uint64_t outside = 0;
    for (int64_t i = 0; i < 64; i++) {
      const uint64_t digit = ordinal_in(&node.view, real, words[i]) - node.lowest;
      outside |= bit_if(digit > node.last_digit, i);
      block->words[at + i] += (has_bit(valid, i) ? digit : node.last_digit + 1) * node.stride;
    }
    own->barred[at / 64] |= outside & valid;
  }
}

ROW_FN void pack_columns(const row_keys *keys, key_block *restrict block) {
  node_block own;
  for (const key_node *node = key_nodes(keys); node < key_nodes(keys) + keys->node_count; node++) {
    own.words = cpu_widen(&node->view, block->first, block->count, own.room);
    classify_rows(keys, node, block, &own);
    if (is_float(node->view.physical))
      add_digits(*node, true, &own, block);
    else
      add_digits(*node, false, &own, block);
    settle_rows(keys, node, &own, keys->keep_nulls && node->null_digit, block);
  }
}

ROW_FN void read_pairs(const key_bytes key, int64_t first, int64_t count,
                       word_pair *restrict pairs) {
  for (int64_t i = 0; i < count; i++) {
    const byte_span span = key_span(&key, first + i);
    __builtin_prefetch(span.data + BYTES_AHEAD);
    pairs[i] = spell_key(span);
  }
}

ROW_FN void hash_pairs(const uint64_t *restrict halves, int64_t count, uint64_t *restrict out) {
  for (int64_t i = 0; i < count; i++)
    out[i] = hash_step(HASH_MULTIPLIER, halves[2 * i]) + halves[2 * i + 1] * HASH_MULTIPLIER;
}

ROW_FN void hash_spans(const key_node *node, int64_t first, int64_t count, word_pair *pairs,
                       uint64_t *out) {
  const key_bytes key = bytes_of_key(node);
  if (is_plain_string(&key))
    read_pairs(as_plain_string(key), first, count, pairs);
  else
    read_pairs(key, first, count, pairs);
  hash_pairs((const uint64_t *)pairs, count, out);
}

ROW_FN bool holds_null(const key_node *list, int64_t row) {
  const row_mask valid = {.bits = list[1].view.validity, .offset = list[1].view.offset};
  const int64_t start = view_start(&list->view, row), end = view_start(&list->view, row + 1);
  if (end - start > 64) return cpu_count_rows(&valid, start, end) < end - start;
  return ~load_bits(valid.bits, valid.offset + start, valid.offset + end) &
         low_bits((int)(end - start));
}

/* A word for each row of a node that is no struct. Equal values get equal words. */
ROW_FN const uint64_t *node_words(const row_keys *keys, int index, int64_t first, int64_t count,
                                  uint64_t *room) {
  const key_node *node = &key_nodes(keys)[index];
  const column_view *view = &node->view;
  if (view->physical <= PHYSICAL_F64) return cpu_widen(view, first, count, room);
  for (int64_t i = count; i & 63; i++) room[i] = 0;
  const bool by_bytes = view->physical == PHYSICAL_BYTES || is_integer_list(node);
  word_pair pairs[BLOCK_ROWS];
  if (by_bytes) hash_spans(node, first, count, pairs, room);
  if (view->physical == PHYSICAL_I128)
    hash_pairs((const uint64_t *)view->values + 2 * (view->offset + first), count, room);
  else if (node_is_nested(node) && (!by_bytes || node[1].view.validity))
    for (int64_t i = 0; i < count; i++)
      if (!by_bytes || holds_null(node, first + i))
        room[i] = nested_hash(key_nodes(keys), index, first + i, keys->nan_is_null, 0);
  return room;
}

ROW_FN void add_words(bool real, const node_block *own, key_block *restrict block) {
  for (int64_t at = 0; at < block->count; at += 64) {
    const uint64_t valid = own->valid[at / 64], *restrict words = own->words + at;
    for (int64_t i = 0; i < 64; i++) {
      const uint64_t word = real ? ordinal_of(words[i], PHYSICAL_F64) : words[i];
      block->words[at + i] = hash_step(block->words[at + i], has_bit(valid, i) ? word : NULL_HASH);
    }
  }
}

/* A struct's fields are hashed as columns, which are null wherever it is. */
ROW_FN void hash_columns(const row_keys *keys, key_block *restrict block) {
  const key_node *nodes = key_nodes(keys);
  node_block own;
  for (int i = 0; i < keys->node_count;) {
    const key_node *node = &nodes[i];
    const bool has_fields = node->view.physical == PHYSICAL_STRUCT;
    own.words = has_fields ? own.room : node_words(keys, i, block->first, block->count, own.room);
    classify_rows(keys, node, block, &own);
    if (node->parent < 0)
      settle_rows(keys, node, &own, keys->keep_nulls && (i || node->end < keys->node_count), block);
    for (int outer = node->parent; outer >= 0; outer = nodes[outer].parent) {
      const int64_t first = nodes[outer].view.offset + block->first;
      for (int64_t at = 0; at < block->count; at += 64)
        own.valid[at / 64] &=
            load_bits(nodes[outer].view.validity, first + at, first + block->count);
    }
    if (is_float(node->view.physical))
      add_words(true, &own, block);
    else if (!has_fields)
      add_words(false, &own, block);
    i = has_fields ? i + 1 : node->end;
  }
}

/* One column that is no float, so that only its bitmaps can take a row's word away. */
ROW_FN void read_one_column(const row_keys *keys, int form, key_block *restrict block) {
  const key_node *node = &keys->few[0];
  const int64_t first = block->first, count = block->count;
  if (form == KEYS_TEXT)
    hash_spans(node, first, count, block->spelled, block->words);
  else
    for (int64_t i = 0; i < count; i++) block->words[i] = key_stored_word(keys, form, first + i);
  read_bitmap(node->view.validity, node->view.offset + first, count, block->present);
  for (int64_t at = 0; at < count; at += 64) {
    block->nulls[at / 64] =
        keys->keep_nulls ? load_bits(NULL, at, count) & ~block->present[at / 64] : 0;
    block->present[at / 64] &= load_bits(node->comparable, first + at, first + count);
  }
}

CPU_CLONES static void read_keys(const row_keys *keys, key_block *restrict block) {
  const int64_t count = block->count;
  if (keys->form == KEYS_PACKED || keys->form == KEYS_HASHED) {
    memset(block->words, 0, (size_t)round_up(count, 64) * sizeof *block->words);
    memset(block->nulls, 0, sizeof block->nulls);
    read_bitmap(NULL, 0, count, block->present);
  }
  switch (keys->form) {
  case KEYS_WORD32: read_one_column(keys, KEYS_WORD32, block); return;
  case KEYS_WORD64: read_one_column(keys, KEYS_WORD64, block); return;
  case KEYS_PACKED: pack_columns(keys, block); return;
  case KEYS_TEXT: read_one_column(keys, KEYS_TEXT, block); break;
  default: hash_columns(keys, block);
  }
  for (int64_t i = 0; i < count; i++) block->words[i] = key_finish_hash(keys, block->words[i]);
}

void cpu_read_keys(const row_keys *keys, int64_t first, int64_t end, key_block *block) {
  block->first = first;
  block->count = min_i64(BLOCK_ROWS, end - first);
  read_keys(keys, block);
  for (int64_t i = block->count; i % 64; i++) block->words[i] = 0;
  for (int i = 0; i < min_i64(keys->node_count, INLINE_KEY_NODES); i = keys->few[i].end)
    fetch_rows(&keys->few[i].view, first + BLOCK_ROWS, min_i64(end, first + 2L * BLOCK_ROWS));
}
