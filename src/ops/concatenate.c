/* Concatenate: columns end to end.
 *
 * Every part knows its spans and null count, so the copies are planned on the host and made in one
 * launch. Only the elements of sliced lists need the device first, once for each level of lists.
 */
#include "ops/ops.h"

typedef struct concatenation {
  int64_t part_count;
  piece_job *pieces;
  sequence_args *bitmaps; /* To be cleared before the pieces are copied. */
  int64_t piece_count, bitmap_count;
} concatenation;

/* The lists of one level, and the part of its child that each of their parts spans. */
typedef struct list_level {
  cln_column **lists;
  const cln_column **children;
  cln_range *spans;
  int64_t list_count, child_count, span_count;
} list_level;

static cln_status add_piece(call_scope *call, concatenation *plan, piece_job piece) {
  if (piece.count) CALL_PUSH(call, plan->pieces, plan->piece_count, piece);
  return CLN_OK;
}

static cln_status plan_bits(call_scope *call, concatenation *plan, const cln_column *const *parts,
                            buffer_role role, cln_column *out) {
  piece_job piece = {.kind = PIECE_BITS};
  TRY(column_allocate(call, out, role, bitmap_bytes(out->length), &piece.to));
  CALL_PUSH(call, plan->bitmaps, plan->bitmap_count,
            (sequence_args){.job.rows = ceil_div(out->length, 64), .out = piece.to, .width = 8});
  for (int64_t i = 0; i < plan->part_count; i++, piece.to_at += piece.count) {
    piece.from = role == BUFFER_VALUES ? parts[i]->values : column_view_of(parts[i]).validity;
    piece.from_at = parts[i]->offset;
    piece.count = parts[i]->length;
    TRY(add_piece(call, plan, piece));
  }
  return CLN_OK;
}

/* Fixed-width values, or the characters of strings if `width` is 0. */
static cln_status plan_bytes(call_scope *call, concatenation *plan, const cln_column *const *parts,
                             int width, cln_column *out) {
  piece_job piece = {.kind = PIECE_BYTES};
  TRY(column_allocate(call, out, BUFFER_VALUES, width ? width * out->length : out->span_end,
                      &piece.to));
  for (int64_t i = 0; i < plan->part_count; i++, piece.to_at += piece.count) {
    const cln_column *part = parts[i];
    piece.from = part->values;
    piece.from_at = width ? width * part->offset : part->span_begin;
    piece.count = width ? width * part->length : part->span_end - part->span_begin;
    TRY(add_piece(call, plan, piece));
  }
  return CLN_OK;
}

static cln_status plan_offsets(call_scope *call, concatenation *plan,
                               const cln_column *const *parts, cln_column *out) {
  TRY(column_allocate_offsets(call, out, out->span_end));
  piece_job piece = {
      .kind = PIECE_INDICES, .to = (void *)out->offsets, .to_width = (int16_t)out->offset_width};
  int64_t start = 0;
  for (int64_t i = 0; i < plan->part_count; i++, piece.to_at += piece.count) {
    const cln_column *part = parts[i];
    piece.from = part->offsets;
    piece.from_width = (int16_t)part->offset_width;
    piece.from_at = part->offset;
    piece.count = part->length + (i == plan->part_count - 1);
    piece.shift = start - part->span_begin;
    start += part->span_end - part->span_begin;
    TRY(add_piece(call, plan, piece));
  }
  return CLN_OK;
}

static cln_status share_keys(call_scope *call, const cln_column *const **parts, int64_t count) {
  bool shared = true;
  for (int64_t i = 1; i < count; i++)
    shared &= (*parts)[i]->children[0] == (*parts)[0]->children[0] &&
              (*parts)[i]->type->physical == (*parts)[0]->type->physical;
  if (shared) return CLN_OK;
  const cln_column **unified = NULL;
  CALL_ARRAY(call, unified, count);
  TRY(dictionary_unify(call, *parts, count, unified));
  *parts = unified;
  return CLN_OK;
}

static cln_status plan_node(call_scope *call, concatenation *plan, list_level *level,
                            const cln_column *const *parts, const cln_column **result) {
  if (type_is(parts[0]->type, CLN_DICTIONARY)) TRY(share_keys(call, &parts, plan->part_count));
  const cln_type *type = parts[0]->type;
  int128 length = 0, span = 0, nulls = 0;
  for (int64_t i = 0; i < plan->part_count; i++) {
    length += parts[i]->length;
    span += parts[i]->span_end - parts[i]->span_begin;
    nulls += parts[i]->null_count;
  }
  REQUIRE(length <= INT64_MAX && span <= INT64_MAX, CLN_OUT_OF_MEMORY,
          "no memory can hold the concatenated rows");
  cln_column *out = NULL;
  TRY(column_new(call, type, (int64_t)length, &out));
  *result = out;
  out->null_count = (int64_t)nulls;
  out->span_end = (int64_t)span;
  const int width = physical_width(type->physical);
  if (nulls && !type_is(type, CLN_NULL)) TRY(plan_bits(call, plan, parts, BUFFER_VALIDITY, out));
  if (type->physical == PHYSICAL_BIT) TRY(plan_bits(call, plan, parts, BUFFER_VALUES, out));
  if (width || type->physical == PHYSICAL_BYTES) TRY(plan_bytes(call, plan, parts, width, out));
  if (type_has_offsets(type)) TRY(plan_offsets(call, plan, parts, out));
  if (type_is(type, CLN_DICTIONARY)) column_set_child(out, 0, parts[0]->children[0]);
  if (type_is_list(type)) {
    CALL_PUSH(call, level->lists, level->list_count, out);
    for (int64_t i = 0; i < plan->part_count; i++) {
      CALL_PUSH(call, level->children, level->child_count, parts[i]->children[0]);
      CALL_PUSH(call, level->spans, level->span_count,
                (cln_range){parts[i]->span_begin, parts[i]->span_end});
    }
  }
  if (!type_is(type, CLN_STRUCT)) return CLN_OK;
  const cln_column **fields = NULL;
  CALL_ARRAY(call, fields, plan->part_count);
  for (int32_t field = 0; field < type->info.child_count; field++) {
    for (int64_t i = 0; i < plan->part_count; i++) fields[i] = parts[i]->children[field];
    const cln_column *child = NULL;
    TRY(plan_node(call, plan, level, fields, &child));
    column_set_child(out, field, child);
  }
  return CLN_OK;
}

