#include "cpu/table.h"

#include "cpu/primitives.h"

enum {
  SPARSE_SLOTS_PER_KEY = 16,
  SPARSE_BYTES = 1 << 19, /* A table up to this size stays in cache, so it may be mostly empty. */
  SLOTS_AHEAD = 48
};

cln_status cpu_table_create(call_scope *call, int64_t keys, int64_t most, int slot_shift,
                            hash_table *out) {
  const size_t slot_bytes = sizeof(uint64_t) << slot_shift;
  const int64_t sparse =
      call->context->forced.plan == PLAN_LARGE_TABLE
          ? 0
          : min_i64(SPARSE_SLOTS_PER_KEY * keys, SPARSE_BYTES / (int64_t)slot_bytes);
  const int64_t slots = max_i64(max_i64(2 * keys, sparse), most + 1);
  *out = (hash_table){.slots = (uint64_t)slots, .slot_shift = slot_shift};
  TRY(call_buffer(call, (slots + 1) * (int64_t)slot_bytes, &out->buffer));
  out->cells = out->buffer->data;
  cpu_set_bytes(call, out->cells, 0, (size_t)(slots + 1) * slot_bytes);
  return CLN_OK;
}

typedef struct row_list {
  int64_t count;
  uint16_t rows[BLOCK_ROWS + SLOTS_AHEAD];
} row_list;

/* One block's search. `hashed` and `inserts` are constants wherever this is inlined. */
typedef struct searcher {
  hash_table table;
  const row_keys *owner, *keys;
  key_block *block;
  table_search *search;
  bool hashed, inserts;
} searcher;

ROW_FN uint64_t next_cell(const searcher *s, uint64_t cell) {
  cell += 1ULL << s->table.slot_shift;
  return cell == s->table.slots << s->table.slot_shift ? 0 : cell;
}

ROW_FN uint64_t entry_at(const searcher *s, uint64_t cell) {
  return __atomic_load_n(&s->table.cells[cell], __ATOMIC_RELAXED);
}

