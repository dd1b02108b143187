"""What an index, a series and a frame are made of: one table, its row axis and its labels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

from colonnade import _core as core
from colonnade._columns import same_values, table_of
from colonnade._core import Column, Table
from colonnade._dtypes import NESTED
from colonnade._host import cell, download
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._lazy import pd
from colonnade._unsupported import Partial, unsupported


class Base(Partial):
    """The table holds the index's columns, if it has any, then one column for each label.

    All three parts are immutable and freely shared. Setting something replaces them.
    """

    __slots__ = ("_axis", "_labels", "_table")
    _table: Table
    _axis: RowAxis
    _labels: Labels

    @classmethod
    def _make(cls, table: Table, axis: RowAxis, labels: Labels) -> Self:
        made = object.__new__(cls)
        made._table, made._axis, made._labels = table, axis, labels
        return made

    @classmethod
    def _on_index_of(cls, source: Base, columns: list[Column], labels: Labels) -> Self:
        table, axis = source._table, source._axis
        if axis.width:
            columns = source._index_columns() + columns
        return cls._make(table_of(table.context, columns, table.rows), axis, labels)

    def _become(self, other: Base) -> None:
        self._table, self._axis, self._labels = other._table, other._axis, other._labels

    def __len__(self) -> int:
        return self._table.rows

    def __bool__(self) -> bool:
        raise ValueError(
            f"The truth value of a {type(self).__name__} is ambiguous. Use empty, any() or all()."
        )

    @property
    def empty(self) -> bool:
        return not self.size

    @property
    def size(self) -> int:
        return len(self) * len(self._labels.values)

    # Columns

    def _data(self) -> list[Column]:
        return self._table.columns[self._axis.width :]

    def _data_kinds(self) -> list[str]:
        return self._table.kinds[self._axis.width :]

    def _data_at(self, position: int) -> Column:
        return self._table.column(self._axis.width + position)

    def _with_data(self, columns: list[Column]) -> Self:
        return self._on_index_of(self, columns, self._labels)

    def _selected(self, positions: Sequence[int]) -> Table:
        """The index's columns and the chosen ones."""
        width = self._axis.width
        if width:
            positions = [*range(width), *[width + i for i in positions]]
        return core.table_select(self._table.context, self._table, positions)

    def _take_columns(self, positions: Sequence[int]) -> Self:
        return self._make(self._selected(positions), self._axis, self._labels.take(positions))

    def _without_columns(self, dropped: set[int]) -> Self:
        return self._take_columns([i for i in range(len(self._labels.values)) if i not in dropped])

    # The index

    def _index_columns(self) -> list[Column]:
        """One column for each level. A range is written out."""
        numbers = self._axis.range
        if numbers is None:
            return [self._table.column(i) for i in range(self._axis.width)]
        return [core.sequence(self._table.context, numbers.start, numbers.step, len(numbers))]

    def _indexed_table(self) -> Table:
        """The table, with the index written out."""
        if self._axis.width:
            return self._table
        return core.table_create(self._table.context, self._index_columns() + self._table.columns)

    def _reindexed(self, table: Table) -> Self:
        """Takes rows that were chosen from `_indexed_table`."""
        return self._make(table, RowAxis(self._axis.names), self._labels)

    def _without_index(self) -> Self:
        table = self._table
        if self._axis.width:
            table = core.table_select(
                table.context, table, range(self._axis.width, table.column_count)
            )
        return self._make(table, numbered(table.rows), self._labels)

    def _level_number(self, level: Any) -> int:
        names = self._axis.names
        if level in names:
            return names.index(level)
        if not isinstance(level, int):
            raise KeyError(f"Level {level} not found")
        if not -len(names) <= level < len(names):
            raise IndexError(f"Too many levels: Index has only {len(names)}, not {level + 1}")
        return level % len(names)

    def _row_label(self, row: int) -> Any:
        if self._axis.range is not None:
            return self._axis.range[row]
        parts = tuple(cell(column, row) for column in self._index_columns())
        return parts if len(parts) > 1 else parts[0]

    def _same_index(self, other: Base) -> bool:
        mine, theirs = self._axis, other._axis
        if mine is theirs:
            return True
        if mine.range is not None and theirs.range is not None:
            return mine.range == theirs.range
        return len(mine.names) == len(theirs.names) and all(
            map(same_values, self._index_columns(), other._index_columns())
        )

    def _aligned(self, series: Base) -> Column:
        """The column of a series that has this object's index."""
        if not self._same_index(series):
            raise unsupported("aligning objects whose indexes differ")
        return series._data_at(0)

    def _download(self) -> tuple[Any, list[Any]]:
        """A pandas index, and an array for each label."""
        arrays, axis = download(self._table), self._axis
        if axis.range is not None:
            index = pd.RangeIndex.from_range(axis.range, name=axis.names[0])
        elif axis.width == 1:
            index = pd.Index(arrays[0], name=axis.names[0], copy=False)
        elif not NESTED.isdisjoint(self._table.kinds[: axis.width]):
            raise unsupported("a pandas MultiIndex of lists or structs (use reset_index first)")
        else:
            index = pd.MultiIndex.from_arrays(arrays[: axis.width], names=axis.names)
        return index, arrays[axis.width :]

    # Rows

    def _slice_rows(self, rows: slice) -> Self:
        table, axis = self._table, self._axis
        chosen = range(table.rows)[rows]
        if len(chosen) <= 1 or chosen.step == 1:
            start = chosen.start if chosen else 0
            table = core.slice(table.context, table, ((start, start + len(chosen)),))[0]
        else:
            table = core.gather(
                table.context,
                table,
                core.sequence(table.context, chosen.start, chosen.step, len(chosen)),
            )
        numbers = None if axis.range is None else axis.range[rows]
        return self._make(table, RowAxis(axis.names, numbers), self._labels)

    def _filter_rows(self, mask: Column) -> Self:
        context = self._table.context
        if self._labels_are_positions():
            data = core.filter(context, self._table, mask)
            return self._labelled_by(core.true_rows(context, mask), data)
        return self._reindexed(core.filter(context, self._indexed_table(), mask))

    def _gather_rows(self, rows: Column, ignore_index: bool = False) -> Self:
        context = self._table.context
        if ignore_index:
            table = core.gather(context, self._without_index()._table, rows)
            return self._make(table, numbered(table.rows), self._labels)
        if self._labels_are_positions():
            return self._labelled_by(rows, core.gather(context, self._table, rows))
        return self._reindexed(core.gather(context, self._indexed_table(), rows))

    def _labels_are_positions(self) -> bool:
        """Then the numbers of chosen rows are their labels, and the range stays unwritten."""
        return self._axis.range == range(len(self))

    def _labelled_by(self, rows: Column, data: Table) -> Self:
        labels = rows if rows.kind == "int64" else core.cast(data.context, rows, "int64")
        return self._reindexed(core.table_create(data.context, [labels, *data.columns]))
