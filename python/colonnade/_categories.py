"""Categoricals: dictionary columns whose keys are distinct and never missing."""

from collections.abc import Sequence

from colonnade import _core as core
from colonnade._columns import (
    MANY_COLUMNS,
    all_converted,
    alone,
    converted,
    numbered_chain,
    positions_by,
    same_buffers,
    same_values,
    table_of,
    take,
    worth_stacking,
)
from colonnade._core import Column, Expression, Table, Type
from colonnade._dtypes import common_type, value_type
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


def all_from_codes(codes: Sequence[Column], likes: Sequence[Column]) -> list[Column]:
    """`from_codes` of each pair, in shared launches."""
    results = list(codes)
    for group in positions_by(
        like.kind == "dictionary" and 1 + like.type.ordered for like in likes
    ):
        first = likes[group[0]]
        if first.kind == "dictionary":
            made = core.dictionary_create_many(
                first.context,
                [codes[i] for i in group],
                [likes[i].child(0) for i in group],
                ordered=first.type.ordered,
            )
            for i, column in zip(group, made, strict=True):
                results[i] = column
    return results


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
    owners = core.grid_sequence(context, count, table.rows, 1, 0)
    keys = core.table_create(context, (owners, core.stack_columns(context, table)))
    codes, distinct = core.factorize(
        context, keys, order="key", drop_null_keys=True, nan_is_null=True
    )
    starts = core.search_sorted(
        context, alone(distinct.column(0)), alone(core.grid_sequence(context, count, 1, 1, 0))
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


def _distinct_rows(keys: Table) -> Table:
    options = {"drop_null_keys": True, "nan_is_null": True}
    return core.groupby(keys.context, keys, None, (), order="first_seen", **options)[0]


def normalized(column: Column) -> Column:
    """Arrow allows a dictionary repeated and missing keys, which categories cannot have."""
    if column.kind != "dictionary":
        return column
    keys = column.child(0)
    distinct = _distinct_rows(alone(keys))
    if distinct.rows == len(keys):
        return column
    return with_categories(column, distinct.column(0), column.type.ordered)


def normalized_table(table: Table) -> Table:
    if "dictionary" not in table.kinds:
        return table
    before, after = table.columns, table.columns
    for group in core.alike_columns(table):
        if before[group[0]].kind != "dictionary":
            continue
        if len(group) >= MANY_COLUMNS:
            keys = numbered_chain([before[i].child(0) for i in group])
            if _distinct_rows(keys).rows == keys.rows:
                continue
        for i in group:
            after[i] = normalized(before[i])
    return table if after == before else core.table_create(table.context, after)


def _could_share_categories(left: Column, right: Column) -> bool:
    if not left.kind == right.kind == "dictionary" or left.type.ordered != right.type.ordered:
        return False
    keys, others = left.child(0), right.child(0)
    return keys.type == others.type and len(keys) == len(others)


def same_categories(left: Column, right: Column) -> bool:
    """Whether pandas holds the two dtypes equal. Unordered categories may be in any order."""
    if not _could_share_categories(left, right):
        return False
    keys, others = left.child(0), right.child(0)
    if left.type.ordered or same_buffers(keys, others):
        return same_values(keys, others)
    return not len(core.membership_join(left.context, alone(keys), alone(others), "anti"))


def _compared_keys(lefts: list[Column], rights: list[Column]) -> tuple[set[int], set[int]]:
    """The numbers of the pairs that differ in some place, and of those that differ as sets."""
    context = lefts[0].context
    mine, theirs = numbered_chain(lefts), numbered_chain(rights)
    moved = core.compare(context, mine.column(1), "not_equal", theirs.column(1))
    unequal = _distinct_rows(core.filter(context, alone(mine.column(0)), moved))
    if not unequal.rows:
        return set(), set()
    absent = take(mine.column(0), core.membership_join(context, mine, theirs, "anti"))
    strangers = _distinct_rows(alone(absent))
    return set(unequal.column(0).to_arrow().tolist()), set(strangers.column(0).to_arrow().tolist())


def _recoded(pairs: list[tuple[Column, Column]]) -> list[Column | None]:
    """The second of each pair on the very keys of the first, or None if their dtypes differ."""
    keys = [(left.child(0), right.child(0)) for left, right in pairs]
    doubtful = [i for i, pair in enumerate(keys) if not same_buffers(*pair)]
    codes: dict[int, Column] = {i: right for i, (_, right) in enumerate(pairs)}
    for group in positions_by(keys[i][0].type for i in doubtful):
        chosen = [doubtful[i] for i in group]
        unequal, strangers = _compared_keys(*([keys[i][side] for i in chosen] for side in (0, 1)))
        for number in unequal:
            i = chosen[number]
            if number in strangers or codes[i].type.ordered:
                del codes[i]
            else:
                codes[i] = with_categories(codes[i], keys[i][0], False)
    likes = [pairs[i][0] for i in codes]
    indices = [
        own if own.type == like.type else converted(codes_of(own), codes_of(like).type)
        for own, like in zip(codes.values(), likes, strict=True)
    ]
    results = dict(zip(codes, all_from_codes(indices, likes), strict=True))
    return [results.get(i) for i in range(len(pairs))]


def on_shared_categories(stacks: Sequence[Sequence[Column]]) -> dict[int, list[Column]]:
    """By their positions, the stacks that hold categoricals of one dtype, now with equal codes."""
    chosen = [
        i
        for i, stack in enumerate(stacks)
        if stack[0].kind == "dictionary"
        and all(_could_share_categories(stack[0], other) for other in stack[1:])
    ]
    if not chosen:
        return {}
    recoded = iter(_recoded([(stacks[i][0], other) for i in chosen for other in stacks[i][1:]]))
    shared = {}
    for i in chosen:
        others = [next(recoded) for _ in stacks[i][1:]]
        if None not in others:
            shared[i] = [stacks[i][0], *(other for other in others if other is not None)]
    return shared


def common_value_type(columns: Sequence[Column], method: str) -> Type:
    return common_type(list(dict.fromkeys(map(value_type, columns))), method)


def made_alike(columns: list[Column], method: str, union: bool = False) -> list[Column]:
    """The columns in the one type that pandas gives them when it puts them end to end.

    Categoricals stay so if their categories are the same, or if `union` asks for all of them.
    """
    if shared := on_shared_categories([columns]):
        return shared[0]
    if union and all(column.kind == "dictionary" for column in columns):
        if any(column.type.ordered for column in columns):
            raise unsupported(f"{method}(union_categories=True) of ordered categoricals")
        return core.dictionary_unify(columns[0].context, columns)
    return all_converted(columns, [common_value_type(columns, method)] * len(columns))
