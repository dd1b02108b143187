"""Choosing, setting and combining rows and columns."""

import numpy as np
import pandas as pd
import pytest
from beside_pandas import assert_same, check, each_call, library, sample, since_pandas_3_1

import colonnade as cl

shapes = pytest.mark.parametrize(
    "frame",
    [
        sample(),
        sample(90)[::-1][10:70],
        sample().set_index(np.arange(60) % 7),
        sample().set_index([np.arange(60) % 3, np.arange(60)]),
    ],
    ids=["numbered", "reversed", "repeated labels", "two levels"],
)


@shapes
@each_call(
    lambda d: d["s"],
    lambda d: d.f,
    lambda d: d[["t", "i", "t"]],
    lambda d: d[["t", "i", "t"]]["t"],
    lambda d: d["nope"],
    lambda d: d[["i", "nope"]],
    lambda d: d[(d["i"] > 0) & ~d["s"].isna() | (d["f"] == 0.25)],
    lambda d: d[np.arange(60) % 4 == 0],
    lambda d: d[[True, False] * 30],
    lambda d: d[[True, False]],
    lambda d: d["f"][d["b"]],
    lambda d: d[[]][d["b"]].head(3),
    lambda d: d[5:20],
    lambda d: d[::-7],
    lambda d: d[70:],
    lambda d: d.head(),
    lambda d: d.head(-57),
    lambda d: d.tail(3),
    lambda d: d.tail(0),
    lambda d: d.tail(-55),
    lambda d: d.iloc[[3, -1, 3]],
    lambda d: d.iloc[[60]],
    lambda d: d.iloc[[]],
    lambda d: d.iloc[2:9, 1:4],
    lambda d: d.iloc[:, [0, -1]],
    lambda d: d.iloc[:, -2],
    since_pandas_3_1(lambda d: d.iloc[4, :4]),
    lambda d: [d.iloc[-2, i] for i in (0, 1, 4)],
    lambda d: d["t"].iloc[1],
    lambda d: d["c"].iloc[1],
    lambda d: d["s"].iloc[60],
    lambda d: d.take([5, 0, -2]),
    lambda d: d.take(d["i"]),
    lambda d: d.take(d["u"]),
    lambda d: d.take([1, 0], axis=1),
    lambda d: d.loc[d["b"], ["s", "i"]],
    lambda d: d.loc[:, "f":"s"],
    lambda d: d.loc[d["b"], "f"],
    lambda d: d.reset_index(),
    lambda d: d.reset_index(drop=True),
    lambda d: d.reset_index().reset_index(),
    lambda d: d.reset_index(level=0),
    lambda d: d["f"].reset_index(name="value"),
    lambda d: d["f"].reset_index(drop=True),
    lambda d: d.set_index("c"),
    lambda d: d.set_index(["s", "i"], drop=False, append=True),
    lambda d: d.set_index(["s", "i"]).reset_index("i"),
    lambda d: d.set_index("s", drop=False).reset_index(),
    lambda d: d.assign(n=1, w="x", g=lambda e: e["n"] > e["i"], i=np.arange(60), at=d["t"]),
    lambda d: d.assign(n=[1, 2]),
    lambda d: d.drop(columns=["i", "t"]),
    lambda d: d.drop("nope", axis=1),
    lambda d: d.rename(columns={"i": "j"}),
    lambda d: d.sort_values(["c", "f", "s"], ascending=[True, False, True], na_position="first"),
    lambda d: d["t"].sort_values(kind="stable", ignore_index=True),
    lambda d: d.sort_index(kind="stable"),
    lambda d: d.index[3],
    lambda d: d.index[2:5],
    lambda d: d[["i", "f"]].to_numpy(),
    lambda d: d["i"].tolist(),
    lambda d: bool(d["b"]),
)
def test_selection(frame, call):
    check(call, frame)


@each_call(
    lambda d: d["f"]["bee"],
    lambda d: d.loc["ant", "i"],
    lambda d: d.loc["ant"],
    lambda d: d["f"]["cat"],
    lambda d: ("bee" in d["f"], "cat" in d["f"]),
)
def test_rows_by_label(call):
    check(call, sample().groupby("s")[["i", "f"]].max())


