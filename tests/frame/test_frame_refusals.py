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
    "to_excel": lambda d: d.to_excel,
    "Series.sparse": lambda d: d["t"].sparse,
    "read_excel": lambda d: cl.read_excel,
    "mixes": lambda d: d.min(),
    "Python objects": lambda d: cl.Series([1, "a"]),
}


@pytest.mark.parametrize("named", REFUSED)
def test_refusals_name_their_cause(named):
    with pytest.raises(NotImplementedError, match=re.escape(named)):
        REFUSED[named](cl.from_pandas(sample()))


def test_defaults_may_be_spelled_out():
    assert cl.Series([1.0, None]).fillna(0, inplace=False, limit=None).tolist() == [1, 0]


def test_unknown_attributes_are_attribute_errors():
    frame = cl.from_pandas(sample())
    assert not hasattr(frame, "to_excel")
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
