/* Sorted rows, and what is read from them. ops.h's rules hold here. */
#ifndef CLN_OPS_ORDER_H
#define CLN_OPS_ORDER_H

#include "ops/keys.h"
#include "order_backend.h"

/* ---- sort_keys.c ---- */

static inline key_rules sort_rules(const cln_sort_key *order, bool nan_is_null) {
  return (key_rules){.order = order, .keep_nulls = true, .nan_is_null = nan_is_null};
}

/* Columns that sort as `keys` do and hold no dictionary. */
cln_status undictionaried_keys(call_scope *call, const cln_column *const *keys, int64_t count,
                               bool nan_is_null, const cln_column ***out);
/* A committed plan of such columns. Past few_rows they are all flat or strings, and have digits. */
cln_status plan_sort_keys(call_scope *call, const cln_column *const *keys, int64_t count,
                          const cln_sort_key *order, bool nan_is_null, key_plan *out);
/* Queues the leading_word of each listed row. */
cln_status leading_words(call_scope *call, const row_keys *keys, row_list rows,
                         const uint64_t **out);
/* The bits of a sort word that the first `columns` keys take; more than 64 if they do not fit. */
int sort_word_bits(const key_plan *plan, int64_t columns);

/* ---- sort.c ---- */

typedef struct sorted_rows {
  const cln_column *order;
  key_plan plan;
  uint64_t *words; /* Sorted, and different only where the rows are. May be NULL. */
  bool refined;    /* The words are not the keys' leading digits. */
} sorted_rows;

/* sorted_order, keeping what sorted_runs needs. */
cln_status sort_rows(call_scope *call, const cln_column *const *keys, int64_t count,
                     const cln_sort_key *order, bool nan_is_null, sorted_rows *out);
/* Gathers columns of `source_rows` rows by row numbers that an operation has made. */
cln_status gather_rows(call_scope *call, const cln_column *rows, int64_t source_rows,
                       const cln_column *const *columns, int64_t count, const cln_column **out);
/* Fails unless a caller's tables are given, are on the call's device, and have as many rows. */
cln_status check_keyed_table(call_scope *call, const cln_table *table, const cln_table *keys);

static inline row_list list_of_column(const cln_column *rows) {
  return (row_list){(void *)rows->values, rows->length, physical_width(rows->type->physical)};
}

/* The node after those of the first `columns` keys. */
static inline int32_t nodes_of_columns(const key_plan *plan, int64_t columns) {
  int32_t end = 0;
  while (columns--) end = plan->nodes[end].end;
  return end;
}

/* ---- rank.c ---- */

/* The runs that start at the `count` set bits of a bitmap from call_memory, which they take over.
 */
cln_status index_runs(call_scope *call, const uint8_t *bits, int64_t rows, int64_t count,
                      row_runs *out);
void free_runs(call_scope *call, const row_runs *runs);
/* The runs of rows whose first `columns` keys are equal. */
cln_status sorted_runs(call_scope *call, const sorted_rows *sorted, int64_t columns, row_runs *out);
cln_status rank_column(call_scope *call, const cln_column *values, const cln_column *const *keys,
                       int64_t key_count, const cln_rank_options *options, const cln_column **out);

#endif
