/* Interprets programs a batch of rows at a time. The slots of a batch stay in the L1 cache, each
 * instruction is one vector loop, and a column of words is read in place. */
#include "cpu/stream.h"
#include "expression_backend.h"
#include "row/expression/operators.h"

enum { BATCH_WORDS = 8, BATCH = 64 * BATCH_WORDS };

/* After the program's slots come places for an immediate, and for each operand's high words. */
enum { IMMEDIATE_PLACE = MAX_SLOTS, A_HIGH_PLACE, B_HIGH_PLACE, PLACES };

typedef struct slot_states {
  uint64_t null[BATCH_WORDS], failed[BATCH_WORDS], truth[BATCH_WORDS];
} slot_states;

typedef struct machine {
  _Alignas(CACHE_LINE) uint64_t places[PLACES][BATCH];
  slot_states states[IMMEDIATE + 1];
  const uint64_t *values[MAX_SLOTS]; /* A slot's own place, or a column. */
  int64_t first, rows;
  int words; /* Loops cover whole words of rows. Those past the end hold zeros or are null. */
} machine;

/* A result may replace an operand, row for row. */
#define EACH_LANE(i, count) _Pragma("GCC ivdep") for (int64_t i = 0; i < (count); i++)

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
  m->values[slot] = m->places[slot];
  return m->places[slot];
}

