/* The state of the CPU's interpreter, which runs a program on a batch of rows at a time. The slots
 * of a batch stay in the L1 cache, each instruction is one vector loop, and a column of words is
 * read in place. */
#ifndef CLN_CPU_EXPRESSION_H
#define CLN_CPU_EXPRESSION_H

#include "cpu/parallel.h"
#include "row/expression/program.h"

enum { BATCH_WORDS = 8, BATCH = 64 * BATCH_WORDS };

/* After the program's slots come places for immediates, and for each operand's high words. */
enum { IMMEDIATES = 4 };
enum { IMMEDIATE_PLACE = MAX_SLOTS, A_HIGH_PLACE = MAX_SLOTS + IMMEDIATES, B_HIGH_PLACE, PLACES };

typedef struct slot_states {
  uint64_t null[BATCH_WORDS], failed[BATCH_WORDS], truth[BATCH_WORDS];
} slot_states;

typedef struct machine {
  _Alignas(CACHE_LINE) uint64_t places[PLACES][BATCH];
  slot_states states[IMMEDIATE + 1];
  uint64_t inside[BATCH_WORDS];      /* A bit for each of the batch's rows. */
  const uint64_t *values[MAX_SLOTS]; /* A slot's own place, or a column. */
  uint64_t immediates[IMMEDIATES];   /* What their places hold, from batch to batch. */
  int immediate_count;
  int64_t first, rows;
  uint64_t *result; /* The place of slot 0, which for the last instruction may be the column. */
  int words; /* Loops cover whole words of rows. Those past the end hold zeros or are null. */
} machine;

/* A result may replace an operand, row for row. */
#ifdef __clang__
#define ROWS_ARE_INDEPENDENT
#else
#define ROWS_ARE_INDEPENDENT _Pragma("GCC ivdep")
#endif
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared. */
#define EACH_LANE(i, count) ROWS_ARE_INDEPENDENT for (int64_t i = 0; i < (count); i++)

/* NOLINTBEGIN(clang-analyzer-core.*): a program writes a slot before it reads it. */

ROW_FN row_states states_at(const machine *m, int slot, int64_t word) {
  const slot_states *states = &m->states[slot_number(slot)];
  return states_of(states->null[word], states->failed[word], states->truth[word]);
}

ROW_FN void set_states(machine *m, int slot, int64_t word, row_states value) {
  slot_states *states = &m->states[slot_number(slot)];
  states->null[word] = value.null;
  states->failed[word] = value.failed;
  states->truth[word] = value.truth;
}

ROW_FN uint64_t *filled(const machine *m, uint64_t *place, uint64_t value) {
  const int count = 64 * m->words;
  EACH_LANE(i, count) place[i] = value;
  return place;
}

/* Operands must be found before this is called. */
ROW_FN uint64_t *result_place(machine *m, int slot) {
  uint64_t *place = slot ? m->places[slot] : m->result;
  m->values[slot] = place;
  return place;
}

ROW_FN const uint64_t *low_words(machine *m, const instruction *step, int slot) {
  if (slot != IMMEDIATE) return m->values[slot_number(slot)];
  for (int i = 0; i < m->immediate_count; i++)
    if (m->immediates[i] == step->constant) return m->places[IMMEDIATE_PLACE + i];
  m->immediate_count += m->immediate_count < IMMEDIATES;
  m->immediates[m->immediate_count - 1] = step->constant;
  return filled(m, m->places[IMMEDIATE_PLACE + m->immediate_count - 1], step->constant);
}

ROW_FN const uint64_t *high_words(machine *m, int slot, const uint64_t *low, int place) {
  if (slot & WIDE_SLOT) return m->values[slot_number(slot) + 1];
  const int count = 64 * m->words;
  uint64_t *high = m->places[place];
  EACH_LANE(i, count) high[i] = (uint64_t)((int64_t)low[i] >> 63);
  return high;
}

/* The words of an instruction's operands and result. */
typedef struct planes {
  const uint64_t *a, *b, *a_high, *b_high;
  uint64_t *out, *out_high;
} planes;

ROW_FN planes planes_of(machine *m, const instruction *step, bool wide) {
  planes p = {.a = low_words(m, step, step->a), .b = low_words(m, step, step->b)};
  const int out = slot_number(step->out);
  if (wide) {
    p.a_high = high_words(m, step->a, p.a, A_HIGH_PLACE);
    p.b_high = high_words(m, step->b, p.b, B_HIGH_PLACE);
    p.out_high = step->out & WIDE_SLOT ? result_place(m, out + 1) : m->places[A_HIGH_PLACE];
  }
  p.out = result_place(m, out);
  return p;
}

ROW_FN int128 joined(uint64_t low, uint64_t high) { return (int128)((uint128)high << 64 | low); }

ROW_FN void put_wide(const planes *p, int64_t row, int128 value) {
  p->out[row] = (uint64_t)value;
  p->out_high[row] = (uint64_t)((uint128)value >> 64);
}

ROW_FN void set_flagged_states(machine *m, instruction step, const uint64_t *flags) {
  EACH_LANE(w, BATCH_WORDS)
  set_states(m, step.out, w,
             flagged_states(step.rule, states_at(m, step.a, w), states_at(m, step.b, w), flags[w]));
}

/* NOLINTEND(clang-analyzer-core.*) */

/* Runs an instruction whose opcode comes after DO_CHOOSE. */
void cpu_run_operator(machine *m, const instruction *at);

#endif
