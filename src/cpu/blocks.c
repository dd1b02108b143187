#include "cpu/blocks.h"

ROW_FN const uint64_t *widen(const column_view *view, int64_t first, int64_t count,
                             uint64_t *restrict room) {
  const void *values = view->values;
  first += view->offset;
  if (physical_width(view->physical) == 8 && count % 64 == 0)
    return (const uint64_t *)values + first;
  for (int64_t i = count; i & 63; i++) room[i] = 0;
  switch (view->physical) {
#define WIDEN_CASE(physical, type)                                                        \
  case physical:                                                                          \
    for (int64_t i = 0; i < count; i++) room[i] = load_word(values, physical, first + i); \
    break;
    INTEGER_PHYSICALS(WIDEN_CASE)
    WIDEN_CASE(PHYSICAL_F32, float)
    WIDEN_CASE(PHYSICAL_F64, double)
#undef WIDEN_CASE
  case PHYSICAL_BIT:
    for (int64_t at = 0; at < count; at += 64) {
      const uint64_t bits = load_bits(values, first + at, first + count);
      for (int64_t i = 0; i < 64; i++) room[at + i] = has_bit(bits, i);
    }
    break;
  default: memset(room, 0, (size_t)count * sizeof *room);
  }
  return room;
}

CPU_CLONES static const uint64_t *widen_rows(const column_view *view, int64_t first, int64_t count,
                                             uint64_t *room) {
  return widen(view, first, count, room);
}

const uint64_t *cpu_widen(const column_view *view, int64_t first, int64_t count, uint64_t *room) {
  return widen_rows(view, first, count, room);
}

CPU_CLONES static void read_groups(const group_ids ids, int64_t first, int64_t count,
                                   int64_t *restrict out) {
  uint64_t room[BLOCK_ROWS];
  const uint64_t *words = widen(&ids.view, first, count, room);
  for (int64_t i = 0; i < count; i++) out[i] = group_of_word(&ids, words[i]);
  first += ids.view.offset;
  for (int64_t at = 0; ids.view.validity && at < count; at += 64) {
    const uint64_t valid = load_bits(ids.view.validity, first + at, first + count);
    for (int64_t i = 0; i < min_i64(64, count - at); i++)
      out[at + i] = has_bit(valid, i) ? out[at + i] : ids.null_group;
  }
}

void cpu_read_groups(const group_ids *ids, int64_t first, int64_t count, int64_t *out) {
  read_groups(*ids, first, count, out);
}

ROW_FN void read_coded_values(const fold_job *given, value_block *restrict block) {
  const fold_job job = *given;
  for (int64_t at = 0; at < block->count; at += 64) {
    uint64_t present = 0;
    for (int64_t i = 0; i < min_i64(64, block->count - at); i++) {
      uint64_t word = 0;
      present |= (uint64_t)job_read(&job, block->first + at + i, &word) << i;
      block->room[at + i] = word;
    }
    block->present[at / 64] = present;
  }
  block->words = block->room;
}

ROW_FN bool has_nan(const value_block *block) {
  uint64_t largest = 0;
  for (int64_t i = 0; i < ((block->count + 63) & ~63L); i++)
    cell_raise(&largest, block->words[i] & ~SIGN_BIT, false);
  return word_is_nan(largest);
}

ROW_FN bool narrow_decimals(const column_view *view, int64_t first, int64_t count,
                            uint64_t *restrict room) {
  const uint64_t *halves = (const uint64_t *)view->values + 2 * (view->offset + first);
  uint64_t excess = 0;
  for (int64_t i = 0; i < count; i++) {
    room[i] = halves[2 * i];
    excess |= excess_of(halves[2 * i], halves[2 * i + 1]);
  }
  return !excess;
}

CPU_CLONES static void read_values(const fold_job *job, value_block *block) {
  block->narrowed = job->values.physical == PHYSICAL_I128 && !job_has_codes(job) &&
                    narrow_decimals(&job->values, block->first, block->count, block->room);
  if (job_has_codes(job)) {
    read_coded_values(job, block);
    return;
  }
  const column_view *view = &job->values;
  block->words =
      block->narrowed ? block->room : widen(view, block->first, block->count, block->room);
  read_bitmap(view->validity, view->offset + block->first, block->count, block->present);
  if (view->physical == PHYSICAL_NULL) memset(block->present, 0, sizeof block->present);
  if (!job->nan_is_null || !has_nan(block)) return;
  for (int64_t at = 0; at < block->count; at += 64)
    block->present[at / 64] &= ~find_nans(block->words + at);
}

void cpu_read_values(const fold_job *job, int64_t first, int64_t end, value_block *block) {
  block->first = first;
  block->count = min_i64(BLOCK_ROWS, end - first);
  for (int64_t i = block->count; i % 64; i++) block->room[i] = 0;
  read_values(job, block);
}
