#include "cpu/blocks.h"
#include "cpu/each_row.h"
#include "order_backend.h"

typedef enum order_kernel { TIE_KERNELS(KERNEL_ID) ORDER_KERNELS(KERNEL_ID) } order_kernel;

TIE_KERNELS(DEFINE_ROWS)
ORDER_KERNELS(DEFINE_ROWS)

enum { BLOCK = 64, PREFETCHED_KEYS = 4, SEARCHES_IN_STEP = 8, LONG_RUN = 8 };

/* A string's bytes can be fetched only once its offsets have come. */
ROW_FN void prefetch_keys(const split_at_pivot_args *args, int64_t first, bool bytes) {
  const key_node *nodes = key_nodes(&args->keys);
  for (int64_t i = 0; i < min_i64(PREFETCHED_KEYS, args->keys.node_count); i++) {
    const column_view view = nodes[i].view;
    const bool text = is_text(&nodes[i]);
    const char *base = text ? view.offsets : view.values;
    const int width = text ? view.offset_width : physical_width(view.physical);
    for (int64_t at = first; text >= bytes && at < min_i64(first + BLOCK, args->job.rows); at++) {
      const int64_t row = listed_row(&args->rows, at);
      if (bytes) {
        const byte_span span = view_bytes(&view, row);
        __builtin_prefetch(span.data);
        __builtin_prefetch(span.data + min_i64(span.size, CACHE_LINE));
      } else {
        __builtin_prefetch(base + (view.offset + row) * width);
      }
    }
  }
}

/* Tied rows lie anywhere, so their keys are fetched ahead of the comparisons. */
ROW_FN bool split_prefetched(const split_at_pivot_args *args, cpu_tile tile) {
  if (!args->rows.numbers) return false;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK) {
    prefetch_keys(args, first + 2 * BLOCK, false);
    prefetch_keys(args, first + BLOCK, true);
    split_at_pivot_rows(*args, (cpu_tile){.begin = first, .end = min_i64(first + BLOCK, tile.end)});
  }
  return true;
}

/* The leading words of up to 64 rows. Those past `count` mean nothing. */
ROW_FN void read_leading_words(const row_keys *keys, int64_t first, int64_t count,
                               uint64_t *restrict out) {
  const key_node *node = &keys->few[0];
  const column_view *view = &node->view;
  if (!fits_word(view->physical)) {
    for (int64_t i = 0; i < 64; i++) out[i] = i < count ? leading_word(keys, first + i) : 0;
    return;
  }
  uint64_t room[64];
  const uint64_t *words = cpu_widen(view, first, count, room);
  const uint64_t null = node->nulls_first ? 0 : ~0ULL, flip = node->descending ? ~0ULL : 0;
  uint64_t valid = load_bits(view->validity, view->offset + first, view->offset + first + count);
  if (is_float(view->physical)) {
    if (keys->nan_is_null) valid &= ~find_nans(words);
    for (int64_t i = 0; i < 64; i++)
      out[i] = has_bit(valid, i) ? ordinal_in(view, true, words[i]) ^ flip : null;
  } else {
    for (int64_t i = 0; i < 64; i++)
      out[i] = has_bit(valid, i) ? ordinal_in(view, false, words[i]) ^ flip : null;
  }
}

/* Only rows that share the pivot's word need the comparer, and not even they if they lose the tie.
 * Only the bitmap is gathered from what this kernel returns. */
ROW_FN bool compare_with_pivot(const reaches_pivot_args *args, cpu_tile tile) {
  const column_view *view = &args->keys.few[0].view;
  const uint64_t pivot = *args->word;
  const bool settles = word_settles(&args->keys, pivot) ||
                       (args->keys.node_count == 1 && fits_word(view->physical) &&
                        !is_float(view->physical) && !view->validity);
  const int64_t last_tie =
      settles && args->ties == CLN_TIES_FIRST ? listed_row(&args->pivot, 0) : INT64_MAX;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK) {
    const int64_t count = min_i64(BLOCK, tile.end - first);
    uint64_t words[BLOCK], reached = 0, before = 0;
    fetch_rows(view, first + 4 * BLOCK, min_i64(tile.end, first + 5 * BLOCK));
    read_leading_words(&args->keys, first, count, words);
    for (int64_t i = 0; i < BLOCK; i++) reached |= bit_if(words[i] <= pivot, i);
    for (int64_t i = 0; reached && i < BLOCK; i++) before |= bit_if(words[i] < pivot, i);
    before &= low_bits((int)count);
    for (uint64_t ties = first > last_tie ? 0 : reached & ~before & low_bits((int)count); ties;
         ties &= ties - 1)
      before |= bit_if(reaches_pivot_row(args, first + trailing_zeros(ties)), trailing_zeros(ties));
    memcpy(args->job.bits + first / 8, &before, sizeof before);
  }
  return true;
}

/* As words_below, for several limits in step, so that their reads overlap. Vectors would be slower.
 */
ROW_COLD void count_words_below(const uint64_t *words, int64_t count, uint64_t *limits) {
  const uint64_t *low[SEARCHES_IN_STEP];
  for (int i = 0; i < SEARCHES_IN_STEP; i++) low[i] = words;
  for (; count > 1; count -= count >> 1)
#pragma GCC unroll 8
    for (int i = 0; i < SEARCHES_IN_STEP; i++)
      low[i] += (count >> 1) & -(int64_t)(low[i][(count >> 1) - 1] < limits[i]);
  for (int i = 0; i < SEARCHES_IN_STEP; i++)
    limits[i] = (uint64_t)(low[i] - words + (*low[i] < limits[i]));
}

