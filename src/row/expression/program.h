/* The bytecode of expressions. A program is a list of instructions over numbered slots, and leaves
 * its result in slot 0. A back end runs each instruction on a tile of rows before the next.
 *
 * A slot holds a 64-bit word for each row: an integer, or a double for both float types. A wide
 * value takes two slots: a 128-bit integer, or a string's address and size. A slot also has three
 * bits for each row, which say whether it is null, has failed, and is true. Booleans are only that.
 *
 * Both sides of a branch are computed. A failure is therefore a bit that travels with its value, as
 * null does, and is an error only if it reaches the result.
 */
#ifndef CLN_ROW_EXPRESSION_PROGRAM_H
#define CLN_ROW_EXPRESSION_PROGRAM_H

#include "row/view.h"

enum {
  MAX_SLOTS = 26, /* A warp's slots then fit the shared memory of any GPU. */
  IMMEDIATE = 63, /* In place of a slot: the instruction's constant, which is never null. */
  WIDE_SLOT = 64  /* Added to the first slot of a wide value. */
};

/* clang-format off */
/* Operators on words, which are safe on any bits and have no loops. A test gives only its flag. */
#define WORD_OPERATORS(X) \
  X(ADD) X(SUBTRACT) X(MULTIPLY) X(ABS) X(FIT) X(KEEP_IF_OTHER) X(BIT_AND) X(BIT_OR) X(BIT_XOR) \
  X(TO_FLOAT) X(FLOAT_ADD) X(FLOAT_SUBTRACT) X(FLOAT_MULTIPLY) X(FLOAT_DIVIDE) X(FLOAT_SQRT) \
  X(FLOAT_SIGN) X(FLOAT_COPYSIGN) X(FLOAT_NARROW) X(FLOAT_TO_INTEGER) X(KEEP_IF_NUMBER) \
  X(FLOAT_FLOOR) X(FLOAT_CEIL) X(FLOAT_TRUNCATE) X(FLOAT_ROUND) X(FLOAT_ROUND_EVEN) X(TO_SINGLE)
#define WORD_TESTS(X) \
  X(EQUAL) X(LESS) X(LESS_EQUAL) X(FLOAT_EQUAL) X(FLOAT_LESS) X(FLOAT_LESS_EQUAL) \
  X(FLOAT_ORDER) X(IS_NAN)
/* The same on 128 bits. An operand or the result may be a word. */
#define WIDE_OPERATORS(X) \
  X(WIDE_ADD) X(WIDE_SUBTRACT) X(WIDE_MULTIPLY) X(WIDE_ABS) X(WIDE_SIGN) X(WIDE_FIT) \
  X(WIDE_KEEP_IF_OTHER) X(WIDE_ORDER) X(UNSIGNED)
/* Long ones, which take wide values too, and are not run on null rows. */
#define LONG_OPERATORS(X) \
  X(DIVIDE) X(REST) X(POWER) X(SHIFT_LEFT) X(SHIFT_RIGHT) X(FLOAT_QUOTIENT) X(FLOAT_REST) \
  X(FUNCTION) X(CAST) X(DECIMAL_TO_FLOAT) X(PARSE) X(MIXED_ORDER) X(TEXT_EQUAL) X(TEXT_ORDER)
/* clang-format on */

typedef enum opcode {
  DO_STATES,   /* Only the rule. */
  DO_CONSTANT, /* The constant. A wide one's high word follows. `option` has CONSTANT_ bits. */
  DO_TEXT,     /* As many bytes as the constant says, which follow. */
  DO_ROW,      /* The row's number. */
  DO_LOAD,     /* From the column_view that follows, whose values have `option` bytes. */
  DO_GATHER,   /* The same, from row `a`. */
  DO_CHOOSE,   /* `a` or `b`, as the rule says. */
#define OPCODE(name) DO_##name,
  WORD_OPERATORS(OPCODE) WORD_TESTS(OPCODE) WIDE_OPERATORS(OPCODE) LONG_OPERATORS(OPCODE)
#undef OPCODE
} opcode;

enum { CONSTANT_NULL = 1, CONSTANT_TRUE = 2 };

