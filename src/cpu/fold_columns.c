/* Folds whole columns. Common folds keep a state for each of 64 lanes, so that the compiler can use
 * vectors without reordering a sum. Tiles are merged in order, so the result does not depend on the
 * number of threads. */
#include "cpu/blocks.h"
#include "cpu/primitives.h"
#include "cpu/select.h"

enum {
  LANES = 64,
  LEAST_TILE_ROWS = 1 << 17,
  MOST_TILE_ROWS = 1 << 24,
  TILES_WANTED = 64,
  REMEMBERED_CODES = 2048,
  LANE_FOLDS = FOLD_MOMENTS + 1
};

typedef struct lane_states {
  _Alignas(CACHE_LINE) uint64_t cells[LANE_FOLDS][MAX_FOLD_CELLS * LANES];
  uint64_t filler; /* The tile's first value. It stands in for missing ones, and is the pivot. */
  bool has_value;
} lane_states;

ROW_FN bool folds_in_lanes(int fold, int kind) {
  return kind == VALUE_FLOAT ? fold < LANE_FOLDS : kind == VALUE_INTEGER && fold < FOLD_MOMENTS;
}

/* Without NaNs, a lane can hold its least or greatest double as it is, which is quicker. It is
 * stored XOR the filler, so that zeros stand for that. */
ROW_FN bool keeps_doubles(const fold_job *job, int fold, int kind) {
  return kind == VALUE_FLOAT && job->nan_is_null && (fold == FOLD_MIN || fold == FOLD_MAX);
}

/* Integers are summed by halves, which cannot carry within a tile. */
ROW_FN void update_lane(const fold_job *job, int fold, int kind, uint64_t *cell, uint64_t word,
                        uint64_t present, uint64_t filler) {
  const uint64_t keep = -present;
  word = (word & keep) | (fold == FOLD_SUM ? 0 : filler & ~keep);
  if (fold == FOLD_SUM && kind == VALUE_INTEGER) {
    cell[0] += (uint32_t)word;
    cell[LANES] += is_signed(job->values.physical) ? (uint64_t)((int64_t)word >> 32) : word >> 32;
  } else if (fold == FOLD_TRUTH && kind == VALUE_INTEGER) {
    cell_set_bits(cell, word ? TRUTH_SOME_TRUE : TRUTH_SOME_FALSE, false);
  } else if (keeps_doubles(job, fold, kind)) {
    const double value = double_of_bits(word), best = double_of_bits(*cell ^ filler);
    *cell =
        bits_of_double((fold == FOLD_MIN ? value < best : value > best) ? value : best) ^ filler;
  } else if (fold == FOLD_MOMENTS) {
    const double deviation = double_of_bits(word) - double_of_bits(filler);
    add_moments(cell, LANES, present, deviation, deviation * deviation, false);
  } else {
    fold_update(job, fold, kind, cell, LANES, word, 0, false);
  }
}

/* Sums by halves, as the lanes do for integers. */
ROW_FN void sum_narrowed(const fold_job *job, const value_block *block, uint64_t *cell) {
  int64_t lows = 0, highs = 0;
  for (int64_t at = 0; at < block->count; at += 64)
    for (int64_t i = 0; i < min_i64(64, block->count - at); i++) {
      const uint64_t word = block->words[at + i] & -has_bit(block->present[at / 64], i);
      lows += (uint32_t)word;
      highs += (int64_t)word >> 32;
    }
  const int128 sum = (int128)highs * (1LL << 32) + lows;
  const uint64_t cells[] = {(uint64_t)sum, (uint64_t)(sum >> 64), (uint64_t)(sum >> 127)};
  fold_merge(job, FOLD_SUM, VALUE_WIDE, cell, 1, cells, 1, false);
}

ROW_FN void update_block(const fold_job *job, int fold, int kind, const value_block *block,
                         lane_states *lanes, uint64_t *state) {
  if (kind == VALUE_WIDE && fold == FOLD_SUM && block->narrowed) {
    sum_narrowed(job, block, state + job->first_cell[fold]);
    return;
  }

  if (!folds_in_lanes(fold, kind)) {
    FOR_SET_BITS(i, block->present, block->count) {
      fold_update(job, fold, kind, state + job->first_cell[fold], 1, block->words[i],
                  block->first + i, false);
    }
    return;
  }
  uint64_t *restrict cells = lanes->cells[fold];
  const uint64_t filler = lanes->filler;
  for (int64_t at = 0; at < block->count; at += LANES) {
    const uint64_t *restrict words = block->words + at;
    const uint64_t present = block->present[at / LANES];
    const int64_t count = min_i64(LANES, block->count - at);
    for (int64_t i = 0; i < count; i++)
      update_lane(job, fold, kind, cells + i, words[i], has_bit(present, i), filler);
  }
}

