/* Row kernels on the places that rows have once each group's are together. */
#ifndef CLN_ROW_WINDOW_PLACES_H
#define CLN_ROW_WINDOW_PLACES_H

#include "row/group_kernels.h"

/* Writes each row's group plus `first`, or `none`, to the row's number in `to` if that is given. */
typedef struct group_number_args {
  row_job job;
  group_ids ids; /* Without values, every row is in group 0. */
  int64_t first, none;
  const void *to;
  void *out;
  int32_t to_width, width;
} group_number_args;

ROW_FN int64_t group_number_row(const group_number_args *args, int64_t row) {
  const int64_t group = args->ids.view.values ? group_of_row(&args->ids, row) : 0;
  store_integer(args->out, args->width, args->to ? load_index(args->to, args->to_width, row) : row,
                (uint64_t)(group < 0 ? args->none : args->first + group));
  return 1;
}

/* The offsets of the segments in `slots`, or of all. Those left out must be empty. */
typedef struct chosen_starts_args {
  row_job job;
  column_view segments;
  const void *slots;
  int64_t end;
  void *out;
  int32_t slot_width, width;
} chosen_starts_args;

ROW_FN int64_t chosen_starts_row(const chosen_starts_args *args, int64_t row) {
  int64_t start = args->end;
  if (row + 1 < args->job.rows)
    start = view_start(&args->segments,
                       args->slots ? load_index(args->slots, args->slot_width, row) : row);
  store_integer(args->out, args->width, row, (uint64_t)start);
  return 1;
}

/* Each chosen group's entry in `sizes`. Returns whether the group is valid. */
typedef struct chosen_count_args {
  row_job job;
  group_choice groups;
  int64_t *out;
} chosen_count_args;

ROW_FN int64_t chosen_count_row(const chosen_count_args *args, int64_t row) {
  const group_choice *groups = &args->groups;
  args->out[row] =
      (int64_t)
          groups->sizes[groups->slots ? load_index(groups->slots, groups->slot_width, row) : row];
  return !groups->segments.validity || view_valid(&groups->segments, row);
}

/* What the arrange primitive wrote. Without `starts`, all rows are one group and stay in place. */
typedef struct group_places {
  group_ids ids;
  const void *starts, *order, *places;
  int64_t kept;
  int32_t width;
} group_places;

/* A row's place, and the places of its group. */
typedef struct row_place {
  int64_t place, begin, end;
} row_place;

/* All three are -1 for a row in no group. */
ROW_FN row_place place_of_row(const group_places *groups, int64_t row) {
  row_place found = {row, 0, groups->kept};
  if (!groups->starts) return found;
  const int64_t group = group_of_row(&groups->ids, row);
  found.place = load_index(groups->places, groups->width, row);
  found.begin = group < 0 ? -1 : load_index(groups->starts, groups->width, group);
  found.end = group < 0 ? -1 : load_index(groups->starts, groups->width, group + 1);
  return found;
}

ROW_FN int64_t row_in_place(const group_places *groups, int64_t place) {
  return groups->starts ? load_index(groups->order, groups->width, place) : place;
}

/* Sets the byte of each group's first place. */
typedef struct mark_heads_args {
  row_job job;
  const void *starts;
  uint8_t *heads;
  int32_t width;
} mark_heads_args;

ROW_FN int64_t mark_heads_row(const mark_heads_args *args, int64_t group) {
  const int64_t start = load_index(args->starts, args->width, group);
  if (start < load_index(args->starts, args->width, group + 1)) args->heads[start] = 1;
  return 1;
}

/* How many of its group's rows come before a row, or after it. Returns whether it has a group. */
typedef struct place_in_group_args {
  row_job job;
  group_places groups;
  int64_t *out;
  bool from_end;
} place_in_group_args;

ROW_FN int64_t place_in_group_row(const place_in_group_args *args, int64_t row) {
  const row_place own = place_of_row(&args->groups, row);
  args->out[row] = args->from_end ? own.end - 1 - own.place : own.place - own.begin;
  return own.place >= 0;
}

/* Whether a row has a value, which a dictionary's row lacks if its key does. */
typedef struct has_value_args {
  row_job job;
  fold_job column;
} has_value_args;

ROW_FN int64_t has_value_row(const has_value_args *args, int64_t row) {
  uint64_t word = 0;
  return job_read(&args->column, row, &word);
}

/* A bitmap of places that is searched in one direction. For each of its words in that direction,
 * `edges` has how far along the last set bit so far is, from 1; or 0 if there is none. */
typedef struct present_places {
  const uint64_t *bits;
  const int64_t *edges;
  const uint8_t *by_row; /* The same bits in the rows' order, if every row has a place. */
  int64_t words;
  bool backward;
} present_places;

/* An edge of one word alone. Their running maximum gives `edges`. */
typedef struct present_edge_args {
  row_job job;
  present_places present;
  int64_t *out;
} present_edge_args;

ROW_FN int64_t present_edge_row(const present_edge_args *args, int64_t step) {
  const present_places *present = &args->present;
  const uint64_t word = present->bits[present->backward ? present->words - 1 - step : step];
  args->out[step] =
      word ? 64 * step + (present->backward ? 64 - trailing_zeros(word) : bit_length(word)) : 0;
  return 1;
}

/* The nearest set place from this one back, or on if `backward`; outside the bitmap if none. */
ROW_FN int64_t nearest_present(const present_places *present, int64_t place) {
  const int64_t index = place >> 6;
  const int bit = (int)(place & 63);
  const uint64_t word = present->bits[index],
                 rest = present->backward ? word >> bit : word << (63 - bit);
  if (rest) return present->backward ? place + trailing_zeros(rest) : place + bit_length(rest) - 64;
  const int64_t step = present->backward ? present->words - 1 - index : index,
                edge = step ? present->edges[step - 1] : 0;
  return present->backward ? 64 * present->words - edge : edge - 1;
}

/* The row that each row takes its value from, or -1: the nearest in its group that is present and
 * within `distance` places, or without `present.bits`, the one that many places before. */
typedef struct source_in_group_args {
  row_job job;
  group_places groups;
  present_places present;
  int64_t distance;
  void *out;
} source_in_group_args;

ROW_FN int64_t source_in_group_row(const source_in_group_args *args, int64_t row) {
  const int width = args->groups.width == 4 ? 4 : 8;
  if (args->present.by_row && bit_at(args->present.by_row, row)) {
    store_integer(args->out, width, row, (uint64_t)row);
    return 1;
  }
  const row_place own = place_of_row(&args->groups, row);
  int64_t place = own.place - args->distance, source = -1;
  if (args->present.bits && own.place >= 0) {
    place = nearest_present(&args->present, own.place);
    if (max_i64(place - own.place, own.place - place) > args->distance) place = -1;
  }
  if (place >= own.begin && place < own.end)
    source = place == own.place ? row : row_in_place(&args->groups, place);
  store_integer(args->out, width, row, (uint64_t)source);
  return 1;
}

#endif
