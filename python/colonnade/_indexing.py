"""Choosing rows and columns by mask, position or label."""

from __future__ import annotations

import operator
from typing import Any, TypeVar

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import made_alike
from colonnade._columns import chain
from colonnade._compare import compare_scalar
from colonnade._core import Column
from colonnade._dtypes import INTEGERS, TIMES
from colonnade._host import cell, is_scalar, upload
from colonnade._labels import Labels
from colonnade._lazy import np, pd
from colonnade._unsupported import refusing, unsupported

Rows = TypeVar("Rows", bound=Base)
_ALL = slice(None)


def as_mask(source: Base, key: Any) -> Column | None:
    """The mask that a key stands for, if it is made of booleans."""
    if isinstance(key, cl.Series):
        return source._aligned(key) if key._column.kind == "bool" else None
    if isinstance(key, list):
        if not key or not all(type(item).__name__ == "bool" for item in key):
            return None
    elif getattr(getattr(key, "dtype", None), "kind", None) != "b" or is_scalar(key):
        return None
    elif isinstance(key, pd.Series):
        return source._aligned(cl.Series(key))
    if len(key) != len(source):
        raise ValueError(f"Item wrong length {len(key)} instead of {len(source)}.")
    return upload(source._table.context, key)


def _positions(key: Any, count: int) -> Any:
    """A NumPy array of positions, with negative ones counted from the end."""
    positions = np.asarray(key)
    if positions.ndim != 1 or (positions.size and positions.dtype.kind not in "iub"):
        raise IndexError("positions must be a flat sequence of integers")
    if positions.dtype.kind == "b":
        return np.arange(count)[positions]
    if positions.size and not -count <= positions.min() <= positions.max() < count:
        raise IndexError("positional indexers are out-of-bounds")
    positions = positions.astype("int64")
    return np.where(positions < 0, positions + count, positions)


def _position(key: Any, count: int) -> int:
    if isinstance(key, bool):
        raise TypeError("a position must be an integer, not a boolean")
    if not -count <= operator.index(key) < count:
        raise IndexError("single positional indexer is out-of-bounds")
    return operator.index(key) % count


def rows_at(source: Rows, key: Any) -> Rows:
    """Takes a slice, a mask or positions."""
    if isinstance(key, slice):
        return source._slice_rows(key)
    mask = as_mask(source, key)
    if mask is not None:
        return source._filter_rows(mask)
    context = source._table.context
    if isinstance(key, cl.Series):
        rows = key._column
        usable = rows.kind in INTEGERS and not rows.null_count
        if usable and (core.column_reduce(context, rows, "min").value or 0) >= 0:
            return source._gather_rows(rows)
    return source._gather_rows(upload(context, _positions(key, len(source))))


def _row_at(source: Base, row: int) -> Any:
    """A series' value, or a frame's row as a series."""
    if isinstance(source, cl.Series):
        return cell(source._column, row)
    cells = source._slice_rows(slice(row, row + 1))._data()
    if not cells:
        raise unsupported("one row of a frame without columns")
    values = chain(made_alike(cells, "taking a row as a Series"))
    index = cl.index.index_of_labels(source._table.context, source._labels)
    return cl.Series._on_index_of(index, [values], Labels([source._row_label(row)]))


def _is_one(key: Any) -> bool:
    return not isinstance(key, slice) and is_scalar(key)


def rows_labelled(source: Base, key: Any) -> Any:
    """Takes `:`, a mask or one label of a flat index."""
    if isinstance(key, slice) and key == _ALL:
        return source._slice_rows(key)
    mask = as_mask(source, key)
    if mask is not None:
        return source._filter_rows(mask)
    if not _is_one(key) or callable(key) or source._axis.width > 1:
        raise unsupported("choosing rows by several labels, a function, or in a MultiIndex")
    if isinstance(key, bool) and source._index_columns()[0].kind != "bool":
        raise KeyError(key)
    numbers = source._axis.range
    if numbers is not None and type(key) is int:
        if key not in numbers:
            raise KeyError(key)
        return _row_at(source, numbers.index(key))
    labels = source._index_columns()[0]
    if isinstance(key, str) and labels.kind in TIMES:
        raise unsupported("choosing rows of a time index by a string")
    context = labels.context
    hits = (
        core.is_null(context, labels, nan_is_null=True)
        if pd.isna(key)
        else compare_scalar(labels, "equal", key)
    )
    found = source._filter_rows(hits)
    if not len(found):
        raise KeyError(key)
    return _row_at(found, 0) if len(found) == 1 else found


class _Indexer:
    __slots__ = ("_source",)

    def __init__(self, source: Base) -> None:
        self._source = source

    def _split(self, key: Any) -> tuple[Any, Any]:
        parts = [
            _ALL if part is ... else part for part in (key if isinstance(key, tuple) else (key,))
        ]
        if any(callable(part) for part in parts):
            raise unsupported(f"{type(self).__name__}[function]")
        if len(parts) > self._source.ndim:
            if self._source._axis.width > 1:
                raise unsupported("choosing rows by label in a MultiIndex")
            raise IndexError("Too many indexers")
        return parts[0], parts[1] if len(parts) > 1 else _ALL

    __setitem__ = refusing("__setitem__")


class iloc(_Indexer):
    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        rows, columns = self._split(key)
        source: Any = self._source
        count = len(source._labels.values)
        if isinstance(columns, slice):
            source = source if columns == _ALL else source._take_columns(range(count)[columns])
        elif is_scalar(columns):
            source = source._series_at(_position(columns, count))
        else:
            source = source._take_columns(_positions(columns, count).tolist())
        return (
            _row_at(source, _position(rows, len(source)))
            if _is_one(rows)
            else rows_at(source, rows)
        )


class loc(_Indexer):
    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        rows, columns = self._split(key)
        source: Any = self._source
        if _is_one(rows) and source._axis.width > 1:
            raise unsupported("choosing rows by label in a MultiIndex")
        if isinstance(columns, slice):
            if columns != _ALL:
                source = source.iloc[
                    :, source.columns.slice_indexer(columns.start, columns.stop, columns.step)
                ]
        elif isinstance(columns, str | tuple) or is_scalar(columns):
            source = source[columns]
        elif isinstance(columns, cl.Series | pd.Series):
            raise unsupported("loc[rows, Series]")
        elif len(columns) and all(type(item).__name__ == "bool" for item in columns):
            source = source.iloc[:, columns]
        else:
            source = source[columns]
        return rows_labelled(source, rows)
