#include "core/column.h"

#include "backend.h"

static void store_destroy(object *self) {
  column_store *store = (column_store *)self;
  const cln_column *column = &store->column;
  for (int role = 0; role < BUFFER_ROLES; role++) object_release(store->buffers[role]);
  if (column->type) {
    for (int32_t i = 0; i < column->type->info.child_count; i++)
      cln_column_release((cln_column *)column->children[i]);
    object_release(&column->type->header);
  }
  cln_context_release(store->context);
  object_release(store->memory);
}

cln_status column_new(call_scope *call, const cln_type *type, int64_t length, cln_column **out) {
  REQUIRE(length >= 0, CLN_INVALID_ARGUMENT, "a length is negative");
  REQUIRE(length < 1LL << 56, CLN_OUT_OF_MEMORY, "no memory can hold %lld rows", (long long)length);
  const size_t children = (size_t)type->info.child_count * sizeof(cln_column *);
  const object *memory = NULL;
  column_store *store = NULL;
  TRY(call_cut(call, false, (int64_t)(sizeof *store + children), &memory, (void **)&store));
  if (children) memset(store + 1, 0, children);
  store->header = (object){1, store_destroy};
  store->memory = memory;
  store->context = cln_context_retain(call->context);
  memset((void *)store->buffers, 0, sizeof store->buffers);
  store->column = (cln_column){
      .owner = &store->header,
      .store = store,
      .type = cln_type_retain(type),
      .children = (const cln_column **)(store + 1),
      .length = length,
      .null_count = type_is(type, CLN_NULL) ? length : 0,
  };
  *out = &store->column;
  return call_own(call, &store->header);
}

/* Takes over a reference to `owner`. */
static void adopt_buffer(cln_column *column, buffer_role role, const object *owner,
                         const void *data) {
  const object **held = &((column_store *)column->store)->buffers[role];
  object_release(*held);
  *held = owner;
  if (role == BUFFER_VALIDITY)
    column->validity = data;
  else if (role == BUFFER_VALUES)
    column->values = data;
  else
    column->offsets = data;
}

void column_set_buffer(cln_column *column, buffer_role role, const object *owner,
                       const void *data) {
  adopt_buffer(column, role, object_retain(owner), data);
}

void column_set_child(cln_column *column, int32_t index, const cln_column *child) {
  cln_column_retain(child);
  cln_column_release((cln_column *)column->children[index]);
  column->children[index] = child;
}

cln_status column_allocate(call_scope *call, cln_column *column, buffer_role role, int64_t bytes,
                           void *data) {
  const object *owner = NULL;
  void *memory = NULL;
  TRY(call_cut(call, true, bytes, &owner, &memory));
  adopt_buffer(column, role, owner, memory);
  if (data) memcpy(data, &memory, sizeof memory);
  return CLN_OK;
}

/* Bytes of fixed-width values or bits; -1 if the layout has neither. */
static int64_t flat_bytes(const cln_type *type, int64_t length) {
  if (type->physical == PHYSICAL_BIT) return bitmap_bytes(length);
  const int width = physical_width(type->physical);
  return width ? width * length : -1;
}

cln_status column_new_flat(call_scope *call, const cln_type *type, int64_t length,
                           cln_column **out) {
  TRY(column_new(call, type, length, out));
  const int64_t bytes = flat_bytes(type, length);
  return bytes < 0 ? CLN_OK : column_allocate(call, *out, BUFFER_VALUES, bytes, NULL);
}

cln_status column_allocate_offsets(call_scope *call, cln_column *column, int64_t span) {
  column->offset_width = call_index_width(call, span);
  column->span_end = span;
  return column_allocate(call, column, BUFFER_OFFSETS, (column->length + 1) * column->offset_width,
                         NULL);
}

cln_status column_validity_job(call_scope *call, cln_column *column, row_job *job) {
  job->rows = column->length;
  job->zeros = &column->null_count;
  return column_allocate(call, column, BUFFER_VALIDITY, bitmap_bytes(column->length), &job->bits);
}

cln_status column_alias(call_scope *call, const cln_column *source, const cln_type *type,
                        cln_column **out) {
  TRY(column_new(call, type, source->length, out));
  cln_column *column = *out;
  const object *const *owners = source->store->buffers;
  column_set_buffer(column, BUFFER_VALIDITY, owners[BUFFER_VALIDITY], source->validity);
  column_set_buffer(column, BUFFER_VALUES, owners[BUFFER_VALUES], source->values);
  column_set_buffer(column, BUFFER_OFFSETS, owners[BUFFER_OFFSETS], source->offsets);
  column->offset = source->offset;
  column->null_count = source->null_count;
  column->span_begin = source->span_begin;
  column->span_end = source->span_end;
  column->offset_width = source->offset_width;
  return CLN_OK;
}

static cln_status allocate_zeros(call_scope *call, cln_column *column, buffer_role role,
                                 int64_t bytes) {
  void *data = NULL;
  TRY(column_allocate(call, column, role, bytes, &data));
  return call->backend->fill(call, data, 0, (size_t)round_up(bytes, 8));
}

