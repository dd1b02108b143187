"""Small steps on columns and tables, which the methods are built from."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import accumulate

from colonnade import _core as core
from colonnade._core import Column, Context, Expression, Table, Type
from colonnade._dtypes import NESTED, value_type
from colonnade._lazy import pa

# Up to this length a launch costs more than a copy, so like columns are processed as one.
_STACK_ROWS = 1 << 16
MANY_COLUMNS = 8


def table_of(context: Context, columns: Sequence[Column], rows: int) -> Table:
    """A table that has `rows` rows even if it has no columns."""
    if columns:
        return core.table_create(context, columns)
    return core.table_select(context, alone(core.column_from_scalar(context, None, rows)), ())


def alone(column: Column) -> Table:
    return core.table_create(column.context, (column,))


def take(column: Column, rows: Column) -> Column:
    return core.gather(column.context, alone(column), rows).column(0)


def chain(columns: Sequence[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    return core.concatenate(columns[0].context, map(alone, columns)).column(0)


def owners(context: Context, lengths: Sequence[int]) -> Column:
    """For parts of these lengths, end to end: the number of each row's part."""
    if len(set(lengths)) == 1:
        return core.grid_sequence(context, len(lengths), lengths[0], 1, 0)
    ends = core.column_import(context, pa.array(accumulate(lengths), pa.int64()))
    rows = core.sequence(context, 0, 1, sum(lengths))
    return core.search_sorted(context, alone(ends), alone(rows), after_equal=True)


def numbered_chain(columns: Sequence[Column]) -> Table:
    """Columns of one type end to end, beside their numbers: keys that keep their values apart."""
    context = columns[0].context
    return core.table_create(context, (owners(context, list(map(len, columns))), chain(columns)))


def positions_by(keys: Iterable[Hashable]) -> list[list[int]]:
    """The positions of equal keys."""
    groups: dict[Hashable, list[int]] = {}
    for position, key in enumerate(keys):
        groups.setdefault(key, []).append(position)
    return list(groups.values())


def nulls(context: Context, of: Type, rows: int) -> Column:
    """A column of any type, nested ones included, in which every row is missing."""

    empty = core.column_import(context, pa.nulls(0, of.to_arrow()))
    return take(empty, core.column_from_scalar(context, core.Scalar(None, "int32"), rows))


def decoded(column: Column) -> Column:
    return core.dictionary_decode(column.context, column) if column.kind == "dictionary" else column


def converted(column: Column, to: Type) -> Column:
    if column.type == to:
        return column
    if column.kind == "null":
        return nulls(column.context, to, len(column))
    return core.cast(column.context, column, to, nan_is_null=True)


def all_converted(columns: Sequence[Column], types: Sequence[Type]) -> list[Column]:
    """Each column as its own type. Those of one length share their launches."""
    results = list(columns)
    changed = [i for i, to in enumerate(types) if columns[i].type != to]
    for group in positions_by((len(columns[i]), columns[i].kind == "null") for i in changed):
        positions = [changed[i] for i in group]
        first = columns[positions[0]]
        if first.kind == "null":
            blanks = {to: converted(first, to) for to in {types[i] for i in positions}}
            made = [blanks[types[i]] for i in positions]
        elif len(positions) == 1:
            made = [converted(decoded(first), types[positions[0]])]
        else:
            casts = [Expression("cast", columns[i], type=types[i]) for i in positions]
            made = core.evaluate(first.context, alone(first), casts).columns
        for i, column in zip(positions, made, strict=True):
            results[i] = column
    return results


def all_decoded(columns: Sequence[Column]) -> list[Column]:
    return all_converted(columns, list(map(value_type, columns)))


def exactly_as(column: Column, to: Type) -> Column | None:
    """The column in another type of its family, if that changes no value."""
    try:
        result = converted(column, to)
    except (OverflowError, ValueError):
        return None
    return result if all_true(core.compare(column.context, result, "equal", column)) else None


def count_valid(column: Column) -> int:
    return int(core.column_reduce(column.context, column, "count", nan_is_null=True).value)


def all_true(mask: Column) -> bool:
    return core.column_reduce(mask.context, mask, "all").value is not False


def same_buffers(left: Column, right: Column) -> bool:
    """Takes columns of one length. If true, they are equal."""
    shared = left.buffers == right.buffers and left.buffers.values
    return bool(shared) and left.kind != "dictionary" and left.type == right.type


def same_values(left: Column, right: Column) -> bool:
    """Whether the rows are equal in order, with missing equal to missing."""
    context = left.context
    if len(left) != len(right):
        return False
    if same_buffers(left, right):
        return True
    if not {value_type(left).kind, value_type(right).kind} & (NESTED | {"null"}):
        return _same_flat_values(left, right)
    rows = core.sequence(context, 0, 1, len(left))
    sides = [core.table_create(context, (rows, side)) for side in (left, right)]
    try:
        differing = core.membership_join(
            context, sides[0], sides[1], "anti", nulls_match=True, nan_is_null=True
        )
    except TypeError:
        return False
    return len(differing) == 0


def _same_flat_values(left: Column, right: Column) -> bool:
    context = left.context
    try:
        same = core.compare(context, left, "equal", right, missing_is_false=True)
    except TypeError:
        return not len(left)
    if all_true(same):
        return True
    missing = [core.is_null(context, side, nan_is_null=True) for side in (left, right)]
    both = core.logic(context, missing[0], "and", missing[1])
    return all_true(core.logic(context, same, "or", both))


def worth_stacking(columns: int, rows: int) -> bool:
    return columns >= MANY_COLUMNS and 0 < rows <= _STACK_ROWS


def side_by_side(*tables: Table) -> Table:
    return core.table_of_spans(
        tables[0].context, [(table, 0, table.column_count) for table in tables]
    )


def edited(table: Table, changes: Mapping[int, Column | None]) -> Table:
    """With other columns at some positions, or none. The rest cost no step each."""
    spans, begin = [], 0
    for position, column in sorted(changes.items()):
        spans.append((table, begin, position))
        spans += [] if column is None else [(alone(column), 0, 1)]
        begin = position + 1
    return core.table_of_spans(table.context, [*spans, (table, begin, table.column_count)])


def map_columns(columns: Sequence[Column], function: Callable[[Column], Column]) -> list[Column]:
    """Applies a function of each row's value alone to columns of one length."""
    if not columns or not worth_stacking(len(columns), len(columns[0])):
        return [function(column) for column in columns]
    results = list(columns)
    for positions in core.alike_columns(core.table_create(columns[0].context, columns)):
        mapped = _map_stacked([columns[i] for i in positions], function)
        for i, column in zip(positions, mapped, strict=True):
            results[i] = column
    return results


def _map_stacked(columns: list[Column], function: Callable[[Column], Column]) -> list[Column]:
    if len(columns) == 1:
        return [function(columns[0])]
    stacked = chain(columns)
    try:
        mapped = function(stacked)
    except (ValueError, OverflowError):  # One by one, the error names the right row.
        return [function(column) for column in columns]
    return core.unstack_column(mapped.context, mapped, len(columns)).columns
