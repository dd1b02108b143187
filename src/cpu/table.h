/* The hash table behind sets and groups: linear probing, shared by all threads, never resized.
 *
 * A block of keys is searched in rounds. A round looks at one slot for each key that is still
 * pending, without a branch on what it finds, so many cache misses are in flight at once. A slot of
 * zeros is empty. The exact word 0 has a slot of its own past the end.
 */
#ifndef CLN_CPU_TABLE_H
#define CLN_CPU_TABLE_H

#include "cpu/blocks.h"

typedef struct hash_table {
  device_buffer *buffer; /* Owned by the call. */
  uint64_t *cells; /* Each slot is an entry, then `1 << slot_shift` less one cells for the user. */
  /* May be NULL. The spell_key of each slot's string, which spares a look at the string's row. */
  word_pair *spelled;
  uint64_t slots;
  int slot_shift;
} hash_table;

typedef struct table_search {
  /* The first cell of each present row's slot. For a key that was not found, of an empty one. */
  uint64_t cells[BLOCK_ROWS];
  uint64_t found[BLOCK_WORDS]; /* The rows whose key is in the table, after a find. */
  uint16_t added[BLOCK_ROWS];  /* The rows that claimed a slot, after an insert. */
  int64_t added_count;
} table_search;

/* An empty table that is fast with `count` of the keys, never holds more than `most`, and will
 * be searched about `searches` times. */
cln_status cpu_table_create(call_scope *call, const row_keys *keys, int64_t count, int64_t most,
                            int64_t searches, int slot_shift, hash_table *out);
/* `owner` is the keys that were inserted. */
void cpu_table_insert(const hash_table *table, const row_keys *keys, const key_block *block,
                      table_search *search);
void cpu_table_find(const hash_table *table, const row_keys *owner, const row_keys *keys,
                    const key_block *block, table_search *search);

#endif
