"""Putting values into chosen cells. Each function gives a new object."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeVar

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import codes_of, from_codes, same_categories
from colonnade._columns import (
    alone,
    converted,
    count_valid,
    decoded,
    exactly_as,
    side_by_side,
    take,
)
from colonnade._construct import adopted, column_from
from colonnade._core import Column, Expression, Table
from colonnade._dtypes import FLOATS, INTEGERS, TIMES, common_type, family
from colonnade._host import is_missing, is_scalar, like_dtypes, repeated, upload
from colonnade._label_search import as_label
from colonnade._labels import Labels, RowAxis
from colonnade._lazy import np
from colonnade._lookup import chained, no_rows, positions_of
from colonnade._selection import ALL, Rows, as_positions
from colonnade._unsupported import unsupported

Source = TypeVar("Source", bound=Base)


def _as_category(value: Column, target: Column) -> Column:
    if value.kind == "dictionary" and not same_categories(value, target):
        raise TypeError("Cannot set a Categorical with another, without identical categories")
    codes = positions_of(alone(target.child(0)), alone(value))
    if len(codes) - codes.null_count != count_valid(value):
        raise TypeError("Cannot setitem on a Categorical with a new category")
    return from_codes(converted(codes, codes_of(target).type), target)


def _exactly(value: Column, target: Column) -> Column | None:
    """The value in the target's type, if pandas holds that to lose nothing."""
    if family(value.type) != family(target.type) or "bool" in (value.kind, target.kind):
        return None
    return (converted if target.kind in FLOATS else exactly_as)(value, target.type)


def _fitted(value: Column, target: Column, widen: bool) -> Column:
    """The value in the type that the target will have: its own, unless it is free to widen."""
    if value.type == target.type and target.kind != "dictionary":
        return value
    if value.null_count == len(value) and (value.kind == "null" or target.kind != "null"):
        return take(target, no_rows(value.context, len(value)))
    if target.kind == "null":
        return value
    if target.kind == "dictionary":
        return _as_category(value, target)
    value = decoded(value)
    result = value if value.type == target.type else _exactly(value, target)
    if result is not None:
        return result
    # Where these integers have missing values, pandas has floats.
    if widen or (target.kind in INTEGERS and target.null_count and value.kind in FLOATS):
        return converted(value, common_type([target.type, value.type], "setting values"))
    raise TypeError(f"Invalid value of type {value.kind} for a column of {target.kind}")


def _plain(value: Any, target: Column) -> Any:
    if is_missing(value):
        return None
    try:
        return as_label(value, target) if target.kind in TIMES else value
    except KeyError:
        raise TypeError(f"Invalid value {value!r} for a column of {target.kind}") from None


def _one_row(targets: Table, cells: Any, widen: bool) -> list[Column]:
    """Takes one scalar for all the columns, or a list with one for each."""
    context = targets.context
    fitted: dict[int, Column] = {}
    for group in like_dtypes(targets):
        target = targets.column(group[0])
        own = [cells[i] for i in group] if isinstance(cells, list) else [cells]
        own = [_plain(value, target) for value in own]
        if len(own) == 1:
            fitted |= dict.fromkeys(group, _fitted(repeated(context, own[0], 1), target, widen))
            continue
        stack = _fitted(upload(context, own), target, widen)
        if stack.type == target.type:
            fitted.update(
                zip(group, core.unstack_column(context, stack, len(group)).columns, strict=True)
            )
        else:  # Only some of these need a wider type.
            for i, value in zip(group, own, strict=True):
                fitted[i] = _fitted(repeated(context, value, 1), target, widen)
    return [fitted[i] for i in range(len(fitted))]


def _columns_given(chosen: Base, value: Any, by_label: bool) -> list[Column]:
    """Values that differ from row to row, as a column for each of `chosen`'s labels."""
    context, labels = chosen._table.context, chosen._labels
    if isinstance(value, cl.DataFrame):
        if by_label:
            value = chosen._conformed(value.reindex(columns=labels.to_pandas()))
        columns: list[Column] = value._data()
    elif isinstance(value, cl.Series):
        columns = [chosen._aligned(value) if by_label else value._column] * len(labels.values)
    elif isinstance(value, np.ndarray) and value.ndim == 2:
        columns = cl.DataFrame(value)._data()
    elif _is_nested(value):
        columns = [upload(context, column) for column in zip(*value, strict=True)]
    else:
        columns = [column_from(context, value)]
    if len(columns) != len(labels.values) or any(len(c) not in (1, len(chosen)) for c in columns):
        raise ValueError("Must have equal len keys and value when setting with an iterable")
    return columns


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | tuple) and bool(value) and isinstance(value[0], list | tuple)


