"""The methods that series and frames share. A series is a frame of one column."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade import _indexing
from colonnade._base import Base
from colonnade._cast import caster, fill_scalar
from colonnade._categories import codes_of, normalized_table
from colonnade._columns import all_true, map_columns
from colonnade._compare import haystacks, isin
from colonnade._core import Column
from colonnade._display import text_of
from colonnade._dtypes import FLOATS, INTEGERS, LISTS, is_category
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

    def _sorted(
        self, keys: list[Column], ascending: Any, kind: str, na_position: str, ignore_index: bool
    ) -> Self:
        """Every sort is stable, which any `kind` allows."""
        directions = (
            list(ascending) if isinstance(ascending, list | tuple) else [ascending] * len(keys)
        )
        if len(directions) != len(keys):
            raise ValueError(
                f"Length of ascending ({len(directions)}) != length of by ({len(keys)})"
            )
        if na_position not in ("first", "last"):
            raise ValueError(f"invalid na_position: {na_position}")
        if kind not in ("quicksort", "mergesort", "heapsort", "stable"):
            raise ValueError(f"invalid sort kind: {kind}")
        if not keys:
            return self._without_index() if ignore_index else self.copy()
        context = self._table.context
        table = core.table_create(context, map(codes_of, keys))
        order = [(not up, na_position == "first") for up in directions]
        return self._gather_rows(
            core.sorted_order(context, table, order, nan_is_null=True), ignore_index
        )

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

    def isna(self) -> Self:
        return self._map(partial(core.is_null, self._table.context, nan_is_null=True))

    def notna(self) -> Self:
        return ~self.isna()

    isnull = isna
    notnull = notna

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

    def astype(self, dtype: Any, *, errors: str = "raise", **others: Any) -> Self:
        refuse_others("astype", others)
        if errors != "raise":
            raise unsupported(f"astype(errors={errors!r})")
        if hasattr(dtype, "items"):
            chosen = dict(dtype.items())
            self._labels.find_all(chosen)
            return self._map_some(
                {i: caster(to) for label, to in chosen.items() for i in self._labels.find(label)}
            )
        if is_category(dtype):  # Each column has categories of its own.
            return self._with_data(list(map(caster(dtype), self._data())))
        return self._map(caster(dtype))

    def _constructed_as(self, dtype: Any) -> Self:
        """Unlike `astype`, a constructor does not cut fractions."""
        result = self.astype(dtype)
        for before, after in zip(self._data(), result._data(), strict=True):
            cuts = before.kind in FLOATS and after.kind in INTEGERS
            if cuts and not all_true(core.compare(before.context, before, "equal", after)):
                raise ValueError("Trying to coerce float values to integers")
        return result

    def _fill_all(self, value: Any) -> Self:
        if not is_scalar(value):
            raise TypeError(f"fillna takes a scalar, dict or Series, not a {type(value).__name__}")
        fill = partial(fill_scalar, value=value)
        columns = self._data()
        # A column that has nothing to fill keeps its type, so only floats can go as one.
        floats = [i for i, kind in enumerate(self._data_kinds()) if kind == "float64"]
        filled = dict(zip(floats, map_columns([columns[i] for i in floats], fill), strict=True))
        return self._with_data(
            [filled[i] if i in filled else fill(column) for i, column in enumerate(columns)]
        )
