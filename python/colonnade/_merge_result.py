"""The columns and the index of a merge, from its pairs of rows."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import alone, edited, side_by_side, table_of
from colonnade._core import Column, Scalar, Table
from colonnade._dtypes import FLOATS, NESTED
from colonnade._host import upload
from colonnade._labels import NO_LABELS, Labels, RowAxis, numbered
from colonnade._merge_keys import Keys, Rows, all_rows_of, differ_in_unit, merge_error, missing_rows


class Merged:
    """Holds the left columns, then those on the right that are not a key of the same label."""

    def __init__(self, left: Base, right: Base, keys: Keys, rows: Rows, suffixes: Any) -> None:
        self.sides, self.keys, self.rows = (left, right), keys, rows
        self.count = len(left if rows.left is None else rows.left)
        self.context = left._table.context
        named = [b.position for a, b in keys.pairs if a.label == b.label and a.label is not None]
        shared = {position for position in named if position is not None}
        kept = right._without_columns(shared)._labels
        self.labels = _suffixed(left._labels.values, kept.values, suffixes)
        self.table = self._gathered(shared)
        self.index = Base._make(
            table_of(self.context, (), self.count), numbered(self.count), NO_LABELS
        )

    def _gathered(self, shared: set[int]) -> Table:
        """Takes the positions of the right columns that are left out."""
        changes: list[dict[int, Column | None]] = [{}, {}]
        twins = {}
        width = len(self.sides[0]._labels.values)
        for mine, theirs in self.keys.pairs:
            for side, key in enumerate((mine, theirs)):
                if key.position is not None:
                    changes[side][key.position] = key.values
            if mine.position is None or theirs.position is None or theirs.position in shared:
                continue
            if self._are_twins(mine.values, theirs.values):
                places = (
                    mine.position,
                    width + theirs.position - sum(i < theirs.position for i in shared),
                )
                spared = int(self.rows.right is not None)
                twins[spared, (mine.position, theirs.position)[spared]] = (
                    places[spared],
                    places[1 - spared],
                )
        for side, position in twins:
            changes[side][position] = core.column_from_scalar(
                self.context, None, len(self.sides[side])
            )
        changes[1] |= dict.fromkeys(shared)
        parts = []
        for source, change, rows in zip(self.sides, changes, self.rows, strict=True):
            table = edited(source._data_table(), change)
            parts.append(table if rows is None else core.gather(self.context, table, rows))
        both = side_by_side(*parts)
        return edited(both, {spared: both.column(source) for spared, source in twins.values()})

    def _insert(self, position: int, label: Hashable, column: Column) -> None:
        table = self.table
        spans = (table, 0, position), (alone(column), 0, 1), (table, position, table.column_count)
        self.table = core.table_of_spans(self.context, spans)
        self.labels.insert(position, label)

    def _are_twins(self, left: Column, right: Column) -> bool:
        """Whether the two sides of a key have the same values in every row of the result."""
        plain = left.kind not in FLOATS and left.kind not in NESTED
        return plain and left.type == right.type and not any(map(missing_rows, self.rows))

    def _indexed(self, levels: list[Column], names: Sequence[Hashable]) -> Base:
        return Base._make(
            table_of(self.context, levels, self.count), RowAxis(tuple(names)), NO_LABELS
        )

    def take_index_of(self, side: int) -> None:
        source, rows = self.sides[side], self.rows[side]
        index = source._only_index()
        self.index = index if rows is None else index._gather_rows(rows)

    def join_indexes(self, levels: tuple[list[int], list[int]], first: int) -> None:
        """The levels of side `first`, then those that only the other has."""
        own, other = self.sides[first], self.sides[1 - first]
        complete = not missing_rows(self.rows[first])
        if complete and len(levels[0]) == len(other._axis.names):
            self.take_index_of(first)
            return
        mine, theirs = own._index_columns(), other._index_columns()
        extra = [i for i in range(len(mine)) if i not in levels[first]]
        found = dict(
            zip(extra, all_rows_of([mine[i] for i in extra], self.rows[first]), strict=True)
        )
        found |= zip(levels[first], self.keys.merged(self.rows, None, bool(first)), strict=True)
        added = [i for i in range(len(theirs)) if i not in levels[1 - first]]
        columns = [found[i] for i in range(len(mine))]
        columns += all_rows_of([theirs[i] for i in added], self.rows[1 - first])
        names = [*own._axis.names, *(other._axis.names[i] for i in added)]
        self.index = self._indexed(columns, names)

    def add_keys(self) -> None:
        """Gives each key that has one name a column or a level, with values from both sides."""
        restored, labelled = {}, {}
        for number, (mine, theirs) in enumerate(self.keys.pairs):
            both_text = isinstance(mine.label, str) and isinstance(theirs.label, str)
            if both_text and mine.label != theirs.label:
                continue
            name = theirs.label if mine.label is None else mine.label
            if name is not None and (label := self.sides[0]._labels.padded(name)) in self.labels:
                labelled[number] = label
                continue
            values, names = self.keys.merged(self.rows, [number])[0], self.index._axis.names
            if name is not None and name in names:
                levels = self.index._index_columns()
                levels[names.index(name)] = values
                self.index = self._indexed(levels, names)
            elif (
                name is not None
                and mine.label == theirs.label
                and mine.position is theirs.position is None
            ):
                restored[name] = values
            else:
                place = min(number - len(restored), len(self.labels))
                self._insert(place, name or f"key_{number}", values)
        self._fill_keys(labelled)
        if restored:
            self.index = self._indexed(list(restored.values()), list(restored))

    def _fill_keys(self, labels: dict[int, Hashable]) -> None:
        """Takes the label of each key's column, which has only its own side's values so far."""
        for side, rows in enumerate(self.rows):
            numbers = [
                number
                for number, label in labels.items()
                if (label not in self.sides[0]._labels.positions) == side
                and (
                    missing_rows(rows)
                    or differ_in_unit(*(key.values for key in self.keys.pairs[number]))
                )
            ]
            if numbers:
                places = [self.labels.index(labels[number]) for number in numbers]
                filled = self.keys.merged(self.rows, numbers, bool(side))
                self.table = edited(self.table, dict(zip(places, filled, strict=True)))

    def add_indicator(self, indicator: Any) -> None:
        if not isinstance(indicator, str | bool):
            raise ValueError("indicator option can only accept boolean or string arguments")
        name = "_merge" if indicator is True else indicator
        if any(name in side._labels.positions for side in self.sides):
            raise ValueError("Cannot use name of an existing column for indicator column")
        code: Any = Scalar(2, "int8")
        for only, rows in enumerate(reversed(self.rows)):
            if missing_rows(rows):
                code = core.Expression(
                    "if_else", core.Expression("is_null", rows), Scalar(only, "int8"), code
                )
        codes = core.evaluate_column(self.context, self.index._table, code)
        names = upload(self.context, ["left_only", "right_only", "both"])
        self._insert(len(self.labels), name, core.dictionary_create(self.context, codes, names))

    def frame(self) -> cl.DataFrame:
        mine, theirs = (side._labels.names for side in self.sides)
        names = tuple(a if a == b else None for a, b in zip(mine, theirs, strict=True))
        labels = Labels(self.labels, names)
        if len(names) > 1:
            labels = Labels(map(labels.padded, self.labels), names)
        return cl.DataFrame._beside_index(self.index, self.table, labels)


def _suffixed(left: Sequence[Hashable], right: Sequence[Hashable], suffixes: Any) -> list[Hashable]:
    if not isinstance(suffixes, list | tuple):
        raise TypeError(f"Passing 'suffixes' as a {type(suffixes)} is not supported: use a tuple")
    overlap = set(right).intersection(left)
    if not overlap:
        return [*left, *right]
    if not any(suffixes):
        raise ValueError(f"columns overlap but no suffix specified: {list(overlap)}")
    before = [(label, side) for side, labels in enumerate((left, right)) for label in labels]
    after = [
        _with_suffix(label, suffixes[side]) if label in overlap else label for label, side in before
    ]
    sources: dict[Hashable, tuple[Hashable, int]] = {}
    for source, label in zip(before, after, strict=True):
        if sources.setdefault(label, source) != source:
            raise merge_error(
                f"Passing 'suffixes' which cause duplicate columns {label!r} is not allowed."
            )
    return after


def _with_suffix(label: Hashable, suffix: str | None) -> Hashable:
    if suffix is None:
        return label
    if isinstance(label, tuple):  # pandas renames the first level.
        return (f"{label[0]}{suffix}", *label[1:])
    return f"{label}{suffix}"
