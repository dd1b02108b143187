"""Building series and frames from what their constructors take."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._align import align_all
from colonnade._base import Base
from colonnade._columns import positions_by, worth_stacking
from colonnade._context import get_context
from colonnade._core import Column, Context
from colonnade._host import (
    is_flat_array,
    is_scalar,
    repeated,
    to_arrow_array,
    upload,
    upload_matrix,
)
from colonnade._labels import Labels, numbered
from colonnade._lazy import np, pa, pd
from colonnade._unsupported import unsupported
from colonnade.index import Index, as_index


def adopted(value: Any) -> Any:
    """A pandas series or frame as ours. Anything else is returned as it is."""
    if isinstance(value, Base | list | Column) or is_scalar(value):
        return value
    return cl.from_pandas(value) if isinstance(value, pd.Series | pd.DataFrame) else value


def column_from(context: Context, value: Any) -> Column:
    """A sequence or an index as a column, with no alignment."""
    if isinstance(value, cl.DataFrame) or (isinstance(value, Index) and value.nlevels > 1):
        raise unsupported(f"a {type(value).__name__} as the values of one column")
    if isinstance(value, np.ndarray) and value.shape[1:] == (1,):
        value = value[:, 0]
    return value._index_columns()[0] if isinstance(value, Index) else upload(context, value)


def column_on(rows: Base, value: Any) -> Column:
    """A scalar, sequence or series as a column for the index of `rows`."""
    context = rows._table.context
    value = cl.Series(value) if isinstance(value, Mapping) else adopted(value)
    if isinstance(value, cl.Series):
        return rows._aligned(value)
    if isinstance(value, Column):
        column = value
    else:
        column = (
            repeated(context, value, len(rows)) if is_scalar(value) else column_from(context, value)
        )
    if len(column) != len(rows):
        raise ValueError(
            f"Length of values ({len(column)}) does not match length of index ({len(rows)})"
        )
    return column


def _united_index(series: list[cl.Series], sort: bool) -> Base:
    same = all(map(series[0]._same_index, series))
    return align_all([each._only_index() for each in series], sort=sort and not same)[0]


def _with_arrays_uploaded(context: Context, values: list[Any]) -> list[Any]:
    """Many short NumPy arrays of one dtype go up as one."""
    alike: dict[Any, list[int]] = {}
    for i, value in enumerate(values):
        if type(value) is np.ndarray and value.ndim == 1:
            alike.setdefault((value.dtype, len(value)), []).append(i)
    values = list(values)
    for (_, rows), group in alike.items():
        if worth_stacking(len(group), rows) and is_flat_array(values[group[0]]):
            stack = np.concatenate([values[i] for i in group]).reshape(-1, rows)
            for i, column in zip(group, upload_matrix(context, stack.T).columns, strict=True):
                values[i] = column
    return values


def _with_lists_uploaded(context: Context, values: list[Any]) -> list[Any]:
    """So do many short lists of one type, other than numbers, whose import checks nothing."""
    lists = [
        i
        for i, value in enumerate(values)
        if type(value) in (list, tuple) and value and not isinstance(value[0], int | float)
    ]
    if not lists or not worth_stacking(len(lists), len(values[lists[0]])):
        return values
    values, arrays = list(values), [to_arrow_array(values[i]) for i in lists]
    for group in positions_by((array.type, len(array)) for array in arrays):
        stack = upload(context, pa.chunked_array([arrays[i] for i in group]).combine_chunks())
        columns = core.unstack_column(context, stack, len(group)).columns
        for i, column in zip(group, columns, strict=True):
            values[lists[i]] = column
    return values


def assemble(values: Iterable[Any], labels: Labels, index: Any) -> cl.DataFrame:
    """A frame with a column for each value. Series and dicts give the default index."""
    values = list(values)
    has_dicts = any(type(value) is dict for value in values)
    values = [cl.Series(value) if type(value) is dict else adopted(value) for value in values]
    series = [value for value in values if isinstance(value, cl.Series)]
    context = series[0]._table.context if series else get_context()
    values = [
        value
        if isinstance(value, cl.Series | Column) or is_scalar(value)
        else column_from(context, value)
        for value in _with_lists_uploaded(context, _with_arrays_uploaded(context, values))
    ]
    rows: Base
    if index is not None:
        rows = as_index(context, index)
    elif series:
        rows = _united_index(series, sort=not has_dicts)
    else:
        lengths = {len(value) for value in values if isinstance(value, Column)}
        if len(lengths) > 1:
            raise ValueError("All arrays must be of the same length")
        if values and not lengths:
            raise ValueError("If using all scalar values, you must pass an index")
        rows = as_index(context, range(max(lengths, default=0)))
    count = len(rows)
    columns = [
        value if isinstance(value, Column) and len(value) == count else column_on(rows, value)
        for value in values
    ]
    return cl.DataFrame._on_index_of(rows, columns, labels)


def frame_from(data: Any, index: Any, columns: Any) -> cl.DataFrame:
    if not isinstance(data, dict):
        data = adopted(data)
        if isinstance(data, cl.Series | Index | pd.Index):
            named = data.name is not None
            data = {data.name if named else 0 if columns is None else next(iter(columns)): data}
        elif not isinstance(data, Base) and hasattr(data, "__arrow_c_stream__"):
            data = cl.from_arrow(data)
    if isinstance(data, cl.DataFrame):
        return (
            data
            if index is None and columns is None
            else data.reindex(index=index, columns=columns)
        )
    if data is None:
        data = {}
    elif is_scalar(data):
        if index is None or columns is None:
            raise ValueError("DataFrame constructor not properly called!")
        data = dict.fromkeys(columns, data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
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
        return _from_array(data[:, None] if data.ndim == 1 else data, index, columns)
    return _from_rows(list(data), index, columns)


def _from_array(data: Any, index: Any, columns: Any) -> cl.DataFrame:
    if data.ndim != 2:
        raise ValueError(f"Must pass 2-d input. shape={data.shape}")
    rows, count = data.shape
    if not is_flat_array(data) or not data.size:
        return _from_columns(list(data.T), rows, index, columns)
    table = upload_matrix(get_context(), data)
    frame = cl.DataFrame._make(table, numbered(rows), _labels_for(count, columns))
    return frame if index is None else frame.set_axis(index)


def _from_rows(rows: list[Any], index: Any, columns: Any) -> cl.DataFrame:
    if not rows:
        return frame_from({}, index, columns)
    types = set(map(type, rows))

    def all_are(kind: Any) -> bool:
        return all(issubclass(each, kind) for each in types)

    if all_are(cl.Series | pd.Series):
        if index is None and all(row.name is not None for row in rows):
            index = [row.name for row in rows]
        rows, types = [row.to_dict() for row in rows], {dict}
    if all_are(Mapping):
        labels = dict.fromkeys(chain.from_iterable(rows)) if columns is None else columns
        values = [[row.get(label) for row in rows] for label in labels]
        return _from_columns(values, len(rows), index, labels)
    if all(map(is_scalar, rows)):
        return _from_columns([rows], len(rows), index, columns)
    if not all_are(list | tuple | np.ndarray):
        raise unsupported("DataFrame(data=rows of different kinds)")
    columns = getattr(rows[0], "_fields", None) if columns is None else columns
    return _from_columns(list(zip_longest(*rows)), len(rows), index, columns)


def _labels_for(count: int, columns: Any) -> Labels:
    labels = Labels.infer(range(count) if columns is None else columns)
    if len(labels.values) != count:
        raise ValueError(f"{len(labels.values)} columns passed, passed data had {count} columns")
    return labels


def _from_columns(values: Sequence[Any], rows: int, index: Any, columns: Any) -> cl.DataFrame:
    return assemble(
        values, _labels_for(len(values), columns), range(rows) if index is None else index
    )
