"""Random chains of methods, beside pandas. COLONNADE_CHAINS sets how many follow each step."""

import os
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from beside_pandas import sample
from chain_steps import STEPS

import colonnade as cl

CHAINS = int(os.environ.get("COLONNADE_CHAINS", "1"))
LENGTH = 5
KINDS = {
    "num": lambda dtype: dtype.kind in "if",
    "flt": lambda dtype: dtype.kind == "f",
    "int": lambda dtype: dtype.kind == "i",
    "txt": lambda dtype: dtype == "str",
    "cat": lambda dtype: dtype == "category",
    "time": lambda dtype: dtype.kind == "M",
    "any": lambda dtype: True,
}
NAMES = {"pickle": pickle, "np": np, "nan": np.nan} | vars(pd)


class Fields(dict):
    """Draws a step's fields. An IndexError says that the frame has no such thing."""

    def __init__(self, rng, frame):
        self.rng, self.frame = rng, frame

    def __missing__(self, field):
        kind, frame = field.rstrip("0123456789"), self.frame
        if kind in KINDS:
            choices = [label for label, dtype in frame.dtypes.items() if KINDS[kind](dtype)]
        elif kind == "label":
            choices = frame.index.dropna().tolist()
        else:
            choices = {"row": range(len(frame)), "n": range(5), "flag": (False, True)}[kind]
        self[field] = repr(self.rng.choice(choices))
        return self[field]


def run(source, library, frame):
    names = NAMES | {"m": library, "d": frame.copy()}
    if " = " not in source and not source.startswith("del "):
        result = eval(source, names)
        return names["d"] if result is None else result
    exec(source, names)
    return names["d"]


def as_documented(ours, theirs):
    """Undoes the differences that docs/differences.md lists, in a series or a flat index."""
    if ours.dtype == theirs.dtype:
        return ours, theirs
    kept_its_type = ours.dtype.kind in "iub" and theirs.dtype.kind in "fO"
    if kept_its_type or (theirs.dtype == object and ours.dtype.kind in "fMm"):
        return ours.astype("Float64" if kept_its_type else ours.dtype), theirs.astype(
            "Float64" if kept_its_type else ours.dtype
        )
    # pandas chooses the dtype of no values, and of some narrow numbers, by accident.
    if theirs.isna().all() and ours.isna().all() and len(ours) == len(theirs):
        return ours, ours
    if ours.dtype.kind == theirs.dtype.kind in "if" or theirs.dtype == object:
        return ours, theirs.astype(ours.dtype)
    return ours, theirs


def assert_same_values(ours, theirs):
    ours, theirs = (pd.Series(each.array, dtype=each.dtype) for each in (ours, theirs))
    pd.testing.assert_series_equal(*as_documented(ours, theirs), rtol=1e-4, atol=1e-6)


def assert_same_labels(ours, theirs):
    assert len(ours) == len(theirs)
    if len(theirs):
        assert list(ours.names) == list(theirs.names)
        for i in range(theirs.nlevels):
            assert_same_values(ours.get_level_values(i), theirs.get_level_values(i))


def assert_agree(ours, theirs):
    ours = ours.to_pandas() if hasattr(ours, "to_pandas") else ours
    if isinstance(theirs, pd.Index):
        assert_same_labels(ours, theirs)
    elif isinstance(theirs, pd.Series):
        assert_same_labels(ours.index, theirs.index)
        assert ours.name == theirs.name
        assert_same_values(ours, theirs)
    elif isinstance(theirs, pd.DataFrame):
        assert_same_labels(ours.index, theirs.index)
        assert_same_labels(ours.columns, theirs.columns)
        for (_, mine), (_, expected) in zip(ours.items(), theirs.items(), strict=True):
            assert_same_values(mine, expected)
    elif isinstance(theirs, np.ndarray):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-6)
    elif pd.isna(theirs) is True:
        assert pd.isna(ours)
    else:
        assert ours == (
            pytest.approx(theirs, 1e-4, 1e-6) if isinstance(theirs, float | np.floating) else theirs
        )


def levels(frame):
    return frame[[]].reset_index(names=list(range(frame.index.nlevels)))


def carried_on(ours, theirs, result, expected):
    """The frames for the next step. Ours starts again from pandas' after a listed difference."""
    if isinstance(expected, pd.Series) and expected.index.equals(theirs.index):
        result, expected = ours.assign(out=result), theirs.assign(out=expected)
    if not isinstance(expected, pd.DataFrame) or not expected.columns.is_unique:
        return ours, theirs
    dtypes = [*expected.dtypes, *levels(expected).dtypes]
    if expected.shape[1] < 4 or len(expected) > 200 or np.dtype(object) in dtypes:
        return ours, theirs
    expected = expected.set_axis(expected.columns.astype(str), axis=1)
    result = result.set_axis(expected.columns, axis=1)
    mine = result.to_pandas()
    same = mine.equals(expected) and levels(mine).equals(levels(expected))
    return result if same else cl.from_pandas(expected), expected


def run_chain(rng, first):
    theirs = sample(rng.choice([9, 33, 70]), rng.randrange(1000)).drop(columns="u")
    ours, steps = cl.from_pandas(theirs), []
    for template in [first, *rng.choices(STEPS, k=LENGTH)]:
        try:
            source = template.format_map(Fields(rng, theirs))
            expected = run(source, pd, theirs)
        except Exception:
            continue
        steps.append(source)
        try:
            result = run(source, cl, ours)
            assert_agree(result, expected)
        except Exception as error:
            if isinstance(error, NotImplementedError) and len(steps) > 1:
                steps.pop()
                continue
            error.add_note("\n".join([*steps, "The last step ran on:", repr(theirs)]))
            raise
        ours, theirs = carried_on(ours, theirs, result, expected)


@pytest.mark.parametrize("first", STEPS)
def test_chains(rng, first):
    """A later step may be refused by name, but the first, on a plain frame, must be answered."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(CHAINS):
            run_chain(rng, first)
