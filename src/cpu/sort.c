/* A stable radix sort from the highest digit. Each range takes its digit from the span of its own
 * words, so skew and shared prefixes cost no empty passes. All threads split a large range
 * together, and small ranges go to one thread each. The last pass has more digits than rows, which
 * leaves next to nothing for the insertion sort that follows it. */
#include "cpu/parallel.h"
#include "order_backend.h"

enum {
  DIGIT_BITS = 12,
  DIGITS = 1 << DIGIT_BITS,
  SPLIT_BITS = 11,       /* For a pass that is not the last, whose writes may miss the cache. */
  LAST_PASS_ROWS = 6000, /* Up to this, one pass leaves few rows to a digit. */
  INSERTION_ROWS = 24,
  LARGE_ROWS = 1 << 17,
  RANGES_PER_THREAD = 4 /* A range that is a smaller part of the input is one thread's. */
};

typedef struct share_counts {
  uint64_t lowest, highest, varying; /* The last has the bits in which some words differ. */
  int64_t next[DIGITS];
} share_counts;

/* Words and row numbers move between two sides. Side 0 is the result. */
typedef struct sorter {
  const call_scope *call;
  uint64_t *words[2];
  void *rows[2];
  int64_t large; /* Ranges longer than this use all threads. */
  share_counts *shares;
  int32_t width;
} sorter;

typedef struct sort_range {
  const sorter *sorter;
  int64_t begin, count;
  int side;
  const word_source *source; /* If set, the range is the whole input, and is read from here. */
} sort_range;

/* One pass, which moves a range to the other side in the order of a digit. */
typedef struct radix_pass {
  sort_range range;
  share_counts *shares;
  const int64_t *ends; /* Of each digit's rows, once they have moved. */
  uint64_t lowest;
  int shift, digits;
  bool is_last; /* The words agree in all bits below the digit. */
} radix_pass;

/* Where a range's words and rows are read. `width` is 0 if a row's number is its position. */
typedef struct range_reader {
  word_source words;
  const void *rows;
  int32_t width;
} range_reader;

ROW_FN uint64_t word_at(const range_reader *from, int64_t at) {
  return source_word(&from->words, from->words.values[at]);
}

ROW_FN uint64_t row_at(const range_reader *from, int64_t at) {
  return (uint64_t)(from->width ? load_index(from->rows, from->width, at) : at);
}

/* Runs `loop(from, width, ...)` with the reader's layout and the rows' width as constants. */
#define WITH_READER(range, loop, ...)                                                           \
  do {                                                                                          \
    const sorter *owner = (range).sorter;                                                       \
    const word_source *source = (range).source;                                                 \
    const word_source moved = {owner->words[(range).side], 0, PHYSICAL_U64};                    \
    if (!source && owner->width == 4)                                                           \
      loop((range_reader){moved, owner->rows[(range).side], 4}, 4, __VA_ARGS__);                \
    else if (!source)                                                                           \
      loop((range_reader){moved, owner->rows[(range).side], 8}, 8, __VA_ARGS__);                \
    else if (source->physical == PHYSICAL_F64)                                                  \
      loop((range_reader){.words = {source->values, source->flip, PHYSICAL_F64}}, owner->width, \
           __VA_ARGS__);                                                                        \
    else                                                                                        \
      loop((range_reader){.words = {source->values, source_word(source, 0), PHYSICAL_U64}},     \
           owner->width, __VA_ARGS__);                                                          \
  } while (0)

/* Sorts into the result, which may be where the range already is. */
ROW_FN void insert_rows(range_reader from, int width, const sorter *s, int64_t begin, int64_t end) {
  uint64_t *words = s->words[0], greatest = 0;
  void *rows = s->rows[0];
  for (int64_t next = begin; next < end; next++) {
    const uint64_t word = word_at(&from, next), row = row_at(&from, next);
    int64_t at = next;
    if (word >= greatest)
      greatest = word;
    else
      do {
        words[at] = words[at - 1];
        store_integer(rows, width, at, (uint64_t)load_index(rows, width, at - 1));
      } while (--at > begin && word < words[at - 1]);
    words[at] = word;
    store_integer(rows, width, at, row);
  }
}

