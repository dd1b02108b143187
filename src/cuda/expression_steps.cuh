/* One instruction on one warp's tile. A lane has ITEMS rows, a warp apart, so decoding is paid once
 * for them all: the interpreter is otherwise bound by integer instructions, not by memory. Slots
 * are in shared memory, and a lane reads only what it wrote. */
#ifndef CLN_CUDA_EXPRESSION_STEPS_CUH
#define CLN_CUDA_EXPRESSION_STEPS_CUH

#include "cuda/launch.cuh"
#include "expression_backend.h"
#include "row/expression/operators.h"

constexpr int ITEMS = 8, PAIRS = ITEMS / 2, TILE = ITEMS * WARP;
/* A slot has each pair of items side by side, then a word of states for each lane. */
constexpr int PAIR_BYTES = WARP * 16, SLOT_BYTES = PAIRS * PAIR_BYTES + WARP * 4;

extern __shared__ __align__(16) char shared_memory[];

/* Where slot 0 has this lane's part. */
struct lane_slots {
  unsigned words, states;
};

struct lane_tile {
  lane_slots slots;
  int64_t row;     /* Of item 0. */
  unsigned inside; /* The items that are rows of the job. */
};

DEVICE_FN lane_slots slots_of_lane(unsigned start, int slots) {
  start += threadIdx.x / WARP * slots * SLOT_BYTES;
  return {start + lane_id() * 16, start + PAIRS * PAIR_BYTES + lane_id() * 4};
}

DEVICE_FN ulonglong2 &pair_in(lane_slots slots, int slot, int pair) {
  return *(ulonglong2 *)(shared_memory + (slots.words + slot_number(slot) * SLOT_BYTES) +
                         pair * PAIR_BYTES);
}

/* A byte each of null, failed and true items. */
DEVICE_FN unsigned &states_in(lane_slots slots, int slot) {
  return *(unsigned *)(shared_memory + (slots.states + slot_number(slot) * SLOT_BYTES));
}

DEVICE_FN row_states unpacked(unsigned states) {
  return states_of(states, states >> 8, states >> 16);
}

DEVICE_FN unsigned packed(row_states states) {
  return __byte_perm(__byte_perm((unsigned)states.null, (unsigned)states.failed, 0x40),
                     (unsigned)states.truth, 0x410);
}

DEVICE_FN row_states operand_states(lane_slots slots, int slot) {
  return unpacked(slot == IMMEDIATE ? 0 : states_in(slots, slot));
}

DEVICE_FN void read_words(lane_slots slots, int slot, uint64_t constant, uint64_t *words) {
  if (slot == IMMEDIATE) {
    EACH(k, ITEMS) words[k] = constant;
    return;
  }
  EACH(pair, PAIRS) {
    const ulonglong2 both = pair_in(slots, slot, pair);
    words[2 * pair] = both.x;
    words[2 * pair + 1] = both.y;
  }
}

DEVICE_FN void write_words(lane_slots slots, int slot, const uint64_t *words) {
  EACH(pair, PAIRS) pair_in(slots, slot, pair) = {words[2 * pair], words[2 * pair + 1]};
}

struct wide_pair {
  int128 items[2];
};

DEVICE_FN wide_pair read_wide(lane_slots slots, int slot, uint64_t constant, int pair) {
  ulonglong2 low = {constant, constant};
  if (slot != IMMEDIATE) low = pair_in(slots, slot, pair);
  ulonglong2 high = {(uint64_t)((int64_t)low.x >> 63), (uint64_t)((int64_t)low.y >> 63)};
  if (slot & WIDE_SLOT) high = (&pair_in(slots, slot, pair))[SLOT_BYTES / 16];
  return {{(int128)((uint128)high.x << 64 | low.x), (int128)((uint128)high.y << 64 | low.y)}};
}

DEVICE_FN void write_wide(lane_slots slots, int slot, int pair, wide_pair value) {
  ulonglong2 *low = &pair_in(slots, slot, pair);
  *low = {(uint64_t)value.items[0], (uint64_t)value.items[1]};
  if (slot & WIDE_SLOT)
    low[SLOT_BYTES / 16] = {(uint64_t)(value.items[0] >> 64), (uint64_t)(value.items[1] >> 64)};
}

