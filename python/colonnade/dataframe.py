"""Labelled columns of one length."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterator, Mapping
from itertools import chain
from typing import Any, Self

from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import alone
from colonnade._construct import adopted, column_on, frame_from
from colonnade._core import Column
from colonnade._display import html_of
from colonnade._download import as_matrix, blocks
from colonnade._dtypes import selected_dtypes
from colonnade._evaluating import FrameEvaluating
from colonnade._frame import Frame
from colonnade._host import dtype_of, dtypes_of, is_scalar, like_dtypes
from colonnade._inplace import with_inplace
from colonnade._joining import FrameJoining
from colonnade._labels import Labels, as_list
from colonnade._lazy import np, pd, pd_internals
from colonnade._levels import FrameLevels
from colonnade._memory import index_bytes
from colonnade._missing import columns_with, least_present, rows_with
from colonnade._ordering import FrameOrdering
from colonnade._reshaping import FrameReshaping
from colonnade._selection import as_mask
from colonnade._setting import with_values
from colonnade._unsupported import UNSET, is_column_axis, refuse_others, unsupported
from colonnade._windows import FrameWindows
from colonnade._writing import FrameWriting
from colonnade.series import Series


class DataFrame(
    FrameJoining,
    FrameOrdering,
    FrameWindows,
    FrameEvaluating,
    FrameWriting,
    FrameReshaping,
    FrameLevels,
):
    """One table with an index and labels, on the device of the context that it was made in."""

    __slots__ = ()
    _pandas_path = "DataFrame"
    ndim = 2

    def __init__(
        self,
        data: Any = None,
        index: Any = None,
        columns: Any = None,
        dtype: Any = None,
        copy: bool | None = None,
    ) -> None:
        """The data is always copied, or else immutable."""
        self._become(frame_from(data, index, columns))
        if dtype is not None:
            self._become(self._constructed_as(dtype))

    @classmethod
    def from_dict(
        cls, data: Any, orient: str = "columns", dtype: Any = None, columns: Any = None
    ) -> Self:
        if orient == "index":
            return cls(list(data.values()), list(data), columns, dtype)
        if orient != "columns":
            raise unsupported(f"DataFrame.from_dict(orient={orient!r})")
        if columns is not None:
            raise ValueError("cannot use columns parameter with orient='columns'")
        return cls(data, dtype=dtype)

    @classmethod
    def from_records(
        cls, data: Any, index: Any = None, *, columns: Any = None, **others: Any
    ) -> Self:
        refuse_others("DataFrame.from_records", others)
        if isinstance(data, Mapping):
            raise unsupported("DataFrame.from_records(data=dict)")
        frame = cls(data, columns=columns)
        if index is None:
            return frame
        keys = as_list(index)
        return (
            frame.set_index(keys) if all(map(frame._labels.find, keys)) else frame.set_axis(index)
        )

    # Looking

    @property
    def columns(self) -> Any:
        """A pandas index, since labels live on the host."""
        labels, lent = self._labels.lend()
        object.__setattr__(self, "_labels", labels)
        return lent

    @columns.setter
    def columns(self, labels: Any) -> None:
        labels = Labels.infer(labels)
        if len(labels.values) != len(self._labels.values):
            raise ValueError(
                f"Length mismatch: Expected {self.shape[1]} labels, got {len(labels.values)}"
            )
        self._labels = labels

    @property
    def dtypes(self) -> Any:
        """A pandas series, since dtypes live on the host."""
        dtypes = dtypes_of(self._table)[self._axis.width :].copy()
        return pd.Series(dtypes, self._labels.to_pandas(), dtypes.dtype, copy=False)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self._labels.values)

    def keys(self) -> Any:
        return self.columns

    def items(self) -> Iterator[tuple[Hashable, Series]]:
        return ((label, self._series_at(i)) for i, label in enumerate(self._labels.values))

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._labels.values)

    def __contains__(self, label: Hashable) -> bool:
        return bool(self._labels.find(label))

    def memory_usage(self, index: bool = True, deep: bool = False) -> Any:
        """A pandas series. Columns hold no Python objects, so `deep` adds nothing."""
        sizes, labels = core.column_bytes(self._data_table()), self._labels.to_pandas()
        if index:
            sizes = [index_bytes(self), *sizes]
            labels = labels.to_flat_index().insert(0, "Index").rename(None)
        return pd.Series(np.array(sizes, "int64"), labels, copy=False)

    def _repr_html_(self) -> str | None:
        return html_of(self)

    def _ipython_key_completions_(self) -> list[str]:
        return [label for label in self._labels.values if isinstance(label, str)]

    # Leaving

    def to_numpy(self, dtype: Any = None, copy: bool = False, na_value: Any = UNSET) -> Any:
        return as_matrix(self._data_table(), dtype, na_value)

    def to_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self.to_pandas().to_dict(*args, **kwargs)

    def to_html(self, *args: Any, **kwargs: Any) -> Any:
        return self.to_pandas().to_html(*args, **kwargs)

    def itertuples(self, index: bool = True, name: str | None = "Pandas") -> Iterator[Any]:
        return chain.from_iterable(part.itertuples(index, name) for part in self._host_parts())

    def iterrows(self) -> Iterator[tuple[Hashable, Any]]:
        """The rows are pandas series, since they may mix types."""
        return chain.from_iterable(part.iterrows() for part in self._host_parts())

    def to_pandas(self) -> Any:
        parts = [(values, np.array(places)) for values, places in blocks(self._data_table())]
        return pd_internals.create_dataframe_from_blocks(
            parts, self._pandas_index(), self._labels.to_pandas()
        )

    # Choosing

    def _series_at(self, position: int) -> Series:
        return Series._make(
            self._selected((position,)), self._axis, Labels((self._labels.values[position],))
        )

    def _labelled(self, label: Hashable) -> Any:
        found = self._labels.find(label)
        if not found:
            raise KeyError(label)
        names = self._labels.names
        used = len(label) if isinstance(label, tuple) and len(names) > 1 else 1
        if used == len(names):
            return self._series_at(found[0]) if len(found) == 1 else self._take_columns(found)
        rest = [self._labels.values[i][used:] for i in found]
        if len(rest) == 1 and not any(part != "" for part in rest[0]):
            return self._series_at(found[0]).rename(label)
        labels = Labels(
            rest if len(names) - used > 1 else [parts[0] for parts in rest], names[used:]
        )
        return self._make(self._selected(found), self._axis, labels)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str | tuple):
            return self._labelled(key)
        if isinstance(key, slice):
            return self._sliced(key)
        if isinstance(key, DataFrame):
            return self.where(key)
        if callable(key):
            return self[key(self)]
        if isinstance(key, set | dict):
            raise TypeError(f"A {type(key).__name__} cannot be an indexer. Use a list instead.")
        mask = as_mask(self, key)
        if mask is not None:
            return self._filter_rows(mask)
        return (
            self._labelled(key)
            if is_scalar(key)
            else self._take_columns(self._labels.find_all(key))
        )

    def __getattr__(self, name: str) -> Any:
        is_column = name not in Base.__slots__ and not name.startswith("__") and name in self
        if is_column and not hasattr(pd.DataFrame, name):
            return self._labelled(name)
        return super().__getattr__(name)

    def _get_numeric_data(self) -> Self:
        """Dask calls this."""
        return self._numeric_part()

    def select_dtypes(self, include: Any = None, exclude: Any = None) -> Self:
        data = self._data_table()
        wanted = [tuple(as_list(each)) if each is not None else None for each in (include, exclude)]
        groups = like_dtypes(data)
        models = [data.column(group[0]) for group in groups]
        dtypes = tuple(
            "category" if each.kind == "dictionary" else dtype_of(each) for each in models
        )
        distinct = tuple(dict.fromkeys(dtypes))
        chosen = selected_dtypes(distinct, *wanted)
        kept = [
            i for group, dtype in zip(groups, dtypes, strict=True) if dtype in chosen for i in group
        ]
        return self._take_columns(sorted(kept))

    # Setting. It replaces this frame's table, so no other frame changes.

    def __setitem__(self, key: Any, value: Any) -> None:
        key = key(self) if callable(key) else key
        if isinstance(key, slice):
            every = range(len(self._labels.values))
            self._become(with_values(self, self._sliced_rows(key), every, value, by_label=False))
        elif isinstance(key, tuple) or is_scalar(key):
            self._set_column(key, value)
        elif getattr(key, "ndim", 1) == 2:
            self._become(self.mask(key, value))
        elif as_mask(self, key) is not None:
            self.loc[key] = value
        else:
            self._set_several(list(key), adopted(value))

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and not hasattr(type(self), name) and name in self:
            self[name] = value
        else:
            object.__setattr__(self, name, value)

    def _ready_for(self, value: Any) -> tuple[Self, Column]:
        """The value as a column, and this frame, which takes the value's rows if it has none."""
        value = adopted(value)
        if isinstance(value, DataFrame):
            if len(value._labels.values) != 1:
                raise ValueError("Cannot set a DataFrame with several columns to a single column")
            value = value._series_at(0)
        frame = self
        if not len(self) and not is_scalar(value) and len(value := Series(value)):
            frame = self.reindex(
                value.index._with_level_names(self._axis.names)
                if self.index.name is not None
                else value.index
            )
        return frame, column_on(frame, value)

    def _set_column(self, key: Hashable, value: Any) -> None:
        labels = self._labels
        found = labels.find(key)
        if len(found) > 1 and not is_scalar(value):
            raise unsupported("setting several columns that share a label")
        frame, column = self._ready_for(value)
        for position in found:
            frame = frame._spliced(position, position + 1, alone(column), labels)
        if not found:
            end = len(labels.values)
            frame = frame._spliced(end, end, alone(column), labels.extended(key))
        self._become(frame)

    def _set_several(self, keys: list[Hashable], value: Any) -> None:
        if is_scalar(value):
            values = [value] * len(keys)
        elif isinstance(value, DataFrame):
            values = (self._conformed(value) if len(self) else value)._series_list()
        elif getattr(value, "ndim", 1) == 1 and all(map(is_scalar, value)):
            values = list(value)
        else:
            values = DataFrame(value, self.index if len(self) else None)._series_list()
        if len(values) != len(keys):
            raise ValueError("Columns must be same length as key")
        labels = self._labels
        if not len(self) or len(labels.names) > 1 or not labels.is_unique:
            result = self._copy()
            for key, each in zip(keys, values, strict=True):
                result._set_column(key, each)
        else:
            made = {id(each): each for each in values}
            made = {identity: column_on(self, each) for identity, each in made.items()}
            columns = dict(zip(labels.values, self._data(), strict=True))
            columns.update(zip(keys, (made[id(each)] for each in values), strict=True))
            result = self._on_index_of(self, list(columns.values()), Labels(columns, labels.names))
        self._become(result)

    def _series_list(self) -> list[Series]:
        return list(map(self._series_at, range(len(self._labels.values))))

    def insert(
        self, loc: int, column: Hashable, value: Any, allow_duplicates: bool = False
    ) -> None:
        values, label = self._labels.values, self._labels.padded(column)
        if not allow_duplicates and label in self._labels.positions:
            raise ValueError(f"cannot insert {column}, already exists")
        if not 0 <= operator.index(loc) <= len(values):
            raise IndexError(f"loc must be an integer between 0 and {len(values)}")
        frame, made = self._ready_for(value)
        labels = Labels((*values[:loc], label, *values[loc:]), self._labels.names)
        self._become(frame._spliced(loc, loc, alone(made), labels))

    def assign(self, **columns: Any) -> Self:
        result = self._copy()
        for label, value in columns.items():
            result[label] = value(result) if callable(value) else value
        return result

    # Rows and values

    def explode(self, column: Any, ignore_index: bool = False) -> Self:
        labels = as_list(column)
        if len(labels) != 1:
            raise unsupported("DataFrame.explode(column=several columns)")
        return self._exploded(self._labels.find_one(labels[0]), ignore_index)

    def isin(self, values: Any) -> Self:
        if isinstance(adopted(values), Frame):
            raise unsupported(f"DataFrame.isin(values={type(values).__name__})")
        if not isinstance(values, Mapping):
            return self._map(self._membership_test(values))
        return self._map_some(
            {
                i: self._membership_test(values.get(label, ()))
                for i, label in enumerate(self._labels.values)
            }
        )

    @with_inplace
    def dropna(
        self,
        *,
        axis: Any = 0,
        how: str | None = None,
        thresh: int | None = None,
        subset: Any = None,
        ignore_index: bool = False,
    ) -> Self:
        tested = self
        if subset is not None:
            subset = list(subset) if isinstance(subset, tuple) else as_list(subset)
        if is_column_axis(axis):
            tested = self if subset is None else self.loc[subset]
            kept = columns_with(least_present(len(tested), how, thresh), tested._data_table())
            return self._take_columns(kept)._keeping(None, ignore_index)
        if subset is not None:
            tested = self._take_columns(self._labels.find_all(subset))
        data = tested._data_table()
        return self._keeping(
            rows_with(least_present(data.column_count, how, thresh), data), ignore_index
        )
