#include "ops/key_sample.h"

/* Repeats are what the estimate rests on, so the sample grows until it has seen a few. */
enum { FIRST_SAMPLE = 1024, LARGEST_SAMPLE = UINT16_MAX, SAMPLE_GROWTH = 7, ENOUGH_REPEATS = 10 };

typedef struct sample_counts {
  int64_t present, distinct, once, twice, top;
} sample_counts;

static uint64_t sampled_ordinal(const row_keys *keys, uint64_t word) {
  const int physical = keys->few[0].view.physical;
  return ordinal_of(physical == PHYSICAL_I32 ? (uint64_t)(int64_t)(int32_t)word : word, physical);
}

static cln_status count_words(call_scope *call, const sample_key_args *drawn, key_sample *out,
                              sample_counts *counts) {
  const uint64_t slots = 4 * (uint64_t)drawn->job.rows;
  struct {
    uint16_t first, count;
  } *table = NULL;
  /* A GPU's mailbox is reused, which spares the page faults of fresh memory. */
  TRY(call->backend->mailbox(call, slots * sizeof *table, (void **)&table));
  memset(table, 0, slots * sizeof *table);
  *counts = (sample_counts){0};
  for (uint32_t i = 0; i < drawn->job.rows; i++) {
    if (drawn->classes[i] != KEY_PRESENT) continue;
    const uint64_t word = drawn->words[i], ordinal = sampled_ordinal(&drawn->keys, word);
    if (ordinal < out->lowest) out->lowest = ordinal;
    if (ordinal > out->highest) out->highest = ordinal;
    uint64_t slot = hash_slot(hash_word(word), slots);
    while (table[slot].count && drawn->words[table[slot].first] != word)
      slot = slot + 1 < slots ? slot + 1 : 0;
    table[slot].first = (uint16_t)i;
    const int64_t count = ++table[slot].count;
    counts->present++;
    counts->distinct += count == 1;
    counts->once += (count == 1) - (count == 2);
    counts->twice += (count == 2) - (count == 3);
    counts->top = max_i64(counts->top, count);
  }
  return CLN_OK;
}

cln_status keys_sample(call_scope *call, const row_keys *keys, key_sample *out) {
  const bool tiny = call->context->forced.tiny_tiles;
  const int64_t largest = min_i64(
      keys->rows, tiny ? 4 : min_i64(LARGEST_SAMPLE, 4 * (int64_t)sqrt((double)keys->rows)));
  *out = (key_sample){.lowest = ~0ULL};
  int64_t size = min_i64(FIRST_SAMPLE, largest), equal_neighbours = 0;
  sample_counts counts;
  for (;; size = min_i64(size * SAMPLE_GROWTH, largest)) {
    sample_key_args draw = {.job = {.rows = size, .total = &equal_neighbours}, .keys = *keys};
    TRY(call->backend->mailbox(call, (size_t)size * 9, (void **)&draw.words));
    draw.classes = (uint8_t *)(draw.words + size);
    TRY(EACH_ROW(call, sample_key, &draw, 1));
    TRY(call_wait(call));
    TRY(count_words(call, &draw, out, &counts));
    if (size * 2 > largest || counts.twice >= ENOUGH_REPEATS || counts.once < ENOUGH_REPEATS) break;
  }
  /* Chao's estimator: keys seen once and twice tell how many were not seen, whatever the skew. */
  const int64_t unseen = counts.once * (counts.once - 1) / max_i64(2, 2 * (counts.twice + 1));
  const bool unbounded = counts.twice == 0 && counts.once >= ENOUGH_REPEATS;
  key_hints *hints = &out->hints;
  hints->groups =
      unbounded ? keys->rows : max_i64(1, min_i64(keys->rows, counts.distinct + unseen));
  hints->top_share =
      (double)max_i64(counts.top, keys->keep_nulls ? size - counts.present : 0) / (double)size;
  hints->skewed = hints->top_share * (double)size >= 8 &&
                  hints->top_share * (double)hints->groups > 8 && hints->top_share > 0.002;
  hints->clustered = (double)equal_neighbours / (double)size > 0.25 + hints->top_share;
  return CLN_OK;
}
