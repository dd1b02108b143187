"""From wide to long: `melt`, `stack` and transposing."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import alone, nulls, side_by_side, table_of
from colonnade._combine import labels_from_levels
from colonnade._construct import adopted
from colonnade._core import Column, Table, Type
from colonnade._dtypes import REALS, common_number
from colonnade._host import cast_all
from colonnade._labels import NO_LABELS, Labels, RowAxis, as_list, numbered
from colonnade._stacking import (
    all_rows_repeated,
    each_row_repeated,
    end_to_end,
    in_one_layout,
    interleaved,
)
from colonnade._unsupported import only_defaults
from colonnade.index import as_index, index_of_labels


def _values(frame: Base, columns: list[Column], method: str) -> Column:
    if not columns:
        return nulls(frame._table.context, Type("float64"), 0)
    return end_to_end(columns, method)


def _label_table(frame: Base, labels: Labels) -> Table:
    return as_index(frame._table.context, labels.to_pandas())._index_table()


def _listed(keys: Any) -> list[Hashable]:
    return [] if keys is None else list(keys) if isinstance(keys, tuple) else as_list(keys)


def melt(
    frame: Any,
    id_vars: Any = None,
    value_vars: Any = None,
    var_name: Any = None,
    value_name: Hashable = "value",
    col_level: Any = None,
    ignore_index: bool = True,
) -> cl.DataFrame:
    only_defaults("melt", col_level=(col_level, None))
    frame = adopted(frame)
    labels = frame._labels
    if labels.find(value_name):
        raise ValueError(
            f"value_name ({value_name}) cannot match an element in the DataFrame columns."
        )
    ids = labels.find_all(_listed(id_vars))
    chosen = (
        range(len(labels.values)) if value_vars is None else labels.find_all(_listed(value_vars))
    )
    held = set(ids)
    melted = [i for i in dict.fromkeys(chosen) if i not in held]
    titles = _variable_titles(labels.names) if var_name is None else as_list(var_name)
    if len(titles) != len(labels.names):
        raise ValueError(
            f"var_name has {len(titles)} items, but the labels have {len(labels.names)} levels"
        )
    kept = frame._take_columns(ids)
    table = side_by_side(
        all_rows_repeated(
            kept._data_table() if ignore_index else kept._indexed_table(), len(melted)
        ),
        each_row_repeated(_label_table(frame, labels.take(melted)), len(frame)),
        alone(_values(frame, frame._take_columns(melted)._data(), "melt")),
    )
    axis = numbered(table.rows) if ignore_index else RowAxis(frame._axis.names)
    return cl.DataFrame._make(table, axis, Labels([*kept._labels.values, *titles, value_name]))


def _variable_titles(names: tuple[Hashable, ...]) -> list[Hashable]:
    if len(names) == 1:
        return ["variable" if names[0] is None else names[0]]
    if len(set(names)) == len(names):
        return list(names)
    return [f"variable_{i}" for i in range(len(names))]


def _distinct(labels: Labels, levels: list[int]) -> Labels:
    """The labels in those levels, in order of appearance."""
    index = labels.to_pandas()
    if len(levels) == 1:
        return Labels.infer(index.get_level_values(levels[0]).unique())
    chosen = labels_from_levels(
        [index.get_level_values(i) for i in levels], tuple(labels.names[i] for i in levels)
    )
    return Labels.infer(chosen.to_pandas().unique())


def stack(frame: Base, level: Any) -> Any:
    """Each row becomes one row for every label of the chosen levels, in order of appearance."""
    labels, context = frame._labels, frame._table.context
    model = Base._make(frame._table, RowAxis(labels.names), NO_LABELS)
    moved = [model._level_number(each) for each in _listed(level)]
    if len(set(moved)) < len(moved):
        raise ValueError(f"level should not contain duplicate values: {level}")
    kept = [i for i in range(len(labels.names)) if i not in moved]
    names = tuple(labels.names[i] for i in moved)
    if len(labels.names) == 1:
        stacked, result_labels = labels, Labels((None,))
        long = alone(_values(frame, frame._data(), "stack"))
    else:
        if not labels.is_unique:
            raise ValueError("Columns with duplicate values are not supported in stack")
        cells = {
            (tuple(label[i] for i in moved), tuple(label[i] for i in kept)): column
            for label, column in zip(labels.values, frame._data(), strict=True)
        }
        downs, acrosses = (list(dict.fromkeys(key[side] for key in cells)) for side in (0, 1))
        blank = core.column_from_scalar(context, None, len(frame))
        grid = [[cells.get((down, across), blank) for across in acrosses] for down in downs]
        long = core.concatenate(context, in_one_layout(grid, "stack"))
        stacked = _distinct(labels, moved)
        result_labels = _distinct(labels, kept) if kept else Labels((None,))
    count = len(stacked.values)
    table = side_by_side(
        each_row_repeated(frame._index_table(), count),
        all_rows_repeated(_label_table(frame, stacked), len(frame)),
        interleaved(long, max(count, 1)),
    )
    made = cl.DataFrame if kept else cl.Series
    return made._make(table, RowAxis(frame._axis.names + names), result_labels)


def columns_as_series(frame: cl.DataFrame) -> cl.Series:
    """What `unstack` gives for an index of one level."""
    labels = frame._labels
    table = side_by_side(
        each_row_repeated(_label_table(frame, labels), len(frame)),
        all_rows_repeated(frame._index_table(), len(labels.values)),
        alone(_values(frame, frame._data(), "unstack")),
    )
    return cl.Series._make(table, RowAxis(labels.names + frame._axis.names), Labels((None,)))


def transposed(frame: Base) -> cl.DataFrame:
    data = frame._data_table()
    context, count, kinds = data.context, data.column_count, frozenset(data.kinds)
    if count and kinds <= REALS:
        values = core.stack_columns(context, cast_all(data, common_number(kinds)))
    else:
        values = _values(frame, data.columns, "transpose")
    long = interleaved(alone(values), max(count, 1)).column(0)
    table = (
        core.unstack_column(context, long, data.rows) if data.rows else table_of(context, [], count)
    )
    index = index_of_labels(context, frame._labels)
    return cl.DataFrame._beside_index(index, table, Labels.infer(frame._pandas_index()))