/* How the result's states follow from those of the operands, and from an operator's flag. */
typedef enum state_rule {
  RULE_PLAIN,         /* Null if `a` or `b` is. */
  RULE_CLEAN,         /* The same, where neither can be null or fail. */
  RULE_CHECKED,       /* The same, and the flag is a failure. */
  RULE_NULLING,       /* The same, and the flag is a null. */
  RULE_TEST,          /* The same, and the flag is the truth. */
  RULE_TEST_OR_FALSE, /* The flag is the truth, and null is false. */
  RULE_NOT,
  RULE_AND,
  RULE_OR,
  RULE_XOR,
  RULE_IS_NULL,
  RULE_TRY,
  RULE_GUARD, /* `a`, with the failures of `b`. */
  RULE_COALESCE,
  RULE_IF_ELSE,  /* `a` where `c` is true. */
  RULE_BY_TRUTH, /* The same, but null where `c` is. */
  RULE_EXTREME   /* The same where neither is null, and elsewhere the one that is not. */
} state_rule;

typedef struct instruction {
  uint8_t opcode, rule, option;
  uint8_t out, a, b, c;
  uint8_t extra_words; /* That follow it. */
  uint64_t constant;
} instruction;

ROW_FN const instruction *next_instruction(const instruction *at, instruction step) {
  const uint64_t words = step.opcode == DO_TEXT ? (step.constant + 7) / 8 : step.extra_words;
  return (const instruction *)((const uint64_t *)(at + 1) + words);
}

ROW_FN int slot_number(int slot) { return slot & (WIDE_SLOT - 1); }

/* A bit for each row. Truth means nothing where a row is null, nor null where it has failed. */
typedef struct row_states {
  uint64_t null, failed, truth;
} row_states;

ROW_FN row_states states_of(uint64_t null, uint64_t failed, uint64_t truth) {
  const row_states states = {null, failed, truth};
  return states;
}

ROW_FN row_states constant_states(int option) {
  return states_of(option & CONSTANT_NULL ? ~0ULL : 0, 0, option & CONSTANT_TRUE ? ~0ULL : 0);
}

/* The rows that take the value of `a`. */
ROW_FN uint64_t rows_choosing_first(int rule, row_states a, row_states b, row_states c) {
  if (rule == RULE_COALESCE) return ~a.null | a.failed;
  if (rule == RULE_EXTREME) return b.null | (~a.null & c.truth);
  return rule >= RULE_IF_ELSE ? c.truth & ~c.null : ~0ULL;
}

/* For the rules of operators, which come first. */
ROW_FN row_states flagged_states(int rule, row_states a, row_states b, uint64_t flags) {
  const uint64_t null = a.null | b.null, failed = a.failed | b.failed;
  if (rule <= RULE_CLEAN) return states_of(null, failed, a.truth);
  if (rule == RULE_CHECKED) return states_of(null, failed | (flags & ~null), 0);
  if (rule == RULE_NULLING) return states_of(null | flags, failed, 0);
  return states_of(rule == RULE_TEST ? null : 0, failed, flags & ~null);
}

ROW_FN row_states combined_states(int rule, row_states a, row_states b, row_states c) {
  const uint64_t null = a.null | b.null, failed = a.failed | b.failed;
  switch (rule) {
  case RULE_PLAIN: return flagged_states(rule, a, b, 0);
  case RULE_NOT: return states_of(a.null, a.failed, ~a.truth);
  case RULE_XOR: return states_of(null, failed, a.truth ^ b.truth);
  case RULE_IS_NULL: return states_of(0, a.failed, a.null);
  case RULE_TRY: return states_of(a.null | a.failed, 0, a.truth);
  case RULE_GUARD: return states_of(a.null, failed, a.truth);
  case RULE_AND:
  case RULE_OR: {
    const uint64_t flip = rule == RULE_AND ? ~0ULL : 0;
    const uint64_t decided =
        ((a.truth ^ flip) & ~a.null & ~a.failed) | ((b.truth ^ flip) & ~b.null & ~b.failed);
    return states_of(null & ~decided, failed & ~decided, decided ^ flip);
  }
  default: {
    const uint64_t first = rows_choosing_first(rule, a, b, c);
    return states_of((a.null & first) | (b.null & ~first) | (rule == RULE_BY_TRUTH ? c.null : 0),
                     (a.failed & first) | (b.failed & ~first) | c.failed,
                     (a.truth & first) | (b.truth & ~first));
  }
  }
}

