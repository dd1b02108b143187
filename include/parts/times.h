/* ---- Dates and times ------------------------------------------------------------------------ */

/* The calendar is the Gregorian one, in every year from -1,000,000 to 1,000,000; a value outside
 * them is CLN_OVERFLOW. A timestamp with a zone is read on that zone's clock. A zone is "UTC", an
 * offset such as "+05:30", or a name such as "Europe/Oslo" in the folder TZDIR, by default
 * /usr/share/zoneinfo. A null gives null, and a dictionary is worked on through its keys. */

typedef enum cln_time_field {
  CLN_TIME_YEAR,
  CLN_TIME_QUARTER, /* This and the next four count from 1. */
  CLN_TIME_MONTH,
  CLN_TIME_DAY,
  CLN_TIME_DAY_OF_YEAR,
  CLN_TIME_ISO_WEEK,
  CLN_TIME_ISO_YEAR,
  CLN_TIME_WEEKDAY, /* Monday is 0. */
  CLN_TIME_DAYS_IN_MONTH,
  CLN_TIME_DAYS_IN_YEAR,
  CLN_TIME_UTC_OFFSET, /* In seconds. */
  CLN_TIME_DAYS,       /* Whole days, rounded down: of a duration, or since 1970. */
  CLN_TIME_SECOND_OF_DAY,
  CLN_TIME_HOUR,
  CLN_TIME_MINUTE,
  CLN_TIME_SECOND,
  CLN_TIME_MICROSECOND, /* Within the second. */
  CLN_TIME_NANOSECOND   /* Within the microsecond. */
} cln_time_field;

/* One field of each date or timestamp, as int32. Times of day and durations have those from
 * CLN_TIME_DAYS on. */
CLN_CHECKED cln_status cln_time_get(cln_context *context, const cln_column *column,
                                    cln_time_field field, cln_column **out);

/* What becomes of a clock time that a zone passes twice, or skips. */
typedef enum cln_clock_choice {
  CLN_CLOCK_FAIL, /* CLN_INVALID_DATA, naming the row. */
  CLN_CLOCK_NULL,
  CLN_CLOCK_EARLIER, /* The first passing, or the last moment before the skip. */
  CLN_CLOCK_LATER    /* The second passing, or the first moment after the skip. */
} cln_clock_choice;

typedef struct cln_clock_options {
  cln_clock_choice repeated, skipped;
} cln_clock_options;

typedef enum cln_time_rounding {
  CLN_TIME_FLOOR,
  CLN_TIME_CEIL,
  CLN_TIME_NEAREST /* A tie goes to the even multiple. */
} cln_time_rounding;

/* One of the two numbers is above 0. A quarter is 3 months and a year is 12. */
typedef struct cln_period {
  int64_t nanoseconds; /* Multiples count from the start of 1970, a Thursday. */
  int32_t months;      /* Up to 120,000. Multiples count from January of the year 0. */
  bool from_monday;    /* For weeks: multiples of `nanoseconds` count from a Monday. */
} cln_period;

/* Moves each date, time, timestamp or duration to a multiple of `period`, keeping its type. */
CLN_CHECKED cln_status cln_time_round(cln_context *context, const cln_column *column,
                                      cln_period period, cln_time_rounding rounding,
                                      const cln_clock_options *options, cln_column **out);
/* Moves dates or timestamps by `months` and then by `days`, and keeps the time on the clock. A day
 * that the new month lacks becomes its last. `months` is an integer column, in which one row stands
 * for every row. */
CLN_CHECKED cln_status cln_time_add_months(cln_context *context, const cln_column *column,
                                           const cln_column *months, int32_t days,
                                           const cln_clock_options *options, cln_column **out);
/* Timestamps that show the same time on the clock of `zone`, or without a zone if that is NULL. */
CLN_CHECKED cln_status cln_time_localize(cln_context *context, const cln_column *column,
                                         const char *zone, const cln_clock_options *options,
                                         cln_column **out);
/* The same moments in another zone, with no copy. No zone, on either side, stands for UTC. */
CLN_CHECKED cln_status cln_time_convert(cln_context *context, const cln_column *column,
                                        const char *zone, cln_column **out);

/* A format has up to 256 bytes and strftime's %Y %y %m %d %j %H %I %p %M %S %z %a %A %b %B %F %T %D
 * %R and %%, in English. Writing also takes %e %G %V %u %w %U %W %Z, %:z for an offset with a
 * colon, and %-d and the like for no padding. %L, %f and %N write 3, 6 and 9 digits of a second,
 * and read any number. Reading ignores case, and a space stands for any white space. */

/* Writes dates, times or timestamps as strings. */
CLN_CHECKED cln_status cln_time_format(cln_context *context, const cln_column *column,
                                       cln_text format, cln_column **out);

/* How the strings that parsed were spelled, for choosing a unit and a zone. */
typedef struct cln_time_spelling {
  int32_t fraction_digits; /* The most, up to 9. */
  bool with_offset, without_offset;
  int32_t least_offset, greatest_offset; /* In seconds. */
} cln_time_spelling;

typedef struct cln_time_parse_options {
  bool null_on_error;          /* Null, not an error, for text that does not parse or fit. */
  cln_clock_options clock;     /* For text without an offset, which is read in the type's zone. */
  cln_time_spelling *spelling; /* Filled in, if not NULL. A dictionary's unused keys may count. */
} cln_time_parse_options;

/* Reads strings as a date, time, timestamp or duration type, rounding down. An empty format reads
 * ISO 8601, or for a duration, which takes no other, text such as "1 days 02:03:04" and "1h 30min".
 * "", "NaT" and "NaN" are null. Text with an offset gives UTC for a timestamp without a zone. An
 * error names the row, its text and the cause. */
CLN_CHECKED cln_status cln_time_parse(cln_context *context, const cln_column *column,
                                      cln_text format, const cln_type *type,
                                      const cln_time_parse_options *options, cln_column **out);
