"""`concat` and `merge`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import made_alike
from colonnade._columns import table_of, take
from colonnade._construct import adopted
from colonnade._core import Column, Scalar, Table
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._unsupported import is_column_axis, refuse_others, unsupported


def concat(
    objs: Iterable[Any],
    *,
    axis: Any = 0,
    join: str = "outer",
    ignore_index: bool = False,
    sort: bool = False,
    union_categories: bool = False,
    **others: Any,
) -> Any:
    """Frames or series end to end, or side by side if their indexes are equal."""
    refuse_others("concat", others)
    if isinstance(objs, Mapping):
        raise unsupported("concat(objs=dict)")
    if isinstance(objs, Base | str):
        raise TypeError(
            f"first argument must be an iterable of frames or series, not a {type(objs).__name__}"
        )
    if join not in ("outer", "inner"):
        raise ValueError("Only can inner (intersect) or outer (union) join the other axis")
    parts = [adopted(part) for part in objs if part is not None]
    if not parts:
        raise ValueError("No objects to concatenate")
    for part in parts:
        if not isinstance(part, cl.DataFrame | cl.Series):
            raise TypeError(f"cannot concatenate object of type {type(part)}")
    if is_column_axis(axis):
        if sort:
            raise unsupported("concat(axis=1, sort=True)")
        return _side_by_side(parts, ignore_index)
    if len({part.ndim for part in parts}) > 1:
        raise unsupported("concat(objs=both frames and series, axis=0)")
    if ignore_index:
        parts = [part._without_index() for part in parts]
    return _end_to_end(parts, join, sort, union_categories, ignore_index)


def _shared(values: Iterable[Hashable]) -> Hashable:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def _shared_names(each: list[tuple[Hashable, ...]]) -> tuple[Hashable, ...]:
    if len({len(names) for names in each}) > 1:
        raise unsupported("concat of objects with different numbers of levels")
    return tuple(map(_shared, zip(*each, strict=True)))


def _side_by_side(parts: list[Any], ignore_index: bool) -> cl.DataFrame:
    first = parts[0]
    if not all(map(first._same_index, parts)):
        raise unsupported("concat(axis=1) of objects whose indexes differ")
    unnamed = iter(range(len(parts)))
    frames = [
        part if part.ndim == 2 else part.to_frame(next(unnamed) if part.name is None else part.name)
        for part in parts
    ]
    columns = [column for frame in frames for column in frame._data()]
    if ignore_index:
        labels = Labels(range(len(columns)))
    else:
        names = _shared_names([frame._labels.names for frame in frames])
        labels = Labels([label for frame in frames for label in frame._labels.values], names)
    result = cl.DataFrame._on_index_of(first, columns, labels)
    names = _shared_names([part._axis.names for part in parts])
    return result if names == first._axis.names else result.rename_axis(list(names))


def _joined_labels(parts: list[Any], join: str, sort: bool) -> Labels:
    each = [part._labels for part in parts]
    if parts[0].ndim == 1:
        return Labels([_shared(part.name for part in parts)])
    values = each[0].values
    if any(labels.values != values for labels in each):
        values = tuple(dict.fromkeys(label for labels in each for label in labels.values))
        if join == "inner":
            values = tuple(
                label for label in values if all(label in labels.positions for labels in each)
            )
    return Labels(
        sorted(values) if sort else values, _shared_names([labels.names for labels in each])
    )


def _end_to_end(parts: list[Any], join: str, sort: bool, union: bool, ignore_index: bool) -> Any:
    context = parts[0]._table.context
    labels = _joined_labels(parts, join, sort)
    tables = [part._table if ignore_index else part._indexed_table() for part in parts]
    names = _shared_names([part._axis.names for part in parts])
    width = 0 if ignore_index else len(names)
    in_order = parts[0].ndim == 1 or all(part._labels.values == labels.values for part in parts)
    if not (in_order and _plainly_alike(tables)):
        rows = [
            _cells(part, table, width, None if in_order else labels)
            for part, table in zip(parts, tables, strict=True)
        ]
        lengths = [len(part) for part in parts]
        stacks = [_pieces(stack, lengths, union) for stack in zip(*rows, strict=True)]
        tables = [
            table_of(context, [stack[i] for stack in stacks], length)
            for i, length in enumerate(lengths)
        ]
    table = core.concatenate(context, tables)
    return parts[0]._make(table, numbered(table.rows) if ignore_index else RowAxis(names), labels)


def _plainly_alike(tables: list[Table]) -> bool:
    types = tables[0].types
    return "dictionary" not in tables[0].kinds and all(table.types == types for table in tables[1:])


def _cells(part: Base, table: Table, width: int, labels: Labels | None) -> Sequence[Column | None]:
    """A part's columns in the result's order, with None for those that it lacks."""
    columns = table.columns
    if labels is None:
        return columns
    part._labels.require_unique("concat of frames whose columns differ")
    places = map(part._labels.positions.get, labels.values)
    return [*columns[:width], *(None if i is None else columns[width + i] for i in places)]


def _pieces(stack: Sequence[Column | None], lengths: list[int], union: bool) -> list[Column]:
    """The pieces of one column, in one type, with missing values where a part lacks it."""
    given = made_alike([column for column in stack if column is not None], "concat", union)
    context = given[0].context
    pieces = iter(given)
    no_row = Scalar(None, "int32")
    return [
        take(given[0], core.column_from_scalar(context, no_row, length))
        if column is None
        else next(pieces)
        for column, length in zip(stack, lengths, strict=True)
    ]