ROW_FN const uint64_t *low_words(machine *m, const instruction *step, int slot) {
  return slot == IMMEDIATE ? filled(m, m->places[IMMEDIATE_PLACE], step->constant)
                           : m->values[slot_number(slot)];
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

/* ---- Operators ---- */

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
  EACH_LANE(i, count) large |= !divides_as_double(p.a[i]) | !divides_as_double(p.b[i]);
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

ROW_FN void choose(machine *m, const instruction *at) {
  const instruction step = *at;
  const bool wide = step.out & WIDE_SLOT;
  const planes p = planes_of(m, at, wide);
  for (int64_t w = 0; w < m->words; w++) {
    const uint64_t first = rows_choosing_first(step.rule, states_at(m, step.a, w),
                                               states_at(m, step.b, w), states_at(m, step.c, w));
    EACH_LANE(lane, 64) {
      const int64_t i = 64 * w + lane;
      const uint64_t mask = -has_bit(first, lane), low = (p.a[i] & mask) | (p.b[i] & ~mask);
      if (wide) p.out_high[i] = (p.a_high[i] & mask) | (p.b_high[i] & ~mask);
      p.out[i] = low;
    }
  }
}

/* ---- Loading and storing ---- */

ROW_FN void load_as(int physical, machine *m, int slot, column_view view) {
  const int64_t first = m->first, rows = m->rows, padding = 64 * m->words - rows;
  view.physical = (uint8_t)physical;
  if ((physical == PHYSICAL_I64 || physical == PHYSICAL_F64) && !padding) {
    m->values[slot] = (const uint64_t *)view.values + view.offset + first;
    return;
  }
  uint64_t *low = result_place(m, slot_number(slot));
  uint64_t *high = slot & WIDE_SLOT ? result_place(m, slot_number(slot) + 1) : NULL;
  if (physical == PHYSICAL_I128) {
    const uint64_t *halves = (const uint64_t *)view.values + 2 * (view.offset + first);
    EACH_LANE(i, rows) low[i] = halves[2 * i];
    if (high) EACH_LANE(i, rows) high[i] = halves[2 * i + 1];
  } else if (physical == PHYSICAL_BYTES || physical == PHYSICAL_U64) {
    const planes p = {.out = low, .out_high = high};
    EACH_LANE(i, rows) put_wide(&p, i, loaded_value(&view, first + i));
  } else {
    EACH_LANE(i, rows) low[i] = (uint64_t)loaded_value(&view, first + i);
  }
  if (padding) memset(low + rows, 0, (size_t)padding * 8);
}

CPU_CLONES static void load(machine *m, const instruction *at) {
  const column_view view = *(const column_view *)(at + 1);
  const bool plain = !view.validity && view.physical != PHYSICAL_BIT && m->rows == BATCH;
  if (plain) m->states[slot_number(at->out)] = (slot_states){0};
  for (int64_t w = 0; !plain && w < m->words; w++)
    set_states(m, at->out, w, loaded_states(&view, m->first + 64 * w, m->first + m->rows));
  switch (view.physical) {
#define LOAD_CASE(layout) \
  case layout: load_as(layout, m, at->out, view); break;
    LOADED_LAYOUTS(LOAD_CASE)
  default: break;
  }
}

ROW_FN void gather_as(int physical, machine *m, const instruction *at, column_view view) {
  const planes p = planes_of(m, at, true);
  view.physical = (uint8_t)physical;
  for (int64_t w = 0; w < m->words; w++) {
    row_states states = states_at(m, at->a, w);
    states.truth = 0;
    for (uint64_t live = ~states.null; live; live &= live - 1) {
      const int64_t i = 64 * w + trailing_zeros(live), row = (int64_t)p.a[i];
      const int128 value = loaded_value(&view, row);
      states.null |= live & -live & -(uint64_t)!view_valid(&view, row);
      if (physical == PHYSICAL_BIT)
        states.truth |= live & -live & -(uint64_t)value;
      else
        put_wide(&p, i, value);
    }
    set_states(m, at->out, w, states);
  }
}

ROW_FN void broadcast(machine *m, int slot, int128 value, int option) {
  filled(m, result_place(m, slot_number(slot)), (uint64_t)value);
  if (slot & WIDE_SLOT)
    filled(m, result_place(m, slot_number(slot) + 1), (uint64_t)((uint128)value >> 64));
  EACH_LANE(w, BATCH_WORDS) set_states(m, slot, w, constant_states(option));
}

CPU_CLONES static void gather(machine *m, const instruction *at) {
  const column_view view = *(const column_view *)(at + 1);
  if (at->a == IMMEDIATE) {
    const int64_t row = (int64_t)at->constant;
    broadcast(m, at->out, loaded_value(&view, row), states_option(&view, row));
  } else if (view.physical == PHYSICAL_BIT) {
    gather_as(PHYSICAL_BIT, m, at, view);
  } else {
    gather_as(view.physical, m, at, view);
  }
}

ROW_FN void narrow_as(int physical, void *to, const uint64_t *low, int64_t rows) {
  EACH_LANE(i, rows) store_word(to, physical, i, low[i]);
}

ROW_FN void store_values(machine *m, const program_job *job) {
  const int64_t width = physical_width(job->physical), rows = m->rows;
  const uint64_t *low = m->values[0];
  char *to = (char *)job->values + m->first * width;
  const bool streams = job->rows * width >= STREAMED_BYTES;
  /* The immediate's place and the next are free, and hold a batch of any width. */
  void *packed = streams ? (void *)((char *)m->places + sizeof m->places[0] * IMMEDIATE_PLACE) : to;
  if (width == 16) {
    const uint64_t *high = high_words(m, job->wide ? WIDE_SLOT : 0, low, B_HIGH_PLACE);
    EACH_LANE(i, rows) {
      ((uint64_t *)packed)[2 * i] = low[i];
      ((uint64_t *)packed)[2 * i + 1] = high[i];
    }
  } else if (job->physical == PHYSICAL_F32) {
    narrow_as(PHYSICAL_F32, packed, low, rows);
  } else if (width == 4) {
    narrow_as(PHYSICAL_I32, packed, low, rows);
  } else if (width == 2) {
    narrow_as(PHYSICAL_I16, packed, low, rows);
  } else if (width == 1) {
    narrow_as(PHYSICAL_I8, packed, low, rows);
  } else if (!streams) {
    memcpy(to, low, (size_t)rows * 8);
  }
  if (streams) stream_bytes(to, width == 8 ? low : packed, (size_t)(rows * width));
}

/* Gives the number of nulls. */
ROW_FN int64_t store_states(const machine *m, const program_job *job) {
  int64_t nulls = 0;
  if (job->physical != PHYSICAL_BIT && !job->validity && !job->fault) return 0;
  for (int64_t w = 0; w < m->words; w++) {
    const row_states states = states_at(m, 0, w);
    const uint64_t inside = low_bits((int)min_i64(64, m->rows - 64 * w));
    const int64_t word = m->first / 64 + w;
    if (job->physical == PHYSICAL_BIT)
      ((uint64_t *)job->values)[word] = states.truth & ~states.null & inside;
    if (job->validity) ((uint64_t *)job->validity)[word] = ~states.null & inside;
    nulls += count_ones(states.null & inside);
    if (states.failed & inside)
      cpu_note_first(job->fault, 64 * word + trailing_zeros(states.failed));
  }
  return nulls;
}

/* ---- Programs ---- */

ROW_FN void run_instruction(machine *m, const instruction *at) {
  const instruction step = *at;
  if (step.opcode >= DO_WIDE_ADD) {
    run_on_wide(m, at);
  } else if (step.opcode > DO_CHOOSE) {
    run_on_words(m, at);
  } else if (step.opcode == DO_LOAD) {
    load(m, at);
  } else if (step.opcode == DO_GATHER) {
    gather(m, at);
  } else if (step.opcode == DO_CONSTANT || step.opcode == DO_TEXT) {
    broadcast(m, step.out, constant_value(at), step.option);
  } else if (step.opcode == DO_ROW) {
    broadcast(m, step.out, m->first, 0);
    EACH_LANE(i, BATCH) m->places[step.out][i] += (uint64_t)i;
  } else {
    if (step.opcode == DO_CHOOSE) choose(m, at);
    EACH_LANE(w, BATCH_WORDS)
    set_states(m, step.out, w,
               combined_states(step.rule, states_at(m, step.a, w), states_at(m, step.b, w),
                               states_at(m, step.c, w)));
  }
}

typedef struct programs {
  const uint64_t *code;
  const program_job *jobs;
} programs;

CPU_CLONES static void run_tile(const void *shared, cpu_tile tile) {
  const programs *all = shared;
  const program_job *job = &all->jobs[tile.job];
  const uint64_t *code = all->code + job->first_word;
  const instruction *end = (const instruction *)(code + job->words);
  machine m;
  memset(m.states, 0, job->slots * sizeof m.states[0]);
  m.states[IMMEDIATE] = (slot_states){0};
  for (int slot = 0; slot < job->slots; slot++) m.values[slot] = m.places[slot];
  int64_t nulls = 0;
  for (m.first = tile.begin; m.first < tile.end; m.first += BATCH) {
    m.rows = min_i64(BATCH, tile.end - m.first);
    m.words = (int)ceil_div(m.rows, 64);
    for (const instruction *at = (const instruction *)code; at < end;
         at = next_instruction(at, *at))
      run_instruction(&m, at);
    if (job->physical != PHYSICAL_BIT) store_values(&m, job);
    nulls += store_states(&m, job);
  }
  stream_finish();
  cpu_add(job->null_count, nulls);
}

static cln_status run(call_scope *call, const uint64_t *code, int64_t words,
                      const program_job *jobs, int64_t count) {
  (void)words;
  call_count_launch(call);
  for (int64_t i = 0; i < count; i++)
    if (jobs[i].fault) *jobs[i].fault = -1;
  return cpu_for_jobs(call, &jobs->rows, sizeof *jobs, count, cpu_tile_size(call, TILE_ROWS),
                      run_tile, &(programs){code, jobs});
}

const expression_backend cpu_expression_backend = {run};
