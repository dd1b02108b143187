"""Ranks, of whole columns or within groups."""

from __future__ import annotations

from typing import Any, Self

from colonnade import _core as core
from colonnade._categories import codes_of
from colonnade._columns import alone, converted, owners, table_of, worth_stacking
from colonnade._core import Column, Table, Type
from colonnade._dtypes import NUMBERS
from colonnade._frame import Frame
from colonnade._unsupported import require_row_axis


def _comparable(column: Column) -> Column:
    """Categories without an order are ranked by their values."""
    return codes_of(column) if column.kind == "dictionary" and column.type.ordered else column


def _stacked_keys(stacked: Column, count: int, keys: Table | None) -> Table:
    """Groups that keep apart `count` columns, which lie end to end."""
    context = stacked.context
    repeated = [] if keys is None else core.concatenate(context, [keys] * count).columns
    return core.table_create(context, [owners(context, [len(stacked) // count] * count), *repeated])


def ranked(
    values: Table,
    keys: Table | None,
    method: str,
    ascending: bool,
    na_option: str,
    pct: bool,
    drop_null_keys: bool = False,
) -> list[Column]:
    """pandas' float64 ranks of each column, within each group of `keys`."""
    if na_option not in ("keep", "top", "bottom"):
        raise ValueError("na_option must be one of 'keep', 'top', or 'bottom'")
    context = values.context
    values = table_of(context, list(map(_comparable, values.columns)), values.rows)

    def rank(table: Table, groups: Table | None) -> list[Column]:
        ranks = core.rank(
            context,
            table,
            groups,
            method=method,
            descending=not ascending,
            nulls_first=na_option == "top",
            rank_nulls=na_option != "keep",
            fraction=pct,
            drop_null_keys=drop_null_keys,
            nan_is_null=True,
        )
        return [converted(column, Type("float64")) for column in ranks.columns]

    if not worth_stacking(values.column_count, values.rows):
        return rank(values, keys)
    results: dict[int, Column] = {}
    for positions in core.alike_columns(values):
        stacked = core.stack_columns(context, core.table_select(context, values, positions))
        (ranks,) = rank(alone(stacked), _stacked_keys(stacked, len(positions), keys))
        parts = core.unstack_column(context, ranks, len(positions))
        results.update(zip(positions, parts.columns, strict=True))
    return [results[i] for i in range(values.column_count)]


class Ranking(Frame):
    __slots__ = ()

    def rank(
        self,
        axis: Any = 0,
        method: str = "average",
        numeric_only: bool = False,
        na_option: str = "keep",
        ascending: bool = True,
        pct: bool = False,
    ) -> Self:
        require_row_axis("rank", axis)
        if numeric_only and self.ndim == 1 and self._data_kinds()[0] not in NUMBERS:
            raise TypeError("Series.rank does not allow numeric_only=True with non-numeric dtype.")
        source = self._numeric_part() if numeric_only else self
        values = source._data_table()
        return source._with_data(ranked(values, None, method, ascending, na_option, pct))
