"""Reshaping, summaries and plots."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _correlation, _long, _plotting, _resampling, _summaries, _wide
from colonnade._binning import cut, get_dummies, qcut
from colonnade._combine import concat
from colonnade._lazy import pd
from colonnade._long import melt
from colonnade._moments import Moments
from colonnade._pivot_tables import crosstab, pivot_table
from colonnade._unsupported import only_defaults, refuse_others, require_row_axis
from colonnade._wide import pivot

__all__ = ["concat", "crosstab", "cut", "get_dummies", "melt", "pivot", "pivot_table", "qcut"]


_APPLY_OPTIONS = {"raw", "result_type", "by_row", "engine", "engine_kwargs"}


class Reshaping(Moments):
    __slots__ = ()

    def unstack(self, level: Any = -1, fill_value: Any = None, sort: bool = True) -> Any:
        return _wide.unstack(self, level, fill_value, "key" if sort else "first_seen")

    def describe(self, percentiles: Any = None, include: Any = None, exclude: Any = None) -> Any:
        return _summaries.describe(self, percentiles, include, exclude)

    def agg(self, func: Any = None, axis: Any = 0, *args: Any, **kwargs: Any) -> Any:
        """Takes a name or a function, a list or dict of them, or named aggregations."""
        if isinstance(func, str) and axis != 0:
            return getattr(self, func)(*args, axis=axis, **kwargs)
        require_row_axis("agg", axis)
        return _summaries.aggregate(self, func, args, kwargs)

    aggregate = agg

    def resample(
        self,
        rule: Any,
        closed: str | None = None,
        label: str | None = None,
        *,
        on: Any = None,
        origin: Any = "start_day",
        offset: Any = None,
        **others: Any,
    ) -> _resampling.Resampler:
        refuse_others("resample", others)
        grouper = pd.Grouper(
            key=on, freq=rule, closed=closed, label=label, origin=origin, offset=offset
        )
        return _resampling.Resampler(self.groupby(grouper))

    @property
    def plot(self) -> _plotting.PlotAccessor:
        return _plotting.PlotAccessor(self.copy())

    def hist(self, *args: Any, **kwargs: Any) -> Any:
        return _plotting.draw(self, "hist", *args, **kwargs)


class FrameReshaping(Reshaping):
    __slots__ = ()

    melt = melt
    pivot = pivot
    pivot_table = pivot_table

    def stack(self, level: Any = -1, future_stack: bool = True, **others: Any) -> Any:
        refuse_others("stack", others)
        only_defaults("stack", future_stack=(future_stack, True))
        return _long.stack(self, level)

    def transpose(self, **others: Any) -> cl.DataFrame:
        refuse_others("transpose", others)
        return _long.transposed(self)

    @property
    def T(self) -> cl.DataFrame:
        return self.transpose()

    def corr(
        self, method: Any = "pearson", min_periods: int | None = 1, numeric_only: bool = False
    ) -> cl.DataFrame:
        return _correlation.frame_corr(self, method, min_periods, numeric_only)

    def cov(
        self, min_periods: int | None = None, ddof: int | None = 1, numeric_only: bool = False
    ) -> cl.DataFrame:
        return _correlation.frame_cov(self, min_periods, ddof, numeric_only)

    def apply(self, func: Any, axis: Any = 0, args: tuple[Any, ...] = (), **kwargs: Any) -> Any:
        """Calls a function with each column."""
        refuse_others("apply", {name: kwargs.pop(name) for name in _APPLY_OPTIONS & kwargs.keys()})
        if not callable(func):
            return self.agg(func, axis, *args, **kwargs)
        require_row_axis("apply", axis)
        return _summaries.apply(self, lambda column: func(column, *args, **kwargs))

    def boxplot(self, *args: Any, **kwargs: Any) -> Any:
        return _plotting.draw(self, "boxplot", *args, **kwargs)


class SeriesReshaping(Reshaping):
    __slots__ = ()

    def transpose(self) -> Any:
        return self.copy()

    T = property(transpose)

    def corr(self, other: Any, method: Any = "pearson", min_periods: int | None = None) -> Any:
        return _correlation.of_two(self, other, method or "", min_periods, None)

    def cov(self, other: Any, min_periods: int | None = None, ddof: int | None = 1) -> Any:
        return _correlation.of_two(self, other, None, min_periods, ddof)

    def autocorr(self, lag: int = 1) -> Any:
        return self.corr(self.shift(lag))
