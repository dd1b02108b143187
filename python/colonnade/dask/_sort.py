"""A sort by sampled ranges that stays on the device."""

from __future__ import annotations

from typing import Any

import numpy as np
from dask.dataframe.dask_expr._expr import Blockwise, Head, Projection, Tail
from dask.dataframe.dask_expr._repartition import Repartition
from dask.dataframe.dask_expr._shuffle import Shuffle, SortValues, SortValuesBlockwise

import colonnade as cl
from colonnade import _core as core
from colonnade._core import Table, Type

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


def sampled_splitters(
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
        narrow = Type(np.min_scalar_type(len(splitters)).name)  # The numbers travel with the rows.
        return frame.assign(_partitions=core.cast(frame._table.context, numbers, narrow))


class SortByRanges(SortValues):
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
            splitters = sampled_splitters(
                frame, by, ascending, self.na_position, count, self.upsample
            )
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
