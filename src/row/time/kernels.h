/* Row kernels on dates and times. */
#ifndef CLN_ROW_TIME_KERNELS_H
#define CLN_ROW_TIME_KERNELS_H

#include "row/kernel.h"
#include "row/raise.h"
#include "row/time/lengths.h"

#define TIME_KERNELS(X) \
  X(time_field) X(round_ticks) X(move_clock) X(parse_time) X(parse_length) X(print_time)

/* A column of times. */
typedef struct time_source {
  column_view view;
  time_zone zone;
  int32_t unit;
} time_source;

ROW_FN int64_t ticks_at(const time_source *source, int64_t row) {
  return load_index(source->view.values, source->view.physical == PHYSICAL_I32 ? 4 : 8,
                    source->view.offset + row);
}

ROW_FN bool time_is_valid(const time_source *source, int64_t row) {
  return !source->view.validity || bit_at(source->view.validity, source->view.offset + row);
}

/* Returns ROW_FAULT for a time outside the calendar. */
typedef struct time_field_args {
  row_job job;
  time_source source;
  int32_t *out;
  int32_t field;
} time_field_args;

ROW_FN int64_t time_field_row(const time_field_args *args, int64_t row) {
  const time_source *source = &args->source;
  const int64_t ticks = ticks_at(source, row);
  clock_reading reading = {0, 0, 0, 0};
  bool known = ticks >= FIRST_DAY && ticks <= LAST_DAY;
  if (source->unit == UNIT_DAYS) {
    reading.days = known ? (int32_t)ticks : 0;
  } else {
    const moment time = moment_of(ticks, source->unit);
    known = in_calendar(time.seconds);
    if (known) reading = reading_of(time, offset_at(&source->zone, time.seconds));
  }
  args->out[row] = field_of(reading, args->field);
  return known || !time_is_valid(source, row) ? 1 : ROW_FAULT;
}

/* Where a kernel puts the times that it makes. */
typedef struct time_sink {
  time_zone zone;
  cln_clock_options clock;
  void *out;
  int64_t least, greatest;
  /* After a fault the kernel runs again with these, to learn that row's time_fault. */
  int32_t *cause;
  int64_t cause_row;
  int32_t unit, width;
  bool whole_days; /* For a date64, which counts milliseconds. */
  bool null_on_error;
} time_sink;

/* What a kernel returns for a row. */
ROW_FN int64_t store_ticks(const time_sink *sink, int64_t row, int128 ticks, time_fault fault) {
  if (fault == TIME_FINE && (ticks < sink->least || ticks > sink->greatest)) fault = TIME_TOO_FAR;
  store_integer(sink->out, sink->width, row, fault == TIME_FINE ? (uint64_t)ticks : 0);
  if (fault == TIME_FINE) return 1;
  if (fault == TIME_IS_NULL || sink->null_on_error) return 0;
  if (sink->cause && row == sink->cause_row) *sink->cause = fault;
  return ROW_FAULT;
}

/* `on_clock` says that the time is on the clock of the sink's zone, and not in UTC. */
ROW_FN int64_t store_moment(const time_sink *sink, int64_t row, moment time, bool on_clock,
                            time_fault fault) {
  if (fault == TIME_FINE && !in_calendar(time.seconds)) fault = TIME_TOO_FAR;
  if (fault == TIME_FINE && on_clock) fault = leave_clock(&sink->zone, sink->clock, &time);
  if (sink->whole_days) time = moment_of(floor_div(time.seconds, DAY_SECONDS), UNIT_DAYS);
  return store_ticks(sink, row, ticks_of(time, sink->unit), fault);
}

/* Multiples of `step` ticks, counted from `origin`, which is less than a step. */
typedef struct tick_grid {
  int64_t step, origin;
  int32_t rounding;
} tick_grid;

ROW_FN int128 snap_to_grid(const tick_grid *grid, int64_t ticks) {
  int64_t multiple = floor_div(ticks, grid->step);
  int128 past = ticks - (int128)multiple * grid->step - grid->origin;
  if (past < 0) past += grid->step, multiple--;
  return ticks - past +
         (rounds_up(grid->rounding, past, grid->step - past, multiple) ? grid->step : 0);
}

/* For values that need neither a calendar nor a zone. */
typedef struct round_ticks_args {
  row_job job;
  time_source source;
  time_sink sink;
  tick_grid grid;
} round_ticks_args;

ROW_FN int64_t round_ticks_row(const round_ticks_args *args, int64_t row) {
  return store_ticks(&args->sink, row, snap_to_grid(&args->grid, ticks_at(&args->source, row)),
                     time_is_valid(&args->source, row) ? TIME_FINE : TIME_IS_NULL);
}

typedef enum clock_move { CLOCK_KEPT, CLOCK_TO_TICKS, CLOCK_TO_MONTHS, CLOCK_BY_MONTHS } clock_move;

/* Reads the source's clock, moves that time, and finds it on the sink's clock.  */
typedef struct move_clock_args {
  row_job job;
  time_source source;
  time_sink sink;
  tick_grid grid; /* Its step counts months for CLOCK_TO_MONTHS. */
  column_view months;
  int64_t month_row_bits; /* 0 for a column of one row, else all ones. */
  int32_t days;
  clock_move move;
} move_clock_args;

ROW_FN moment snap_to_months(const tick_grid *grid, moment time) {
  const int64_t multiple =
      floor_div(months_of_date(date_of_days(reading_of(time, 0).days)), grid->step);
  const moment before = {start_of_day_in(multiple * grid->step, 1), 0};
  if (grid->rounding == CLN_TIME_FLOOR) return before;
  const moment after = {start_of_day_in((multiple + 1) * grid->step, 1), 0};
  const int128 at = ticks_of(time, CLN_NANOSECONDS);
  return rounds_up(grid->rounding, at - ticks_of(before, CLN_NANOSECONDS),
                   ticks_of(after, CLN_NANOSECONDS) - at, multiple)
             ? after
             : before;
}

