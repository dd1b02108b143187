/* Writes and reads times as text. */
#ifndef CLN_ROW_TIME_SPELLING_H
#define CLN_ROW_TIME_SPELLING_H

#include "row/time/zone.h"

/* One step of a format. */
typedef struct time_token {
  char code;    /* The letter after a %, or 0 for a literal byte. */
  char literal; /* Or a directive's flag: '-' for no padding, ':' for a colon in an offset. */
  bool crowded; /* Another directive follows at once. */
} time_token;

typedef struct time_format {
  const time_token *tokens;
  int32_t count;
} time_format;

enum { NAME_ROOM = 10, FIRST_WEEKDAY_NAME = 12, FIRST_HALF_NAME = 19 };

/* The months, the weekdays and the halves of the day. A name ends at a space. */
ROW_FN const char *calendar_name(int number) {
  return &"January   February  March     April     May       June      July      August    "
          "September October   November  December  Monday    Tuesday   Wednesday Thursday  "
          "Friday    Saturday  Sunday    AM        PM        "[(ptrdiff_t)NAME_ROOM * number];
}

/* ---- Writing ---- */

typedef struct time_writer {
  uint8_t *out; /* NULL only measures. */
  int32_t size;
} time_writer;

ROW_FN void put_letter(time_writer *text, int letter) {
  if (text->out) text->out[text->size] = (uint8_t)letter;
  text->size++;
}

ROW_FN void put_number(time_writer *text, int32_t number, int width, char padding) {
  if (number < 0) put_letter(text, '-');
  uint32_t left = (uint32_t)(number < 0 ? -number : number);
  if (width == 2 && left < 100) {
    put_letter(text, left < 10 ? padding : (int)('0' + left / 10));
    put_letter(text, (int)('0' + left % 10));
    return;
  }
  int digits = 1;
  for (uint32_t rest = left; rest >= 10; rest /= 10) digits++;
  const int count = digits > width ? digits : width;
  for (int at = count - 1; text->out && at >= 0; at--, left /= 10)
    text->out[text->size + at] = (uint8_t)('0' + left % 10);
  text->size += count;
}

ROW_FN void put_name(time_writer *text, int number, int most) {
  const char *name = calendar_name(number);
  for (int at = 0; at < most && name[at] != ' '; at++) put_letter(text, name[at]);
}

ROW_FN void put_offset(time_writer *text, int32_t offset, bool colons) {
  put_letter(text, offset < 0 ? '-' : '+');
  int32_t left = offset < 0 ? -offset : offset;
  for (int32_t unit = 3600; unit > 1 || (unit && left); left %= unit, unit /= 60) {
    if (colons && unit < 3600) put_letter(text, ':');
    put_number(text, left / unit, 2, '0');
  }
}

/* The number that a directive writes, and its least width. */
ROW_FN int32_t number_for(char code, clock_reading time, civil_date date, int *width) {
  *width = 2;
  switch (code) {
  case 'Y': return *width = 4, date.year;
  case 'G': return *width = 4, field_of(time, CLN_TIME_ISO_YEAR);
  case 'y': return (int32_t)floor_mod(date.year, 100);
  case 'm': return date.month;
  case 'd':
  case 'e': return date.day;
  case 'j': return *width = 3, day_of_year(time.days);
  case 'V': return field_of(time, CLN_TIME_ISO_WEEK);
  case 'W': return (day_of_year(time.days) + 6 - weekday_of(time.days)) / 7;
  case 'U': return (day_of_year(time.days) + 6 - weekday_of(time.days + 1)) / 7;
  case 'u': return *width = 1, weekday_of(time.days) + 1;
  case 'w': return *width = 1, weekday_of(time.days + 1);
  case 'H': return field_of(time, CLN_TIME_HOUR);
  case 'I': return (field_of(time, CLN_TIME_HOUR) + 11) % 12 + 1;
  case 'M': return field_of(time, CLN_TIME_MINUTE);
  case 'S': return field_of(time, CLN_TIME_SECOND);
  case 'L': return *width = 3, time.nanosecond / 1000000;
  case 'f': return *width = 6, field_of(time, CLN_TIME_MICROSECOND);
  default: return *width = 9, time.nanosecond;
  }
}

