/* Columns: trees of nodes in Arrow's layout.
 *
 * Invariants, once the call that makes a column has ended:
 * - `null_count` is exact. `validity` may be set even if it is 0. The null type has no validity.
 * - Strings and lists have `length + 1` offsets, even when empty. They never fall, and
 *   `span_begin` and `span_end` are the first and the last. A fixed-size list has spans too.
 * - `values` is not NULL where the layout has values, even when empty.
 * - A struct's fields have the struct's length, with its offset already added to theirs. They need
 *   not be null where it is. A list's child and a dictionary's keys are never cut to a view.
 * - Dictionary indices that are not null are in range.
 */
#ifndef CLN_CORE_COLUMN_H
#define CLN_CORE_COLUMN_H

#include "core/type.h"
#include "row/kernel.h"

CLN_BEGIN_C

struct cln_column {
  const object *owner;              /* Counts references to this node. Views share one. */
  const struct column_store *store; /* Keeps its buffers alive. */
  const cln_type *type;
  const uint8_t *validity;
  const void *values;
  const void *offsets;
  const cln_column **children;
  int64_t length, offset, null_count;
  int64_t span_begin, span_end;
  int32_t offset_width;
};

typedef enum buffer_role {
  BUFFER_VALIDITY,
  BUFFER_VALUES,
  BUFFER_OFFSETS,
  BUFFER_ROLES
} buffer_role;

/* A node that is not a view, with the references that it and its views need. */
typedef struct column_store {
  object header;
  const object *memory; /* What this struct lies in. */
  cln_context *context;
  const object *buffers[BUFFER_ROLES];
  cln_column column;
} column_store;

/* A node with no buffers or children yet, owned by the call. */
cln_status column_new(call_scope *call, const cln_type *type, int64_t length, cln_column **out);
/* Points a new node at `data`, and retains `owner`, which keeps that memory alive. */
void column_set_buffer(cln_column *column, buffer_role role, const object *owner, const void *data);
void column_set_child(cln_column *column, int32_t index, const cln_column *child);
/* Gives a new node a fresh buffer. `data`, if not NULL, is the address of a pointer to set. */
cln_status column_allocate(call_scope *call, cln_column *column, buffer_role role, int64_t bytes,
                           void *data);
/* A new node with room for its values, if it has fixed-width values or bits. */
cln_status column_new_flat(call_scope *call, const cln_type *type, int64_t length,
                           cln_column **out);
/* Gives a new node room for `length + 1` offsets that run from 0 to `span`. */
cln_status column_allocate_offsets(call_scope *call, cln_column *column, int64_t span);
/* Gives a new node a validity mask, and sets up `job` to write and count it. */
cln_status column_validity_job(call_scope *call, cln_column *column, row_job *job);
/* A new node on the buffers of `source`, to be read as `type`. It has no children yet. */
cln_status column_alias(call_scope *call, const cln_column *source, const cln_type *type,
                        cln_column **out);
/* Makes a new node, which starts at offset 0, null exactly where `source` is. */
cln_status column_copy_nulls(call_scope *call, cln_column *column, const cln_column *source);
/* A column of any type in which every row is null. */
cln_status column_of_nulls(call_scope *call, const cln_type *type, int64_t length,
                           const cln_column **out);

column_view column_view_of(const cln_column *column);

/* Fails unless a caller's column is given and is on the call's device. */
cln_status column_check(call_scope *call, const cln_column *column);
cln_status column_result(call_scope *call, const cln_column *column, cln_column **out);

CLN_END_C
#endif
