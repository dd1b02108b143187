/* Lists, dictionaries, expressions and times. */
#include "operations.h"

COLUMN_OPERATION(list_length, cln_list_length, OF(LIST))
COLUMN_OPERATION(list_get, cln_list_get, OF(LIST), -1)
COLUMN_OPERATION(list_leaves, cln_list_leaves, OF(LIST))
OPERATION(struct_fields) { return cln_struct_fields(on, OF(PAIR), NEW(table)); }

OPERATION(dictionaries) {
  LET(column, encoded, cln_dictionary_encode, on, OF(TEXT), CLN_NULL, false);
  LET(column, indices, cln_dictionary_indices, on, encoded);
  LET(column, again, cln_dictionary_create, on, indices, cln_column_child(encoded, 0), false);
  STEP(cln_dictionary_decode(on, again, NEW(column)));
  cln_column *unified[2] = {0};
  const cln_status status =
      cln_dictionary_unify(on, (const cln_column *[]){again, OF(CATEGORY)}, 2, unified);
  for (size_t i = 0; i < COUNT_OF(unified); i++) *NEW(column) = unified[i];
  return status;
}

COLUMN_OPERATION(compare, cln_compare, OF(TEXT), CLN_LESS, OF(CATEGORY), false)
COLUMN_OPERATION(logic, cln_logic, OF(FLAG), CLN_OR, OF(FLAG))
COLUMN_OPERATION(fill_null, cln_fill_null, OF(TEXT), OF(TEXT), false)

OPERATION(print_and_parse) {
  LET(column, text, cln_cast, on, OF(NUMBER), cln_type_of(CLN_STRING), NULL);
  return cln_cast(on, text, cln_type_of(CLN_FLOAT32), NULL, NEW(column));
}

OPERATION(evaluate) {
  cln_expression columns[SAMPLE_COLUMNS];
  for (int i = 0; i < SAMPLE_COLUMNS; i++)
    columns[i] = (cln_expression){.op = CLN_OP_COLUMN, .column = i};
  const cln_expression word = {.op = CLN_OP_LITERAL,
                               .literal = {cln_type_of(CLN_STRING), true, .value.bytes = {"a", 1}}};
  const cln_expression sum = {.op = CLN_OP_ADD, .operands = {&columns[KEY], &columns[NUMBER]}};
  const cln_expression test = {.op = CLN_OP_GREATER, .operands = {&columns[CATEGORY], &word}};
  const cln_expression choice = {.op = CLN_OP_IF_ELSE, .operands = {&test, &columns[TEXT], &word}};
  const cln_expression text = {
      .op = CLN_OP_CAST, .operands = {&sum}, .type = cln_type_of(CLN_STRING)};
  STEP(cln_expression_type(on, sample, &choice, NEW(type)));
  return cln_evaluate(on, sample, (const cln_expression *[]){&sum, &choice, &text}, 3, NEW(table));
}

OPERATION(evaluate_each) {
  SELECT(numbers, KEY, NUMBER, KEY, NUMBER);
  LET(table, first, cln_slice, on, numbers, &((cln_range){0, 1}), 1);
  const cln_expression own = {.op = CLN_OP_COLUMN}, other = {.op = CLN_OP_COLUMN, .column = 1};
  const cln_expression less = {.op = CLN_OP_LESS, .operands = {&own, &other}};
  STEP(cln_evaluate_each(on, (const cln_table *[]){numbers, first}, 2,
                         (const cln_expression *[]){&less, &less, &less, &less}, NEW(table)));
  const cln_scalar missing = {cln_type_of(CLN_FLOAT64), true, .value.f64 = -1};
  STEP(cln_table_to_host(on, first, &missing, made->numbers));
  return cln_table_from_host(on, &missing, 2, 2, true, (double[]){1, -1, 3, 4}, NEW(table));
}

OPERATION(times) {
  static const cln_time_parse_options lenient = {.clock = {CLN_CLOCK_EARLIER, CLN_CLOCK_LATER}};
  LET(type, stamp, cln_type_create, &((cln_type_info){.id = CLN_TIMESTAMP}));
  LET(column, plain, cln_cast, on, OF(KEY), stamp, NULL);
  LET(column, local, cln_time_localize, on, plain, "Europe/Oslo", NULL);
  LET(column, later, cln_time_add_months, on, local, OF(KEY), 3, &lenient.clock);
  LET(column, moved, cln_time_convert, on, later, "America/Lima");
  LET(column, text, cln_time_format, on, moved, WORDS("%d %B %Y, %T"));
  STEP(cln_time_parse(on, text, WORDS("%d %B %Y, %T"), cln_column_type(moved), &lenient,
                      NEW(column)));
  STEP(cln_time_round(on, moved, (cln_period){.months = 3}, CLN_TIME_CEIL, &lenient.clock,
                      NEW(column)));
  return cln_time_get(on, moved, CLN_TIME_ISO_WEEK, NEW(column));
}

OPERATION(many_dictionaries) {
  const cln_column *indices[] = {OF(KEY), OF(CATEGORY)}, *keys[] = {OF(NUMBER), OF(TEXT)};
  cln_column *joined[2] = {0};
  const cln_status status = cln_dictionary_create_many(on, indices, keys, 2, false, joined);
  for (size_t i = 0; i < COUNT_OF(joined); i++) *NEW(column) = joined[i];
  return status;
}