@each_call(
    lambda d: d["f"],
    lambda d: d[("f", "max")],
    lambda d: d[["u"]],
    lambda d: d.reset_index(),
    lambda d: d.reset_index()["i"],
    lambda d: d.reset_index().set_index("i"),
    lambda d: d.drop(columns="f"),
    lambda d: d.sort_values(("f", "max"), kind="stable"),
    lambda d: d.max(),
)
def test_tuple_labels(call):
    check(call, sample().groupby("i")[["f", "u"]].agg(["min", "max"]))


def test_setting_changes_no_other_frame():
    def call(frame):
        other, column = frame.head(60), frame["i"]
        frame["i"] = 0.5
        frame[["p", "q"]] = frame[["s", "b"]]
        del frame["t"]
        frame.columns = [label.upper() for label in frame.columns]
        frame.columns.name = "field"
        frame.index = range(100, 160)
        return frame, other, column

    for i in range(3):
        check(lambda frame, i=i: call(frame)[i], sample())


def test_first_column_of_an_empty_frame_gives_its_rows():
    ours = cl.DataFrame()
    ours["a"] = [1, 2]
    assert_same(ours, pd.DataFrame({"a": [1, 2]}))


@shapes
@each_call(
    lambda m, d: m.concat([d, d.head(3), None]),
    lambda m, d: m.concat([d.tail(4), d], ignore_index=True),
    lambda m, d: m.concat([d[["i", "f", "c"]], d[["s", "i", "t"]]]),
    lambda m, d: m.concat([d[["s", "i", "f"]], d[["i", "s"]]], join="inner", sort=True),
    lambda m, d: m.concat([d["i"], d["h"], d["u"]]),
    lambda m, d: m.concat([d["t"], d["t"].astype("datetime64[ns]")]),
    lambda m, d: m.concat([d["c"], d["s"].astype("category")]),
    lambda m, d: m.concat([d[["i"]], d["s"], d["f"].rename(None)], axis=1),
    lambda m, d: m.concat([d["i"], d["s"]], axis="columns", ignore_index=True),
    lambda m, d: m.concat([]),
)
def test_concat(frame, call):
    check(lambda d: call(library(d), d), frame)


def test_concat_can_unite_categories():
    parts = [cl.Series(values, dtype="category") for values in (["b", "c"], ["a", None, "b"])]
    expected = pd.Series(pd.Categorical(["b", "c", "a", None, "b"], ["b", "c", "a"]))
    assert_same(cl.concat(parts, ignore_index=True, union_categories=True), expected)


@pytest.mark.parametrize("how", ["leftsemi", "leftanti"])
@pytest.mark.parametrize("on", [["i"], ["f"], ["s"], ["c"], ["t", "b"], ["s", "f", "u"]])
def test_membership_merges(how, on):
    left, right = sample(200).set_index("d"), sample(5, seed=4)
    marked = left.merge(right[on].drop_duplicates(), "left", on, indicator=True)
    expected = left[(marked["_merge"] == "both").to_numpy() == (how == "leftsemi")].reset_index(
        drop=True
    )
    ours, theirs = cl.from_pandas(left), cl.from_pandas(right)
    assert_same(ours.merge(theirs, how=how, on=on), expected)
    assert_same(cl.merge(ours, theirs[on], how), expected)
    renamed = theirs.rename(columns=str.upper)
    result = ours.merge(renamed, how, left_on=on, right_on=[key.upper() for key in on], sort=True)
    assert_same(result, expected.sort_values(on, kind="stable", ignore_index=True))


def test_merge_with_an_empty_side_or_a_right_index_level():
    ours, nothing = cl.DataFrame({"s": ["a", "b"]}, index=[7, 8]), cl.DataFrame({"s": []})
    assert ours.merge(nothing, "leftanti")["s"].to_dict() == {0: "a", 1: "b"}
    assert ours.merge(nothing, "leftsemi").shape == (0, 1)
    assert ours.merge(ours.tail(1).set_index("s"), "leftsemi", "s")["s"].to_dict() == {0: "b"}


def test_merge_refuses_keys_that_cannot_match():
    ours = cl.from_pandas(sample())
    with pytest.raises(ValueError, match="cannot merge"):
        ours.merge(ours, "leftsemi", left_on="i", right_on="s")
    with pytest.raises(KeyError):
        ours.merge(ours, "leftsemi", on="nope")
