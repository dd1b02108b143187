/* Aggregates of sliding windows, in time that does not depend on their length.
 *
 * A thread makes a chunk of 8 results. Their windows share a middle of whole chunks, whose state
 * comes from the same kernel run one level up, on the chunks' totals. The thread adds the rows
 * before the middle backwards and those after it forwards. Nothing is ever subtracted, so a large
 * value leaves no error behind. A level has an eighth of the work of the one below.
 */
#ifndef CLN_ROW_WINDOW_SLIDE_H
#define CLN_ROW_WINDOW_SLIDE_H

#include "row/window/running.h"

enum { SLIDE_CHUNK = 8 }; /* One byte of a bitmap. */

/* The state of a run of rows, which leaves out all before the last head of a group in it. */
typedef struct run_state {
  running_state rows;
  bool has_head;
} run_state;

/* What a level reads: a column, or the totals of the level below. */
typedef struct slide_input {
  fold_job fold;
  finish_rule rule;
  const uint64_t *totals;
  const uint8_t *heads; /* A byte for each row, set where a group starts. May be NULL. */
  int64_t count;
  bool finite_floats;
} slide_input;

ROW_FN int run_words(running_shape shape) { return 1 + running_cells(shape); }

ROW_FN run_state run_empty(void) {
  const run_state run = {running_empty(), false};
  return run;
}

ROW_FN run_state load_run(const uint64_t *runs, running_shape shape, int64_t at) {
  const uint64_t *words = runs + at * run_words(shape);
  run_state run = run_empty();
  run.has_head = words[0] & 1;
  run.rows.size = (int64_t)(words[0] >> 1);
  for (int i = 0; i < running_cells(shape); i++) run.rows.cells[i] = words[1 + i];
  return run;
}

ROW_FN void store_run(uint64_t *runs, running_shape shape, int64_t at, const run_state *run) {
  uint64_t *words = runs + at * run_words(shape);
  words[0] = (uint64_t)run->rows.size << 1 | run->has_head;
  for (int i = 0; i < running_cells(shape); i++) words[1 + i] = run->rows.cells[i];
}

/* Adds input `at`, if there is one, to the run's end or else its start. False if it has no value.
 */
ROW_FN bool run_extend(const slide_input *input, running_shape shape, run_state *run, int64_t at,
                       bool at_end) {
  if ((uint64_t)at >= (uint64_t)input->count || (!at_end && run->has_head)) return false;
  const bool head =
      input->totals ? input->totals[at * run_words(shape)] & 1 : input->heads && input->heads[at];
  if (head && at_end) run->rows = running_empty();
  run->has_head |= head;
  if (input->totals) {
    const run_state total = load_run(input->totals, shape, at);
    running_merge(&input->fold, shape, &run->rows, &total.rows);
    return true;
  }
  const uint64_t word = running_word(&input->fold.values, shape, at);
  bool present = view_valid(&input->fold.values, at);
  if (shape.kind == VALUE_FLOAT && !word_is_finite(word))
    present &= !input->finite_floats && !(input->fold.nan_is_null && word_is_nan(word));
  running_add(&input->fold, shape, &run->rows, present, word, at);
  return present;
}

/* Total t is of the 8 inputs before 8t + `phase`. */
typedef struct chunk_total_args {
  row_job job;
  slide_input input;
  int64_t phase;
  uint64_t *out;
} chunk_total_args;

ROW_FN int64_t chunk_total_shaped(const chunk_total_args *args, int64_t chunk,
                                  running_shape shape) {
  run_state run = run_empty();
  ROW_ROLLED
  for (int k = 0; k < SLIDE_CHUNK; k++)
    run_extend(&args->input, shape, &run, (chunk - 1) * SLIDE_CHUNK + args->phase + k, true);
  store_run(args->out, shape, chunk, &run);
  return 1;
}

ROW_COLD int64_t chunk_total_shaped_rare(const chunk_total_args *args, int64_t chunk) {
  return chunk_total_shaped(args, chunk, shape_of(args->input.rule.fold, args->input.rule.kind));
}

ROW_FN int64_t chunk_total_row(const chunk_total_args *args, int64_t chunk) {
  RETURN_WITH_SHAPE(chunk_total_shaped, args, chunk, args->input.rule)
}

