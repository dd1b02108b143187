"""Finding row labels, which are tables with a column for each level."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from colonnade import _core as core
from colonnade._categories import codes_of, made_alike
from colonnade._columns import converted, exactly_as, side_by_side
from colonnade._core import Column, Context, Scalar, Table
from colonnade._dtypes import family, value_type
from colonnade._unsupported import unsupported

if TYPE_CHECKING:
    from colonnade._base import Base

# pandas converts between these, where it holds any other two families unequal.
_CONVERTED = [{"string", time} for time in ("timestamp", "zoned timestamp", "duration")] + [
    {"date", "timestamp"}
]


def no_rows(context: Context, count: int) -> Column:
    """A gather map that gives `count` missing rows."""
    return core.column_from_scalar(context, Scalar(None, "int32"), count)


def _label_family(column: Column) -> str:
    """Unlike values, the labels True and 1 differ."""
    of = value_type(column)
    return "bool" if of.kind == "bool" else family(of)


def comparable(left: Table, right: Table) -> tuple[Table, Table] | None:
    """Both sides in types that can be joined, or None if no labels of theirs can be equal."""
    if left.column_count != right.column_count:
        return None
    if left.types == right.types:
        return left, right
    mine, theirs = left.columns, right.columns
    for i, (one, other) in enumerate(zip(mine, theirs, strict=True)):
        if one.kind == "null":
            mine[i] = converted(one, value_type(other))
        elif other.kind == "null":
            theirs[i] = converted(other, value_type(one))
        elif len(families := {_label_family(one), _label_family(other)}) > 1:
            if families in _CONVERTED and left.rows and right.rows:
                raise unsupported(f"matching labels of {one.kind} with labels of {other.kind}")
            return None
    return core.table_create(left.context, mine), core.table_create(left.context, theirs)


def pairs(left: Table, right: Table, kind: str) -> tuple[Column, Column]:
    """The rows of a join of comparable labels, in order. Missing labels match each other."""
    return core.join(
        left.context, left, right, kind, ordered=True, nulls_match=True, nan_is_null=True
    )


def positions_of(
    keys: Table, wanted: Table, repeats: str = "cannot reindex on an axis with duplicate labels"
) -> Column:
    """The row of `keys` for each wanted row, or null. `repeats` is the error if keys repeat."""
    context = wanted.context
    sides = comparable(keys, wanted)
    if sides is None or not wanted.rows:
        return no_rows(context, wanted.rows)
    index = core.JoinIndex(context, sides[0], nulls_match=True, nan_is_null=True)
    if not index.is_unique:
        raise ValueError(repeats)
    rows: Column | None = index.join(sides[1], "left", ordered=True, skip_identity=True)[1]
    return core.sequence(context, 0, 1, wanted.rows) if rows is None else rows


def is_among(keys: Table, wanted: Table) -> Column:
    """Whether each row of `keys` is a wanted one."""
    sides = comparable(wanted, keys)
    if sides is None:
        return core.column_from_scalar(keys.context, False, keys.rows)
    return core.table_contains(keys.context, *sides, nulls_match=True, nan_is_null=True)


def sortable(keys: Table) -> Table:
    """Categoricals sort by their codes."""
    if "dictionary" not in keys.kinds:
        return keys
    return core.table_create(keys.context, map(codes_of, keys.columns))


def is_monotonic(keys: Table, descending: bool = False) -> bool:
    """As in pandas, a missing value is in no order."""
    context = keys.context
    order = [(descending, False)] * keys.column_count
    if any(keys.null_counts) or not core.is_sorted(context, sortable(keys), order):
        return False
    floats = [(i, "count") for i, kind in enumerate(keys.kinds) if kind.startswith("float")]
    counts = core.reduce(context, keys, floats, nan_is_null=True) if floats else ()
    return all(count.value == keys.rows for count in counts)


def is_unique(keys: Table) -> bool:
    return core.JoinIndex(keys.context, keys, nulls_match=True, nan_is_null=True).is_unique


def key_order(keys: Table) -> Column:
    return core.sorted_order(keys.context, sortable(keys), nan_is_null=True)


def chained(each: Sequence[Table]) -> Table:
    """Labels end to end. As in pandas, the type of an empty index does not count."""
    each = [keys for keys in each if keys.rows] or each[:1]
    context = each[0].context
    if len(each) == 1:
        return each[0]
    levels = [
        made_alike(list(level), "combining indexes")
        for level in zip(*(keys.columns for keys in each), strict=True)
    ]
    return core.concatenate(
        context, [core.table_create(context, row) for row in zip(*levels, strict=True)]
    )


def united(each: Sequence[Table], sort: bool) -> Table:
    """The distinct labels."""
    keys = chained(each)
    keys = core.groupby(keys.context, keys, None, (), order="first_seen", nan_is_null=True)[0]
    return core.gather(keys.context, keys, key_order(keys)) if sort else keys


def product(each: Sequence[Table]) -> Table:
    """Every combination of one row from each, with the last changing fastest."""
    keys = each[0]
    for more in each[1:]:
        context = keys.context
        left, right = core.join(context, keys, more, "cross", ordered=True)
        keys = side_by_side(core.gather(context, keys, left), core.gather(context, more, right))
    return keys


def unique_labels(source: Base) -> bool:
    """The answer is kept."""
    axis = source._axis
    if axis.range is None and "unique" not in axis.facts:
        axis.facts["unique"] = is_unique(source._index_table())
    return bool(axis.facts.get("unique", True))


def of_one_type(level: Column, labels: Column) -> tuple[Column, Column]:
    """Takes comparable columns, and spares the first a cast if it can."""
    if level.type == labels.type:
        return level, labels
    cast = exactly_as(labels, level.type)
    if cast is not None:
        return level, cast
    level, labels = made_alike([level, labels], "searching an index")
    return level, labels
