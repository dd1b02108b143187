/* Reads a time zone: a fixed offset, or a TZif file (RFC 9636). The rule at the end of a file is
 * written out for 400 years, after which the calendar repeats, so kernels need only a table. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "ops/time/time.h"

enum { LONGEST_NAME = 128, LARGEST_FILE = 1 << 15, HEADER_BYTES = 44, TYPE_BYTES = 6 };
enum { LAST_LISTED_YEAR = 9999 };

#define REQUIRE_ZONE(condition) \
  REQUIRE(condition, CLN_INVALID_DATA, "the file of the time zone \"%s\" is malformed", zone->name)

typedef struct zone_draft {
  call_scope *call;
  const char *name;
  zone_period *periods;
  int64_t count;
} zone_draft;

/* Ends the last period, and starts `next`, unless that would leave a period empty. */
static cln_status change_at(zone_draft *zone, int64_t utc, zone_period next) {
  REQUIRE_ZONE(next.offset > -LARGEST_OFFSET && next.offset < LARGEST_OFFSET);
  next.end = INT64_MAX;
  if (zone->count > 1 && utc <= zone->periods[zone->count - 2].end) {
    zone->periods[zone->count - 1] = next;
    return CLN_OK;
  }
  if (zone->count) zone->periods[zone->count - 1].end = utc;
  CALL_PUSH(zone->call, zone->periods, zone->count, next);
  return CLN_OK;
}

/* ---- The rule, in the form of POSIX's TZ: "CET-1CEST,M3.5.0,M10.5.0/3" ---- */

typedef struct rule_day {
  char kind; /* 'M' for a weekday of a month, 'J' for a day that skips 29 February, or 0. */
  int32_t month, week, day, second;
} rule_day;

static int32_t take_rule_time(time_reader *text) {
  const bool negative = skip_letter(text, '-');
  skip_letter(text, '+');
  int32_t seconds = 3600 * take_number(text, 1, 3, 167);
  for (int32_t unit = 60; unit && skip_letter(text, ':'); unit /= 60)
    seconds += unit * take_number(text, 1, 2, 59);
  return negative ? -seconds : seconds;
}

static zone_period take_rule_period(time_reader *text, int32_t usual_offset) {
  zone_period period = {0};
  const bool quoted = skip_letter(text, '<');
  for (size_t size = 0;
       text->next < text->end && (quoted ? *text->next != '>' : isalpha(*text->next)); text->next++)
    if (size < sizeof period.name - 1) period.name[size++] = (char)*text->next;
  text->mismatch |= !period.name[0] || (quoted && !skip_letter(text, '>'));
  period.offset = next_letter(text) == ',' ? usual_offset : -take_rule_time(text);
  return period;
}

static rule_day take_rule_day(time_reader *text) {
  rule_day day = {.second = 2 * 3600};
  text->mismatch |= !skip_letter(text, ',');
  if (skip_letter(text, 'M')) {
    day.kind = 'M';
    day.month = take_number(text, 1, 2, 12);
    text->mismatch |= !day.month || !skip_letter(text, '.');
    day.week = take_number(text, 1, 1, 5);
    text->mismatch |= !day.week || !skip_letter(text, '.');
  } else if (skip_letter(text, 'J')) {
    day.kind = 'J';
  }
  day.day = take_number(text, 1, 3, day.kind == 'M' ? 6 : 365);
  if (skip_letter(text, '/')) day.second = take_rule_time(text);
  return day;
}

/* On the clock that is about to change. */
static int64_t second_of_rule(rule_day rule, int32_t year) {
  int32_t days = days_of_date(year, 1, 1) + rule.day;
  if (rule.kind == 'J') days -= !is_leap_year(year) || rule.day < 60;
  if (rule.kind == 'M') {
    const int32_t first = days_of_date(year, rule.month, 1);
    const int32_t into = (rule.day + 13 - weekday_of(first)) % 7 + 7 * (rule.week - 1);
    days = first + (into < days_in_month(year, rule.month) ? into : into - 7);
  }
  return (int64_t)days * DAY_SECONDS + rule.second;
}

