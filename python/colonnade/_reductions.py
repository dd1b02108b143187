"""The reductions of series and frames."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

from colonnade._base import Base
from colonnade._unsupported import refuse_others


class Reductions(Base):
    """A series reduces to a scalar, and a frame to a series."""

    __slots__ = ()

    @abstractmethod
    def _reduce_columns(self, name: str, only: str | None, options: dict[str, Any]) -> Any:
        """`only` is the argument that restricts the columns, if it was set."""

    def _reduce_on_axis(
        self, name: str, axis: Any, only: str | None, options: dict[str, Any]
    ) -> Any:
        """For an axis other than 0. A frame has more of them."""
        if axis not in (None, "index", "rows"):
            raise ValueError(f"No axis named {axis} for object type Series")
        return self._reduce_columns(name, only, options)

    def _reduce(
        self, name: str, axis: Any, only: bool, others: dict[str, Any], **options: Any
    ) -> Any:
        if others:
            refuse_others(name, others)
        restriction = ("bool_only" if name in ("any", "all") else "numeric_only") if only else None
        if axis != 0:
            return self._reduce_on_axis(name, axis, restriction, options)
        return self._reduce_columns(name, restriction, options)

    def sum(
        self,
        axis: Any = 0,
        skipna: bool = True,
        numeric_only: bool = False,
        min_count: int = 0,
        **others: Any,
    ) -> Any:
        return self._reduce("sum", axis, numeric_only, others, skipna=skipna, min_count=min_count)

    def prod(
        self,
        axis: Any = 0,
        skipna: bool = True,
        numeric_only: bool = False,
        min_count: int = 0,
        **others: Any,
    ) -> Any:
        return self._reduce("prod", axis, numeric_only, others, skipna=skipna, min_count=min_count)

    product = prod

    def sum_of_squares(
        self, *, skipna: bool = True, numeric_only: bool = False, min_count: int = 0
    ) -> Any:
        return self._reduce(
            "sum_of_squares", 0, numeric_only, {}, skipna=skipna, min_count=min_count
        )

    def mean(
        self, axis: Any = 0, skipna: bool = True, numeric_only: bool = False, **others: Any
    ) -> Any:
        return self._reduce("mean", axis, numeric_only, others, skipna=skipna)

    def median(
        self, axis: Any = 0, skipna: bool = True, numeric_only: bool = False, **others: Any
    ) -> Any:
        return self._reduce("median", axis, numeric_only, others, skipna=skipna)

    def var(
        self,
        axis: Any = 0,
        skipna: bool = True,
        ddof: int = 1,
        numeric_only: bool = False,
        **others: Any,
    ) -> Any:
        return self._reduce("var", axis, numeric_only, others, skipna=skipna, ddof=ddof)

    def std(
        self,
        axis: Any = 0,
        skipna: bool = True,
        ddof: int = 1,
        numeric_only: bool = False,
        **others: Any,
    ) -> Any:
        return self._reduce("std", axis, numeric_only, others, skipna=skipna, ddof=ddof)

    def min(
        self, axis: Any = 0, skipna: bool = True, numeric_only: bool = False, **others: Any
    ) -> Any:
        return self._reduce("min", axis, numeric_only, others, skipna=skipna)

    def max(
        self, axis: Any = 0, skipna: bool = True, numeric_only: bool = False, **others: Any
    ) -> Any:
        return self._reduce("max", axis, numeric_only, others, skipna=skipna)

    def count(self, axis: Any = 0, numeric_only: bool = False) -> Any:
        return self._reduce("count", axis, numeric_only, {})

    def any(
        self, *, axis: Any = 0, bool_only: bool = False, skipna: bool = True, **others: Any
    ) -> Any:
        return self._reduce("any", axis, bool_only, others, skipna=skipna)

    def all(
        self, *, axis: Any = 0, bool_only: bool = False, skipna: bool = True, **others: Any
    ) -> Any:
        return self._reduce("all", axis, bool_only, others, skipna=skipna)

    def idxmin(self, axis: Any = 0, skipna: bool = True, numeric_only: bool = False) -> Any:
        return self._reduce("idxmin", axis, numeric_only, {}, skipna=skipna)

    def idxmax(self, axis: Any = 0, skipna: bool = True, numeric_only: bool = False) -> Any:
        return self._reduce("idxmax", axis, numeric_only, {}, skipna=skipna)
