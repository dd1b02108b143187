"""`Series.dt`, and calendar offsets."""

from __future__ import annotations

import re
from datetime import timedelta
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._columns import converted, decoded
from colonnade._core import Column, Type
from colonnade._dtypes import value_type
from colonnade._frame import Frame
from colonnade._host import repeated
from colonnade._lazy import pa, pd
from colonnade._times import DATES, date_range, finest_unit, in_unit, to_timedelta, zone_name
from colonnade._unsupported import Partial, refusing, unsupported

__all__ = ["date_range", "to_timedelta"]

_REPEATED = {"raise": "fail", "NaT": "null", True: "earlier", False: "later"}
_SKIPPED = {"raise": "fail", "NaT": "null", "shift_backward": "earlier", "shift_forward": "later"}


def clock_choices(method: str, ambiguous: Any, nonexistent: Any) -> dict[str, Any]:
    if not isinstance(ambiguous, str | bool) or ambiguous == "infer":
        raise unsupported(f"{method}(ambiguous={ambiguous!r:.60})")
    if isinstance(nonexistent, timedelta):
        raise unsupported(f"{method}(nonexistent={nonexistent!r})")
    if ambiguous not in _REPEATED or nonexistent not in _SKIPPED:
        raise ValueError(f"{method} cannot take {ambiguous=} with {nonexistent=}")
    return {"repeated": _REPEATED[ambiguous], "skipped": _SKIPPED[nonexistent]}


def _field(name: str) -> Any:
    return property(lambda self: self._get(name))


class _TimeProperties(Partial):
    def __init__(self, series: cl.Series) -> None:
        self._series, self._column = series, series._column
        self._context, self._type = self._column.context, value_type(self._column)

    __iter__ = refusing("__iter__")

    def _result(self, column: Column) -> cl.Series:
        return self._series._with_column(column)

    def _get(self, field: str) -> cl.Series:
        return self._result(core.time_get(self._context, self._column, field))

    @property
    def unit(self) -> str | None:
        return self._type.unit

    def as_unit(self, unit: str) -> cl.Series:
        if unit not in ("s", "ms", "us", "ns"):
            raise ValueError("Supported units are 's', 'ms', 'us', 'ns'")
        return self._result(in_unit(decoded(self._column), unit))

    def _rounded(self, method: str, freq: Any, ambiguous: Any, nonexistent: Any) -> cl.Series:
        return self._result(
            core.time_round(
                self._context,
                self._column,
                "nearest" if method == "round" else method,
                nanoseconds=abs(pd.tseries.frequencies.to_offset(freq).nanos) or 1,
                **clock_choices(f"dt.{method}", ambiguous, nonexistent),
            )
        )

    def floor(self, freq: Any, ambiguous: Any = "raise", nonexistent: Any = "raise") -> cl.Series:
        return self._rounded("floor", freq, ambiguous, nonexistent)

    def ceil(self, freq: Any, ambiguous: Any = "raise", nonexistent: Any = "raise") -> cl.Series:
        return self._rounded("ceil", freq, ambiguous, nonexistent)

    def round(self, freq: Any, ambiguous: Any = "raise", nonexistent: Any = "raise") -> cl.Series:
        return self._rounded("round", freq, ambiguous, nonexistent)


class TimeOfDayProperties(_TimeProperties):
    hour, minute, second = _field("hour"), _field("minute"), _field("second")
    microsecond, nanosecond = _field("microsecond"), _field("nanosecond")

    def strftime(self, date_format: str) -> cl.Series:
        for directive in re.findall("%[-:]?.", date_format):
            if directive[-1] in "LN":  # The engine has these, but strftime does not.
                raise unsupported(f"dt.strftime with {directive}")
        return self._result(core.time_format(self._context, self._column, date_format))


class DatetimeProperties(TimeOfDayProperties):
    _pandas_names = "freq timetz to_period to_pydatetime"

    year, quarter, month, day = _field("year"), _field("quarter"), _field("month"), _field("day")
    day_of_week = dayofweek = weekday = _field("weekday")
    day_of_year = dayofyear = _field("day_of_year")
    days_in_month = daysinmonth = _field("days_in_month")

    @property
    def is_leap_year(self) -> Any:
        return self._get("days_in_year") == 366

    @property
    def is_month_start(self) -> Any:
        return self.day == 1

    @property
    def is_month_end(self) -> Any:
        return self.day == self.days_in_month

    @property
    def is_quarter_start(self) -> Any:
        return self.is_month_start & (self.month % 3 == 1)

    @property
    def is_quarter_end(self) -> Any:
        return self.is_month_end & (self.month % 3 == 0)

    @property
    def is_year_start(self) -> Any:
        return self.day_of_year == 1

    @property
    def is_year_end(self) -> Any:
        return self.day_of_year == self._get("days_in_year")

    @property
    def tz(self) -> Any:
        zone = self._type.zone
        return None if zone is None else self._type.to_arrow().to_pandas_dtype().tz

    @property
    def date(self) -> cl.Series:
        return self._result(converted(self._get("days")._column, Type("date32")))

    @property
    def time(self) -> cl.Series:
        count = self._get("second_of_day").astype("int64") * 10**6 + self.microsecond
        return self._result(converted(count._column, Type(pa.time64("us"))))

    def isocalendar(self) -> cl.DataFrame:
        week, day = self._get("iso_week"), self.weekday + 1
        return cl.DataFrame(
            {
                "year": self._get("iso_year"),
                "week": week.astype("uint32"),
                "day": day.astype("uint32"),
            }
        )

    def _named(self, method: str, locale: Any, directive: str) -> cl.Series:
        if locale is not None:
            raise unsupported(f"dt.{method}(locale={locale!r})")
        return self.strftime(directive)

    def day_name(self, locale: Any = None) -> cl.Series:
        return self._named("day_name", locale, "%A")

    def month_name(self, locale: Any = None) -> cl.Series:
        return self._named("month_name", locale, "%B")

    def normalize(self) -> cl.Series:
        return self.floor("D")

    def tz_localize(
        self, tz: Any, ambiguous: Any = "raise", nonexistent: Any = "raise"
    ) -> cl.Series:
        if tz is not None and self._type.zone:
            raise TypeError("Already tz-aware, use tz_convert to convert.")
        choices = clock_choices("dt.tz_localize", ambiguous, nonexistent)
        return self._result(
            core.time_localize(self._context, self._column, zone_name(tz), **choices)
        )

    def tz_convert(self, tz: Any) -> cl.Series:
        if not self._type.zone:
            raise TypeError("Cannot convert tz-naive timestamps, use tz_localize to localize")
        return self._result(core.time_convert(self._context, self._column, zone_name(tz)))


