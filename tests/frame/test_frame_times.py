"""`.dt`, to_datetime, to_timedelta, date_range and calendar offsets, beside pandas."""

import datetime

import numpy as np
import pandas as pd
import pytest
from beside_pandas import assert_same, check, each_call, library, since_pandas_3_1

import colonnade as cl


def moments(zone=None, unit="us", missing=False):
    random = np.random.default_rng(0)
    days = np.concatenate([random.integers(-9000, 40_000, 60), np.arange(18_260, 18_356)])
    times = pd.Series(days.astype("M8[D]").astype("M8[ns]"), index=days, name="t")
    times += pd.to_timedelta(random.integers(8 * 3600 * 10**9, 20 * 3600 * 10**9, len(days)))
    times = times.dt.as_unit(unit).dt.tz_localize(zone)
    return times.mask(days % 7 == 0) if missing else times


PROPERTIES = [
    "year",
    "quarter",
    "month",
    "day",
    "hour",
    "minute",
    "second",
    "microsecond",
    "nanosecond",
    "day_of_week",
    "day_of_year",
    "days_in_month",
    "is_leap_year",
    "is_month_start",
    "is_month_end",
    "is_quarter_start",
    "is_quarter_end",
    "is_year_start",
    "is_year_end",
    "unit",
    "tz",
]


@pytest.mark.parametrize(("zone", "unit"), [(None, "ns"), ("Asia/Tehran", "s"), ("-08:00", "us")])
def test_properties(zone, unit):
    times = moments(zone, unit)
    for name in PROPERTIES:
        check(lambda t, name=name: getattr(t.dt, name), times)
    ours = cl.from_pandas(times)
    assert ours.dt.date.tolist() == times.dt.date.tolist()
    assert ours.dt.time.tolist() == times.dt.time.tolist()
    assert_same(ours.dt.isocalendar(), times.dt.isocalendar(), exact_dtypes=False)


@pytest.mark.parametrize("zone", [None, "America/New_York"])
@each_call(
    lambda t: t.dt.year.astype("float64"),
    lambda t: t.dt.is_month_end,
    lambda t: t.astype("category").dt.is_leap_year,
    lambda t: t.dt.floor("15min"),
    lambda t: t.dt.ceil("7D"),
    lambda t: t.dt.round("h"),
    lambda t: t.dt.round("ns"),
    lambda t: t.dt.floor("ME"),
    lambda t: t.dt.normalize(),
    lambda t: t.dt.as_unit("s"),
    lambda t: t.dt.strftime("%d %b %Y, %H:%M %Z"),
    lambda t: t.dt.day_name() + t.dt.month_name(),
    lambda t: t.dt.tz_localize("Europe/Oslo"),
    lambda t: t.dt.tz_localize(None),
    lambda t: t.dt.tz_convert(datetime.timezone(datetime.timedelta(hours=2))),
    lambda t: t.dt.tz_convert(None),
    lambda t: t + pd.DateOffset(months=1),
    lambda t: t - pd.DateOffset(2, years=1, weeks=3, hours=1),
    lambda t: pd.DateOffset(days=100, microseconds=1) + t,
    lambda t: t + pd.DateOffset(3, normalize=True),
    lambda t: t + pd.offsets.Day(100),
    lambda t: t - pd.offsets.Week(20),
    *[
        lambda t, offset=kind(n): t + offset  # noqa: B008
        for kind in (pd.offsets.MonthBegin, pd.offsets.MonthEnd)
        for n in (-2, 0, 1)
    ],
)
def test_methods(call, zone):
    check(call, moments(zone, missing=True))


@pytest.mark.parametrize("ambiguous", ["raise", "NaT", True, False])
@pytest.mark.parametrize("nonexistent", ["raise", "NaT", "shift_forward", "shift_backward"])
def test_changes_of_clock(ambiguous, nonexistent):
    times = pd.Series(pd.to_datetime(["2021-03-14 02:30", "2021-11-07 01:30"]))
    check(lambda t: t.dt.tz_localize("America/New_York", ambiguous, nonexistent), times)