static void merge_lanes(const fold_job *job, int fold, lane_states *lanes, int64_t used,
                        uint64_t *state) {
  for (uint64_t *cell = lanes->cells[fold]; cell < lanes->cells[fold] + used; cell++) {
    if (keeps_doubles(job, fold, job->kind)) {
      fold_update(job, fold, VALUE_FLOAT, state + job->first_cell[fold], 1, *cell ^ lanes->filler,
                  0, false);
      continue;
    }
    if (fold == FOLD_MOMENTS) cell[0] = ~lanes->filler;
    if (fold == FOLD_SUM && job->kind == VALUE_INTEGER) {
      const int128 sum = (int128)(int64_t)cell[LANES] * (1LL << 32) + cell[0];
      cell[0] = (uint64_t)sum;
      cell[LANES] = (uint64_t)(sum >> 64);
    }
    fold_merge(job, fold, job->kind, state + job->first_cell[fold], 1, cell, LANES, false);
  }
}

ROW_FN void update_folds(const fold_job *job, int kind, const value_block *block,
                         lane_states *lanes, uint64_t *state) {
#define UPDATE_IF_WANTED(fold) \
  if (job_wants(job, fold)) update_block(job, fold, kind, block, lanes, state);
  VALUE_FOLDS(UPDATE_IF_WANTED)
#undef UPDATE_IF_WANTED
}

/* The entries of a dictionary that a tile has folded. Folding one again changes no minimum, maximum
 * or truth, so a block whose whole range of codes has been seen needs no look at its values. */
typedef struct seen_codes {
  uint8_t flags[REMEMBERED_CODES];
} seen_codes;

ROW_FN bool repeats_change_nothing(const fold_job *job) {
  return job_has_codes(job) && !(job->folds & ~(FOLD_BIT(FOLD_MISSING) | FOLD_BIT(FOLD_MIN) |
                                                FOLD_BIT(FOLD_MAX) | FOLD_BIT(FOLD_TRUTH)));
}

/* A negative code, which only a null row can hold, is above all others. */
ROW_FN bool codes_all_seen(const column_view *codes, const seen_codes *seen, int64_t first,
                           int64_t count) {
  uint64_t lowest = 0, highest = 0;
#define RANGE_CASE(type)                                                      \
  case sizeof(type): {                                                        \
    const type *values = (const type *)codes->values + codes->offset + first; \
    type low = values[0], high = low;                                         \
    for (int64_t i = 0; i < count; i++) {                                     \
      low = values[i] < low ? values[i] : low;                                \
      high = values[i] > high ? values[i] : high;                             \
    }                                                                         \
    lowest = low, highest = high;                                             \
    break;                                                                    \
  }
  switch (physical_width(codes->physical)) {
    RANGE_CASE(uint8_t)
    RANGE_CASE(uint16_t) RANGE_CASE(uint32_t) RANGE_CASE(uint64_t) default : break;
  }
#undef RANGE_CASE
  return highest < REMEMBERED_CODES && !memchr(seen->flags + lowest, 0, highest - lowest + 1);
}

/* Gives the row at which folding must go on. Strides grow while they succeed. */
ROW_FN int64_t skip_seen(const column_view *codes, const seen_codes *seen, int64_t first,
                         int64_t end) {
  for (int64_t stride = BLOCK_ROWS; first < end; stride = min_i64(2 * stride, TILE_ROWS)) {
    const int64_t count = min_i64(stride, end - first);
    if (!codes_all_seen(codes, seen, first, count)) break;
    first += count;
  }
  return first;
}

ROW_FN void remember_codes(const fold_job *job, const value_block *block, seen_codes *seen) {
  FOR_SET_BITS(i, block->present, block->count) {
    const int64_t code = job_value_row(job, block->first + i);
    if (code < REMEMBERED_CODES) seen->flags[code] = 1;
  }
}

