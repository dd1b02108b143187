"""One row of a frame, as a series."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import made_alike
from colonnade._columns import chain
from colonnade._core import Column, Table, Type
from colonnade._download import download_column
from colonnade._dtypes import REALS, common_number, common_type, value_type
from colonnade._host import cast_all, cell
from colonnade._labels import Labels
from colonnade._lazy import np, pd
from colonnade.index import index_of_labels

_FEW_COLUMNS = 16  # Up to here, cells are fetched one by one.


def row_at(source: Base, row: int) -> Any:
    """A series' value, or a frame's row. No column holds mixed types, so such a row is pandas'."""
    if source.ndim == 1:
        return cell(source._data_at(0), row)
    data, name = source._data_table(), source._row_label(row)
    groups = core.alike_columns(data)
    across = _across(data, row, groups)
    if across is not None:
        index = index_of_labels(data.context, source._labels)
        return cl.Series._on_index_of(index, [across], Labels((name,)))
    if data.column_count <= _FEW_COLUMNS:
        values = np.fromiter([cell(column, row) for column in data.columns], object)
    else:
        values = _as_objects(_only(data, row), groups)
    return cl._summaries.on_host(
        pd.Series(values, source._labels.to_pandas(), values.dtype, name, copy=False)
    )


def _as_objects(cells: Table, groups: list[list[int]]) -> Any:
    context, values = cells.context, np.empty(cells.column_count, object)
    for group in groups:
        array = download_column(
            core.stack_columns(context, core.table_select(context, cells, group))
        )
        values[group] = np.fromiter(pd.array(array) if array.dtype.kind in "mM" else array, object)
    return values


def _only(table: Table, row: int) -> Table:
    return core.slice(table.context, table, ((row, row + 1),))[0]


def _across(data: Table, row: int, groups: list[list[int]]) -> Column | None:
    """None unless the cells have a type in common."""
    context, models = data.context, [data.column(group[0]) for group in groups]
    kinds = frozenset([model.kind for model in models])
    if len(groups) == 1 and "dictionary" not in kinds:
        return core.stack_columns(context, _only(data, row))
    if groups and kinds <= REALS:
        return core.stack_columns(context, cast_all(_only(data, row), common_number(kinds)))
    if not groups or not _share_a_type(list(map(value_type, models))):
        return None
    return chain(made_alike(_only(data, row).columns, "a row"))


def _share_a_type(types: list[Type]) -> bool:
    kinds = {of.kind for of in types} - {"null"}
    if len(kinds) > 1:
        return kinds <= REALS
    try:
        common_type(types, "a row")
    except NotImplementedError:
        return False
    return True
