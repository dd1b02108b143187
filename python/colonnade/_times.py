"""Making timestamps."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade._columns import converted, decoded
from colonnade._core import Type
from colonnade._dtypes import INTEGERS
from colonnade._lazy import pa
from colonnade._unsupported import only_defaults, refuse_others, unsupported


def to_datetime(
    arg: cl.Series,
    errors: str = "raise",
    *,
    utc: bool = False,
    unit: str | None = None,
    **others: Any,
) -> cl.Series:
    """Takes a series of timestamps, dates, or integers that count `unit` since 1970."""
    refuse_others("to_datetime", others)
    only_defaults("to_datetime", errors=(errors, "raise"))
    if not isinstance(arg, cl.Series):
        raise unsupported(f"to_datetime(arg={type(arg).__name__})")
    column = decoded(arg._column)
    if column.kind in INTEGERS and unit in (None, "s", "ms", "us", "ns"):
        counts = converted(column, Type(pa.timestamp(unit or "ns")))
        column = converted(counts, Type(pa.timestamp("ns" if unit in (None, "ns") else "us")))
    elif unit is not None:
        raise unsupported(f"to_datetime(unit={unit!r}) on {column.kind}")
    elif column.kind in ("date32", "date64"):
        column = converted(column, Type(pa.timestamp("s")))
    elif column.kind != "timestamp":
        advice = " (read_csv has parse_dates)" if column.kind == "string" else ""
        raise unsupported(f"to_datetime on {column.kind}{advice}")
    if utc:
        column = converted(
            converted(column, Type("int64")), Type(pa.timestamp(column.type.unit, "UTC"))
        )
    return arg._with_column(column)
