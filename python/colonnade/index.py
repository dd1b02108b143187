"""Row labels."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import alone, table_of
from colonnade._context import get_context
from colonnade._core import Context, Table
from colonnade._display import text_of
from colonnade._download import download_column
from colonnade._host import dtype_of, is_scalar, upload
from colonnade._index_values import IndexValues
from colonnade._label_search import in_order, label_slice
from colonnade._labels import NO_LABELS, Labels, RowAxis, as_list
from colonnade._lazy import np, pd
from colonnade._lookup import (
    chained,
    is_among,
    key_order,
    positions_of,
    unique_labels,
    united,
)
from colonnade._memory import index_bytes
from colonnade._selection import labels_table, rows_at, rows_labelled, take_rows
from colonnade._unsupported import UNSET, refuse_others, unsupported


class Index(IndexValues):
    """The row labels of a frame or series, with one level or several."""

    __slots__ = ("_owner",)
    _pandas_path = "MultiIndex"
    _owner: Callable[[], Base | None]  # What `index` was read from, which takes new names too.
    ndim = 1

    def __init__(
        self, data: Any, dtype: Any = None, copy: Any = None, name: Hashable = None, **others: Any
    ) -> None:
        refuse_others("Index", others)
        index = as_index(get_context(), data)
        if dtype is not None:
            index = index.astype(dtype)
        self._become(index if name is None else index.rename(name))

    # Names

    @property
    def names(self) -> list[Hashable]:
        return list(self._axis.names)

    @names.setter
    def names(self, names: Any) -> None:
        if is_scalar(names) or len(names) != self.nlevels:
            raise ValueError(f"names must be a list of {self.nlevels}, one for each level")
        renamed = self._with_level_names(tuple(names))
        owner = self._owner() if hasattr(self, "_owner") else None
        if owner is not None and owner._axis is self._axis:
            owner._axis = renamed._axis
        self._become(renamed)

    @property
    def name(self) -> Hashable:
        return self._axis.names[0] if self.nlevels == 1 else None

    @name.setter
    def name(self, name: Hashable) -> None:
        hash(name)
        self.names = [name]

    def set_names(self, names: Any, *, level: Any = None, inplace: bool = False) -> Any:
        new = list(names) if isinstance(names, tuple) and self.nlevels > 1 else as_list(names)
        if isinstance(names, dict):
            new = [names.get(name, name) for name in self.names]
        elif level is not None:
            given = dict(zip(self._level_numbers(level), new, strict=True))
            new = [given.get(i, name) for i, name in enumerate(self.names)]
        result = self if inplace else self.copy()
        result.names = new
        return None if inplace else result

    def rename(self, name: Any, *, inplace: bool = False) -> Any:
        return self.set_names([name] if self.nlevels == 1 else name, inplace=inplace)

    def copy(self, name: Hashable = None, deep: bool = False) -> Self:
        return self._with_level_names(self._axis.names if name is None else (name,))

    # Looking

    @property
    def nlevels(self) -> int:
        return len(self._axis.names)

    @property
    def size(self) -> int:
        return len(self)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def dtype(self) -> Any:
        if self._axis.width == 1:
            return dtype_of(self._table.column(0))
        return np.dtype(object if self._axis.width else "int64")

    @property
    def is_unique(self) -> bool:
        return unique_labels(self)

    @property
    def has_duplicates(self) -> bool:
        return not self.is_unique

    @property
    def is_monotonic_increasing(self) -> bool:
        return in_order(self)

    @property
    def is_monotonic_decreasing(self) -> bool:
        return in_order(self, descending=True)

    def memory_usage(self, deep: bool = False) -> int:
        return index_bytes(self)

    nbytes = property(memory_usage)

    def equals(self, other: Any) -> bool:
        if not isinstance(other, Index | pd.Index):
            return False
        return self._same_index(as_index(self._table.context, other))

    def __repr__(self) -> str:
        return text_of(self)

    # Leaving

    def to_pandas(self) -> Any:
        return self._pandas_index()

    def to_numpy(self, dtype: Any = None) -> Any:
        return self.to_pandas().to_numpy(dtype)

    @property
    def values(self) -> Any:
        return self.to_pandas().values

    def tolist(self) -> list[Any]:
        labels: list[Any] = self.to_pandas().tolist()
        return labels

    to_list = tolist

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.to_numpy(), dtype)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._axis.range or self.tolist())

    def to_series(self, index: Any = None, name: Hashable = None) -> cl.Series:
        values = self._series("to_series").rename(self.name if name is None else name)
        return values.set_axis(self if index is None else index)

    def to_frame(self, index: bool = True, name: Any = UNSET) -> cl.DataFrame:
        labels = [i if each is None else each for i, each in enumerate(self.names)]
        if name is not UNSET:
            labels = [name] if self.nlevels == 1 else list(name)
        frame = cl.DataFrame._beside_index(self, self._index_table(), NO_LABELS)
        frame._labels = Labels.infer(labels)
        return frame if index else frame._without_index()

    # Levels

    def get_level_values(self, level: Any) -> Self:
        return self._with_levels([self._level_number(level)])

    def droplevel(self, level: Any = 0) -> Self:
        return self._without_levels(self._level_numbers(level))

    def swaplevel(self, i: Any = -2, j: Any = -1) -> Self:
        return self._swapping_levels(i, j)

    # Finding

    def __getitem__(self, key: Any) -> Any:
        rows = rows_at(self, key)
        return self._row_label(rows) if isinstance(rows, int) else take_rows(self, rows)

    def take(self, indices: Any) -> Any:
        return self[indices if hasattr(indices, "dtype") else np.array(indices, "int64")]

    def __contains__(self, label: Hashable) -> bool:
        hash(label)
        try:
            rows_labelled(self, label)
        except KeyError:
            return False
        return True

    def get_loc(self, key: Hashable) -> Any:
        """A position, a slice in an index that is in order, or else a NumPy mask."""
        rows = rows_labelled(self, key).rows
        if not isinstance(rows, core.Column):
            return rows
        positions = download_column(rows)
        if in_order(self) and len(positions):
            return slice(int(positions[0]), int(positions[-1]) + 1)
        mask = np.zeros(len(self), bool)
        mask[positions] = True
        return mask

    def get_indexer(self, target: Any, **others: Any) -> Any:
        refuse_others("Index.get_indexer", others)
        if not self.is_unique:
            raise pd.errors.InvalidIndexError("Reindexing only valid with uniquely valued Index")
        rows = positions_of(self._index_table(), labels_table(self, target))
        context = rows.context
        absent = core.column_from_scalar(context, -1, 1)
        return download_column(core.fill_null(context, core.cast(context, rows, "int64"), absent))

    def slice_locs(self, start: Any = None, end: Any = None) -> tuple[int, int]:
        rows = label_slice(self, slice(start, end))
        if not isinstance(rows, slice):
            raise unsupported("slice_locs in an unsorted index of times")
        return rows.indices(len(self))[:2]

    def get_slice_bound(self, label: Any, side: str) -> int:
        if side not in ("left", "right"):
            raise ValueError(f"side must be 'left' or 'right', not {side!r}")
        return self.slice_locs(label)[0] if side == "left" else self.slice_locs(None, label)[1]

    # As a set

    def _with_keys(self, keys: Table, others: list[Index]) -> Self:
        """Keeps the names that the others share."""
        if any(other.nlevels != self.nlevels for other in others):
            raise unsupported("combining indexes with different numbers of levels")
        names = [
            name if all(other.names[i] == name for other in others) else None
            for i, name in enumerate(self.names)
        ]
        return self._make(keys, RowAxis(tuple(names)), NO_LABELS)

    def _operand(self, other: Any) -> Index:
        """A plain sequence takes this index's names."""
        index = as_index(self._table.context, other)
        unnamed = not hasattr(other, "name") and index.nlevels == self.nlevels
        return index._with_level_names(self._axis.names) if unnamed else index

    def append(self, other: Any) -> Self:
        others = [
            self._operand(each) for each in (other if isinstance(other, list | tuple) else [other])
        ]
        return self._with_keys(
            chained([self._index_table(), *(each._index_table() for each in others)]), others
        )

    def union(self, other: Any, sort: bool | None = None) -> Self:
        other = self._operand(other)
        if not len(other) or not len(self) or self.equals(other):
            keys = (self if len(self) else other)._index_table()
            return self._with_keys(_sorted(keys) if sort else keys, [other])
        if not (self.is_unique and other.is_unique):
            raise unsupported("Index.union with repeated labels")
        keys = united([self._index_table(), other._index_table()], sort is not False)
        return self._with_keys(keys, [other])

    def _part(self, other: Any, shared: bool, sort: bool) -> Self:
        other, context, keys = self._operand(other), self._table.context, self._index_table()
        kept = is_among(keys, other._index_table())
        kept = kept if shared else core.logic(context, kept, "not")
        return self._with_keys(united([core.filter(context, keys, kept)], sort), [other])

    def intersection(self, other: Any, sort: bool | None = False) -> Self:
        return self._part(other, True, sort is not False)

    def difference(self, other: Any, sort: bool | None = None) -> Self:
        return self._part(other, False, sort is not False)

    def drop(self, labels: Any, errors: str = "raise") -> Index:
        frame = cl.DataFrame._make(self._table, self._axis, NO_LABELS)
        return index_of(frame.drop(index=labels, errors=errors))


