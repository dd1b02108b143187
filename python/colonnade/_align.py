"""Bringing objects onto one index and one set of labels, by pandas' rules."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, TypeVar

from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import alone, converted, take
from colonnade._core import Column, Scalar, Type
from colonnade._dtypes import TIMES
from colonnade._host import upload
from colonnade._labels import NO_LABELS, Labels, RowAxis
from colonnade._lazy import pa
from colonnade._lookup import (
    chained,
    comparable,
    is_among,
    key_order,
    no_rows,
    pairs,
    positions_of,
    sortable,
    unique_labels,
    united,
)
from colonnade._unsupported import is_column_axis, unsupported
from colonnade.index import index_of_labels

Aligned = TypeVar("Aligned", bound=Base)
_JOINS = {"outer": "full", "inner": "inner", "left": "left", "right": "right"}


def align(
    left: Any, right: Any, join: str = "outer", axis: Any = None, absent: str = "null"
) -> tuple[Any, Any]:
    """Takes frames or series. A column that one side lacks is missing values of kind `absent`.

    Between a frame and a series, axis 1 sets the series' index against the frame's labels.
    """
    if join not in _JOINS:
        raise ValueError(f"do not recognize join method {join}")
    on_labels = axis is not None and is_column_axis(axis)
    if left.ndim != right.ndim and on_labels and left.ndim == 2:
        return _labels_with_index(left, right, join, absent)
    if left.ndim == 1 and on_labels:
        raise ValueError(f"No axis named {axis} for object type Series")
    if left.ndim > right.ndim and axis is None:
        raise ValueError("Must specify axis=0 or 1")
    if left.ndim == right.ndim == 2 and (on_labels or axis is None):
        left, right = _on_joined_labels(left, right, join, absent)
    if on_labels:
        return left, right
    if left._same_index(right):
        return left, right._rows_onto(None, left)
    index, left_rows, right_rows = _joined_rows(left, right, join)
    return left._rows_onto(left_rows, index), right._rows_onto(right_rows, index)


def align_all(parts: Sequence[Aligned], join: str = "outer", sort: bool = False) -> list[Aligned]:
    """The parts on the union ("outer") or intersection of their indexes, in order of appearance."""
    first = parts[0]
    if len({len(part._axis.names) for part in parts}) > 1:
        raise unsupported("aligning indexes with different numbers of levels")
    names = tuple(map(_shared, zip(*(part._axis.names for part in parts), strict=True)))
    context = first._table.context
    if all(map(first._same_index, parts)):
        index: Base = first._with_level_names(names)
        if sort and first._axis.range != range(len(first)):
            order = key_order(first._index_table())
            index = index._only_index()._gather_rows(order)
            return [part._rows_onto(order, index) for part in parts]
        return [part._rows_onto(None, index) for part in parts]
    each = [part._index_table() for part in parts]
    if join == "outer":
        keys = united(each, sort)
    else:
        keys = each[0]
        for other in each[1:]:
            keys = core.filter(context, keys, is_among(keys, other))
        keys = united([keys], sort)
    index = Base._make(keys, RowAxis(names), NO_LABELS)
    return [index._conformed(part) for part in parts]


def _shared(names: Sequence[Hashable]) -> Hashable:
    return names[0] if len(set(names)) == 1 else None


def _joined_rows(left: Base, right: Base, join: str) -> tuple[Base, Column | None, Column | None]:
    """The joined index, and each side's rows for it. None stands for all, in order."""
    names = left._axis.names
    if names != right._axis.names and max(len(names), len(right._axis.names)) > 1:
        return _joined_on_level(left, right, join)
    context = left._table.context
    mine, theirs = left._index_table(), right._index_table()
    sides = comparable(mine, theirs) if len(left) and len(right) else None
    if sides is not None:
        left_rows, right_rows = pairs(*sides, _JOINS[join])
    elif join == "inner":
        left_rows = right_rows = no_rows(context, 0)
    elif join == "left" or (join == "outer" and not len(right)):
        left_rows, right_rows = core.sequence(context, 0, 1, len(left)), no_rows(context, len(left))
    elif join == "right" or not len(left):
        left_rows = no_rows(context, len(right))
        right_rows = core.sequence(context, 0, 1, len(right))
    else:
        raise unsupported(f"aligning an index of {mine.kinds} with one of {theirs.kinds}")
    if join == "right":
        return right._only_index()._gather_rows(right_rows), left_rows, right_rows
    if join == "inner" and mine.types != theirs.types and sides is not None:
        keys = core.gather(context, chained([mine, theirs]), left_rows)
        return Base._make(keys, RowAxis(names), NO_LABELS), left_rows, right_rows
    if join != "outer":
        return left._only_index()._gather_rows(left_rows), left_rows, right_rows
    after_left = take(core.sequence(context, len(left), 1, len(right)), right_rows)
    rows = core.fill_null(context, converted(left_rows, Type("int64")), after_left)
    keys = core.gather(context, chained([mine, theirs]), rows)
    table = core.table_create(context, [*keys.columns, left_rows, right_rows])
    # pandas joins repeated times and categories as integers, of which a missing one is the least.
    nulls_first = any(keys.null_counts) and keys.kinds[0] in TIMES | {"dictionary"}
    nulls_first = nulls_first and not (unique_labels(left) and unique_labels(right))
    order = [(False, nulls_first)] * keys.column_count
    table = core.sort(context, table, sortable(keys), order, nan_is_null=True)
    *levels, left_rows, right_rows = table.columns
    axis = RowAxis(names if len(left) else right._axis.names)
    return Base._make(core.table_create(context, levels), axis, NO_LABELS), left_rows, right_rows


