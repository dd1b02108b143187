"""Building series and frames from what their constructors take."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import colonnade as cl
from colonnade._base import Base
from colonnade._context import get_context
from colonnade._core import Column, Context
from colonnade._host import is_scalar, repeated, upload
from colonnade._labels import Labels
from colonnade._lazy import np, pd
from colonnade._unsupported import unsupported
from colonnade.index import Index, as_index, index_of


def adopted(value: Any) -> Any:
    """A pandas series or frame as ours. Anything else is returned as it is."""
    if isinstance(value, Base | list) or is_scalar(value):
        return value
    return cl.from_pandas(value) if isinstance(value, pd.Series | pd.DataFrame) else value


def _unaligned(context: Context, value: Any) -> Column:
    if isinstance(value, cl.DataFrame) or (isinstance(value, Index) and value.nlevels > 1):
        raise unsupported(f"a {type(value).__name__} as the values of one column")
    return value._index_columns()[0] if isinstance(value, Index) else upload(context, value)


def column_on(rows: Base, value: Any) -> Column:
    """A scalar, sequence or series as a column for the index of `rows`."""
    context = rows._table.context
    value = adopted(value)
    if isinstance(value, cl.Series):
        return rows._aligned(value)
    if isinstance(value, Column):
        column = value
    else:
        column = (
            repeated(context, value, len(rows)) if is_scalar(value) else _unaligned(context, value)
        )
    if len(column) and not len(rows) and rows._labels.values:
        raise unsupported("adding rows to an empty frame by setting a column")
    if len(column) != len(rows):
        raise ValueError(
            f"Length of values ({len(column)}) does not match length of index ({len(rows)})"
        )
    return column


def assemble(values: Iterable[Any], labels: Labels, index: Any) -> cl.DataFrame:
    """A frame with a column for each value. The first series, if any, gives the default index."""
    values = [adopted(value) for value in values]
    series = next((value for value in values if isinstance(value, cl.Series)), None)
    context = get_context() if series is None else series._table.context
    values = [
        value
        if isinstance(value, cl.Series | Column) or is_scalar(value)
        else _unaligned(context, value)
        for value in values
    ]
    if index is not None:
        rows = as_index(context, index)
    elif series is not None:
        rows = index_of(series)
    else:
        lengths = {len(value) for value in values if isinstance(value, Column)}
        if len(lengths) > 1:
            raise ValueError("All arrays must be of the same length")
        if values and not lengths:
            raise ValueError("If using all scalar values, you must pass an index")
        rows = as_index(context, range(max(lengths, default=0)))
    return cl.DataFrame._on_index_of(rows, [column_on(rows, value) for value in values], labels)


def frame_from(data: Any, index: Any, columns: Any) -> cl.DataFrame:
    data = adopted(data)
    if isinstance(data, cl.Series):
        data = data.to_frame()
    elif not isinstance(data, Base) and hasattr(data, "__arrow_c_stream__"):
        data = cl.from_arrow(data)
    if isinstance(data, Base):
        if index is not None or columns is not None or not isinstance(data, cl.DataFrame):
            raise unsupported(f"DataFrame({type(data).__name__}) with index or columns")
        return data
    if data is None:
        data = {}
    elif is_scalar(data):
        if index is None or columns is None:
            raise ValueError("DataFrame constructor not properly called!")
        data = dict.fromkeys(columns, data)
    if isinstance(data, Mapping):
        labels = Labels.infer(data if columns is None else columns)
        if index is None and not any(label in data for label in labels.values):
            index = range(0)
        values = [data.get(label) for label in labels.values]
        return assemble(
            [np.empty(0) if type(each) is list and not each else each for each in values],
            labels,
            index,
        )
    if isinstance(data, np.ndarray):
        if data.dtype.names or data.ndim > 2:
            raise unsupported("DataFrame(data=a structured array, or one of three dimensions)")
        return _from_columns([data] if data.ndim == 1 else list(data.T), len(data), index, columns)
    return _from_rows(list(data), index, columns)


def _from_rows(rows: list[Any], index: Any, columns: Any) -> cl.DataFrame:
    if not rows:
        return frame_from({}, index, columns)
    if all(isinstance(row, Mapping) for row in rows):
        labels = dict.fromkeys(key for row in rows for key in row) if columns is None else columns
        values = [[row.get(label) for row in rows] for label in labels]
        return _from_columns(values, len(rows), index, labels)
    if all(map(is_scalar, rows)):
        return _from_columns([rows], len(rows), index, columns)
    if not all(
        isinstance(row, list | tuple | np.ndarray) and len(row) == len(rows[0]) for row in rows
    ):
        raise unsupported("DataFrame(data=rows of different lengths or kinds)")
    columns = getattr(rows[0], "_fields", None) if columns is None else columns
    return _from_columns(list(zip(*rows, strict=True)), len(rows), index, columns)


def _from_columns(values: Sequence[Any], rows: int, index: Any, columns: Any) -> cl.DataFrame:
    labels = Labels.infer(range(len(values)) if columns is None else columns)
    if len(labels.values) != len(values):
        raise ValueError(
            f"{len(labels.values)} columns passed, passed data had {len(values)} columns"
        )
    return assemble(values, labels, range(rows) if index is None else index)
