"""Comparisons, `isin`, casts, filling, and the accessors."""

import operator

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from beside_pandas import assert_same, check, each_call, library, sample, since_pandas_3_1

import colonnade as cl

COLUMNS = list(sample())
SCALARS = [
    0,
    0.25,
    0.1,
    True,
    2**63,
    -(2**70),
    np.int8(1),
    np.float32(0.5),
    np.nan,
    "bee",
    "m",
    "1970-01-03",
    pd.Timestamp("1970-01-02"),
    pd.Timedelta(5040, "s"),
    np.datetime64("1970-01-02"),
]
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.ge]


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("compare", COMPARISONS)
def test_comparisons(column, compare):
    frame = sample(20)
    for value in SCALARS:
        if value is np.nan and column in "sc" and compare in (operator.lt, operator.ge):
            continue
        if column == "s" and isinstance(value, np.datetime64):  # pandas fails inside pyarrow.
            continue
        if column in "bs" and type(value) is int and abs(value) > 2**62:  # pandas overflows.
            continue
        check(lambda d, value=value: compare(d[column], value), frame)
    other = sample(20, seed=1)
    for label in "iufhb" if column in "iufhb" else column:
        check(lambda d, e, label=label: compare(d[column], e[label]), frame, other)


@pytest.mark.parametrize("column", COLUMNS)
def test_isin(column):
    frame = sample()
    for values in (
        [],
        [1, -2],
        {0.25, 2, "bee"},
        [np.nan],
        [None],
        ["m", "ñu", "nope"],
        np.array([1.0, 0.5]),
        [True],
        [pd.Timestamp("1970-01-02")],
        [pd.Timedelta(0, "s")],
    ):
        check(lambda d, values=values: d[column].isin(values), frame)
    check(lambda d: d[column].isin(d[column].head(3)), frame)
    check(lambda d: d[column].isin(list(frame[column].head(9))), frame)


@each_call(
    lambda df: df.assign(x=pd.NaT),
    lambda df: df["b"] & ([True] * len(df)),
    lambda df: df["f"].sum(skipna=None),
    lambda df: df["f"].head(2).sum(min_count=2.5),
    lambda df: df.groupby("u")[["f"]].agg({"i": "sum"}),
    lambda df: df.groupby("u")[["f"]].agg(total=("i", "sum")),
    lambda df: df.groupby("u")[["f"]]["i"],
)
def test_unusual_arguments(call):
    check(call, sample())


def test_structs_are_not_matched_across_different_fields():
    ours, swapped = cl.DataFrame({"s": [[{"a": 1, "b": 2}]]}), [[{"b": 1, "a": 2}]]
    assert ours["s"].isin([[{"a": 1, "b": 2}]]).tolist() == [True]
    with pytest.raises(NotImplementedError, match="fields differ"):
        ours["s"].isin(swapped)
    with pytest.raises(NotImplementedError, match="fields differ"):
        ours.merge(cl.DataFrame({"s": swapped}), "leftsemi")


def test_mixed_integers_compare_exactly():
    ours = cl.Series([2**60 + 1])
    assert ours.isin(np.array([2**60], "uint64")).tolist() == [False]
    assert ours.isin([0.5, 2**60 + 1]).tolist() == [True]


