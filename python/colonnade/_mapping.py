"""Looking values up in a dict or a series."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import codes_of, made_alike
from colonnade._columns import alone, count_valid, take
from colonnade._core import Column
from colonnade._dtypes import NUMBERS, value_type
from colonnade._host import is_missing, upload
from colonnade._lookup import is_unique, positions_of
from colonnade._unsupported import unsupported


def _entries(rule: Any, column: Column) -> tuple[core.Table, Column]:
    """The keys and the values."""
    if not isinstance(rule, Mapping):
        series = cl.Series(rule)
        return series._index_table(), series._column
    if hasattr(rule, "__missing__"):
        raise unsupported(f"mapping with a {type(rule).__name__}, which makes up missing keys,")
    # Text never equals a number, and one column cannot hold both.
    kind = value_type(column).kind
    if kind == "string" or kind in NUMBERS:
        text = kind == "string"
        rule = {k: v for k, v in rule.items() if isinstance(k, str) == text or is_missing(k)}
    keys = [None if is_missing(key) else key for key in rule]
    values = upload(column.context, list(rule.values()))
    return alone(upload(column.context, keys)), values


def _places(column: Column, keys: core.Table) -> Column:
    return positions_of(keys, alone(column), "the keys of a mapping must be unique")


def mapped(column: Column, rule: Any, skip_missing: bool) -> Column:
    """A value that is not among the keys gives a missing value."""
    context = column.context
    keys, values = _entries(rule, column)
    if values.kind == "null":
        values = core.column_from_scalar(context, core.Scalar(None, "float64"), len(values))
    if column.kind == "dictionary":
        return _categories_mapped(column, keys, values, skip_missing)
    if skip_missing and keys.column_count == 1:
        present = core.logic(
            context, core.is_null(context, keys.column(0), nan_is_null=True), "not"
        )
        keys = core.filter(context, keys, present)
        values = core.filter(context, alone(values), present).column(0)
    return take(values, _places(column, keys))


def _categories_mapped(
    column: Column, keys: core.Table, values: Column, skip_missing: bool
) -> Column:
    """The result is categorical if the categories stay distinct."""
    context = column.context
    if column.null_count and not skip_missing and count_valid(keys.column(0)) < keys.rows:
        return take(values, _places(column, keys))
    new = take(values, _places(column.child(0), keys))
    if new.kind != "dictionary" and count_valid(new) == len(new) and is_unique(alone(new)):
        return core.dictionary_create(context, codes_of(column), new, ordered=column.type.ordered)
    return take(new, codes_of(column))


def replaced(column: Column, rule: Any) -> Column:
    """A value that is not among the keys stays."""
    context = column.context
    keys, values = _entries(rule, column)
    places = _places(column, keys)
    if places.null_count == len(places):
        return column
    if not places.null_count:
        return take(values, places)
    column, values = made_alike([column, values], "rename")
    rows = core.true_rows(context, core.logic(context, core.is_null(context, places), "not"))
    return core.scatter(
        context, alone(column), rows, alone(take(values, take(places, rows)))
    ).column(0)
