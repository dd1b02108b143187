/* The loops of the bytecode's operators. */
#include "cpu/expression.h"
#include "row/expression/operators.h"

ROW_FN void word_loop(int code, bool stores, int option, planes p, int words, uint64_t *flags) {
  for (int64_t w = 0; w < words; w++) {
    uint64_t set = 0;
    EACH_LANE(i, 64) {
      uint64_t value = 0;
      set |= bit_if(apply_to_words(code, option, p.a[64 * w + i], p.b[64 * w + i], &value), i);
      if (stores) p.out[64 * w + i] = value;
    }
    flags[w] = set;
  }
}

CPU_CLONES static void run_on_words(machine *m, const instruction *at) {
  const instruction step = *at;
  const planes p = planes_of(m, at, false);
  uint64_t flags[BATCH_WORDS] = {0};
  switch (step.opcode) {
#define OPERATOR_CASE(name)                                      \
  case DO_##name:                                                \
    word_loop(DO_##name, true, step.option, p, m->words, flags); \
    break;
#define TEST_CASE(name) \
  case DO_##name: word_loop(DO_##name, false, step.option, p, m->words, flags); break;
    WORD_OPERATORS(OPERATOR_CASE)
    WORD_TESTS(TEST_CASE)
  default: break;
  }
  set_flagged_states(m, step, flags);
}

ROW_FN bool apply_to_row(int code, const instruction *at, int option, const planes *p, int64_t i) {
  int128 value = 0;
  const bool flag =
      apply_to_wide(code, option, (const cast_rule *)(at + 1), joined(p->a[i], p->a_high[i]),
                    joined(p->b[i], p->b_high[i]), &value);
  if (code != DO_WIDE_ORDER && code < DO_MIXED_ORDER) put_wide(p, i, value);
  return flag;
}

ROW_FN void wide_loop(int code, const machine *m, const instruction *at, planes p,
                      uint64_t *flags) {
  const instruction step = *at;
  for (int64_t w = 0; w < m->words; w++) {
    uint64_t set = 0, live = ~(states_at(m, step.a, w).null | states_at(m, step.b, w).null);
    for (int64_t i = 63; code < DO_DIVIDE && i >= 0; i--)
      set = 2 * set + apply_to_row(code, at, step.option, &p, 64 * w + i);
    for (; code >= DO_DIVIDE && live; live &= live - 1)
      set |= live & -live &
             -(uint64_t)apply_to_row(code, at, step.option, &p, 64 * w + trailing_zeros(live));
    flags[w] = set;
  }
}

/* Products of small values are most of decimal arithmetic, and a vector can make them. */
ROW_FN bool multiplied_as_words(const machine *m, planes p) {
  const int count = 64 * m->words;
  uint64_t large = 0;
  EACH_LANE(i, count) {
    uint64_t product = 0;
    large |= apply_to_words(DO_MULTIPLY, 0, p.a[i], p.b[i], &product) |
             (p.a_high[i] + (p.a[i] >> 63)) | (p.b_high[i] + (p.b[i] >> 63));
  }
  if (large) return false;
  EACH_LANE(i, count) {
    p.out[i] = p.a[i] * p.b[i];
    p.out_high[i] = (uint64_t)((int64_t)p.out[i] >> 63);
  }
  return true;
}

/* The same goes for checking them against a limit that no word passes. */
ROW_FN bool fits_as_words(const machine *m, instruction step, planes p) {
  const int count = 64 * m->words;
  if (step.option == LEAST_IS_ZERO || joined(p.b[0], p.b_high[0]) <= INT64_MAX) return false;
  uint64_t large = p.out != p.a;
  EACH_LANE(i, count) large |= p.a_high[i] + (p.a[i] >> 63);
  return !large;
}

/* Nearly all integers are small enough for a vector of doubles to divide them. */
ROW_FN bool divided_as_doubles(const machine *m, instruction step, planes p) {
  const int count = 64 * m->words;
  uint64_t large = (step.a | step.b) & WIDE_SLOT;
  EACH_LANE(i, count) large |= (uint64_t)!divides_as_double(p.a[i]) | !divides_as_double(p.b[i]);
  if (large || (step.option != ROUND_DOWN && step.option != ROUND_TO_ZERO)) return false;
  EACH_LANE(i, count) {
    p.out[i] = divide_as_doubles(step.opcode, step.option, (int64_t)p.a[i], (int64_t)p.b[i]);
    p.out_high[i] = (uint64_t)((int64_t)p.out[i] >> 63);
  }
  return true;
}

CPU_CLONES static void run_on_wide(machine *m, const instruction *at) {
  const planes p = planes_of(m, at, true);
  uint64_t flags[BATCH_WORDS] = {0};
  const int code = at->opcode;
  const bool done = code == DO_WIDE_MULTIPLY ? multiplied_as_words(m, p)
                    : code == DO_WIDE_FIT
                        ? fits_as_words(m, *at, p)
                        : (code == DO_DIVIDE || code == DO_REST) && divided_as_doubles(m, *at, p);
  switch (done ? DO_STATES : code) {
#define WIDE_CASE(name) \
  case DO_##name: wide_loop(DO_##name, m, at, p, flags); break;
    WIDE_OPERATORS(WIDE_CASE)
    LONG_OPERATORS(WIDE_CASE)
  default: break;
  }
  set_flagged_states(m, *at, flags);
}

void cpu_run_operator(machine *m, const instruction *at) {
  if (at->opcode < DO_WIDE_ADD)
    run_on_words(m, at);
  else
    run_on_wide(m, at);
}
