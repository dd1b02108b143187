/* Interprets programs. The blocks of one grid column share a job. A warp owns a tile of rows, of
 * which each lane has ITEMS, a warp apart, so that decoding an instruction is paid once for them
 * all. Slots are in shared memory, private to a lane, so warps never wait for one another. */
#include "cuda/launch.cuh"
#include "expression_backend.h"
#include "row/expression/operators.h"

#ifndef EX_ITEMS
#define EX_ITEMS 4
#endif
constexpr int ITEMS = EX_ITEMS, TILE = ITEMS * WARP, THREADS = 256, BLOCKS = 4;
constexpr int INLINE_WORDS = 128, SHARED_WORDS = 512;
enum { NULL_CELL, FAULT_CELL, CELLS };

#define EACH_ITEM(k) _Pragma("unroll") for (int k = 0; k < ITEMS; k++)

/* Short code travels with the launch. */
struct code_list {
  uint64_t few[INLINE_WORDS];
  const uint64_t *many;
  int shared_words; /* A program this short is copied to shared memory. */
  int prefetch;
};

/* One warp's. A lane's states are a byte each of null, failed and true items. */
struct warp_slot {
  uint64_t words[ITEMS][WARP];
  unsigned states[WARP];
};

struct lane_tile {
  warp_slot *slots;
  int64_t row;     /* Of item 0. */
  int64_t ahead;   /* A row of the warp's next tile, or -1. */
  unsigned inside; /* The items that are rows of the job. */
};

DEVICE_FN uint64_t &word_at(const lane_tile &t, int slot, int k) {
  return t.slots[slot_number(slot)].words[k][lane_id()];
}

DEVICE_FN row_states states_at(const lane_tile &t, int slot) {
  const unsigned packed = slot == IMMEDIATE ? 0 : t.slots[slot_number(slot)].states[lane_id()];
  return states_of(packed, packed >> 8, packed >> 16);
}

DEVICE_FN void set_states(const lane_tile &t, int slot, row_states states) {
  t.slots[slot_number(slot)].states[lane_id()] =
      __byte_perm(__byte_perm((unsigned)states.null, (unsigned)states.failed, 0x40),
                  (unsigned)states.truth, 0x410);
}

DEVICE_FN uint64_t operand_word(const lane_tile &t, const instruction &step, int slot, int k) {
  return slot == IMMEDIATE ? step.constant : word_at(t, slot, k);
}

DEVICE_FN int128 operand_wide(const lane_tile &t, const instruction &step, int slot, int k) {
  const uint64_t low = operand_word(t, step, slot, k);
  return slot & WIDE_SLOT ? (int128)((uint128)word_at(t, slot + 1, k) << 64 | low) : (int64_t)low;
}

DEVICE_FN void put_wide(const lane_tile &t, int slot, int k, int128 value) {
  word_at(t, slot, k) = (uint64_t)value;
  if (slot & WIDE_SLOT) word_at(t, slot + 1, k) = (uint64_t)((uint128)value >> 64);
}

/* ---- Operators: each gives its flags ---- */

