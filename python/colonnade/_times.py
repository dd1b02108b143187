"""Making timestamps and durations."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from datetime import date, datetime
from itertools import product
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._columns import all_true, alone, converted, decoded
from colonnade._context import get_context
from colonnade._core import Column, Type
from colonnade._dtypes import FLOATS, INTEGERS, arrow_type, value_type
from colonnade._host import cell, is_scalar, repeated
from colonnade._labels import NO_LABELS, RowAxis
from colonnade._lazy import pa, pd
from colonnade._unsupported import refuse_others, unsupported

_NULL_TEXTS = ["", "NaT", "nat", "NAT", "NaN", "nan", "NAN"]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
_ANCHORED = {"BusinessDay", "Week"} | {
    f"{span}{side}" for span in ("Month", "Quarter", "Year") for side in ("Begin", "End")
}
_PART_UNITS = {"hour": "h", "minute": "min", "second": "s", "ms": "ms", "us": "us", "ns": "ns"}
_PART_UNITS |= {"millisecond": "ms", "microsecond": "us", "nanosecond": "ns"}
DATES = frozenset({"date32", "date64", "timestamp"})


def zone_name(tz: Any) -> str | None:
    """Arrow's name for anything that pandas takes as a zone."""
    if tz is None:
        return None
    return str(arrow_type(pd.DatetimeTZDtype("s", tz)).tz)


def in_unit(column: Column, unit: str) -> Column:
    zone = column.type.zone
    of = pa.duration(unit) if column.kind == "duration" else pa.timestamp(unit, zone)
    return converted(column, Type(of))


def finest_unit(*units: str | None) -> str:
    return max((unit or "s" for unit in units), key=("s", "ms", "us", "ns").index)


def _index_of(column: Column, name: Hashable) -> cl.Index:
    return cl.Index._make(alone(column), RowAxis((name,)), NO_LABELS)


def _like_input(arg: Any, convert: Callable[[cl.Series], Column]) -> Any:
    """A series gives a series, and any other sequence an index."""
    if isinstance(arg, cl.Series | pd.Series):
        series = cl.Series(arg)
        return series._with_column(convert(series))
    series = cl.Series(arg)
    return _index_of(convert(series), series.name)


def _coerces(errors: str) -> bool:
    if errors not in ("raise", "coerce"):
        raise ValueError("errors must be one of 'raise', or 'coerce'.")
    return errors == "coerce"


