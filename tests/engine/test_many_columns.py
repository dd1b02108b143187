"""Calls that serve many columns at once."""

import pyarrow as pa
import pytest

from colonnade import _core


def columns(context, *arrays):
    return [_core.column_import(context, pa.array(array)) for array in arrays]


@pytest.mark.sanitize
def test_dictionaries_are_made_together(context):
    old = pa.array(["p", "q", None, "p"]).dictionary_encode()
    indices = columns(context, pa.array([9, 1, None, 0], pa.int8())[1:], old, old[2:])
    keys = columns(context, ["a", "b"], [1.5, 2.5, 3.5], ["only"])
    made = _core.dictionary_create_many(context, indices, keys, ordered=True)
    expected = [["b", None, "a"], [1.5, 2.5, None, 1.5], [None, "only"]]
    assert [column.to_arrow().to_pylist() for column in made] == expected
    assert all(column.type.ordered for column in made)


@pytest.mark.parametrize("bad", [[0, 1], [0, -1], pa.array(["p", "q"]).dictionary_encode()])
def test_indices_must_be_in_range(context, bad):
    with pytest.raises(IndexError, match="position 1"):
        _core.dictionary_create_many(
            context, columns(context, [0], bad), columns(context, [7], [7])
        )


def test_indices_must_be_integers(context):
    with pytest.raises((TypeError, ValueError), match="ind"):
        _core.dictionary_create_many(context, columns(context, [0.0]), columns(context, [7]))
