"""Sorting, ranking and distinct values, beside pandas."""

import itertools

import numpy as np
import pandas as pd
import pytest
from beside_pandas import assert_same, check, each_call, library, sample, since_pandas_3_1

import colonnade as cl

FRAME = sample().set_axis(range(100, 220, 2))
COLUMNS = pytest.mark.parametrize("name", FRAME.columns)
BOTH = (True, False)


@COLUMNS
def test_sorting_a_series(name):
    series = FRAME[name]
    for up, place in itertools.product(BOTH, ("first", "last")):
        rules = {"ascending": up, "na_position": place, "kind": "stable"}
        check(lambda s, rules=rules: s.sort_values(**rules), series)
    check(lambda s: s.argsort(kind="stable"), series)
    for shown in (series, series.sort_values(), series.dropna().sort_values(), series.head(0)):
        for rows in (shown, shown[::-1], shown.drop_duplicates()):
            check(
                lambda s: (s.is_monotonic_increasing, s.is_monotonic_decreasing, s.is_unique), rows
            )


@COLUMNS
def test_largest_and_smallest(name):
    for n, keep in itertools.product((-1, 0, 7, 55, 99), ("first", "last", "all")):
        check(lambda s, n=n, keep=keep: s.nlargest(n, keep), FRAME[name])
        check(lambda s, n=n, keep=keep: s.nsmallest(n, keep), FRAME[name])


@pytest.mark.parametrize("by", ["f", ["i", "u"], ["u", "b", "i"]])
def test_largest_rows(by):
    for n, keep in itertools.product((0, 3, 9, 20, 31, 99), ("first", "last", "all")):
        check(lambda f, n=n, keep=keep: f.nlargest(n, by, keep), FRAME)
        check(lambda f, n=n, keep=keep: f.nsmallest(n, by, keep), FRAME)


@pytest.mark.parametrize("method", ["average", "min", "max", "first", "dense"])
def test_rank(method):
    frame = FRAME.drop(columns="s").assign(
        unordered=FRAME["c"].cat.as_unordered(), g=-FRAME["f"], other=FRAME["s"].astype("category")
    )
    for na_option, up, pct in itertools.product(("keep", "top", "bottom"), BOTH, BOTH):
        rules = {"method": method, "na_option": na_option, "ascending": up, "pct": pct}
        expected = frame.apply(lambda series, rules=rules: series.rank(**rules))
        assert_same(cl.from_pandas(frame).rank(**rules), expected)
        check(lambda s, rules=rules: s.rank(**rules), FRAME["s"])


@COLUMNS
def test_distinct_values(name):
    series = FRAME[name]
    for keep in ("first", "last", False):
        check(lambda s, keep=keep: s.duplicated(keep), series.head(9))
        check(lambda s, keep=keep: s.drop_duplicates(keep=keep), series.head(9))
    for rows, dropna in itertools.product((0, 4, 9, 60), BOTH):
        check(lambda s, dropna=dropna: s.mode(dropna), series.head(rows))
    for options in itertools.product(BOTH, repeat=4):
        rules = dict(zip(("normalize", "sort", "ascending", "dropna"), options, strict=True))
        check(lambda s, rules=rules: s.value_counts(**rules), series)
    ours = cl.from_pandas(series)
    pd.testing.assert_series_equal(pd.Series(ours.unique()), pd.Series(series.unique()))
    assert type(ours.unique()) is type(series.unique())
    for options in itertools.product(BOTH, BOTH):
        for got, expected in zip(ours.factorize(*options), series.factorize(*options), strict=True):
            assert_same(got, expected)


@each_call(
    lambda f: f.sort_values(["s", "f"], ascending=[False, True], ignore_index=True),
    lambda f: f.sort_values(["i", "u"], key=lambda column: column == 1),
    lambda f: f["i"].sort_values(key=lambda column: np.abs(column.to_numpy()), kind="stable"),
    lambda f: f.sort_values("i", ascending="yes"),
    lambda f: [f.sort_values(["c", "t"], inplace=True), f][1],
    lambda f: f.nlargest(3, "s"),
    lambda f: f.nlargest(3, "i", keep="some"),
    lambda f: f.rank(numeric_only=True),
    lambda f: (
        f.assign(j=-f["i"], k=f["u"], g=f["f"] * -2).groupby("s")[[*"ifjgubhk"]].rank(pct=True)
    ),
    lambda f: f["s"].rank(numeric_only=True),
    lambda f: f["i"].rank(na_option="drop"),
    lambda f: f.duplicated(["c", "b"], keep="last"),
    lambda f: f.duplicated("absent"),
    lambda f: f.duplicated(keep="all"),
    since_pandas_3_1(lambda f: f[[]].duplicated()),
    lambda f: f[[]].drop_duplicates(),
    lambda f: f[["u", "s"]].drop_duplicates(keep=False),
    lambda f: f.drop_duplicates(("f", "b"), ignore_index=True),
    lambda f: [f.drop_duplicates("t", inplace=True), f][1],
    lambda f: f[["u", "s"]].value_counts(),
    lambda f: f.value_counts(["b", "f"], normalize=True, ascending=True),
    lambda f: f.value_counts("s", sort=False, dropna=False),
    lambda f: f[["f", "s", "c", "t"]].head(7).mode(),
    lambda f: f[["h", "s"]].mode(numeric_only=True, dropna=False),
    lambda f: f["i"].sort_values().searchsorted(1),
    lambda f: f["i"].sort_values().searchsorted([0.5, -9, 3], side="right"),
    lambda f: f["u"].sort_values().searchsorted(300),
    lambda f: f["f"].sort_values().searchsorted(f["f"], "right"),
    lambda f: f["f"].sort_values().searchsorted(np.nan),
    lambda f: f["i"].searchsorted([0, 2], sorter=f["i"].argsort()),
    lambda f: f["s"].dropna().sort_values().searchsorted(["b", "bee", "z"]),
    lambda f: f["c"].dropna().sort_values().searchsorted("m", "right"),
    lambda f: f["c"].dropna().sort_values().searchsorted("absent"),
    lambda f: f["t"].dropna().sort_values().searchsorted("1970-01-03"),
    lambda f: f["i"].searchsorted(1, side="middle"),
)
def test_call(call):
    check(call, FRAME)


@each_call(
    lambda f: f.rank(axis=1),
    lambda f: f.mode(axis=1),
    lambda f: f.sort_values(100, axis=1),
)
def test_refusals(call):
    with pytest.raises(NotImplementedError, match=r"axis|bins"):
        call(cl.from_pandas(FRAME))


@each_call(
    lambda d: d["f"].value_counts(bins=3, sort=False),
    lambda d: d["f"].value_counts(bins=[-1, 0, 0.25, 9], normalize=True),
    lambda d: library(d).unique(d["i"]),
    lambda d: library(d).factorize(d["s"], sort=True),
    lambda d: d.groupby("b").agg(n=("s", library(d).Series.nunique)),
)
def test_other_spellings(call):
    check(call, FRAME)
