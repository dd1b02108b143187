"""Distinct values: dropping repeats, counting them and numbering them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import all_from_codes, codes_of, from_codes
from colonnade._columns import alone, converted, decoded, positions_by, table_of, take
from colonnade._core import Column, Context, Expression, Table, Type
from colonnade._download import download_column
from colonnade._dtypes import TIMES
from colonnade._inplace import with_inplace
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._lazy import np, pd
from colonnade._lookup import sortable
from colonnade._ranking import Ranking
from colonnade._stacking import cut_evenly, keyed_by_column
from colonnade._unsupported import is_column_axis, unsupported
from colonnade.index import Index


def _keep_rule(keep: Any) -> str:
    if keep is False:
        return "none"
    if keep not in ("first", "last"):
        raise ValueError('keep must be either "first", "last" or False')
    return str(keep)


def _has_missing_first(column: Column) -> bool:
    """pandas sorts modes as it stores them."""
    return column.kind == "dictionary" or column.kind in TIMES


def _commonest(keys: Table, dropna: bool, nulls_first: bool) -> Table:
    """Takes keys from `keyed_by_column`, and gives each column's commonest in ascending order."""
    context = keys.context
    values, counts = core.value_counts(
        context, keys, "unsorted", order="any", drop_null_keys=dropna, nan_is_null=True
    )
    if keys.column_count == 1:
        rows = core.top_k(context, alone(counts), 1, [(True, False)], ties="all")
        modes = core.gather(context, values, rows)
    else:
        most = core.transform(context, alone(values.column(0)), alone(counts), [(0, "max")])
        modes = core.filter(context, values, core.compare(context, counts, "equal", most.column(0)))
    order = [(False, nulls_first)] * keys.column_count
    return core.sort(context, modes, modes, order, nan_is_null=True)


def _modes(context: Context, columns: list[Column], dropna: bool) -> Table:
    """Each column's commonest values, and then missing ones up to the length of the longest."""
    found = []
    for group in positions_by(map(_has_missing_first, columns)):
        nulls_first = _has_missing_first(columns[group[0]])
        for positions, keys in keyed_by_column([codes_of(columns[i]) for i in group]):
            *owner, values = _commonest(keys, dropna, nulls_first).columns
            bounds = core.grid_sequence(
                context, len(positions) + 1, 1, 1 if owner else len(values), 0
            )
            if owner:
                bounds = core.search_sorted(context, alone(owner[0]), alone(bounds))
            found.append(([group[i] for i in positions], values, bounds))
    sizes = [np.diff(bounds.to_arrow()).max() for _, _, bounds in found]
    rows, modes = int(max(sizes, default=0)), list(columns)
    for positions, values, bounds in found:
        count = len(positions)
        begin, end = (
            take(bounds, core.grid_sequence(context, count, rows, 1, 0, i)) for i in (0, 1)
        )
        row = Expression("add", begin, core.grid_sequence(context, count, rows, 0, 1))
        row = Expression("if_else", Expression("less", row, end), row, None)
        padded = take(values, core.evaluate_column(context, alone(begin), row))
        for i, column in zip(positions, cut_evenly(padded, count), strict=True):
            modes[i] = column
    return table_of(context, all_from_codes(modes, columns), rows)


class Distinct(Ranking):
    __slots__ = ()

    def _duplicates(self, keys: Table, keep: Any) -> Column:
        rule = _keep_rule(keep)
        if not keys.column_count:
            return core.column_from_scalar(keys.context, False, keys.rows)
        return core.duplicated(keys.context, sortable(keys), rule, nan_is_null=True)

    def _without_duplicates(self, keys: Table, keep: Any, ignore_index: bool) -> Self:
        context = keys.context
        source = self._without_index() if ignore_index else self
        if ignore_index and keys.column_count:
            rule = _keep_rule(keep)
            table = core.distinct(context, source._table, sortable(keys), rule, nan_is_null=True)
            return self._make(table, numbered(table.rows), self._labels)
        return source._filter_rows(core.logic(context, self._duplicates(keys, keep), "not"))

    def _counts(
        self,
        keys: list[Column],
        names: list[Hashable],
        normalize: bool,
        sort: bool,
        ascending: bool,
        dropna: bool,
    ) -> cl.Series:
        context = self._table.context
        values, sizes = core.value_counts(
            context,
            core.table_create(context, map(codes_of, keys)),
            "unsorted" if not sort else "rarest" if ascending else "commonest",
            drop_null_keys=dropna,
            nan_is_null=True,
        )
        table = core.table_create(context, [*all_from_codes(values.columns, keys), sizes])
        return _named_counts(cl.Series._make(table, RowAxis(tuple(names)), Labels([0])), normalize)


def _named_counts(counts: Any, normalize: bool) -> cl.Series:
    named: cl.Series = (
        (counts / counts.sum()).rename("proportion") if normalize else counts.rename("count")
    )
    return named


