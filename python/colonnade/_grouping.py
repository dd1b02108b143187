"""The keys and options of a groupby, and running aggregates over its groups."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from copy import copy
from typing import TYPE_CHECKING, Any

import colonnade as cl
from colonnade import _core as core
from colonnade._aggregates import Plan
from colonnade._categories import all_from_codes, codes_of
from colonnade._columns import alone, chain, converted, decoded, nulls
from colonnade._construct import column_on
from colonnade._core import Column, Table
from colonnade._host import is_scalar, upload
from colonnade._lazy import np
from colonnade._resampling import grouped_column, is_grouper, stretches_of
from colonnade._unsupported import unsupported

if TYPE_CHECKING:
    from colonnade._frame import Frame


class Grouping:
    """Categorical keys are grouped by their codes, which gives category order."""

    __slots__ = (
        "as_index",
        "by_list",
        "categorical",
        "codes",
        "dropna",
        "keys",
        "names",
        "observed",
        "positions",
        "sort",
        "spans_time",
    )

    def __init__(
        self,
        source: Frame,
        by: Any,
        level: Any,
        as_index: bool,
        sort: bool,
        observed: bool,
        dropna: bool,
    ) -> None:
        self.as_index, self.sort, self.observed, self.dropna = as_index, sort, observed, dropna
        self.keys: list[Column] = []
        self.names: list[Hashable] = []
        self.positions: set[int] = set()  # The source's columns that are keys.
        self.by_list = isinstance(level, list)  # Then even one key names a group by a tuple.
        self.spans_time = False  # Whether the one key is stretches of time, empty ones included.
        if by is None and level is None:
            raise TypeError("You have to supply one of 'by' and 'level'")
        if level is None:
            keys = _keys_in(source, by)
            self.by_list = keys is by
            for key in keys:
                if is_grouper(key):
                    self._add_grouper(source, key, is_alone=len(keys) == 1)
                else:
                    self._add(source, key)
        elif by is None:
            levels = source._index_columns()
            for each in level if isinstance(level, list | tuple) else [level]:
                number = source._level_number(each)
                self.keys.append(levels[number])
                self.names.append(source._axis.names[number])
        else:
            raise unsupported("groupby with both by and level")
        if not self.keys:
            raise ValueError("No group keys passed!")
        self._set_codes()

    def _set_codes(self) -> None:
        self.codes = core.table_create(self.keys[0].context, self.keys)
        self.categorical = "dictionary" in self.codes.kinds
        if self.categorical:
            self.codes = core.table_create(self.codes.context, map(codes_of, self.keys))

    def with_keys(self, keys: list[Column]) -> Grouping:
        """The same grouping, of other rows."""
        other = copy(self)
        other.keys = keys
        other._set_codes()
        return other

    def _add(self, source: Frame, key: Any) -> None:
        if hasattr(key, "__dask_tokenize__"):  # Dask tries its lazy keys on an empty frame.
            key = getattr(key, "_meta", key)
        is_label = type(key) is str or is_scalar(key) or isinstance(key, tuple)
        if type(key) is not str and (callable(key) or isinstance(key, Mapping)):
            raise unsupported(f"groupby(by={type(key).__name__})")
        name = key if is_label else getattr(key, "name", None)
        column = source._key_column(key) if is_label else column_on(source, key)
        self.keys.append(column)
        self.names.append(name)
        # A deep copy of a column shares its buffers, but has an axis of its own.
        if source.ndim == 2 and (is_label or getattr(key, "_axis", None) is source._axis):
            for i in source._labels.find(name):
                if is_label or source._data_at(i).buffers == column.buffers:
                    self.positions.add(i)

    def _add_grouper(self, source: Frame, grouper: Any, is_alone: bool) -> None:
        if grouper.freq is None:
            raise unsupported("Grouper(freq=None), in place of a label or a level,")
        name, times = grouped_column(source, grouper)
        key = stretches_of(times, grouper)
        if is_alone:
            self.sort, self.observed, self.dropna, self.spans_time = True, False, True, True
        elif not (self.sort and self.observed) or (key.null_count and not self.dropna):
            raise unsupported("a Grouper among other keys, with sort, observed or dropna False,")
        self.keys.append(key if is_alone else decoded(key))
        self.names.append(name)
        if grouper.key is not None and source.ndim == 2:
            self.positions.update(source._labels.find(name))

    @property
    def order(self) -> str:
        return "key" if self.sort else "first_seen"

    def aggregate(self, table: Table | None, requests: Any) -> tuple[Table, Table]:
        """The codes of the observed groups, and the results of some C aggregates."""
        return core.groupby(
            self.codes.context,
            self.codes,
            table,
            requests,
            order=self.order,
            drop_null_keys=self.dropna,
            nan_is_null=True,
        )

    def spread(self, table: Table | None, requests: Any) -> Table:
        """Each row's group's results."""
        context = self.codes.context
        return core.transform(
            context, self.codes, table, requests, drop_null_keys=self.dropna, nan_is_null=True
        )

    def numbers(self) -> tuple[Column, Table]:
        """Each row's place among the observed groups, and their codes."""
        context = self.codes.context
        return core.factorize(
            context, self.codes, order=self.order, drop_null_keys=self.dropna, nan_is_null=True
        )

    def members(self) -> tuple[Table, Column, Column]:
        """The observed groups' codes, the numbers of their rows group by group, and their sizes."""
        context = self.codes.context
        rows = alone(core.sequence(context, 0, 1, self.codes.rows))
        codes, found = self.aggregate(rows, [(0, "collect"), (0, "size")])
        return codes, core.list_leaves(context, found.column(0)), found.column(1)

    def keys_of(self, codes: Table) -> Table:
        if not self.categorical:
            return codes
        keys = all_from_codes(codes.columns, self.keys)
        return core.table_create(codes.context, map(decoded, keys) if self.spans_time else keys)

    def run(self, plan: Plan) -> tuple[Table, Table]:
        """The groups' keys, and their aggregates."""
        codes, values = self.aggregate(plan.table, plan.requests)
        if self.categorical and not self.observed:
            codes, values = self._with_unobserved(plan, codes, values)
        return self.keys_of(codes), plan.finish_table(values)

    def _with_unobserved(self, plan: Plan, keys: Table, values: Table) -> tuple[Table, Table]:
        if not self.sort and len(self.keys) > 1:
            raise unsupported("groupby(observed=False, sort=False) with several keys")
        context = keys.context
        possible = self._possible_keys(keys)
        absent = core.membership_join(
            context, possible, keys, "anti", nulls_match=True, nan_is_null=True
        )
        no_rows = core.column_from_scalar(context, 0, len(absent) + 1)
        of_nothing = core.segmented_reduce(
            context, plan.table, no_rows, plan.requests, nan_is_null=True
        )
        keys = core.concatenate(context, [keys, core.gather(context, possible, absent)])
        values = core.concatenate(context, [values, of_nothing])
        if not self.sort:
            return keys, values
        order = core.sorted_order(context, keys, nan_is_null=True)
        return core.gather(context, keys, order), core.gather(context, values, order)

    def _possible_keys(self, observed: Table) -> Table:
        """Every category of each categorical key, with each observed mix of the other keys."""
        context = observed.context
        plain = [i for i, key in enumerate(self.keys) if key.kind != "dictionary"]
        factors: list[tuple[list[int], Table]] = []
        if plain:
            mixes = core.table_create(context, [self.keys[i] for i in plain])
            factors.append(
                (
                    plain,
                    core.groupby(
                        context, mixes, None, (), drop_null_keys=self.dropna, nan_is_null=True
                    )[0],
                )
            )
        for i, key in enumerate(self.keys):
            if key.kind == "dictionary":
                seen = observed.column(i)
                codes = converted(core.sequence(context, 0, 1, len(key.child(0))), seen.type)
                factors.append(
                    ([i], alone(chain([codes, nulls(context, seen.type, min(seen.null_count, 1))])))
                )
        grid = np.indices([table.rows for _, table in factors])
        columns: dict[int, Column] = {}
        for (places, table), rows in zip(factors, grid, strict=True):
            columns.update(
                zip(
                    places,
                    core.gather(context, table, upload(context, rows.ravel())).columns,
                    strict=True,
                )
            )
        return core.table_create(context, [columns[i] for i in range(len(self.keys))])


def _keys_in(source: Frame, by: Any) -> list[Any]:
    """A list holds keys, unless it has a value for each row and they are not all labels."""
    if not isinstance(by, list):
        return [by]
    if len(by) == len(source) and all(is_scalar(key) and not callable(key) for key in by):
        labels = source._labels.positions if isinstance(source, cl.DataFrame) else {}
        if not all(key in labels or key in source._axis.names for key in by):
            return [by]
    return by