/* Result i is of the `length` inputs that end with i + `lead`. Upper levels write states. The
 * lowest writes values, with -1 for null, and returns how many of the chunk's are null. */
typedef struct slide_args {
  row_job job;
  slide_input input;
  int64_t results, length, lead;
  const uint64_t *middles; /* NULL if no chunk lies in the middle. */
  void *out;
  uint8_t *validity;
  bool needs_own_value;
} slide_args;

/* The whole chunks that all the windows of one chunk hold. */
ROW_FN int64_t middle_chunks(int64_t length) {
  return max_i64(0, length - 1 - SLIDE_CHUNK) / SLIDE_CHUNK;
}

/* A bit for each result of a chunk. */
typedef struct chunk_bits {
  unsigned valid, truth, overflow;
} chunk_bits;

ROW_FN void slide_emit(const slide_args *args, running_shape shape, const run_state *run,
                       bool has_own_value, int64_t row, chunk_bits *bits) {
  if (args->input.totals) {
    store_run((uint64_t *)args->out, shape, row, run);
    return;
  }
  int128 value = 0;
  const int outcome = args->needs_own_value && !has_own_value
                          ? FINISH_NULL
                          : running_finish(&args->input.rule, shape, &run->rows, &value);
  bits->valid |= (unsigned)(outcome == FINISH_VALUE) << (row & 7);
  bits->overflow |= outcome == FINISH_OVERFLOW;
  if (shape.kind != VALUE_FLOAT || shape.fold == FOLD_TRUTH)
    if (args->input.rule.out_physical == PHYSICAL_BIT) {
      bits->truth |= (unsigned)(value != 0) << (row & 7);
      return;
    }
  running_store(args->out, args->input.rule.out_physical, row,
                outcome == FINISH_VALUE ? value : -1);
}

ROW_FN int64_t slide_shaped(const slide_args *args, int64_t chunk, running_shape shape) {
  const slide_input *input = &args->input;
  const int64_t first = chunk * SLIDE_CHUNK, end = first + args->lead,
                start = end - args->length + 1;
  const int count = (int)min_i64(SLIDE_CHUNK, args->results - first);
  /* earlier[k] is the part of window k that comes before `end`. */
  run_state earlier[SLIDE_CHUNK], run = run_empty();
  if (args->middles) run = load_run(args->middles, shape, chunk);
  const bool is_short = args->length <= SLIDE_CHUNK, only_grows = start + SLIDE_CHUNK <= 1;
  int64_t at = end - middle_chunks(args->length) * SLIDE_CHUNK;
  ROW_ROLLED
  while (at > (only_grows ? 0 : start)) {
    run_extend(input, shape, &run, --at, false);
    if (!only_grows && at - start < SLIDE_CHUNK) earlier[at - start] = run;
  }
  if (!only_grows) run = run_empty();

  chunk_bits bits = {0, 0, 0};
  ROW_ROLLED
  for (int k = 0; k < count; k++) {
    /* A window that starts at `end` or later shares nothing with the one before. */
    const bool alone = is_short && !only_grows && start + k >= end;
    if (alone) run = run_empty();
    bool has_value = false;
    ROW_ROLLED
    for (at = alone ? start + k : end + k; at <= end + k; at++)
      has_value = run_extend(input, shape, &run, at, true);
    run_state window = run;
    if (!only_grows && !alone && !run.has_head) {
      running_merge(&input->fold, shape, &window.rows, &earlier[k].rows);
      window.has_head = earlier[k].has_head;
    }
    slide_emit(args, shape, &window, has_value, first + k, &bits);
  }
  if (input->totals) return 0;
  if (input->rule.out_physical == PHYSICAL_BIT) ((uint8_t *)args->out)[chunk] = (uint8_t)bits.truth;
  if (args->validity) args->validity[chunk] = (uint8_t)bits.valid;
  return bits.overflow ? ROW_FAULT : count - count_ones(bits.valid);
}

ROW_COLD int64_t slide_shaped_rare(const slide_args *args, int64_t chunk) {
  return slide_shaped(args, chunk, shape_of(args->input.rule.fold, args->input.rule.kind));
}

ROW_FN int64_t slide_row(const slide_args *args, int64_t chunk) {
  RETURN_WITH_SHAPE(slide_shaped, args, chunk, args->input.rule)
}

#endif