static void insertion_tile(const void *shared, cpu_tile tile) {
  const sort_range *range = shared;
  WITH_READER(*range, insert_rows, range->sorter, range->begin + tile.begin,
              range->begin + tile.end);
}

ROW_FN void span_rows(range_reader from, int width, const radix_pass *pass, cpu_tile tile) {
  (void)width;
  uint64_t lowest = ~0ULL, highest = 0, varying = 0;
  const uint64_t model = word_at(&from, pass->range.begin);
  for (int64_t at = pass->range.begin + tile.begin; at < pass->range.begin + tile.end; at++) {
    const uint64_t word = word_at(&from, at);
    lowest = word < lowest ? word : lowest;
    highest = word > highest ? word : highest;
    varying |= word ^ model;
  }
  pass->shares[tile.index].varying = varying;
  pass->shares[tile.index].lowest = lowest;
  pass->shares[tile.index].highest = highest;
}

ROW_FN void count_rows(range_reader from, int width, const radix_pass pass, cpu_tile tile) {
  (void)width;
  int64_t *restrict counts = pass.shares[tile.index].next;
  memset(counts, 0, (size_t)pass.digits * sizeof *counts);
  for (int64_t at = pass.range.begin + tile.begin; at < pass.range.begin + tile.end; at++)
    counts[(word_at(&from, at) - pass.lowest) >> pass.shift]++;
}

ROW_FN void scatter_rows(range_reader from, int width, const radix_pass pass, cpu_tile tile) {
  uint64_t *words = pass.range.sorter->words[!pass.range.side];
  void *rows = pass.range.sorter->rows[!pass.range.side];
  int64_t *restrict next = pass.shares[tile.index].next;
  for (int64_t at = pass.range.begin + tile.begin; at < pass.range.begin + tile.end; at++) {
    const uint64_t word = word_at(&from, at);
    const int64_t to = next[(word - pass.lowest) >> pass.shift]++;
    words[to] = word;
    store_integer(rows, width == 4 ? 4 : 8, to, row_at(&from, at));
  }
}

CPU_CLONES static void span_tile(const void *shared, cpu_tile tile) {
  const radix_pass *pass = shared;
  WITH_READER(pass->range, span_rows, pass, tile);
}

CPU_CLONES static void count_tile(const void *shared, cpu_tile tile) {
  const radix_pass *pass = shared;
  WITH_READER(pass->range, count_rows, *pass, tile);
}

CPU_CLONES static void scatter_tile(const void *shared, cpu_tile tile) {
  const radix_pass *pass = shared;
  WITH_READER(pass->range, scatter_rows, *pass, tile);
}

/* False if the words are all equal. */
static bool choose_digit(radix_pass *pass, int64_t share_rows, int64_t shares) {
  const int64_t count = pass->range.count;
  cpu_for_tiles(pass->range.sorter->call, count, share_rows, span_tile, pass);
  uint64_t highest = 0, varying = 0;
  pass->lowest = ~0ULL;
  for (const share_counts *share = pass->shares; share < pass->shares + shares; share++) {
    if (share->lowest < pass->lowest) pass->lowest = share->lowest;
    if (share->highest > highest) highest = share->highest;
    varying |= share->varying;
  }
  if (!varying) return false;
  const int fixed_bits = trailing_zeros(varying), row_bits = bit_length((uint64_t)count);
  const uint64_t span = highest - pass->lowest;
  int64_t bits = min_i64(DIGIT_BITS, row_bits + 1);
  if (count > LAST_PASS_ROWS && bit_length(span) - fixed_bits > SPLIT_BITS)
    bits = min_i64(SPLIT_BITS, row_bits - 9);
  pass->shift = (int)max_i64(fixed_bits, bit_length(span) - bits);
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the shift is 0 or more. */
  pass->digits = (int)(span >> pass->shift) + 1;
  pass->is_last = pass->shift == fixed_bits;
  return true;
}

