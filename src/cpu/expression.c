/* Runs programs: their loads, choices and stores. */
#include "cpu/expression.h"

#include "cpu/stream.h"
#include "expression_backend.h"

/* NOLINTBEGIN(clang-analyzer-core.*): a program writes a slot before it reads it. */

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

/* A batch's part of a bitmap. Its last word is padded with zeros before the flip. */
ROW_FN void read_bits(const machine *m, const uint8_t *bits, int64_t offset, uint64_t flip,
                      uint64_t *out) {
  const int64_t first = offset + m->first;
  if (first % 8 == 0 && m->rows == BATCH)
    EACH_LANE(w, BATCH_WORDS) out[w] = load_host_word(bits + first / 8 + 8 * w) ^ flip;
  else if (first % 8 == 0 && m->rows % 64 == 0)
    EACH_LANE(w, m->words) out[w] = load_host_word(bits + first / 8 + 8 * w) ^ flip;
  else
    EACH_LANE(w, m->words) out[w] = load_bits(bits, first + 64 * w, first + m->rows) ^ flip;
}

CPU_CLONES static void load(machine *m, const instruction *at) {
  const column_view view = *(const column_view *)(at + 1);
  slot_states *states = &m->states[slot_number(at->out)];
  EACH_LANE(w, BATCH_WORDS) {
    states->null[w] = ~m->inside[w];
    states->failed[w] = 0;
  }
  if (view.validity) read_bits(m, view.validity, view.offset, ~0ULL, states->null);
  if (view.physical == PHYSICAL_BIT) read_bits(m, view.values, view.offset, 0, states->truth);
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

ROW_FN bool is_streamed(const program_job *job) {
  return job->rows * physical_width(job->physical) >= STREAMED_BYTES;
}

ROW_FN void store_values(machine *m, const program_job *job) {
  const int64_t width = physical_width(job->physical), rows = m->rows;
  const uint64_t *low = m->values[0];
  char *to = (char *)job->values + m->first * width;
  const bool streams = is_streamed(job);
  _Alignas(CACHE_LINE) uint64_t staged[2 * BATCH];
  void *packed = streams ? (void *)staged : to;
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
  } else if (!streams && to != (const char *)low) {
    memcpy(to, low, (size_t)rows * 8);
  }
  if (streams) stream_bytes(to, width == 8 ? low : packed, (size_t)(rows * width));
}

ROW_FN void store_bits(const machine *m, void *bitmap, const uint64_t *words) {
  if (m->words == BATCH_WORDS)
    memcpy((char *)bitmap + m->first / 8, words, BATCH / 8);
  else
    memcpy((char *)bitmap + m->first / 8, words, (size_t)m->words * 8);
}

/* Gives the number of nulls. */
ROW_FN int64_t store_states(const machine *m, const program_job *job) {
  int64_t nulls = 0;
  uint64_t valid[BATCH_WORDS], truth[BATCH_WORDS], failed = 0;
  EACH_LANE(w, BATCH_WORDS) {
    const row_states states = states_at(m, 0, w);
    const uint64_t inside = m->inside[w];
    valid[w] = ~states.null & inside;
    truth[w] = states.truth & valid[w];
    failed |= states.failed & inside;
  }
  for (int64_t w = 0; failed; w++) {
    if (!m->states[0].failed[w]) continue;
    cpu_note_first(job->fault, m->first + 64 * w + trailing_zeros(m->states[0].failed[w]));
    break;
  }
  if (job->physical == PHYSICAL_BIT) store_bits(m, job->values, truth);
  if (!job->validity) return 0;
  store_bits(m, job->validity, valid);
  for (int w = 0; w < BATCH_WORDS; w++) nulls -= count_ones(valid[w]);
  return nulls + m->rows;
}

/* NOLINTEND(clang-analyzer-core.*) */

/* ---- Programs ---- */

ROW_FN void run_instruction(machine *m, const instruction *at) {
  const instruction step = *at;
  if (step.opcode > DO_CHOOSE) {
    cpu_run_operator(m, at);
  } else if (step.opcode == DO_LOAD) {
    load(m, at);
  } else if (step.opcode == DO_GATHER) {
    gather(m, at);
  } else if (step.opcode == DO_CONSTANT || step.opcode == DO_TEXT) {
    broadcast(m, step.out, constant_value(at), step.option);
  } else if (step.opcode == DO_ROW) {
    broadcast(m, step.out, m->first, 0);
    EACH_LANE(i, BATCH) result_place(m, step.out)[i] += (uint64_t)i;
  } else {
    if (step.opcode == DO_CHOOSE) choose(m, at);
    EACH_LANE(w, BATCH_WORDS)
    set_states(m, step.out, w,
               combined_states(step.rule, states_at(m, step.a, w), states_at(m, step.b, w),
                               states_at(m, step.c, w)));
  }
}

/* Whole words of rows are read and written in place, so the last few rows get a batch of their own.
 */
ROW_FN void begin_batch(machine *m, const program_job *job, int64_t end) {
  m->rows = min_i64(BATCH, end - m->first);
  if (m->rows > 64 && !job->only_states) m->rows -= m->rows % 64;
  m->words = (int)ceil_div(m->rows, 64);
  const int64_t whole = m->rows / 64;
  const uint64_t rest = ~(~0ULL << m->rows % 64);
  EACH_LANE(w, BATCH_WORDS)
  m->inside[w] = -(uint64_t)(w < whole) | (rest & -(uint64_t)(w == whole));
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
  m.immediate_count = 0;
  const bool stores_words = physical_width(job->physical) == 8 && !is_streamed(job);
  int64_t nulls = 0;
  for (m.first = tile.begin; m.first < tile.end; m.first += m.rows) {
    begin_batch(&m, job, tile.end);
    for (const instruction *at = (const instruction *)code; at < end;
         at = next_instruction(at, *at)) {
      const bool direct = stores_words && m.rows % 64 == 0 && next_instruction(at, *at) == end;
      m.result = direct ? (uint64_t *)job->values + m.first : m.places[0];
      run_instruction(&m, at);
    }
    if (job->physical != PHYSICAL_BIT) store_values(&m, job);
    nulls += store_states(&m, job);
  }
  if (is_streamed(job)) stream_finish();
  /* An atomic would wait for all the stores before it. */
  if (job->null_count && tile.end - tile.begin == job->rows)
    *job->null_count = nulls;
  else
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