/* Adds the changes after the listed ones, and says from when they repeat. */
static cln_status follow_rule(zone_draft *zone, time_reader *text, int64_t *repeats_from) {
  const int64_t listed = zone->count > 1 ? zone->periods[zone->count - 2].end : ZONE_INDEX_START;
  const int32_t first_year =
      date_of_days(reading_of((moment){max_i64(listed, ZONE_INDEX_START), 0}, 0).days).year;
  *repeats_from = (int64_t)days_of_date(first_year + 402, 1, 1) * DAY_SECONDS;
  if (text->next == text->end) return CLN_OK;
  const zone_period standard = take_rule_period(text, 0);
  REQUIRE_ZONE(!text->mismatch);
  if (text->next == text->end) return CLN_OK;
  const zone_period summer = take_rule_period(text, standard.offset + 3600);
  const rule_day start = take_rule_day(text), end = take_rule_day(text);
  REQUIRE_ZONE(!text->mismatch && text->next == text->end);
  for (int32_t year = first_year; year <= first_year + 402; year++) {
    const int64_t times[2] = {second_of_rule(start, year) - standard.offset,
                              second_of_rule(end, year) - summer.offset};
    const int first = times[1] < times[0];
    for (int i = 0; i < 2; i++)
      if (times[first ^ i] > listed)
        TRY(change_at(zone, times[first ^ i], first ^ i ? standard : summer));
  }
  return CLN_OK;
}

/* ---- The file ---- */

static uint64_t big_endian(const uint8_t *bytes, int size) {
  uint64_t number = 0;
  for (int i = 0; i < size; i++) number = number << 8 | bytes[i];
  return number;
}

/* A file has two blocks, with times of 4 bytes and then of 8. */
typedef struct zone_block {
  const uint8_t *times, *type_numbers, *types, *names, *end;
  int64_t time_count, type_count, name_bytes, leap_count;
} zone_block;

static cln_status find_block(const zone_draft *zone, const uint8_t *start, const uint8_t *end,
                             int time_bytes, zone_block *out) {
  REQUIRE_ZONE(end - start >= HEADER_BYTES && memcmp(start, "TZif", 4) == 0 && start[4] >= '2');
  int64_t counts[6];
  for (int64_t i = 0; i < 6; i++) counts[i] = (int64_t)big_endian(start + 20 + 4 * i, 4);
  *out = (zone_block){.leap_count = counts[2],
                      .time_count = counts[3],
                      .type_count = counts[4],
                      .name_bytes = counts[5]};
  const int64_t bytes = HEADER_BYTES + out->time_count * (time_bytes + 1) +
                        out->type_count * TYPE_BYTES + out->name_bytes +
                        out->leap_count * (time_bytes + 4) + counts[0] + counts[1];
  REQUIRE_ZONE(bytes <= end - start);
  out->times = start + HEADER_BYTES;
  out->type_numbers = out->times + out->time_count * time_bytes;
  out->types = out->type_numbers + out->time_count;
  out->names = out->types + out->type_count * TYPE_BYTES;
  out->end = start + bytes;
  return CLN_OK;
}

static cln_status change_to_type(zone_draft *zone, const zone_block *block, int64_t utc,
                                 int64_t number) {
  REQUIRE_ZONE(number < block->type_count);
  const uint8_t *type = block->types + number * TYPE_BYTES;
  zone_period period = {.offset = (int32_t)big_endian(type, 4)};
  REQUIRE_ZONE(type[5] < block->name_bytes);
  memcpy(period.name, block->names + type[5],
         (size_t)min_i64(sizeof period.name - 1, block->name_bytes - type[5]));
  return change_at(zone, utc, period);
}

