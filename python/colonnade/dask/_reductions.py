"""Reductions whose steps in Dask call pandas by name. Ours keep a few rows of each partition."""

from __future__ import annotations

from typing import Any

from dask.dataframe.dask_expr._reductions import IdxMin, Reduction
from dask.dataframe.dispatch import hash_object_dispatch

from colonnade.dask._partitions import concatenated

_KEPT_HASHES = 1 << 16  # The estimate's standard error is one over the root of this: 0.4%.


class LabelOfLeast(IdxMin):
    @property
    def combine_kwargs(self) -> Any:
        return self.chunk_kwargs

    aggregate_kwargs = combine_kwargs

    @classmethod
    def chunk(cls, data: Any, fn: str, skipna: bool, numeric_only: bool) -> Any:
        """The rows that win in some column, in order."""
        numbered = (data.to_frame() if data.ndim == 1 else data).reset_index(drop=True)
        if skipna:
            numbered = numbered.dropna(axis=1, how="all")
        if numbered.empty:
            return data.head(1)
        winners = getattr(numbered, fn)(skipna=skipna, numeric_only=numeric_only)
        return data.take(sorted(set(winners.tolist())) or [0])

    @classmethod
    def combine(cls, parts: list[Any], **options: Any) -> Any:
        return cls.chunk(concatenated(parts), **options)

    @classmethod
    def aggregate(cls, parts: list[Any], fn: str, skipna: bool, numeric_only: bool) -> Any:
        rows = concatenated(parts)
        only = {"numeric_only": numeric_only} if rows.ndim == 2 else {}
        return getattr(rows, fn)(skipna=skipna, **only)


class LabelOfGreatest(LabelOfLeast):
    _reduction_attribute = "idxmax"


class DistinctEstimate(Reduction):
    """Hashes are spread evenly, so the least of them tell how many there are."""

    _parameters = ("frame", "split_every")
    _meta = 1.0

    @classmethod
    def chunk(cls, data: Any) -> Any:
        return cls.combine([hash_object_dispatch(data, index=False)])

    @classmethod
    def combine(cls, parts: list[Any]) -> Any:
        hashes = concatenated(parts, ignore_index=True).drop_duplicates(ignore_index=True)
        return hashes.nsmallest(_KEPT_HASHES)

    @classmethod
    def aggregate(cls, parts: list[Any]) -> float:
        least = cls.combine(parts)
        if len(least) < _KEPT_HASHES:
            return float(len(least))
        return (_KEPT_HASHES - 1) * 2.0**64 / float(least.max())
