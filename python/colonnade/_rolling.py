"""Aggregates of a window of rows that slides or grows."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import TYPE_CHECKING, Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade._aggregates import rule_for
from colonnade._along import Along
from colonnade._core import Window
from colonnade._dtypes import NUMBERS
from colonnade._labels import Labels
from colonnade._lazy import pd
from colonnade._unsupported import Partial, refuse_others, unsupported

if TYPE_CHECKING:
    from colonnade._frame import Frame
    from colonnade._grouping import Grouping

_METHODS = ("count", "sum", "mean", "min", "max", "var", "std")
# What `closed` adds to a window's rows, and to its lead.
_CLOSED = {None: (0, 0), "right": (0, 0), "left": (0, -1), "both": (1, 0), "neither": (-1, -1)}


def _check_count(name: str, value: Any) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < 0:
        raise ValueError(f"{name} must be an integer 0 or greater")


class Expanding(Partial):
    """With a grouping, `arrange` puts a result's rows in the order of their groups."""

    __slots__ = ("_arrange", "_grouping", "_lead", "_rows", "_source", "min_periods")
    _pandas_path = "api.typing.Expanding"

    def __init__(self, source: Frame, min_periods: int = 1, method: str = "single") -> None:
        if method != "single":
            raise unsupported(f"{type(self).__name__.lower()}(method={method!r})")
        _check_count("min_periods", min_periods)
        self._source, self.min_periods = source, min_periods
        self._rows, self._lead = len(source), 0
        self._grouping: Grouping | None = None
        self._arrange: Callable[[Frame], Frame] | None = None

    def _within(self, grouping: Grouping, arrange: Callable[[Frame], Frame]) -> Self:
        self._grouping, self._arrange = grouping, arrange
        return self

    def __getitem__(self, key: Any) -> Self:
        chosen = copy(self)
        chosen._source = self._source[key]  # type: ignore[index]
        return chosen

    def _numbers(self, numeric_only: bool, name: str) -> Frame:
        kinds = self._source._data_kinds()
        numbers = [i for i, kind in enumerate(kinds) if kind in NUMBERS]
        if len(numbers) == len(kinds) or (name == "count" and not numeric_only):
            return self._source
        if numeric_only and self._source.ndim == 2:
            return self._source._take_columns(numbers)
        if numeric_only:
            raise NotImplementedError(
                f"{type(self).__name__}.{name} does not implement numeric_only"
            )
        others = sorted(set(kinds) - NUMBERS - {"null"})
        if others:
            raise pd.errors.DataError(f"Cannot aggregate non-numeric type: {others[0]}")
        return self._source

    def _apply(self, name: str, numeric_only: bool, others: dict[str, Any], ddof: int = 1) -> Any:
        refuse_others(name, others)
        source = self._numbers(numeric_only, name)
        if name == "count":  # Its `min_periods` counts rows, with a value or not.
            source, name = source.notna(), "sum"
        rule = rule_for(name, min_count=min(self.min_periods, len(source) + 1), ddof=ddof)
        along = Along(source, self._grouping)
        window = Window("rolling", rule, rows=self._rows, lead=self._lead, finite_floats=True)
        result = along.result(along.of_each(window))
        return result if self._arrange is None else self._arrange(result)

    def count(self, numeric_only: bool = False) -> Any:
        return self._apply("count", numeric_only, {})

    def sum(self, numeric_only: bool = False, **others: Any) -> Any:
        return self._apply("sum", numeric_only, others)

    def mean(self, numeric_only: bool = False, **others: Any) -> Any:
        return self._apply("mean", numeric_only, others)

    def min(self, numeric_only: bool = False, **others: Any) -> Any:
        return self._apply("min", numeric_only, others)

    def max(self, numeric_only: bool = False, **others: Any) -> Any:
        return self._apply("max", numeric_only, others)

    def var(self, ddof: int = 1, numeric_only: bool = False, **others: Any) -> Any:
        return self._apply("var", numeric_only, others, ddof)

    def std(self, ddof: int = 1, numeric_only: bool = False, **others: Any) -> Any:
        return self._apply("std", numeric_only, others, ddof)

    def agg(self, func: Any, *args: Any, **kwargs: Any) -> Any:
        """Takes an aggregate's name or, on a series, a list of them."""
        if isinstance(func, str) and func in _METHODS:
            return getattr(self, func)(*args, **kwargs)
        if not (isinstance(func, list) and func and self._source.ndim == 1):
            raise unsupported(f"{type(self).__name__}.agg(func={func!r:.60})")
        results = [self.agg(name, *args, **kwargs) for name in func]
        table = core.table_create(self._source._table.context, [r._data_at(0) for r in results])
        return cl.DataFrame._beside_index(results[0], table, Labels(func))

    aggregate = agg


class Rolling(Expanding):
    __slots__ = ()
    _pandas_path = "api.typing.Rolling"

    def __init__(
        self,
        source: Frame,
        window: Any,
        min_periods: int | None = None,
        center: bool = False,
        win_type: None = None,
        on: None = None,
        closed: str | None = None,
        step: None = None,
        method: str = "single",
    ) -> None:
        refuse_others("rolling", {"win_type": win_type, "on": on, "step": step})
        if not isinstance(window, float) and not hasattr(window, "__index__"):
            raise unsupported(f"rolling(window={window!r})")
        _check_count("window", window)
        super().__init__(source, window if min_periods is None else min_periods, method)
        if self.min_periods > window:
            raise ValueError(f"min_periods {min_periods} must be <= window {window}")
        if closed not in _CLOSED:
            raise ValueError("closed must be 'right', 'left', 'both' or 'neither'")
        rows = min(int(window), 2 * len(source) + 4)
        self._rows = max(0, rows + _CLOSED[closed][0])
        self._lead = ((rows - 1) // 2 if center or not rows else 0) + _CLOSED[closed][1]