ROW_FN time_fault add_months(const move_clock_args *args, int64_t row, moment *time) {
  row &= args->month_row_bits;
  if (!view_valid(&args->months, row)) return TIME_IS_NULL;
  const int128 months = view_wide(&args->months, row);
  if (!wide_fits(months, PHYSICAL_I32)) return TIME_TOO_FAR;
  const clock_reading reading = reading_of(*time, 0);
  const civil_date date = date_of_days(reading.days);
  const int64_t start = start_of_day_in(months_of_date(date) + (int64_t)months, date.day);
  time->seconds = start + (int64_t)args->days * DAY_SECONDS + reading.second;
  return in_calendar(start) ? TIME_FINE : TIME_TOO_FAR;
}

ROW_FN time_fault move_time(const move_clock_args *args, int64_t row, moment *time) {
  if (!time_is_valid(&args->source, row)) return TIME_IS_NULL;
  if (!in_calendar(time->seconds)) return TIME_TOO_FAR;
  time->seconds += offset_at(&args->source.zone, time->seconds);
  if (args->move == CLOCK_BY_MONTHS) return add_months(args, row, time);
  if (args->move == CLOCK_TO_MONTHS) *time = snap_to_months(&args->grid, *time);
  if (args->move != CLOCK_TO_TICKS) return TIME_FINE;
  const int128 ticks = ticks_of(*time, args->source.unit);
  const int128 snapped = snap_to_grid(&args->grid, (int64_t)ticks);
  *time = moment_of((int64_t)snapped, args->source.unit);
  return wide_fits(ticks, PHYSICAL_I64) && wide_fits(snapped, PHYSICAL_I64) ? TIME_FINE
                                                                            : TIME_TOO_FAR;
}

ROW_FN int64_t move_clock_row(const move_clock_args *args, int64_t row) {
  moment time = moment_of(ticks_at(&args->source, row), args->source.unit);
  const time_fault fault = move_time(args, row, &time);
  return store_moment(&args->sink, row, time, true, fault);
}

/* Each is the greatest of what the rows give, and starts as 0. Offsets have LARGEST_OFFSET added.
 */
enum { SEEN_DIGITS, SEEN_NO_OFFSET, SEEN_OFFSET, SEEN_NEGATED_OFFSET, SEEN_CELLS };

typedef struct parse_time_args {
  row_job job;
  column_view view;
  time_sink sink;
  time_format format;
  int32_t *seen;
  bool has_date;
  bool is_instant; /* A date or a time of day is as the text has it, whatever its offset. */
} parse_time_args;

ROW_FN void note_spelling(int32_t *seen, const time_reader *text) {
  raise_index(seen, 4, SEEN_DIGITS, text->fraction_digits);
  if (!text->has_offset) {
    raise_index(seen, 4, SEEN_NO_OFFSET, 1);
    return;
  }
  raise_index(seen, 4, SEEN_OFFSET, LARGEST_OFFSET + text->offset);
  raise_index(seen, 4, SEEN_NEGATED_OFFSET, LARGEST_OFFSET - text->offset);
}

/* False for a null. */
ROW_FN bool open_text(const column_view *view, int64_t row, time_reader *text) {
  const byte_span bytes = view_bytes(view, row);
  text->next = bytes.data;
  text->end = bytes.data + bytes.size;
  return view_valid(view, row) && !spells_null(bytes.data, bytes.size);
}

ROW_FN int64_t parse_time_row(const parse_time_args *args, int64_t row) {
  time_reader text = {.next = NULL};
  if (!open_text(&args->view, row, &text)) return store_ticks(&args->sink, row, 0, TIME_IS_NULL);
  moment time = {0, 0};
  const time_fault fault = read_time(&text, args->format, args->has_date, &time);
  if (fault == TIME_FINE && args->seen) note_spelling(args->seen, &text);
  if (args->is_instant) time.seconds -= text.offset;
  return store_moment(&args->sink, row, time, !text.has_offset, fault);
}

typedef parse_time_args parse_length_args;

ROW_FN int64_t parse_length_row(const parse_time_args *args, int64_t row) {
  time_reader text = {.next = NULL};
  if (!open_text(&args->view, row, &text)) return store_ticks(&args->sink, row, 0, TIME_IS_NULL);
  int128 length = 0;
  const time_fault fault = read_length(&text, &length);
  if (fault == TIME_FINE && args->seen) note_spelling(args->seen, &text);
  const int128 tick = (int128)power_of_ten(9 - 3 * args->sink.unit);
  return store_ticks(&args->sink, row, length / tick - (length % tick < 0), fault);
}

/* Runs twice: to write `lengths`, and then, given `offsets`, the text. Returns the length. */
typedef struct print_time_args {
  row_job job;
  time_source source;
  time_format format;
  int32_t *lengths;
  const void *offsets;
  uint8_t *out;
  int32_t offset_width;
} print_time_args;

ROW_FN int64_t print_time_row(const print_time_args *args, int64_t row) {
  const moment time = moment_of(ticks_at(&args->source, row), args->source.unit);
  const bool valid = time_is_valid(&args->source, row);
  if (valid && !in_calendar(time.seconds)) return ROW_FAULT;
  time_writer text = {NULL, 0};
  if (args->offsets) text.out = args->out + load_index(args->offsets, args->offset_width, row);
  if (valid) write_time(&text, args->format, time, &args->source.zone);
  if (!args->offsets) args->lengths[row] = text.size;
  return text.size;
}

#endif
