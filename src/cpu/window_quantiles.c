/* Selects quantiles. A segment that fits the cache is copied and narrowed in place by one thread.
 * A longer one is narrowed by all threads, where it lies, until what is left fits. */
#include "cpu/constants.h"
#include "cpu/window.h"

enum {
  CACHED_VALUES = 1 << 16,
  MOST_BIN_BITS = 12,
  MOST_BINS = 1 << MOST_BIN_BITS,
  READ_BLOCK = 1024,
  TASKS_PER_THREAD = 4
};

/* ---- One thread ---- */

ROW_FN void convert(column_view view, int64_t first, int64_t count, uint64_t *restrict out) {
  for (int64_t i = 0; i < count; i++)
    out[i] = ordinal_of(view_word(&view, first + i), view.physical);
}

/* Writes the ordinals of the rows that have a value, and gives their number. */
ROW_FN int64_t read_ordinals(const quantile_job *job, int64_t first, int64_t count,
                             uint64_t *restrict out) {
  column_view view = job->values;
  WITH_LAYOUT(view.physical, convert(view, first, count, out));
  const uint64_t nan = ordinal_of(~0ULL, PHYSICAL_F64);
  int64_t nans = 0, kept = count;
  if (job->nan_is_null)
    for (int64_t i = 0; i < count; i++) nans += out[i] == nan;
  if (!nans && !view.validity) return count;
  /* The order is free, so the last value fills each gap. */
  for (int64_t at = (count - 1) & ~63L; at >= 0; at -= 64) {
    const int64_t length = min_i64(64, count - at), row = view.offset + first + at;
    uint64_t gaps = ~load_bits(view.validity, row, row + length) & low_bits((int)length);
    for (int64_t i = 0; nans && i < length; i++) gaps |= bit_if(out[at + i] == nan, i);
    for (; gaps; gaps &= low_bits(bit_length(gaps) - 1))
      out[at + bit_length(gaps) - 1] = out[--kept];
  }
  return kept;
}

ROW_FN void survey_ordinals(const uint64_t *ordinals, int64_t count, rank_range range,
                            range_survey *out) {
  range_survey survey = *out;
  for (int64_t i = 0; i < count; i++) survey_add(&survey, &range, ordinals[i]);
  *out = survey;
}

/* Moves those in the range to the front, and gives their number. */
ROW_FN int64_t keep_inside(uint64_t *ordinals, int64_t count, rank_range range) {
  int64_t kept = 0;
  for (int64_t first = 0; first < count; first += 64) {
    uint64_t inside = 0;
    for (int64_t i = 0; i < min_i64(64, count - first); i++)
      inside |= bit_if(range_holds(&range, ordinals[first + i]), i);
    for (; inside; inside &= inside - 1)
      ordinals[kept++] = ordinals[first + trailing_zeros(inside)];
  }
  return kept;
}

/* It overwrites the ordinals. `above` is the least value that is greater than all of them. */
ROW_FN void pick_in_place(uint64_t *ordinals, int64_t count, int64_t rank, uint64_t above,
                          quantile_pick *pick) {
  rank_range range = whole_range();
  range.rank = rank;
  uint32_t bins[MOST_BINS];
  range_survey survey = {.not_above = ~above};
  if (count > FEW_VALUES) survey_ordinals(ordinals, count, whole_range(), &survey);
  while (count > FEW_VALUES) {
    if (survey_settles(&survey, range.rank, pick)) return;
    range.low = ~survey.not_least, range.high = survey.greatest;
    const int bits = (int)min_i64(MOST_BIN_BITS, bit_length((uint64_t)count) - 1),
              shift = range_shift(&range, bits);
    memset(bins, 0, sizeof *bins << bits);
    for (int64_t i = 0; i < count; i++) bins[(ordinals[i] - range.low) >> shift]++;
    uint64_t bin = (range.high - range.low) >> shift;
    int64_t before = count - bins[bin];
    while (before > range.rank) before -= bins[--bin];
    range_narrow(&range, &survey, shift, bin, before);
    survey = (range_survey){.not_above = survey.not_above};
    survey_ordinals(ordinals, count, range, &survey);
    count = keep_inside(ordinals, count, range);
  }
  pick_among_few(ordinals, (int)count, range.rank, ~survey.not_above, pick);
}

typedef struct short_work {
  const segment_list *segments;
  const quantile_job *jobs;
  uint64_t *scratch; /* `room` for each task. */
  int64_t room;
} short_work;

/* A task's units are the segments of the first job, then those of the second, and so on. */
CPU_CLONES static void pick_short_segments(const void *shared, cpu_tile task) {
  const short_work *work = shared;
  const segment_list segments = *work->segments;
  uint64_t *ordinals = work->scratch + task.index * work->room;
  const quantile_job *job = &work->jobs[task.begin / segments.count];
  int64_t segment = task.begin % segments.count;
  for (int64_t unit = task.begin; unit < task.end; unit++, segment++) {
    if (segment == segments.count) segment = 0, job++;
    const int64_t first = view_start(&segments.view, segment),
                  rows = view_start(&segments.view, segment + 1) - first;
    if (rows > work->room) continue;
    quantile_pick *pick = &job->picks[segment];
    double fraction = 0;
    pick->count = read_ordinals(job, first, rows, ordinals);
    pick_in_place(ordinals, pick->count, quantile_rank(job, pick->count, &fraction), ~0ULL, pick);
  }
}

