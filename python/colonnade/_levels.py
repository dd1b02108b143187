"""The levels of an index: making them from columns and back, naming, dropping and sorting them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, Self

from colonnade import _core as core
from colonnade._base import Base
from colonnade._columns import side_by_side
from colonnade._host import is_scalar
from colonnade._inplace import with_inplace
from colonnade._label_search import both, in_order, matches
from colonnade._labels import Labels, RowAxis, as_list
from colonnade._lazy import np, pd
from colonnade._lookup import sortable, unique_labels
from colonnade._unsupported import UNSET, refuse_others
from colonnade.index import as_index


def _renamed(names: tuple[Hashable, ...], rule: Any) -> tuple[Hashable, ...]:
    if isinstance(rule, Mapping):
        return tuple(rule.get(name, name) for name in names)
    new = tuple(map(rule, names) if callable(rule) else as_list(rule))
    if len(new) != len(names):
        raise ValueError(f"Length of new names must be {len(names)}, got {len(new)}")
    return new


class Levels(Base):
    """For series and frames."""

    __slots__ = ()

    def _with_labels(self, labels: Any) -> Self:
        return self._make(self._table, self._axis, Labels.infer(labels))

    @with_inplace
    def rename_axis(
        self, mapper: Any = UNSET, *, index: Any = UNSET, columns: Any = UNSET, axis: Any = 0
    ) -> Self:
        if mapper is not UNSET:
            if callable(mapper) or isinstance(mapper, Mapping):
                raise ValueError("Use `.rename` to alter labels with a mapper.")
            index, columns = (UNSET, mapper) if self._is_label_axis(axis) else (mapper, UNSET)
        names = self._axis.names
        result = self._with_level_names(names if index is UNSET else _renamed(names, index))
        if columns is UNSET or not self._is_label_axis(1):
            return result
        labels = self._labels
        return result._with_labels(labels.to_pandas().set_names(_renamed(labels.names, columns)))

    def droplevel(self, level: Any, axis: Any = 0) -> Self:
        if self._is_label_axis(axis):
            return self._with_labels(self._labels.to_pandas().droplevel(level))
        return self._without_levels(self._level_numbers(level))

    def swaplevel(self, i: Any = -2, j: Any = -1, axis: Any = 0) -> Self:
        if self._is_label_axis(axis):
            return self._with_labels(self._labels.to_pandas().swaplevel(i, j))
        return self._swapping_levels(i, j)

    def reorder_levels(self, order: Any, axis: Any = 0) -> Self:
        if self._is_label_axis(axis):
            return self._with_labels(self._labels.to_pandas().reorder_levels(order))
        numbers = [self._level_number(level) for level in order]
        if sorted(numbers) != list(range(len(self._axis.names))):
            raise ValueError("order must name each level once")
        return self._with_levels(numbers)

    def xs(self, key: Any, axis: Any = 0, level: Any = None, drop_level: bool = True) -> Any:
        if self._is_label_axis(axis):
            if level is None and len(self._labels.names) == 1:
                return self._labelled(key)
            found, rest = self._labels.to_pandas().get_loc_level(key, level or 0, drop_level)
            positions = np.arange(len(self._labels.values))[found]
            if not positions.ndim:
                return self._series_at(int(positions))
            return self._take_columns(positions.tolist())._with_labels(rest)
        if level is None and drop_level:
            return self.loc[key, :] if self.ndim == 2 else self.loc[key]
        parts = key if isinstance(key, tuple) else (key,)
        if level is not None and self._axis.width < 2:
            raise TypeError("Index must be a MultiIndex")
        numbers = range(len(parts)) if level is None else self._level_numbers(level)
        levels, mask = self._index_columns(), None
        for number, part in zip(numbers, parts, strict=True):
            mask = both(mask, matches(levels[number], part)[0])
        assert mask is not None
        result = self._filter_rows(mask)
        if not len(result):
            raise KeyError(key)
        return (
            result._without_levels(numbers) if drop_level and len(numbers) < len(levels) else result
        )

    @with_inplace
    def sort_index(
        self,
        *,
        axis: Any = 0,
        level: Any = None,
        ascending: Any = True,
        kind: str = "quicksort",
        na_position: str = "last",
        sort_remaining: bool = True,
        ignore_index: bool = False,
        **others: Any,
    ) -> Self:
        refuse_others("sort_index", others)
        if na_position not in ("first", "last"):
            raise ValueError(f"invalid na_position: {na_position}")
        if self._is_label_axis(axis):
            places = pd.Series(range(len(self._labels.values)), self._labels.to_pandas())
            order = places.sort_index(
                level=level,
                ascending=ascending,
                na_position=na_position,
                sort_remaining=sort_remaining,
            )
            result = self._take_columns(order.tolist())
            return result._with_labels(range(len(order))) if ignore_index else result
        result = self._by_index(level, ascending, na_position == "first", sort_remaining)
        return result._without_index() if ignore_index else result

    def _by_index(self, level: Any, ascending: Any, nulls_first: bool, remaining: bool) -> Self:
        every = range(len(self._axis.names))
        numbers = list(every) if level is None else self._level_numbers(level)
        for_each = isinstance(ascending, list | tuple)
        rising = list(ascending) if for_each else [ascending] * len(numbers)
        if len(rising) != len(numbers):
            raise ValueError("level must have same length as ascending")
        if remaining:
            numbers += [i for i in every if i not in numbers]
            rising += [for_each or ascending] * (len(numbers) - len(rising))
        if numbers == list(every) and len(set(rising)) == 1 and in_order(self, not rising[0]):
            return self._copy()
        if self._axis.range is not None:
            return self._slice_rows(slice(None, None, -1))
        context = self._table.context
        keys = sortable(core.table_select(context, self._table, numbers))
        order = [(not up, nulls_first) for up in rising]
        return self._reindexed(core.sort(context, self._table, keys, order, nan_is_null=True))


class FrameLevels(Base):
    __slots__ = ()

    @with_inplace
    def set_index(
        self, keys: Any, *, drop: bool = True, append: bool = False, verify_integrity: bool = False
    ) -> Self:
        context = self._table.context
        levels = self._index_columns() if append else []
        names = list(self._axis.names) if append else []
        used = set()
        for key in keys if isinstance(keys, list) else [keys]:
            if is_scalar(key) or isinstance(key, tuple):
                position = self._labels.find_one(key)
                used.add(position)
                levels.append(self._data_at(position))
                names.append(key)
            else:
                index = as_index(context, key)
                levels += index._index_columns()
                names += index.names
        if not levels:
            raise ValueError("Must pass non-zero number of levels")
        if any(len(level) != len(self) for level in levels):
            raise ValueError(f"Length mismatch: Expected {len(self)} rows in each key")
        rest = self._without_columns(used) if drop else self
        table = side_by_side(core.table_create(context, levels), rest._data_table())
        result = self._make(table, RowAxis(tuple(names)), rest._labels)
        if verify_integrity and not unique_labels(result):
            raise ValueError("Index has duplicate keys")
        return result

    @with_inplace
    def reset_index(
        self,
        level: Any = None,
        *,
        drop: bool = False,
        allow_duplicates: bool = False,
        names: Any = None,
        **others: Any,
    ) -> Self:
        refuse_others("reset_index", others)
        every = range(len(self._axis.names))
        moved = every if level is None else sorted(set(self._level_numbers(level)))
        rest = self._without_index() if len(moved) == len(every) else self._without_levels(moved)
        if drop:
            return rest
        labels = self._labels
        titles = self._level_titles() if names is None else as_list(names)
        added = [labels.padded(titles[i]) for i in moved]
        for i, label in enumerate(() if allow_duplicates else added):
            if label in labels.positions or label in added[:i]:
                raise ValueError(f"cannot insert {label}, already exists")
        columns = core.table_select(self._table.context, self._index_table(), moved)
        return rest._spliced(0, 0, columns, Labels((*added, *labels.values), labels.names))

    def _level_titles(self) -> list[Hashable]:
        names = self._axis.names
        if names == (None,):
            return ["level_0" if self._labels.find("index") else "index"]
        return [f"level_{i}" if name is None else name for i, name in enumerate(names)]