/* A time without a zone has an empty name, and writes no offset. */
ROW_FN void write_time(time_writer *text, time_format format, moment utc, const time_zone *zone) {
  const clock_reading time = reading_of(utc, offset_at(zone, utc.seconds));
  const civil_date date = date_of_days(time.days);
  for (int32_t i = 0; i < format.count; i++) {
    const time_token token = format.tokens[i];
    const int letters = token.code >= 'a' ? 3 : NAME_ROOM;
    int width = 0;
    switch (token.code) {
    case 0: put_letter(text, token.literal); break;
    case 'b':
    case 'B': put_name(text, date.month - 1, letters); break;
    case 'a':
    case 'A': put_name(text, FIRST_WEEKDAY_NAME + weekday_of(time.days), letters); break;
    case 'p': put_name(text, FIRST_HALF_NAME + (time.second >= DAY_SECONDS / 2), letters); break;
    case 'z':
      if (zone->periods || zone->fixed.name[0]) put_offset(text, time.offset, token.literal == ':');
      break;
    case 'Z':
      for (; zone_letter(zone, utc.seconds, width); width++)
        put_letter(text, zone_letter(zone, utc.seconds, width));
      break;
    default: {
      const int32_t number = number_for(token.code, time, date, &width);
      put_number(text, number, token.literal == '-' ? 1 : width, token.code == 'e' ? ' ' : '0');
    }
    }
  }
}

/* ---- Reading ---- */

/* A step that finds the wrong text sets `mismatch`, and those after it do no harm. */
typedef struct time_reader {
  const uint8_t *next, *end;
  int32_t year, month, day, day_of_year, hour, minute, second, nanosecond, offset;
  int32_t fraction_digits;
  bool has_offset, twelve_hours, afternoon, mismatch;
} time_reader;

