"""Wide frames, in which the columns of one type share the plan of a method."""

import numpy as np
import pandas as pd
import pytest
from beside_pandas import check, each_call, sample

import colonnade as cl

NUMBERS = ["int8", "int16", "int32", "int64", "float32", "float64"]


def wide(dtypes, seed=0):
    parts = [sample(seed=seed + i).select_dtypes(dtypes).add_suffix(f"_{i}") for i in range(12)]
    return pd.concat(parts, axis=1)


@each_call(
    lambda x, y: x + y,
    lambda x, y: 2.5 * x,
    lambda x, y: x >= y,
    lambda x, y: x - x.mean(),
    lambda x, y: x.sub(y.iloc[:, 0], axis=0),
    lambda x, y: x.fillna(0),
    lambda x, y: x.where(y > 1, 0.5),
    lambda x, y: x.clip(0.5, 3),
    lambda x, y: x.astype("float32"),
    lambda x, y: x.astype("int64"),
    lambda x, y: x.fillna(1).astype("int16"),
    lambda x, y: x.diff().astype("float64"),
    lambda x, y: x.equals(y),
    lambda x, y: x.equals(x + 0),
)
def test_numbers(call):
    check(call, wide(NUMBERS), wide(NUMBERS, seed=50))


@each_call(
    lambda x, y: x + y,
    lambda x, y: "<" + x,
    lambda x, y: x == y,
    lambda x, y: x.fillna(y),
    lambda x, y: x.isna(),
)
def test_text(call):
    check(call, wide("str"), wide("str", seed=50))


@each_call(
    lambda x, y: x - y,
    lambda x, y: x + pd.Timedelta(hours=1),
    lambda x, y: x.fillna(y),
    lambda x, y: x.astype("str"),
)
def test_times(call):
    check(call, wide("datetime"), wide("datetime", seed=50))


def test_a_choice_by_the_data_is_made_for_each_column():
    frame = pd.DataFrame(np.arange(40).reshape(4, 10) % 10)
    expected = pd.concat([frame[i].clip(upper=4.5) for i in frame], axis=1)
    pd.testing.assert_frame_equal(cl.from_pandas(frame).clip(upper=4.5).to_pandas(), expected)


@pytest.mark.parametrize("dtypes", [NUMBERS, "datetime", "bool"])
def test_to_numpy(dtypes):
    frame = wide(dtypes)
    np.testing.assert_array_equal(cl.from_pandas(frame).to_numpy(), frame.to_numpy(), strict=True)


def test_changing_dtypes_changes_no_frame():
    frame = cl.DataFrame({"a": [1], "b": [1.5]}).set_index("a")
    given = frame.dtypes
    given.iloc[0] = "changed"
    assert frame.dtypes.tolist() == [np.dtype("float64")]


@pytest.mark.parametrize("dtype", ["bool", "int32", "float64", "M8[s]", "m8[ns]"])
@each_call(lambda x: x, np.asfortranarray, lambda x: x[::2, ::-3], lambda x: x[:1])
def test_an_array_in_any_layout(call, dtype):
    values = (np.arange(600).reshape(30, 20) % 7).astype(dtype)
    if values.dtype.kind in "fmM":
        values[::4, ::3] = None
    expected = pd.DataFrame(call(values))
    for ours in (cl.DataFrame(call(values)), cl.from_pandas(expected)):
        pd.testing.assert_frame_equal(ours.to_pandas(), expected)
        assert [each.null_count for each in ours.to_arrow()] == expected.isna().sum().tolist()


@each_call(lambda x: x.T, lambda x: x.iloc[7], lambda x: x.loc[7])
def test_rows_of_mixed_numbers(call):
    check(call, wide(NUMBERS))
