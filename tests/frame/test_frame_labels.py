"""Choosing by label, relabelling, aligning, and the index."""

import numpy as np
import pandas as pd
import pytest
from beside_pandas import assert_same, check, each_call, library, sample, since_pandas_3_1

import colonnade as cl

SHUFFLED = np.random.default_rng(0).permutation(20)
INDEXES = {
    "range": pd.RangeIndex(20),
    "stepped": pd.RangeIndex(38, -2, -2, name="k"),
    "rising": pd.Index(np.arange(20) * 2 + np.arange(20) // 19, name="k"),
    "falling": pd.Index(np.arange(20)[::-1] / 2),
    "shuffled": pd.Index(SHUFFLED),
    "repeated": pd.Index(np.arange(20) // 2),
    "scattered": pd.Index(np.arange(20) % 9, name="k"),
}
numbers = pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)


FLOATS = sample(20)[["f", "h"]]


def floats(index):
    return FLOATS[: len(index)].set_axis(index)


@numbers
@each_call(
    lambda d: d["f"].loc[4],
    lambda d: d["f"][4.0],
    lambda d: d["f"][4.25],
    lambda d: d["f"]["x"],
    lambda d: d["f"][True],
    lambda d: d[["f"]].loc[6],
    lambda d: d.at[8, "h"] if d.index.is_unique else d.loc[8, "h"],
    lambda d: d.loc[[6, 2, 6]],
    lambda d: d.loc[[6, 99]],
    lambda d: d.loc[[]],
    lambda d: d.loc[np.array([8, 2]), ["h"]],
    lambda d: d.loc[d.index[3:6]],
    lambda d: d.loc[2:8],
    lambda d: d.loc[8:2],
    lambda d: d.loc[8:2:-2],
    lambda d: d.loc[:6, "h":],
    lambda d: d.loc[2.75:],
    lambda d: d.loc[:99],
    lambda d: d.loc[lambda e: e["f"] > 0, lambda e: [False, True]],
    lambda d: d.loc[(d["f"] > 0)[::-1]] if d.index.is_unique else d,
    lambda d: (d["f"].get(99, 1), 4 in d["f"], 99 in d.index),
    lambda d: d.drop([2, 8]),
    lambda d: d.drop([2, 99]),
    lambda d: d.drop(index=[2, 99], columns="f", errors="ignore"),
    lambda d: d["f"].drop(4),
    lambda d: d.rename(index={2: 70, 99: 0}, columns=str.upper),
    lambda d: d["f"].rename({2: 70}),
    lambda d: d.reindex([4, 99, 2]),
    lambda d: d.reindex([4, 99], columns=["h", "new"], fill_value=1.5),
    lambda d: d.reindex([-1, 3, 4, 99], method="ffill"),
    lambda d: d["f"].reindex([-1.0, 3.25, 4, 99], method="bfill"),
    lambda d: d.reindex_like(d),
    lambda d: d.filter(items=[4, 99, 2], axis=0)["f"].to_numpy(),
    lambda d: d.filter(regex="^h"),
    lambda d: d.sort_index(kind="stable"),
    lambda d: d.sort_index(ascending=False, kind="stable", ignore_index=True),
    lambda d: d.sort_index(axis=1, ascending=False),
    lambda d: d.rename_axis(index="row", columns="column"),
    lambda d: d.add_prefix("a").add_suffix("z"),
    lambda d: (d["f"].first_valid_index(), d.last_valid_index()),
    lambda d: d.index.get_loc(4),
    lambda d: d.index.get_indexer([4, 99]) if d.index.is_unique else d,
    lambda d: d.index.slice_locs(2, 8),
    lambda d: (d.index.get_slice_bound(4, "left"), d.index.get_slice_bound(4, "right")),
    lambda d: (d.index.is_unique, d.index.is_monotonic_increasing, d.index.is_monotonic_decreasing),
    lambda d: (d.index.min(), d.index.max(), d.index.nunique(), d.index.hasnans),
    lambda d: d.index.unique(),
    lambda d: d.index.duplicated(keep="last"),
    lambda d: d.index.sort_values(ascending=False),
    lambda d: d[d.index.isin([2, 4]) | (d.index > 8)],
    lambda d: 1 + d.index * 2,
    lambda d: d.index.astype("float64").rename("x"),
    lambda d: d.index.map({2: 1.5}),
    lambda d: d.index.to_series(),
    lambda d: d.index.to_frame(index=False),
    lambda d: d.index[:3].append(d.index[-2:]),
    lambda d: d.index[:9].unique().union(d.index[6:].unique()),
    lambda d: d.index.difference(d.index[4:]),
    lambda d: d.index.intersection(d.index[4:9]).sort_values(),
    lambda d: d.index.drop([2]),
)
def test_numbers_as_labels(index, call):
    check(call, floats(index))


@pytest.mark.parametrize(("step", "zone"), [("17h", None), ("3D", "America/New_York")])
@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1), SHUFFLED], ids=range(3))
@each_call(
    lambda d: d.loc["2021-03"],
    lambda d: d["f"]["2021-03-02"],
    lambda d: d["f"]["2021-02-24 00:00"],
    since_pandas_3_1(lambda d: d.loc["2022"]),
    lambda d: d.loc["never"],
    lambda d: d.loc["2021-02-24":],
    lambda d: d["2021-02-26":"2021-03-05"],
    lambda d: d.loc[:"2021-02"],
    lambda d: d.loc[d.index[2] : d.index[7]],
    lambda d: d.loc[["2021-02-24"]],
    lambda d: d.drop("2021-02-24", errors="ignore") if d.index[0].hour == d.index[1].hour else d,
    lambda d: d.index.day.tolist(),
    lambda d: d.index.strftime("%d"),
)
def test_times_as_labels(zone, step, order, call):
    index = pd.date_range("2021-02-24", periods=20, freq=step, tz=zone)
    check(call, floats(pd.DatetimeIndex(index, freq=None)[order]))


