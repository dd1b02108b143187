/* The list of operations, and what they make. */
#include "operations.h"

enum { MOST_OPERATIONS = 256 };

operation operations[MOST_OPERATIONS];
size_t operation_count;

void operation_add(operation added) {
  if (operation_count == MOST_OPERATIONS) abort();
  operations[operation_count++] = added;
}

void outcome_release(outcome *made) {
  for (int i = 0; i < made->count; i++) {
    cln_column_release(made->outputs[i].column);
    cln_table_release(made->outputs[i].table);
    cln_type_release(made->outputs[i].type);
    cln_scalar_clear(&made->outputs[i].scalar);
  }
  *made = (outcome){0};
}

bool outcome_is_clean(const outcome *made) {
  for (const output *it = made->outputs + made->kept; it < made->outputs + made->count; it++)
    if (it->column || it->table || it->type || it->scalar.type) return false;
  return true;
}

static void mix(uint64_t *digest, uint64_t word) { *digest = (*digest ^ word) * 0x100000001B3 + 1; }

/* A row's hash covers nested values, and not how they are stored. */
cln_status table_digest(cln_context *on, const cln_table *table, uint64_t *out) {
  const int64_t rows = cln_table_rows(table);
  mix(out, (uint64_t)rows);
  for (int64_t i = 0; i < cln_table_column_count(table); i++)
    mix(out, (uint64_t)cln_column_null_count(cln_table_column(table, i)));
  if (cln_table_column_count(table) == 0) return CLN_OK;
  cln_column *hashes = NULL;
  uint64_t *words = calloc((size_t)rows + 1, sizeof *words);
  cln_status status = words ? cln_hash_rows(on, table, NULL, &hashes) : CLN_OUT_OF_MEMORY;
  if (!status) status = cln_column_to_host(on, hashes, words, NULL);
  for (int64_t row = 0; !status && row < rows; row++) mix(out, words[row]);
  cln_column_release(hashes);
  free(words);
  return status;
}

static cln_status column_digest(cln_context *on, const cln_column *column, uint64_t *out) {
  cln_table *alone = NULL;
  cln_status status = cln_table_create(on, &column, NULL, 1, &alone);
  if (!status) status = table_digest(on, alone, out);
  cln_table_release(alone);
  return status;
}

static cln_status scalar_digest(cln_context *on, const cln_scalar *scalar, uint64_t *out) {
  cln_column *column = NULL;
  cln_status status = cln_column_from_scalar(on, scalar, 1, &column);
  if (!status) status = column_digest(on, column, out);
  cln_column_release(column);
  return status;
}

cln_status outcome_digest(cln_context *on, const outcome *made, uint64_t *out) {
  cln_status status = CLN_OK;
  *out = 0;
  for (size_t i = 0; i < COUNT_OF(made->numbers); i++) mix(out, (uint64_t)made->numbers[i]);
  for (const output *it = made->outputs; !status && it < made->outputs + made->count; it++) {
    if (it->table) status = table_digest(on, it->table, out);
    if (it->column) status = column_digest(on, it->column, out);
    if (it->scalar.type) status = scalar_digest(on, &it->scalar, out);
    if (it->type) mix(out, cln_type_describe(it->type)->id);
  }
  return status;
}

cln_status run_digest(cln_context *on, const operation *chosen, const cln_table *sample,
                      uint64_t *out) {
  outcome made = {0};
  cln_status status = chosen->run(on, sample, &made);
  if (!status) status = outcome_digest(on, &made, out);
  outcome_release(&made);
  return status;
}
