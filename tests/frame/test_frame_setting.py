"""Setting values."""

import numpy as np
import pandas as pd
import pytest
from beside_pandas import assert_same, check, each_call, library, sample

import colonnade as cl

ALL = slice(None)


def setting(indexer, key, value):
    """The key and the value may be functions of the frame."""

    def call(frame):
        target = getattr(frame, indexer) if indexer else frame
        target[key(frame) if callable(key) else key] = value(frame) if callable(value) else value
        return frame

    return call


@pytest.mark.parametrize(
    "index", [range(12), np.arange(12)[::-1] * 7 % 12], ids=["range", "labels"]
)
@each_call(
    setting("loc", (3, "i"), 9),
    setting("loc", (3, "i"), 9.0),
    setting("loc", (3, "i"), 9.5),
    setting("loc", (3, "i"), "x"),
    setting("loc", (3, "i"), True),
    setting("loc", (3, "u"), 300),
    setting("loc", (3, "c"), "a"),
    setting("loc", (3, "c"), "new"),
    setting("loc", ([3, 1], "t"), "2020-02-03"),
    setting("loc", ([3, 1], ["s", "c", "t", "f"]), None),
    setting("loc", (slice(2, 5), "h"), 0.1),
    setting("loc", lambda d: (d["b"], "s"), "long enough to matter"),
    setting("loc", lambda d: (d["b"], "f"), lambda d: d["h"][::-1]),
    setting("loc", lambda d: (d["b"], "f"), lambda d: d["i"]),
    setting("loc", lambda d: (d["b"], "new"), 1.5),
    setting("loc", lambda d: (d["b"], "new"), "x"),
    setting("loc", lambda d: (d["b"], ["i", "s"]), [7, "q"]),
    setting("loc", lambda d: (d["b"], ["s", "f"]), lambda d: d[["f", "s"]][::-1].fillna({"f": 8})),
    setting("loc", ([1, 2], ["i", "f"]), [[1, 2], [3, 4]]),
    setting("loc", ([1, 2], ["i", "f"]), np.eye(2)),
    setting("loc", ([1, 2], "i"), [5, 6]),
    setting("loc", ([1, 2], "i"), [5, 6, 7]),
    setting("loc", ([1, 99], "i"), 0),
    setting("loc", (ALL, "i"), np.arange(12)),
    setting("loc", (ALL, "new"), lambda d: d["f"]),
    setting("loc", 4, lambda d: d.loc[5]),
    setting("loc", (4, ["i", "f"]), {"f": 1, "i": 2}),
    setting("at", (4, "f"), 2),
    setting("iat", (-1, 0), 2),
    setting("iloc", (slice(None, None, 3), [0, 2]), 5),
    setting("iloc", ([4, 0, 4], 2), [1.0, 2.0, 3.0]),
    setting("iloc", (slice(3), 2), lambda d: d["f"][-3:]),
    setting("iloc", (99, 0), 1),
    setting("", "new", lambda d: d["f"][d["b"]]),
    setting("", "new", {3: 1.5}),
    setting("", "new", lambda d: d[["s"]]),
    setting("", ["i", "new"], [1, "x"]),
    setting("", ["i", "new"], np.ones((12, 2))),
    setting("", ["f", "h"], lambda d: d[["h", "f"]][::-1]),
    setting("", ["f", "h"], [1, 2, 3]),
    lambda d: setting("", d["b"], 0)(d[["i", "f"]]),
    lambda d: setting("", slice(2, 4), 0)(d[["i", "f"]]),
    lambda d: setting("", lambda e: e > 0, 0)(d[["i", "f"]]),
    lambda d: setting("", 3, 0.5)(d["f"]),
    lambda d: setting("", 99, 0.5)(d["f"]),
    lambda d: setting("", 12, 0.5)(d["i"]),
    lambda d: setting("", slice(3), [1, 2, 3])(d["f"]),
    lambda d: setting("", d["b"], np.arange(12.0))(d["f"]),
    lambda d: setting("", d["b"], d["f"])(d["h"]),
    lambda d: setting("loc", 12, [1, 2.5, "x"])(d[["i", "f", "s"]]),
    lambda d: setting("loc", (99, "f"), 1)(d[["t", "f", "s"]]),
    lambda d: setting("", "x", [1.5, 2])(d[["f"]][:0]),
    lambda d: (setattr(d, "i", 4), d)[1],
    lambda d: (d.insert(1, "new", d["f"][::-1]), d)[1],
    lambda d: d.insert(1, "i", 0),
    lambda d: d.pop("f"),
    lambda d: (d.pop("f"), d)[1],
    lambda d: (d.drop(columns="f", inplace=True), d.set_index("i", inplace=True), d)[2],
    lambda d: (d.dropna(inplace=True), d.sort_index(inplace=True), d.reset_index(inplace=True), d)[
        3
    ],
    lambda d: d["f"].reset_index(inplace=True),
)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_setting(index, call):
    check(call, sample(12).set_axis(index))


def test_repeated_labels_and_intervals():
    def call(frame):
        frame["bin"] = library(frame).cut(frame["i"], 3)
        frame.iloc[0] = frame.iloc[5]
        frame.loc[frame["i"] > 9, "f"] = frame["f"][::-1]
        column = frame["f"]
        column[frame["b"]] = frame["i"]
        return frame.assign(f=column)

    check(call, sample(12).set_axis(np.arange(12) % 5))


def test_a_frame_grows_row_by_row():
    frame = cl.DataFrame(columns=["n", "s"])
    for row in ([1, "a"], [2.5, None]):
        frame.loc[len(frame)] = row
    assert_same(frame, pd.DataFrame({"n": [1, 2.5], "s": ["a", None]}))


def test_integers_keep_their_type_when_a_value_goes_missing():
    series = cl.Series([1, 2])
    series[0] = np.nan
    assert_same(series, pd.Series([None, 2], dtype="Int64"))


def test_setting_changes_no_other_object():
    source = sample(12)
    frame = cl.from_pandas(source)
    column, rows, copy = frame["f"], frame[:6], frame.copy(deep=False)
    column[0] = rows.iloc[1, 2] = copy.loc[2, "f"] = 99
    assert_same(frame, source)
    before = frame["i"]
    frame.loc[:, "i"] = 0
    assert_same(before, source["i"])


def test_a_failed_setting_changes_nothing():
    frame = cl.from_pandas(sample(12))
    with pytest.raises(TypeError):
        frame.loc[[0, 1], ["f", "new", "s"]] = 1.5
    assert_same(frame, sample(12))


def test_cells_of_a_wide_frame():
    def call(frame):
        frame.iloc[2] = list(range(40))
        frame.loc[frame[0] > 0.5, 5:30] = -1
        return library(frame).DataFrame(frame.to_numpy())

    check(call, pd.DataFrame(np.random.default_rng(0).random((9, 40))))
