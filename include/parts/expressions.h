/* ---- Expressions ---------------------------------------------------------------------------- */

/* An expression is a tree of your own structs, which Colonnade only reads. A node may be shared,
 * and then counts, and is computed, once for each use. One past these limits gives
 * CLN_NOT_SUPPORTED, as does a tree so bushy that it holds over 26 words of a row at once. */
#define CLN_MAX_EXPRESSION_DEPTH 1000
#define CLN_MAX_EXPRESSION_NODES 10000 /* In one expression. */
#define CLN_MAX_CALL_NODES 4000000     /* In all those of a call. */

/* A null operand gives null unless a comment says otherwise. A dictionary stands for its values.
 * Operands are brought to one type as in NumPy, except that a signed integer with uint64 gives
 * int64, an integer with a decimal gives a decimal, and times take the finer unit.
 *
 * Integers, decimals and times are exact, and a result that does not fit is CLN_OVERFLOW. A decimal
 * result has the digits that any operands could need, up to 38. An error does not count in a branch
 * that is not taken, or in a side of AND or OR when the other side decides. */
typedef enum cln_operator {
  /* No operand. */
  CLN_OP_COLUMN,  /* The table's column number `column`. */
  CLN_OP_VALUES,  /* `values`, which has the table's rows, or one row that stands for all. */
  CLN_OP_LITERAL, /* `literal` */

  /* One operand. */
  CLN_OP_CAST, /* To `type`, as cln_cast converts. */
  CLN_OP_TRY,  /* Null where the operand fails. */
  CLN_OP_NAN_TO_NULL,
  CLN_OP_IS_NULL, /* Never null. */
  CLN_OP_IS_NAN,
  CLN_OP_NOT, /* Of a boolean, or of an integer's bits. */
  CLN_OP_NEGATE,
  CLN_OP_ABS,
  CLN_OP_SIGN,
  /* These five keep `digits` places after the point, or clear places before it if that is negative.
   * The type stays, and a decimal gains a digit. A float is scaled first, as in NumPy. */
  CLN_OP_FLOOR,
  CLN_OP_CEIL,
  CLN_OP_TRUNCATE,
  CLN_OP_ROUND,      /* Halves go away from zero, as in SQL. */
  CLN_OP_ROUND_EVEN, /* Halves go to the even neighbour, as in Python. */
  /* C's functions. They give float32 for float32, and otherwise float64. */
  CLN_OP_SQRT,
  CLN_OP_CBRT,
  CLN_OP_EXP,
  CLN_OP_EXP2,
  CLN_OP_EXPM1,
  CLN_OP_LOG,
  CLN_OP_LOG2,
  CLN_OP_LOG10,
  CLN_OP_LOG1P,
  CLN_OP_SIN,
  CLN_OP_COS,
  CLN_OP_TAN,
  CLN_OP_ASIN,
  CLN_OP_ACOS,
  CLN_OP_ATAN,
  CLN_OP_SINH,
  CLN_OP_COSH,
  CLN_OP_TANH,
  CLN_OP_ASINH,
  CLN_OP_ACOSH,
  CLN_OP_ATANH,

  /* Two operands. */
  CLN_OP_ATAN2,
  CLN_OP_HYPOT,
  CLN_OP_COPYSIGN,
  /* Also a timestamp, date or time with a duration, a date with a number of days, two durations,
   * and the difference of two points in time. A date with a duration gives a timestamp. */
  CLN_OP_ADD,
  CLN_OP_SUBTRACT,
  CLN_OP_MULTIPLY, /* Also a duration by a number, cut towards zero. */
  CLN_OP_DIVIDE,   /* Gives a float. A duration over a number gives a duration. */
  /* In these four, an integer, decimal or duration divided by zero is null. */
  CLN_OP_FLOOR_DIVIDE, /* Python's // */
  CLN_OP_MODULO,       /* Python's %, which has the divisor's sign. */
  CLN_OP_QUOTIENT,     /* SQL's division, cut towards zero. */
  CLN_OP_REMAINDER,    /* SQL's %, which has the dividend's sign. */
  CLN_OP_POWER,        /* Decimals give float64. Integers fail on a negative exponent. */
  /* Exact, on any values that can be keys together. NaN is the greatest float. With
   * `missing_is_false` a null or NaN gives false, or true for CLN_OP_NOT_EQUAL. Nested values are
   * ordered only within one type, and nulls inside them are equal and come last. */
  CLN_OP_EQUAL,
  CLN_OP_NOT_EQUAL,
  CLN_OP_LESS,
  CLN_OP_LESS_EQUAL,
  CLN_OP_GREATER,
  CLN_OP_GREATER_EQUAL,
  /* Three-valued logic on booleans, or the bits of integers. */
  CLN_OP_AND,
  CLN_OP_OR,
  CLN_OP_XOR,
  CLN_OP_SHIFT_LEFT, /* Both fail on a negative count. */
  CLN_OP_SHIFT_RIGHT,
  /* These three and IF_ELSE take any type. COALESCE and IF_ELSE keep a shared dictionary type. */
  CLN_OP_COALESCE, /* The first that is not null. */
  CLN_OP_LEAST,    /* Both skip a null. */
  CLN_OP_GREATEST,

  /* Three operands. */
  CLN_OP_IF_ELSE /* The second where the first is true; the third where it is false or null. */
} cln_operator;

/* Fields that `op` does not use are ignored. */
typedef struct cln_expression {
  cln_operator op;
  const struct cln_expression *operands[3];
  int64_t column;
  const cln_column *values;
  cln_scalar literal;
  const cln_type *type;
  int32_t digits;
  bool missing_is_false;
} cln_expression;

/* One unnamed column for each expression, with the table's rows. Launches do not grow with `count`,
 * and numbers, booleans and times pass through no temporary column. */
CLN_CHECKED cln_status cln_evaluate(cln_context *context, const cln_table *table,
                                    const cln_expression *const *expressions, int64_t count,
                                    cln_table **out);
/* The type that cln_evaluate would give, without reading a row. `table` may be NULL if unused. */
CLN_CHECKED cln_status cln_expression_type(cln_context *context, const cln_table *table,
                                           const cln_expression *expression, cln_type **out);
