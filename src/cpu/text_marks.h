/* Marks tiles of whole words. Vectors of bytes have their width fixed in the source, so this is
 * compiled once for each width, and not cloned. */
#ifndef CLN_CPU_TEXT_MARKS_H
#define CLN_CPU_TEXT_MARKS_H

#include "cpu/parallel.h"
#include "text_backend.h"

ROW_FN void mark_tile(int rule, const mark_job *shared, int64_t tile) {
  const mark_job job = *shared;
  const word_sums *sums = &job.edits.marks.sums;
  const int64_t last = min_i64((tile + 1) << sums->shift, text_words(&job.edits.text));
  int64_t weight = 0;
  uint64_t summary = 0;
  for (int64_t word = tile << sums->shift; word < last; word++) {
    if (sums->within) store_integer(sums->within, sums->width, word, (uint64_t)weight);
    const int64_t own = mark_word(rule, &job, word);
    weight += own;
    if (!job.summary) continue;
    summary = (word & 63 ? summary : 0) | (uint64_t)(own > 0) << (word & 63);
    job.summary[word >> 6] = summary;
  }
  if (sums->within) sums->tiles[tile] = weight;
}

static inline void mark_tiles(const void *shared, cpu_tile tile) {
  const mark_job *job = shared;
  for (int64_t index = tile.begin; index < tile.end; index++) {
    switch (job->rule) {
#define RULE_CASE(name) \
  case name: mark_tile(name, job, index); break;
      MARK_RULES(RULE_CASE)
#undef RULE_CASE
    }
  }
}

tile_function cpu_mark_with_avx2;

#endif
