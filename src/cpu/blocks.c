#include "cpu/blocks.h"

/* Asks for the block after the one at `first`, so that it arrives while this one is worked on. */
ROW_FN void fetch_next_block(const column_view *view, int64_t first, int64_t end) {
  const int64_t width = physical_width(view->physical),
                last = min_i64(end, first + 2L * BLOCK_ROWS);
  for (int64_t at = (first + BLOCK_ROWS) * width; at < last * width; at += CACHE_LINE)
    __builtin_prefetch((const char *)view->values + view->offset * width + at);
}

ROW_FN void read_bitmap(const uint8_t *bits, int64_t first, int64_t count, uint64_t *out) {
  for (int64_t at = 0; at < count; at += 64)
    out[at / 64] = load_bits(bits, first + at, first + count);
}

/* The hashes are finished in a loop of their own, which vectors can run. */
ROW_FN void hash_strings(const row_keys *keys, key_block *restrict block) {
  column_view view = keys->few[0].view;
  view.offset += block->first;
  const int64_t count = block->count;
  for (int64_t i = 0; i < count; i++) block->words[i] = hash_bytes(0, view_bytes(&view, i));
  for (int64_t i = 0; i < count; i++) block->words[i] = key_finish_hash(keys, block->words[i]);
}

/* Only the bitmaps of the key can take a row's word away, so they are read a word at a time. */
ROW_FN void read_plain_keys(const row_keys *keys, int form, key_block *restrict block) {
  row_keys gapless = *keys;
  gapless.few[0].view.validity = gapless.few[0].comparable = NULL;
  const int64_t first = block->first, count = block->count;
  if (form == KEYS_TEXT)
    hash_strings(&gapless, block);
  else
    for (int64_t i = 0; i < count; i++) key_read(&gapless, form, first + i, &block->words[i]);
  const key_node *node = &keys->few[0];
  read_bitmap(node->view.validity, node->view.offset + first, count, block->present);
  for (int64_t at = 0; at < count; at += 64) {
    block->nulls[at / 64] =
        keys->keep_nulls ? load_bits(NULL, at, count) & ~block->present[at / 64] : 0;
    block->present[at / 64] &= load_bits(node->comparable, first + at, first + count);
  }
}

/* Adds one column to the block's words. */
ROW_FN void add_column(const row_keys *keys, int form, const key_node *node, int root,
                       key_block *restrict block) {
  for (int64_t at = 0; at < block->count; at += 64) {
    const int64_t first = block->first + at, count = min_i64(64, block->count - at);
    uint64_t present = 0, nulls = 0;
    for (int64_t i = 0; i < count; i++) {
      uint64_t *word = &block->words[at + i];
      const key_class kind = form == KEYS_PACKED
                                 ? key_pack_digit(keys, node, first + i, word)
                                 : key_hash_column(keys, node, root, first + i, word);
      present |= bit_if(kind == KEY_PRESENT, i);
      nulls |= bit_if(kind == KEY_NULL, i);
    }
    block->present[at / 64] &= present;
    block->nulls[at / 64] |= nulls;
  }
}

ROW_FN void read_by_column(const row_keys *given, int form, key_block *restrict block) {
  const row_keys keys = *given;
  memset(block->words, 0, (size_t)block->count * sizeof *block->words);
  memset(block->nulls, 0, sizeof block->nulls);
  read_bitmap(NULL, 0, block->count, block->present);
  for (int i = 0; i < keys.node_count; i = key_nodes(given)[i].end) {
    key_node node = key_nodes(given)[i];
    if (node.view.validity || node.comparable) {
      WITH_LAYOUT(node.view.physical, add_column(&keys, form, &node, i, block));
    } else {
      node.view.validity = node.comparable = NULL;
      WITH_LAYOUT(node.view.physical, add_column(&keys, form, &node, i, block));
    }
  }
  for (int64_t i = 0; form == KEYS_HASHED && i < block->count; i++)
    block->words[i] = key_finish_hash(&keys, block->words[i]);
}

