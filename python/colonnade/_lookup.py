"""Finding row labels, which are tables with a column for each level."""

from colonnade import _core as core
from colonnade._categories import codes_of
from colonnade._columns import converted
from colonnade._core import Column, Context, Scalar, Table
from colonnade._dtypes import family, value_type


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
        elif _label_family(one) != _label_family(other):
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
    if sides is None:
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
