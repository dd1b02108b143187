"""Operators, NumPy's functions, replacing values, `eval` and `query`, beside pandas."""

import operator
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from beside_pandas import assert_same, check, each_call, library, sample

import colonnade as cl

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"]
NUMBERS = ["i", "f", "h"]


def positive(rows=20):
    """Nothing here overflows, or is an integer divided by zero."""
    frame = sample(rows)
    return frame.assign(i=frame["i"].abs() + 2, u=frame["u"] % 2 + 2, small=np.int8(2))


@pytest.mark.parametrize("name", ARITHMETIC)
@pytest.mark.parametrize("column", ["i", "small", "f", "h"])
def test_arithmetic(name, column):
    apply, frame = getattr(operator, name), positive()
    for value in (2, 0.5, -1.5, True, np.int16(3), np.float32(2), np.nan, None):
        check(lambda d, value=value: apply(d[column], value), frame)
        check(lambda d, value=value: apply(value, d[column]), frame)
    for other in "iufh":
        check(lambda d, other=other: apply(d[column], d[other]), frame)


@pytest.mark.parametrize("name", [*ARITHMETIC, "rsub", "rfloordiv", "eq", "ne", "lt"])
def test_named_operators_align(name):
    left = sample(9)[["f", "h"]].set_axis(list("abcdefghi"))
    right = sample(6, seed=2)[["f", "h"]].set_axis(list("zbadyc")).rename(columns={"h": "g"})
    fills = [{}] if len(name) == 2 else [{}, {"fill_value": 2}]
    for options in fills:
        check(lambda d, e, o=options: getattr(d, name)(e, **o), left, right)
        check(lambda d, e, o=options: getattr(d["h"], name)(e["f"], **o), left, right)
        check(lambda d, o=options: getattr(d, name)(3, **o), left)
    check(lambda d, e: getattr(d, name)(e["f"], axis=0), left, right)
    check(lambda d, e: getattr(d, name)(e.iloc[1]), left, right)
    check(lambda d: getattr(d, name)([1.0, 2.0]), left)


def in_place(frame):
    alias = frame
    frame += 1
    frame["f"] *= frame["i"].head(9)
    return alias


@each_call(
    lambda d: -d[[*NUMBERS, "b", "d"]],
    lambda d: abs(d[[*NUMBERS, "b", "d"]]),
    lambda d: ~d[["i", "u", "b"]],
    lambda d: ~d["f"],
    lambda d: -d["s"],
    lambda d: d["i"] & 6 | d["u"] ^ 1,
    lambda d: d["b"] & d["i"],
    lambda d: d["b"] + d["b"].shift(1, fill_value=True),
    lambda d: d["b"] - d["b"],
    lambda d: d["b"] * 3,
    lambda d: d["b"].head(9) | d["b"].iloc[5:12],
    lambda d: d["b"].head(9) & d["b"].iloc[5:12],
    lambda d: d["i"] ** -1,
    lambda d: 2 ** d["i"],
    lambda d: d["i"] / 0,
    lambda d: d["f"] // 0,
    lambda d: d["i"] + d["u"].astype("uint64"),
    lambda d: divmod(d["i"], 2)[1],
    lambda d: d["i"] + list(range(60)),
    lambda d: d["i"] + [1, 2],
    lambda d: np.arange(60) - d["f"],
    lambda d: d[NUMBERS] * np.ones((60, 3)),
    lambda d: d[NUMBERS] - d[NUMBERS].mean(),
    lambda d: d[NUMBERS].max() - d[NUMBERS],
    lambda d: d[["i", "f"]] == d[["f", "i"]],
    lambda d: in_place(d[["i", "f"]]),
    lambda d: "<" + d["s"] + d["s"],
    lambda d: d["s"] + 1,
    lambda d: d["c"] + "x",
    lambda d: d["t"] - d["t"].min(),
    lambda d: d["t"] + d["d"],
    lambda d: d["t"] - pd.Timedelta(1, "ms"),
    lambda d: timedelta(days=1) + d["t"],
    lambda d: d["t"] + pd.offsets.Hour(3),
    lambda d: d["t"] - pd.DateOffset(months=1),
    lambda d: pd.Timestamp("2001-01-01") - d["t"],
    lambda d: np.datetime64("2001-01-01") - d["t"],
    lambda d: d["t"] + 1,
    lambda d: d["t"] + d["t"],
    lambda d: d["d"] * d["i"],
    lambda d: d["d"] * d["f"],
    lambda d: -d["d"] / 11,
    lambda d: -d["d"] // 11,
    lambda d: d["d"] / pd.Timedelta("1h"),
    lambda d: d["d"] % pd.Timedelta("1h"),
    lambda d: d["d"].dropna() // pd.Timedelta("1h"),
)
def test_operators(call):
    check(call, sample())


