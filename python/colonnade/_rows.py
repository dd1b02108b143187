"""One row of a frame, as a series."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import made_alike
from colonnade._columns import chain, take
from colonnade._core import Column, Table
from colonnade._download import download_column
from colonnade._dtypes import FLOATS, INTEGERS, common_type, value_type
from colonnade._host import cell, upload_flat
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
    if _share_a_type(data, groups):
        index = index_of_labels(data.context, source._labels)
        return cl.Series._on_index_of(index, [_across(_only(data, row), groups)], Labels((name,)))
    if data.column_count <= _FEW_COLUMNS:
        values = np.fromiter([cell(column, row) for column in data.columns], object)
    else:
        values = _as_objects(_only(data, row), groups)
    return cl._summaries.on_host(
        pd.Series(values, source._labels.to_pandas(), object, name, copy=False)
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


def _share_a_type(data: Table, groups: list[list[int]]) -> bool:
    if len(groups) < 2:
        return bool(groups)
    types = [value_type(data.column(group[0])) for group in groups]
    kinds = {of.kind for of in types} - {"null"}
    if len(kinds) > 1:
        return kinds <= INTEGERS | FLOATS
    try:
        common_type(types, "a row")
    except NotImplementedError:
        return False
    return True


def _across(cells: Table, groups: list[list[int]]) -> Column:
    context = cells.context
    if "dictionary" in cells.kinds:
        return chain(made_alike(cells.columns, "a row"))
    if len(groups) == 1:
        return core.stack_columns(context, cells)
    stacks = [core.stack_columns(context, core.table_select(context, cells, g)) for g in groups]
    values, places = chain(made_alike(stacks, "a row")), np.concatenate(groups)
    return take(values, upload_flat(context, places.argsort()))
