/* The Gregorian calendar, and the units that times are counted in. */
#ifndef CLN_ROW_TIME_CALENDAR_H
#define CLN_ROW_TIME_CALENDAR_H

#include "colonnade.h"
#include "row/base.h"

enum {
  DAY_SECONDS = 86400,
  SECOND_NANOSECONDS = 1000000000,
  ERA_DAYS = 146097, /* Of 400 years, after which dates and weekdays repeat. */
  LAST_YEAR = 1000000,
  FIRST_DAY = -365962028, /* The first and last of the years from -LAST_YEAR to LAST_YEAR. */
  LAST_DAY = 364523337,
  /* Days are counted from a 1 March before any of those years, so the sums are unsigned. */
  SHIFTED_YEARS = 400 * 2600,
  SHIFTED_DAYS = 719468 + ERA_DAYS * 2600,
  UNIT_DAYS = CLN_NANOSECONDS + 1 /* That of date32, beside those of cln_time_unit. */
};

/* The divisor is above 0. */
ROW_FN int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0); }
ROW_FN int64_t floor_mod(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

typedef struct civil_date {
  int32_t year, month, day;
} civil_date;

ROW_FN bool is_leap_year(int32_t year) { return (year & (year % 25 ? 3 : 15)) == 0; }

ROW_FN int32_t days_in_month(int32_t year, int32_t month) {
  return month == 2 ? 28 + is_leap_year(year) : 30 + ((month ^ month >> 3) & 1);
}

/* Both count days from 1970, in years that start in March, so that a leap day comes last. */
ROW_FN civil_date date_of_days(int32_t days) {
  const uint32_t quarter_days = 4 * (uint32_t)(days + SHIFTED_DAYS) + 3;
  const uint32_t century = quarter_days / ERA_DAYS, in_century = quarter_days % ERA_DAYS | 3;
  const uint32_t fifth_days = in_century % 1461 / 4 * 5 + 2, from_march = fifth_days / 153;
  civil_date date;
  date.year = (int32_t)(100 * century + in_century / 1461 + (from_march >= 10)) - SHIFTED_YEARS;
  date.month = (int32_t)(from_march >= 10 ? from_march - 9 : from_march + 3);
  date.day = (int32_t)(fifth_days % 153 / 5 + 1);
  return date;
}

ROW_FN int32_t days_of_date(int32_t year, int32_t month, int32_t day) {
  const uint32_t years = (uint32_t)(year + SHIFTED_YEARS - (month < 3));
  const uint32_t from_march = (uint32_t)(month < 3 ? month + 9 : month - 3);
  const uint32_t leap_days = years / 4 - years / 100 + years / 400;
  return (int32_t)(365 * years + leap_days + (153 * from_march + 2) / 5) + day - 1 - SHIFTED_DAYS;
}

/* Monday is 0. */
ROW_FN int32_t weekday_of(int32_t days) {
  return (int32_t)((uint32_t)(days + SHIFTED_DAYS + 2) % 7);
}

ROW_FN int32_t day_of_year(int32_t days) {
  return days - days_of_date(date_of_days(days).year, 1, 1) + 1;
}

/* A point on some clock, or a length of time. */
typedef struct moment {
  int64_t seconds;
  int32_t nanoseconds; /* From 0 up, also before 1970. */
} moment;

ROW_FN moment moment_in(int64_t ticks, int32_t per_second) {
  const moment time = {floor_div(ticks, per_second),
                       (int32_t)floor_mod(ticks, per_second) * (SECOND_NANOSECONDS / per_second)};
  return time;
}

/* Each unit has a branch, in which the divisor is a constant. */
ROW_FN moment moment_of(int64_t ticks, int unit) {
  switch (unit) {
  case CLN_MILLISECONDS: return moment_in(ticks, 1000);
  case CLN_MICROSECONDS: return moment_in(ticks, 1000000);
  case CLN_NANOSECONDS: return moment_in(ticks, SECOND_NANOSECONDS);
  default: return moment_in(unit == UNIT_DAYS ? ticks * DAY_SECONDS : ticks, 1);
  }
}

/* Rounds down. */
ROW_FN int128 ticks_of(moment time, int unit) {
  switch (unit) {
  case CLN_MILLISECONDS: return (int128)time.seconds * 1000 + time.nanoseconds / 1000000;
  case CLN_MICROSECONDS: return (int128)time.seconds * 1000000 + time.nanoseconds / 1000;
  case CLN_NANOSECONDS: return (int128)time.seconds * SECOND_NANOSECONDS + time.nanoseconds;
  default: return unit == UNIT_DAYS ? floor_div(time.seconds, DAY_SECONDS) : time.seconds;
  }
}

/* What follows may be used up to a few thousand years outside this. */
ROW_FN bool in_calendar(int64_t seconds) {
  return seconds >= (int64_t)FIRST_DAY * DAY_SECONDS && seconds < (LAST_DAY + 1LL) * DAY_SECONDS;
}

typedef struct clock_reading {
  int32_t days, second, nanosecond;
  int32_t offset; /* Seconds ahead of UTC. */
} clock_reading;

ROW_FN clock_reading reading_of(moment time, int32_t offset) {
  const uint64_t shifted = (uint64_t)(time.seconds + offset + (int64_t)SHIFTED_DAYS * DAY_SECONDS);
  const clock_reading reading = {(int32_t)(shifted / DAY_SECONDS) - SHIFTED_DAYS,
                                 (int32_t)(shifted % DAY_SECONDS), time.nanoseconds, offset};
  return reading;
}

/* A week belongs to the ISO year that holds its Thursday. */
ROW_FN int32_t thursday_of(int32_t days) { return days - weekday_of(days) + 3; }

ROW_FN int32_t field_of(clock_reading time, int field) {
  switch (field) {
  case CLN_TIME_YEAR: return date_of_days(time.days).year;
  case CLN_TIME_QUARTER: return (date_of_days(time.days).month + 2) / 3;
  case CLN_TIME_MONTH: return date_of_days(time.days).month;
  case CLN_TIME_DAY: return date_of_days(time.days).day;
  case CLN_TIME_DAY_OF_YEAR: return day_of_year(time.days);
  case CLN_TIME_ISO_WEEK: return (day_of_year(thursday_of(time.days)) + 6) / 7;
  case CLN_TIME_ISO_YEAR: return date_of_days(thursday_of(time.days)).year;
  case CLN_TIME_WEEKDAY: return weekday_of(time.days);
  case CLN_TIME_DAYS_IN_MONTH:
    return days_in_month(date_of_days(time.days).year, date_of_days(time.days).month);
  case CLN_TIME_DAYS_IN_YEAR: return 365 + is_leap_year(date_of_days(time.days).year);
  case CLN_TIME_UTC_OFFSET: return time.offset;
  case CLN_TIME_DAYS: return time.days;
  case CLN_TIME_SECOND_OF_DAY: return time.second;
  case CLN_TIME_HOUR: return time.second / 3600;
  case CLN_TIME_MINUTE: return time.second / 60 % 60;
  case CLN_TIME_SECOND: return time.second % 60;
  case CLN_TIME_MICROSECOND: return time.nanosecond / 1000;
  default: return time.nanosecond % 1000;
  }
}

/* Months count from January of the year 0. */
ROW_FN int64_t months_of_date(civil_date date) { return 12LL * date.year + date.month - 1; }

/* The second at which `day` of a month starts, or its last day if it is shorter. A month far
 * outside the calendar gives some second outside it. */
ROW_FN int64_t start_of_day_in(int64_t months, int32_t day) {
  const int32_t limit = 12 * (LAST_YEAR + 20000);
  const int32_t kept = (int32_t)max_i64(-limit, min_i64(months, limit)) + limit;
  const int32_t year = kept / 12 - limit / 12, month = kept % 12 + 1;
  const int32_t last = days_in_month(year, month);
  return (int64_t)days_of_date(year, month, day < last ? day : last) * DAY_SECONDS;
}

/* Whether a value that is `past` one multiple and `short_of` the next goes to the next. */
ROW_FN bool rounds_up(int rounding, int128 past, int128 short_of, int64_t multiple) {
  if (rounding != CLN_TIME_NEAREST) return rounding == CLN_TIME_CEIL && past > 0;
  return past > short_of || (past == short_of && (multiple & 1));
}

#endif
