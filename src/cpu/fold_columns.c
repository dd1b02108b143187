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
  LANE_FOLDS = FOLD_MOMENTS + 1,
  STEP_BYTES = 1024, /* For quick folds: memory would idle while a longer step is folded. */
  EXTREME_FOLDS =
      FOLD_BIT(FOLD_MIN) | FOLD_BIT(FOLD_MAX) | FOLD_BIT(FOLD_ARGMIN) | FOLD_BIT(FOLD_ARGMAX),
  ONCE_IS_ENOUGH = EXTREME_FOLDS | FOLD_BIT(FOLD_TRUTH) | FOLD_BIT(FOLD_FIRST),
  EXTREMES_STEP = 2048
};

typedef struct lane_states {
  _Alignas(CACHE_LINE) uint64_t cells[LANE_FOLDS][MAX_FOLD_CELLS * LANES];
  uint64_t filler;  /* The tile's first value. It stands in for missing ones. */
  uint64_t pivot;   /* The first that is a double or equals one, as that. */
  uint64_t best[2]; /* For FOLD_ARGMIN and FOLD_ARGMAX: a row with a lesser word cannot win. */
  bool has_value, has_pivot;
} lane_states;

/* False if the block has none. */
ROW_FN bool first_value(const value_block *block, uint64_t *out) {
  FOR_SET_BITS(i, block->present, block->count) {
    *out = block->words[i];
    return true;
  }
  return false;
}

ROW_FN bool folds_in_lanes(int fold, int kind) { return kind != VALUE_WIDE && fold < FOLD_MOMENTS; }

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
    for (int64_t i = 0; i < 64; i++) {
      const uint64_t word = block->words[at + i] & -has_bit(block->present[at / 64], i);
      lows += (uint32_t)word;
      highs += (int64_t)word >> 32;
    }
  const int128 sum = (int128)highs * (1LL << 32) + lows;
  const uint64_t cells[] = {(uint64_t)sum, (uint64_t)(sum >> 64), (uint64_t)(sum >> 127)};
  fold_merge(job, FOLD_SUM, VALUE_WIDE, cell, 1, cells, 1, false);
}

ROW_FN void update_lanes(const fold_job *job, int fold, int kind, const value_block *block,
                         uint64_t *restrict cells, uint64_t filler) {
  for (int64_t at = 0; at < block->count; at += LANES) {
    const uint64_t *restrict words = block->words + at;
    const uint64_t present = block->present[at / LANES];
    for (int64_t i = 0; i < LANES; i++)
      update_lane(job, fold, kind, cells + i, words[i], has_bit(present, i), filler);
  }
}

/* Finds the block's best word with vectors, and looks for its row only if it is the best so far. */
ROW_FN void keep_best_word(const fold_job *job, int fold, int kind, const value_block *block,
                           uint64_t *cell, uint64_t *best) {
  const uint64_t flip = (fold == FOLD_ARGMIN ? ~0ULL : 0) ^ (kind == VALUE_WIDE ? SIGN_BIT : 0);
  uint64_t top = 0;
  for (int64_t at = 0; at < block->count; at += 64)
    for (int64_t i = 0; i < 64; i++)
      cell_raise(&top,
                 (job_ordinal(job, kind, block->words[at + i]) ^ flip) &
                     -has_bit(block->present[at / 64], i),
                 false);
  if (top <= *best && *best) return;
  for (int64_t at = 0; at < block->count; at += 64) {
    uint64_t tops = 0;
    for (int64_t i = 0; i < 64; i++)
      tops |= bit_if((job_ordinal(job, kind, block->words[at + i]) ^ flip) == top, i);
    tops &= block->present[at / 64];
    if (!tops) continue;
    fold_update(job, fold, kind, cell, 1, 0, block->first + at + trailing_zeros(tops), false);
    *best = top;
    return;
  }
}

/* The first eight bytes of the best string so far rule out most others. */
ROW_FN void keep_best_string(const fold_job *job, int fold, const value_block *block,
                             uint64_t *cell, uint64_t *best) {
  const uint64_t flip = fold == FOLD_ARGMIN ? ~0ULL : 0;
  FOR_SET_BITS(i, block->present, block->count) {
    const int64_t row = block->first + i;
    const uint64_t word =
        reverse_bytes(span_word(view_bytes(&job->values, job_value_row(job, row)), 0)) ^ flip;
    if (word < *best) continue;
    *best = word;
    fold_update(job, fold, VALUE_WIDE, cell, 1, 0, row, false);
  }
}

