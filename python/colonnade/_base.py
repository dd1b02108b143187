"""What an index, a series and a frame are made of: one table, its row axis and its labels."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, Self, TypeVar

from colonnade import _core as core
from colonnade._columns import alone, same_values, side_by_side, table_of, take
from colonnade._core import Column, Table
from colonnade._download import download, download_column
from colonnade._dtypes import NUMBERS
from colonnade._host import cell
from colonnade._labels import NO_LABELS, Labels, RowAxis, numbered
from colonnade._lazy import pd
from colonnade._lookup import positions_of
from colonnade._pickling import restored, to_stream
from colonnade._unsupported import Partial, is_column_axis, unsupported

Conformed = TypeVar("Conformed", bound="Base")


class Base(Partial):
    """The table holds the index's columns, if it has any, then one column for each label.

    All three parts are immutable and freely shared. Setting something replaces them.
    """

    __slots__ = ("__weakref__", "_axis", "_labels", "_table")
    _table: Table
    _axis: RowAxis
    _labels: Labels

    @classmethod
    def _make(cls, table: Table, axis: RowAxis, labels: Labels) -> Self:
        made = object.__new__(cls)
        _set_table(made, table)
        _set_axis(made, axis)
        _set_labels(made, labels)
        return made

    @classmethod
    def _on_index_of(cls, source: Base, columns: list[Column], labels: Labels) -> Self:
        table, axis = source._table, source._axis
        if axis.width:
            columns = source._index_columns() + columns
        return cls._make(table_of(table.context, columns, table.rows), axis, labels)

    @classmethod
    def _beside_index(cls, source: Base, data: Table, labels: Labels) -> Self:
        """`_on_index_of` for a table of columns."""
        width = source._axis.width
        if width:
            spans = (source._table, 0, width), (data, 0, data.column_count)
            data = core.table_of_spans(data.context, spans)
        return cls._make(data, source._axis, labels)

    def _become(self, other: Base) -> None:
        _set_table(self, other._table)
        _set_axis(self, other._axis)
        _set_labels(self, other._labels)

    def __reduce__(self) -> tuple[Any, ...]:
        return restored, (type(self), to_stream(self._table), len(self), self._axis, self._labels)

    def _copy(self, memo: Any = None) -> Self:
        return self._make(self._table, self._axis, self._labels)

    __copy__ = __deepcopy__ = _copy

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

    def _data_table(self) -> Table:
        table, width = self._table, self._axis.width
        if not width:
            return table
        return core.table_of_spans(table.context, ((table, width, table.column_count),))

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

    def _spliced(self, begin: int, end: int, columns: Table | None, labels: Labels) -> Self:
        """With `columns` in place of those from `begin` to `end`."""
        table, width = self._table, self._axis.width
        spans = [(table, 0, width + begin), (table, width + end, table.column_count)]
        if columns is not None:
            spans.insert(1, (columns, 0, columns.column_count))
        return self._make(core.table_of_spans(table.context, spans), self._axis, labels)

    def _numeric_part(self) -> Self:
        return self._take_columns(
            [i for i, kind in enumerate(self._data_kinds()) if kind in NUMBERS]
        )

    def _without_columns(self, dropped: set[int]) -> Self:
        values = self._labels.values
        if len(dropped) != 1 or self._labels.has_own_dtype:
            return self._take_columns([i for i in range(len(values)) if i not in dropped])
        (i,) = dropped
        return self._spliced(
            i, i + 1, None, Labels(values[:i] + values[i + 1 :], self._labels.names)
        )

    def _is_label_axis(self, axis: Any) -> bool:
        if is_column_axis(axis) and self.ndim == 1:
            raise ValueError(f"No axis named {axis} for object type Series")
        return is_column_axis(axis)

    # The index

    def _index_columns(self) -> list[Column]:
        """One column for each level. A range is written out."""
        numbers = self._axis.range
        if numbers is None:
            return [self._table.column(i) for i in range(self._axis.width)]
        return [core.sequence(self._table.context, numbers.start, numbers.step, len(numbers))]

    def _index_table(self) -> Table:
        if self._axis.width:
            return core.table_of_spans(self._table.context, ((self._table, 0, self._axis.width),))
        return core.table_create(self._table.context, self._index_columns())

    def _indexed_table(self) -> Table:
        """The table, with the index written out."""
        return self._table if self._axis.width else side_by_side(self._index_table(), self._table)

    def _only_index(self) -> Base:
        return Base._make(self._selected(()), self._axis, NO_LABELS)

    def _with_level_names(self, names: tuple[Hashable, ...]) -> Self:
        axis = self._axis if names == self._axis.names else self._axis.named(names)
        return self._make(self._table, axis, self._labels)

    def _reindexed(self, table: Table) -> Self:
        """Takes rows that were chosen from `_indexed_table`."""
        return self._make(table, RowAxis(self._axis.names), self._labels)

    def _without_index(self) -> Self:
        return self._make(self._data_table(), numbered(len(self)), self._labels)

    def _level_number(self, level: Any) -> int:
        names = self._axis.names
        if level in names:
            return names.index(level)
        if not isinstance(level, int):
            raise KeyError(f"Level {level} not found")
        if not -len(names) <= level < len(names):
            raise IndexError(f"Too many levels: Index has only {len(names)}, not {level + 1}")
        return level % len(names)

    def _level_numbers(self, levels: Any) -> list[int]:
        several = isinstance(levels, list | tuple) and levels not in self._axis.names
        return [self._level_number(level) for level in (levels if several else [levels])]

    def _with_levels(self, numbers: Sequence[int]) -> Self:
        table, axis = self._table, self._axis
        if list(numbers) == list(range(len(axis.names))):
            return self._make(table, axis, self._labels)
        spans = [(table, i, i + 1) for i in numbers] + [(table, axis.width, table.column_count)]
        axis = RowAxis(tuple(axis.names[i] for i in numbers))
        return self._make(core.table_of_spans(table.context, spans), axis, self._labels)

    def _without_levels(self, numbers: Sequence[int]) -> Self:
        kept = [i for i in range(len(self._axis.names)) if i not in numbers]
        if not kept:
            raise ValueError("Cannot remove every level of an index: at least one must be left")
        return self._with_levels(kept)

    def _swapping_levels(self, i: Any, j: Any) -> Self:
        numbers = list(range(len(self._axis.names)))
        i, j = self._level_number(i), self._level_number(j)
        numbers[i], numbers[j] = j, i
        return self._with_levels(numbers)

    def _row_label(self, row: int) -> Any:
        if self._axis.range is not None:
            return self._axis.range[row]
        if self._axis.width == 1:
            return cell(self._table.column(0), row)
        return tuple(cell(column, row) for column in self._index_columns())

    def _same_index(self, other: Base) -> bool:
        mine, theirs = self._axis, other._axis
        if mine is theirs:
            return True
        if len(self) != len(other):
            return False
        if mine.range is not None and theirs.range is not None:
            return mine.range == theirs.range
        return len(mine.names) == len(theirs.names) and all(
            map(same_values, self._index_columns(), other._index_columns())
        )

    def _rows_onto(self, rows: Column | None, index: Base) -> Self:
        """The chosen rows, or all for None, with another's index."""
        data = self._data_table()
        if rows is not None:
            data = core.gather(data.context, data, rows)
        return self._beside_index(index, data, self._labels)

    def _rows_for(self, other: Base) -> Column | None:
        """The row of `other` for each of this index's labels. None if the indexes are equal."""
        if self._same_index(other):
            return None
        if len(self._axis.names) != len(other._axis.names) and len(self) and len(other):
            raise unsupported("aligning indexes with different numbers of levels")
        return positions_of(other._index_table(), self._index_table())

    def _conformed(self, other: Conformed) -> Conformed:
        """`other` on this object's index, with missing values for the labels that it lacks."""
        return other._rows_onto(self._rows_for(other), self)

    def _aligned(self, series: Base) -> Column:
        """A series' values for this object's index."""
        rows, column = self._rows_for(series), series._data_at(0)
        return column if rows is None else take(column, rows)

    def _align(self, other: Any, join: str = "outer", axis: Any = None) -> tuple[Any, Any]:
        from colonnade._align import align

        return align(self, other, join, axis)

    def _pandas_index(self) -> Any:
        axis = self._axis
        if axis.range is not None:
            return pd.RangeIndex.from_range(axis.range, name=axis.names[0])
        if axis.width == 1:
            return pd.Index(download_column(self._table.column(0)), name=axis.names[0], copy=False)
        arrays = download(self._index_table())
        if any(
            isinstance(array.dtype, pd.ArrowDtype) and array.dtype.pyarrow_dtype.num_fields
            for array in arrays
        ):
            raise unsupported("a pandas MultiIndex of lists or structs (use reset_index first)")
        return pd.MultiIndex.from_arrays(arrays, names=axis.names)

    def _download(self) -> tuple[Any, list[Any]]:
        """A pandas index, and an array for each label."""
        return self._pandas_index(), download(self._data_table())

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
        return self._reindexed(side_by_side(alone(labels), data))


# These go round a subclass's `__setattr__`, which would slow every call.
_set_table, _set_axis, _set_labels = (
    vars(Base)[name].__set__ for name in ("_table", "_axis", "_labels")
)
