/* Exact comparison of two columns, row by row. */
#include "ops/keys.h"
#include "ops/values.h"

static const uint8_t accepted_outcomes[] = {
    [CLN_EQUAL] = WHEN_EQUAL,     [CLN_NOT_EQUAL] = WHEN_LESS | WHEN_GREATER | WHEN_MISSING,
    [CLN_LESS] = WHEN_LESS,       [CLN_LESS_EQUAL] = WHEN_LESS | WHEN_EQUAL,
    [CLN_GREATER] = WHEN_GREATER, [CLN_GREATER_EQUAL] = WHEN_GREATER | WHEN_EQUAL,
};

/* Whether values_compare can order them. */
static bool ordered_alike(const compare_args *args) {
  const int a = args->left.view.physical, b = args->right.view.physical;
  return args->rule.from.scale == args->rule.to.scale && args->rule.factor == args->rule.divisor &&
         (a == b || (is_float(a) && is_float(b)) || (is_signed(a) && is_signed(b)));
}

static cln_status compare_plain(call_scope *call, const cln_column *left, const cln_column *right,
                                int64_t rows, compare_args args, const cln_column **out) {
  const cln_type *a = left->type, *b = right->type, *boolean = cln_type_of(CLN_BOOL);
  if (!args.nan_is_missing && (type_is(a, CLN_NULL) || type_is(b, CLN_NULL)))
    return column_of_nulls(call, boolean, rows, out);
  cln_column *result = NULL;
  TRY(column_new_flat(call, boolean, rows, &result));
  *out = result;
  args.job = (row_job){.rows = rows, .bits = (uint8_t *)result->values};
  args.left = operand_of(left);
  args.right = operand_of(right);
  TRY(make_cast_rule(call, a, b, &args.rule));
  TRY(ordered_alike(&args) ? EACH_ROW(call, compare_alike, &args, 1)
                           : EACH_ROW(call, compare_mixed, &args, 1));
  return args.nan_is_missing ? CLN_OK : inherit_nulls(call, result, args.left, args.right);
}

/* Against one value, a dictionary needs only its keys compared. */
static bool compares_by_keys(const cln_column *column, const cln_column *other) {
  return type_is(column->type, CLN_DICTIONARY) && other->length == 1 &&
         column->children[0]->length < column->length;
}

static cln_status compare_columns(call_scope *call, const cln_column *left, const cln_column *right,
                                  int64_t rows, compare_args args, const cln_column **out) {
  const cln_column *sides[] = {left, right}, *dictionary = NULL;
  for (int i = 0; i < 2; i++) {
    if (compares_by_keys(sides[i], i ? left : right)) {
      dictionary = sides[i];
      sides[i] = dictionary->children[0];
    } else {
      TRY(dictionary_decode(call, sides[i], &sides[i]));
    }
  }
  if (!dictionary) return compare_plain(call, sides[0], sides[1], rows, args, out);
  const cln_column *per_key = NULL;
  TRY(compare_plain(call, sides[0], sides[1], dictionary->children[0]->length, args, &per_key));
  TRY(dictionary_lookup(call, dictionary, per_key, out));
  if (!args.nan_is_missing || !(*out)->null_count) return CLN_OK;
  /* A null index is missing too: its row is filled with true, or cleared by the validity. */
  operand filler = ALL_TRUE;
  if (!(args.accepted & WHEN_MISSING)) {
    filler = operand_of(*out);
    filler.view.values = filler.view.validity;
    filler.view.validity = NULL;
  }
  return combine_booleans(call, operand_of(*out), LOGIC_FIRST_KNOWN, filler, rows, out);
}

static cln_status compare(call_scope *call, const cln_column *left, cln_comparison comparison,
                          const cln_column *right, bool missing_is_false, cln_column **out) {
  REQUIRE((unsigned)comparison <= CLN_GREATER_EQUAL, CLN_INVALID_ARGUMENT, "%d is not a comparison",
          (int)comparison);
  int64_t rows = 0;
  TRY(check_operands(call, left, right, &rows));
  const cln_type *a = type_of_values(left->type), *b = type_of_values(right->type);
  TRY(check_comparable(a, b));
  REQUIRE(!type_is_nested(a) && !type_is_nested(b), CLN_TYPE_ERROR,
          "cannot compare %s with %s row by row", cln_type_name(a), cln_type_name(b));
  const compare_args args = {.accepted = accepted_outcomes[comparison],
                             .nan_is_missing = missing_is_false};
  const cln_column *result = NULL;
  TRY(compare_columns(call, left, right, rows, args, &result));
  return column_result(call, result, out);
}

cln_status cln_compare(cln_context *context, const cln_column *left, cln_comparison comparison,
                       const cln_column *right, bool missing_is_false, cln_column **out) {
  RUN_CALL(context, compare(call, left, comparison, right, missing_is_false, out));
}
