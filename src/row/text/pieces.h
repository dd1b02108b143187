/* Where the bytes of a new string column come from. A source gives each row the same number of
 * pieces, some of them empty. The back ends are compiled once for each kind of source. */
#ifndef CLN_ROW_TEXT_PIECES_H
#define CLN_ROW_TEXT_PIECES_H

#include "row/text/flat.h"
#include "row/text/unicode.h"

typedef enum source_kind { SOURCE_SPANS, SOURCE_SPLICE, SOURCE_PARTS } source_kind;

/* A constant is stored repeating for this many bytes past its size. */
enum { REPEAT_SLACK = 160 };

typedef struct text_piece {
  const uint8_t *data, *limit; /* No read may pass the limit. */
  int64_t size;
  bool repeats; /* One character, which is stored for only REPEAT_SLACK bytes. */
} text_piece;

/* Where byte `index` of a piece is. Every size of character divides 12. */
ROW_FN const uint8_t *piece_byte(const text_piece *piece, int64_t index) {
  return piece->data + (piece->repeats ? (int64_t)((uint64_t)index % 12) : index);
}

typedef struct text_filler {
  const uint8_t *bytes;
  int64_t size;
} text_filler;

ROW_FN text_piece filled_piece(text_filler filler, int64_t size) {
  const text_piece piece = {filler.bytes, filler.bytes + filler.size + REPEAT_SLACK, size,
                            filler.size <= LONGEST_CHAR};
  return piece;
}

ROW_FN text_piece copied_piece(const flat_text *text, int64_t from, int64_t size) {
  const text_piece piece = {text->bytes + from, text->bytes + text->end, size, false};
  return piece;
}

/* ---- Spans: a row is one stretch of a text ---- */

typedef struct span_source {
  const uint8_t *bytes, *limit;
  const int64_t *starts; /* An empty row's may be -1. */
} span_source;

/* ---- Splices: a row's head, a filler, the row's tail, and the filler again ---- */

typedef enum splice_kind {
  SPLICE_LEFT,
  SPLICE_RIGHT,
  SPLICE_BOTH,
  SPLICE_AFTER_SIGN,
  SPLICE_AT_CUT /* One filler, in place of a stretch of the row. */
} splice_kind;

typedef struct splice_source {
  flat_text text;
  text_filler filler;
  const int64_t *cuts; /* For SPLICE_AT_CUT: where each head ends. */
  splice_kind kind;
  bool odd_left; /* For SPLICE_BOTH: which side gets an odd filler. */
} splice_source;

/* ---- Parts: rows of several columns, and constants ---- */

typedef struct text_part {
  flat_text text;        /* Without offsets, the part is its constant. */
  row_mask valid;        /* A column of one row serves every row. */
  text_filler constant;  /* It stands for a null row. If unset, that makes the result null. */
  const int32_t *counts; /* If set, whether each row has the constant: 0 or 1. */
} text_part;

typedef struct part_source {
  const text_part *parts;
  int32_t count;
} part_source;

ROW_FN bool mask_has(const row_mask *valid, int64_t row) {
  return !valid->validity || bit_at(valid->validity, valid->offset + row);
}

/* The size is negative for a null. */
ROW_FN text_piece piece_of_part(const text_part *part, int64_t row) {
  const int64_t own = part->valid.rows == 1 ? 0 : row;
  if (part->text.offsets && mask_has(&part->valid, own)) {
    const int64_t from = row_start(&part->text, own);
    return copied_piece(&part->text, from, row_start(&part->text, own + 1) - from);
  }
  const text_piece null = {NULL, NULL, -1, false};
  if (!part->constant.bytes) return null;
  return filled_piece(part->constant, part->constant.size * (part->counts ? part->counts[row] : 1));
}

/* ---- Any source ---- */

/* A row of `size` bytes. The rest is for splices. */
typedef struct row_plan {
  int64_t row, size;
  int64_t start, end, head, middle, tail;
} row_plan;

ROW_FN void plan_splice(const splice_source *splice, row_plan *plan) {
  const int64_t start = plan->start = row_start(&splice->text, plan->row);
  const int64_t own = (plan->end = row_start(&splice->text, plan->row + 1)) - start;
  const int64_t added = plan->size - own, each = splice->filler.size;
  if (splice->kind == SPLICE_AT_CUT) {
    plan->head = splice->cuts[plan->row] - start;
    plan->middle = each;
    plan->tail = plan->size - plan->head - each;
    return;
  }
  if (splice->kind == SPLICE_AFTER_SIGN && own)
    plan->head = (splice->text.bytes[start] == '+') | (splice->text.bytes[start] == '-');
  plan->middle = splice->kind == SPLICE_RIGHT ? 0 : added;
  if (splice->kind == SPLICE_BOTH)
    plan->middle =
        (((each == 3 ? added / 3 : added >> (each >> 1)) + splice->odd_left) >> 1) * each;
  plan->tail = own - plan->head;
}

/* Only a row of spans may be empty: another's parts could be null. */
ROW_FN row_plan plan_row(int kind, const void *source, int64_t row, int64_t size) {
  row_plan plan = {row, size, 0, 0, 0, 0, 0};
  if (kind == SOURCE_SPLICE) plan_splice((const splice_source *)source, &plan);
  return plan;
}

ROW_FN int piece_count(int kind, const void *source) {
  if (kind == SOURCE_PARTS) return ((const part_source *)source)->count;
  return kind == SOURCE_SPLICE ? 4 : 1;
}

ROW_FN text_piece piece_of(int kind, const void *source, const row_plan *plan, int index) {
  if (kind == SOURCE_PARTS)
    return piece_of_part(&((const part_source *)source)->parts[index], plan->row);
  if (kind == SOURCE_SPANS) {
    const span_source *spans = (const span_source *)source;
    const text_piece span = {spans->bytes + max_i64(spans->starts[plan->row], 0), spans->limit,
                             plan->size, false};
    return span;
  }
  const splice_source *splice = (const splice_source *)source;
  if (index == 0) return copied_piece(&splice->text, plan->start, plan->head);
  if (index == 2) return copied_piece(&splice->text, plan->end - plan->tail, plan->tail);
  return filled_piece(splice->filler, index == 1
                                          ? plan->middle
                                          : plan->size - plan->head - plan->middle - plan->tail);
}

#endif
