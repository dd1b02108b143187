"""Groups a partition once for all its aggregates, where Dask would ask for them one by one.

What Dask cannot combine from partial results without pandas runs on whole groups, after a shuffle.
"""

from __future__ import annotations

from typing import Any

from dask.dataframe.dask_expr import _groupby, new_collection
from dask.dataframe.groupby import _compute_sum_of_squares
from dask.typing import no_default
from dask.utils import M

import colonnade as cl
from colonnade._unsupported import unsupported

_NEED_WHOLE_GROUPS = (list, "list", "nunique", "idxmin", "idxmax")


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


def _call_on_groups(
    frame: Any, by: Any, key: Any, args: Any, *, method: str, given: Any, **options: Any
) -> Any:
    grouped = frame.groupby(by, **options)
    return getattr(grouped if key is None else grouped[key], method)(*args, **given)


class _OnWholeGroups(_groupby.GroupByApply):
    grp_func = staticmethod(_call_on_groups)


def _needs_whole_groups(asked: Any) -> bool:
    if isinstance(asked, dict | list | tuple):
        return any(map(_needs_whole_groups, asked.values() if isinstance(asked, dict) else asked))
    return asked in _NEED_WHOLE_GROUPS


def ours(grouped: Any) -> Any:
    grouped.__class__ = SeriesGroupBy if isinstance(grouped, _groupby.SeriesGroupBy) else GroupBy
    return grouped


class GroupBy(_groupby.GroupBy):
    def __getitem__(self, key: Any) -> Any:
        return ours(super().__getitem__(key))

    def _on_whole_groups(self, method: str, *args: Any, **given: Any) -> Any:
        if not self.observed:
            raise unsupported(f"this grouped {method} with observed=False")
        shuffle = given.pop("shuffle_method", None)
        for plan in "split_every", "split_out":
            given.pop(plan, None)
        result = self._transform_like_op(
            _OnWholeGroups, None, no_default, shuffle, *args, method=method, given=given
        )
        if not self.sort or method in ("head", "tail"):
            return result
        keys = list(range(len(self.by)))
        whole = result.repartition(npartitions=1)
        return whole.map_partitions(M.sort_index, level=keys, sort_remaining=False)

    def aggregate(self, arg: Any = None, *more: Any, **options: Any) -> Any:
        if _needs_whole_groups([arg, options]):
            return self._on_whole_groups("agg", arg, **options)
        result = super().aggregate(arg, *more, **options)
        return _replacing(result, _groupby.GroupbyAggregation, _Aggregation)

    def mean(self, *args: Any, **options: Any) -> Any:
        return _replacing(super().mean(*args, **options), _groupby.Mean, _Mean)

    # Dask's own two give the label from a group's first partition, wherever its extreme lies.
    def idxmin(self, **options: Any) -> Any:
        return self._on_whole_groups("idxmin", **options)

    def idxmax(self, **options: Any) -> Any:
        return self._on_whole_groups("idxmax", **options)

    def head(self, n: int = 5, **options: Any) -> Any:
        return self._on_whole_groups("head", n, **options)

    def tail(self, n: int = 5, **options: Any) -> Any:
        return self._on_whole_groups("tail", n, **options)

    def cov(self, *args: Any, **options: Any) -> Any:
        raise unsupported("a grouped cov or corr of a Dask collection")

    corr = cov


class SeriesGroupBy(GroupBy, _groupby.SeriesGroupBy):
    def unique(self, **options: Any) -> Any:
        return self._on_whole_groups("unique", **options)

    def value_counts(self, **options: Any) -> Any:
        return self._on_whole_groups("value_counts", **options)
