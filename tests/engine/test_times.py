"""Dates and times, against Python's datetime and zoneinfo, and NumPy's calendar."""

import calendar
import datetime as dt
import itertools
import shutil
import zoneinfo
from fractions import Fraction
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from colonnade import _core
from support import data, plans
from support.data import column_of, read

EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
MICROSECOND = dt.timedelta(microseconds=1)
# Summer in the north and the south, a negative and a half-hour shift, a skipped day, and no change.
ZONES = ["America/New_York", "Australia/Lord_Howe", "Europe/Dublin", "Pacific/Apia"]
ZONES += ["America/Nuuk", "Africa/Casablanca", "Asia/Kolkata", "Etc/GMT+5"]
FIELDS = {
    "year": lambda t: t.year,
    "quarter": lambda t: (t.month + 2) // 3,
    "month": lambda t: t.month,
    "day": lambda t: t.day,
    "day_of_year": lambda t: t.timetuple().tm_yday,
    "iso_week": lambda t: t.isocalendar().week,
    "iso_year": lambda t: t.isocalendar().year,
    "weekday": lambda t: t.weekday(),
    "days_in_month": lambda t: calendar.monthrange(t.year, t.month)[1],
    "days_in_year": lambda t: 365 + calendar.isleap(t.year),
    "utc_offset": lambda t: t.utcoffset().total_seconds(),
    "days": lambda t: t.toordinal() - EPOCH.toordinal(),
    "second_of_day": lambda t: (t.hour * 60 + t.minute) * 60 + t.second,
    "hour": lambda t: t.hour,
    "minute": lambda t: t.minute,
    "second": lambda t: t.second,
    "microsecond": lambda t: t.microsecond,
}


def zone_of(name):
    if name and name[0] in "+-":
        return dt.datetime.strptime(name, "%z").tzinfo
    return zoneinfo.ZoneInfo(name) if name else dt.UTC


def micros(time):
    return time and (time.replace(tzinfo=time.tzinfo or dt.UTC) - EPOCH) // MICROSECOND


def random_times(rng, zone=None, count=300):
    def one():
        year = rng.choice([rng.randint(1001, 9900), rng.randint(1880, 2500), 2000, 2024, 2100])
        day = rng.choice([rng.randrange(366), rng.randint(-4, 4), 58, 59, 60])
        time = rng.choice([0, 43200 * 10**6, rng.randrange(86400 * 10**6)])
        moment = dt.datetime(year, 1, 1, tzinfo=dt.UTC) + dt.timedelta(day, 0, time)
        return moment.astimezone(zone_of(zone))

    return [None, *(one() for _ in range(count))]


def timestamps(context, rng, times, zone=None):
    return column_of(context, rng, pa.timestamp("us", zone), list(map(micros, times)))


def stored(context, values, type):
    counts = pa.array(values, pa.int32() if type.bit_width == 32 else pa.int64())
    return _core.column_import(context, counts.view(type))


def each(function, times):
    return [time and function(time) for time in times]


@pytest.mark.sanitize
@pytest.mark.parametrize("zone", [None, "-03:30", *ZONES])
def test_fields(context, rng, zone):
    times = random_times(rng, zone)
    column = timestamps(context, rng, times, zone)
    for field, expected in FIELDS.items():
        assert read(_core.time_get(context, column, field)) == each(expected, times), field


