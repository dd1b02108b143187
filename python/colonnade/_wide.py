"""From long to wide: `unstack` and `pivot`.

Distinct keys number the result's rows and columns. Each source row then has a cell, and one gather
fills all the columns, which lie end to end.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from itertools import product
from typing import Any, NamedTuple

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import all_from_codes, codes_of
from colonnade._columns import alone, side_by_side, table_of, take
from colonnade._combine import labels_from_levels
from colonnade._construct import adopted
from colonnade._core import Column, Context, Expression, Scalar, Table
from colonnade._host import is_scalar
from colonnade._labels import NO_LABELS, Labels, RowAxis, as_list, numbered
from colonnade._lazy import np, pd
from colonnade._long import columns_as_series
from colonnade._unsupported import unsupported

_MOST_COLUMNS = 1_000_000  # CLN_MAX_COLUMNS


class Numbering(NamedTuple):
    codes: Column  # For each source row.
    keys: Table  # For each code.
    names: tuple[Hashable, ...]

    def sorted_by(self, ranks: Table) -> Numbering:
        """`ranks` has a row for each key. Missing values come first."""
        context = ranks.context
        moved = core.sorted_order(
            context, ranks, [(False, True)] * ranks.column_count, nan_is_null=True
        )
        codes = take(core.sorted_order(context, alone(moved)), self.codes)
        return Numbering(codes, core.gather(context, self.keys, moved), self.names)

    def as_index(self) -> Base:
        return Base._make(self.keys, RowAxis(self.names), NO_LABELS)


def number_keys(source: Base, levels: Sequence[int], order: str) -> Numbering:
    """`order` is "key", "first_seen", or "nulls_first" for the order of `pivot`."""
    context, index = source._table.context, source._index_columns()
    columns = [index[i] for i in levels]
    codes, keys = core.factorize(
        context,
        core.table_create(context, map(codes_of, columns)),
        order="key" if order == "nulls_first" else order,
        nan_is_null=True,
    )
    labels = core.table_create(context, all_from_codes(keys.columns, columns))
    numbering = Numbering(codes, labels, tuple(source._axis.names[i] for i in levels))
    return (
        numbering.sorted_by(keys) if order == "nulls_first" and any(keys.null_counts) else numbering
    )


def number_every_mix(source: Base, levels: Sequence[int], order: str) -> Numbering:
    """Numbers each mix of the levels' values, whether it occurs or not."""
    context, each = source._table.context, [number_keys(source, [i], order) for i in levels]
    sizes = [level.keys.rows for level in each]
    code: Any = 0
    tables = []
    for i, level in enumerate(each):
        code = Expression("add", Expression("multiply", code, sizes[i]), level.codes)
        run = core.grid_sequence(context, sizes[i], math.prod(sizes[i + 1 :]), 1, 0)
        rows = take(run, core.grid_sequence(context, math.prod(sizes[:i]), len(run), 0, 1))
        tables.append(core.gather(context, level.keys, rows))
    codes = core.evaluate_column(context, source._table, code)
    return Numbering(codes, side_by_side(*tables), tuple(level.names[0] for level in each))


def cell_numbers(source: Base, row: Any, column: Any, height: int) -> Column:
    """`row` and `column` are each a number, or a column of them."""
    start = Expression("multiply", Expression("cast", column, type="int64"), height)
    return core.evaluate_column(source._table.context, source._table, Expression("add", start, row))


def cell_sources(context: Context, cells: Column, height: int, width: int, values: int) -> Column:
    """The source row of each cell, or null."""
    if width * values > _MOST_COLUMNS:
        raise unsupported(f"a result of {width * values:,} columns")
    rows = core.grid_sequence(context, 1, len(cells), 0, 1)
    empty = core.column_from_scalar(context, Scalar(None, rows.type), height * width)
    return core.scatter(context, alone(empty), cells, alone(rows)).column(0)


