"""merge and join, beside pandas."""

import numpy as np
import pandas as pd
import pytest
from beside_pandas import assert_same, check, each_call, library, sample, since_pandas_3_1

import colonnade as cl

HOWS = ["inner", "left", "right", "outer", "left_anti", "right_anti"]


def sides(left_rows=30, right_rows=20):
    """Only columns that can hold a missing value without changing type."""
    left, right = sample(left_rows, 1), sample(right_rows, 2)
    for side, shift in ((left, 0), (right, 2)):
        side["i"] = (side["i"] + shift).astype("float64")
        side.index = pd.Index(side["i"] * 2, name="level")
    return left[["i", "f", "s", "c", "t"]], right[["s", "i", "f", "c", "t", "h"]]


@pytest.mark.parametrize("how", HOWS)
@pytest.mark.parametrize(
    "on", ["i", "f", "s", "c", "t", since_pandas_3_1(["s", "i"]), ["c", "f"], None], ids=str
)
@pytest.mark.parametrize("sort", [False, True])
def test_merge_on_columns(how, on, sort):
    for rows in ((30, 20), (5, 40)):
        check(lambda a, b: a.merge(b, how, on, sort=sort, indicator=True), *sides(*rows))


@pytest.mark.parametrize("how", HOWS)
@each_call(
    lambda a, b, how: a.merge(b, how, left_on="i", right_on="h"),
    lambda a, b, how: a.merge(
        b, how, left_on=["s", "i"], right_on=["s", "f"], suffixes=(None, "2")
    ),
    lambda a, b, how: a.merge(b, how, on="level"),
    lambda a, b, how: a.merge(b, how, on=["level", "s"]),
    lambda a, b, how: a.merge(b.reset_index(), how, on="level"),
    lambda a, b, how: a.reset_index().merge(b, how, on="level"),
    since_pandas_3_1(lambda a, b, how: a.merge(b[["h"]], how, left_on="i", right_index=True)),
    since_pandas_3_1(lambda a, b, how: a.merge(b, how, left_on="i", right_index=True, sort=True)),
    since_pandas_3_1(lambda a, b, how: a[["s"]].merge(b, how, left_index=True, right_on="i")),
    lambda a, b, how: a.merge(b, how, left_index=True, right_index=True),
    lambda a, b, how: a.merge(b, how, left_index=True, right_index=True, sort=True),
    lambda a, b, how: a.merge(b, how, left_on=a["f"], right_on=b["i"].to_numpy()),
    lambda a, b, how: a.merge(b["h"], how, on="level", indicator="from"),
    lambda a, b, how: a.head(0).merge(b, how, on="s"),
    lambda a, b, how: a.merge(b.head(0), how, on="s"),
    lambda a, b, how: a.join(b[["h"]], how=how),
    since_pandas_3_1(lambda a, b, how: a.join(b["h"], on="i", how=how)),
    since_pandas_3_1(
        lambda a, b, how: a.join(
            b.set_index(["t", "i"])[["h"]], on=["t", "i"], how=how
        ).reset_index(drop=True)
    ),
    lambda a, b, how: a.set_index("i", append=True).join(
        b.set_index("i", append=True)[["h"]], how=how
    ),
    lambda a, b, how: a.set_index("i", append=True).join(
        b.groupby("level")[["h"]].max(),
        how=how,
    ),
)
def test_kinds_of_key(call, how):
    check(lambda a, b: call(a, b, how), *sides())


@each_call(
    lambda a, b: a.merge(b, "cross"),
    lambda a, b: a.join(b[["h"]], how="cross"),
    lambda a, b: a.merge(b, "cross", "i"),
    lambda a, b: a.merge(b, "sideways"),
    lambda a, b: a.merge(b, on="nope"),
    lambda a, b: a.merge(b, on="i", left_on="i"),
    lambda a, b: a.merge(b, left_on="i"),
    lambda a, b: a.merge(b, left_on=["i", "f"], right_on="i"),
    lambda a, b: a.merge(b, left_on="i", right_on="s"),
    lambda a, b: a[["i"]].merge(b[["h"]]),
    lambda a, b: a.merge(b, on="i", suffixes=("", "")),
    lambda a, b: a.merge(b, on="i", suffixes="_x"),
    lambda a, b: a.assign(s_x=1).merge(b, on="i"),
    lambda a, b: a.merge(b, on="i", indicator="s"),
    lambda a, b: a.merge(b, on="i", validate="m:1"),
    lambda a, b: a.merge(b, on="i", validate="one_to_many"),
    lambda a, b: a.merge(b, on="i", validate="m:m"),
    lambda a, b: a.merge(b, on="i", validate="some"),
    lambda a, b: a.merge(b.groupby("i", as_index=False)["h"].sum(), validate="m:1"),
    lambda a, b: a.join(b),
    lambda a, b: library(a).merge(a["s"], b[["s", "h"]]),
)
def test_options_and_errors(call):
    check(call, *sides())