/* ---- Operators: each gives its flags ---- */

template <int CODE> DEVICE_FN unsigned apply_to_items(int option, uint64_t *a, const uint64_t *b) {
  unsigned flags = 0;
  EACH(k, ITEMS) if (apply_to_words(CODE, option, a[k], b[k], &a[k])) flags |= 1U << k;
  return flags;
}

#define WORD_CASE(name) \
  case DO_##name: flags = apply_to_items<DO_##name>(step.option, a, b); break;

/* The operators that most programs are made of need no states, and come first. */
DEVICE_FN bool ran_clean(lane_slots slots, const instruction &step, uint64_t *a,
                         const uint64_t *b) {
  [[maybe_unused]] unsigned flags = 0;
  switch (step.opcode) {
    WORD_CASE(ADD)
    WORD_CASE(SUBTRACT)
    WORD_CASE(MULTIPLY)
    WORD_CASE(FLOAT_ADD) WORD_CASE(FLOAT_SUBTRACT) WORD_CASE(FLOAT_MULTIPLY) default : return false;
  }
  write_words(slots, step.out, a);
  return true;
}

DEVICE_FN unsigned run_on_words(lane_slots slots, const instruction &step) {
  uint64_t a[ITEMS], b[ITEMS];
  unsigned flags = 0;
  read_words(slots, step.a, step.constant, a);
  read_words(slots, step.b, step.constant, b);
  if (step.rule <= RULE_CLEAN && ran_clean(slots, step, a, b)) return 0;
  switch (step.opcode) {
    WORD_OPERATORS(WORD_CASE)
    WORD_TESTS(WORD_CASE)
  default: __builtin_unreachable();
  }
  if (step.opcode < DO_EQUAL) write_words(slots, step.out, a);
  return flags;
}

template <int CODE>
DEVICE_FN unsigned run_on_wide(lane_slots slots, const instruction *at, const instruction &step,
                               unsigned live) {
  unsigned flags = 0;
#pragma unroll(CODE < DO_DIVIDE ? 2 : 1)
  for (int pair = 0; pair < PAIRS; pair++) {
    wide_pair a = read_wide(slots, step.a, step.constant, pair);
    const wide_pair b = read_wide(slots, step.b, step.constant, pair);
    EACH(i, 2) {
      const unsigned item = 1U << (2 * pair + i);
      if ((CODE < DO_DIVIDE || live & item) &&
          apply_to_wide(CODE, step.option, (const cast_rule *)(at + 1), a.items[i], b.items[i],
                        &a.items[i]))
        flags |= item;
    }
    write_wide(slots, step.out, pair, a);
  }
  return flags;
}

static __device__ __noinline__ unsigned run_long(const lane_tile t, const instruction *at) {
  const instruction step = *at;
  const unsigned live = t.inside & ~(unsigned)(operand_states(t.slots, step.a).null |
                                               operand_states(t.slots, step.b).null);
#define WIDE_CASE(name) \
  case DO_##name: return run_on_wide<DO_##name>(t.slots, at, step, live);
  switch (step.opcode) {
    LONG_OPERATORS(WIDE_CASE)
  default: __builtin_unreachable();
  }
}

template <bool LONG>
DEVICE_FN unsigned run_operator(const lane_tile &t, const instruction *at,
                                const instruction &step) {
  if (step.opcode < DO_WIDE_ADD) return run_on_words(t.slots, step);
  if (LONG && step.opcode >= DO_DIVIDE) return run_long(t, at);
  constexpr unsigned live = ~0U;
  switch (step.opcode) {
    WIDE_OPERATORS(WIDE_CASE)
  default: __builtin_unreachable();
  }
}

/* ---- Loading and storing ---- */

