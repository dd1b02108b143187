"""What a merge matches on, and the pairs of rows that match."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import all_from_codes, codes_of, on_shared_categories
from colonnade._columns import all_decoded, converted, take
from colonnade._core import Column, Expression, Table, Type
from colonnade._dtypes import NESTED, TIMES, require_same_fields
from colonnade._host import upload
from colonnade._lazy import pa, pd
from colonnade._lookup import sortable
from colonnade._stacking import in_one_layout
from colonnade._unsupported import unsupported

_UNIQUE_SIDES = {
    "one_to_one": ("left", "right"),
    "one_to_many": ("left",),
    "many_to_one": ("right",),
    "many_to_many": (),
}
_SHORT_NAMES = dict(zip(("1:1", "1:m", "m:1", "m:m"), _UNIQUE_SIDES, strict=True))


class Key(NamedTuple):
    """One side of a key. It has no label if it is an array, or a level of a whole index."""

    values: Column
    label: Hashable = None
    position: int | None = None  # Among the side's columns.


class Rows(NamedTuple):
    """Each side's row for each row of the result. None stands for all of them, in order."""

    left: Column | None
    right: Column | None


def merge_error(message: str) -> Exception:
    error: Exception = pd.errors.MergeError(message)
    return error


def all_rows_of(columns: list[Column], rows: Column | None) -> list[Column]:
    if rows is None or not columns:
        return columns
    return core.gather(rows.context, core.table_create(rows.context, columns), rows).columns


def missing_rows(rows: Column | None) -> int:
    return 0 if rows is None else rows.null_count


def named_keys(side: cl.DataFrame, keys: Any) -> list[Key]:
    return [_key(side, key) for key in (keys if isinstance(keys, list | tuple) else [keys])]


def _key(side: cl.DataFrame, key: Any) -> Key:
    if isinstance(key, Base) or (hasattr(key, "ndim") and key.ndim):
        if len(key) != len(side):
            raise ValueError(f"a key of {len(key)} values was given for {len(side)} rows")
        if isinstance(key, Base):
            return Key((key._data() or key._index_columns())[0])
        return Key(upload(side._table.context, key))
    values = side._key_column(key)
    found = side._labels.find(key)
    return Key(values, key, found[0] if found else None)


def index_keys(side: Base) -> list[Key]:
    return [Key(level) for level in side._index_columns()]