CPU_CLONES static void fold_rows(const fold_job *given, int64_t begin, int64_t end,
                                 uint64_t *state) {
  const fold_job job = *given;
  lane_states lanes;
  lanes.has_value = false;
  for (int fold = FOLD_SUM; fold < LANE_FOLDS; fold++)
    if (job_wants(given, fold)) memset(lanes.cells[fold], 0, sizeof lanes.cells[fold]);
  int64_t missing = end - begin;
  value_block block;
  seen_codes seen;
  const bool skips = repeats_change_nothing(&job);
  if (skips) memset(&seen, 0, sizeof seen);
  for (int64_t first = begin; first < end; first += BLOCK_ROWS) {
    const int64_t unseen = skips ? skip_seen(&job.codes, &seen, first, end) : first;
    if (unseen > first)
      missing -= cpu_count_rows(&(row_mask){.bits = job.codes.validity, .offset = job.codes.offset},
                                first, unseen);
    first = unseen;
    if (first == end) break;
    cpu_read_values(given, first, end, &block);
    if (skips) remember_codes(&job, &block, &seen);
    for (int64_t at = 0; at < block.count; at += 64) {
      const uint64_t present = block.present[at / 64];
      missing -= count_ones(present);
      if (lanes.has_value || !present) continue;
      lanes.filler = block.words[at + trailing_zeros(present)];
      lanes.has_value = true;
    }
    if (!lanes.has_value) continue;
    switch (job.kind) {
    case VALUE_FLOAT: update_folds(&job, VALUE_FLOAT, &block, &lanes, state); break;
    case VALUE_INTEGER: update_folds(&job, VALUE_INTEGER, &block, &lanes, state); break;
    default: update_folds(&job, VALUE_WIDE, &block, &lanes, state); break;
    }
  }
  if (job_wants(given, FOLD_MISSING)) state[job.first_cell[FOLD_MISSING]] = (uint64_t)missing;
  for (int fold = FOLD_SUM; lanes.has_value && fold < LANE_FOLDS; fold++)
    if (job_wants(given, fold) && folds_in_lanes(fold, job.kind))
      merge_lanes(given, fold, &lanes, min_i64(LANES, end - begin), state);
}

typedef struct column_fold_work {
  const fold_job *jobs;
  int64_t rows, tile_rows, tiles, state_cells;
  uint64_t *states; /* For each job, those of its tiles. */
} column_fold_work;

static void fold_tasks(const void *shared, cpu_tile tasks) {
  const column_fold_work *work = shared;
  for (int64_t task = tasks.begin; task < tasks.end; task++) {
    const int64_t begin = task % work->tiles * work->tile_rows;
    fold_rows(&work->jobs[task / work->tiles], begin, min_i64(work->rows, begin + work->tile_rows),
              work->states + task * work->state_cells);
  }
}

cln_status cpu_fold_columns(call_scope *call, int64_t rows, const fold_job *jobs, int64_t count) {
  call_count_launch(call);
  const int64_t size = min_i64(MOST_TILE_ROWS, round_up(rows / TILES_WANTED + 1, LEAST_TILE_ROWS));
  column_fold_work work = {jobs, rows, cpu_tile_size(call, size), 0, 0, NULL};
  work.tiles = ceil_div(rows, work.tile_rows);
  for (int64_t i = 0; i < count; i++)
    work.state_cells = max_i64(work.state_cells, round_up(jobs[i].cells, CACHE_LINE / 8));
  CALL_ARRAY(call, work.states, count * work.tiles * work.state_cells);
  cpu_for_tiles(call, count * work.tiles, ceil_div(work.tile_rows, max_i64(1, rows)), fold_tasks,
                &work);
  const uint64_t *from = work.states;
  for (const fold_job *job = jobs; job < jobs + count; job++) {
    for (int cell = 0; cell < job->cells; cell++) job->states[cell] = 0;
    for (int64_t tile = 0; tile < work.tiles; tile++, from += work.state_cells)
      for (uint32_t folds = job->folds; folds; folds &= folds - 1) {
        const int fold = trailing_zeros(folds), cell = job->first_cell[fold];
        fold_merge(job, fold, job->kind, job->states + cell, 1, from + cell, 1, false);
      }
  }
  return CLN_OK;
}
