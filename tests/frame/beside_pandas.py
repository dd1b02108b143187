"""Running one call on pandas' objects and on ours, and comparing what comes back."""

import numpy as np
import pandas as pd
import pytest

import colonnade as cl


def sample(rows=60, seed=0):
    """A column of each common dtype, with repeats and missing values."""
    random = np.random.default_rng(seed)

    def holed(values):
        return pd.Series(values).mask(random.random(rows) < 0.2)

    return pd.DataFrame(
        {
            "i": random.integers(-3, 4, rows),
            "u": random.integers(0, 3, rows).astype("uint8"),
            "f": holed(random.integers(-8, 8, rows) / 4),
            "h": holed(random.integers(1, 8, rows) / 4).astype("float32"),
            "b": random.random(rows) < 0.5,
            "s": holed(random.choice(["ant", "bee", "", "ñu"], rows)).astype("str"),
            "c": pd.Categorical.from_codes(
                random.integers(-1, 3, rows), ["z", "m", "a", "unused"], ordered=True
            ),
            "t": holed(pd.to_datetime(random.integers(0, 5, rows) * 86400, unit="s")),
            "d": holed(pd.to_timedelta(random.integers(0, 5, rows) * 5040, unit="s")),
        }
    )


def assert_same(ours, theirs, exact_dtypes=True):
    if isinstance(ours, cl.DataFrame | cl.Series | cl.Index):
        ours = ours.to_pandas()
    if isinstance(theirs, pd.DataFrame):
        pd.testing.assert_frame_equal(ours, theirs, check_dtype=exact_dtypes, check_freq=False)
    elif isinstance(theirs, pd.Series):
        pd.testing.assert_series_equal(ours, theirs, check_dtype=exact_dtypes, check_freq=False)
    elif isinstance(theirs, pd.Index):
        pd.testing.assert_index_equal(ours, theirs, exact="equiv")
    elif isinstance(theirs, np.ndarray):
        np.testing.assert_array_equal(ours, theirs, strict=True)
    elif theirs is pd.NaT or (isinstance(theirs, float | np.floating) and np.isnan(theirs)):
        assert pd.isna(ours)
    elif isinstance(theirs, float | np.floating):
        assert ours == pytest.approx(theirs, rel=1e-6)
    elif isinstance(theirs, tuple) and isinstance(ours, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert ours == theirs
        assert type(ours) is type(theirs) or isinstance(theirs, int)


def check(call, *inputs, exact_dtypes=True):
    """The call must give pandas' result, or raise the kind of error that pandas raises."""
    ours = [cl.from_pandas(each) for each in inputs]
    try:
        expected = call(*[each.copy() for each in inputs])
    except (TypeError, ValueError, KeyError, IndexError) as error:
        kind = next(
            k for k in (TypeError, ValueError, KeyError, IndexError) if isinstance(error, k)
        )
        with pytest.raises(kind):
            call(*ours)
    else:
        assert_same(call(*ours), expected, exact_dtypes)


def library(of):
    return pd if isinstance(of, pd.DataFrame | pd.Series) else cl


def since_pandas_3_1(call):
    """For a result whose dtype pandas 3.0 chose differently."""
    older = pd.__version__.startswith("3.0.")
    return pytest.param(call, marks=pytest.mark.skipif(older, reason="follows pandas 3.1"))


def each_call(*calls):
    return pytest.mark.parametrize("call", calls, ids=[str(i) for i in range(len(calls))])