def _joined_on_level(
    left: Base, right: Base, join: str
) -> tuple[Base, Column | None, Column | None]:
    """A flat index is repeated along the level of the other that has its name."""
    flipped = len(left._axis.names) < len(right._axis.names)
    deep, flat = (right, left) if flipped else (left, right)
    if not (set(deep._axis.names) & set(flat._axis.names)) - {None}:
        raise ValueError("cannot join with no overlapping index names")
    if len(flat._axis.names) > 1:
        raise unsupported("aligning indexes of several levels whose names differ")
    level = deep._index_columns()[deep._level_number(flat._axis.names[0])]
    flat_rows = positions_of(flat._index_table(), alone(level))
    index, deep_rows = deep._only_index(), None
    if flat_rows.null_count and join in ("inner", "left" if flipped else "right"):
        context = level.context
        deep_rows = core.true_rows(
            context, core.logic(context, core.is_null(context, flat_rows), "not")
        )
        index, flat_rows = index._gather_rows(deep_rows), take(flat_rows, deep_rows)
    return (index, flat_rows, deep_rows) if flipped else (index, deep_rows, flat_rows)


def columns_onto(source: Aligned, places: Any, labels: Labels, absent: Any) -> Aligned:
    """The columns at `places`, a NumPy array or None for all. -1 gives the scalar `absent`."""
    if places is None:
        return source._make(source._table, source._axis, labels)
    table, count = source._table, len(source._labels.values)
    filler = alone(core.column_from_scalar(table.context, absent, table.rows))
    extended = core.table_of_spans(table.context, [(table, 0, table.column_count), (filler, 0, 1)])
    chosen = source._make(extended, source._axis, labels)._selected((places % (count + 1)).tolist())
    return source._make(chosen, source._axis, labels)


def _on_joined_labels(left: Base, right: Base, join: str, absent: str) -> tuple[Base, Base]:
    if left._labels.values == right._labels.values:
        return left, right
    joined, *places = left._labels.to_pandas().join(
        right._labels.to_pandas(), how=join, return_indexers=True
    )
    labels, missing = Labels.infer(joined), Scalar(None, absent)
    return (
        columns_onto(left, places[0], labels, missing),
        columns_onto(right, places[1], labels, missing),
    )


def _labels_with_index(frame: Base, series: Base, join: str, absent: str) -> tuple[Base, Base]:
    mine, theirs = frame._labels.to_pandas(), series._pandas_index()
    if mine.equals(theirs):
        return frame, series
    joined, places, rows = mine.join(theirs, how=join, return_indexers=True)
    labels, context = Labels.infer(joined), frame._table.context
    if rows is not None:
        rows = upload(context, pa.array(rows, mask=rows < 0))
    return (
        columns_onto(frame, places, labels, Scalar(None, absent)),
        series._rows_onto(rows, index_of_labels(context, labels)),
    )