@each_call(
    lambda d: d.isna(),
    lambda d: d.notna(),
    lambda d: d.dropna(),
    lambda d: d.dropna(how="all", subset=["f", "s"], ignore_index=True),
    lambda d: d["c"].dropna(),
    lambda d: d[["i", "f"]] > 0,
    lambda d: d == d,
    lambda d: d["i"] == d["i"].head(3),
    lambda d: d["i"] <= np.arange(60) % 3,
    lambda d: np.int64(1) < d["i"],
    lambda d: (d["b"] ^ (d["i"] > 0)) | False,
    lambda d: d.isin([1, "bee"]),
    lambda d: d.isin({"i": [1], "s": ["bee"]}),
    lambda d: d["s"].isin("bee"),
    lambda d: d[["i", "f", "h"]].fillna(0),
    lambda d: d.fillna({"f": 0.1, "s": "none", "c": "unused", "t": pd.Timestamp("2001"), "x": 1}),
    lambda d: d["c"].fillna("nope"),
    lambda d: d["f"].fillna(d["i"]),
    lambda d: d["i"].fillna("x"),
    lambda d: d["f"].fillna([1]),
    lambda d: d[["i", "u", "f", "h", "b", "s", "c"]].astype(str),
    lambda d: d[["i", "u", "f", "h", "b"]].astype(float),
    lambda d: d[["i", "f", "b", "s"]].astype(bool),
    lambda d: d.astype("category"),
    lambda d: d.astype({"i": "int8", "u": np.float32, "t": "datetime64[s]"}),
    lambda d: d.astype({"nope": int}),
    lambda d: d["f"].astype(int),
    lambda d: d["f"].astype("Int64"),
    lambda d: d["f"].fillna(0).astype("int16"),
    lambda d: d["i"].astype(str).astype(int),
    lambda d: d["s"].astype(float),
    lambda d: d["i"].astype("datetime64[s]").astype("int64"),
    lambda d: d["s"].astype(pd.CategoricalDtype(["ñu", "", "ant", "bee", "x"], ordered=True)),
    lambda d: d["i"].astype("category").astype(float),
    lambda d: d["c"].cat.codes,
    lambda d: d["c"].cat.categories,
    lambda d: d["f"].astype("category").cat.codes,
    lambda d: d["c"].cat.as_unordered(),
    lambda d: d["c"].cat.as_unordered() < "m",
    lambda d: d["c"].cat.set_categories(["a", "q", "z"]),
    since_pandas_3_1(lambda d: library(d).to_datetime(d["i"], unit="s")),
    lambda d: library(d).to_datetime(d["i"], utc=True),
    lambda d: library(d).to_datetime(d["t"], utc=True) > "1970-01-02",
)
def test_values(call):
    check(call, sample())


def test_integers_and_booleans_keep_their_type_when_missing():
    ours = cl.DataFrame({"i": [1, None], "b": [None, True]})
    assert ours.dtypes.tolist() == ["Int64", "boolean"]
    assert_same(ours.fillna({"i": 0, "b": False}), pd.DataFrame({"i": [1, 0], "b": [False, True]}))
    assert_same(ours["i"].fillna(0.5), pd.Series([1, 0.5], name="i"))
    assert (ours["i"] != 1).tolist() == [False, True]


def test_a_cast_that_does_not_fit_names_its_row():
    frame = cl.DataFrame({i: [0, 300 if i == 9 else 1] for i in range(12)})
    with pytest.raises(OverflowError, match=r"row 1\b"):
        frame.astype("int8")


LISTS = pd.DataFrame(
    {
        "l": pd.array([[1, 2], None, [], [None, 4, 5]], pd.ArrowDtype(pa.list_(pa.int64()))),
        "s": list("abcd"),
    },
    index=[7, 5, 5, 1],
)


@pytest.mark.parametrize("ignore_index", [False, True])
@pytest.mark.parametrize("frame", [LISTS, LISTS.reset_index(drop=True)])
def test_explode(frame, ignore_index):
    ours = cl.from_pandas(frame)
    expected = frame.explode("l", ignore_index=ignore_index).astype({"l": "Int64"})
    assert_same(ours.explode("l", ignore_index=ignore_index), expected)
    assert_same(ours["l"].explode(ignore_index), expected["l"])
    check(lambda d: d.explode("s", ignore_index=ignore_index), frame)


def test_list_accessor():
    lists = cl.from_pandas(LISTS)["l"].list
    assert_same(lists.len(), LISTS["l"].list.len().astype("Int64"))
    assert lists.get(1).to_arrow().to_pylist() == [2, None, None, 4]
    assert lists.get(-3).to_arrow().to_pylist() == [None] * 4
    assert lists.contains(4).to_arrow().to_pylist() == [False, None, False, True]
    assert cl.Series([[[1], [2, 3]], None, [[4]]]).list.leaves.tolist() == [1, 2, 3, 4]
    assert cl.Series([[1, 2], [3]]).list[-1].tolist() == [2, 3]
    with pytest.raises(ValueError, match="out of bounds"):
        lists[0]


def test_struct_accessor():
    structs = cl.Series([{"a": 1.5, "b": {"c": "x"}}, None], index=["p", "q"]).struct
    assert_same(structs.field("a"), pd.Series([1.5, None], ["p", "q"], name="a"))
    assert_same(structs.field([1, "c"]), pd.Series(["x", None], ["p", "q"], name="c"))
    assert structs.explode().to_arrow(False).to_pydict() == {
        "a": [1.5, None],
        "b": [{"c": "x"}, None],
    }
    with pytest.raises(KeyError):
        structs.field("nope")


@pytest.mark.parametrize("name", ["cat", "list", "struct"])
def test_accessors_need_their_type(name):
    with pytest.raises(AttributeError, match=f"Cannot use the .{name} accessor"):
        getattr(cl.Series([1]), name)
