"""Dask's frame, with the joins that it lacks and a sort that stays on the device."""

from __future__ import annotations

from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
from dask.dataframe.dask_expr import new_collection
from dask.dataframe.dask_expr._expr import Blockwise, Head, Projection, Tail
from dask.dataframe.dask_expr._merge import Merge
from dask.dataframe.dask_expr._repartition import Repartition
from dask.dataframe.dask_expr._shuffle import Shuffle, SortValues, SortValuesBlockwise

import colonnade as cl
from colonnade import _core as core
from colonnade._core import Table
from colonnade._labels import as_list
from colonnade._unsupported import refuse_others, unsupported
from colonnade.dask._files import ParquetEngine
from colonnade.dask._groupby import GroupBy

_SAMPLES = 128  # From an input partition, for each output partition. Sizes then vary by about 10%.
_MOST_SAMPLES = 1 << 20


def _keys(frame: cl.DataFrame, by: list[str]) -> Table:
    return frame._take_columns(frame._labels.find_all(by))._data_table()


class _SampledKeys(Blockwise):
    _parameters = ("frame", "by", "count")

    @staticmethod
    def operation(frame: cl.DataFrame, by: list[str], count: int) -> cl.DataFrame:
        """Each row of the sample carries the number of rows that it stands for."""
        rows = np.random.default_rng(0).choice(len(frame), min(count, len(frame)), replace=False)
        sample: cl.DataFrame = frame[by].take(rows)
        return sample.assign(_rows=len(frame) / max(1, len(sample)))


class _Splitters(Blockwise):
    _parameters = ("frame", "by", "ascending", "na_position", "count")

    @staticmethod
    def operation(
        samples: cl.DataFrame, by: list[str], ascending: list[bool], na_position: str, count: int
    ) -> cl.DataFrame:
        """The keys that end every output partition but the last."""
        samples = samples.sort_values(by, ascending=ascending, na_position=na_position)
        if not len(samples):
            return samples
        before = samples["_rows"].cumsum()
        shares = [before.iloc[-1] * part / count for part in range(1, count)]
        return samples.take(before.searchsorted(shares))


def _splitters(
    frame: Any, by: list[str], rising: list[bool], na_position: str, count: int, upsample: float
) -> Any:
    each = min(_SAMPLES * count, _MOST_SAMPLES) * upsample / frame.npartitions
    samples = Repartition(_SampledKeys(frame, by, int(each) + 1), new_partitions=1)
    return _Splitters(samples, by, rising, na_position, count)


class _WithRangeNumbers(Blockwise):
    _parameters = ("frame", "splitters", "by", "ascending", "na_position")

    def _broadcast_dep(self, dependency: Any) -> bool:
        return bool(dependency.npartitions == 1)

    @staticmethod
    def operation(
        frame: cl.DataFrame,
        splitters: cl.DataFrame,
        by: list[str],
        ascending: list[bool],
        na_position: str,
    ) -> cl.DataFrame:
        order = [(not rising, na_position == "first") for rising in ascending]
        numbers = core.search_sorted(
            frame._table.context, _keys(splitters, by), _keys(frame, by), order, nan_is_null=True
        )
        return frame.assign(_partitions=numbers)


class _SortByRanges(SortValues):
    """Dask's sort splits by the first key alone, on the host, and ignores `na_position`."""

    @property
    def npartitions(self) -> int:
        return int(self.operand("npartitions") or self.frame.npartitions)

    def _divisions(self) -> tuple[None, ...]:
        return (None,) * (self.npartitions + 1)

    def _simplify_up(self, parent: Any, dependents: Any) -> Any:
        if isinstance(parent, Head | Tail) and self.na_position == "first":
            return None
        return super()._simplify_up(parent, dependents)

    def _lower(self) -> Any:
        frame, by, count = self.frame, self.by, self.npartitions
        if count == 1:
            frame = Repartition(frame, new_partitions=1)
        else:
            ascending = (
                [self.ascending] * len(by)
                if self.ascending in (True, False)
                else list(self.ascending)
            )
            splitters = _splitters(frame, by, ascending, self.na_position, count, self.upsample)
            numbered_rows = _WithRangeNumbers(frame, splitters, by, ascending, self.na_position)
            shuffled = Shuffle(
                numbered_rows,
                "_partitions",
                count,
                self.ignore_index,
                self.shuffle_method,
                self.options,
            )
            frame = Projection(shuffled, frame.columns)
        return SortValuesBlockwise(frame, self.sort_function, self.sort_function_kwargs)


class _MembershipJoin(Merge):
    """A left row must meet all its matches at once, so only a whole right side is broadcast."""

    is_broadcast_join = False

    @property
    def _is_single_partition_broadcast(self) -> bool:
        return bool(self.right.npartitions == 1)


class DataFrame(dd.DataFrame):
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

    def groupby(self, *args: Any, **options: Any) -> Any:
        grouped = super().groupby(*args, **options)
        grouped.__class__ = GroupBy
        return grouped

    def sort_values(self, *args: Any, **options: Any) -> Any:
        planned = super().sort_values(*args, **options)
        by = planned.expr.by
        # Categories sort in their own order, which partitions need not share.
        if any(label not in self.columns or self.dtypes[label] == "category" for label in by):
            return planned
        return new_collection(_SortByRanges(*planned.expr.operands))

    def set_index(self, other: Any, *more: Any, **options: Any) -> Any:
        """Dask would find divisions among quantiles, which strings do not have."""
        is_text = isinstance(other, str) and other in self.columns and self.dtypes[other] == "str"
        unplanned = not (more or options.get("sorted") or options.get("divisions"))
        if is_text and unplanned and options.get("sort", True):
            count = options.pop("npartitions", None) or self.npartitions
            keys, upsample = self[other], options.get("upsample", 1)
            between = _splitters(self[[other]].expr, [other], [True], "last", count, upsample)
            low, high, found = dask.compute(keys.min(), keys.max(), new_collection(between)[other])
            if isinstance(low, str):
                options["divisions"] = [*sorted({low, *found.dropna().tolist()}), high]
        return super().set_index(other, *more, **options)

    def to_parquet(self, path: Any, engine: Any = None, **options: Any) -> Any:
        engine = ParquetEngine if engine in (None, "auto", "pyarrow") else engine
        return super().to_parquet(path, engine=engine, **options)
