/* Host arrays, handles and inputs, and how long each is held. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "trial.h"

enum { NAME_BYTES = 96 };
#define REMEMBERED_BYTES (4LL << 30)

typedef struct host_block {
  struct host_block *next;
  size_t size;
  bool in_use;
  _Alignas(16) char bytes[];
} host_block;

typedef struct held_handle {
  struct held_handle *next;
  cln_column *column;
  cln_table *table;
  char name[NAME_BYTES]; /* Set for an input that later cases may use. */
  bool used;             /* By the current case. */
} held_handle;

static host_block *blocks;
static held_handle *handles;
static char recalled_name[NAME_BYTES];

static void free_idle_blocks(size_t least, size_t most) {
  for (host_block **link = &blocks; *link;) {
    host_block *block = *link;
    if (block->in_use || block->size < least || block->size > most) {
      link = &block->next;
    } else {
      *link = block->next;
      free(block);
    }
  }
}

void *host_array(int64_t count, size_t size) {
  const size_t bytes = (size_t)count * size;
  host_block *best = NULL;
  for (host_block *block = blocks; block; block = block->next)
    if (!block->in_use && block->size >= bytes && block->size / 16 <= bytes &&
        (!best || block->size < best->size))
      best = block;
  if (!best) {
    free_idle_blocks(bytes / 2, bytes);
    best = malloc(sizeof *best + bytes);
    if (!best) fail("out of host memory for %zu bytes", bytes);
    *best = (host_block){.next = blocks, .size = bytes};
    blocks = best;
  }
  best->in_use = true;
  return best->bytes;
}

void *host_zeros(int64_t count, size_t size) {
  char *bytes = host_array(count, size);
  const size_t total = (size_t)count * size, step = 1 << 20;
  PARALLEL
  for (size_t at = 0; at < total; at += step)
    memset(bytes + at, 0, total - at < step ? total - at : step);
  return bytes;
}

void host_free(const void *array) {
  if (array) ((host_block *)((char *)array - offsetof(host_block, bytes)))->in_use = false;
}

static held_handle *hold(cln_column *column, cln_table *table) {
  held_handle *held = malloc(sizeof *held);
  if (!held) fail("out of host memory");
  *held = (held_handle){.next = handles, .column = column, .table = table, .used = true};
  return handles = held;
}

const cln_column *keep_column(cln_column *column) { return hold(column, NULL)->column; }
const cln_table *keep_table(cln_table *table) { return hold(NULL, table)->table; }

const cln_table *table_of(const cln_column *const *columns, int64_t count) {
  cln_table *table = NULL;
  must(cln_table_create(context, columns, NULL, count, &table));
  return keep_table(table);
}

const cln_column *recall(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(recalled_name, sizeof recalled_name, format, arguments);
  va_end(arguments);
  for (held_handle *held = handles; held; held = held->next) {
    if (strcmp(held->name, recalled_name) != 0) continue;
    held->used = true;
    return held->column;
  }
  return NULL;
}

const cln_column *remember(cln_column *column) {
  memcpy(hold(column, NULL)->name, recalled_name, sizeof recalled_name);
  return column;
}

void release_held(bool all) {
  const bool crowded = cln_context_counters(context).bytes_in_use > REMEMBERED_BYTES;
  for (held_handle **link = &handles; *link;) {
    held_handle *held = *link;
    if (!all && *held->name && (held->used || !crowded)) {
      held->used = false;
      link = &held->next;
      continue;
    }
    *link = held->next;
    cln_column_release(held->column);
    cln_table_release(held->table);
    free(held);
  }
  for (host_block *block = blocks; block; block = block->next) block->in_use = false;
  if (all) free_idle_blocks(0, SIZE_MAX);
}
