"""One labelled column."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade._columns import alone, count_valid
from colonnade._construct import adopted, assemble, column_from
from colonnade._context import get_context
from colonnade._core import Column, Table
from colonnade._dates import SeriesDates
from colonnade._download import as_array, download_column
from colonnade._dtypes import FLOATS, INTEGERS
from colonnade._evaluating import SeriesEvaluating
from colonnade._host import dtype_of, is_scalar, upload
from colonnade._inplace import with_inplace
from colonnade._labels import Labels, numbered
from colonnade._lazy import np, pa, pd
from colonnade._lookup import is_monotonic, is_unique
from colonnade._mapping import mapped
from colonnade._memory import index_bytes
from colonnade._missing import rows_with
from colonnade._ordering import SeriesOrdering
from colonnade._reshaping import SeriesReshaping
from colonnade._selection import as_mask
from colonnade._setting import with_values
from colonnade._unsupported import UNSET, unsupported
from colonnade._windows import SeriesWindows
from colonnade._writing import SeriesWriting
from colonnade.accessors import CategoricalAccessor, ListAccessor, StructAccessor

if TYPE_CHECKING:
    from colonnade.strings import StringMethods


class Series(
    SeriesOrdering,
    SeriesWindows,
    SeriesEvaluating,
    SeriesDates,
    SeriesWriting,
    SeriesReshaping,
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
        copy: bool | None = None,
    ) -> None:
        """The data is always copied, or else immutable."""
        data = adopted(data)
        if name is None and hasattr(type(data), "name"):
            name = data.name
        if isinstance(data, Mapping):
            data = Series(list(data.values()), list(data)) if data else Series(None, index)
        elif data is None:
            data = [] if index is None else np.nan
        elif index is None and is_scalar(data):
            data = [data]
        if isinstance(data, list) and dtype is not None:
            exact = getattr(dtype, "pyarrow_dtype", dtype)
            if isinstance(exact, pa.DataType):
                data, dtype = upload(get_context(), data, exact), None
        if getattr(data, "ndim", 1) > 1:
            raise ValueError(f"Data must be 1-dimensional, got shape {data.shape}")
        if index is None and not isinstance(data, Series | Column):
            column = column_from(get_context(), data)
            self._become(self._make(alone(column), numbered(len(column)), Labels((name,))))
        else:
            self._become(assemble([data], Labels((name,)), index))
        if dtype is not None:
            self._become(self._constructed_as(dtype))

    @property
    def _column(self) -> Column:
        return self._table.column(self._axis.width)

    def _with_column(self, column: Column) -> Self:
        return self._beside_index(self, alone(column), self._labels)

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

    @property
    def is_unique(self) -> bool:
        return is_unique(self._data_table())

    @property
    def is_monotonic_increasing(self) -> bool:
        return is_monotonic(self._data_table())

    @property
    def is_monotonic_decreasing(self) -> bool:
        return is_monotonic(self._data_table(), descending=True)

    @property
    def nbytes(self) -> int:
        return core.column_bytes(self._data_table())[0]

    def memory_usage(self, index: bool = True, deep: bool = False) -> int:
        """Columns hold no Python objects, so `deep` adds nothing."""
        return self.nbytes + (index_bytes(self) if index else 0)

    def keys(self) -> cl.Index:
        return self.index

    def items(self) -> Iterator[tuple[Hashable, Any]]:
        return chain.from_iterable(part.items() for part in self._host_parts())

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(part.tolist() for part in self._without_index()._host_parts())

    def __contains__(self, label: Hashable) -> bool:
        return label in self.index

    # Leaving

    def to_pandas(self) -> Any:
        values = download_column(self._column)
        return pd.Series(
            values, index=self._pandas_index(), name=self.name, dtype=values.dtype, copy=False
        )

    def to_numpy(self, dtype: Any = None, copy: bool = False, na_value: Any = UNSET) -> Any:
        """As in pandas, the array is a read-only view where it can be, unless `copy` is set."""
        column = self._column
        if not copy and column.kind in INTEGERS | FLOATS and not column.null_count:
            return as_array(column.to_arrow().to_numpy(), dtype, na_value)
        return as_array(download_column(column), dtype, na_value)

    def tolist(self) -> list[Any]:
        values = download_column(self._column)
        listed: list[Any] = (pd.array(values) if values.dtype.kind in "mM" else values).tolist()
        return listed

    to_list = tolist

    def item(self) -> Any:
        if len(self) != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        return self.tolist()[0]

    def to_dict(self, *, into: Any = dict) -> Any:
        return self.to_pandas().to_dict(into=into)

    def to_frame(self, name: Hashable = UNSET) -> cl.DataFrame:
        if name is UNSET:
            name = 0 if self.name is None else self.name
        return cl.DataFrame._make(self._table, self._axis, Labels.infer([name]))

    # Choosing and arranging

    def __getitem__(self, key: Any) -> Any:
        return self._sliced(key) if isinstance(key, slice) else self.loc[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, slice):
            self._become(with_values(self, self._sliced_rows(key), [0], value, by_label=False))
            return
        mask = as_mask(self, key)
        if mask is None:
            self.loc[key] = value
            return
        if not is_scalar(value) and not hasattr(value, "iloc") and len(value) == len(self):
            value = Series(value, self.index)._filter_rows(mask)
        self._become(with_values(self, mask, [0], value))

    @with_inplace
    def rename(
        self, index: Any = None, *, axis: Any = None, level: Any = None, errors: str = "ignore"
    ) -> Self:
        self._is_label_axis(axis or 0)
        if callable(index) or not (is_scalar(index) or isinstance(index, tuple)):
            return self._rows_renamed(index, level, errors)
        return self._make(self._table, self._axis, Labels((index,)))

    @with_inplace
    def reset_index(
        self, level: Any = None, *, drop: bool = False, name: Hashable = UNSET, **others: Any
    ) -> Any:
        frame = self.to_frame(name).reset_index(level, drop=drop, **others)
        return self._make(frame._table, frame._axis, self._labels) if drop else frame

    def explode(self, ignore_index: bool = False) -> Self:
        return self._exploded(0, ignore_index)

    # Values

    def isin(self, values: Any) -> Self:
        return self._with_column(self._membership_test(values)(self._column))

    @with_inplace
    def dropna(self, *, axis: Any = 0, how: str | None = None, ignore_index: bool = False) -> Self:
        """As in pandas, `how` has no bearing on one column."""
        self._is_label_axis(axis)
        return self._keeping(rows_with(1, self._data_table()), ignore_index)

    def map(self, func: Any, na_action: str | None = None) -> Self:
        if callable(func):
            raise unsupported("Series.map(func=a function), in place of a dict or a series,")
        if not isinstance(func, Mapping | Series | pd.Series):
            raise TypeError(f"map takes a dict or a series, not a {type(func).__name__}")
        if na_action not in (None, "ignore"):
            raise ValueError(f"na_action must either be 'ignore' or None, {na_action!r} was passed")
        return self._with_column(mapped(self._column, func, na_action == "ignore"))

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