def _sorted(keys: Table) -> Table:
    return core.gather(keys.context, keys, key_order(keys))


def as_index(context: Context, source: Any) -> Index:
    """Takes an index of ours or of pandas', a series, a range or a sequence."""
    if isinstance(source, Index):
        return source
    name = getattr(source, "name", None)
    if isinstance(source, Base):
        if source.ndim != 1:
            raise ValueError("Index data must be 1-dimensional")
        return Index._make(source._data_table(), RowAxis((name,)), NO_LABELS)
    if isinstance(source, range | pd.RangeIndex):
        numbers = range(source.start, source.stop, source.step)
        table = table_of(context, [], len(numbers))
        return Index._make(table, RowAxis((name,), numbers), NO_LABELS)
    if is_scalar(source):
        raise TypeError(f"an index must be a collection of labels, not {source!r}")
    if isinstance(source, list) and source:
        if all(isinstance(row, tuple) for row in source):
            return index_of_levels(context, list(zip(*source, strict=True)))
        if all(isinstance(level, list) or getattr(level, "ndim", 0) for level in source):
            return index_of_levels(context, source)
    if isinstance(source, pd.MultiIndex):
        levels = [source.get_level_values(i) for i in range(source.nlevels)]
        return index_of_levels(context, levels)
    return Index._make(alone(upload(context, source)), RowAxis((name,)), NO_LABELS)


def index_of_levels(context: Context, levels: list[Any]) -> Index:
    """Takes a sequence of values for each level."""
    columns = [
        as_index(context, level)._index_columns()[0]
        if isinstance(level, Base)
        else upload(context, level)
        for level in levels
    ]
    names = tuple(getattr(level, "name", None) for level in levels)
    return Index._make(core.table_create(context, columns), RowAxis(names), NO_LABELS)


def index_of(source: Base) -> Index:
    index = Index._make(source._selected(()), source._axis, NO_LABELS)
    index._owner = weakref.ref(source)
    return index


def index_of_labels(context: Context, labels: Labels) -> Index:
    """Column labels as row labels."""
    made = labels.on_device
    if made is None or made._table.context is not context:
        if len(labels.names) > 1 and labels.values and not labels.has_own_dtype:
            made = index_of_levels(context, list(zip(*labels.values, strict=True)))
        else:
            made = as_index(context, labels.to_pandas())
        labels.on_device = made
    index: Index = made._with_level_names(labels.names)
    return index
