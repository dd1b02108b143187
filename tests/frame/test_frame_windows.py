"""Methods along the rows, ordered aggregates, reductions across rows, and a groupby's parts."""

import numpy as np
import pandas as pd
import pytest
from beside_pandas import assert_same, check, each_call, sample, since_pandas_3_1

import colonnade as cl


def as_floats(result):
    """Integers and booleans that have missing values keep their type here, but not in pandas."""
    return result.astype("float64")


def shuffled(rows=60):
    return sample(rows).set_index(np.arange(rows)[::-1] * 3)


@pytest.mark.parametrize("rows", [0, 40])
@each_call(
    lambda d: d[["i", "f", "h", "b", "d"]].cumsum(),
    lambda d: d[["f", "h"]].cumprod(),
    lambda d: d[["i", "u", "f", "h", "b", "t"]].cummin(),
    lambda d: d["f"].cummax(skipna=False),
    lambda d: d["s"].cummax(),
    lambda d: d["c"].cummin(),
    lambda d: d[["f", "s"]].cumsum(numeric_only=True),
    lambda d: d[["f", "h", "s", "c", "t"]].shift(2),
    lambda d: as_floats(d[["i", "b"]].shift(-3)),
    lambda d: d[["i", "f"]].shift(-2, fill_value=0),
    lambda d: d["s"].shift(10**6, fill_value="none"),
    lambda d: d[["f", "h", "t", "d"]].diff(),
    lambda d: as_floats(d["i"].diff(-2)),
    lambda d: as_floats(d["b"].diff()),
    lambda d: d["f"].diff(0.5),
    lambda d: d[["i", "f", "h"]].pct_change(2),
    lambda d: d.ffill(),
    lambda d: d.bfill(limit=1),
    lambda d: d["f"].head(0).ffill(limit=1),
)
def test_along_the_rows(call, rows):
    check(call, shuffled(rows))


@pytest.mark.parametrize("name", ["count", "sum", "mean", "min", "max", "var", "std"])
@each_call(
    lambda d: d.rolling(3),
    lambda d: d.rolling(20, min_periods=4, center=True),
    lambda d: d.rolling(5, 0, closed="left")["f"],
    lambda d: d.rolling(4, 1, closed="both", center=True),
    lambda d: d.rolling(4, 2, closed="neither"),
    lambda d: d.rolling(0),
    lambda d: d.rolling(10**9, 1, center=True),
    lambda d: d.expanding(3),
    lambda d: d.groupby("i")["f"].rolling(3, 1),
    since_pandas_3_1(lambda d: d.groupby(["b", "u"], sort=False)[["f", "h"]].expanding()),
    lambda d: d.rolling(2, 3),
    lambda d: d.rolling(-1),
)
def test_rolling(call, name):
    frame = shuffled()[["i", "u", "f", "h", "b"]]
    frame.iloc[7, 2] = np.inf
    check(lambda d: getattr(call(d), name)(), frame)


@pytest.mark.parametrize("rows", [0, 1, 30])
@each_call(
    lambda d: d[["i", "f", "b"]].median(),
    lambda d: d[["h"]].median().astype("float32"),
    lambda d: d["t"].median(),
    lambda d: d["f"].median(skipna=False),
    lambda d: d["f"].quantile(0.3),
    lambda d: d["d"].quantile(0.5, "lower"),
    lambda d: d["f"].quantile([0.1, 0.75], "nearest"),
    lambda d: d[["i", "f"]].quantile([0, 0.4, 1]),
    lambda d: d[["i", "f", "s"]].quantile(0.6, numeric_only=True, interpolation="midpoint"),
    lambda d: d["f"].quantile(2),
    lambda d: d.nunique(),
    lambda d: d.nunique(dropna=False),
    lambda d: d["s"].nunique(),
)
def test_ordered_reductions(call, rows):
    check(call, sample(rows))


@pytest.mark.parametrize("columns", ["if", "ui", "h", "hu", "b", "ifh"])
@pytest.mark.parametrize(
    "name",
    [
        "sum",
        "prod",
        "mean",
        "median",
        "var",
        "std",
        "min",
        "max",
        "count",
        "nunique",
        "any",
        "all",
        "quantile",
    ],
)
def test_across_the_columns(name, columns):
    if (name, columns) != ("quantile", "b"):
        check(lambda d: getattr(d[list(columns)], name)(axis=1), shuffled())


@each_call(
    lambda d: d.count(axis="columns"),
    lambda d: d.sum(axis=1, numeric_only=True, min_count=5).astype("float64"),
    lambda d: d[["f", "i"]].mean(axis=1, skipna=False),
    lambda d: d[["f", "i", "h"]].idxmax(axis=1),
    lambda d: d[["f", "h"]].idxmin(axis=1),
    lambda d: d[["t"]].assign(later=d["t"].shift()).max(axis=1),
    lambda d: d[[]].sum(axis=1),
    lambda d: d[["f", "i"]].max(axis=None),
    lambda d: d[["b", "i"]].any(axis=None),
    lambda d: d["f"].sum(axis=1),
)
def test_other_axes(call):
    check(call, shuffled())


