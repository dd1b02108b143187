"""Constructors, and the ways in and out."""

import datetime
import decimal
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from beside_pandas import assert_same, check, each_call, sample

import colonnade as cl

FRAMES = {
    "plain": sample(),
    "empty": sample().head(0),
    "no columns": sample()[[]],
    "stepped": sample()[5:50:3].rename_axis("row"),
    "indexed": sample().set_index("s"),
    "unnamed index": sample().take([4, 1, 2]),
    "two levels": sample().set_index(["c", "t"]),
    "tuple labels": sample().groupby("i")[["f", "u"]].agg(["min", "max"]),
    "number labels": pd.DataFrame(np.eye(3)),
    "zoned": pd.DataFrame(
        {"t": pd.date_range("2020-03-28", periods=3, tz="Europe/Oslo", unit="ns")}
    ),
    "nullable": pd.DataFrame({"i": pd.array([2**60 + 1, None]), "b": pd.array([None, True])}),
}


@pytest.mark.parametrize("name", FRAMES)
def test_round_trips(name):
    frame = FRAMES[name]
    ours = cl.from_pandas(frame)
    assert_same(ours, frame)
    assert_same(ours.index, frame.index)
    assert_same(ours.columns, frame.columns)
    assert ours.shape == frame.shape
    assert_same(ours.dtypes, frame.dtypes)
    assert_same(pickle.loads(pickle.dumps(ours)), frame)
    assert_same(cl.from_arrow(ours.to_arrow()), frame)
    assert_same(cl.from_arrow(pa.Table.from_pandas(frame)), frame)
    if name not in ("no columns", "nullable", "empty"):  # Arrow alone cannot describe these.
        assert_same(pa.table(ours).to_pandas(), frame)


@each_call(
    lambda m: m.DataFrame(),
    lambda m: m.DataFrame({"a": [1, 2], "b": ["x", None], "c": 1.5, "d": range(2)}),
    lambda m: m.DataFrame({"a": [1, np.nan], "b": ["x", np.nan]}, index=["p", "q"]),
    lambda m: m.DataFrame({"a": [1], "b": [2]}, columns=["b"]),
    lambda m: m.DataFrame({"a": m.Series([1, 2], index=[5, 6]), "b": np.array(["u", "v"])}),
    lambda m: m.DataFrame({("a", "x"): [1], ("a", "y"): [2]}),
    lambda m: m.DataFrame(np.arange(6).reshape(3, 2), columns=["a", "b"], dtype="float32"),
    lambda m: m.DataFrame([[1, "a"], [2, "b"]]),
    lambda m: m.DataFrame([{"a": 1.5}, {"a": 2.0, "b": "x"}]),
    lambda m: m.DataFrame(0, index=range(2), columns=["a", "b"]),
    lambda m: m.Series([1, 2], name="n", dtype="int8"),
    lambda m: m.Series([1, None], dtype="Int16"),
    lambda m: m.Series([1, None], dtype="float64"),
    lambda m: m.Series([2**63]),
    lambda m: m.Series(["b", "a", None], dtype="category"),
    lambda m: m.Series({"a": 1, "b": 2}),
    lambda m: m.Series(7, index=["a", "b"]),
    lambda m: m.Series([pd.Timestamp("2020-01-01 00:00:00.000000001"), None]),
    lambda m: m.Series([[1], None], dtype=pd.ArrowDtype(pa.list_(pa.int8()))),
    lambda m: m.Series([], dtype="float64"),
    lambda m: m.Series(index=[1, 2]),
    lambda m: m.Series(np.array(["2020-01-01"], "datetime64[D]")),
    lambda m: m.DataFrame({"a": []}),
    lambda m: m.Series(np.arange(10)[::3]),
)
def test_constructors(call):
    result, expected = call(cl).to_pandas(), call(pd)
    if expected.ndim == 2 and expected.columns.empty:
        assert result.shape == (0, 0)
    else:
        assert_same(result, expected)


@each_call(
    lambda m: m.DataFrame({"a": [1, 2], "b": [1]}),
    lambda m: m.DataFrame({"a": 1}),
    lambda m: m.DataFrame([[1, 2]], columns=["a"]),
    lambda m: m.Series([1, 2], index=[1]),
    lambda m: m.Series([1.5], dtype="int64"),
    lambda m: m.Series(np.eye(2)),
)
def test_constructors_refuse_what_pandas_does(call):
    for module in (pd, cl):
        with pytest.raises(ValueError):
            call(module)