DEVICE_FN unsigned run_on_words(const lane_tile &t, const instruction &step) {
  uint64_t a[ITEMS], b[ITEMS];
  unsigned flags = 0;
  EACH_ITEM(k) a[k] = operand_word(t, step, step.a, k);
  EACH_ITEM(k) b[k] = operand_word(t, step, step.b, k);
  switch (step.opcode) {
#define WORD_CASE(name)                                                                   \
  case DO_##name:                                                                         \
    EACH_ITEM(k) flags |= apply_to_words(DO_##name, step.option, a[k], b[k], &a[k]) << k; \
    break;
    WORD_OPERATORS(WORD_CASE)
    WORD_TESTS(WORD_CASE)
  default: __builtin_unreachable();
  }
  EACH_ITEM(k) word_at(t, step.out, k) = a[k];
  return flags;
}

/* Each is a function of its own, so that its registers are not the interpreter's. */
template <int CODE>
static __device__ __noinline__ unsigned run_on_wide(warp_slot *slots, const instruction *at,
                                                    unsigned live) {
  const lane_tile t = {slots};
  const instruction step = *at;
  unsigned flags = 0;
  __builtin_assume(__isShared(slots));
#pragma unroll(CODE < DO_DIVIDE ? ITEMS : 1)
  for (int k = 0; k < ITEMS; k++) {
    if (CODE >= DO_DIVIDE && !(live >> k & 1)) continue;
    int128 value = 0;
    flags |=
        apply_to_wide(CODE, step.option, (const cast_rule *)(at + 1),
                      operand_wide(t, step, step.a, k), operand_wide(t, step, step.b, k), &value)
        << k;
    put_wide(t, step.out, k, value);
  }
  return flags;
}

DEVICE_FN unsigned run_operator(const lane_tile &t, const instruction *at, const instruction &step,
                                unsigned live) {
  if (step.opcode < DO_WIDE_ADD) return run_on_words(t, step);
  switch (step.opcode) {
#define WIDE_CASE(name) \
  case DO_##name: return run_on_wide<DO_##name>(t.slots, at, live);
    WIDE_OPERATORS(WIDE_CASE)
    LONG_OPERATORS(WIDE_CASE)
  default: __builtin_unreachable();
  }
}

/* ---- Loading and storing ---- */

/* Reads the `live` items, from `rows`. */
template <int LAYOUT>
DEVICE_FN void load_items(const lane_tile &t, int slot, column_view view, const int64_t *rows,
                          unsigned live) {
  int128 values[ITEMS];
  view.physical = LAYOUT;
  __builtin_assume(__isGlobal(view.values));
  EACH_ITEM(k) values[k] = live >> k & 1 ? loaded_value(&view, rows[k]) : 0;
  constexpr bool may_be_wide = LAYOUT == PHYSICAL_U64 || LAYOUT >= PHYSICAL_I128;
  EACH_ITEM(k) put_wide(t, may_be_wide ? slot : slot_number(slot), k, values[k]);
}

DEVICE_FN unsigned load_item_bits(const void *bits, int64_t offset, const int64_t *rows,
                                  unsigned live) {
  unsigned set = 0;
  __builtin_assume(__isGlobal(bits));
  EACH_ITEM(k) if (live >> k & 1) set |= bit_at((const uint8_t *)bits, offset + rows[k]) << k;
  return set;
}

DEVICE_FN row_states load(const lane_tile &t, int slot, const column_view &view,
                          const int64_t *rows, unsigned live) {
  const unsigned valid =
      view.validity ? load_item_bits(view.validity, view.offset, rows, live) : live;
  unsigned truth = 0;
  switch (view.physical) {
#define LOAD_CASE(layout) \
  case layout: load_items<layout>(t, slot, view, rows, live); break;
    LOADED_LAYOUTS(LOAD_CASE)
  case PHYSICAL_BIT: truth = load_item_bits(view.values, view.offset, rows, live); break;
  default: break;
  }
  return states_of(~valid, 0, truth);
}

/* Loads wait for one another, so each asks the L2 cache for its next tile. */
DEVICE_FN void prefetch(const lane_tile &t, const column_view &view, int width) {
  if (t.ahead >= 0 && width)
    asm volatile("prefetch.global.L2 [%0];" ::"l"((const char *)view.values +
                                                  (view.offset + t.ahead) * width));
}

DEVICE_FN void store_bits(const lane_tile &t, void *bitmap, int64_t rows, unsigned set) {
  unsigned own = 0;
  EACH_ITEM(k) {
    const unsigned word = __ballot_sync(ALL_LANES, set >> k & 1);
    if (lane_id() == k) own = word;
  }
  const int64_t index = t.row / WARP + lane_id();
  if (lane_id() < ITEMS && index / 2 * 64 < rows) ((unsigned *)bitmap)[index] = own;
}

template <int LAYOUT> DEVICE_FN void store_items(const lane_tile &t, const program_job &job) {
  __builtin_assume(__isGlobal(job.values));
  EACH_ITEM(k) {
    const int128 value =
        operand_wide(t, instruction{}, LAYOUT == PHYSICAL_I128 && job.wide ? WIDE_SLOT : 0, k);
    if (!(t.inside >> k & 1)) continue;
    if (LAYOUT == PHYSICAL_I128)
      ((int128 *)job.values)[t.row + k * WARP] = value;
    else
      store_word(job.values, LAYOUT, t.row + k * WARP, (uint64_t)value);
  }
}

DEVICE_FN void store_values(const lane_tile &t, const program_job &job, unsigned truth) {
  switch (job.physical) {
  case PHYSICAL_BIT: return store_bits(t, job.values, job.rows, truth);
  case PHYSICAL_I8:
  case PHYSICAL_U8: return store_items<PHYSICAL_I8>(t, job);
  case PHYSICAL_I16:
  case PHYSICAL_U16: return store_items<PHYSICAL_I16>(t, job);
  case PHYSICAL_I32:
  case PHYSICAL_U32: return store_items<PHYSICAL_I32>(t, job);
  case PHYSICAL_F32: return store_items<PHYSICAL_F32>(t, job);
  case PHYSICAL_I128: return store_items<PHYSICAL_I128>(t, job);
  default: return store_items<PHYSICAL_I64>(t, job);
  }
}

/* ---- Programs ---- */

DEVICE_FN instruction fetch(const instruction *at) {
  const uint64_t words[2] = {((const uint64_t *)at)[0], ((const uint64_t *)at)[1]};
  instruction step;
  memcpy(&step, words, sizeof step);
  return step;
}

DEVICE_FN row_states run_instruction(const lane_tile &t, const instruction *at,
                                     const instruction &step) {
  int64_t rows[ITEMS];
  if (step.opcode == DO_LOAD) {
    const column_view view = *(const column_view *)(at + 1);
    prefetch(t, view, step.option);
    EACH_ITEM(k) rows[k] = t.row + k * WARP;
    return load(t, step.out, view, rows, t.inside);
  }
  const row_states a = states_at(t, step.a), b = states_at(t, step.b);
  if (step.opcode > DO_CHOOSE)
    return flagged_states(step.rule, a, b, run_operator(t, at, step, ~(unsigned)(a.null | b.null)));
  if (step.opcode == DO_GATHER) {
    EACH_ITEM(k) rows[k] = (int64_t)operand_word(t, step, step.a, k);
    return load(t, step.out, *(const column_view *)(at + 1), rows, t.inside & ~(unsigned)a.null);
  }
  if (step.opcode == DO_STATES || step.opcode == DO_CHOOSE) {
    const row_states c = states_at(t, step.c);
    const unsigned first = (unsigned)rows_choosing_first(step.rule, a, b, c);
    if (step.opcode == DO_CHOOSE) EACH_ITEM(k)
    put_wide(t, step.out, k, operand_wide(t, step, first >> k & 1 ? step.a : step.b, k));
    return combined_states(step.rule, a, b, c);
  }
  const int128 value = constant_value(at);
  EACH_ITEM(k) put_wide(t, step.out, k, step.opcode == DO_ROW ? t.row + k * WARP : value);
  return constant_states(step.option);
}

/* Gives the thread's count of nulls. */
DEVICE_FN int64_t run_tiles(const program_job &job, const instruction *code, const instruction *end,
                            warp_slot *slots, const tally &counts, int ahead) {
  const int64_t stride = (int64_t)gridDim.y * blockDim.x * ITEMS;
  int64_t nulls = 0;
  for (int64_t first = ((int64_t)blockIdx.y * blockDim.x + threadIdx.x) / WARP * TILE;
       first < job.rows; first += stride) {
    const int left = (int)min_i64(job.rows - first, TILE) - lane_id();
    lane_tile t = {slots, first + lane_id(), first + stride + lane_id() * ITEMS,
                   (1U << (left + WARP - 1) / WARP) - 1};
    if (t.ahead >= job.rows || !ahead) t.ahead = -1;
    row_states result = {};
    for (const instruction *at = code; at < end;) {
      const instruction step = fetch(at);
      result = run_instruction(t, at, step);
      set_states(t, step.out, result);
      at = next_instruction(at, step);
    }
    const unsigned valid = ~(unsigned)result.null & t.inside, failed = result.failed & t.inside;
    store_values(t, job, (unsigned)result.truth & valid);
    if (job.validity) store_bits(t, job.validity, job.rows, valid);
    nulls += __popc(t.inside & ~valid);
    if (failed)
      tally_lowest(counts, (int64_t)blockIdx.x * CELLS + FAULT_CELL,
                   t.row + trailing_zeros(failed) * WARP);
  }
  return nulls;
}

/* For a program without values, which cannot fail: a thread takes 64 rows at a time. */
static __device__ __noinline__ int64_t run_words(const program_job job, const instruction *code,
                                                 const instruction *end) {
  row_states slots[MAX_SLOTS];
  int64_t nulls = 0;
  for (int64_t word = (int64_t)blockIdx.y * blockDim.x + threadIdx.x; 64 * word < job.rows;
       word += gridDim.y * blockDim.x) {
    row_states result = {};
    for (const instruction *at = code; at < end;) {
      const instruction step = fetch(at);
      const column_view *view = (const column_view *)(at + 1);
      const auto operand = [&](int slot) { return slot == IMMEDIATE ? row_states{} : slots[slot]; };
      result = step.opcode == DO_LOAD     ? loaded_states(view, 64 * word, job.rows)
               : step.opcode == DO_GATHER ? constant_states(states_option(view, step.constant))
               : step.opcode == DO_CONSTANT
                   ? constant_states(step.option)
                   : combined_states(step.rule, operand(step.a), operand(step.b), operand(step.c));
      at = next_instruction(at, step);
      if (at < end) slots[step.out] = result;
    }
    const uint64_t inside = low_bits((int)min_i64(64, job.rows - 64 * word));
    ((uint64_t *)job.values)[word] = result.truth & ~result.null & inside;
    if (job.validity) ((uint64_t *)job.validity)[word] = ~result.null & inside;
    nulls += count_ones(result.null & inside);
  }
  return nulls;
}

static __global__ void __launch_bounds__(THREADS, BLOCKS)
    interpret(IN_PLACE job_list<program_job> jobs, IN_PLACE code_list all, const tally counts) {
  extern __shared__ uint64_t shared[];
  __shared__ program_job job;
  tally_warm(counts);
  const program_job own = job_at(jobs, blockIdx.x);
  if (threadIdx.x == 0) job = own;
  const uint64_t *code = (all.many ? all.many : all.few) + own.first_word;
  if (own.words <= all.shared_words) {
    for (int i = threadIdx.x; i < own.words; i += blockDim.x)
      shared[i] = all.many ? code[i] : all.few[own.first_word + i];
    code = shared;
  }
  __syncthreads();
  const instruction *first = (const instruction *)code,
                    *end = (const instruction *)(code + own.words);
  warp_slot *slots = (warp_slot *)(shared + all.shared_words) + threadIdx.x / WARP * own.slots;
  const int64_t nulls = own.only_states ? run_words(own, first, end)
                                        : run_tiles(job, first, end, slots, counts, all.prefetch);
  if (job.validity) tally_add(counts, (int64_t)blockIdx.x * CELLS + NULL_CELL, nulls);
  tally_publish(counts);
}

static int knob(const char *name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

static cln_status run(call_scope *call, const uint64_t *code, int64_t words,
                      const program_job *jobs, int64_t count) {
  tally counts = {};
  code_list all;
  int64_t slots = 0, most_lanes = 0, longest = 0;
  for (int64_t i = 0; i < count; i++) {
    const program_job *job = &jobs[i];
    slots = max_i64(slots, job->only_states ? 0 : job->slots);
    most_lanes = max_i64(most_lanes, ceil_div(job->rows, job->only_states ? 64 : ITEMS));
    longest = max_i64(longest, job->words);
    if (!job->null_count && !job->fault) continue;
    if (!counts.cells) TRY(tally_open(call, count * CELLS, &counts));
    TRY(tally_deliver(call, &counts, i * CELLS + NULL_CELL, 1, job->null_count));
    TRY(tally_deliver_lowest(call, &counts, i * CELLS + FAULT_CELL, job->fault));
  }
  all.many = nullptr;
  all.shared_words = (int)min_i64(longest, call->context->forced.shared_bytes ? 8 : SHARED_WORDS);
  static const int ahead = knob("EX_PREFETCH", 1), waves = knob("EX_BLOCKS", 16);
  all.prefetch = ahead;
  if (words > INLINE_WORDS)
    TRY(gpu_stage(call, code, words * 8, (const void **)&all.many));
  else
    memcpy(all.few, code, words * 8);
  job_list<program_job> list;
  TRY(list_jobs(call, jobs, count, &list));

  const int64_t warp_bytes = slots * sizeof(warp_slot), code_bytes = all.shared_words * 8;
  const int64_t room = gpu_shared_bytes(call, BLOCKS) - code_bytes;
  const int warps = (int)max_i64(1, min_i64(THREADS / WARP, room / max_i64(warp_bytes, 1)));
  const int64_t blocks = max_i64(1, ceil_div(most_lanes, warps * WARP));
  const dim3 grid(count, ceil_div(blocks_for(call, blocks * count, waves), count));
  return launch(call, interpret, grid, warps * WARP, code_bytes + warps * warp_bytes, list, all,
                counts);
}

const expression_backend cuda_expression_backend = {run};
