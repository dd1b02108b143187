"""Labelled columns of one length."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, Self

from colonnade._construct import adopted, assemble, column_on, frame_from
from colonnade._dates import FrameDates
from colonnade._download import blocks
from colonnade._evaluating import FrameEvaluating
from colonnade._frame import Frame
from colonnade._host import dtype_of, is_scalar
from colonnade._indexing import as_mask
from colonnade._joining import FrameJoining
from colonnade._labels import Labels, as_list
from colonnade._lazy import np, pd, pd_internals
from colonnade._leftovers import FrameLeftovers, FrameSummaries
from colonnade._levels import Levels
from colonnade._ordering import FrameOrdering
from colonnade._reshaping import FrameReshaping
from colonnade._unsupported import is_column_axis, refuse_others, unsupported
from colonnade._windows import FrameWindows
from colonnade._writing import FrameWriting
from colonnade.series import Series


class DataFrame(
    FrameJoining,
    FrameOrdering,
    FrameWindows,
    FrameEvaluating,
    FrameDates,
    FrameWriting,
    FrameReshaping,
    FrameSummaries,
    Levels,
    FrameLeftovers,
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
        **others: Any,
    ) -> None:
        refuse_others("DataFrame", others)
        self._become(frame_from(data, index, columns))
        if dtype is not None:
            self._become(self._constructed_as(dtype))

    # Looking

    @property
    def columns(self) -> Any:
        """A pandas index, since labels live on the host."""
        self._labels, lent = self._labels.lend()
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
        return pd.Series(list(map(dtype_of, self._data())), self._labels.to_pandas(), dtype=object)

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

    # Leaving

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
            return self._slice_by_position(key)
        if isinstance(key, DataFrame):
            raise unsupported("DataFrame[DataFrame]")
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
        is_column = not name.startswith("_") and name in self
        if is_column and not hasattr(pd.DataFrame, name):
            return self._labelled(name)
        return super().__getattr__(name)

    # Setting. It replaces this frame's table, so no other frame changes.

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, list) and as_mask(self, key) is None:
            self._set_several(key, adopted(value))
            return
        if isinstance(key, slice) or not (is_scalar(key) or isinstance(key, tuple)):
            raise unsupported("setting rows of a DataFrame")
        if not self._table.column_count and not len(self) and not is_scalar(value):
            self._become(
                assemble([value], Labels([self._labels.padded(key)], self._labels.names), None)
            )
            return
        columns, labels = self._data(), self._labels
        column = column_on(self, value)
        found = labels.find(key)
        if len(found) > 1 and not is_scalar(value):
            raise unsupported("setting several columns that share a label")
        for position in found:
            columns[position] = column
        if not found:
            columns.append(column)
            labels = Labels((*labels.values, labels.padded(key)), labels.names)
        self._become(self._on_index_of(self, columns, labels))

    def _set_several(self, keys: list[Hashable], value: Any) -> None:
        if isinstance(value, DataFrame):
            values = [series for _, series in value.items()]
        elif is_scalar(value):
            values = [value] * len(keys)
        else:
            raise unsupported("setting several columns from a sequence")
        if len(values) != len(keys):
            raise ValueError("Columns must be same length as key")
        result = self.copy()
        for key, each in zip(keys, values, strict=True):
            result[key] = each
        self._become(result)

    def __delitem__(self, key: Hashable) -> None:
        self._become(self.drop(columns=[key]))

    def assign(self, **columns: Any) -> Self:
        result = self.copy()
        for label, value in columns.items():
            result[label] = value(result) if callable(value) else value
        return result

    def drop(
        self,
        labels: Any = None,
        *,
        axis: Any = 0,
        columns: Any = None,
        errors: str = "raise",
        **others: Any,
    ) -> Self:
        refuse_others("DataFrame.drop", others)
        if (labels is None) == (columns is None):
            raise ValueError("Need to specify exactly one of 'labels' and 'columns'")
        if columns is None and not is_column_axis(axis):
            raise unsupported("DataFrame.drop(axis=0)")
        wanted = as_list(labels if columns is None else columns)
        if errors == "ignore":
            wanted = [label for label in wanted if label in self]
        return self._without_columns(set(self._labels.find_all(wanted)))

    def rename(
        self,
        mapper: Any = None,
        *,
        columns: Any = None,
        axis: Any = None,
        errors: str = "ignore",
        **others: Any,
    ) -> Self:
        refuse_others("DataFrame.rename", others)
        if (mapper is None) == (columns is None):
            raise TypeError("Need to specify exactly one of 'mapper' and 'columns'")
        if columns is None and not is_column_axis(axis or 0):
            raise unsupported("DataFrame.rename(axis=0)")
        rule = mapper if columns is None else columns
        if errors == "raise" and not callable(rule):
            self._labels.find_all(rule.keys())
        new = rule if callable(rule) else lambda label: rule.get(label, label)
        old, names = self._labels.values, self._labels.names
        values = [tuple(map(new, label)) for label in old] if len(names) > 1 else map(new, old)
        return self._make(self._table, self._axis, Labels(values, names))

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

    def dropna(
        self, *, how: str = "any", subset: Any = None, ignore_index: bool = False, **others: Any
    ) -> Self:
        refuse_others("DataFrame.dropna", others)
        tested = self
        if subset is not None:
            labels = subset if isinstance(subset, tuple) else as_list(subset)
            tested = self._take_columns(self._labels.find_all(labels))
        return self._without_missing(tested._data(), how, ignore_index)

    # Summarising and combining
