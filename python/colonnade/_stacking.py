"""Many columns as one long column, and back, in the same few launches for any number of them."""

from collections.abc import Iterator, Sequence

from colonnade import _core as core
from colonnade._categories import same_categories
from colonnade._columns import alone, decoded, nulls, take
from colonnade._core import Column, Context, Expression, Table, Type
from colonnade._dtypes import common_type, value_type

_FEW_COLUMNS = 8


def shared_type(columns: Sequence[Column], method: str) -> Type:
    """The type that pandas gives these in one column. Only equal categoricals stay so."""
    first = columns[0]
    if first.kind == "dictionary" and all(_same_dtype(first, other) for other in columns[1:]):
        return first.type
    return common_type(list(dict.fromkeys(map(value_type, columns))), method)


def _same_dtype(categorical: Column, other: Column) -> bool:
    if other.type != categorical.type:
        return False
    mine, theirs = categorical.child(0), other.child(0)
    same_keys = (mine.buffers, len(mine)) == (theirs.buffers, len(theirs)) and mine.buffers.values
    return bool(same_keys) or same_categories(categorical, other)


def as_types(
    context: Context, columns: Sequence[Column | None], types: Sequence[Type], rows: int
) -> Table:
    """At least one column, each as its own type. None stands for missing values."""
    blanks: dict[Type, Column] = {}
    results: list[Column] = []
    casts = {}
    for column, to in zip(columns, types, strict=True):
        if column is not None and column.type == to:
            pass
        elif column is None or column.kind == "null":
            column = blanks[to] if to in blanks else blanks.setdefault(to, nulls(context, to, rows))
        elif value_type(column) == to:
            column = decoded(column)
        else:
            casts[len(results)] = Expression("cast", column, type=to)
        results.append(column)
    if casts:
        made = core.evaluate(context, alone(results[0]), casts.values()).columns
        for position, column in zip(casts, made, strict=True):
            results[position] = column
    return core.table_create(context, results)


def end_to_end(columns: Sequence[Column], to: Type) -> Column:
    first = columns[0]
    if len(columns) == 1 and first.type == to:
        return first
    table = as_types(first.context, columns, [to] * len(columns), len(first))
    return core.stack_columns(first.context, table) if len(columns) > 1 else table.column(0)


def cut_evenly(column: Column, count: int) -> list[Column]:
    return core.unstack_column(column.context, column, count).columns if count else []


def interleaved(table: Table, parts: int) -> Table:
    """Takes equal parts end to end, and gives the first row of each, then the second, and so on."""
    rows = table.rows // parts
    return core.gather(
        table.context, table, core.grid_sequence(table.context, rows, parts, 1, rows)
    )


def each_row_repeated(table: Table, times: int) -> Table:
    rows = core.grid_sequence(table.context, table.rows, times, 1, 0)
    return core.gather(table.context, table, rows)


def all_rows_repeated(table: Table, times: int) -> Table:
    context, rows = table.context, table.rows
    if not rows or not times:
        return core.slice(context, table, [(0, 0)])[0]
    # Long copies beat a gather, so a short table is first repeated up to a good length.
    block = min(times, -(-4096 // rows))
    if block > 1:
        table = core.gather(context, table, core.grid_sequence(context, block, rows, 0, 1))
    rest = core.slice(context, table, [(0, times % block * rows)]) if times % block else []
    return table if block == times else core.concatenate(context, [table] * (times // block) + rest)


def keyed_by_column(columns: Sequence[Column]) -> Iterator[tuple[list[int], Table]]:
    """Positions of like columns, and keys that group each one's values apart.

    Many columns give their number and their value, end to end. A few stay as they are.
    """
    if not columns:
        return
    context, rows = columns[0].context, len(columns[0])
    for positions in core.alike_columns(core.table_create(context, columns)):
        if len(positions) < _FEW_COLUMNS:
            yield from (([i], alone(columns[i])) for i in positions)
        else:
            values = end_to_end([columns[i] for i in positions], columns[positions[0]].type)
            numbers = core.grid_sequence(context, len(positions), rows, 1, 0)
            yield positions, core.table_create(context, (numbers, values))


def copy_of(column: Column) -> Column:
    return take(column, core.grid_sequence(column.context, 1, len(column), 0, 1))