/* A whole tile, with all its loads in flight. */
template <int LAYOUT> DEVICE_FN void load_items(const lane_tile &t, int slot, column_view view) {
  view.physical = LAYOUT;
  view.offset += t.row;
  __builtin_assume(__isGlobal(view.values));
  if (LAYOUT == PHYSICAL_U64 || LAYOUT == PHYSICAL_BYTES ||
      (LAYOUT == PHYSICAL_I128 && slot & WIDE_SLOT)) {
#pragma unroll 2
    for (int pair = 0; pair < PAIRS; pair++)
      write_wide(
          t.slots, slot | WIDE_SLOT, pair,
          {{loaded_value(&view, 2 * pair * WARP), loaded_value(&view, (2 * pair + 1) * WARP)}});
  } else {
    uint64_t words[ITEMS];
    EACH(k, ITEMS) words[k] = (uint64_t)loaded_value(&view, k * WARP);
    write_words(t.slots, slot, words);
  }
}

/* A lane's bits have one place in bytes that are four apart. */
DEVICE_FN unsigned load_item_bits(const void *bitmap, int64_t first) {
  const uint8_t *bytes = (const uint8_t *)bitmap + (first >> 3);
  unsigned set = 0;
  EACH(half, 2) {
    unsigned four = 0;
    EACH(i, 4) four |= (unsigned)__ldg(bytes + 16 * half + 4 * i) << 8 * i;
    set |= (four >> (first & 7) & 0x01010101) * 0x01020408 >> 24 << 4 * half;
  }
  return set;
}

DEVICE_FN unsigned load_tile(const lane_tile &t, int slot, const column_view view) {
  const int64_t first = view.offset + t.row;
  const unsigned null = view.validity ? load_item_bits(view.validity, first) ^ 0xFF : 0;
  if (view.physical == PHYSICAL_F64 || view.physical == PHYSICAL_I64) {
    load_items<PHYSICAL_I64>(t, slot, view);
    return null;
  }
  switch (view.physical) {
#define LOAD_CASE(layout) \
  case layout: load_items<layout>(t, slot, view); return null;
    LOADED_LAYOUTS(LOAD_CASE)
  case PHYSICAL_BIT: return null | load_item_bits(view.values, first) << 16;
  default: return null;
  }
}

template <int LAYOUT>
DEVICE_FN unsigned gather_items(const lane_tile &t, const instruction &step, column_view view) {
  const unsigned live = t.inside & ~(unsigned)operand_states(t.slots, step.a).null;
  unsigned valid = 0, truth = 0;
  if (LAYOUT != PHYSICAL_NULL) view.physical = LAYOUT;
#pragma unroll(LAYOUT == PHYSICAL_NULL ? 1 : PAIRS)
  for (int pair = 0; pair < PAIRS; pair++) {
    wide_pair values = read_wide(t.slots, step.a, step.constant, pair);
    EACH(i, 2) {
      const int k = 2 * pair + i;
      const int64_t row = step.opcode == DO_LOAD ? t.row + k * WARP : (int64_t)values.items[i];
      values.items[i] = live >> k & 1 ? loaded_value(&view, row) : 0;
      if (live >> k & 1 && view_valid(&view, row)) valid |= 1U << k;
      if (values.items[i]) truth |= 1U << k;
    }
    if (LAYOUT != PHYSICAL_BIT) write_wide(t.slots, step.out, pair, values);
  }
  return packed(states_of(~valid, 0, truth));
}

/* Any rows: those of a gather, or the last tile's. PHYSICAL_NULL stands for any layout. */
DEVICE_FN unsigned load_rows(const lane_tile &t, const instruction *at, const instruction &step) {
  const column_view view = *(const column_view *)(at + 1);
  if (view.physical == PHYSICAL_BIT) return gather_items<PHYSICAL_BIT>(t, step, view);
  if (view.physical == PHYSICAL_F64 || view.physical == PHYSICAL_I64)
    return gather_items<PHYSICAL_I64>(t, step, view);
  return gather_items<PHYSICAL_NULL>(t, step, view);
}

DEVICE_FN void store_bits(const lane_tile &t, void *bitmap, int64_t rows, unsigned set) {
  unsigned own = 0;
  EACH(k, ITEMS) {
    const unsigned word = __ballot_sync(ALL_LANES, set & 1U << k);
    if (lane_id() == k) own = word;
  }
  const int64_t index = (t.row >> 5) + lane_id();
  if (lane_id() < ITEMS && (index & ~1LL) * WARP < rows) ((unsigned *)bitmap)[index] = own;
}