ROW_FN bool search_in_step(const search_sorted_args args, cpu_tile tile) {
  if (!args.words || !word_settles(&args.needles, SIGN_BIT)) return false;
  for (int64_t first = tile.begin; first < tile.end; first += BLOCK) {
    const int64_t count = min_i64(BLOCK, tile.end - first);
    uint64_t words[BLOCK], places[BLOCK];
    read_leading_words(&args.needles, first, count, words);
    for (int64_t i = 0; i < BLOCK; i++) places[i] = words[i] + args.after_equal;
    for (int64_t at = 0; at < count; at += SEARCHES_IN_STEP)
      count_words_below(args.words, args.haystack.rows, places + at);
    for (int64_t i = 0; i < count; i++)
      if (word_settles(&args.needles, words[i]))
        args.out[listed_row(&args.order, first + i)] = (int64_t)places[i];
      else
        search_sorted_row(&args, first + i);
  }
  return true;
}

ROW_FN bool find_whole_keys(const has_keys_args *args, cpu_tile tile) {
  const key_node *nodes = key_nodes(&args->keys);
  for (int i = args->begin; i < args->end; i = nodes[i].end)
    if (nodes[i].view.physical == PHYSICAL_NULL) return false;
  row_tally tally = {.fault = -1};
  for (int64_t first = tile.begin; first < tile.end; first += 64) {
    const int64_t count = min_i64(64, tile.end - first);
    uint64_t present = low_bits((int)count), room[64];
    for (int i = args->begin; i < args->end; i = nodes[i].end) {
      const column_view *view = &nodes[i].view;
      present &= load_bits(view->validity, view->offset + first, view->offset + first + count);
      if (args->keys.nan_is_null && is_float(view->physical))
        present &= ~find_nans(cpu_widen(view, first, count, room));
    }
    tally_word(&args->job, &tally, first, present, 0);
  }
  tally_report(&args->job, &tally, tile);
  return true;
}

ROW_FN bool find_exact_runs(starts_run_args args, cpu_tile tile) {
  if (!args.exact) return false;
  row_tally tally = {.fault = -1};
  for (int64_t first = tile.begin; first < tile.end; first += 64) {
    uint64_t starts = !first;
    for (int64_t i = !first; i < min_i64(64, tile.end - first); i++)
      starts |= bit_if((args.words[first + i] ^ args.words[first + i - 1]) & args.mask, i);
    tally_word(&args.job, &tally, first, starts, 0);
  }
  tally.total = tally.ones;
  tally_report(&args.job, &tally, tile);
  return true;
}

/* The rows of a run share a rank, unless they are ranked as they come. */
ROW_FN bool rank_long_runs(const rank_place_args args, cpu_tile tile) {
  if (args.options.method == CLN_RANK_FIRST || args.values.count > args.job.rows / LONG_RUN)
    return false;
  for (int64_t at = tile.begin; at < tile.end;) {
    const int64_t end = min_i64(tile.end, run_start(&args.values, run_at(&args.values, at) + 1));
    rank_place_row(&args, at);
    const uint64_t rank = args.out[listed_row(&args.order, at)];
    while (++at < end) args.out[listed_row(&args.order, at)] = rank;
  }
  return true;
}

/* Hashed groups are numbered much as their rows come, so neighbours often share one atomic. Nothing
 * is gathered from what this kernel returns. */
ROW_FN bool toggle_by_word(const toggle_kept_args args, cpu_tile tile) {
  if (args.last.values) return false;
  uint64_t word = 0, held = 0;
  for (int64_t group = tile.begin; group < tile.end; group++) {
    const uint64_t row = view_word(&args.kept, group);
    if ((int64_t)row < 0) continue;
    if (row / 64 != word) {
      __atomic_fetch_xor(args.bits + word, held, __ATOMIC_RELAXED);
      word = row / 64, held = 0;
    }
    held |= 1ULL << row % 64;
  }
  if (held) __atomic_fetch_xor(args.bits + word, held, __ATOMIC_RELAXED);
  return true;
}

ROW_FN bool order_shortcut(order_kernel kernel, const void *job, cpu_tile tile) {
  switch (kernel) {
  case KERNEL_split_at_pivot: return split_prefetched(job, tile);
  case KERNEL_reaches_pivot: return compare_with_pivot(job, tile);
  case KERNEL_search_sorted: return search_in_step(*(const search_sorted_args *)job, tile);
  case KERNEL_has_keys: return find_whole_keys(job, tile);
  case KERNEL_toggle_kept: return toggle_by_word(*(const toggle_kept_args *)job, tile);
  case KERNEL_starts_run: return find_exact_runs(*(const starts_run_args *)job, tile);
  case KERNEL_rank_place: return rank_long_runs(*(const rank_place_args *)job, tile);
  default: return false;
  }
}

#define DEFINE_ORDER_TILE(name) DEFINE_TILE(name, order_shortcut)
TIE_KERNELS(DEFINE_ORDER_TILE)
ORDER_KERNELS(DEFINE_ORDER_TILE)

static cln_status insertion_sort(call_scope *call, const row_keys *keys, row_list rows, void *out) {
  call_count_launch(call);
  const row_list order = {out, rows.count, rows.width};
  for (int64_t next = 0; next < rows.count; next++) {
    int64_t at = next;
    for (; at; at--) {
      const int64_t before = listed_row(&order, at - 1);
      if (keys_compare(keys, listed_row(&rows, before), keys, listed_row(&rows, next)) <= 0) break;
      list_row(&order, at, before);
    }
    list_row(&order, at, next);
  }
  return CLN_OK;
}

const order_backend cpu_order_backend = {
    .sort_words = cpu_sort_words, .sort_few = insertion_sort, .most_few = 20};
