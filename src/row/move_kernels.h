/* Row kernels of scatter, partitions and unpacking. */
#ifndef CLN_ROW_MOVE_KERNELS_H
#define CLN_ROW_MOVE_KERNELS_H

#include "row/kernel.h"
#include "row/raise.h"
#include "row/stable_hash.h"

#define MOVE_KERNELS(X) \
  X(claim_rows) X(hash_flat_rows) X(hash_nested_rows) X(part_start) X(check_span)

/* `sources` numbers the rows of a target and a source that lie end to end, and starts as the
 * target's own. Each row of the map claims its place for the source, and the greatest claim stays.
 * Faults on a place that is out of range. */
typedef struct claim_rows_args {
  row_job job;
  column_view map;
  int64_t target_rows;
  int64_t source_row_bits; /* 0 for a source of one row, else all ones. */
  void *sources;
  int32_t width;
} claim_rows_args;

ROW_FN int64_t claim_rows_row(const claim_rows_args *args, int64_t row) {
  if (!view_valid(&args->map, row)) return 1;
  const uint64_t place = view_word(&args->map, row);
  if (place >= (uint64_t)args->target_rows) return ROW_FAULT;
  raise_index(args->sources, args->width, (int64_t)place,
              args->target_rows + (row & args->source_row_bits));
  return 1;
}

/* Writes each row's hash as a uint64, or its part as a uint32 if `parts` is set. */
typedef struct hash_rows_args {
  row_job job;
  const key_node *nodes;
  const hash_scale *scales; /* One for each node. */
  uint64_t start, parts;
  void *out;
  int32_t node_count;
} hash_rows_args;

/* Finishes a running hash. */
ROW_FN void store_row_hash(const hash_rows_args *args, int64_t row, uint64_t hash) {
  hash = hash_word(hash);
  if (args->parts)
    ((uint32_t *)args->out)[row] = (uint32_t)hash_slot(hash, args->parts);
  else
    ((uint64_t *)args->out)[row] = hash;
}

ROW_FN int64_t hash_row(const hash_rows_args *args, int64_t row, bool maybe_nested) {
  uint64_t hash = args->start;
  for (int i = 0; i < args->node_count; i = args->nodes[i].end) {
    const hash_scale *scale = &args->scales[i];
    if (scale->dictionary && !view_valid(&scale->indices, row)) {
      hash = hash_step(hash, NULL_HASH);
      continue;
    }
    const int64_t at = scale->dictionary ? (int64_t)view_word(&scale->indices, row) : row;
    hash = maybe_nested && node_is_nested(&args->nodes[i])
               ? stable_walk(hash, args->nodes, args->scales, i, at)
               : stable_step(hash, &args->nodes[i].view, scale, at);
  }
  store_row_hash(args, row, hash);
  return 1;
}

typedef hash_rows_args hash_flat_rows_args, hash_nested_rows_args;

ROW_FN int64_t hash_flat_rows_row(const hash_rows_args *args, int64_t row) {
  return hash_row(args, row, false);
}

ROW_FN int64_t hash_nested_rows_row(const hash_rows_args *args, int64_t row) {
  return hash_row(args, row, true);
}

/* For each part, how many of the ascending `numbers` are below it. */
typedef struct part_start_args {
  row_job job;
  column_view numbers;
  int64_t count;
  int64_t *out;
} part_start_args;

ROW_FN int64_t part_start_row(const part_start_args *args, int64_t part) {
  int64_t low = 0, high = args->count;
  while (low < high) {
    const int64_t middle = (low + high) >> 1;
    if (view_word(&args->numbers, middle) < (uint64_t)part)
      low = middle + 1;
    else
      high = middle;
  }
  args->out[part] = low;
  return 1;
}

/* Has a row for each offset. Faults unless they rise, or stay, from 0 to the view's `span_end`. */
typedef struct check_span_args {
  row_job job;
  column_view view;
} check_span_args;

ROW_FN int64_t check_span_row(const check_span_args *args, int64_t row) {
  const int64_t offset = view_start(&args->view, row);
  const bool follows = row ? offset >= view_start(&args->view, row - 1) : offset == 0;
  return follows && (row < args->job.rows - 1 || offset == args->view.span_end) ? 1 : ROW_FAULT;
}

enum { PASS_BITS = 8, PASS_PARTS = 1 << PASS_BITS };

/* How one pass of a stable partition finds each row's part, from integers without nulls. */
typedef struct part_rule {
  column_view view;
  int64_t rows;
  uint64_t start; /* With `by_hash`, the integers are keys, and this starts their hash. */
  uint32_t mask;  /* Otherwise the part is `integer >> shift & mask`. */
  int32_t shift;
  int32_t parts; /* At most PASS_PARTS. */
  bool by_hash;
} part_rule;

ROW_FN uint8_t part_of_word(const part_rule *rule, uint64_t word) {
  return (uint8_t)(rule->by_hash
                       ? hash_slot(stable_hash_of_integer(rule->start, word), (uint64_t)rule->parts)
                       : word >> rule->shift & rule->mask);
}

#endif
