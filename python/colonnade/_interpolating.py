"""`interpolate`: a missing value lies on the line between the values around it."""

from __future__ import annotations

from typing import Any

from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import alone, converted
from colonnade._core import Column, Expression, Table, Type, Window
from colonnade._dtypes import FLOATS, INTEGERS, TIMES
from colonnade._lookup import is_monotonic, unique_labels
from colonnade._unsupported import unsupported


def _places(source: Base, method: str) -> Column:
    """Where the rows lie along the line."""
    if method == "linear":
        return core.sequence(source._table.context, 0, 1, len(source))
    if method not in ("index", "values", "time"):
        raise unsupported(f"interpolate(method={method!r})")
    labels = source._index_columns()[0]
    if method == "time" and labels.kind not in TIMES:
        raise ValueError("time-weighted interpolation only works with an index of times")
    is_axis = len(source._axis.names) == 1 and labels.kind in INTEGERS | FLOATS | TIMES
    if not (is_axis and is_monotonic(alone(labels)) and unique_labels(source)):
        raise unsupported(f"interpolate(method={method!r}) on labels that do not rise")
    return converted(labels, Type("int64")) if labels.kind in TIMES else labels


def _filled(table: Table, direction: str, limit: int = -1) -> list[Column]:
    fills = [(i, Window(f"fill_{direction}", rows=limit)) for i in range(table.column_count)]
    return core.window(table.context, None, table, fills, nan_is_null=True).columns


def _missing(values: Column) -> Expression:
    return Expression("is_null", Expression("nan_to_null", values))


def _on_line(place: Column, before: tuple[Column, ...], after: tuple[Column, ...]) -> Expression:
    """Takes two pairs of a place and a value. An infinite or lone value holds throughout."""
    x, x0, y0, x1, y1 = (
        Expression("nan_to_null", Expression("cast", each, type="float64"))
        for each in (place, *before, *after)
    )
    slope = Expression("divide", Expression("subtract", y1, y0), Expression("subtract", x1, x0))
    line = Expression("add", Expression("multiply", slope, Expression("subtract", x, x0)), y0)
    level = Expression("coalesce", Expression("add", y0, y1), Expression("coalesce", y0, y1))
    return Expression("coalesce", Expression("nan_to_null", line), level)


def interpolated(source: Base, method: str, limit: Any, direction: Any, area: Any) -> list[Column]:
    if direction not in (None, "forward", "backward", "both"):
        raise ValueError(f"Invalid limit_direction: {direction!r}")
    if area not in (None, "inside"):
        raise unsupported(f"interpolate(limit_area={area!r})")
    if limit is not None and (not hasattr(limit, "__index__") or limit < 1):
        raise ValueError("Limit must be an integer greater than 0")
    columns, place, gapped = source._data(), _places(source, method), []
    for i, column in enumerate(columns):
        if column.kind in FLOATS or (column.kind in INTEGERS and column.null_count):
            gapped.append(i)
        elif column.kind == "string":
            raise TypeError("Cannot interpolate with str dtype")
        elif column.null_count:
            raise unsupported(f"interpolate of {column.kind} values")
    if not gapped:
        return columns
    context, values = place.context, [columns[i] for i in gapped]
    known = [Expression("if_else", _missing(each), None, place) for each in values]
    points = core.evaluate(context, alone(place), known).columns + values
    table, count = core.table_create(context, points), len(values)
    around = {side: _filled(table, side) for side in ("forward", "backward")}
    sides = list(around) if direction == "both" else [direction or "forward"]
    reaches = [
        around[side] if limit is None else _filled(table, side, min(limit, len(source)))
        for side in sides
    ]
    results = []
    for i, column in enumerate(values):
        before, after = ((filled[i], filled[count + i]) for filled in around.values())
        stays = Expression("is_null", Expression("coalesce", reaches[0][i], reaches[-1][i]))
        for end in (before, after) if area else ():
            stays = Expression("or", stays, Expression("is_null", end[0]))
        line = Expression("if_else", stays, None, _on_line(place, before, after))
        to = "float32" if column.kind == "float32" else "float64"
        own = Expression("nan_to_null", Expression("cast", column, type=to))
        results.append(Expression("coalesce", own, Expression("cast", line, type=to)))
    for i, column in zip(gapped, core.evaluate(context, table, results).columns, strict=True):
        columns[i] = column
    return columns
