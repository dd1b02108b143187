/* A stable radix sort from the highest digit. Each range takes its digit from the span of its own
 * words, so skew and shared prefixes cost no empty passes. All threads split a large range
 * together, and small ranges go to one thread each. Rows with equal words are merge sorted by their
 * keys. */
#include "cpu/primitives.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, INSERTION_ROWS = 24, LARGE_ROWS = 1 << 17 };

/* Words and row numbers move between two sides. Side 0 of the rows is the result. */
typedef struct sorter {
  const call_scope *call;
  const row_keys *ties;
  uint64_t *words[2];
  void *rows[2];
  int64_t large; /* Ranges longer than this use all threads. */
  struct share_counts *shares;
  int32_t width;
} sorter;

typedef struct share_counts {
  uint64_t lowest, highest;
  int64_t next[DIGITS];
} share_counts;

typedef struct sort_range {
  const sorter *sorter;
  int64_t begin, count;
  int side;
} sort_range;

ROW_FN int64_t row_at(const sorter *s, int side, int64_t at) {
  return load_index(s->rows[side], s->width, at);
}

ROW_FN void put_row(const sorter *s, int side, int64_t at, int64_t row) {
  store_integer(s->rows[side], s->width == 4 ? 4 : 8, at, (uint64_t)row);
}

static bool key_precedes(const sorter *s, int64_t row, int64_t other) {
  return keys_compare(s->ties, row, s->ties, other) < 0;
}

static void move_to_result(sort_range range) {
  const sorter *s = range.sorter;
  if (range.side)
    memcpy((char *)s->rows[0] + range.begin * s->width, (char *)s->rows[1] + range.begin * s->width,
           (size_t)(range.count * s->width));
}

static void insertion_sort(sort_range range) {
  const sorter s = *range.sorter;
  uint64_t *words = s.words[range.side];
  for (int64_t next = range.begin; next < range.begin + range.count; next++) {
    const uint64_t word = words[next];
    const int64_t row = row_at(&s, range.side, next);
    int64_t at = next;
    for (; at > range.begin && word <= words[at - 1]; at--) {
      const int64_t before = row_at(&s, 0, at - 1);
      if (word == words[at - 1] && !(s.ties && key_precedes(range.sorter, row, before))) break;
      words[at] = words[at - 1];
      put_row(&s, 0, at, before);
    }
    words[at] = word;
    put_row(&s, 0, at, row);
  }
}

/* One level of the merge sort, which joins pairs of sorted runs. */
typedef struct merge_level {
  sort_range range;
  int64_t run;
} merge_level;

static void merge_tile(const void *shared, cpu_tile tile) {
  const merge_level *level = shared;
  const sorter *s = level->range.sorter;
  const int side = level->range.side;
  const int64_t stop = level->range.begin + tile.end;
  for (int64_t to = level->range.begin + tile.begin; to < stop;) {
    const int64_t middle = min_i64(stop, to + level->run), end = min_i64(stop, middle + level->run);
    const bool in_order =
        middle == end || !key_precedes(s, row_at(s, side, middle), row_at(s, side, middle - 1));
    for (int64_t left = to, right = middle; to < end; to++) {
      const bool takes_right =
          left == middle || (!in_order && right < end &&
                             key_precedes(s, row_at(s, side, right), row_at(s, side, left)));
      put_row(s, !side, to, row_at(s, side, takes_right ? right++ : left++));
    }
  }
}

static void sort_equal_words(sort_range range) {
  const sorter *s = range.sorter;
  for (int64_t run = 1; s->ties && run < range.count; run *= 2, range.side ^= 1)
    cpu_for_tiles(s->call, range.count, max_i64(2 * run, s->large), merge_tile,
                  &(merge_level){range, run});
  move_to_result(range);
}

/* One pass, which moves a range to the other side in the order of a digit. */
typedef struct radix_pass {
  sort_range range;
  share_counts *shares;
  uint64_t lowest;
  int shift, digits;
  int64_t starts[DIGITS + 1];
} radix_pass;

CPU_CLONES static void span_tile(const void *shared, cpu_tile tile) {
  const radix_pass *pass = shared;
  const uint64_t *words = pass->range.sorter->words[pass->range.side] + pass->range.begin;
  uint64_t lowest = ~0ULL, highest = 0;
  for (int64_t i = tile.begin; i < tile.end; i++) {
    lowest = words[i] < lowest ? words[i] : lowest;
    highest = words[i] > highest ? words[i] : highest;
  }
  pass->shares[tile.index].lowest = lowest;
  pass->shares[tile.index].highest = highest;
}

static void count_tile(const void *shared, cpu_tile tile) {
  const radix_pass *pass = shared;
  const uint64_t *words = pass->range.sorter->words[pass->range.side] + pass->range.begin;
  int64_t *restrict counts = pass->shares[tile.index].next;
  memset(counts, 0, (size_t)pass->digits * sizeof *counts);
  for (int64_t i = tile.begin; i < tile.end; i++)
    counts[(words[i] - pass->lowest) >> pass->shift]++;
}