/* ---- All threads ---- */

typedef struct share_tally {
  range_survey survey;
  int64_t bins[MOST_BINS];
} share_tally;

typedef enum pass_kind { PASS_SURVEY, PASS_COUNT, PASS_COLLECT } pass_kind;

typedef struct long_work {
  const quantile_job *job;
  int64_t first, rows;
  rank_range range;
  pass_kind pass;
  share_tally *tallies;
  uint64_t *collected;
  int64_t *collected_count;
} long_work;

CPU_CLONES static void pass_over_share(const void *shared, cpu_tile share) {
  const long_work work = *(const long_work *)shared;
  share_tally *tally = &work.tallies[share.index];
  const int shift = range_shift(&work.range, MOST_BIN_BITS);
  uint64_t ordinals[READ_BLOCK] = {0};
  range_survey survey = {0};
  if (work.pass == PASS_COUNT) memset(tally->bins, 0, sizeof tally->bins);
  for (int64_t first = share.begin; first < share.end; first += READ_BLOCK) {
    int64_t count = read_ordinals(work.job, work.first + first,
                                  min_i64(READ_BLOCK, share.end - first), ordinals);
    const uint64_t before = survey.count;
    survey_ordinals(ordinals, count, work.range, &survey);
    if (work.pass == PASS_SURVEY || survey.count == before) continue;
    if ((int64_t)(survey.count - before) < count) count = keep_inside(ordinals, count, work.range);
    if (work.pass == PASS_COUNT)
      for (int64_t i = 0; i < count; i++) tally->bins[(ordinals[i] - work.range.low) >> shift]++;
    else
      memcpy(work.collected + __atomic_fetch_add(work.collected_count, count, __ATOMIC_RELAXED),
             ordinals, (size_t)count * sizeof *ordinals);
  }
  tally->survey = survey;
}

/* The first tally gets the bins of all. */
static range_survey run_pass(const call_scope *call, long_work *work, pass_kind pass) {
  const int64_t size = cpu_share_size(call, work->rows, TILE_ROWS / 2);
  share_tally *all = work->tallies;
  work->pass = pass;
  cpu_for_tiles(call, work->rows, size, pass_over_share, work);
  for (int64_t share = 1; share < ceil_div(work->rows, size); share++) {
    survey_merge(&all->survey, &all[share].survey);
    for (int bin = 0; pass == PASS_COUNT && bin < MOST_BINS; bin++)
      all->bins[bin] += all[share].bins[bin];
  }
  return all->survey;
}

CPU_CLONES static void pick_long_segment(const call_scope *call, long_work work, int64_t room,
                                         quantile_pick *pick) {
  work.range = whole_range();
  range_survey survey = run_pass(call, &work, PASS_SURVEY);
  int64_t left = pick->count = (int64_t)survey.count, collected = 0;
  work.range = first_range(work.job, &survey);
  if (survey_settles(&survey, work.range.rank, pick)) return;
  while (left > room) {
    survey = run_pass(call, &work, PASS_COUNT);
    if (survey_settles(&survey, work.range.rank, pick)) return;
    const int64_t *bins = work.tallies->bins;
    uint64_t bin = 0;
    int64_t before = 0;
    while (before + bins[bin] <= work.range.rank) before += bins[bin++];
    left = bins[bin];
    range_narrow(&work.range, &survey, range_shift(&work.range, MOST_BIN_BITS), bin, before);
  }
  work.collected_count = &collected;
  survey = run_pass(call, &work, PASS_COLLECT);
  pick_in_place(work.collected, collected, work.range.rank, ~survey.not_above, pick);
}

cln_status cpu_pick_quantiles(call_scope *call, const segment_list *segments,
                              const quantile_job *jobs, int64_t count) {
  call_count_launch(call);
  const int64_t rows = segments->end - segments->begin, units = segments->count * count;
  if (!units) return CLN_OK;
  const int64_t threads = cpu_share_count(call, rows * count + units, TILE_ROWS / 4),
                size = ceil_div(units, threads > 1 ? threads * TASKS_PER_THREAD : 1);
  short_work work = {segments, jobs, NULL, min_i64(rows, cpu_tile_size(call, CACHED_VALUES))};
  TRY(call_memory(call, ceil_div(units, size) * work.room, sizeof *work.scratch, &work.scratch));
  cpu_for_tiles(call, units, size, pick_short_segments, &work);
  if (rows <= work.room) return CLN_OK;

  long_work pass = {.collected = work.scratch};
  TRY(call_memory(call, cpu_share_count(call, rows, 1), sizeof *pass.tallies, &pass.tallies));
  for (int64_t segment = 0; segment < segments->count; segment++) {
    pass.first = view_start(&segments->view, segment);
    pass.rows = view_start(&segments->view, segment + 1) - pass.first;
    for (pass.job = jobs; pass.rows > work.room && pass.job < jobs + count; pass.job++)
      pick_long_segment(call, pass, work.room, &pass.job->picks[segment]);
  }
  return CLN_OK;
}