@pytest.mark.parametrize("how", ["left", "inner", "outer"])
def test_join_several(how):
    frames = [
        pd.DataFrame({name: np.arange(3.0)}, index=index)
        for name, index in [("a", [3, 1, 2]), ("b", [2, 3, 9]), ("c", [3, 2, 1])]
    ]
    check(lambda a, b, c: a.join([b, c], how=how), *frames)


def indexed(name, index):
    return pd.DataFrame({name: np.arange(len(index), dtype="float64")}, index=index)


def levels(names, *labels):
    return pd.MultiIndex.from_tuples(labels, names=list(names))


DAYS = pd.to_datetime(["2020-01-03", None, "2020-01-01", "2020-01-05"])
DEEP = levels("kx", ("k", 1.0), ("j", 2.0), ("z", 1.0))


@pytest.mark.parametrize("how", HOWS[:4])
@pytest.mark.parametrize(
    "indexes",
    [
        (range(3), range(2)),
        (pd.Index([3, 1, 2], name="x"), pd.Index([5, 1], name="y")),
        (DAYS[:3], DAYS[1::2]),
        (DEEP, levels("yk", ("u", "j"), ("v", "k"), ("v", "q"))),
        (DEEP, levels("xk", (2.0, "j"), (3.0, "k"))),
        (DEEP, pd.Index(["q", "j", "k"], name="k")),
        (pd.Index(["q", "j", "k"], name="k"), DEEP),
    ],
)
def test_join_on_indexes(how, indexes):
    for sort in (False, True):
        check(lambda a, b, sort=sort: a.join(b, how=how, sort=sort), *map(indexed, "ab", indexes))


@pytest.mark.filterwarnings("ignore:dropping on a non-lexsorted")
@pytest.mark.parametrize("how", HOWS[:4])
def test_labels_of_several_levels(how):
    left, right = (
        pd.DataFrame([[1.0, 2.0], [key, 4.0]], columns=levels([None] * 2, ("k", ""), ("v", "a")))
        for key in (3.0, 7.0)
    )
    check(lambda a, b: a.merge(b, how, "k"), left, right)


@pytest.mark.parametrize("how", [since_pandas_3_1(how) for how in HOWS[:4]])
def test_times_in_other_units_and_zones(how):
    left = pd.DataFrame({"t": DAYS[::2].tz_localize("Asia/Tokyo").as_unit("s")})
    for times in (left["t"].dt.as_unit("ms"), left["t"].dt.tz_convert("Europe/Oslo")):
        check(lambda a, b: a.merge(b, how), left, times[1:].to_frame())


def test_integers_keep_their_type_where_a_row_has_no_match():
    left = cl.DataFrame({"k": [1, 2], "a": [True, False]})
    merged = left.merge(cl.DataFrame({"k": [2, 3], "b": [7, 8]}), "outer")
    expected = {"k": [1, 2, 3], "a": pd.array([True, False, None]), "b": pd.array([None, 7, 8])}
    assert_same(merged, pd.DataFrame(expected))


@pytest.mark.parametrize("how", ["inner", "left", "outer"])
def test_keys_of_different_types(how):
    left = pd.DataFrame({"k": np.array([1, 2], "int8"), "c": pd.Categorical(["x", "y"])})
    right = pd.DataFrame({"k": [2, 300], "c": pd.Categorical(["y", "z"])})
    check(lambda a, b: a.merge(b, how, "k"), left, right)
    check(lambda a, b: a.merge(b, how), left, right)
