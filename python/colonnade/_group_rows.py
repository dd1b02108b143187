"""The methods of a groupby that give a value for each row, or choose among the rows."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from functools import reduce
from typing import TYPE_CHECKING, Any

from colonnade import _core as core
from colonnade._along import Along
from colonnade._columns import alone, converted, side_by_side, take
from colonnade._core import Aggregate, Column, Expression, Type, Window
from colonnade._dtypes import FLOATS, INTEGERS, TIMES
from colonnade._group_base import GroupBase
from colonnade._ranking import ranked
from colonnade._rolling import Expanding, Rolling
from colonnade._unsupported import refuse_others, unsupported

if TYPE_CHECKING:
    from colonnade._frame import Frame


class Nth:
    """Chooses rows by their place in their group, when it is called or indexed."""

    __slots__ = ("_groups",)

    def __init__(self, groups: GroupRows) -> None:
        self._groups = groups

    def __call__(self, n: Any, dropna: None = None) -> Any:
        refuse_others("nth", {"dropna": dropna})
        return self[n]

    def __getitem__(self, n: Any) -> Any:
        groups = self._groups
        along = Along(groups._source, groups._grouping)
        counts: dict[bool, Column] = {}

        def compared(comparison: str, place: int) -> Expression:
            """A negative place counts from the end."""
            place = max(-len(groups._source) - 1, min(operator.index(place), len(groups._source)))
            after = place < 0
            if after not in counts:
                counts[after] = along.rows_around(after)
            sides = (~place, counts[after]) if after else (counts[after], place)
            return Expression(comparison, *sides)

        def chooses(item: Any) -> Expression:
            if not isinstance(item, slice):
                return compared("equal", item)
            if item.step not in (None, 1):
                raise unsupported("nth with a step")
            if item.stop is None:
                return compared("greater_equal", item.start or 0)
            stops = compared("less", item.stop)
            return (
                Expression("and", compared("greater_equal", item.start), stops)
                if item.start
                else stops
            )

        items = list(n) if isinstance(n, Iterable) else [n]
        test = reduce(lambda a, b: Expression("or", a, b), map(chooses, items or [slice(0)]))
        keys = groups._grouping.codes
        return groups._whole()._filter_rows(core.evaluate_column(keys.context, keys, test))


class GroupRows(GroupBase):
    __slots__ = ()

    def _along(self, numeric_only: bool = False) -> Along:
        return Along(self._values(numeric_only), self._grouping)

    def cumcount(self, ascending: bool = True) -> Any:
        return self._row_series(alone(self._along().rows_around(not ascending)))

    def ngroup(self, ascending: bool = True) -> Any:
        numbers, groups = self._grouping.numbers()
        if ascending:
            return self._row_series(alone(converted(numbers, Type("int64"))))
        reversed_numbers = Expression("subtract", core.Scalar(groups.rows - 1, "int64"), numbers)
        return self._row_series(core.evaluate(numbers.context, alone(numbers), [reversed_numbers]))

    def cumsum(self, numeric_only: bool = False, *, skipna: bool = True) -> Any:
        return self._along(numeric_only).cumulative("sum", skipna)

    def cumprod(self, numeric_only: bool = False, *, skipna: bool = True) -> Any:
        return self._along(numeric_only).cumulative("prod", skipna)

    def cummin(self, numeric_only: bool = False, *, skipna: bool = True) -> Any:
        return self._along(numeric_only).cumulative("min", skipna)

    def cummax(self, numeric_only: bool = False, *, skipna: bool = True) -> Any:
        return self._along(numeric_only).cumulative("max", skipna)

    def shift(
        self, periods: int = 1, freq: None = None, fill_value: Any = None, suffix: None = None
    ) -> Any:
        refuse_others("shift", {"freq": freq, "suffix": suffix})
        return self._along().shift(periods, fill_value)

    def diff(self, periods: int = 1) -> Any:
        return self._along().diff(periods)

    def pct_change(self, periods: int = 1, fill_method: None = None, freq: None = None) -> Any:
        refuse_others("pct_change", {"freq": freq})
        if fill_method is not None:
            raise ValueError(f"fill_method must be None; got {fill_method=}.")
        return self._along().pct_change(periods)

    def ffill(self, limit: int | None = None) -> Any:
        return self._along().fill("forward", limit)

    def bfill(self, limit: int | None = None) -> Any:
        return self._along().fill("backward", limit)

    def rank(
        self,
        method: str = "average",
        ascending: bool = True,
        na_option: str = "keep",
        pct: bool = False,
    ) -> Any:
        values, grouping = self._values(), self._grouping
        return values._with_data(
            ranked(
                values._data_table(),
                grouping.codes,
                method,
                ascending,
                na_option,
                pct,
                grouping.dropna,
            )
        )

    @property
    def nth(self) -> Nth:
        return Nth(self)

    def head(self, n: int = 5) -> Any:
        return self.nth[:n]

    def tail(self, n: int = 5) -> Any:
        return self.nth[slice(-n, None) if n else slice(0)]

    def _in_group_order(self, values: Frame) -> Any:
        return self._under_keys(values, self._grouping.members()[1])

    def rolling(self, window: int, *args: Any, **kwargs: Any) -> Rolling:
        if not self._grouping.as_index:
            raise unsupported("rolling with as_index=False")
        rolling = Rolling(self._values(), window, *args, **kwargs)
        return rolling._within(self._grouping, self._in_group_order)

    def expanding(self, min_periods: int = 1, method: str = "single") -> Expanding:
        if not self._grouping.as_index:
            raise unsupported("expanding with as_index=False")
        expanding = Expanding(self._values(), min_periods, method)
        return expanding._within(self._grouping, self._in_group_order)


class GroupExtremes(GroupBase):
    """Of one column."""

    __slots__ = ()

    def _extremes(self, method: str, n: int, keep: str, descending: bool) -> Any:
        """Selects each group's nth value, so that only the rows that reach it are sorted."""
        values, grouping = self._values(), self._grouping
        column, n = values._data_at(0), max(0, min(operator.index(n), len(values)))
        context = column.context
        if keep != "first" or not grouping.as_index:
            raise unsupported(
                f"{method}(keep={keep!r})" if grouping.as_index else f"{method} with as_index=False"
            )
        if column.kind not in INTEGERS | FLOATS | TIMES:
            raise unsupported(f"{method} of {column.kind} values")
        nth = Aggregate("nth_least", nth=-n if descending else n - 1)
        bounds = grouping.spread(alone(column), [(0, nth)]).column(0)
        beyond = Expression(
            "less" if descending else "greater", column, bounds, missing_is_false=True
        )
        reaches = core.evaluate_column(context, alone(column), Expression("not", beyond))
        rows = core.true_rows(context, reaches)

        codes = core.gather(context, grouping.codes, rows)
        options = {"drop_null_keys": grouping.dropna, "nan_is_null": True}
        places = core.factorize(context, codes, order="key", **options)[0]
        if not grouping.sort:
            places = take(grouping.numbers()[0], rows)
        keys = side_by_side(alone(places), alone(take(column, rows)))
        order = core.sorted_order(
            context, keys, [(False, False), (descending, False)], nan_is_null=True
        )
        before = core.window(
            context, alone(take(places, order)), None, [(0, Window("rows_before"))], **options
        )
        first = core.evaluate_column(context, before, Expression("less", before.column(0), n))
        return self._under_keys(
            values, take(rows, core.filter(context, alone(order), first).column(0))
        )

    def nlargest(self, n: int = 5, keep: str = "first") -> Any:
        return self._extremes("nlargest", n, keep, True)

    def nsmallest(self, n: int = 5, keep: str = "first") -> Any:
        return self._extremes("nsmallest", n, keep, False)