static cln_status plan_level(call_scope *call, concatenation *plan, const cln_column *const *parts,
                             int64_t count, const cln_column **out) {
  list_level level = {0};
  for (int64_t i = 0; i < count; i++)
    TRY(plan_node(call, plan, &level, parts + i * plan->part_count, &out[i]));
  if (!level.list_count) return CLN_OK;
  const cln_column **element_parts = NULL, **elements = NULL;
  CALL_ARRAY(call, element_parts, level.child_count);
  CALL_ARRAY(call, elements, level.list_count);
  TRY(slice_each(call, level.children, level.spans, level.child_count, element_parts));
  TRY(plan_level(call, plan, element_parts, level.list_count, elements));
  for (int64_t i = 0; i < level.list_count; i++) column_set_child(level.lists[i], 0, elements[i]);
  return CLN_OK;
}

/* Unifying can widen a dictionary's indices, which changes the type of every new node above it. */
static cln_status adopt_child_types(call_scope *call, cln_column *node) {
  const cln_type *type = node->type;
  if (!type->has_dictionary || !type_is_nested(type)) return CLN_OK;
  const cln_type **children = NULL;
  CALL_ARRAY(call, children, type->info.child_count);
  for (int32_t i = 0; i < type->info.child_count; i++) {
    TRY(adopt_child_types(call, (cln_column *)node->children[i]));
    children[i] = node->children[i]->type;
  }
  const cln_type *adopted = NULL;
  TRY(type_with_children(call, type, children, &adopted));
  node->type = cln_type_retain(adopted);
  object_release(&type->header);
  return CLN_OK;
}

cln_status concatenate_columns(call_scope *call, const cln_column *const *parts, int64_t part_count,
                               int64_t count, const cln_column **out) {
  if (part_count == 1) {
    for (int64_t i = 0; i < count; i++) out[i] = parts[i];
    return CLN_OK;
  }
  concatenation plan = {.part_count = part_count};
  TRY(plan_level(call, &plan, parts, count, out));
  for (int64_t i = 0; i < count; i++) TRY(adopt_child_types(call, (cln_column *)out[i]));
  if (plan.bitmap_count) TRY(EACH_ROW(call, sequence, plan.bitmaps, plan.bitmap_count));
  return call->backend->copy_pieces(call, plan.pieces, plan.piece_count);
}

static cln_status concatenate_tables(call_scope *call, const cln_table *const *tables,
                                     int64_t count, cln_table **out) {
  REQUIRE(tables && count > 0, CLN_INVALID_ARGUMENT, "there is no table to concatenate");
  for (int64_t t = 0; t < count; t++) TRY(table_check(call, tables[t]));
  const cln_table *first = tables[0];
  const cln_column **parts = NULL, **columns = NULL;
  CALL_ARRAY(call, parts, first->count * count);
  CALL_ARRAY(call, columns, first->count);
  int64_t rows = 0;
  for (int64_t t = 0; t < count; t++) {
    REQUIRE(tables[t]->count == first->count, CLN_INVALID_ARGUMENT,
            "table %lld has %lld columns, but table 0 has %lld", (long long)t,
            (long long)tables[t]->count, (long long)first->count);
    REQUIRE(!__builtin_add_overflow(rows, tables[t]->rows, &rows), CLN_OVERFLOW,
            "the concatenated table has too many rows");
    for (int64_t i = 0; i < first->count; i++) {
      const cln_type *type = tables[t]->columns[i]->type, *expected = first->columns[i]->type;
      REQUIRE(cln_type_equal(type, expected), CLN_TYPE_ERROR,
              "column %lld has one type in table 0 (%s) and another in table %lld (%s)",
              (long long)i, cln_type_name(expected), (long long)t, cln_type_name(type));
      parts[i * count + t] = tables[t]->columns[i];
    }
  }
  TRY(concatenate_columns(call, parts, count, first->count, columns));
  return table_result(call, first->schema, columns, first->count, rows, out);
}

cln_status cln_concatenate(cln_context *context, const cln_table *const *tables, int64_t count,
                           cln_table **out) {
  RUN_CALL(context, concatenate_tables(call, tables, count, out));
}

static cln_status stack_columns(call_scope *call, const cln_table *table, cln_column **out) {
  TRY(table_check(call, table));
  REQUIRE(table->count, CLN_INVALID_ARGUMENT, "there is no column to stack");
  const cln_type *first = table->columns[0]->type;
  for (int64_t i = 1; i < table->count; i++)
    REQUIRE(cln_type_equal(table->columns[i]->type, first), CLN_TYPE_ERROR,
            "column 0 has one type (%s) and column %lld another (%s)", cln_type_name(first),
            (long long)i, cln_type_name(table->columns[i]->type));
  const cln_column *stack = NULL;
  TRY(concatenate_columns(call, table->columns, table->count, 1, &stack));
  return column_result(call, stack, out);
}

cln_status cln_stack_columns(cln_context *context, const cln_table *table, cln_column **out) {
  RUN_CALL(context, stack_columns(call, table, out));
}
