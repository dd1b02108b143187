"""What pandas has and Colonnade lacks is refused by name."""

import re
from pathlib import Path

import pandas as pd
import pytest
from beside_pandas import sample

import colonnade as cl

REFUSED = {
    "to_excel": lambda d: d.to_excel,
    "Series.sparse": lambda d: d["t"].sparse,
    "read_excel": lambda d: cl.read_excel,
    "mixes": lambda d: d[["i", "s"]].min(axis=1),
    "a function": lambda d: d["i"].map(str),
    "key": lambda d: d.sort_index(key=abs),
    "limit": lambda d: d.reindex([1], method="ffill", limit=1),
    "levels": lambda d: d.assign(x=d.set_index(["i", "u"])["f"]),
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


def public(*owners):
    return {name for owner in owners for name in dir(owner) if not name.startswith("_")}


FRAME, SERIES = public(cl.DataFrame), public(cl.Series)
TABLES = {
    "Functions": set(cl.__all__),
    "Frames and series": FRAME & SERIES,
    "Frames only": FRAME - SERIES,
    "Series only": SERIES - FRAME,
    "Indexes": public(cl.Index),
    "Groupby": public(cl.groupby.DataFrameGroupBy, cl.groupby.SeriesGroupBy),
}


@pytest.mark.parametrize("heading", TABLES)
def test_the_tables_of_methods_are_true(heading):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    first_cells = "".join(re.findall(r"^\|[^|]*", section, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == TABLES[heading]


def test_a_failed_allocation_leaves_the_frame_usable(context):
    frame = cl.from_pandas(sample())
    context.force("fail_allocation", 2)
    with pytest.raises(MemoryError):
        frame.groupby("s")["f"].sum()
    pd.testing.assert_frame_equal(frame.to_pandas(), sample())