/* Turns the shares' counts into their places, and gives the most rows that a digit has. */
static int64_t place_digits(const radix_pass *pass, int64_t shares) {
  int64_t at = pass->range.begin, most = 0;
  for (int digit = 0; digit < pass->digits; digit++) {
    const int64_t start = at;
    for (share_counts *share = pass->shares; share < pass->shares + shares; share++) {
      const int64_t count = share->next[digit];
      share->next[digit] = at;
      at += count;
    }
    most = max_i64(most, at - start);
  }
  return most;
}

static sort_range digits_range(const radix_pass *pass, int64_t first, int64_t end) {
  const int64_t begin = first ? pass->ends[first - 1] : pass->range.begin;
  return (sort_range){pass->range.sorter, begin, end > first ? pass->ends[end - 1] - begin : 0,
                      !pass->range.side, NULL};
}

static void insertion_sort(sort_range range) {
  insertion_tile(&range, (cpu_tile){.end = range.count});
}

static void sort_words(sort_range range);

/* Neighbouring digits with few rows share one insertion sort. */
static void small_digits_tile(const void *shared, cpu_tile tile) {
  int64_t first = tile.begin;
  for (int64_t digit = first; digit < tile.end; digit++) {
    const sort_range range = digits_range(shared, digit, digit + 1);
    if (range.count <= INSERTION_ROWS) continue;
    insertion_sort(digits_range(shared, first, digit));
    if (range.count <= range.sorter->large) sort_words(range);
    first = digit + 1;
  }
  insertion_sort(digits_range(shared, first, tile.end));
}

/* Each level takes at least four bits off the span, which bounds the depth. */
static void sort_words(sort_range range) {
  const sorter *s = range.sorter;
  const bool large = range.count > s->large;
  const int64_t size = large ? cpu_share_size(s->call, range.count, TILE_ROWS) : range.count;
  const int64_t shares = ceil_div(range.count, size);
  share_counts own;
  radix_pass pass = {.range = range, .shares = shares > 1 ? s->shares : &own, .ends = own.next};
  if (!choose_digit(&pass, size, shares)) {
    if (range.side || range.source)
      cpu_for_tiles(s->call, range.count, size, insertion_tile, &range);
    return;
  }
  cpu_for_tiles(s->call, range.count, size, count_tile, &pass);
  const int64_t most = place_digits(&pass, shares);
  cpu_for_tiles(s->call, range.count, size, scatter_tile, &pass);
  if (shares > 1) memcpy(own.next, s->shares[shares - 1].next, sizeof own.next);
  const sort_range moved = digits_range(&pass, 0, pass.digits);
  if (pass.is_last) {
    if (moved.side) cpu_for_tiles(s->call, range.count, size, insertion_tile, &moved);
  } else if (most <= INSERTION_ROWS) {
    insertion_sort(moved);
  } else {
    cpu_for_tiles(s->call, pass.digits, large ? 1 : pass.digits, small_digits_tile, &pass);
    for (int digit = 0; most > s->large && digit < pass.digits; digit++)
      if (digits_range(&pass, digit, digit + 1).count > s->large)
        sort_words(digits_range(&pass, digit, digit + 1));
  }
}

/* The first pass writes to side 0, so that later ones can use side 1 as scratch. */
cln_status cpu_sort_words(call_scope *call, const sort_job *job) {
  call_count_launch(call);
  sorter s = {.call = call,
              .words[1] = (uint64_t *)job->source.values,
              .rows[0] = job->order,
              .large = cpu_tile_size(call, max_i64(LARGE_ROWS, job->rows / RANGES_PER_THREAD /
                                                                   cpu_thread_count(call))),
              .width = job->width};
  TRY(call_memory(call, job->rows, sizeof(uint64_t), &s.words[0]));
  if (!job->consumes) TRY(call_memory(call, job->rows, sizeof(uint64_t), &s.words[1]));
  TRY(call_memory(call, job->rows, (size_t)job->width, &s.rows[1]));
  TRY(call_memory(call, cpu_share_count(call, job->rows, TILE_ROWS), sizeof *s.shares, &s.shares));
  sort_words((sort_range){&s, 0, job->rows, 1, &job->source});
  call_free(call, s.shares);
  call_free(call, s.rows[1]);
  call_free(call, s.words[1]);
  if (job->words)
    *job->words = s.words[0];
  else
    call_free(call, s.words[0]);
  return CLN_OK;
}