@each_call(
    lambda d: d.dt.days,
    lambda d: d.dt.seconds,
    lambda d: d.dt.microseconds + d.dt.nanoseconds,
    lambda d: d.dt.components,
    lambda d: d.dt.total_seconds(),
    lambda d: d.dt.round("min"),
    lambda d: d.dt.as_unit("ms"),
    lambda d: library(d).to_timedelta(d),
)
def test_durations(call):
    check(call, moments(unit="ns") - pd.Timestamp("2020-01-01"))


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        (["2020-01-31", None, "", "1999-2-3"], {}),
        (["NaT", "2020-01-31 10:00:00.123456789", "2020-01-31 10:00:00.5"], {}),
        (["2020-01-31T10:00:00+05:30", "2021-01-31T10:00:00+05:30"], {}),
        (["2020-01-31T10:00:00Z"], {}),
        (["2020-01-31T10:00:00+01:00", "2020-07-31T10:00:00+02:00"], {}),
        (["2020-01-31T10:00:00+01:00", "2020-07-31T10:00:00+02:00"], {"utc": True}),
        (["01/02/2020", "12/31/2020"], {}),
        (["01/02/2020", "31/12/2020"], {}),
        (["01/02/2020", "31/12/2020"], {"dayfirst": True}),
        (["Jan 5, 2020", "dec 25, 1999"], {}),
        (["5 March 2020 10:30 AM", "5 March 2020 10:30 PM"], {}),
        (["20200131"], {}),
        (["2020-01-31", "2020-01-31 10:00"], {}),
        (["2020-01-31", "2020-01-31 10:00", "2020-02"], {"format": "ISO8601"}),
        (["2020-01-31", "2020-02-30", "soon"], {"errors": "coerce"}),
        (["31.1.20 7h"], {"format": "%d.%m.%y %Hh"}),
        ([None], {}),
        ([], {}),
    ],
)
def test_to_datetime_of_text(texts, options):
    series = pd.Series(texts, dtype="str", name="when")
    check(lambda s: library(s).to_datetime(s, **options), series)
    check(lambda s: library(s).to_datetime(s.astype("category"), **options), series)


@each_call(
    lambda d: library(d).to_datetime(d["day"]),
    since_pandas_3_1(lambda d: library(d).to_datetime(d["day"], unit="D", origin="2000-01-01")),
    since_pandas_3_1(lambda d: library(d).to_datetime(d["day"] / 1, unit="ms", utc=True)),
    since_pandas_3_1(lambda d: library(d).to_timedelta(d["day"], unit="h")),
    lambda d: library(d).to_datetime(d["hours"], unit="s"),
    lambda d: library(d).to_timedelta(d["hours"], unit="D"),
    since_pandas_3_1(
        lambda d: library(d).to_timedelta(d["day"] * 10**8, unit="D", errors="coerce").isna()
    ),
    lambda d: library(d).to_datetime(d),
    lambda d: library(d).to_datetime(d.assign(day=31)),
    lambda d: library(d).to_datetime(d.assign(day=31), errors="coerce"),
    lambda d: library(d).to_datetime(d[["year", "day"]]),
    lambda d: library(d).to_datetime(["2020-01-01", "2021-02-03"]),
    lambda d: library(d).to_datetime("2020-01-01"),
    lambda d: library(d).to_timedelta(["1 days 02:00:00", "-3h", None, "1.5 s"]),
    since_pandas_3_1(lambda d: library(d).to_timedelta(["1ns", "2 min"])),
    lambda d: library(d).to_timedelta(["soon"]),
)
def test_other_conversions(call):
    parts = {"year": [1999, 2024, 1970], "month": [12, 2, 1], "day": [31, 29, 1]}
    check(call, pd.DataFrame(parts | {"hours": [1.25, -0.1, None]}))


@pytest.mark.parametrize("tz", [None, "Europe/Oslo"])
@pytest.mark.parametrize(
    "freq", [None, "36h", "-5D", "B", "3B", "W-TUE", "MS", "2ME", "QS-FEB", "QE", "YE"]
)
def test_date_range(freq, tz):
    start, end = "2019-12-31 12:00", "2021-03-31 12:00"
    for options in [
        {"start": start, "periods": 7, "name": "when"},
        {"end": end, "periods": 7, "normalize": True},
        {"start": start, "end": end, "unit": "s"},
        {"start": start, "end": "2021-03-31 06:00"},
        {"start": start, "end": end, "inclusive": "neither"},
        {"start": end, "end": start, "inclusive": "left"},
    ]:
        expected = pd.date_range(freq=freq, tz=tz, **options)
        assert cl.date_range(freq=freq, tz=tz, **options).tolist() == expected.tolist(), options
        assert cl.date_range(freq=freq, tz=tz, **options).dtype == expected.dtype


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda t: cl.to_datetime(cl.Series(["the 1st"])), "format.*the 1st"),
        (lambda t: cl.to_datetime(cl.Series(["1"]), format="mixed"), "mixed"),
        (lambda t: cl.to_datetime(t, yearfirst=True), "yearfirst"),
        (lambda t: cl.date_range("2020", periods=2, freq="SME"), "freq"),
        (lambda t: t.dt.strftime("%c"), "%c"),
        (lambda t: t.dt.tz_localize("UTC", ambiguous="infer"), "ambiguous"),
        (lambda t: t.dt.to_period("M"), "to_period"),
        (lambda t: t + pd.offsets.BDay(), "BusinessDay"),
        (lambda t: t + pd.DateOffset(day=1), "day="),
    ],
)
def test_refusals_name_the_cause(call, words):
    with pytest.raises(NotImplementedError, match=words):
        call(cl.from_pandas(moments()))


def test_scalars_are_those_of_pandas():
    assert (cl.Timestamp, cl.Timedelta, cl.DateOffset) == (
        pd.Timestamp,
        pd.Timedelta,
        pd.DateOffset,
    )
