#include "cpu/table.h"

#include "cpu/key_bytes.h"
#include "cpu/primitives.h"

/* The emptier a table, the fewer rounds a search takes. It may be as empty as a cache allows. */
enum { NEAR_BYTES = 1 << 19, NEAR_SLOTS_PER_KEY = 16, FAR_BYTES = 1 << 23, FAR_SLOTS_PER_KEY = 6 };
enum { SLOTS_PER_SEARCH = 3 }; /* Clearing more would cost more than it saves. */
enum { FEW_GAPS = 12 };

/* Whether the keys are short strings, and their spellings would not outweigh them. */
static bool spelling_pays(const row_keys *keys, int64_t slots) {
  const column_view *view = &keys->few[0].view;
  return keys->form == KEYS_TEXT && view->span_end - view_start(view, 0) < keys->rows * SHORT_KEY &&
         slots <= max_i64(keys->rows / 2, FAR_BYTES / sizeof(uint64_t));
}

cln_status cpu_table_create(call_scope *call, const row_keys *keys, int64_t count, int64_t most,
                            int64_t searches, int slot_shift, hash_table *out) {
  const int64_t slot_bytes = 8L << slot_shift;
  const int64_t roomy =
      min_i64(SLOTS_PER_SEARCH * searches,
              max_i64(min_i64(NEAR_SLOTS_PER_KEY * count, NEAR_BYTES / slot_bytes),
                      min_i64(FAR_SLOTS_PER_KEY * count, FAR_BYTES / slot_bytes)));
  const int64_t slots = max_i64(
      most + 1, call->context->forced.plan == PLAN_LARGE_TABLE ? count : max_i64(2 * count, roomy));
  const int64_t cell_bytes = round_up((slots + 1) * slot_bytes, CACHE_LINE),
                bytes = cell_bytes + (spelling_pays(keys, slots) ? slots * SHORT_KEY : 0);
  *out = (hash_table){.slots = (uint64_t)slots, .slot_shift = slot_shift};
  TRY(call_buffer(call, bytes, &out->buffer));
  out->cells = out->buffer->data;
  if (bytes > cell_bytes) out->spelled = (word_pair *)((char *)out->cells + cell_bytes);
  cpu_set_bytes(call, out->cells, 0, (size_t)bytes);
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

/* A row counts as found once its hash has matched, until its key proves to differ. */
ROW_FN void flip_found(const searcher *s, int64_t i, bool found) {
  if (!s->inserts) s->search->found[i >> 6] ^= (uint64_t)found << (i & 63);
}

ROW_FN void step_on(const searcher *s, int64_t i) {
  uint64_t cell = s->search->cells[i] + (1ULL << s->table.slot_shift);
  s->search->cells[i] = cell = cell == s->table.slots << s->table.slot_shift ? 0 : cell;
  __builtin_prefetch(&s->table.cells[cell]);
}

ROW_FN uint64_t *spelling_of_slot(const searcher *s, int64_t i) {
  return (uint64_t *)&s->table.spelled[s->search->cells[i] >> s->table.slot_shift];
}

/* Gives what another thread put in the slot first, or 0 if this row has it. */
ROW_FN uint64_t claim(const searcher *s, int64_t i, uint64_t entry) {
  uint64_t seen = 0;
  if (!__atomic_compare_exchange_n(&s->table.cells[s->search->cells[i]], &seen, entry, false,
                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    return seen;
  s->search->added[s->search->added_count++] = (uint16_t)i;
  if (s->hashed && s->table.spelled) { /* Whoever sees the second word can trust the first. */
    __atomic_store_n(spelling_of_slot(s, i), s->block->spelled[i][0], __ATOMIC_RELAXED);
    __atomic_store_n(spelling_of_slot(s, i) + 1, s->block->spelled[i][1], __ATOMIC_RELEASE);
  }
  return 0;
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
  if (count_ones(~bits) <= FEW_GAPS) { /* The order is free, so the last row fills each gap. */
#pragma omp simd
    for (int i = 0; i < 64; i++) list->rows[count + i] = (uint16_t)(first + i);
    uint16_t *own = list->rows + count;
    count += 64;
    for (uint64_t gaps = ~bits; gaps; gaps &= low_bits(bit_length(gaps) - 1))
      own[bit_length(gaps) - 1] = list->rows[--count];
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
    s->search->found[at / 64] = matches & present;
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
    if (s->hashed) likely->rows[matched] = i;
    flip_found(s, i, matches);
    matched += s->hashed && matches;
    pending->rows[kept] = i;
    kept += (entry != 0) & !matches;
  }
  pending->count = kept;
  likely->count = matched;
  for (int64_t at = 0; at < kept; at++) step_on(s, pending->rows[at]);
}

ROW_FN void fetch_spans(const key_bytes *key, const int64_t *rows, int64_t count) {
  for (int64_t at = 0; key->view.offsets && at < count; at++)
    __builtin_prefetch((const char *)key->view.offsets +
                       (key->view.offset + rows[at]) * key->view.offset_width);
  for (int64_t at = 0; at < count; at++) {
    const byte_span span = key_span(key, rows[at]);
    __builtin_prefetch(span.data);
    __builtin_prefetch(span.data + max_i64(span.size, SHORT_KEY) - 1);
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

ROW_FN void compare_spans(const key_bytes own, const key_bytes other, int64_t first,
                          const row_list *likely, candidates *restrict pairs) {
  const int64_t count = likely->count;
  for (int64_t at = 0; at < count; at++)
    if (!spans_equal(key_span(&own, first + likely->rows[at]), key_span(&other, pairs->others[at])))
      pairs->equal[at] = false;
}

ROW_FN bool may_lack_values(const key_node *own, const key_node *other) {
  return own->view.validity || other->view.validity || own->comparable;
}

/* Gives the next node to compare, which is the first field of a struct without nulls. */
ROW_FN int compare_node(const searcher *s, int index, const row_list *likely, candidates *pairs) {
  const key_node *own = &key_nodes(s->keys)[index], *other = &key_nodes(s->owner)[index];
  const int64_t first = s->block->first;
  const bool alike = own->view.physical == other->view.physical;
  const bool spans = alike && (own->view.physical == PHYSICAL_BYTES ||
                               (is_integer_list(own) && !may_lack_values(own + 1, other + 1)));
  key_bytes ours = {0}, theirs = {0};
  if (spans) ours = bytes_of_key(own), theirs = bytes_of_key(other);
  if (spans && outgrows_cache(&s->table)) fetch_spans(&theirs, pairs->others, likely->count);
  /* Rows with a word are null only beside other columns. Two NaNs are equal, null or not. */
  const bool alone = !index && own->end == s->keys->node_count;
  const bool whole = alike && (alone || !may_lack_values(own, other));
  if (whole && own->view.physical == PHYSICAL_STRUCT) return index + 1;
  if (whole && spans && is_plain_string(&ours) && is_plain_string(&theirs)) {
    compare_spans(as_plain_string(ours), as_plain_string(theirs), first, likely, pairs);
  } else if (whole && spans) {
    compare_spans(ours, theirs, first, likely, pairs);
  } else if (whole && own->view.physical <= PHYSICAL_I128) {
    key_node ours_flat = *own, theirs_flat = *other;
    ours_flat.view.validity = theirs_flat.view.validity = ours_flat.comparable = NULL;
    WITH_LAYOUT(ours_flat.view.physical,
                compare_flat(&ours_flat, theirs_flat, first, likely, pairs));
  } else {
    for (int64_t at = 0; at < likely->count; at++)
      pairs->equal[at] &=
          key_column_equal(s->keys, first + likely->rows[at], s->owner, pairs->others[at], index);
  }
  return own->end;
}

/* Leaves in `likely` only the rows that are not seen to be spelled as their slots are. */
ROW_FN void compare_spellings(const searcher *s, row_list *likely) {
  const int64_t count = likely->count;
  for (int64_t at = 0; outgrows_cache(&s->table) && at < count; at++)
    __builtin_prefetch(spelling_of_slot(s, likely->rows[at]));
  int64_t kept = 0;
  for (int64_t at = 0; at < count; at++) {
    const uint16_t i = likely->rows[at];
    const uint64_t *own = (const uint64_t *)&s->block->spelled[i], *other = spelling_of_slot(s, i);
    const uint64_t second = __atomic_load_n(other + 1, __ATOMIC_ACQUIRE);
    if (!second || ((second ^ own[1]) | (__atomic_load_n(other, __ATOMIC_RELAXED) ^ own[0])))
      likely->rows[kept++] = i;
  }
  likely->count = kept;
}

/* Compares the keys of rows whose hash matched, and puts those that differ back in `pending`. */
ROW_FN void confirm(const searcher *s, row_list *likely, row_list *pending) {
  if (s->table.spelled) compare_spellings(s, likely);
  if (!likely->count) return;
  candidates pairs;
  const int64_t count = likely->count;
  const uint64_t row_bits = s->keys->row_mask, *cells = s->search->cells;
  for (int64_t at = 0; at < count; at++)
    pairs.others[at] = (int64_t)(entry_at(s, cells[likely->rows[at]]) & row_bits);
  memset(pairs.equal, true, (size_t)count);
  for (int i = 0; i < s->keys->node_count;) i = compare_node(s, i, likely, &pairs);
  if (memchr(pairs.equal, false, (size_t)count))
    for (int64_t at = 0; at < count; at++) {
      if (pairs.equal[at]) continue;
      const uint16_t i = pending->rows[pending->count++] = likely->rows[at];
      flip_found(s, i, true);
      step_on(s, i);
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