@pytest.mark.parametrize("options", [{}, {"sort": False, "dropna": False}, {"as_index": False}])
@pytest.mark.parametrize("by", ["s", ["c", "b"]], ids=str)
@each_call(
    lambda g: g[["i", "f", "h", "t"]].median(),
    lambda g: g[["i", "f"]].quantile(0.25),
    lambda g: g["f"].quantile([0.5, 0.1], interpolation="nearest"),
    lambda g: g[["i", "f"]].quantile([0.9], interpolation="higher"),
    lambda g: g.nunique(),
    lambda g: g["f"].nunique(dropna=False),
    lambda g: g.agg({"f": ["sum", "median", np.mean], "t": ["nunique", len]}),
    lambda g: g[["i", "h"]].sem(),
    lambda g: g.head(2),
    lambda g: g["f"].head(-3),
    lambda g: g[["i"]].tail(2),
    lambda g: g.tail(0),
    lambda g: g.nth(-2),
    lambda g: g.nth([0, 3, -1]),
    lambda g: g.nth(slice(1, -1)),
    lambda g: as_floats(g.cumcount(ascending=False)),
    lambda g: as_floats(g.ngroup()),
    lambda g: as_floats(g.ngroup(ascending=False)),
    lambda g: g[["f", "h"]].cumsum(),
    lambda g: g["f"].cumprod(skipna=False),
    lambda g: g[["f", "h"]].cummax(),
    lambda g: g[["f", "t"]].shift(-1),
    lambda g: g["f"].shift(2, fill_value=9.0),
    lambda g: g[["f", "t"]].diff(),
    lambda g: g["f"].pct_change(),
    lambda g: g[["f", "d"]].ffill(limit=1),
    lambda g: g["t"].bfill(),
    lambda g: g[["i", "f"]].rank(method="dense", pct=True),
    lambda g: g[["f", "h"]].transform("mean"),
    lambda g: g["f"].transform("quantile", 0.3),
    lambda g: g["f"].transform("sum", min_count=8),
    lambda g: as_floats(g.transform("size")),
    lambda g: g["f"].transform("cummin"),
    lambda g: g.filter(lambda part: len(part) > 8 and part["f"].mean() < 0.3),
    lambda g: g["i"].filter(lambda part: part.sum() > 0),
    lambda g: g.filter(lambda part: part["i"] > 0),
    lambda g: g["i"].value_counts(),
    lambda g: g["f"].value_counts(normalize=True, ascending=True, dropna=False),
    lambda g: g.value_counts(["u", "t"], sort=False),
)
def test_within_groups(call, by, options):
    check(lambda d: call(d.groupby(by, **options)), shuffled())


@pytest.mark.parametrize("options", [{}, {"sort": False, "dropna": False}])
@each_call(
    lambda g, d: g[["i", "f", "s"]].describe(),
    lambda g, d: g["f"].describe([0.1, 0.5]),
    lambda g, d: g["f"].nlargest(2),
    lambda g, d: g["i"].nsmallest(4),
    lambda g, d: g["t"].nlargest(50),
    lambda g, d: g["f"].corr(d["h"]),
    lambda g, d: g["i"].cov(d["f"], min_periods=9),
)
def test_descriptions_extremes_and_pairs(call, options):
    check(lambda d: call(d.groupby("s", **options), d), shuffled())


@pytest.mark.parametrize("by", ["s", ["i"], ["c", "t"]], ids=str)
def test_groups_one_by_one(by):
    frame = shuffled()
    ours, theirs = cl.from_pandas(frame).groupby(by), frame.groupby(by)
    for (name, part), (their_name, their_part) in zip(ours, theirs, strict=True):
        assert name == their_name
        assert_same(part, their_part)
        assert_same(ours["f"].get_group(name), their_part["f"])
    with pytest.raises(KeyError):
        ours.get_group("absent" if by == "s" else (99,) * len(by))
    labels = cl.from_pandas(frame).groupby("s").groups
    assert {k: list(v) for k, v in labels.items()} == {
        k: list(v) for k, v in frame.groupby("s").groups.items()
    }


@pytest.mark.parametrize("options", [{}, {"as_index": False}])
@pytest.mark.parametrize("by", ["s", ["i", "b"]], ids=str)
@each_call(
    lambda g: g["c"].value_counts(),
    lambda g: g["c"].value_counts(normalize=True, sort=False),
)
def test_counts_include_unused_categories(call, by, options):
    check(lambda d: call(d.groupby(by, **options)), shuffled())


def test_collecting_lists():
    frame = sample()
    ours, theirs = cl.from_pandas(frame).groupby("b")["i"], frame.groupby("b")["i"]
    assert ours.agg(list).tolist() == ours.apply(list).tolist() == theirs.agg(list).tolist()
    assert ours.unique().tolist() == [values.tolist() for values in theirs.unique()]


@each_call(
    lambda d: d.groupby(d["i"].copy()).count(),
    lambda d: d.groupby(d.copy()["i"]).count(),
    lambda d: d.groupby(["i", "b", "i"], as_index=False).count(),
    lambda d: d.groupby(d["i"].copy(deep=False)).count(),
)
def test_only_the_column_itself_leaves_the_results(call):
    check(call, sample())


def test_unsigned_differences_may_be_negative():
    result = cl.from_pandas(pd.Series([5, 2], dtype="uint8")).diff()
    assert_same(result, pd.Series([None, -3], dtype="Int64"))


@each_call(
    lambda d: d.rolling("2D"),
    lambda d: d.rolling(2, on="t"),
    lambda d: d.shift(freq="D"),
    lambda d: d.cumsum(axis=1),
    lambda d: d.groupby("i")["f"].transform(lambda part: part),
    lambda d: d.groupby("i")["f"].rolling(3, center=True).sum(),
)
def test_what_is_missing_is_refused(call):
    with pytest.raises(NotImplementedError):
        call(cl.from_pandas(sample()))
