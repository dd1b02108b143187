"""One labelled column."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

import colonnade as cl
from colonnade._columns import count_valid
from colonnade._construct import adopted, assemble
from colonnade._context import get_context
from colonnade._core import Column, Table
from colonnade._dates import SeriesDates
from colonnade._evaluating import SeriesEvaluating
from colonnade._host import dtype_of, is_scalar, upload
from colonnade._indexing import rows_labelled
from colonnade._joining import SeriesJoining
from colonnade._labels import Labels
from colonnade._lazy import np, pa, pd
from colonnade._leftovers import SeriesLeftovers, SeriesSummaries
from colonnade._ordering import SeriesOrdering
from colonnade._reshaping import SeriesReshaping
from colonnade._unsupported import refuse_others, refusing, unsupported
from colonnade._windows import SeriesWindows
from colonnade._writing import SeriesWriting
from colonnade.accessors import CategoricalAccessor, ListAccessor, StructAccessor

if TYPE_CHECKING:
    from colonnade.strings import StringMethods

_UNSET: Any = object()


class Series(
    SeriesJoining,
    SeriesOrdering,
    SeriesWindows,
    SeriesEvaluating,
    SeriesDates,
    SeriesWriting,
    SeriesReshaping,
    SeriesSummaries,
    SeriesLeftovers,
):
    """A column with an index and a name, on the device of the context that it was made in."""

    __slots__ = ()
    _pandas_path = "Series"
    ndim = 1

    def __init__(
        self,
        data: Any = None,
        index: Any = None,
        dtype: Any = None,
        name: Hashable = None,
        **others: Any,
    ) -> None:
        refuse_others("Series", others)
        data = adopted(data)
        if name is None and hasattr(type(data), "name"):
            name = data.name
        if isinstance(data, Mapping):
            if index is not None:
                raise unsupported("Series(data=dict) with index")
            data, index = list(data.values()), list(data)
        elif data is None:
            data = [] if index is None else np.nan
        elif index is None and is_scalar(data):
            data = [data]
        if isinstance(data, list) and dtype is not None:
            exact = getattr(dtype, "pyarrow_dtype", dtype)
            if isinstance(exact, pa.DataType):
                data, dtype = upload(get_context(), data, exact), None
        self._become(assemble([data], Labels((name,)), index))
        if dtype is not None:
            self._become(self._constructed_as(dtype))

    @property
    def _column(self) -> Column:
        return self._table.column(self._axis.width)

    def _with_column(self, column: Column) -> Self:
        return self._on_index_of(self, [column], self._labels)

    def _frame_of(self, table: Table, labels: Any) -> cl.DataFrame:
        return cl.DataFrame._on_index_of(self, table.columns, Labels(labels))

    # Looking

    @property
    def name(self) -> Hashable:
        name: Hashable = self._labels.values[0]
        return name

    @name.setter
    def name(self, name: Hashable) -> None:
        hash(name)
        self._labels = Labels((name,))

    @property
    def dtype(self) -> Any:
        return dtype_of(self._column)

    dtypes = dtype

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def hasnans(self) -> bool:
        return count_valid(self._column) < len(self)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __contains__(self, label: Hashable) -> bool:
        try:
            rows_labelled(self, label)
        except KeyError:
            return False
        return True

    # Leaving

    def to_pandas(self) -> Any:
        index, (values,) = self._download()
        return pd.Series(values, index=index, name=self.name, dtype=values.dtype, copy=False)

    def tolist(self) -> list[Any]:
        return list(self._without_index().to_pandas())

    to_list = tolist

    def to_dict(self) -> dict[Hashable, Any]:
        return dict(self.to_pandas().to_dict())

    def to_frame(self, name: Hashable = _UNSET) -> cl.DataFrame:
        if name is _UNSET:
            name = 0 if self.name is None else self.name
        return cl.DataFrame._make(self._table, self._axis, Labels.infer([name]))

    # Choosing and arranging

    def __getitem__(self, key: Any) -> Any:
        return self._slice_by_position(key) if isinstance(key, slice) else rows_labelled(self, key)

    __setitem__ = refusing("__setitem__")
    __delitem__ = refusing("__delitem__")

    def rename(self, index: Hashable = None, **others: Any) -> Self:
        refuse_others("Series.rename", others)
        if callable(index) or not (is_scalar(index) or isinstance(index, tuple)):
            raise unsupported("Series.rename(index=dict or function)")
        return self._make(self._table, self._axis, Labels((index,)))

    def reset_index(
        self, level: Any = None, *, drop: bool = False, name: Hashable = _UNSET, **others: Any
    ) -> Any:
        frame = self.to_frame(name).reset_index(level, drop=drop, **others)
        return self._make(frame._table, frame._axis, self._labels) if drop else frame

    def explode(self, ignore_index: bool = False) -> Self:
        return self._exploded(0, ignore_index)

    # Values

    def isin(self, values: Any) -> Self:
        return self._with_column(self._membership_test(values)(self._column))

    def dropna(self, *, ignore_index: bool = False, **others: Any) -> Self:
        refuse_others("Series.dropna", others)
        return self._without_missing([self._column], "any", ignore_index)

    # Summarising

    # Accessors. They come last because they hide the built-in names.

    @property
    def cat(self) -> CategoricalAccessor:
        return CategoricalAccessor(self)

    @property
    def struct(self) -> StructAccessor:
        return StructAccessor(self)

    @property
    def list(self) -> ListAccessor:
        return ListAccessor(self)

    @property
    def str(self) -> StringMethods:
        from colonnade.strings import StringMethods

        return StringMethods(self)
