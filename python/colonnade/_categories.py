"""Categoricals: dictionary columns whose keys are distinct and never missing."""

from colonnade import _core as core
from colonnade._columns import (
    alone,
    converted,
    decoded,
    same_buffers,
    same_values,
    table_of,
    take,
    worth_stacking,
)
from colonnade._core import Column, Expression, Table, Type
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
    rows = core.join(
        context,
        alone(values),
        alone(categories),
        "left",
        ordered=True,
        skip_identity=True,
        nan_is_null=True,
    )[1]
    rows = core.sequence(context, 0, 1, len(values)) if rows is None else rows
    return core.cast(context, rows, code_kind(len(categories)))


def with_categories(column: Column, categories: Column, ordered: bool) -> Column:
    """Values that are not among the categories become missing."""
    if column.kind == "dictionary":
        codes = take(positions_in(categories, column.child(0)), codes_of(column))
    else:
        codes = positions_in(categories, column)
    return core.dictionary_create(column.context, codes, categories, ordered=ordered)


def encoded_together(table: Table) -> Table:
    """Plain columns of one type as categoricals, each with its own categories."""
    context, count = table.context, table.column_count
    rows = core.sequence(context, 0, 1, count * table.rows)
    owners = core.evaluate_column(
        context, alone(rows), Expression("floor_divide", rows, table.rows)
    )
    keys = core.table_create(context, (owners, core.stack_columns(context, table)))
    codes, distinct = core.factorize(
        context, keys, order="key", drop_null_keys=True, nan_is_null=True
    )
    starts = core.search_sorted(
        context, alone(distinct.column(0)), alone(core.sequence(context, 0, 1, count))
    )
    parts = core.split(context, alone(distinct.column(1)), starts.to_arrow().to_pylist()[1:])
    own = Expression("subtract", codes, take(starts, owners))
    narrow = Expression("cast", own, type=Type(code_kind(max(part.rows for part in parts))))
    indices = core.unstack_column(context, core.evaluate_column(context, keys, narrow), count)
    categories = [part.column(0) for part in parts]
    return core.table_create(
        context, core.dictionary_create_many(context, indices.columns, categories)
    )


def encoded(table: Table) -> Table:
    """Every column as a categorical."""
    context, columns = table.context, table.columns
    for group in core.alike_columns(table):
        if columns[group[0]].kind == "dictionary":
            continue
        if worth_stacking(len(group), table.rows):
            made = encoded_together(core.table_select(context, table, group)).columns
        else:
            made = [core.dictionary_encode(context, columns[i], nan_is_null=True) for i in group]
        for i, column in zip(group, made, strict=True):
            columns[i] = column
    return table_of(context, columns, table.rows)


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