static void scatter_tile(const void *shared, cpu_tile tile) {
  const radix_pass *pass = shared;
  const sorter s = *pass->range.sorter;
  const int side = pass->range.side, shift = pass->shift;
  const uint64_t lowest = pass->lowest;
  const int64_t end = pass->range.begin + tile.end;
  int64_t *next = pass->shares[tile.index].next;
  for (int64_t at = pass->range.begin + tile.begin; at < end; at++) {
    const uint64_t word = s.words[side][at];
    const int64_t to = next[(word - lowest) >> shift]++;
    s.words[!side][to] = word;
    put_row(&s, !side, to, row_at(&s, side, at));
  }
}

/* False, with nothing moved, if the words are all equal. */
static bool distribute(radix_pass *pass) {
  const sorter *s = pass->range.sorter;
  const int64_t count = pass->range.count;
  const int64_t size = count > s->large ? cpu_share_size(s->call, count, TILE_ROWS) : count,
                shares = ceil_div(count, size);
  share_counts own;
  share_counts *counts = pass->shares = shares > 1 ? s->shares : &own;
  cpu_for_tiles(s->call, count, size, span_tile, pass);
  uint64_t highest = 0;
  pass->lowest = ~0ULL;
  for (int64_t i = 0; i < shares; i++) {
    if (counts[i].lowest < pass->lowest) pass->lowest = counts[i].lowest;
    if (counts[i].highest > highest) highest = counts[i].highest;
  }
  if (highest == pass->lowest) return false;
  const int bits = (int)min_i64(DIGIT_BITS, bit_length((uint64_t)count) - 1);
  pass->shift = (int)max_i64(0, bit_length(highest - pass->lowest) - bits);
  pass->digits = (int)((highest - pass->lowest) >> pass->shift) + 1;
  cpu_for_tiles(s->call, count, size, count_tile, pass);
  int64_t at = pass->range.begin;
  for (int digit = 0; digit < pass->digits; digit++) {
    pass->starts[digit] = at;
    for (int64_t i = 0; i < shares; i++) {
      at += counts[i].next[digit];
      counts[i].next[digit] = at - counts[i].next[digit];
    }
  }
  pass->starts[pass->digits] = at;
  cpu_for_tiles(s->call, count, size, scatter_tile, pass);
  return true;
}

static sort_range digit_range(const radix_pass *pass, int64_t digit) {
  return (sort_range){pass->range.sorter, pass->starts[digit],
                      pass->starts[digit + 1] - pass->starts[digit], !pass->range.side};
}

static void sort_words(sort_range range);

static void small_digits_tile(const void *shared, cpu_tile tile) {
  for (int64_t digit = tile.begin; digit < tile.end; digit++) {
    const sort_range range = digit_range(shared, digit);
    if (range.count <= INSERTION_ROWS)
      insertion_sort(range);
    else if (range.count <= range.sorter->large)
      sort_words(range);
  }
}

/* Each level takes at least four bits off the span, which bounds the depth. */
static void sort_words(sort_range range) {
  const sorter *s = range.sorter;
  radix_pass pass;
  pass.range = range;
  if (!distribute(&pass)) {
    sort_equal_words(range);
    return;
  }
  const bool large = range.count > s->large;
  cpu_for_tiles(s->call, pass.digits, large ? 1 : pass.digits, small_digits_tile, &pass);
  for (int digit = 0; large && digit < pass.digits; digit++)
    if (digit_range(&pass, digit).count > s->large) sort_words(digit_range(&pass, digit));
}

static void number_tile(const void *shared, cpu_tile tile) {
  const sorter s = *(const sorter *)shared;
  for (int64_t row = tile.begin; row < tile.end; row++) put_row(&s, 0, row, row);
}

cln_status cpu_sort(call_scope *call, uint64_t *words, int64_t rows, int bits, const row_keys *ties,
                    void *out, int32_t width) {
  (void)bits;
  call_count_launch(call);
  if (!rows) return CLN_OK;
  sorter s = {call, ties, {words}, {out}, cpu_tile_size(call, LARGE_ROWS), NULL, width};
  TRY(call_memory(call, rows, sizeof *words, &s.words[1]));
  TRY(call_memory(call, rows, (size_t)width, &s.rows[1]));
  TRY(call_memory(call, cpu_share_count(call, rows, TILE_ROWS), sizeof *s.shares, &s.shares));
  cpu_for_tiles(call, rows, s.large, number_tile, &s);
  sort_words((sort_range){&s, 0, rows, 0});
  call_free(call, s.shares);
  call_free(call, s.rows[1]);
  call_free(call, s.words[1]);
  return CLN_OK;
}