class TimedeltaProperties(_TimeProperties):
    _pandas_names = "freq to_pytimedelta"

    seconds = _field("second_of_day")
    microseconds, nanoseconds = _field("microsecond"), _field("nanosecond")

    @property
    def days(self) -> cl.Series:
        return self._get("days").astype("int64")

    @property
    def components(self) -> cl.DataFrame:
        parts = {
            "days": self.days,
            "hours": self._get("hour"),
            "minutes": self._get("minute"),
            "seconds": self._get("second"),
            "milliseconds": self.microseconds // 1000,
            "microseconds": self.microseconds % 1000,
            "nanoseconds": self.nanoseconds,
        }
        return cl.DataFrame(parts).astype("int64")

    def total_seconds(self) -> Any:
        return self._result(decoded(self._column)) / pd.Timedelta(1, "s").as_unit("s")


def _by_relative_offset(clock: Any, offset: Any) -> Any:
    terms = dict(offset.kwds) or {"days": 1}
    months = 12 * terms.pop("years", 0) + terms.pop("months", 0)
    if absolute := [name for name in terms if not name.endswith("s") or name == "leapdays"]:
        raise unsupported(f"DateOffset({absolute[0]}=)")
    if months:
        context = clock._column.context
        count = repeated(context, int(months * offset.n), 1)
        clock = clock._with_column(core.time_add_months(context, clock._column, count))
    if not terms:
        return clock
    units = {"milliseconds": "ms", "microseconds": "us", "nanoseconds": "ns"}
    unit = finest_unit(clock._column.type.unit, *map(units.get, terms))
    return clock + (pd.Timedelta(**terms) * offset.n).as_unit(unit)


def _by_month_anchor(clock: cl.Series, offset: Any) -> Any:
    """Steps to the first or last days of months, and keeps the time of day."""
    context, day = clock._column.context, clock.dt.day
    to_end = isinstance(offset, pd.offsets.MonthEnd)
    if to_end:
        steps = (day == clock.dt.days_in_month).astype("int32") if offset.n > 0 else 1
    else:
        steps = (day > 1).astype("int32") if offset.n <= 0 else 0
    first = clock - cl.to_timedelta(day - 1, unit="D").dt.as_unit("s")
    months = (day * 0 + offset.n + steps)._column
    return clock._with_column(core.time_add_months(context, first._column, months, -to_end))


def offset_by(series: cl.Series, offset: Any) -> Any:
    """`series + offset`, for an offset that moves the clock and is no fixed length of time."""
    column = decoded(series._column)
    if column.kind not in DATES:
        raise TypeError(f"cannot add {type(offset).__name__} to {column.kind}")
    context, zone = column.context, column.type.zone
    if zone:
        column = core.time_localize(context, column, None)
    clock = series._with_column(in_unit(column, column.type.unit or "s"))
    kind, offsets = type(offset), pd.offsets
    if kind is offsets.Day or (kind is offsets.Week and offset.weekday is None):
        clock = clock + pd.Timedelta(offset.n, "D" if kind is offsets.Day else "W").as_unit("s")
    elif kind is pd.DateOffset:
        clock = _by_relative_offset(clock, offset)
    elif kind in (offsets.MonthBegin, offsets.MonthEnd):
        clock = _by_month_anchor(clock, offset)
    else:
        raise unsupported(f"adding {kind.__name__} to times")
    clock = clock.dt.normalize() if offset.normalize else clock
    return clock.dt.tz_localize(zone) if zone else clock


class SeriesDates(Frame):
    __slots__ = ()

    @property
    def dt(self: Any) -> Any:
        kind = value_type(self._column).kind
        if kind in DATES:
            return DatetimeProperties(self)
        if kind in ("time32", "time64"):
            return TimeOfDayProperties(self)
        if kind == "duration":
            return TimedeltaProperties(self)
        raise AttributeError("Can only use .dt accessor with datetimelike values")
