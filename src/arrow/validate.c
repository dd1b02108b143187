/* Counts and checks imported nodes on the device: three launches at most, and one wait. */
#include "arrow/import.h"

static cln_status count_valid(const importer *import, const int64_t **out) {
  row_mask *masks = NULL;
  int64_t count = 0;
  for (int64_t i = 0; i < import->node_count; i++) {
    const cln_column *column = import->nodes[i].column;
    if (column->null_count != UNCOUNTED) continue;
    CALL_PUSH(
        import->call, masks, count,
        (row_mask){.bits = column->validity, .offset = column->offset, .rows = column->length});
  }
  return count ? import->call->backend->count_bits(import->call, masks, count, NULL, 0, out)
               : CLN_OK;
}

static check_indices_args indices_check(const cln_column *column, int64_t *fault) {
  return (check_indices_args){.job = {.rows = column->length, .fault = fault},
                              .view = column_view_of(column),
                              .limit = column->children[0]->length};
}

static cln_status queue_checks(const importer *import, int64_t *faults) {
  call_scope *call = import->call;
  check_offsets_args *offsets = NULL;
  check_indices_args *indices = NULL;
  int64_t offset_count = 0, index_count = 0;
  for (int64_t i = 0; i < import->node_count; i++) {
    const import_node *node = &import->nodes[i];
    const cln_column *column = node->column;
    faults[i] = -1;
    REQUIRE_DATA(!type_is_list(column->type) || column->span_end <= column->children[0]->length,
                 "the offsets of \"%s\" pass the end of its child", node->name);
    if (import->trusted || column->length == 0) continue;
    if (column->offsets && !node->own_offsets)
      CALL_PUSH(call, offsets, offset_count,
                (check_offsets_args){.job = {.rows = column->length, .fault = &faults[i]},
                                     .view = column_view_of(column),
                                     .limit = column->span_end});
    if (type_is(column->type, CLN_DICTIONARY))
      CALL_PUSH(call, indices, index_count, indices_check(column, &faults[i]));
  }
  if (offset_count) TRY(EACH_ROW(call, check_offsets, offsets, offset_count));
  return index_count ? EACH_ROW(call, check_indices, indices, index_count) : CLN_OK;
}

/* Makes a dictionary node null wherever `parent` is. */
static cln_status inherit_nulls(call_scope *call, cln_column *column, const cln_column *parent) {
  device_buffer *mask = NULL;
  TRY(call_buffer(call, bitmap_bytes(column->length), &mask));
  const is_present_args args = {
      .job = {.rows = column->length, .bits = mask->data, .zeros = &column->null_count},
      .view = column_view_of(column),
      .within = column_view_of(parent)};
  TRY(EACH_ROW(call, is_present, &args, 1));
  TRY(call_wait(call));
  column_set_buffer(column, BUFFER_VALIDITY, &mask->header, mask->data);
  column->values =
      (const char *)column->values + column->offset * physical_width(column->type->physical);
  column->offset = 0;
  return CLN_OK;
}

/* A field may hold anything where its struct is null, so such indices are made null, not refused.
 */
static cln_status excuse_indices(const importer *import, const import_node *node, int64_t *fault) {
  call_scope *call = import->call;
  for (int64_t i = node->parent; i >= 0; i = import->nodes[i].parent)
    if (import->nodes[i].column->null_count)
      TRY(inherit_nulls(call, node->column, import->nodes[i].column));
  const check_indices_args args = indices_check(node->column, fault);
  TRY(EACH_ROW(call, check_indices, &args, 1));
  TRY(call_wait(call));
  REQUIRE_DATA(*fault < 0, "the dictionary index in row %lld of \"%s\" is out of range",
               (long long)*fault, node->name);
  return CLN_OK;
}

cln_status validate_nodes(importer *import) {
  int64_t *faults = NULL;
  const int64_t *valid = NULL;
  CALL_ARRAY(import->call, faults, import->node_count);
  TRY(queue_checks(import, faults));
  TRY(count_valid(import, &valid));
  TRY(call_wait(import->call));
  for (int64_t i = 0; i < import->node_count; i++) {
    const import_node *node = &import->nodes[i];
    cln_column *column = node->column;
    if (valid && column->null_count == UNCOUNTED) column->null_count = column->length - *valid++;
    if (faults[i] < 0) continue;
    REQUIRE_DATA(!column->offsets, "the offsets in row %lld of \"%s\" go backwards or out of range",
                 (long long)faults[i], node->name);
    TRY(excuse_indices(import, node, &faults[i]));
  }
  return CLN_OK;
}
