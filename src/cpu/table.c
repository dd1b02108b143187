#include "cpu/table.h"

#include "cpu/primitives.h"

/* The emptier a table, the fewer rounds a search takes. It may be as empty as a cache allows. */
enum { NEAR_BYTES = 1 << 19, NEAR_SLOTS_PER_KEY = 16, FAR_BYTES = 1 << 23, FAR_SLOTS_PER_KEY = 6 };

cln_status cpu_table_create(call_scope *call, int64_t keys, int64_t most, int slot_shift,
                            hash_table *out) {
  const int64_t slot_bytes = 8L << slot_shift;
  const int64_t roomy = max_i64(min_i64(NEAR_SLOTS_PER_KEY * keys, NEAR_BYTES / slot_bytes),
                                min_i64(FAR_SLOTS_PER_KEY * keys, FAR_BYTES / slot_bytes));
  const int64_t slots = max_i64(
      most + 1, call->context->forced.plan == PLAN_LARGE_TABLE ? keys : max_i64(2 * keys, roomy));
  *out = (hash_table){.slots = (uint64_t)slots, .slot_shift = slot_shift};
  TRY(call_buffer(call, (slots + 1) * slot_bytes, &out->buffer));
  out->cells = out->buffer->data;
  cpu_set_bytes(call, out->cells, 0, (size_t)((slots + 1) * slot_bytes));
  return CLN_OK;
}

typedef struct row_list {
  int64_t count;
  uint16_t rows[BLOCK_ROWS];
} row_list;

/* One block's search. `hashed` and `inserts` are constants wherever this is inlined. */
typedef struct searcher {
  hash_table table;
  const row_keys *owner, *keys;
  const key_block *block;
  table_search *search;
  bool hashed, inserts;
} searcher;

ROW_FN bool outgrows_cache(const hash_table *table) {
  return table->slots * sizeof(uint64_t) << table->slot_shift > NEAR_BYTES;
}

ROW_FN uint64_t entry_at(const searcher *s, uint64_t cell) {
  return __atomic_load_n(&s->table.cells[cell], __ATOMIC_RELAXED);
}

ROW_FN bool may_match(const searcher *s, uint64_t entry, uint64_t word) {
  return key_may_match(s->keys, s->hashed ? KEYS_HASHED : KEYS_WORD64, word, entry);
}

ROW_FN void mark_found(const searcher *s, int64_t i, bool found) {
  if (!s->inserts) s->search->found[i >> 6] |= (uint64_t)found << (i & 63);
}

ROW_FN void step_on(const searcher *s, int64_t i) {
  uint64_t cell = s->search->cells[i] + (1ULL << s->table.slot_shift);
  s->search->cells[i] = cell = cell == s->table.slots << s->table.slot_shift ? 0 : cell;
  __builtin_prefetch(&s->table.cells[cell]);
}