def _lengths(numbers: cl.Series, unit: str | None, coerce: bool) -> Column:
    """Durations, from numbers that count `unit`. As in pandas, a fraction calls for nanoseconds."""
    step = int(pd.Timedelta(1, unit or "ns").as_unit("ns").value)
    context, column = numbers._column.context, decoded(numbers._column)
    numbers = numbers._with_column(column)
    whole = numbers._with_column(
        core.cast(context, column, "int64", nan_is_null=True, null_on_error=coerce)
    )
    exact = column.kind in INTEGERS or all_true(((numbers == whole) | whole.isna())._column)
    resolution, scale = ("us", step // 1000) if exact and step > 1 else ("ns", step)
    if coerce:
        whole = whole.where(whole.between(-((2**63 - 1) // scale), (2**63 - 1) // scale))
    counts = whole * scale
    if not exact:
        fractions = (numbers.astype("float64") - whole).round(len(str(step)) - 1) * step
        counts = counts + numbers._with_column(converted(fractions._column, Type("int64")))
    return converted(counts._column, Type(pa.duration(resolution)))


def _parsed(
    texts: Column, format: str, type_in: Callable[[str], Any], coerce: bool
) -> tuple[Column, core.TimeSpelling]:
    """In the unit that pandas picks: microseconds unless the text is finer, seconds for no text."""
    context = texts.context
    times, spelling = core.time_parse(context, texts, format, type_in("us"), null_on_error=coerce)
    if spelling.fraction_digits > 6:
        return core.time_parse(context, texts, format, type_in("ns"), null_on_error=coerce)
    return (times if times.null_count < len(times) else in_unit(times, "s")), spelling


def _first_text(texts: cl.Series) -> str | None:
    for head in (texts.head(100), texts):
        known = head[head.notna() & ~head.isin(_NULL_TEXTS)]
        if len(known):
            return str(cell(known._column, 0))
    return None


def _loosely_spelled(texts: Column, first: str, dayfirst: bool) -> Column:
    """pandas reads these one by one, which gives the same if one format fits them all."""
    order = ("%d", "%m") if dayfirst else ("%m", "%d")
    dates = [mark.join((*order, year)) for mark in "/-." for year in ("%y", "%Y")]
    dates += [mark.join(("%d", "%b", year)) for mark in "- " for year in ("%y", "%Y")]
    for format in map("".join, product(dates, _CLOCKS)):
        with suppress(ValueError):
            datetime.strptime(first, format)
            times = _parsed(texts, format, pa.timestamp, False)[0]
            years = core.time_get(times.context, times, "year")
            # pandas puts two digits within 50 years of today, and %y between 1969 and 2068.
            ends = core.reduce(years.context, alone(years), [(0, "min"), (0, "max")])
            if "%Y" in format or all(-50 <= end.value - date.today().year < 50 for end in ends):
                return times
    raise unsupported(f"to_datetime without `format` on text like {first!r:.80}")


def _from_text(
    texts: cl.Series, format: str | None, dayfirst: bool, utc: bool, coerce: bool
) -> Column:
    if format == "mixed":
        raise unsupported("to_datetime(format='mixed')")
    if not format and (first := _first_text(texts)):  # As in pandas, that decides for all.
        format = pd.tseries.api.guess_datetime_format(first, dayfirst=dayfirst)
        if not format:
            return _loosely_spelled(texts._column, first, dayfirst)
    format = "" if format in (None, "ISO8601") else str(format)
    times, spelling = _parsed(texts._column, format, pa.timestamp, coerce)
    if utc or not spelling.with_offset:
        return times
    if spelling.without_offset or spelling.least_offset != spelling.greatest_offset:
        if texts._column.kind == "dictionary":  # Perhaps only in categories that no row uses.
            plain = texts._with_column(decoded(texts._column))
            return _from_text(plain, format or "ISO8601", dayfirst, utc, coerce)
        raise ValueError("Mixed timezones detected. Pass utc=True to convert to a common timezone.")
    minutes, seconds = divmod(abs(spelling.least_offset), 60)
    if seconds:
        raise unsupported("to_datetime without utc=True on an offset that has seconds")
    zone = "{}{:02}:{:02}".format("+-"[spelling.least_offset < 0], *divmod(minutes, 60))
    return core.time_convert(times.context, times, zone if minutes else "UTC")


def _from_parts(frame: cl.DataFrame, coerce: bool) -> Any:
    """From the columns year, month and day, and any of hour down to ns."""
    parts = {re.sub(r"(?<=..)s$", "", str(label).lower()): frame[label] for label in frame.columns}
    if missing := [name for name in ("year", "month", "day") if name not in parts]:
        raise ValueError(f"to assemble mappings requires [year, month, day]: {missing} is missing")
    year, month, day = (parts.pop(name) for name in ("year", "month", "day"))
    if extra := sorted(parts.keys() - _PART_UNITS.keys()):
        raise ValueError(f"extra keys have been passed to the datetime assemblage: {extra}")
    texts = [
        part._with_column(converted(converted(part._column, Type("int64")), Type("string")))
        for part in (year, month, day)
    ]
    joined = (texts[0].str.zfill(4) + "-" + texts[1] + "-" + texts[2]).rename(None)
    times = joined._with_column(_from_text(joined, "%Y-%m-%d", False, False, coerce))
    for name, part in parts.items():
        times = times + times._with_column(_lengths(part, _PART_UNITS[name], coerce))
    return times


def to_datetime(
    arg: Any,
    errors: str = "raise",
    dayfirst: bool = False,
    *,
    utc: bool = False,
    format: str | None = None,
    unit: str | None = None,
    origin: Any = "unix",
    **others: Any,
) -> Any:
    """Takes text, dates, numbers that count `unit`, or a frame of years, months and days."""
    others.pop("cache", None)  # It changes no result.
    if is_scalar(arg):
        return pd.to_datetime(
            arg, errors, dayfirst, utc=utc, format=format, unit=unit, origin=origin, **others
        )
    if others.pop("exact", True) is not True:
        raise unsupported("to_datetime(exact=False)")
    refuse_others("to_datetime", others)
    coerce = _coerces(errors)
    if isinstance(arg, cl.DataFrame | pd.DataFrame | dict):
        arg = _from_parts(cl.DataFrame(arg), coerce)

    def convert(series: cl.Series) -> Column:
        kind = value_type(series._column).kind
        if kind in INTEGERS and format is not None and unit is None:
            series, kind = series.astype("str"), "string"
        if kind in INTEGERS | FLOATS and format is None and origin != "julian":
            start = pd.Timestamp(0, unit="s") if origin == "unix" else pd.Timestamp(origin)
            lengths = series._with_column(_lengths(series, unit, coerce))
            if (not isinstance(origin, str) and not hasattr(origin, "year")) or start.tz:
                raise unsupported(f"to_datetime(origin={origin!r})")
            times = (lengths + start)._column
        elif kind in INTEGERS | FLOATS or unit is not None or origin != "unix":
            raise unsupported(f"to_datetime({format=}, {unit=}, {origin=}) on {kind}")
        elif kind == "string":
            times = _from_text(series, format, dayfirst, utc, coerce)
        elif kind in DATES or kind == "null":
            times = decoded(series._column)
            times = in_unit(times, times.type.unit or "s")
        else:
            raise TypeError(f"dtype {kind} cannot be converted to datetime64")
        return core.time_convert(times.context, times, "UTC") if utc else times

    return _like_input(arg, convert)


def to_timedelta(arg: Any, unit: str | None = None, errors: str = "raise") -> Any:
    """Takes text, or numbers that count `unit`."""
    if is_scalar(arg):
        return pd.to_timedelta(arg, unit, errors)
    coerce = _coerces(errors)

    def convert(series: cl.Series) -> Column:
        kind = value_type(series._column).kind
        if kind in INTEGERS | FLOATS:
            return _lengths(series, unit, coerce)
        if kind == "string" and unit is not None:
            raise ValueError("unit must not be specified if the input contains a str")
        if kind == "string":
            return _parsed(series._column, "", pa.duration, coerce)[0]
        if kind not in ("duration", "null"):
            raise TypeError(f"dtype {kind} cannot be converted to timedelta64")
        column = decoded(series._column)
        return converted(column, Type(pa.duration(column.type.unit or "s")))

    return _like_input(arg, convert)


def _ticks(time: Any, unit: str) -> int:
    return int(time.as_unit(unit, round_ok=False).asm8.view("int64"))


def _evenly_spaced(start: Any, end: Any, periods: int | None, step: Any, unit: str) -> Column:
    stride = _ticks(step, unit)
    if not stride:
        raise ValueError(f"The frequency {step} does not advance")
    if periods is None:
        periods = max(0, (_ticks(end, unit) - _ticks(start, unit)) // stride + 1)
    first = _ticks(end, unit) - (periods - 1) * stride if start is None else _ticks(start, unit)
    if not all(-(2**63) < tick < 2**63 for tick in (first, first + max(0, periods - 1) * stride)):
        raise OverflowError(f"The range does not fit timestamps in {unit}")
    return converted(core.sequence(get_context(), first, stride, periods), Type(pa.timestamp(unit)))


def _monthly(start: Any, end: Any, periods: int | None, offset: Any, unit: str) -> Column:
    months = (
        offset.n * {"Month": 1, "Quart": 3, "YearB": 12, "YearE": 12}[type(offset).__name__[:5]]
    )
    if periods is None:
        periods = max(0, (12 * (end.year - start.year) + end.month - start.month) // months + 1)
        periods -= periods > 0 and start + (periods - 1) * offset > end
    first = end - (periods - 1) * offset if start is None else start
    # A month's last day is the one before the next month's first.
    days = int(type(offset).__name__.endswith("End"))
    context = get_context()
    anchors = in_unit(repeated(context, first + pd.Timedelta(days, "D"), periods), unit)
    return core.time_add_months(context, anchors, core.sequence(context, 0, months, periods), -days)


def _on_weekdays(start: Any, end: Any, periods: int | None, offset: Any, unit: str) -> Column:
    if periods is None:
        periods = max(0, (end - start).days + 1)
        weeks, rest = divmod(periods, 7)
        weekdays = 5 * weeks + sum((start.day_of_week + day) % 7 < 5 for day in range(rest))
        periods = -(-weekdays // offset.n)
    first = end - (periods - 1) * offset if start is None else start
    since_monday = cl.Series(range(periods)) * offset.n + first.day_of_week
    days = since_monday + since_monday // 5 * 2 - first.day_of_week
    step = _ticks(pd.Timedelta(1, "D"), unit)
    return converted((days * step + _ticks(first, unit))._column, Type(pa.timestamp(unit)))


def _on_the_calendar(start: Any, end: Any, periods: int | None, offset: Any, unit: str) -> Column:
    """Takes and gives times without a zone."""
    kind = type(offset).__name__
    if kind == "Day":
        return _evenly_spaced(start, end, periods, pd.Timedelta(offset.n, "D"), unit)
    if offset.n <= 0 or offset.normalize or offset.kwds.get("offset") or kind not in _ANCHORED:
        raise unsupported(f"date_range(freq={offset.freqstr!r})")
    if start is None:
        end = offset.rollback(end)
    else:
        start = offset.rollforward(start)
    if kind == "BusinessDay":
        return _on_weekdays(start, end, periods, offset, unit)
    if kind == "Week":
        return _evenly_spaced(start, end, periods, pd.Timedelta(offset.n, "W"), unit)
    return _monthly(start, end, periods, offset, unit)


def date_range(
    start: Any = None,
    end: Any = None,
    periods: int | None = None,
    freq: Any = None,
    tz: Any = None,
    normalize: bool = False,
    name: Hashable = None,
    inclusive: str = "both",
    *,
    unit: str | None = None,
) -> cl.Index:
    """`freq` is a fixed length of time, or days, weekdays, weeks, months, quarters or years."""
    given = [value is not None for value in (start, end, periods)]
    if all(given) and freq is None:
        raise unsupported("date_range(start, end, periods) without freq")
    if sum(given) != 2:
        raise ValueError("Of start, end, periods, and freq, exactly three must be specified")
    if inclusive not in ("both", "left", "right", "neither"):
        raise ValueError("Inclusive has to be either 'both', 'neither', 'left' or 'right'")
    offset = pd.tseries.frequencies.to_offset("D" if freq is None else freq)
    fixed = isinstance(offset, pd.offsets.Tick)
    bounds = {side: pd.Timestamp(at) for side, at in enumerate((start, end)) if at is not None}
    zones = {zone_name(zone) for zone in (tz, *[at.tz for at in bounds.values()]) if zone}
    if len(zones) > 1:
        raise TypeError("Start and end cannot both be tz-aware with different timezones")
    zone = zones.pop() if zones else None
    finer = {"Milli": "ms", "Micro": "us", "Nano": "ns"}.get(type(offset).__name__)
    unit = unit or finest_unit(finer, *[at.unit for at in bounds.values()])
    for side, at in bounds.items():
        at = at.normalize() if normalize else at
        bounds[side] = (at if at.tz else at.tz_localize(zone)) if fixed else at.tz_localize(None)
    first, last = bounds.get(0), bounds.get(1)
    if fixed:
        times = _evenly_spaced(first, last, periods, pd.Timedelta(offset), unit)
    else:
        times = _on_the_calendar(first, last, periods, offset, unit)
    context, ticks = times.context, converted(times, Type("int64"))

    def left_out(bound: Any, side: str, row: int) -> bool:
        if bound is None or inclusive in ("both", side) or not len(times):
            return False
        return bool(cell(ticks, row) == _ticks(bound, unit))

    begin = left_out(first, "left", 0)
    stop = len(times) - left_out(last, "right", len(times) - 1)
    times = core.column_slice(context, times, begin, max(begin, stop))
    place = core.time_convert if fixed else core.time_localize
    return _index_of(place(context, times, zone) if zone else times, name)
