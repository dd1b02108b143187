"""The methods of a groupby that hand out its groups, or count what is in them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from itertools import accumulate
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._categories import all_from_codes, codes_of
from colonnade._columns import alone, chain, converted, side_by_side, take
from colonnade._core import Table
from colonnade._download import download, download_column
from colonnade._group_base import GroupBase
from colonnade._host import is_missing, is_scalar, upload
from colonnade._labels import Labels, as_list, numbered
from colonnade._lazy import np, pd
from colonnade._unsupported import only_defaults, unsupported


def _numbered_frame(table: Table) -> cl.DataFrame:
    return cl.DataFrame._make(table, numbered(table.rows), Labels(range(table.column_count)))


def _with_unused(pairs: Table, counts: Table, categories: int) -> tuple[Table, Table]:
    """Adds a count of 0 for each category that a group lacks. A pair's last column is its code."""
    context, last = pairs.context, pairs.column_count - 1
    codes = pairs.column(last)
    every = converted(core.sequence(context, 0, 1, categories), codes.type)
    sides = [core.table_select(context, pairs, range(last)), alone(chain([codes, every]))]
    sides = [core.distinct(context, side, side, nan_is_null=True) for side in sides]
    rows = np.indices([side.rows for side in sides])
    grid = side_by_side(
        *[
            core.gather(context, side, upload(context, at.ravel()))
            for side, at in zip(sides, rows, strict=True)
        ]
    )
    zeros = alone(core.column_from_scalar(context, core.Scalar(0, "int64"), grid.rows))
    return core.groupby(
        context,
        core.concatenate(context, [grid, pairs]),
        core.concatenate(context, [zeros, counts]),
        [(0, "sum")],
        order="first_seen",
        nan_is_null=True,
    )


class GroupParts(GroupBase):
    __slots__ = ()

    def _split(self, whole: Any) -> tuple[Table, list[Any]]:
        """The groups' codes, and the rows of `whole` in each. Those are views of one table."""
        codes, rows, sizes = self._grouping.members()
        if not codes.rows:
            return codes, []
        arranged = whole._gather_rows(rows)
        parts = core.split(
            rows.context, arranged._table, list(accumulate(download_column(sizes).tolist()))[:-1]
        )
        return codes, [arranged._reindexed(part) for part in parts]

    def _named_parts(self, whole: Any, as_tuples: bool) -> Iterator[tuple[Hashable, Any]]:
        if self._grouping.categorical and not self._grouping.observed:
            raise unsupported("listing the groups with observed=False")
        codes, parts = self._split(whole)
        levels = [pd.Index(level) for level in download(self._grouping.keys_of(codes))]
        names = zip(*levels, strict=True) if as_tuples or len(levels) > 1 else levels[0]
        return zip(names, parts, strict=True)

    def __iter__(self) -> Iterator[tuple[Hashable, Any]]:
        return self._named_parts(self._whole(), self._grouping.by_list)

    @property
    def groups(self) -> dict[Hashable, Any]:
        parts = self._named_parts(self._source._only_index(), False)
        return {name: part._pandas_index() for name, part in parts}

    def get_group(self, name: Any) -> Any:
        grouping = self._grouping
        several = len(grouping.keys) > 1
        if several and not (isinstance(name, tuple) and len(name) == len(grouping.keys)):
            raise ValueError("must supply a same-length tuple to get_group with multiple keys")
        if grouping.by_list and not several and not (isinstance(name, tuple) and len(name) == 1):
            raise KeyError(name)
        keys = _numbered_frame(core.table_create(grouping.codes.context, grouping.keys))
        mask = None
        for i, value in enumerate(name if several or grouping.by_list else [name]):
            if not is_scalar(value) or (is_missing(value) and grouping.dropna):
                raise KeyError(name)
            equal = keys[i].isna() if is_missing(value) else keys[i] == value
            mask = equal if mask is None else mask & equal
        group = self._whole()._filter_rows(mask._data_at(0))  # type: ignore[union-attr]
        if not len(group):
            raise KeyError(name)
        return group

    def filter(
        self, func: Callable[..., Any], dropna: bool = True, *args: Any, **kwargs: Any
    ) -> Any:
        """Calls `func` once for each group."""
        only_defaults("filter", dropna=(dropna, True))
        whole = self._whole()
        answers = [func(part, *args, **kwargs) for part in self._split(whole)[1]]
        for answer in answers:
            if not is_scalar(answer) or not (
                isinstance(answer, bool | np.bool) or is_missing(answer)
            ):
                raise TypeError(f"filter's function returned a {type(answer).__name__}, not a bool")
        kept = np.array([not is_missing(answer) and answer for answer in answers], bool)
        numbers = self._grouping.numbers()[0]
        return whole._filter_rows(take(upload(numbers.context, kept), numbers))

    def _counted_columns(self, subset: Any) -> Any:
        values = self._values()
        if subset is None:
            return values
        labels = as_list(subset)
        if unknown := [label for label in labels if not values._labels.find(label)]:
            raise ValueError(f"Keys {unknown} in subset are group keys, or do not exist.")
        return values._take_columns(sorted(values._labels.find_all(labels)))

    def _value_counts(
        self, subset: Any, normalize: bool, sort: bool, ascending: bool, dropna: bool
    ) -> Any:
        grouping, values = self._grouping, self._counted_columns(subset)
        counted = values._data()
        has_categories = "dictionary" in values._data_kinds()
        if has_categories and (len(counted) > 1 or not (grouping.sort and grouping.dropna)):
            raise unsupported(
                "value_counts of categories beside other columns, "
                "or of groups with sort=False or dropna=False,"
            )
        if grouping.categorical and not grouping.observed:
            raise unsupported("value_counts with observed=False")
        both = side_by_side(grouping.codes, *[alone(codes_of(column)) for column in counted])
        context, width = both.context, len(grouping.keys)
        keys, total = list(range(width)), both.column_count
        found = core.groupby(
            context, both, None, [(0, "size")], order="first_seen", nan_is_null=True
        )
        if has_categories:
            found = _with_unused(*found, len(counted[0].child(0)))
        counts = _numbered_frame(side_by_side(*found))
        required = keys * bool(grouping.dropna) + list(range(width, total)) * bool(dropna)
        if required:
            counts = counts.dropna(subset=required, ignore_index=True)
        by = keys * bool(grouping.sort) + [total] * bool(sort)
        directions = [each < total or ascending for each in by]
        counts = counts.sort_values(by, ascending=directions, ignore_index=True)
        if normalize:
            counts[total] = counts[total] / counts.groupby(keys, dropna=False)[total].transform(
                "sum"
            )
            counts = counts.fillna({total: 0.0})  # Of a group in which nothing was counted.
        table = counts._table
        codes = core.table_select(context, table, keys)
        found_values = all_from_codes(table.columns[width:total], counted)
        rest = core.table_create(context, [*found_values, table.column(total)])
        name, table = (
            "proportion" if normalize else "count",
            side_by_side(grouping.keys_of(codes), rest),
        )
        if grouping.as_index:
            return self._series_of(table, name, name, values._labels.values)
        if name in (*grouping.names, *values._labels.values):
            raise ValueError(f"Column label '{name}' is duplicate of result column")
        return self._frame_of(table, Labels((*values._labels.values, name)))
