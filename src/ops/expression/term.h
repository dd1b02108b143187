/* Expressions on their way to bytecode. Binding checks a caller's tree and lowers it to terms, each
 * of which is one instruction. Terms are immutable, and may be shared.
 *
 * The functions that make terms return no status. A builder keeps its first failure, and from then
 * on they give a null constant, so that lowering reads as the formulas that it builds.
 */
#ifndef CLN_OPS_EXPRESSION_TERM_H
#define CLN_OPS_EXPRESSION_TERM_H

#include "expression_backend.h"
#include "ops/expression.h"
#include "ops/values.h"
#include "row/expression/operators.h"

#define GREATEST_WIDE ((int128)(ALL_128_BITS >> 1))

/* The values that an exact term can have where it is not null and has not failed. They choose
 * between words and wide values, and leave out the checks that could never fail. */
typedef struct bounds {
  int128 low, high;
} bounds;

typedef struct term {
  bounds range; /* A constant's value is `low`, with a float as its bits. */
  const struct term *operands[3];
  const cln_type *type;       /* Never a dictionary. */
  const cln_type *dictionary; /* The type to give a result, if that is one. */
  union {
    const cln_column *const *column; /* Loads. It may not be made yet. */
    const cln_scalar *text;
    const cast_rule *conversion;
  };
  int32_t size;  /* In instructions. */
  int16_t stage; /* The stages that must run before it. */
  uint8_t opcode, rule, option;
  uint8_t width; /* In words: 0 for booleans, and for values that are not loaded. */
  uint8_t need;  /* Orders the operands, so that few slots are in use at once. */
  bool may_be_null, may_fail;
  bool loads_input; /* `column` is that of an expression_input. */
} term;

typedef enum prepared_kind {
  PREPARED_AS_IS,
  PREPARED_TEXT, /* A number, printed. */
  PREPARED_ORDER /* Two nested values, compared: -1, 0 or 1. */
} prepared_kind;

/* A column that cannot be fused, and is made in a stage before the program that loads it. */
typedef struct prepared {
  struct prepared *next;
  const term *inputs[2];
  const cln_type *type;
  const cln_column *made[2]; /* The inputs as columns, and then the result in the first. */
  int64_t rows;
  prepared_kind kind;
  int16_t stage;
} prepared;

typedef struct builder {
  call_scope *call;
  expression_inputs inputs;
  prepared *prepared;
  const leading_bits *powers; /* On the device, once a program needs them. */
  int64_t
      *after_model;  /* May be NULL. How far each term comes after its model, or 0: see each.c. */
  char *destination; /* May be NULL. See evaluate_each. */
  int64_t nodes, instructions;
  cln_status status;
} builder;

/* ---- term.c ---- */

/* Keeps the first failure, and gives a stand-in. */
const term *builder_fail(builder *b, cln_status status);
#define REFUSE(b, code, ...) builder_fail(b, (b)->status ? (b)->status : FAIL(code, __VA_ARGS__))

/* Works out the fields from `size` on that follow from the operands. */
const term *make_term(builder *b, term fields);
const cln_type *make_type(builder *b, cln_type_info info);
const term *retyped(builder *b, const term *value, const cln_type *type);
const term *constant_term(builder *b, const cln_type *type, int128 value);
const term *integer_term(builder *b, int128 value);
const term *float_term(builder *b, double value);
const term *null_term(builder *b, const cln_type *type);
/* Row `rows` of a column of this type, or with NULL the row itself. */
const term *load_term(builder *b, const cln_column *const *column, const cln_type *type,
                      bool may_be_null, const term *rows);
/* For a term of which only the states are used. */
const term *without_values(builder *b, const term *value);
/* An operator whose result can be any value of `type`. `y` may be NULL. */
const term *operator_term(builder *b, opcode code, state_rule rule, int option, const term *x,
                          const term *y, const cln_type *type);
const term *logic_term(builder *b, state_rule rule, const term *x, const term *y);
/* A rule that takes `x` or `y`, which have one type. The last two may be NULL. */
const term *choice_term(builder *b, state_rule rule, const term *x, const term *y,
                        const term *condition);
/* Loads a column that is prepared from `x`, and from `y` if given, and fails where they do. */
const term *prepared_term(builder *b, prepared_kind kind, const term *x, const term *y,
                          const cln_type *type);
