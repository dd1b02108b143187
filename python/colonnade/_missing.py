"""Finding and dropping missing values."""

from __future__ import annotations

from typing import Any

from colonnade import _core as core
from colonnade._base import Base
from colonnade._core import Column, Table
from colonnade._dtypes import FLOATS
from colonnade._lazy import pd


def isna(obj: Any) -> Any:
    return obj.isna() if isinstance(obj, Base) else pd.isna(obj)


def notna(obj: Any) -> Any:
    return obj.notna() if isinstance(obj, Base) else pd.notna(obj)


def least_present(count: int, how: Any, thresh: Any) -> int:
    """How many of `count` values must be present for `dropna` to keep them."""
    if thresh is not None:
        if how is not None:
            raise TypeError("You cannot set both the how and thresh arguments at the same time.")
        return int(thresh)
    if how not in (None, "any", "all"):
        raise ValueError(f"invalid how option: {how}")
    return 1 if how == "all" else count


def rows_with(least: int, table: Table) -> Column | None:
    """A mask of the rows with at least so many values. None if it is plain that all have."""
    context = table.context
    facts = zip(table.null_counts, table.kinds, strict=True)
    doubtful = [i for i, (nulls, kind) in enumerate(facts) if nulls or kind in FLOATS]
    least -= table.column_count - len(doubtful)
    if least <= 0:
        return None
    if least > len(doubtful):
        return core.column_from_scalar(context, False, table.rows)
    if len(doubtful) == 1:
        missing = core.is_null(context, table.column(doubtful[0]), nan_is_null=True)
        return core.logic(context, missing, "not")
    tested = core.table_select(context, table, doubtful)
    counts = core.reduce_rows(context, tested, "count", nan_is_null=True)
    return core.compare(
        context, counts, "greater_equal", core.column_from_scalar(context, least, 1)
    )


def columns_with(least: int, table: Table) -> list[int]:
    asked = [(i, "count") for i in range(table.column_count)]
    counts = core.reduce(table.context, table, asked, nan_is_null=True)
    return [i for i, count in enumerate(counts) if count.value >= least]
