/* Reads durations, such as "1 days 02:03:04.5", "-1 days +23:00:00" and "1h 30min". */
#ifndef CLN_ROW_TIME_LENGTHS_H
#define CLN_ROW_TIME_LENGTHS_H

#include "row/time/spelling.h"

ROW_FN bool is_letter(int letter) { return (unsigned)(lower_letter(letter) - 'a') < 26; }

/* The nanoseconds in the unit that comes next, or 0. An "M" could be months, so it is none. */
ROW_FN int64_t take_unit(time_reader *text) {
  const char *names = "w|d day days|h hr hour hours|m min minute minutes|s sec second seconds|"
                      "ms milli millis millisecond milliseconds|"
                      "us micro micros microsecond microseconds|"
                      "ns nano nanos nanosecond nanoseconds|";
  const uint8_t *start = text->next;
  int64_t length = 7LL * DAY_SECONDS * SECOND_NANOSECONDS;
  for (int unit = 0; *names; names++, text->next = start) {
    while (is_letter(*names) && skip_letter(text, *names)) names++;
    if (!is_letter(*names) && !is_letter(next_letter(text)))
      return *start == 'M' && text->next == start + 1 ? 0 : length;
    while (is_letter(*names)) names++;
    if (*names != '|') continue;
    length /= unit == 0 ? 7 : unit == 1 ? 24 : unit < 4 ? 60 : 1000;
    unit++;
  }
  return 0;
}

/* Gives nanoseconds. A sign covers all the terms, but for a clock time that follows others. */
ROW_FN time_fault read_length(time_reader *text, int128 *out) {
  skip_blanks(text);
  const bool negative = skip_letter(text, '-');
  bool first = true, in_nanoseconds = false;
  for (*out = 0; !text->mismatch && (first || text->next < text->end); first = false) {
    while (skip_blanks(text) || skip_letter(text, ',') || skip_letter(text, '+')) continue;
    int128 whole = 0;
    text->mismatch |= !at_digit(text);
    for (; at_digit(text); text->next++) {
      whole = whole * 10 + (*text->next - '0');
      if (whole > INT64_MAX) return TIME_TOO_FAR;
    }
    const bool clock = skip_letter(text, ':');
    if (clock) {
      whole = whole * 60 + take_digits(text, 1, 2);
      text->mismatch |= !skip_letter(text, ':');
      whole = whole * 60 + take_digits(text, 1, 2);
    }
    text->nanosecond = 0;
    if (skip_letter(text, '.')) take_fraction(text);
    skip_blanks(text);
    const int64_t unit = clock ? (int64_t)SECOND_NANOSECONDS : take_unit(text);
    skip_blanks(text);
    text->mismatch |= !unit;
    const int64_t fraction = unit >= SECOND_NANOSECONDS
                                 ? unit / SECOND_NANOSECONDS * text->nanosecond
                                 : unit * text->nanosecond / SECOND_NANOSECONDS;
    in_nanoseconds |= unit == 1 || fraction % 1000;
    *out += (whole * unit + fraction) * (negative && (first || !clock) ? -1 : 1);
    if (magnitude_of(*out) >> 96) return TIME_TOO_FAR;
  }
  if (in_nanoseconds) text->fraction_digits = 9;
  return text->mismatch ? TIME_MISMATCH : TIME_FINE;
}

#endif