/* ---- Loading ---- */

/* The layout of a view that is read only for its nulls. */
#define ONLY_NULLS PHYSICAL_STRUCT
/* That of strings which are read as words, to be tested for equality with a short one. */
#define TEXT_AS_WORD PHYSICAL_LIST

enum { SHORT_TEXT_BYTES = 7 };

/* The first bytes, and the size. Only a short string has a word of its own. */
ROW_FN uint64_t text_word(byte_span text) {
  const int size = (int)min_i64(text.size, SHORT_TEXT_BYTES + 1);
  const uint64_t bytes = load_bytes(text.data, (int)min_i64(size, SHORT_TEXT_BYTES), text.limit);
  return bytes | (uint64_t)size << 8 * SHORT_TEXT_BYTES;
}

/* A string as a wide value. Beside its size is how far a load may read past it, up to 31 bytes. */
ROW_FN int128 text_value(byte_span text) {
  const uint64_t room = (uint64_t)min_i64(text.limit - text.data - text.size, 31);
  return (int128)((uint128)((uint64_t)text.size << 5 | room) << 64 | (uintptr_t)text.data);
}

ROW_FN byte_span text_of_value(int128 value) {
  const uint64_t high = (uint64_t)((uint128)value >> 64);
  byte_span text;
  text.data = (const uint8_t *)(uintptr_t)value; /* NOLINT(performance-no-int-to-ptr) */
  text.size = (int64_t)(high >> 5);
  text.limit = text.data + text.size + (high & 31);
  return text;
}

/* What DO_CONSTANT or DO_TEXT gives. */
ROW_FN int128 constant_value(const instruction *at) {
  const uint8_t *bytes = (const uint8_t *)(at + 1);
  const int64_t size = (int64_t)at->constant;
  if (at->opcode == DO_TEXT) {
    const byte_span text = {bytes, size, bytes + round_up(size, 8)};
    return text_value(text);
  }
  return (int128)((uint128)(at->extra_words ? *(const uint64_t *)bytes : 0) << 64 | at->constant);
}

ROW_FN int128 loaded_value(const column_view *view, int64_t row) {
  if (view->physical == TEXT_AS_WORD) return text_word(view_bytes(view, row));
  return view->physical == PHYSICAL_BYTES ? text_value(view_bytes(view, row))
                                          : view_wide(view, row);
}

/* The states of 64 rows from `first`. Those from `end` on are null. */
ROW_FN row_states loaded_states(const column_view *view, int64_t first, int64_t end) {
  const int64_t from = view->offset + first, to = view->offset + end;
  return states_of(
      ~load_bits(view->validity, from, to), 0,
      view->physical == PHYSICAL_BIT ? load_bits((const uint8_t *)view->values, from, to) : 0);
}

/* One row's states, as the option of a constant. */
ROW_FN int states_option(const column_view *view, int64_t row) {
  return (view_valid(view, row) ? 0 : CONSTANT_NULL) |
         (view->physical == PHYSICAL_BIT && view_word(view, row) ? CONSTANT_TRUE : 0);
}

/* Expands CASE(layout) for each layout that a load has a loop of its own for. */
/* clang-format off */
#define LOADED_LAYOUTS(CASE) \
  CASE(PHYSICAL_I8) CASE(PHYSICAL_I16) CASE(PHYSICAL_I32) CASE(PHYSICAL_I64) CASE(PHYSICAL_U8) \
  CASE(PHYSICAL_U16) CASE(PHYSICAL_U32) CASE(PHYSICAL_U64) CASE(PHYSICAL_F32) CASE(PHYSICAL_F64) \
  CASE(PHYSICAL_I128) CASE(PHYSICAL_BYTES) CASE(TEXT_AS_WORD)
/* clang-format on */

#endif
