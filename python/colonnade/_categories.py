"""Categoricals: dictionary columns whose keys are distinct and never missing."""

from colonnade import _core as core
from colonnade._columns import (
    alone,
    chain,
    converted,
    decoded,
    nulls,
    same_buffers,
    same_values,
    take,
)
from colonnade._core import Column, Table, Type
from colonnade._dtypes import common_type
from colonnade._unsupported import unsupported


def codes_of(column: Column) -> Column:
    """Values that sort in category order. Any other column is returned as it is."""
    return (
        core.dictionary_indices(column.context, column) if column.kind == "dictionary" else column
    )


def from_codes(codes: Column, like: Column) -> Column:
    """The reverse of `codes_of`."""
    if like.kind != "dictionary":
        return codes
    return core.dictionary_create(like.context, codes, like.child(0), ordered=like.type.ordered)


def code_kind(categories: int) -> str:
    """As narrow as pandas makes it."""
    return next(f"int{bits}" for bits in (8, 16, 32, 64) if categories < 2 ** (bits - 1) - 1)


def positions_in(categories: Column, values: Column) -> Column:
    """Each value's place among categories of the same type, or null."""
    context = values.context
    kind = code_kind(len(categories))
    places = core.cast(context, core.sequence(context, 0, 1, len(categories)), kind)
    # Grouped together, each distinct value meets its category's place, if it has one.
    encoded = core.dictionary_encode(context, values, nan_is_null=True)
    distinct = encoded.child(0)
    _, found = core.groupby(
        context,
        alone(chain([distinct, categories])),
        alone(chain([nulls(context, Type(kind), len(distinct)), places])),
        [(0, "min")],
        order="first_seen",
    )
    return take(found.column(0), codes_of(encoded))


def with_categories(column: Column, categories: Column, ordered: bool) -> Column:
    """Values that are not among the categories become missing."""
    if column.kind == "dictionary":
        codes = take(positions_in(categories, column.child(0)), codes_of(column))
    else:
        codes = positions_in(categories, column)
    return core.dictionary_create(column.context, codes, categories, ordered=ordered)


def normalized(column: Column) -> Column:
    """Arrow allows a dictionary repeated and missing keys, which categories cannot have."""
    if column.kind != "dictionary":
        return column
    keys = column.child(0)
    distinct, _ = core.groupby(
        column.context,
        alone(keys),
        None,
        (),
        order="first_seen",
        drop_null_keys=True,
        nan_is_null=True,
    )
    if distinct.rows == len(keys):
        return column
    return with_categories(column, distinct.column(0), column.type.ordered)


def normalized_table(table: Table) -> Table:
    if "dictionary" not in table.kinds:
        return table
    before = table.columns
    after = [normalized(column) for column in before]
    return table if after == before else core.table_create(table.context, after)


def same_categories(left: Column, right: Column) -> bool:
    """Whether pandas holds the two dtypes equal. Unordered categories may be in any order."""
    keys, others = left.child(0), right.child(0)
    if (
        left.type.ordered != right.type.ordered
        or keys.type != others.type
        or len(keys) != len(others)
    ):
        return False
    if left.type.ordered or same_buffers(keys, others):
        return same_values(keys, others)
    return not len(core.membership_join(left.context, alone(keys), alone(others), "anti"))


def made_alike(columns: list[Column], method: str, union: bool = False) -> list[Column]:
    """The columns in the one type that pandas gives them when it puts them end to end.

    Categoricals stay so if their categories are the same, or if `union` asks for all of them.
    """
    if all(column.kind == "dictionary" for column in columns):
        same = all(same_categories(columns[0], column) for column in columns[1:])
        if union and not same and any(column.type.ordered for column in columns):
            raise unsupported(f"{method}(union_categories=True) of ordered categoricals")
        if same or union:
            return core.dictionary_unify(columns[0].context, columns)
    columns = [decoded(column) for column in columns]
    to = common_type([column.type for column in columns], method)
    return [converted(column, to) for column in columns]