ROW_FN void update_block(const fold_job *job, int fold, int kind, const value_block *block,
                         lane_states *lanes, uint64_t *state) {
  uint64_t *cell = state + job->first_cell[fold];
  value_block doubles;
  if (folds_in_lanes(fold, kind)) {
    update_lanes(job, fold, kind, block, lanes->cells[fold], lanes->filler);
  } else if (fold == FOLD_SUM && block->narrowed) {
    sum_narrowed(job, block, cell);
  } else if (fold == FOLD_MOMENTS &&
             (kind == VALUE_FLOAT || as_doubles(job, kind, block, &doubles))) {
    if (kind != VALUE_FLOAT) block = &doubles;
    if (!lanes->has_pivot) lanes->has_pivot = first_value(block, &lanes->pivot);
    update_lanes(job, fold, VALUE_FLOAT, block, lanes->cells[fold], lanes->pivot);
  } else if (fold >= FOLD_ARGMIN && (kind != VALUE_WIDE || block->narrowed)) {
    keep_best_word(job, fold, kind, block, cell, &lanes->best[fold - FOLD_ARGMIN]);
  } else if (fold >= FOLD_ARGMIN && job->values.physical == PHYSICAL_BYTES) {
    keep_best_string(job, fold, block, cell, &lanes->best[fold - FOLD_ARGMIN]);
  } else {
    FOR_SET_BITS(i, block->present, block->count)
    fold_update(job, fold, kind, cell, 1, block->words[i], block->first + i, false);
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
    if (fold == FOLD_MOMENTS) cell[0] = ~lanes->pivot;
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

/* The entries of a dictionary that a tile has folded. Folding one again changes no extreme or
 * truth, so a block whose whole range of codes has been seen needs no look at its values. */
typedef struct seen_codes {
  uint8_t flags[REMEMBERED_CODES];
} seen_codes;

ROW_FN bool repeats_change_nothing(const fold_job *job) {
  return job_has_codes(job) && !(job->folds & ~(ONCE_IS_ENOUGH | FOLD_BIT(FOLD_MISSING)));
}

/* The words of the least and greatest of some integers, null or not. */
ROW_FN void find_extremes(const column_view *view, int64_t first, int64_t count, uint64_t *out) {
  switch (view->physical) {
#define EXTREMES_CASE(physical, type)                                       \
  case physical: {                                                          \
    const type *values = (const type *)view->values + view->offset + first; \
    type low = values[0], high = low;                                       \
    for (int64_t i = 0; i < count; i++) {                                   \
      low = values[i] < low ? values[i] : low;                              \
      high = values[i] > high ? values[i] : high;                           \
    }                                                                       \
    out[0] = (uint64_t)low, out[1] = (uint64_t)high;                        \
    break;                                                                  \
  }
    INTEGER_PHYSICALS(EXTREMES_CASE)
#undef EXTREMES_CASE
  default: out[0] = out[1] = 0;
  }
}

/* Only a null row can hold a negative code. */
ROW_FN bool codes_all_seen(const column_view *codes, const seen_codes *seen, int64_t first,
                           int64_t count) {
  uint64_t ends[2];
  find_extremes(codes, first, count, ends);
  return (ends[0] | ends[1]) < REMEMBERED_CODES &&
         !memchr(seen->flags + ends[0], 0, ends[1] - ends[0] + 1);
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

/* Leaves present only the first row of each code. */
ROW_FN void keep_new_codes(const fold_job *job, value_block *block, seen_codes *seen) {
  FOR_SET_BITS(i, block->present, block->count) {
    const int64_t code = job_value_row(job, block->first + i);
    if (code >= REMEMBERED_CODES) continue;
    block->present[i / 64] ^= bit_if(seen->flags[code], i % 64);
    seen->flags[code] = 1;
  }
}

/* Booleans are counted. All but their count is told by the first true and the first false. */
ROW_FN bool folds_by_counting(const fold_job *job) {
  return job->values.physical == PHYSICAL_BIT && !job_has_codes(job) &&
         !(job->folds & ~(ONCE_IS_ENOUGH | FOLD_BIT(FOLD_MISSING) | FOLD_BIT(FOLD_SUM)));
}

static void fold_booleans(const fold_job *job, int64_t begin, int64_t end, uint64_t *state) {
  const column_view *view = &job->values;
  const row_mask valid = {NULL, view->validity, view->offset, end},
                 trues = {view->values, view->validity, view->offset, end};
  const int64_t present = cpu_count_rows(&valid, begin, end),
                ones = cpu_count_rows(&trues, begin, end), counts[] = {present - ones, ones};
  if (job_wants(job, FOLD_MISSING))
    state[job->first_cell[FOLD_MISSING]] = (uint64_t)(end - begin - present);
  if (job_wants(job, FOLD_SUM)) state[job->first_cell[FOLD_SUM]] = (uint64_t)ones;
  for (int value = 0; value < 2; value++) {
    if (!counts[value]) continue;
    int64_t word = begin / 64;
    uint64_t found = 0;
    while (!(found = mask_word(&trues, word) ^ (value ? 0 : mask_word(&valid, word)))) word++;
    for (uint32_t folds = job->folds & ONCE_IS_ENOUGH; folds; folds &= folds - 1)
      fold_update(job, trailing_zeros(folds), VALUE_INTEGER,
                  state + job->first_cell[trailing_zeros(folds)], 1, (uint64_t)value,
                  64 * word + trailing_zeros(found), false);
  }
}

/* Integers without nulls are folded in their own width, of which a vector holds more. */
ROW_FN bool folds_in_own_width(const fold_job *job) {
  return is_integer(job->values.physical) && physical_width(job->values.physical) < 8 &&
         !job->values.validity && !job_has_codes(job) &&
         !(job->folds & ~(FOLD_BIT(FOLD_SUM) | EXTREME_FOLDS));
}

/* An extreme's row is looked for only in the first step that holds it. */
ROW_FN void fold_extremes(const fold_job *job, int64_t begin, int64_t end, uint64_t *state) {
  int64_t best[2] = {INT64_MAX, INT64_MIN}, rows[2] = {begin, begin};
  for (int64_t first = begin; first < end; first += EXTREMES_STEP) {
    uint64_t own[2];
    find_extremes(&job->values, first, min_i64(EXTREMES_STEP, end - first), own);
    if ((int64_t)own[0] < best[0]) best[0] = (int64_t)own[0], rows[0] = first;
    if ((int64_t)own[1] > best[1]) best[1] = (int64_t)own[1], rows[1] = first;
  }
  for (uint32_t folds = job->folds & EXTREME_FOLDS; folds; folds &= folds - 1) {
    const int fold = trailing_zeros(folds), side = fold == FOLD_MAX || fold == FOLD_ARGMAX;
    while (fold >= FOLD_ARGMIN && (int64_t)view_word(&job->values, rows[side]) != best[side])
      rows[side]++;
    fold_update(job, fold, VALUE_INTEGER, state + job->first_cell[fold], 1, (uint64_t)best[side],
                rows[side], false);
  }
}

CPU_CLONES static void fold_narrow(const fold_job *job, int64_t begin, int64_t end,
                                   uint64_t *state) {
  const column_view *view = &job->values;
  if (job_wants(job, FOLD_SUM)) {
    int64_t sum = 0;
    switch (view->physical) {
#define SUM_CASE(physical, type)                                              \
  case physical:                                                              \
    for (int64_t row = view->offset + begin; row < view->offset + end; row++) \
      sum += (int64_t)((const type *)view->values)[row];                      \
    break;
      INTEGER_PHYSICALS(SUM_CASE)
#undef SUM_CASE
    default: break;
    }
    state[job->first_cell[FOLD_SUM]] = (uint64_t)sum;
    state[job->first_cell[FOLD_SUM] + 1] = (uint64_t)(sum >> 63);
  }
  if (job->folds & EXTREME_FOLDS) fold_extremes(job, begin, end, state);
}

CPU_CLONES static void fold_rows(const fold_job *given, int64_t begin, int64_t end,
                                 uint64_t *state) {
  const fold_job job = *given;
  lane_states lanes;
  lanes.has_value = lanes.has_pivot = false;
  lanes.best[0] = lanes.best[1] = lanes.pivot = 0;
  for (int fold = FOLD_SUM; fold < LANE_FOLDS; fold++)
    if (job_wants(given, fold)) memset(lanes.cells[fold], 0, sizeof lanes.cells[fold]);
  int64_t missing = end - begin;
  value_block block;
  seen_codes seen;
  const bool skips = repeats_change_nothing(&job);
  if (skips) memset(&seen, 0, sizeof seen);
  const int64_t width = max_i64(1, physical_width(job_rows(given)->physical)),
                step = job_wants(given, FOLD_MOMENTS) ? BLOCK_ROWS
                                                      : min_i64(BLOCK_ROWS, STEP_BYTES / width),
                ahead = max_i64(step, BYTES_AHEAD / width);
  for (int64_t first = begin; first < end; first += step) {
    const int64_t unseen = skips ? skip_seen(&job.codes, &seen, first, end) : first;
    if (unseen > first)
      missing -= cpu_count_rows(&(row_mask){.bits = job.codes.validity, .offset = job.codes.offset},
                                first, unseen);
    first = unseen;
    if (first == end) break;
    fetch_rows(job_rows(given), first + ahead, min_i64(end, first + ahead + step));
    cpu_read_values(given, first, min_i64(end, first + step), &block);
    for (int64_t at = 0; at < block.count; at += 64) missing -= count_ones(block.present[at / 64]);
    if (skips) keep_new_codes(&job, &block, &seen);
    if (!lanes.has_value) lanes.has_value = first_value(&block, &lanes.filler);
    if (!lanes.has_value) continue;
    switch (job.kind) {
    case VALUE_FLOAT: update_folds(&job, VALUE_FLOAT, &block, &lanes, state); break;
    case VALUE_INTEGER: update_folds(&job, VALUE_INTEGER, &block, &lanes, state); break;
    default: update_folds(&job, VALUE_WIDE, &block, &lanes, state); break;
    }
  }
  if (job_wants(given, FOLD_MISSING)) state[job.first_cell[FOLD_MISSING]] = (uint64_t)missing;
  for (int fold = FOLD_SUM; lanes.has_value && fold < LANE_FOLDS; fold++)
    if (job_wants(given, fold) &&
        (fold == FOLD_MOMENTS ? lanes.has_pivot : folds_in_lanes(fold, job.kind)))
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
    const fold_job *job = &work->jobs[task / work->tiles];
    (folds_by_counting(job)    ? fold_booleans
     : folds_in_own_width(job) ? fold_narrow
                               : fold_rows)(job, begin,
                                            min_i64(work->rows, begin + work->tile_rows),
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