/* Gives what another thread put in the slot first, or 0 if this row has it. */
ROW_FN uint64_t claim(const searcher *s, int64_t i, uint64_t entry) {
  uint64_t seen = 0;
  if (__atomic_compare_exchange_n(&s->table.cells[s->search->cells[i]], &seen, entry, false,
                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    s->search->added[s->search->added_count++] = (uint16_t)i;
  return seen;
}

/* Finds each row's home slot, and reads what is in it. */
ROW_FN void read_homes(const searcher *s, int64_t count, uint64_t *restrict entries) {
  const row_keys keys = *s->keys;
  const uint64_t *words = s->block->words;
  uint64_t *restrict cells = s->search->cells;
  /* As hash_slot, but in 32 bits, which vectors can multiply. */
  const int coarseness = (int)max_i64(0, bit_length(s->table.slots) - 32);
  const uint32_t homes = (uint32_t)(s->table.slots >> coarseness);
  const uint64_t shift = (uint64_t)coarseness + (uint64_t)s->table.slot_shift,
                 zero_cell = s->table.slots << s->table.slot_shift;
  for (int64_t i = 0; i < count; i++) {
    const uint64_t hash = key_hash(&keys, s->hashed ? KEYS_HASHED : KEYS_WORD64, words[i]);
    const uint64_t home = (hash >> 32) * homes >> 32 << shift;
    cells[i] = words[i] ? home : zero_cell;
  }
  if (outgrows_cache(&s->table)) {
    memset(entries, 0, (size_t)count * sizeof *entries);
    FOR_SET_BITS(i, s->block->present, count) __builtin_prefetch(&s->table.cells[cells[i]], 0, 2);
    FOR_SET_BITS(i, s->block->present, count) entries[i] = entry_at(s, cells[i]);
    return;
  }
#pragma GCC unroll 8
  for (int64_t i = 0; i < count; i++) entries[i] = entry_at(s, cells[i]);
}

ROW_FN void list_bits(uint64_t bits, int64_t first, row_list *list) {
  int64_t count = list->count;
  if (bits == ~0ULL) {
#pragma omp simd
    for (int i = 0; i < 64; i++) list->rows[count + i] = (uint16_t)(first + i);
    count += 64;
  } else
    for (; bits; bits &= bits - 1) list->rows[count++] = (uint16_t)(first + trailing_zeros(bits));
  list->count = count;
}

/* The word 0 is stored as 1 in its own slot. */
ROW_FN uint64_t stored_word(const searcher *s, int64_t i) {
  const uint64_t word = s->block->words[i];
  return s->hashed || word ? word : 1;
}

/* The first round, which settles most rows, compares whole vectors. */
ROW_FN void first_round(const searcher *s, row_list *pending, row_list *likely) {
  uint64_t entries[BLOCK_ROWS];
  const int64_t count = (s->block->count + 63) & ~63L;
  read_homes(s, count, entries);
  pending->count = likely->count = 0;
  for (int64_t at = 0; at < count; at += 64) {
    uint64_t matches = 0, taken = 0;
    for (int64_t i = 0; i < 64; i++) {
      /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the count is a multiple of 64. */
      matches |= bit_if(may_match(s, entries[at + i], stored_word(s, at + i)), i);
      taken |= bit_if(entries[at + i] != 0, i);
    }
    const uint64_t present = s->block->present[at / 64];
    s->search->found[at / 64] = s->hashed ? 0 : matches & present;
    if (s->hashed) list_bits(matches & present, at, likely);
    list_bits(present & (s->inserts ? ~0ULL : taken) & ~matches, at, pending);
  }
  for (int64_t at = 0; !s->inserts && at < pending->count; at++) step_on(s, pending->rows[at]);
}

/* Leaves in `pending` the rows that met another key. Rows whose hash matched go in `likely`. */
ROW_FN void next_round(const searcher *s, row_list *pending, row_list *likely) {
  const int64_t count = pending->count, first = s->block->first;
  int64_t kept = 0, matched = likely->count;
  for (int64_t at = 0; at < count; at++) {
    const uint16_t i = pending->rows[at];
    const uint64_t word = stored_word(s, i);
    uint64_t entry = entry_at(s, s->search->cells[i]);
    if (s->inserts && !entry)
      entry = claim(s, i, key_entry(s->hashed ? KEYS_HASHED : KEYS_WORD64, word, first + i));
    const bool matches = may_match(s, entry, word);
    if (s->hashed)
      likely->rows[matched] = i;
    else
      mark_found(s, i, matches);
    matched += s->hashed && matches;
    pending->rows[kept] = i;
    kept += (entry != 0) & !matches;
  }
  pending->count = kept;
  likely->count = matched;
  for (int64_t at = 0; at < kept; at++) step_on(s, pending->rows[at]);
}

ROW_FN void fetch_strings(const column_view *text, const int64_t *rows, int64_t count) {
  for (int64_t at = 0; at < count; at++)
    __builtin_prefetch((const char *)text->offsets +
                       (text->offset + rows[at]) * text->offset_width);
  for (int64_t at = 0; at < count; at++) {
    const byte_span span = view_bytes(text, rows[at]);
    __builtin_prefetch(span.data);
    __builtin_prefetch(span.data + span.size);
  }
}

/* Rows whose hash matched, beside the rows in the table. */
typedef struct candidates {
  int64_t others[BLOCK_ROWS];
  bool equal[BLOCK_ROWS];
} candidates;

ROW_FN void compare_flat(const key_node *own, key_node other, int64_t first, const row_list *likely,
                         candidates *restrict pairs) {
  other.view.physical = own->view.physical;
  for (int64_t at = 0; at < likely->count; at++)
    pairs->equal[at] &=
        nodes_equal(own, first + likely->rows[at], &other, pairs->others[at], false);
}

ROW_FN void compare_column(const searcher *s, int root, const row_list *likely, candidates *pairs) {
  key_node own = key_nodes(s->keys)[root], other = key_nodes(s->owner)[root];
  const int64_t first = s->block->first;
  if (own.view.physical == PHYSICAL_BYTES && outgrows_cache(&s->table))
    fetch_strings(&other.view, pairs->others, likely->count);
  /* Rows with a word are null only beside other columns. Two NaNs are equal, null or not. */
  const bool gaps = own.view.validity || other.view.validity || own.comparable;
  if (node_is_nested(&own) || own.view.physical != other.view.physical ||
      (gaps && s->keys->form != KEYS_TEXT)) {
    for (int64_t at = 0; at < likely->count; at++)
      pairs->equal[at] &=
          key_column_equal(s->keys, first + likely->rows[at], s->owner, pairs->others[at], root);
    return;
  }
  own.view.validity = other.view.validity = own.comparable = NULL;
  if (own.view.physical == PHYSICAL_BYTES && own.view.offset_width == 4 &&
      other.view.offset_width == 4) {
    own.view.physical = PHYSICAL_BYTES;
    own.view.offset_width = other.view.offset_width = 4;
    compare_flat(&own, other, first, likely, pairs);
    return;
  }
  WITH_LAYOUT(own.view.physical, compare_flat(&own, other, first, likely, pairs));
}

/* Compares the keys of rows whose hash matched, and puts those that differ back in `pending`. */
ROW_FN void confirm(const searcher *s, row_list *likely, row_list *pending) {
  candidates pairs;
  for (int64_t at = 0; at < likely->count; at++) {
    pairs.others[at] =
        (int64_t)(entry_at(s, s->search->cells[likely->rows[at]]) & s->keys->row_mask);
    pairs.equal[at] = true;
  }
  for (int i = 0; i < s->keys->node_count; i = key_nodes(s->keys)[i].end)
    compare_column(s, i, likely, &pairs);
  if (!s->inserts || memchr(pairs.equal, false, (size_t)likely->count))
    for (int64_t at = 0; at < likely->count; at++) {
      const uint16_t i = likely->rows[at];
      mark_found(s, i, pairs.equal[at]);
      if (pairs.equal[at]) continue;
      step_on(s, i);
      pending->rows[pending->count++] = i;
    }
  likely->count = 0;
}

ROW_FN void search_block(searcher s, bool hashed, bool inserts) {
  s.hashed = hashed, s.inserts = inserts;
  s.search->added_count = 0;
  row_list pending, likely;
  first_round(&s, &pending, &likely);
  do {
    while (pending.count) next_round(&s, &pending, &likely);
    if (hashed) confirm(&s, &likely, &pending);
  } while (pending.count);
}

CPU_CLONES static void search_table(searcher s, bool inserts) {
  const bool hashed = form_is_hashed(s.keys->form);
  if (hashed && inserts) search_block(s, true, true);
  if (hashed && !inserts) search_block(s, true, false);
  if (!hashed && inserts) search_block(s, false, true);
  if (!hashed && !inserts) search_block(s, false, false);
}

void cpu_table_insert(const hash_table *table, const row_keys *keys, const key_block *block,
                      table_search *search) {
  search_table((searcher){*table, keys, keys, block, search, false, false}, true);
}

void cpu_table_find(const hash_table *table, const row_keys *owner, const row_keys *keys,
                    const key_block *block, table_search *search) {
  search_table((searcher){*table, owner, keys, block, search, false, false}, false);
}
