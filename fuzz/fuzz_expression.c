/* Expression trees over every kind of column. A result must have the promised type and rows. */
#include "fuzz.h"

enum { ROWS = 8, MOST_NODES = 48 };

static const cln_type_info kinds[] = {{.id = CLN_NULL},
                                      {.id = CLN_BOOL},
                                      {.id = CLN_INT8},
                                      {.id = CLN_INT32},
                                      {.id = CLN_INT64},
                                      {.id = CLN_UINT16},
                                      {.id = CLN_UINT64},
                                      {.id = CLN_FLOAT32},
                                      {.id = CLN_FLOAT64},
                                      {.id = CLN_DECIMAL64, .precision = 18, .scale = 2},
                                      {.id = CLN_DECIMAL128, .precision = 38, .scale = 10},
                                      {.id = CLN_DATE32},
                                      {.id = CLN_TIME64, .unit = CLN_NANOSECONDS},
                                      {.id = CLN_TIMESTAMP, .unit = CLN_MICROSECONDS},
                                      {.id = CLN_DURATION},
                                      {.id = CLN_STRING}};

enum { KINDS = COUNT_OF(kinds) };

static cln_type *types[KINDS];
static cln_expression nodes[MOST_NODES];
static size_t node_count;

/* Each column reads the same bytes: small numbers, extremes, and floats that are not finite. */
static cln_table *make_table(void) {
  static const int64_t words[2 * ROWS] = {
      0, 0, -1, -1, 1, 0, INT64_MIN, INT64_MAX, 0x7FF0000000000000, 0, 0x4004000000000000, 7};
  cln_column *columns[KINDS] = {0};
  for (size_t i = 0; i < KINDS; i++) {
    if (!types[i]) EXPECT_OK(cln_type_create(&kinds[i], &types[i]));
    if (kinds[i].id == CLN_STRING)
      EXPECT_OK(cln_cast(context, columns[2], types[i], NULL, &columns[i]));
    else
      EXPECT_OK(
          cln_column_from_host(context, types[i], ROWS, words, (uint8_t[]){0xFD}, &columns[i]));
  }
  cln_table *table = NULL;
  EXPECT_OK(cln_table_create(context, (const cln_column **)columns, NULL, KINDS, &table));
  for (size_t i = 0; i < KINDS; i++) cln_column_release(columns[i]);
  return table;
}

static cln_scalar take_literal(input *rest) {
  const uint64_t choice = take_number(rest, 1);
  cln_scalar value = {.type = types[choice % KINDS], .valid = choice < 240};
  if (kinds[choice % KINDS].id == CLN_STRING) {
    const cln_text text = take_line(rest);
    value.value.bytes.data = text.data;
    value.value.bytes.size = text.size;
  } else if (kinds[choice % KINDS].id == CLN_BOOL) {
    value.value.boolean = choice & 16;
  } else {
    value.value.u64 = take_number(rest, choice & 16 ? 8 : 1);
  }
  return value;
}

/* Operators past the last, and operands that are missing, must be refused. */
static const cln_expression *take_expression(input *rest) {
  if (node_count == MOST_NODES) return NULL;
  cln_expression *node = &nodes[node_count++];
  const uint64_t op = take_number(rest, 1), detail = take_number(rest, 1);
  *node = (cln_expression){.op = op > CLN_OP_IF_ELSE + 1 ? CLN_OP_COLUMN : (cln_operator)op,
                           .column = (int64_t)(detail % (KINDS + 1)),
                           .type = types[detail % KINDS],
                           .digits = detail == 128 ? INT32_MIN : (int8_t)detail,
                           .missing_is_false = detail & 1};
  if (node->op == CLN_OP_LITERAL) node->literal = take_literal(rest);
  const int operands =
      (node->op >= CLN_OP_CAST) + (node->op >= CLN_OP_ATAN2) + (node->op >= CLN_OP_IF_ELSE);
  for (int i = 0; i < operands; i++) node->operands[i] = take_expression(rest);
  return node;
}

void fuzz(input *rest) {
  cln_table *table = make_table(), *result = NULL;
  cln_type *promised = NULL;
  node_count = 0;
  const cln_expression *root = take_expression(rest);
  const cln_status typed = cln_expression_type(context, table, root, &promised);
  if (cln_evaluate(context, table, &root, 1, &result) == CLN_OK) {
    EXPECT(typed == CLN_OK && cln_table_rows(result) == ROWS);
    EXPECT(cln_type_equal(cln_column_type(cln_table_column(result, 0)), promised));
  }
  cln_type_release(promised);
  cln_table_release(result);
  cln_table_release(table);
}
