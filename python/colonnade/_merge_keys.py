"""What a merge matches on, and the pairs of rows that match."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import codes_of, from_codes, made_alike, same_categories
from colonnade._columns import converted, decoded, take
from colonnade._core import Column, Table, Type
from colonnade._dtypes import NESTED, TIMES, require_same_fields
from colonnade._host import upload
from colonnade._lazy import pa, pd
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


def rows_of(values: Column, rows: Column | None) -> Column:
    return values if rows is None else take(values, rows)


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
        self.pairs = [_comparable(*pair) for pair in zip(left, right, strict=True)]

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

    def merged(self, number: int, rows: Rows, prefer_right: bool = False) -> Column:
        """A key's value in each row of the result, from whichever side has it."""
        sides = list(zip(self.pairs[number], rows, strict=True))
        (key, own), (other, other_rows) = reversed(sides) if prefer_right else sides
        values = rows_of(key.values, own)
        finer = values.kind == "timestamp" and values.type != other.values.type
        if not missing_rows(own) and not finer:
            return values
        others = rows_of(other.values, other_rows)
        if missing_rows(own) == len(values):
            return others
        if missing_rows(other_rows) == len(values):
            return values
        if values.type.zone and others.type.zone:
            others = converted(others, Type(pa.timestamp(others.type.unit, values.type.zone)))
        values, others = made_alike([values, others], "merge")
        return from_codes(core.fill_null(values.context, *map(codes_of, (values, others))), values)

    def sorted(self, rows: Rows, on_indexes: bool) -> Rows:
        """pandas puts missing keys last, except the categories and times of columns."""
        keys = [self.merged(number, rows) for number in range(len(self.pairs))]
        first = () if on_indexes else ("dictionary", *TIMES)
        places = [(False, key.kind in first) for key in keys]
        table = core.table_create(keys[0].context, map(codes_of, keys))
        order = core.sorted_order(table.context, table, places, nan_is_null=True)
        return Rows(*(order if side is None else take(side, order) for side in rows))


def _comparable(left: Key, right: Key) -> tuple[Key, Key]:
    mine, theirs = left.values, right.values
    if mine.kind == theirs.kind == "dictionary" and same_categories(mine, theirs):
        mine, theirs = core.dictionary_unify(mine.context, (mine, theirs))
    else:
        mine, theirs = decoded(mine), decoded(theirs)
    if mine.kind in NESTED:
        require_same_fields(mine.type.to_arrow(), theirs.type.to_arrow(), "merge")
    return left._replace(values=mine), right._replace(values=theirs)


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
