"""Many columns as one long column, and back, in the same few launches for any number of them."""

from collections.abc import Iterator, Sequence

from colonnade import _core as core
from colonnade._categories import common_value_type, made_alike, on_shared_categories
from colonnade._columns import MANY_COLUMNS, all_converted, alone, numbered_chain, take
from colonnade._core import Column, Table, Type
from colonnade._dtypes import NUMPY_KINDS

_PLAIN_KINDS = NUMPY_KINDS | {"string"}


def in_one_layout(rows: list[list[Column]], method: str) -> list[Table]:
    """Each row of columns as a table, in the types that pandas gives them one above the other."""
    stacks = [
        [each for each in stack if each.kind != "null"] or [stack[0]]
        for stack in zip(*rows, strict=True)
    ]
    shared, types = on_shared_categories(stacks), []
    for position, stack in enumerate(stacks):
        kind = stack[0].kind
        if position in shared:
            recoded = iter(shared[position])
            for row in rows:
                if row[position].kind != "null":
                    row[position] = next(recoded)
            types.append(stack[0].type)
        elif kind in _PLAIN_KINDS and all(column.kind == kind for column in stack):
            types.append(Type(kind))  # Most columns, so it pays to be quick.
        else:
            types.append(common_value_type(stack, method))
    context, width = rows[0][0].context, len(types)
    columns = all_converted([column for row in rows for column in row], types * len(rows))
    return [
        core.table_create(context, columns[begin : begin + width])
        for begin in range(0, len(columns), width)
    ]


def end_to_end(columns: list[Column], method: str) -> Column:
    """Takes columns of one length."""
    if len(columns) == 1:
        return columns[0]
    context = columns[0].context
    return core.stack_columns(context, core.table_create(context, made_alike(columns, method)))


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
    for positions in core.alike_columns(core.table_create(columns[0].context, columns)):
        if len(positions) < MANY_COLUMNS:
            yield from (([i], alone(columns[i])) for i in positions)
        else:
            yield positions, numbered_chain([columns[i] for i in positions])


def copy_of(column: Column) -> Column:
    return take(column, core.grid_sequence(column.context, 1, len(column), 0, 1))