@pytest.mark.parametrize(
    "name",
    """sqrt exp log1p sin arctan floor ceil rint sign square absolute negative isnan isfinite isinf
    deg2rad logical_not maximum fmin hypot arctan2 add power less logical_and fmod""".split(),  # noqa: SIM905
)
def test_ufuncs(name):
    function, frame = getattr(np, name), positive()
    if function.nin == 1:
        check(lambda d: function(d[NUMBERS]), frame)
    else:
        check(lambda d: function(d["f"], d["i"]), frame)
        check(lambda d: function(2, d["h"]), frame)


@each_call(
    lambda d: (d[NUMBERS] * 7.777).round(1),
    lambda d: (d[["i", "f"]] * 15).round({"i": -1}),
    lambda d: round(d["f"]),
    lambda d: np.round(d["h"], 1),
    lambda d: d[NUMBERS].clip(-1, 1),
    lambda d: d[NUMBERS].clip(0.5),
    lambda d: d["i"].clip(-9.5, 2),
    lambda d: d["i"].clip(2, -2),
    lambda d: d["f"].clip(d["i"], d["h"]),
    lambda d: d[["f", "h"]].clip(upper=d["u"], axis=0),
    lambda d: d[["i", "f"]].clip([0, -1], [1, 0]),
    lambda d: d["t"].clip(pd.Timestamp("1970-01-03")),
    lambda d: d["f"].between(-1, 1, "left"),
    lambda d: d["f"].between(d["i"], 1),
    lambda d: d["s"].between("a", "b"),
    lambda d: d["t"].between("1970-01-02", "1970-01-04", "neither"),
    lambda d: d[["f", "s", "c", "t"]].where(d["b"]),
    lambda d: d[NUMBERS].where(d[NUMBERS] > 0, -d[NUMBERS]),
    lambda d: d[["f", "h"]].where(d[["f"]].head(9) > 0, 7),
    lambda d: d[["f", "h"]].mask(d[["f"]].head(9) > 0, 7),
    lambda d: d[["i", "f"]].mask(lambda e: e < 0, d["u"], axis=0),
    lambda d: d["i"].where(d["b"], 0.5),
    lambda d: d["i"].where(d["i"] < 9, 0.5),
    lambda d: d["i"].where(d["b"], 2.0),
    lambda d: d["i"].where(d["b"], d["f"]),
    lambda d: d["i"].mask(np.arange(60) % 2 == 0, d["u"]),
    lambda d: d["i"].where([True]),
    lambda d: d["i"].where(d["i"]),
    lambda d: d["s"].mask(d["b"], "hidden"),
    lambda d: d["c"].mask(d["b"], "a"),
    lambda d: d["c"].mask(d["b"], "nope"),
    lambda d: d["f"].fillna({0: 9.0, 2: 8.0, 3: 7.0}),
    lambda d: d[["f", "h"]].fillna(d[["f", "h"]].median()),
    lambda d: d[["f", "s"]].fillna(d[["f", "s"]].shift(1)),
    lambda d: d.fillna({"f": d["i"]}),
    lambda d: d.fillna({"f": 1}, inplace=True),
    lambda d: d.replace(1, 2),
    lambda d: d.replace({"ant": "bee", "bee": "cat", 0.25: np.nan}),
    lambda d: d["i"].replace([1, 2], [2, 0.5]),
    lambda d: d["i"].replace(77, 0.5),
    lambda d: d["i"].replace({k: k * k for k in range(-2, 900)}),
    lambda d: d["f"].replace(np.nan, 0),
    lambda d: d["c"].replace("z", "a"),
    lambda d: d.replace({"i": {1: 5}, "s": {"": "?"}}),
    lambda d: d.replace({"i": 1, "f": [0.5, 1]}, 9),
    lambda d: d["i"].replace([1, 2], [3]),
    lambda d: d[["i", "s"]].astype(float, errors="ignore"),
    lambda d: d["t"].astype(str),
    lambda d: (d["t"] + d["d"]).astype(str),
    lambda d: d["t"].astype(str).astype("datetime64[ms]"),
    lambda d: library(d).to_numeric(d["i"].astype(str)),
    lambda d: library(d).to_numeric(d["f"].astype(str), downcast="float"),
    lambda d: library(d).to_numeric(d["s"], errors="coerce"),
    lambda d: library(d).to_numeric(d["s"]),
    lambda d: library(d).to_numeric(d["i"] * 100.0, downcast="integer"),
    lambda d: library(d).to_numeric(["1", "", "2.5"]),
)
def test_values(call):
    check(call, sample())


