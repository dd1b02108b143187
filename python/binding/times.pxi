# Dates and times.

cdef extern from "colonnade.h" nogil:
    ctypedef int cln_time_field
    ctypedef int cln_time_rounding
    ctypedef int cln_clock_choice
    ctypedef struct cln_clock_options:
        cln_clock_choice repeated
        cln_clock_choice skipped
    ctypedef struct cln_period:
        int64_t nanoseconds
        int32_t months
        bint from_monday
    ctypedef struct cln_time_spelling:
        int32_t fraction_digits
        bint with_offset
        bint without_offset
        int32_t least_offset
        int32_t greatest_offset
    ctypedef struct cln_time_parse_options:
        bint null_on_error
        cln_clock_options clock
        cln_time_spelling *spelling

    cln_status cln_time_get(cln_context *, const cln_column *, cln_time_field, cln_column **)
    cln_status cln_time_round(cln_context *, const cln_column *, cln_period, cln_time_rounding,
                              const cln_clock_options *, cln_column **)
    cln_status cln_time_add_months(cln_context *, const cln_column *, const cln_column *, int32_t,
                                   const cln_clock_options *, cln_column **)
    cln_status cln_time_localize(
        cln_context *, const cln_column *, const char *, const cln_clock_options *, cln_column **)
    cln_status cln_time_convert(cln_context *, const cln_column *, const char *, cln_column **)
    cln_status cln_time_format(cln_context *, const cln_column *, cln_text, cln_column **)
    cln_status cln_time_parse(cln_context *, const cln_column *, cln_text, const cln_type *,
                              const cln_time_parse_options *, cln_column **)

cdef tuple TIME_FIELDS = (
    "year", "quarter", "month", "day", "day_of_year", "iso_week", "iso_year", "weekday",
    "days_in_month", "days_in_year", "utc_offset", "days", "second_of_day", "hour", "minute",
    "second", "microsecond", "nanosecond")
cdef tuple TIME_ROUNDINGS = ("floor", "ceil", "nearest")
cdef tuple CLOCK_CHOICES = ("fail", "null", "earlier", "later")

TimeSpelling = namedtuple(
    "TimeSpelling", "fraction_digits with_offset without_offset least_offset greatest_offset")


cdef int choose_clock(cln_clock_options *clock, repeated, skipped) except -1:
    clock.repeated = enumerator(CLOCK_CHOICES, repeated)
    clock.skipped = enumerator(CLOCK_CHOICES, skipped)
    return 0


def time_get(Context context not None, Column column not None, field):
    cdef cln_time_field which = enumerator(TIME_FIELDS, field)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_time_get(context.handle, column.handle, which, &out.handle))
    return out


def time_round(Context context not None, Column column not None, rounding, *,
               int64_t nanoseconds=0, int32_t months=0, bint from_monday=False, repeated="fail",
               skipped="fail"):
    cdef cln_period period = cln_period(nanoseconds, months, from_monday)
    cdef cln_time_rounding way = enumerator(TIME_ROUNDINGS, rounding)
    cdef cln_clock_options clock
    choose_clock(&clock, repeated, skipped)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_time_round(context.handle, column.handle, period, way, &clock, &out.handle))
    return out


def time_add_months(Context context not None, Column column not None, Column months not None,
                    int32_t days=0, *, repeated="fail", skipped="fail"):
    cdef cln_clock_options clock
    choose_clock(&clock, repeated, skipped)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_time_add_months(
            context.handle, column.handle, months.handle, days, &clock, &out.handle))
    return out


def time_localize(Context context not None, Column column not None, str zone, *, repeated="fail",
                  skipped="fail"):
    cdef bytes encoded = c_string(zone or "")
    cdef const char *name = encoded
    cdef cln_clock_options clock
    choose_clock(&clock, repeated, skipped)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_time_localize(context.handle, column.handle, name, &clock, &out.handle))
    return out


def time_convert(Context context not None, Column column not None, str zone):
    cdef bytes encoded = c_string(zone or "")
    cdef const char *name = encoded
    cdef Column out = new_column(context)
    with nogil:
        check(cln_time_convert(context.handle, column.handle, name, &out.handle))
    return out


def time_format(Context context not None, Column column not None, str format not None):
    cdef bytes encoded = format.encode()
    cdef cln_text text = cln_text(encoded, len(encoded))
    cdef Column out = new_column(context)
    with nogil:
        check(cln_time_format(context.handle, column.handle, text, &out.handle))
    return out


def time_parse(Context context not None, Column column not None, str format not None, type, *,
               bint null_on_error=False, repeated="fail", skipped="fail"):
    """The times, and how they were spelled."""
    cdef bytes encoded = format.encode()
    cdef cln_text text = cln_text(encoded, len(encoded))
    cdef Type to = as_type(type)
    cdef cln_time_spelling seen
    cdef cln_time_parse_options options
    options.null_on_error, options.spelling = null_on_error, &seen
    choose_clock(&options.clock, repeated, skipped)
    cdef Column out = new_column(context)
    with nogil:
        check(cln_time_parse(context.handle, column.handle, text, to.handle, &options, &out.handle))
    return out, TimeSpelling(seen.fraction_digits, seen.with_offset, seen.without_offset,
                             seen.least_offset, seen.greatest_offset)
