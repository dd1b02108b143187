"""`corr` and `cov`."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import all_converted, table_of
from colonnade._construct import adopted
from colonnade._core import Expression, Table, Type
from colonnade._dtypes import NUMBERS, NUMPY_KINDS, TIMES, value_type
from colonnade._lazy import np
from colonnade._ranking import ranked
from colonnade._unsupported import unsupported
from colonnade.index import index_of_labels


def _numbers(table: Table, method: str) -> Table:
    if NUMPY_KINDS.issuperset(table.kinds):
        return table
    columns = table.columns
    for kind in {value_type(column).kind for column in columns} - NUMBERS - {"null"}:
        if kind in TIMES and method == "cov":
            raise TypeError("columns of times are not supported for cov")
        if kind not in TIMES:
            raise ValueError(f"could not convert {kind} to float; pass numeric_only=True")
    types = [Type("int64" if value_type(each).kind in TIMES else "float64") for each in columns]
    return core.table_create(table.context, all_converted(columns, types))


def _is_ranked(method: Any) -> bool:
    if callable(method) or method == "kendall":
        raise unsupported(f"corr(method={method!r})")
    if method not in ("pearson", "spearman"):
        raise ValueError(
            f"method must be 'pearson', 'spearman', 'kendall' or a callable, not {method!r}"
        )
    return bool(method == "spearman")


def _counts(table: Table) -> list[int]:
    requests = [(i, "count") for i in range(table.column_count)]
    return [each.value for each in core.reduce(table.context, table, requests, nan_is_null=True)]


def _square(frame: Base, table: Table) -> cl.DataFrame:
    index = index_of_labels(table.context, frame._labels)
    return cl.DataFrame._beside_index(index, table, frame._labels)


def _numeric(frame: Base, numeric_only: bool) -> Base:
    return frame._numeric_part() if numeric_only else frame


def frame_corr(
    frame: Base, method: Any, min_periods: int | None, numeric_only: bool
) -> cl.DataFrame:
    frame = _numeric(frame, numeric_only)
    context, table = frame._table.context, _numbers(frame._data_table(), "corr")
    if _is_ranked(method):
        if any(count < table.rows for count in _counts(table)):
            raise unsupported("DataFrame.corr(method='spearman') with missing values (use dropna)")
        table = table_of(context, ranked(table, None, "average", True, "keep", False), table.rows)
    options = {"correlation": True, "skip_infinite": True}
    return _square(frame, core.covariance(context, table, min_count=min_periods or 0, **options))


def frame_cov(
    frame: Base, min_periods: int | None, ddof: int | None, numeric_only: bool
) -> cl.DataFrame:
    """Where any value is missing, pandas skips infinities too, and always divides by n - 1."""
    frame = _numeric(frame, numeric_only)
    table = _numbers(frame._data_table(), "cov")
    has_missing = any(table.null_counts) or any(count < table.rows for count in _counts(table))
    result = core.covariance(
        table.context,
        table,
        skip_infinite=has_missing,
        ddof=1 if has_missing or ddof is None else ddof,
        min_count=min_periods or 0,
    )
    return _square(frame, result)


def of_two(left: Base, right: Any, method: Any, min_periods: int | None, ddof: int | None) -> Any:
    """The correlation of two series by `method`, or their covariance if that is None."""
    sides = left._align(adopted(right), "inner")
    context = left._table.context
    table = core.table_create(context, [side._data_at(0) for side in sides])
    table = _numbers(table, "corr")
    if method is not None and _is_ranked(method):
        missing = [Expression("is_null", Expression("nan_to_null", each)) for each in table.columns]
        both = core.evaluate_column(context, table, Expression("not", Expression("or", *missing)))
        table = core.rank(context, core.filter(context, table, both))
    result = core.covariance(
        context,
        table,
        correlation=method is not None,
        ddof=1 if ddof is None else ddof,
        min_count=min_periods or 0,
    )
    return np.float64(core.column_get(context, result.column(0), 1).value)
