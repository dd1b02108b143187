/* Short sliding windows of floats without groups. Merging each state with the one k rows on turns
 * windows of k rows into windows of 2k, and is a loop that vectors can run. As in
 * row/window/slide.h, nothing is subtracted. */
#include "cpu/blocks.h"
#include "cpu/each_row.h"
#include "cpu/window.h"

enum { HELD_ROWS = 1024, LONGEST_WINDOW = HELD_ROWS / 2, CELLS = 1 + MAX_FOLD_CELLS };

/* Each cell of a running_state in an array of its own. */
typedef struct state_arrays {
  _Alignas(CACHE_LINE) uint64_t cells[CELLS][HELD_ROWS + CACHE_LINE / 8];
} state_arrays;

bool cpu_slides_alone(const slide_args *slide) {
  const slide_input *input = &slide->input;
  const int fold = input->rule.fold;
  return !input->totals && !input->heads && !slide->needs_own_value && slide->length > 0 &&
         slide->length <= LONGEST_WINDOW && input->rule.kind == VALUE_FLOAT &&
         input->rule.out_physical == PHYSICAL_F64 && fits_word(input->fold.values.physical) &&
         (fold == FOLD_SUM || fold == FOLD_MIN || fold == FOLD_MAX || fold == FOLD_MOMENTS);
}

ROW_FN running_state state_at(const state_arrays *states, running_shape shape, int64_t at) {
  running_state state = running_empty();
  CHUNK_UNROLL
  for (int i = 0; i < running_cells(shape); i++)
    state.cells[i] = states->cells[i][at]; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
  return state;
}

ROW_FN void set_state(state_arrays *states, running_shape shape, int64_t at,
                      const running_state *state) {
  CHUNK_UNROLL
  for (int i = 0; i < running_cells(shape); i++) states->cells[i][at] = state->cells[i];
}

/* Up to 64 rows as doubles. Gives a bit for each that has a value. */
ROW_FN uint64_t read_doubles(const slide_input *input, int64_t first, int64_t count,
                             uint64_t *restrict out) {
  const column_view *view = &input->fold.values;
  uint64_t room[64], odd = 0;
  const uint64_t *words = cpu_widen(view, first, count, room);
  if (is_float(view->physical))
    memcpy(out, words, sizeof room);
  else if (view->physical == PHYSICAL_U64)
    for (int i = 0; i < 64; i++) out[i] = bits_of_double((double)words[i]);
  else
    for (int i = 0; i < 64; i++) out[i] = bits_of_double((double)(int64_t)words[i]);
  if (input->finite_floats)
    for (int i = 0; i < 64; i++) odd |= bit_if(!word_is_finite(out[i]), i);
  else if (input->fold.nan_is_null)
    odd = find_nans(out);
  return load_bits(view->validity, view->offset + first, view->offset + first + count) & ~odd;
}

/* The state of each of `count` rows by itself. It is empty for one outside the column. */
ROW_FN void read_states(const slide_input *input, running_shape shape, int64_t first, int64_t count,
                        state_arrays *restrict out) {
  const int64_t begin = min_i64(count, max_i64(0, -first)),
                end = max_i64(begin, min_i64(count, input->count - first));
  for (int i = 0; end - begin < count && i < running_cells(shape); i++)
    memset(out->cells[i], 0, (size_t)count * sizeof(uint64_t));
  for (int64_t at = begin; at < end; at += 64) {
    const int64_t length = min_i64(64, end - at);
    uint64_t words[64];
    const uint64_t present = read_doubles(input, first + at, length, words);
    for (int64_t i = 0; i < length; i++) {
      const uint64_t keep = -has_bit(present, i);
      running_state state = running_empty();
      running_add(&input->fold, shape, &state, true, words[i], 0);
      CHUNK_UNROLL
      for (int cell = 1; cell < running_cells(shape); cell++) state.cells[cell] &= keep;
      state.cells[0] = keep + 1;
      set_state(out, shape, at + i, &state);
    }
  }
}

/* State i of `out` becomes that of `own` merged with state i + `step` of `more`. */
ROW_FN void merge_states(const fold_job *job, running_shape shape, const state_arrays *own,
                         const state_arrays *more, int64_t step, int64_t count, state_arrays *out) {
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (int64_t i = 0; i < count; i++) {
    running_state state = state_at(own, shape, i);
    const running_state later = state_at(more, shape, i + step);
    running_merge(job, shape, &state, &later);
    set_state(out, shape, i, &state);
  }
}

ROW_FN void finish_windows(const slide_args args, running_shape shape, const state_arrays *states,
                           int64_t first, int64_t count, row_tally *tally) {
  for (int64_t at = 0; at < count; at += 64) {
    const int64_t length = min_i64(64, count - at);
    uint64_t valid = 0;
    for (int64_t i = 0; i < length; i++) {
      const int64_t end = first + at + i + args.lead + 1;
      running_state state = state_at(states, shape, at + i);
      state.size = max_i64(0, min_i64(end, args.input.count) - max_i64(0, end - args.length));
      int128 value = 0;
      valid |= bit_if(running_finish(&args.input.rule, shape, &state, &value) == FINISH_VALUE, i);
      ((uint64_t *)args.out)[first + at + i] = (uint64_t)value;
    }
    if (args.validity) memcpy(args.validity + (first + at) / 8, &valid, sizeof valid);
    tally->total += length - count_ones(valid);
  }
}

ROW_FN void slide_shape(slide_args args, running_shape shape, int64_t begin, int64_t end) {
  args.input.rule.out_physical = PHYSICAL_F64;
  const int64_t step = (HELD_ROWS - args.length + 1) / 64 * 64;
  state_arrays rows, windows;
  row_tally tally = {0};
  for (int64_t first = begin; first < end; first += step) {
    const int64_t count = min_i64(step, end - first), held = count + args.length - 1;
    read_states(&args.input, shape, first + args.lead - args.length + 1, held, &rows);
    const state_arrays *so_far = &rows;
    for (int64_t length = 1; length < args.length; so_far = &windows) {
      const int64_t next =
          args.length >> (bit_length((uint64_t)args.length) - bit_length((uint64_t)length));
      const int64_t grown = next > length ? length + 1 : 2 * length;
      merge_states(&args.input.fold, shape, so_far, next > length ? &rows : so_far, length,
                   held - grown + 1, &windows);
      length = grown;
    }
    finish_windows(args, shape, so_far, first, count, &tally);
  }
  cpu_add(args.job.total, tally.total);
}

CPU_CLONES static void slide_rows(const slide_args *args, int64_t begin, int64_t end) {
  switch (args->input.rule.fold) {
  case FOLD_SUM: slide_shape(*args, shape_of(FOLD_SUM, VALUE_FLOAT), begin, end); break;
  case FOLD_MIN: slide_shape(*args, shape_of(FOLD_MIN, VALUE_FLOAT), begin, end); break;
  case FOLD_MAX: slide_shape(*args, shape_of(FOLD_MAX, VALUE_FLOAT), begin, end); break;
  default: slide_shape(*args, shape_of(FOLD_MOMENTS, VALUE_FLOAT), begin, end);
  }
}

void cpu_slide_alone(const slide_args *slide, cpu_tile chunks) {
  slide_rows(slide, chunks.begin * SLIDE_CHUNK, min_i64(slide->results, chunks.end * SLIDE_CHUNK));
}
