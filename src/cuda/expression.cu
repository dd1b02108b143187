/* Interprets programs. The blocks of one grid column share a job, and a warp takes a tile of rows
 * at a time. Warps never wait for one another. */
#include "cuda/expression_steps.cuh"

constexpr int THREADS = 256, BLOCKS = 3;
constexpr int QUEUED_WARPS = 120; /* For each processor: five times as many as run at once. */
constexpr int INLINE_WORDS = 96, SHARED_WORDS = 512;
enum { NULL_CELL, FAULT_CELL, CELLS };

/* Short code travels with the launch. */
struct code_list {
  uint64_t few[INLINE_WORDS];
  const uint64_t *many;
  int shared_words; /* A program this short is copied to shared memory. */
};

DEVICE_FN instruction fetch(const instruction *at) {
  const uint64_t words[2] = {((const uint64_t *)at)[0], ((const uint64_t *)at)[1]};
  instruction step;
  memcpy(&step, words, sizeof step);
  return step;
}

/* Loads wait for one another, so the first tile's are all sent for at once. */
DEVICE_FN void prefetch_columns(const instruction *at, const instruction *end, int64_t row) {
  for (; at < end; at = next_instruction(at, *at))
    if (at->opcode == DO_LOAD && at->option) {
      const column_view *view = (const column_view *)(at + 1);
      prefetch_line((const char *)view->values + (view->offset + row) * at->option);
    }
}

/* Gives the thread's count of nulls. */
template <bool LONG>
DEVICE_FN int64_t run_tiles(const program_job &job, const instruction *code, const instruction *end,
                            lane_slots slots, const tally &counts) {
  const int64_t stride = (int64_t)gridDim.y * blockDim.x * ITEMS;
  int64_t nulls = 0, first = (int64_t)((blockIdx.y * blockDim.x + threadIdx.x) / WARP) * TILE;
  if (first + lane_id() * ITEMS < job.rows && stride >= job.rows)
    prefetch_columns(code, end, first + lane_id() * ITEMS);
  for (; first < job.rows; first += stride) {
    const int left = (int)min_i64(job.rows - first, TILE);
    const lane_tile t = {slots, first + lane_id(),
                         (1U << (left - lane_id() + WARP - 1) / WARP) - 1};
    unsigned states = 0;
    for (const instruction *at = code; at < end;) {
      const instruction step = fetch(at);
      states = run_instruction<LONG>(t, at, step, left == TILE);
      states_in(slots, step.out) = states;
      at = next_instruction(at, step);
    }
    const row_states result = unpacked(states);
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
DEVICE_FN int64_t run_words(const program_job job, const instruction *code,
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

/* Long operators are calls, which cost the registers of the code around them, so programs without
 * any have a kernel of their own. */
template <bool LONG>
static __global__ void __launch_bounds__(THREADS, BLOCKS)
    interpret(IN_PLACE job_list<program_job> jobs, IN_PLACE code_list all, const tally counts) {
  uint64_t *const shared = (uint64_t *)shared_memory;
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
  const lane_slots slots = slots_of_lane(all.shared_words * 8, own.slots);
  const int64_t nulls = own.only_states ? run_words(own, first, end)
                                        : run_tiles<LONG>(job, first, end, slots, counts);
  if (job.validity) tally_add(counts, (int64_t)blockIdx.x * CELLS + NULL_CELL, nulls);
  tally_publish(counts);
}

static cln_status run(call_scope *call, const uint64_t *code, int64_t words,
                      const program_job *jobs, int64_t count) {
  tally counts = {};
  code_list all;
  bool has_long = false;
  int64_t slots = 0, most_lanes = 0, longest = 0;
  for (int64_t i = 0; i < count; i++) {
    const program_job *job = &jobs[i];
    slots = max_i64(slots, job->only_states ? 0 : job->slots);
    most_lanes = max_i64(most_lanes, ceil_div(job->rows, job->only_states ? 64 : ITEMS));
    has_long |= job->has_long;
    longest = max_i64(longest, job->words);
    if (!job->null_count && !job->fault) continue;
    if (!counts.cells) TRY(tally_open(call, count * CELLS, &counts));
    TRY(tally_deliver(call, &counts, i * CELLS + NULL_CELL, 1, job->null_count));
    TRY(tally_deliver_lowest(call, &counts, i * CELLS + FAULT_CELL, job->fault));
  }
  all.many = nullptr;
  all.shared_words =
      (int)min_i64(round_up(longest, 2), call->context->forced.shared_bytes ? 8 : SHARED_WORDS);

  if (words > INLINE_WORDS)
    TRY(gpu_stage(call, code, words * 8, (const void **)&all.many));
  else
    memcpy(all.few, code, words * 8);
  job_list<program_job> list;
  TRY(list_jobs(call, jobs, count, &list));

  const int64_t warp_bytes = slots * SLOT_BYTES, code_bytes = all.shared_words * 8;
  const int64_t room = gpu_shared_bytes(call, BLOCKS) - code_bytes;
  /* A small job takes small blocks, so that it reaches every processor. */
  const int64_t spread = ceil_div(most_lanes * count, WARP * gpu_of(call)->processors);

  const int warps =
      (int)max_i64(1, min_i64(min_i64(THREADS / WARP, spread), room / max_i64(warp_bytes, 1)));
  const int64_t blocks = max_i64(1, ceil_div(most_lanes, warps * WARP));
  const dim3 grid(count, ceil_div(blocks_for(call, blocks * count, QUEUED_WARPS / warps), count));
  return launch(call, has_long ? interpret<true> : interpret<false>, grid, warps * WARP,
                code_bytes + warps * warp_bytes, list, all, counts);
}

const expression_backend cuda_expression_backend = {run};
