"""`loc`, `iloc`, `at` and `iat`. Setting replaces the object's table, so no other changes."""

from __future__ import annotations

from typing import Any

from colonnade._base import Base
from colonnade._host import cell, is_scalar
from colonnade._lazy import pd
from colonnade._rows import row_at
from colonnade._selection import (
    ALL,
    Chosen,
    Rows,
    columns_at,
    columns_labelled,
    is_one,
    one_position,
    rows_at,
    rows_labelled,
    take_rows,
)
from colonnade._setting import with_blank_columns, with_blank_row, with_values


def _taken(source: Base, rows: Rows, used_levels: tuple[int, ...] = ()) -> Any:
    if isinstance(rows, int):
        return row_at(source, rows)
    result = take_rows(source, rows)
    return result._without_levels(used_levels) if used_levels else result


def _is_label(key: Any) -> bool:
    return is_one(key) or (isinstance(key, tuple) and all(map(is_one, key)))


class _Indexer:
    __slots__ = ("_source",)

    def __init__(self, source: Base) -> None:
        self._source: Any = source

    def _resolved(self, part: Any) -> Any:
        return ALL if part is ... else part(self._source) if callable(part) else part

    def _split(self, key: Any) -> tuple[Any, Any]:
        if not isinstance(key, tuple):
            return self._resolved(key), ALL
        if len(key) > self._source.ndim:
            raise pd.errors.IndexingError("Too many indexers")
        rows, columns, *_ = (*map(self._resolved, key), ALL, ALL)
        return rows, columns


class iloc(_Indexer):
    __slots__ = ()

    def __getitem__(self, key: Any) -> Any:
        source = self._source
        if type(key) is int:
            return row_at(source, one_position(key, len(source)))
        row_key, column_key = self._split(key)
        rows = rows_at(source, row_key)
        if not isinstance(column_key, slice) or column_key != ALL:
            columns = columns_at(source, column_key)
            if not isinstance(columns, int):
                source = source._take_columns(columns)
            elif isinstance(rows, int):
                return cell(source._data_at(columns), rows)
            else:
                source = source._series_at(columns)
        return _taken(source, rows)

    def __setitem__(self, key: Any, value: Any) -> None:
        source = self._source
        row_key, column_key = self._split(key)
        columns = columns_at(source, column_key)
        positions = [columns] if isinstance(columns, int) else columns
        rows = rows_at(source, row_key)
        source._become(with_values(source, rows, positions, value, by_label=False))


class loc(_Indexer):
    __slots__ = ()
    _row_keys: tuple[type, ...] = (int, str, slice)  # These need no splitting.

    def _locate(self, key: Any) -> tuple[Any, Any, Chosen | None]:
        """The two keys, and the rows if they have been found already.

        Under several levels a tuple is first tried as one row key, as in pandas.
        """
        source = self._source
        if isinstance(key, tuple) and source._axis.width > 1:
            if source.ndim == 1 or len(key) > 2:
                return key, ALL, None
            if all(map(is_one, key)) and not any(map(callable, key)):
                try:
                    return key, ALL, rows_labelled(source, key)
                except KeyError:
                    if not source._labels.find(key[-1]):
                        return key, ALL, None
        return *self._split(key), None

    def __getitem__(self, key: Any) -> Any:
        source = self._source
        if type(key) in self._row_keys:
            return _taken(source, *rows_labelled(source, key))
        row_key, column_key, chosen = self._locate(key)
        chosen = chosen or rows_labelled(source, row_key)
        if _is_label(column_key):
            source = source._labelled(column_key)
        elif not isinstance(column_key, slice) or column_key != ALL:
            source = source._take_columns(columns_labelled(source, column_key))
        return _taken(source, *chosen)

    def __setitem__(self, key: Any, value: Any) -> None:
        result = self._source
        row_key, column_key, chosen = self._locate(key)
        rows: Rows
        widen = False
        try:
            rows = (chosen or rows_labelled(result, row_key)).rows
        except KeyError:
            if not _is_label(row_key):
                raise
            rows, widen = len(result), True
            result = with_blank_row(result, row_key)
        if _is_label(column_key):
            column_key = [column_key]
        if isinstance(column_key, list) and not any(type(k).__name__ == "bool" for k in column_key):
            added = [label for label in column_key if not result._labels.find(label)]
            if added and not len(result) and not is_scalar(value) and isinstance(rows, slice):
                self._source[added[0] if len(column_key) == 1 else column_key] = value
                return
            result = with_blank_columns(result, added) if added else result
        positions = columns_labelled(result, column_key)
        self._source._become(with_values(result, rows, positions, value, widen=widen))


class at(loc):
    __slots__ = ()
    _row_keys = ()

    def _locate(self, key: Any) -> tuple[Any, Any, Chosen | None]:
        row_key, column_key = key if self._source.ndim == 2 else (key, ALL)
        if not _is_label(row_key) or not (column_key is ALL or _is_label(column_key)):
            raise ValueError("Invalid call for scalar access")
        return row_key, column_key, None

    def __getitem__(self, key: Any) -> Any:
        source = self._source
        numbers, labels = source._axis.range, source._labels
        if type(key) is tuple and numbers is not None and len(key) == source.ndim == 2:
            row, position = key[0], labels.positions.get(key[1])
            if type(row) is int and row in numbers and position is not None and labels.is_unique:
                return cell(source._table.column(position), numbers.index(row))
        return super().__getitem__(key)


class iat(iloc):
    __slots__ = ()

    def _split(self, key: Any) -> tuple[Any, Any]:
        parts = key if isinstance(key, tuple) else (key,)
        if len(parts) != self._source.ndim or not all(hasattr(part, "__index__") for part in parts):
            raise ValueError("iAt based indexing can only have integer indexers")
        return parts[0], parts[1] if len(parts) > 1 else ALL

    def __getitem__(self, key: Any) -> Any:
        source = self._source
        row, column = key if type(key) is tuple and len(key) == source.ndim == 2 else (key, 0)
        if type(row) is not int or type(column) is not int or (row is key and source.ndim == 2):
            return super().__getitem__(key)
        table = source._table
        position = range(source._axis.width, table.column_count)[column]
        return cell(
            table.column(position), row if 0 <= row < table.rows else range(table.rows)[row]
        )
