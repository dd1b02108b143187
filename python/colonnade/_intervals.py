"""pandas' intervals, stored as a struct of two ends whose field names are the brackets.

The side that is closed is thereby part of the type, and every operation keeps it.
"""

from typing import Any

from colonnade._lazy import pa, pd

_BRACKETS = {"right": "(]", "left": "[)", "both": "[]", "neither": "()"}
_CLOSED = {tuple(brackets): closed for closed, brackets in _BRACKETS.items()}


def is_interval(of: Any) -> bool:
    """Takes a pyarrow type."""
    return bool(pa.types.is_struct(of)) and tuple(of.names) in _CLOSED


def intervals_to_arrow(intervals: Any) -> Any:
    ends = [pa.array(end, from_pandas=True) for end in (intervals.left, intervals.right)]
    return _from_ends(ends, intervals.closed)


def _from_ends(ends: list[Any], closed: str) -> Any:
    return pa.StructArray.from_arrays(ends, list(_BRACKETS[closed]), mask=ends[0].is_null())


def intervals_to_pandas(array: Any) -> Any:
    left, right = (end.to_pandas() for end in array.flatten())
    return pd.arrays.IntervalArray.from_arrays(left, right, _CLOSED[tuple(array.type.names)])


def without_interval_extension(array: Any) -> Any:
    """Replaces the extension type that pyarrow gives to pandas' intervals."""
    if isinstance(array, pa.DictionaryArray):
        keys = without_interval_extension(array.dictionary)
        if is_interval(keys.type):
            return pa.DictionaryArray.from_arrays(array.indices, keys, ordered=array.type.ordered)
    elif getattr(array.type, "extension_name", None) == "pandas.interval":
        whole = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        return _from_ends(whole.storage.flatten(), array.type.closed)
    return array