@pytest.mark.parametrize("ordered", [True, False])
@each_call(
    lambda d: d.loc["b"],
    lambda d: d.loc["q"],
    lambda d: d[["f"]].loc[("b", 2)],
    lambda d: d.loc["b", "f"],
    lambda d: d.loc[("b", 2), "f"],
    lambda d: d.at[("b", 2), "f"],
    lambda d: d["f"]["b", 2],
    lambda d: d["f"]["b", 9],
    lambda d: d["f"].loc[:, 2],
    lambda d: d.loc[["c", "a"]],
    lambda d: d.loc[[("c", 1), ("a", 0)]],
    lambda d: d.loc[(slice(None), 2), :],
    lambda d: d.loc[(["c", "a"], [3, 1]), "f"],
    lambda d: d.loc["b":"c"],
    lambda d: d.loc[("a", 3) : ("c", 1)],
    lambda d: d.xs(2, level="n"),
    lambda d: d.xs("b", drop_level=False),
    lambda d: d.drop("b"),
    lambda d: d.drop([("b", 1)]),
    lambda d: d.drop([1, 2], level="n"),
    lambda d: d.droplevel("k"),
    lambda d: d.swaplevel().sort_index(),
    lambda d: d.sort_index(level="n", ascending=False),
    lambda d: d.reorder_levels(["n", "k"]),
    lambda d: d.rename(index={"a": "z"}),
    lambda d: d.reindex([("b", 1), ("z", 1)]),
    lambda d: d.align(d.groupby("k").max()[1:], axis=0)[1],
    lambda d: d["f"].groupby("k").max()[1:].align(d["f"], join="left")[0],
    lambda d: d.index.get_level_values("n"),
    lambda d: d.index.set_names("m", level=1).to_frame(),
    lambda d: d.index.isin([("a", 1)]),
    lambda d: d.index.equals(library(d).MultiIndex.from_product([list("abcd"), range(5)])),
    lambda d: isinstance(d.index, library(d).MultiIndex),
)
@pytest.mark.filterwarnings("ignore::pandas.errors.PerformanceWarning")
def test_several_levels(ordered, call):
    index = pd.MultiIndex.from_product([list("abcd"), range(5)], names=["k", "n"])
    check(call, floats(index if ordered else index[SHUFFLED]))


@pytest.mark.parametrize("join", ["outer", "inner", "left", "right"])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ([3, 1, 2], [2, 5, 3]),
        ([3, 1, 3], [1, 3, 3, 0]),
        ([3.0, 1.0], [1.0, np.nan]),
        (["b", "a", "c"], ["c", "d"]),
        (range(4), range(2, 6)),
        ([("a", 2), ("a", 1)], [("b", 1), ("a", 2)]),
        (pd.Categorical(["z", "a"], list("zma")), pd.Categorical(["m", "a"], list("zma"))),
    ],
)
def test_align(join, left, right):
    sides = floats(pd.Index(left)), floats(pd.Index(right)).rename(columns={"h": "a"})
    for i in range(2):
        check(lambda a, b, i=i: a.align(b, join)[i], *sides)
        check(lambda a, b, i=i: a["h"].align(b["f"], join)[i], *sides)
        check(lambda a, b, i=i: a.align(b.max(), join, axis=1)[i], *sides)
    check(lambda a, b: a.assign(x=b["a"]), *sides)
    check(lambda a, b: library(a).DataFrame({"x": a["f"], "y": b["f"]}), *sides)


def test_naming_an_index_names_its_frame_alone():
    frame = cl.DataFrame({"a": [1]})
    other = frame[:]
    frame.index.name = "row"
    assert (frame.index.name, other.index.name) == ("row", None)


@pytest.mark.parametrize("dtype", ["int32", "float64", "str", "category", "M8[s]"])
def test_a_long_index_is_searched_many_times(dtype):
    labels = pd.Index(np.random.default_rng(0).integers(0, 50_000, 70_000)).astype(dtype)
    theirs = pd.Series(np.arange(70_000), labels)
    ours = cl.from_pandas(theirs)
    for label in [*labels[:12], -1, 0.5, True]:
        assert_same(ours.get(label), theirs.get(label))