class Keys:
    """Categorical keys stay so only if both sides have the same categories, as in pandas."""

    def __init__(self, left: list[Key], right: list[Key]) -> None:
        if len(left) != len(right):
            raise ValueError("len(right_on) must equal len(left_on)")
        self.pairs = _comparable(left, right)

    def _tables(self, left: Base, right: Base) -> list[Table]:
        context = left._table.context
        if not self.pairs:
            return [left._table, right._table]
        if not len(left) or not len(right):  # As in pandas, the types then do not matter.
            columns = [[core.sequence(context, 0, 1, len(side))] for side in (left, right)]
        else:
            columns = [[codes_of(pair[i].values) for pair in self.pairs] for i in (0, 1)]
        return [core.table_create(context, side) for side in columns]

    def match(self, left: Base, right: Base, kind: str) -> Rows:
        mine, theirs = self._tables(left, right)
        try:
            return Rows(
                *core.join(
                    mine.context,
                    mine,
                    theirs,
                    kind,
                    ordered=True,
                    skip_identity=True,
                    nulls_match=True,
                    nan_is_null=True,
                )
            )
        except TypeError as error:
            labels = [[pair[i].label for pair in self.pairs] for i in (0, 1)]
            raise ValueError(f"cannot merge on {labels[0]} and {labels[1]}: {error}") from None

    def validate(self, expected: str, left: Base, right: Base) -> None:
        name = _SHORT_NAMES.get(expected, expected)
        if name not in _UNIQUE_SIDES:
            raise ValueError(f'"{expected}" is not a valid argument for validate')
        repeated = [
            title
            for i, (title, side) in enumerate([("left", left), ("right", right)])
            if title in _UNIQUE_SIDES[name] and not self._is_unique(i, side)
        ]
        if repeated:
            where = repeated[0] if len(repeated) == 1 else "either left or right"
            raise merge_error(
                f"Merge keys are not unique in {where} dataset; "
                f"not a {name.replace('_', '-')} merge"
            )

    def _is_unique(self, which: int, side: Base) -> bool:
        if not self.pairs:
            return len(side) < 2
        keys = core.table_create(side._table.context, [pair[which].values for pair in self.pairs])
        return core.JoinIndex(keys.context, keys, nulls_match=True, nan_is_null=True).is_unique

    def merged(
        self, rows: Rows, numbers: Sequence[int] | None = None, prefer_right: bool = False
    ) -> list[Column]:
        """Some keys' values in each row of the result, from whichever side has them."""
        pairs = self.pairs if numbers is None else [self.pairs[i] for i in numbers]
        own, other = int(prefer_right), int(not prefer_right)
        values = all_rows_of([pair[own].values for pair in pairs], rows[own])
        mixed = [
            i
            for i, pair in enumerate(pairs)
            if missing_rows(rows[own]) or differ_in_unit(pair[0].values, pair[1].values)
        ]
        if not mixed:
            return values
        others = all_rows_of([pairs[i][other].values for i in mixed], rows[other])
        if missing_rows(rows[own]) == len(values[0]):
            filled = others
        elif missing_rows(rows[other]) == len(values[0]):
            return values
        else:
            filled = _filled([values[i] for i in mixed], others)
        for i, column in zip(mixed, filled, strict=True):
            values[i] = column
        return values

    def sorted(self, rows: Rows, on_indexes: bool) -> Rows:
        """pandas puts missing keys last, except the categories and times of columns."""
        keys = self.merged(rows)
        first = () if on_indexes else ("dictionary", *TIMES)
        places = [(False, key.kind in first) for key in keys]
        table = core.table_create(keys[0].context, map(codes_of, keys))
        order = core.sorted_order(table.context, table, places, nan_is_null=True)
        return Rows(*(order if side is None else take(side, order) for side in rows))


def differ_in_unit(left: Column, right: Column) -> bool:
    return left.kind == "timestamp" and left.type != right.type


def _filled(values: list[Column], others: list[Column]) -> list[Column]:
    """Each column, with its missing rows from the other."""
    for i, (own, other) in enumerate(zip(values, others, strict=True)):
        if own.type.zone and other.type.zone:
            others[i] = converted(other, Type(pa.timestamp(other.type.unit, own.type.zone)))
    first, second = in_one_layout([values, others], "merge")
    pairs = zip(sortable(first).columns, sortable(second).columns, strict=True)
    filled = core.evaluate(first.context, first, [Expression("coalesce", *pair) for pair in pairs])
    return all_from_codes(filled.columns, first.columns)


def _comparable(left: list[Key], right: list[Key]) -> list[tuple[Key, Key]]:
    pairs = [[mine.values, theirs.values] for mine, theirs in zip(left, right, strict=True)]
    if any(column.kind == "dictionary" for pair in pairs for column in pair):
        shared = on_shared_categories(pairs)
        plain = iter(
            all_decoded([each for i, pair in enumerate(pairs) if i not in shared for each in pair])
        )
        pairs = [shared.get(i) or [next(plain), next(plain)] for i in range(len(pairs))]
    for mine, theirs in pairs:
        if mine.kind in NESTED:
            require_same_fields(mine.type.to_arrow(), theirs.type.to_arrow(), "merge")
    return [
        (mine._replace(values=pair[0]), theirs._replace(values=pair[1]))
        for mine, theirs, pair in zip(left, right, pairs, strict=True)
    ]


def shared_levels(left: Base, right: Base) -> tuple[list[int], list[int]]:
    """The levels on which two indexes are joined."""
    mine, theirs = left._axis.names, right._axis.names
    if mine == theirs or len(mine) == len(theirs) == 1:
        return list(range(len(mine))), list(range(len(mine)))
    shared = [name for name in mine if name is not None and name in theirs]
    if not shared:
        raise ValueError("cannot join with no overlapping index names")
    if len(set(shared)) < len(shared):
        raise unsupported("joining on index levels that share a name")
    return [mine.index(name) for name in shared], [theirs.index(name) for name in shared]
