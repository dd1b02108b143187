/* What the files of the Arrow layer share. */
#ifndef CLN_ARROW_ARROW_H
#define CLN_ARROW_ARROW_H

#include "colonnade_arrow.h"
#include "ops/ops.h"

typedef struct ArrowSchema ArrowSchema;
typedef struct ArrowArray ArrowArray;
typedef struct ArrowArrayStream ArrowArrayStream;
typedef struct ArrowDeviceArray ArrowDeviceArray;

#define REQUIRE_DATA(condition, ...) REQUIRE(condition, CLN_INVALID_DATA, __VA_ARGS__)

/* ---- format.c ---- */

/* Fills in the id and the parameters that a format string gives. `zone` points into it. */
cln_status format_parse(const char *format, cln_type_info *out);
/* Writes a type's format as snprintf would. A dictionary has that of its indices. */
size_t format_print(const cln_type_info *info, char *out, size_t room);

static inline bool format_is_view(const char *format) { return format[0] == 'v'; }

/* ---- schema.c ---- */

/* The columns that a schema describes: a table's, or a lone one. */
typedef struct arrow_columns {
  const table_schema *fields; /* NULL for a lone column. */
  const ArrowSchema *const *schemas;
  const cln_type **types;
  int64_t count;
} arrow_columns;

/* `out` is owned by the call, and borrows from `schema`. */
cln_status schema_import(call_scope *call, const ArrowSchema *schema, bool as_table,
                         arrow_columns *out);
cln_status schema_export_table(const cln_table *table, ArrowSchema *out);

/* ---- import.c ---- */

/* A producer's array, which is released with the last reference. */
typedef struct held_array {
  object header;
  ArrowArray array;
} held_array;

typedef struct imported_batch {
  const held_array *source;
  const cln_column **columns; /* One for each of the layout's. */
} imported_batch;

/* Takes over `source`, unless it fails first. `out` is owned by the call. `earlier` may be a
 * table's previous batch: a dictionary that both point to is then imported only once. */
cln_status import_columns(call_scope *call, const arrow_columns *layout, ArrowDeviceArray *source,
                          cln_import_options options, imported_batch earlier, imported_batch *out);

static inline void array_release(ArrowArray *array) {
  if (array && array->release) array->release(array);
}

/* ---- export.c ---- */

/* Exports columns as the fields of a struct array, which is in host memory if `to_host` is set.
 * It must be a call's last step. */
cln_status export_batch(call_scope *call, const cln_column *const *columns, int64_t count,
                        int64_t rows, bool to_host, ArrowArray *out);

#endif
