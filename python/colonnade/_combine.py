"""`concat`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._align import align_all
from colonnade._base import Base
from colonnade._categories import made_alike
from colonnade._columns import owners, side_by_side
from colonnade._construct import adopted
from colonnade._core import Column, Table
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._lazy import pd
from colonnade._stacking import in_one_layout
from colonnade._unsupported import is_column_axis, refuse_others, unsupported
from colonnade.index import index_of_labels


def concat(
    objs: Iterable[Any],
    *,
    axis: Any = 0,
    join: str = "outer",
    ignore_index: bool = False,
    keys: Iterable[Hashable] | None = None,
    names: Sequence[Hashable] | None = None,
    verify_integrity: bool = False,
    sort: bool = False,
    union_categories: bool = False,
    **others: Any,
) -> Any:
    """Frames or series end to end, or side by side on their joined index."""
    refuse_others("concat", others)
    if join not in ("outer", "inner"):
        raise ValueError("Only can inner (intersect) or outer (union) join the other axis")
    if ignore_index and keys is not None:
        raise ValueError("Cannot set ignore_index=True and specify keys. Either should be used.")
    parts, titles = _parts_and_keys(objs, keys)
    titles = None if ignore_index else titles
    if is_column_axis(axis):
        parts = align_all(parts, join, sort)
        labels = _labels_in_a_row(parts, ignore_index, titles, names)
        data = side_by_side(*(part._data_table() for part in parts))
        result = cl.DataFrame._beside_index(parts[0], data, labels)
    else:
        if len({part.ndim for part in parts}) > 1:
            parts = [part._as_frame() for part in parts]
        result = _end_to_end(parts, join, sort, union_categories, ignore_index)
        if titles is not None:
            result = _under_keys(result, titles, [len(part) for part in parts], names)
    if (
        verify_integrity
        and not (result.columns if is_column_axis(axis) else result.index).is_unique
    ):
        raise ValueError("Indexes have overlapping values")
    return result


def _parts_and_keys(objs: Any, keys: Any) -> tuple[list[Any], Labels | None]:
    if isinstance(objs, Base | str):
        raise TypeError(
            f"first argument must be an iterable of frames or series, not a {type(objs).__name__}"
        )
    if isinstance(objs, Mapping):
        keys = list(objs if keys is None else keys)
        objs = [objs[key] for key in keys]
    given = list(objs)
    present = [i for i, part in enumerate(given) if part is not None]
    parts = [adopted(given[i]) for i in present]
    if not parts:
        raise ValueError("All objects passed were None" if given else "No objects to concatenate")
    for part in parts:
        if not isinstance(part, cl.DataFrame | cl.Series):
            raise TypeError(f"cannot concatenate object of type {type(part)}")
    if keys is None:
        return parts, None
    titles = Labels.infer(keys)
    if len(titles.values) != len(given):
        raise ValueError(
            f"The length of the keys ({len(titles.values)}) must match "
            f"the length of the objects to concatenate ({len(given)})"
        )
    return parts, titles.take(present)


def _shared(values: Iterable[Hashable]) -> Hashable:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def _shared_names(each: list[tuple[Hashable, ...]]) -> tuple[Hashable, ...]:
    if len({len(names) for names in each}) > 1:
        raise unsupported("concat of objects with different numbers of levels")
    return tuple(map(_shared, zip(*each, strict=True)))


def _level_names(titles: Labels, inner: tuple[Hashable, ...], names: Any) -> tuple[Hashable, ...]:
    outer = titles.names if names is None else tuple(names)
    if len(outer) not in (len(titles.names), len(titles.names) + len(inner)):
        raise ValueError("Length of names must match number of levels in MultiIndex.")
    return outer + inner if len(outer) == len(titles.names) else outer


def _labels_in_a_row(
    parts: list[Any], ignore_index: bool, titles: Labels | None, names: Any
) -> Labels:
    if ignore_index:
        return Labels.infer(range(sum(len(part._labels.values) for part in parts)))
    if titles is not None and all(part.ndim == 1 for part in parts):
        return Labels(titles.values, _level_names(titles, (), names))
    unnamed = iter(range(len(parts)))
    each = [
        part._labels
        if part.ndim == 2
        else Labels.infer([next(unnamed) if part.name is None else part.name])
        for part in parts
    ]
    inner = _shared_names([labels.names for labels in each])
    if titles is None:
        return Labels(chain.from_iterable(labels.values for labels in each), inner)
    tails = [labels.to_pandas() for labels in each]
    heads = titles.to_pandas().repeat(list(map(len, tails)))
    return labels_from_levels(
        [heads, tails[0].append(tails[1:])], _level_names(titles, inner, names)
    )


def labels_from_levels(indexes: list[Any], names: tuple[Hashable, ...]) -> Labels:
    """The levels of some pandas indexes side by side, each with its dtype."""
    levels = [index.get_level_values(i) for index in indexes for i in range(index.nlevels)]
    return Labels.infer(pd.MultiIndex.from_arrays(levels, names=names))


def _under_keys(result: Base, titles: Labels, lengths: list[int], names: Any) -> Any:
    context = result._table.context
    keys = index_of_labels(context, titles)._index_table()
    levels = core.gather(context, keys, owners(context, lengths))
    axis = RowAxis(_level_names(titles, result._axis.names, names))
    return result._make(side_by_side(levels, result._table), axis, result._labels)


def _joined_labels(parts: list[Any], join: str, sort: bool) -> Labels:
    each = [part._labels for part in parts]
    if parts[0].ndim == 1:
        return Labels([_shared(part.name for part in parts)])
    each = [labels for labels in each if labels.values or join == "inner"] or each
    values, names = each[0].values, _shared_names([labels.names for labels in each])
    if any(labels.values != values for labels in each):
        values = tuple(dict.fromkeys(label for labels in each for label in labels.values))
        if join == "inner":
            values = tuple(
                label for label in values if all(label in labels.positions for labels in each)
            )
    elif not sort and names == each[0].names:
        kept: Labels = each[0]
        return kept
    return Labels(sorted(values) if sort else values, names)


def _end_to_end(parts: list[Any], join: str, sort: bool, union: bool, ignore_index: bool) -> Any:
    context = parts[0]._table.context
    labels = _joined_labels(parts, join, sort)
    # As in pandas, `DataFrame()` has no say in the index.
    parts = [part for part in parts if len(part) or part._labels.values] or parts[:1]
    tables = [part._data_table() if ignore_index else part._indexed_table() for part in parts]
    names = () if ignore_index else _shared_names([part._axis.names for part in parts])
    in_order = parts[0].ndim == 1 or all(part._labels.values == labels.values for part in parts)
    if not (in_order and _plainly_alike(tables)):
        rows = [
            _cells(part, table, len(names), None if in_order else labels)
            for part, table in zip(parts, tables, strict=True)
        ]
        tables = _in_one_layout(rows, tables, len(names), union)
    table = core.concatenate(context, tables)
    return parts[0]._make(table, numbered(table.rows) if ignore_index else RowAxis(names), labels)


def _plainly_alike(tables: list[Table]) -> bool:
    types = tables[0].types
    return "dictionary" not in tables[0].kinds and all(table.types == types for table in tables[1:])


def _cells(part: Base, table: Table, width: int, labels: Labels | None) -> list[Column]:
    """A part's columns in the result's order, with the null type for those that it lacks."""
    columns = table.columns
    if labels is None:
        return columns
    part._labels.require_unique("concat of frames whose columns differ")
    blank = core.column_from_scalar(table.context, None, table.rows)
    places = map(part._labels.positions.get, labels.values)
    return [*columns[:width], *(blank if i is None else columns[width + i] for i in places)]


def _in_one_layout(
    rows: list[list[Column]], tables: list[Table], width: int, union: bool
) -> list[Table]:
    """Each part's cells in the types of the result. The first `width` are the index."""
    context = tables[0].context
    if not rows[0]:
        return [core.table_select(context, table, ()) for table in tables]
    if any(table.rows for table in tables):
        for row, table in zip(rows, tables, strict=True):
            if not table.rows:  # The type of an empty index does not count.
                row[:width] = [core.column_from_scalar(context, None, 0)] * width
    for position in range(len(rows[0]) if union else 0):
        having = [row for row in rows if row[position].kind != "null"]
        if having and all(row[position].kind == "dictionary" for row in having):
            unified = made_alike([row[position] for row in having], "concat", union)
            for row, column in zip(having, unified, strict=True):
                row[position] = column
    return in_one_layout(rows, "concat")
