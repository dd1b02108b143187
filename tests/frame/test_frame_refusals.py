"""What pandas has and Colonnade lacks is refused by name."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from beside_pandas import sample

import colonnade as cl

REFUSED = {
    "pivot_table": lambda d: d.pivot_table,
    "Series.dt": lambda d: d["t"].dt,
    "median": lambda d: d.groupby("i").median(),
    "'nunique'": lambda d: d.groupby("i").agg(["nunique"]),
    "<lambda>": lambda d: d.groupby("i").agg(lambda x: x),
    "read_excel": lambda d: cl.read_excel,
    "__add__": lambda d: d["i"] + 1,
    "numpy.log": lambda d: np.log(d["f"]),
    "inplace": lambda d: d.reset_index(inplace=True),
    "limit": lambda d: d.fillna(0, limit=1),
    "axis": lambda d: d.sum(axis=1),
    "axis=None": lambda d: d.sum(axis=None),
    "ddof": lambda d: d["f"].var(ddof=2),
    "how='inner'": lambda d: d.merge(d),
    "indicator": lambda d: d.merge(d, "leftsemi", indicator=True),
    "keys": lambda d: cl.concat([d], keys=["a"]),
    "chunksize": lambda d: cl.read_csv(io.StringIO("a\n1"), chunksize=1),
    "indexes differ": lambda d: d.assign(x=d["i"][::-1]),
    "sum of string": lambda d: d["s"].sum(),
    "mixes": lambda d: d.min(),
    "fillna": lambda d: d["s"].fillna(0),
    "dtype=object": lambda d: d.astype(object),
    "Python objects": lambda d: cl.Series([1, "a"]),
    "to_datetime": lambda d: cl.to_datetime(d["s"]),
    "__setitem__": lambda d: d.loc.__setitem__(0, 1),
    "rename_axis": lambda d: setattr(d.index, "name", "row"),
}


@pytest.mark.parametrize("named", REFUSED)
def test_refusals_name_their_cause(named):
    with pytest.raises(NotImplementedError, match=re.escape(named)):
        REFUSED[named](cl.from_pandas(sample()))


def test_defaults_may_be_spelled_out():
    assert cl.Series([1.0, None]).fillna(0, inplace=False, limit=None).tolist() == [1, 0]


def test_unknown_attributes_are_attribute_errors():
    frame = cl.from_pandas(sample())
    assert not hasattr(frame, "pivot_table")
    with pytest.raises(AttributeError) as caught:
        _ = frame.nope
    assert not isinstance(caught.value, NotImplementedError)


@pytest.mark.parametrize("owner", [cl.DataFrame, cl.Series, cl.Index, cl.groupby.DataFrameGroupBy])
def test_every_method_is_documented(owner):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    public = [name for name in dir(owner) if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"[`.]{name}[`(\[.]", page)] == []


def test_a_failed_allocation_leaves_the_frame_usable(context):
    frame = cl.from_pandas(sample())
    context.force("fail_allocation", 2)
    with pytest.raises(MemoryError):
        frame.groupby("s")["f"].sum()
    pd.testing.assert_frame_equal(frame.to_pandas(), sample())