ROW_FN int lower_letter(int letter) {
  return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter;
}
ROW_FN bool is_blank(int letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
ROW_FN int next_letter(const time_reader *text) {
  return text->next < text->end ? *text->next : -1;
}
ROW_FN bool at_digit(const time_reader *text) { return (unsigned)(next_letter(text) - '0') < 10; }

ROW_FN bool skip_letter(time_reader *text, int letter) {
  const bool found = lower_letter(next_letter(text)) == lower_letter(letter);
  text->next += found;
  return found;
}

ROW_FN bool skip_blanks(time_reader *text) {
  const uint8_t *start = text->next;
  while (is_blank(next_letter(text))) text->next++;
  return text->next > start;
}

/* Stops before a digit that would take the number past `greatest`. */
ROW_FN int32_t take_number(time_reader *text, int least, int most, int32_t greatest) {
  int32_t number = 0;
  int digits = 0;
  for (; digits < most && at_digit(text) && number * 10 + (*text->next - '0') <= greatest; digits++)
    number = number * 10 + (*text->next++ - '0');
  text->mismatch |= digits < least;
  return number;
}

ROW_FN int32_t take_digits(time_reader *text, int least, int most) {
  return take_number(text, least, most, INT32_MAX);
}

/* Digits past the ninth are dropped. */
ROW_FN void take_fraction(time_reader *text) {
  const uint8_t *start = text->next;
  text->nanosecond = take_digits(text, 1, 9);
  text->fraction_digits = (int32_t)(text->next - start);
  for (int digits = text->fraction_digits; digits < 9; digits++) text->nanosecond *= 10;
  while (at_digit(text)) text->next++;
}

/* "Z", or a sign and hours, then perhaps minutes and seconds. */
ROW_FN void take_offset(time_reader *text) {
  text->has_offset = true;
  if (skip_letter(text, 'z')) return;
  const bool behind = skip_letter(text, '-');
  text->mismatch |= !behind && !skip_letter(text, '+');
  int32_t seconds = 3600 * take_number(text, 2, 2, 23);
  for (int32_t unit = 60; unit && (skip_letter(text, ':') || at_digit(text)); unit /= 60)
    seconds += unit * take_number(text, 2, 2, 59);
  text->offset = behind ? -seconds : seconds;
}

/* Which of `count` names comes next, each cut to `most` letters. */
ROW_FN int32_t take_name(time_reader *text, int first, int count, int most) {
  const uint8_t *start = text->next;
  for (int number = 0; number < count; number++, text->next = start) {
    const char *name = calendar_name(first + number);
    int at = 0;
    while (at < most && name[at] != ' ' && skip_letter(text, name[at])) at++;
    if (at == most || name[at] == ' ') return number;
  }
  text->mismatch = true;
  return 0;
}

/* One or two digits. Where no separator follows, the second is taken only if it can belong. */
ROW_FN int32_t take_pair(time_reader *text, time_token token, int32_t greatest) {
  return take_number(text, 1, 2, token.crowded ? greatest : 99);
}

ROW_FN void take_token(time_reader *text, time_token token) {
  const int letters = token.code >= 'a' ? 3 : NAME_ROOM;
  switch (token.code) {
  case 0:
    text->mismatch |=
        is_blank(token.literal) ? !skip_blanks(text) : !skip_letter(text, (uint8_t)token.literal);
    break;
  case 'Y': text->year = take_digits(text, 4, 4); break;
  case 'y': text->year = (take_digits(text, 2, 2) + 31) % 100 + 1969; break;
  case 'm': text->month = take_pair(text, token, 12); break;
  case 'd': text->day = take_pair(text, token, 31); break;
  case 'j': text->day_of_year = take_digits(text, 1, 3); break;
  case 'H': text->hour = take_pair(text, token, 23); break;
  case 'I': text->twelve_hours = true, text->hour = take_pair(text, token, 12); break;
  case 'M': text->minute = take_pair(text, token, 59); break;
  case 'S': text->second = take_pair(text, token, 59); break;
  case 'b':
  case 'B': text->month = take_name(text, 0, 12, letters) + 1; break;
  case 'a':
  case 'A': take_name(text, FIRST_WEEKDAY_NAME, 7, letters); break;
  case 'p': text->afternoon = take_name(text, FIRST_HALF_NAME, 2, letters); break;
  case 'z': take_offset(text); break;
  default: take_fraction(text);
  }
}

/* The next two digits of a date or a time, after `separator` if the text uses separators. */
ROW_FN bool take_iso_part(time_reader *text, bool separated, int separator, int32_t *out) {
  if (separated ? !skip_letter(text, separator) : !at_digit(text)) return false;
  *out = take_digits(text, separated ? 1 : 2, 2);
  return true;
}

/* A date, which may be cut short or left out, then perhaps a time and an offset. */
ROW_FN void take_iso(time_reader *text, bool has_date) {
  skip_blanks(text);
  while (text->end > text->next && is_blank(text->end[-1])) text->end--;
  if (has_date) {
    text->year = take_digits(text, 4, 4);
    const int separator = next_letter(text);
    const bool separated = separator == '-' || separator == '/';
    if (!take_iso_part(text, separated, separator, &text->month)) return;
    if (!take_iso_part(text, separated, separator, &text->day)) {
      text->mismatch |= !separated;
      return;
    }
    if (!skip_letter(text, 't') && !skip_blanks(text)) return;
  }
  text->hour = take_digits(text, 1, 2);
  const bool colons = next_letter(text) == ':';
  if (take_iso_part(text, colons, ':', &text->minute) &&
      take_iso_part(text, colons, ':', &text->second) && skip_letter(text, '.'))
    take_fraction(text);
  skip_blanks(text);
  if (text->next < text->end) take_offset(text);
}

/* "", "NaT" and "NaN". */
ROW_FN bool spells_null(const uint8_t *text, int64_t size) {
  return size == 0 || (size == 3 && lower_letter(text[0]) == 'n' && lower_letter(text[1]) == 'a' &&
                       (lower_letter(text[2]) == 't' || lower_letter(text[2]) == 'n'));
}

/* The time on the text's own clock. What a format leaves out is as in 1900-01-01 00:00. */
ROW_FN time_fault read_time(time_reader *text, time_format format, bool has_date, moment *out) {
  text->year = 1900;
  text->month = text->day = 1;
  text->day_of_year = -1;
  if (!format.count) take_iso(text, has_date);
  for (int32_t i = 0; i < format.count; i++) take_token(text, format.tokens[i]);
  if (text->mismatch) return TIME_MISMATCH;
  if (text->next < text->end) return TIME_LEFT_OVER;
  if (text->month < 1 || text->month > 12 || text->day < 1 ||
      text->day > days_in_month(text->year, text->month) || text->day_of_year == 0 ||
      text->day_of_year > 365 + is_leap_year(text->year))
    return TIME_NO_SUCH_DATE;
  if (text->twelve_hours && (text->hour < 1 || text->hour > 12)) return TIME_NO_SUCH_TIME;
  if (text->twelve_hours) text->hour = text->hour % 12 + 12 * text->afternoon;
  if (text->hour > 23 || text->minute > 59 || text->second > 59) return TIME_NO_SUCH_TIME;
  const int64_t days = text->day_of_year > 0 ? days_of_date(text->year, 1, text->day_of_year)
                                             : days_of_date(text->year, text->month, text->day);
  const int32_t second = (text->hour * 60 + text->minute) * 60 + text->second;
  out->seconds = (has_date ? days * DAY_SECONDS : 0) + second;
  out->nanoseconds = text->nanosecond;
  return TIME_FINE;
}

#endif
