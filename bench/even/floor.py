"""Times the C API's operations on many kinds of column, against the device's memory bandwidth.

A cell is the time in copies: how many times as long the call took as copying the column does.
With --peers it is instead the time of the fastest of Polars, pyarrow and DuckDB over Colonnade's,
and the ten least follow. Operations that do not apply to a kind are left blank.
"""

import argparse
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from math import isfinite
from typing import Any

import pyarrow as pa
from columns import (
    below,
    best_seconds,
    chance,
    compute,
    context,
    counting,
    prefixed,
    scrambled,
    table,
)

from colonnade import _core as core
from colonnade._core import Column, Expression, Table

DISTINCT_VALUES = 1000


def with_nulls(column: Column) -> Column:
    rows = counting(len(column))
    holes = compute("if_else", chance(90, len(column), 9), rows, None)
    return core.gather(context, table(column), holes).columns[0]


def repeated(values: Any, picks: Column) -> Column:
    return core.gather(context, table(core.column_import(context, values)), picks).columns[0]


def kinds(rows: int) -> Iterator[tuple[str, Callable[[], Column]]]:
    picks = below(DISTINCT_VALUES, rows, 1)
    each = range(DISTINCT_VALUES)
    convert = partial(core.cast, context, picks)
    yield "int64", partial(convert, "int64")
    yield "nullable", partial(with_nulls, picks)
    yield (
        "sliced",
        lambda: core.column_slice(
            context, with_nulls(below(DISTINCT_VALUES, rows + 3, 1)), 3, rows + 3
        ),
    )
    yield "int16", partial(convert, "int16")
    yield "bool", partial(chance, 50, rows, 1)
    yield "float32", partial(convert, "float32")
    yield "decimal128", partial(convert, pa.decimal128(20, 2))
    yield "string", partial(prefixed, "name ", picks)
    yield "long string", lambda: prefixed("x" * 40, scrambled(picks))
    yield "dictionary", lambda: core.dictionary_encode(context, prefixed("name ", picks))
    yield "list", partial(repeated, pa.array([list(range(i, i + i % 7)) for i in each]), picks)
    yield "struct", partial(repeated, pa.array([{"a": i, "b": str(i)} for i in each]), picks)


def companions(column: Column) -> dict[str, Column]:
    """The column shuffled, group numbers, row numbers, a mask and the shuffle."""
    rows = len(column)
    groups, shuffle = below(DISTINCT_VALUES, rows, 2), below(rows, rows, 4)
    other = core.gather(context, table(column), shuffle).column(0)
    return {"w": other, "g": groups, "n": counting(rows), "m": chance(50, rows, 3), "s": shuffle}


def distinct_in_order(column: Column) -> Table:
    few = core.distinct(context, table(column), table(column))
    return core.sort(context, few, few)


def operations(column: Column) -> dict[str, Callable[[], Any]]:
    rows, own, few = len(column), table(column), distinct_in_order(column)
    other, labels, counted, mask, shuffle = companions(column).values()
    groups, numbers = table(labels), table(counted)

    def call(function: Any, *arguments: Any, **options: Any) -> Callable[[], Any]:
        return partial(function, context, *arguments, **options)

    def by_group(op: str) -> Callable[[], Any]:
        return call(core.groupby, groups, own, [(0, op)])

    def along(window: core.Window, keys: Table | None = None) -> Callable[[], Any]:
        return call(core.window, keys, own, [(0, window)])

    return {
        "concatenate": call(core.concatenate, core.split(context, own, [rows // 3])),
        "filter": call(core.filter, own, mask),
        "gather": call(core.gather, own, shuffle),
        "scatter": call(
            core.scatter,
            own,
            below(rows, rows // 10, 5),
            core.slice(context, own, [(0, rows // 10)])[0],
        ),
        "partition": call(core.hash_partition, own, own, 64),
        "pack": call(core.pack, own),
        "hash": call(core.hash_rows, own),
        "add": call(core.evaluate, own, [Expression("add", column, other)]),
        "compare": call(core.evaluate, own, [Expression("less", column, other)]),
        "if_else": call(core.evaluate, own, [Expression("if_else", mask, column, other)]),
        "to text": call(core.cast, column, "string"),
        **{
            op: call(core.column_reduce, column, op)
            for op in ["sum", "min", "var", "argmax", "median"]
        },
        "group key": call(core.groupby, own, numbers, [(0, "sum")]),
        **{
            f"group {op}": by_group(op)
            for op in ["sum", "min", "var", "first", "median", "count_distinct"]
        },
        "semi": call(core.membership_join, own, few, "semi"),
        "join": call(core.join, own, few, "inner"),
        "distinct": call(core.distinct, own, own),
        "encode": call(core.dictionary_encode, column),
        "sort": call(core.sorted_order, own),
        "top_k": call(core.top_k, own, 100),
        "rank": call(core.rank, own),
        "search": call(core.search_sorted, few, own),
        "shift": along(core.Window("shift", rows=1)),
        "cumsum": along(core.Window("cumulative", "sum")),
        "rolling": along(core.Window("rolling", "mean", rows=20, finite_floats=True)),
        "group cumsum": along(core.Window("cumulative", "sum"), groups),
    }


def seconds_per_byte() -> float:
    halves = core.split(context, table(counting(1 << 25)), [1 << 24])
    return best_seconds(partial(core.concatenate, context, halves)) / (8 << 25)


def peer_clock(column: Column) -> Callable[[str], float]:
    from peers import Peers

    columns = {"v": column} | companions(column)
    few = pa.table({"v": distinct_in_order(column).column(0).to_arrow()})
    return Peers(pa.table({name: c.to_arrow() for name, c in columns.items()}), few).least_seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("operations", nargs="*", default=["*"], help="patterns, such as 'group *'")
    parser.add_argument("--kinds", default="*", help="a pattern, such as '*string'")
    parser.add_argument("--rows", type=int, default=10_000_000)
    scale = parser.add_mutually_exclusive_group()
    scale.add_argument("--ms", action="store_true", help="print milliseconds, not copies")
    scale.add_argument("--peers", action="store_true", help="compare with other engines on the CPU")
    given = parser.parse_args()
    speed = seconds_per_byte()
    chosen = {name: make for name, make in kinds(given.rows) if fnmatchcase(name, given.kinds)}
    cells: dict[tuple[str, str], float] = {}
    for name, make in chosen.items():
        column = make()
        unit = 1e-3 if given.ms else speed * len(core.pack(context, table(column)))
        peer_seconds = peer_clock(column) if given.peers else None
        for operation, run in operations(column).items():
            if any(fnmatchcase(operation, pattern) for pattern in given.operations):
                with suppress(TypeError):
                    own = best_seconds(run, 2)
                    cell = peer_seconds(operation) / own if peer_seconds else own / unit
                    cells |= {(operation, name): cell} if isfinite(cell) else {}
    print("operation", *chosen, sep="\t")
    for operation in dict.fromkeys(operation for operation, _ in cells):
        row = (f"{cells[operation, k]:.3g}" if (operation, k) in cells else "" for k in chosen)
        print(operation, *row, sep="\t")
    for operation, name in sorted(cells, key=cells.__getitem__)[: 10 * given.peers]:
        print(f"# {operation} of {name}: {cells[operation, name]:.2f}")


if __name__ == "__main__":
    main()