/* `x`, computed for each of a dictionary's `keys`, and looked up by its indices. */
const term *looked_up(builder *b, const term *x, int64_t keys, const term *indices);

bounds bounds_of(const cln_type *type);

static inline bool is_constant(const term *value) {
  return value->opcode == DO_CONSTANT && !value->may_be_null;
}
static inline bool is_null_constant(const term *value) {
  return value->opcode == DO_CONSTANT && value->may_be_null;
}
static inline bool is_load(const term *value) {
  return value->opcode == DO_LOAD || value->opcode == DO_GATHER;
}
static inline bool type_is_float(const cln_type *type) { return is_float(type->physical); }
static inline bool type_is_text(const cln_type *type) { return type->physical == PHYSICAL_BYTES; }
/* Whether its result is gathered from its sources, because a program cannot store it. */
static inline bool is_gathered(const term *value) {
  return value->dictionary || value->type->physical >= PHYSICAL_BYTES ||
         type_is(value->type, CLN_NULL);
}
static inline bool fits_in_word(bounds range) {
  return range.low >= INT64_MIN && range.high <= INT64_MAX;
}
static inline int128 greatest_magnitude(bounds range) {
  return range.high > -range.low ? range.high : -range.low;
}

/* ---- exact.c: on the stored integers of integers, decimals and times ---- */

/* Fails outside `range`, which is that of a type or starts at 0. */
const term *fitted_within(builder *b, const term *value, bounds range, const cln_type *type);
const term *fitted(builder *b, const term *value, const cln_type *type);
/* DO_ADD, DO_SUBTRACT or DO_MULTIPLY, fitted to `type`; or with NULL, to 128 bits. */
const term *exact_term(builder *b, opcode code, const term *x, const term *y, const cln_type *type);
const term *times_constant(builder *b, const term *value, int128 factor);
const term *times_power_of_ten(builder *b, const term *value, int exponent);
/* DO_DIVIDE or DO_REST. Null where `y` is 0. */
const term *division_term(builder *b, opcode code, int rounding, const term *x, const term *y);

/* ---- convert.c ---- */

/* The type that both are brought to. A failure gives the null type. */
const cln_type *common_type(builder *b, const term *x, const term *y);
/* A decimal type that is at least as wide as those of `x` and `y`, with at most 38 digits. */
const cln_type *decimal_type(builder *b, const term *x, const term *y, int digits, int scale);
/* The digits before the point of an integer or a decimal. */
int whole_digits(const term *value);
/* The finer of two times' units. */
cln_time_unit finer_unit(const cln_type *x, const cln_type *y);
const term *converted(builder *b, const term *value, const cln_type *type);
/* An operator that is followed by the rule for casting the type of `x` to `to`. */
const term *converting_term(builder *b, term fields, const cln_type *to);
const term *nan_to_null(builder *b, const term *value);

/* ---- arithmetic.c ---- */

const term *bind_unary(builder *b, cln_operator op, int32_t digits, const term *x);
const term *bind_binary(builder *b, cln_operator op, const term *x, const term *y);

/* ---- comparison.c ---- */

const term *bind_comparison(builder *b, cln_operator op, bool missing_is_false, const term *x,
                            const term *y);
const term *bind_choice(builder *b, cln_operator op, const term *x, const term *y,
                        const term *condition);

/* ---- bind.c ---- */

cln_status bind_expressions(builder *b, const cln_expression *const *expressions, int64_t count,
                            const term **out);

/* ---- emit.c ---- */

/* Where a program holds the view of an input. */
typedef struct input_load {
  const expression_input *input;
  int64_t word;
} input_load;

typedef struct program_code {
  uint64_t *words;
  input_load *loads;
  int64_t count, load_count;
} program_code;

/* Fails once a call's programs are too long. */
cln_status count_instructions(builder *b, const term *root);
/* Appends a term's program, and describes it in `job`. */
cln_status emit_program(builder *b, const term *root, program_code *code, program_job *job);

/* ---- run.c ---- */

typedef struct expression_fault {
  int64_t expression; /* -1 if none failed. */
  int64_t row;
} expression_fault;

cln_status run_terms(builder *b, const term *const *terms, int64_t count, const cln_column **out,
                     expression_fault *fault);

#endif