@pytest.mark.parametrize(
    "text",
    [
        "f * (1 - h) + i ** 2 // 3 % 2",
        "-i + 2 ** -1",
        "i > 0 & f < 1 | ~b",
        "not b and -1 < i <= f",
        "s == 'a&b' or s > \"b\"",
        "s in ['ant', 'ñu'] and i not in (1, 2)",
        "i == [1, 2]",
        "i in u and f > 0",
        "i in @numbers",
        "c < 'a'",
        "t >= '1970-01-03' and t + d < @moment",
        "`odd name!` + @limit > index",
        "sqrt(abs(f)) + arctan2(f, 2)",
        "s.str.contains('e') & f.notna()",
        "t.dt.day > 2",
        "f > f.mean()",
        "x = i + 1\n  y = x * f",
        "1 + @limit",
    ],
)
def test_eval(text):
    frame = sample().assign(**{"odd name!": 3})
    limit, numbers, moment = 20, range(2, 40), pd.Timestamp("1970-01-05")  # noqa: F841
    ours, expected = cl.from_pandas(frame), frame.eval(text, engine="python")
    for _ in range(2):  # The second may reuse the first's meaning.
        assert_same(ours.eval(text), expected)
    if getattr(expected, "dtype", None) == np.dtype(bool):
        assert_same(ours.query(text), frame[expected])


@pytest.mark.parametrize(
    "text", ["a + b * a", "a > b", "a in b", "a + b == a", "c = a + b\nd = c + a"]
)
def test_one_text_serves_other_frames(text):
    values = [[1, 2], [2, 5], [0.5, None], [1.5, 2.0]] + [["x", ""], ["", "y"]] * ("*" not in text)
    for a in values:
        for b in values:
            if isinstance(a[0], str) == isinstance(b[0], str):
                frame = pd.DataFrame({"b": b, "a": a}, index=[7, 5])
                assert_same(cl.from_pandas(frame).eval(text), frame.eval(text, engine="python"))


def test_text_for_the_present_is_read_each_time():
    for _ in range(2):
        assert cl.DataFrame({"t": [pd.Timestamp.now()]}).eval("t <= 'now'").all()


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("nope > 1", NameError),
        ("@nope > 1", NameError),
        ("i >", SyntaxError),
        ("", ValueError),
        ("print(i)", NameError | ValueError),
        ("i.to_csv('out.csv')", NotImplementedError),
        ("i.__class__", NotImplementedError),
        ("@frame.shape", NotImplementedError),
        ("[x for x in i]", NotImplementedError),
        ("9 ** 9 ** 9", OverflowError),
        ("'a' * 10 ** 12", NotImplementedError),
        ("i" + " + i" * 1500, NotImplementedError),
        ("i" + " + i" * 20000, NotImplementedError),
        (" " * 100001, NotImplementedError),
    ],
    ids=range(14),
)
def test_eval_refuses(text, error):
    frame = cl.from_pandas(sample(3))
    with pytest.raises(getattr(error, "__args__", error)):
        frame.eval(text)


def test_eval_is_fused(context):
    frame = cl.from_pandas(sample())
    before = context.counters().launches
    result = frame.eval("i" + " + i" * 900 + " > 0 and s in ['ant', ''] or f * h < 1")
    assert context.counters().launches == before + 1
    assert_same(result, sample().eval("i > 0 and s in ['ant', ''] or f * h < 1"))


def test_integers_are_checked_and_keep_their_type():
    ours = cl.Series([2**62, None, 7])
    with pytest.raises(OverflowError, match="row 0"):
        ours * 2
    with pytest.raises(OverflowError, match="300"):
        cl.Series([1], dtype="int8") + 300
    assert (ours // cl.Series([0, 1, -2])).to_arrow().to_pylist() == [None, None, -4]
    assert ours.where(ours > 7).to_arrow().to_pylist() == [2**62, None, None]


def test_decimals_and_dates():
    money = pa.decimal128(15, 2)
    frame = cl.from_arrow(
        pa.table(
            {
                "price": pa.array([Decimal("10.25"), Decimal("0.10")], money),
                "off": pa.array([Decimal("0.05"), Decimal("0.04")], money),
                "day": [date(1995, 3, 15), date(1995, 3, 14)],
            }
        )
    )
    net = frame["price"] * (1 - frame["off"]) + Decimal("1E+1")
    assert net.tolist() == [Decimal("19.7375"), Decimal("10.0960")]
    assert net.round(1).tolist() == [Decimal("19.7"), Decimal("10.1")]
    assert net.where(frame["off"] >= 0.05, 0).tolist() == [Decimal("19.7375"), 0]
    assert (frame["price"] / frame["off"]).tolist() == [205, 2.5]
    for limit in (date(1995, 3, 15), "1995-03-15", pd.Timestamp("1995-03-14 12:00")):
        assert (frame["day"] < limit).tolist() == [False, True]
