"""Groups a partition once for all its aggregates, where Dask would ask for them one by one."""

from __future__ import annotations

from typing import Any

from dask.dataframe.dask_expr import _groupby, new_collection
from dask.dataframe.groupby import _compute_sum_of_squares

import colonnade as cl


def _grouped(frame: cl.DataFrame, by: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return _groupby._groupby_raise_unaligned(frame, by=by, **options)


class _Partials(_groupby.DecomposableGroupbyAggregation):
    @staticmethod
    def chunk(frame: Any, *by: Any, funcs: list[Any], **options: Any) -> Any:
        """Each of `funcs` is a label, a function and its arguments. Simple ones name a method."""
        asked, squares = {}, {}
        for label, function, given in funcs:
            column, method = given.get("column"), getattr(given.get("func"), "method", None)
            if column is not None and function is _compute_sum_of_squares:
                squares[label] = frame[column].astype("float64") ** 2
                column, method = label, "sum"
            if column is None or method is None:
                return _groupby._groupby_apply_funcs(frame, *by, funcs=funcs, **options)
            asked[label] = column, method
        return _grouped(frame.assign(**squares), by, options).agg(**asked)


class _Aggregation(_groupby.GroupbyAggregation):
    def _lower(self) -> Any:
        lowered = super()._lower()
        return _Partials(*lowered.operands) if self._is_decomposable else lowered


class _Mean(_groupby.Mean):
    @staticmethod
    def chunk(frame: Any, *by: Any, **options: Any) -> Any:
        """The sums, and then the counts."""
        frame = frame.to_frame() if frame.ndim == 1 else frame
        labels = list(_groupby._mean_chunk(frame.head(0), *map(_no_rows, by), **options).columns)
        columns = labels[: len(labels) // 2]
        asked = [(column, method) for method in ("sum", "count") for column in columns]
        if not asked:
            return _groupby._mean_chunk(frame, *by, **options)
        partials = _grouped(frame, by, options).agg(**{str(i): x for i, x in enumerate(asked)})
        partials.columns = labels
        return partials


def _no_rows(key: Any) -> Any:
    return key[:0] if isinstance(key, cl.Series | cl.Index) else key


def _replacing(result: Any, usual: Any, ours: Any) -> Any:
    """`result`, with ours for the last step that is Dask's usual one."""
    step = next((e for e in result.expr.find_operations(usual) if type(e) is usual), None)
    if step is None:
        return result
    return new_collection(result.expr.substitute(step, ours(*step.operands)))


class GroupBy(_groupby.GroupBy):
    def __getitem__(self, key: Any) -> Any:
        chosen = super().__getitem__(key)
        chosen.__class__ = SeriesGroupBy if isinstance(chosen, _groupby.SeriesGroupBy) else GroupBy
        return chosen

    def aggregate(self, *args: Any, **options: Any) -> Any:
        result = super().aggregate(*args, **options)
        return _replacing(result, _groupby.GroupbyAggregation, _Aggregation)

    def mean(self, *args: Any, **options: Any) -> Any:
        return _replacing(super().mean(*args, **options), _groupby.Mean, _Mean)


class SeriesGroupBy(_groupby.SeriesGroupBy, GroupBy):
    pass