cln_status column_copy_nulls(call_scope *call, cln_column *column, const cln_column *source) {
  column->null_count = source->null_count;
  if (!source->null_count) return CLN_OK;
  if (source->validity && source->offset % 8 == 0) {
    column_set_buffer(column, BUFFER_VALIDITY, source->store->buffers[BUFFER_VALIDITY],
                      source->validity + source->offset / 8);
    return CLN_OK;
  }
  TRY(allocate_zeros(call, column, BUFFER_VALIDITY, bitmap_bytes(column->length)));
  if (!source->validity) return CLN_OK;
  const piece_job piece = {.kind = PIECE_BITS,
                           .from = source->validity,
                           .from_at = source->offset,
                           .to = (void *)column->validity,
                           .count = column->length};
  return call->backend->copy_pieces(call, &piece, 1);
}

static int64_t null_child_rows(const cln_type *type, int64_t length) {
  if (type_is(type, CLN_STRUCT)) return length;
  int64_t rows = 0;
  return __builtin_mul_overflow(length, type->info.list_size, &rows) ? INT64_MAX : rows;
}

/* The longest buffer that any node of a null column needs. */
static int64_t null_column_bytes(const cln_type *type, int64_t length) {
  if (length >= 1LL << 56) return INT64_MAX / 2;
  int64_t bytes = max_i64(bitmap_bytes(length), flat_bytes(type, length));
  if (type_has_offsets(type)) bytes = (length + 1) * 4;
  for (int32_t i = 0; i < type->info.child_count; i++)
    bytes =
        max_i64(bytes, null_column_bytes(type->info.children[i], null_child_rows(type, length)));
  return bytes;
}

static cln_status null_node(call_scope *call, const cln_type *type, int64_t length,
                            const device_buffer *zeros, const cln_column **out) {
  cln_column *column = NULL;
  TRY(column_new(call, type, length, &column));
  *out = column;
  if (type_is(type, CLN_NULL)) return CLN_OK;
  column->null_count = length;
  column_set_buffer(column, BUFFER_VALIDITY, &zeros->header, zeros->data);
  if (type->physical <= PHYSICAL_BYTES)
    column_set_buffer(column, BUFFER_VALUES, &zeros->header, zeros->data);
  if (type_has_offsets(type)) {
    column_set_buffer(column, BUFFER_OFFSETS, &zeros->header, zeros->data);
    column->offset_width = 4;
  }
  column->span_end = length * type->info.list_size;
  for (int32_t i = 0; i < type->info.child_count; i++) {
    const cln_column *child = NULL;
    TRY(null_node(call, type->info.children[i], null_child_rows(type, length), zeros, &child));
    column_set_child(column, i, child);
  }
  return CLN_OK;
}

/* Every buffer of every node is the same block of zeros. */
cln_status column_of_nulls(call_scope *call, const cln_type *type, int64_t length,
                           const cln_column **out) {
  REQUIRE(length >= 0, CLN_INVALID_ARGUMENT, "a length is negative");
  device_buffer *zeros = NULL;
  TRY(call_buffer(call, null_column_bytes(type, length), &zeros));
  TRY(call->backend->fill(call, zeros->data, 0, zeros->size));
  return null_node(call, type, length, zeros, out);
}

column_view column_view_of(const cln_column *column) {
  return (column_view){
      .values = column->values,
      .offsets = column->offsets,
      .validity = column->null_count ? column->validity : NULL,
      .offset = column->offset,
      .span_end = column->span_end,
      .list_size = column->type->info.list_size,
      .physical = (uint8_t)column->type->physical,
      .offset_width = (uint8_t)column->offset_width,
  };
}

cln_status column_check(call_scope *call, const cln_column *column) {
  REQUIRE_GIVEN(column);
  const device_info *theirs = &column->store->context->device, *ours = &call->context->device;
  REQUIRE(theirs->ordinal == ours->ordinal, CLN_INVALID_ARGUMENT,
          "a column is on %s, but the context is on %s", theirs->label, ours->label);
  return CLN_OK;
}

cln_status column_result(call_scope *call, const cln_column *column, cln_column **out) {
  return call_result(call, column->owner, column, out);
}

cln_column *cln_column_retain(const cln_column *column) {
  if (column) object_retain(column->owner);
  return (cln_column *)column;
}

void cln_column_release(cln_column *column) {
  if (column) object_release(column->owner);
}

const cln_type *cln_column_type(const cln_column *column) { return column ? column->type : NULL; }
cln_context *cln_column_context(const cln_column *column) {
  return column ? column->store->context : NULL;
}
int64_t cln_column_length(const cln_column *column) { return column ? column->length : 0; }
int64_t cln_column_null_count(const cln_column *column) { return column ? column->null_count : 0; }

cln_buffers cln_column_buffers(const cln_column *column) {
  if (!column) return (cln_buffers){0};
  return (cln_buffers){column->validity, column->values, column->offsets, column->offset_width,
                       column->offset};
}

const cln_column *cln_column_child(const cln_column *column, int32_t index) {
  if (!column) return NULL;
  return index >= 0 && index < column->type->info.child_count ? column->children[index] : NULL;
}