def _sorted_counts(counts: Any, normalize: bool, sort: bool, ascending: bool) -> cl.Series:
    return _named_counts(counts.sort_values(ascending=ascending) if sort else counts, normalize)


class FrameDistinct(Distinct):
    __slots__ = ()

    def _subset_labels(self, subset: Any) -> list[Hashable]:
        if subset is None:
            return list(self._labels.values)
        is_one = isinstance(subset, str) or not isinstance(subset, Iterable)
        if is_one or (isinstance(subset, tuple) and self._labels.find(subset)):
            return [subset]
        return list(subset)

    def _subset(self, subset: Any) -> Table:
        if subset is not None:
            labels = self._subset_labels(subset)
            if not labels and not self.empty:
                raise ValueError("subset must name at least one column")
            return self._take_columns(self._labels.find_all(labels))._without_index()._table
        return self._without_index()._table

    def duplicated(self, subset: Any = None, keep: Any = "first") -> cl.Series:
        marks = self._duplicates(self._subset(subset), keep)
        return cl.Series._on_index_of(self, [marks], Labels([None]))

    @with_inplace
    def drop_duplicates(
        self, subset: Any = None, *, keep: Any = "first", ignore_index: bool = False
    ) -> Self:
        return self._without_duplicates(self._subset(subset), keep, ignore_index)

    def value_counts(
        self,
        subset: Any = None,
        normalize: bool = False,
        sort: bool = True,
        ascending: bool = False,
        dropna: bool = True,
    ) -> cl.Series:
        names = self._subset_labels(subset)
        keys = [self._key_column(name) for name in names]
        if any(key.kind == "dictionary" for key in keys):
            groups = self.groupby(names, sort=False, dropna=dropna, observed=False)
            return _sorted_counts(groups.size(), normalize, sort, ascending)
        return self._counts(keys, names, normalize, sort, ascending, dropna)

    def mode(self, axis: Any = 0, numeric_only: bool = False, dropna: bool = True) -> Self:
        if is_column_axis(axis):
            raise unsupported("DataFrame.mode(axis=1)")
        source = self._numeric_part() if numeric_only else self
        modes = _modes(self._table.context, source._data(), dropna)
        return self._make(modes, numbered(modes.rows), source._labels)


class SeriesDistinct(Distinct):
    __slots__ = ()

    def _as_keys(self) -> Table:
        return alone(codes_of(self._data_at(0)))

    def duplicated(self, keep: Any = "first") -> Self:
        return self._with_data([self._duplicates(self._as_keys(), keep)])

    @with_inplace
    def drop_duplicates(self, *, keep: Any = "first", ignore_index: bool = False) -> Self:
        return self._without_duplicates(self._as_keys(), keep, ignore_index)

    def unique(self) -> Any:
        """A NumPy or pandas array, as in pandas. `drop_duplicates` stays on the device."""
        rows = self._data_table()
        kept = core.distinct(rows.context, rows, sortable(rows), "first", nan_is_null=True).column(
            0
        )
        values = download_column(kept)
        return pd.array(values, copy=False) if kept.kind in TIMES else values

    def value_counts(
        self,
        normalize: bool = False,
        sort: bool = True,
        ascending: bool = False,
        bins: Any = None,
        dropna: bool = True,
    ) -> cl.Series:
        if bins is not None:
            counts = cl.cut(self, bins, include_lowest=True).value_counts(sort=False)
            counts.index = cl.Index._make(
                alone(decoded(counts._index_columns()[0])), RowAxis((None,)), Labels(())
            )
            counts = _sorted_counts(counts, False, sort, ascending)
            return (counts / len(self)).rename("proportion") if normalize else counts
        if self._data_kinds() == ["dictionary"]:
            groups = self.groupby(self, dropna=dropna, observed=False)
            return _sorted_counts(groups.size(), normalize, sort, ascending)
        return self._counts(
            self._data(), [*self._labels.values], normalize, sort, ascending, dropna
        )

    def mode(self, dropna: bool = True) -> Self:
        column = self._data_at(0)
        modes = _commonest(self._as_keys(), dropna, _has_missing_first(column)).column(0)
        return self._make(alone(from_codes(modes, column)), numbered(len(modes)), self._labels)

    def factorize(self, sort: bool = False, use_na_sentinel: bool = True) -> tuple[Any, Index]:
        context = self._table.context
        codes, values = core.factorize(
            context,
            self._as_keys(),
            order="key" if sort else "first_seen",
            drop_null_keys=use_na_sentinel,
            nan_is_null=True,
        )
        numbers = converted(codes, Type("int64")).to_arrow().fill_null(-1)
        uniques = alone(from_codes(values.column(0), self._data_at(0)))
        return numbers.to_numpy().copy(), Index._make(uniques, RowAxis((None,)), Labels(()))
