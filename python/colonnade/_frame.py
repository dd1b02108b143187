"""The methods that series and frames share. A series is a frame of one column."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade import _indexing
from colonnade._base import Base
from colonnade._categories import normalized_table
from colonnade._columns import all_true, exactly_as
from colonnade._compare import haystacks, isin
from colonnade._core import Column, Type
from colonnade._display import text_of
from colonnade._dtypes import FLOATS, INTEGERS, LISTS
from colonnade._equality import same_tables
from colonnade._host import cell, is_scalar, upload
from colonnade._label_search import label_slice
from colonnade._labels import RowAxis
from colonnade._lazy import np, pd
from colonnade._memory import write_info
from colonnade._missing import rows_with
from colonnade._operators import Operators
from colonnade._reductions import Reductions
from colonnade._relabel import Relabelling
from colonnade._sampling import drawn
from colonnade._selection import take_rows
from colonnade._unsupported import unsupported
from colonnade.index import Index, as_index, index_of


class Frame(Operators, Reductions, Relabelling):
    __slots__ = ()

    # Dask makes its results through these, as it does with pandas.

    @property
    def _constructor(self) -> type[Self]:
        return type(self)

    @property
    def _constructor_sliced(self) -> type[cl.Series]:
        return cl.Series

    @property
    def _constructor_expanddim(self) -> type[cl.DataFrame]:
        return cl.DataFrame

    # Looking

    @property
    def index(self) -> Index:
        return index_of(self)

    @index.setter
    def index(self, labels: Any) -> None:
        index = as_index(self._table.context, labels)
        if not self._labels.values and not len(self):
            self._become(self._make(index._table, index._axis, self._labels))
        if len(index) != len(self):
            raise ValueError(f"Length mismatch: Expected {len(self)} labels, got {len(index)}")
        self._become(self._beside_index(index, self._data_table(), self._labels))

    @property
    def axes(self) -> list[Any]:
        return [self.index, self.columns] if self.ndim == 2 else [self.index]

    def info(
        self,
        verbose: bool | None = None,
        buf: Any = None,
        max_cols: int | None = None,
        memory_usage: bool | str | None = None,
        show_counts: bool | None = None,
    ) -> None:
        write_info(self, verbose, buf, max_cols, memory_usage, show_counts)

    def equals(self, other: Any) -> bool:
        if isinstance(other, pd.Series | pd.DataFrame):
            other = cl.from_pandas(other)
        if not isinstance(other, Frame) or self.ndim != other.ndim:
            return False
        if self.ndim == 2 and self._labels.values != other._labels.values:
            return False
        if self._table is other._table and self._axis is other._axis:
            return True
        return self._same_index(other) and same_tables(self._data_table(), other._data_table())

    def __repr__(self) -> str:
        return text_of(self)

    # Leaving

    @property
    def values(self) -> Any:
        return self.to_numpy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a NumPy array of a series or frame may need a copy")
        return np.asarray(self.to_numpy(copy=bool(copy)), dtype)

    def _host_parts(self) -> Iterator[Any]:
        """pandas objects that grow in length, so that a loop that stops early fetches little."""
        begin, size = 0, 1 << 10
        while begin < len(self):
            yield self._slice_rows(slice(begin, begin + size)).to_pandas()
            begin, size = begin + size, min(4 * size, 1 << 18)

    def to_string(self, *args: Any, **kwargs: Any) -> Any:
        return self.to_pandas().to_string(*args, **kwargs)

    def copy(self, deep: bool = True) -> Self:
        """Columns are immutable, so a deep copy shares them too.

        Its axis is a new object, by which groupby tells a column from a copy of it.
        """
        return self._make(
            self._table, self._axis.named(self._axis.names) if deep else self._axis, self._labels
        )

    def pipe(self, func: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(func, tuple):
            return func[0](*args, **kwargs, **{func[1]: self})
        return func(self, *args, **kwargs)

    # Choosing

    @property
    def iloc(self) -> _indexing.iloc:
        return _indexing.iloc(self)

    @property
    def loc(self) -> _indexing.loc:
        return _indexing.loc(self)

    @property
    def iat(self) -> _indexing.iat:
        return _indexing.iat(self)

    @property
    def at(self) -> _indexing.at:
        return _indexing.at(self)

    def get(self, key: Any, default: Any = None) -> Any:
        try:
            return self[key]  # type: ignore[index]
        except (KeyError, ValueError, IndexError):
            return default

    def pop(self, item: Hashable) -> Any:
        result = self[item]  # type: ignore[index]
        self.__delitem__(item)
        return result

    def __delitem__(self, key: Hashable) -> None:
        self._become(self.drop([key], axis=self.ndim - 1))

    def head(self, n: int = 5) -> Self:
        return self._slice_rows(slice(n))

    def tail(self, n: int = 5) -> Self:
        return self._slice_rows(slice(-n, None) if n else slice(0))

    def take(self, indices: Any, axis: Any = 0) -> Self:
        if not isinstance(indices, cl.Series):
            indices = np.asarray(indices)
        if indices.ndim != 1 or indices.dtype.kind == "b":
            raise TypeError("take requires a sequence of integers")
        taken: Self = self.iloc[:, indices] if self._is_label_axis(axis) else self.iloc[indices]
        return taken

    def sample(
        self,
        n: int | None = None,
        frac: float | None = None,
        replace: bool = False,
        weights: Any = None,
        random_state: Any = None,
        axis: Any = None,
        ignore_index: bool = False,
    ) -> Self:
        on_labels = self._is_label_axis(axis or 0)
        if isinstance(weights, str):
            if self.ndim == 1 or on_labels:
                raise ValueError("Strings can be weights only when sampling a DataFrame's rows")
            weights = self._labelled(weights)
        elif isinstance(weights, cl.Series | pd.Series):
            weights = cl.Series(weights).reindex(self.axes[on_labels])
        count = len(self._labels.values) if on_labels else len(self)
        positions = drawn(count, n, frac, replace, weights, random_state)
        if not on_labels:
            return self._gather_rows(upload(self._table.context, positions), ignore_index)
        result = self._take_columns(positions.tolist())
        return result._without_index() if ignore_index else result

    def squeeze(self, axis: Any = None) -> Any:
        axes = range(self.ndim) if axis is None else [self._is_label_axis(axis)]
        key = [0 if i in axes and size == 1 else slice(None) for i, size in enumerate(self.shape)]
        return self.iloc[tuple(key)]

    def _valid_label(self, last: bool) -> Any:
        context, present = self._table.context, rows_with(1, self._data_table())
        if present is None:
            return self._row_label(len(self) - 1 if last else 0) if len(self) else None
        rows = core.true_rows(context, present)
        return self._row_label(cell(rows, len(rows) - 1 if last else 0)) if len(rows) else None

    def first_valid_index(self) -> Any:
        return self._valid_label(last=False)

    def last_valid_index(self) -> Any:
        return self._valid_label(last=True)

    def _sliced_rows(self, key: slice) -> slice | Column:
        """In `[]`, a slice of integers is of positions, and any other of labels."""
        if all(end is None or hasattr(end, "__index__") for end in (key.start, key.stop)):
            return key
        return label_slice(self, key)

    def _sliced(self, key: slice) -> Self:
        return take_rows(self, self._sliced_rows(key))

    def _key_column(self, label: Hashable) -> Column:
        """The column with this label, or else the index level with this name."""
        is_level = label is not None and label in self._axis.names
        if is_level and (self.ndim == 1 or not self._labels.find(label)):
            return self._index_columns()[self._axis.names.index(label)]
        if is_level:
            raise ValueError(
                f"{label!r} is both an index level and a column label, which is ambiguous."
            )
        if self.ndim == 1:
            raise KeyError(label)
        return self._data_at(self._labels.find_one(label))

    def _exploded(self, position: int, ignore_index: bool) -> Self:
        source = self._without_index() if ignore_index else self
        kind = self._data_at(position).kind
        if kind in ("struct", "map"):
            raise unsupported(f"explode of a {kind} column")
        if kind not in LISTS:
            return source.copy()
        table = source._table if ignore_index else source._indexed_table()
        position += table.column_count - len(self._labels.values)
        exploded = self._reindexed(core.explode(table.context, table, position, outer=True))
        if ignore_index:
            exploded._axis = RowAxis((None,), range(len(exploded)))
        return exploded._with_clean_categories()

    def _with_clean_categories(self) -> Self:
        """For results that bring nested dictionaries to the top."""
        return self._make(normalized_table(self._table), self._axis, self._labels)

    def _map_some(self, functions: Mapping[int, Callable[[Column], Column]]) -> Self:
        columns = self._data()
        for position, function in functions.items():
            columns[position] = function(columns[position])
        return self._with_data(columns)

    def _membership_test(self, values: Iterable[Any]) -> Callable[[Column], Column]:
        if is_scalar(values):
            raise TypeError(f"isin takes a list-like object, not a {type(values).__name__}")
        if isinstance(values, cl.DataFrame) or (isinstance(values, Index) and values.nlevels > 1):
            raise unsupported(f"isin(values={type(values).__name__})")
        if isinstance(values, Base):
            candidates = values._data() or values._index_columns()
        else:
            candidates = haystacks(self._table.context, values)
        # Floats are found much sooner among floats than among integers.
        floats = candidates
        if "float64" in self._data_kinds():
            exact = [
                exactly_as(c, Type("float64")) if c.kind in INTEGERS and not c.null_count else None
                for c in candidates
            ]
            floats = [
                old if new is None else new for old, new in zip(candidates, exact, strict=True)
            ]
        return lambda column: isin(column, floats if column.kind == "float64" else candidates)

    def _constructed_as(self, dtype: Any) -> Self:
        """Unlike `astype`, a constructor does not cut fractions."""
        result: Self = self.astype(dtype)
        for before, after in zip(self._data(), result._data(), strict=True):
            cuts = before.kind in FLOATS and after.kind in INTEGERS
            if cuts and not all_true(core.compare(before.context, before, "equal", after)):
                raise ValueError("Trying to coerce float values to integers")
        return result

    def _keeping(self, mask: Column | None, ignore_index: bool) -> Self:
        """None keeps every row."""
        if not ignore_index:
            return self._copy() if mask is None else self._filter_rows(mask)
        data = self._data_table()
        data = data if mask is None else core.filter(data.context, data, mask)
        return self._make(data, RowAxis((None,), range(data.rows)), self._labels)