@pytest.mark.parametrize(
    "type", [pa.date32(), pa.date64(), pa.timestamp("s"), pa.timestamp("us")], ids=str
)
def test_the_whole_calendar(context, type):
    ends = np.array(["-1000000-01-01", "1000000-12-31"], "M8[D]").astype(int)
    per_day = data.DAY // data.nanoseconds(type)
    ends = np.clip(ends, -(2**63) // per_day + 1, 2**63 // per_day)
    days = np.concatenate([np.linspace(*ends, 20_001, dtype=int), np.arange(-800, 150_000)])
    column, dates = stored(context, days * per_day, type), days.astype("M8[D]")
    for field, expected in {
        "year": dates.astype("M8[Y]").astype(int) + 1970,
        "month": dates.astype("M8[M]").astype(int) % 12 + 1,
        "day": (dates - dates.astype("M8[M]")).astype(int) + 1,
    }.items():
        assert np.array_equal(_core.time_get(context, column, field).to_arrow(), expected)
    starts = _core.time_round(
        context, _core.column_slice(context, column, 1, len(days)), "floor", months=1
    )
    expected = dates[1:].astype("M8[M]").astype("M8[D]").astype(int) * per_day
    assert read(starts) == expected.tolist()


@pytest.mark.parametrize("day", [-365962029, 364523338, -(2**31), 2**31 - 1])
def test_days_outside_the_calendar(context, day):
    for column in (
        stored(context, [0, day], pa.date32()),
        stored(context, [0, day * 86400], pa.timestamp("s", ZONES[0])),
    ):
        for operation in (
            lambda c: _core.time_get(context, c, "year"),
            lambda c: _core.time_format(context, c, "%F"),
            lambda c: _core.time_round(context, c, "ceil", months=1),
        ):
            with pytest.raises(OverflowError, match="row 1"):
                operation(column)


def test_fields_of_durations_and_times_of_day(context):
    lengths = stored(context, [-1, data.DAY + 3_723_000_004_005], pa.duration("ns"))
    fields = ["days", "hour", "minute", "second", "microsecond", "nanosecond"]
    found = [read(_core.time_get(context, lengths, field)) for field in fields]
    assert found == [[-1, 1], [23, 1], [59, 2], [59, 3], [999_999, 4], [999, 5]]
    noon = stored(context, [43_200], pa.time32("s"))
    assert read(_core.time_get(context, noon, "hour")) == [12]
    with pytest.raises(TypeError, match="dates or timestamps"):
        _core.time_get(context, noon, "year")
    with pytest.raises(OverflowError, match="row 0"):
        _core.time_round(context, noon, "ceil", nanoseconds=data.DAY)


@pytest.mark.sanitize
@pytest.mark.parametrize("zone", ZONES[:5])
def test_every_change_of_clock(context, zone):
    """The hours around each change, in listed years, in years of the rule, and eras later."""
    tz = zone_of(zone)
    clocks = []
    for year in (1945, 2011, 2037, 2038, 2409, 2410, 2439, 2440, 7777):
        days = [dt.datetime(year, 1, 1) + dt.timedelta(day) for day in range(-1, 367)]
        for day, following in itertools.pairwise(days):
            if tz.utcoffset(day) != tz.utcoffset(following):
                clocks += [day + dt.timedelta(minutes=30 * step) for step in range(-4, 52)]
    column = stored(context, list(map(micros, clocks)), pa.timestamp("us"))
    early, late = ([micros(t.replace(tzinfo=tz, fold=fold)) for t in clocks] for fold in (0, 1))

    def localized(choice):
        return _core.time_localize(context, column, zone, repeated=choice, skipped=choice)

    def offset(moment):
        return (EPOCH + moment * MICROSECOND).astimezone(tz).utcoffset()

    found = [read(localized(choice)) for choice in ("null", "earlier", "later")]
    for first, second, null, before, after in zip(early, late, *found, strict=True):
        assert null == (first if first == second else None)
        if first <= second:
            assert (before, after) == (first, second)
        else:
            assert second <= before == after - 1 < first
            assert offset(before) < offset(after)
    back = read(_core.time_localize(context, localized("null"), None))
    assert back == [
        None if at is None else micros(t) for t, at in zip(clocks, found[0], strict=True)
    ]
    for words, options in ("ambiguous", {"skipped": "null"}), ("not exist", {"repeated": "null"}):
        with pytest.raises(ValueError, match=f"row .*{words}.*{zone}"):
            _core.time_localize(context, column, zone, **options)


@pytest.mark.parametrize(
    "zone", ["Mars/Olympus", "Europe", "../zoneinfo/UTC", "/UTC", "+5", "+25:00", "A" * 500]
)
def test_zones_that_do_not_exist(context, zone):
    with pytest.raises(ValueError, match=r"time zone|offset"):
        _core.time_convert(context, stored(context, [0], pa.timestamp("s")), zone)


def test_a_damaged_zone_file_is_refused_or_harmless(context, rng, tmp_path, monkeypatch):
    source = next(p for root in zoneinfo.TZPATH if (p := Path(root, "America/Nuuk")).exists())
    whole = Path(shutil.copy(source, tmp_path / "Here")).read_bytes()
    monkeypatch.setenv("TZDIR", str(tmp_path))
    column, outcomes = stored(context, [-(2**40), 0, 2**31, 2**40], pa.timestamp("s")), set()
    for _ in range(300):
        at = rng.choice([rng.randrange(len(whole)), len(whole) - rng.randint(1, 40)])
        rest = rng.choice([whole[at + 1 :]] * 5 + [b""])
        (tmp_path / "Here").write_bytes(whole[:at] + bytes([rng.choice(b"\0\xff09,J")]) + rest)
        try:
            outcomes.add(len(_core.time_localize(context, column, "Here", skipped="null")))
        except (ValueError, NotImplementedError) as error:
            outcomes.add("Here" in str(error))
    assert outcomes == {4, True}


ROUNDINGS = {"floor": lambda x: x // 1, "ceil": lambda x: -(-x // 1), "nearest": round}


@pytest.mark.sanitize
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_round_to_a_length(context, rng, rounding):
    counts = [None, *range(-30, 30), *(rng.randint(-(2**52), 2**52) for _ in range(100))]
    for type, step, origin in [
        (pa.duration("us"), 10, 0),
        (pa.timestamp("us"), 7, 0),
        (pa.timestamp("us", "+05:30"), 3600 * 10**6, -19_800 * 10**6),
        (pa.timestamp("us", "UTC"), 7 * 86400 * 10**6, 4 * 86400 * 10**6),
    ]:
        column = column_of(context, rng, type, counts)
        found = _core.time_round(
            context, column, rounding, nanoseconds=step * 1000, from_monday=origin > 0
        )
        assert found.type == column.type
        assert read(found) == [
            None if c is None else ROUNDINGS[rounding](Fraction(c - origin, step)) * step + origin
            for c in counts
        ]


def test_rounding_limits(context):
    seconds = stored(context, [1, 2**63 - 1], pa.timestamp("s"))
    assert read(_core.time_round(context, seconds, "ceil", nanoseconds=10**6)) == [1, 2**63 - 1]
    with pytest.raises(OverflowError, match="row 1"):
        _core.time_round(context, seconds, "ceil", nanoseconds=10**10)
    for period in [
        {},
        {"nanoseconds": -1},
        {"nanoseconds": 1, "months": 1},
        {"nanoseconds": 15 * 10**8},
    ]:
        with pytest.raises(ValueError, match=r"period|multiples"):
            _core.time_round(context, seconds, "floor", **period)


def month_start(months, tz):
    return dt.datetime(months // 12, months % 12 + 1, 1, tzinfo=tz)


@pytest.mark.parametrize("months", [1, 3, 12])
@pytest.mark.parametrize("zone", [None, "Europe/Dublin"])
def test_round_to_months(context, rng, months, zone):
    times = random_times(rng, zone)
    column = timestamps(context, rng, times, zone)
    for rounding, rule in ROUNDINGS.items():

        def expected(time, rule=rule):
            multiple = (12 * time.year + time.month - 1) // months
            before, after = (month_start(m * months, time.tzinfo) for m in (multiple, multiple + 1))
            share = Fraction((time - before) // MICROSECOND, (after - before) // MICROSECOND)
            return micros(month_start(rule(multiple + share) * months, time.tzinfo))

        found = _core.time_round(context, column, rounding, months=months, repeated="earlier")
        assert read(found) == each(expected, times)


@pytest.mark.sanitize
@pytest.mark.parametrize("zone", [None, "Asia/Kolkata"])
def test_add_months(context, rng, zone):
    def moved(time, months):
        first = month_start(12 * time.year + time.month - 1 + months, None)
        day = min(time.day, FIELDS["days_in_month"](first))
        return micros(time.replace(first.year, first.month, day) + dt.timedelta(-2))

    times = random_times(rng, zone)
    column = timestamps(context, rng, times, zone)
    for months in [-13], [rng.choice([None, *range(-50, 50)]) for _ in times]:
        counts = column_of(context, rng, pa.int16(), months)
        found = _core.time_add_months(context, column, counts, -2, repeated="earlier")
        pairs = zip(times, months * len(times), strict=False)
        assert read(found) == [None if None in pair else moved(*pair) for pair in pairs]
    for far in 2**31 - 1, -(2**63), 4_000_000:
        with pytest.raises(OverflowError, match="row 1"):
            _core.time_add_months(context, column, column_of(context, rng, pa.int64(), [far]))


@pytest.mark.sanitize
@pytest.mark.parametrize("zone", [None, "UTC", "-03:30", "America/New_York"])
def test_format(strained, rng, zone):
    times = random_times(rng, zone)
    column = timestamps(strained, rng, times, zone)
    for format in [
        "",
        "%F %T.%f%z %Z",
        "é%% %a %A %b %B %D %R %I%p",
        "%e %-d %j %G %V %u %w %U %W",
    ]:
        expected = [t and t.replace(tzinfo=zone and t.tzinfo).strftime(format) for t in times]
        assert read(_core.time_format(strained, column, format)) == expected


def parsed(context, texts, format="", type=None, **options):
    column = _core.column_import(context, pa.array(texts, pa.string()))
    return _core.time_parse(context, column, format, type or pa.timestamp("us"), **options)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "format",
    ["%Y-%m-%dT%H:%M:%S.%f%z", "%A, %d %B %Y %I:%M %p", "%y%m%d%H", "%b %Y", "%Y/%j", "%M"],
)
def test_parse_what_strptime_parses(context, rng, format):
    texts = each(lambda t: t.strftime(format), random_times(rng, "America/New_York"))
    texts = [text and rng.choice([text, text.upper(), text.replace(" ", "\t ")]) for text in texts]
    expected = each(lambda text: micros(dt.datetime.strptime(text, format)), texts)
    column = column_of(context, rng, pa.string(), texts)
    assert read(_core.time_parse(context, column, format, pa.timestamp("us"))[0]) == expected


def test_parse_iso(context):
    texts = ["2020-02-29", "20200229T1030", "1999-12-31 23:59:59.9999999", "0001-01-01T05Z"]
    texts += ["2020-02-29T10:30:15-0330", "2020-02-29T10:30+01"]
    times, spelling = parsed(context, [*texts, "", "NaT", " 1970-2 "])
    expected = [micros(dt.datetime.fromisoformat(text)) for text in texts]
    assert read(times) == [*expected, None, None, 31 * 86400 * 10**6]
    assert spelling == (7, True, True, -12_600, 3600)
    text = ["1970-01-02T23:00-05:00"]
    assert read(parsed(context, text, type=pa.date32())[0]) == [1]
    assert read(parsed(context, text, type=pa.date64())[0]) == [86_400_000]
    assert read(parsed(context, ["01:02:03.9"], type=pa.time32("s"))[0]) == [3723]
    assert read(parsed(context, ["1970-01-01"], type=pa.timestamp("s", "+01:00"))[0]) == [-3600]


@pytest.mark.sanitize
def test_parse_durations(context):
    seconds = {"1 days 02:03:04.5": 93784.5, "-1 days +23:00:00": -3600, "-1h 30min": -5400}
    seconds |= {"1.5W": 907_200, "250ms": 0.25, "-00:00:01": -1, "2 Hours, 3 s ": 7203}
    lengths, _ = parsed(context, list(seconds), type=pa.duration("ms"))
    assert read(lengths) == [1000 * value for value in seconds.values()]
    wrong = ["1", "1M", "1 month", "h", "1:2", "9" * 30 + "s", "9" * 18 + "d", "1h-"]
    lengths, _ = parsed(context, wrong, type=pa.duration("ms"), null_on_error=True)
    assert lengths.null_count == len(wrong)


@pytest.mark.parametrize(
    ("text", "format", "words"),
    [
        ("2021-02-29", "", "month or day that does not exist"),
        ("13/01/2020", "%m/%d/%Y", 'month or day that does not exist, in the format "%m/%d/%Y"'),
        ("2020-01-01 24:00", "", "hour, minute or second"),
        ("00 AM", "%I %p", "hour, minute or second"),
        ("2021 366", "%Y %j", "month or day"),
        ("01/02/2020", "", "does not match the format of ISO 8601"),
        ("2020-01-01 10:00", "%F", "left over"),
        ("2020-01-\N{ARABIC-INDIC DIGIT ONE}", "%F", "does not match"),
        ("2021-03-14 02:30", "", "skipped by the clock of America/New_York"),
        ("2300-01-01", "", "out of range"),
    ],
)
def test_text_that_does_not_parse(context, text, format, words):
    type = pa.timestamp("ns", ZONES[0])
    with pytest.raises((ValueError, OverflowError), match=f'row 1: "{text}" .*{words}'):
        parsed(context, [None, text], format, type)
    assert read(parsed(context, [text], format, type, null_on_error=True)[0]) == [None]


@pytest.mark.parametrize(
    ("format", "words"), [("%Q", "%Q"), ("%", "stray"), ("%Z", "%Z"), ("x" * 257, "256")]
)
def test_formats_that_are_refused(context, format, words):
    with pytest.raises((ValueError, NotImplementedError), match=words):
        parsed(context, [], format)


def test_a_bad_key_matters_only_if_a_row_uses_it(context):
    def years(codes):
        texts = pa.DictionaryArray.from_arrays(codes, ["2020-01-01", "never"])
        dates, _ = _core.time_parse(context, _core.column_import(context, texts), "", "date32")
        return read(_core.time_get(context, dates, "year"))

    assert years([0, None, 0]) == [2020, None, 2020]
    with pytest.raises(ValueError, match='row 2: "never"'):
        years([0, 0, 1])


def test_failed_allocations(context, rng):
    column = timestamps(context, rng, random_times(rng, count=3), ZONES[0])
    texts = _core.time_format(context, column, "%F")
    for operation in (
        lambda: _core.time_get(context, column, "year"),
        lambda: _core.time_round(context, column, "floor", months=1),
        lambda: _core.time_localize(context, column, ZONES[1], skipped="null", repeated="null"),
        lambda: _core.time_format(context, column, "%F %Z"),
        lambda: _core.time_parse(context, texts, "%F", column.type),
    ):
        plans.survive_allocation_failures(context, operation)
