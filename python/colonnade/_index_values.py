"""The methods that an index shares with a series, computed on its labels as one."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._download import download_column
from colonnade._labels import NO_LABELS, Labels, RowAxis, numbered
from colonnade._lazy import pd
from colonnade._lookup import is_among, sortable
from colonnade._unsupported import unsupported

_KEEP = {"first": "first", "last": "last", False: "none"}


def _as_labels(result: Any) -> Any:
    """As in pandas, a series of booleans becomes a NumPy mask, and any other an index."""
    if not isinstance(result, cl.Series):
        return result
    if result._column.kind == "bool":
        return download_column(result._column)
    return cl.Index._make(result._data_table(), RowAxis((result.name,)), NO_LABELS)


def _as_operand(value: Any) -> Any:
    return value._series("an operator") if isinstance(value, IndexValues) else value


class _Through:
    """A series' accessor, whose results come back as labels."""

    def __init__(self, accessor: Any) -> None:
        self._accessor = accessor

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._accessor, name)
        if not callable(found):
            return _as_labels(found)

        def method(*args: Any, **kwargs: Any) -> Any:
            result = found(*args, **kwargs)
            if isinstance(result, cl.DataFrame):
                raise unsupported(f"{name} on an index")
            return _as_labels(result)

        return method

    def __getitem__(self, key: Any) -> Any:
        return _as_labels(self._accessor[key])


def _like_series(name: str) -> Callable[..., Any]:
    def method(self: IndexValues, *args: Any, **kwargs: Any) -> Any:
        return _as_labels(getattr(self._series(name), name)(*map(_as_operand, args), **kwargs))

    return method


def _operator(function: Callable[[Any, Any], Any], reflected: bool = False) -> Callable[..., Any]:
    def method(self: IndexValues, other: Any) -> Any:
        if isinstance(other, cl.Series | cl.DataFrame):
            return NotImplemented
        sides = self._series("an operator"), _as_operand(other)
        return _as_labels(function(*(sides[::-1] if reflected else sides)))

    return method


class IndexValues(Base):
    __slots__ = ()
    __pandas_priority__ = 4500
    __array_priority__ = 1000  # NumPy then defers to the reflected operator.

    def _series(self, method: str) -> cl.Series:
        if len(self._axis.names) > 1:
            raise unsupported(f"{method} on an index of several levels")
        return cl.Series._make(self._index_table(), numbered(len(self)), Labels(self._axis.names))

    def __getattr__(self, name: str) -> Any:
        """Times and categories have their accessor's attributes."""
        if not name.startswith("_") and self._axis.width == 1 and not hasattr(type(self), name):
            kind = self._table.column(0).kind
            accessor, model = {
                "timestamp": ("dt", pd.DatetimeIndex),
                "duration": ("dt", pd.TimedeltaIndex),
                "dictionary": ("cat", pd.CategoricalIndex),
            }.get(kind, ("", None))
            if accessor and hasattr(model, name) and not hasattr(pd.Index, name):
                found = getattr(_Through(getattr(self._series(name), accessor)), name)
                return found.to_numpy() if name == "codes" else found
        return super().__getattr__(name)

    argmax = _like_series("argmax")
    argmin = _like_series("argmin")
    isna = isnull = _like_series("isna")
    notna = notnull = _like_series("notna")
    searchsorted = _like_series("searchsorted")

    __eq__, __ne__ = _operator(operator.eq), _operator(operator.ne)
    __lt__, __le__ = _operator(operator.lt), _operator(operator.le)
    __gt__, __ge__ = _operator(operator.gt), _operator(operator.ge)
    __add__, __radd__ = _operator(operator.add), _operator(operator.add, True)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, True)
    __mul__, __rmul__ = _operator(operator.mul), _operator(operator.mul, True)
    __truediv__, __floordiv__ = _operator(operator.truediv), _operator(operator.floordiv)
    __mod__, __neg__ = _operator(operator.mod), _like_series("__neg__")

    def _from_series(self, series: cl.Series) -> Self:
        return self._make(series._data_table(), RowAxis(self._axis.names), NO_LABELS)

    def astype(self, dtype: Any, copy: bool = True) -> Self:
        return self._from_series(self._series("astype").astype(dtype))

    def fillna(self, value: Any) -> Self:
        return self._from_series(self._series("fillna").fillna(value))

    def dropna(self) -> Self:
        return self._from_series(self._series("dropna").dropna())

    def map(self, mapper: Any, na_action: Any = None) -> Self:
        return self._from_series(self._series("map").map(mapper, na_action))

    @property
    def hasnans(self) -> bool:
        return self._axis.range is None and self._series("hasnans").hasnans

    def _extreme(self, name: str, skipna: bool) -> Any:
        numbers = self._axis.range
        if numbers:
            return numbers[-((name == "max") == (numbers.step > 0))]
        return getattr(self._series(name), name)(skipna=skipna)

    def min(self, skipna: bool = True) -> Any:
        return self._extreme("min", skipna)

    def max(self, skipna: bool = True) -> Any:
        return self._extreme("max", skipna)

    def isin(self, values: Any, level: Any = None) -> Any:
        source = self if level is None else self._with_levels([self._level_number(level)])
        if len(source._axis.names) == 1:
            series = source._series("isin")
            return download_column(series._membership_test(values)(series._column))
        wanted = cl.index.as_index(
            self._table.context, values if isinstance(values, Base) else list(values)
        )
        return download_column(is_among(self._table, wanted._index_table()))

    def drop_duplicates(self, *, keep: Any = "first") -> Self:
        if self._axis.range is not None:
            return self._with_level_names(self._axis.names)
        keys = self._table
        return self._reindexed(
            core.distinct(keys.context, keys, keys, _KEEP[keep], nan_is_null=True)
        )

    def duplicated(self, keep: Any = "first") -> Any:
        keys = self._index_table()
        return download_column(core.duplicated(keys.context, keys, _KEEP[keep], nan_is_null=True))

    def unique(self, level: Any = None) -> Self:
        source = self if level is None else self._with_levels([self._level_number(level)])
        return source.drop_duplicates()

    def nunique(self, dropna: bool = True) -> int:
        distinct = self.unique()
        return len(distinct) - (dropna and self._axis.width == 1 and distinct.hasnans)

    def value_counts(self, *args: Any, **kwargs: Any) -> Any:
        return self._series("value_counts").value_counts(*args, **kwargs)

    def sort_values(self, *, ascending: bool = True, na_position: str = "last") -> Self:
        if na_position not in ("first", "last"):
            raise ValueError(f"invalid na_position: {na_position}")
        keys = self._index_table()
        order = [(not ascending, na_position == "first")] * keys.column_count
        return self._reindexed(
            core.sort(keys.context, keys, sortable(keys), order, nan_is_null=True)
        )

    @property
    def str(self) -> Any:
        return _Through(self._series("str").str)
