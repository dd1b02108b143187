"""Inputs that are made on the device, and the clock."""

import time
from collections.abc import Callable
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._core import Column, Expression, Table

context = cl.get_context()


def table(*columns: Column) -> Table:
    return core.table_create(context, columns)


def compute(op: str, first: Column, *others: Any, **options: Any) -> Column:
    return core.evaluate_column(context, table(first), Expression(op, first, *others, **options))


def counting(rows: int) -> Column:
    return core.sequence(context, 0, 1, rows)


def scrambled(numbers: Column, seed: int = 0) -> Column:
    """A 63-bit number for each, with no pattern or small range."""
    bits = compute("shift_right", core.hash_rows(context, table(numbers), seed=seed), 1)
    return core.cast(context, bits, "int64")


def below(limit: int, rows: int, seed: int) -> Column:
    return compute("modulo", scrambled(counting(rows), seed), limit)


def chance(percent: int, rows: int, seed: int) -> Column:
    return compute("less", below(100, rows, seed), percent)


def prefixed(prefix: str, numbers: Column) -> Column:
    parts = [core.column_from_scalar(context, prefix, 1), core.cast(context, numbers, "string")]
    return core.text_concatenate(context, parts, "")


def best_seconds(run: Callable[[], Any], runs: int = 3) -> float:
    """The least time of several runs, after one to warm the pool. A slow call runs fewer times."""
    times: list[float] = []
    while len(times) <= runs and sum(times[1:]) < 0.5:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)