static cln_status read_periods(zone_draft *zone, const uint8_t *file, const uint8_t *end,
                               int64_t *repeats_from) {
  zone_block block;
  TRY(find_block(zone, file, end, 4, &block));
  TRY(find_block(zone, block.end, end, 8, &block));
  REQUIRE(!block.leap_count, CLN_NOT_SUPPORTED, "the time zone \"%s\" counts leap seconds",
          zone->name);
  TRY(change_to_type(zone, &block, INT64_MIN, 0));
  for (int64_t i = 0; i < block.time_count; i++) {
    const int64_t utc = (int64_t)big_endian(block.times + 8 * i, 8);
    REQUIRE_ZONE(utc < (int64_t)days_of_date(LAST_LISTED_YEAR, 1, 1) * DAY_SECONDS);
    TRY(change_to_type(zone, &block, utc, block.type_numbers[i]));
  }
  REQUIRE_ZONE(end - block.end >= 2 && block.end[0] == '\n' && end[-1] == '\n');
  return follow_rule(zone, &(time_reader){.next = block.end + 1, .end = end - 1}, repeats_from);
}

/* With no dot and no leading slash, a name stays inside the folder. */
static bool is_zone_name(const char *name) {
  const size_t size =
      strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-/");
  return size <= LONGEST_NAME && !name[size] && name[0] != '/';
}

static cln_status read_file(zone_draft *zone, int64_t *repeats_from) {
  REQUIRE(is_zone_name(zone->name), CLN_INVALID_ARGUMENT, "\"%.*s\" is not the name of a time zone",
          LONGEST_NAME, zone->name);
  const char *folder = secure_getenv("TZDIR");
  if (!folder || !*folder) folder = "/usr/share/zoneinfo";
  const size_t room = strlen(folder) + LONGEST_NAME + 2;
  char *path = NULL;
  uint8_t *bytes = NULL;
  CALL_ARRAY(zone->call, path, (int64_t)room);
  CALL_ARRAY(zone->call, bytes, LARGEST_FILE);
  (void)snprintf(path, room, "%s/%s", folder, zone->name);
  FILE *file = fopen(path, "rbe");
  const size_t size = file ? fread(bytes, 1, LARGEST_FILE, file) : 0;
  const int error = !file || ferror(file) ? errno : 0;
  if (file) (void)fclose(file);
  REQUIRE(!error, CLN_INVALID_ARGUMENT, "cannot read the time zone \"%s\" in %s (TZDIR): %s",
          zone->name, folder, strerror(error));
  return read_periods(zone, bytes, bytes + size, repeats_from);
}

static cln_status stage_zone(const zone_draft *zone, time_zone *out) {
  call_scope *call = zone->call;
  const int64_t count = ((out->repeats_from - ZONE_INDEX_START) >> ZONE_INDEX_SHIFT) + 1;
  int32_t *index = NULL;
  CALL_ARRAY(call, index, count);
  for (int64_t i = 1, period = 0; i < count; i++) {
    while (zone->periods[period].end <= ZONE_INDEX_START + (i << ZONE_INDEX_SHIFT)) period++;
    index[i] = (int32_t)period;
  }
  TRY(call->backend->stage(call, index, (size_t)count * sizeof *index, (const void **)&out->index));
  return call->backend->stage(call, zone->periods, (size_t)zone->count * sizeof *zone->periods,
                              (const void **)&out->periods);
}

static cln_status read_fixed(const char *name, zone_period *out) {
  time_reader text = {.next = (const uint8_t *)name, .end = (const uint8_t *)name + strlen(name)};
  take_offset(&text);
  REQUIRE(!text.mismatch && text.next == text.end && text.offset % 60 == 0, CLN_INVALID_ARGUMENT,
          "\"%.*s\" is not an offset such as +05:30", LONGEST_NAME, name);
  out->offset = text.offset;
  if (text.offset) put_offset(&(time_writer){(uint8_t *)out->name, 3}, text.offset, true);
  return CLN_OK;
}

cln_status zone_load(call_scope *call, const char *name, time_zone *out) {
  *out = (time_zone){0};
  if (!name || !*name) return CLN_OK;
  out->fixed = (zone_period){.name = "UTC"};
  if (strcmp(name, "UTC") == 0) return CLN_OK;
  if (*name == '+' || *name == '-') return read_fixed(name, &out->fixed);
  zone_draft zone = {.call = call, .name = name};
  TRY(read_file(&zone, &out->repeats_from));
  out->fixed = zone.periods[0];
  return zone.count > 1 ? stage_zone(&zone, out) : CLN_OK;
}
