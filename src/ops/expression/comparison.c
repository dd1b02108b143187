/* Comparing values, and choosing between them. */
#include "ops/expression/term.h"
#include "ops/keys.h"

typedef struct comparison {
  int accepted; /* WHEN_ bits. Never both less and greater: that is the opposite of equal. */
  bool missing_is_false;
} comparison;

static comparison mirrored(comparison how) {
  if (how.accepted != WHEN_EQUAL) how.accepted ^= WHEN_LESS | WHEN_GREATER;
  return how;
}

static const term *test_term(builder *b, opcode code, comparison how, const term *x,
                             const term *y) {
  return operator_term(b, code, how.missing_is_false ? RULE_TEST_OR_FALSE : RULE_TEST, how.accepted,
                       x, y, cln_type_of(CLN_BOOL));
}

/* `equal` is followed by the opcodes for less, and for less or equal. */
static const term *word_test(builder *b, opcode equal, comparison how, const term *x,
                             const term *y) {
  if (how.accepted & WHEN_GREATER) return word_test(b, equal, mirrored(how), y, x);
  const int step = how.accepted == WHEN_EQUAL ? 0 : how.accepted == WHEN_LESS ? 1 : 2;
  return test_term(b, (opcode)(equal + step), how, x, y);
}

/* Where it can, makes the constant `y` a value of the type of `x`. If that moves it, no value lies
 * between the old and the new, so only the answer for an equal one changes. */
static const term *constant_beside(builder *b, const term *x, const term *y, comparison *how) {
  const cast_rule rule = host_cast_rule(y->type, x->type);
  int128 nearest = 0;
  if (type_is(x->type, CLN_DATE64) || !cast_value(y->range.low, &rule, &nearest)) return y;
  const int order = mixed_order(y->range.low, nearest, &rule);
  if (order && how->accepted == WHEN_EQUAL) return y;
  if (order) {
    const int side = how->accepted & ~WHEN_EQUAL;
    how->accepted = side | ((order > 0) == (side == WHEN_LESS) ? WHEN_EQUAL : 0);
  }
  return constant_term(b, x->type, nearest);
}

static bool held_by_double(const term *value) {
  return type_is_float(value->type) ||
         (!value->type->info.scale && greatest_magnitude(value->range) >> 53 == 0);
}

static const term *compare_numbers(builder *b, comparison how, const term *x, const term *y) {
  const cln_type *real = cln_type_of(CLN_FLOAT64);
  if (type_is(x->type, CLN_BOOL)) x = converted(b, x, cln_type_of(CLN_INT8));
  if (type_is(y->type, CLN_BOOL)) y = converted(b, y, cln_type_of(CLN_INT8));
  if (is_constant(y) && !cln_type_equal(x->type, y->type)) y = constant_beside(b, x, y, &how);
  if (b->status) return x;
  if (!type_is_float(x->type) && !type_is_float(y->type)) {
    cast_rule rule = host_cast_rule(x->type, y->type);
    if (rule.factor == rule.divisor) rule.factor = rule.divisor = 1;
    const int places = rule.to.scale - rule.from.scale;
    const term *left =
        times_power_of_ten(b, times_constant(b, x, rule.factor), places * (places > 0));
    const term *right =
        times_power_of_ten(b, times_constant(b, y, rule.divisor), -places * (places < 0));
    if ((left == x || left->rule != RULE_CHECKED) && (right == y || right->rule != RULE_CHECKED))
      return left->width == 1 && right->width == 1 ? word_test(b, DO_EQUAL, how, left, right)
                                                   : test_term(b, DO_WIDE_ORDER, how, left, right);
  } else if (held_by_double(x) && held_by_double(y)) {
    x = converted(b, x, real);
    y = converted(b, y, real);
    return how.missing_is_false ? word_test(b, DO_FLOAT_EQUAL, how, x, y)
                                : test_term(b, DO_FLOAT_ORDER, how, x, y);
  }
  if (how.missing_is_false) {
    x = nan_to_null(b, x);
    y = nan_to_null(b, y);
  }
  const term *fields = test_term(b, DO_MIXED_ORDER, how, x, y);
  return b->status ? fields : converting_term(b, *fields, y->type);
}

static const term *compare(builder *b, comparison how, const term *x, const term *y);

/* Against a constant, a dictionary needs only its keys compared. */
static const term *compare_keys(builder *b, comparison how, const term *x, const term *y) {
  const cln_column *keys = *x->column;
  const term *each =
      compare(b, how, load_term(b, x->column, x->type, keys->null_count > 0, NULL), y);
  const term *found = looked_up(b, each, keys->length, x->operands[0]);
  if (!how.missing_is_false || !found->may_be_null) return found;
  return choice_term(b, RULE_COALESCE, found, constant_term(b, found->type, 0), NULL);
}

static const term *compare_text(builder *b, comparison how, const term *x, const term *y) {
  if (how.accepted != WHEN_EQUAL) return test_term(b, DO_TEXT_ORDER, how, x, y);
  if (!is_load(x) || y->opcode != DO_TEXT || y->text->value.bytes.size > SHORT_TEXT_BYTES)
    return test_term(b, DO_TEXT_EQUAL, how, x, y);
  const int64_t size = y->text->value.bytes.size;
  const uint8_t *bytes = (const uint8_t *)(size ? y->text->value.bytes.data : "");
  term as_word = *x;
  as_word.width = 1;
  return test_term(b, DO_EQUAL, how, make_term(b, as_word),
                   integer_term(b, text_word((byte_span){bytes, size, bytes + size})));
}

