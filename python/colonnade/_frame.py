"""The methods that series and frames share. A series is a frame of one column."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade import _indexing
from colonnade._base import Base
from colonnade._categories import normalized_table
from colonnade._columns import all_true, map_columns
from colonnade._compare import haystacks, isin
from colonnade._core import Column
from colonnade._display import text_of
from colonnade._dtypes import FLOATS, INTEGERS, LISTS
from colonnade._host import is_scalar
from colonnade._labels import RowAxis, as_list
from colonnade._lazy import np
from colonnade._operators import Operators
from colonnade._reductions import Reductions
from colonnade._unsupported import is_column_axis, refuse_others, require_row_axis, unsupported
from colonnade.index import Index, as_index, index_of


class Frame(Operators, Reductions):
    __slots__ = ()

    # Looking

    @property
    def index(self) -> Index:
        return index_of(self)

    @index.setter
    def index(self, labels: Any) -> None:
        index = as_index(self._table.context, labels)
        if len(index) != len(self):
            raise ValueError(f"Length mismatch: Expected {len(self)} labels, got {len(index)}")
        self._become(self._on_index_of(index, self._data(), self._labels))

    @property
    def values(self) -> Any:
        return self.to_numpy()

    def to_numpy(self, dtype: Any = None, **others: Any) -> Any:
        refuse_others("to_numpy", others)
        return self.to_pandas().to_numpy(dtype)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a NumPy array of a series or frame is always a copy")
        return np.asarray(self.to_numpy(), dtype)

    def __repr__(self) -> str:
        return text_of(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return cl.from_pandas, (self.to_pandas(),)

    def copy(self, deep: bool = True) -> Self:
        """Columns are immutable, so a deep copy shares them too."""
        return self._make(self._table, self._axis, self._labels)

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy()

    def pipe(self, func: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if not callable(func):
            raise unsupported("pipe(func=tuple)")
        return func(self, *args, **kwargs)

    # Choosing rows

    @property
    def iloc(self) -> _indexing.iloc:
        return _indexing.iloc(self)

    @property
    def loc(self) -> _indexing.loc:
        return _indexing.loc(self)

    def head(self, n: int = 5) -> Self:
        return self._slice_rows(slice(n))

    def tail(self, n: int = 5) -> Self:
        return self._slice_rows(slice(-n, None) if n else slice(0))

    def take(self, indices: Any, axis: Any = 0) -> Self:
        if not isinstance(indices, cl.Series):
            indices = np.asarray(indices)
        if indices.ndim != 1 or indices.dtype.kind == "b":
            raise TypeError("take requires a sequence of integers")
        if is_column_axis(axis) and self.ndim == 1:
            raise ValueError(f"No axis named {axis} for a Series")
        taken: Self = self.iloc[:, indices] if is_column_axis(axis) else self.iloc[indices]
        return taken

    def _slice_by_position(self, rows: slice) -> Self:
        if not all(end is None or hasattr(end, "__index__") for end in (rows.start, rows.stop)):
            raise unsupported("a slice of labels")
        return self._slice_rows(rows)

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

    def sort_index(
        self,
        *,
        axis: Any = 0,
        ascending: Any = True,
        kind: str = "quicksort",
        na_position: str = "last",
        ignore_index: bool = False,
        **others: Any,
    ) -> Self:
        refuse_others("sort_index", others)
        require_row_axis("sort_index", axis)
        return self._sorted(self._index_columns(), ascending, kind, na_position, ignore_index)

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

    # The index

    def rename_axis(self, mapper: Any, **others: Any) -> Self:
        refuse_others("rename_axis", others)
        if callable(mapper) or isinstance(mapper, Mapping):
            raise unsupported("rename_axis(mapper=dict or function)")
        names = tuple(as_list(mapper))
        if len(names) != len(self._axis.names):
            raise ValueError(
                f"Length of new names must be {len(self._axis.names)}, got {len(names)}"
            )
        return self._make(self._table, RowAxis(names, self._axis.range), self._labels)

    # Values

    def _map_some(self, functions: Mapping[int, Callable[[Column], Column]]) -> Self:
        columns = self._data()
        for position, function in functions.items():
            columns[position] = function(columns[position])
        return self._with_data(columns)

    def _without_missing(self, columns: list[Column], how: str, ignore_index: bool) -> Self:
        if how not in ("any", "all"):
            raise ValueError(f"invalid how option: {how}")
        context = self._table.context
        missing = map_columns(columns, partial(core.is_null, context, nan_is_null=True))
        dropped = (
            missing.pop() if missing else core.column_from_scalar(context, how == "all", len(self))
        )
        for mask in missing:
            dropped = core.logic(context, dropped, "or" if how == "any" else "and", mask)
        kept = self._filter_rows(core.logic(context, dropped, "not"))
        return kept._without_index() if ignore_index else kept

    def _membership_test(self, values: Iterable[Any]) -> Callable[[Column], Column]:
        if is_scalar(values):
            raise TypeError(f"isin takes a list-like object, not a {type(values).__name__}")
        if isinstance(values, cl.DataFrame) or (isinstance(values, Index) and values.nlevels > 1):
            raise unsupported(f"isin(values={type(values).__name__})")
        if isinstance(values, Base):
            candidates = values._data() or values._index_columns()
        else:
            candidates = haystacks(self._table.context, values)
        return partial(isin, candidates=candidates)

    def _constructed_as(self, dtype: Any) -> Self:
        """Unlike `astype`, a constructor does not cut fractions."""
        result = self.astype(dtype)
        for before, after in zip(self._data(), result._data(), strict=True):
            cuts = before.kind in FLOATS and after.kind in INTEGERS
            if cuts and not all_true(core.compare(before.context, before, "equal", after)):
                raise ValueError("Trying to coerce float values to integers")
        return result