@pytest.mark.parametrize(
    "values",
    [
        [datetime.date(2020, 1, 1), datetime.datetime(2020, 1, 1, 5)],
        [pd.Timestamp("2020", tz="UTC"), pd.Timestamp("2020", tz="Asia/Tokyo")],
        [datetime.time(1, tzinfo=datetime.UTC)],
        ["a", b"b"],
        [1.5, True],
    ],
)
def test_values_are_not_changed_to_share_a_type(values):
    for source in (values, pd.Series(values)):
        with pytest.raises(NotImplementedError, match="type"):
            cl.Series(source)


def test_times_keep_their_nanoseconds_after_a_missing_value():
    values = [np.nan, pd.Timestamp("2020-01-01 00:00:00.000000001")]
    for source in (values, pd.Series(values, dtype=object)):
        assert_same(cl.Series(source), pd.Series(values))


def test_columns_may_be_chunked_differently():
    frame = sample()
    frame["s"] = pd.concat([frame["s"][:7], frame["s"][7:]])
    assert_same(cl.from_pandas(frame), frame)


def test_host_data_is_copied_both_ways():
    values = np.arange(4.0)
    frame = pd.DataFrame({"a": values, "n": pd.array([1, None, 3, 4])})
    ours = cl.from_pandas(frame).assign(b=values)
    expected = frame.assign(b=values.copy())
    values[0] = frame.iloc[0, 0] = frame.iloc[0, 1] = 9
    back = ours.to_pandas()
    back.iloc[0, :] = 7
    assert_same(ours, expected)


def test_arrow_types_and_metadata_are_kept():
    table = pa.table(
        {
            "money": pa.array([decimal.Decimal("-1.25"), None]),
            "day": [datetime.date(2020, 2, 29), None],
            "nest": [{"a": [1, None]}, None],
            "map": pa.array([[("k", 1)], []], pa.map_(pa.string(), pa.int8())),
        },
        metadata={"origin": "test"},
    )
    ours = cl.from_arrow(pa.concat_tables([table, table]))
    assert ours.head(2).to_arrow().equals(table, check_metadata=True)
    assert_same(ours.head(2), table.to_pandas(types_mapper=pd.ArrowDtype))
    assert ours["money"].sum() == decimal.Decimal("-2.50")
    assert ours["nest"].iloc[0] == {"a": [1, None]}


def test_repeated_and_missing_dictionary_keys_become_clean_categories():
    messy = pa.DictionaryArray.from_arrays([0, 1, 2, 3, None], ["b", None, "a", "b"])
    expected = pd.Series(pd.Categorical(["b", None, "a", "b", None], ["b", "a"]), name="x")
    assert_same(cl.from_arrow(messy).rename("x"), expected)
    assert_same(cl.from_arrow(pa.table({"x": messy}))["x"], expected)


@pytest.mark.parametrize("rows", [5, 60, 61, 62, 500])
def test_repr(rows):
    frame = sample(rows)
    for call in (
        repr,
        lambda d: repr(d["f"]),
        lambda d: repr(d.set_index("i").index),
        lambda d: repr(d.set_index("s")["c"]),
    ):
        check(call, frame)


def test_import_is_light():
    heavy = "{'pandas', 'pyarrow', 'numpy'} & set(sys.modules)"
    code = f"import sys, colonnade; print({heavy}, colonnade._context._current)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set() None\n"


def test_timeseries():
    options = {"end": "2000-01-01 03:00", "nulls_frequency": 0.1, "seed": 3}
    frame = cl.datasets.timeseries(**options).to_pandas()
    assert_same(cl.datasets.timeseries(**options), frame)
    assert frame.index.equals(pd.date_range("2000", options["end"], freq="1s"))
    assert frame.isna().mean().between(0.08, 0.12).all()
    assert (frame["id"].mean(), frame["id"].var()) == pytest.approx((1000, 1000), rel=0.05)
    assert -1 <= frame["x"].min() < -0.99 and 0.99 < frame["x"].max() < 1