static bool is_literal(const term *value) { return is_constant(value) || value->opcode == DO_TEXT; }

static const term *compare(builder *b, comparison how, const term *x, const term *y) {
  if (is_literal(x) && !is_literal(y)) return compare(b, mirrored(how), y, x);
  if (type_is(x->type, CLN_NULL) || type_is(y->type, CLN_NULL))
    return test_term(b, DO_EQUAL, how, without_values(b, x), without_values(b, y));
  if (x->dictionary && x->opcode == DO_GATHER && is_literal(y) &&
      (*x->column)->length < b->inputs.rows)
    return compare_keys(b, how, x, y);
  if (type_is_text(x->type)) return compare_text(b, how, x, y);
  if (!type_is_nested(x->type)) return compare_numbers(b, how, x, y);
  if (how.accepted != WHEN_EQUAL && !cln_type_equal(x->type, y->type))
    return REFUSE(b, CLN_TYPE_ERROR, "nested values are ordered only if their types are equal");
  return word_test(b, DO_EQUAL, how, prepared_term(b, PREPARED_ORDER, x, y, cln_type_of(CLN_INT8)),
                   integer_term(b, 0));
}

const term *bind_comparison(builder *b, cln_operator op, bool missing_is_false, const term *x,
                            const term *y) {
  static const uint8_t accepted[] = {WHEN_EQUAL,   WHEN_EQUAL,
                                     WHEN_LESS,    WHEN_LESS | WHEN_EQUAL,
                                     WHEN_GREATER, WHEN_GREATER | WHEN_EQUAL};
  if (!b->status) b->status = check_comparable(x->type, y->type);
  if (b->status) return x;
  const term *result =
      compare(b, (comparison){accepted[op - CLN_OP_EQUAL], missing_is_false}, x, y);
  return op == CLN_OP_NOT_EQUAL ? logic_term(b, RULE_NOT, result, NULL) : result;
}

/* ---- Choosing ---- */

static const term *extreme(builder *b, cln_operator op, const term *x, const term *y) {
  const comparison how = {.accepted = WHEN_EQUAL | (op == CLN_OP_LEAST ? WHEN_LESS : WHEN_GREATER)};
  if (type_is(x->type, CLN_NULL)) return x;
  if (physical_width(x->type->physical)) {
    const term *first_wins = type_is_float(x->type) ? test_term(b, DO_FLOAT_ORDER, how, x, y)
                             : x->width == 1 && y->width == 1
                                 ? word_test(b, DO_EQUAL, how, x, y)
                                 : test_term(b, DO_WIDE_ORDER, how, x, y);
    return choice_term(b, RULE_EXTREME, x, y, first_wins);
  }
  /* Each operand is used more than once, so it is computed beforehand. */
  if (x->size > 2) x = prepared_term(b, PREPARED_AS_IS, x, NULL, x->type);
  if (y->size > 2) y = prepared_term(b, PREPARED_AS_IS, y, NULL, y->type);
  const term *first_wins =
      choice_term(b, RULE_COALESCE, compare(b, how, x, y),
                  logic_term(b, RULE_IS_NULL, without_values(b, y), NULL), NULL);
  return choice_term(b, RULE_IF_ELSE, x, y, first_wins);
}

/* The dictionary type that a choice between the two keeps, if any. */
static const cln_type *shared_dictionary(const term *x, const term *y) {
  if (is_null_constant(x) && !x->dictionary) return y->dictionary;
  if (is_null_constant(y) && !y->dictionary) return x->dictionary;
  return cln_type_equal(x->dictionary, y->dictionary) ? x->dictionary : NULL;
}

static const term *as_branch(builder *b, const term *value, const cln_type *type,
                             const cln_type *dictionary) {
  if (!dictionary) return converted(b, value, type);
  if (value->dictionary) return value;
  term fields = *null_term(b, type);
  fields.dictionary = dictionary;
  return make_term(b, fields);
}

const term *bind_choice(builder *b, cln_operator op, const term *x, const term *y,
                        const term *condition) {
  const cln_type *type = common_type(b, x, y);
  if (op == CLN_OP_LEAST || op == CLN_OP_GREATEST)
    return extreme(b, op, converted(b, x, type), converted(b, y, type));
  const cln_type *dictionary = shared_dictionary(x, y);
  if (dictionary && !cln_type_equal(type, type_of_values(dictionary))) dictionary = NULL;
  x = as_branch(b, x, type, dictionary);
  y = as_branch(b, y, type, dictionary);
  if (op == CLN_OP_COALESCE) return x->may_be_null ? choice_term(b, RULE_COALESCE, x, y, NULL) : x;
  if (condition->type->info.id > CLN_BOOL)
    return REFUSE(b, CLN_TYPE_ERROR, "a condition must be boolean, not %s",
                  cln_type_name(condition->type));
  return choice_term(b, RULE_IF_ELSE, x, y, condition);
}
