"""Sorting, the largest and smallest rows, and searching. Every sort is stable."""

from __future__ import annotations

from typing import Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade._base import Base
from colonnade._categories import codes_of, made_alike, positions_in
from colonnade._columns import alone, chain, converted, count_valid, take
from colonnade._compare import literal
from colonnade._core import Column, Table, Type
from colonnade._distinct import FrameDistinct, SeriesDistinct
from colonnade._dtypes import NUMBERS, TIMES
from colonnade._host import download, is_scalar, upload
from colonnade._inplace import with_inplace
from colonnade._labels import Labels, as_list
from colonnade._ranking import Ranking
from colonnade._unsupported import only_defaults, require_row_axis, unsupported

__all__ = ["factorize", "unique"]


def unique(values: Any) -> Any:
    if not isinstance(values, cl.Series | cl.Index):
        raise unsupported(f"unique(values={type(values).__name__})")
    return values.unique()


def factorize(values: Any, sort: bool = False, use_na_sentinel: bool = True) -> tuple[Any, Any]:
    if not isinstance(values, cl.Series):
        raise unsupported(f"factorize(values={type(values).__name__})")
    return values.factorize(sort, use_na_sentinel)


def _check_kind(kind: str | None) -> None:
    if kind not in (None, "quicksort", "mergesort", "heapsort", "stable"):
        raise ValueError(f"invalid sort kind: {kind}")


def _spliced(before: Column, after: Column, at: int) -> Column:
    context = before.context
    return chain(
        [
            core.column_slice(context, before, 0, at),
            core.column_slice(context, after, at, len(after)),
        ]
    )


def _top_rows(keys: Table, n: int, descending: bool, keep: str) -> Column:
    context, width = keys.context, keys.column_count
    order = [(descending, False)] * width

    def top(ties: str) -> Column:
        return core.top_k(context, keys, n, order, ties=ties, nan_is_null=True)

    if keep != "last" or not 0 < n < keys.rows:
        return top("all" if keep == "all" else "first")
    # pandas takes ties from the end only where the last key has to choose, and never missing ones.
    if width == 1:
        present = count_valid(keys.column(0))
        return top("last") if n <= present else _spliced(top("last"), top("first"), present)
    leading = core.table_select(context, keys, range(width - 1))
    tied = core.top_k(context, leading, n, order[1:], ties="all", nan_is_null=True)
    if len(tied) == n:
        return top("first")
    chosen = core.gather(context, leading, core.column_slice(context, tied, 0, n))
    border = core.slice(context, chosen, [(n - 1, n)])[0]
    safe = core.search_sorted(context, chosen, border, order[1:], nan_is_null=True)
    return _spliced(top("first"), top("last"), core.column_get(context, safe, 0).as_py())


class Ordering(Ranking):
    __slots__ = ()

    def _sorted(
        self, keys: list[Column], ascending: Any, kind: str, na_position: str, ignore_index: bool
    ) -> Self:
        directions = (
            list(ascending) if isinstance(ascending, list | tuple) else [ascending] * len(keys)
        )
        if len(directions) != len(keys):
            raise ValueError(
                f"Length of ascending ({len(directions)}) != length of by ({len(keys)})"
            )
        if not all(hasattr(up, "__index__") or type(up).__name__ == "bool" for up in directions):
            raise ValueError(f'For argument "ascending" expected type bool, received {ascending!r}')
        if na_position not in ("first", "last"):
            raise ValueError(f"invalid na_position: {na_position}")
        _check_kind(kind)
        if not keys:
            return self._without_index() if ignore_index else self.copy()
        context = self._table.context
        table = core.table_create(context, map(codes_of, keys))
        order = [(not up, na_position == "first") for up in directions]
        return self._gather_rows(
            core.sorted_order(context, table, order, nan_is_null=True), ignore_index
        )

    def _column_from(self, values: Any) -> Column:
        """By position, whatever its index."""
        if isinstance(values, Base):
            return (values._data() or values._index_columns())[0]
        return upload(self._table.context, values)

    def _sort_key(self, column: Column, name: Any, key: Any) -> Column:
        """`key` is given each key column as a series, and returns one to sort by."""
        if key is None:
            return column
        keyed = self._column_from(key(cl.Series._on_index_of(self, [column], Labels([name]))))
        if len(keyed) != len(column):
            raise ValueError("User-provided `key` function must not change the shape of the array.")
        return keyed

    def _top(self, method: str, keys: list[Column], n: int, keep: str) -> Self:
        if keep not in ("first", "last", "all"):
            raise ValueError('keep must be either "first", "last" or "all"')
        for key in keys:
            if key.kind not in NUMBERS | TIMES | {"date32", "date64"}:
                raise TypeError(f"Cannot use method '{method}' with dtype {key.kind}")
        if not keys:
            return self.head(0)
        table = core.table_create(self._table.context, keys)
        n = min(max(n, 0), len(self))
        return self._gather_rows(_top_rows(table, n, method == "nlargest", keep))


