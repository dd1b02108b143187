"""Ordering."""

from __future__ import annotations

from typing import Any, Self

from colonnade._frame import Frame
from colonnade._labels import as_list
from colonnade._unsupported import refuse_others

__all__: list[str] = []


class FrameOrdering(Frame):
    __slots__ = ()

    def sort_values(
        self,
        by: Any,
        *,
        ascending: Any = True,
        kind: str = "quicksort",
        na_position: str = "last",
        ignore_index: bool = False,
        **others: Any,
    ) -> Self:
        refuse_others("DataFrame.sort_values", others)
        keys = [self._key_column(label) for label in as_list(by)]
        return self._sorted(keys, ascending, kind, na_position, ignore_index)


class SeriesOrdering(Frame):
    __slots__ = ()

    def sort_values(
        self,
        *,
        ascending: Any = True,
        kind: str = "quicksort",
        na_position: str = "last",
        ignore_index: bool = False,
        **others: Any,
    ) -> Self:
        refuse_others("Series.sort_values", others)
        return self._sorted([self._column], ascending, kind, na_position, ignore_index)
