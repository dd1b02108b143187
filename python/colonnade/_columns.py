"""Small steps on columns and tables, which the methods are built from."""

from collections.abc import Callable, Sequence

from colonnade import _core as core
from colonnade._core import Column, Context, Table, Type
from colonnade._dtypes import NESTED, value_type
from colonnade._lazy import pa

# Up to this length a launch costs more than a copy, so like columns are processed as one.
_STACK_ROWS = 1 << 16
_STACK_COLUMNS = 8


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
    return core.concatenate(columns[0].context, map(alone, columns)).column(0)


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
    return columns >= _STACK_COLUMNS and 0 < rows <= _STACK_ROWS


def side_by_side(*tables: Table) -> Table:
    return core.table_of_spans(
        tables[0].context, [(table, 0, table.column_count) for table in tables]
    )


def map_columns(columns: Sequence[Column], function: Callable[[Column], Column]) -> list[Column]:
    """Applies a function that treats each row on its own to columns of one length."""
    if not columns or not worth_stacking(len(columns), len(columns[0])):
        return [function(column) for column in columns]
    alike: dict[Type | int, list[int]] = {}
    for i, column in enumerate(columns):
        alike.setdefault(i if column.kind == "dictionary" else column.type, []).append(i)
    results = list(columns)
    for positions in alike.values():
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
