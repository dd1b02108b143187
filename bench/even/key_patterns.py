"""Times hash tables and sorts on keys that tend to hurt them.

Uniform keys are drawn from a tenth as many values as there are rows, and their time is in
milliseconds. Other times are multiples of it. Text keys are set against uniform text of their size.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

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
from colonnade._core import Column

PREFIX = "a long prefix that every row shares, " * 2


def number_patterns(rows: int) -> Iterator[tuple[str, Column]]:
    numbers = below(rows // 10, rows, 1)
    uniform = scrambled(numbers)
    early = compute("less", counting(rows), min(1_000_000, rows // 4))
    yield "uniform", uniform
    yield "all equal", core.column_from_scalar(context, 1 << 60, rows)
    yield "all distinct", scrambled(counting(rows))
    yield "sorted", core.sort(context, table(uniform), table(uniform)).columns[0]
    yield "multiples of 2^32", compute("shift_left", numbers, 32)
    yield "one hot key", compute("if_else", chance(50, rows, 2), 1 << 60, uniform)
    yield "equal at first", compute("if_else", early, 7, uniform)
    yield "equal later", compute("if_else", early, uniform, 7)
    yield "small with outliers", compute("if_else", compute("equal", numbers, 5), 1 << 60, numbers)


def text_patterns(rows: int) -> Iterator[tuple[str, Column]]:
    numbers = below(rows // 10, rows, 1)
    parts = [prefixed("", numbers), core.column_from_scalar(context, PREFIX, 1)]
    yield "uniform text", core.text_concatenate(context, parts, "")
    yield "long shared prefix", prefixed(PREFIX, numbers)
    yield "all equal text", prefixed(PREFIX, compute("multiply", numbers, 0))


def operations(column: Column) -> dict[str, Callable[[], Any]]:
    keys = table(column)
    values = table(core.cast(context, counting(len(column)), "float64"))
    distinct = core.distinct(context, keys, keys)
    some = core.slice(context, distinct, [(0, min(distinct.rows, len(column) // 10))])[0]

    return {
        "groupby": partial(core.groupby, context, keys, values, [(0, "sum")]),
        "median": partial(core.groupby, context, keys, values, [(0, "median")]),
        "distinct": partial(core.distinct, context, keys, keys),
        "probe": partial(core.membership_join, context, keys, some, "semi"),
        "build": partial(core.membership_join, context, some, keys, "semi"),
        "join": partial(core.join, context, keys, some, "inner"),
        "join on repeats": partial(core.join, context, some, keys, "inner"),
        "sort": partial(core.sorted_order, context, keys),
        "partition": partial(core.hash_partition, context, values, keys, 64),
    }


def report(patterns: Iterator[tuple[str, Column]]) -> None:
    uniform: list[float] = []
    for name, column in patterns:
        runs = operations(column)
        times = [best_seconds(run) for run in runs.values()]
        if uniform:
            cells = [f"{own / usual:.1f}x" for own, usual in zip(times, uniform, strict=True)]
        else:
            print("keys", *runs, sep="\t")
            uniform, cells = times, [f"{seconds * 1e3:.2f}" for seconds in times]
        print(name, *cells, sep="\t", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    rows = parser.parse_args().rows
    report(number_patterns(rows))
    report(text_patterns(rows // 4))