template <int LAYOUT> DEVICE_FN void store_items(const lane_tile &t, const program_job &job) {
  char *first = (char *)job.values + t.row * physical_width(LAYOUT);
  __builtin_assume(__isGlobal(first));
  EACH(pair, PAIRS) {
    const wide_pair values =
        read_wide(t.slots, LAYOUT == PHYSICAL_I128 && job.wide ? WIDE_SLOT : 0, 0, pair);
    EACH(i, 2) {
      const int k = 2 * pair + i;
      if (!(t.inside & 1U << k)) continue;
      if (LAYOUT == PHYSICAL_I128)
        ((int128 *)first)[k * WARP] = values.items[i];
      else
        store_word(first, LAYOUT, k * WARP, (uint64_t)values.items[i]);
    }
  }
}

DEVICE_FN void store_values(const lane_tile &t, const program_job &job, unsigned truth) {
  const int physical = job.physical, width = physical_width(physical);
  if (width == 8) return store_items<PHYSICAL_I64>(t, job);
  if (physical == PHYSICAL_BIT) return store_bits(t, job.values, job.rows, truth);
  if (physical == PHYSICAL_F32) return store_items<PHYSICAL_F32>(t, job);
  if (width == 4) return store_items<PHYSICAL_I32>(t, job);
  if (width == 2) return store_items<PHYSICAL_I16>(t, job);
  return width == 1 ? store_items<PHYSICAL_I8>(t, job) : store_items<PHYSICAL_I128>(t, job);
}

/* ---- The rest ---- */

DEVICE_FN void choose_wide(lane_slots slots, const instruction &step, unsigned first) {
  EACH(pair, PAIRS) {
    wide_pair a = read_wide(slots, step.a, step.constant, pair);
    const wide_pair b = read_wide(slots, step.b, step.constant, pair);
    EACH(i, 2) if (!(first & 1U << (2 * pair + i))) a.items[i] = b.items[i];
    write_wide(slots, step.out, pair, a);
  }
}

DEVICE_FN void choose(lane_slots slots, const instruction &step, unsigned first) {
  if (step.out & WIDE_SLOT) return choose_wide(slots, step, first);
  uint64_t a[ITEMS], b[ITEMS];
  read_words(slots, step.a, step.constant, a);
  read_words(slots, step.b, step.constant, b);
  EACH(k, ITEMS) if (!(first & 1U << k)) a[k] = b[k];
  write_words(slots, step.out, a);
}

/* Gives the result's states. `whole` says that the tile is. */
template <bool LONG>
DEVICE_FN unsigned run_instruction(const lane_tile &t, const instruction *at,
                                   const instruction &step, bool whole) {
  const lane_slots slots = t.slots;
  if (step.opcode > DO_CHOOSE) {
    const unsigned flags = run_operator<LONG>(t, at, step);
    if (step.rule == RULE_CLEAN) return 0;
    return packed(flagged_states(step.rule, operand_states(slots, step.a),
                                 operand_states(slots, step.b), flags));
  }
  if (step.opcode == DO_LOAD && whole)
    return load_tile(t, step.out, *(const column_view *)(at + 1));
  if (step.opcode == DO_LOAD || step.opcode == DO_GATHER) return load_rows(t, at, step);
  if (step.opcode == DO_STATES || step.opcode == DO_CHOOSE) {
    const row_states a = operand_states(slots, step.a), b = operand_states(slots, step.b),
                     c = operand_states(slots, step.c);
    if (step.opcode == DO_CHOOSE)
      choose(slots, step, (unsigned)rows_choosing_first(step.rule, a, b, c));
    return packed(combined_states(step.rule, a, b, c));
  }
  const int128 value = step.opcode == DO_ROW ? t.row : constant_value(at);
  const int rise = step.opcode == DO_ROW ? WARP : 0;
  EACH(pair, PAIRS)
  write_wide(slots, step.out, pair, {{value + 2 * pair * rise, value + (2 * pair + 1) * rise}});
  return packed(constant_states(step.option));
}

#endif
