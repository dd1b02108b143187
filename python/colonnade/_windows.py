"""The methods of series and frames that work along the rows."""

from __future__ import annotations

from typing import Any, Self, cast

from colonnade._along import Along
from colonnade._frame import Frame
from colonnade._inplace import with_inplace
from colonnade._interpolating import interpolated
from colonnade._reducing import FrameAggregates, SeriesAggregates
from colonnade._rolling import Expanding, Rolling
from colonnade._unsupported import refuse_others, require_row_axis

__all__: list[str] = []


class Windows(Frame):
    __slots__ = ()

    def _along(self, method: str, axis: Any, others: dict[str, Any]) -> Along:
        refuse_others(method, others)
        require_row_axis(method, axis or 0)
        return Along(self)

    def _cumulative(self, name: str, axis: Any, skipna: bool, others: dict[str, Any]) -> Self:
        source = self
        if self.ndim == 2 and others.pop("numeric_only", False):
            source = self._numeric_part()
        return cast(Self, source._along(f"cum{name}", axis, others).cumulative(name, skipna))

    def cumsum(self, axis: Any = 0, skipna: bool = True, **others: Any) -> Self:
        return self._cumulative("sum", axis, skipna, others)

    def cumprod(self, axis: Any = 0, skipna: bool = True, **others: Any) -> Self:
        return self._cumulative("prod", axis, skipna, others)

    def cummin(self, axis: Any = 0, skipna: bool = True, **others: Any) -> Self:
        return self._cumulative("min", axis, skipna, others)

    def cummax(self, axis: Any = 0, skipna: bool = True, **others: Any) -> Self:
        return self._cumulative("max", axis, skipna, others)

    def shift(
        self,
        periods: int = 1,
        freq: None = None,
        axis: Any = 0,
        fill_value: Any = None,
        suffix: None = None,
    ) -> Self:
        along = self._along("shift", axis, {"freq": freq, "suffix": suffix})
        return cast(Self, along.shift(periods, fill_value))

    def diff(self, periods: int = 1, axis: Any = 0) -> Self:
        return cast(Self, self._along("diff", axis, {}).diff(periods))

    def pct_change(
        self, periods: int = 1, fill_method: None = None, freq: None = None, **others: Any
    ) -> Self:
        if fill_method is not None:
            raise ValueError(f"fill_method must be None; got {fill_method=}.")
        along = self._along("pct_change", 0, {"freq": freq, **others})
        return cast(Self, along.pct_change(periods))

    def _fill(
        self, method: str, direction: str, axis: Any, limit: int | None, others: dict[str, Any]
    ) -> Self:
        if limit is not None and not hasattr(limit, "__index__"):
            raise ValueError("Limit must be an integer")
        if limit is not None and limit < 1:
            raise ValueError("Limit must be greater than 0")
        return cast(Self, self._along(method, axis, others).fill(direction, limit))

    @with_inplace
    def ffill(self, *, axis: Any = None, limit: int | None = None, **others: Any) -> Self:
        return self._fill("ffill", "forward", axis, limit, others)

    @with_inplace
    def bfill(self, *, axis: Any = None, limit: int | None = None, **others: Any) -> Self:
        return self._fill("bfill", "backward", axis, limit, others)

    @with_inplace
    def interpolate(
        self,
        method: str = "linear",
        *,
        axis: Any = 0,
        limit: int | None = None,
        limit_direction: str | None = None,
        limit_area: str | None = None,
        **others: Any,
    ) -> Self:
        refuse_others("interpolate", others)
        require_row_axis("interpolate", axis)
        return self._with_data(interpolated(self, method, limit, limit_direction, limit_area))

    def rolling(self, window: int, *args: Any, **kwargs: Any) -> Rolling:
        """Takes `min_periods`, `center` and `closed`."""
        return Rolling(self._copy(), window, *args, **kwargs)

    def expanding(self, min_periods: int = 1, method: str = "single") -> Expanding:
        return Expanding(self._copy(), min_periods, method)


class FrameWindows(Windows, FrameAggregates):
    __slots__ = ()


class SeriesWindows(Windows, SeriesAggregates):
    __slots__ = ()
