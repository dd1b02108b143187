"""The covariance and correlation of two columns within groups."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._aggregates import Plan
from colonnade._columns import side_by_side
from colonnade._core import Column, Expression
from colonnade._dtypes import FLOATS, NUMBERS
from colonnade._group_base import GroupBase
from colonnade._labels import Labels, numbered
from colonnade._unsupported import unsupported


def _where_present(values: Column, other: Column) -> Column | Expression:
    if not other.null_count and other.kind not in FLOATS:
        return values
    missing = Expression("is_null", Expression("nan_to_null", other))
    return Expression("if_else", missing, core.Scalar(None, values.type), values)


class GroupPairs(GroupBase):
    __slots__ = ()

    def _paired(self, method: str, other: Any, min_periods: int | None, ddof: int) -> Any:
        """Products are taken about the groups' means, so that nothing large cancels."""
        if not isinstance(other, cl.Series) or not self._grouping.as_index:
            raise unsupported(
                f"{method} with as_index=False, or with other={type(other).__name__},"
            )
        values, grouping = self._values(), self._grouping
        x, y = values._data_at(0), values._aligned(other)
        if not {x.kind, y.kind} <= NUMBERS:
            raise unsupported(f"{method} of {x.kind} and {y.kind} values")
        context = x.context
        pair = core.evaluate(context, grouping.codes, [_where_present(x, y), _where_present(y, x)])
        means = grouping.spread(pair, [(0, "mean"), (1, "mean")])
        deviations = [
            Expression("subtract", *sides)
            for sides in zip(pair.columns, means.columns, strict=True)
        ]
        dx, dy = deviations
        factors = [(dx, dy), (dx, dx), (dy, dy)][: 3 if method == "corr" else 1]
        products = core.evaluate(context, pair, [Expression("multiply", *two) for two in factors])
        terms = cl.DataFrame._make(products, numbered(products.rows), Labels(range(len(factors))))
        asked = [(0, "count"), *[(i, "sum") for i in range(len(factors))]]
        keys, found = grouping.run(Plan(terms, asked, {}))
        count, total, *squares = found.columns
        if squares:
            scale = Expression("multiply", *[Expression("sqrt", each) for each in squares])
            result = Expression("divide", total, scale)
            clipped = Expression("least", Expression("greatest", result, -1.0), 1.0)
            result = Expression("if_else", Expression("is_nan", result), result, clipped)
        else:
            result = Expression("divide", total, Expression("subtract", count, ddof))
        enough = Expression("greater_equal", count, max(min_periods or 1, ddof + 1))
        result = Expression("if_else", enough, result, core.Scalar(None, "float64"))
        name = values._labels.values[0]
        return self._series_of(
            side_by_side(keys, core.evaluate(context, found, [result])), name, name
        )

    def cov(self, other: cl.Series, min_periods: int | None = None, ddof: int | None = 1) -> Any:
        return self._paired("cov", other, min_periods, 1 if ddof is None else ddof)

    def corr(
        self, other: cl.Series, method: str = "pearson", min_periods: int | None = None
    ) -> Any:
        if method != "pearson":
            raise unsupported(f"corr(method={method!r})")
        return self._paired("corr", other, min_periods, 1)