class FrameOrdering(Ordering, FrameDistinct):
    __slots__ = ()

    @with_inplace
    def sort_values(
        self,
        by: Any,
        *,
        axis: Any = 0,
        ascending: Any = True,
        kind: str = "quicksort",
        na_position: str = "last",
        ignore_index: bool = False,
        key: Any = None,
    ) -> Self:
        require_row_axis("DataFrame.sort_values", axis)
        keys = [self._sort_key(self._key_column(label), label, key) for label in as_list(by)]
        return self._sorted(keys, ascending, kind, na_position, ignore_index)

    def nlargest(self, n: int, columns: Any, keep: str = "first") -> Self:
        return self._top("nlargest", self._columns_named(columns), n, keep)

    def nsmallest(self, n: int, columns: Any, keep: str = "first") -> Self:
        return self._top("nsmallest", self._columns_named(columns), n, keep)

    def _columns_named(self, labels: Any) -> list[Column]:
        return [self._data_at(self._labels.find_one(label)) for label in as_list(labels)]


class SeriesOrdering(Ordering, SeriesDistinct):
    __slots__ = ()

    @with_inplace
    def sort_values(
        self,
        *,
        axis: Any = 0,
        ascending: Any = True,
        kind: str = "quicksort",
        na_position: str = "last",
        ignore_index: bool = False,
        key: Any = None,
    ) -> Self:
        require_row_axis("Series.sort_values", axis)
        keys = [self._sort_key(self._data_at(0), self._labels.values[0], key)]
        return self._sorted(keys, ascending, kind, na_position, ignore_index)

    def argsort(
        self, axis: Any = 0, kind: str = "quicksort", order: None = None, stable: bool | None = None
    ) -> Self:
        """Any `kind` or `stable` allows a stable sort."""
        only_defaults("Series.argsort", order=(order, None))
        require_row_axis("Series.argsort", 0 if axis == -1 else axis)
        _check_kind(kind)
        rows = core.sorted_order(self._table.context, self._as_keys(), nan_is_null=True)
        return self._with_data([converted(rows, Type("int64"))])

    def nlargest(self, n: int = 5, keep: str = "first") -> Self:
        return self._top("nlargest", self._data(), n, keep)

    def nsmallest(self, n: int = 5, keep: str = "first") -> Self:
        return self._top("nsmallest", self._data(), n, keep)

    def searchsorted(self, value: Any, side: str = "left", sorter: Any = None) -> Any:
        if side not in ("left", "right"):
            raise ValueError(f"search side must be 'left' or 'right' (got {side!r})")
        haystack = self._data_at(0)
        if sorter is not None:
            haystack = take(haystack, self._column_from(sorter))
            if len(haystack) != len(self):
                raise ValueError("sorter.size must equal a.size")
        needles = literal(value, haystack) if is_scalar(value) else self._column_from(value)
        if haystack.kind == "dictionary":
            haystack, needles = codes_of(haystack), _codes_among(haystack, needles)
        haystack, needles = made_alike([haystack, needles], "searchsorted")
        places = core.search_sorted(
            haystack.context,
            alone(haystack),
            alone(needles),
            after_equal=side == "right",
            nan_is_null=True,
        )
        found = download(alone(places))[0]
        return found[0] if is_scalar(value) else found


def _codes_among(categorical: Column, values: Column) -> Column:
    codes = positions_in(*made_alike([categorical.child(0), values], "searchsorted"))
    if codes.null_count:
        raise TypeError("Cannot search a Categorical for a value that is not a category")
    return codes
