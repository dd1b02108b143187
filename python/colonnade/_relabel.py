"""Dropping, renaming and conforming labels, on either axis."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, Self

import colonnade as cl
from colonnade import _core as core
from colonnade._align import align, columns_onto
from colonnade._columns import alone, chain, side_by_side, take
from colonnade._core import Column, Scalar
from colonnade._host import is_missing, repeated
from colonnade._inplace import with_inplace
from colonnade._label_search import in_order
from colonnade._labels import Labels, RowAxis, as_list
from colonnade._lazy import pd
from colonnade._levels import Levels
from colonnade._lookup import comparable, is_among, no_rows, of_one_type, unique_labels
from colonnade._mapping import replaced
from colonnade._selection import labels_table, require_present
from colonnade._setting import with_values
from colonnade._unsupported import refuse_others, unsupported
from colonnade.index import Index, as_index


def _many(labels: Any) -> Any:
    return labels if getattr(labels, "ndim", 0) or isinstance(labels, range) else as_list(labels)


class Relabelling(Levels):
    __slots__ = ()

    def _for_each_axis(self, given: Any, axis: Any, index: Any, columns: Any) -> tuple[Any, Any]:
        """The arguments for the rows and for the columns, in either of pandas' spellings."""
        if given is not None:
            if index is not None or columns is not None:
                raise TypeError("Cannot specify both labels and 'index' or 'columns'")
            return (None, given) if self._is_label_axis(axis or 0) else (given, None)
        return index, columns if self.ndim == 2 else None

    # Dropping

    @with_inplace
    def drop(
        self,
        labels: Any = None,
        *,
        axis: Any = 0,
        index: Any = None,
        columns: Any = None,
        level: Any = None,
        errors: str = "raise",
    ) -> Self:
        if (labels is None) == (index is None and columns is None):
            raise ValueError("Need to specify either 'labels', or 'index' or 'columns'")
        index, columns = self._for_each_axis(labels, axis, index, columns)
        result = self._copy()
        if columns is not None:
            own = self._labels
            if level is not None:
                own = Labels.infer(own.to_pandas().get_level_values(level))
            wanted = as_list(columns)
            if errors == "ignore":
                wanted = [label for label in wanted if own.find(label)]
            result = result._without_columns(set(own.find_all(wanted)))
        return result if index is None else result._without_rows(_many(index), level, errors)

    def _without_rows(self, labels: Any, level: Any, errors: str) -> Self:
        context = self._table.context
        first = 0 if level is None else self._level_number(level)
        wanted = labels_table(self, labels, first)
        keys = core.table_select(
            context, self._index_table(), range(first, first + wanted.column_count)
        )
        dropped = is_among(keys, wanted)
        if errors != "ignore":
            found = is_among(wanted, core.filter(context, keys, dropped))
            require_present(wanted, found, "found in axis")
        return self._filter_rows(core.logic(context, dropped, "not"))

    def filter(
        self, items: Any = None, like: str | None = None, regex: Any = None, axis: Any = None
    ) -> Self:
        if sum(each is not None for each in (items, like, regex)) != 1:
            raise TypeError("Must pass exactly one of `items`, `like`, or `regex`")
        if self._is_label_axis(self.ndim - 1 if axis is None else axis):
            labels = self._labels
            if items is not None:
                wanted = [item for item in dict.fromkeys(items) if item in labels.positions]
                return self._take_columns(labels.find_all(wanted))
            search = re.compile(regex if like is None else re.escape(like)).search
            return self._take_columns([i for i, x in enumerate(labels.values) if search(str(x))])
        if items is not None:
            wanted_rows = as_index(self._table.context, list(dict.fromkeys(items)))
            present = is_among(wanted_rows._index_table(), self._index_table())
            return self.reindex(wanted_rows._filter_rows(present))
        text = self.index._series("filter").astype("str").fillna("nan").str
        hits = text.contains(regex) if like is None else text.contains(like, regex=False)
        return self._filter_rows(hits._column)

    # Renaming

    @with_inplace
    def rename(
        self,
        mapper: Any = None,
        *,
        index: Any = None,
        columns: Any = None,
        axis: Any = None,
        level: Any = None,
        errors: str = "ignore",
    ) -> Self:
        if mapper is None and index is None and columns is None:
            raise TypeError("must pass an index to rename")
        index, columns = self._for_each_axis(mapper, axis, index, columns)
        result = self._copy() if index is None else self._rows_renamed(index, level, errors)
        if columns is None:
            return result
        if errors == "raise" and not callable(columns):
            self._labels.find_all(columns.keys())
        old, names = self._labels.values, self._labels.names
        new = columns if callable(columns) else lambda label: columns.get(label, label)
        if len(names) == 1:
            values = map(new, old) if callable(columns) else map(columns.get, old, old)
            return self._make(result._table, result._axis, Labels(values, names))
        only = (
            None if level is None else names.index(level) if level in names else level % len(names)
        )
        tuples = [
            tuple(new(part) if only in (None, i) else part for i, part in enumerate(label))
            for label in old
        ]
        return self._make(result._table, result._axis, Labels(tuples, names))

    def _rows_renamed(self, rule: Any, level: Any, errors: str) -> Self:
        if callable(rule):
            raise unsupported("rename(index=a function)")
        if not isinstance(rule, Mapping | cl.Series | pd.Series):
            raise TypeError(f"rename takes a dict or a series, not a {type(rule).__name__}")
        levels = self._index_columns()
        numbers = range(len(levels)) if level is None else [self._level_number(level)]
        if errors == "raise":
            wanted = labels_table(self, rule.keys(), numbers[0])
            require_present(wanted, is_among(wanted, alone(levels[numbers[0]])), "found in axis")
        for i in numbers:
            levels[i] = replaced(levels[i], rule)
        keys = core.table_create(self._table.context, levels)
        return self._make(
            side_by_side(keys, self._data_table()), RowAxis(self._axis.names), self._labels
        )

    def set_axis(self, labels: Any, *, axis: Any = 0) -> Self:
        result = self._copy()
        setattr(result, "columns" if self._is_label_axis(axis) else "index", labels)
        return result

    def _affixed(self, prefix: str, suffix: str, axis: Any) -> Self:
        if not self._is_label_axis(self.ndim - 1 if axis is None else axis):
            return self.set_axis(prefix + self.index._series("add_prefix").astype("str") + suffix)
        return self.rename(columns=lambda label: f"{prefix}{label}{suffix}")

    def add_prefix(self, prefix: str, axis: Any = None) -> Self:
        return self._affixed(prefix, "", axis)

    def add_suffix(self, suffix: str, axis: Any = None) -> Self:
        return self._affixed("", suffix, axis)

    # Conforming

    def reindex(
        self,
        labels: Any = None,
        *,
        index: Any = None,
        columns: Any = None,
        axis: Any = None,
        method: str | None = None,
        fill_value: Any = None,
        **others: Any,
    ) -> Self:
        refuse_others("reindex", others)
        if labels is not None and index is None and columns is not None:
            labels, index = None, labels
        index, columns = self._for_each_axis(labels, axis, index, columns)
        result = self._copy() if index is None else self._on_rows(index, method, fill_value)
        if columns is None:
            return result
        if method is not None:
            raise unsupported("reindex(columns, method)")
        if isinstance(columns, Index | cl.Series):
            columns = columns.to_pandas()
        wanted, places = self._labels.to_pandas().reindex(columns)
        absent = Scalar(None, "float64")
        if not is_missing(fill_value):
            context = self._table.context
            absent = core.column_get(context, repeated(context, fill_value, 1), 0)
        return columns_onto(result, places, Labels.infer(wanted), absent)

    def _on_rows(self, labels: Any, method: str | None, fill_value: Any) -> Self:
        index = as_index(self._table.context, labels)
        if not hasattr(labels, "name") and index.nlevels == len(self._axis.names):
            index = index._with_level_names(self._axis.names)
        rows = index._rows_for(self) if method is None else self._rows_near(index, method)
        result = self._rows_onto(rows, index)
        if rows is None or not rows.null_count or is_missing(fill_value):
            return result
        absent, every = core.is_null(rows.context, rows), range(len(self._labels.values))
        return with_values(result, absent, every, fill_value, widen=True)

    def _rows_near(self, index: Index, method: str) -> Column:
        """For each label, the last row that is not after it, or the first that is not before."""
        if method not in ("ffill", "pad", "bfill", "backfill"):
            raise unsupported(f"reindex(method={method!r})")
        if not in_order(self) and not in_order(self, descending=True):
            raise ValueError("index must be monotonic increasing or decreasing")
        if not unique_labels(self):
            raise ValueError("cannot reindex on an axis with duplicate labels")
        sides = comparable(self._index_table(), index._index_table())
        if sides is None:
            raise TypeError("Cannot compare the labels with the index")
        if "dictionary" in sides[0].kinds:
            raise unsupported("reindex(method) on an index of categories")
        context, forward = self._table.context, method in ("ffill", "pad")
        order = [(not in_order(self), False)] * index.nlevels
        alike = zip(*map(of_one_type, sides[0].columns, sides[1].columns), strict=True)
        keys, wanted = (core.table_create(context, side) for side in alike)
        places = core.search_sorted(context, keys, wanted, order, after_equal=forward)
        choices = [
            core.cast(context, no_rows(context, 1), "int64"),
            core.sequence(context, 0, 1, len(self)),
        ]
        return take(chain(choices if forward else choices[::-1]), places)

    def reindex_like(self, other: Any, **others: Any) -> Self:
        refuse_others("reindex_like", others)
        return self.reindex(index=other.index, columns=other.columns if self.ndim == 2 else None)

    def align(
        self,
        other: Any,
        join: str = "outer",
        axis: Any = None,
        *,
        fill_value: Any = None,
        **others: Any,
    ) -> tuple[Any, Any]:
        refuse_others("align", others)
        if fill_value is not None:
            raise unsupported("align(fill_value)")
        other = cl.from_pandas(other) if isinstance(other, pd.Series | pd.DataFrame) else other
        if not isinstance(other, Relabelling):
            raise TypeError(f"unsupported type: {type(other)}")
        left, right = align(self, other, join, axis, "float64")
        if self._same_index(other):  # Then each keeps its own names.
            return left._copy(), right._with_level_names(other._axis.names)
        return left._copy(), right._copy()
