"""Dask's collections, with the joins that they lack and the methods that would call pandas."""

from __future__ import annotations

from typing import Any

import dask
import dask.dataframe as dd
from dask.dataframe.dask_expr import new_collection
from dask.dataframe.dask_expr._collection import FrameBase
from dask.dataframe.dask_expr._merge import Merge
from dask.utils import M

from colonnade._labels import as_list
from colonnade._unsupported import refuse_others, unsupported
from colonnade.dask import _shuffle
from colonnade.dask._files import ParquetEngine
from colonnade.dask._groupby import ours
from colonnade.dask._reductions import DistinctEstimate, LabelOfGreatest, LabelOfLeast
from colonnade.dask._sort import SortByRanges, sampled_splitters


class _MembershipJoin(Merge):
    """A left row must meet all its matches at once, so only a whole right side is broadcast."""

    is_broadcast_join = False

    @property
    def _is_single_partition_broadcast(self) -> bool:
        return bool(self.right.npartitions == 1)


class _Collection(FrameBase):
    def groupby(self, *args: Any, **options: Any) -> Any:
        return ours(super().groupby(*args, **options))

    def drop_duplicates(self, *args: Any, shuffle_method: Any = None, **options: Any) -> Any:
        method = _shuffle.chosen(shuffle_method)
        return super().drop_duplicates(*args, shuffle_method=method, **options)

    def idxmin(self, *args: Any, **options: Any) -> Any:
        return self._label_of(LabelOfLeast, *args, **options)

    def idxmax(self, *args: Any, **options: Any) -> Any:
        return self._label_of(LabelOfGreatest, *args, **options)

    def _label_of(
        self,
        step: Any,
        axis: Any = 0,
        skipna: bool = True,
        numeric_only: bool = False,
        split_every: Any = False,
    ) -> Any:
        if self._validate_axis(axis) == 1:
            return getattr(super(), step._reduction_attribute)(axis, skipna, numeric_only)
        return new_collection(step(self, skipna, numeric_only, split_every))

    def nunique_approx(self, split_every: Any = None) -> Any:
        return new_collection(DistinctEstimate(self, split_every))

    def to_bag(self, *args: Any, **options: Any) -> Any:
        return self.to_backend("pandas").to_bag(*args, **options)


class Series(_Collection, dd.Series):
    def unique(self, *args: Any, shuffle_method: Any = None, **options: Any) -> Any:
        return super().unique(*args, shuffle_method=_shuffle.chosen(shuffle_method), **options)


class Index(Series, dd.Index):
    pass


class DataFrame(_Collection, dd.DataFrame):
    def merge(
        self,
        right: Any,
        how: str = "inner",
        on: Any = None,
        left_on: Any = None,
        right_on: Any = None,
        *more: Any,
        **options: Any,
    ) -> Any:
        """Also takes `how="leftanti"`."""
        if not isinstance(right, dd.DataFrame | dd.Series):
            right = dd.from_pandas(right, npartitions=1, sort=False)
        right = right.to_backend("colonnade")
        if how not in ("leftsemi", "leftanti"):
            return super().merge(right, how, on, left_on, right_on, *more, **options)
        if more:
            raise unsupported(f"merge(how={how!r}) on an index")
        shared = [label for label in self.columns if label in right.columns]
        left_keys, right_keys = (as_list(on or side or shared) for side in (left_on, right_on))
        right = right[right_keys].rename(columns=dict(zip(right_keys, left_keys, strict=True)))
        if options.pop("broadcast", None) is True:
            right = right.repartition(npartitions=1)
        shuffle = {"shuffle_method": options.pop("shuffle_method", None)}
        shuffle["_npartitions"] = options.pop("npartitions", None)
        refuse_others(f"merge(how={how!r})", options)
        return new_collection(_MembershipJoin(self, right, how, left_keys, left_keys, **shuffle))

    def pivot_table(self, index: Any, columns: Any, values: Any, aggfunc: str = "mean") -> Any:
        super().pivot_table(index, columns, values, aggfunc)  # It checks the arguments.
        grouped = self.groupby([index, columns], observed=True, dropna=True)[as_list(values)]
        cells = grouped.agg(aggfunc, split_out=1).reset_index()
        again = "sum" if aggfunc in ("sum", "count") else "first"  # An empty cell is 0, or missing.
        return cells.map_partitions(
            M.pivot_table, values, index, columns, again, dropna=False, observed=False
        )

    def sort_values(self, *args: Any, **options: Any) -> Any:
        planned = super().sort_values(*args, **options)
        by = planned.expr.by
        # Categories sort in their own order, which partitions need not share.
        if any(label not in self.columns or self.dtypes[label] == "category" for label in by):
            return planned
        return new_collection(SortByRanges(*planned.expr.operands))

    def set_index(self, other: Any, *more: Any, **options: Any) -> Any:
        """Dask would find divisions among quantiles, which strings do not have."""
        is_text = isinstance(other, str) and other in self.columns and self.dtypes[other] == "str"
        unplanned = not (more or options.get("sorted") or options.get("divisions"))
        if is_text and unplanned and options.get("sort", True):
            count = options.pop("npartitions", None) or self.npartitions
            keys, upsample = self[other], options.get("upsample", 1)
            between = sampled_splitters(
                self[[other]].expr, [other], [True], "last", count, upsample
            )
            low, high, found = dask.compute(keys.min(), keys.max(), new_collection(between)[other])
            if isinstance(low, str):
                options["divisions"] = [*sorted({low, *found.dropna().tolist()}), high]
        return super().set_index(other, *more, **options)

    def to_parquet(self, path: Any, engine: Any = None, **options: Any) -> Any:
        engine = ParquetEngine if engine in (None, "auto", "pyarrow") else engine
        return super().to_parquet(path, engine=engine, **options)
