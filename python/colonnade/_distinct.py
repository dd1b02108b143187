"""Distinct values: dropping repeats, counting them and numbering them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import codes_of, from_codes
from colonnade._columns import alone, chain, converted, nulls, table_of, take
from colonnade._core import Column, Table, Type
from colonnade._dtypes import TIMES
from colonnade._host import download
from colonnade._inplace import with_inplace
from colonnade._labels import Labels, RowAxis, numbered
from colonnade._lookup import sortable
from colonnade._ranking import Ranking
from colonnade._unsupported import is_column_axis, only_defaults, unsupported
from colonnade.index import Index


def _keep_rule(keep: Any) -> str:
    if keep is False:
        return "none"
    if keep not in ("first", "last"):
        raise ValueError('keep must be either "first", "last" or False')
    return str(keep)


def _modes(column: Column, dropna: bool) -> Column:
    """The commonest values, in ascending order."""
    context = column.context
    values, counts = core.value_counts(
        context,
        alone(codes_of(column)),
        "unsorted",
        order="any",
        drop_null_keys=dropna,
        nan_is_null=True,
    )
    rows = core.top_k(context, alone(counts), 1, [(True, False)], ties="all")
    modes = core.gather(context, values, rows)
    order = [(False, column.kind == "dictionary" or column.kind in TIMES)]  # As pandas stores them.
    return from_codes(core.sort(context, modes, modes, order, nan_is_null=True).column(0), column)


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
        table = core.table_create(context, [*map(from_codes, values.columns, keys), sizes])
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
        source, context = self._numeric_part() if numeric_only else self, self._table.context
        modes = [_modes(column, dropna) for column in source._data()]
        rows = max(map(len, modes), default=0)
        for i, column in enumerate(modes):
            if len(column) < rows:
                padding = nulls(context, Type("int64"), rows - len(column))
                modes[i] = take(column, chain([core.sequence(context, 0, 1, len(column)), padding]))
        return self._make(table_of(context, modes, rows), numbered(rows), source._labels)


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
        kept = self.drop_duplicates(ignore_index=True)
        return (
            kept.to_pandas().array if kept._data_kinds()[0] in TIMES else download(kept._table)[0]
        )

    def value_counts(
        self,
        normalize: bool = False,
        sort: bool = True,
        ascending: bool = False,
        bins: Any = None,
        dropna: bool = True,
    ) -> cl.Series:
        only_defaults("Series.value_counts", bins=(bins, None))
        if self._data_kinds() == ["dictionary"]:
            groups = self.groupby(self, dropna=dropna, observed=False)
            return _sorted_counts(groups.size(), normalize, sort, ascending)
        return self._counts(
            self._data(), [*self._labels.values], normalize, sort, ascending, dropna
        )

    def mode(self, dropna: bool = True) -> Self:
        modes = _modes(self._data_at(0), dropna)
        return self._make(alone(modes), numbered(len(modes)), self._labels)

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
