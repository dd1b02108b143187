/* A time zone as row code sees it: a list of periods, each with one offset from UTC. */
#ifndef CLN_ROW_TIME_ZONE_H
#define CLN_ROW_TIME_ZONE_H

#include "row/time/calendar.h"

#define ERA_SECONDS ((int64_t)ERA_DAYS * DAY_SECONDS)
#define ZONE_INDEX_START (-(3LL << 31)) /* In 1765, before any zone's first change. */

enum { ZONE_INDEX_SHIFT = 23, LARGEST_OFFSET = 26 * 3600 };

typedef struct zone_period {
  int64_t end; /* In UTC seconds. It starts where the one before ends, and the last never ends. */
  int32_t offset;
  char name[12];
} zone_period;

typedef struct time_zone {
  const zone_period *periods; /* NULL if the offset never changes. */
  const int32_t *index;       /* The period in force every 2^ZONE_INDEX_SHIFT seconds. */
  int64_t repeats_from;       /* From this second on, every era is like the one before it. */
  zone_period fixed;
} time_zone;

/* The whole eras to take from a time, to bring it among the periods. */
ROW_FN int64_t eras_past(const time_zone *zone, int64_t seconds) {
  if (seconds < zone->repeats_from) return 0;
  return ((seconds - zone->repeats_from) / ERA_SECONDS + 1) * ERA_SECONDS;
}

ROW_FN const zone_period *listed_period(const time_zone *zone, int64_t utc) {
  const zone_period *period =
      zone->periods + zone->index[max_i64(utc - ZONE_INDEX_START, 0) >> ZONE_INDEX_SHIFT];
  while (utc >= period->end) period++;
  return period;
}

ROW_FN int32_t offset_at(const time_zone *zone, int64_t utc) {
  return zone->periods ? listed_period(zone, utc - eras_past(zone, utc))->offset
                       : zone->fixed.offset;
}

ROW_FN int zone_letter(const time_zone *zone, int64_t utc, int at) {
  return zone->periods ? listed_period(zone, utc - eras_past(zone, utc))->name[at]
                       : zone->fixed.name[at];
}

/* Why a row has no result. */
typedef enum time_fault {
  TIME_FINE,
  TIME_IS_NULL, /* Not an error. */
  TIME_TOO_FAR,
  TIME_REPEATED,
  TIME_SKIPPED,
  TIME_MISMATCH,
  TIME_LEFT_OVER,
  TIME_NO_SUCH_DATE,
  TIME_NO_SUCH_TIME
} time_fault;

ROW_FN time_fault fault_of_choice(cln_clock_choice choice, time_fault fault) {
  return choice == CLN_CLOCK_FAIL ? fault : choice == CLN_CLOCK_NULL ? TIME_IS_NULL : TIME_FINE;
}

/* Turns a time on the zone's clock into UTC. */
ROW_FN time_fault leave_clock(const time_zone *zone, cln_clock_options options, moment *time) {
  if (!zone->periods) {
    time->seconds -= zone->fixed.offset;
    return TIME_FINE;
  }
  const int64_t eras = eras_past(zone, time->seconds), local = time->seconds - eras;
  const zone_period *period = listed_period(zone, local - LARGEST_OFFSET);
  int64_t start = INT64_MIN;
  while (local - period->offset >= period->end) start = period++->end;
  const int64_t utc = local - period->offset;
  time->seconds = utc + eras;
  if (utc < start) {
    const bool before = options.skipped == CLN_CLOCK_EARLIER;
    time->seconds = start + eras - before;
    time->nanoseconds = before ? SECOND_NANOSECONDS - 1 : 0;
    return fault_of_choice(options.skipped, TIME_SKIPPED);
  }
  if (period->end == INT64_MAX || local - period[1].offset < period->end) return TIME_FINE;
  if (options.repeated == CLN_CLOCK_LATER) time->seconds = local - period[1].offset + eras;
  return fault_of_choice(options.repeated, TIME_REPEATED);
}

#endif