/* Gives what another thread put in the slot first, or 0 if this row has it. */
ROW_FN uint64_t claim(const searcher *s, int64_t i, uint64_t entry) {
  uint64_t seen = 0;
  if (__atomic_compare_exchange_n(&s->table.cells[s->search->cells[i]], &seen, entry, false,
                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    s->search->added[s->search->added_count++] = (uint16_t)i;
  return seen;
}

ROW_FN void settle_zero_word(const searcher *s, int64_t i) {
  const uint64_t cell = s->search->cells[i] = s->table.slots << s->table.slot_shift;
  s->search->found[i] = entry_at(s, cell) != 0;
  if (s->inserts && !s->search->found[i]) claim(s, i, 1);
}

/* Finds each row's home slot, and lists the rows to search. */
ROW_FN void start_search(const searcher *s, row_list *restrict pending) {
  const row_keys keys = *s->keys;
  const int64_t count = s->block->count;
  uint64_t *restrict words = s->block->words, *restrict cells = s->search->cells;
  for (int64_t i = 0; i < count; i++) {
    if (s->hashed) words[i] |= keys.row_mask + 1; /* No entry is then 0. */
    cells[i] = key_hash(&keys, s->hashed ? KEYS_HASHED : KEYS_WORD64, words[i]);
  }
  for (int64_t i = 0; i < count; i++)
    cells[i] = hash_slot(cells[i], s->table.slots) << s->table.slot_shift;
  int64_t listed = 0;
  for (int64_t at = 0; at < count; at += 64) {
    const int64_t length = min_i64(64, count - at);
    uint64_t rows = s->block->present[at / 64], zeros = 0;
    for (int64_t i = 0; i < length && !s->hashed; i++) zeros |= (uint64_t)(words[at + i] == 0) << i;
    for (uint64_t left = zeros & rows; left; left &= left - 1)
      settle_zero_word(s, at + trailing_zeros(left));
    rows &= ~zeros;
    if (rows == ~0ULL) {
      for (int i = 0; i < 64; i++) pending->rows[listed + i] = (uint16_t)(at + i);
      listed += 64;
    } else {
      for (; rows; rows &= rows - 1)
        pending->rows[listed++] = (uint16_t)(at + trailing_zeros(rows));
    }
  }
  memset(pending->rows + listed, 0, SLOTS_AHEAD * sizeof *pending->rows);
  pending->count = listed;
}

/* Leaves in `pending` the rows that met another key. Rows whose hash matched go in `likely`. */
ROW_FN void search_round(const searcher *s, row_list *pending, row_list *likely) {
  const uint64_t hash_bits = s->hashed ? ~s->keys->row_mask : ~0ULL;
  const int64_t count = pending->count, first = s->block->first;
  int64_t kept = 0, matched = 0;
  for (int64_t at = 0; at < count; at++) {
    __builtin_prefetch(&s->table.cells[s->search->cells[pending->rows[at + SLOTS_AHEAD]]]);
    const uint16_t i = pending->rows[at];
    const uint64_t word = s->block->words[i];
    uint64_t entry = entry_at(s, s->search->cells[i]);
    if (s->inserts && !entry)
      entry = claim(s, i, key_entry(s->hashed ? KEYS_HASHED : KEYS_WORD64, word, first + i));
    const bool matches = !((entry ^ word) & hash_bits);
    if (!s->inserts) s->search->found[i] = matches;
    pending->rows[kept] = i;
    kept += (entry != 0) & !matches;
    if (s->hashed) likely->rows[matched] = i;
    matched += matches;
  }
  pending->count = kept;
  likely->count = matched;
}

/* Compares the keys of rows whose hash matched, and puts those that differ back in `pending`. */
ROW_FN void confirm(const searcher *s, int form, const row_list *likely, row_list *pending) {
  const column_view *text = &s->owner->few[0].view;
  uint64_t entries[BLOCK_ROWS];
  for (int64_t at = 0; at < likely->count; at++) {
    entries[at] = entry_at(s, s->search->cells[likely->rows[at]]);
    if (form == KEYS_TEXT)
      __builtin_prefetch((const char *)text->offsets +
                         (text->offset + (int64_t)(entries[at] & s->keys->row_mask)) *
                             text->offset_width);
  }
  for (int64_t at = 0; form == KEYS_TEXT && at < likely->count; at++) {
    const byte_span span = view_bytes(text, (int64_t)(entries[at] & s->keys->row_mask));
    __builtin_prefetch(span.data);
    __builtin_prefetch(span.data + span.size);
  }
  for (int64_t at = 0; at < likely->count; at++) {
    const uint16_t i = likely->rows[at];
    if (!key_matches(s->keys, form, s->block->first + i, s->block->words[i], s->owner, entries[at]))
      pending->rows[pending->count++] = i;
  }
}

ROW_FN void search_block(searcher s, bool hashed) {
  s.hashed = hashed;
  s.search->added_count = 0;
  row_list pending, likely;
  start_search(&s, &pending);
  while (pending.count) {
    search_round(&s, &pending, &likely);
    if (hashed && s.keys->form == KEYS_TEXT) confirm(&s, KEYS_TEXT, &likely, &pending);
    if (hashed && s.keys->form != KEYS_TEXT) confirm(&s, KEYS_HASHED, &likely, &pending);
    for (int64_t at = 0; at < pending.count; at++)
      s.search->cells[pending.rows[at]] = next_cell(&s, s.search->cells[pending.rows[at]]);
  }
}

CPU_CLONES static void search_table(searcher s, bool inserts) {
  const bool hashed = form_is_hashed(s.keys->form);
  s.inserts = true;
  if (inserts && hashed) search_block(s, true);
  if (inserts && !hashed) search_block(s, false);
  s.inserts = false;
  if (!inserts && hashed) search_block(s, true);
  if (!inserts && !hashed) search_block(s, false);
}

void cpu_table_insert(const hash_table *table, const row_keys *keys, key_block *block,
                      table_search *search) {
  search_table((searcher){*table, keys, keys, block, search, false, false}, true);
}

void cpu_table_find(const hash_table *table, const row_keys *owner, const row_keys *keys,
                    key_block *block, table_search *search) {
  search_table((searcher){*table, owner, keys, block, search, false, false}, false);
}