def cut_into_columns(long: Table, height: int, width: int) -> Table:
    """All the pieces of the first column, then those of the second."""
    context, count = long.context, long.column_count
    if not width or not count:
        return table_of(context, [], height)
    parts = core.slice(context, long, [(i * height, (i + 1) * height) for i in range(width)])
    order = np.arange(width * count).reshape(width, count).T.ravel().tolist()
    return core.table_select(context, side_by_side(*parts), order)


def _are_plain(labels: Any) -> bool:
    return isinstance(labels.dtype, pd.StringDtype) or labels.dtype == np.int64


def labels_under(values: Labels | None, keys: Any) -> Labels:
    """Every one of a pandas index's labels under each of `values`."""
    if values is None:
        return Labels.infer(keys)
    if _are_plain(values.to_pandas()) and _are_plain(keys):  # Then the tuples tell their dtypes.
        return Labels(product(values.values, keys.tolist()), (*values.names, keys.name))
    heads = values.to_pandas()
    names = (*values.names, *keys.names)
    return labels_from_levels(
        [heads.repeat(len(keys)), keys[np.tile(np.arange(len(keys)), len(heads))]], names
    )


def _filled(long: Table, sources: Column, fill_value: Any) -> Table:
    """Fills the cells that no row supplied, and leaves the rows' own missing values."""
    labels = Labels(range(long.column_count))
    frame = cl.DataFrame._make(long, numbered(long.rows), labels)
    absent = core.is_null(long.context, sources)
    masks = frame._make(
        core.table_create(long.context, [absent] * long.column_count), frame._axis, labels
    )
    filled: Table = frame.mask(masks, fill_value)._table
    return filled


def unstack(source: Any, level: Any, fill_value: Any, order: str) -> Any:
    moved = [
        source._level_number(each)
        for each in (level if isinstance(level, list | tuple) else [level])
    ]
    kept = [i for i in range(len(source._axis.names)) if i not in moved]
    if len(source._axis.names) == 1:
        if source.ndim == 1:
            raise ValueError("index must be a MultiIndex to unstack")
        return columns_as_series(source)
    if not kept:
        raise unsupported("unstack of every level")
    context = source._table.context
    rows = number_keys(source, kept, order)
    columns = number_keys(source, moved, order if len(moved) == 1 else "first_seen")
    height, width, data = rows.keys.rows, columns.keys.rows, source._data_table()
    cells = cell_numbers(source, rows.codes, columns.codes, height)
    sources = cell_sources(context, cells, height, width, data.column_count)
    if len(sources) - sources.null_count < len(source):
        raise ValueError("Index contains duplicate entries, cannot reshape")
    long = core.gather(context, data, sources)
    if fill_value is not None and sources.null_count and data.column_count:
        long = _filled(long, sources, fill_value)
    labels = labels_under(
        source._labels if source.ndim == 2 else None, columns.as_index()._pandas_index()
    )
    return cl.DataFrame._beside_index(
        rows.as_index(), cut_into_columns(long, height, width), labels
    )


def pivot(data: Any, *, columns: Any, index: Any = None, values: Any = None) -> cl.DataFrame:
    frame, across = adopted(data), as_list(columns)
    keys = [*([] if index is None else as_list(index)), *across]
    indexed = frame.set_index(keys, append=index is None, drop=values is None)
    if values is not None:
        indexed = indexed[
            values if is_scalar(values) or isinstance(values, tuple) else list(values)
        ]
        if (
            indexed.ndim == 2
            and len({kind in ("float32", "float64") for kind in indexed._data_kinds()}) > 1
        ):
            indexed = _as_one_block(indexed)
    result: cl.DataFrame = unstack(indexed, list(range(-len(across), 0)), None, "nulls_first")
    return result


def _as_one_block(frame: cl.DataFrame) -> cl.DataFrame:
    """pandas passes several `values` through one array, where integers beside floats become so."""
    kinds = set(frame._data_kinds())
    are_numbers = all(kind.startswith(("int", "uint", "float")) for kind in kinds)
    return frame.astype(np.result_type(*kinds)) if are_numbers else frame
