"""Making, looking at and leaving frames, and the cleaning that needs no arithmetic."""

import copy
import io
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from beside_pandas import assert_same, check, each_call, library, sample

import colonnade as cl


@each_call(
    lambda m: m.DataFrame({"a": {"y": 1.0, "x": 2}, "b": {"x": 3.0, "z": 4}}),
    lambda m: m.DataFrame([m.Series([1.0, 2], name="p"), m.Series([3.0, 4], name="q")]),
    lambda m: m.DataFrame([[1, 2.5], [3]], columns=["a", "b"]),
    lambda m: m.DataFrame(np.arange(40.0).reshape(4, 10), list("wxyz"), copy=True),
    lambda m: m.DataFrame(np.array([(1, 2.5)], "i4,f8")),
    lambda m: m.DataFrame(m.DataFrame({"a": [1.0, 2]}), [1, 2], ["b", "a"]),
    lambda m: m.DataFrame(m.Series([1, 2]), columns=["a"]),
    lambda m: m.DataFrame({"a": [1, 2]}, index=[["x", "y"], [1, 2]]),
    lambda m: m.DataFrame.from_dict({"x": [1, 2], "y": [3, 4]}, "index", columns=["a", "b"]),
    lambda m: m.DataFrame.from_records([(1, "a"), (2, "b")], index="k", columns=["k", "s"]),
    lambda m: m.Series({"a": 1.0, "b": 2}, index=["b", "c"]),
    lambda m: m.Series(np.array(["2020", "NaT"], "M8[ms]")),
    lambda m: m.Series(np.array([1, np.nan], ">f8").astype("=f8")[::-1]),
    lambda m: m.Series(m.Categorical(["a", None], ["b", "a"])),
    lambda m: m.Series([m.Timestamp("2020"), m.NaT]),
    lambda m: m.Index([1, 2], "float32", name="k"),
    lambda m: m.RangeIndex(1, 9, 2),
    lambda m: m.MultiIndex.from_tuples([("a", 1)], names=["k", "n"]),
    lambda m: (m.isna(m.NA), m.notna(1), m.isnull(m.Series([1.0, None])).tolist()),
)
def test_making(call):
    assert_same(call(cl), call(pd))


@pytest.mark.parametrize("rows", [slice(None), slice(40, 3, -2), slice(0)], ids=str)
@each_call(
    lambda d: d.dtypes,
    lambda d: d.select_dtypes("number"),
    lambda d: d.select_dtypes(["category", "datetime", bool], exclude=float),
    lambda d: d.select_dtypes(exclude=["str", np.integer]),
    lambda d: d.select_dtypes(),
    lambda d: d.sample(5, random_state=1),
    lambda d: d.sample(frac=1.5, replace=True, random_state=np.random.default_rng(2)),
    lambda d: d.sample(3, weights="h", random_state=3, ignore_index=True),
    lambda d: d.sample(2, axis=1, random_state=4),
    lambda d: d.iloc[2],
    lambda d: d[["i", "f", "u"]].iloc[2],
    lambda d: d[["i"]].squeeze(),
    lambda d: d[["i"]][:1].squeeze(),
    lambda d: d[["i", "f"]].to_numpy(na_value=-1),
    lambda d: d[["h"]].to_numpy("float64"),
    lambda d: repr(d.to_numpy()),
    lambda d: d["t"].to_numpy(),
    lambda d: repr([d[label].tolist() for label in d]),
    lambda d: repr([list(d[label]) for label in "ifst"]),
    lambda d: repr(d.to_dict("records")),
    lambda d: repr(list(d.itertuples())),
    lambda d: repr(list(d.iterrows())),
    lambda d: repr(list(d["s"].items())),
    lambda d: d["i"][:1].item(),
    lambda d: (d.equals(d.copy()), d.equals(d[::-1][::-1]), d.equals(d.assign(f=1.0))),
    lambda d: (d["i"].equals(d["i"].astype("int8")), d["f"].equals(d["f"][::-1]), d.equals(1)),
    lambda d: pickle.loads(pickle.dumps(d.set_index(["c", "s"]))),
    lambda d: pickle.loads(pickle.dumps(d[[]], protocol=5)).index,
    lambda d: copy.deepcopy(d["c"]),
    lambda d: d.dropna(),
    lambda d: d.dropna(how="all", subset=["f", "s"], ignore_index=True),
    lambda d: d.dropna(thresh=8),
    lambda d: d.dropna(thresh=8, how="any"),
    lambda d: d.dropna(axis=1),
    lambda d: d.dropna(axis=1, thresh=16),
    lambda d: d["t"].dropna(),
    lambda d: d["s"].map({"ant": "A", "": "B", np.nan: "C", 7: "D"}),
    lambda d: d["f"].map({0.25: 1.5, np.nan: 3}, na_action="ignore"),
    lambda d: d["i"].map({1.0: "one", 2: "two"}),
    lambda d: d["i"].map(d["f"]),
    lambda d: d["b"].map({True: "yes", False: "no"}),
    lambda d: d["c"].map({"z": "Z", "m": "M", "a": "A", "unused": "U"}),
    lambda d: d["c"].map({"z": 1.5, "m": 1.5}),
    lambda d: d["c"].cat.add_categories([str(i) for i in range(200)]),
    lambda d: d["c"].cat.add_categories("a"),
    lambda d: d["c"].cat.rename_categories({"z": "y"}).cat.as_unordered(),
    lambda d: d["c"].cat.remove_categories("m"),
    lambda d: d["c"].cat.as_unordered().cat.remove_categories(["unused", None]),
    lambda d: d["c"].cat.remove_categories(["m", "absent"]),
    lambda d: d["c"].cat.rename_categories(str.upper),
    lambda d: d["c"].cat.rename_categories([1, 2]),
    lambda d: d["c"].cat.remove_unused_categories(),
    lambda d: d["c"].cat.reorder_categories(["unused", "a", "m", "z"], ordered=False),
    lambda d: (d["i"].is_unique, d["f"].sort_values().is_monotonic_increasing),
    lambda d: d[["i", "u"]].reset_index(drop=True).memory_usage(),
)
def test_looking(rows, call):
    check(call, sample()[rows])


