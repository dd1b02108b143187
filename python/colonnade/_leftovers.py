"""Methods that give way to any mixin's."""

from __future__ import annotations

from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade import _interop
from colonnade._aggregates import Plan
from colonnade._base import Base
from colonnade._columns import alone, nulls
from colonnade._dtypes import NUMBERS
from colonnade._frame import Frame
from colonnade._grouping import Grouping
from colonnade._labels import Labels
from colonnade.groupby import DataFrameGroupBy, SeriesGroupBy
from colonnade.index import index_of_labels


class Leftovers(Base):
    __slots__ = ()


class FrameLeftovers(Leftovers):
    __slots__ = ()

    def to_arrow(self, preserve_index: bool | None = None) -> Any:
        """A pyarrow table, laid out as `pyarrow.Table.from_pandas` does it."""
        return _interop.to_arrow(self, preserve_index)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)


class SeriesLeftovers(Leftovers):
    __slots__ = ()

    def to_arrow(self) -> Any:
        """A pyarrow array, or a chunked one if its offsets cannot span the data."""
        chunked = alone(self._column).to_arrow().column(0)
        return (
            chunked.chunk(0)
            if chunked.num_chunks == 1
            else chunked
            if chunked.num_chunks
            else self._column.to_arrow()
        )

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._column.__arrow_c_array__(requested_schema)


class FrameSummaries(Frame):
    __slots__ = ()

    def _reduce_columns(self, name: str, only: str | None, options: dict[str, Any]) -> cl.Series:
        source = self
        if only:
            allowed = {"bool"} if only == "bool_only" else NUMBERS
            source = self._take_columns(
                [i for i, kind in enumerate(self._data_kinds()) if kind in allowed]
            )
        asked = [(i, name) for i in range(len(source._labels.values))]
        if asked:
            column = Plan(source, asked, options).reduce_to_column()
        else:
            kind = {"count": "int64", "any": "bool", "all": "bool"}.get(name, "float64")
            column = nulls(self._table.context, core.Type(kind), 0)
        return cl.Series._on_index_of(
            index_of_labels(column.context, source._labels), [column], Labels((None,))
        )

    def groupby(
        self,
        by: Any = None,
        level: Any = None,
        *,
        as_index: bool = True,
        sort: bool = True,
        group_keys: bool = True,
        observed: bool = True,
        dropna: bool = True,
    ) -> DataFrameGroupBy:
        """`group_keys` concerns only `apply`, as in pandas."""
        grouping = Grouping(self, by, level, as_index, sort, observed, dropna)
        values = [i for i in range(len(self._labels.values)) if i not in grouping.positions]
        return DataFrameGroupBy(self.copy(), grouping, values)


class SeriesSummaries(Frame):
    __slots__ = ()

    def _reduce_columns(self, name: str, only: str | None, options: dict[str, Any]) -> Any:
        """As in pandas, `only` has no bearing on one column."""
        request = (0, name)
        plan = Plan(self, [request], options)
        return plan.finish_scalar(request, plan.reduce()[0])

    def argmin(self, axis: Any = None, skipna: bool = True, **others: Any) -> Any:
        return self._reduce("argmin", axis, False, others, skipna=skipna)

    def argmax(self, axis: Any = None, skipna: bool = True, **others: Any) -> Any:
        return self._reduce("argmax", axis, False, others, skipna=skipna)

    def groupby(
        self,
        by: Any = None,
        level: Any = None,
        *,
        as_index: bool = True,
        sort: bool = True,
        group_keys: bool = True,
        observed: bool = True,
        dropna: bool = True,
    ) -> SeriesGroupBy:
        """`group_keys` concerns only `apply`, as in pandas."""
        if not as_index:
            raise TypeError("as_index=False only valid with DataFrame")
        return SeriesGroupBy(self, Grouping(self, by, level, as_index, sort, observed, dropna), [0])
