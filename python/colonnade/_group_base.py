"""What a groupby is made of, and the shapes that its results take."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import colonnade as cl
from colonnade import _core as core
from colonnade._columns import side_by_side
from colonnade._core import Column, Table
from colonnade._dtypes import NUMBERS
from colonnade._grouping import Grouping
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._unsupported import Partial

if TYPE_CHECKING:
    from colonnade._frame import Frame


class GroupBase(Partial):
    """`_positions` are those of the source's columns that methods work on."""

    __slots__ = ("_grouping", "_positions", "_source", "_spreads")
    ndim: int

    def __init__(self, source: Frame, grouping: Grouping, positions: list[int]) -> None:
        self._source, self._grouping, self._positions = source, grouping, positions
        self._spreads = False  # Whether aggregates give every row its group's result.

    @property
    def obj(self) -> Any:
        return self._source

    @property
    def _grouper(self) -> list[cl.Series]:
        """The keys, for Dask, which groups other values by them."""
        grouping = self._grouping
        return [
            cl.Series._on_index_of(self._source, [key], Labels((name,)))
            for key, name in zip(grouping.keys, grouping.names, strict=True)
        ]

    def _chosen(self, numeric_only: bool) -> list[int]:
        if not numeric_only or self.ndim == 1:
            return self._positions
        kinds = self._source._data_kinds()
        return [i for i in self._positions if kinds[i] in NUMBERS]

    def _values(self, numeric_only: bool = False) -> Any:
        """The columns that methods work on, as a series or a frame."""
        source, positions = self._source, self._chosen(numeric_only)
        made = cl.Series if self.ndim == 1 else cl.DataFrame
        return made._make(source._selected(positions), source._axis, source._labels.take(positions))

    def _whole(self) -> Any:
        """What methods that choose rows choose from. It has the keys unless columns were named."""
        return self._values()

    def _row_series(self, values: Table, name: Hashable = None) -> cl.Series:
        return cl.Series._beside_index(self._source, values, Labels((name,)))

    def _frame_of(
        self, table: Table, labels: Labels, more_levels: tuple[Hashable, ...] = ()
    ) -> cl.DataFrame:
        """Takes the keys, then any further levels, then a column for each label."""
        names = (*self._grouping.names, *more_levels)
        result = cl.DataFrame._make(table, RowAxis(names), labels)
        if self._grouping.as_index:
            return result
        # A key whose label the results or a later key have is left out.
        fresh = [
            i
            for i, name in enumerate(names)
            if name is None or not (name in result or name in names[i + 1 :])
        ]
        if len(fresh) < len(names):
            kept = [*fresh, *range(len(names), table.column_count)]
            table = core.table_select(table.context, table, kept)
        titles = result._level_titles()
        values = (*[labels.padded(titles[i]) for i in fresh], *labels.values)
        return cl.DataFrame._make(table, numbered(table.rows), Labels(values, labels.names))

    def _series_of(
        self, table: Table, name: Hashable, title: Hashable, more_levels: tuple[Hashable, ...] = ()
    ) -> Any:
        """A series called `name` or, without `as_index`, a frame with the column `title`."""
        if not self._grouping.as_index:
            return self._frame_of(table, Labels((title,)), more_levels)
        axis = RowAxis((*self._grouping.names, *more_levels))
        return cl.Series._make(table, axis, Labels((name,)))

    def _under_keys(self, values: Frame, rows: Column) -> Any:
        """Some rows of an object on the source's index, with their keys as its first levels."""
        keys = self._grouping.keys_of(core.gather(rows.context, self._grouping.codes, rows))
        table = side_by_side(keys, values._gather_rows(rows)._table)
        axis = RowAxis((*self._grouping.names, *values._axis.names))
        return values._make(table, axis, values._labels)
