#include "core/table.h"

#include <stdlib.h>

static const cln_field unnamed = {.name = ""};
static const table_schema unnamed_schema = {.root = {.name = ""}};

static void schema_destroy(object *self) { free(self); }

cln_status schema_make(call_scope *call, const cln_field *root, const cln_field *fields,
                       int64_t count, const table_schema **out) {
  if (!root) root = &unnamed;
  if (!fields) count = 0;
  size_t bytes = sizeof(table_schema) + (size_t)count * sizeof *fields + field_text_bytes(root);
  for (int64_t i = 0; i < count; i++) {
    REQUIRE(fields[i].metadata_size >= 0, CLN_INVALID_ARGUMENT,
            "a field's metadata size is negative");
    bytes += field_text_bytes(&fields[i]);
  }
  table_schema *schema = call_object(call, bytes, schema_destroy);
  if (!schema) return CLN_OUT_OF_MEMORY;
  cln_field *copies = (cln_field *)(schema + 1);
  char *text = (char *)(copies + count);
  schema->root = field_copy(root, &text);
  for (int64_t i = 0; i < count; i++) copies[i] = field_copy(&fields[i], &text);
  schema->fields = fields ? copies : NULL;
  *out = schema;
  return CLN_OK;
}

static void table_destroy(object *self) {
  cln_table *table = (cln_table *)self;
  for (int64_t i = 0; i < table->count; i++) object_release(table->columns[i]->owner);
  object_release((const object *)table->schema);
  free(table);
}

cln_status table_make(call_scope *call, const table_schema *schema,
                      const cln_column *const *columns, int64_t count, int64_t rows,
                      const cln_table **out) {
  int64_t nodes = 0;
  for (int64_t i = 0; i < count; i++) nodes += columns[i]->type->nodes;
  REQUIRE(nodes <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED,
          "a table has more than %d columns, counting nested ones", CLN_MAX_COLUMNS);
  cln_table *table =
      call_object(call, sizeof *table + (size_t)count * sizeof(cln_column *), table_destroy);
  if (!table) return CLN_OUT_OF_MEMORY;
  table->schema = schema ? schema : &unnamed_schema;
  object_retain(&table->schema->header);
  table->rows = rows;
  table->count = count;
  table->columns = (const cln_column **)(table + 1);
  for (int64_t i = 0; i < count; i++) table->columns[i] = cln_column_retain(columns[i]);
  *out = table;
  return CLN_OK;
}

cln_status table_result(call_scope *call, const table_schema *schema,
                        const cln_column *const *columns, int64_t count, int64_t rows,
                        cln_table **out) {
  const cln_table *table = NULL;
  TRY(table_make(call, schema, columns, count, rows, &table));
  return call_result(call, &table->header, table, out);
}

cln_status table_check(call_scope *call, const cln_table *table) {
  REQUIRE_GIVEN(table);
  return table->count ? column_check(call, table->columns[0]) : CLN_OK;
}

cln_status table_check_index(const cln_table *table, int64_t index) {
  REQUIRE(index >= 0 && index < table->count, CLN_OUT_OF_RANGE,
          "there is no column %lld in a table of %lld", (long long)index, (long long)table->count);
  return CLN_OK;
}

static cln_status check_count(const void *items, int64_t count) {
  REQUIRE(count == 0 || (count > 0 && items), CLN_INVALID_ARGUMENT,
          "the list of columns is NULL, or its count is negative");
  REQUIRE(count <= CLN_MAX_COLUMNS, CLN_NOT_SUPPORTED, "a table has more than %d columns",
          CLN_MAX_COLUMNS);
  return CLN_OK;
}

static cln_status create_table(call_scope *call, const cln_column *const *columns,
                               const cln_field *fields, int64_t count, cln_table **out) {
  TRY(check_count(columns, count));
  for (int64_t i = 0; i < count; i++) {
    TRY(column_check(call, columns[i]));
    REQUIRE(columns[i]->length == columns[0]->length, CLN_INVALID_ARGUMENT,
            "column %lld has %lld rows, but column 0 has %lld", (long long)i,
            (long long)columns[i]->length, (long long)columns[0]->length);
  }
  const table_schema *schema = NULL;
  if (fields) TRY(schema_make(call, NULL, fields, count, &schema));
  return table_result(call, schema, columns, count, count ? columns[0]->length : 0, out);
}

cln_status cln_table_create(cln_context *context, const cln_column *const *columns,
                            const cln_field *fields, int64_t count, cln_table **out) {
  RUN_CALL(context, create_table(call, columns, fields, count, out));
}

static cln_status select_columns(call_scope *call, const cln_table *table, const int64_t *indices,
                                 int64_t count, cln_table **out) {
  TRY(table_check(call, table));
  TRY(check_count(indices, count));
  const cln_column **columns = NULL;
  cln_field *fields = NULL;
  CALL_ARRAY(call, columns, count);
  CALL_ARRAY(call, fields, count);
  for (int64_t i = 0; i < count; i++) {
    TRY(table_check_index(table, indices[i]));
    columns[i] = table->columns[indices[i]];
    fields[i] = *cln_table_field(table, indices[i]);
  }
  const table_schema *schema = NULL;
  TRY(schema_make(call, &table->schema->root, fields, count, &schema));
  return table_result(call, schema, columns, count, table->rows, out);
}

cln_status cln_table_select(cln_context *context, const cln_table *table, const int64_t *indices,
                            int64_t count, cln_table **out) {
  RUN_CALL(context, select_columns(call, table, indices, count, out));
}

cln_table *cln_table_retain(const cln_table *table) {
  return (cln_table *)object_retain((const object *)table);
}
void cln_table_release(cln_table *table) { object_release((object *)table); }
int64_t cln_table_rows(const cln_table *table) { return table ? table->rows : 0; }
int64_t cln_table_column_count(const cln_table *table) { return table ? table->count : 0; }

const cln_column *cln_table_column(const cln_table *table, int64_t index) {
  return index >= 0 && index < cln_table_column_count(table) ? table->columns[index] : NULL;
}

const cln_field *cln_table_field(const cln_table *table, int64_t index) {
  if (!cln_table_column(table, index)) return NULL;
  return table->schema->fields ? &table->schema->fields[index] : &unnamed;
}