@pytest.mark.parametrize(
    ("values", "size"),
    [
        (pa.array(["cut", "ab", None, "ñ"])[1:], 3 * 4 + 4 + 1),
        (pa.array([True] * 9), 2),
        (pa.array([[1], [2, 3], [4]], pa.list_(pa.int16()))[1:], 2 * 4 + 3 * 2),
        (pa.array([{"a": 1, "b": "xy"}]), 8 + 4 + 2),
        (pa.array(["ab", "ab", "c"]).dictionary_encode(), 3 * 4 + 2 * 4 + 3),
        (pa.nulls(5), 0),
    ],
)
def test_memory_is_that_of_arrow(values, size):
    assert cl.Series(values).memory_usage(index=False) == size


@pytest.mark.parametrize("options", [{}, {"verbose": False}, {"show_counts": False}])
@each_call(lambda d: d, lambda d: d["f"], lambda d: d.set_index("s"), lambda d: d[[]])
def test_info(call, options):
    def text(frame):
        out = io.StringIO()
        call(frame).info(buf=out, memory_usage=False, **options)
        return out.getvalue().replace(library(frame).__name__, "").strip()

    check(text, sample())


@pytest.mark.parametrize("shape", [(5, 3), (500, 3), (5, 300), (61, 21), (62, 22)])
@pytest.mark.parametrize("columns", [0, 20, None])
def test_displays(shape, columns):
    frame = pd.DataFrame(np.arange(np.prod(shape)).reshape(shape)).rename(columns="<{}>".format)
    frame["<0>"] = "<script>"
    with cl.option_context("display.max_columns", columns):
        check(repr, frame)
        check(lambda d: d._repr_html_(), frame)
        assert "<script>" not in cl.from_pandas(frame)._repr_html_()


def test_a_display_fetches_only_its_rows():
    context = cl.Context(cl.get_context().device)
    cl.set_context(context)
    frame = cl.DataFrame({"a": range(1_000_000)})
    before = context.counters().peak_bytes
    assert "999999" in repr(frame) and "999999" in frame._repr_html_()
    assert context.counters().peak_bytes < before + 100_000


def test_a_pickled_slice_holds_only_its_rows():
    frame = cl.DataFrame({"a": range(100_000)})
    assert len(pickle.dumps(frame[5:10])) < 2_000
    for part in (frame[:70_000], frame[30_000:]):
        assert len(pickle.dumps(part)) < 8 * 70_000 + 2_000


@pytest.mark.parametrize("protocol", [4, 5])
def test_a_long_frame_is_pickled(protocol):
    frame = pd.concat([sample().set_index("s")] * 1200)
    assert_same(pickle.loads(pickle.dumps(cl.from_pandas(frame), protocol)), frame)


@each_call(
    lambda d: d.astype("category"),
    lambda d: d[7:9].astype("category"),
    lambda d: d.iloc[3],
    lambda d: repr(d.iloc[3].tolist()),
    lambda d: d.select_dtypes("number", "timedelta").iloc[3],
    lambda d: d.select_dtypes("number", "timedelta").to_numpy(),
    lambda d: d.select_dtypes("float64").isin([1, 2**60 + 1]),
    lambda d: d.dropna(thresh=80),
    lambda d: d.equals(d[::-1][::-1]),
    lambda d: library(d).DataFrame({label: d[label].to_numpy() for label in d}).filter(like="f"),
)
def test_wide_frames(call):
    check(call, pd.concat([sample(20, i).add_suffix(str(i)) for i in range(10)], axis=1))


@pytest.mark.parametrize(
    "values",
    [
        pa.array([[1], None, [2, 3], []]),
        pa.array([{"a": "x"}, None, {"a": None}, {"a": "y"}]),
        pa.array([1, None, 3, 4]).cast(pa.decimal128(25, 2)),
        pa.array([b"a", None, b"", b"b"]),
        pa.array([1, None, 3, 4], pa.date32()),
        pa.array([1, None, 3, 4], pa.timestamp("ns", "Asia/Tokyo")),
        pa.array([True, None, False, True]),
    ],
    ids=lambda values: str(values.type),
)
def test_every_kind_of_column_is_moved_whole(values):
    def cells(frame):
        return frame["v"].to_arrow().to_pylist()

    frame, given = cl.DataFrame({"v": values, "n": range(4)}), values.to_pylist()
    assert cells(frame.reindex([2, 9])) == [given[2], None]
    assert cells(frame.dropna()) == [given[0], *given[2:]]
    assert pickle.loads(pickle.dumps(frame[1:])).equals(frame[1:])
    changed = frame.copy()
    changed.loc[changed["n"] == 0, "v"] = None
    changed.iloc[[1], 0] = frame["v"][3:]
    assert cells(changed) == [None, given[3], *given[2:]]
    assert not changed.equals(frame)
