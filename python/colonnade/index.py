"""Row labels."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

from colonnade._base import Base
from colonnade._columns import table_of
from colonnade._context import get_context
from colonnade._core import Context, table_create
from colonnade._display import text_of
from colonnade._host import dtype_of, is_scalar, upload
from colonnade._indexing import rows_at
from colonnade._labels import NO_LABELS, Labels, RowAxis
from colonnade._lazy import np, pd
from colonnade._unsupported import refuse_others, refusing, unsupported


class Index(Base):
    """The row labels of a frame or series, with one level or several."""

    __slots__ = ()
    _pandas_path = "MultiIndex"

    def __init__(self, data: Any, *, name: Hashable = None, **others: Any) -> None:
        refuse_others("Index", others)
        self._become(as_index(get_context(), data))
        if name is not None:
            if self.nlevels > 1:
                raise TypeError("an index with several levels has `names`, not `name`")
            self._axis = RowAxis((name,), self._axis.range)

    @property
    def names(self) -> list[Hashable]:
        return list(self._axis.names)

    @names.setter
    def names(self, names: Any) -> None:
        raise unsupported("naming an index in place, rather than with rename_axis,")

    @property
    def name(self) -> Hashable:
        return self._axis.names[0] if self.nlevels == 1 else None

    @name.setter
    def name(self, name: Hashable) -> None:
        self.names = [name]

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

    def equals(self, other: Any) -> bool:
        if not isinstance(other, Index | pd.Index):
            return False
        return self._same_index(as_index(self._table.context, other))

    def to_pandas(self) -> Any:
        return self._download()[0]

    def to_numpy(self) -> Any:
        return self.to_pandas().to_numpy()

    def tolist(self) -> list[Any]:
        return list(self.to_pandas())

    to_list = tolist

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.to_numpy(), dtype)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __getitem__(self, key: Any) -> Any:
        return (
            self._row_label(range(len(self))[key])
            if is_scalar(key) and not isinstance(key, slice)
            else rows_at(self, key)
        )

    def __repr__(self) -> str:
        return text_of(self)

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = refusing("comparison")


def as_index(context: Context, source: Any) -> Index:
    """Takes an index of ours or of pandas', a series, a range or a sequence."""
    if isinstance(source, Index):
        return source
    name = getattr(source, "name", None)
    if isinstance(source, Base):
        return Index._make(table_create(context, source._data()), RowAxis((name,)), NO_LABELS)
    if isinstance(source, range | pd.RangeIndex):
        numbers = range(source.start, source.stop, source.step)
        return Index._make(
            table_of(context, [], len(numbers)), RowAxis((name,), numbers), NO_LABELS
        )
    if isinstance(source, list) and source and all(isinstance(row, tuple) for row in source):
        source = pd.MultiIndex.from_tuples(source)
    if isinstance(source, pd.MultiIndex):
        levels = [source.get_level_values(i) for i in range(source.nlevels)]
        names = tuple(source.names)
    else:
        levels, names = [source], (name,)
    table = table_create(context, [upload(context, level) for level in levels])
    return Index._make(table, RowAxis(names), NO_LABELS)


def index_of(source: Base) -> Index:
    return Index._make(source._selected(()), source._axis, NO_LABELS)


def index_of_labels(context: Context, labels: Labels) -> Index:
    """Column labels as row labels."""
    levels = list(zip(*labels.values, strict=True)) if len(labels.names) > 1 else [labels.values]
    if not labels.values:
        return as_index(context, labels.to_pandas())
    table = table_create(context, [upload(context, level) for level in levels])
    return Index._make(table, RowAxis(labels.names), NO_LABELS)
