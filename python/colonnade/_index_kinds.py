"""pandas' classes of index. Each makes an `Index`, and `isinstance` knows the kind."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade._context import get_context
from colonnade._labels import RowAxis
from colonnade._lazy import pd
from colonnade._lookup import product
from colonnade._unsupported import missing_attribute
from colonnade.index import Index, as_index, index_of_levels


def _kind_of(index: Index) -> str:
    if index._axis.width != 1:
        return "MultiIndex" if index._axis.width else "RangeIndex"
    return "DatetimeIndex" if index._table.column(0).kind == "timestamp" else "Index"


class _Kind(type):
    def __instancecheck__(cls, value: Any) -> bool:
        """Column labels are pandas' own, so they count too."""
        if isinstance(value, Index):
            return _kind_of(value) == cls.__name__
        return isinstance(value, getattr(pd, cls.__name__))

    def __getattr__(cls, name: str) -> Any:
        raise missing_attribute(cls.__name__, name, cls.__name__)


class RangeIndex(metaclass=_Kind):
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return Index(pd.RangeIndex(*args, **kwargs))


class DatetimeIndex(metaclass=_Kind):
    def __new__(cls, data: Any, name: Any = None) -> Any:
        return Index(cl.to_datetime(cl.Series(data)), name=name)


def _named(index: Index, names: Any) -> Any:
    return index if names is None else index.set_names(list(names))


class MultiIndex(metaclass=_Kind):
    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return Index(pd.MultiIndex(*args, **kwargs))

    @staticmethod
    def from_arrays(arrays: Any, *, names: Any = None) -> Any:
        return _named(index_of_levels(get_context(), list(arrays)), names)

    @staticmethod
    def from_tuples(tuples: Any, *, names: Any = None) -> Any:
        return MultiIndex.from_arrays(zip(*tuples, strict=True), names=names)

    @staticmethod
    def from_frame(df: Any, *, names: Any = None) -> Any:
        return MultiIndex.from_arrays([series for _, series in df.items()], names=names)

    @staticmethod
    def from_product(iterables: Any, *, names: Any = None) -> Any:
        levels = [as_index(get_context(), each) for each in iterables]
        keys = product([level._index_table() for level in levels])
        axis = RowAxis(tuple(level.name for level in levels))
        return _named(Index._make(keys, axis, levels[0]._labels), names)
