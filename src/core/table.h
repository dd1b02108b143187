/* Tables: columns of one length, and the fields that name them. */
#ifndef CLN_CORE_TABLE_H
#define CLN_CORE_TABLE_H

#include "core/column.h"

CLN_BEGIN_C

/* Shared by the tables that an operation derives from one another. */
typedef struct table_schema {
  object header;
  cln_field root; /* Has the table's own metadata. */
  cln_field *fields;
} table_schema;

struct cln_table {
  object header;
  const table_schema *schema;
  int64_t rows, count;
  const cln_column **columns;
};

/* Copies the fields into a schema owned by the call. `root` and `fields` may be NULL. */
cln_status schema_make(call_scope *call, const cln_field *root, const cln_field *fields,
                       int64_t count, const table_schema **out);
/* A table owned by the call. A NULL schema gives empty names. */
cln_status table_make(call_scope *call, const table_schema *schema,
                      const cln_column *const *columns, int64_t count, int64_t rows,
                      const cln_table **out);
/* Makes a table and hands it to the caller. */
cln_status table_result(call_scope *call, const table_schema *schema,
                        const cln_column *const *columns, int64_t count, int64_t rows,
                        cln_table **out);
/* Fails unless a caller's table is given and is on the call's device. */
cln_status table_check(call_scope *call, const cln_table *table);
cln_status table_check_index(const cln_table *table, int64_t index);

CLN_END_C
#endif