CPU_CLONES static void read_keys(const row_keys *keys, key_block *block) {
  switch (keys->form) {
  case KEYS_WORD32: read_plain_keys(keys, KEYS_WORD32, block); break;
  case KEYS_WORD64: read_plain_keys(keys, KEYS_WORD64, block); break;
  case KEYS_TEXT: read_plain_keys(keys, KEYS_TEXT, block); break;
  case KEYS_HASHED: read_by_column(keys, KEYS_HASHED, block); break;
  default: read_by_column(keys, KEYS_PACKED, block);
  }
}

void cpu_read_keys(const row_keys *keys, int64_t first, int64_t end, key_block *block) {
  block->first = first;
  block->count = min_i64(BLOCK_ROWS, end - first);
  read_keys(keys, block);
  for (int64_t i = block->count; i % 64; i++) block->words[i] = 0;
  fetch_next_block(&keys->few[0].view, first, end);
}

ROW_FN const uint64_t *widen(const column_view *view, int64_t first, int64_t count,
                             uint64_t *restrict room) {
  const void *values = view->values;
  first += view->offset;
  if (physical_width(view->physical) == 8) return (const uint64_t *)values + first;
  switch (view->physical) {
#define WIDEN_CASE(physical, type)                                                        \
  case physical:                                                                          \
    for (int64_t i = 0; i < count; i++) room[i] = load_word(values, physical, first + i); \
    break;
    INTEGER_PHYSICALS(WIDEN_CASE)
    WIDEN_CASE(PHYSICAL_F32, float)
#undef WIDEN_CASE
  case PHYSICAL_BIT:
    for (int64_t at = 0; at < count; at += 64) {
      const uint64_t bits = load_bits(values, first + at, first + count);
      for (int64_t i = 0; i < 64; i++) room[at + i] = has_bit(bits, i);
    }
    break;
  default: memset(room, 0, (size_t)count * sizeof *room);
  }
  return room;
}

ROW_FN void read_coded_values(const fold_job *given, value_block *restrict block) {
  const fold_job job = *given;
  for (int64_t at = 0; at < block->count; at += 64) {
    uint64_t present = 0;
    for (int64_t i = 0; i < min_i64(64, block->count - at); i++) {
      uint64_t word = 0;
      present |= (uint64_t)job_read(&job, block->first + at + i, &word) << i;
      block->room[at + i] = word;
    }
    block->present[at / 64] = present;
  }
  block->words = block->room;
}

ROW_FN void drop_nans(value_block *block) {
  uint64_t largest = 0;
  for (int64_t i = 0; i < block->count; i++) {
    const uint64_t magnitude = block->words[i] & ~SIGN_BIT;
    largest = magnitude > largest ? magnitude : largest;
  }
  if (!word_is_nan(largest)) return;
  for (int64_t at = 0; at < block->count; at += 64) {
    const int64_t count = min_i64(64, block->count - at);
    uint64_t nans = 0;
    for (int64_t i = 0; i < count; i++) nans |= bit_if(word_is_nan(block->words[at + i]), i);
    block->present[at / 64] &= ~nans;
  }
}

ROW_FN bool narrow_decimals(const column_view *view, int64_t first, int64_t count,
                            uint64_t *restrict room) {
  const uint64_t *halves = (const uint64_t *)view->values + 2 * (view->offset + first);
  uint64_t excess = 0;
  for (int64_t i = 0; i < count; i++) {
    room[i] = halves[2 * i];
    excess |= excess_of(halves[2 * i], halves[2 * i + 1]);
  }
  return !excess;
}

CPU_CLONES static void read_values(const fold_job *job, value_block *block) {
  block->narrowed =
      job_can_narrow(job) && narrow_decimals(&job->values, block->first, block->count, block->room);

  if (job_has_codes(job)) {
    read_coded_values(job, block);
    return;
  }
  const column_view *view = &job->values;
  block->words =
      block->narrowed ? block->room : widen(view, block->first, block->count, block->room);
  read_bitmap(view->validity, view->offset + block->first, block->count, block->present);
  if (view->physical == PHYSICAL_NULL) memset(block->present, 0, sizeof block->present);
  if (job->nan_is_null) drop_nans(block);
}

void cpu_read_values(const fold_job *job, int64_t first, int64_t end, value_block *block) {
  block->first = first;
  block->count = min_i64(BLOCK_ROWS, end - first);
  read_values(job, block);
  fetch_next_block(job_has_codes(job) ? &job->codes : &job->values, first, end);
}