def _cells_given(labels: Labels, value: Any, one_row: bool, by_label: bool) -> list[Any] | None:
    """The value as a scalar for each label, if that is what it is."""
    if one_row and isinstance(value, Mapping):
        return [value.get(label) for label in labels.values]
    if hasattr(value, "iloc") and value.ndim == 1:
        if not one_row:
            return None
        return _cells_given(labels, value.to_dict() if by_label else value.tolist(), True, False)
    if getattr(value, "ndim", 1) != 1 or (
        not one_row and (len(labels.values) == 1 or _is_nested(value))
    ):
        return None
    cells = list(value)
    if len(cells) != len(labels.values):
        raise ValueError("Must have equal len keys and value when setting with an iterable")
    if not all(map(is_scalar, cells)):
        raise unsupported("setting a cell to a sequence")
    return cells


def with_values(
    source: Source,
    rows: Rows,
    positions: Sequence[int],
    value: Any,
    by_label: bool = True,
    widen: bool = False,
) -> Source:
    """With `by_label`, a series or frame is aligned first."""
    if not positions:
        return source
    context, width = source._table.context, source._axis.width
    targets = core.table_select(context, source._table, [width + i for i in positions])
    labels = source._labels.take(positions)
    cells = (
        value if is_scalar(value) else _cells_given(labels, value, isinstance(rows, int), by_label)
    )
    if cells is value or cells is not None:
        values = _one_row(targets, cells, widen)
    else:
        rows = rows if isinstance(rows, slice) else as_positions(source, rows)
        index, value = source._only_index(), adopted(value)
        if not isinstance(rows, slice) or rows != ALL:
            places = as_positions(source, rows)
            index = index._gather_rows(places)
            if by_label and hasattr(value, "iloc") and source._same_index(value):
                value = value._rows_onto(places, index)  # No label then needs looking up.
        given = _columns_given(Base._make(index._table, index._axis, labels), value, by_label)
        values = [_fitted(*pair, widen) for pair in zip(given, targets.columns, strict=True)]
    table = core.table_create(context, values)
    if table.types != targets.types:
        widened = map(_widened, targets.columns, values)
        targets = core.table_create(context, widened)
    run = _as_run(rows, len(source))
    if isinstance(rows, Column) and rows.kind == "bool":
        choice = Expression("if_else", rows, Expression("column", column=1), Expression("column"))
        result = core.evaluate_each(context, (targets, table), [([*range(len(values))], choice)])
    elif run and len(run) == table.rows:
        head, tail = core.slice(context, targets, [(0, run.start), (run.stop, len(source))])
        result = core.concatenate(context, (head, table, tail))
    else:
        result = core.scatter(context, targets, as_positions(source, rows), table)
    return _with_columns(source, positions, result)


def _as_run(rows: Rows, count: int) -> range | None:
    """The rows, if they are known to be neighbours."""
    if isinstance(rows, Column):
        return None
    chosen = range(rows, rows + 1) if isinstance(rows, int) else range(count)[rows]
    return chosen if chosen.step == 1 else None


def _widened(target: Column, value: Column) -> Column:
    if target.kind == "null":
        return take(value, no_rows(value.context, len(target)))
    return converted(target, value.type)


def _with_columns(source: Source, positions: Sequence[int], columns: Table) -> Source:
    if len(positions) == 1:
        return source._spliced(positions[0], positions[0] + 1, columns, source._labels)
    table, width = source._table, source._axis.width
    order = list(range(table.column_count))
    for new, position in enumerate(positions, len(order)):
        order[width + position] = new
    table = core.table_select(table.context, side_by_side(table, columns), order)
    return source._make(table, source._axis, source._labels)


def with_blank_row(source: Source, label: Hashable) -> Source:
    """One more row, in which every value is missing."""
    context, axis, data = source._table.context, source._axis, source._data_table()
    data = core.concatenate(context, (data, core.gather(context, data, no_rows(context, 1))))
    numbers = axis.range
    if (
        numbers is not None
        and type(label) is int
        and label == numbers.start + len(numbers) * numbers.step
    ):
        longer = range(numbers.start, label + numbers.step, numbers.step)
        return source._make(data, RowAxis(axis.names, longer), source._labels)
    keys = source._index_table()
    parts = label if isinstance(label, tuple) else (label,)
    if len(parts) != keys.column_count:
        raise unsupported("adding a row whose label lacks some levels")
    added = [repeated(context, _plain(*pair), 1) for pair in zip(parts, keys.columns, strict=True)]
    keys = chained([keys, core.table_create(context, added)])
    return source._make(side_by_side(keys, data), RowAxis(axis.names), source._labels)


def with_blank_columns(source: Source, added: list[Hashable]) -> Source:
    """These have no type until a value is put in."""
    context, labels = source._table.context, source._labels
    blank = core.column_from_scalar(context, None, len(source))
    end = len(labels.values)
    labels = Labels((*labels.values, *map(labels.padded, added)), labels.names)
    return source._spliced(end, end, core.table_create(context, [blank] * len(added)), labels)
